#include "cli/slurm/job_runs.h"

#include <slurm/slurmdb.h>
#include <time.h>

#include "cli/common/allocated.h"
#include "cli/slurm/accounting.h"
#include "slurm/compat.h"

/* Ids come round again. A record that was submitted this long after all earlier ones ended is another job's. */
#define ID_REUSE_GAP (DAY / SECOND)

/* What the controller's records and slurmdbd's have in common. */
struct job_record {
	uint32_t id, array_id, task, het_id, component, state;
	int64_t submit, start, end;
	const char *name, *nodes, *admin_comment;
};

int job_name_parse(const char *text, struct job_name *name, struct error *error)
{
	char id[NAME_SIZE];
	size_t length = strcspn(text, "_+");
	int64_t part = text[length] ? text_number(text + length + 1, 10) : 0;

	text_format(id, sizeof(id), "%.*s", (int)length, text);
	*name = (struct job_name){
		.id = text_id(id),
		.task = text[length] == '_' ? part : JOB_WHOLE,
		.component = text[length] == '+' ? part : JOB_WHOLE,
	};
	if (name->id == 0 || name->id >= NO_VAL || part < 0 || part >= NO_VAL)
		return error_set(error, "expected a job's id, such as 123, 123_4 or 123+1, not \"%.100s\"", text);
	return 0;
}

static bool is_named(const struct job_record *record, const struct job_name *name)
{
	if (name->task != JOB_WHOLE)
		return record->array_id == name->id && record->task == name->task;
	if (name->component != JOB_WHOLE)
		return record->het_id == name->id && record->component == name->component;
	return record->id == name->id || (record->array_id == name->id && !name->is_this_run) ||
	       record->het_id == name->id;
}

static const char *state_name(uint32_t state)
{
	static const char *const names[] = {
		[JOB_PENDING] = "PENDING",     [JOB_RUNNING] = "RUNNING",     [JOB_SUSPENDED] = "SUSPENDED",
		[JOB_COMPLETE] = "COMPLETED",  [JOB_CANCELLED] = "CANCELLED", [JOB_FAILED] = "FAILED",
		[JOB_TIMEOUT] = "TIMEOUT",     [JOB_NODE_FAIL] = "NODE_FAIL", [JOB_PREEMPTED] = "PREEMPTED",
		[JOB_BOOT_FAIL] = "BOOT_FAIL", [JOB_DEADLINE] = "DEADLINE",   [JOB_OOM] = "OUT_OF_MEMORY",
	};
	uint32_t base = state & JOB_STATE_BASE;

	if (base == JOB_PENDING && state & (JOB_REQUEUE | JOB_RESIZING))
		return state & JOB_REQUEUE ? "REQUEUED" : "RESIZING";
	return base < ARRAY_SIZE(names) ? names[base] : "UNKNOWN";
}

static struct job_run *add_run(struct job_runs *runs, const struct job_record *record)
{
	struct job_run *run = ARRAY_APPEND(runs->runs, runs->count);

	/* slurmdbd has "None assigned" for the nodes of a job that was cancelled while it waited. */
	bool ran = record->nodes && record->nodes[0] && !strchr(record->nodes, ' ');

	runs->exists = true;
	*run = (struct job_run){
		.id = record->id,
		.state = state_name(record->state),
		.submit = record->submit,
		.start = ran ? record->start : 0,
		.end = record->end,
		.only_restarts = -1,
		.nodes = allocated(strdup(ran ? record->nodes : "")),
		.admin_comment = allocated(strdup(record->admin_comment ? record->admin_comment : "")),
	};
	text_clean(run->name, sizeof(run->name), record->name ? record->name : "");
	if (record->array_id && record->task != NO_VAL)
		text_format(run->label.text, sizeof(run->label.text), "%u_%u", record->array_id, record->task);
	else if (record->het_id)
		text_format(run->label.text, sizeof(run->label.text), "%u+%u", record->het_id, record->component);
	else
		text_format(run->label.text, sizeof(run->label.text), "%u", record->id);
	return run;
}

static void free_run(struct job_run *run)
{
	free(run->nodes);
	free(run->admin_comment);
}

/* Until a job starts and ends, the controller gives the times that it expects. */
static struct job_record controller_record(const slurm_job_info_t *info)
{
	uint32_t base = info->job_state & JOB_STATE_BASE;

	return (struct job_record){
		.id = COMPAT_INFO_ID(info),
		.array_id = info->array_job_id,
		.task = info->array_task_id,
		.het_id = info->het_job_id,
		.component = info->het_job_offset,
		.state = base,
		.submit = info->submit_time,
		.start = base == JOB_PENDING ? 0 : MAX(info->start_time, info->resize_time),
		.end = base > JOB_SUSPENDED ? info->end_time : 0,
		.name = info->name,
		.nodes = info->nodes,
		.admin_comment = info->admin_comment,
	};
}

