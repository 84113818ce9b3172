#include "job/silence.h"

#define QUIET_SHARE 0.01
#define IDLE_KIB_PER_MS 0.001 /* the fabric's management and our own checks stay below this */
#define COUNTED_KIB_MASK ((UINT64_C(1) << 50) - 1)

/* Returns a hash of the counters that were summed, or 0 if a port that may be carrying the job has none. */
static uint32_t sum_counters(const struct snapshot *snapshot, int64_t *kib)
{
	uint32_t hash = HASH_START;
	uint64_t bytes = 0;

	if (!snapshot->listed || snapshot->abandoned)
		return 0;
	for_each_port(port, snapshot) {
		bool may_carry = port->state == STATE_ACTIVE || port->state == STATE_UNREAD;

		if (port->role == ROLE_JUDGED && may_carry && !port->traffic_sources)
			return 0;
		hash = text_hash(hash, port->name, strlen(port->name));
		hash = text_hash(hash, &port->traffic_sources, sizeof(port->traffic_sources));
		bytes += port->traffic;
	}
	*kib = (int64_t)(bytes / 1024 & COUNTED_KIB_MASK);
	return hash;
}

static bool is_quiet(const struct traffic *traffic, int64_t hang)
{
	double rate = traffic->busy_time ? (double)traffic->busy_kib / (double)traffic->busy_time : 0;
	int64_t time = MAX(hang, traffic->read_at - traffic->since);

	return (double)traffic->kib <= MAX(QUIET_SHARE * rate, IDLE_KIB_PER_MS) * (double)time;
}

void silence_forget(struct job_state *state)
{
	state->traffic.since = state->traffic.read_at;
	state->traffic.kib = 0;
	state->traffic.is_shared = false;
}

bool silence_take(struct job_state *state, const struct snapshot *snapshot, int64_t uptime, bool has_company)
{
	struct traffic *traffic = &state->traffic;
	const struct traffic last = *traffic;

	traffic->counters = sum_counters(snapshot, &traffic->counted_kib);
	traffic->read_at = uptime;
	traffic->had_fault = state->fault_at != 0;
	traffic->had_company = has_company;

	/* Counters that were cleared, or that came or went, say nothing of the time since the last reading. */
	if (!traffic->counters || traffic->counters != last.counters || traffic->counted_kib < last.counted_kib) {
		silence_forget(state);
		return false;
	}
	traffic->kib += traffic->counted_kib - last.counted_kib;
	traffic->is_shared |= has_company || last.had_company;
	if (last.had_fault && is_quiet(traffic, state->hang))
		return uptime - traffic->since >= state->hang;

	/* Beside another job's rate, this one's could pass for silence. */
	if (!traffic->is_shared) {
		traffic->busy_kib += traffic->kib;
		traffic->busy_time += uptime - traffic->since;
	}
	silence_forget(state);
	return false;
}
