/* The job option, --ib-check=MODE[,requeue[,hang=TIME]][,verbose], and the plugin's arguments. */
#pragma once

#include <stdbool.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/text.h"

/*
 * The job-control variable that carries the option. The prolog gets it with SPANK_ in front, and steps with
 * SLURM_SPANK_. Slurm's own copy of an option is lost to a Prolog= program if any plugin has a prolog hook.
 */
#define MODE_VARIABLE "IB_CHECK_MODE"

#define MODE_SIZE 64

enum mode_kind {
	MODE_AUTO,
	MODE_OFF,
	MODE_STRICT,
};

struct mode {
	enum mode_kind kind;
	bool requeue; /* the job can restart, should a link fail under it */
	bool verbose;
	int64_t hang; /* the job is never silent for this long; 0 if its user has not said */
};

/* What plugstack.conf gives the plugin. */
struct plugin_arguments {
	struct mode mode; /* of a job that names none */
	int64_t hold;	  /* hold=: how long a script waits for its other nodes' prologs, at most */
};

#define HOLD_UNSET (-1)
#define LONGEST_WAIT MINUTE /* where it is unset */

/* Lays the text, which is untrusted and may be NULL, over *mode. A text that is refused changes nothing. */
int mode_parse(const char *text, struct mode *mode, struct error *error);

/* The same for one of the plugin's arguments in plugstack.conf. */
int mode_parse_argument(const char *argument, struct plugin_arguments *arguments, struct error *error);

/* "auto", "off" or "strict". */
const char *mode_name(struct mode mode);

/* The whole option, as mode_parse() reads it back. */
struct phrase mode_spelling(struct mode mode);
