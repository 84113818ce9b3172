#include "cli/capture/capture.h"

#include "cli/common/allocated.h"
#include "util/paths.h"

static const struct field node_fields[] = { TEXT_FIELD(struct manifest, node, "name"), { 0 } };

static const struct field check_fields[] = {
	TEXT_FIELD(struct manifest, release, "release"),
	TEXT_FIELD(struct manifest, verdict, "verdict"),
	TEXT_FIELD(struct manifest, taken.boot, "boot"),
	AMOUNT_FIELD(struct manifest, taken.uptime, "uptime"),
	FLAG_FIELD(struct manifest, skipped, "skipped"),
	FLAG_FIELD(struct manifest, behind_stuck_probe, "behind_stuck_probe"),
	FLAG_FIELD(struct manifest, providers_in_doubt, "providers_in_doubt"),
	AMOUNT_FIELD(struct manifest, log.next, "log_next"),
	FLAG_FIELD(struct manifest, log.is_cut_short, "log_cut_short"),
	{ 0 },
};

static const struct field adapter_fields[] = {
	TEXT_FIELD(struct manifest_adapter, name, "name"),
	NUMBER_FIELD(struct manifest_adapter, verbs, "verbs", VERBS_USABLE, VERBS_BAD_PROVIDER),
	FLAG_FIELD(struct manifest_adapter, is_hung, "hung"),
	TEXT_FIELD(struct manifest_adapter, loader_error, "loader_error"),
	{ 0 },
};

struct logged_line {
	struct logged logged;
	char what[LABEL_SIZE];
};

static const struct field logged_fields[] = {
	TEXT_FIELD(struct logged_line, logged.pci, "pci"),
	TEXT_FIELD(struct logged_line, what, "what"),
	AMOUNT_FIELD(struct logged_line, logged.count, "count"),
	AMOUNT_FIELD(struct logged_line, logged.number, "number"),
	AMOUNT_FIELD(struct logged_line, logged.age, "age"),
	{ 0 },
};

static void read_logged(struct kernel_log *log, struct line *line)
{
	struct logged_line read = { 0 };

	if (log->count == MAX_LOGGED || !format_read(line, "logged", logged_fields, &read) ||
	    incident_find(read.what) < 0)
		return;
	read.logged.incident = incident_find(read.what);
	log->entries[log->count++] = read.logged;
}

static void write_manifest(const void *object, FILE *out)
{
	const struct manifest *manifest = object;

	format_write(out, "node", node_fields, manifest);
	format_write(out, "check", check_fields, manifest);
	for_each_in(listed, manifest->adapters, manifest->adapter_count)
		format_write(out, "adapter", adapter_fields, listed);
	for_each_in(logged, manifest->log.entries, manifest->log.count) {
		struct logged_line line = { .logged = *logged };

		text_copy(line.what, sizeof(line.what), incident_table[logged->incident].name);
		format_write(out, "logged", logged_fields, &line);
	}
}

static void read_line(void *object, struct line *line)
{
	struct manifest *manifest = object;

	format_read(line, "node", node_fields, manifest);
	format_read(line, "check", check_fields, manifest);
	read_logged(&manifest->log, line);
	if (manifest->adapter_count < MAX_ADAPTERS)
		manifest->adapter_count +=
			format_read(line, "adapter", adapter_fields, &manifest->adapters[manifest->adapter_count]);
}

const struct format manifest_format = { "capture", 1 << 20, false, write_manifest, read_line };

char *manifest_render(const struct check *check, bool skipped)
{
	const struct snapshot *snapshot = check->snapshot;
	struct manifest manifest = {
		.release = IB_CHECK_VERSION,
		.node = CAPTURED_NODE,
		.taken = snapshot->taken,
		.skipped = skipped,
		.behind_stuck_probe = snapshot->behind_stuck_probe,
		.providers_in_doubt = snapshot->providers_in_doubt,
		.log = snapshot->log,
	};
	size_t length;

	text_copy(manifest.verdict, sizeof(manifest.verdict), code_verdict_name(check->verdict->severity));
	for_each_adapter(adapter, snapshot) {
		bool lacks_provider = adapter->verbs >= VERBS_NO_DRIVER_FILE;

		if (!lacks_provider && !adapter->reading[0])
			continue;
		struct manifest_adapter *listed = &manifest.adapters[manifest.adapter_count++];

		text_copy(listed->name, sizeof(listed->name), adapter->name);
		listed->verbs = lacks_provider ? adapter->verbs : VERBS_USABLE;
		text_copy(listed->loader_error, LOADER_ERROR_SIZE, adapter->loader_error);
		listed->is_hung = adapter->reading[0];
	}
	return allocated(format_render(&manifest_format, &manifest, &length));
}

static struct manifest_adapter find_adapter(const struct manifest *manifest, const char *name)
{
	for_each_in(listed, manifest->adapters, manifest->adapter_count)
		if (strcmp(listed->name, name) == 0)
			return *listed;
	return (struct manifest_adapter){ .verbs = VERBS_USABLE };
}

void manifest_apply(const struct manifest *manifest, struct snapshot *snapshot)
{
	snapshot->taken = manifest->taken;
	snapshot->log = manifest->log;
	snapshot->providers_in_doubt = manifest->providers_in_doubt;
	for_each_adapter(adapter, snapshot) {
		struct manifest_adapter listed = find_adapter(manifest, adapter->name);

		if (adapter->verbs == VERBS_USABLE)
			adapter->verbs = listed.verbs;
		text_copy(adapter->loader_error, LOADER_ERROR_SIZE, listed.loader_error);
		if (!listed.is_hung)
			adapter->reading[0] = '\0';
	}
}
