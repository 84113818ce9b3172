#include "config/keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/snapshot.h"

#define LIST_SEPARATORS ", \t"

typedef int item_reader(void *target, const char *item, struct error *error);

/* Calls `read` for each item of a list. The list "none" has no items. */
static int read_list(const char *list, item_reader *read, void *target, struct error *error)
{
	if (strcasecmp(list, "none") == 0)
		return 0;
	for (size_t length; *(list += strspn(list, LIST_SEPARATORS)); list += length) {
		char item[NAME_SIZE];

		length = strcspn(list, LIST_SEPARATORS);
		if (!text_format(item, sizeof(item), "%.*s", (int)length, list) || read(target, item, error) < 0)
			return -1;
	}
	return 0;
}

/* Returns the value's place among the words, or -1. */
static int read_word(const char *value, const char *const words[], size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcasecmp(value, words[i]) == 0)
			return (int)i;
	return -1;
}

static int read_either(bool *target, const char *value, const char *yes, const char *no)
{
	*target = strcasecmp(value, yes) == 0;
	return *target || strcasecmp(value, no) == 0 ? 0 : -1;
}

/* A name starts with a letter, so that a mistyped count is refused, and not taken for a device that is missing. */
static bool is_port_name(const char *name)
{
	const char *end = name;

	while (isalnum((unsigned char)*end) || (*end && strchr("_.-", *end)))
		end++;
	return isalpha((unsigned char)*name) &&
	       (!*end || (*end == ':' && end[1] != '0' && text_number(end + 1, 10) > 0));
}

static int replace_text(char **target, const char *value, struct error *error)
{
	free(*target);
	*target = value ? strdup(value) : NULL;
	return value && !*target ? error_set(error, "out of memory") : 0;
}

static int expect(struct config *config, const char *name, unsigned count, struct error *error)
{
	if (config->expectation_count == CONFIG_MAX_EXPECTATIONS)
		return error_set(error, "one node can have at most %d counts and names", CONFIG_MAX_EXPECTATIONS);
	struct expectation *added = ARRAY_ADD(config->expectations, config->expectation_count);

	if (!added)
		return error_set(error, "out of memory");
	added->count = count;
	return replace_text(&added->name, name, error);
}

static int expect_name(void *config, const char *name, struct error *error)
{
	return is_port_name(name) ? expect(config, name, 1, error) : -1;
}

static int read_ports(struct config_line *line, const char *value, struct error *error)
{
	int64_t count = strcasecmp(value, "none") == 0 ? 0 : text_number(value, 10);

	if (count > MAX_PORTS)
		return error_set(error, "a node can have at most %d ports", MAX_PORTS);
	if (strcasecmp(value, "all") == 0)
		return error_set(error, "say how many, as a node cannot know of a port that it has lost");
	if (count >= 0)
		return expect(line->config, NULL, (unsigned)count, error);
	if (read_list(value, expect_name, line->config, error) < 0)
		return -1;
	return line->config->expectation_count > line->first_expectation ? 0 : -1;
}

static int read_rate(struct config_line *line, const char *value, struct error *error)
{
	const char *rest;
	int64_t mbps = text_thousandths(value, &rest);

	if (mbps <= 0 || *rest)
		return -1;
	if (line->config->expectation_count == line->first_expectation)
		return error_set(error, "it needs Ports= on the same line, to say which ports it is for");
	for (unsigned i = line->first_expectation; i < line->config->expectation_count; i++)
		line->config->expectations[i].least_mbps = mbps;
	return 0;
}

static int read_link_layer(struct config_line *line, const char *value)
{
	bool is_infiniband;

	if (read_either(&is_infiniband, value, "InfiniBand", "Ethernet") < 0)
		return -1;
	enum layer layer = is_infiniband ? LAYER_INFINIBAND : LAYER_ETHERNET;

	if (line->config->expectation_count == line->first_expectation)
		line->config->layer = layer;
	for (unsigned i = line->first_expectation; i < line->config->expectation_count; i++)
		line->config->expectations[i].layer = layer;
	return 0;
}

