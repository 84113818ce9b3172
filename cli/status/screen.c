/* The screen of `ib-check status`. Unless nodes are named, each part has a bound, whatever the cluster's size. */
#include "cli/status/output.h"

#include "cli/view/wording.h"

#define MOST_GROUPS 4
#define MOST_MEMBERS 3
#define MOST_FINDINGS 2
#define MOST_EVENTS 5

struct screen {
	const struct status *status;
	const struct cluster_view *view;
	FILE *out;
	bool whole; /* nothing may be left off */
	bool cut;   /* something was left off */
};

/* How many of so many are shown. One more line is better spent on the last of them than on "and 1 more". */
static size_t room_for(struct screen *screen, size_t count, size_t most)
{
	if (screen->whole || count <= most + 1)
		return count;
	screen->cut = true;
	return most;
}

static void end_with_hosts(struct screen *screen, const struct hosts *hosts)
{
	screen->cut |= hosts_print_list(hosts->list, screen->whole, screen->out);
	fputc('\n', screen->out);
}

/* Prints "  and 4 more links", if any were left off. */
static void print_rest(struct screen *screen, size_t rest, const char *words)
{
	if (rest > 0)
		fprintf(screen->out, "  and %zu %s\n", rest, words);
}

static bool has_admins_reason(const struct status_node *member)
{
	return member->node->drained_by != BY_US && member->node->reason[0] && member->state <= STATUS_MENDED;
}

static bool read_alike(const struct status_node *a, const struct status_node *b)
{
	const struct node_finding *one, *other;

	for (size_t i = 0; one = status_finding(a, i), other = status_finding(b, i), one || other; i++)
		if (!one || !other || strcmp(status_message(one, 0).text, status_message(other, 0).text) != 0)
			return false;
	return a->resume == b->resume && strcmp(a->aside, b->aside) == 0 &&
	       (!has_admins_reason(a) || strcmp(a->node->reason, b->node->reason) == 0);
}

static void print_other_findings(struct screen *screen, const struct status_node *member, int indent)
{
	size_t count = 0, omitted = member->note->omitted_findings;

	while (status_finding(member, count + 1))
		count++;
	size_t shown = room_for(screen, count, MOST_FINDINGS);

	for (size_t i = 1; i <= shown; i++) {
		const struct node_finding *finding = status_finding(member, i);

		fprintf(screen->out, "%*salso ", indent, "");
		status_print_cause(screen->status, finding, screen->out);
		fprintf(screen->out, ": %s\n", status_message(finding, 0).text);
	}
	if (shown < count + omitted)
		fprintf(screen->out, "%*sand %s\n", indent, "",
			wording_count(count + omitted - shown, "more finding").text);
}

static void print_member(struct screen *screen, const struct status_node *member, const char *name, int width)
{
	const char *reason = member->node->reason;
	int indent = fprintf(screen->out, "    %-*s%4s  ", width, name,
			     member->since ? wording_age(screen->view->now - member->since).text : "-");
	struct past_reason ours;

	fprintf(screen->out, "%s%s%s\n", member->state == STATUS_MENDED ? "was: " : "",
		status_message(&member->finding, member->resume).text, member->aside);
	print_other_findings(screen, member, indent);
	if (!has_admins_reason(member))
		return;
	fprintf(screen->out, "%*sreason: ", indent, "");
	if (past_reason_read(reason, &ours) && ours.end)
		fprintf(screen->out, "%.*s...%s\n", (int)(ours.start - reason), reason, ours.end);
	else
		fprintf(screen->out, "%s\n", reason);
}

/* Nodes that say the same get one line, with the age of the oldest. */
static void print_members(struct screen *screen, const struct status_group *group)
{
	const struct status_node *members = group->members, *oldest = members;
	size_t count = group->nodes.count;
	bool alike = count == 1 || !screen->whole;
	int width = 0;

	for (size_t i = 1; alike && i < count; i++) {
		alike = read_alike(members, &members[i]);
		oldest = members[i].since < oldest->since ? &members[i] : oldest;
	}
	if (alike) {
		print_member(screen, oldest, "", 0);
		return;
	}
	size_t shown = room_for(screen, count, MOST_MEMBERS - 1);

	for (size_t i = 0; i < shown; i++)
		width = MAX(width, (int)strlen(members[i].node->name) + 1);
	for (size_t i = 0; i < shown; i++)
		print_member(screen, &members[i], members[i].node->name, width);
	if (shown < count)
		fprintf(screen->out, "    and %zu more\n", count - shown);
}

