#include "slurm/exclusion.h"

#include <stdlib.h>
#include <string.h>

#include "slurm/job_info.h"
#include "slurm/nodes.h"
#include "util/macros.h"
#include "util/text.h"
#include "util/wall_clock.h"

/* One component's search for nodes. The pointers to void are hostlists. */
struct search {
	const slurm_job_info_t *job;
	const struct avoidance *avoidance;
	const struct slurm_node *model; /* one of its nodes, and so known to suit it */
	void *given, *required, *excluded, *faulty, *partition, *reserved;
};

static bool same_text(const char *one, const char *other)
{
	return strcmp(one ? one : "", other ? other : "") == 0;
}

static bool has(void *hosts, const struct slurm_node *node)
{
	return slurm_hostlist_find(hosts, node->name) >= 0;
}

/* Rather than work out the job's expression, ask for each feature in it that the model has. */
static bool has_features(const struct search *search, const struct slurm_node *node)
{
	const char *wanted = search->job->features, *own = search->model->features;

	for (size_t length; wanted && *(own += strspn(own, ",")); own += length) {
		length = strcspn(own, ",");
		if (memmem(wanted, strlen(wanted), own, length) && !text_list_has(node->features, own, length))
			return false;
	}
	return same_text(COMPAT_INFO_EXTRA(search->job), "") || same_text(node->extra, search->model->extra);
}

static bool has_resources(const struct search *search, const struct slurm_node *node)
{
	const slurm_job_info_t *job = search->job;
	uint32_t cpus = MIN(search->model->cpus, job->num_cpus);
	uint64_t memory =
		job->pn_min_memory & MEM_PER_CPU ? (job->pn_min_memory & ~MEM_PER_CPU) * cpus : job->pn_min_memory;
	bool wants_gres = job->tres_per_job || job->tres_per_node || job->tres_per_socket || job->tres_per_task;

	return node->cpus >= cpus && node->memory >= MIN(search->model->memory, memory) &&
	       node->tmp_disk >= job->pn_min_tmp_disk &&
	       (!wants_gres || same_text(node->gres, search->model->gres));
}

static bool suits(const struct search *search, const struct slurm_node *node)
{
	return has(search->partition, node) && !has(search->excluded, node) &&
	       (!search->job->resv_name || has(search->reserved, node)) && has_features(search, node) &&
	       has_resources(search, node);
}

/* Nobody knows when a node that is down or drained will be back. One that saves power is there for the asking. */
static bool can_count_on(const struct search *search, const struct slurm_node *node)
{
	if (search->avoidance->can_wait)
		return node->takes_jobs || !node->powered_down;
	return node->takes_jobs && (search->job->resv_name || !node->reserved);
}

/* Whether its note says that it would turn the job away. A drained node will be sound when it returns. */
static bool is_known_faulty(const struct slurm_node *node, enum avoid avoid)
{
	const struct node_note *note = &node->note;

	if (avoid == AVOID_NO_MORE || node->drained_by != BY_NOBODY || node_note_severity(note) <= SEVERITY_INFO)
		return false;
	if (avoid == AVOID_CUT_OFF)
		return note->is_cut_off && note->withheld != IN_SERVICE_OBSERVE;
	return !placement_may_pass(note->findings->code) || wall_clock_ago(LASTING_FAULT) >= note->findings->since;
}

/* Adds to search->excluded. Returns whether the component can do without those, and whether it has one of them. */
static bool exclude(struct search *search, const struct node_table *nodes, uint32_t needed, bool *is_hit,
		    struct error *why)
{
	bool is_required = false;
	uint32_t left = 0;

