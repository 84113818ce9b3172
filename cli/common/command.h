/* What the subcommands share: their description, the options, and the way to end with a complaint. */
#pragma once

#include "check/check.h"

#define EXIT_MISUSE 3

enum option_id {
	OPTION_JSON,
	OPTION_DEEP,
	OPTION_DOT,
	OPTION_WATCH,
	OPTION_SAVE,
	OPTION_EXPECT,
	OPTION_SINCE,
	OPTION_UNTIL,
	OPTION_AVOID,
	OPTION_QUICK,
	OPTION_IDLE,
	OPTION_DURATION,
	OPTION_MIN_RATE,
	OPTION_REQUEUE,
	OPTION_DRAIN,
	OPTION_ROOT,
	OPTION_CONFIG,
	OPTION_NODE,
	OPTION_STATE_DIR,
	OPTION_COUNT,
};

#define TAKES(name) (1U << OPTION_##name)
#define TAKES_NODE_OPTIONS (TAKES(ROOT) | TAKES(CONFIG) | TAKES(NODE) | TAKES(STATE_DIR))

struct arguments {
	const char *options[OPTION_COUNT]; /* NULL if not given; empty for one that takes no value */
	const char *operand;		   /* or NULL */
	bool reads_details;
	void (*fill_options)(struct check_options *options); /* for a capture under --root; or NULL */
};

struct command {
	const char *name;
	const char *operand; /* the name of its one optional operand, or NULL */
	const char *summary;
	const char *details;	      /* lines for --help */
	void (*print_operands)(void); /* for --help, where they are a fixed set; or NULL */
	const char *examples;
	bool reads_details; /* its check reads what only --json otherwise needs, such as GUIDs and serial numbers */
	unsigned options;   /* TAKES() bits */
	int (*run)(const struct arguments *arguments);
};

extern const struct command check_command, explain_command, env_command, forget_command, init_command,
	doctor_command, drained_command, fabric_command, job_command, status_command, report_command,
	pingpong_command, verify_command, capture_command;

/* Prints "ib-check: " and the text on stderr, and returns EXIT_MISUSE. */
int command_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* check_open(), for the check that the node options describe. */
int command_load_check(const struct arguments *arguments, struct check *check, struct error *error);

/* The same, but it returns 0, or else complains and leaves nothing to close. */
int command_open_check(const struct arguments *arguments, struct check *check);

/* Opens and runs it, passes it to `use`, and returns that function's exit status. */
int command_with_check(const struct arguments *arguments,
		       int (*use)(const struct check *check, const struct arguments *arguments));
