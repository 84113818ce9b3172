#include "steer/combine.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

static bool has_conflict(const struct choices *choices, enum variable variable)
{
	for (const struct conflict *rival = variable_conflicts; choices->environment && rival->name; rival++)
		if (rival->of == variable && text_variable(choices->environment, rival->name))
			return true;
	return choices->files->has_conflict[variable] || choices->script.sets_conflict[variable];
}

/* Their items are looked for in our list alone, so that the time grows no faster than theirs does. */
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

/* Lists of what to leave out add up. A chosen transport stands beside such a list, unless it is on it. */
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

void combine_variable(struct variables *variables, enum variable variable, const struct choices *choices)
{
	const char *theirs = choices->files->variables.values[variable];

	if (!variables->values[variable])
		return;
	if ((choices->environment && text_variable(choices->environment, variable_table[variable].name)) ||
	    has_conflict(choices, variable) || choices->files->final[variable])
		variable_set(variables, variable, NULL);
	else if (theirs)
		combine_with(variables, variable, theirs);
}

const char *combine_their_value(const struct choices *user, const struct settings *site, enum variable variable)
{
	const char *value = text_variable(user->environment, variable_table[variable].name);

	if (!value && user->files)
		value = user->files->variables.values[variable];
	return value || !site ? value : site->variables.values[variable];
}
