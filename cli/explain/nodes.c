/* `ib-check explain NODES`: each node's findings and repair tickets, and then the advice for each code once. */
#include "cli/view/status_words.h"

#include "cli/explain/advice.h"
#include "cli/explain/repair.h"
#include "cli/view/wording.h"

/* A drain that is mended needs no repair. */
static size_t first_place(const struct status_node *member)
{
	return member->is_mended;
}

static void print_return(const struct status_node *member, FILE *out)
{
	if (member->state == STATUS_DRAINED && member->resume == RESUME_WHEN_CLEAN)
		fputs("  A health check resumes it after ResumeAfter, unless it has Action=observe.\n", out);
	else
		fprintf(out, "  To return it: scontrol update NodeName=%s State=RESUME\n", member->node->name);
}

/* A link to a dead switch has nothing wrong with it. */
static bool needs_advice(const struct status *status, const struct node_finding *finding)
{
	return finding->code != NO_CODE && !status_dead_switch(status, finding);
}

static void print_findings(const struct status *status, const struct status_node *member,
			   const struct painter *painter)
{
	const struct slurm_node *node = member->node;
	const struct node_finding *finding;
	FILE *out = painter->out;

	paint_bold(painter, node->name);
	fprintf(out, ": %s%s\n", status_heading(member).text, status_remark(status, member));
	if (node->drained_by == BY_ADMIN || node->busy)
		fprintf(out, "  reason: %s\n", node->reason);
	for (size_t i = first_place(member); (finding = status_finding(member, i)); i++) {
		fputs("  ", out);
		status_print_cause(status, finding, painter);
		fprintf(out, ": %s\n", status_message(finding, i ? RESUME_WHEN_CLEAN : member->resume).text);
	}
	if (member->note->omitted_findings)
		fprintf(out, "  and %s, which \"ib-check explain\" shows on the node\n",
			wording_count(member->note->omitted_findings, "more finding").text);
	if (member->is_mended)
		print_return(member, out);
	if (status_next_step(member))
		fprintf(out, "  %s\n", status_next_step(member));
}

/* One for each port or card. */
static void print_tickets(const struct status *status, const struct status_node *member,
			  const struct painter *painter)
{
	const struct node_finding *finding;
	char visited[NOTE_SIZE] = "";

	for (size_t i = first_place(member); (finding = status_finding(member, i)); i++)
		if (needs_advice(status, finding) &&
		    !text_list_has(visited, finding->subject, strlen(finding->subject)) &&
		    repair_print_published(member->node->host, finding, painter))
			wording_add_once(visited, sizeof(visited), finding->subject);
	if (visited[0])
		fprintf(painter->out,
			"\nFor the slot and the serial number, run \"sudo ib-check explain\" on %s.\n",
			member->node->host);
}

/* The commands name the first port that has the code. */
static void print_advice(const struct status *status, const struct painter *painter)
{
	const struct node_finding *finding;
	bool explained[CODE_COUNT] = { false };

	for_each_in(member, status->members, status->member_count) {
		for (size_t i = first_place(member); (finding = status_finding(member, i)); i++) {
			if (!needs_advice(status, finding) || explained[finding->code])
				continue;
			struct advice_target target = advice_target(finding->subject, finding->pci);

			explained[finding->code] = true;
			fprintf(painter->out, "\nOn %s, ", member->node->host);
			advice_print(finding->code, &target, painter);
		}
	}
}

void status_explain(const struct status *status, const struct painter *painter)
{
	size_t sound = status->chosen_count - status->member_count;

	for_each_in(dead, status->dead, status->dead_count)
		fprintf(painter->out,
			"Switch %s looks dead: %u of its %u links to hosts are down.\n" DEAD_SWITCH_ADVICE "\n\n",
			dead->name, dead->down, dead->links);
	for_each_in(member, status->members, status->member_count) {
		fputs(member == status->members ? "" : "\n", painter->out);
		print_findings(status, member, painter);
		print_tickets(status, member, painter);
	}
	print_advice(status, painter);
	if (sound > 0)
		fprintf(painter->out, "%s%s: no finding to explain.\n", status->member_count ? "\n" : "",
			wording_count(sound, status->member_count ? "other node" : "node").text);
}
