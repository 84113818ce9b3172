/*
 * A record is a line "PRIORITY,NUMBER,MICROSECONDS,FLAGS;TEXT", and lines such as " DEVICE=+pci:0000:3b:00.0". The
 * kernel escapes line ends in the text, and gives what a program writes another facility than its own.
 */
#include "probe/readers.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <syslog.h>

#define LONGEST_RECORD 8192

/* The log can only be read from its start. This is time for some 200,000 records, more than most kernels keep. */
#define LONGEST_READ (SECOND / 2)

/* The driver asks for the slot's power as it loads, which takes minutes on a large machine. */
#define BOOT_TIME (10 * MINUTE)

/* The words of mlx5, mlx4, hfi1, bnxt_re, EFA, irdma and the PCI core. The first that fits counts. */
static const struct {
	const char *pattern;
	enum incident incident;
} texts[] = {
	{ "*Cable error, High Temperature*", INCIDENT_HOT_MODULE },
	{ "*QSFP cable temperature too high*", INCIDENT_HOT_MODULE },
	/* The last number is for the chip's sensors, so if it is 0, only a module is hot. */
	{ "*High temperature on sensors with bit set * 0", INCIDENT_HOT_MODULE },
	{ "*High temperature on sensors with bit set * 0x0*", INCIDENT_HOT_MODULE },
	{ "*High temperature on sensors*", INCIDENT_HOT_CARD },
	{ "*synd 0x*: High temperature*", INCIDENT_HOT_CARD },
	{ "*Health issue observed, High temperature*", INCIDENT_HOT_CARD },
	{ "*Cable error, *[Pp]ower*", INCIDENT_MODULE_POWER },
	{ "*Port module event*Cable error*", INCIDENT_BAD_CABLE },
	{ "*Bad cable detected on port*", INCIDENT_BAD_CABLE },
	{ "*Unsupported cable detected*", INCIDENT_BAD_CABLE },
	{ "*Port module event*Cable unplugged*", INCIDENT_UNPLUGGED },
	{ "*PCIe Bus Error: severity=Uncorrect*", INCIDENT_BUS_FAILURE },
	{ "*PCI slot is unavailable*", INCIDENT_BUS_FAILURE },
	{ "*device's health compromised*", INCIDENT_CRASH },
	{ "*Fatal error [125] detected*", INCIDENT_CRASH }, /* not 3 or 4, which a driver reload gives too */
	{ "*Health issue observed, *severity([0-3])*", INCIDENT_CRASH },
	{ "*Internal error detected*", INCIDENT_CRASH },
	{ "*timeout. Will cause a leak of a command resource*", INCIDENT_TIMEOUT },
	{ "*timed out (go bit not cleared)*", INCIDENT_TIMEOUT },
	{ "*FW STALL Detected*", INCIDENT_TIMEOUT },
	{ "*Wait for completion (polling) timeout*", INCIDENT_TIMEOUT },
	{ "*didn't send any completion for admin cmd*", INCIDENT_TIMEOUT },
	{ "*didn't receive any MSI-X interrupt for admin cmd*", INCIDENT_TIMEOUT },
	{ "*Admin queue is closed*", INCIDENT_RESET },
	{ "*Device isn't ready, *", INCIDENT_RESET },
	{ "*Reset indication didn't turn o*", INCIDENT_RESET },
	{ "*: Requesting a reset*", INCIDENT_RESET },
	{ "*: critical PE Error*", INCIDENT_RESET },
	{ "*: HMC Error*", INCIDENT_RESET },
	{ "*: PE Push Error*", INCIDENT_RESET },
	{ "*Detected insufficient power on the PCIe slot*", INCIDENT_SLOT_POWER },
};

struct reading {
	const struct history *history;
	struct snapshot *snapshot;
	int root;
	int64_t first;
	int64_t logged_at; /* of the last record, in ms since the boot */
	char text[512];	   /* of that record, if it is new and the kernel's own */
};

/* The PCI address under which the history knows a function's adapter, or NULL if it belongs to none. */
static const char *owner_of(const struct reading *reading, const char *pci)
{
	for_each_adapter(adapter, reading->snapshot) {
		if (adapter->role != ROLE_JUDGED && adapter->role != ROLE_NO_PORTS)
			continue;
		if (strcmp(adapter->pci, pci) == 0 || strcmp(adapter->parent, pci) == 0)
			return pci;
		if (pci_is_second_function(reading->root, reading->snapshot, adapter, pci))
			return snapshot_function_of(adapter);
	}
	for_each_in(memory, reading->history->adapters, reading->history->adapter_count)
		if (strcmp(memory->key, pci) == 0)
			return pci;
	return snapshot_find_bare(reading->snapshot, pci) ? pci : NULL;
}

