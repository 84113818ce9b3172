/*
 * The format has no mark for its end. But it gives each link from both ends, and every node is linked to the
 * others, so a file that has lost anything has a link with one end.
 */
#include "cli/fabric/subnet.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#include "cli/common/allocated.h"
#include "config/lexer.h"
#include "util/child.h"
#include "util/file.h"

#define TOPOLOGY_MAX_MIB 64 /* a real subnet takes 200 bytes a link */
#define BLANKS " \t\f"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define CUT_SHORT "is the file cut short?"

/* Where a port's line says that it leads. That node may stand further down. */
struct far_end {
	uint64_t guid;
	unsigned number;
	unsigned line; /* 0 for a port that has none */
};

struct reader {
	struct subnet *subnet;
	struct far_end *far_ends; /* for each of the subnet's ports */
	struct subnet_node *node; /* whose ports follow */
	unsigned line;
	struct error cause;
};

/* Each of these takes something after any blanks, and moves on if it is there. */
static bool take(const char **at, const char *text)
{
	const char *start = *at + strspn(*at, BLANKS);
	bool found = strncasecmp(start, text, strlen(text)) == 0;

	if (found)
		*at = start + strlen(text);
	return found;
}

static bool take_port_number(const char **at, unsigned *number)
{
	const char *start = *at + strspn(*at, BLANKS);
	size_t digits = strspn(start, "0123456789");

	*number = digits <= 3 ? (unsigned)strtoul(start, NULL, 10) : 0;
	*at = start + digits;
	return digits > 0 && *number >= 1 && *number <= UINT8_MAX;
}

static bool take_guid(const char **at, uint64_t *guid)
{
	size_t digits = strspn(*at, HEX_DIGITS);

	*guid = strtoull(*at, NULL, 16);
	*at += digits;
	return digits > 0 && digits <= 16;
}

/* "S-0002c90300001006" */
static bool take_id(const char **at, uint64_t *guid)
{
	return take(at, "\"") && (take(at, "S-") || take(at, "H-") || take(at, "R-")) && take_guid(at, guid) &&
	       take(at, "\"");
}

/* [7], to which an adapter adds its port's GUID, and `ibnetdiscover -g` the number on a chassis. */
static bool take_port(const char **at, unsigned *number)
{
	unsigned outside;
	uint64_t guid;

	return take(at, "[") && take_port_number(at, number) && take(at, "]") &&
	       (!take(at, "[ext") || (take_port_number(at, &outside) && take(at, "]"))) &&
	       (!take(at, "(") || (take_guid(at, &guid) && take(at, ")")));
}

static bool is_at_end(const char *at)
{
	return take(&at, "#") || !at[strspn(at, BLANKS)];
}

/* A description may have quotes of its own. */
static void describe(struct subnet_node *node, const char *comment)
{
	const char *first = strchr(comment, '"'), *last = strrchr(comment, '"');
	uint8_t description[DESCRIPTION_SIZE] = { 0 };

	if (first == last)
		return;
	memcpy(description, first + 1, MIN((size_t)(last - first - 1), sizeof(description)));
	subnet_describe(node, description);
}

static int read_node(struct reader *reader, const char *at, enum node_kind kind)
{
	struct node_info info = { .kind = kind };

	if (!take_port_number(&at, &info.port_count) || !take_id(&at, &info.guid) || !is_at_end(at))
		return error_set(&reader->cause, "expected a node such as Switch 36 \"S-0002c90300001006\"");
	reader->node = subnet_find(reader->subnet, info.guid);
	if (reader->node)
		return error_set(&reader->cause, "%s stands twice in the file", reader->node->name);
	reader->node = subnet_add(reader->subnet, info, NULL);
	if (!reader->node)
		return error_set(&reader->cause, "%s", reader->subnet->trouble.text);
	describe(reader->node, at);
	return 0;
}

static int read_link(struct reader *reader, const char *at)
{
	const struct subnet_node *node = reader->node;
	struct far_end far = { .line = reader->line };
	unsigned number;

	if (!take_port(&at, &number) || !take_id(&at, &far.guid) || !take_port(&at, &far.number) || !is_at_end(at))
		return error_set(&reader->cause, "expected a link such as [1] \"S-0002c90300001006\"[7]");
	if (!node)
		return error_set(&reader->cause, "expected a Switch or Ca line before the first link");
	if (number > node->info.port_count)
		return error_set(&reader->cause, "%s has no port %u", node->name, number);
	struct far_end *known = &reader->far_ends[&node->ports[number] - reader->subnet->ports];

	if (known->line)
		return error_set(&reader->cause, "%s has a link on line %u already",
				 subnet_name_end(&node->ports[number]).text, known->line);
	*known = far;
	return 0;
}

