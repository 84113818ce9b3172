/* The words that `status`, `drained` and `explain NODE` share. */
#include "cli/view/status.h"

const struct status_state_info status_states[STATUS_SOUND + 1] = {
	[STATUS_DRAINED] = { "drained", "Drained", "drained", SEVERITY_FAIL },
	[STATUS_ANNOTATED] = { "annotated", "Drained, and annotated by an admin, who must resume them", "annotated",
			       SEVERITY_FAIL },
	[STATUS_TAKEN_OVER] = { "taken-over", "Failing, and taken over by an admin's drain", "taken over",
				SEVERITY_FAIL },
	[STATUS_DOWN] = { "down", "Failing, and down or rebooting", "failing and down", SEVERITY_FAIL },
	[STATUS_FAILING] = { "failing", "Failing but in service", "failing in service", SEVERITY_FAIL },
	[STATUS_WOULD_DRAIN] = { "would-drain", "Would be drained, but for Action=observe",
				 "failing under observation", SEVERITY_FAIL },
	[STATUS_MENDED] = { "mended", "Sound again, but annotated by an admin, who must resume them",
			    "sound again but drained", SEVERITY_WARN },
	[STATUS_WARNED] = { "warned", "Warned", "warned", SEVERITY_WARN },
	[STATUS_BAD_CONFIG] = { "bad-config", "Neither drained nor resumed until their ib-check.conf is corrected",
				"with a bad config", SEVERITY_UNKNOWN },
	[STATUS_UNCHECKED] = { "unchecked", "Unchecked", "unchecked", SEVERITY_UNKNOWN },
	[STATUS_UNREADABLE] = { "unreadable", "Cannot tell, as their notes are damaged or from a later ib-check",
				"unreadable", SEVERITY_UNKNOWN },
	[STATUS_INFO] = { "noted", "Noted for admins, with no warning to jobs", "noted", SEVERITY_INFO },
	[STATUS_UNPUBLISHED] = { "unpublished", "Not shown, as they have Publish=no", "with Publish=no",
				 SEVERITY_INFO, true },
	[STATUS_POWERED_DOWN] = { "powered-down", "Powered down", "powered down", SEVERITY_INFO, true },
	[STATUS_SOUND] = { .heading = "Sound now" },
};

#define RUN_DOCTOR "Run \"ib-check doctor\" on one of them."

static const struct {
	const char *words, *name, *remedy;
} whys[WHY_COUNT] = {
	[IN_SERVICE_FIRST_FAILURE] = { "not yet drained" },
	[IN_SERVICE_OUTAGE] = { "as so many fail that they ask the controller in turns" },
	[IN_SERVICE_MAX_DRAINED] = { "as MaxDrained is reached" },
	[IN_SERVICE_FABRIC_EVENT] = { "as the fault is the fabric's" },
	[IN_SERVICE_MAINTENANCE] = { "under a MAINT reservation" },
	[WHY_BAD_CONFIG] = { "as their ib-check.conf has a mistake", "bad-config", RUN_DOCTOR },
	[WHY_NO_STAMP] = { "as no health check has reported on them", "no-stamp",
			   RUN_DOCTOR " A note that was overwritten is back within a day." },
	[WHY_STALE] = { "as no health check has reported for over a day", "stale", RUN_DOCTOR },
	[WHY_OLD_RELEASE] = { "as their ib-check is too old to say when it last ran", "old-release" },
	[WHY_NO_PLACE] = { "as another program keeps JSON in their Comment", "json-comment",
			   "Give them Publish=no, or move that program to the nodes' Extra." },
	[WHY_NODE_DOWN] = { "as they are down or do not respond", "node-down" },
};

const char *status_why_name(enum status_why why)
{
	return why == WHY_NONE || why >= WHY_BAD_CONFIG ? whys[why].name : why_in_service_names[why];
}

struct status_line status_heading(const struct status_node *member)
{
	const char *why = whys[member->why].words;
	struct status_line line;

	if (!why && member->state == STATUS_FAILING)
		why = "until their next check";
	if (!why && member->state == STATUS_UNCHECKED)
		why = "as their own check cannot tell";
	text_format(line.text, sizeof(line.text), "%s%s%s", status_states[member->state].heading, why ? ", " : "",
		    why ? why : "");
	return line;
}

const char *status_remedy(const struct status_node *member)
{
	return member->state == STATUS_BAD_CONFIG ? RUN_DOCTOR : whys[member->why].remedy;
}

struct status_line status_message(const struct node_finding *finding, enum resume resume)
{
	struct status_line line;

	if (finding->code == NO_CODE) {
		text_copy(line.text, sizeof(line.text), finding->message);
		return line;
	}
	text_format(line.text, sizeof(line.text), "%s %s", verdict_subject(finding->subject), finding->message);
	if (finding->remote.port)
		text_append(line.text, sizeof(line.text), "; switch port %u", finding->remote.port);
	if (finding->firmware[0])
		text_append(line.text, sizeof(line.text), "; fw %s", finding->firmware);
	if (resume != RESUME_WHEN_CLEAN)
		text_append(line.text, sizeof(line.text), "; resume by hand, %s",
			    resume == RESUME_BY_HAND_REPEATED ? "as this is the third drain in a day"
							      : "or by ib-check verify");
	return line;
}

void status_print_cause(const struct status *status, const struct node_finding *finding, FILE *out)
{
	paint_severity(out, finding->severity, past_reason_code(finding));
	if (finding->remote.name[0]) {
		fputs(status_dead_switch(status, finding) ? " on dead switch " : " on switch ", out);
		paint_bold(out, finding->remote.name);
	}
}
