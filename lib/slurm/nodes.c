/*
 * The controller's answer is packed into one block, which the table points into and which job starts share through
 * the run folder. For each node it has the numbers, and then the texts in the order of read_node().
 */
#include "slurm/nodes.h"

#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "slurm/compat.h"
#include "util/file.h"
#include "util/paths.h"

#define SHARED_PATH RUN_FOLDER "/nodes-" IB_CHECK_VERSION
#define SHARING_WAIT (5 * SECOND)
#define SHARING_PAUSE 20
#define REGISTRATION_PAUSE 250

struct head {
	int64_t loaded_at; /* on the boot clock */
	size_t length;	   /* of the whole block; 0 in the shared copy while a job start is loading it */
	size_t count;
};

struct numbers {
	int64_t reason_time;
	uint32_t state, is_just_resumed;
};

static void pack_node(const node_info_t *info, FILE *out)
{
	const char *shown[] = { info->name, info->node_hostname ? info->node_hostname : info->name, info->reason };
	struct numbers numbers = { info->reason_time, info->node_state, compat_is_just_resumed(info) };
	char clean[1024];

	fwrite(&numbers, sizeof(numbers), 1, out);
	for (size_t i = 0; i < ARRAY_SIZE(shown); i++) {
		text_clean(clean, sizeof(clean), shown[i] ? shown[i] : "");
		fprintf(out, "%s%c", clean, '\0');
	}
	fprintf(out, "%s%c", info->comment ? info->comment : "", '\0');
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

	/* A node takes jobs until a plain `scontrol reboot` finds it idle. With ASAP, Slurm drains it too. */
	node->busy = base == NODE_STATE_DOWN || state & NODE_STATE_REBOOT_ISSUED ||
		     (state & NODE_STATE_REBOOT_REQUESTED && state & NODE_STATE_DRAIN);
	node->powered_down =
		base == NODE_STATE_FUTURE || state & (NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_DOWN);
	node->silent = state & NODE_STATE_NO_RESPOND && !node->powered_down;
	node->maintenance = state & NODE_STATE_MAINT;
	node->has_jobs = base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED || state & NODE_STATE_COMPLETING;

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
	const char **texts[] = { &node->name, &node->host, &node->reason, &node->comment };
	struct numbers numbers;

	memcpy(&numbers, at, sizeof(numbers));
	at += sizeof(numbers);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++, at += strlen(at) + 1)
		*texts[i] = at;
	node->reason_time = numbers.reason_time;
	read_state(numbers.state, node);
	node->is_just_resumed = numbers.is_just_resumed;
	node->silent &= !node->is_just_resumed;
	node->note_status = node_comment_read_note(node->comment, node->name, &node->note);
	return at;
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
	qsort(table->nodes, table->count, sizeof(*table->nodes), array_by_name);
	return 0;
}

static bool is_within(const struct head *head, int64_t age)
{
	return head->loaded_at <= clock_uptime() && clock_uptime() - head->loaded_at <= age;
}

/* A copy that was cut short, as in a full run folder, is shorter than its head says. */
static char *read_block(int fd, const struct head *head)
{
	char *block = malloc(head->length);

	if (block && pread(fd, block, head->length, 0) == (ssize_t)head->length)
		return block;
	free(block);
	return NULL;
}

static void write_block(int fd, const void *block, size_t length)
{
	if (ftruncate(fd, 0) == 0)
		TEMP_FAILURE_RETRY(pwrite(fd, block, length, 0));
}

/*
 * Returns the shared copy, after a short wait if another job start is loading it. If there is none, it marks the
 * copy as being loaded and returns NULL. The file is locked only while it is read or written.
 */
static char *read_shared(int fd, int64_t max_age)
{
	int64_t deadline = clock_uptime() + SHARING_WAIT;

	while (clock_uptime() < deadline && file_lock(fd, deadline) == 0) {
		struct head head;
		bool has_head = pread(fd, &head, sizeof(head), 0) == sizeof(head);
		bool is_loading = has_head && head.length == 0 && is_within(&head, SHARING_WAIT);
		char *block =
			has_head && head.length > 0 && is_within(&head, max_age) ? read_block(fd, &head) : NULL;

		if (!block && !is_loading)
			write_block(fd, &(struct head){ .loaded_at = clock_uptime() }, sizeof(head));
		flock(fd, LOCK_UN);
		if (!is_loading)
			return block;
		clock_sleep(SHARING_PAUSE);
	}
	return NULL;
}

