/* What a user can write: the job option and the job's comment. And what an admin can: a drain reason. */
#include "fuzz.h"
#include "model/mode.h"
#include "model/remark.h"

static void try_mode(const char *text)
{
	struct mode mode = { 0 }, again = { 0 };
	struct error error;

	if (mode_parse(text, &mode, &error) < 0)
		fuzz_require_clean(error.text);
	fuzz_require(mode_parse(mode_spelling(mode).text, &again, &error) == 0);
	fuzz_require(again.kind == mode.kind && again.verbose == mode.verbose && again.requeue == mode.requeue);
}

/* Whatever the comment holds, the next run is told of a move that it takes, and only in clean text. */
static void try_comment(const char *text)
{
	struct remark move = remark_make(REMARK_MOVED, "n1", 1, "ib:slow");
	char comment[COMMENT_SIZE], why[REASON_SIZE];

	remark_why_requeued(text, 1, why);
	fuzz_require_clean(why);
	text_copy(comment, sizeof(comment), text);
	if (remark_add(comment, &move)) {
		remark_why_requeued(comment, 2, why);
		fuzz_require(strcmp(why, "moved off n1: ib:slow") == 0);
	}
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
