/* What the parts of the search share. A text brings in further texts, so they call each other. */
#pragma once

#include <string.h>

#include "settings/modulefiles.h"
#include "settings/script_file.h"
#include "settings/settings.h"
#include "settings/statement.h"
#include "util/array.h"
#include "util/text.h"

#define is(word, pattern) user_file_is(word, pattern)

/* Commands and file names, as patterns. */
#define LOADING "@(?(try[-_]|always[-_])@(load|add)|sw?(ap|itch)|prereq|depends[-_]on)?([-_]a@(ny|ll))"
#define SETTING "@(set|setenv|pushenv|@(prepend|append)[-_]path)"
#define PROFILES ". /etc/profile; . ~/.*profile; . ~/.*login"
#define SHELL_SCRIPT "*.?(ba|c|k|z)sh"
#define FOREIGN_SCRIPT "*@(.py|.pl|.mk|[Mm]akefile)"

struct search {
	struct script *script;
	struct error *error;
	struct error failure; /* why a script that the step's line names could not be read */
	struct error doubt;   /* the first command that could not be followed */
	const char *program;  /* the first word of that line */
	struct scope exported;
	struct modulefiles modules;
	struct strings folders;	 /* that the script changes to */
	struct strings path;	 /* the folders that have been on PATH */
	struct strings commands; /* that have been looked for since PATH last grew */
	struct strings files;	 /* that have been read */
	struct strings sourced;	 /* likewise, since only sourcing a file brings in its variables */
	struct strings tested;	 /* the base names of the files that the script tests for */
	struct strings written;	 /* the base names of those that it writes */
	struct strings mounts;	 /* of containers, each as "OUTSIDE:INSIDE" with any options behind */
	struct path last_folder;
	size_t words_size;
	unsigned lookups, depth;
	bool has_doubt, has_unknown_folder, has_unknown_path;
};

/* A file, or a command line. */
struct source {
	struct search *search;
	enum syntax syntax;
	struct scope *scope;
	const char *path;
	bool is_own;	/* the step's line, or a script that this names */
	bool is_system; /* SYSTEM_SCRIPT, or a file that one brings in */
	bool is_quiet;	/* it raises no doubt: it is the system's, or only looks like shell, as Python does */
};

/* In search.c: */

void search_assume_every_conflict(struct search *search);
void search_doubt(const struct source *source);
bool search_may_look(struct search *search);

/* Returns false if the name is there already, or the list is full. */
bool search_remember(struct search *search, struct strings *names, const char *name);

/* Takes what a library would find in files that the job leads it to. `result` is that of reading them. */
void search_take_settings(struct search *search, int result, struct settings *found);

/* A variable such as PATH, OPAL_PREFIX or NCCL_CONF_FILE leads a library to files of settings. */
void search_settings_behind(struct search *search, const char *name, const char *value);

/* A sourced file shares the variables of the one that brings it in. A program or a modulefile has its own. */
void search_file(const struct source *from, const char *path, enum syntax syntax, bool is_sourced);

/* Every file that a word may name. The unknown start of "$(dirname $0)/env.sh" is tried as the file's folder. */
struct strings search_locate(const struct source *source, const char *word);

/* Reads every file that the word may name. Returns whether there is one that can be read. */
bool search_named(const struct source *source, const char *word, enum syntax syntax, bool is_sourced);

/*
 * Reads a file that a command needs. It is a doubt if the file is missing, if the script writes it, or if no word
 * names it, as in "source <(tool)". But a file that the script tests for may be missing, as in every ~/.bashrc.
 */
void search_needed(const struct source *source, const char *word, enum syntax syntax, bool is_sourced);

/* Reads the executable scripts that a word may name. Returns false if it looked, and found no file at all. */
bool search_program(const struct source *source, const char *word, bool may_run);

void search_add_to_path(const struct source *source, const char *folders);
void search_listed(const struct source *source, const char *list, bool is_needed);

/* Returns false if the word is none of the commands that bring in a file, or that decide which file. */
bool search_command(const struct source *source, const struct statement *statement, const char *word);

/* Returns false if the word is neither NAME=VALUE nor NAME+=MORE. */
bool search_assignment(const struct source *source, const struct statement *statement, const char *word);

/* Reads files as a shell does when it starts. Any of them may be missing. */
void search_startup(struct search *search, const char *commands);

void search_text(const struct source *source, const char *text);

/* In search_shell.c: */

void search_shell_statement(const struct source *source, const struct statement *statement, const char *first);

/* In search_modules.c: */

void search_modules(const struct source *source, const struct statement *statement, const char *word);
void search_module_command(const struct source *source, const struct statement *statement, const char *word);

/* A modulefile is a program, so every call that is not known is a doubt. What Tcl prints on stdout is run too. */
void search_module_statement(const struct source *source, const struct statement *statement, const char *call);

/* The user at a prompt may load any MPI module. Its conflicts count, but not the lists that it assigns. */
void search_mpi_modules(const struct source *source);

/* In search_mounts.c: */

/* Adds the files that a container would see at this path, through its mounts. */
void search_match_mounted(struct search *search, const char *path, struct strings *files);

/* Of a container's files, only these can be read: an image that is a folder, and what is mounted into it. */
void search_container_files(const struct source *source, const char *words);
