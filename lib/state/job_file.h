/*
 * The state of each job on this node, in a file of its own in the run folder. No epilog is needed to clean up:
 * once an hour, all files go but the latest thousand and those of jobs that have a step here.
 */
#pragma once

#include "model/job_state.h"
#include "state/format.h"

#define WATCHED_FOLDER RUN_FOLDER "/watched" /* has an empty file for each job whose state has `hang` */

struct job_file {
	int fd;			/* -1 if it could not be opened; the state is then blank, and is kept nowhere */
	struct job_state state; /* as it was last read */
};

/* Makes the file if need be, and reads it. Only root can, but the file stays usable with a user's ids. */
int job_file_open(struct job_file *file, uint32_t job, struct error *error);
void job_file_close(struct job_file *file);

/* A change to the state stands between these two. The first locks the file and reads it anew. */
struct job_state *job_file_begin(struct job_file *file);
int job_file_commit(struct job_file *file, struct error *error);

/* The state of a job whose file is not open. */
struct job_state job_file_read(uint32_t job);

/* Marks topics as told, and returns those of them that no other step of the job has told yet. */
uint32_t job_file_claim(struct job_file *file, uint32_t topics);
