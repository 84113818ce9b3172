#include "cli/init/inventory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/init/input.h"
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
static void drop_repeats(struct inventory *inventory)
{
	struct profile *nodes = inventory->nodes;
	size_t kept = 0;

	if (inventory->count > 0)
		qsort(nodes, inventory->count, sizeof(*nodes), compare_arrivals);
	for (size_t i = 0; i < inventory->count; i++) {
		if (i + 1 < inventory->count && strcasecmp(nodes[i].name, nodes[i + 1].name) == 0)
			profile_free(&nodes[i]);
		else
			nodes[kept++] = nodes[i];
	}
	inventory->count = kept;
}

static int settle(struct inventory *inventory, struct error *error)
{
	drop_repeats(inventory);
	return inventory->count > INVENTORY_MAX_NODES
		       ? error_set(error, "the input has more than the limit of %d nodes", INVENTORY_MAX_NODES)
		       : 0;
}

static int make_room(struct inventory *inventory, struct error *error)
{
	if (inventory->count < inventory->room)
		return 0;
	if (settle(inventory, error) < 0)
		return -1;
	size_t room = 2 * inventory->count + 64;
	struct profile *larger = reallocarray(inventory->nodes, room, sizeof(*larger));

	if (!larger)
		return error_set(error, "out of memory");
	inventory->nodes = larger;
	inventory->room = room;
	return 0;
}

static int take_record(struct inventory *inventory, struct json_object *record, size_t arrival, struct error *error)
{
	struct json_object *schema = json_object_object_get(record, "schema");

	if (!schema)
		return 0;
	if (make_room(inventory, error) < 0)
		return -1;
	if (json_object_get_int(schema) == 1 && profile_read(&inventory->nodes[inventory->count], record) == 0)
		inventory->nodes[inventory->count++].arrival = arrival;
	else
		inventory->damaged++;
	return 0;
}

static int take_records(struct inventory *inventory, const struct joined *input, struct error *error)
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
			result = take_record(inventory, record, (size_t)(at - input->text), error);
		else if (++false_starts > MAX_FALSE_STARTS)
			result = error_set(error, "the input is not the output of \"ib-check --json\"");
		inventory->damaged += !record && text_after(at, RECORD_START);
		at += record ? (size_t)tokener->char_offset : 1;
		json_object_put(record);
	}
	json_tokener_free(tokener);
	return result;
}

int inventory_read(struct inventory *inventory, const char *text, size_t length, struct error *error)
{
	struct joined input;
	int result;

	*inventory = (struct inventory){ 0 };
	if (srun_output_join(text, length, &input) < 0)
		result = error_set(error, "out of memory");
	else
		result = take_records(inventory, &input, error);
	free(input.text);
	if (input.shuffled && inventory->damaged > 0)
		return error_set(
			error, "the nodes' lines came cut up and mixed; run srun with -l, which labels the pieces");
	if (result < 0 || settle(inventory, error) < 0)
		return -1;
	return inventory->count > 0 ? 0 : error_set(error, "the input has no whole line from \"ib-check --json\"");
}

void inventory_free(struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->count; i++)
		profile_free(&inventory->nodes[i]);
	free(inventory->nodes);
}
