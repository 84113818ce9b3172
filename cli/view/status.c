#include "cli/view/status.h"

#include "cli/common/allocated.h"

/* The one release whose notes have no stamp. */
#define UNSTAMPED_VERSION "0.1.0"

static const struct node_note no_note;

static bool is_same_fault(const struct node_finding *one, const struct node_finding *other)
{
	return one->code == other->code && strcmp(one->subject, other->subject) == 0;
}

/* These two still warn for a while after they have stopped failing. */
static bool is_aftermath(const struct node_finding *finding)
{
	return finding->severity < SEVERITY_FAIL && (finding->code == CODE_FLAP || finding->code == CODE_ERRORS);
}

/* The note has a drain's finding as it is now while it lasts, and after that as it was when the drain was made. */
static void take_drain(struct status_node *member, const struct past_reason *reason)
{
	const struct episode *made = episodes_drain(&member->note->episodes);

	if (made && !is_same_fault(&made->finding, &reason->finding))
		made = NULL;
	member->in_note = NULL;
	for_each_in(finding, member->note->findings, member->note->finding_count)
		if (!member->in_note && !is_aftermath(finding) && is_same_fault(finding, &reason->finding))
			member->in_note = finding;
	member->finding = member->in_note ? *member->in_note : reason->finding;
	if (!member->finding.pci[0] && made)
		text_copy(member->finding.pci, sizeof(member->finding.pci), made->finding.pci);
	member->finding.severity = SEVERITY_FAIL;
	if (!member->finding.remote.port)
		member->finding.remote = reason->finding.remote;
	member->resume = reason->resume;

	/* Slurm dates a reason anew when an admin annotates it. */
	member->since = member->node->reason_time;
	if (made)
		member->since = MIN(member->since, made->from);
	else if (member->node->drained_by != BY_US && member->in_note && member->in_note->since)
		member->since = member->in_note->since;
}

static enum status_why why_unchecked(const struct slurm_node *node)
{
	if (node->note_status == NOTE_NO_PLACE)
		return WHY_NO_PLACE;
	if (node->busy || node->silent)
		return WHY_NODE_DOWN;
	if (node->note_status == NOTE_ABSENT)
		return WHY_NO_STAMP;
	return node->note.stamp.checked ? WHY_STALE : WHY_OLD_RELEASE;
}

static enum status_state state_of_failing(const struct cluster_view *view, struct status_node *member)
{
	const struct slurm_node *node = member->node;

	if (node->drained_by)
		return STATUS_TAKEN_OVER;
	if (node->busy)
		return STATUS_DOWN;
	if (status_would_drain(view, node))
		return STATUS_WOULD_DRAIN;
	member->why = (enum status_why)(node->maintenance ? IN_SERVICE_MAINTENANCE : node->note.why_in_service);
	if (node->note.stamp.has_bad_config)
		member->why = WHY_BAD_CONFIG;
	return STATUS_FAILING;
}

/* Its latest test, if it failed that and has not been drained since: past MaxDrained, or under Action=observe. */
static const struct episode *failed_test(const struct episodes *episodes)
{
	const struct episode *test = NULL;

	for_each_in(each, episodes->items, episodes->count)
		test = episode_is_test(each) ? each : test;
	for_each_in(each, episodes->items, episodes->count)
		if (test && each->kind == EPISODE_DRAIN && (!each->until || each->until >= test->until))
			return NULL;
	return test && test->kind == EPISODE_TEST_FAILED ? test : NULL;
}

/* Of a node whose own check has nothing worse than a note. */
static enum status_state state_of_passing(struct status_node *member)
{
	const struct episode *test = failed_test(&member->note->episodes);

	if (!test)
		return member->in_note ? STATUS_INFO : STATUS_SOUND;
	member->in_note = NULL;
	member->finding = test->finding;
	member->finding.severity = SEVERITY_WARN;
	member->since = test->from;
	return STATUS_WARNED;
}

/* Of a node that is in no drain of ours. */
static enum status_state state_of(const struct cluster_view *view, struct status_node *member)
{
	const struct slurm_node *node = member->node;
	enum severity severity = node_note_severity(member->note);

	if (member->note == &no_note)
		return STATUS_UNPUBLISHED;
	if (node->powered_down)
		return STATUS_POWERED_DOWN;
	if (node->note_status == NOTE_UNREADABLE)
		return STATUS_UNREADABLE;
	if (severity == SEVERITY_FAIL)
		return state_of_failing(view, member);
	if (node->busy || node->silent || !node_note_is_fresh(member->note, view->now)) {
		member->why = why_unchecked(node);
		return STATUS_UNCHECKED;
	}
	if (member->note->stamp.has_bad_config)
		return STATUS_BAD_CONFIG;
	if (severity > SEVERITY_INFO)
		return severity == SEVERITY_WARN ? STATUS_WARNED : STATUS_UNCHECKED;
	return state_of_passing(member);
}

