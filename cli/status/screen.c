/* The screen of `ib-check status`. Unless nodes are named, each part has a bound, whatever the cluster's size. */
#include "cli/view/status_words.h"

#include <string.h>

#include "cli/view/event_words.h"
#include "cli/view/wording.h"
#include "util/macros.h"

#define MOST_GROUPS 4
#define MOST_MEMBERS 3
#define MOST_FINDINGS 2
#define MOST_EVENTS 5

struct screen {
	const struct status *status;
	const struct painter *painter;
	FILE *out;
	bool cut; /* something was left off */
};

/* How many of so many are shown. One more line is better spent on the last of them than on "and 1 more". */
static size_t room_for(struct screen *screen, size_t count, size_t most)
{
	if (screen->status->whole || count <= most + 1)
		return count;
	screen->cut = true;
	return most;
}

static void end_with_hosts(struct screen *screen, const struct hosts *hosts)
{
	screen->cut |= hosts_print_list(hosts->list, screen->status->whole, screen->out);
	fputc('\n', screen->out);
}

static bool has_admins_reason(const struct status_node *member)
{
	return member->node->drained_by != BY_US && member->node->reason[0] && member->state <= STATUS_MENDED;
}

static bool say_the_same(const struct node_finding *a, const struct node_finding *b)
{
	return strcmp(status_message(a, 0).text, status_message(b, 0).text) == 0;
}

static bool read_alike(const struct status *status, const struct status_node *a, const struct status_node *b)
{
	const struct node_finding *one, *other;

	for (size_t i = 0; one = status_finding(a, i), other = status_finding(b, i), one || other; i++)
		if (!one || !other || !say_the_same(one, other))
			return false;
	return a->resume == b->resume && strcmp(status_remark(status, a), status_remark(status, b)) == 0 &&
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
		status_print_cause(screen->status, finding, screen->painter);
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
			     member->since ? wording_age(screen->status->view->now - member->since).text : "-");
	struct past_reason ours;

	fprintf(screen->out, "%s%s%s\n", member->state == STATUS_MENDED ? "was: " : "",
		status_message(&member->finding, member->resume).text, status_remark(screen->status, member));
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
	bool alike = count == 1 || !screen->status->whole;
	int width = 0;

	for (size_t i = 1; alike && i < count; i++) {
		alike = read_alike(screen->status, members, &members[i]);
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
		status_print_cause(screen->status, &first->finding, screen->painter);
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
	if (hosts_finish(&nodes))
		end_with_hosts(screen, &nodes);
	else
		fputs("...\n", screen->out);
	hosts_free(&nodes);
}

static void print_allowance(const struct observed *observed, FILE *out)
{
	fprintf(out, ", of which MaxDrained allows %s%zu", observed->at_most ? "at most " : "", observed->drains);
	if (observed->config_differs)
		fputs("\n  That goes by this host's ib-check.conf, which lacks their Action=observe; --config "
		      "names another.",
		      out);
}

static void print_section(struct screen *screen, const struct status_group *groups, size_t count)
{
	const struct status_node *first = groups->members;
	size_t shown = room_for(screen, count, MOST_GROUPS), nodes = 0;

	if (status_states[first->state].is_apart && !screen->status->whole)
		return;
	for (size_t i = 0; i < count; i++)
		nodes += groups[i].nodes.count;
	paint_bold(screen->painter, status_heading(first).text);
	fprintf(screen->out, ": %s", wording_count(nodes, "node").text);
	if (first->state == STATUS_WOULD_DRAIN)
		print_allowance(&screen->status->observed, screen->out);
	fputc('\n', screen->out);
	for (size_t i = 0; i < shown; i++)
		print_group(screen, &groups[i]);
	if (shown < count)
		print_other_groups(screen, groups + shown, count - shown);
	if (status_next_step(first))
		fprintf(screen->out, "  %s\n", status_next_step(first));
	fputc('\n', screen->out);
}

static void print_period_heading(struct screen *screen, const char *subject)
{
	char heading[MESSAGE_SIZE];

	text_format(heading, sizeof(heading), "%s in the last %s", subject,
		    wording_age(screen->status->view->now - screen->status->period.from).text);
	paint_bold(screen->painter, heading);
	fputc('\n', screen->out);
}

/* The latest first. */
static void print_shared(struct screen *screen, enum event_cause cause, const char *subject)
{
	const struct cluster_view *view = screen->status->view;
	size_t count = 0, printed = 0;

	for (size_t i = 0; i < view->shared_count; i++)
		count += view->shared[i].cause == cause && status_has_shared(screen->status, &view->shared[i]);
	if (count == 0)
		return;
	size_t shown = room_for(screen, count, MOST_EVENTS);

	print_period_heading(screen, subject);
	for (size_t i = 0; printed < shown; i++) {
		const struct shared_loss *shared = view->latest_shared[i];

		if (shared->cause != cause || !status_has_shared(screen->status, shared))
			continue;
		fputs("  ", screen->out);
		event_words_print_shared(shared, screen->out);
		fputs(": ", screen->out);
		end_with_hosts(screen, &shared->nodes);
		printed++;
	}
	if (shown < count)
		fprintf(screen->out, "  and %zu earlier\n", count - shown);
	fputc('\n', screen->out);
}

