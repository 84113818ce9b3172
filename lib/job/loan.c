#include "job/loan.h"

#include <fcntl.h>
#include <inttypes.h>

#include "slurm/cluster.h"
#include "slurm/node_set.h"
#include "slurm/nodes.h"
#include "util/file.h"
#include "util/log.h"
#include "util/paths.h"

#define REVIEWED_PATH RUN_FOLDER "/loans-reviewed" /* the uptime of the last review */
#define LONGEST_INTERVAL (2 * HOUR)
#define FAULT_LOAN_LIFE HOUR
#define PAUSE 100
#define TRIES 3

static bool is_doubtful(const struct slurm_node *node)
{
	return node_note_severity(&node->note) > SEVERITY_INFO;
}

static bool is_cut_off(const struct slurm_node *node)
{
	return node->note.is_cut_off;
}

/* A node that is drained or down need not be excluded, since it will be sound when it returns. */
static bool turns_strict_away(const struct slurm_node *node)
{
	return is_doubtful(node) && node->drained_by == BY_NOBODY && !node_table_is_down(node);
}

static bool turns_multi_node_away(const struct slurm_node *node)
{
	return turns_strict_away(node) && is_cut_off(node) && node->note.why_in_service != IN_SERVICE_OBSERVE;
}

/* Frees the old set. */
static void replace(char **set, char *new)
{
	free(*set);
	*set = new;
}

static bool is_reviewed(void)
{
	struct phrase then;

	return file_read_value(AT_FDCWD, REVIEWED_PATH, then.text, sizeof(then.text)) == 0 &&
	       clock_uptime() - text_number(then.text, 10) < LONGEST_INTERVAL;
}

static char *with_others(const char *faulty, enum loan_kind kind)
{
	struct node_table table = { 0 };

	nodes_load_table(&table, NODES_SHARED_AGE, IGNORED); /* without it, the job meets them one by one */
	char *nodes = node_set_select(&table, kind == LOAN_DOUBTFUL ? turns_strict_away : turns_multi_node_away);

	replace(&nodes, node_set_join(nodes, faulty));
	nodes_free(&table);
	return nodes;
}

/* Whether Slurm has held the job before, when it excluded no more than it would now. */
static bool was_held_for(const struct loan_plan *plan, const struct component *component)
{
	char *excluded = node_set_join(component->excluded, plan->nodes);
	struct loan loan;
	bool was_held = loan_file_load(plan->lender, component->id, &loan) && loan.was_held &&
			node_set_is_within(loan.before, excluded) && node_set_is_within(loan.lent, excluded);

	loan_file_free(&loan);
	free(excluded);
	return was_held;
}

/* Leaves out the nodes that the job asks for by name. Returns why it needs the faulty ones, or NULL. */
static const char *why_needed(struct loan_plan *plan, const struct components *components, const char *faulty)
{
	for_each_in(component, components->items, components->count) {
		if (node_set_is_within(faulty, component->required))
			return "the job asks for it by name";
		replace(&plan->nodes, node_set_without(plan->nodes, component->required));
	}
	for_each_in(component, components->items, components->count)
		if (was_held_for(plan, component))
			return "Slurm cannot place the job without it";
	return NULL;
}

int loan_plan(struct loan_plan *plan, const struct job *job, const char *faulty, struct error *error)
{
	struct components components;
	int result = components_load(&components, job->leader, error);

	plan->nodes = plan->kind == LOAN_FAULT || job->is_over ? strdup(faulty) : with_others(faulty, plan->kind);
	const char *why = result == 0 ? why_needed(plan, &components, faulty) : NULL;

	if (result == 0 && job->restarts == 0 && !components.items->is_pending)
		plan->users_own = node_set_join(components.items->excluded, NULL);
	plan->is_needed = why;
	if (why)
		result = error_set(error, "%s", why);
	else if (result == 0 && !is_reviewed())
		result = error_set(error, "no health check runs on %s that would end the exclusion", plan->lender);
	else if (result == 0 && !plan->nodes)
		result = error_set(error, "out of memory");
	if (result < 0)
		replace(&plan->nodes, NULL);
	components_free(&components);
	return result;
}