static enum status_state state_of_drained(const struct cluster_view *view, struct status_node *member)
{
	const struct slurm_node *node = member->node;
	const struct episode *drain = episodes_drain(&member->note->episodes);

	/* Only the node knows of words that were added inside the reason. */
	bool is_annotated = node->drained_by != BY_US ||
			    (member->resume == RESUME_WHEN_CLEAN && drain && drain->waits_for_admin);

	member->is_our_drain = true;
	member->resumes_by_itself = !is_annotated && member->resume == RESUME_WHEN_CLEAN;
	member->passes = node_note_is_fresh(member->note, view->now) &&
			 node_note_severity(member->note) <= SEVERITY_WARN && !member->in_note && !node->silent &&
			 !node_table_is_down(node);

	/* An idle node's own check says nothing of a fault that only traffic shows. */
	member->is_mended = member->passes &&
			    (member->resume == RESUME_WHEN_CLEAN || member->resume == RESUME_BY_HAND_REPEATED);
	if (!is_annotated)
		return STATUS_DRAINED;
	return member->is_mended ? STATUS_MENDED : STATUS_ANNOTATED;
}

static const char *aside_of(const struct cluster_view *view, const struct status_node *member)
{
	const struct node_note *note = member->note;

	if (member->state == STATUS_SOUND)
		return "";
	if (member->state == STATUS_WARNED && !member->in_note)
		return " (in its latest test)";
	if (member->node->silent)
		return " (not responding)";
	if (member->node->drained_by && member->node->has_jobs)
		return " (jobs still running)";
	if (member->state >= STATUS_BAD_CONFIG)
		return "";
	if (note->stamp.has_bad_config && member->why != WHY_BAD_CONFIG)
		return " (its ib-check.conf has a mistake)";
	if (note->stamp.checked && !node_note_is_fresh(note, view->now))
		return " (unchecked for over a day)";
	return member->passes && member->state != STATUS_MENDED ? " (its own check passes)" : "";
}

void status_drop_forgiven(struct node_table *table)
{
	for_each_node(node, table) {
		struct node_note *note = &node->note;

		for (size_t i = !node->drained_by && episodes_drain(&note->episodes) ? note->finding_count : 0;
		     i-- > 0;)
			if (note->findings[i].code == CODE_FLAP ||
			    (note->findings[i].code == CODE_ERRORS && note->findings[i].severity == SEVERITY_FAIL))
				ARRAY_REMOVE(note->findings, note->finding_count, &note->findings[i]);
	}
}

struct status_node status_of_node(const struct cluster_view *view, const struct slurm_node *node)
{
	struct status_node member = { node,
				      .note = cluster_view_publishes(view, node->name) ? &node->note : &no_note };
	struct past_reason reason;

	if (member.note->finding_count) {
		member.finding = *(member.in_note = member.note->findings);
		member.since = member.finding.since;
	}
	if (node->drained_by && past_reason_read(node->reason, &reason)) {
		take_drain(&member, &reason);
		member.state = state_of_drained(view, &member);
	} else {
		member.state = state_of(view, &member);
	}
	member.aside = aside_of(view, &member);
	return member;
}

struct phrase status_config_name(uint32_t sum)
{
	return sum ? text_phrase("%08x", (unsigned)sum) : (struct phrase){ "none" };
}

static void add_stamp(struct status *status, const struct stamp *stamp, const char *node)
{
	const char *version = stamp->checked ? stamp->version : UNSTAMPED_VERSION;

	if (version[0])
		host_groups_add(&status->kinds[TRAIT_VERSION], version, node);
	if (stamp->action == ACTION_UNTOLD)
		return;
	host_groups_add(&status->kinds[TRAIT_ACTION], node_note_actions[stamp->action], node);
	host_groups_add(&status->kinds[TRAIT_CONFIG], status_config_name(stamp->config).text, node);
}

static void add_node(struct status *status, const struct slurm_node *node)
{
	struct status_node member = status_of_node(status->view, node);

	if (member.state != STATUS_SOUND) {
		*ARRAY_APPEND(status->members, status->member_count) = member;
		status->counts[member.state]++;
	}
	if (member.note != &no_note && node->note_status == NOTE_READ && !node->powered_down)
		add_stamp(status, &node->note.stamp, node->name);
	for_each_in(finding, member.note->findings, member.note->finding_count)
		if (finding->severity == SEVERITY_INFO &&
		    (member.state != STATUS_INFO || finding->code != member.finding.code))
			hosts_add(&status->also_noted[finding->code], node->name);
	if (node_note_severity(member.note) > SEVERITY_INFO || member.state == STATUS_WARNED)
		hosts_add(&status->doubtful, node->name);
	if (node->note.incomplete_before >= status->view->period.from)
		hosts_add(&status->incomplete, node->name);
}

