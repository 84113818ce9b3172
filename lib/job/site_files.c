#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "job/job.h"
#include "settings/conf_search.h"

#define DEFAULT_MESSAGE_TIMEOUT (10 * SECOND)
#define FILE_LIMIT (16 << 20)
#define MAX_FILES 64 /* since they can include each other */
#define BREAKS " \t\r=\""

static void take_timeout(const char *key, const char *value, struct site_files *site)
{
	int64_t seconds = text_number(value, 10);

	if (seconds > 0 && strcasecmp(key, "MessageTimeout") == 0)
		site->message_timeout = MIN(seconds, UINT16_MAX) * SECOND;
	if (seconds > 0 && (strcasecmp(key, "PrologEpilogTimeout") == 0 || strcasecmp(key, "PrologTimeout") == 0))
		site->prolog_timeout = MIN(site->prolog_timeout / SECOND, seconds) * SECOND;
}

/* Returns the path of plugstack.conf. */
static struct path read_slurm_conf(const char *slurm_conf, struct site_files *site)
{
	struct path plugstack = conf_search_beside(slurm_conf, "plugstack.conf");
	char *names[MAX_FILES] = { strdup(basename(slurm_conf)) };
	size_t length;

	for (size_t i = 0, count = 1; i < count; i++) {
		struct path path = conf_search_beside(slurm_conf, names[i] ? names[i] : "");
		char *text = names[i] ? file_read(path.text, FILE_LIMIT, &length, IGNORED) : NULL;

		for (char *rest = text, *line, *words; (line = strsep(&rest, "\n"));) {
			line[strcspn(line, "#")] = '\0';
			const char *key = strtok_r(line, BREAKS, &words),
				   *value = key ? strtok_r(NULL, BREAKS, &words) : NULL;

			if (value && strcasecmp(key, "PlugStackConfig") == 0)
				plugstack = conf_search_beside(slurm_conf, value);
			else if (value && strcasecmp(key, "Include") == 0 && count < MAX_FILES)
				names[count++] = strdup(value);
			else if (value)
				take_timeout(key, value, site);
		}
		free(text);
		free(names[i]);
	}
	return plugstack;
}

struct site_files site_files_read(const char *slurm_conf)
{
	struct site_files site = { { .hold = HOLD_UNSET }, DEFAULT_MESSAGE_TIMEOUT, DAY };
	struct stack_entry entry = { 0 };

	if (slurm_conf)
		conf_search_plugin(read_slurm_conf(slurm_conf, &site).text, "", &entry);
	for (char *rest = entry.arguments, *word; (word = strsep(&rest, " \t"));)
		mode_parse_argument(word, &site.plugin, IGNORED); /* the plugin complains of a bad one */
	if (entry.count == 0 || (entry.plugin.text[0] == '/' && access(entry.plugin.text, R_OK) < 0))
		site.plugin.hold = 0;
	return site;
}
