/* Guesses what a step will do, from the words of its commands. */
#pragma once

#include "model/script.h"
#include "settings/user_file.h"

struct command_line {
	int count;
	char **words;
};

/* Whether it starts a shell for somebody to type at, as "bash -l" does. */
bool script_file_is_prompt(struct command_line line);

/* Looks for the names of settings that conflict with our lists, except in lines that start as a comment. */
void script_file_find_conflicts(const char *text, const char *comment, struct script *script);

/* Looks likewise for our own variables. Naming one counts as assigning it, unless it is plainly just read. */
void script_file_find_assignments(const char *text, const char *comment, struct script *script);

/* Returns whether the command runs something in a container, and adds that to the script. */
bool script_file_find_container(const struct strings *command, struct script *script);

/* Adds what else one command suggests. */
void script_file_guess(const struct strings *command, struct script *script);
