/* The examination of an installation. main.c looks at our own files, and slurm_side.c at Slurm's. */
#pragma once

#include "cli/common/json_out.h"
#include "cli/common/paint.h"
#include "config/config.h"

#define OK SEVERITY_OFF

/* Remarks are printed as they are made, unless they are gathered as JSON. */
struct diagnosis {
	struct json_object *root, *checks, *last; /* NULL without --json */
	enum severity worst;
	unsigned problems;
};

struct diagnosis diagnosis_start(bool as_json);

void diagnosis_add(struct diagnosis *diagnosis, const char *topic, enum severity severity, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* Gives the last remark its cure: an action, which leads up to a line to add or to run. The line may be empty. */
void diagnosis_advise(struct diagnosis *diagnosis, const char *line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Prints the conclusion, and returns the exit status. */
int diagnosis_finish(struct diagnosis *diagnosis);

void doctor_examine_slurm(const struct config_file *file, struct diagnosis *found);

/* Slurm's releases, such as 22.05, are numbers here. A plugin loads only in the release that it was built for. */
struct phrase release_text(unsigned release);

/* Reads "22.05.8", or that after a program's name. Returns 0 for NULL and for any other text. */
unsigned release_parse(const char *text);

/* The release of this host's Slurm programs, which need not be that of the libslurm that we link; 0 if unknown. */
unsigned release_installed(void);

/* The release that a plugin was built for, or 0 with an error. */
unsigned release_of_plugin(const char *path, struct error *error);
