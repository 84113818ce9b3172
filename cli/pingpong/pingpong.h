/* One ping-pong, from the options and a list of nodes to findings and drains. `verify` runs it too. */
#pragma once

#include <signal.h>

#include "cli/common/command.h"
#include "cli/common/json_out.h"
#include "cli/common/paint.h"
#include "cli/pingpong/judge.h"
#include "cli/pingpong/task.h"
#include "cli/slurm/test_job.h"
#include "drain/drainer.h"
#include "util/file.h"

/* For nodes in service that are busy. */
#define ALLOCATION_WAIT (20 * SECOND)

/* Beyond the duration: for the prologs and the retests. It also ends an allocation that nobody could give back. */
#define SPARE_TIME (5 * MINUTE)

struct test_options {
	const char *config;  /* an absolute path, or NULL for each node's own */
	bool quick;	     /* no rates */
	int64_t duration;    /* of the ring's traffic in all; 0 for the shortest that gives rates */
	int64_t min_bps;     /* --min-rate, or 0 */
	bool yields;	     /* it comes after every job that waits, and ends when a new one does */
	bool reads_counters; /* before and after */
	bool changes_drains;
};

enum way {
	WAY_IN_JOB,
	WAY_ALLOCATED,	 /* in a job of its own, which has the whole of each node */
	WAY_UNALLOCATED, /* root's way onto drained nodes, which take no job */
};

enum step_event {
	STEP_OUTPUT, /* a line from a task */
	STEP_ERROR,  /* a line on the standard error of srun or a task */
	STEP_ENDED,  /* comes once for each step */
	STEP_TIMEOUT,
	STEP_INTERRUPTED,
};

struct step {
	struct step_plan {
		enum way way;
		int het_group;	       /* WAY_IN_JOB: -1 unless the job is heterogeneous */
		char gres[GRES_SIZE];  /* WAY_IN_JOB */
		const char *partition; /* WAY_ALLOCATED: points into the candidates */
		bool busy;     /* WAY_ALLOCATED: kept apart, so that the idle nodes can be tested without these */
		uint32_t room; /* outside a job: for how many more nodes, under the partition's MaxNodes */
	} plan;

	pid_t srun;   /* 0 if it was not started */
	bool running; /* until STEP_ENDED */
	bool has_spoken;
	char refusal[MESSAGE_SIZE]; /* srun's first error */
	int input;

	char *orders; /* what srun has yet to take is from `sent` to `size` */
	size_t sent, size;

	struct step_stream {
		int fd;
		size_t start, end;
		char bytes[16 * LINE_SIZE];
	} streams[2]; /* by STEP_OUTPUT and STEP_ERROR */
};

/* The sruns that carry a ping-pong. Their tasks' standard input and output are the command's. */
struct steps {
	unsigned count;
	struct step *items;    /* the caller's to free */
	struct pollfd *polled; /* NULL unless they are open */
	int signals;
	sigset_t old_mask;
	int interrupted_by; /* a signal, or 0 */
};

/* The nodes of the job that this process is in, as a hostlist to free; NULL if there is none. */
char *launch_job_nodes(void);

/* Both add steps, and set each node's `step`. Outside a job, a node that cannot be had gets its trouble. */
int launch_plan_in_job(struct steps *steps, struct testbed *testbed, struct error *error);
int launch_plan_outside(struct steps *steps, struct testbed *testbed, const struct candidates *candidates,
			struct error *error);

/* Starts one task on each node of a hostlist, on those descriptors and with that mask. Returns 0 or an errno. */
int srun_spawn(struct step *step, const struct test_options *options, const char *nodes, const int fds[3],
	       const sigset_t *mask);

/* Until steps_close(), SIGINT, SIGTERM and SIGHUP come as STEP_INTERRUPTED. */
int steps_open(struct steps *steps, struct error *error);
int steps_start(struct steps *steps, unsigned index, const struct test_options *options, const char *nodes,
		struct error *error);

