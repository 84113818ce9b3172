#include "settings/modulefiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings/settings.h"
#include "util/array.h"
#include "util/text.h"

#define SITE_FOLDERS "/etc/{lmod/,lmod/.,environment-modules/}modulespath"
#define USUAL_FOLDERS "/etc/modulefiles:/usr/share/modulefiles:/usr/share/modulefiles/Core"
#define SITE_RC "{/etc/environment-modules/rc,/etc/lmod/{,.}modulerc*,/usr/share/lmod/etc/rc*}"
#define RC_BREAKS " \t\r\"'(),{}"
#define DEEPEST_VERSION 3 /* as in mpi/openmpi/gcc/4.1.4 for "mpi" */

/* Adds each file that matches to a text, which may be NULL, on a new line. */
static void append_files(char **all, const char *pattern, struct error *error)
{
	struct strings files = { 0 };

	user_file_match(pattern, &files, error);
	for_each_string(file, &files) {
		char *text = NULL, *longer;

		if (user_file_mode(file, error))
			user_file_read(file, SETTINGS_FILE_LIMIT, &text, error);
		if (text && asprintf(&longer, "%s\n%s", *all ? *all : "", text) >= 0) {
			free(*all);
			*all = longer;
		}
		free(text);
	}
	free(files.items);
}

void modulefiles_use(struct modulefiles *modules, const char *folders)
{
	/* A folder whose start is unknown is left out. Its modules are then not found. */
	for (struct path folder; user_file_next(&folders, ": \t\r", "", &folder);)
		if (!strchr("*-", folder.text[0]) && user_file_add_once(&modules->folders, folder.text))
			append_files(&modules->rc, file_path(folder.text, ".modulerc{,.lua}").text, modules->error);
}

void modulefiles_open(struct modulefiles *modules, char *const environment[], struct error *error)
{
	static const char *const rc_files[][2] = {
		{ "HOME", "/.modulerc{,.lua}" },
		{ "MODULERCFILE", "{,/rc}" },
		{ "LMOD_MODULERC", "" },
		{ "LMOD_MODULERCFILE", "" },
	};
	char *text = NULL;

	*modules = (struct modulefiles){ .error = error };
	append_files(&modules->rc, SITE_RC, modules->error);
	for (size_t i = 0; i < ARRAY_SIZE(rc_files); i++) {
		const char *list = text_variable(environment, rc_files[i][0]);

		for (struct path pattern; user_file_next(&list, ":", rc_files[i][1], &pattern);)
			append_files(&modules->rc, pattern.text, modules->error);
	}
	modulefiles_use(modules, text_variable(environment, "MODULEPATH"));
	modulefiles_use(modules, USUAL_FOLDERS);
	append_files(&text, SITE_FOLDERS, error);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		modulefiles_use(modules, strsep(&line, "#"));
	free(text);
}

void modulefiles_close(struct modulefiles *modules)
{
	free(modules->folders.items);
	free(modules->rc);
}

/* Whether a version is all digits and dots, and no rc file names it. Only the highest such can be the default. */
static bool is_plain_version(const struct modulefiles *modules, const char *path)
{
	const char *version = basename(path);
	size_t length = strspn(version, "0123456789.");
	bool is_lua = length > 0 && strcmp(version + length - 1, ".lua") == 0;

	return (is_lua || !version[length]) &&
	       !(modules->rc && memmem(modules->rc, strlen(modules->rc), version, length - is_lua));
}

/* Adds the files that match, and of a folder those that may be its default. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as DEEPEST_VERSION
static void add_matches(struct modulefiles *modules, const char *pattern, int depth, struct strings *files)
{
	struct strings paths = { 0 };
	const char *highest = NULL;

	user_file_match(pattern, &paths, modules->error);
	for_each_string(path, &paths)
		if (depth > 0 && is_plain_version(modules, path) && (!highest || strverscmp(path, highest) > 0))
			highest = path;
	for_each_string(path, &paths) {
		if (highest && path != highest && is_plain_version(modules, path))
			continue;
		if (user_file_mode(path, modules->error)) {
			argz_add(&files->items, &files->size, path);
		} else if (depth < DEEPEST_VERSION) {
			append_files(&modules->rc, file_path(path, ".{version,modulerc,modulerc.lua}").text,
				     modules->error);
			add_matches(modules, file_path(path, "*").text, depth + 1, files);
		}
	}
	free(paths.items);
}

static bool add_named(struct modulefiles *modules, const char *name, size_t length, const char *ending,
		      struct strings *files)
{
	size_t before = files->size;
	struct path pattern;

	for_each_string(folder, &modules->folders)
		if (text_format(pattern.text, PATH_MAX, "%s/%.*s%s", name[0] == '/' ? "" : folder, (int)length,
				name, ending))
			add_matches(modules, pattern.text, 0, files);
	return files->size > before;
}

static bool is_alias(const struct modulefiles *modules, const char *name)
{
	struct path word;

	for (const char *at = modules->rc; at && (at = strstr(at, "alias"));) {
		at += strlen("alias");
		if (user_file_next(&at, RC_BREAKS, "", &word) && strcmp(word.text, name) == 0)
			return true;
	}
	return false;
}

/* "openmpi@4:" is a range of versions, and "openmpi/4" may be the start of a version. */
bool modulefiles_find(struct modulefiles *modules, const char *name, struct strings *files)
{
	size_t length = strcspn(name, "@");

	return !is_alias(modules, name) &&
	       (add_named(modules, name, length, name[length] ? "/*" : "{,.lua}", files) ||
		(strchr(name, '/') && add_named(modules, name, length, "[.-]*", files)));
}
