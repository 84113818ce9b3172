#include "model/reason.h"

#include <string.h>

#include "util/macros.h"

#define START "ib:"
#define END " [ib-check]"

static const char *const resume_notes[] = {
	[RESUME_WHEN_CLEAN] = "",
	[RESUME_BY_HAND_ERRORS] = "; resume by hand, as an idle link shows no errors",
	[RESUME_BY_HAND_REPEATED] = "; resume by hand, as this is the third drain in a day",
	[RESUME_BY_PINGPONG] = "; resume by hand, or by a pass of pingpong --drain",
};

/* What slurmctld appends to a reason. Any other addition is an admin's, and makes the drain theirs. */
static const char *const slurm_additions[] = {
	" : reboot issued",  " : reboot complete",	 " : reboot timed out",
	" : Not responding", " : ResumeTimeout reached", " : Node unexpectedly rebooted",
};

void reason_summarize_parts(char summary[SUMMARY_SIZE], enum code code, const char *subject, const char *message,
			    const struct remote_port *remote)
{
	text_format(summary, SUMMARY_SIZE, START "%s %s %s", code_table[code].name, verdict_subject(subject),
		    message);
	if (remote && remote->port)
		text_append(summary, SUMMARY_SIZE, "; switch %s port %u", remote->name, remote->port);
}

void reason_summarize(char summary[SUMMARY_SIZE], const struct finding *finding)
{
	reason_summarize_parts(summary, finding->code, finding->subject, finding->message, finding->remote);
	if (finding->adapter && finding->adapter->firmware[0])
		text_append(summary, SUMMARY_SIZE, "; fw %s", finding->adapter->firmware);
}

void reason_compose(char reason[REASON_SIZE], const char *summary, enum resume resume)
{
	text_format(reason, REASON_SIZE, "%.*s%s" END, SUMMARY_SIZE - 1, summary, resume_notes[resume]);
}

/* Takes a suffix off the first *length bytes of a text, if it is there. */
static bool take_suffix(const char *text, size_t *length, const char *suffix)
{
	size_t size = strlen(suffix);

	if (size > *length || memcmp(text + *length - size, suffix, size) != 0)
		return false;
	*length -= size;
	return true;
}

static size_t length_without_additions(const char *text)
{
	size_t length = strlen(text), before;

	do {
		before = length;
		for (size_t i = 0; i < ARRAY_SIZE(slurm_additions); i++)
			take_suffix(text, &length, slurm_additions[i]);
	} while (length != before);
	return length;
}

int reason_code(const char *text)
{
	const char *code = text_after(text, START);
	char name[NAME_SIZE];

	if (!code)
		return -1;
	text_format(name, sizeof(name), "%.*s", (int)strcspn(code, " "), code);
	return code_find(name);
}

bool reason_parse(const char *text, struct reason *reason)
{
	const char *code = text ? text_after(text, START) : NULL;
	char raw[REASON_SIZE];

	if (!code)
		return false;
	size_t whole = length_without_additions(text), length = whole;
	if (!take_suffix(text, &length, END))
		return false;

	*reason = (struct reason){ .appended = text[whole] != '\0' };
	text_format(raw, sizeof(raw), "%.*s", (int)whole, text);
	text_clean(reason->text, sizeof(reason->text), raw);
	reason->code = reason_code(text);
	for (enum resume resume = RESUME_BY_HAND_ERRORS; resume <= RESUME_BY_PINGPONG; resume++)
		if (take_suffix(text, &length, resume_notes[resume]))
			reason->resume = resume;

	/* By position, since a switch's name further on can say anything. */
	const char *message = strchr(strchr(code, ' ') + 1, ' ');
	reason->endangers_fabric = reason->code == CODE_NARROW && message && text_after(message, " is 1X SDR ");
	return true;
}
