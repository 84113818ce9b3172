#include "cli/common/json_out.h"

#include <string.h>

#include "cli/common/allocated.h"
#include "util/text.h"

#define SCHEMA 1
#define STYLE JSON_C_TO_STRING_NOSLASHESCAPE

/* It lasts as long as the object. */
static const char *text_of(struct json_object *object)
{
	return allocated((char *)json_object_to_json_string_ext(object, STYLE));
}

struct json_object *json_out_start(void)
{
	struct json_object *object = allocated(json_object_new_object());

	json_out_number(object, "schema", SCHEMA);
	return object;
}

void json_out_finish(struct json_object *object, FILE *out)
{
	fprintf(out, "%s\n", text_of(object));
	json_object_put(object);
}

void json_out_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text && text[0] ? allocated(json_object_new_string(text)) : NULL);
}

void json_out_number(struct json_object *object, const char *key, int64_t number)
{
	json_object_object_add(object, key, number ? allocated(json_object_new_int64(number)) : NULL);
}

void json_out_gbps(struct json_object *object, const char *key, int64_t mbps)
{
	double gbps = (double)mbps / 1000;

	json_object_object_add(
		object, key, mbps ? allocated(json_object_new_double_s(gbps, text_phrase("%g", gbps).text)) : NULL);
}

void json_out_count(struct json_object *object, const char *key, int64_t count)
{
	json_object_object_add(object, key, allocated(json_object_new_int64(count)));
}

void json_out_flag(struct json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, allocated(json_object_new_boolean(flag)));
}

void json_out_decimal(struct json_object *object, const char *key, double number)
{
	json_object_object_add(object, key,
			       allocated(json_object_new_double_s(number, text_phrase("%.3f", number).text)));
}

void json_out_words(struct json_object *object, const char *key, const char *list)
{
	struct json_object *array = json_out_array(object, key);

	for (size_t length; *(list += strspn(list, ",")); list += length) {
		length = strcspn(list, ",");
		json_object_array_add(array, allocated(json_object_new_string_len(list, (int)length)));
	}
}

struct json_object *json_out_object(struct json_object *object, const char *key)
{
	struct json_object *inner = allocated(json_object_new_object());

	json_object_object_add(object, key, inner);
	return inner;
}

struct json_object *json_out_array(struct json_object *object, const char *key)
{
	struct json_object *array = allocated(json_object_new_array());

	json_object_object_add(object, key, array);
	return array;
}

struct json_object *json_out_item(struct json_object *array)
{
	struct json_object *item = allocated(json_object_new_object());

	json_object_array_add(array, item);
	return item;
}

void json_out_add_copy(struct json_object *array, struct json_object *item)
{
	struct json_object *copy = allocated(json_object_new_boolean(false));
	char *text = allocated(strdup(text_of(item)));

	json_object_set_serializer(copy, json_object_userdata_to_json_string, text, json_object_free_userdata);
	json_object_array_add(array, copy);
}
