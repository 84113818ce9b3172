#pragma once

/* Why a call failed, in words for an admin. Library code fills it in; only a program's edge prints it. */
struct error {
	char text[512];
};

/* The argument for a call whose error nobody reads. */
#define IGNORED (&(struct error){ "" })

/* Sets the text and returns -1, so that a failing function can end with `return error_set(...)`. */
int error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets "cannot ACTION "OBJECT": " and errno's message. Returns -1 and leaves errno as it was. */
int error_system(struct error *error, const char *action, const char *object);
