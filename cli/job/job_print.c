/* The screen of `ib-check job`: the runs, what happened on their nodes, and the answer last. */
#include "cli/job/job_events.h"

#include <string.h>

#include "cli/view/event_words.h"
#include "cli/view/wording.h"
#include "util/macros.h"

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
	[GAP_SILENT] = { "silent", "the node does not respond, and may have more to tell" },
	[GAP_NO_STAMP] = { "no-stamp", "the node's note does not show that ib-check was checking it; run "
				       "\"ib-check doctor\" there" },
	[GAP_LATER_STAMP] = { "later-stamp", "the node's note goes back only to a time after the job started" },
};

static struct error explain_gap(const struct job_events *job, enum gap gap)
{
	const struct job_question *question = &job->question;
	const char *trouble = question->runs->trouble.text;
	struct error why;

	error_set(&why, "%s", gap == GAP_NO_NOTES ? question->no_notes : gaps[gap].text);
	if (gap == GAP_NO_JOB && trouble[0])
		error_set(&why, "the controller has no such job");
	if (gap == GAP_NO_JOB && question->site->hides_jobs)
		text_append(why.text, sizeof(why.text), " that you may see (PrivateData=jobs)");
	if (gap == GAP_NO_JOB && trouble[0] && question->site->min_job_age)
		text_append(why.text, sizeof(why.text), "; it forgets jobs %s after their end",
			    wording_age(question->site->min_job_age).text);
	if (gap <= GAP_EARLIER_TASKS && trouble[0])
		text_append(why.text, sizeof(why.text), "%s%s", gap == GAP_NO_JOB ? ", and " : ": ", trouble);
	return why;
}

/* Returns the first run from this one on that has an event, or the end of the runs. */
static const struct job_run *next_with_event(const struct job_events *job, const struct job_run *first)
{
	const struct job_run *next = job->question.runs->runs + job->question.runs->count;

	for (const struct job_event *event = job->events; event < job->events + job->event_count; event++)
		if (event->run >= first && event->run < next)
			next = event->run;
	return next;
}

static void print_run(const struct job_run *run, const struct painter *painter)
{
	char title[MESSAGE_SIZE];

	text_format(title, sizeof(title), "Job %s", run->label.text);
	paint_bold(painter, title);
	fprintf(painter->out, " (%s): %s", run->name, run->state);
	if (run->end)
		fprintf(painter->out, ", %s, on ", wording_period(run->start, run->end).text);
	else
		fprintf(painter->out, " since %s, on ", wording_date(run->start).text);
	hosts_print_list(run->nodes, false, painter->out);
	fputc('\n', painter->out);
}

/* Of many runs, those with events are shown. */
static void print_runs(const struct job_events *job, const struct painter *painter)
{
	const struct job_runs *runs = job->question.runs;
	size_t shown = 0;

	for (size_t i = 0; shown < MOST_RUNS && i < runs->count; i++, shown++) {
		if (runs->count > MOST_RUNS)
			i = (size_t)(next_with_event(job, &runs->runs[i]) - runs->runs);
		if (i == runs->count)
			break;
		print_run(&runs->runs[i], painter);
	}
	if (shown == runs->count)
		return;
	fprintf(painter->out, "Job %s: %zu runs%s, on ", job->question.id, runs->count, shown ? " in all" : "");
	hosts_print_list(job->nodes.list, false, painter->out);
	fputc('\n', painter->out);
}

static void word_overlap(const struct job_events *job, const struct job_event *event, char text[MESSAGE_SIZE])
{
	const struct job_run *run = event->run;
	const struct link_event *times = event->noted->event;
	bool named = strcmp(run->label.text, job->question.id) != 0 && job->question.runs->count > 1;
	const char *who = named ? run->label.text : "this job";

	if (event->sure)
		text_format(text, MESSAGE_SIZE, " while %s ran", who);
	else if (times->after < run->start)
		text_format(text, MESSAGE_SIZE, ", perhaps before %s started", who);
	else
		text_format(text, MESSAGE_SIZE, ", perhaps after %s ended", who);
}

static bool share_a_line(const struct job_event *a, const struct job_event *b)
{
	return a->noted->shared && a->noted->shared == b->noted->shared && a->run == b->run && a->sure == b->sure;
}

/* Gathers the nodes that lost their links along with this one. Gives none if an earlier line has had them. */
static struct hosts gather_line(const struct job_events *job, const struct job_event *event)
{
	struct hosts nodes = { 0 };

	for (const struct job_event *other = job->events; other < job->events + job->event_count; other++) {
		if (other != event && !share_a_line(event, other))
			continue;
		if (other < event)
			break;
		hosts_add(&nodes, other->noted->node->name);
	}
	return nodes;
}

