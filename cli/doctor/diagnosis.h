/* What `doctor` found, one remark at a time. */
#pragma once

#include "check/check.h"
#include "output/paint.h"

#define MAX_REMARKS 24

struct remark {
	const char *topic;
	enum severity severity; /* SEVERITY_OFF if all is well */
	char message[640];
	char action[320]; /* what to do, leading up to `line` */
	char line[512];	  /* to add or to run, as it stands */
};

struct diagnosis {
	unsigned count;
	struct remark remarks[MAX_REMARKS];
};

void diagnosis_add(struct diagnosis *diagnosis, const char *topic, enum severity severity, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* Gives the last remark its cure. The format is that of the action; `line` may be empty. */
void diagnosis_advise(struct diagnosis *diagnosis, const char *line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The worst severity, and at least SEVERITY_INFO. */
enum severity diagnosis_verdict(const struct diagnosis *diagnosis);

void diagnosis_print(const struct diagnosis *diagnosis, const struct painter *painter);
void diagnosis_print_json(const struct diagnosis *diagnosis, FILE *out);

/* Examines the installation from this host. The check has been run; `bad_config` is why it could not be, or NULL.
 */
void doctor_examine(const struct check *check, const struct error *bad_config, struct diagnosis *diagnosis);
