#include "settings/settings.h"

#include <stdlib.h>
#include <string.h>

#include "settings/user_file.h"
#include "util/array.h"
#include "util/text.h"

#define LOADER_CACHE_LIMIT (16 << 20)
#define BLANKS " \t\r"

/* The loader looks here even for a library that its cache lacks. */
#define SYSTEM_LIBRARIES "/usr/lib:/usr/lib64:/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu"

#define PARAMS "openmpi-mca-params.conf"
#define OVERRIDES "openmpi-mca-params-override.conf"

/* In each table, and in each list of paths, the first file that has a value wins. */
static const struct {
	enum library library;
	const char *pattern;
} site_files[] = {
	{ LIBRARY_OPEN_MPI, "{/etc/openmpi*,/etc,/usr/local/etc}/{" OVERRIDES "," PARAMS "}" },
	{ LIBRARY_UCX, "{/etc,/usr/local/etc}/ucx/ucx.conf" },
	{ LIBRARY_NCCL, "/etc/{n,r}ccl.conf" },
	{ LIBRARY_NVSHMEM, "/etc/nvshmem.conf" },
	{ LIBRARY_PSM3, "/etc/psm3.conf" },
};

static const struct {
	enum library library;
	const char *variable;	/* NULL for the working folder */
	const char *separators; /* between its paths */
	const char *suffix;
} job_files[] = {
	{ LIBRARY_OPEN_MPI, "OPAL_SYSCONFDIR", "", "/" OVERRIDES },
	{ LIBRARY_OPEN_MPI, "OPAL_PREFIX", "", "/etc/" OVERRIDES },
	{ LIBRARY_OPEN_MPI, "PATH", ":", "/../etc/" OVERRIDES },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_base_envar_file_prefix", ",", "" },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_base_param_file_prefix", ":,", "" },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_base_param_files", ":,", "" },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_param_files", ":,", "" },
	{ LIBRARY_OPEN_MPI, "HOME", "", "/.openmpi/mca-params.conf" },
	{ LIBRARY_OPEN_MPI, "OPAL_SYSCONFDIR", "", "/" PARAMS },
	{ LIBRARY_OPEN_MPI, "OPAL_PREFIX", "", "/etc/" PARAMS },
	{ LIBRARY_OPEN_MPI, "PATH", ":", "/../etc/" PARAMS },
	{ LIBRARY_UCX, NULL, "", "/ucx.conf" },
	{ LIBRARY_UCX, "UCX_CONFIG_DIR", "", "/ucx.conf" },
	{ LIBRARY_UCX, "HOME", "", "/ucx.conf" },
	{ LIBRARY_UCX, "LD_LIBRARY_PATH", ":", "/../etc/ucx/ucx.conf" },
	{ LIBRARY_UCX, "PATH", ":", "/../etc/ucx/ucx.conf" },
	{ LIBRARY_NCCL, "NCCL_CONF_FILE", "", "" },
	{ LIBRARY_NCCL, "HOME", "", "/.nccl.conf" },
	{ LIBRARY_NCCL, "HOME", "", "/.rccl.conf" },
	{ LIBRARY_NVSHMEM, "NVSHMEM_CONF_FILE", "", "" },
	{ LIBRARY_NVSHMEM, "HOME", "", "/.nvshmem.conf" },
};

struct reading {
	enum library library;
	struct settings *found; /* in earlier files */
	struct variables in_file;
	struct error *error;
	bool failed;
};

/* Returns what follows the name, with or without Open MPI's prefix, or NULL if the text has another. */
static const char *after_name(const char *text, const char *name)
{
	const char *rest = text_after(text, name);

	if (!rest)
		rest = text_after(text, variable_short_name(name));
	return rest && strchr(BLANKS "=", *rest) ? rest + strspn(rest, BLANKS "=") : NULL;
}

static char *copy_value(const char *value, const char *ends)
{
	bool quoted = *value == '"' || *value == '\'';
	size_t length = strcspn(value + quoted, quoted ? "\"'" : ends);

	value += quoted;
	while (length > 0 && strchr(BLANKS, value[length - 1]))
		length--;
	return strndup(value, length);
}

static void take_setting(struct reading *reading, const char *text, const char *ends)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		const struct variable_info *info = &variable_table[variable];
		const char *value = info->library == reading->library ? after_name(text, info->name) : NULL;

		if (value) {
			free(reading->in_file.values[variable]);
			reading->in_file.values[variable] = copy_value(value, ends);
		}
	}
	for_each_conflict(conflict)
		if (variable_table[conflict->with].library == reading->library && after_name(text, conflict->name))
			reading->found->has_conflict[conflict->with] = true;
}

