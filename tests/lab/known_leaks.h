/*
 * Goes into every file of the sanitized build, since Slurm starts our programs without our environment. libslurm
 * 22.05 never frees a node's comment. A whole answer that we fail to free is still reported.
 */
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

__attribute__((weak)) const char *__lsan_default_suppressions(void)
{
	return "leak:slurm_unpackmem_xmalloc\n";
}

__attribute__((weak)) const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}
// NOLINTEND(bugprone-reserved-identifier)
