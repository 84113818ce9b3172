/* What has happened to a node in its week, and what happens next. */
#include "cli/explain/explain.h"

#include "cli/common/allocated.h"
#include "drain/max_drained.h"

/* A line of the week: a link event, or the start or the end of an episode. */
struct entry {
	int64_t time;
	size_t place; /* orders those of one second */
	const struct noted_event *noted;
	const struct episode *episode;
	bool is_end;
};

static int compare_entries(const void *one, const void *other)
{
	const struct entry *a = one, *b = other;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->place, b->place);
}

/* A check finds an event before it acts on it, and a drain ends after the tests that were made during it. */
static size_t gather(const struct cluster_view *view, const struct slurm_node *node, struct entry *entries)
{
	const struct episode *ended = NULL;
	size_t count = 0;

	for (unsigned i = 0; i < node->note.event_count; i++) {
		const struct noted_event *noted = cluster_view_event(view, node, i);

		if (noted)
			entries[count++] = (struct entry){ noted->event->before, .noted = noted };
	}
	for_each_in(episode, node->note.episodes.items, node->note.episodes.count) {
		if (!cluster_view_has_episode(view, episode))
			continue;
		if (ended && !episode_is_test(episode))
			entries[count++] = (struct entry){ ended->until, .episode = ended, .is_end = true };
		if (!episode_is_test(episode))
			ended = episode->end == END_NONE ? NULL : episode;
		entries[count++] = (struct entry){ episode->from, .episode = episode };
	}
	if (ended)
		entries[count++] = (struct entry){ ended->until, .episode = ended, .is_end = true };
	for (size_t i = 0; i < count; i++)
		entries[i].place = i;
	qsort(entries, count, sizeof(*entries), compare_entries);
	return count;
}

bool week_has_any(const struct cluster_view *view, const struct slurm_node *node)
{
	for_each_in(episode, node->note.episodes.items, node->note.episodes.count)
		if (cluster_view_has_episode(view, episode))
			return true;
	return node->note.event_count > 0 && cluster_view_event(view, node, node->note.event_count - 1);
}

static void print_entry(const struct entry *entry, FILE *out)
{
	static const char *const ends[END_COUNT] = {
		[END_PASSED] = "stopped failing",
		[END_RETURNED] = "was returned by the health check",
		[END_RESUMED] = "was resumed",
		[END_TAKEN_OVER] = "had its drain taken over by an admin",
	};

	fprintf(out, "    %s  ", wording_date(entry->time).text);
	if (entry->noted)
		event_words_print(entry->noted, NULL, out);
	else if (entry->is_end)
		fprintf(out, "%s after %s", ends[entry->episode->end],
			wording_age(entry->episode->until - entry->episode->from).text);
	else
		event_words_print_episode(entry->episode, out);
	fputc('\n', out);
}

static void print_past(const struct cluster_view *view, const struct slurm_node *node, FILE *out)
{
	struct entry *entries =
		allocated(calloc(node->note.event_count + 2 * node->note.episodes.count + 1, sizeof(*entries)));
	size_t count = gather(view, node, entries);

	if (count > 0)
		fputs("  Its week:\n", out);
	if (count > 0 && node->note.incomplete_before >= view->period.from)
		fprintf(out, "    Its note has no room for all that happened until %s.\n",
			wording_date(node->note.incomplete_before).text);
	for_each_in(entry, entries, count)
		print_entry(entry, out);
	free(entries);
}

