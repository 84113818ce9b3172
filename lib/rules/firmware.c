/* The rule on firmware: against Firmware=, and against the node's like cards. */
#include <stdlib.h>

#include "rules/judging.h"

/* Number by number, so that 16.35.0900 is before 16.35.1012 and 2.9 before 2.10. What is no number counts as 0. */
static int compare_versions(const char *one, const char *other)
{
	while (*one || *other) {
		unsigned long a = strtoul(one, NULL, 10), b = strtoul(other, NULL, 10);

		if (a != b)
			return a < b ? -1 : 1;
		one += strcspn(one, ".");
		other += strcspn(other, ".");
		one += *one == '.';
		other += *other == '.';
	}
	return 0;
}

/* Cards of one series share the first number of their versions. */
static const char *oldest_good(const struct config *config, const char *version)
{
	size_t series = strcspn(version, ".") + 1;

	for (unsigned i = 0; i < config->firmware.count; i++)
		if (strncmp(config->firmware.items[i], version, series) == 0)
			return config->firmware.items[i];
	return NULL;
}

static bool is_alike(const struct snapshot *snapshot, const struct adapter *one, const struct adapter *other)
{
	return one->board[0] && other->firmware[0] && strcmp(one->board, other->board) == 0 &&
	       snapshot_has_judged_port(snapshot, other);
}

static unsigned count_same(const struct snapshot *snapshot, const struct adapter *adapter)
{
	unsigned count = 0;

	for_each_adapter(other, snapshot)
		count += is_alike(snapshot, adapter, other) && strcmp(adapter->firmware, other->firmware) == 0;
	return count;
}

/* A like card with the version that most have, or of equally common ones the newest. */
static const struct adapter *usual_card(const struct snapshot *snapshot, const struct adapter *adapter)
{
	const struct adapter *usual = adapter;

	for_each_adapter(other, snapshot) {
		if (!is_alike(snapshot, adapter, other) || strcmp(other->firmware, usual->firmware) == 0)
			continue;
		unsigned theirs = count_same(snapshot, other), ours = count_same(snapshot, usual);

		if (theirs > ours || (theirs == ours && compare_versions(other->firmware, usual->firmware) > 0))
			usual = other;
	}
	return usual;
}

void firmware_judge(struct judging *judging)
{
	for_each_adapter(adapter, judging->snapshot) {
		if (!adapter->firmware[0] || !snapshot_has_judged_port(judging->snapshot, adapter))
			continue;
		const char *oldest = oldest_good(judging->config, adapter->firmware);
		const struct adapter *usual = usual_card(judging->snapshot, adapter);

		if (oldest && compare_versions(adapter->firmware, oldest) < 0) {
			judging_adapter(judging, CODE_FIRMWARE, adapter, "has firmware %s, expected %s or later",
					adapter->firmware, oldest);
		} else if (usual != adapter && !(oldest && compare_versions(usual->firmware, oldest) < 0)) {
			struct finding *differs = judging_adapter(judging, CODE_FIRMWARE, adapter,
								  "has firmware %s, expected %s like %s",
								  adapter->firmware, usual->firmware, usual->name);

			differs->severity = SEVERITY_INFO;
			differs->fixed = oldest != NULL; /* the site has said that it is good */
		}
	}
}