static void print_group(struct screen *screen, const struct status_group *group)
{
	const struct status_node *first = group->members;

	fputs("  ", screen->out);
	if (first->finding.severity) {
		status_print_cause(screen->status, &first->finding, screen->out);
		fputs(": ", screen->out);
	}
	end_with_hosts(screen, &group->nodes);
	if (first->finding.severity)
		print_members(screen, group);
}

static void print_other_groups(struct screen *screen, const struct status_group *groups, size_t count)
{
	char codes[MESSAGE_SIZE] = "";
	struct hosts nodes = { 0 };

	for (const struct status_group *group = groups; group < groups + count; group++) {
		if (group->members->finding.severity)
			wording_add_once(codes, sizeof(codes), past_reason_code(&group->members->finding));
		for (size_t i = 0; i < group->nodes.count; i++)
			hosts_add(&nodes, group->nodes.names[i]);
	}
	fprintf(screen->out, "  and %s in %zu more groups (%s): ", wording_count(nodes.count, "node").text, count,
		codes);
	hosts_finish(&nodes);
	end_with_hosts(screen, &nodes);
	hosts_free(&nodes);
}

static void print_section(struct screen *screen, const struct status_group *groups, size_t count)
{
	const struct status_node *first = groups->members;
	const struct observed *observed = &screen->status->observed;
	size_t shown = room_for(screen, count, MOST_GROUPS), nodes = 0;

	if (status_states[first->state].is_apart && !screen->whole)
		return;
	for (size_t i = 0; i < count; i++)
		nodes += groups[i].nodes.count;
	paint_bold(screen->out, status_heading(first).text);
	fprintf(screen->out, ": %s", wording_count(nodes, "node").text);
	if (first->state == STATUS_WOULD_DRAIN)
		fprintf(screen->out, ", of which MaxDrained allows %s%zu", observed->at_most ? "at most " : "",
			observed->drains);
	fputc('\n', screen->out);
	if (first->state == STATUS_WOULD_DRAIN && observed->config_differs)
		fputs("  That goes by this host's ib-check.conf, which lacks their Action=observe; --config names "
		      "another.\n",
		      screen->out);
	for (size_t i = 0; i < shown; i++)
		print_group(screen, &groups[i]);
	if (shown < count)
		print_other_groups(screen, groups + shown, count - shown);
	if (status_remedy(first))
		fprintf(screen->out, "  %s\n", status_remedy(first));
	fputc('\n', screen->out);
}

static void print_named_hosts(struct screen *screen, const char *lead, const char *name, const struct hosts *hosts)
{
	if (hosts->count == 0)
		return;
	fprintf(screen->out, "  %s%s: ", lead, name);
	end_with_hosts(screen, hosts);
}

static bool has_any(const struct hosts *sets, size_t count)
{
	while (count > 0 && sets[count - 1].count == 0)
		count--;
	return count > 0;
}

/* A node stands under its worst finding, so those that are also noted for another are named once more. */
static void print_also_noted(struct screen *screen)
{
	if (!has_any(screen->status->also_noted, CODE_COUNT))
		return;
	paint_bold(screen->out, "Also noted, beside another finding");
	fputc('\n', screen->out);
	for (enum code code = 0; code < CODE_COUNT; code++)
		print_named_hosts(screen, "", code_table[code].name, &screen->status->also_noted[code]);
	fputc('\n', screen->out);
}

static void print_period_heading(struct screen *screen, const char *subject)
{
	char heading[MESSAGE_SIZE];

	text_format(heading, sizeof(heading), "%s in the last %s", subject,
		    wording_age(screen->view->now - screen->view->period.from).text);
	paint_bold(screen->out, heading);
	fputc('\n', screen->out);
}