static void print_return(const struct cluster_view *view, const struct status_node *member, FILE *out)
{
	const struct slurm_node *node = member->node;
	const struct node_note *note = member->note;
	const struct episode *drain = episodes_drain(&note->episodes);
	struct phrase wait = wording_age(status_resume_after(view, node)), time = wording_date(note->returns_at);
	bool is_today = note->returns_at - view->now < HOUR / SECOND * 12;
	bool needs_admin = !member->resumes_by_itself || (drain && drain->waits_for_admin);

	if (needs_admin)
		fputs("stays drained until an admin resumes it.", out);
	else if (note->stamp.action == ACTION_OBSERVE)
		fprintf(out, "stays drained, as no node is resumed under %s.",
			note->stamp.has_bad_config ? "a bad config" : "Action=observe");
	else if (node_table_is_down(node))
		fputs("stays drained, as Slurm runs no health check on a node that is down.", out);
	else if (note->returns_at > view->now)
		fprintf(out, "returns at %s if %s (ResumeAfter=%s).",
			is_today ? strrchr(time.text, ' ') + 1 : time.text,
			node_note_severity(note) == SEVERITY_FAIL ? "its link is not lost again" : "it stays sound",
			wait.text);
	else if (note->returns_at)
		fprintf(out, "returns at its next health check, as it has been sound for %s (ResumeAfter).",
			wait.text);
	else
		fprintf(out, "returns when it has been sound for %s (ResumeAfter).", wait.text);
	if (!needs_admin && note->stamp.action != ACTION_OBSERVE)
		return;
	if (member->state == STATUS_DRAINED)
		fprintf(out, "\n  To test it and return it: ib-check verify %s", node->name);
	fprintf(out, "\n  To return it: scontrol update NodeName=%s State=RESUME", node->name);
}

static void print_cap(const struct cluster_view *view, const struct slurm_node *self, FILE *out)
{
	const struct stamp *stamp = &self->note.stamp;
	struct hosts drained = { 0 };
	struct config config;

	config_for_node(view->config, self->name, &config, IGNORED);
	const struct max_drained *cap = &config.max_drained;
	unsigned limit = max_drained_limit(cap, view->notes);

	for_each_node(node, view->notes)
		if (max_drained_counts(cap, node) && (!cap->nodes || hostlist_has(cap->nodes, node->name)))
			hosts_add(&drained, node->name);
	fprintf(out, "not drained: %zu of %u allowed drains are in use", drained.count, limit);
	hosts_finish(&drained);
	if (drained.count > 0)
		fprintf(out, ", by %s", drained.list);
	fputs(" (MaxDrained).", out);
	if (drained.count < limit)
		fprintf(out, "\n  It counts again within half an hour%s.",
			cap->is_default ? ", and stays in service if it is the last of a partition" : "");
	if (stamp->action != ACTION_UNTOLD && stamp->config != view->config->sum)
		fputs("\n  That goes by this host's ib-check.conf, which is not the file that the node has read.",
		      out);
	hosts_free(&drained);
	config_free(&config);
}

/* Returns NULL where the node's heading, or the remedy under it, has said all that is known. */
static const char *next_in_service(const struct status_node *member)
{
	if (member->state == STATUS_WOULD_DRAIN)
		return "not drained: it has Action=observe.";
	if (member->state == STATUS_WARNED)
		return "stays in service, but takes no strict job while it warns.";
	if (member->state == STATUS_INFO || member->state == STATUS_SOUND)
		return "stays in service.";
	if (member->state != STATUS_FAILING || member->why == WHY_BAD_CONFIG)
		return NULL;
	if (member->why == (enum status_why)IN_SERVICE_MAINTENANCE)
		return "not drained until its MAINT reservation has ended.";
	if (member->why == (enum status_why)IN_SERVICE_OUTAGE)
		return "not drained until it is its turn to count the drains. It tries again within half an hour.";
	if (member->note->stamp.action == ACTION_OBSERVE)
		return "not drained: it has Action=observe.";
	return "is drained at its next health check or job start if it still fails, unless MaxDrained is reached.";
}

void week_print(const struct cluster_view *view, const struct status_node *member, FILE *out)
{
	print_past(view, member->node, out);
	if (!member->node->drained_by && !next_in_service(member))
		return;
	fputs("  Next: ", out);
	if (member->node->drained_by)
		print_return(view, member, out);
	else if (member->why == (enum status_why)IN_SERVICE_MAX_DRAINED)
		print_cap(view, member->node, out);
	else
		fputs(next_in_service(member), out);
	fputc('\n', out);
}
