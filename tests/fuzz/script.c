/* Any text is searched to its end as a script and as either kind of modulefile, and hides no include list after it.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz.h"
#include "settings/search.h"

static char folder[] = "/tmp/ib-check-fuzz.XXXXXX";

static void remove_folder(void)
{
	rmdir(folder);
}

static void search(const char *file, const char *start, const char *text, char *command)
{
	char *const environment[] = { "HOME=.", "MODULEPATH=.", "A=a b", NULL };
	char *words[] = { "sh", "-c", command };
	struct script script = { 0 };
	struct error error;
	FILE *out = fopen(file, "we");

	fuzz_require(out != NULL);
	fprintf(out, "%s%s\nsetenv OMPI_MCA_btl_openib_if_include a\n", start, text);
	fuzz_require(fclose(out) == 0);
	int result = search_step((struct command_line){ 3, words }, environment, &script, &error);

	fuzz_require(unlink(file) == 0 && result == 0 && script.sets_conflict[VAR_OPENIB_EXCLUDE]);
}

/* The input can name any path, so it is searched with an empty folder as the root. That needs root's rights. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static int root = -1, working;
	char *text = fuzz_text(data, size);

	if (root < 0) {
		root = open("/", O_PATH | O_CLOEXEC);
		working = open(".", O_PATH | O_CLOEXEC);
		fuzz_require(root >= 0 && working >= 0 && mkdtemp(folder) && atexit(remove_folder) == 0);
	}
	fuzz_require(chroot(folder) == 0 && chdir("/") == 0);
	search("job", "", text, ". ./job");
	search("mpi", "#%Module\n", text, "module load mpi");
	search("mpi.lua", "", text, "module load mpi");
	fuzz_require(fchdir(root) == 0 && chroot(".") == 0 && fchdir(working) == 0);
	free(text);
	return 0;
}
