/* The screen of `ib-check status`. Unless nodes are named, each part has a bound, whatever the cluster's size. */
#include "admin/status.h"

#include <inttypes.h>
#include <string.h>

#include "admin/event_words.h"
#include "admin/wording.h"
#include "util/macros.h"
#include "util/wall_clock.h"

#define MOST_GROUPS 4
#define MOST_MEMBERS 3
#define MOST_EVENTS 5

struct screen {
	const struct status *status;
	const struct painter *painter;
	FILE *out;
	bool cut; /* something was left off */
};

static const struct {
	const char *heading, *total;
} standings[STANDING_COUNT] = {
	[STANDING_DRAINED] = { "Drained", "drained" },
	[STANDING_ANNOTATED] = { "Drained, and annotated by an admin, who must resume them", "annotated" },
	[STANDING_TAKEN_OVER] = { "Failing, and taken over by an admin's drain", "taken over" },
	[STANDING_DOWN] = { "Failing, and down or rebooting", "failing and down" },
	[STANDING_FAILING] = { "Failing but in service", "failing in service" },
	[STANDING_WOULD_DRAIN] = { "Would be drained, but for Action=observe", "failing under observation" },
	[STANDING_WARNED] = { "Warned", "warned" },
	[STANDING_UNCHECKED] = { "Cannot tell, as their own check cannot", "unchecked" },
	[STANDING_UNREADABLE] = { "Cannot tell, as their notes are damaged or from a later ib-check",
				  "unreadable" },
	[STANDING_UNPUBLISHED] = { "Cannot tell, as they have Publish=no", "unpublished" },
};

static const char *why_in_service(enum withheld withheld)
{
	static const char *const reasons[WITHHELD_COUNT] = {
		[WITHHELD_FIRST_FAILURE] = "not yet drained",
		[WITHHELD_OUTAGE] = "as so many fail that they ask the controller in turns",
		[WITHHELD_MAX_DRAINED] = "as MaxDrained is reached",
		[WITHHELD_FABRIC_EVENT] = "as the fault is the fabric's",
		[WITHHELD_MAINTENANCE] = "under a MAINT reservation",
	};

	return reasons[withheld] ? reasons[withheld] : "until their next check";
}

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
	return member->standing >= STANDING_ANNOTATED && member->standing <= STANDING_DOWN &&
	       member->node->reason[0];
}

static const char *remark_on(const struct status_node *member)
{
	if (member->node->silent)
		return " (not responding)";
	return member->node->drained && member->node->has_jobs ? " (jobs still running)" : "";
}

static bool read_alike(const struct status_node *a, const struct status_node *b)
{
	return strcmp(a->fault.message, b->fault.message) == 0 && strcmp(remark_on(a), remark_on(b)) == 0 &&
	       (!has_admins_reason(a) || strcmp(a->node->reason, b->node->reason) == 0);
}

static void print_member(struct screen *screen, const struct status_node *member, const char *name, int width)
{
	const char *reason = member->node->reason, *ours = fault_find(reason), *mark = strstr(reason, FAULT_MARK);

	fprintf(screen->out, "    %-*s%4s  %s%s\n", width, name,
		member->since ? wording_age(screen->status->view->now - member->since).text : "-",
		member->fault.message, remark_on(member));
	if (!has_admins_reason(member))
		return;
	fprintf(screen->out, "    %*s      reason: ", width, "");
	if (member->standing == STANDING_ANNOTATED && mark > ours)
		fprintf(screen->out, "%.*s...%s\n", (int)(ours - reason), reason, mark + strlen(FAULT_MARK));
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
	if (first->fault.code[0]) {
		paint_severity(screen->painter, status_standing_severity(first->standing), first->fault.code);
		if (first->fault.switch_name[0]) {
			fputs(" on switch ", screen->out);
			paint_bold(screen->painter, first->fault.switch_name);
		}
		fputs(": ", screen->out);
	}
	end_with_hosts(screen, &group->nodes);
	if (first->fault.message[0])
		print_members(screen, group);
}

