#include "model/variable.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

const struct variable_info variable_table[VAR_COUNT] = {
	[VAR_OPENIB_EXCLUDE] = { "OMPI_MCA_btl_openib_if_exclude", LIBRARY_OPEN_MPI, PURPOSE_PORTS },
	[VAR_UCX_DEVICES] = { "UCX_NET_DEVICES", LIBRARY_UCX, PURPOSE_PORTS },
	[VAR_UCX_WARN_INVALID] = { "UCX_WARN_INVALID_CONFIG", LIBRARY_UCX, PURPOSE_PORTS },
	[VAR_NCCL_HCA] = { "NCCL_IB_HCA", LIBRARY_NCCL, PURPOSE_PORTS },
	[VAR_NVSHMEM_HCA] = { "NVSHMEM_HCA_LIST", LIBRARY_NVSHMEM, PURPOSE_PORTS },
	[VAR_PSM3_NIC] = { "PSM3_NIC", LIBRARY_PSM3, PURPOSE_PORTS },
	[VAR_UCT_DOMAINS] = { "OMPI_MCA_btl_uct_memory_domains", LIBRARY_OPEN_MPI, PURPOSE_PORTS },
	[VAR_OMPI_PML] = { "OMPI_MCA_pml", LIBRARY_OPEN_MPI, PURPOSE_TRANSPORT },
	[VAR_OMPI_MTL] = { "OMPI_MCA_mtl", LIBRARY_OPEN_MPI, PURPOSE_TRANSPORT },
	[VAR_OMPI_PSM_PRIORITY] = { "OMPI_MCA_mtl_psm_priority", LIBRARY_OPEN_MPI, PURPOSE_TRANSPORT },
	[VAR_INTEL_PROVIDER] = { "I_MPI_TMI_PROVIDER", LIBRARY_INTEL_MPI, PURPOSE_TRANSPORT },
	[VAR_OMPI_NO_TCP] = { "OMPI_MCA_btl_tcp_disable_family", LIBRARY_OPEN_MPI, PURPOSE_NO_TCP },
	[VAR_UCX_TLS] = { "UCX_TLS", LIBRARY_UCX, PURPOSE_NO_TCP },
	[VAR_NCCL_NET] = { "NCCL_NET", LIBRARY_NCCL, PURPOSE_NO_TCP },
	[VAR_OMPI_TUNE_FILE] = { "OMPI_MCA_mca_base_envar_file_prefix", LIBRARY_OPEN_MPI, PURPOSE_CARRIER },
	[VAR_UCX_CONFIG_FOLDER] = { "UCX_CONFIG_DIR", LIBRARY_UCX, PURPOSE_CARRIER },
	[VAR_UCX_WARN_UNUSED] = { "UCX_WARN_UNUSED_ENV_VARS", LIBRARY_UCX, PURPOSE_CARRIER },
	[VAR_NCCL_FILE] = { "NCCL_CONF_FILE", LIBRARY_NCCL, PURPOSE_CARRIER },
	[VAR_OMPI_LAUNCHER] = { "OMPI_MCA_plm", LIBRARY_OPEN_MPI, PURPOSE_READ },
	[VAR_NCCL_GID_INDEX] = { "NCCL_IB_GID_INDEX", LIBRARY_NCCL, PURPOSE_READ },
	[VAR_UCX_GID_INDEX] = { "UCX_IB_GID_INDEX", LIBRARY_UCX, PURPOSE_READ },
	[VAR_NCCL_NET_PLUGIN] = { "NCCL_NET_PLUGIN", LIBRARY_NCCL, PURPOSE_READ },
	[VAR_NCCL_COLLNET] = { "NCCL_COLLNET_ENABLE", LIBRARY_NCCL, PURPOSE_READ },
	[VAR_NCCL_PKEY] = { "NCCL_IB_PKEY", LIBRARY_NCCL, PURPOSE_READ },
	[VAR_NCCL_SL] = { "NCCL_IB_SL", LIBRARY_NCCL, PURPOSE_READ },
	[VAR_NCCL_TC] = { "NCCL_IB_TC", LIBRARY_NCCL, PURPOSE_READ },
	[VAR_UCX_PKEY] = { "UCX_IB_PKEY", LIBRARY_UCX, PURPOSE_READ },
	[VAR_UCX_SL] = { "UCX_IB_SL", LIBRARY_UCX, PURPOSE_READ },
	[VAR_UCX_TC] = { "UCX_IB_TRAFFIC_CLASS", LIBRARY_UCX, PURPOSE_READ },
	[VAR_UCX_MTU] = { "UCX_IB_PATH_MTU", LIBRARY_UCX, PURPOSE_READ },
};

const struct conflict variable_conflicts[] = {
	/* Open MPI aborts in MPI_Init, or silently drops openib. */
	{ "OMPI_MCA_btl_openib_if_include", VAR_OPENIB_EXCLUDE },
	{ "OMPI_MCA_btl_openib_ipaddr_include", VAR_OPENIB_EXCLUDE },
	{ "OMPI_MCA_btl_openib_ipaddr_exclude", VAR_OPENIB_EXCLUDE },
	/* NVSHMEM ignores it beside any list. */
	{ "NVSHMEM_HCA_PE_MAPPING", VAR_NVSHMEM_HCA },
	/* It may name a device that our list takes away. */
	{ "PSM3_MULTIRAIL_MAP", VAR_PSM3_NIC },
	{ 0 },
};

const char *variable_short_name(const char *name)
{
	const char *parameter = text_after(name, "OMPI_MCA_");

	return parameter ? parameter : name;
}

bool variable_is_tuned(enum variable variable)
{
	return variable_table[variable].library == LIBRARY_OPEN_MPI &&
	       variable_table[variable].purpose == PURPOSE_PORTS;
}

unsigned variable_libraries(const struct variables *variables, bool with_tcp_ban)
{
	unsigned libraries = 0;

	for (int variable = 0; variable < VAR_COUNT; variable++)
		if (variables->values[variable] && variable_table[variable].purpose != PURPOSE_READ &&
		    (with_tcp_ban || variable_table[variable].purpose != PURPOSE_NO_TCP))
			libraries |= 1U << variable_table[variable].library;
	return libraries;
}

int variable_find(const char *name)
{
	for (int variable = 0; variable < VAR_COUNT; variable++)
		if (strcmp(name, variable_table[variable].name) == 0)
			return variable;
	return -1;
}

void variable_set(struct variables *variables, enum variable variable, const char *value)
{
	char *copy = value ? strdup(value) : NULL;

	free(variables->values[variable]);
	variables->values[variable] = copy;
}

void variable_clear_all(struct variables *variables)
{
	for (int variable = 0; variable < VAR_COUNT; variable++)
		variable_set(variables, variable, NULL);
}
