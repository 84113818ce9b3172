#include "cli/init/profile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/explain/advice.h"
#include "util/macros.h"

#define MOST_GBPS 1000000

struct reading {
	struct profile *profile;
	struct json_object *record, *ports, *findings;
	size_t port_count, finding_count;
	bool has_candidate; /* one of the ports that were never up is expected already */
};

static const char *text_of(struct json_object *object, const char *key)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

static bool says(struct json_object *object, const char *key, const char *text)
{
	return strcmp(text_of(object, key), text) == 0;
}

static int64_t mbps_of(struct json_object *port)
{
	double gbps = json_object_get_double(json_object_object_get(port, "rate"));

	return gbps > 0 && gbps <= MOST_GBPS ? (int64_t)(gbps * 10) * 100 : 0;
}

static enum layer layer_of(struct json_object *port)
{
	for (enum layer layer = LAYER_INFINIBAND; layer <= LAYER_OTHER; layer++)
		if (says(port, "link_layer", link_layer_name(layer)))
			return layer;
	return LAYER_UNREAD;
}

static enum ipoib_state ipoib_of(struct json_object *port)
{
	return says(port, "ipoib", "") ? IPOIB_UNKNOWN : says(port, "ipoib", "up") ? IPOIB_UP : IPOIB_DOWN;
}

static void add_to_list(char *list, size_t size, const char *bytes)
{
	char item[LABEL_SIZE];

	text_clean(item, sizeof(item), bytes);
	if (item[0] && !text_list_has(list, item, strlen(item)))
		text_append(list, size, "%s%s", list[0] ? "," : "", item);
}

/* The worst finding that says the port is not as it should be, or NULL. They come worst first. */
static struct json_object *fault_of(const struct reading *reading, struct json_object *port)
{
	for (size_t i = 0; i < reading->finding_count; i++) {
		struct json_object *finding = json_object_array_get_idx(reading->findings, i);

		if (says(finding, "severity", "note") || !says(finding, "port", text_of(port, "name")))
			continue;
		int code = code_find(text_of(finding, "code"));
		if (code == CODE_NARROW || code == CODE_DOWN || code == CODE_INIT || code == CODE_SLOW ||
		    code == CODE_DEGRADED)
			return finding;
	}
	return NULL;
}

/* What a faulty port would run at, going by the sound ports of cards like its own. */
static int64_t sibling_mbps(const struct reading *reading, struct json_object *port)
{
	int64_t best = 0;

	for (size_t i = 0; i < reading->port_count; i++) {
		struct json_object *other = json_object_array_get_idx(reading->ports, i);

		if (mbps_of(other) > best && says(other, "use", "good") && layer_of(other) == layer_of(port) &&
		    says(other, "model", text_of(port, "model")) && says(other, "board", text_of(port, "board")) &&
		    !fault_of(reading, other))
			best = mbps_of(other);
	}
	return best;
}

static bool has_port_up(const struct reading *reading, enum layer layer)
{
	for (size_t i = 0; i < reading->port_count; i++) {
		struct json_object *port = json_object_array_get_idx(reading->ports, i);

		if (says(port, "role", "judged") && layer_of(port) == layer && !says(port, "state", "DOWN"))
			return true;
	}
	return false;
}

/* Whether the config both requires it and keeps jobs off it. */
static bool is_storage(struct json_object *port)
{
	return says(port, "role", "judged") && json_object_get_boolean(json_object_object_get(port, "excluded"));
}

/* Jobs are kept off a storage port in any case, so its use does not show that it fails. */
static bool is_usable(const struct reading *reading, struct json_object *port)
{
	if (!says(port, "role", "judged"))
		return false;
	for (size_t i = 0; i < reading->finding_count; i++) {
		struct json_object *finding = json_object_array_get_idx(reading->findings, i);

		if (says(finding, "port", text_of(port, "name")) &&
		    (says(finding, "severity", "fail") || says(finding, "code", code_table[CODE_PHANTOM].name)))
			return false;
	}
	return says(port, "use", "good") || says(port, "use", "harmful") || says(port, "state", "");
}

