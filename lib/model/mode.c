#include "model/mode.h"

#include <string.h>
#include <strings.h>

#include "util/macros.h"
#include "util/text.h"

#define SPELLINGS(name)                                                                                            \
	{                                                                                                          \
		{ name, name ",verbose" },                                                                         \
		{                                                                                                  \
			name ",requeue", name ",requeue,verbose"                                                   \
		}                                                                                                  \
	}

static const char *const names[][2][2] = {
	[MODE_AUTO] = SPELLINGS("auto"),
	[MODE_OFF] = SPELLINGS("off"),
	[MODE_STRICT] = SPELLINGS("strict"),
};

static bool parse_words(char *words, struct mode *mode)
{
	bool named = false, asks_requeue = false;

	for (const char *word; (word = strsep(&words, ","));) {
		size_t kind = 0;

		while (kind < ARRAY_SIZE(names) && strcasecmp(word, names[kind][0][0]) != 0)
			kind++;
		if (strcasecmp(word, "verbose") == 0) {
			mode->verbose = true;
		} else if (strcasecmp(word, "requeue") == 0) {
			asks_requeue = true;
		} else if (kind < ARRAY_SIZE(names) && !named) {
			mode->kind = (enum mode_kind)kind;
			named = true;
		} else {
			return false;
		}
	}

	/* Over a default of `off`, a job that asks for restarts asks for the checks that they need. */
	if (asks_requeue && mode->kind == MODE_OFF) {
		mode->kind = MODE_AUTO;
		if (named)
			return false;
	}
	mode->requeue = (mode->requeue || asks_requeue) && mode->kind != MODE_OFF;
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
	return error_set(error,
			 "\"%s\" is not a mode: use auto, strict or off; add \",requeue\" to the first two, or "
			 "\",verbose\" to any",
			 words);
}

static const char *value_of(const char *argument, const char *key)
{
	return strncasecmp(argument, key, strlen(key)) == 0 ? argument + strlen(key) : NULL;
}

int mode_parse_argument(const char *argument, struct plugin_arguments *arguments, struct error *error)
{
	const char *mode = value_of(argument, "default="), *hold = value_of(argument, "hold=");

	if (mode)
		return mode_parse(mode, &arguments->mode, error);
	if (!hold)
		return error_set(error, "unknown argument \"%s\"; expected default=MODE or hold=DURATION",
				 argument);
	if (text_duration(hold) < 0)
		return error_set(error, "\"%s\" is not a duration, such as 90s or 5m", hold);
	arguments->hold = text_duration(hold);
	return 0;
}

const char *mode_name(struct mode mode)
{
	return names[mode.kind][mode.requeue][mode.verbose];
}
