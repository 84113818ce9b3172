/* The metrics that need a switch or a lost disk, which the cluster's tests do not have. */
#include <stdlib.h>
#include <unistd.h>

#include "check/result.h"
#include "fixture.h"

static const char *metrics_of(struct node *node)
{
	struct check_result checked = {
		&node->snapshot, &node->verdict, &node->steering, &(struct record){ .node = "n1" }, "n1", false
	};
	char path[] = "/tmp/ib-check-metrics.XXXXXX";
	static char text[8192];
	struct error error;

	assert_int_equal(close(mkstemp(path)), 0);
	assert_int_equal(metrics_save(&checked, &node->history, path, &error), 0);
	FILE *file = fopen(path, "r");

	unlink(path);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return text;
}

static void a_dead_link_still_names_its_switch(void **state)
{
	struct node *node = *state;
	struct port *port = node_add(node);

	node->queries[0] = (struct port_query){ .answered = true, .remote = { "leaf \"3\"", 7, 20 } };
	node_check(node, MINUTE);
	node->queries[0] = (struct port_query){ 0 };
	port->state = STATE_DOWN;
	node_check(node, MINUTE);
	const char *text = metrics_of(node);

	assert_has(text,
		   "ib_check_port_switch_info{port=\"mlx5_0:1\",switch=\"leaf \\\"3\\\"\",switch_port=\"7\"} 1\n");
	assert_has(text, "ib_check_findings{code=\"down\",severity=\"fail\",port=\"mlx5_0:1\"} 1\n");
}

static void losses_that_only_the_note_kept_still_count(void **state)
{
	struct node *node = *state;
	struct link_event loss = { .kind = EVENT_LOSS, .count = 2, .port = "mlx5_0:1" };

	node_add(node);
	node_add(node);
	node_check(node, MINUTE);
	event_log_adopt(&node->history.log, &loss, 1);
	assert_has(metrics_of(node), "ib_check_port_link_losses{port=\"mlx5_0:1\"} 2\n");
	assert_has(metrics_of(node), "ib_check_port_link_losses{port=\"mlx5_1:1\"} 0\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		NODE_TEST(a_dead_link_still_names_its_switch),
		NODE_TEST(losses_that_only_the_note_kept_still_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
