#include "settings/answer.h"

#include <string.h>

#include "util/text.h"

static void write_settings(struct settings_answer *answer, const struct settings *settings)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		const char *value = settings->variables.values[variable];

		answer->is_set[variable] = value != NULL;
		answer->final[variable] = settings->final[variable];
		answer->has_conflict[variable] = settings->has_conflict[variable];
		if (value)
			memcpy(answer->values[variable], value, strnlen(value, SETTINGS_VALUE_LIMIT));
	}
	answer->has_nccl_plugin = settings->has_nccl_plugin;
}

void answer_write(struct answer *answer, const struct job_files *files)
{
	write_settings(&answer->site, &files->site);
	write_settings(&answer->user, &files->user);
	memcpy(answer->script, &files->script, sizeof(answer->script));
	answer->succeeded = true;
}

static void read_settings(const struct settings_answer *answer, struct settings *settings)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		if (answer->is_set[variable])
			settings->variables.values[variable] =
				strndup(answer->values[variable], SETTINGS_VALUE_LIMIT);
		settings->final[variable] = answer->final[variable];
		settings->has_conflict[variable] = answer->has_conflict[variable];
	}
	settings->has_nccl_plugin = answer->has_nccl_plugin;
}

void answer_read(const struct answer *answer, struct job_files *files)
{
	bool flags[sizeof(answer->script)];

	read_settings(&answer->site, &files->site);
	read_settings(&answer->user, &files->user);
	for (size_t i = 0; i < sizeof(flags); i++)
		flags[i] = answer->script[i];
	memcpy(&files->script, flags, sizeof(flags));
}

void answer_read_error(const struct answer *answer, struct error *error)
{
	struct error theirs = answer->error;

	theirs.text[sizeof(theirs.text) - 1] = '\0';
	text_clean(error->text, sizeof(error->text), theirs.text);
}
