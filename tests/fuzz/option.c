/* What a user can write: the job option and the job's comment. And what an admin can: a drain reason. */
#include "fuzz.h"
#include "model/mode.h"
#include "policy/comment.h"

static void try_mode(const char *text)
{
	struct mode mode = { 0 }, again = { 0 };
	struct error error;

	if (mode_parse(text, &mode, &error) < 0)
		fuzz_require_clean(error.text);
	fuzz_require(mode_parse(mode_name(mode), &again, &error) == 0);
	fuzz_require(again.kind == mode.kind && again.verbose == mode.verbose && again.requeue == mode.requeue);
}

/* Whatever the comment holds, a move that is made is counted, or the job could be moved for ever. */
static void try_comment(const char *text)
{
	struct job_note move = {
		.kind = JOB_NOTE_MOVED, .node = "n1", .count = 2, .restarts = 1, .text = "ib:slow"
	};
	char comment[COMMENT_SIZE], note[REASON_SIZE];

	comment_why_requeued(text, 1, note);
	fuzz_require_clean(note);
	text_copy(comment, sizeof(comment), text);
	comment_add(comment, &move);
	fuzz_require(comment_count(comment, JOB_NOTE_MOVED, 2) == 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct reason reason;

	try_mode(text);
	try_comment(text);
	if (reason_parse(text, &reason)) {
		char clean[4 * REASON_SIZE];

		text_clean(clean, sizeof(clean), text);
		fuzz_require(text_after(text, "ib:") && text_after(clean, reason.text));
	}
	free(text);
	return 0;
}
