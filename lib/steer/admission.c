#include "steer/job.h"

#include <inttypes.h>
#include <stdio.h>

void admission_add_line(struct admission *admission, enum topic topic, const char *format, ...)
{
	va_list args;

	admission->topics |= 1U << topic;
	va_start(args, format);
	vsnprintf(admission->lines[topic], ADMISSION_LINE_SIZE, format, args);
	va_end(args);
}

bool admission_keeps_refusal(const struct record *record, const struct job_state *job_state)
{
	return job_state->refused_run && (job_state->is_requeued || !record_suits_strict(record));
}

/* Returns why the node turns the step away, or NULL. */
static const char *reason_to_refuse(const struct record *record, const struct job_state *job_state,
				    const struct admission_step *step)
{
	if (step->mode == MODE_STRICT && !record_suits_strict(record))
		return "--ib-check=strict refuses this node";
	if (admission_keeps_refusal(record, job_state))
		return "the job cannot run on this node";
	if (record->single_node_only && step->multi_node_step)
		return "this node is drained, and takes no multi-node step, which could stall the fabric";
	return NULL;
}

static bool lacks_memlock(const struct record *record, const struct admission_step *step)
{
	return step->multi_node_job && record->usable && step->memlock < LEAST_MEMLOCK;
}

static bool has_psm2_compat(const struct record *record, const struct admission_step *step)
{
	return record->true_scale && step->library_path && strstr(step->library_path, "psm2-compat");
}

bool admission_finds_mistake(const struct record *record, const struct admission_step *step)
{
	return lacks_memlock(record, step) || has_psm2_compat(record, step);
}

/* Warns of mistakes that matter only to a job. They are no faults of a link, so they never drain the node. */
static void advise(const struct record *record, const struct admission_step *step, struct admission *admission)
{
	if (lacks_memlock(record, step))
		admission_add_line(
			admission, TOPIC_MEMLOCK,
			"the locked-memory limit is %" PRIu64
			" KiB, too low for RDMA; run \"ulimit -l unlimited\" before you submit, or ask for "
			"PropagateResourceLimitsExcept=MEMLOCK in slurm.conf and LimitMEMLOCK=infinity for slurmd",
			step->memlock >> 10);
	if (has_psm2_compat(record, step))
		admission_add_line(
			admission, TOPIC_PSM_COMPAT,
			"LD_LIBRARY_PATH has the psm2-compat folder, whose library drives Omni-Path, but this "
			"node has True Scale; take that folder out");
	if (record->renamed[0])
		admission_add_line(
			admission, TOPIC_RENAMED,
			"Open MPI will not find the %s device under the name %s; ask an admin to keep the kernel's "
			"name (NAME_KERNEL in the udev rule for rdma_rename)",
			record->true_scale ? "PSM" : "PSM2", record->renamed);
}

/* Strict refuses a step only for a mistake that no script of its own can still put right. */
static void refuse_mistake(const struct admission_step *step, enum topic topic, bool may_be_mended,
			   struct admission *admission)
{
	if (step->mode != MODE_STRICT || !(admission->topics & 1U << topic) || may_be_mended ||
	    admission->refusal[0])
		return;
	text_format(admission->refusal, sizeof(admission->refusal), "--ib-check=strict refuses this step: %s",
		    admission->lines[topic]);
	admission->topics &= ~(1U << topic);
}

void admission_decide(const struct record *record, const struct job_state *job_state,
		      const struct admission_step *step, struct admission *admission)
{
	const char *why = reason_to_refuse(record, job_state, step);

	admission->topics = 0;
	admission->refusal[0] = '\0';
	if (why)
		text_format(admission->refusal, sizeof(admission->refusal), "%s: %s", why,
			    record_suits_strict(record) ? "it was requeued for a fault that has since passed"
							: record_complaint(record));
	if (step->mode == MODE_OFF)
		return;
	if (step->is_batch && job_state->moved[0])
		admission_add_line(admission, TOPIC_MOVED, "this job was %s", job_state->moved);
	if (why)
		return;
	if (record->severity > SEVERITY_INFO)
		admission_add_line(admission, TOPIC_VERDICT,
				   "warning: %s; --ib-check=strict keeps a job off such nodes", record->summary);
	advise(record, step, admission);
	refuse_mistake(step, TOPIC_MEMLOCK, step->may_raise_memlock, admission);
	refuse_mistake(step, TOPIC_PSM_COMPAT, step->may_change_libraries, admission);
}