static void print_each_event(struct screen *screen)
{
	const struct cluster_view *view = screen->status->view;

	for (const struct noted_event *noted = view->events + view->event_count; noted > view->events;) {
		if (!status_has_own_event(screen->status, --noted))
			continue;
		fprintf(screen->out, "  %s: ", noted->node->name);
		event_words_print(noted, "", screen->out);
		fputc('\n', screen->out);
	}
}

static void print_named_hosts(struct screen *screen, const char *name, const struct hosts *hosts)
{
	if (hosts->count == 0)
		return;
	fprintf(screen->out, "  %s: ", name);
	end_with_hosts(screen, hosts);
}

static void print_worst_links(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t shown = room_for(screen, status->link_count, MOST_EVENTS);

	for (size_t i = 0; i < shown; i++)
		status_print_link(&status->links[i], screen->out);
	if (shown < status->link_count)
		fprintf(screen->out, "  and %zu more links\n", status->link_count - shown);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
		struct phrase name;

		text_format(name.text, sizeof(name.text), "new %s", link_event_kinds[kind]);
		print_named_hosts(screen, name.text, &status->changed[kind]);
	}
}

static void print_own_events(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t count = status->link_count + status->incomplete.count;

	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		count += status->changed[kind].count;
	if (count == 0)
		return;
	print_period_heading(screen, "Link events");
	if (status->whole)
		print_each_event(screen);
	else
		print_worst_links(screen);
	print_named_hosts(screen, "had more events than a note holds", &status->incomplete);
	fputc('\n', screen->out);
}

static void print_dead_switches(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t shown = room_for(screen, status->dead_count, MOST_EVENTS);

	if (status->dead_count == 0)
		return;
	paint_bold(screen->painter, "Switches that look dead");
	fputc('\n', screen->out);
	for_each_in(dead, status->dead, shown) {
		fprintf(screen->out, "  %s: %u of its %u links to hosts are down: ", dead->name, dead->down,
			dead->links);
		end_with_hosts(screen, &dead->nodes);
	}
	if (shown < status->dead_count)
		fprintf(screen->out, "  and %zu more\n", status->dead_count - shown);
	fputs("  " DEAD_SWITCH_ADVICE "\n\n", screen->out);
}

/* The commonest needs no list. */
static void print_versions(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t shown = room_for(screen, status->version_count, MOST_EVENTS);

	for_each_in(version, status->versions, shown) {
		fprintf(screen->out, "Version %s: %s", version->name,
			wording_count(version->nodes.count, "node").text);
		if (version == status->versions) {
			fputc('\n', screen->out);
		} else {
			fputs(", ", screen->out);
			end_with_hosts(screen, &version->nodes);
		}
	}
}

static void print_totals(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t quiet = status->chosen_count - status->member_count;
	const char *separator = "";
	struct phrase part;

	fprintf(screen->out, "%s: ", wording_count(status->chosen_count, "node").text);
	for (enum status_state state = 0; state < STATUS_STATE_COUNT; state++) {
		if (status->counts[state] == 0)
			continue;
		text_format(part.text, sizeof(part.text), "%zu %s", status->counts[state],
			    status_states[state].total);
		fputs(separator, screen->out);
		paint_severity(screen->painter, status_states[state].severity, part.text);
		separator = ", ";
	}
	if (quiet > 0 || status->member_count == 0) {
		text_format(part.text, sizeof(part.text), "%zu with no finding", quiet);
		fputs(separator, screen->out);
		paint_severity(screen->painter, SEVERITY_OFF, status->member_count ? part.text : "no finding");
	}
	fputs(".\n", screen->out);
}

void status_print(const struct status *status, const struct painter *painter)
{
	struct screen screen = { status, painter, painter->out, false };
	const struct status_group *groups = status->groups;

	print_dead_switches(&screen);
	for (size_t first = 0, next = 0; first < status->group_count; first = next) {
		while (next < status->group_count &&
		       status_same_section(groups[first].members, groups[next].members))
			next++;
		print_section(&screen, &groups[first], next - first);
	}
	print_shared(&screen, CAUSE_FABRIC, "Fabric events");
	print_shared(&screen, CAUSE_MAINTENANCE, "Losses during maintenance");
	print_own_events(&screen);
	print_versions(&screen);
	print_totals(&screen);
	if (status->group_count > 0 && groups->members->finding.severity > SEVERITY_INFO &&
	    groups->members->state != STATUS_MENDED)
		fprintf(screen.out, "For what to do, run \"ib-check explain %s\".\n", groups->members->node->name);
	if (screen.cut)
		fputs("For what is left out, name the nodes, or run \"ib-check status all\".\n", screen.out);
}