static void free_names(struct names *names)
{
	for (unsigned i = 0; i < names->count; i++)
		free(names->items[i]);
	free(names->items);
	*names = (struct names){ 0 };
}

static int add_item(struct names *names, const char *name, struct error *error)
{
	if (names->count == MAX_PORTS)
		return error_set(error, "a list can have at most %d names", MAX_PORTS);
	char **added = ARRAY_ADD(names->items, names->count);

	return added ? replace_text(added, name, error) : error_set(error, "out of memory");
}

static int add_name(void *names, const char *name, struct error *error)
{
	return is_port_name(name) ? add_item(names, name, error) : -1;
}

static int read_names(struct names *names, const char *value, item_reader *add, struct error *error)
{
	free_names(names);
	return read_list(value, add, names, error);
}

static int add_steer_target(void *target, const char *item, struct error *error)
{
	/* In the order of the bits of enum steer_target. */
	static const char *const words[] = { "openib", "ucx", "nccl", "nvshmem", "psm3", "all" };
	int word = read_word(item, words, ARRAY_SIZE(words));

	if (word < 0)
		return -1;
	*(unsigned *)target |= strcmp(words[word], "all") == 0 ? STEER_ALL : 1U << word;
	return 0;
}

const char *const config_transport_names[TRANSPORT_COUNT] = { "auto", "none", "psm", "psm2" };

static int read_transport(struct config *config, const char *value)
{
	int word = read_word(value, config_transport_names, TRANSPORT_COUNT);

	if (word < 0)
		return -1;
	config->transport = (enum transport)word;
	return 0;
}

_Static_assert(CODE_COUNT <= 32, "a list of codes has a bit for each");

static int add_code(void *target, const char *item, struct error *error)
{
	int code = code_parse(item, error);

	if (code < 0)
		return -1;
	*(unsigned *)target |= 1U << code;
	return 0;
}

/* The last line wins, as with every key, so a second Warn= replaces the whole list of the first. */
static int move_codes(struct config_line *line, const char *value, enum severity to, struct error *error)
{
	unsigned listed = 0;

	if (read_list(value, add_code, &listed, error) < 0)
		return -1;
	for (int code = 0; code < CODE_COUNT; code++) {
		if (line->config->codes[code].to == to)
			line->config->codes[code].moved = false;
		if (!(listed & 1U << code))
			continue;
		if (to == SEVERITY_FAIL && code_table[code].never_fails)
			return error_set(error, "%s cannot be made to fail, since it shows no fault in the node",
					 code_table[code].name);
		if (line->moved_codes & 1U << code)
			return error_set(error, "the line gives %s two severities", code_table[code].name);
		line->config->codes[code].moved = true;
		line->config->codes[code].to = to;
	}
	line->moved_codes |= listed;
	return 0;
}

static int read_verify(struct config *config, const char *value, struct error *error)
{
	unsigned listed = 0;

	if (read_list(value, add_code, &listed, error) < 0)
		return -1;
	for (int code = 0; code < CODE_COUNT; code++)
		config->verify[code] = listed & 1U << code;
	return 0;
}

static int read_count(unsigned *target, const char *value, unsigned most)
{
	int64_t count = text_number(value, 10);

	if (count < 1 || count > most)
		return -1;
	*target = (unsigned)count;
	return 0;
}

static int read_bit_error_rate(struct config *config, const char *value)
{
	char *rest;
	double rate = strtod(value, &rest);

	if (*rest || !(rate >= 1e-18 && rate <= 1e-6))
		return -1;
	config->limits.bit_error_rate = rate;
	return 0;
}

static int read_max_drained(struct config_line *line, const char *value, struct error *error)
{
	struct max_drained *max_drained = &line->config->max_drained;
	const char *rest = "";
	int64_t count = text_number(value, 10), share = text_thousandths(value, &rest);
	bool is_share = strcmp(rest, "%") == 0;

	if (is_share ? share > 100000 : count < 0 || count > INT32_MAX)
		return -1;
	max_drained->share = is_share ? (unsigned)share : 0;
	max_drained->least = is_share ? share > 0 : (unsigned)count;
	max_drained->is_default = false;
	return replace_text(&max_drained->nodes, line->nodes, error);
}

