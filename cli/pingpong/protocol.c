#include "cli/pingpong/task.h"

#include "util/paths.h"

void protocol_format_trouble(char answer[LINE_SIZE], const char *verb, const struct trouble *trouble)
{
	text_format(answer, LINE_SIZE, "%s %s %d %d %s", verb, code_table[trouble->code].name, trouble->severity,
		    trouble->at_fault, trouble->message);
}

char *protocol_next_word(char **line)
{
	char *word = *line;

	*line += strcspn(*line, " ");
	if (**line)
		*(*line)++ = '\0';
	return word;
}

int64_t protocol_next_number(char **line, int base)
{
	return text_number(protocol_next_word(line), base);
}

/* Returns 0 for anything but a number up to `most`. */
static int64_t next_number(char **line, int64_t most)
{
	int64_t number = protocol_next_number(line, 10);

	return number >= 0 && number <= most ? number : 0;
}

static void take_trouble(struct trouble *trouble, char *rest)
{
	int code = code_find(protocol_next_word(&rest));
	enum severity severity = (enum severity)next_number(&rest, SEVERITY_FAIL);
	bool at_fault = next_number(&rest, 1);

	testbed_set_trouble(trouble, code < 0 ? CODE_UNREADABLE : (enum code)code, MAX(severity, SEVERITY_INFO),
			    at_fault, "%s", rest);
}

static void take_from_node(const struct testbed *testbed, struct job_node *node, const char *verb, char *rest)
{
	if (strcmp(verb, "hello") == 0) {
		const char *version = protocol_next_word(&rest);

		text_clean(node->top, sizeof(node->top), strsep(&rest, "."));
		text_clean(node->leaf, sizeof(node->leaf), rest ? rest : "");
		if (strcmp(version, IB_CHECK_VERSION) != 0)
			testbed_set_unknown(&node->trouble, "has ib-check %s, expected " IB_CHECK_VERSION, version);
	} else if (strcmp(verb, "job") == 0) {
		node->task.job = text_id(rest);
	} else if (strcmp(verb, "ports") == 0 && !testbed->rails) {
		testbed_set_ports(node, (unsigned)next_number(&rest, MAX_PORTS));
	} else if (strcmp(verb, "trouble") == 0) {
		take_trouble(&node->trouble, rest);
	} else if (strcmp(verb, "check") == 0) {
		take_trouble(&node->own_check, rest);
	}
}

static void take_port(struct job_port *port, char *rest)
{
	text_clean(port->name, sizeof(port->name), protocol_next_word(&rest));
	port->layer = (enum layer)next_number(&rest, LAYER_OTHER);
	port->link_mbps = next_number(&rest, INT32_MAX);
	port->model = (uint32_t)next_number(&rest, UINT32_MAX);
	port->remote.port = (unsigned)next_number(&rest, UINT16_MAX);
	text_clean(port->remote.name, sizeof(port->remote.name), rest);
}

/* A pair is as good as the worse of its two ends. */
static void take_result(struct job_port *port, unsigned round, char *rest)
{
	struct trial *trial = &port->trials[round];
	enum outcome outcome = (enum outcome)next_number(&rest, OUTCOME_PASSED);

	trial->outcome = trial->partner->trials[round].outcome = MIN(trial->outcome, outcome);
	trial->round_trip_ns = next_number(&rest, INT64_MAX / 100);
}

static void take_from_port(struct job_port *port, unsigned round, const char *verb, char *rest)
{
	if (strcmp(verb, "port") == 0) {
		take_port(port, rest);
	} else if (strcmp(verb, "path") == 0) {
		port->mtu = (unsigned)next_number(&rest, UINT16_MAX);
		port->pkey = (unsigned)next_number(&rest, UINT16_MAX);
		port->bus.id = (uint32_t)next_number(&rest, UINT32_MAX);
		port->bus.mbps = next_number(&rest, INT32_MAX);
		text_clean(port->subnet, sizeof(port->subnet), rest);
	} else if (strcmp(verb, "endpoint") == 0) {
		text_clean(port->endpoint, sizeof(port->endpoint), rest);
	} else if (strcmp(verb, "trouble") == 0) {
		take_trouble(&port->trouble, rest);
	} else if (strcmp(verb, "counters") == 0) {
		take_trouble(&port->counters, rest);
	} else if (strcmp(verb, "result") == 0 && port->trials[round].partner) {
		take_result(port, round, rest);
	} else if (strcmp(verb, "rate") == 0 && port->trials[round].partner) {
		int64_t bps = next_number(&rest, INT64_MAX / 100), *worst = &port->trials[round].sent_bps;

		/* A long stream comes in pieces. */
		if (*worst < 0 || bps < *worst)
			*worst = bps;
	}
}

struct job_node *protocol_take_line(struct testbed *testbed, unsigned round, char *line)
{
	if (strcmp(protocol_next_word(&line), LINE_MARK) != 0)
		return NULL;
	struct job_node *node = testbed_find(testbed, protocol_next_word(&line));
	int64_t port = protocol_next_number(&line, 10);
	const char *verb = protocol_next_word(&line);

	if (node && port < 0)
		take_from_node(testbed, node, verb, line);
	else if (node && port < node->port_count)
		take_from_port(&node->ports[port], round, verb, line);
	return strcmp(verb, "done") == 0 ? node : NULL;
}
