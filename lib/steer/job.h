/* Whether a step may start on this node, what its user should hear, and what it gets of the variables. */
#pragma once

#include "model/job_state.h"
#include "model/record.h"
#include "steer/combine.h"

/* The kernel's default since 5.16, with which small jobs do run. Nothing at or above it is called too low. */
#define LEAST_MEMLOCK (UINT64_C(8) << 20)

#define ADMISSION_LINE_SIZE 720

struct admission_step {
	enum mode_kind mode;
	bool is_batch;
	bool multi_node_job, multi_node_step;
	uint64_t memlock;			      /* the limit that its tasks will have, in bytes */
	const char *library_path;		      /* LD_LIBRARY_PATH, or NULL */
	bool may_raise_memlock, may_change_libraries; /* a script of the step's could yet change those two */
};

struct admission {
	char refusal[ADMISSION_LINE_SIZE]; /* empty if the step may start */
	uint32_t topics;		   /* a bit for each line there is to tell */
	char lines[TOPIC_COUNT][ADMISSION_LINE_SIZE];
};

void admission_add_line(struct admission *admission, enum topic topic, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Whether the prolog has requeued the job, or has refused it and the node has not been mended since. */
bool admission_keeps_refusal(const struct record *record, const struct job_state *job_state);

/* Whether the step starts with a limit or a library path that is wrong, unless its script puts it right. */
bool admission_finds_mistake(const struct record *record, const struct admission_step *step);

void admission_decide(const struct record *record, const struct job_state *job_state,
		      const struct admission_step *step, struct admission *admission);

/* Lists our variables, each with a digest of its value, so that a value the user has since changed is theirs. */
#define MARK_VARIABLE "IB_CHECK_SET"
#define MARK_SIZE 1536

#define CLEANED_CONTAINER                                                                                          \
	"its container starts with a clean environment, and so is neither steered nor kept off TCP"

/* Open MPI's mpirun starts the ranks on its own node without a step. This says what those ranks have. */
enum first_node {
	FIRST_NODE_NEEDS_NOTHING, /* it has no list for NCCL and the like, or no ranks */
	FIRST_NODE_HAS_NO_LIST,
	FIRST_NODE_HAS_NCCL_FILE,
};

struct steer_job {
	struct choices user;	     /* without the variables of ours that it inherited */
	const struct settings *site; /* the node's lists and transport have already yielded to these */
	enum mode_kind mode;
	bool multi_node;
	bool launches;		    /* mpirun may run in it, and would copy its variables to all nodes */
	enum first_node first_node; /* in the step of mpirun's daemons, whose ranks must get the same rails */
	bool is_unread; /* the user's files could not be read, so any variable might undo a choice in them */
	const char *tune_file, *ucx_folder, *nccl_file;
};

/* What a step gets. It starts out zeroed, and its variables are the caller's to clear. */
struct steer_choice {
	struct variables variables;
	const char *left_out[VAR_COUNT]; /* why it does not get one that the node has, or NULL */
	char mark[MARK_SIZE];		 /* the value of MARK_VARIABLE, or empty */
};

/* Whether this environment has the variable from an earlier step, and so perhaps from another node. */
bool steer_job_inherits(char *const environment[], enum variable variable);

/* Call it before the inherited variables are dropped. */
enum first_node steer_job_first_node(char *const environment[]);

bool steer_job_names_container(char *const environment[]);
bool steer_job_bans_tcp(const struct steer_job *job);

void steer_job_choose(const struct steer_job *job, const struct variables *node, struct steer_choice *choice);

/* Says what of the node's steering does not reach the step's programs, and why. The text is empty if all does. */
void steer_job_explain(const struct steer_job *job, const struct steer_choice *choice, char *text, size_t size);

/* A bit for each library whose pinned GID index seems empty on some port. The job's files need not be read yet. */
unsigned gid_index_libraries(const struct record *record, const struct steer_job *job);

/* Adds a warning for each such library, naming the ports. It refuses nothing. */
void gid_index_advise(const struct record *record, const struct steer_job *job, struct admission *admission);
