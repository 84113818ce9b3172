/* What a job's environment tells its libraries about ports and paths, so that the test goes the same way. */
#pragma once

#include "cli/common/rc.h"
#include "util/error.h"

/*
 * Sets each variable that the environment lacks and the libraries' files give: the user's, and then the site's.
 * The command does so for the tasks, as only it is in the job's working folder. It leaves out the site's files and
 * the lists of ports, which differ from node to node.
 */
int job_settings_import(bool for_other_nodes, struct error *error);

/* UCX's variable goes before NCCL's. Fails for a value that the library would not take either. */
int job_settings_read(char *const environment[], struct rc_settings *settings, struct error *error);

/*
 * Clears `wanted` for each of a node's ports that the job's lists leave out. A port stays if any library is told to
 * use it and none to avoid it. A list that names none of the ports is some other network's, and is ignored.
 */
void job_settings_choose(char *const environment[], const char *const ports[], bool wanted[], size_t count);
