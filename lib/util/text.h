/* Text in fixed buffers. Every function cuts at the buffer's end and leaves it terminated. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These three return false if the text had to be cut. */
bool text_copy(char *buffer, size_t size, const char *text);
bool text_format(char *buffer, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool text_append(char *buffer, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));

/*
 * Copies bytes from a user, a device or the fabric as one line of printable ASCII, writing any other byte as \xNN.
 * Text is cleaned once, where it enters, so that reasons, logs and files can take it as it is.
 */
void text_clean(char *buffer, size_t size, const char *bytes);

/* Formats, and cleans the result. */
void text_format_clean(char *buffer, size_t size, const char *format, va_list args)
	__attribute__((format(printf, 3, 0)));

/* Returns what follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* The value of a variable in an environment such as `environ`, or NULL. */
const char *text_variable(char *const environment[], const char *name);

/* Whether a comma-separated list has this item, given with its length. */
bool text_list_has(const char *list, const char *item, size_t length);

/* Reads a whole string of digits in the given base. Returns -1 for anything else, or for a number too large. */
int64_t text_number(const char *text, int base);

/* Reads one of Slurm's ids or counts. Returns 0 for anything else, and for NULL. */
uint32_t text_id(const char *text);

/* Reads "100" or "2.5" as thousandths, with *rest at what follows. Returns -1 if no such number starts the text. */
int64_t text_thousandths(const char *text, const char **rest);

/* Reads "500ms", "5s", "10m", "1.5h" or "1d" as milliseconds; a bare number is seconds. Returns -1 otherwise. */
int64_t text_duration(const char *text);

/* A short text by value, for use as an argument: printf("%s", text_span(ms).text). */
struct phrase {
	char text[48];
};

struct phrase text_phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A length of time in its largest sensible unit: "45s", "12m", "3h". */
struct phrase text_span(int64_t ms);

/* Adds bytes to an FNV-1a hash. It tells whether something has changed, and is no defence against forgery. */
#define HASH_START UINT32_C(2166136261)
uint32_t text_hash(uint32_t hash, const void *bytes, size_t size);
