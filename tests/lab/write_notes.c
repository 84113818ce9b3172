/*
 * Gives nodes notes that no test could wait for: old ones, or ten thousand. Each line of input adds to a note,
 * and a node's lines stand together. Times are in Unix seconds, and "-" is no switch.
 *
 *   NODE ok|warn|unknown|fail SINCE WHY_IN_SERVICE SUMMARY
 *   NODE KIND CAUSE PORT COUNT AFTER BEFORE SWITCH SWITCH-PORT HOSTS [DETAIL]
 *   NODE episode KIND FROM UNTIL WHY_IN_SERVICE END SUMMARY      oldest first; UNTIL is 0 while it lasts
 *   NODE job ID           it had started before the event of the line above was found
 *   NODE hosts COUNT      on the switch of the finding above
 *   NODE incomplete TIME
 *   NODE stamp VERSION TIME good|bad      without this line, the stamp is fresh and good
 */
#include <err.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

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

static void read_episode(struct episodes *episodes)
{
	struct episode episode = { .kind = choose(word(), episode_kinds, EPISODE_KIND_COUNT) };

	episode.from = number();
	episode.until = number();
	episode.why_in_service = choose(word(), why_in_service_names, IN_SERVICE_COUNT);
	episode.end = choose(word(), episode_ends, END_COUNT);
	if (!rest || !reason_read_finding(rest, &episode.finding))
		errx(2, "an episode needs a finding");
	episodes_add(episodes, &episode);
}

static void read_stamp(struct stamp *stamp)
{
	text_copy(stamp->version, sizeof(stamp->version), word());
	stamp->checked = number();
	stamp->has_bad_config = strcmp(word(), "bad") == 0;
}

static void read_line(struct node_note *note)
{
	const char *first = word();

	for (enum severity severity = SEVERITY_INFO; severity <= SEVERITY_FAIL; severity++) {
		if (strcmp(first, code_verdict_name(severity)) != 0)
			continue;
		int64_t since = number();
		struct node_finding finding;

		note->why_in_service = choose(word(), why_in_service_names, IN_SERVICE_COUNT);
		if (!rest || !*rest)
			return;
		if (!reason_read_finding(rest, &finding))
			errx(2, "\"%s\" is no finding", rest);
		finding.severity = severity;
		finding.since = since;
		*ARRAY_ADD(note->findings, note->finding_count) = finding;
		return;
	}
	if (strcmp(first, "incomplete") == 0)
		note->incomplete_before = number();
	else if (strcmp(first, "job") == 0 && note->event_count > 0)
		note->events[note->event_count - 1].jobs[0] = (uint32_t)number();
	else if (strcmp(first, "hosts") == 0 && note->finding_count > 0)
		note->findings[note->finding_count - 1].remote.hosts = (unsigned)number();
	else if (strcmp(first, "episode") == 0)
		read_episode(&note->episodes);
	else if (strcmp(first, "stamp") == 0)
		read_stamp(&note->stamp);
	else
		read_event(first, ARRAY_ADD(note->events, note->event_count));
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
			node_note_clear(&note);
			note.stamp = (struct stamp){ .version = "0.3.0", .checked = time(NULL) };
		}
		read_line(&note);
	}
	if (node[0])
		publish(node, &note);
	node_note_clear(&note);
	return 0;
}