void loan_plan_free(struct loan_plan *plan)
{
	free(plan->nodes);
	free(plan->users_own);
}

/* This node's earlier loan becomes part of the new one. The file is saved first, so that no loan is forgotten. */
static int lend(const struct loan_plan *plan, const struct component *component, struct error *error)
{
	bool is_first = plan->users_own && node_set_is_within(component->excluded, plan->users_own);
	struct loan old, loan = { plan->kind, clock_moment(), .is_first = is_first };
	bool stands = loan_file_load(plan->lender, component->id, &old) && !old.was_held &&
		      node_set_is_within(old.lent, component->excluded);
	char *all = node_set_join(component->excluded, plan->nodes);

	loan.before = node_set_without(component->excluded, stands ? old.lent : NULL);
	loan.lent = node_set_without(all, loan.before);
	int result = all && loan.before && loan.lent ? loan_file_save(plan->lender, component->id, &loan, error)
						     : error_set(error, "out of memory");

	if (result == 0)
		result = components_exclude(component->id, all, error);
	loan_file_free(&old);
	loan_file_free(&loan);
	free(all);
	return result;
}

/* Any component could be given those nodes next time, so each excludes them. Returns whether any did not yet. */
static int lend_where_missing(const struct loan_plan *plan, const struct job *job, struct error *error)
{
	struct components components;
	int result = components_load(&components, job->leader, error);

	for_each_in(component, components.items, components.count)
		if (result >= 0 && !node_set_is_within(plan->nodes, component->excluded))
			result = lend(plan, component, error) < 0 ? -1 : 1;
	components_free(&components);
	return result;
}

/* Slurm replaces a list whole, so another node that changes it at the same moment can undo our change. */
static void let_others_write(void)
{
	clock_sleep(PAUSE + clock_uptime() % PAUSE);
}

int loan_make(const struct loan_plan *plan, const struct job *job, struct error *error)
{
	if (lend_where_missing(plan, job, error) < 0)
		return -1;
	for (int tries = 0; job->is_multi_node && tries < TRIES; tries++) {
		let_others_write();
		if (lend_where_missing(plan, job, IGNORED) <= 0)
			break;
	}
	return 0;
}

/* One review of all this node's loans. */
struct review {
	const struct record *record;
	bool has_table;
	char *doubtful, *cut_off; /* by the nodes' notes, once the table has been loaded */
};

/* The table is loaded only for a loan that involves other nodes. */
static bool are_faulty(struct review *review, const char *nodes, enum loan_kind kind)
{
	struct node_table table = { 0 };

	if (!nodes || !nodes[0])
		return true;
	/* If this fails, the loan ends early, and the job may be moved again. */
	if (!review->has_table && nodes_load_table(&table, 0, IGNORED) == 0) {
		review->doubtful = node_set_select(&table, is_doubtful);
		review->cut_off = node_set_select(&table, is_cut_off);
	}
	review->has_table = true;
	nodes_free(&table);
	return node_set_is_within(nodes, kind == LOAN_CUT_OFF ? review->cut_off : review->doubtful);
}

/* Other faulty nodes add themselves to the list, and take that back. Any other change is the user's. */
static bool is_edited(struct review *review, const struct loan *loan, const char *rest, const char *excluded)
{
	char *added = node_set_without(rest, loan->before);
	bool is_edited = !node_set_is_within(loan->lent, excluded) ||
			 (loan->is_first && !node_set_is_within(loan->before, rest)) ||
			 !are_faulty(review, added, LOAN_DOUBTFUL);

	free(added);
	return is_edited;
}

