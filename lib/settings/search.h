/* The state of a search for rivals, which rivals.c shares with sourced.c and module_command.c. */
#pragma once

#include "model/script.h"
#include "settings/modulefiles.h"
#include "settings/statement.h"

/* Of files, modules and variables, so that a huge script still gets its other lists in time. */
#define MOST_LOOKUPS 8192

/* These are read for what they name. What would be a doubt in a shell's script means nothing there. */
#define FOREIGN_SCRIPT "*.@(py|pl)"

struct search {
	struct script *script;
	struct error *error;
	const struct strings *invoked; /* the step's own scripts, which count as the user's whoever owns them */
	struct scope exported;
	struct modulefiles modules;
	struct strings folders;	 /* that the script changes to */
	struct strings programs; /* the folders that have been on PATH */
	struct strings commands; /* that have been looked for there since it last grew */
	struct strings files;	 /* that have been read */
	struct strings tested;	 /* the last parts of the names of files that a script tests for */
	struct strings written;	 /* and of those that it writes */
	struct strings names;	 /* of the modules that have been looked for since MODULEPATH last changed */
	struct path last_folder;
	unsigned lookups, statements, depth;
	bool has_unknown_folder, has_unknown_programs, has_unknown_module_folder;
};

/* A file, or the text of a command line. */
struct source {
	struct search *search;
	enum syntax syntax;
	struct scope *scope;
	bool is_users; /* a site's files name much that cannot be worked out, as the module command's own do */
	struct path folder;
};

/* Takes the script to set every rival. */
void search_give_up(struct search *search);

/* The same, if it is the user's own text that cannot be worked out. */
void search_doubt(const struct source *source);

/* Looks for the rivals' names, but for lines that start as a comment. */
void search_find_names(struct script *script, const char *text, const char *comment);

/* Counts a lookup. Past the limit it gives up, and returns false. */
bool search_may_look(struct search *search);

/* Returns the text of a file that has not been read yet, or NULL. */
char *search_read_once(struct search *search, const char *path);

void search_read_file(const struct source *from, const char *path, bool is_module);
