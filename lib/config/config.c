#include "config/config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/lexer.h"
#include "model/node_table.h"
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

static int sort_pairs(const struct lexer *lexer, struct pairs *pairs, struct error *error)
{
	for_each_in(pair, lexer->pairs, lexer->pair_count) {
		int key = keys_find(pair->key, error);

		pairs->line = pair->line;
		if (key < 0)
			return -1;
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

/* NodeName=DEFAULT and NodeName=ALL mean the same as a line with no NodeName=. */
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
	for (enum key key = 0; key < KEY_COUNT; key++)
		if (pairs->of[key] && keys_read(&line, key, pairs->of[key]->value, &cause) < 0)
			return bad_value(pairs, key, &cause, error);
	return 0;
}

/*
 * Fails unless the line can be applied to an empty config. From the indent `joined` on, a line was likely meant
 * as part of the NodeName= line above it: that one sets nothing, or is indented less.
 */
static int try_line(const struct lexer *lexer, size_t *joined, struct pairs *pairs, struct error *error)
{
	struct config trial;

	if (sort_pairs(lexer, pairs, error) < 0)
		return -1;
	if (!pairs->of[KEY_NODE_NAME] && lexer->indent >= *joined)
		return error_set(error, "this line is for every node; join it to the NodeName= above with a "
					"backslash, or start it with NodeName=DEFAULT");
	if (read_nodes(pairs, error) < 0)
		return -1;
	*joined = !pairs->of[KEY_NODE_NAME] ? SIZE_MAX : lexer->pair_count == 1 ? 0 : lexer->indent + 1;
	config_init(&trial);
	int result = apply(&trial, pairs, error);

	config_free(&trial);
	return result;
}

/* Returns false for lack of memory. */
static bool keep_line(struct config_file *file, const struct pairs *pairs)
{
	const struct pair *nodes = pairs->of[KEY_NODE_NAME];
	unsigned first = file->entry_count;

	for (enum key key = 0; key <= KEY_COUNT; key++) {
		if (key < KEY_COUNT && !pairs->of[key])
			continue;
		struct config_entry *entry = ARRAY_ADD(file->entries, file->entry_count);

		if (!entry)
			return false;
		entry->key = key;
		if (key < KEY_COUNT)
			entry->pair = *pairs->of[key];
	}
	return hostlist_index_add(&file->lines, nodes ? nodes->value : NULL, first);
}

static int locate(const char *path, unsigned line, const struct error *cause, struct error *error)
{
	char clean[sizeof(cause->text)];

	text_clean(clean, sizeof(clean), cause->text);
	return error_set(error, "%s:%u: %s", path, line, clean);
}

int config_file_parse(struct config_file *file, char *text, size_t length, struct error *error)
{
	struct lexer lexer = { .next = text };
	size_t joined = SIZE_MAX;
	struct error cause;
	int result = 0;

	file->sum = text_hash(HASH_START, text, length) | 1;
	if (lexer_unify(text, length, &cause) < 0)
		return locate(file->path, 1, &cause, error);
	while (*lexer.next) {
		bool is_read = lexer_read_line(&lexer, &cause) == 0;
		struct pairs pairs = { .line = lexer.line };

		if (is_read && lexer.pair_count == 0)
			continue;
		if (!is_read || try_line(&lexer, &joined, &pairs, &cause) < 0)
			result = result < 0 ? result : locate(file->path, pairs.line, &cause, error);
		else if (!keep_line(file, &pairs))
			return error_set(error, "out of memory");
	}
	return result;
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
	size_t count;
	bool *is_used = calloc(file->entry_count + 1, sizeof(*is_used));
	unsigned stray = 0;

	if (!is_used)
		return 0;
	for_each_node(node, nodes) {
		unsigned *lines = hostlist_index_find(&file->lines, node->name, &count);

		for (size_t i = 0; lines && i < count; i++)
			is_used[lines[i]] = true;
		free(lines);
	}
	for (size_t i = 0; !stray && i < file->entry_count; i++)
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

	for_each_in(entry, file->entries, file->entry_count) {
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
