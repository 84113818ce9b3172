#include "pingpong/pingpong.h"

#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "admin/node_list.h"
#include "config/hostlist.h"
#include "pingpong/blame.h"
#include "pingpong/mismatch.h"

static int fill_roster(struct roster *roster, void *hosts, struct error *error)
{
	int count = hosts ? slurm_hostlist_count(hosts) : 0, taken = 0;

	if (count < 1 || count > NODE_LIST_MAX_NAMES)
		return error_set(error, "expected a list of 1 to %d nodes, such as n[1-4]", NODE_LIST_MAX_NAMES);
	char **names = calloc((size_t)count, sizeof(*names));

	while (names && taken < count && (names[taken] = slurm_hostlist_shift(hosts)))
		taken++;
	int result = taken == count ? roster_init(roster, (const char **)names, (size_t)count) : -1;

	while (taken > 0)
		free(names[--taken]);
	free(names);
	return result < 0 ? error_set(error, "out of memory") : 0;
}

/* libslurm gets only a list that is known to be well formed, and not of billions. */
static int list_nodes(struct roster *roster, const char *nodes, struct error *error)
{
	char *copy = strdup(nodes);
	int result = copy ? hostlist_parse(copy, error) : error_set(error, "out of memory");

	free(copy);
	if (result < 0)
		return -1;
	void *hosts = slurm_hostlist_create(nodes);

	result = fill_roster(roster, hosts, error);
	if (hosts)
		slurm_hostlist_destroy(hosts);
	return result;
}

/* Fail=, Warn= and Off= move what was proven of a node, and not what is in doubt. */
static void apply_config(struct job_finding *finding, const struct config_file *file)
{
	bool proven = finding->at_fault || finding->code == CODE_MISMATCH;
	struct config config;
	struct error ignored;

	if (!proven || finding->severity == SEVERITY_UNKNOWN)
		return;
	if (config_for_node(file, finding->node->name, &config, &ignored) == 0 && config.codes[finding->code].moved)
		finding->severity = config.codes[finding->code].to;
	config_free(&config);
}

int pingpong_run(struct pingpong *pingpong, const char *nodes, const struct config_file *config_file,
		 const struct rounds_options *options, struct error *error)
{
	struct findings *findings = &pingpong->findings;

	*pingpong = (struct pingpong){ 0 };
	if (list_nodes(&pingpong->roster, nodes, error) < 0)
		return -1;
	if (pingpong->roster.node_count == 1) {
		findings_add(findings, (struct job_finding){ .code = CODE_UNREADABLE, .severity = SEVERITY_NOTE },
			     "%s is the only node, so there is no path to test", pingpong->roster.nodes[0].name);
	} else if (rounds_run(&pingpong->roster, options, &pingpong->result, error) == 0) {
		blame_judge(&pingpong->roster, findings);
		mismatch_judge(&pingpong->roster, findings);
	} else {
		return -1;
	}
	for (size_t i = 0; i < findings->count; i++)
		apply_config(&findings->items[i], config_file);
	findings_sort(findings);
	return findings->out_of_memory ? error_set(error, "out of memory") : 0;
}

void pingpong_free(struct pingpong *pingpong)
{
	findings_free(&pingpong->findings);
	roster_free(&pingpong->roster);
}
