#include "cli/init/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/record.h"
#include "util/array.h"
#include "util/macros.h"

#define PIECE_SIZE 1024
#define NODE_MEMBER "\"node\":\""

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
	bool shuffled, failed;
};

static void keep(struct cutter *cutter, struct span source, struct span bytes)
{
	struct piece *piece = ARRAY_ADD(cutter->pieces, cutter->count);

	cutter->failed |= !piece;
	if (piece)
		*piece = (struct piece){ source, bytes };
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
		return a->source.length < b->source.length ? -1 : 1;
	return memcmp(a->source.start, b->source.start, a->source.length);
}

static int compare_pieces(const void *one, const void *other)
{
	const struct piece *a = one, *b = other;
	int order = compare_sources(a, b);

	return order ? order : (a->bytes.start > b->bytes.start) - (a->bytes.start < b->bytes.start);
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

static void join(const struct cutter *cutter, FILE *out)
{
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

int srun_output_join(const char *input, size_t length, struct joined *joined)
{
	struct cutter cutter = { 0 };

	for (const char *line = input, *end; line < input + length; line = end + 1) {
		end = memchr(line, '\n', (size_t)(input + length - line));
		end = end ? end : input + length;
		size_t size = (size_t)(end - line);

		while (size > 0 && line[size - 1] == '\r')
			size--;
		if (size > 0 || cutter.open > 0)
			take_line(&cutter, (struct span){ line, size });
	}
	*joined = (struct joined){ .shuffled = cutter.shuffled };
	FILE *out = cutter.failed ? NULL : open_memstream(&joined->text, &joined->length);

	if (out && cutter.count > 0) {
		qsort(cutter.pieces, cutter.count, sizeof(*cutter.pieces), compare_pieces);
		join(&cutter, out);
	}
	free(cutter.pieces);
	return out && fclose(out) == 0 ? 0 : -1;
}
