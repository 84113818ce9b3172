#include "cli/job/job_events.h"

#include <search.h>
#include <slurm/slurm.h>

#include "cli/common/allocated.h"
#include "model/remark.h"
#include "slurm/node_set.h"

static int64_t end_of(const struct job_events *job, const struct job_run *run)
{
	return run->end ? run->end : job->view->now;
}

static void add_gap(struct job_events *job, enum gap gap, const char *node)
{
	job->gaps[gap] = true;
	hosts_add(&job->gap_nodes[gap], node);
}

/* Slurm does not say when a node went off, so only its note can show that it was checked after the job. */
static bool may_have_gone_unchecked(const struct slurm_node *node, int64_t end)
{
	return (node->silent || node_table_is_down(node)) && node->note.stamp.checked <= end;
}

/* However late that was found, the node may not have read its ports since the job. */
static bool is_blind(const struct node_note *note)
{
	for_each_in(finding, note->findings, note->finding_count)
		if (finding->severity == SEVERITY_UNKNOWN ||
		    (finding->code == CODE_HUNG && finding->severity == SEVERITY_FAIL))
			return true;
	return false;
}

static void find_gaps(struct job_events *job, const struct job_run *run, const struct slurm_node *node)
{
	const struct node_note *note = &node->note;
	bool found_by_then = note->finding_count && note->findings->since <= end_of(job, run);

	if (!cluster_view_publishes(job->view, node->name))
		add_gap(job, GAP_UNPUBLISHED, node->name);
	else if (node->note_status == NOTE_NO_PLACE)
		add_gap(job, GAP_NO_PLACE, node->name);
	else if (node->note_status == NOTE_UNREADABLE)
		add_gap(job, GAP_UNREADABLE, node->name);
	else if (may_have_gone_unchecked(node, end_of(job, run)))
		add_gap(job, GAP_SILENT, node->name);
	else if (!node_note_is_fresh(note, end_of(job, run)))
		add_gap(job, GAP_NO_STAMP, node->name);
	else if (note->stamp.first > run->start)
		add_gap(job, GAP_LATER_STAMP, node->name);
	if (note->incomplete_before >= run->start)
		add_gap(job, GAP_INCOMPLETE, node->name);
	if (is_blind(note))
		add_gap(job, GAP_UNCHECKED, node->name);
	else if (node_note_severity(note) > SEVERITY_INFO && found_by_then)
		hosts_add(&job->findings, node->name);
	job->has_failing_node |= node_note_severity(note) == SEVERITY_FAIL && found_by_then;
}

static void add_episode(struct job_events *job, const struct job_run *run, const struct slurm_node *node,
			const struct episode *episode)
{
	if (!episode_met_job(episode, run->start, run->end))
		return;
	if (episode->kind == EPISODE_REBOOT) {
		add_gap(job, GAP_REBOOTED, node->name);
		return;
	}
	*ARRAY_APPEND(job->episodes, job->episode_count) = (struct job_episode){ run, node, *episode };
	job->has_failing_node = true;
	job->has_drained_node |= episode->kind == EPISODE_DRAIN;
}

/* A note lacks a standing drain that a sweep has made, and so does any note of release 0.2.0. */
static void find_episodes(struct job_events *job, const struct job_run *run, const struct slurm_node *node)
{
	struct episode drain = { .kind = EPISODE_DRAIN, .from = node->reason_time };

	for_each_in(episode, node->note.episodes.items, node->note.episodes.count)
		add_episode(job, run, node, episode);
	if (node->drained_by && !episodes_drain(&node->note.episodes) &&
	    reason_find_finding(node->reason, &drain.finding))
		add_episode(job, run, node, &drain);
}

/* Adds a copy of the text to `seen`, and returns whether it is new there. */
static bool remember(struct job_events *job, const char *text)
{
	char *copy = allocated(strdup(text)), **found = allocated(tsearch(copy, &job->seen, array_by_text));

	if (*found == copy)
		return true;
	free(copy);
	return false;
}