static void print_other_groups(struct screen *screen, const struct status_group *groups, size_t count)
{
	char codes[MESSAGE_SIZE] = "";
	struct hosts nodes = { 0 };

	for (const struct status_group *group = groups; group < groups + count; group++) {
		const char *code = group->members->fault.code;

		if (!text_list_has(codes, code, strlen(code)))
			text_append(codes, sizeof(codes), "%s%s", codes[0] ? "," : "", code);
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
	char heading[MESSAGE_SIZE];

	for (size_t i = 0; i < count; i++)
		nodes += groups[i].nodes.count;
	text_copy(heading, sizeof(heading), standings[first->standing].heading);
	if (first->standing == STANDING_FAILING)
		text_append(heading, sizeof(heading), ", %s", why_in_service(first->withheld));
	paint_bold(screen->painter, heading);
	fprintf(screen->out, ": %s", wording_count(nodes, "node").text);
	if (first->standing == STANDING_WOULD_DRAIN)
		print_allowance(&screen->status->observed, screen->out);
	fputc('\n', screen->out);
	for (size_t i = 0; i < shown; i++)
		print_group(screen, &groups[i]);
	if (shown < count)
		print_other_groups(screen, groups + shown, count - shown);
	fputc('\n', screen->out);
}

static void print_period_heading(struct screen *screen, const char *subject)
{
	char heading[MESSAGE_SIZE];

	text_format(heading, sizeof(heading), "%s in the last %s", subject,
		    wording_age(screen->status->view->now - screen->status->from).text);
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

static void print_link(struct screen *screen, const struct status_link *link)
{
	static const char *const nouns[] = {
		[EVENT_LOSS] = "loss", [EVENT_ERRORS] = "error burst", [EVENT_RETRIES] = "retry failure"
	};
	const struct link_event *event = link->latest->event;

	fprintf(screen->out, "  %s: ", link->latest->node->name);
	if (link->total == 1) {
		event_words_print(link->latest, "", screen->out);
		fputc('\n', screen->out);
		return;
	}
	fprintf(screen->out, "%s had ", event->port);
	for (size_t kind = 0; kind < ARRAY_SIZE(nouns); kind++)
		if (link->counts[kind])
			fprintf(screen->out, "%s, ", wording_count((size_t)link->counts[kind], nouns[kind]).text);
	fprintf(screen->out, "the latest %s", wall_clock_between(event->after, event->before).text);
	if (event->remote.port)
		fprintf(screen->out, " (switch %s port %u)", event->remote.name, event->remote.port);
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
		print_link(screen, &status->links[i]);
	if (shown < status->link_count)
		fprintf(screen->out, "  and %zu more links\n", status->link_count - shown);
	print_named_hosts(screen, "new card", &status->changed[EVENT_CARD]);
	print_named_hosts(screen, "new firmware", &status->changed[EVENT_FIRMWARE]);
	print_named_hosts(screen, "new switch port", &status->changed[EVENT_SWITCH_PORT]);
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

static void print_totals(struct screen *screen)
{
	const struct status *status = screen->status;
	size_t quiet = status->chosen_count - status->member_count;
	const char *separator = "";
	struct phrase part;

	fprintf(screen->out, "%s: ", wording_count(status->chosen_count, "node").text);
	for (enum standing standing = 0; standing < STANDING_COUNT; standing++) {
		if (status->counts[standing] == 0)
			continue;
		text_format(part.text, sizeof(part.text), "%zu %s", status->counts[standing],
			    standings[standing].total);
		fputs(separator, screen->out);
		paint_severity(screen->painter, status_standing_severity(standing), part.text);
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

	for (size_t first = 0, next = 0; first < status->group_count; first = next) {
		while (next < status->group_count &&
		       status_same_section(groups[first].members, groups[next].members))
			next++;
		print_section(&screen, &groups[first], next - first);
	}
	print_shared(&screen, CAUSE_FABRIC, "Fabric events");
	print_shared(&screen, CAUSE_MAINTENANCE, "Losses during maintenance");
	print_own_events(&screen);
	print_totals(&screen);
	if (status->group_count > 0 && groups->members->fault.code[0] && groups->members->fault.rank >= 0)
		fprintf(screen.out, "For what to do, run \"ib-check explain %s\".\n", groups->members->fault.code);
	if (screen.cut)
		fputs("For what is left out, name the nodes, or run \"ib-check status all\".\n", screen.out);
}
