#include "cli/view/status.h"

#include <strings.h>

#include "cli/view/status_words.h"
#include "config/hostlist.h"
#include "util/macros.h"

/* The one release whose notes have no stamp. */
#define UNSTAMPED_VERSION "0.1.0"

static const struct node_note no_note;

static int choose_nodes(struct status *status, const char *nodes, struct error *error)
{
	const struct node_table *notes = status->view->notes;
	bool all = !nodes || strcasecmp(nodes, "all") == 0;
	char *list = strdup(all ? "all" : nodes);
	struct error cause;

	if (!list || hostlist_parse(list, &cause) < 0) {
		error_set(error, "\"%.100s\" is no hostlist: %s", nodes, list ? cause.text : "out of memory");
		free(list);
		return -1;
	}
	for (size_t i = 0; i < notes->count; i++) {
		status->chosen[i] = all || hostlist_has(list, notes->nodes[i].name);
		status->chosen_count += status->chosen[i];
	}
	free(list);
	return all || status->chosen_count ? 0 : error_set(error, "Slurm shows no node \"%.100s\"", nodes);
}

bool status_is_chosen(const struct status *status, const struct slurm_node *node)
{
	return status->chosen[node - status->view->notes->nodes];
}

/* The note has a drain's finding as it is now, for as long as it lasts. */
static void take_drain(struct status_node *member, const struct past_reason *reason)
{
	member->in_note = NULL;
	for_each_in(finding, member->note->findings, member->note->finding_count)
		if (!member->in_note && finding->code == reason->finding.code &&
		    strcmp(finding->subject, reason->finding.subject) == 0)
			member->in_note = finding;
	member->finding = member->in_note ? *member->in_note : reason->finding;
	member->finding.severity = SEVERITY_FAIL;
	if (!member->finding.remote.port)
		member->finding.remote = reason->finding.remote;
	member->resume = reason->resume;

	/* Slurm dates a reason anew when an admin annotates it. */
	member->since = member->node->drained_by != BY_US && member->in_note && member->in_note->since
				? member->in_note->since
				: member->node->reason_time;
}

/* An idle node's own check says nothing of a fault that only traffic shows. */
static bool is_mended(const struct status_node *member, int64_t now)
{
	return (member->resume == RESUME_WHEN_CLEAN || member->resume == RESUME_BY_HAND_REPEATED) &&
	       status_passes(member, now);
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
	if (observed_would_drain(view, node))
		return STATUS_WOULD_DRAIN;
	member->why = (enum status_why)(node->maintenance ? IN_SERVICE_MAINTENANCE : node->note.withheld);
	if (node->note.stamp.has_bad_config)
		member->why = WHY_BAD_CONFIG;
	return STATUS_FAILING;
}

/* Of a node that is in no drain of ours; STATUS_STATE_COUNT if it has nothing to tell. */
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
	return member->in_note ? STATUS_NOTED : STATUS_STATE_COUNT;
}

static void judge_node(const struct cluster_view *view, struct status_node *member)
{
	const struct slurm_node *node = member->node;
	struct past_reason reason;

	if (member->note->finding_count) {
		member->finding = *(member->in_note = member->note->findings);
		member->since = member->finding.since;
	}
	if (!node->drained_by || !past_reason_read(node->reason, &reason)) {
		member->state = state_of(view, member);
		return;
	}
	take_drain(member, &reason);
	member->is_mended = is_mended(member, view->now);
	if (node->drained_by == BY_US)
		member->state = STATUS_DRAINED;
	else
		member->state = member->is_mended ? STATUS_MENDED : STATUS_ANNOTATED;
}

static bool add_version(struct status *status, const struct slurm_node *node)
{
	const char *name = node->note.stamp.checked ? node->note.stamp.version : UNSTAMPED_VERSION;
	struct status_version *version = NULL;

	for_each_in(known, status->versions, status->version_count)
		if (strcmp(known->name, name) == 0)
			version = known;
	if (!version && !(version = ARRAY_ADD(status->versions, status->version_count)))
		return false;
	version->name = name;
	hosts_add(&version->nodes, node->name);
	return true;
}

static bool add_node(struct status *status, const struct slurm_node *node)
{
	const struct cluster_view *view = status->view;
	struct status_node member = { .node = node,
				      .note = cluster_view_publishes(view, node->name) ? &node->note : &no_note };

	judge_node(view, &member);
	if (member.state != STATUS_STATE_COUNT) {
		struct status_node *place = ARRAY_ADD(status->members, status->member_count);

		if (!place)
			return false;
		*place = member;
		status->counts[member.state]++;
	}
	if (node_note_severity(member.note) > SEVERITY_INFO)
		hosts_add(&status->doubtful, node->name);
	if (node->note.incomplete_before >= status->period.from)
		hosts_add(&status->incomplete, node->name);
	return member.note == &no_note || node->note_status != NOTE_READ || node->powered_down ||
	       add_version(status, node);
}

