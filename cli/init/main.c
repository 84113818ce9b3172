#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/check/output.h"
#include "cli/common/allocated.h"
#include "cli/common/command.h"
#include "cli/init/init.h"
#include "util/child.h"

#define MAX_INPUT_MIB 256
#define SILENCE (5 * SECOND)

static int propose(const char *text, size_t length)
{
	struct node_set all = { 0 };
	struct error error;
	size_t damaged = 0;
	int status = EXIT_SUCCESS;

	if (init_input_read(text, length, &all, &damaged, &error) < 0 || init_kinds_assign(all, &error) < 0)
		status = command_fail("%s", error.text);
	else
		init_proposal_print(all, stdout);
	if (status == EXIT_SUCCESS && damaged > 0) {
		command_fail("left out %zu line%s cut short, or with a bad node name or another schema", damaged,
			     damaged == 1 ? " that is" : "s that are");
		status = EXIT_FAILURE;
	}
	for_each_in(node, all.nodes, all.count)
		init_node_free(*node);
	free(all.nodes);
	return status;
}

static int propose_for_node(const struct check *check, const struct arguments *arguments)
{
	struct check_result checked = check_result(check);
	char *text = NULL;
	size_t length;
	FILE *line = allocated(open_memstream(&text, &length));

	node_json_print(&checked, line);
	allocated_close(line, &text);
	int status = propose(text, length);

	free(text);
	return status;
}

/* Returns standard input, terminated, or complains and returns NULL. Only the pages that are filled cost memory. */
static char *read_input(size_t *length)
{
	const size_t limit = (size_t)MAX_INPUT_MIB << 20;
	char *text = allocated(calloc(limit + 2, 1));

	/* ssh and srun give a command a pipe even where nobody means to write to it. */
	if (child_await(STDIN_FILENO, clock_uptime() + SILENCE) < 0)
		command_fail("waiting for standard input; to check this node instead, add </dev/null");
	*length = fread(text, 1, limit + 1, stdin);
	if (ferror(stdin))
		command_fail("cannot read standard input: %s", strerror(errno));
	else if (*length > limit)
		command_fail("the input is larger than the limit of %d MiB", MAX_INPUT_MIB);
	else
		return text;
	free(text);
	return NULL;
}

static int run(const struct arguments *arguments)
{
	struct stat input;
	size_t length;

	if (arguments->options[OPTION_ROOT] || fstat(STDIN_FILENO, &input) < 0 || S_ISCHR(input.st_mode))
		return command_with_check(arguments, propose_for_node);
	char *text = read_input(&length);

	if (!text)
		return EXIT_MISUSE;
	if (length == 0)
		command_fail("standard input is empty, so these lines are from this node alone");
	int status = length > 0 ? propose(text, length) : command_with_check(arguments, propose_for_node);
	free(text);
	return status;
}

const struct command init_command = {
	.name = "init",
	.summary = "print config lines for this node, or for many from their JSON",
	.details = "Prints config lines that expect the ports which the nodes have now. It reads the output of\n"
		   "\"ib-check --json\" from a pipe or a file on standard input; with none, it checks this node.\n"
		   "Comments name the nodes that the lines would drain, and those that differ from their peers.\n"
		   "A lone node that is one port short of its peers is expected to have theirs.\n",
	.examples = "  ib-check init\n"
		    "  srun -l -N4 ib-check --json | ib-check init\n",
	.reads_details = true,
	.options = TAKES_NODE_OPTIONS,
	.run = run,
};
