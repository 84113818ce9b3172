#include "steer/admission.h"

#include <inttypes.h>
#include <string.h>

char *gate_add_line(struct gate *gate, enum topic topic)
{
	gate->topics |= 1U << topic;
	return gate->lines[topic];
}

bool gate_keeps_refusal(const struct record *record, const struct job_state *job_state)
{
	return job_state->refused_run && !record_suits_strict(record);
}

/* Returns why the node turns the step away, or NULL. */
static const char *objection(const struct record *record, const struct job_state *job_state,
			     const struct gate_step *step)
{
	if (step->mode == MODE_STRICT && !record_suits_strict(record))
		return "--ib-check=strict refuses this node";
	if (gate_keeps_refusal(record, job_state))
		return "the job cannot run on this node";
	if (record->single_node_only && step->multi_node_step)
		return "this node is drained, and takes no multi-node step, which could stall the fabric";
	return NULL;
}

static bool lacks_memlock(const struct record *record, const struct gate_step *step)
{
	return step->multi_node_job && record->usable && step->memlock < LEAST_MEMLOCK;
}

static bool has_psm2_compat(const struct record *record, const struct gate_step *step)
{
	return record->true_scale && step->library_path && strstr(step->library_path, "psm2-compat");
}

bool gate_finds_mistake(const struct record *record, const struct gate_step *step)
{
	return lacks_memlock(record, step) || has_psm2_compat(record, step);
}

/* What only the job can show. None of it is the node's fault, so none of it ever drains. */
static void advise(const struct record *record, const struct gate_step *step, struct gate *gate)
{
	if (lacks_memlock(record, step))
		text_format(
			gate_add_line(gate, TOPIC_MEMLOCK), GATE_LINE_SIZE,
			"the locked-memory limit is %" PRIu64
			" KiB, too low for RDMA; run \"ulimit -l unlimited\" before you submit, or ask for "
			"PropagateResourceLimitsExcept=MEMLOCK in slurm.conf and LimitMEMLOCK=infinity for slurmd",
			step->memlock >> 10);
	if (has_psm2_compat(record, step))
		text_copy(gate_add_line(gate, TOPIC_PSM_COMPAT), GATE_LINE_SIZE,
			  "LD_LIBRARY_PATH has the psm2-compat folder, whose library drives Omni-Path, but this "
			  "node has True Scale; take that folder out");
	if (record->renamed[0])
		text_format(
			gate_add_line(gate, TOPIC_RENAMED), GATE_LINE_SIZE,
			"Open MPI will not find the %s device under the name %s; ask an admin to keep the kernel's "
			"name (NAME_KERNEL in the udev rule for rdma_rename)",
			record->true_scale ? "PSM" : "PSM2", record->renamed);
}

/* Strict refuses a step only for a mistake that no script of its own can still put right. */
static void refuse_mistake(const struct gate_step *step, enum topic topic, bool may_be_mended, struct gate *gate)
{
	if (step->mode != MODE_STRICT || !(gate->topics & 1U << topic) || may_be_mended || gate->refusal[0])
		return;
	text_format(gate->refusal, sizeof(gate->refusal), "--ib-check=strict refuses this step: %s",
		    gate->lines[topic]);
	gate->topics &= ~(1U << topic);
}

void gate_decide(const struct record *record, const struct job_state *job_state, const struct gate_step *step,
		 struct gate *gate)
{
	const char *why = objection(record, job_state, step);

	gate->topics = 0;
	gate->refusal[0] = '\0';
	if (why)
		text_format(gate->refusal, sizeof(gate->refusal), "%s: %s", why, record_complaint(record));
	if (step->mode == MODE_OFF)
		return;
	if (step->is_batch && job_state->moved[0])
		text_format(gate_add_line(gate, TOPIC_MOVED), GATE_LINE_SIZE, "this job was %s", job_state->moved);
	if (why)
		return;
	if (record->severity > SEVERITY_INFO)
		text_format(gate_add_line(gate, TOPIC_VERDICT), GATE_LINE_SIZE,
			    "warning: %s; --ib-check=strict keeps a job off such nodes", record->summary);
	advise(record, step, gate);
	refuse_mistake(step, TOPIC_MEMLOCK, step->may_raise_memlock, gate);
	refuse_mistake(step, TOPIC_PSM_COMPAT, step->may_change_libraries, gate);
}