static void read_judged_port(struct reading *reading, struct json_object *port, struct port_profile *summary)
{
	struct profile *profile = reading->profile;
	struct json_object *fault = fault_of(reading, port);
	struct rails rails = {
		.count = 1, .layer = summary->layer, .mbps = summary->mbps, .excluded = is_storage(port)
	};

	if (rails.excluded || json_object_get_boolean(json_object_object_get(port, "needs_name")))
		rails.name = summary->name;
	profile->sockets++;
	if (rails.name && !advice_is_plain(rails.name))
		return;
	if (fault) {
		/* With no port up, each gets a warning, but only one need be cabled. */
		bool candidate = says(fault, "severity", "warn") && !has_port_up(reading, rails.layer);

		rails.aside = candidate && reading->has_candidate;
		reading->has_candidate |= candidate;
		rails.mbps = rails.name ? 0 : sibling_mbps(reading, port);
		profile->faulty = true;
	} else if (!rails.name && !says(port, "use", "good") &&
		   !(says(port, "use", "failing") && says(reading->record, "verdict", "fail"))) {
		return;
	}
	text_clean(rails.model, sizeof(rails.model), text_of(port, "model"));
	text_clean(rails.board, sizeof(rails.board), text_of(port, "board"));
	profile->rails[profile->rails_count++] = rails;
	summary->part = rails.aside ? PART_NONE : rails.name ? PART_NAMED : PART_RAIL;
}

static void read_port(struct reading *reading, struct json_object *port)
{
	struct profile *profile = reading->profile;
	struct port_profile *summary = &profile->ports[profile->port_count];
	bool is_active = says(port, "state", "ACTIVE");

	*summary = (struct port_profile){
		.layer = layer_of(port),
		.mbps = mbps_of(port),
		.mtu = (unsigned)MAX(json_object_get_int(json_object_object_get(port, "mtu")), 0),
		.ipoib = ipoib_of(port),
		.is_usable = is_usable(reading, port),
	};
	text_clean(summary->name, sizeof(summary->name), text_of(port, "name"));
	text_clean(summary->subnet, sizeof(summary->subnet), is_active ? text_of(port, "subnet") : "");
	if (says(port, "role", "judged"))
		read_judged_port(reading, port, summary);
	else if (is_active && says(port, "role", "excluded"))
		summary->part = PART_EXCLUDED;
	else if (is_active && says(port, "role", "iwarp"))
		summary->part = PART_IWARP;
	profile->port_count += summary->part != PART_NONE || summary->is_usable;
}

static void read_finding(struct profile *profile, struct json_object *finding)
{
	if (says(finding, "severity", "note"))
		return;
	add_to_list(profile->codes, sizeof(profile->codes), text_of(finding, "code"));
	if (!says(finding, "code", code_table[CODE_ABSENT].name))
		return;
	profile->rails[profile->rails_count++] = (struct rails){ .count = 1 };
	profile->sockets++;
	profile->faulty = true;
}

/* Ethernet beside InfiniBand is mostly for storage or management. It is the rails only where it carries more. */
static void set_ethernet_aside(struct profile *profile)
{
	int64_t total[LAYER_OTHER + 1] = { 0 };
	struct rails *end = profile->rails + profile->rails_count;

	for (const struct rails *rails = profile->rails; rails < end; rails++)
		if (!rails->name)
			total[rails->layer] +=
				rails->mbps || rails->layer != LAYER_INFINIBAND ? rails->mbps : INT32_MAX;
	if (total[LAYER_INFINIBAND] == 0 || total[LAYER_ETHERNET] > total[LAYER_INFINIBAND])
		return;
	for (struct rails *rails = profile->rails; rails < end; rails++) {
		rails->aside |= rails->layer == LAYER_ETHERNET && !rails->name;
		profile->has_ethernet |= rails->layer == LAYER_ETHERNET && !rails->name;
	}
	for_each_port_profile(port, profile)
		if (port->part == PART_RAIL && port->layer == LAYER_ETHERNET)
			port->part = port->is_usable ? PART_ETHERNET : PART_NONE;
}

int profile_compare_names(const struct rails *one, const struct rails *other)
{
	if (one->excluded != other->excluded)
		return one->excluded - other->excluded;
	return strverscmp(one->name ? one->name : "", other->name ? other->name : "");
}

static bool is_gone(const struct rails *rails)
{
	return rails->layer == LAYER_UNREAD && !rails->mbps;
}

/* 0 if they share a line. A card that is gone comes last, since it could have been any. */
static int compare_lines(const struct rails *a, const struct rails *b)
{
	int order = is_gone(a) != is_gone(b) ? is_gone(a) - is_gone(b) : profile_compare_names(a, b);

	if (order)
		return order;
	if (a->mbps != b->mbps)
		return a->mbps > b->mbps ? -1 : 1;
	return (int)b->layer - (int)a->layer;
}

static int compare_rails(const void *one, const void *other)
{
	const struct rails *a = one, *b = other;
	int order = a->aside - b->aside;

	order = order ? order : compare_lines(a, b);
	order = order ? order : strcmp(a->model, b->model);
	return order ? order : strcmp(a->board, b->board);
}