	for_each_node(node, nodes) {
		if (has(search->given, node) && (!search->model || has(search->faulty, node))) {
			search->model = node;
			*is_hit |= has(search->faulty, node);
		}
	}
	for_each_node(node, nodes) {
		if (!search->model)
			break;
		if (has(search->faulty, node) && !has(search->excluded, node)) {
			is_required |= has(search->required, node);
			slurm_hostlist_push_host(search->excluded, node->name);
		} else if (suits(search, node) && !has(search->required, node) &&
			   is_known_faulty(node, search->avoidance->also)) {
			slurm_hostlist_push_host(search->excluded, node->name);
		} else if (suits(search, node)) {
			left += can_count_on(search, node);
		}
	}
	if (is_required)
		error_set(why, "it asks for those nodes by name");
	else if (search->job->contiguous || COMPAT_INFO_HAS_SEGMENTS(search->job))
		error_set(why, "with --contiguous or --segment, the other nodes may not suit it");
	else if (left < needed)
		error_set(why, "too few other nodes suit it");
	else
		return true;
	return false;
}

struct tables {
	job_info_msg_t *jobs;
	struct node_table nodes;
	partition_info_msg_t *partitions;
	reserve_info_msg_t *reservations; /* NULL unless a component has one */
};

static int load_tables(const struct job *job, int64_t max_age, struct tables *tables, struct error *error)
{
	if (!job_info_load(job->leader, &tables->jobs, error))
		return -1;
	for_each_component(part, tables->jobs, job->leader)
		if (part->resv_name && !tables->reservations &&
		    compat_result(slurm_load_reservations(0, &tables->reservations), "load the reservations",
				  error) < 0)
			return -1;
	if (compat_result(slurm_load_partitions(0, &tables->partitions, SHOW_ALL | SHOW_LOCAL),
			  "load the partitions", error) < 0)
		return -1;
	return nodes_load_table(&tables->nodes, max_age, error);
}

static struct search begin_search(const slurm_job_info_t *job, const struct avoidance *avoidance,
				  const struct tables *tables)
{
	const char *partition = NULL, *reserved = NULL;

	for (uint32_t i = 0; i < tables->partitions->record_count; i++)
		if (same_text(tables->partitions->partition_array[i].name, job->partition))
			partition = tables->partitions->partition_array[i].nodes;
	for (uint32_t i = 0; tables->reservations && i < tables->reservations->record_count; i++)
		if (same_text(tables->reservations->reservation_array[i].name, job->resv_name))
			reserved = tables->reservations->reservation_array[i].node_list;
	return (struct search){
		.job = job,
		.avoidance = avoidance,
		.given = slurm_hostlist_create(job->nodes),
		.required = slurm_hostlist_create(job->req_nodes),
		.excluded = slurm_hostlist_create(job->exc_nodes),
		.faulty = slurm_hostlist_create(avoidance->nodes),
		.partition = slurm_hostlist_create(partition),
		.reserved = slurm_hostlist_create(reserved),
	};
}

static void end_search(struct search *search)
{
	void *lists[] = { search->given,  search->required,  search->excluded,
			  search->faulty, search->partition, search->reserved };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		slurm_hostlist_destroy(lists[i]);
}

static char *text_of(void *hosts)
{
	size_t size = ((size_t)slurm_hostlist_count(hosts) + 1) * (NODE_NAME_SIZE + 1);
	char *text = malloc(size);

	slurm_hostlist_uniq(hosts);
	if (text)
		slurm_hostlist_ranged_string(hosts, size, text);
	return text;
}

/* Components compete for nodes, but for those that one asks for by name, which Slurm excludes from the others. */
static uint32_t count_within_reach(const struct search *search, const char *nodes)
{
	void *hosts = slurm_hostlist_create(nodes);
	uint32_t count = 0;

	for (char *host; (host = slurm_hostlist_shift(hosts)); free(host))
		count += slurm_hostlist_find(search->partition, host) >= 0 &&
			 slurm_hostlist_find(search->excluded, host) < 0;
	slurm_hostlist_destroy(hosts);
	return count;
}

