/* The job option, --ib-check=MODE[,verbose]. */
#pragma once

#include <stdbool.h>

#include "util/error.h"

/*
 * The job-control variable that carries the option. The prolog gets it with SPANK_ in front, and steps with
 * SLURM_SPANK_. Slurm's own copy of an option is lost to a Prolog= program if any plugin has a prolog hook.
 */
#define MODE_VARIABLE "IB_CHECK_MODE"

enum mode_kind {
	MODE_AUTO,
	MODE_OFF,
	MODE_STRICT,
};

struct mode {
	enum mode_kind kind;
	bool verbose;
};

/* Lays the text, which is untrusted and may be NULL, over *mode. A text that is refused changes nothing. */
int mode_parse(const char *text, struct mode *mode, struct error *error);

/* The same for one of the plugin's arguments in plugstack.conf. */
int mode_parse_argument(const char *argument, struct mode *mode, struct error *error);

/* The spelling that mode_parse() reads back. */
const char *mode_name(struct mode mode);
