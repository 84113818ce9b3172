/*
 * The command talks to a task on each node through its own srun, in lines of text, and so needs no open port. srun
 * gives each order to every task. A task has a process for each port, and passes lines to and from those.
 *
 *   Order                         Each port answers
 *   (the task's start)            path MTU PKEY BUS MBPS SUBNET
 *   * open                        endpoint ENDPOINT            new queue pairs, so no late packet spoils a round
 *   NODE PORT peer TURN SIDE ENDPOINT
 *   * connect                     result OUTCOME 0             or "idle", if it has no peer
 *   * ping                        result OUTCOME NANOSECONDS
 *   NODE PORT drop                                             its pair has failed
 *   * send TURN SIDE MS           rate BITS_PER_SECOND         since "open"; or "idle", if it is not meant
 *   * counters                    counters CODE ...            like a trouble; nothing if they are sound
 *
 * An answer reaches the command as "MARK NODE PORT ANSWER". Any may be "trouble CODE SEVERITY AT_FAULT MESSAGE",
 * which is that port's last. With "-" for PORT the task speaks for the node: "hello VERSION TOP.LEAF",
 * "job ID", "ports COUNT", "trouble ...", "check ..." in the same form, and "done" once all ports have answered. It
 * introduces each port with "port NAME LAYER MBPS MODEL SWITCH_PORT SWITCH". The end of the input ends the task.
 */
#pragma once

#include "cli/pingpong/testbed.h"

/* Set for the tasks, which run the same command, to how they were started. */
#define TASK_VARIABLE "IB_CHECK_PINGPONG_TASK"
#define TASK_IN_JOB "job"
#define TASK_OUTSIDE "node" /* by root, who has the whole node */

#define LINE_MARK "ib-check-pingpong"
#define LINE_SIZE 1000 /* srun cuts longer lines, and mixes the pieces of different nodes */

/* A port that takes longer over one order is hung. The traffic itself gives up well before. */
#define ORDER_LIMIT (12 * SECOND)

/* Writes the answer that reports a trouble, or has its form. */
void protocol_format_trouble(char answer[LINE_SIZE], const char *verb, const struct trouble *trouble);

/*
 * Takes a line from a task into the testbed, and overwrites it. Returns the node if the line says that it is done.
 * Other lines, such as a task prolog's, are ignored. Pure.
 */
struct job_node *protocol_take_line(struct testbed *testbed, unsigned round, char *line);

/* Cuts the next word off a line. It is empty at the line's end. */
char *protocol_next_word(char **line);