static int compare_versions(const void *one, const void *other)
{
	const struct status_version *a = one, *b = other;

	if (a->nodes.count != b->nodes.count)
		return a->nodes.count > b->nodes.count ? -1 : 1;
	return strverscmp(b->name, a->name);
}

static bool add_nodes(struct status *status)
{
	for_each_node(node, status->view->notes)
		if (status_is_chosen(status, node) && !add_node(status, node))
			return false;
	for_each_in(version, status->versions, status->version_count)
		if (!hosts_finish(&version->nodes))
			return false;
	if (status->versions)
		qsort(status->versions, status->version_count, sizeof(*status->versions), compare_versions);
	return hosts_finish(&status->doubtful) && hosts_finish(&status->incomplete);
}

static int compare_sections(const struct status_node *a, const struct status_node *b)
{
	return a->state != b->state ? (int)a->state - (int)b->state : (int)a->why - (int)b->why;
}

bool status_same_section(const struct status_node *a, const struct status_node *b)
{
	return compare_sections(a, b) == 0;
}

/* Nodes with no finding come first, and then those with a code of a later release. */
static int rank_of(const struct node_finding *finding)
{
	return !finding->severity ? -2 : finding->code == NO_CODE ? -1 : (int)finding->code;
}

static int compare_causes(const struct status_node *a, const struct status_node *b)
{
	int order = compare_sections(a, b);

	order = order ? order : rank_of(&a->finding) - rank_of(&b->finding);
	return order ? order : strverscmp(a->finding.remote.name, b->finding.remote.name);
}

static int compare_members(const void *one, const void *other)
{
	const struct status_node *a = one, *b = other;
	int order = compare_causes(a, b);

	return order ? order : (a->node > b->node) - (a->node < b->node);
}

static int compare_groups(const void *one, const void *other)
{
	const struct status_group *a = one, *b = other;

	if (status_same_section(a->members, b->members) && a->nodes.count != b->nodes.count)
		return a->nodes.count > b->nodes.count ? -1 : 1;
	return compare_members(a->members, b->members);
}

static bool group_members(struct status *status)
{
	struct status_group *group = NULL;

	if (status->member_count == 0)
		return true;
	qsort(status->members, status->member_count, sizeof(*status->members), compare_members);
	for_each_in(member, status->members, status->member_count) {
		if (!group || compare_causes(group->members, member) != 0) {
			if (!(group = ARRAY_ADD(status->groups, status->group_count)))
				return false;
			group->members = member;
		}
		hosts_add(&group->nodes, member->node->name);
	}
	for_each_in(each, status->groups, status->group_count)
		if (!hosts_finish(&each->nodes))
			return false;
	qsort(status->groups, status->group_count, sizeof(*status->groups), compare_groups);
	return true;
}

int status_build(struct status *status, const struct cluster_view *view, const char *nodes, struct period period,
		 struct error *error)
{
	*status = (struct status){
		.view = view,
		.whole = nodes != NULL,
		.period = { MAX(period.from, view->now - EVENT_LIFE / SECOND), period.to },
		.chosen = calloc(view->notes->count + 1, sizeof(*status->chosen)),
	};
	if (!status->chosen)
		return error_set(error, "out of memory");
	if (choose_nodes(status, nodes, error) < 0)
		return -1;
	if (!add_nodes(status) || !group_members(status) || !status_find_dead_switches(status) ||
	    !status_sort_events(status))
		return error_set(error, "out of memory");
	return status->counts[STATUS_WOULD_DRAIN] ? observed_count(&status->observed, view, status->chosen, error)
						  : 0;
}

void status_free(struct status *status)
{
	for_each_in(group, status->groups, status->group_count)
		hosts_free(&group->nodes);
	for_each_in(dead, status->dead, status->dead_count)
		hosts_free(&dead->nodes);
	for_each_in(version, status->versions, status->version_count)
		hosts_free(&version->nodes);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		hosts_free(&status->changed[kind]);
	hosts_free(&status->doubtful);
	hosts_free(&status->incomplete);
	free(status->chosen);
	free(status->members);
	free(status->groups);
	free(status->dead);
	free(status->versions);
	free(status->links);
}

enum severity status_severity(const struct status *status)
{
	enum severity worst = SEVERITY_INFO;

	for (enum status_state state = 0; state < STATUS_STATE_COUNT; state++)
		if (status->counts[state])
			worst = MAX(worst, status_states[state].severity);
	return worst;
}

bool status_passes(const struct status_node *member, int64_t now)
{
	const struct slurm_node *node = member->node;

	return node_note_is_fresh(member->note, now) && node_note_severity(member->note) <= SEVERITY_WARN &&
	       !member->in_note && !node->silent && !node_table_is_down(node);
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
