/*
 * Finds the nodes' records in the output of srun, pdsh or cat. srun passes a task's output on in pieces of 1,024
 * bytes, so long lines arrive cut up and shuffled, and one node's head and another's tail can even be good JSON.
 * Pieces are joined by their labels, or else by the "node" members in them. One that cannot be placed is dropped.
 */
#include "cli/init/init.h"

#include <search.h>
#include <strings.h>

#include "cli/common/allocated.h"
#include "cli/view/wording.h"

#define RECORD_START "{\"schema\""
#define NODE_MEMBER "\"node\":\""
#define PIECE_SIZE 1024
#define MAX_RECORD_SIZE (2 << 20)
#define MAX_FALSE_STARTS 1000 /* each can cost a long parse */

struct span {
	const char *start;
	size_t length;
};

struct piece {
	struct span source; /* a label or a node's name; empty if it is not known */
	struct span bytes;
};

struct cutter {
	struct piece *pieces;
	size_t count;
	size_t open;	    /* lines without labels that have begun and not yet ended */
	struct span latest; /* the source of the last to begin */
	bool interleaved;   /* two have been open at once since none was */
	bool shuffled;	    /* that has happened at all */
};

static void keep(struct cutter *cutter, struct span source, struct span bytes)
{
	*ARRAY_APPEND(cutter->pieces, cutter->count) = (struct piece){ source, bytes };
}

static struct span node_named_in(struct span bytes)
{
	const char *member = memmem(bytes.start, bytes.length, NODE_MEMBER, strlen(NODE_MEMBER));
	const char *name = member ? member + strlen(NODE_MEMBER) : NULL;
	const char *quote = name ? memchr(name, '"', (size_t)(bytes.start + bytes.length - name)) : NULL;

	return quote ? (struct span){ name, (size_t)(quote - name) } : (struct span){ "", 0 };
}

static void take_piece(struct cutter *cutter, struct span bytes)
{
	struct span source = node_named_in(bytes);

	if (text_after(bytes.start, RECORD_START)) {
		cutter->interleaved = cutter->open++ > 0;
		cutter->shuffled |= cutter->interleaved;
		cutter->latest = source;
	}
	if (source.length > 0 || !cutter->interleaved)
		keep(cutter, cutter->interleaved ? source : cutter->latest, bytes);
}

/* Every piece but a line's last is full, so the cuts can be found again. */
static void take_line(struct cutter *cutter, struct span line)
{
	size_t label = strcspn(line.start, ":\"{\n");

	if (label > 0 && label + 2 <= line.length && text_after(line.start + label, ": ")) {
		keep(cutter, (struct span){ line.start, label + 1 },
		     (struct span){ line.start + label + 2, line.length - label - 2 });
	} else if (cutter->open == 0 && !text_after(line.start, RECORD_START)) {
		keep(cutter, (struct span){ "", 0 }, line);
	} else {
		for (size_t at = 0; at < line.length; at += PIECE_SIZE)
			take_piece(cutter, (struct span){ line.start + at, MIN(PIECE_SIZE, line.length - at) });
		cutter->open--;
	}
}

static int compare_sources(const struct piece *a, const struct piece *b)
{
	if (a->source.length != b->source.length)
		return COMPARE(a->source.length, b->source.length);
	return memcmp(a->source.start, b->source.start, a->source.length);
}

static int compare_pieces(const void *one, const void *other)
{
	const struct piece *a = one, *b = other;
	int order = compare_sources(a, b);

	return order ? order : COMPARE(a->bytes.start, b->bytes.start);
}

/* A line ends with its last port's "node" member. A cut inside that leaves a piece which names no node. */
static void restore_end(const struct piece *last, FILE *out)
{
	const char *stop = last->bytes.start + last->bytes.length;
	char end[NODE_NAME_SIZE + 16];

	text_format(end, sizeof(end), "," NODE_MEMBER "%.*s\"}]}", (int)last->source.length, last->source.start);
	if (last->bytes.length != PIECE_SIZE ||
	    !memmem(last->bytes.start, PIECE_SIZE, end, strlen(end) - strlen("]}")))
		return;
	for (size_t have = strlen(end); have > 0; have--) {
		if (memcmp(stop - have, end, have) == 0) {
			fputs(end + have, out);
			return;
		}
	}
}

