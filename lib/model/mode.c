#include "model/mode.h"

#include <string.h>
#include <strings.h>

#include "util/macros.h"
#include "util/text.h"

#define DEFAULT_ARGUMENT "default="

static const char *const names[][2] = {
	[MODE_AUTO] = { "auto", "auto,verbose" },
	[MODE_OFF] = { "off", "off,verbose" },
	[MODE_STRICT] = { "strict", "strict,verbose" },
};

static bool parse_words(char *words, struct mode *mode)
{
	bool named = false;

	for (const char *word; (word = strsep(&words, ","));) {
		size_t kind = 0;

		if (strcasecmp(word, "verbose") == 0) {
			mode->verbose = true;
			continue;
		}
		while (kind < ARRAY_SIZE(names) && strcasecmp(word, names[kind][0]) != 0)
			kind++;
		if (kind == ARRAY_SIZE(names) || named)
			return false;
		mode->kind = (enum mode_kind)kind;
		named = true;
	}
	return true;
}

int mode_parse(const char *text, struct mode *mode, struct error *error)
{
	struct mode parsed = *mode;
	char words[40];

	text = text ? text : "";
	if (text_copy(words, sizeof(words), text) && parse_words(words, &parsed)) {
		*mode = parsed;
		return 0;
	}
	text_clean(words, sizeof(words), text);
	return error_set(error, "\"%s\" is not a mode: use auto, strict or off, with \",verbose\" if you like",
			 words);
}

int mode_parse_argument(const char *argument, struct mode *mode, struct error *error)
{
	size_t length = strlen(DEFAULT_ARGUMENT);

	if (strncasecmp(argument, DEFAULT_ARGUMENT, length) != 0)
		return error_set(error, "unknown argument \"%s\"; expected " DEFAULT_ARGUMENT "MODE", argument);
	return mode_parse(argument + length, mode, error);
}

const char *mode_name(struct mode mode)
{
	return names[mode.kind][mode.verbose];
}
