/*
 * The job_states of a node's jobs, in one file with a fixed number of places. Nothing has to clean up after a job:
 * a much later job takes its place, and at worst a message is then told twice.
 */
#pragma once

#include "model/job_state.h"
#include "util/error.h"

/* Returns a descriptor, or -1. Only root can open the file. */
int job_state_file_open(struct error *error);

/* Gives the job's job_state, or a blank one. */
void job_state_file_load(int fd, uint32_t job, struct job_state *job_state);

/* The same from a file that is not open. */
struct job_state job_state_file_read(uint32_t job);

/* Stores a job_state. Nothing is written for a blank one, unless it takes the place of an earlier run's. */
int job_state_file_save(int fd, const struct job_state *job_state, struct error *error);

/* Marks topics as told, and returns those of them that no other step of the job has told yet. */
uint32_t job_state_file_claim(int fd, uint32_t job, uint32_t topics);
