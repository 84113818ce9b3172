#include "steer/combine.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "util/text.h"

static struct setting find(const struct surroundings *surroundings, enum variable variable)
{
	const struct variable_info *info = &variable_table[variable];

	return surroundings->find(surroundings->environment, info->library, info->name);
}

/* A command that names the parameter will set it once it runs, with an export or with --mca. */
static bool has_parameter(const struct surroundings *surroundings, const char *name)
{
	if ((surroundings->environment && text_variable(surroundings->environment, name)) ||
	    (surroundings->command && strstr(surroundings->command, text_after(name, OMPI_PREFIX))))
		return true;
	char *value = surroundings->find(surroundings->environment, LIBRARY_OPEN_MPI, name).value;
	bool found = value != NULL;

	free(value);
	return found;
}

/* Beside any of these, even an empty one, an exclude list aborts MPI_Init or silently drops openib. */
static bool has_rival_list(const struct surroundings *surroundings)
{
	static const char *const rivals[] = {
		OMPI_PREFIX "btl_openib_if_include",
		OMPI_PREFIX "btl_openib_ipaddr_include",
		OMPI_PREFIX "btl_openib_ipaddr_exclude",
	};

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++)
		if (has_parameter(surroundings, rivals[i]))
			return true;
	return false;
}

static void merge(struct variables *variables, enum variable variable, const char *theirs)
{
	const char *ours = variables->values[variable];
	size_t size = strlen(ours) + strlen(theirs) + 2;
	char *merged = malloc(size);

	if (merged)
		text_copy(merged, size, ours);
	for (size_t length; merged && *(theirs += strspn(theirs, ",")); theirs += length) {
		length = strcspn(theirs, ",");
		if (!text_list_has(merged + (*merged == '^'), theirs, length))
			text_append(merged, size, ",%.*s", (int)length, theirs);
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
	bool they_exclude = *theirs == '^' && variable != VAR_NCCL_HCA;

	if (is_plain(theirs) && (variable == VAR_OPENIB_EXCLUDE || (they_exclude && *ours == '^')))
		merge(variables, variable, theirs + they_exclude);
	else if (variable_table[variable].purpose != PURPOSE_TRANSPORT || !they_exclude ||
		 text_list_has(theirs + 1, ours, strlen(ours)))
		variable_set(variables, variable, NULL);
}

void combine_variable(struct variables *variables, enum variable variable, const struct surroundings *surroundings)
{
	if (!variables->values[variable])
		return;
	if ((surroundings->environment &&
	     text_variable(surroundings->environment, variable_table[variable].name)) ||
	    (variable == VAR_OPENIB_EXCLUDE && has_rival_list(surroundings))) {
		variable_set(variables, variable, NULL);
		return;
	}
	struct setting theirs = find(surroundings, variable);
	if (theirs.final)
		variable_set(variables, variable, NULL);
	else if (theirs.value)
		combine_with(variables, variable, theirs.value);
	free(theirs.value);
}

void combine_forced(struct variables *variables, enum variable variable, const struct surroundings *surroundings)
{
	if (!variables->values[variable])
		return;
	struct setting theirs = find(surroundings, variable);
	if (theirs.final)
		variable_set(variables, variable, NULL);
	free(theirs.value);
}
