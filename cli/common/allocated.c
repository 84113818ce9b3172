#include "cli/common/allocated.h"

#include "cli/common/command.h"

/* Not by command_fail(), so that the fuzz targets can link this file without the rest of the command. */
void *allocated(void *pointer)
{
	if (pointer)
		return pointer;
	fputs("ib-check: out of memory\n", stderr);
	exit(EXIT_MISUSE);
}