static void gather_rails(struct profile *profile)
{
	struct rails *rails = profile->rails;
	unsigned kept = 0;

	qsort(rails, profile->rails_count, sizeof(*rails), compare_rails);
	for (unsigned i = 0; i < profile->rails_count; i++) {
		if (kept > 0 && compare_rails(&rails[kept - 1], &rails[i]) == 0)
			rails[kept - 1].count++;
		else
			rails[kept++] = rails[i];
	}
	profile->rails_count = kept;
	rails = reallocarray(rails, kept + 1, sizeof(*rails));
	profile->rails = rails ? rails : profile->rails;
}

/* By the cards in use, in an order that does not depend on their slots. */
static void list_cards(const struct reading *reading)
{
	struct profile *profile = reading->profile;

	for (const struct rails *rails = profile->rails; rails < profile->rails + profile->rails_count; rails++) {
		if (rails->aside || !rails->model[0])
			continue;
		add_to_list(profile->boards, sizeof(profile->boards),
			    rails->board[0] ? rails->board : rails->model);
		for (size_t i = 0; i < reading->port_count; i++) {
			struct json_object *port = json_object_array_get_idx(reading->ports, i);

			if (says(port, "model", rails->model) && says(port, "board", rails->board))
				add_to_list(profile->firmware, sizeof(profile->firmware),
					    text_of(port, "firmware"));
		}
	}
}

/* The name goes into NodeName=, so it must be one node's and nothing more. */
static int read_name(struct profile *profile, const char *name)
{
	char *family = profile->family;

	if (!name[0] || strcasecmp(name, "ALL") == 0 || strcasecmp(name, "DEFAULT") == 0 ||
	    !text_copy(profile->name, sizeof(profile->name), name))
		return -1;
	for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++) {
		if (!isalnum(*letter) && !strchr("._-", *letter))
			return -1;
		if (!isdigit(*letter))
			*family++ = (char)tolower(*letter);
	}

	/* Names that are not numbered say nothing of kinship, so all such nodes are compared. */
	if (strlen(profile->family) == strlen(name))
		profile->family[0] = '\0';
	return 0;
}

int profile_read(struct profile *profile, struct json_object *record)
{
	struct reading reading = {
		.profile = profile,
		.record = record,
		.ports = json_object_object_get(record, "ports"),
		.findings = json_object_object_get(record, "findings"),
	};

	*profile = (struct profile){ .blind = says(record, "verdict", "unknown") };
	if (read_name(profile, text_of(record, "node")) < 0 ||
	    !json_object_is_type(reading.ports, json_type_array) ||
	    !json_object_is_type(reading.findings, json_type_array))
		return -1;
	reading.port_count = json_object_array_length(reading.ports);
	reading.finding_count = json_object_array_length(reading.findings);
	if (reading.port_count > MAX_PORTS || reading.finding_count > MAX_FINDINGS)
		return -1;
	profile->rails = calloc(reading.port_count + reading.finding_count + 1, sizeof(*profile->rails));
	profile->ports = calloc(reading.port_count + 1, sizeof(*profile->ports));
	if (!profile->rails || !profile->ports) {
		profile_free(profile);
		return -1;
	}

	text_clean(profile->verdict, sizeof(profile->verdict), text_of(record, "verdict"));
	for (size_t i = 0; i < reading.port_count; i++)
		read_port(&reading, json_object_array_get_idx(reading.ports, i));
	set_ethernet_aside(profile);
	for (size_t i = 0; i < reading.finding_count; i++)
		read_finding(profile, json_object_array_get_idx(reading.findings, i));
	profile->blind |= strstr(profile->codes, code_table[CODE_HUNG].name) != NULL;
	gather_rails(profile);
	list_cards(&reading);
	return 0;
}

void profile_free(struct profile *profile)
{
	free(profile->rails);
	free(profile->ports);
}

bool profile_names_layers(const struct profile *profile)
{
	for (unsigned i = 0; i < profile->rails_count; i++)
		if (profile->rails[i].layer == LAYER_OTHER)
			return false;
	return true;
}

struct rails profile_next_need(const struct profile *profile, unsigned *at)
{
	struct rails need = { 0 };

	for (; *at < profile->rails_count && !profile->rails[*at].aside; ++*at) {
		const struct rails *rails = &profile->rails[*at];

		if (need.count > 0 && compare_lines(&need, rails) != 0)
			break;
		need = (struct rails){ .count = need.count + rails->count,
				       .layer = rails->layer,
				       .mbps = rails->mbps,
				       .name = rails->name,
				       .excluded = rails->excluded };
	}
	return need;
}

int profile_compare_needs(const struct profile *one, const struct profile *other)
{
	for (unsigned i = 0, j = 0;;) {
		struct rails a = profile_next_need(one, &i), b = profile_next_need(other, &j);
		int order = a.count == b.count ? compare_lines(&a, &b) : (int)b.count - (int)a.count;

		if (order != 0 || a.count == 0)
			return order;
	}
}
