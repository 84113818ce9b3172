#include "settings/mpirun_line.h"

#include <string.h>

#include "settings/sourced.h"

#define BEFORE_FILES "-tune,--tune,-am,--am,-app,--app,mca_base_param_files,mca_param_files"

static void follow_files(const struct source *source, const char *list)
{
	for (struct path file; user_file_next(&list, ",:", "", &file);)
		sourced_follow(source, file.text);
}

/* The options end at the first path that is no option's value. An unknown word among them may be any option. */
void mpirun_line_read(const struct source *source, const struct statement *statement, const char *launcher)
{
	bool has_program = false;

	for (const char *word = launcher, *last = word; (word = statement_word(statement, word)); last = word) {
		bool is_value = last[0] == '-';

		search_find_names(source->search->script, word, "#");
		if (statement_word_is(last, BEFORE_FILES)) {
			follow_files(source, word);
		} else if (!has_program && strchr(word, '/')) {
			sourced_follow_program(source, word);
			has_program = !is_value;
		} else if (!has_program && !is_value && strcmp(word, UNKNOWN) == 0 &&
			   statement_word(statement, word)) {
			search_doubt(source);
		}
	}
}
