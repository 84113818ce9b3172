/* Every variable that ib-check may set in a job, and the few that it only reads. */
#pragma once

#include <stdbool.h>

enum variable {
	VAR_OPENIB_EXCLUDE,
	VAR_UCX_DEVICES,
	VAR_UCX_WARN_INVALID,
	VAR_NCCL_HCA,
	VAR_NVSHMEM_HCA,
	VAR_PSM3_NIC,
	VAR_UCT_DOMAINS,
	VAR_OMPI_PML,
	VAR_OMPI_MTL,
	VAR_OMPI_PSM_PRIORITY,
	VAR_INTEL_PROVIDER,
	VAR_OMPI_NO_TCP,
	VAR_UCX_TLS,
	VAR_NCCL_NET,
	VAR_OMPI_TUNE_FILE,
	VAR_UCX_CONFIG_FOLDER,
	VAR_UCX_WARN_UNUSED,
	VAR_NCCL_FILE,
	VAR_OMPI_LAUNCHER,
	VAR_NCCL_GID_INDEX,
	VAR_UCX_GID_INDEX,
	VAR_NCCL_NET_PLUGIN,
	VAR_NCCL_COLLNET,
	VAR_NCCL_PKEY,
	VAR_NCCL_SL,
	VAR_NCCL_TC,
	VAR_UCX_PKEY,
	VAR_UCX_SL,
	VAR_UCX_TC,
	VAR_UCX_MTU,
	VAR_COUNT,
};

_Static_assert(VAR_COUNT <= 32, "a set of variables is the bits of an unsigned");

enum library {
	LIBRARY_OPEN_MPI,
	LIBRARY_UCX,
	LIBRARY_NCCL,
	LIBRARY_NVSHMEM,
	LIBRARY_PSM3,
	LIBRARY_INTEL_MPI,
};

enum purpose {
	PURPOSE_PORTS,	   /* a list that holds for one node only, and what goes with it */
	PURPOSE_TRANSPORT, /* PSM or PSM2 */
	PURPOSE_NO_TCP,	   /* for strict multi-node jobs */
	PURPOSE_CARRIER,   /* the path behind which each node keeps its own list, and what goes with it */
	PURPOSE_READ,	   /* the user's or the site's to set, and never ours */
};

struct variable_info {
	const char *name;
	enum library library;
	enum purpose purpose;
};

extern const struct variable_info variable_table[VAR_COUNT];

/* A value or NULL for each variable. It owns the values. */
struct variables {
	char *values[VAR_COUNT];
};

/* What the libraries' own files say. */
struct settings {
	struct variables variables;
	bool final[VAR_COUNT]; /* it overrides the environment, and the library warns of a variable that tries */
	bool has_conflict[VAR_COUNT];
	bool has_nccl_plugin; /* a network plugin lies where NCCL would find it */
};

/* A variable beside which, even if it is empty, one of our lists would break a job or undo its user's choice. */
struct conflict {
	const char *name;
	enum variable with;
};

/* It ends with an entry that has no name. */
extern const struct conflict variable_conflicts[];

#define for_each_conflict(each) for (const struct conflict *(each) = variable_conflicts; (each)->name; (each)++)

/* A name as Open MPI's files and options give it. Any other library's stays as it is. */
const char *variable_short_name(const char *name);

/* Whether it is one of Open MPI's port lists, which the node's tune file holds too. */
bool variable_is_tuned(enum variable variable);

/* A bit for each library that these would steer. The ban on TCP counts only if asked. */
unsigned variable_libraries(const struct variables *variables, bool with_tcp_ban);

/* Returns the variable of that name, or -1. */
int variable_find(const char *name);

/* Stores a copy of the value, or unsets the variable if the value is NULL or memory has run out. */
void variable_set(struct variables *variables, enum variable variable, const char *value);
void variable_clear_all(struct variables *variables);