/* Until the log has been read, an entry's age is the time of its record. */
static void enter(const struct reading *reading, const char *pci, enum incident incident)
{
	struct kernel_log *log = &reading->snapshot->log;
	struct logged *entry = log->entries;

	if (incident == INCIDENT_SLOT_POWER && reading->logged_at < BOOT_TIME)
		incident = INCIDENT_SLOT_POWER_AT_BOOT;
	while (entry < log->entries + log->count && (entry->incident != incident || strcmp(entry->pci, pci) != 0))
		entry++;
	if (entry == log->entries + MAX_LOGGED)
		return;
	if (entry == log->entries + log->count) {
		log->count++;
		*entry = (struct logged){ .incident = incident };
		text_copy(entry->pci, sizeof(entry->pci), pci);
	}
	entry->count++;
	entry->number = log->next - 1;
	entry->age = reading->logged_at;
}

static void take_device(const struct reading *reading, const char *pci)
{
	const char *owner = reading->text[0] && pci[0] ? owner_of(reading, pci) : NULL;

	for (size_t i = 0; owner && i < ARRAY_SIZE(texts); i++) {
		if (fnmatch(texts[i].pattern, reading->text, 0) == 0) {
			enter(reading, owner, texts[i].incident);
			return;
		}
	}
}

static int64_t next_number(char **fields)
{
	const char *field = strsep(fields, ",");
	int64_t number = field ? text_number(field, 10) : -1;

	return number < INT64_C(1) << 50 ? number : -1;
}

static void take_record(struct reading *reading, char *line)
{
	char *fields = strsep(&line, ";");
	int64_t priority = next_number(&fields), number = next_number(&fields), microseconds = next_number(&fields);

	reading->text[0] = '\0';
	if (!line || priority < 0 || number < 0 || microseconds < 0)
		return;
	reading->logged_at = microseconds / 1000;
	reading->snapshot->log.next = MAX(number + 1, reading->first);
	if (number >= reading->first && priority <= LOG_PRIMASK)
		text_copy(reading->text, sizeof(reading->text), line);
}

/* Returns whether it reached the end in time. EPIPE says that records were overwritten, and the rest follow. */
static bool read_records(struct reading *reading, FILE *file)
{
	int64_t deadline = clock_uptime() + LONGEST_READ;
	char line[LONGEST_RECORD];

	for (; clock_uptime() < deadline; clearerr(file)) {
		if (!fgets(line, sizeof(line), file)) {
			if (!ferror(file) || errno != EPIPE)
				return true;
			continue;
		}
		line[strcspn(line, "\n")] = '\0';
		const char *pci = text_after(line, " DEVICE=+pci:");

		if (pci)
			take_device(reading, pci);
		else if (line[0] != ' ')
			take_record(reading, line);
	}
	return false;
}

static bool has_got_worse(const struct port *port, const struct port_memory *past)
{
	if (port->state != STATE_ACTIVE)
		return past->was_active && !past->is_down;
	return port->rate.mbps < past->mbps ||
	       (past->samples.last.at &&
		link_rise(past->samples.last.counters[COUNTER_LINK_DOWNED], port->counters[COUNTER_LINK_DOWNED]));
}

bool kernel_log_is_due(const struct history *history, const struct snapshot *snapshot)
{
	unsigned missing = 0;

	for (unsigned i = 0; i < history->adapter_count; i++)
		missing += !history->adapters[i].gone;
	for_each_adapter(adapter, snapshot)
		missing -= missing && history_of_adapter(history, adapter);
	for_each_port(port, snapshot) {
		const struct port_memory *past = history_of_port(history, snapshot, port);

		if (past && has_got_worse(port, past))
			return true;
	}
	return missing > 0;
}

void kernel_log_read(const char *root, const struct history *history, struct snapshot *snapshot)
{
	int64_t first =
		clock_between(&history->lifetime.read_at, &snapshot->taken) < 0 ? 0 : history->kernel_log.next;
	struct reading reading = { .history = history, .snapshot = snapshot, .first = first };
	struct kernel_log *log = &snapshot->log;
	char buffer[LONGEST_RECORD]; /* a read() gives one whole record, or fails */
	int fd = open(file_path(root ? root : "", "dev/kmsg").text, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file) {
		file_close(fd);
		return;
	}
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	reading.root = sysfs_open_folder(AT_FDCWD, root ? root : "/");
	log->is_cut_short = !read_records(&reading, file);
	file_close(reading.root);
	fclose(file);

	/* The log's clock may be ahead of ours. A record is as old as either of them says. */
	int64_t now = MAX(reading.logged_at, clock_uptime());

	for_each_in(entry, log->entries, log->count)
		entry->age = MAX(now - entry->age, 0);
}
