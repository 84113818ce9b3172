#include "store/settings.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/macros.h"
#include "util/text.h"

#define FILE_LIMIT (1 << 20)
#define BLANKS " \t\r"

/* In each table, a later file overrides an earlier one. */
static const struct {
	enum library library;
	const char *pattern;
} site_files[] = {
	{ LIBRARY_OPEN_MPI, "{/usr/local/etc,/etc,/etc/openmpi*}/openmpi-mca-params{,-override}.conf" },
	{ LIBRARY_UCX, "{/usr/local/etc,/etc}/ucx/ucx.conf" },
	{ LIBRARY_NCCL, "/etc/{n,r}ccl.conf" },
};

static const struct {
	enum library library;
	const char *variable; /* a list of paths, or NULL for the working folder */
	const char *suffix;
} job_files[] = {
	{ LIBRARY_OPEN_MPI, "PATH", "/../etc/openmpi-mca-params.conf" },
	{ LIBRARY_OPEN_MPI, "OPAL_PREFIX", "/etc/openmpi-mca-params.conf" },
	{ LIBRARY_OPEN_MPI, "OPAL_SYSCONFDIR", "/openmpi-mca-params.conf" },
	{ LIBRARY_OPEN_MPI, "HOME", "/.openmpi/mca-params.conf" },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_param_files", "" },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_base_param_files", "" },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_base_param_file_prefix", "" },
	{ LIBRARY_OPEN_MPI, "OMPI_MCA_mca_base_envar_file_prefix", "" },
	{ LIBRARY_UCX, "PATH", "/../etc/ucx/ucx.conf" },
	{ LIBRARY_UCX, "HOME", "/ucx.conf" },
	{ LIBRARY_UCX, "UCX_CONFIG_DIR", "/ucx.conf" },
	{ LIBRARY_UCX, NULL, "/ucx.conf" },
	{ LIBRARY_NCCL, "HOME", "/.nccl.conf" },
	{ LIBRARY_NCCL, "HOME", "/.rccl.conf" },
	{ LIBRARY_NCCL, "NCCL_CONF_FILE", "" },
};

struct search {
	const char *key;
	char *value;
};

/* One reading serves "key = value", "KEY=value" and a tune file's "--mca key value". */
static void search_line(struct search *search, char *line)
{
	line[strcspn(line, "#")] = '\0';
	for (size_t length; *(line += strspn(line, BLANKS "=")); line += length) {
		length = strcspn(line, BLANKS "=");
		if (length != strlen(search->key) || strncmp(line, search->key, length) != 0)
			continue;
		const char *value = line + length + strspn(line + length, BLANKS);
		value += *value == '=';
		value += strspn(value, BLANKS "\"'");
		free(search->value);
		search->value = strndup(value, strcspn(value, BLANKS "\"'"));
	}
}

static void search_file(struct search *search, const char *path)
{
	struct error ignored;
	struct stat status;
	size_t length;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return;
	char *text = file_read(path, FILE_LIMIT, &length, &ignored);
	for (char *rest = text; rest;)
		search_line(search, strsep(&rest, "\n"));
	free(text);
}

static void search_pattern(struct search *search, const char *pattern)
{
	glob_t found = { 0 };

	if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
		for (size_t i = 0; i < found.gl_pathc; i++)
			search_file(search, found.gl_pathv[i]);
	globfree(&found);
}

static void search_list(struct search *search, const char *list, const char *suffix)
{
	for (size_t length; list && *(list += strspn(list, ":,")); list += length) {
		struct path path;

		length = strcspn(list, ":,");
		if (text_format(path.text, sizeof(path.text), "%.*s%s", (int)length, list, suffix))
			search_file(search, path.text);
	}
}

char *settings_find(char *const environment[], enum library library, const char *name)
{
	const char *parameter = text_after(name, OMPI_PREFIX);
	struct search search = { .key = parameter ? parameter : name };

	for (size_t i = 0; !environment && i < ARRAY_SIZE(site_files); i++)
		if (site_files[i].library == library)
			search_pattern(&search, site_files[i].pattern);
	for (size_t i = 0; environment && i < ARRAY_SIZE(job_files); i++)
		if (job_files[i].library == library)
			search_list(&search,
				    job_files[i].variable ? text_variable(environment, job_files[i].variable) : ".",
				    job_files[i].suffix);
	return search.value;
}
