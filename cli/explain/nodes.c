#include "cli/explain/explain.h"

/* A drain that is mended needs no repair. */
static size_t first_place(const struct status_node *member)
{
	return member->is_mended;
}

/* A link to a dead switch has nothing wrong with it. */
static bool needs_advice(const struct status *status, const struct node_finding *finding)
{
	return finding->code != NO_CODE && !status_dead_switch(status, finding);
}

static void print_findings(const struct status *status, const struct status_node *member, FILE *out)
{
	const struct slurm_node *node = member->node;
	const struct node_finding *finding;

	paint_bold(out, node->name);
	fprintf(out, ": %s%s\n", status_heading(member).text, member->aside);
	if (node->drained_by == BY_ADMIN || node->busy || (node->drained_by && member->state == STATUS_SOUND))
		fprintf(out, "  reason: %s\n", node->reason);
	for (size_t i = first_place(member); (finding = status_finding(member, i)); i++) {
		fputs("  ", out);
		status_print_cause(status, finding, out);
		fprintf(out, ": %s\n", status_message(finding, i ? RESUME_WHEN_CLEAN : member->resume).text);
	}
	if (member->note->omitted_findings)
		fprintf(out, "  and %s, which \"ib-check explain\" shows on the node\n",
			wording_count(member->note->omitted_findings, "more finding").text);
	week_print(status->view, member, out);
	if (status_remedy(member))
		fprintf(out, "  %s\n", status_remedy(member));
}

/* One for each port or card. */
static void print_tickets(const struct status *status, const struct status_node *member, FILE *out)
{
	const struct node_finding *finding;
	char visited[NOTE_SIZE] = "";

	for (size_t i = first_place(member); (finding = status_finding(member, i)); i++)
		if (needs_advice(status, finding))
			repair_print_published(member->node->host, finding, visited, out);
	if (visited[0])
		fprintf(out, "\nFor the slot and the serial number, run \"sudo ib-check explain\" on %s.\n",
			member->node->host);
}

/* The commands name the first port that has the code. */
static void print_advice(const struct status *status, FILE *out)
{
	const struct node_finding *finding;
	bool explained[CODE_COUNT] = { false };

	for_each_in(member, status->members, status->member_count) {
		for (size_t i = first_place(member); (finding = status_finding(member, i)); i++) {
			if (!needs_advice(status, finding) || explained[finding->code])
				continue;
			struct advice_target target = advice_target(finding->subject, finding->pci);

			explained[finding->code] = true;
			fprintf(out, "\nOn %s, ", member->node->host);
			advice_print(finding->code, &target, out);
		}
	}
}

void explain_nodes(const struct status *status, FILE *out)
{
	const struct cluster_view *view = status->view;
	size_t shown = 0;

	for_each_in(dead, status->dead.items, status->dead.count)
		fprintf(out,
			"Switch %s looks dead: %u of its %u links to hosts are down.\n" DEAD_SWITCH_ADVICE "\n\n",
			dead->name, (unsigned)dead->count, (unsigned)dead->total);
	for_each_in(member, status->members, status->member_count) {
		fputs(shown++ ? "\n" : "", out);
		print_findings(status, member, out);
		print_tickets(status, member, out);
	}
	for_each_node(node, view->notes) {
		if (!cluster_view_has_node(view, node) || !week_has_any(view, node))
			continue;
		struct status_node sound = status_of_node(view, node);

		if (sound.state == STATUS_SOUND) {
			fputs(shown++ ? "\n" : "", out);
			print_findings(status, &sound, out);
		}
	}
	print_advice(status, out);
	if (shown < view->chosen_count)
		fprintf(out, "%s%s: no finding to explain.\n", shown ? "\n" : "",
			wording_count(view->chosen_count - shown, shown ? "other node" : "node").text);
}
