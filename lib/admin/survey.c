#include "admin/survey.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "admin/splice.h"
#include "util/macros.h"

/* Each false start can cost a long parse. */
#define MAX_FALSE_STARTS 1000
#define MAX_RECORD_SIZE (2 << 20)

static int compare_arrivals(const void *one, const void *other)
{
	const struct profile *a = one, *b = other;
	int order = strcasecmp(a->name, b->name);

	return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* srun runs as many tasks on a node as it is told to, and a file may be appended to. The last record counts. */
static void drop_repeats(struct survey *survey)
{
	struct profile *nodes = survey->nodes;
	size_t kept = 0;

	if (survey->count > 0)
		qsort(nodes, survey->count, sizeof(*nodes), compare_arrivals);
	for (size_t i = 0; i < survey->count; i++) {
		if (i + 1 < survey->count && strcasecmp(nodes[i].name, nodes[i + 1].name) == 0)
			free(nodes[i].rails);
		else
			nodes[kept++] = nodes[i];
	}
	survey->count = kept;
}

static int settle(struct survey *survey, struct error *error)
{
	drop_repeats(survey);
	return survey->count > SURVEY_MAX_NODES
		       ? error_set(error, "the input has more than the limit of %d nodes", SURVEY_MAX_NODES)
		       : 0;
}

static int make_room(struct survey *survey, struct error *error)
{
	if (survey->count < survey->room)
		return 0;
	if (settle(survey, error) < 0)
		return -1;
	size_t room = 2 * survey->count + 64;
	struct profile *larger = reallocarray(survey->nodes, room, sizeof(*larger));

	if (!larger)
		return error_set(error, "out of memory");
	survey->nodes = larger;
	survey->room = room;
	return 0;
}

static int take_record(struct survey *survey, struct json_object *record, size_t arrival, struct error *error)
{
	struct json_object *schema = json_object_object_get(record, "schema");

	if (!schema)
		return 0;
	if (make_room(survey, error) < 0)
		return -1;
	if (json_object_get_int(schema) == 1 && profile_read(&survey->nodes[survey->count], record) == 0)
		survey->nodes[survey->count++].arrival = arrival;
	else
		survey->damaged++;
	return 0;
}

static int take_records(struct survey *survey, const struct spliced *input, struct error *error)
{
	const char *end = input->text + input->length;
	struct json_tokener *tokener = json_tokener_new();
	size_t false_starts = 0;
	int result = 0;

	if (!tokener)
		return error_set(error, "out of memory");
	for (const char *at = input->text; result == 0 && (at = memchr(at, '{', (size_t)(end - at)));) {
		json_tokener_reset(tokener);
		struct json_object *record =
			json_tokener_parse_ex(tokener, at, (int)MIN(end - at, MAX_RECORD_SIZE));

		if (record)
			result = take_record(survey, record, (size_t)(at - input->text), error);
		else if (++false_starts > MAX_FALSE_STARTS)
			result = error_set(error, "the input is not the output of \"ib-check --json\"");
		survey->damaged += !record && text_after(at, RECORD_START);
		at += record ? (size_t)tokener->char_offset : 1;
		json_object_put(record);
	}
	json_tokener_free(tokener);
	return result;
}

int survey_read(struct survey *survey, const char *text, size_t length, struct error *error)
{
	struct spliced input;
	int result;

	*survey = (struct survey){ 0 };
	if (splice_pieces(text, length, &input) < 0)
		result = error_set(error, "out of memory");
	else
		result = take_records(survey, &input, error);
	free(input.text);
	if (input.shuffled && survey->damaged > 0)
		return error_set(
			error, "the nodes' lines came cut up and mixed; run srun with -l, which labels the pieces");
	if (result < 0 || settle(survey, error) < 0)
		return -1;
	return survey->count > 0 ? 0 : error_set(error, "the input has no whole line from \"ib-check --json\"");
}

void survey_free(struct survey *survey)
{
	for (size_t i = 0; i < survey->count; i++)
		free(survey->nodes[i].rails);
	free(survey->nodes);
}
