#include "steer/node.h"

#include <string.h>

#define LIST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

static void choose_ports(const struct snapshot *snapshot, const struct verdict *verdict, struct steering *steering)
{
	bool has_good = verdict_has_usable_port(verdict, snapshot), any_left = false;

	for (unsigned i = 0; i < snapshot->port_count; i++) {
		enum use use = verdict->uses[i];

		steering->avoid[i] = use == USE_HARMFUL || (use == USE_FAILING && has_good);
		any_left |= use != USE_NONE && !steering->avoid[i];
	}
	if (!any_left)
		memset(steering->avoid, 0, sizeof(steering->avoid));
}

/* With both kinds Omni-Path wins, as it does in Open MPI. */
static const struct adapter *find_psm_card(const struct snapshot *snapshot, const struct verdict *verdict)
{
	const struct adapter *found = NULL;

	for (unsigned i = 0; i < snapshot->port_count; i++) {
		const struct adapter *adapter = snapshot_adapter_of(snapshot, &snapshot->ports[i]);

		if ((verdict->uses[i] == USE_GOOD || verdict->uses[i] == USE_FAILING) &&
		    adapter->family > (found ? found->family : FAMILY_VERBS))
			found = adapter;
	}
	return found;
}

void steer_node_choose(const struct snapshot *snapshot, const struct verdict *verdict, const struct config *config,
		       struct steering *steering)
{
	*steering =
		(struct steering){ .transport = config->transport, .psm_card = find_psm_card(snapshot, verdict) };
	if (config->steer)
		choose_ports(snapshot, verdict, steering);
	if (config->transport != TRANSPORT_AUTO)
		return;
	if (!steering->psm_card)
		steering->transport = TRANSPORT_NONE;
	else
		steering->transport =
			steering->psm_card->family == FAMILY_TRUE_SCALE ? TRANSPORT_PSM : TRANSPORT_PSM2;
}

bool steer_node_avoids_any(const struct steering *steering, const struct snapshot *snapshot)
{
	return memchr(steering->avoid, true, snapshot->port_count);
}

enum selection {
	SELECT_AVOIDED,
	SELECT_HARMFUL, /* NCCL's ranks should keep equal rails, so it keeps one that merely fails */
	SELECT_KEPT,
};

static bool is_selected(const struct steer_node *node, unsigned port, enum selection selection)
{
	if (selection == SELECT_KEPT)
		return !node->steering->avoid[port] && node->verdict->uses[port] != USE_NONE;
	return node->steering->avoid[port] &&
	       (selection == SELECT_AVOIDED || node->verdict->uses[port] == USE_HARMFUL);
}

/*
 * Sets a variable to a list of ports between a prefix and further items. A list that would be empty, cut short or
 * misread is not set, since each of those costs a job its network.
 */
static void set_list(const struct steer_node *node, struct variables *variables, enum variable variable,
		     enum selection selection, const char *prefix, const char *more)
{
	char list[PORT_LIST_SIZE];
	unsigned count = 0;

	text_copy(list, sizeof(list), prefix);
	for (unsigned i = 0; i < node->snapshot->port_count; i++) {
		const struct port *port = &node->snapshot->ports[i];
		const struct adapter *adapter = snapshot_adapter_of(node->snapshot, port);

		/* Libraries warn of a name that libibverbs does not list. */
		if (!is_selected(node, i, selection) || adapter->verbs != VERBS_USABLE)
			continue;
		if (adapter->name[strspn(adapter->name, LIST_LETTERS)] ||
		    !text_append(list, sizeof(list), "%s%s", count++ ? "," : "", port->name))
			return;
	}
	if (count > 0 && text_append(list, sizeof(list), "%s%s", more[0] ? "," : "", more))
		variable_set(variables, variable, list);
}

static void set_port_lists(const struct steer_node *node, struct variables *variables)
{
	unsigned targets = steer_node_avoids_any(node->steering, node->snapshot) ? node->config->steer : 0;

	if (targets & STEER_OPENIB)
		set_list(node, variables, VAR_OPENIB_EXCLUDE, SELECT_AVOIDED, "", "");
	/* An allow-list, because UCX before 1.21 takes "^" for a name and is left with no device. */
	if (targets & STEER_UCX && node->tcp_devices)
		set_list(node, variables, VAR_UCX_DEVICES, SELECT_KEPT, "", node->tcp_devices);
	/* Without "=", mlx5_1 would match mlx5_10 too. */
	if (targets & STEER_NCCL)
		set_list(node, variables, VAR_NCCL_HCA, SELECT_HARMFUL, "^=", "");
}

static void set_transport(const struct steer_node *node, struct variables *variables)
{
	const char *name = config_transport_name(node->steering->transport);

	if (node->steering->transport == TRANSPORT_NONE)
		return;
	variable_set(variables, VAR_INTEL_PROVIDER, name);
	if (node->config->transport != TRANSPORT_AUTO) {
		variable_set(variables, VAR_OMPI_PML, "cm");
		variable_set(variables, VAR_OMPI_MTL, name);
	} else if (node->steering->transport == TRANSPORT_PSM) {
		/* Not mtl=psm, which Open MPI 5 lacks. Old psm2 components crash by merely being loaded. */
		variable_set(variables, VAR_OMPI_MTL, "^psm2,ofi");
	} else {
		variable_set(variables, VAR_OMPI_PSM_PRIORITY, "0");
	}
}

static void set_tcp_ban(const struct steer_node *node, struct variables *variables)
{
	/* Not btl=^tcp, which would replace the site's own btl list. */
	variable_set(variables, VAR_OMPI_NO_TCP, "4");
	variable_set(variables, VAR_UCX_TLS, "^tcp");

	/* NCCL_NET=IB rules out the plugin that EFA needs. */
	for (unsigned i = 0; i < node->snapshot->port_count; i++)
		if (node->verdict->uses[i] == USE_GOOD && node->snapshot->ports[i].layer == LAYER_OTHER)
			return;
	variable_set(variables, VAR_NCCL_NET, "IB");
}

/* Open MPI looks for an ACTIVE port on a device that has the kernel's name. */
static bool open_mpi_finds(const struct snapshot *snapshot, enum family family)
{
	for_each_port(port, snapshot)
		if (port->state == STATE_ACTIVE &&
		    text_after(port->name, family == FAMILY_TRUE_SCALE ? "qib" : "hfi1"))
			return true;
	return false;
}

void steer_node_record(const struct steer_node *node, struct record *record)
{
	const struct adapter *card = node->steering->psm_card;

	set_port_lists(node, &record->variables);
	set_transport(node, &record->variables);
	set_tcp_ban(node, &record->variables);
	record->true_scale = card && card->family == FAMILY_TRUE_SCALE;
	if (card && node->steering->transport != TRANSPORT_NONE && !open_mpi_finds(node->snapshot, card->family))
		text_copy(record->renamed, sizeof(record->renamed), card->name);
}

void steer_node_yield(const struct config *config, const struct settings *site, struct variables *variables)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++) {
		enum purpose purpose = variable_table[variable].purpose;
		bool forced = purpose == PURPOSE_TRANSPORT && config->transport != TRANSPORT_AUTO;

		/* What the admin has forced yields only to a file that it cannot override. */
		if (purpose != PURPOSE_NO_TCP && (!forced || site->final[variable]))
			combine_variable(variables, variable, &(struct choices){ .files = site });
	}
}