static void print_line(const struct job_events *job, const struct job_event *event, const struct hosts *nodes,
		       const struct painter *painter)
{
	char overlap[MESSAGE_SIZE];

	word_overlap(job, event, overlap);
	fputs("  ", painter->out);
	paint_severity(painter, event->sure ? SEVERITY_FAIL : SEVERITY_WARN, nodes->list);
	fputs(": ", painter->out);
	if (nodes->count == 1) {
		event_words_print(event->noted, overlap, painter->out);
	} else {
		fprintf(painter->out, "lost links%s, %s (", overlap, event_words_cause(event->noted));
		event_words_print_shared(event->noted->shared, painter->out);
		fputc(')', painter->out);
	}
	fputc('\n', painter->out);
}

static void print_events(const struct job_events *job, const struct painter *painter)
{
	size_t lines = 0, i = 0;

	for (; i < job->event_count && lines < MOST_EVENTS; i++) {
		struct hosts nodes = gather_line(job, &job->events[i]);

		if (nodes.count > 0 && hosts_finish(&nodes)) {
			print_line(job, &job->events[i], &nodes, painter);
			lines++;
		}
		hosts_free(&nodes);
	}
	for (size_t j = 0; j < job->told_count && lines < MOST_EVENTS; j++, i++, lines++)
		fprintf(painter->out, "  %s, as the job was told at the time\n", job->told[j].text);
	if (i < job->event_count + job->told_count)
		fputs("  and more, which --json lists\n", painter->out);
}

static void print_findings(const struct job_events *job, const struct painter *painter)
{
	for (size_t i = 0; i < MIN(job->findings.count, MOST_FINDINGS); i++) {
		const struct slurm_node *node = node_table_find(job->question.view->notes, job->findings.names[i]);
		char summary[SUMMARY_SIZE];

		reason_summarize(summary, node->note.findings);
		fprintf(painter->out, "  %s: has %s since %s: %s\n", node->name,
			node_note_severity(&node->note) == SEVERITY_FAIL ? "failed" : "warned",
			wording_date(node->note.findings->since).text, summary);
	}
	if (job->findings.count > MOST_FINDINGS)
		fprintf(painter->out, "  and %zu more with findings, which \"ib-check status\" shows\n",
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
	const struct job_runs *runs = job->question.runs;
	int64_t interval = job->question.site->health_interval;
	bool recent = false;

	for (size_t i = 0; i < runs->count; i++)
		recent |= !runs->runs[i].end || runs->runs[i].end + interval > job->question.view->now;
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

static void print_none(const struct job_events *job, const struct painter *painter)
{
	paint_severity(painter, SEVERITY_OFF, job->question.runs->count ? "No link events" : "No");
	if (job->question.runs->count == 0) {
		fprintf(painter->out, ": job %s has not run.\n", job->question.id);
		return;
	}
	fprintf(painter->out, " on its %s while it ran%s.\n", wording_count(job->nodes.count, "node").text,
		job->findings.count ? ", but see above" : "");
	print_delay(job, painter->out);
}

void job_events_print(const struct job_events *job, const struct painter *painter)
{
	enum job_answer answer = job_events_answer(job);
	FILE *out = painter->out;

	print_runs(job, painter);
	print_events(job, painter);
	print_findings(job, painter);
	fprintf(out, "%sWas it the network? ", job->question.runs->count ? "\n" : "");
	if (answer == ANSWER_NONE) {
		print_none(job, painter);
	} else if (answer == ANSWER_UNKNOWN) {
		paint_severity(painter, SEVERITY_UNKNOWN, "Cannot tell");
		print_gaps(job, ":\n", out);
	} else {
		bool sure = answer == ANSWER_SOME;

		paint_severity(painter, sure ? SEVERITY_FAIL : SEVERITY_WARN, sure ? "It may well be" : "Perhaps");
		if (!sure && job->has_failing_node)
			fputs(": it ran on a node that failed its check.\n", out);
		else
			fprintf(out, ": %s %s.\n", wording_count(count_events(job, sure), "link event").text,
				sure ? "while it ran"
				     : "between two checks, with the job there for part of that time");
		print_gaps(job, "There may have been more:\n", out);
	}
}

static void add_runs(struct json_object *array, const struct job_runs *runs)
{
	for (const struct job_run *run = runs->runs; run < runs->runs + runs->count; run++) {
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

	json_out_text(root, "job", job->question.id);
	json_out_text(root, "answer", answers[job_events_answer(job)]);
	add_runs(json_out_array(root, "runs"), job->question.runs);
	struct json_object *events = json_out_array(root, "events"), *told = json_out_array(root, "told");

	for (size_t i = 0; i < job->event_count; i++) {
		json_out_text(item = json_out_item(events), "job", job->events[i].run->label.text);
		json_out_flag(item, "certain", job->events[i].sure);
		event_words_add_json(item, job->events[i].noted);
	}
	for (size_t i = 0; i < job->told_count; i++) {
		json_out_text(item = json_out_item(told), "job", job->told[i].run->label.text);
		json_out_text(item, "message", job->told[i].text);
	}
	json_out_text(root, "with_findings", job->findings.list);
	add_gaps(json_out_array(root, "gaps"), job);
	json_out_finish(root, out);
}