/* Adds a line to a step's orders, which go out during steps_next(). */
void steps_order(struct steps *steps, unsigned index, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Sets the step that the event is of. The line is good until the next call. */
enum step_event steps_next(struct steps *steps, int64_t deadline, unsigned *index, char **line);

/* Ends the tasks' input. If any task may not be listening, `force` has Slurm kill them all. */
void steps_close(struct steps *steps, bool force);

/* The tasks of one ping-pong: starts them, takes them through the rounds, and marks those that are lost. */
struct session {
	struct testbed *testbed;
	struct test_options options;
	struct steps steps;
	time_t started;
	unsigned round;	 /* which the answers are of */
	unsigned rounds; /* that had any pairs */
	unsigned pairs;	 /* in this round */
	bool lost_any;	 /* since the steps began */
	unsigned awaited_count;
};

/* Starts a task on each node that has no trouble, and takes in their ports. A node that is lost is no failure. */
int session_start(struct session *session, struct error *error);

/* Fills in and weighs the testbed of a session that has started. */
int rounds_run(struct session *session, struct error *error);

/* Gives a port an order that has no answer. */
void session_tell(struct session *session, const struct job_port *port, const char *order);

/* Has a node put a pass or a failure in its history, at the next session_ask(). Other results are left out. */
void session_record(struct session *session, const struct job_node *node, const struct node_finding *result);

/* Gives an order to all, and takes their answers into the testbed. It is meant to take `longer`. */
int session_ask(struct session *session, const char *order, int64_t longer, struct error *error);

/* Shows what is under way, on a terminal. */
void session_show(const char *text);

/* Ends the tasks, and so any allocation of ours. It may be repeated, and called on a session that is all zero. */
void session_end(struct session *session, bool force);

struct pingpong {
	struct testbed testbed;
	struct session session;
	struct findings findings; /* sorted */

	/* With `changes_drains`, the nodes as the traffic began. Until the release, no health check returns one. */
	struct node_table before;
	struct node_table counted; /* for MaxDrained; it is loaded by the first drain that needs it */
};

/* Also refuses library settings that no task would take. The options may point into `config`. */
int pingpong_read_options(const struct arguments *arguments, struct test_options *options, struct path *config,
			  struct error *error);

/* Within which the job of such a test ends at the latest. */
int64_t pingpong_span(const struct test_options *options);

/* Fills a testbed from a hostlist. */
int pingpong_list_nodes(struct testbed *testbed, const char *nodes, struct error *error);

/*
 * Tests the nodes of the testbed: in the caller's job if `candidates` is NULL, and else as root, outside any. The
 * controller must be connected. The nodes stay allocated until pingpong_release(), so that no job starts on one
 * that is about to be drained.
 */
int pingpong_run(struct pingpong *pingpong, const struct candidates *candidates,
		 const struct config_file *config_file, const struct test_options *options, struct error *error);

/* A node that has been deleted from Slurm comes as one in service. */
const struct slurm_node *pingpong_node(const struct node_table *table, const char *name);

/* The reason for which we had drained the node as the traffic began, or NULL. */
const struct reason *pingpong_our_drain(const struct pingpong *pingpong, const struct job_node *node);

struct proof pingpong_prove(const struct pingpong *pingpong, const struct job_node *node);

/* Applies the drain rule to what traffic has shown of a node, and says in a few words what became of the node. */
enum drain_outcome pingpong_apply(struct pingpong *pingpong, const struct drain_test *test,
				  char action[MESSAGE_SIZE]);

/* --drain: does so for each node, and writes that into its findings. `job` is the one that it ran in, or 0. */
void pingpong_drain(struct pingpong *pingpong, const struct config_file *config_file, uint32_t job);

/* --requeue: has the job moved off the nodes at fault. Returns 0 at once if there is no fault to move it for. */
int requeue_job(uint32_t id, const struct findings *findings, struct error *error);

/* Nodes with the very same finding share a line. Neither needs the testbed. */
void output_findings(const struct findings *findings, FILE *out);
void output_json_findings(const struct findings *findings, struct json_object *root);

void output_table(const struct pingpong *pingpong, FILE *out);
void output_json(const struct pingpong *pingpong, FILE *out);

/* Returns the signal that has interrupted the test, or 0. It may be repeated. */
int pingpong_release(struct pingpong *pingpong);
void pingpong_free(struct pingpong *pingpong);
