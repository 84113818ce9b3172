/* The screen of `ib-check job`: the runs, what happened on their nodes, and the answer last. */
#include "cli/job/job_events.h"

#include "cli/view/event_words.h"
#include "cli/view/wording.h"

#define MOST_RUNS 6
#define MOST_EVENTS 20
#define MOST_FINDINGS 3

static const struct {
	const char *name, *text;
} gaps[GAP_COUNT] = {
	[GAP_NO_JOB] = { "no-job", "Slurm has no such job" },
	[GAP_EARLIER_RUNS] = { "earlier-runs", "it was requeued or resized, and its earlier runs are not known" },
	[GAP_EARLIER_TASKS] = { "earlier-tasks", "the controller may have forgotten some of its tasks" },
	[GAP_NOT_ENABLED] = { "not-enabled",
			      "slurm.conf has no Prolog and no health check, so nobody watches the links" },
	[GAP_TOO_OLD] = { "too-old", "it started over a week ago, and nodes keep their events no longer" },
	[GAP_NODE_FAILED] = { "node-failed", "a node failed under it, and a reboot clears the counters of a link" },
	[GAP_NO_NOTES] = { "no-notes", "the nodes' notes cannot be read" },
	[GAP_NODE_GONE] = { "node-gone", "Slurm no longer shows the node" },
	[GAP_UNPUBLISHED] = { "unpublished",
			      "ib-check.conf has Publish=no, so events stand only in the node's log" },
	[GAP_NO_PLACE] = { "no-place",
			   "the node's Comment is another program's JSON, so events stand only in its log" },
	[GAP_UNREADABLE] = { "unreadable", "the node's note is damaged, or from a later ib-check" },
	[GAP_INCOMPLETE] = { "incomplete", "later events have pushed those of that time out of the node's note" },
	[GAP_UNCHECKED] = { "unchecked", "the node could not check its ports" },
	[GAP_SILENT] = { "silent", "the node is down, off or does not respond, and may have more to tell" },
	[GAP_NO_STAMP] = { "no-stamp", "the node's note does not show that ib-check was checking it; run "
				       "\"ib-check doctor\" there" },
	[GAP_LATER_STAMP] = { "later-stamp", "the node's note goes back only to a time after the job started" },
	[GAP_REBOOTED] = { "rebooted", "a reboot cleared the node's counters before its next check" },
};

static struct error explain_gap(const struct job_events *job, enum gap gap)
{
	const char *trouble = job->runs.trouble.text;
	struct error why;

	error_set(&why, "%s", gap == GAP_NO_NOTES ? job->no_notes.text : gaps[gap].text);
	if (gap == GAP_NO_JOB && trouble[0])
		error_set(&why, "the controller has no such job");
	if (gap == GAP_NO_JOB && job->site.hides_jobs)
		text_append(why.text, sizeof(why.text), " that you may see (PrivateData=jobs)");
	if (gap == GAP_NO_JOB && trouble[0] && job->site.min_job_age)
		text_append(why.text, sizeof(why.text), "; it forgets jobs %s after their end",
			    wording_age(job->site.min_job_age).text);
	if (gap <= GAP_EARLIER_TASKS && trouble[0])
		text_append(why.text, sizeof(why.text), "%s%s", gap == GAP_NO_JOB ? ", and " : ": ", trouble);
	return why;
}

static void print_run(const struct job_run *run, FILE *out)
{
	paint_bold(out, text_phrase("Job %s", run->label.text).text);
	fprintf(out, " (%s): %s", run->name, run->state);
	if (run->end)
		fprintf(out, ", %s, on ", wording_period(run->start, run->end).text);
	else
		fprintf(out, " since %s, on ", wording_date(run->start).text);
	hosts_print_list(run->nodes, false, out);
	fputc('\n', out);
}

/* Of many runs, those with events are shown. */
static void print_runs(const struct job_events *job, FILE *out)
{
	const struct job_runs *runs = &job->runs;
	size_t shown = 0;

	for_each_in(run, runs->runs, runs->count) {
		if (shown < MOST_RUNS && (run->has_events || runs->count <= MOST_RUNS)) {
			print_run(run, out);
			shown++;
		}
	}
	if (shown == runs->count)
		return;
	fprintf(out, "Job %s: %zu runs%s, on ", job->id, runs->count, shown ? " in all" : "");
	hosts_print_list(job->nodes.list, false, out);
	fputc('\n', out);
}

