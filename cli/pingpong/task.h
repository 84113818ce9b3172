/*
 * The command talks to a task on each node through its own srun, in lines of text, and so needs no open port. srun
 * gives each order to every task. A task has a process for each port, and passes lines to and from those.
 *
 *   Order                         Each port answers
 *   (the task's start)            path MTU PKEY BUS MBPS SUBNET
 *   * open                        endpoint ENDPOINT            new queue pairs, so no late packet spoils a round
 *   NODE PORT peer WAVE SIDE ENDPOINT
 *   * connect                     result OUTCOME 0             or "idle", if it has no peer
 *   * ping                        result OUTCOME NANOSECONDS
 *   NODE PORT drop                                             its pair has failed
 *   * send WAVE SIDE MS           rate BITS_PER_SECOND         since "open"; or "idle", if it is not meant
 *   * counters                    counters CODE ...            like a trouble; the node says "check" again
 *   NODE - record SUMMARY                                      verify's result, for the node's history
 *   * flush                       idle                         so that all orders before it are carried out
 *
 * An answer reaches the command as "MARK NODE PORT ANSWER". Any may be "trouble CODE SEVERITY AT_FAULT MESSAGE",
 * which is that port's last. With "-" for PORT the task speaks for the node: "hello VERSION TOP.LEAF",
 * "job ID", "ports COUNT", "trouble ...", "check ..." in the same form, and "done" once all ports have answered. It
 * introduces each port with "port NAME LAYER MBPS MODEL SWITCH_PORT SWITCH". The end of the input ends the task.
 */
#pragma once

#include "check/check.h"
#include "cli/common/rc.h"
#include "cli/pingpong/testbed.h"

/* Set for the tasks, which run the same command, to how they were started. */
#define TASK_VARIABLE "IB_CHECK_PINGPONG_TASK"
#define TASK_IN_JOB "job"
#define TASK_OUTSIDE "node" /* by root, who has the whole node */

#define LINE_MARK "ib-check-pingpong"
#define LINE_SIZE 1000 /* srun cuts longer lines, and mixes the pieces of different nodes */

/* A port that takes longer over one order is hung. The traffic itself gives up well before. */
#define ORDER_LIMIT (12 * SECOND)

/* Writes the answer that tells of a trouble, or has its form. */
void protocol_format_trouble(char answer[LINE_SIZE], const char *verb, const struct trouble *trouble);

/*
 * Takes a line from a task into the testbed, and overwrites it. Returns the node if the line says that it is done.
 * Other lines, such as a task prolog's, are ignored. Pure.
 */
struct job_node *protocol_take_line(struct testbed *testbed, unsigned round, char *line);

/* Cuts the next word off a line. It is empty at the line's end. */
char *protocol_next_word(char **line);
int64_t protocol_next_number(char **line, int base);

/*
 * Runs the check, which must be open. Offers the ports that it steers jobs to, and outside a job also those that
 * it fails. Obeys the orders on the standard input until they end.
 */
int task_serve(struct check *check, struct error *error);

/*
 * Answers the orders for one port, one to a packet, until the socket closes or the port has trouble. Each port has
 * a process of its own, so that a hung adapter delays no other.
 */
void port_process_serve(int socket, const char *device, unsigned number, const struct rc_settings *settings);

/* The way from an adapter to the host's memory, from the device's folder in sysfs. */
struct bus bus_read(const char *device_folder);

/* Judges both ends of a link by their counters in two checks. Leaves the trouble as it is if the link was sound. */
void counters_compare(const struct check_result *before, const struct check_result *after, const struct port *port,
		      const struct link_limits *limits, struct trouble *trouble);

/*
 * So that the test goes the way of the job's traffic, sets each variable that the environment lacks and the
 * libraries' files give: the user's, and then the site's. The command does so for the tasks, as only it is in the
 * job's working folder. It leaves out the site's files and the lists of ports, which differ from node to node.
 */
int job_settings_import(bool for_other_nodes, struct error *error);

/* UCX's variable goes before NCCL's. Fails for a value that the library would not take either. */
int job_settings_read(char *const environment[], struct rc_settings *settings, struct error *error);

/*
 * Clears `wanted` for each of a node's ports that the job's lists leave out. A port stays if any library is told to
 * use it and none to avoid it. A list that names none of the ports is some other network's, and is ignored.
 */
void job_settings_choose(char *const environment[], const char *const ports[], bool wanted[], size_t count);