/* Also counts the runs that the controller knows there were. */
static int ask_controller(struct job_runs *runs, const struct job_name *name, const struct site *site,
			  size_t *expected, struct error *error)
{
	job_info_msg_t *all;

	if (compat_result(slurm_load_job(&all, COMPAT_JOB(name->id), SHOW_ALL | SHOW_LOCAL), "load the job",
			  error) < 0)
		return errno == ESLURM_INVALID_JOB_ID ? 0 : -1;
	for_each_in(info, all->job_array, all->record_count) {
		struct job_record record = controller_record(info);

		if (!is_named(&record, name))
			continue;
		struct job_run *run = add_run(runs, &record);

		if (name->is_this_run) {
			run->only_restarts = info->restart_cnt;
			continue;
		}
		*expected += info->restart_cnt + (info->resize_time != 0) + (run->start != 0);
		runs->lacks_runs |= info->restart_cnt || info->resize_time;
		runs->may_lack_tasks |= record.array_id == name->id && name->task == JOB_WHOLE &&
					site->min_job_age && time(NULL) - record.submit >= site->min_job_age;
	}
	slurm_free_job_info_msg(all);
	return 0;
}

static struct job_record accounting_record(const slurmdb_job_rec_t *job)
{
	return (struct job_record){
		.id = job->jobid,
		.array_id = job->array_job_id,
		.task = job->array_task_id,
		.het_id = job->het_job_id,
		.component = job->het_job_offset,
		.state = job->state,
		.submit = job->submit,
		.start = job->start,
		.end = job->end,
		.name = job->jobname,
		.nodes = job->nodes,
		.admin_comment = job->admin_comment,
	};
}

static int ask_accounting(struct job_runs *runs, const struct job_name *name, const struct site *site)
{
	struct accounting_call call;
	slurm_selected_step_t wanted = {
		.array_task_id = name->task == JOB_WHOLE ? NO_VAL : (uint32_t)name->task,
		.het_job_offset = NO_VAL,
		.step_id = { .job_id = name->id, .step_id = NO_VAL, .step_het_comp = NO_VAL },
	};

	if (accounting_call_open(&call, site, &runs->trouble) < 0)
		return -1;
	slurmdb_job_cond_t condition = {
		.cluster_list = call.clusters,
		.db_flags = SLURMDB_JOB_FLAG_NOTSET,
		.flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC,
		.step_list = slurm_list_create(NULL),
	};

	slurm_list_append(condition.step_list, &wanted);
	void *jobs = slurmdb_jobs_get(call.connection, &condition);
	int result = accounting_call_close(&call, jobs, "jobs", &runs->trouble);

	slurm_list_destroy(condition.step_list);
	if (result < 0)
		return -1;
	for (slurmdb_job_rec_t *job; (job = slurm_list_pop(jobs)); slurmdb_destroy_job_rec(job)) {
		struct job_record record = accounting_record(job);

		if (is_named(&record, name))
			add_run(runs, &record);
	}
	slurm_list_destroy(jobs);
	return 0;
}

static int compare_submits(const void *one, const void *other)
{
	const struct job_run *a = one, *b = other;

	return COMPARE(a->submit, b->submit);
}

static void forget_earlier_jobs(struct job_runs *runs)
{
	int64_t latest = 0;
	size_t first = 0;

	ARRAY_SORT(runs->runs, runs->count, compare_submits);
	for (size_t i = 0; i < runs->count; i++) {
		if (runs->runs[i].submit - ID_REUSE_GAP > latest)
			first = i;
		latest = MAX(latest, runs->runs[i].end ? runs->runs[i].end : INT64_MAX);
	}
	for (size_t i = 0; i < first; i++)
		runs->runs[i].start = 0;
}

/* Of the same run from both sources, the one that has ended comes first. */
static int compare_runs(const void *one, const void *other)
{
	const struct job_run *a = one, *b = other;
	int order = strverscmp(a->label.text, b->label.text);

	if (order == 0)
		order = COMPARE(a->start, b->start);
	return order ? order : COMPARE(b->end, a->end);
}

static void keep_each_run_once(struct job_runs *runs)
{
	size_t kept = 0;

	ARRAY_SORT(runs->runs, runs->count, compare_runs);
	for (size_t i = 0; i < runs->count; i++) {
		struct job_run *run = &runs->runs[i], *last = kept ? &runs->runs[kept - 1] : NULL;

		if (!run->start || (last && last->id == run->id && last->start == run->start))
			free_run(run);
		else
			runs->runs[kept++] = *run;
	}
	runs->count = kept;
}

int job_runs_load(struct job_runs *runs, const struct job_name *name, const struct site *site, struct error *error)
{
	size_t expected = 0;

	*runs = (struct job_runs){ .is_component = name->component != JOB_WHOLE };
	if (ask_controller(runs, name, site, &expected, error) < 0)
		return -1;
	if ((!runs->exists || runs->lacks_runs || runs->may_lack_tasks) && ask_accounting(runs, name, site) == 0)
		runs->may_lack_tasks = false;
	forget_earlier_jobs(runs);
	keep_each_run_once(runs);

	/* The controller's word reaches slurmdbd some seconds late. */
	runs->lacks_runs &= runs->count < expected;
	return 0;
}

void job_runs_free(struct job_runs *runs)
{
	for (size_t i = 0; i < runs->count; i++)
		free_run(&runs->runs[i]);
	free(runs->runs);
}