/* Returns why the loan is over, or NULL. */
static const char *why_over(struct review *review, const struct loan *loan)
{
	const struct record *record = review->record;
	struct moment now = clock_moment();
	int64_t age = clock_between(&loan->made, &now);

	if (loan->kind == LOAN_FAULT)
		return age < 0 || age >= FAULT_LOAN_LIFE ? "the fault is past" : NULL;
	if (loan->kind == LOAN_CUT_OFF ? !record->is_cut_off && record->severity != SEVERITY_UNKNOWN
				       : record_suits_strict(record))
		return "this node is sound";
	char *others = node_set_without(loan->lent, record->node);
	bool is_mended = !are_faulty(review, others, loan->kind);

	free(others);
	return is_mended ? "one of them is sound" : NULL;
}

/* The job's present list without the loan, or NULL if the loan is not in it. */
static char *reload_without(const struct loan *loan, uint32_t id)
{
	struct components now;
	char *rest = NULL;

	components_load(&now, id, IGNORED);
	for_each_in(job, now.items, now.count)
		if (job->id == id && job->is_pending && node_set_is_within(loan->lent, job->excluded))
			rest = node_set_without(job->excluded, loan->lent);
	components_free(&now);
	return rest;
}

static int take_out(const struct loan *loan, uint32_t id, const char *rest, struct error *error)
{
	bool has_other_lender = !loan->is_first || !node_set_is_within(rest, loan->before);
	int result = components_exclude(id, rest, error);

	for (int tries = 0; result == 0 && has_other_lender && tries < TRIES; tries++) {
		let_others_write();
		char *again = reload_without(loan, id);

		if (!again)
			break;
		result = components_exclude(id, again, error);
		free(again);
	}
	return result;
}

static int take_back(struct review *review, struct loan *loan, const struct component *job, struct error *error)
{
	const char *node = review->record->node, *why = why_over(review, loan);
	char *rest = node_set_without(job->excluded, loan->lent);
	int result = 0;
	bool must_end = (why || job->is_unplaceable) && rest && !is_edited(review, loan, rest, job->excluded);

	/* Slurm 24.11 holds a job that excludes every node which it prefers, though others would do. */
	if (must_end && !why && job->prefers && components_prefer_nothing(job->id, error) == 0) {
		log_line(LOG_NOTICE, "job %" PRIu32 " has lost its --prefer, as Slurm held it", job->id);
	} else if (must_end && (result = take_out(loan, job->id, rest, error)) == 0) {
		log_line(LOG_NOTICE, "job %" PRIu32 " no longer excludes %s, as %s", job->id, loan->lent,
			 why ? why : "Slurm cannot place it otherwise");
		loan->was_held = !why;
		if (loan->was_held)
			result = loan_file_save(node, job->id, loan, error);
		else
			loan_file_remove(node, job->id);
	}
	free(rest);
	return result;
}

/* Slurm changes no running job's list, so a loan stays open in case its job is requeued again. */
static int review_job(struct review *review, uint32_t id, struct error *error)
{
	struct components components;
	struct loan loan;
	int result = components_load(&components, id, error);
	bool has_ended = components.is_forgotten;
	bool is_open = loan_file_load(review->record->node, id, &loan) && !loan.was_held;

	for_each_in(job, components.items, components.count) {
		has_ended |= job->id == id && job->has_ended;
		if (job->id == id && job->is_pending && is_open && take_back(review, &loan, job, error) < 0)
			log_line(LOG_NOTICE, "job %" PRIu32 " keeps its exclusion for now: %s", id, error->text);
	}
	if (has_ended)
		loan_file_remove(review->record->node, id);
	loan_file_free(&loan);
	components_free(&components);
	return has_ended ? 0 : result;
}

void loan_review(const struct record *record)
{
	struct review review = { .record = record };
	struct error error;
	size_t count;
	uint32_t *jobs = loan_file_list(record->node, &count);
	struct phrase now = text_phrase("%" PRId64, clock_uptime());

	file_update(REVIEWED_PATH, now.text, strlen(now.text), false, &error);
	for (size_t i = 0; i < count; i++) {
		cluster_connect();
		if (review_job(&review, jobs[i], &error) < 0) {
			log_line(LOG_NOTICE, "will review its exclusions later: %s", error.text);
			break;
		}
	}
	free(jobs);
	free(review.doubtful);
	free(review.cut_off);
}
