/* What release 0.2.0 stored is read whole, and its nodes and commands can read the notes of this release. */
#include <regex.h>

#include "fixture.h"
#include "model/node_comment.h"
#include "state/history_file.h"

/*
 * The code of b7a6ff8 wrote these two in its simulated cluster. The node had lost its link once under maintenance
 * and twice more, and was then drained because the link came up on one lane.
 */
static const char old_history[] =
	"ib-check history 2\n"
	"node\n"
	"clock\tboot=boot 2\tuptime=87600000\tlifetime=87600000\n"
	"adapter\tkey=0000:01:00.0\tname=mlx5_0\tguid=0002:c903:0000:0001\tmodel=364056609\tpcie=1\n"
	"port\tnumber=1\tlayer=1\twas_active=1\tbest_mbps=400000\tbest_at=87240000\tmbps=100000\n"
	"last\tat=87600000\tdowned=3\tsymbol=0\tintegrity=0\toverrun=0\trecovery=0\trcv=0\n"
	"sample\tat=87000000\tdowned=3\tsymbol=0\tintegrity=0\toverrun=0\trecovery=0\trcv=0\n"
	"sample\tat=87360000\tdowned=3\tsymbol=0\tintegrity=0\toverrun=0\trecovery=0\trcv=0\n"
	"switch\tname=leaf-0\tport=1\n"
	"log\tactive_at=87600000\n"
	"event\tcause=2\tport=mlx5_0:1\tcount=1\tafter=1800086640\tbefore=1800086760\tswitch=leaf-0\t"
	"switch_port=1\tkey=0000:01:00.0\tnumber=1\tloss_after=86640000\tfound=86760000\tflaps=1\texcused=1\n"
	"event\tport=mlx5_0:1\tcount=2\tafter=1800086880\tbefore=1800087000\tswitch=leaf-0\tswitch_port=1\t"
	"key=0000:01:00.0\tnumber=1\tloss_after=86880000\tfound=87000000\tflaps=2\n"
	"event\tkind=6\tport=mlx5_0:1\tcount=1\tafter=1800087240\tbefore=1800087360\tswitch=leaf-0\t"
	"switch_port=1\tdetail=from 400 Gb/s to 100 Gb/s\tkey=0000:01:00.0\tnumber=1\tloss_after=87240000\t"
	"found=87360000\n"
	"drain\tnode=n1\towner=1\treason=2054687705\tfailing_since=87360000\tlast=87480000\tcap_share=10000\t"
	"cap_least=2\tpublished=2089817031\tstamp=1569468097\n"
	"end\n";

static const char old_note[] =
	"[ib-check 2 {0.2.0,1800086520,1800087480,good,-,0,0,0} "
	"{finding,fail,narrow,mlx5_0:1,1800087360,0,leaf-0,1,0,0000:01:00.0,,is 1X NDR 100 Gb/s, expected 4X} "
	"{link,mlx5_0:1,leaf-0,1,0} {loss,maintenance,1,1800086760,120,,} {loss,own,2,1800087000,120,,} "
	"{slower,own,1,1800087360,120,,from 400 Gb/s to 100 Gb/s} 06e786bd]";

#define NOON 1800087480

static void its_history_is_read_whole(void **state)
{
	char *text = strdup(old_history), expected[sizeof(old_history)];
	struct history history = { 0 };
	struct error error;
	size_t length;

	assert_int_equal(format_parse(&history_file_format, text, strlen(text), &history, &error), LOAD_OK);
	assert_int_equal(history_of_node(&history, "n1")->owner, OWNER_US);
	assert_int_equal(event_log_flaps(&history.log, "0000:01:00.0", 1, 0), 2);
	assert_true(history.log.events[0].event.cause == CAUSE_MAINTENANCE &&
		    history.log.events[2].event.kind == EVENT_SLOWER);

	/* Only the node's `active_at` is gone. Each port has one now, and its `best_at` stands in until then. */
	const char *gone = strstr(old_history, "\tactive_at=");
	char *again = format_render(&history_file_format, &history, &length);

	text_format(expected, sizeof(expected), "%.*s%s", (int)(gone - old_history), old_history,
		    strchr(gone, '\n'));
	assert_string_equal(again, expected);
	history_clear(&history);
	free(again);
	free(text);
}

