/*
 * mpirun has srun start its daemons, and they start the ranks. So the step's own command line does not show what
 * will run in it, be that a wrapper with an include list or a container.
 */
#include <stdlib.h>
#include <unistd.h>

#include "plugin.h"

#define COMMAND_LIMIT (1 << 20)
#define VARIABLE_LIMIT (16 << 10) /* the rest is cut off, since the program and its wrappers come first */

/* Each word is quoted as for a shell. */
static void quote(const char *words, size_t length, char text[VARIABLE_LIMIT])
{
	size_t used = 0;

	text[used++] = '\'';
	for (size_t i = 0; i + 1 < length && used + sizeof("'\\'''") < VARIABLE_LIMIT; i++) {
		if (words[i] && words[i] != '\'')
			text[used++] = words[i];
		else
			used = (size_t)(stpcpy(text + used, words[i] ? "'\\''" : "' '") - text);
	}
	text_copy(text + used, VARIABLE_LIMIT - used, "'");
}

/* In srun: if mpirun has started it, gives the step mpirun's command line, in LAUNCHER_VARIABLE. */
void launcher_send(void)
{
	char path[64], text[VARIABLE_LIMIT];
	size_t length;

	if (spank_context() != S_CTX_LOCAL)
		return;
	text_format(path, sizeof(path), "/proc/%d/cmdline", (int)getppid());
	char *words = file_read(path, COMMAND_LIMIT, &length, IGNORED);

	if (words && user_file_is_one_of(words, MPI_LAUNCHERS)) {
		quote(words, length, text);
		setenv(LAUNCHER_VARIABLE, text, 1);
	}
	free(words);
}
