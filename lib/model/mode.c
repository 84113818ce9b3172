#include "model/mode.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"

#define LONGEST_HANG (7 * DAY)

static const char *const names[] = { [MODE_AUTO] = "auto", [MODE_OFF] = "off", [MODE_STRICT] = "strict" };

static const char *value_of(const char *argument, const char *key)
{
	return strncasecmp(argument, key, strlen(key)) == 0 ? argument + strlen(key) : NULL;
}

/* It needs a unit, because Slurm's own options take a bare number for minutes, and our config for seconds. */
static bool parse_hang(const char *text, int64_t *hang)
{
	*hang = text_duration(text);
	return *hang >= SECOND && *hang <= LONGEST_HANG && isalpha((unsigned char)text[strlen(text) - 1]);
}

static bool parse_words(char *words, struct mode *mode)
{
	bool named = false, asks_requeue = false;

	for (const char *word; (word = strsep(&words, ","));) {
		const char *hang = value_of(word, "hang=");
		size_t kind = 0;

		while (kind < ARRAY_SIZE(names) && strcasecmp(word, names[kind]) != 0)
			kind++;
		if (strcasecmp(word, "verbose") == 0) {
			mode->verbose = true;
		} else if (strcasecmp(word, "requeue") == 0 || (hang && parse_hang(hang, &mode->hang))) {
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
	char words[MODE_SIZE];

	text = text ? text : "";
	if (text_copy(words, sizeof(words), text) && parse_words(words, &parsed)) {
		*mode = parsed;
		return 0;
	}
	text_clean(words, sizeof(words), text);
	return error_set(error,
			 "\"%s\" is not a mode: use auto, strict or off; add \",requeue\" or \",requeue,hang=10m\" "
			 "(1s to 7d, with a unit) to the first two, or \",verbose\" to any",
			 words);
}

int mode_parse_argument(const char *argument, struct plugin_arguments *arguments, struct error *error)
{
	const char *mode = value_of(argument, "default="), *hold = value_of(argument, "hold=");

	if (mode && strcasestr(mode, "hang="))
		return error_set(error,
				 "hang= cannot be a default, as only a job's user knows how long it may be silent");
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
	return names[mode.kind];
}

struct phrase mode_spelling(struct mode mode)
{
	struct phrase spelling = text_phrase("%s%s%s", mode_name(mode), mode.requeue ? ",requeue" : "",
					     mode.verbose ? ",verbose" : "");

	if (mode.hang)
		text_append(spelling.text, sizeof(spelling.text), ",hang=%" PRId64 "s", mode.hang / SECOND);
	return spelling;
}
