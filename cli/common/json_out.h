/* Shorthands over json-c, in which what is not known is null. */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A new object that has our schema number. */
struct json_object *json_out_start(void);

/* Prints the object on one line, and frees it. */
void json_out_finish(struct json_object *object, FILE *out);

/* Null for NULL or empty text. */
void json_out_text(struct json_object *object, const char *key, const char *text);

/* Null for 0. */
void json_out_number(struct json_object *object, const char *key, int64_t number);
void json_out_gbps(struct json_object *object, const char *key, int64_t mbps);

/* Never null. */
void json_out_count(struct json_object *object, const char *key, int64_t count);
void json_out_flag(struct json_object *object, const char *key, bool flag);

/* To three places. */
void json_out_decimal(struct json_object *object, const char *key, double number);

/* An array of the words of a comma-separated list. */
void json_out_words(struct json_object *object, const char *key, const char *list);

/* Each adds an empty one, and returns it. */
struct json_object *json_out_object(struct json_object *object, const char *key);
struct json_object *json_out_array(struct json_object *object, const char *key);
struct json_object *json_out_item(struct json_object *array);

/* Adds the item's text, so that one object can serve for each item of a long array. */
void json_out_add_copy(struct json_object *array, struct json_object *item);
