#include "cli/init/forecast.h"

#include <string.h>

/* As in the rules, what could not be read is given the benefit of the doubt. */
static bool suits(const struct port_profile *port, const struct rails *need, bool names_layers)
{
	if (!port->is_usable || (port->mbps && port->mbps < need->mbps))
		return false;
	if (need->name)
		return strcmp(port->name, need->name) == 0;
	return port->part != PART_NAMED && (!names_layers || need->layer == LAYER_UNREAD ||
					    port->layer == LAYER_UNREAD || port->layer == need->layer);
}

/* Needs come fastest first, so any port that suits one would also suit the later ones of its layer. */
static bool meets(const struct profile *node, const struct profile *standard)
{
	bool taken[MAX_PORTS] = { false }, names_layers = profile_names_layers(standard);
	struct rails need;

	for (unsigned at = 0; (need = profile_next_need(standard, &at)).count > 0;) {
		for (unsigned i = 0; i < node->port_count && need.count > 0; i++) {
			if (!taken[i] && suits(&node->ports[i], &need, names_layers)) {
				taken[i] = true;
				need.count--;
			}
		}
		if (need.count > 0)
			return false;
	}
	return true;
}

/* Once its lines are met, the faults of a node's other ports are mere notes. */
bool forecast_fails(const struct profile *node)
{
	unsigned first = 0;

	if (node->blind || node->standard->blind || profile_next_need(node->standard, &first).count == 0)
		return strcmp(node->verdict, code_verdict_name(SEVERITY_FAIL)) == 0;
	return !meets(node, node->standard);
}
