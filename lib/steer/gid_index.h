/*
 * A job that pins a GID index. An entry moves when a port's address is removed and added again, and the job then
 * fails in a way that names neither the node nor the port.
 */
#pragma once

#include "steer/admission.h"
#include "steer/job.h"

/*
 * A bit for each library whose pinned index seems to be empty on some port. The job's files need not be read yet.
 */
unsigned gid_index_libraries(const struct record *record, const struct steer_job *job);

/* Adds a line to the gate for each such library, naming the ports. It refuses nothing. */
void gid_index_advise(const struct record *record, const struct steer_job *job, struct gate *gate);
