#include "settings/conf_search.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings/user_file.h"
#include "util/paths.h"
#include "util/text.h"

#define FILE_LIMIT (1 << 20)
#define MAX_FILES 256 /* that one search reads, since files can name each other */
#define BLANKS " \t\r"
#define SHELL_BREAKS BLANKS "\"'`;&|()<>=,"
#define NHC_CONFIGS "/etc/nhc/*.conf"

/* A trail has the files that a search has come upon, in the order in which it reads them. */
static void trail_add(glob_t *trail, const char *pattern)
{
	if (trail->gl_pathc < MAX_FILES)
		glob(pattern, trail->gl_pathc > 0 ? GLOB_APPEND : 0, NULL, trail);
}

static bool same_file(const char *one, const char *other)
{
	struct stat a, b;

	return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Returns the text of the trail's file, or NULL if it was read before or is no text. */
static char *trail_read(const glob_t *trail, size_t index, struct error *unread)
{
	const char *path = trail->gl_pathv[index];
	struct error error;
	struct stat status;
	size_t length;

	for (size_t i = 0; i < index; i++)
		if (strcmp(trail->gl_pathv[i], path) == 0)
			return NULL;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
	    status.st_size > FILE_LIMIT)
		return NULL;
	char *text = file_read(path, FILE_LIMIT, &length, &error);

	if (!text && errno == EACCES && !unread->text[0])
		*unread = error;
	if (text && strlen(text) == length)
		return text;
	free(text);
	return NULL;
}

struct path conf_search_beside(const char *file, const char *name)
{
	return file_path_format("%.*s%s", name[0] == '/' ? 0 : (int)(basename(file) - file), file, name);
}

static struct path locate_plugin(const char *name, const char *folders)
{
	struct path path;

	while (name[0] != '/' && user_file_next(&folders, ":", file_path("", name).text, &path))
		if (access(path.text, F_OK) == 0)
			return path;
	text_copy(path.text, PATH_MAX, name);
	return path;
}

static void read_stack_line(glob_t *trail, const char *file, unsigned number, char *line, const char *folders,
			    struct stack_entry *entry)
{
	char *rest;

	line[strcspn(line, "#")] = '\0';
	const char *word = strtok_r(line, " \t", &rest), *name = word ? strtok_r(NULL, " \t", &rest) : NULL;
	bool required = name && strcmp(word, "required") == 0;

	if (name && strcmp(word, "include") == 0)
		trail_add(trail, conf_search_beside(file, name).text);
	if (!name || (!required && strcmp(word, "optional") != 0) ||
	    strcmp(basename(name), basename(PLUGIN_PATH)) != 0)
		return;
	if (entry->count++ > 0 && !required)
		return;
	entry->required = required;
	entry->line = number;
	entry->plugin = locate_plugin(name, folders);
	text_copy(entry->file.text, PATH_MAX, file);
	text_copy(entry->arguments, sizeof(entry->arguments), rest ? rest + strspn(rest, BLANKS) : "");
}

void conf_search_plugin(const char *plugstack, const char *folders, struct stack_entry *entry)
{
	glob_t trail = { 0 };

	*entry = (struct stack_entry){ 0 };
	trail_add(&trail, plugstack);
	for (size_t i = 0; i < trail.gl_pathc && i < MAX_FILES; i++) {
		char *text = trail_read(&trail, i, &entry->unread);
		unsigned number = 0;

		for (char *rest = text; rest;)
			read_stack_line(&trail, trail.gl_pathv[i], ++number, strsep(&rest, "\n"), folders, entry);
		free(text);
	}
	globfree(&trail);
}

/* A script may run another, the files of a folder such as prolog.d, or NHC, which runs what its config says. */
static void follow(glob_t *trail, const char *word)
{
	const char *name = basename(word);
	struct stat status;

	if (strcmp(name, "nhc") == 0 || text_after(name, "nhc-"))
		trail_add(trail, NHC_CONFIGS);
	if (word[0] != '/' || stat(word, &status) < 0) {
		if (word[0] == '/' && strchr(name, '*') && strchr(word, '*') >= name)
			trail_add(trail, word);
	} else if (S_ISDIR(status.st_mode)) {
		if (strstr(word, ".d"))
			trail_add(trail, file_path(word, "*").text);
	} else if (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) {
		trail_add(trail, word);
	}
}

static bool script_names(glob_t *trail, char *text, const char *program)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		for (const char *word; (word = strsep(&line, SHELL_BREAKS)) && word[0] != '#';) {
			if (strcmp(word, program) == 0 || (word[0] == '/' && same_file(word, program)))
				return true;
			follow(trail, word);
		}
	}
	return false;
}

void conf_search_program(const char *pattern, const char *program, struct route *route)
{
	glob_t trail = { 0 };

	route->found |= strcmp(pattern, program) == 0;
	trail_add(&trail, pattern);
	follow(&trail, pattern);
	for (size_t i = 0; !route->found && i < trail.gl_pathc && i < MAX_FILES; i++) {
		const char *path = trail.gl_pathv[i];
		char *text = trail_read(&trail, i, &route->unread);

		route->found = same_file(path, program);
		if (text && !route->found && script_names(&trail, text, program)) {
			route->found = true;
			text_copy(route->through.text, PATH_MAX, path);
		}
		free(text);
	}
	globfree(&trail);
}
