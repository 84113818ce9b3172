/*
 * Gives nodes notes that no test could wait for: old ones, or ten thousand. Each line of input adds to a note,
 * and a node's lines stand together. Times are in Unix seconds, and "-" is no switch.
 *
 *   NODE ok|warn|unknown|fail SINCE WITHHELD SUMMARY
 *   NODE KIND CAUSE PORT COUNT AFTER BEFORE SWITCH SWITCH-PORT HOSTS [DETAIL]
 *   NODE job ID           it had started before the event of the line above was found
 *   NODE incomplete TIME
 */
#include <err.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <string.h>

#include "model/node_note.h"

static char *rest;

static const char *word(void)
{
	const char *next = strsep(&rest, " ");

	return next ? next : "";
}

static int64_t number(void)
{
	const char *digits = word();

	if (text_number(digits, 10) < 0)
		errx(2, "\"%s\" is no number", digits);
	return text_number(digits, 10);
}

static int choose(const char *name, const char *const names[], int count)
{
	for (int i = 0; i < count; i++)
		if (strcmp(name, names[i]) == 0)
			return i;
	errx(2, "unknown word \"%s\"", name);
}

static void read_event(const char *kind, struct link_event *event)
{
	event->kind = choose(kind, link_event_kinds, EVENT_KIND_COUNT);
	event->cause = choose(word(), link_event_causes, CAUSE_COUNT);
	text_copy(event->port, sizeof(event->port), word());
	event->count = number();
	event->after = number();
	event->before = number();
	const char *name = word();

	text_copy(event->remote.name, sizeof(event->remote.name), strcmp(name, "-") ? name : "");
	event->remote.port = (unsigned)number();
	event->remote.hosts = (unsigned)number();
	text_copy(event->detail, sizeof(event->detail), rest ? rest : "");
}

static void read_line(struct node_note *note)
{
	const char *first = word();

	for (enum severity severity = SEVERITY_NOTE; severity <= SEVERITY_FAIL; severity++) {
		if (strcmp(first, code_verdict_name(severity)) != 0)
			continue;
		note->severity = severity;
		note->since = number();
		note->withheld = choose(word(), drain_withheld_names, WITHHELD_COUNT);
		text_copy(note->summary, sizeof(note->summary), rest ? rest : "");
		return;
	}
	if (strcmp(first, "incomplete") == 0)
		note->incomplete_before = number();
	else if (strcmp(first, "job") == 0 && note->event_count > 0)
		note->events[note->event_count - 1].jobs[0] = (uint32_t)number();
	else if (note->event_count < NOTE_MAX_EVENTS)
		read_event(first, &note->events[note->event_count++]);
	else
		errx(2, "too many events");
}

static void publish(char *node, const struct node_note *note)
{
	update_node_msg_t update;
	char text[NOTE_SIZE];

	node_note_render(note, node, text);
	slurm_init_update_node_msg(&update);
	update.node_names = node;
	update.comment = text;
	if (slurm_update_node(&update) != SLURM_SUCCESS)
		errx(1, "cannot update %s", node);
}

int main(void)
{
	char line[1024], node[NODE_NAME_SIZE] = "";
	struct node_note note = { 0 };

	slurm_init(NULL);
	while ((rest = fgets(line, sizeof(line), stdin))) {
		line[strcspn(line, "\n")] = '\0';
		const char *name = word();

		if (strcmp(name, node) != 0) {
			if (node[0])
				publish(node, &note);
			text_copy(node, sizeof(node), name);
			note = (struct node_note){ .severity = SEVERITY_NOTE };
		}
		read_line(&note);
	}
	if (node[0])
		publish(node, &note);
	return 0;
}