static int read_duration(int64_t *target, const char *value, int64_t least, int64_t most)
{
	int64_t ms = text_duration(value);

	if (ms < least || ms > most)
		return -1;
	*target = ms;
	return 0;
}

static int read_metrics(struct config *config, const char *value, struct error *error)
{
	bool none = strcasecmp(value, "none") == 0;

	return none || value[0] == '/' ? replace_text(&config->metrics, none ? NULL : value, error) : -1;
}

/* Cards of one series share the first number, so two versions with the same one would contradict each other. */
static int add_version(void *target, const char *version, struct error *error)
{
	struct names *versions = target;
	size_t series = strspn(version, "0123456789");

	if (series == 0 || version[series] != '.' || !isdigit((unsigned char)version[series + 1]))
		return -1;
	for (unsigned i = 0; i < versions->count; i++)
		if (strncmp(versions->items[i], version, series + 1) == 0)
			return error_set(error, "%s and %s are of one series; give only the oldest that is good",
					 versions->items[i], version);
	return add_item(versions, version, error);
}

int keys_read(struct config_line *line, enum key key, const char *value, struct error *error)
{
	struct config *config = line->config;

	switch (key) {
	case KEY_PORTS:
		return read_ports(line, value, error);
	case KEY_RATE:
		return read_rate(line, value, error);
	case KEY_LINK_LAYER:
		return read_link_layer(line, value);
	case KEY_EXCLUDE:
		return read_names(&config->exclude, value, add_name, error);
	case KEY_IGNORE:
		return read_names(&config->ignore, value, add_name, error);
	case KEY_STEER:
		config->steer = 0;
		return read_list(value, add_steer_target, &config->steer, error);
	case KEY_TRANSPORT:
		return read_transport(config, value);
	case KEY_FAIL:
		return move_codes(line, value, SEVERITY_FAIL, error);
	case KEY_WARN:
		return move_codes(line, value, SEVERITY_WARN, error);
	case KEY_NOTE:
		return move_codes(line, value, SEVERITY_INFO, error);
	case KEY_OFF:
		return move_codes(line, value, SEVERITY_OFF, error);
	case KEY_FLAPS_PER_HOUR:
		return read_count(&config->limits.flaps_per_hour, value, CONFIG_MAX_FLAPS);
	case KEY_FLAPS_PER_DAY:
		return read_count(&config->limits.flaps_per_day, value, CONFIG_MAX_FLAPS);
	case KEY_ERRORS_PER_HOUR:
		return read_count(&config->limits.errors_per_hour, value, 10000);
	case KEY_BIT_ERROR_RATE:
		return read_bit_error_rate(config, value);
	case KEY_ACTION:
		return read_either(&config->observe, value, "observe", "drain");
	case KEY_MAX_DRAINED:
		return read_max_drained(line, value, error);
	case KEY_TIMEOUT:
		return read_duration(&config->timeout, value, 10, 2 * MINUTE);
	case KEY_BOOT_WAIT:
		return read_duration(&config->boot_wait, value, 0, 5 * MINUTE);
	case KEY_RESUME_AFTER:
		return read_duration(&config->resume_after, value, 0, 365 * DAY);
	case KEY_VERIFY:
		return read_verify(config, value, error);
	case KEY_METRICS:
		return read_metrics(config, value, error);
	case KEY_MADS:
		return read_either(&config->mads, value, "yes", "no");
	case KEY_PUBLISH:
		return read_either(&config->publish, value, "yes", "no");
	case KEY_ADMIN_COMMENT:
		return read_either(&config->admin_comment, value, "yes", "no");
	case KEY_FIRMWARE:
		return read_names(&config->firmware, value, add_version, error);
	case KEY_NODE_NAME:
	case KEY_COUNT:
		break;
	}
	return 0;
}

#define NAMES "devices or ports such as mlx5_0,mlx4_0:2, or none"
#define CODES "codes such as slow,pcie, or none"

