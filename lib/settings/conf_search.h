/* Where Slurm's files lead to ours: through plugstack.conf's includes, globs, and a site's scripts. */
#pragma once

#include "util/file.h"

/* The path that a name in one of Slurm's files stands for. A relative one is in that file's folder. */
struct path conf_search_beside(const char *file, const char *name);

/* The first line that lists our plugin, or a later one that makes it `required`. */
struct stack_entry {
	unsigned count; /* of all the lines that list it */
	bool required;
	struct path file;
	unsigned line;
	struct path plugin; /* as Slurm would find it */
	char arguments[256];
	struct error unread; /* why a file of the stack could not be read, if one could not */
};

/* `folders` is PluginDir=, where a plugin without a path is looked for. */
void conf_search_plugin(const char *plugstack, const char *folders, struct stack_entry *entry);

struct route {
	bool found;
	struct path through; /* the script or the config that names the program; empty if it is run directly */
	struct error unread; /* why a script on the way could not be read, if one could not */
};

/* Looks for one of our programs behind a path or a glob, and adds what it finds to the route. */
void conf_search_program(const char *pattern, const char *program, struct route *route);