/* The latest first. */
static void print_shared(struct screen *screen, enum event_cause cause, const char *subject)
{
	const struct cluster_view *view = screen->view;
	size_t count = 0, printed = 0;

	for (size_t i = 0; i < view->shared_count; i++)
		count += view->shared[i]->cause == cause && cluster_view_has_shared(view, view->shared[i]);
	if (count == 0)
		return;
	size_t shown = room_for(screen, count, MOST_EVENTS);

	print_period_heading(screen, subject);
	for (size_t i = 0; printed < shown; i++) {
		const struct shared_event *shared = view->shared[i];

		if (shared->cause != cause || !cluster_view_has_shared(view, shared))
			continue;
		fputs("  ", screen->out);
		event_words_print_shared(shared, screen->out);
		fputs(": ", screen->out);
		end_with_hosts(screen, &shared->nodes);
		printed++;
	}
	print_rest(screen, count - shown, "earlier");
	fputc('\n', screen->out);
}

static void print_each_event(struct screen *screen)
{
	const struct cluster_view *view = screen->view;

	for (const struct noted_event *noted = view->events + view->event_count; noted > view->events;) {
		if (!cluster_view_has_own_event(view, --noted))
			continue;
		fprintf(screen->out, "  %s: ", noted->node->name);
		event_words_print(noted, "", screen->out);
		fputc('\n', screen->out);
	}
}

static void print_worst_links(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t shown = room_for(screen, status->link_count, MOST_EVENTS);

	for (size_t i = 0; i < shown; i++)
		link_tally_print(&status->links[i], screen->out);
	print_rest(screen, status->link_count - shown, "more links");
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		print_named_hosts(screen, "new ", link_event_kinds[kind], &status->changed[kind]);
}

static void print_own_events(struct screen *screen)
{
	const struct status *status = screen->status;

	if (!status->link_count && !status->incomplete.count && !has_any(status->changed, EVENT_KIND_COUNT))
		return;
	print_period_heading(screen, "Link events");
	if (screen->whole)
		print_each_event(screen);
	else
		print_worst_links(screen);
	print_named_hosts(screen, "", "had more events than a note holds", &status->incomplete);
	fputc('\n', screen->out);
}

static void print_dead_switches(struct screen *screen, const struct host_groups *switches)
{
	size_t shown = room_for(screen, switches->count, MOST_EVENTS);

	paint_bold(screen->out, "Switches that look dead");
	fputc('\n', screen->out);
	for_each_in(dead, switches->items, shown) {
		fprintf(screen->out, "  %s: %u of its %u links to hosts are down: ", dead->name,
			(unsigned)dead->count, (unsigned)dead->total);
		end_with_hosts(screen, &dead->nodes);
	}
	print_rest(screen, switches->count - shown, "more");
	fputs("  " DEAD_SWITCH_ADVICE "\n\n", screen->out);
}

static void print_unsteady_switches(struct screen *screen, const struct host_groups *switches)
{
	size_t shown = room_for(screen, switches->count, MOST_EVENTS);

	print_period_heading(screen, "Switches that kept losing their links");
	for_each_in(each, switches->items, shown) {
		fprintf(screen->out,
			"  %s: %s, the latest on %s: ", each->name[0] ? each->name : "an unknown switch",
			wording_count((size_t)each->count, "time").text, wording_date(each->latest).text);
		end_with_hosts(screen, &each->nodes);
	}
	print_rest(screen, switches->count - shown, "more");
	fputs("  Check the switch's power and its log. Its nodes are not at fault.\n\n", screen->out);
}

static void print_kept_back(struct screen *screen, enum why_in_service why, const char *setting)
{
	const struct kept_back *first = NULL;
	char heading[MESSAGE_SIZE];
	int64_t seconds = 0;
	size_t count = 0;

	for_each_in(kept, screen->status->kept_back, screen->status->kept_back_count) {
		if (kept->latest->why_in_service != why)
			continue;
		first = count++ ? first : kept;
		seconds += kept->seconds;
	}
	if (count == 0)
		return;
	size_t shown = room_for(screen, count, MOST_EVENTS);

	text_format(heading, sizeof(heading), "But for %s, these would have been drained", setting);
	print_period_heading(screen, heading);
	for_each_in(kept, first, shown) {
		const struct node_finding *finding = &kept->latest->finding;

		fprintf(screen->out, "  %s: %s, for %s%s (%s on %s, %s)\n", kept->node->name,
			kept->drains == 1 ? "once" : wording_count(kept->drains, "time").text,
			wording_age(kept->seconds).text,
			kept->latest->waits_for_admin ? " and then until resumed by hand" : "",
			code_table[finding->code].name, finding->subject[0] ? finding->subject : "the node",
			wording_date(kept->latest->from).text);
	}
	if (count > 1)
		fprintf(screen->out, "  %s in all, for %.1f node-hours\n", wording_count(count, "node").text,
			(double)seconds / 3600);
	fputc('\n', screen->out);
}