static bool share_a_line(const struct job_event *a, const struct job_event *b)
{
	return a->noted->shared && a->noted->shared == b->noted->shared && a->run == b->run && a->sure == b->sure;
}

/* Gathers the nodes that lost their links along with this one. Gives none if an earlier line has had them. */
static struct hosts gather_line(const struct job_events *job, const struct job_event *event)
{
	struct hosts nodes = { 0 };

	for_each_in(other, job->events, job->event_count) {
		if (other != event && !share_a_line(event, other))
			continue;
		if (other < event)
			break;
		hosts_add(&nodes, other->noted->node->name);
	}
	return nodes;
}

static void print_line(const struct job_events *job, const struct job_event *event, const struct hosts *nodes,
		       FILE *out)
{
	const struct job_run *run = event->run;
	const char *who =
		job->runs.count > 1 && strcmp(run->label.text, job->id) != 0 ? run->label.text : "this job";
	char overlap[MESSAGE_SIZE];

	if (event->sure)
		text_format(overlap, sizeof(overlap), " while %s ran", who);
	else if (event->noted->event->after < run->start)
		text_format(overlap, sizeof(overlap), ", perhaps before %s started", who);
	else
		text_format(overlap, sizeof(overlap), ", perhaps after %s ended", who);
	fputs("  ", out);
	paint_severity(out, event->sure ? SEVERITY_FAIL : SEVERITY_WARN, nodes->list);
	fputs(": ", out);
	if (nodes->count == 1) {
		event_words_print(event->noted, overlap, out);
	} else {
		fprintf(out, "lost links%s, %s (", overlap, event_words_cause(event->noted));
		event_words_print_shared(event->noted->shared, out);
		fputc(')', out);
	}
	fputc('\n', out);
}

static void print_events(const struct job_events *job, FILE *out)
{
	size_t lines = 0, i = 0;

	for (; i < job->event_count && lines < MOST_EVENTS; i++) {
		struct hosts nodes = gather_line(job, &job->events[i]);

		if (nodes.count > 0) {
			hosts_finish(&nodes);
			print_line(job, &job->events[i], &nodes, out);
			lines++;
		}
		hosts_free(&nodes);
	}
	for (size_t j = 0; j < job->told_count && lines < MOST_EVENTS; j++, i++, lines++)
		fprintf(out, "  %s, as the job was told at the time\n", job->told[j].text);
	if (i < job->event_count + job->told_count)
		fputs("  and more, which --json lists\n", out);
}

static void print_episodes(const struct job_events *job, FILE *out)
{
	for_each_in(met, job->episodes, MIN(job->episode_count, MOST_EVENTS)) {
		fprintf(out, "  %s: on %s it ", met->node->name, wording_date(met->episode.from).text);
		event_words_print_episode(&met->episode, out);
		fputc('\n', out);
	}
	if (job->episode_count > MOST_EVENTS)
		fputs("  and more failures, which --json lists\n", out);
}

static void print_findings(const struct job_events *job, FILE *out)
{
	for (size_t i = 0; i < MIN(job->findings.count, MOST_FINDINGS); i++) {
		const struct slurm_node *node = node_table_find(job->view->notes, job->findings.names[i]);
		char summary[SUMMARY_SIZE];

		reason_summarize(summary, node->note.findings);
		fprintf(out, "  %s: has %s since %s: %s\n", node->name,
			node_note_severity(&node->note) == SEVERITY_FAIL ? "failed" : "warned",
			wording_date(node->note.findings->since).text, summary);
	}
	if (job->findings.count > MOST_FINDINGS)
		fprintf(out, "  and %zu more with findings, which \"ib-check status\" shows\n",
			job->findings.count - MOST_FINDINGS);
}

static void print_gaps(const struct job_events *job, const char *heading, FILE *out)
{
	for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
		if (!job->gaps[gap])
			continue;
		fprintf(out, "%s  ", heading);
		heading = "";
		hosts_print_list(job->gap_nodes[gap].list, false, out);
		fprintf(out, "%s%s\n", job->gap_nodes[gap].count ? ": " : "", explain_gap(job, gap).text);
	}
}

/* A node looks at its links at each health check, when a job starts, and when a step fails. */
static void print_delay(const struct job_events *job, FILE *out)
{
	int64_t interval = job->site.health_interval;
	bool recent = false;

	for_each_in(run, job->runs.runs, job->runs.count)
		recent |= !run->end || run->end + interval > job->view->now;
	if (interval == 0)
		fputs("Slurm runs no health check here, so links are checked only when a job starts or a step "
		      "fails.\n",
		      out);
	else if (recent)
		fprintf(out,
			"Links are checked every %s and when a step fails, so the latest events may not show "
			"yet.\n",
			wording_age(interval).text);
}

