#include "settings/modulefiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings/settings.h"
#include "util/macros.h"
#include "util/text.h"

#define SITE_FOLDERS "/etc/{lmod/,lmod/.,environment-modules/}modulespath"
#define USUAL_FOLDERS "/etc/modulefiles:/usr/share/modulefiles:/usr/share/modulefiles/Core"
#define SITE_RC "{/etc/environment-modules/rc,/etc/lmod/{,.}modulerc*,/usr/share/lmod/etc/rc*}"
#define RC_BREAKS " \t\r\"'(),{}"
#define DEEPEST_VERSION 3 /* as in mpi/openmpi/gcc/4.1.4 for "mpi" */

static char *read_all(struct modulefiles *modules, const char *pattern)
{
	struct strings files = { 0 }, texts = { 0 };

	user_file_match(pattern, &files, modules->error);
	for_each_string(file, &files) {
		char *text = NULL;

		if (user_file_mode(file, modules->error))
			user_file_read(file, SETTINGS_FILE_LIMIT, &text, modules->error);
		if (text)
			argz_add(&texts.items, &texts.size, text);
		free(text);
	}
	free(files.items);
	argz_stringify(texts.items, texts.size, '\n');
	return texts.items;
}

static void read_rc(struct modulefiles *modules, const char *pattern)
{
	char *text = read_all(modules, pattern), *longer;

	if (text && asprintf(&longer, "%s\n%s", modules->rc ? modules->rc : "", text) >= 0) {
		free(modules->rc);
		modules->rc = longer;
	}
	free(text);
}

void modulefiles_use(struct modulefiles *modules, const char *folder)
{
	if (user_file_add_once(&modules->folders, folder))
		read_rc(modules, file_path(folder, ".modulerc{,.lua}").text);
}

static void use_list(struct modulefiles *modules, const char *list, const char *separators)
{
	for (struct path folder; user_file_next(&list, separators, "", &folder);)
		if (folder.text[0] != '#')
			modulefiles_use(modules, folder.text);
}

void modulefiles_open(struct modulefiles *modules, char *const environment[], struct error *error)
{
	static const char *const rc_files[][2] = {
		{ "HOME", "/.modulerc{,.lua}" },
		{ "MODULERCFILE", "{,/rc}" },
		{ "LMOD_MODULERC", "" },
		{ "LMOD_MODULERCFILE", "" },
	};

	*modules = (struct modulefiles){ .error = error };
	read_rc(modules, SITE_RC);
	for (size_t i = 0; i < ARRAY_SIZE(rc_files); i++) {
		const char *list = text_variable(environment, rc_files[i][0]);

		for (struct path pattern; user_file_next(&list, ":", rc_files[i][1], &pattern);)
			read_rc(modules, pattern.text);
	}
	use_list(modules, text_variable(environment, "MODULEPATH"), ":");
	use_list(modules, USUAL_FOLDERS, ":");
	char *text = read_all(modules, SITE_FOLDERS);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		use_list(modules, strsep(&line, "#"), ": \t\r");
	free(text);
}

void modulefiles_close(struct modulefiles *modules)
{
	free(modules->folders.items);
	free(modules->rc);
}

/* A version such as 4.1.4 that no rc file singles out. Of those, both programs take the highest. */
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
			read_rc(modules, file_path(path, ".{version,modulerc,modulerc.lua}").text);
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

/* An alias stands on one line with what it is for. */
static void add_aliased(struct modulefiles *modules, const char *name, struct strings *files)
{
	char *text = modules->rc ? strdup(modules->rc) : NULL;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		const char *words = line;
		bool follows_name = false;

		for (struct path word; user_file_next(&words, RC_BREAKS, "", &word);) {
			if (follows_name)
				add_named(modules, word.text, strlen(word.text), "{,.lua}", files);
			follows_name = strcmp(word.text, name) == 0;
		}
	}
	free(text);
}

void modulefiles_find(struct modulefiles *modules, const char *name, struct strings *files)
{
	size_t length = strcspn(name, "@");
	const char *slash = memrchr(name, '/', length);

	add_aliased(modules, name, files);

	/* "openmpi@4:" is a choice of versions, "openmpi/4" the start of one, and "openmpi/stable" a name for one.
	 */
	if (!add_named(modules, name, length, name[length] ? "/*" : "{,.lua}", files) && slash &&
	    !add_named(modules, name, length, "[.-]*", files) && name[0] != '/')
		add_named(modules, name, (size_t)(slash - name), "", files);
}