/* Written again, it differs only in the sum and in the four fields at the end of its stamp. */
static void its_note_is_read_whole(void **state)
{
	const char *items = strchr(old_note, '}'), *sum = strrchr(old_note, ' ');
	char again[NOTE_SIZE], expected[NOTE_SIZE];
	struct node_note note;

	assert_int_equal(node_comment_read_note(old_note, "n1", &note), NOTE_READ);
	assert_true(note.stamp.checked == NOON && note.findings->code == CODE_NARROW && note.event_count == 3);
	node_note_render(&note, "n1", again);
	text_format(expected, sizeof(expected), "%.*s,,0,0,0%.*s", (int)(items - old_note), old_note,
		    (int)(sum - items), items);
	*strrchr(again, ' ') = '\0';
	assert_string_equal(again, expected);
	node_note_clear(&note);
}

/*
 * What its parser takes. It refuses the whole note for one item, word or length that it does not know, and passes
 * over further fields of a stamp or a link. It gives events to the last link, so they must not follow an episode.
 */
#define NUMBER "[0-9]{1,11}"
#define TEXT "[^][{},]*"
#define REST "[^][{}]*"
#define REMOTE TEXT ",[0-9]{1,3},[0-9]{1,3}"
#define WHY "(-|first-failure|observe|max-drained|fabric-event|maintenance|busy|outage)"
#define CODE                                                                                                       \
	"(narrow|down|init|slow|absent|hung|flap|errors|verbs|pcie|degraded|no-sm|phantom|firmware|unreadable|"    \
	"unreachable|mtu|mismatch|address|driver|acs|cabling)"
#define KIND "(loss|errors|retries|card|firmware|switch-port|slower|timeouts|address|driver|pcie)"
#define ITEM(fields) "( \\{" fields "\\})"

#define STAMP ITEM(TEXT "," NUMBER "," NUMBER ",(good|bad)," WHY ",[01]," NUMBER "," NUMBER "," REST)
#define FINDING                                                                                                    \
	ITEM("finding,(ok|warn|unknown|fail)," CODE "," TEXT "," NUMBER ",[01]," REMOTE "," TEXT "," TEXT "," REST)
#define EPISODE ITEM("link," TEXT "," REMOTE "," REST)
#define LINK ITEM("link," TEXT "," REMOTE)
#define EVENT ITEM(KIND ",(own|fabric|maintenance)," NUMBER "," NUMBER "," NUMBER ",[0-9 ]*," REST)
#define NOTE "^\\[ib-check 2" STAMP FINDING EPISODE "+(" LINK EVENT "+)+ [0-9a-f]{8}]$"

static void no_text_in_our_notes_is_too_long_for_it(void **state)
{
	assert_true(NOTE_SIZE <= 3000);
	assert_true(NAME_SIZE <= 72);
	assert_true(LABEL_SIZE <= 72);
	assert_true(PCI_SIZE <= 20);
	assert_true(MESSAGE_SIZE <= 200);
}

static void it_can_read_every_word_of_our_notes(void **state)
{
	char text[NOTE_SIZE];
	struct node_note note;
	regex_t readable;

	assert_int_equal(regcomp(&readable, NOTE, REG_EXTENDED | REG_NOSUB), 0);
	assert_int_equal(node_comment_read_note(old_note, "n1", &note), NOTE_READ);
	note.stamp = (struct stamp){ "0.3.0", NOON, false, NOON - 960, ACTION_DRAIN, UINT32_MAX, 600 };
	note.returns_at = NOON + 600;
	text_copy(note.findings->remote.name, LABEL_SIZE, "leaf, {3} [%41]");
	episodes_add(&note.episodes, &(struct episode){ EPISODE_DRAIN, NOON - 60, .finding = *note.findings });
	episodes_add(&note.episodes, &(struct episode){ EPISODE_REBOOT, NOON - 50, .until = NOON - 40 });
	for (unsigned i = 0; i < CODE_COUNT + EVENT_KIND_COUNT + IN_SERVICE_COUNT; i++) {
		note.why_in_service = i % IN_SERVICE_COUNT;
		note.findings->code = i % CODE_COUNT;
		note.findings->severity = SEVERITY_INFO + i % SEVERITY_FAIL;
		note.events->kind = i % EVENT_KIND_COUNT;
		note.events->cause = i % CAUSE_COUNT;
		episodes_add_test(&note.episodes, note.findings, NOON + i);
		node_note_render(&note, "n1", text);
		assert_has(text, "[ib-check 2 {0.3.0,1800086520,1800087480,good,");
		if (regexec(&readable, text, 0, NULL, 0) != 0)
			fail_msg("release 0.2.0 cannot read %s", text);
	}
	regfree(&readable);
	node_note_clear(&note);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(its_history_is_read_whole),
		cmocka_unit_test(its_note_is_read_whole),
		cmocka_unit_test(no_text_in_our_notes_is_too_long_for_it),
		cmocka_unit_test(it_can_read_every_word_of_our_notes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
