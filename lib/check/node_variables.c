/* The check's stage that puts the variables for jobs into the node record. */
#include "check/stages.h"
#include "probe/tcp.h"
#include "settings/settings.h"

/* A GID index of the site's goes into the record, so that a step need read no file to see that it fits. */
static void copy_gid_index(struct variables *variables, const struct settings *site, enum variable variable)
{
	const char *index = site->variables.values[variable];

	if (index && text_number(index, 0) >= 0)
		variable_set(variables, variable, index);
}

static void yield_to_site(struct check *check)
{
	struct variables *variables = &check->record.variables;
	unsigned pinning = check->record.roce_count > 0 ? 1U << LIBRARY_NCCL | 1U << LIBRARY_UCX : 0;
	struct settings site;
	struct error cause, error;

	if (settings_read(NULL, variable_libraries(variables, false) | pinning, &site, &cause) == 0) {
		steer_node_yield(&check->config, &site, variables);
		copy_gid_index(variables, &site, VAR_NCCL_GID_INDEX);
		copy_gid_index(variables, &site, VAR_UCX_GID_INDEX);
	} else {
		variable_clear_all(variables);
		error_set(&error, "jobs are not steered, as %s", cause.text);
		check->options.complain(error.text);
	}
	variable_clear_all(&site.variables);
}

void node_variables_add(struct check *check)
{
	struct steer_node node = { check->snapshot, check->verdict, &check->config, &check->steering, NULL, false };
	struct tcp_devices tcp;

	if (steer_node_avoids_any(&check->steering, check->snapshot) &&
	    tcp_find_devices(check->options.root, &tcp)) {
		node.tcp_devices = tcp.names;
		node.tcp_has_bridge = tcp.has_bridge;
	}
	steer_node_record(&node, &check->record);
	yield_to_site(check);
}
