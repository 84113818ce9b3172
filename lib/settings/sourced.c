#include "settings/sourced.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/text.h"

#define FOLDERS_LIMIT 2048 /* in bytes */
#define NAMES_LIMIT 16384  /* in bytes */
#define LONGEST_COMMAND 48

/* In "$(dirname $0)/env.sh", the unknown folder is likely the file's own, or the working folder. */
static struct strings locate(const struct source *source, const char *word)
{
	struct search *search = source->search;
	const char *path = text_after(word, UNKNOWN "/") ? word + strlen(UNKNOWN "/") : word;
	struct strings files = { 0 };

	if (text_after(path, UNKNOWN) || !search_may_look(search))
		return files;
	user_file_match(path, &files, search->error);
	for_each_string(folder, &search->folders)
		if (path[0] != '/')
			user_file_match(file_path(folder, path).text, &files, search->error);
	if (path != word)
		user_file_match(file_path(source->folder.text, path).text, &files, search->error);
	for_each_string(folder, &search->programs)
		if (!strchr(word, '/') && search_may_look(search))
			user_file_match(file_path(folder, path).text, &files, search->error);
	return files;
}

bool sourced_follow_path(const struct source *source, const char *word)
{
	struct strings files = locate(source, word);
	bool found = false;

	for_each_string(file, &files) {
		found |= user_file_mode(file, source->search->error) && access(file, R_OK) == 0;
		search_read_file(source, file, false);
	}
	free(files.items);
	return found;
}

/* A script's data is taken for commands too, so numbers and lines of base64 must not use up the lookups. */
static bool is_new_command(struct search *search, const char *word)
{
	return isalpha((unsigned char)word[0]) && strlen(word) <= LONGEST_COMMAND &&
	       user_file_add_once(&search->commands, word);
}

/* The variables that it sets end with it. */
static void read_program(const struct source *source, const char *path)
{
	struct scope *scope = source->scope, before = *scope;

	scope->values = NULL;
	scope->size = 0;
	argz_append(&scope->values, &scope->size, before.values, before.size);
	search_read_file(source, path, false);
	free(scope->values);
	*scope = before;
}

/* A path with an unknown part may well be data, and to match it could list all of a scratch folder. */
bool sourced_follow_program(const struct source *source, const char *word)
{
	struct search *search = source->search;

	if (strstr(word + 1, UNKNOWN) || (!strchr(word, '/') && !is_new_command(search, word)))
		return true;
	struct strings files = locate(source, word);

	for_each_string(file, &files)
		if (user_file_mode(file, search->error) & S_IXUSR && user_file_starts_as_script(file))
			read_program(source, file);
	free(files.items);
	return files.size > 0;
}

/* Every ~/.bashrc tests for files that are not there, and does without them. */
static bool may_be_missing(const struct search *search, const char *word)
{
	return user_file_is_among(&search->tested, basename(word)) && !text_after(word, UNKNOWN) &&
	       (word[0] == '/' || !search->has_unknown_folder);
}

/* There is no word in "source <(tool)". */
void sourced_follow(const struct source *source, const char *word)
{
	const struct search *search = source->search;

	if (!word || !(sourced_follow_path(source, word) || may_be_missing(search, word)) ||
	    user_file_is_among(&search->written, basename(word)) ||
	    (!strchr(word, '/') && search->has_unknown_programs))
		search_doubt(source);
}

void sourced_add_programs(const struct source *source, const char *folders)
{
	struct search *search = source->search;

	for (struct path folder; user_file_next(&folders, ":", "", &folder);) {
		if (text_after(folder.text, UNKNOWN) || search->programs.size > NAMES_LIMIT) {
			search->has_unknown_programs |= source->is_users;
		} else if (user_file_add_once(&search->programs, folder.text)) {
			free(search->commands.items);
			search->commands = (struct strings){ 0 };
		}
	}
}

/* The change may be in a branch or a subshell, so the earlier folders still count. */
void sourced_change_folder(struct search *search, const char *folder)
{
	struct path below = file_path(search->last_folder.text, folder);

	if (strstr(folder, UNKNOWN) || search->folders.size > FOLDERS_LIMIT) {
		search->has_unknown_folder = true;
		return;
	}
	user_file_add_once(&search->folders, folder);
	if (folder[0] == '/' || !search->last_folder.text[0])
		text_copy(below.text, PATH_MAX, folder);
	user_file_add_once(&search->folders, below.text);
	search->last_folder = below;
}

void sourced_note_file(struct strings *names, const char *word)
{
	if (names->size <= NAMES_LIMIT)
		user_file_add_once(names, basename(word));
}
