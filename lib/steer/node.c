#include "steer/node.h"

/* Whether a job could run on this port alone. An onboard iWARP port does not count. */
static bool can_carry_jobs(const struct port *port, enum use use)
{
	return use != USE_NONE && port->state == STATE_ACTIVE && port->role != ROLE_IWARP;
}

static void choose_ports(const struct snapshot *snapshot, const struct verdict *verdict, struct steering *steering)
{
	bool has_good = verdict_has_usable_port(verdict, snapshot), any_left = false;

	for (unsigned i = 0; i < snapshot->port_count; i++) {
		enum use use = verdict->uses[i];

		steering->avoid[i] = use == USE_HARMFUL || (use == USE_FAILING && has_good);
		any_left |= can_carry_jobs(&snapshot->ports[i], use) && !steering->avoid[i];
	}
	steering->leaves_no_rail = !any_left;

	/* A job's last port is not taken from it, unless UCX would abort on that port. */
	for (unsigned i = 0; !any_left && i < snapshot->port_count; i++)
		steering->avoid[i] &= snapshot->ports[i].role == ROLE_NO_RAIL ||
				      snapshot_adapter_of(snapshot, &snapshot->ports[i])->lacks_datagrams;
}

/* On a node with both True Scale and Omni-Path, Omni-Path wins, as it does in Open MPI. */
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

static void set_transport(const struct steer_node *node, struct variables *variables)
{
	const char *name = config_transport_names[node->steering->transport];

	if (node->steering->transport == TRANSPORT_NONE)
		return;

	/* Intel MPI 2021 answers this with a notice on stdout, so it is set only where it can help. */
	if (node->config->transport != TRANSPORT_AUTO || node->steering->transport == TRANSPORT_PSM)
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

/* Open MPI picks PSM or PSM2 only for an ACTIVE port whose device has not been renamed from qibN or hfi1_N. */
static bool open_mpi_finds(const struct snapshot *snapshot, enum family family)
{
	for_each_port(port, snapshot)
		if (port->state == STATE_ACTIVE &&
		    text_after(port->name, family == FAMILY_TRUE_SCALE ? "qib" : "hfi"))
			return true;
	return false;
}

static void record_roce_ports(const struct snapshot *snapshot, struct record *record)
{
	for_each_port(port, snapshot) {
		uint64_t known = (UINT64_C(1) << MIN(port->gids.known, RECORD_GIDS)) - 1;

		if (!known || record->roce_count == MAX_ROCE_PORTS)
			continue;
		struct roce_port *roce = &record->roce[record->roce_count++];

		text_copy(roce->name, sizeof(roce->name), port->name);
		roce->empty_gids = (int64_t)(known & ~port->gids.filled);
	}
}

void steer_node_record(const struct steer_node *node, struct record *record)
{
	const struct adapter *card = node->steering->psm_card;

	if (steer_node_avoids_any(node->steering, node->snapshot))
		port_lists_set(node, &record->variables);
	record_roce_ports(node->snapshot, record);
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
	if (!variables->values[VAR_UCX_DEVICES])
		variable_set(variables, VAR_UCX_WARN_INVALID, NULL);
}
