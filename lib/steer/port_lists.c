/* The lists that keep each library off a node's bad ports. */
#include <string.h>

#include "steer/node.h"

#define LIST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-:"

#define UCX_MOST_NAMES 64   /* it aborts on more */
#define UCX_LONGEST_NAME 31 /* it cuts its devices' names there */

/* What Open MPI 5's uct BTL opens unless it is told otherwise, whatever UCX_NET_DEVICES says. */
#define UCT_DEVICES "mlx5_0,mlx4_0,rocep0s4,irdma0"

#define PORT_LIST_SIZE 16384

struct list {
	char text[PORT_LIST_SIZE];
	char separator;
	unsigned count;
	size_t longest;
	bool is_spoilt;	     /* it is cut short, or a name would be misread */
	bool may_be_unknown; /* the library may not find every name in it */
};

static void add_name(struct list *list, const char *name, size_t length)
{
	list->is_spoilt |= !text_append(list->text, sizeof(list->text), "%.*s%.*s", list->count++ > 0,
					&list->separator, (int)length, name);
	list->longest = MAX(list->longest, length);
}

static void add_port(struct list *list, const struct adapter *adapter, const char *name)
{
	list->is_spoilt |= name[strspn(name, LIST_LETTERS)] || strchr(adapter->name, ':');
	add_name(list, name, strlen(name));
}

static const struct deny_list {
	enum steer_target target;
	enum variable variable;
	const char *before, *after;
	char separator;
	bool keeps_equal_rails; /* its ranks need equal rails, so only harmful ports are denied, not failing ones */
	bool names_devices;	/* it takes devices' names, and uses only their port 1 */
	bool warns_of_idle;	/* once it has a list, every rank warns of each port left in that is not ACTIVE */
} deny_lists[] = {
	{ STEER_OPENIB, VAR_OPENIB_EXCLUDE, "", "", .separator = ',' },
	/* Without "=", mlx5_1 would match mlx5_10 too. */
	{ STEER_NCCL, VAR_NCCL_HCA, "^=", "", ',', .keeps_equal_rails = true },
	{ STEER_NVSHMEM, VAR_NVSHMEM_HCA, "^", "", ',', .keeps_equal_rails = true, .warns_of_idle = true },
	{ STEER_PSM3, VAR_PSM3_NIC, "!(", ")", '|', .keeps_equal_rails = true, .names_devices = true },
};

static bool is_denied(const struct steer_node *node, const struct deny_list *kind, unsigned index)
{
	const struct port *port = &node->snapshot->ports[index];

	/* Open MPI warns of a name that libibverbs does not list. */
	return node->steering->avoid[index] && snapshot_adapter_of(node->snapshot, port)->verbs == VERBS_USABLE &&
	       (!kind->keeps_equal_rails || node->verdict->uses[index] == USE_HARMFUL) &&
	       (!kind->names_devices || port->number == 1);
}

static void set_deny_list(const struct steer_node *node, const struct deny_list *kind, struct variables *variables)
{
	struct list list = { .separator = kind->separator };

	text_copy(list.text, sizeof(list.text), kind->before);
	for (unsigned i = 0; i < node->snapshot->port_count; i++) {
		const struct port *port = &node->snapshot->ports[i];
		const struct adapter *adapter = snapshot_adapter_of(node->snapshot, port);

		if (is_denied(node, kind, i))
			add_port(&list, adapter, kind->names_devices ? adapter->name : port->name);
	}
	if (list.count == 0)
		return;
	for_each_port(port, node->snapshot)
		if (kind->warns_of_idle && port->state != STATE_ACTIVE && port->state != STATE_UNREAD)
			add_port(&list, snapshot_adapter_of(node->snapshot, port), port->name);
	if (text_append(list.text, sizeof(list.text), "%s", kind->after) && !list.is_spoilt)
		variable_set(variables, kind->variable, list.text);
}

/*
 * The uct BTL sends through a device's first ACTIVE port, and cannot be told of another. Nor can it be given other
 * devices, since that would turn it on in Open MPI 4.
 */