const struct key_info keys_table[KEY_COUNT] = {
	[KEY_NODE_NAME] = { "NodeName", "a hostlist such as gpu[01-64]", "every node" },
	[KEY_PORTS] = { "Ports", "a count, or ports such as mlx5_0:1,mlx5_1:1", "none" },
	[KEY_RATE] = { "Rate", "a number of Gb/s such as 100 or 2.5", "none" },
	[KEY_LINK_LAYER] = { "LinkLayer", "InfiniBand or Ethernet", "none" },
	[KEY_EXCLUDE] = { "Exclude", NAMES, "none" },
	[KEY_IGNORE] = { "Ignore", NAMES, "none" },
	[KEY_STEER] = { "Steer", "some of openib,ucx,nccl,nvshmem,psm3, or all or none", "all" },
	[KEY_TRANSPORT] = { "Transport", "auto, none, psm or psm2", "auto" },
	[KEY_FAIL] = { "Fail", CODES, "none" },
	[KEY_WARN] = { "Warn", CODES, "none" },
	[KEY_NOTE] = { "Note", CODES, "none" },
	[KEY_OFF] = { "Off", CODES, "none" },
	[KEY_FLAPS_PER_HOUR] = { "FlapsPerHour", "a count from 1 to 20", "3" },
	[KEY_FLAPS_PER_DAY] = { "FlapsPerDay", "a count from 1 to 20", "5" },
	[KEY_ERRORS_PER_HOUR] = { "ErrorsPerHour", "a count from 1 to 10000", "10" },
	[KEY_BIT_ERROR_RATE] = { "BitErrorRate", "a rate from 1e-18 to 1e-6", "1e-12" },
	[KEY_ACTION] = { "Action", "drain or observe", "drain" },
	[KEY_MAX_DRAINED] = { "MaxDrained", "a count, or a share such as 5%", "10% of the cluster, at least 2" },
	[KEY_TIMEOUT] = { "Timeout", "a time from 10ms to 2m, such as 5s", "5s" },
	[KEY_BOOT_WAIT] = { "BootWait", "a time up to 5m, such as 30s", "30s" },
	[KEY_RESUME_AFTER] = { "ResumeAfter", "a time up to 365d, such as 10m", "10m" },
	[KEY_VERIFY] = { "Verify", CODES, "errors" },
	[KEY_METRICS] = { "Metrics", "an absolute path, or none", "none" },
	[KEY_MADS] = { "Mads", "yes or no", "yes" },
	[KEY_PUBLISH] = { "Publish", "yes or no", "yes" },
	[KEY_ADMIN_COMMENT] = { "AdminComment", "yes or no", "yes" },
	[KEY_FIRMWARE] = { "Firmware", "versions such as 28.41.1000,20.39.2048, or none", "none" },
};

int keys_find(const char *name, struct error *error)
{
	for (int key = 0; key < KEY_COUNT; key++)
		if (strcasecmp(name, keys_table[key].name) == 0)
			return key;
	error_set(error, "unknown key \"%.40s\"; the keys are", name);
	for (int key = 0; key < KEY_COUNT; key++)
		text_append(error->text, sizeof(error->text), "%s %s", key ? "," : "", keys_table[key].name);
	return -1;
}

void config_init(struct config *config)
{
	*config = (struct config){
		.steer = STEER_ALL,
		.verify[CODE_ERRORS] = true,
		.limits = { .flaps_per_hour = 3,
			    .flaps_per_day = 5,
			    .errors_per_hour = 10,
			    .bit_error_rate = 1e-12 },
		.mads = true,
		.publish = true,
		.admin_comment = true,
		.max_drained = { .share = 10000, .least = 2, .is_default = true },
		.timeout = 5 * SECOND,
		.boot_wait = 30 * SECOND,
		.resume_after = 10 * MINUTE,
	};
}

void config_free(struct config *config)
{
	for (unsigned i = 0; i < config->expectation_count; i++)
		free(config->expectations[i].name);
	free(config->expectations);
	free_names(&config->exclude);
	free_names(&config->ignore);
	free_names(&config->firmware);
	free(config->max_drained.nodes);
	free(config->metrics);
	config_init(config);
}
