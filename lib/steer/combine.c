#include "steer/combine.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define SET_IN_FILE "one of the library's files sets it"

static bool has_conflict(const struct choices *choices, enum variable variable)
{
	for_each_conflict(conflict)
		if (conflict->with == variable && choices->environment &&
		    text_variable(choices->environment, conflict->name))
			return true;
	return choices->files->has_conflict[variable];
}

/* Adds their items that our list lacks. Repeats among theirs are kept, as finding those in a long list is slow. */
static void merge(struct variables *variables, enum variable variable, const char *theirs)
{
	const char *ours = variables->values[variable];
	size_t used = strlen(ours), size = used + strlen(theirs) + 2;
	char *merged = malloc(size);

	if (merged)
		text_copy(merged, size, ours);
	for (size_t length; merged && *(theirs += strspn(theirs, ",")); theirs += length) {
		length = strcspn(theirs, ",");
		if (!text_list_has(ours + (*ours == '^'), theirs, length)) {
			text_format(merged + used, size - used, ",%.*s", (int)length, theirs);
			used += length + 1;
		}
	}
	free(variables->values[variable]);
	variables->values[variable] = merged;
}

static bool is_plain(const char *value)
{
	for (; *value; value++)
		if (*value <= ' ' || *value > '~')
			return false;
	return true;
}

/* Their value wins, but two exclude lists are merged, and our transport stays unless their list excludes it. */
static void combine_with(struct variables *variables, enum variable variable, const char *theirs)
{
	const char *ours = variables->values[variable];
	bool they_exclude = *theirs == '^' && variable_table[variable].purpose != PURPOSE_PORTS;

	if (is_plain(theirs) && (variable == VAR_OPENIB_EXCLUDE || (they_exclude && *ours == '^')))
		merge(variables, variable, theirs + they_exclude);
	else if (variable_table[variable].purpose != PURPOSE_TRANSPORT || !they_exclude ||
		 text_list_has(theirs + 1, ours, strlen(ours)))
		variable_set(variables, variable, NULL);
}

static const char *reason_to_yield(const struct choices *choices, enum variable variable)
{
	if (choices->environment && text_variable(choices->environment, variable_table[variable].name))
		return "the job has set its own";
	if (choices->script.assigns[variable])
		return "the job's script or container sets its own";
	if (choices->script.sets_conflict[variable] && choices->doubt && choices->doubt[0])
		return choices->doubt;
	if (choices->script.sets_conflict[variable] || has_conflict(choices, variable))
		return "the job has a setting that conflicts with it";
	return choices->files->final[variable] ? SET_IN_FILE : NULL;
}

const char *combine_variable(struct variables *variables, enum variable variable, const struct choices *choices)
{
	const char *theirs = choices->files->variables.values[variable];

	if (!variables->values[variable])
		return NULL;
	const char *reason = reason_to_yield(choices, variable);

	if (reason)
		variable_set(variables, variable, NULL);
	else if (theirs)
		combine_with(variables, variable, theirs);
	return reason || variables->values[variable] ? reason : SET_IN_FILE;
}

const char *combine_their_value(const struct choices *user, const struct settings *site, enum variable variable)
{
	const char *value = text_variable(user->environment, variable_table[variable].name);

	if (!value && user->files)
		value = user->files->variables.values[variable];
	return value || !site ? value : site->variables.values[variable];
}