int status_compare_sections(const struct status_node *a, const struct status_node *b)
{
	return a->state != b->state ? (int)a->state - (int)b->state : (int)a->why - (int)b->why;
}

/* Nodes with no finding come first, and then those with a code of a later release. */
static int rank_of(const struct node_finding *finding)
{
	return !finding->severity ? -2 : finding->code == NO_CODE ? -1 : (int)finding->code;
}

static int compare_causes(const struct status_node *a, const struct status_node *b)
{
	int order = status_compare_sections(a, b);

	order = order ? order : rank_of(&a->finding) - rank_of(&b->finding);
	return order ? order : strverscmp(a->finding.remote.name, b->finding.remote.name);
}

static int compare_members(const void *one, const void *other)
{
	const struct status_node *a = one, *b = other;
	int order = compare_causes(a, b);

	return order ? order : COMPARE(a->node, b->node);
}

static int compare_groups(const void *one, const void *other)
{
	const struct status_group *a = one, *b = other;

	if (status_compare_sections(a->members, b->members) == 0 && a->nodes.count != b->nodes.count)
		return COMPARE(b->nodes.count, a->nodes.count);
	return compare_members(a->members, b->members);
}

static void group_members(struct status *status)
{
	ARRAY_SORT(status->members, status->member_count, compare_members);
	for_each_in(member, status->members, status->member_count) {
		if (member == status->members || compare_causes(member - 1, member) != 0)
			ARRAY_APPEND(status->groups, status->group_count)->members = member;
		hosts_add(&status->groups[status->group_count - 1].nodes, member->node->name);
	}
	ARRAY_SORT(status->groups, status->group_count, compare_groups);
}

static int compare_kinds(const void *one, const void *other)
{
	const struct host_group *a = one, *b = other;
	int order = COMPARE(b->nodes.count, a->nodes.count);

	return order ? order : strverscmp(b->name, a->name);
}

static void finish_lists(struct status *status)
{
	hosts_finish(&status->doubtful);
	hosts_finish(&status->incomplete);
	for_each_in(group, status->groups, status->group_count)
		hosts_finish(&group->nodes);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		hosts_finish(&status->changed[kind]);
	for (enum code code = 0; code < CODE_COUNT; code++)
		hosts_finish(&status->also_noted[code]);
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		host_groups_finish(&status->kinds[trait]);
		ARRAY_SORT(status->kinds[trait].items, status->kinds[trait].count, compare_kinds);
	}
}

void status_build(struct status *status, const struct cluster_view *view)
{
	*status = (struct status){ .view = view };
	status->links = link_tally_rank(view, &status->link_count);
	for_each_node(node, view->notes)
		if (cluster_view_has_node(view, node))
			add_node(status, node);
	for_each_in(noted, view->events, view->event_count)
		if (!link_event_hurts(noted->event) && cluster_view_has_event(view, noted))
			hosts_add(&status->changed[noted->event->kind], noted->node->name);
	group_members(status);
	finish_lists(status);
	status_judge_switches(status);
	status_find_kept_back(status);
	if (status->counts[STATUS_WOULD_DRAIN])
		status_count_observed(status);
}

void status_free(struct status *status)
{
	for_each_in(group, status->groups, status->group_count)
		hosts_free(&group->nodes);
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		host_groups_free(&status->kinds[trait]);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		hosts_free(&status->changed[kind]);
	for (enum code code = 0; code < CODE_COUNT; code++)
		hosts_free(&status->also_noted[code]);
	hosts_free(&status->doubtful);
	hosts_free(&status->incomplete);
	host_groups_free(&status->dead);
	host_groups_free(&status->unsteady);
	free(status->members);
	free(status->groups);
	free(status->kept_back);
	free(status->links);
}

enum severity status_severity(const struct status *status)
{
	enum severity worst = status->unsteady.count ? SEVERITY_WARN : SEVERITY_INFO;

	for_each_in(member, status->members, status->member_count) {
		worst = MAX(worst, status_states[member->state].severity);
		if (member->note->stamp.has_bad_config && !member->node->powered_down)
			worst = MAX(worst, SEVERITY_UNKNOWN);
	}
	return worst;
}

const struct node_finding *status_finding(const struct status_node *member, size_t place)
{
	const struct node_note *note = member->note;

	if (place == 0)
		return member->finding.severity ? &member->finding : NULL;
	if (!member->in_note || place <= (size_t)(member->in_note - note->findings))
		place--;
	return place < note->finding_count ? &note->findings[place] : NULL;
}