/* Writes a line for each source. */
static void join(struct cutter *cutter, const char *input, size_t length, FILE *out)
{
	for (const char *line = input, *end; line < input + length; line = end + 1) {
		end = memchr(line, '\n', (size_t)(input + length - line));
		end = end ? end : input + length;
		size_t size = (size_t)(end - line);

		while (size > 0 && line[size - 1] == '\r')
			size--;
		if (size > 0 || cutter->open > 0)
			take_line(cutter, (struct span){ line, size });
	}
	ARRAY_SORT(cutter->pieces, cutter->count, compare_pieces);
	for (size_t i = 0; i < cutter->count; i++) {
		const struct piece *piece = &cutter->pieces[i], *next = i + 1 < cutter->count ? piece + 1 : NULL;
		bool is_last = !next || compare_sources(piece, next) != 0;

		fwrite(piece->bytes.start, 1, piece->bytes.length, out);
		if (cutter->shuffled && (is_last || text_after(next->bytes.start, RECORD_START)))
			restore_end(piece, out);
		if (is_last)
			fputc('\n', out);
	}
}

static int compare_names(const void *one, const void *other)
{
	return strcasecmp(((const struct init_node *)one)->name, ((const struct init_node *)other)->name);
}

/* srun runs as many tasks on a node as it is told to, and a file may be appended to. The last record counts. */
static int add_node(struct node_set *all, void **by_name, struct init_node *node, struct error *error)
{
	struct init_node **found = allocated(tsearch(node, by_name, compare_names));

	if (*found != node) {
		struct init_node earlier = **found;

		**found = *node;
		*node = earlier;
		init_node_free(node);
		return 0;
	}
	all->nodes[all->count++] = node;
	if (all->count > NODE_LIST_MAX_NAMES)
		return error_set(error, "the input has more than the limit of %d nodes", NODE_LIST_MAX_NAMES);
	return 0;
}

static void keep_node(void *node)
{
}

static int take_records(const char *at, const char *end, struct node_set *all, size_t *damaged, struct error *error)
{
	struct json_tokener *tokener = allocated(json_tokener_new());
	int result = 0;
	size_t false_starts = 0;
	void *by_name = NULL;

	while (result == 0 && (at = memchr(at, '{', (size_t)(end - at)))) {
		json_tokener_reset(tokener);
		struct json_object *record =
			json_tokener_parse_ex(tokener, at, (int)MIN(end - at, MAX_RECORD_SIZE));
		struct json_object *schema = json_object_object_get(record, "schema");
		struct init_node *node = json_object_get_int(schema) == 1 ? init_node_read(record) : NULL;

		if (node)
			result = add_node(all, &by_name, node, error);
		else if (schema || text_after(at, RECORD_START))
			++*damaged;
		if (!record && ++false_starts > MAX_FALSE_STARTS)
			result = error_set(error, "the input is not the output of \"ib-check --json\"");
		at += record ? (size_t)tokener->char_offset : 1;
		json_object_put(record);
	}
	tdestroy(by_name, keep_node);
	json_tokener_free(tokener);
	return result;
}

int init_input_read(const char *text, size_t length, struct node_set *all, size_t *damaged, struct error *error)
{
	struct cutter cutter = { 0 };
	char *joined = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&joined, &size));

	all->nodes = allocated(calloc(NODE_LIST_MAX_NAMES + 1, sizeof(struct init_node *)));
	join(&cutter, text, length, out);
	free(cutter.pieces);
	allocated_close(out, &joined);
	int result = take_records(joined, joined + size, all, damaged, error);

	free(joined);
	if (cutter.shuffled && *damaged > 0)
		return error_set(
			error, "the nodes' lines came cut up and mixed; run srun with -l, which labels the pieces");
	if (result == 0 && all->count == 0)
		return error_set(error, "the input has no whole line from \"ib-check --json\"");
	return result;
}
