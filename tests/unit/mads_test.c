/* What is done about datagrams that are lost, late or turned down. libibumad's calls are replaced by a script. */
#include "probe/mads.h"

#include <errno.h>
#include <infiniband/umad.h>
#include <string.h>

#include "fixture.h"
#include "util/array.h"

#define MOST_SENT 64
#define PACKET_SIZE (sizeof(struct ib_user_mad) + IB_MAD_SIZE)

/* The script has a letter for each datagram that is sent. */
enum reply {
	ANSWER = 'a',
	BUSY = 'b',
	REFUSE = 'r',
	LOSE = '.',	 /* nothing comes back */
	TIME_OUT = 't',	 /* the kernel hands the query back */
	MISDIRECT = 'x', /* an answer to some other query comes */
};

static struct wire {
	const char *script;
	unsigned sent, taken, most_at_once;
	uint8_t packets[MOST_SENT][PACKET_SIZE];
} wire;

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	assert_true(wire.sent < strlen(wire.script));
	assert_int_equal(mad_get_field(umad_get_mad(umad), 0, IB_MAD_METHOD_F), IB_MAD_METHOD_GET);
	memcpy(wire.packets[wire.sent++], umad, PACKET_SIZE);
	wire.most_at_once = MAX(wire.most_at_once, wire.sent - wire.taken);
	return 0;
}

/* An answer holds the number of the port that was asked about. */
int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
	while (wire.taken < wire.sent && wire.script[wire.taken] == LOSE)
		wire.taken++;
	if (wire.taken == wire.sent)
		return -1;
	enum reply reply = (enum reply)wire.script[wire.taken];
	uint8_t *mad = umad_get_mad(memcpy(umad, wire.packets[wire.taken++], PACKET_SIZE));

	mad[IB_SMP_DATA_OFFS] = (uint8_t)mad_get_field(mad, 0, IB_MAD_ATTRMOD_F);
	if (reply == TIME_OUT)
		((struct ib_user_mad *)umad)->status = ETIMEDOUT;
	if (reply == BUSY || reply == REFUSE)
		mad_set_field(mad, 0, IB_DRSMP_STATUS_F,
			      reply == BUSY ? IB_MAD_STS_BUSY : IB_MAD_STS_INV_ATTR_VALUE);
	if (reply == MISDIRECT)
		mad_set_field64(mad, 0, IB_MAD_TRID_F, UINT32_MAX);
	return 0;
}

/* Asks of ports 1 and up, with three tries each, and holds that the whole script is used. */
static void ask(const char *script, struct mad *queries, size_t count)
{
	wire = (struct wire){ .script = script };
	for (size_t i = 0; i < count; i++)
		queries[i] = mads_directed(&(ib_dr_path_t){ 0 }, IB_ATTR_PORT_INFO, (unsigned)i + 1);
	mads_ask(&(struct mads){ 0 }, queries, count, (struct retry){ .timeout = 1, .tries = 3 });
	assert_int_equal(wire.sent, strlen(script));
}

static enum outcome outcome_of(const char *script)
{
	struct mad query;

	ask(script, &query, 1);
	return query.outcome;
}

static void a_query_is_tried_again_until_it_is_answered(void **state)
{
	static const char *const scripts[] = { "a", ".a", "t.a", "bba", "xa" };

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		assert_int_equal(outcome_of(scripts[i]), OUTCOME_ANSWERED);
}

static void a_query_is_given_up_after_its_tries_or_a_refusal(void **state)
{
	assert_int_equal(outcome_of(".tx"), OUTCOME_SILENT);
	assert_int_equal(outcome_of("b.."), OUTCOME_BUSY);
	assert_int_equal(outcome_of("r"), OUTCOME_REFUSED);
}

static void few_queries_are_out_at_once_and_each_gets_its_own_answer(void **state)
{
	struct mad queries[10];

	ask("atabaaaaaaaa", queries, ARRAY_SIZE(queries));
	assert_int_equal(wire.most_at_once, 4);
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++)
		assert_int_equal(queries[i].answer[0], i + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_query_is_tried_again_until_it_is_answered),
		cmocka_unit_test(a_query_is_given_up_after_its_tries_or_a_refusal),
		cmocka_unit_test(few_queries_are_out_at_once_and_each_gets_its_own_answer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
