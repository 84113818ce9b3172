/* Finds the files that a script sources or runs, by its working folders and its PATH. */
#pragma once

#include "settings/search.h"

/* Searches every file that the word may name. Returns whether one could be read. */
bool sourced_follow_path(const struct source *source, const char *word);

/* Searches only those that are executable scripts. Returns whether the word may name a program. */
bool sourced_follow_program(const struct source *source, const char *word);

/* Searches them for the word after "source", or NULL. A file that is not read for sure is a doubt. */
void sourced_follow(const struct source *source, const char *word);

void sourced_add_programs(const struct source *source, const char *folders);
void sourced_change_folder(struct search *search, const char *folder);

/* Adds to the files that are tested for, or written. */
void sourced_note_file(struct strings *names, const char *word);
