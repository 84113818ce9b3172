#include "cli/job/job_events.h"

#include <search.h>
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "policy/comment.h"

/* Slurm sets a silent node down after SlurmdTimeout, which is this by default. */
#define SILENCE_SECONDS 300

static int64_t end_of(const struct job_events *job, const struct job_run *run)
{
	return run->end ? run->end : job->question.view->now;
}

static void add_gap(struct job_events *job, enum gap gap, const char *node)
{
	job->gaps[gap] = true;
	hosts_add(&job->gap_nodes[gap], node);
}

/* A node that fell silent long after the job has had its turn to tell. */
static bool fell_silent_early(const struct job_events *job, const struct slurm_node *node, int64_t end)
{
	int64_t noticed =
		node_table_is_down(node) && node->reason_time ? node->reason_time : job->question.view->now;

	return node->silent && noticed <= end + job->question.site->health_interval + SILENCE_SECONDS;
}

static void find_gaps(struct job_events *job, const struct job_run *run, const struct slurm_node *node)
{
	const struct node_note *note = &node->note;
	bool found_by_then = note->finding_count && note->findings->since <= end_of(job, run);

	if (!cluster_view_publishes(job->question.view, node->name))
		add_gap(job, GAP_UNPUBLISHED, node->name);
	else if (node->note_status == NOTE_NO_PLACE)
		add_gap(job, GAP_NO_PLACE, node->name);
	else if (node->note_status == NOTE_UNREADABLE)
		add_gap(job, GAP_UNREADABLE, node->name);
	else if (fell_silent_early(job, node, end_of(job, run)))
		add_gap(job, GAP_SILENT, node->name);
	else if (!node_note_is_fresh(note, end_of(job, run)))
		add_gap(job, GAP_NO_STAMP, node->name);
	else if (note->stamp.first > run->start)
		add_gap(job, GAP_LATER_STAMP, node->name);
	if (note->incomplete_before >= run->start)
		add_gap(job, GAP_INCOMPLETE, node->name);
	if (node_note_severity(note) == SEVERITY_UNKNOWN && found_by_then)
		add_gap(job, GAP_UNCHECKED, node->name);
	else if (node_note_severity(note) > SEVERITY_INFO && found_by_then)
		hosts_add(&job->findings, node->name);
	job->has_failing_node |= node_note_severity(note) == SEVERITY_FAIL && found_by_then;
}

static void look_at_node(struct job_events *job, const struct job_run *run, const struct slurm_node *node,
			 FILE *events)
{
	hosts_add(&job->nodes, node->name);
	find_gaps(job, run, node);
	for (unsigned i = 0; i < node->note.event_count; i++) {
		const struct noted_event *noted = cluster_view_event(job->question.view, node, i);
		enum overlap overlap = link_event_overlap(&node->note.events[i], run->id, run->start, run->end);

		if (noted && overlap != OVERLAP_NONE)
			fwrite(&(struct job_event){ run, noted, overlap == OVERLAP_SURE }, sizeof(struct job_event),
			       1, events);
	}
}

static void look_at_run(struct job_events *job, const struct job_run *run, FILE *events)
{
	const struct job_question *question = &job->question;
	void *list = slurm_hostlist_create(run->nodes);

	job->gaps[GAP_TOO_OLD] |= run->start < question->view->now - EVENT_LIFE / SECOND;
	job->gaps[GAP_NODE_FAILED] |= strcmp(run->state, "NODE_FAIL") == 0;
	for (char *name; list && (name = slurm_hostlist_shift(list));) {
		const struct slurm_node *node =
			question->no_notes ? NULL : node_table_find(question->view->notes, name);

		if (node) {
			look_at_node(job, run, node, events);
			free(name);
			continue;
		}
		hosts_add(&job->gone, name);
		hosts_add(&job->nodes, name);
		if (!question->no_notes)
			add_gap(job, GAP_NODE_GONE, name);
	}
	slurm_hostlist_destroy(list);
}

static int compare_events(const void *one, const void *other)
{
	const struct job_event *a = one, *b = other;

	return a->noted != b->noted ? (a->noted < b->noted ? -1 : 1) : (a->run > b->run) - (a->run < b->run);
}

