#include "config/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/keys.h"
#include "config/lexer.h"
#include "model/node_table.h"
#include "model/snapshot.h"
#include "util/file.h"
#include "util/paths.h"

struct config_entry {
	struct pair pair;
	enum key key; /* KEY_COUNT ends a line */
};

/* The pairs of one line, by key. */
struct pairs {
	const struct pair *of[KEY_COUNT];
	unsigned line; /* where the trouble is, if there is any */
};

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
		.max_drained = { .share = 10000, .least = 2, .spares_partitions = true },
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
	keys_free_names(&config->exclude);
	keys_free_names(&config->ignore);
	keys_free_names(&config->firmware);
	free(config->max_drained.nodes);
	free(config->metrics);
	config_init(config);
}

static int unknown_key(const char *name, struct error *error)
{
	error_set(error, "unknown key \"%.40s\"; the keys are", name);
	for (int key = 0; key < KEY_COUNT; key++)
		text_append(error->text, sizeof(error->text), "%s %s", key ? "," : "", keys_table[key].name);
	return -1;
}

static int sort_pairs(const struct lexer *lexer, struct pairs *pairs, struct error *error)
{
	for (const struct pair *pair = lexer->pairs; pair < lexer->pairs + lexer->pair_count; pair++) {
		int key = keys_find(pair->key);

		pairs->line = pair->line;
		if (key < 0)
			return unknown_key(pair->key, error);
		if (pairs->of[key])
			return error_set(error, "%s= stands twice on one line", keys_table[key].name);
		pairs->of[key] = pair;
	}
	return 0;
}

static int bad_value(struct pairs *pairs, enum key key, const struct error *cause, struct error *error)
{
	pairs->line = pairs->of[key]->line;
	return error_set(error, "%s=%.60s: %s%s", keys_table[key].name, pairs->of[key]->value,
			 cause->text[0] ? "" : "expected ", cause->text[0] ? cause->text : keys_table[key].usage);
}

/* A line that names every node loses its NodeName=. */
static int read_nodes(struct pairs *pairs, struct error *error)
{
	const struct pair *nodes = pairs->of[KEY_NODE_NAME];
	struct error cause;

	if (!nodes || strcasecmp(nodes->value, "DEFAULT") == 0 || strcasecmp(nodes->value, "ALL") == 0)
		pairs->of[KEY_NODE_NAME] = NULL;
	else if (hostlist_parse(nodes->value, &cause) < 0)
		return bad_value(pairs, KEY_NODE_NAME, &cause, error);
	return 0;
}

static int apply(struct config *config, struct pairs *pairs, struct error *error)
{
	struct config_line line = {
		.config = config,
		.nodes = pairs->of[KEY_NODE_NAME] ? pairs->of[KEY_NODE_NAME]->value : NULL,
		.first_expectation = config->expectation_count,
	};
	struct error cause;

	cause.text[0] = '\0';
	for (int key = KEY_NODE_NAME + 1; key < KEY_COUNT; key++)
		if (pairs->of[key] && keys_table[key].read(&line, pairs->of[key]->value, &cause) < 0)
			return bad_value(pairs, key, &cause, error);
	return 0;
}

/* Tries the line on an empty config, and keeps it if it is good. */
static int keep_line(FILE *entries, const struct lexer *lexer, struct pairs *pairs, struct error *error)
{
	struct config trial;

	config_init(&trial);
	bool bad = sort_pairs(lexer, pairs, error) < 0 || read_nodes(pairs, error) < 0 ||
		   apply(&trial, pairs, error) < 0;

	config_free(&trial);
	if (bad)
		return -1;
	for (enum key key = 0; key < KEY_COUNT; key++)
		if (pairs->of[key])
			fwrite(&(struct config_entry){ *pairs->of[key], key }, sizeof(struct config_entry), 1,
			       entries);
	fwrite(&(struct config_entry){ .key = KEY_COUNT }, sizeof(struct config_entry), 1, entries);
	return 0;
}

static int locate(const char *path, unsigned line, const struct error *cause, struct error *error)
{
	char clean[sizeof(cause->text)];

	text_clean(clean, sizeof(clean), cause->text);
	return error_set(error, "%s:%u: %s", path, line, clean);
}

static bool index_lines(struct config_file *file)
{
	const struct config_entry *entries = file->entries;

	for (unsigned i = 0; i < file->size / sizeof(*entries); i++) {
		const char *nodes = entries[i].key == KEY_NODE_NAME ? entries[i].pair.value : NULL;

		if ((i == 0 || entries[i - 1].key == KEY_COUNT) && !hostlist_index_add(&file->lines, nodes, i))
			return false;
	}
	return true;
}

