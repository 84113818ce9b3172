#include "settings/mpirun_line.h"

#include <fnmatch.h>
#include <string.h>

#include "settings/sourced.h"

/* The options whose values scripts often work out. Any other may be a flag, which more options can follow. */
#define BEFORE_VALUE                                                                                               \
	"+(-)@([cfnxHN]|np|ppn|nper*|*host?(s|file)|*file|rf|wd?(ir)|path|prefix|*-by|bind-to|cpu*|output*|"       \
	"timeout)"

static void follow_files(const struct source *source, const char *list)
{
	for (struct path file; user_file_next(&list, ",:", "", &file);)
		sourced_follow(source, file.text);
}

/* The options end at the first word that is no option's value. An unknown word among them may be any option. */
void mpirun_line_read(const struct source *source, const struct statement *statement, const char *launcher)
{
	bool has_program = false;

	for (const char *word = launcher, *last = word, *earlier = word; (word = statement_word(statement, word));
	     earlier = last, last = word) {
		bool is_parameter = fnmatch("-*mca", earlier, 0) == 0;

		search_find_names(source->search->script, word, "#");
		if (statement_word_is(last, MPIRUN_FILE_OPTIONS)) {
			follow_files(source, word);
		} else if (strcmp(word, UNKNOWN) == 0) {
			if (!has_program && !is_parameter && fnmatch(BEFORE_VALUE, last, FNM_EXTMATCH) != 0 &&
			    statement_word(statement, word))
				search_doubt(source);
		} else if (word[0] != '-') {
			sourced_follow_program(source, word);
			has_program |= last[0] != '-' && !is_parameter;
		}
	}
}