/* A component that has none of the faulty nodes could get them next time, so it excludes them too if it can. */
static int plan_component(const slurm_job_info_t *part, uint32_t leader, const struct avoidance *avoidance,
			  const struct tables *tables, struct exclusion *exclusion, struct error *error)
{
	struct search search = begin_search(part, avoidance, tables);
	uint32_t needed = 0;
	bool is_hit = false;

	for_each_component(other, tables->jobs, leader)
		needed += count_within_reach(&search, other->nodes);
	bool can_avoid = exclude(&search, &tables->nodes, needed, &is_hit, error);
	char *nodes = can_avoid && exclusion->count < MOST_COMPONENTS ? text_of(search.excluded) : NULL;

	end_search(&search);
	if (!nodes)
		return can_avoid ? error_set(error, "out of memory") : !is_hit;
	exclusion->components[exclusion->count].job = COMPAT_INFO_ID(part);
	exclusion->components[exclusion->count++].nodes = nodes;
	return 1;
}

int exclusion_plan(const struct job *job, const struct avoidance *avoidance, struct exclusion *exclusion,
		   struct error *error)
{
	struct tables tables = { 0 };
	int result = load_tables(job, avoidance->max_age, &tables, error) < 0 ? -1 : 1;

	exclusion->count = 0;
	if (result > 0) {
		for_each_component(part, tables.jobs, job->leader)
			if (result > 0)
				result = plan_component(part, job->leader, avoidance, &tables, exclusion, error);
	}
	if (result <= 0)
		exclusion_free(exclusion);
	slurm_free_job_info_msg(tables.jobs);
	nodes_free(&tables.nodes);
	slurm_free_partition_info_msg(tables.partitions);
	if (tables.reservations)
		slurm_free_reservation_info_msg(tables.reservations);
	return result > 0 ? exclusion->count > 0 : result;
}

int exclusion_apply(const struct exclusion *exclusion, struct error *error)
{
	for (unsigned i = 0; i < exclusion->count; i++) {
		job_desc_msg_t update = job_info_blank_update(exclusion->components[i].job);

		update.exc_nodes = exclusion->components[i].nodes;
		if (job_info_update(&update, error) < 0)
			return -1;
	}
	return 0;
}

void exclusion_free(struct exclusion *exclusion)
{
	while (exclusion->count > 0)
		free(exclusion->components[--exclusion->count].nodes);
}

static bool is_given(const job_info_msg_t *all, uint32_t leader, const char *node)
{
	for_each_component(part, all, leader)
		if (job_info_lists(part->nodes, node))
			return true;
	return false;
}

/* A shared table may be out of date, so a node that it accuses is loaded afresh. */
static bool confirm(const struct job *job, const char *node, struct job_note *objection)
{
	struct node_table one = { 0 };
	struct error ignored;
	char summary[SUMMARY_SIZE];
	bool is_faulty = nodes_load_one(&one, node, &ignored) == 0 && one.count > 0 &&
			 is_known_faulty(one.nodes, AVOID_CUT_OFF);

	if (is_faulty) {
		reason_summarize(summary, one.nodes->note.findings);
		*objection = comment_note(JOB_NOTE_OBJECTION, node, job->restarts, summary);
		objection->objection = OBJECTION_STILL_CUT_OFF;
	}
	nodes_free(&one);
	return is_faulty;
}

int exclusion_find_cut_off(const struct job *job, struct job_reports *objections, struct error *error)
{
	struct node_table table = { 0 };
	job_info_msg_t *all;
	int result =
		job_info_load(job->leader, &all, error) ? nodes_load_table(&table, NODES_SHARED_AGE, error) : -1;

	objections->count = 0;
	for_each_node(node, &table)
		if (objections->count < MOST_REPORTS && is_known_faulty(node, AVOID_CUT_OFF) &&
		    is_given(all, job->leader, node->name))
			objections->count += confirm(job, node->name, &objections->notes[objections->count]);
	nodes_free(&table);
	slurm_free_job_info_msg(all);
	return result;
}