/* The commonest needs no list. Versions are always shown, and the other traits only if the nodes differ. */
static void print_kinds(struct screen *screen, enum trait trait, const char *title)
{
	const struct host_groups *kinds = &screen->status->kinds[trait];
	struct phrase own = status_config_name(screen->view->config->sum);

	if (trait != TRAIT_VERSION && kinds->count < 2)
		return;
	size_t shown = room_for(screen, kinds->count, MOST_EVENTS);

	for_each_in(kind, kinds->items, shown) {
		fprintf(screen->out, "%s%s%s: %s", title, kind->name,
			trait == TRAIT_CONFIG && strcmp(kind->name, own.text) == 0 ? ", as on this host" : "",
			wording_count(kind->nodes.count, "node").text);
		if (kind == kinds->items) {
			fputc('\n', screen->out);
		} else {
			fputs(", ", screen->out);
			end_with_hosts(screen, &kind->nodes);
		}
	}
}

static void print_totals(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t quiet = screen->view->chosen_count - status->member_count;
	const char *separator = "";

	fprintf(screen->out, "%s: ", wording_count(screen->view->chosen_count, "node").text);
	for (enum status_state state = 0; state < STATUS_STATE_COUNT; state++) {
		if (status->counts[state] == 0)
			continue;
		fputs(separator, screen->out);
		paint_severity(screen->out, status_states[state].severity,
			       text_phrase("%zu %s", status->counts[state], status_states[state].total).text);
		separator = ", ";
	}
	if (quiet > 0 || status->member_count == 0) {
		fputs(separator, screen->out);
		paint_severity(screen->out, SEVERITY_OFF,
			       status->member_count ? text_phrase("%zu with no finding", quiet).text
						    : "no finding");
	}
	if (status->unsteady.count)
		fprintf(screen->out, "; %s kept losing links",
			wording_count(status->unsteady.count, "switch").text);
	fputs(".\n", screen->out);
}

void status_print(const struct status *status, FILE *out)
{
	struct screen screen = { status, status->view, out, status->view->nodes_are_named, false };
	const struct status_group *groups = status->groups;

	if (status->dead.count)
		print_dead_switches(&screen, &status->dead);
	if (status->unsteady.count)
		print_unsteady_switches(&screen, &status->unsteady);
	for (size_t first = 0, next = 0; first < status->group_count; first = next) {
		while (next < status->group_count &&
		       status_compare_sections(groups[first].members, groups[next].members) == 0)
			next++;
		print_section(&screen, &groups[first], next - first);
	}
	print_also_noted(&screen);
	print_kept_back(&screen, IN_SERVICE_OBSERVE, "Action=observe");
	print_kept_back(&screen, IN_SERVICE_MAX_DRAINED, "MaxDrained");
	print_shared(&screen, CAUSE_FABRIC, "Fabric events");
	print_shared(&screen, CAUSE_MAINTENANCE, "Losses during maintenance");
	print_own_events(&screen);
	print_kinds(&screen, TRAIT_VERSION, "Version ");
	print_kinds(&screen, TRAIT_ACTION, "Action=");
	print_kinds(&screen, TRAIT_CONFIG, "Config file ");
	print_totals(&screen);
	if (status->group_count > 0 && groups->members->finding.severity > SEVERITY_INFO &&
	    groups->members->state != STATUS_MENDED)
		fprintf(screen.out, "For what to do, run \"ib-check explain %s\".\n", groups->members->node->name);
	if (screen.cut)
		fputs("For what is left out, name the nodes, or run \"ib-check status all\".\n", screen.out);
}
