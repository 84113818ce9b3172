#include "admin/job_events.h"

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
static bool fell_silent_early(const struct job_events *job, const struct noted_node *node, int64_t end)
{
	int64_t noticed = node->down && node->reason_time ? node->reason_time : job->question.view->now;

	return node->silent && noticed <= end + job->question.site->health_interval + SILENCE_SECONDS;
}

static void find_gaps(struct job_events *job, const struct job_run *run, const struct noted_node *node)
{
	const struct node_note *note = node->note;
	bool found_by_then = note->since <= end_of(job, run);

	if (!cluster_view_publishes(job->question.view, node->name))
		add_gap(job, GAP_UNPUBLISHED, node->name);
	else if (node->note_status == NOTE_UNREADABLE)
		add_gap(job, GAP_UNREADABLE, node->name);
	else if (fell_silent_early(job, node, end_of(job, run)))
		add_gap(job, GAP_SILENT, node->name);
	if (note->incomplete_before >= run->start)
		add_gap(job, GAP_INCOMPLETE, node->name);
	if (note->severity == SEVERITY_UNKNOWN && found_by_then)
		add_gap(job, GAP_UNCHECKED, node->name);
	else if (note->severity > SEVERITY_NOTE && found_by_then)
		hosts_add(&job->findings, node->name);
}

static void look_at_node(struct job_events *job, const struct job_run *run, const struct noted_node *node,
			 FILE *events)
{
	hosts_add(&job->nodes, node->name);
	find_gaps(job, run, node);
	for (unsigned i = 0; i < node->note->event_count; i++) {
		const struct noted_event *noted = cluster_view_event(job->question.view, node, i);
		enum overlap overlap = link_event_overlap(&node->note->events[i], run->id, run->start, run->end);

		if (noted && overlap != OVERLAP_NONE)
			fwrite(&(struct job_event){ run, noted, overlap == OVERLAP_SURE }, sizeof(struct job_event),
			       1, events);
	}
}

static void look_at_run(struct job_events *job, const struct job_run *run, FILE *events)
{
	const struct job_question *question = &job->question;
	void *list = slurm_hostlist_create(run->nodes);

	job->gaps[GAP_TOO_OLD] |= run->start < question->view->now - NOTE_EVENT_LIFE / SECOND;
	for (char *name; list && (name = slurm_hostlist_shift(list));) {
		const struct noted_node *node =
			question->no_notes ? NULL : node_notes_find(question->view->notes, name);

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

/* Whether a line is new, and from a node whose note gave no event. */
static bool adds_to_notes(const struct job_events *job, const char *line)
{
	for (size_t i = 0; i < job->event_count; i++) {
		const char *rest = text_after(line, job->events[i].noted->node->name);

		if (rest && *rest == ':')
			return false;
	}
	for (size_t i = 0; i < job->told_count; i++)
		if (strcmp(job->told[i].text, line) == 0)
			return false;
	return true;
}

static bool read_admin_comment(struct job_events *job, const struct job_run *run)
{
	char note[REASON_SIZE];

	for (const char *rest = run->admin_comment; (rest = comment_next_event(rest, note));) {
		struct job_told told = { .run = run }, *all;

		text_copy(told.text, sizeof(told.text), note);
		if (!adds_to_notes(job, told.text))
			continue;
		if (!(all = reallocarray(job->told, job->told_count + 1, sizeof(*all))))
			return false;
		job->told = all;
		all[job->told_count++] = told;
	}
	return true;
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
	bool whole = find_events(job) && hosts_finish(&job->nodes) && hosts_finish(&job->findings);

	for (size_t i = 0; whole && i < runs->count; i++)
		whole = read_admin_comment(job, &runs->runs[i]);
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
	if (job->event_count + job->told_count > 0)
		return job->told_count ? ANSWER_SOME : ANSWER_MAYBE;
	for (enum gap gap = 0; gap < GAP_COUNT; gap++)
		if (job->gaps[gap])
			return ANSWER_UNKNOWN;
	return ANSWER_NONE;
}
