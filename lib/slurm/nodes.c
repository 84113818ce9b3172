/*
 * The controller's answer is packed into one block, which the table points into and which job starts share through
 * the run folder. For each node it has the numbers, and then the texts in the order of read_node().
 */
#include "slurm/nodes.h"

#include <stdio.h>
#include <unistd.h>

#include "slurm/compat.h"
#include "util/file.h"
#include "util/macros.h"
#include "util/paths.h"

#define SHARED_PATH RUN_FOLDER "/nodes-" IB_CHECK_VERSION
#define LOCK_WAIT (5 * SECOND)
#define TEXTS 7

struct head {
	int64_t loaded_at; /* on the boot clock */
	size_t length;	   /* of the whole block */
	size_t count;
};

struct numbers {
	int64_t reason_time;
	uint64_t memory;
	uint32_t state, cpus, tmp_disk, unused;
};

static void pack_node(const node_info_t *info, FILE *out)
{
	const char *shown[] = { info->name, info->node_hostname ? info->node_hostname : info->name, info->reason };
	const char *raw[] = { info->comment, info->features, info->gres, info->extra };
	struct numbers numbers = { info->reason_time, info->real_memory, info->node_state,
				   info->cpus,	      info->tmp_disk,	 0 };
	char clean[1024];

	fwrite(&numbers, sizeof(numbers), 1, out);
	for (size_t i = 0; i < ARRAY_SIZE(shown); i++) {
		text_clean(clean, sizeof(clean), shown[i] ? shown[i] : "");
		fprintf(out, "%s%c", clean, '\0');
	}
	for (size_t i = 0; i < ARRAY_SIZE(raw); i++)
		fprintf(out, "%s%c", raw[i] ? raw[i] : "", '\0');
}

/* `node` is NULL for all. Returns the block, or NULL. */
static char *ask_controller(const char *node, struct error *error)
{
	struct head head = { .loaded_at = clock_uptime() };
	node_info_msg_t *all;
	char *block = NULL;

	if (compat_result(node ? slurm_load_node_single(&all, (char *)node, SHOW_ALL)
			       : slurm_load_node(0, &all, SHOW_ALL),
			  node ? "load the node" : "load the nodes", error) < 0) {
		if (errno == ESLURM_ACCESS_DENIED)
			error_set(error, "Slurm shows nodes only to operators (PrivateData=nodes)");
		return NULL;
	}
	FILE *out = open_memstream(&block, &head.length);

	if (out)
		fwrite(&head, sizeof(head), 1, out);
	for (uint32_t i = 0; out && i < all->record_count; i++) {
		if (all->node_array[i].name) {
			pack_node(&all->node_array[i], out);
			head.count++;
		}
	}
	slurm_free_node_info_msg(all);
	if (out && fclose(out) == 0)
		return memcpy(block, &head, sizeof(head));
	free(block);
	error_set(error, "out of memory");
	return NULL;
}

static void read_state(uint32_t state, struct slurm_node *node)
{
	uint32_t base = state & NODE_STATE_BASE;

	node->busy = base == NODE_STATE_DOWN || state & (NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED);
	node->powered_down =
		base == NODE_STATE_FUTURE || state & (NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_DOWN);
	node->silent = state & NODE_STATE_NO_RESPOND && !node->powered_down;
	node->maintenance = state & NODE_STATE_MAINT;
	node->reserved = state & (NODE_STATE_RES | NODE_STATE_MAINT);
	node->has_jobs = base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED || state & NODE_STATE_COMPLETING;
	node->takes_jobs = base != NODE_STATE_DOWN && base != NODE_STATE_FUTURE &&
			   !(state & (NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_INVALID_REG)) &&
			   (!node->silent || state & NODE_STATE_POWERING_UP);

	/* The flag decides, since some releases keep the old reason for a while after a resume. */
	if (state & (NODE_STATE_DRAIN | NODE_STATE_FAIL))
		node->drained_by =
			!(state & NODE_STATE_FAIL) && reason_parse(node->reason, &node->ours) ? BY_US : BY_ADMIN;
	else if (!node->busy)
		node->reason = "";
}