/* A line is "name = value", or a tune file's row of "--mca name value" and "-x NAME=value". */
static void search_line(struct reading *reading, char *line)
{
	line[strcspn(line, "#")] = '\0';
	line += strspn(line, BLANKS);
	if (*line)
		take_setting(reading, line, "");
	for (const char *option = *line == '-' ? line : NULL; option; option = strchr(option, '-')) {
		option += strcspn(option, BLANKS);
		option += strspn(option, BLANKS);
		take_setting(reading, option, BLANKS);
	}
}

static void keep_values(struct reading *reading, const char *path)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		const char *value = reading->in_file.values[variable];

		if (!value || reading->found->variables.values[variable])
			continue;
		if (strlen(value) > SETTINGS_VALUE_LIMIT) {
			reading->failed = true;
			error_set(reading->error, "\"%.*s\" gives %s a value past the limit of %d KiB", SHOWN_PATH,
				  path, variable_table[variable].name, SETTINGS_VALUE_LIMIT >> 10);
		}
		variable_set(&reading->found->variables, variable, value);
		reading->found->final[variable] = strcmp(basename(path), OVERRIDES) == 0;
	}
	variable_clear_all(&reading->in_file);
}

static void search_file(struct reading *reading, const char *path)
{
	char *text;

	if (reading->failed || !user_file_mode(path, reading->error))
		return;
	reading->failed = user_file_read(path, SETTINGS_FILE_LIMIT, &text, reading->error) < 0;
	for (char *rest = text; rest;)
		search_line(reading, strsep(&rest, "\n"));
	free(text);

	/* Our NCCL_CONF_FILE would hide a user's ~/.nccl.conf, so that file is a conflict whatever is in it. */
	reading->found->has_conflict[VAR_NCCL_FILE] |= user_file_is(path, "*/.[nr]ccl.conf");
	keep_values(reading, path);
}

int settings_read_site(const char *root, unsigned libraries, struct settings *settings, struct error *error)
{
	struct reading reading = { .found = settings, .error = error };
	struct path pattern;

	*settings = (struct settings){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(site_files) && !reading.failed; i++) {
		struct strings paths = { 0 };

		reading.library = site_files[i].library;
		if (libraries & 1U << reading.library &&
		    text_format(pattern.text, PATH_MAX, "%s%s", root, site_files[i].pattern))
			user_file_match(pattern.text, &paths, error);
		for_each_string(path, &paths)
			search_file(&reading, path);
		free(paths.items);
	}
	return reading.failed ? -1 : 0;
}

int settings_read(char *const environment[], unsigned libraries, struct settings *settings, struct error *error)
{
	struct reading reading = { .found = settings, .error = error };
	struct path path;

	*settings = (struct settings){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(job_files); i++) {
		const char *list = job_files[i].variable ? text_variable(environment, job_files[i].variable) : ".";

		reading.library = job_files[i].library;
		while (libraries & 1U << reading.library &&
		       user_file_next(&list, job_files[i].separators, job_files[i].suffix, &path))
			search_file(&reading, path.text);
	}
	return reading.failed ? -1 : 0;
}

static bool has_nccl_plugin(const char *folders, const char *below, struct error *error)
{
	for (struct path folder; user_file_next(&folders, ":", below, &folder);)
		if (user_file_mode(file_path(folder.text, "libnccl-net.so").text, error) ||
		    user_file_mode(file_path(folder.text, "librccl-net.so").text, error))
			return true;
	return false;
}

/* The loader's cache has the libraries of every folder that ld.so.conf names. */
static bool loader_knows_nccl_plugin(void)
{
	size_t length;
	char *cache = file_read("/etc/ld.so.cache", LOADER_CACHE_LIMIT, &length, IGNORED);
	bool found = cache && memmem(cache, length, "ccl-net", strlen("ccl-net"));

	free(cache);
	return found;
}

bool settings_find_nccl_plugin(char *const environment[], struct error *error)
{
	return has_nccl_plugin(text_variable(environment, "LD_LIBRARY_PATH"), "", error) ||
	       has_nccl_plugin(text_variable(environment, "CONDA_PREFIX"), "/lib", error) ||
	       has_nccl_plugin(SYSTEM_LIBRARIES, "", error) || loader_knows_nccl_plugin();
}
