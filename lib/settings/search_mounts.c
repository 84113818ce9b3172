/* The files of a container that can be read from outside it. */
#include "settings/search_source.h"

#include <stdlib.h>

void search_match_mounted(struct search *search, const char *path, struct strings *files)
{
	struct path outside;

	for_each_string(mount, &search->mounts) {
		const char *inside = strstr(mount, ":/") + 1;
		size_t length = strcspn(inside, ":");

		length -= inside[length - 1] == '/';
		if (strncmp(path, inside, length) == 0 && (!path[length] || path[length] == '/') &&
		    search_may_look(search) &&
		    text_format(outside.text, PATH_MAX, "%.*s%s", (int)(inside - 1 - mount), mount, path + length))
			user_file_match(outside.text, files, search->error);
	}
}

/* A folder that has an etc is taken for an image, and so is mounted at "/" and has its programs on PATH. */
static void read_image(const struct source *source, const char *word)
{
	struct search *search = source->search;
	struct strings folders = search_locate(source, file_path(word, "etc/..").text);
	struct settings found;

	for_each_string(folder, &folders) {
		search_take_settings(search, settings_read_site(folder, ALL_LIBRARIES, &found, search->error),
				     &found);
		search_remember(search, &search->mounts, file_path(folder, ":/").text);
		search_add_to_path(source, file_path(folder, "{usr/local/,usr/,}bin").text);
	}
	free(folders.items);
}

/* Takes "OUTSIDE:INSIDE", and overwrites it. */
static void read_mount(const struct source *source, char *mount)
{
	char *inside = strstr(mount, ":/");

	search_remember(source->search, &source->search->mounts, mount);
	if (text_after(inside, ":/etc/nccl.conf")) {
		*inside = '\0';
		search_named(source, mount, SYNTAX_SHELL, false);
	}
}

void search_container_files(const struct source *source, const char *words)
{
	struct path outside = { "" }, inside = { "" };

	for (struct path word, last = { "" }; user_file_next(&words, ",= ", "", &word); last = word) {
		if (is(last.text, "@(src|source)"))
			outside = word;
		else if (is(last.text, "@(dst|destination|target)"))
			inside = word;
		else if (strstr(word.text, ":/"))
			read_mount(source, word.text);
		else if (!strpbrk(word.text, UNKNOWN "{") && strcmp(word.text, "/") != 0)
			read_image(source, word.text);
	}
	if (outside.text[0] && inside.text[0] == '/' && text_append(outside.text, PATH_MAX, ":%s", inside.text))
		read_mount(source, outside.text);
}
