/* A node's comment is refused, or gives a note of clean text that is written as it was read. Other text is kept. */
#include <inttypes.h>
#include <stdio.h>

#include "fuzz.h"
#include "model/node_comment.h"

static void try_comment(const char *comment)
{
	struct node_note note, again;
	char text[NOTE_SIZE], line[EVENT_TEXT_SIZE], summary[SUMMARY_SIZE];

	if (node_comment_read_note(comment, "n1", &note) != NOTE_READ)
		fuzz_require(note.finding_count == 0 && note.event_count == 0);
	for_each_in(finding, note.findings, note.finding_count) {
		reason_summarize(summary, finding);
		fuzz_require_clean(summary);
	}
	for_each_in(episode, note.episodes.items, note.episodes.count) {
		reason_summarize(summary, &episode->finding);
		fuzz_require_clean(summary);
	}
	for (unsigned i = 0; i < note.event_count; i++) {
		link_event_describe(&note.events[i], "", line);
		fuzz_require_clean(line);
	}
	node_note_render(&note, "n1", text);
	char *renewed = node_comment_with_note(comment, text);

	enum note_status status = node_comment_read_note(renewed, "n1", &again);
	char *others = node_comment_with_note(comment, "");

	/* JSON gets no note, but may have a second one of its own. */
	if (strcmp(renewed, others) != 0)
		fuzz_require(status == NOTE_READ && node_note_severity(&again) == node_note_severity(&note));
	else if (!strstr(others, "[ib-check "))
		fuzz_require(status == NOTE_NO_PLACE);
	free(others);
	if (!strstr(comment, "[ib-check "))
		fuzz_require(text_after(renewed, comment) != NULL);
	node_note_clear(&note);
	node_note_clear(&again);
	free(renewed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size), *forged;

	try_comment(text);

	/* The fuzzer would never guess a sum, and so never get past it. */
	fuzz_require(asprintf(&forged, "%s %08" PRIx32 "]", text,
			      text_hash(text_hash(HASH_START, "n1", 2), text, strlen(text))) > 0);
	try_comment(forged);
	free(forged);
	free(text);
	return 0;
}
