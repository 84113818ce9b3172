/*
 * An exclusion is a loan. A node adds nodes to a requeued job's ExcNodeList, and its health check takes them out
 * again when one of them is sound, or when Slurm holds the job because it cannot do without them. So Slurm alone
 * judges where the job can run. A list that the user has edited since is left as it is.
 */
#pragma once

#include "model/record.h"
#include "slurm/jobs.h"
#include "state/loan_file.h"

struct loan_plan {
	enum loan_kind kind;
	const char *lender; /* this node */

	char *nodes;	 /* to exclude; NULL if none can be */
	bool is_needed;	 /* that is because the job asks for them by name, or Slurm has held it for them */
	char *users_own; /* the job's list, if no node can have added to it yet */
};

/*
 * Before the requeue: plans to exclude the faulty ones of the job's nodes. Fails, saying why, if it cannot. For a
 * job that still runs, it adds the other nodes whose notes say that they would turn it away too.
 */
int loan_plan(struct loan_plan *plan, const struct job *job, const char *faulty, struct error *error);
void loan_plan_free(struct loan_plan *plan);

/* After the requeue, because Slurm takes exclusions only for a pending job. */
int loan_make(const struct loan_plan *plan, const struct job *job, struct error *error);

/* In the health check: takes back the loans that are due. */
void loan_review(const struct record *record);