/* Returns where the next node starts. */
static const char *read_node(const char *at, struct slurm_node *node)
{
	const char **texts[TEXTS] = { &node->name,     &node->host, &node->reason, &node->comment,
				      &node->features, &node->gres, &node->extra };
	struct numbers numbers;

	memcpy(&numbers, at, sizeof(numbers));
	at += sizeof(numbers);
	for (size_t i = 0; i < TEXTS; i++, at += strlen(at) + 1)
		*texts[i] = at;
	node->reason_time = numbers.reason_time;
	node->memory = numbers.memory;
	node->cpus = numbers.cpus;
	node->tmp_disk = numbers.tmp_disk;
	read_state(numbers.state, node);
	node->note_status = node_note_parse(node->comment, node->name, &node->note);
	return at;
}

static int compare_names(const void *one, const void *other)
{
	return strverscmp(((const struct slurm_node *)one)->name, ((const struct slurm_node *)other)->name);
}

/* The table takes the block over. */
static int unpack(char *block, struct node_table *table, struct error *error)
{
	nodes_free(table);
	if (!(table->text = block))
		return -1;
	const struct head *head = (const struct head *)block;
	const char *at = block + sizeof(*head);

	if (!(table->nodes = calloc(head->count + 1, sizeof(*table->nodes))))
		return error_set(error, "out of memory");
	while (table->count < head->count)
		at = read_node(at, &table->nodes[table->count++]);
	qsort(table->nodes, table->count, sizeof(*table->nodes), compare_names);
	return 0;
}

/* A copy that was cut short, as in a full run folder, is shorter than its head says. */
static char *read_shared(int fd, int64_t max_age)
{
	struct head head;
	char *block = NULL;

	if (pread(fd, &head, sizeof(head), 0) == sizeof(head) && head.loaded_at <= clock_uptime() &&
	    clock_uptime() - head.loaded_at <= max_age && (block = malloc(head.length)) &&
	    pread(fd, block, head.length, 0) == (ssize_t)head.length)
		return block;
	free(block);
	return NULL;
}

/* The copy is root's alone, as PrivateData may hide the nodes. Its lock makes the others wait for one load. */
int nodes_load_table(struct node_table *table, int64_t max_age, struct error *error)
{
	struct error ignored; /* then this caller loads the table for itself */
	int fd = max_age ? file_open_private(SHARED_PATH, &ignored) : -1;
	bool is_shared = fd >= 0 && file_lock(fd, clock_uptime() + LOCK_WAIT) == 0;
	char *block = is_shared ? read_shared(fd, max_age) : NULL;

	if (!block && (block = ask_controller(NULL, error)) && is_shared && ftruncate(fd, 0) == 0)
		TEMP_FAILURE_RETRY(pwrite(fd, block, ((const struct head *)block)->length, 0));

	/* What this caller has seen, the next must not contradict. */
	if (!max_age)
		unlink(SHARED_PATH);
	file_close(fd);
	return unpack(block, table, error);
}

int nodes_load_one(struct node_table *table, const char *node, struct error *error)
{
	return unpack(ask_controller(node, error), table, error);
}

void nodes_free(struct node_table *table)
{
	for_each_node(node, table)
		node_note_clear(&node->note);
	free(table->nodes);
	free(table->text);
	*table = (struct node_table){ 0 };
}

static update_node_msg_t blank_update(const char *node)
{
	update_node_msg_t update;

	slurm_init_update_node_msg(&update);
	update.node_names = (char *)node;
	return update;
}

int nodes_drain(const char *node, const char *reason, struct error *error)
{
	update_node_msg_t update = blank_update(node);

	update.node_state = NODE_STATE_DRAIN;
	update.reason = (char *)reason;
#ifdef HAVE_UPDATE_NODE_MSG_T_REASON_UID
	update.reason_uid = getuid();
#endif
	return compat_result(slurm_update_node(&update), "drain the node", error);
}

/* Not a resume, which would also revive a node that is down and call off a reboot. */
int nodes_undrain(const char *node, struct error *error)
{
	update_node_msg_t update = blank_update(node);

	update.node_state = NODE_STATE_UNDRAIN;
	return compat_result(slurm_update_node(&update), "undrain the node", error);
}

int nodes_set_comment(const char *node, const char *comment, struct error *error)
{
	update_node_msg_t update = blank_update(node);

	update.comment = (char *)comment;
	return compat_result(slurm_update_node(&update), "set the node's comment", error);
}
