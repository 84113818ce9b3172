#include "report/json_out.h"

#include "util/text.h"

#define SCHEMA 1

struct json_object *json_out_start(void)
{
	struct json_object *object = json_object_new_object();

	json_out_number(object, "schema", SCHEMA);
	return object;
}

void json_out_finish(struct json_object *object, FILE *out)
{
	fprintf(out, "%s\n", json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

void json_out_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text && text[0] ? json_object_new_string(text) : NULL);
}

void json_out_number(struct json_object *object, const char *key, int64_t number)
{
	json_object_object_add(object, key, number ? json_object_new_int64(number) : NULL);
}

void json_out_gbps(struct json_object *object, const char *key, int64_t mbps)
{
	double gbps = (double)mbps / 1000;
	struct phrase digits;

	text_format(digits.text, sizeof(digits.text), "%g", gbps);
	json_object_object_add(object, key, mbps ? json_object_new_double_s(gbps, digits.text) : NULL);
}

void json_out_count(struct json_object *object, const char *key, int64_t count)
{
	json_object_object_add(object, key, json_object_new_int64(count));
}

void json_out_flag(struct json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, json_object_new_boolean(flag));
}

struct json_object *json_out_object(struct json_object *object, const char *key)
{
	struct json_object *inner = json_object_new_object();

	json_object_object_add(object, key, inner);
	return inner;
}

struct json_object *json_out_array(struct json_object *object, const char *key)
{
	struct json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

struct json_object *json_out_item(struct json_object *array)
{
	struct json_object *item = json_object_new_object();

	json_object_array_add(array, item);
	return item;
}