static bool find_events(struct job_events *job)
{
	const struct job_runs *runs = job->question.runs;
	size_t size = 0;
	FILE *events = open_memstream((char **)&job->events, &size);

	for (size_t i = 0; events && i < runs->count; i++)
		look_at_run(job, &runs->runs[i], events);
	if (!events || fclose(events) != 0)
		return false;
	job->event_count = size / sizeof(*job->events);
	qsort(job->events, job->event_count, sizeof(*job->events), compare_events);
	return true;
}

static int compare_texts(const void *one, const void *other)
{
	return strcmp(one, other);
}

/* Adds a copy of the text to a tree. Returns 1 if it is new there, 0 if not, or -1. */
static int remember(void **tree, const char *text)
{
	if (tfind(text, tree, compare_texts))
		return 0;
	char *copy = strdup(text);

	if (copy && tsearch(copy, tree, compare_texts))
		return 1;
	free(copy);
	return -1;
}

/* Takes each line once, and none from a node whose note gave an event. `seen` has those lines and nodes. */
static bool read_admin_comment(struct job_events *job, const struct job_run *run, void **seen)
{
	struct job_note note;

	for (const char *rest = run->admin_comment; (rest = comment_next(rest, &note));) {
		struct job_told told = { .run = run }, *added;

		if (note.kind != JOB_NOTE_EVENT || tfind(note.node, seen, compare_texts) ||
		    (run->only_restarts >= 0 && note.restarts != run->only_restarts))
			continue;
		text_format(told.text, sizeof(told.text), "%s: %s", note.node, note.text);
		int is_new = remember(seen, told.text);

		if (is_new == 0)
			continue;
		if (is_new < 0 || !(added = ARRAY_ADD(job->told, job->told_count)))
			return false;
		*added = told;
	}
	return true;
}

static bool find_told(struct job_events *job)
{
	const struct job_runs *runs = job->question.runs;
	void *seen = NULL;
	bool whole = true;

	for (size_t i = 0; whole && i < job->event_count; i++)
		whole = remember(&seen, job->events[i].noted->node->name) >= 0;
	for (size_t i = 0; whole && i < runs->count; i++)
		whole = read_admin_comment(job, &runs->runs[i], &seen);
	tdestroy(seen, free);
	return whole;
}

int job_events_find(struct job_events *job, const struct job_question *question, struct error *error)
{
	const struct job_runs *runs = question->runs;
	const struct site *site = question->site;

	*job = (struct job_events){
		.question = *question,
		.gaps = {
			[GAP_NO_JOB] = !runs->exists,
			[GAP_EARLIER_RUNS] = runs->lacks_runs,
			[GAP_EARLIER_TASKS] = runs->may_lack_tasks,
			[GAP_NOT_ENABLED] = runs->count > 0 && !site->has_prolog && !site->health_interval,
			[GAP_NO_NOTES] = runs->count > 0 && question->no_notes,
		},
	};
	bool whole =
		find_events(job) && find_told(job) && hosts_finish(&job->nodes) && hosts_finish(&job->findings);

	for (enum gap gap = 0; whole && gap < GAP_COUNT; gap++)
		whole = hosts_finish(&job->gap_nodes[gap]);
	return whole ? 0 : error_set(error, "out of memory");
}

void job_events_free(struct job_events *job)
{
	for (size_t i = 0; i < job->gone.count; i++)
		free((char *)job->gone.names[i]);
	for (enum gap gap = 0; gap < GAP_COUNT; gap++)
		hosts_free(&job->gap_nodes[gap]);
	hosts_free(&job->gone);
	hosts_free(&job->nodes);
	hosts_free(&job->findings);
	free(job->events);
	free(job->told);
}

enum job_answer job_events_answer(const struct job_events *job)
{
	for (size_t i = 0; i < job->event_count; i++)
		if (job->events[i].sure)
			return ANSWER_SOME;
	if (job->event_count + job->told_count > 0 || job->has_failing_node)
		return job->told_count ? ANSWER_SOME : ANSWER_MAYBE;
	for (enum gap gap = 0; gap < GAP_COUNT; gap++)
		if (job->gaps[gap])
			return ANSWER_UNKNOWN;
	return ANSWER_NONE;
}
