#include "model/episode.h"

#include "model/link_event.h"

const char *const episode_kinds[EPISODE_KIND_COUNT] = { "failure", "drain", "test-passed", "test-failed",
							"reboot" };
const char *const episode_ends[END_COUNT] = { "", "passed", "returned", "resumed", "taken-over" };
const char *const why_in_service_names[IN_SERVICE_COUNT] = {
	"-", "first-failure", "observe", "max-drained", "fabric-event", "maintenance", "busy", "outage",
};

bool episode_is_test(const struct episode *episode)
{
	return episode->kind == EPISODE_TEST_PASSED || episode->kind == EPISODE_TEST_FAILED;
}

bool episode_is_like(const struct episode *one, const struct episode *other)
{
	return one->kind == other->kind && one->finding.code == other->finding.code &&
	       strcmp(one->finding.subject, other->finding.subject) == 0;
}

/* A failure that ended during the job's prolog does not count, as it was the prolog that found it over. */
bool episode_met_job(const struct episode *episode, int64_t start, int64_t end)
{
	if (episode->kind == EPISODE_REBOOT)
		return (!end || end > episode->from) &&
		       MIN(start + PROLOG_SECONDS, end ? end : INT64_MAX) <= episode->until;
	if (episode_is_test(episode) || (end && episode->from > end))
		return false;
	return episode->from >= start ||
	       (episode->kind == EPISODE_FAILURE && (!episode->until || episode->until > start + PROLOG_SECONDS));
}

struct episode *episodes_current(const struct episodes *episodes)
{
	for_each_in(episode, episodes->items, episodes->count)
		if (!episode->until)
			return episode;
	return NULL;
}

const struct episode *episodes_drain(const struct episodes *episodes)
{
	const struct episode *current = episodes_current(episodes);

	return current && current->kind == EPISODE_DRAIN ? current : NULL;
}

void episodes_add(struct episodes *episodes, const struct episode *added)
{
	if (episodes->count >= REMEMBERED_EPISODES) {
		struct episode *oldest = episodes->items + !episodes->items->until;

		ARRAY_REMOVE(episodes->items, episodes->count, oldest);
	}
	struct episode *episode = ARRAY_ADD(episodes->items, episodes->count);

	for (; added->kind == EPISODE_REBOOT && episode > episodes->items && episode[-1].kind != added->kind;
	     episode--)
		*episode = episode[-1];
	if (episode)
		*episode = *added;
}

/* Like results in a row are one episode, so that a timer's hourly tests do not push out all else. */
void episodes_add_test(struct episodes *episodes, const struct node_finding *finding, int64_t unix_time)
{
	struct episode test = { .kind = EPISODE_TEST_PASSED, .from = unix_time, .until = unix_time };
	size_t last = episodes->count - 1;

	if (finding->severity == SEVERITY_FAIL) {
		test.kind = EPISODE_TEST_FAILED;
		test.finding = *finding;
	}
	if (episodes->count > 0 && episode_is_like(&episodes->items[last], &test)) {
		episodes->items[last].until = MAX(episodes->items[last].from, unix_time);
		episodes->items[last].repeats++;
	} else {
		episodes_add(episodes, &test);
	}
}

void episodes_expire(struct episodes *episodes, int64_t unix_time)
{
	for (size_t i = episodes->count; i-- > 0;)
		if (episodes->items[i].until && episodes->items[i].until < unix_time - EVENT_LIFE / SECOND)
			ARRAY_REMOVE(episodes->items, episodes->count, &episodes->items[i]);
}

static bool has_episode(const struct episodes *episodes, const struct episode *noted)
{
	for_each_in(own, episodes->items, episodes->count)
		if (episode_is_like(own, noted) &&
		    (own->from == noted->from || (own->kind == EPISODE_DRAIN && !own->until && !noted->until)))
			return true;
	return false;
}

void episodes_adopt(struct episodes *episodes, const struct episodes *noted, int64_t written)
{
	for_each_in(earlier, noted->items, noted->count) {
		if (episodes->count >= REMEMBERED_EPISODES || has_episode(episodes, earlier))
			continue;
		struct episode *place = ARRAY_ADD(episodes->items, episodes->count);

		for (; place && place > episodes->items && place[-1].from > earlier->from &&
		       place[-1].kind != EPISODE_REBOOT;
		     place--)
			*place = place[-1];
		if (!place)
			return;
		*place = *earlier;
		place->until = earlier->until ? earlier->until : MAX(earlier->from, written);
	}
}
