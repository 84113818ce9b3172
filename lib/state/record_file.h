/* The node record, and the files in which Open MPI, UCX and NCCL find this node's port lists. */
#pragma once

#include "model/record.h"
#include "state/format.h"
#include "util/paths.h"

#define TUNE_FILE RUN_FOLDER "/openmpi.tune"
#define NCCL_FILE RUN_FOLDER "/nccl.conf"
#define UCX_FOLDER RUN_FOLDER "/ucx"

extern const struct format record_file_format;

/* Replaces what the record holds. On failure it is left empty. */
int record_file_load(struct record *record, struct error *error);
int record_file_save(const struct record *record, struct error *error);
