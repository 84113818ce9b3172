#include "model/reason.h"

#define START "ib:"
#define END " [ib-check]"

/* This directly follows the message, so that release 0.2.0 reads it as a part of the message. */
#define FABRIC_LOST "; fabric lost"

static const char *const resume_hints[RESUME_COUNT] = {
	[RESUME_WHEN_CLEAN] = "",
	[RESUME_BY_HAND_ERRORS] = "; resume by hand, as an idle link shows no errors",
	[RESUME_BY_HAND_REPEATED] = "; resume by hand, as this is the third drain in a day",
	[RESUME_BY_PINGPONG] = "; resume by hand, or by a pass of pingpong --drain",
	[RESUME_BY_VERIFY] = "; resume by hand, or by ib-check verify",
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

struct node_finding reason_finding_of(const struct finding *finding)
{
	struct node_finding value = {
		.code = finding->code,
		.severity = finding->severity,
		.endangers_fabric =
			finding->code == CODE_NARROW && finding->port && link_endangers_fabric(finding->port->rate),
		.remote = finding->remote ? *finding->remote : (struct remote_port){ .port = 0 },
	};

	text_copy(value.subject, sizeof(value.subject), finding->subject);
	text_copy(value.message, sizeof(value.message), finding->message);
	if (finding->adapter) {
		text_copy(value.pci, sizeof(value.pci), finding->adapter->pci);
		text_copy(value.firmware, sizeof(value.firmware), finding->adapter->firmware);
	}
	return value;
}

void reason_summarize(char summary[SUMMARY_SIZE], const struct node_finding *finding)
{
	char message[MESSAGE_SIZE + sizeof(FABRIC_LOST)];

	text_format(message, sizeof(message), "%s%s", finding->message,
		    finding->has_lost_fabric ? FABRIC_LOST : "");
	reason_summarize_parts(summary, finding->code, finding->subject, message, &finding->remote);
	if (finding->firmware[0])
		text_append(summary, SUMMARY_SIZE, "; fw %s", finding->firmware);
}

void reason_summarize_verdict(char summary[SUMMARY_SIZE], const struct verdict *verdict)
{
	if (verdict->severity <= SEVERITY_INFO)
		return;
	struct node_finding worst = reason_finding_of(verdict->findings);

	reason_summarize(summary, &worst);
}

void reason_compose(char reason[REASON_SIZE], const char *summary, enum resume resume)
{
	text_format(reason, REASON_SIZE, "%.*s%s" END, SUMMARY_SIZE - 1, summary, resume_hints[resume]);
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

/* Cuts the text before the last of these words, and returns what followed them; or NULL. */
static char *split_off(char *text, const char *words)
{
	char *last = NULL;

	for (; (text = strstr(text, words)); text++)
		last = text;
	if (!last)
		return NULL;
	*last = '\0';
	return last + strlen(words);
}

/* A switch's name has no semicolon but may have any other text, so the parts are taken from the end. */
bool reason_read_finding(const char *text, struct node_finding *finding)
{
	char copy[REASON_SIZE], *rest = copy;

	*finding = (struct node_finding){ .severity = SEVERITY_FAIL };
	text_clean(copy, sizeof(copy), text_after(text, START) ? text + strlen(START) : "");
	split_off(copy, END);
	split_off(copy, "; resume by hand");
	const char *firmware = split_off(copy, "; fw ");
	char *name = split_off(copy, "; switch ");
	const char *port = name ? split_off(name, " port ") : NULL;

	finding->has_lost_fabric = split_off(copy, FABRIC_LOST);
	int code = code_find(strsep(&rest, " "));
	const char *subject = strsep(&rest, " ");

	if (code < 0 || !subject)
		return false;
	finding->code = code;
	finding->endangers_fabric = code == CODE_NARROW && rest && text_after(rest, "is 1X SDR ");
	text_copy(finding->subject, sizeof(finding->subject), strcmp(subject, verdict_subject("")) ? subject : "");
	text_copy(finding->message, sizeof(finding->message), rest ? rest : "");
	text_copy(finding->firmware, sizeof(finding->firmware), firmware ? firmware : "");
	if (port && (finding->remote.port = text_id(port) % (UINT8_MAX + 1)))
		text_copy(finding->remote.name, sizeof(finding->remote.name), name);
	return true;
}

bool reason_find_finding(const char *text, struct node_finding *finding)
{
	for (; (text = strstr(text, START)) && strstr(text, END); text++)
		if (reason_read_finding(text, finding))
			return true;
	return false;
}

bool reason_parse(const char *text, struct reason *reason)
{
	struct node_finding finding;
	char raw[REASON_SIZE];

	if (!text || !text_after(text, START))
		return false;
	size_t whole = length_without_additions(text), length = whole;
	if (!take_suffix(text, &length, END))
		return false;

	*reason = (struct reason){ .appended = text[whole] != '\0' };
	text_format(raw, sizeof(raw), "%.*s", (int)whole, text);
	text_clean(reason->text, sizeof(reason->text), raw);
	reason->code = reason_read_finding(reason->text, &finding) ? (int)finding.code : -1;
	reason->endangers_fabric = finding.endangers_fabric;
	reason->has_lost_fabric = finding.has_lost_fabric;
	for (enum resume resume = RESUME_BY_HAND_ERRORS; resume < RESUME_COUNT; resume++)
		if (take_suffix(text, &length, resume_hints[resume]))
			reason->resume = resume;
	return true;
}
