#include "cli/pingpong/task.h"

#include <fnmatch.h>
#include <unistd.h>

#include "settings/job_files.h"

#define BLANKS " \t\r\n"

static bool is_port_list(enum variable variable)
{
	return variable == VAR_UCX_DEVICES || variable == VAR_NCCL_HCA || variable == VAR_OPENIB_EXCLUDE;
}

static void import(const struct variables *variables, bool with_lists)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (variables->values[variable] &&
		    (variable_table[variable].purpose == PURPOSE_READ || (with_lists && is_port_list(variable))))
			setenv(variable_table[variable].name, variables->values[variable], 0);
}

int job_settings_import(bool for_other_nodes, struct error *error)
{
	struct job_files_request request = {
		.environment = environ,
		.libraries = 1U << LIBRARY_OPEN_MPI | 1U << LIBRARY_UCX | 1U << LIBRARY_NCCL,
	};
	struct job_files files;
	struct error cause;

	if (job_files_read(&request, &files, &cause) < 0)
		return error_set(error, "cannot tell the job's path: %s", cause.text);
	import(&files.user.variables, !for_other_nodes);
	if (!for_other_nodes)
		import(&files.site.variables, true);
	job_files_clear(&files);
	return 0;
}

static bool means_default(const char *word)
{
	return !word[0] || strcasecmp(word, "auto") == 0 || strcasecmp(word, "default") == 0 ||
	       strcmp(word, "-1") == 0;
}

/* Leaves *value as it is if the variable does not set it. */
static int read_number(char *const environment[], const char *name, int most, int *value, struct error *error)
{
	const char *text = text_variable(environment, name);
	char word[32], *end;

	if (!text)
		return 0;
	text += strspn(text, BLANKS);
	text_format(word, sizeof(word), "%.*s", (int)strcspn(text, BLANKS), text);
	text += strlen(word);
	if (means_default(word))
		return 0;
	long number = strtol(word, &end, 0);

	if (*end || text[strspn(text, BLANKS)] || number < 0 || number > most)
		return error_set(error, "%s: expected a number from 0 to %d", name, most);
	*value = (int)number;
	return 0;
}

int job_settings_read(char *const environment[], struct rc_settings *settings, struct error *error)
{
	const struct {
		const char *name;
		int most, *value;
	} variables[] = {
		{ "NCCL_IB_GID_INDEX", UINT8_MAX, &settings->gid_index },
		{ "NCCL_IB_PKEY", UINT16_MAX, &settings->pkey_index },
		{ "NCCL_IB_SL", 15, &settings->service_level },
		{ "NCCL_IB_TC", UINT8_MAX, &settings->traffic_class },
		{ "UCX_IB_GID_INDEX", UINT8_MAX, &settings->gid_index },
		{ "UCX_IB_PKEY", UINT16_MAX, &settings->pkey },
		{ "UCX_IB_SL", 15, &settings->service_level },
		{ "UCX_IB_TRAFFIC_CLASS", UINT8_MAX, &settings->traffic_class },
		{ "UCX_IB_PATH_MTU", 4096, &settings->mtu },
	};

	*settings = RC_DEFAULTS;
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		if (read_number(environment, variables[i].name, variables[i].most, variables[i].value, error) < 0)
			return -1;
	if (settings->mtu != RC_AUTO && (settings->mtu < 256 || settings->mtu & (settings->mtu - 1)))
		return error_set(error, "UCX_IB_PATH_MTU: expected 512, 1024, 2048 or 4096");
	return 0;
}

struct port_list {
	const char *items; /* NULL if the variable is not set */
	bool excludes;
	bool by_prefix; /* NCCL's mlx5_1 also means mlx5_10 */
};

static struct port_list read_list(char *const environment[], const char *name, bool excludes, bool by_prefix)
{
	const char *items = text_variable(environment, name);

	if (!items)
		return (struct port_list){ 0 };
	items += strspn(items, BLANKS);
	excludes |= *items == '^';
	items += *items == '^';
	by_prefix &= *items != '=';
	items += *items == '=';
	return (struct port_list){ items, excludes, by_prefix };
}

/* NCCL's items go on after the port, "name:port:rail:plane", and may leave the port empty. */
static bool item_names(const char *item, bool by_prefix, const char *port)
{
	int length = (int)strcspn(item, ":");
	const char *number = item + length + (item[length] == ':');
	int digits = (int)strcspn(number, ":");
	char pattern[2 * NAME_SIZE];

	text_format(pattern, sizeof(pattern), "%.*s%s:%.*s%s", length, item, by_prefix ? "*" : "", digits, number,
		    digits ? "" : "*");
	return strcasecmp(item, "all") == 0 || fnmatch(pattern, port, 0) == 0;
}

static bool list_names(const struct port_list *list, const char *port)
{
	size_t length;

	for (const char *next = list->items; next && *(next += strspn(next, "," BLANKS)); next += length) {
		char item[NAME_SIZE];

		length = strcspn(next, "," BLANKS);
		if (text_format(item, sizeof(item), "%.*s", (int)length, next) &&
		    item_names(item, list->by_prefix, port))
			return true;
	}
	return false;
}

void job_settings_choose(char *const environment[], const char *const ports[], bool wanted[], size_t count)
{
	const struct port_list lists[] = {
		read_list(environment, "UCX_NET_DEVICES", false, false),
		read_list(environment, "NCCL_IB_HCA", false, true),
		read_list(environment, "OMPI_MCA_btl_openib_if_include", false, false),
		read_list(environment, "OMPI_MCA_btl_openib_if_exclude", true, false),
	};
	bool included[MAX_PORTS] = { false }, any_included = false;

	for (size_t i = 0; i < count; i++)
		for (const struct port_list *list = lists; list < lists + ARRAY_SIZE(lists); list++) {
			if (!list_names(list, ports[i]))
				continue;
			wanted[i] &= !list->excludes;
			included[i] |= !list->excludes;
			any_included |= !list->excludes;
		}
	for (size_t i = 0; i < count; i++)
		wanted[i] &= included[i] || !any_included;
}