/* The copy is root's alone, as PrivateData may hide the nodes. */
int nodes_load_table(struct node_table *table, int64_t max_age, struct error *error)
{
	/* If this fails, this caller loads the table for itself. */
	int fd = max_age ? file_open_private(SHARED_PATH, IGNORED) : -1;
	char *block = fd >= 0 ? read_shared(fd, max_age) : NULL;

	if (!block) {
		block = ask_controller(NULL, error);
		if (fd >= 0 && file_lock(fd, clock_uptime() + SECOND) == 0)
			write_block(fd, block, block ? ((const struct head *)block)->length : 0);
	}

	/* A fresh table may show a drain that the shared copy lacks, so later job starts must not use that. */
	if (!max_age)
		unlink(SHARED_PATH);
	file_close(fd);
	return unpack(block, table, error);
}

int nodes_load_one(struct node_table *table, const char *node, struct error *error)
{
	return unpack(ask_controller(node, error), table, error);
}

void nodes_wait_for_registration(const char *node, int64_t deadline)
{
	struct node_table one = { 0 };

	while (clock_uptime() < deadline && nodes_load_one(&one, node, IGNORED) == 0 && one.count &&
	       one.nodes->is_just_resumed)
		clock_sleep(REGISTRATION_PAUSE);
	nodes_free(&one);
}

void nodes_free(struct node_table *table)
{
	for_each_node(node, table)
		node_note_clear(&node->note);
	free(table->nodes);
	free(table->text);
	*table = (struct node_table){ 0 };
}

/* NO_VAL and NULL leave a part as it is. */
static int update_node(const char *node, uint32_t state, const char *reason, const char *comment)
{
	update_node_msg_t update;

	slurm_init_update_node_msg(&update);
	update.node_names = (char *)node;
	update.node_state = state;
	update.reason = (char *)reason;
	update.comment = (char *)comment;
#ifdef HAVE_UPDATE_NODE_MSG_T_REASON_UID
	if (reason)
		update.reason_uid = getuid();
#endif
	return slurm_update_node(&update);
}

int nodes_drain(const char *node, const char *reason, struct error *error)
{
	if (compat_result(update_node(node, NODE_STATE_DRAIN, reason, NULL), "drain the node", error) == 0)
		return 0;
	bool is_unanswered = errno == SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT ||
			     errno == SLURM_PROTOCOL_SOCKET_ZERO_BYTES_SENT ||
			     errno == SLURMCTLD_COMMUNICATIONS_RECEIVE_ERROR;

	return is_unanswered ? -1 : NODES_REFUSED;
}

/* Not a resume, which would also revive a node that is down and call off a reboot. */
int nodes_undrain(const char *node, struct error *error)
{
	return compat_result(update_node(node, NODE_STATE_UNDRAIN, NULL, NULL), "undrain the node", error);
}

int nodes_set_comment(const char *node, const char *comment, struct error *error)
{
	return compat_result(update_node(node, NO_VAL, NULL, comment), "set the node's comment", error);
}

/* Empties the hostlist. */
static bool take_names(void *hostlist, struct node_names *names)
{
	names->names = calloc(slurm_hostlist_count(hostlist) + 1, sizeof(char *));
	while (names->names && (names->names[names->count] = slurm_hostlist_shift(hostlist)))
		names->count++;
	return names->names;
}

static bool add_if_it_has(const char *node, const char *members, struct partitions *partitions)
{
	void *list = slurm_hostlist_create(members);
	bool whole = slurm_hostlist_find(list, node) < 0 ||
		     (ARRAY_ADD(partitions->items, partitions->count) &&
		      take_names(list, &partitions->items[partitions->count - 1]));

	slurm_hostlist_destroy(list);
	return whole;
}

int partitions_load(const char *node, struct partitions *partitions, struct error *error)
{
	partition_info_msg_t *all;
	bool whole = true;

	*partitions = (struct partitions){ 0 };
	if (compat_result(slurm_load_partitions(0, &all, SHOW_ALL), "load the partitions", error) < 0)
		return -1;
	void *everyone = slurm_hostlist_create(NULL);

	for_each_in(partition, all->partition_array, all->record_count) {
		if (partition->nodes) {
			slurm_hostlist_push(everyone, partition->nodes);
			whole &= add_if_it_has(node, partition->nodes, partitions);
		}
	}
	slurm_hostlist_uniq(everyone);
	whole &= take_names(everyone, &partitions->all);
	slurm_hostlist_destroy(everyone);
	slurm_free_partition_info_msg(all);
	return whole ? 0 : error_set(error, "out of memory");
}

static void free_names(struct node_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->names[i]);
	free((void *)names->names);
}

void partitions_free(struct partitions *partitions)
{
	for_each_in(members, partitions->items, partitions->count)
		free_names(members);
	free_names(&partitions->all);
	free(partitions->items);
	*partitions = (struct partitions){ 0 };
}