/* One event may have fallen on several tasks of an array. */
static size_t count_events(const struct job_events *job, bool sure)
{
	const struct noted_event *last = NULL;
	size_t count = job->told_count;

	for (size_t i = 0; i < job->event_count; i++) {
		if (job->events[i].sure != sure || job->events[i].noted == last)
			continue;
		last = job->events[i].noted;
		count++;
	}
	return count;
}

static void print_answer(const struct job_events *job, FILE *out)
{
	bool sure = job->answer == ANSWER_SOME;

	if (job->answer == ANSWER_UNKNOWN) {
		paint_severity(out, SEVERITY_UNKNOWN, "Cannot tell");
		print_gaps(job, ":\n", out);
	} else if (job->runs.count == 0) {
		paint_severity(out, SEVERITY_OFF, "No");
		fprintf(out, ": job %s has not run.\n", job->id);
	} else if (job->answer == ANSWER_NONE) {
		paint_severity(out, SEVERITY_OFF, "No link events");
		fprintf(out, " on its %s while it ran%s.\n", wording_count(job->nodes.count, "node").text,
			job->findings.count ? ", but see above" : "");
		print_delay(job, out);
	} else {
		paint_severity(out, sure ? SEVERITY_FAIL : SEVERITY_WARN, sure ? "It may well be" : "Perhaps");
		if (job->has_drained_node && count_events(job, true) == 0)
			fputs(": a node was drained while it ran.\n", out);
		else if (!sure && job->has_failing_node)
			fputs(": it ran on a node that failed its check.\n", out);
		else
			fprintf(out, ": %s %s.\n", wording_count(count_events(job, sure), "link event").text,
				sure ? "while it ran"
				     : "between two checks, with the job there for part of that time");
		print_gaps(job, "There may have been more:\n", out);
	}
}

void job_events_print(const struct job_events *job, FILE *out)
{
	print_runs(job, out);
	print_events(job, out);
	print_episodes(job, out);
	print_findings(job, out);
	fprintf(out, "%sWas it the network? ", job->runs.count ? "\n" : "");
	print_answer(job, out);
}

static void add_runs(struct json_object *array, const struct job_runs *runs)
{
	for_each_in(run, runs->runs, runs->count) {
		struct json_object *item = json_out_item(array);

		json_out_text(item, "job", run->label.text);
		json_out_text(item, "name", run->name);
		json_out_text(item, "state", run->state);
		json_out_number(item, "start", run->start);
		json_out_number(item, "end", run->end);
		json_out_text(item, "nodes", run->nodes);
	}
}

static void add_gaps(struct json_object *array, const struct job_events *job)
{
	for (enum gap gap = 0; gap < GAP_COUNT; gap++) {
		if (!job->gaps[gap])
			continue;
		struct json_object *item = json_out_item(array);

		json_out_text(item, "why", gaps[gap].name);
		json_out_text(item, "nodes", job->gap_nodes[gap].list);
		json_out_text(item, "message", explain_gap(job, gap).text);
	}
}

void job_events_print_json(const struct job_events *job, FILE *out)
{
	static const char *const answers[] = { "none", "some", "maybe", "unknown" };
	struct json_object *root = json_out_start(), *item;

	json_out_text(root, "job", job->id);
	json_out_text(root, "answer", answers[job->answer]);
	add_runs(json_out_array(root, "runs"), &job->runs);
	struct json_object *events = json_out_array(root, "events"), *told = json_out_array(root, "told");
	struct json_object *episodes = json_out_array(root, "episodes");

	for_each_in(event, job->events, job->event_count) {
		json_out_text(item = json_out_item(events), "job", event->run->label.text);
		json_out_flag(item, "certain", event->sure);
		event_words_add_json(item, event->noted);
	}
	for_each_in(line, job->told, job->told_count) {
		json_out_text(item = json_out_item(told), "job", line->run->label.text);
		json_out_text(item, "message", line->text);
	}
	for_each_in(met, job->episodes, job->episode_count) {
		json_out_text(item = json_out_item(episodes), "job", met->run->label.text);
		event_words_add_episode_json(item, met->node->name, &met->episode);
	}
	json_out_text(root, "with_findings", job->findings.list);
	add_gaps(json_out_array(root, "gaps"), job);
	json_out_finish(root, out);
}
