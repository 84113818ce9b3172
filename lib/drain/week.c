/* The stages of the drain rule that write a node's failures and drains into its week. */
#include "drain/drain.h"

static void end_current(struct drain *drain, enum episode_end end, int64_t until)
{
	struct episode *current = episodes_current(&drain->own.memory->episodes);

	if (!current)
		return;
	current->until = MAX(current->from, until);
	current->end = end;
}

static void begin_failure(struct drain *drain)
{
	struct episode failure = { EPISODE_FAILURE, drain->own.stamp.checked, .finding = drain->finding };

	end_current(drain, END_NONE, failure.from);
	episodes_add(&drain->own.memory->episodes, &failure);
}

void week_remember(struct drain *drain)
{
	struct drain_memory *memory = drain->own.memory;
	struct episodes *episodes = &memory->episodes;
	int64_t now = drain->own.stamp.checked;

	if (memory->stamp && drain->own.verdict->severity != SEVERITY_UNKNOWN &&
	    (drain->caller == CALLER_HEALTH || now - memory->watched_until >= HISTORY_TICK / SECOND))
		memory->watched_until = now;
	episodes_expire(episodes, now);
	if (!drain_node_fails(drain) && !episodes_drain(episodes))
		end_current(drain, END_PASSED, drain->own.stamp.checked);
	if (drain_node_fails(drain) && !episodes_current(episodes) && drain->own.memory->owner != OWNER_US) {
		begin_failure(drain);
		drain->has_begun_failure = true;
	}
}

/* Removes the failure that this very check began, once it has become a drain or its losses prove shared. */
static void take_back_failure(struct drain *drain)
{
	struct episodes *episodes = &drain->own.memory->episodes;
	struct episode *current = episodes_current(episodes);

	if (drain->has_begun_failure && current && current->kind == EPISODE_FAILURE)
		ARRAY_REMOVE(episodes->items, episodes->count, current);
}

/* A reason names no PCI address, but the history has it, also for a card that is gone. */
static void find_card(const struct history *history, struct node_finding *finding)
{
	for_each_in(card, history->adapters, history->adapter_count)
		if (strcmp(card->key, card->name) != 0 && snapshot_name_covers(card->name, finding->subject))
			text_copy(finding->pci, sizeof(finding->pci), card->key);
}

/* Records the node's drain if its reason is ours, even with an admin's additions. Returns whether it is. */
static bool follow_drain(struct drain *drain)
{
	const struct slurm_node *self = drain->self;
	struct episodes *episodes = &drain->own.memory->episodes;
	bool is_new = drain->outcome == OUTCOME_DRAINED || drain->outcome == OUTCOME_NEW_REASON;
	const char *text = is_new ? drain->reason : self->reason;
	struct episode found = { .kind = EPISODE_DRAIN, .from = drain->own.stamp.checked };
	struct reason reason;

	if (drain->own.memory->owner == OWNER_NONE || !reason_find_finding(text, &found.finding))
		return false;
	found.waits_for_admin = !reason_parse(text, &reason) || reason.resume != RESUME_WHEN_CLEAN ||
				(!is_new && (self->drained_by == BY_ADMIN || own_check_reason_is_edited(drain)));
	take_back_failure(drain);
	struct episode *current = episodes_current(episodes);
	bool was_resumed = drain->outcome == OUTCOME_DRAINED && episodes_drain(episodes);

	if (current && episode_is_like(current, &found) && !was_resumed) {
		current->waits_for_admin = found.waits_for_admin;
		return true;
	}
	if (!is_new && self->reason_time)
		found.from = MIN(found.from, self->reason_time);
	find_card(drain->own.history, &found.finding);
	end_current(drain, was_resumed ? END_RESUMED : END_NONE, found.from);
	episodes_add(episodes, &found);
	return true;
}

/* Whether a drain that is kept back would be the third in a day. A failure before the return is no new drain. */
static bool would_be_third(const struct drain *drain, const struct episode *current)
{
	int64_t back = 0, drains = 0;

	for_each_in(episode, drain->own.memory->episodes.items, drain->own.memory->episodes.count) {
		if (episode->why_in_service != IN_SERVICE_OBSERVE &&
		    episode->why_in_service != IN_SERVICE_MAX_DRAINED)
			continue;
		if (episode->from > back && current->from - episode->from <= DAY / SECOND &&
		    own_check_counts_towards_third(episode->finding.code) && ++drains >= 3 && episode == current)
			return true;
		back = episode->until + drain->config->resume_after / SECOND;
	}
	return false;
}

/* A failure is one episode for as long as it has one fault, and one cause of the node being in service. */
static void follow_failure(struct drain *drain, enum resume resume)
{
	struct episodes *episodes = &drain->own.memory->episodes;
	struct episode *current = episodes_current(episodes);
	enum why_in_service why = drain->why_in_service;

	if (!current || !episode_is_like(current, &(struct episode){ .finding = drain->finding }) ||
	    (MIN(why, current->why_in_service) > IN_SERVICE_FIRST_FAILURE && why != current->why_in_service))
		begin_failure(drain);
	if (!(current = episodes_current(episodes)))
		return;
	current->why_in_service = MAX(current->why_in_service, why);
	current->waits_for_admin |= resume != RESUME_WHEN_CLEAN || would_be_third(drain, current);
}

static enum episode_end how_drain_ended(const struct drain *drain)
{
	if (drain->outcome == OUTCOME_RETURNED)
		return END_RETURNED;
	return drain->self->drained_by == BY_ADMIN ? END_TAKEN_OVER : END_RESUMED;
}

void week_settle(struct drain *drain, enum resume resume)
{
	bool was_drained = episodes_drain(&drain->own.memory->episodes);

	if (drain->self ? follow_drain(drain) : was_drained || drain->own.memory->owner == OWNER_US)
		return;
	if (was_drained)
		end_current(drain, how_drain_ended(drain), drain->own.stamp.checked);
	if (drain_node_fails(drain)) {
		follow_failure(drain, resume);
	} else {
		take_back_failure(drain);
		end_current(drain, END_PASSED, drain->own.stamp.checked);
	}
}
