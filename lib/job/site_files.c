#include "job/site_files.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "settings/conf_search.h"
#include "util/text.h"

#define FILE_LIMIT (16 << 20)
#define MAX_FILES 64 /* since they can include each other */
#define BREAKS " \t\r=\""

static struct path beside(const char *slurm_conf, const char *name)
{
	struct path path;

	text_format(path.text, PATH_MAX, "%.*s%s", name[0] == '/' ? 0 : (int)(basename(slurm_conf) - slurm_conf),
		    slurm_conf, name);
	return path;
}

/* From the file, since a node with no adapter comes here at every job start, and must not call the controller. */
static struct path find_plugstack(const char *slurm_conf)
{
	struct path plugstack = beside(slurm_conf, "plugstack.conf");
	char *names[MAX_FILES] = { strdup(basename(slurm_conf)) };
	struct error ignored;
	size_t length;

	for (size_t i = 0, count = 1; i < count; i++) {
		char *text = names[i] ? file_read(beside(slurm_conf, names[i]).text, FILE_LIMIT, &length, &ignored)
				      : NULL;

		for (char *rest = text, *line, *words; (line = strsep(&rest, "\n"));) {
			line[strcspn(line, "#")] = '\0';
			const char *key = strtok_r(line, BREAKS, &words),
				   *value = key ? strtok_r(NULL, BREAKS, &words) : NULL;

			if (value && strcasecmp(key, "PlugStackConfig") == 0)
				plugstack = beside(slurm_conf, value);
			else if (value && strcasecmp(key, "Include") == 0 && count < MAX_FILES)
				names[count++] = strdup(value);
		}
		free(text);
		free(names[i]);
	}
	return plugstack;
}

struct plugin_arguments site_plugin_read(const char *slurm_conf)
{
	struct plugin_arguments arguments = PLUGIN_DEFAULTS;
	struct stack_entry entry = { 0 };
	struct error ignored; /* the plugin complains of it */

	if (slurm_conf)
		conf_search_plugin(find_plugstack(slurm_conf).text, "", &entry);
	for (char *rest = entry.arguments, *word; (word = strsep(&rest, " \t"));)
		mode_parse_argument(word, &arguments, &ignored);
	if (entry.count == 0 || (entry.plugin.text[0] == '/' && access(entry.plugin.text, R_OK) < 0))
		arguments.hold = 0;
	return arguments;
}