/* A node's numbers, the headings of `ibnetdiscover -g`, and warnings that were saved with the output. */
static bool tells_nothing(const char *at)
{
	static const char *const starts[] = { "vendid", "devid",   "sysimgguid",  "switchguid", "caguid",
					      "rtguid", "Chassis", "Non-Chassis", "Hostname:",	"ibwarn:" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (take(&at, starts[i]))
			return true;
	return is_at_end(at);
}

static int read_line(struct reader *reader, const char *at)
{
	at += strspn(at, BLANKS);
	if (*at == '[')
		return read_link(reader, at);
	if (tells_nothing(at))
		return 0;
	const char *word = at;
	enum node_kind kind = take(&at, "Switch") ? NODE_SWITCH
			      : take(&at, "Rt")	  ? NODE_ROUTER
			      : take(&at, "Ca")	  ? NODE_ADAPTER
						  : NODE_OTHER;

	if (kind == NODE_OTHER || !isblank((unsigned char)*at))
		return error_set(&reader->cause, "expected a line of ibnetdiscover's, found \"%.40s\"", word);
	return read_node(reader, at, kind);
}

static int read_lines(struct reader *reader, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		reader->line++;
		if (read_line(reader, line) == 0)
			continue;
		if (!text)
			text_append(reader->cause.text, sizeof(reader->cause.text), "; " CUT_SHORT);
		return -1;
	}
	return 0;
}

static int join(struct reader *reader, struct subnet_port *port)
{
	const struct subnet *subnet = reader->subnet;
	const struct far_end *far = &reader->far_ends[port - subnet->ports];
	struct subnet_node *node = subnet_find(subnet, far->guid);

	reader->line = far->line;
	if (!node)
		return error_set(&reader->cause,
				 "%s leads to 0x%016" PRIx64 ", which is not in the file; " CUT_SHORT,
				 subnet_name_end(port).text, far->guid);
	if (far->number > node->info.port_count)
		return error_set(&reader->cause, "%s has no port %u", node->name, far->number);
	port->peer = &node->ports[far->number];
	const struct far_end *back = &reader->far_ends[port->peer - subnet->ports];

	if (!back->line)
		return error_set(&reader->cause, "%s leads to %s, which has no line for that link; " CUT_SHORT,
				 subnet_name_end(port).text, subnet_name_end(port->peer).text);
	if (back == far)
		return error_set(&reader->cause, "%s leads to itself", subnet_name_end(port).text);
	if (back->guid != port->node->info.guid || back->number != port->number)
		return error_set(&reader->cause, "%s leads to %s, which leads elsewhere on line %u",
				 subnet_name_end(port).text, subnet_name_end(port->peer).text, back->line);
	return 0;
}

static int join_all(struct reader *reader)
{
	struct subnet *subnet = reader->subnet;
	bool any = false;

	for (unsigned i = 0; i < subnet->port_count; i++) {
		if (reader->far_ends[i].line && join(reader, &subnet->ports[i]) < 0)
			return -1;
		any |= reader->far_ends[i].line > 0;
	}
	if (!any)
		return error_set(&reader->cause, "there is no link; " CUT_SHORT);
	subnet_group_hosts(subnet);
	return 0;
}

int topology_parse(struct subnet *subnet, const char *path, char *text, size_t length, struct error *error)
{
	size_t size = SUBNET_MAX_PORTS * sizeof(struct far_end); /* of which only what gets filled takes memory */
	struct reader reader = { .subnet = subnet, .far_ends = allocated(child_share(size)) };
	char clean[sizeof(reader.cause.text)];
	bool good = lexer_unify(text, length, &reader.cause) == 0 && read_lines(&reader, text) == 0 &&
		    join_all(&reader) == 0;

	child_unshare(reader.far_ends, size);
	if (good)
		return 0;
	text_clean(clean, sizeof(clean), reader.cause.text);
	return error_set(error, "%s:%u: %s", path, MAX(reader.line, 1), clean);
}

int topology_read(struct subnet *subnet, const char *path, struct error *error)
{
	size_t length;
	char *text = file_read(path, (size_t)TOPOLOGY_MAX_MIB << 20, &length, error);

	if (!text && errno == EFBIG)
		return error_set(error, "%s:1: the file is larger than the limit of %d MiB", path,
				 TOPOLOGY_MAX_MIB);
	int result = text ? topology_parse(subnet, path, text, length, error) : -1;

	free(text);
	return result;
}