int config_file_parse(struct config_file *file, char *text, size_t length, struct error *error)
{
	struct lexer lexer;
	struct error cause;
	int result = 0;

	if (lexer_start(&lexer, text, length, &cause) < 0)
		return locate(file->path, lexer.line, &cause, error);
	FILE *entries = open_memstream((char **)&file->entries, &file->size);

	while (entries && !lexer_at_end(&lexer)) {
		int outcome = lexer_read_line(&lexer, &cause);
		struct pairs pairs = { .line = lexer.line };

		if (outcome == 0 && lexer.pair_count > 0)
			outcome = keep_line(entries, &lexer, &pairs, &cause);
		if (outcome < 0 && result == 0)
			result = locate(file->path, pairs.line, &cause, error);
	}
	return entries && fclose(entries) == 0 && index_lines(file) ? result : error_set(error, "out of memory");
}

int config_file_read(struct config_file *file, const char *path, struct error *error)
{
	size_t length;

	*file = (struct config_file){ .path = path ? path : CONFIG_PATH };
	file->text = file_read(file->path, (size_t)CONFIG_MAX_MIB << 20, &length, error);
	if (!file->text && errno == EFBIG)
		return error_set(error, "%s:1: the file is larger than the limit of %d MiB", file->path,
				 CONFIG_MAX_MIB);
	if (!file->text)
		return !path && errno == ENOENT ? 0 : -1;
	return config_file_parse(file, file->text, length, error);
}

void config_file_free(struct config_file *file)
{
	free(file->text);
	free(file->entries);
	hostlist_index_free(&file->lines);
}

unsigned config_file_find_stray(const struct config_file *file, const struct node_table *nodes)
{
	size_t count, entry_count = file->size / sizeof(*file->entries);
	bool *is_used = calloc(entry_count + 1, sizeof(*is_used));
	unsigned stray = 0;

	if (!is_used)
		return 0;
	for_each_node(node, nodes) {
		unsigned *lines = hostlist_index_find(&file->lines, node->name, &count);

		for (size_t i = 0; lines && i < count; i++)
			is_used[lines[i]] = true;
		free(lines);
	}
	for (size_t i = 0; !stray && i < entry_count; i++)
		if (file->entries[i].key == KEY_NODE_NAME && !is_used[i])
			stray = file->entries[i].pair.line;
	free(is_used);
	return stray;
}

int config_for_node(const struct config_file *file, const char *node, struct config *config, struct error *error)
{
	size_t count;
	unsigned *lines = hostlist_index_find(&file->lines, node, &count);
	int result = 0;

	config_init(config);
	if (!lines)
		return error_set(error, "out of memory");
	for (size_t i = 0; i < count; i++) {
		struct pairs pairs = { 0 };
		struct error cause;

		for (const struct config_entry *entry = &file->entries[lines[i]]; entry->key < KEY_COUNT; entry++)
			pairs.of[entry->key] = &entry->pair;
		if (apply(config, &pairs, &cause) < 0 && result == 0)
			result = locate(file->path, pairs.line, &cause, error);
	}
	free(lines);
	return result;
}

bool config_names_cover(const struct names *names, const char *name)
{
	for (unsigned i = 0; i < names->count; i++)
		if (snapshot_name_covers(names->items[i], name))
			return true;
	return false;
}

bool config_leaves_out(const struct config *config, const char *port)
{
	return config_names_cover(&config->ignore, port) || config_names_cover(&config->exclude, port);
}

bool config_allows_layer(const struct config *config, enum layer layer)
{
	unsigned given = 1U << config->layer;

	for (unsigned i = 0; i < config->expectation_count; i++)
		given |= 1U << config->expectations[i].layer;
	given &= ~(1U << LAYER_UNREAD);
	return !given || layer == LAYER_UNREAD || given & 1U << layer;
}

void config_print_for_node(const struct config_file *file, const char *node, FILE *out)
{
	bool applies = true, printed = false;

	for (size_t i = 0; i < file->size / sizeof(*file->entries); i++) {
		const struct config_entry *entry = &file->entries[i];

		if (entry->key == KEY_COUNT) {
			fputs(printed ? "\n" : "", out);
			applies = true;
			printed = false;
		} else if (entry->key == KEY_NODE_NAME) {
			applies = hostlist_has(entry->pair.value, node);
		} else if (applies && entry->key != KEY_METRICS) {
			const char *value = entry->pair.value;
			const char *quote = strchr(value, '"')			     ? "'"
					    : !value[0] || strpbrk(value, " \t#'\\") ? "\""
										     : "";

			fprintf(out, "%s%s=%s%s%s", printed ? " " : "", keys_table[entry->key].name, quote, value,
				quote);
			printed = true;
		}
	}
}
