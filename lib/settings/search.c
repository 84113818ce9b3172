#include "settings/search.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings/rivals.h"
#include "settings/script_file.h"
#include "util/text.h"

void search_give_up(struct search *search)
{
	for (const struct conflict *rival = variable_conflicts; rival->name; rival++)
		search->script->sets_conflict[rival->of] = true;
}

void search_doubt(const struct source *source)
{
	if (source->is_users)
		search_give_up(source->search);
}

void search_find_names(struct script *script, const char *text, const char *comment)
{
	for (const struct conflict *rival = variable_conflicts; rival->name; rival++) {
		const char *name = variable_short_name(rival->name);

		for (const char *at = text; (at = strstr(at, name)); at += strcspn(at, "\n")) {
			const char *line = memrchr(text, '\n', (size_t)(at - text));

			line = line ? line + 1 : text;
			script->sets_conflict[rival->of] |= !text_after(line + strspn(line, " \t"), comment);
		}
	}
}

bool search_may_look(struct search *search)
{
	if (++search->lookups > MOST_LOOKUPS)
		search_give_up(search);
	return search->lookups <= MOST_LOOKUPS;
}

char *search_read_once(struct search *search, const char *path)
{
	char *text = NULL;

	if (search_may_look(search) && user_file_add_once(&search->files, path) &&
	    user_file_mode(path, search->error) && user_file_read(path, SCRIPT_LIMIT, &text, search->error) < 0)
		search_give_up(search);
	return text;
}

static bool is_foreign(const char *path, const char *text)
{
	return fnmatch(FOREIGN_SCRIPT, path, FNM_EXTMATCH) == 0 ||
	       (text_after(text, "#!") && !memmem(text, strcspn(text, "\n"), "sh", 2));
}

static bool is_users(const struct search *search, const char *path)
{
	struct stat status;

	return user_file_is_among(search->invoked, path) ||
	       (stat(path, &status) == 0 && status.st_uid == geteuid() && status.st_uid != 0);
}

/* A sourced file shares the script's variables, and a modulefile has its own. */
void search_read_file(const struct source *from, const char *path, bool is_module)
{
	struct search *search = from->search;
	struct scope own = { .outer = &search->exported, .environment = search->exported.environment };
	struct source source = { .search = search,
				 .syntax = from->syntax,
				 .scope = is_module ? &own : from->scope };
	char *text = search_read_once(search, path);

	if (!text)
		return;
	if (is_module)
		source.syntax = fnmatch("*.lua", path, 0) == 0 || !text_after(text, "#%") ? SYNTAX_LUA : SYNTAX_TCL;
	else if (source.syntax == SYNTAX_LUA)
		source.syntax = SYNTAX_SHELL;
	source.is_users = is_users(search, path) && !is_foreign(path, text);
	text_format(source.folder.text, PATH_MAX, "%.*s.", (int)(basename(path) - path), path);
	rivals_read_text(&source, text);
	free(own.values);
	free(text);
}