static void set_uct_domains(const struct steer_node *node, struct variables *variables)
{
	for_each_adapter(adapter, node->snapshot) {
		unsigned index = adapter->first_port, end = index + adapter->port_count;

		while (index < end && !node->steering->avoid[index] &&
		       node->snapshot->ports[index].state != STATE_ACTIVE)
			index++;
		if (index < end && node->steering->avoid[index] &&
		    text_list_has(UCT_DEVICES, adapter->name, strlen(adapter->name)))
			variable_set(variables, VAR_UCT_DOMAINS, "none");
	}
}

/* A port whose state was not read, as under Ignore=, may well work. UCX skips smi devices by itself. */
static bool jobs_keep(const struct steer_node *node, unsigned index)
{
	const struct port *port = &node->snapshot->ports[index];

	if (node->verdict->uses[index] != USE_NONE)
		return !node->steering->avoid[index];
	return port->state == STATE_UNREAD && port->role != ROLE_NO_RAIL && port->role != ROLE_NOT_GIVEN &&
	       !config_names_cover(&node->config->exclude, port->name) && !text_after(port->name, "smi");
}

/* UCX may not list a virtual function, which a container can take at any time, nor an iWARP or EFA port. */
static bool ucx_surely_finds(const struct adapter *adapter, const struct port *port)
{
	return snapshot_is_live(port) && adapter->verbs == VERBS_USABLE && port->layer != LAYER_OTHER;
}

/* From 1.20, UCX has a device "cuda0-mlx5_0:1" for each GPU that is near an mlx5 port. */
static void add_gpu_devices(struct list *list, unsigned gpus, const struct adapter *adapter,
			    const struct port *port)
{
	if (adapter->driver[0] && !text_after(adapter->driver, "mlx5"))
		return;
	for (unsigned gpu = 0; gpu < gpus && list->count <= UCX_MOST_NAMES; gpu++) {
		char name[2 * NAME_SIZE];

		text_format(name, sizeof(name), "cuda%u-%s", gpu, port->name);
		add_port(list, adapter, name);
		list->may_be_unknown = true;
	}
}

static void add_tcp_devices(struct list *list, const char *names)
{
	for (size_t length; *(names += strspn(names, ",")); names += length) {
		length = strcspn(names, ",");
		add_name(list, names, length);
	}
}

/* An allow-list, because UCX before 1.21 takes "^" for a name and is left with no device. */
static void set_ucx_list(const struct steer_node *node, struct variables *variables)
{
	struct list list = { .separator = ',', .may_be_unknown = node->tcp_has_bridge };

	for (unsigned i = 0; i < node->snapshot->port_count; i++) {
		const struct port *port = &node->snapshot->ports[i];
		const struct adapter *adapter = snapshot_adapter_of(node->snapshot, port);

		if (!jobs_keep(node, i))
			continue;
		add_port(&list, adapter, port->name);
		add_gpu_devices(&list, node->snapshot->gpu_count, adapter, port);
		list.may_be_unknown |= !ucx_surely_finds(adapter, port);
	}
	add_tcp_devices(&list, node->tcp_devices);
	if (list.count == 0 || list.is_spoilt || list.count > UCX_MOST_NAMES || list.longest > UCX_LONGEST_NAME)
		return;
	variable_set(variables, VAR_UCX_DEVICES, list.text);

	/* UCX has every rank warn on stdout of each name in the list that it does not find. */
	if (list.may_be_unknown)
		variable_set(variables, VAR_UCX_WARN_INVALID, "n");
}

void port_lists_set(const struct steer_node *node, struct variables *variables)
{
	unsigned targets = node->config->steer;

	if (targets & STEER_UCX && node->tcp_devices && !node->snapshot->omits_unjudged)
		set_ucx_list(node, variables);
	if (targets & STEER_UCX)
		set_uct_domains(node, variables);
	for_each_in(kind, deny_lists, ARRAY_SIZE(deny_lists))
		if (targets & kind->target && !node->steering->leaves_no_rail)
			set_deny_list(node, kind, variables);
}