static void find_link_events(struct job_events *job, struct job_run *run, const struct slurm_node *node)
{
	for (unsigned i = 0; i < node->note.event_count; i++) {
		const struct noted_event *noted = cluster_view_event(job->view, node, i);
		enum overlap overlap = link_event_overlap(&node->note.events[i], run->id, run->start, run->end);

		if (!noted || overlap == OVERLAP_NONE)
			continue;
		*ARRAY_APPEND(job->events, job->event_count) =
			(struct job_event){ run, noted, overlap == OVERLAP_SURE };
		run->has_events = true;
		remember(job, node->name);
	}
}

static void look_at_run(struct job_events *job, struct job_run *run)
{
	void *list = slurm_hostlist_create(run->nodes);

	job->gaps[GAP_TOO_OLD] |= run->start < job->view->now - EVENT_LIFE / SECOND;
	job->gaps[GAP_NODE_FAILED] |= strcmp(run->state, "NODE_FAIL") == 0;
	for (char *name; list && (name = slurm_hostlist_shift(list));) {
		const struct slurm_node *node =
			job->no_notes.text[0] ? NULL : node_table_find(job->view->notes, name);

		hosts_add(&job->nodes, node ? node->name : name);
		if (node) {
			find_gaps(job, run, node);
			find_episodes(job, run, node);
			find_link_events(job, run, node);
			free(name);
			continue;
		}
		hosts_add(&job->gone, name);
		if (!job->no_notes.text[0])
			add_gap(job, GAP_NODE_GONE, name);
	}
	slurm_hostlist_destroy(list);
}

static int compare_events(const void *one, const void *other)
{
	const struct job_event *a = one, *b = other;

	return a->noted != b->noted ? COMPARE(a->noted, b->noted) : COMPARE(a->run, b->run);
}

/* Takes each line of the AdminComment once, and none from a node whose note gave an event. */
static void find_told(struct job_events *job, const struct job_run *run)
{
	struct remark remark;

	for (const char *rest = run->admin_comment; (rest = remark_next(rest, &remark));) {
		struct job_told told = { .run = run };

		if (remark.kind != REMARK_EVENT || tfind(remark.node, &job->seen, array_by_text) ||
		    (run->only_restarts >= 0 && remark.restarts != run->only_restarts))
			continue;

		/* The first component of a heterogeneous job gets the remarks of all. */
		if (job->runs.is_component && !node_set_has(run->nodes, remark.node))
			continue;
		text_format(told.text, sizeof(told.text), "%s: %s", remark.node, remark.text);
		if (remember(job, told.text))
			*ARRAY_APPEND(job->told, job->told_count) = told;
	}
}

static enum job_answer answer_of(const struct job_events *job)
{
	for_each_in(event, job->events, job->event_count)
		if (event->sure)
			return ANSWER_SOME;
	if (job->event_count + job->told_count > 0 || job->has_failing_node)
		return job->told_count || job->has_drained_node ? ANSWER_SOME : ANSWER_MAYBE;
	return memchr(job->gaps, true, sizeof(job->gaps)) ? ANSWER_UNKNOWN : ANSWER_NONE;
}

void job_events_find(struct job_events *job)
{
	const struct job_runs *runs = &job->runs;

	job->gaps[GAP_NO_JOB] = !runs->exists;
	job->gaps[GAP_EARLIER_RUNS] = runs->lacks_runs;
	job->gaps[GAP_EARLIER_TASKS] = runs->may_lack_tasks;
	job->gaps[GAP_NOT_ENABLED] = runs->count > 0 && !job->site.has_prolog && !job->site.health_interval;
	job->gaps[GAP_NO_NOTES] = job->no_notes.text[0];
	for_each_in(run, runs->runs, runs->count)
		look_at_run(job, run);
	for_each_in(run, runs->runs, runs->count)
		find_told(job, run);
	ARRAY_SORT(job->events, job->event_count, compare_events);
	job->answer = answer_of(job);
	hosts_finish(&job->nodes);
	hosts_finish(&job->findings);
	for (enum gap gap = 0; gap < GAP_COUNT; gap++)
		hosts_finish(&job->gap_nodes[gap]);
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
	free(job->episodes);
	free(job->told);
	tdestroy(job->seen, free);
	job_runs_free(&job->runs);
}
