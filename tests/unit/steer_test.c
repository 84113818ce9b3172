/* The variables that a node offers, and those that a step is given. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "steer/job.h"

#define LIST(...) ((char *const[]){ __VA_ARGS__, NULL })

#define EXCLUDE "OMPI_MCA_btl_openib_if_exclude="
#define INCLUDE "OMPI_MCA_btl_openib_if_include="
#define TUNE "OMPI_MCA_mca_base_envar_file_prefix="

/* What the files say, in the form of an environment. */
static struct files {
	char *const *site, *const *user;
	bool final;
} files;

static struct record record;
static struct steer_choice choice;
static char *const *const chosen = choice.variables.values;

static struct settings site, user;

static void read_files(char *const lines[], struct settings *settings)
{
	variable_clear_all(&settings->variables);
	*settings = (struct settings){ 0 };
	for (enum variable variable = 0; lines && variable < VAR_COUNT; variable++) {
		variable_set(&settings->variables, variable, text_variable(lines, variable_table[variable].name));
		settings->final[variable] = files.final && settings->variables.values[variable];
	}
	for (const struct conflict *conflict = variable_conflicts; lines && conflict->name; conflict++)
		settings->has_conflict[conflict->with] |= text_variable(lines, conflict->name) != NULL;
}

static int teardown(void **state)
{
	files = (struct files){ 0 };
	read_files(NULL, &site);
	read_files(NULL, &user);
	record_clear(&record);
	variable_clear_all(&choice.variables);
	return node_teardown(state);
}

#define STEER_TEST(function) cmocka_unit_test_setup_teardown(function, node_setup, teardown)

/* Checks the node and starts a step on it. Returns that step's variables, on one line. */
static const char *steer(struct node *node, struct steer_job job)
{
	static char *const empty[] = { NULL };
	static char line[4096];

	node_check(node, MINUTE);
	record_clear(&record);
	read_files(files.site, &site);
	read_files(files.user, &user);
	steer_node_record(&(struct steer_node){ &node->snapshot, &node->verdict, &node->config, &node->steering,
						"eth0", false },
			  &record);
	steer_node_yield(&node->config, &site, &record.variables);
	if (!job.user.environment)
		job.user.environment = empty;
	job.user.files = &user;
	job.site = &site;
	job.tune_file = "/tune";
	job.ucx_folder = "/ucx";
	job.nccl_file = "/nccl";
	variable_clear_all(&choice.variables);
	choice = (struct steer_choice){ 0 };
	steer_job_choose(&job, &record.variables, &choice);
	line[0] = '\0';
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (chosen[variable])
			text_append(line, sizeof(line), "%s%s=%s", line[0] ? " " : "",
				    variable_table[variable].name, chosen[variable]);
	return line;
}

static const struct steer_job task = { .mode = MODE_AUTO };
static const struct steer_job script = { .mode = MODE_AUTO, .multi_node = true, .launches = true };
static const struct steer_job strict = { .mode = MODE_STRICT, .multi_node = true };

static struct steer_job with(struct steer_job job, char *const environment[])
{
	job.user.environment = environment;
	return job;
}

/* One variable of such a step, or "unset". */
static const char *value(struct node *node, struct steer_job job, enum variable variable)
{
	steer(node, job);
	return chosen[variable] ? chosen[variable] : "unset";
}

static void add_phantom_card(struct node *node)
{
	node_add(node);
	struct port *port = node_add_port(node);
	port->layer = LAYER_ETHERNET;
	port->lacks_ip = true;
}

static void add_psm_card(struct node *node, enum family family, const char *name)
{
	struct port *port = node_add(node);

	node_adapter(node, port)->family = family;
	text_copy(node_adapter(node, port)->name, NAME_SIZE, name);
	text_format(port->name, sizeof(port->name), "%s:1", name);
}

static void a_port_that_libraries_skip_needs_no_list(void **state)
{
	node_add(*state);
	node_add_port(*state)->state = STATE_DOWN;
	assert_string_equal(steer(*state, task), "");
	assert_string_equal(steer(*state, script), "");
	assert_string_equal(choice.mark, "");
}

static void a_phantom_port_is_kept_from_every_library_unless_off(void **state)
{
	add_phantom_card(*state);
	assert_string_equal(
		steer(*state, task),
		EXCLUDE "mlx5_0:2 UCX_NET_DEVICES=mlx5_0:1,eth0 NCCL_IB_HCA=^=mlx5_0:2 NVSHMEM_HCA_LIST=^mlx5_0:2");
	assert_string_equal(steer(*state, (struct steer_job){ .mode = MODE_OFF }), "");
}

static void nccl_nvshmem_and_psm3_keep_a_rail_that_merely_fails(void **state)
{
	node_add(*state);
	node_add(*state)->rate = rate_of(1, SPEED_NDR);
	assert_string_equal(steer(*state, task), EXCLUDE "mlx5_1:1 UCX_NET_DEVICES=mlx5_0:1,eth0");
}

static void nvshmem_and_psm3_are_kept_off_excluded_ports_unless_the_user_maps_them(void **state)
{
	for (int i = 0; i < 3; i++)
		node_add(*state)->is_excluded = i > 0;
	node_add(*state)->state = STATE_DOWN;
	node_configure(*state, "Steer=nvshmem,psm3");
	assert_string_equal(steer(*state, task),
			    "NVSHMEM_HCA_LIST=^mlx5_1:1,mlx5_2:1,mlx5_3:1 PSM3_NIC=!(mlx5_1|mlx5_2)");
	assert_string_equal(steer(*state, script), "");

	char *const *const choices[] = { LIST("NVSHMEM_HCA_PE_MAPPING=mlx5_0:1:8", "PSM3_MULTIRAIL_MAP=mlx5_1"),
					 LIST("NVSHMEM_HCA_LIST=^mlx5_0", "PSM3_NIC=any") };

	for (size_t i = 0; i < 2; i++) {
		files = (struct files){ 0 };
		assert_string_equal(steer(*state, with(task, choices[i])), "");
		files = (struct files){ .site = choices[i] };
		assert_string_equal(steer(*state, task), "");
		files = (struct files){ .user = choices[i] };
		assert_string_equal(steer(*state, task), "");
	}
}

static void the_uct_btl_is_off_only_where_it_would_send_through_an_avoided_port(void **state)
{
	struct port *first = node_add(*state);

	node_add_port(*state)->is_excluded = true;
	node_add(*state)->is_excluded = true;
	node_add(*state);
	assert_string_equal(value(*state, task, VAR_UCT_DOMAINS), "unset");
	first->state = STATE_DOWN;
	assert_string_equal(value(*state, task, VAR_UCT_DOMAINS), "none");
	assert_string_equal(value(*state, script, VAR_UCT_DOMAINS), "unset");
	assert_string_equal(chosen[VAR_OMPI_TUNE_FILE], "/tune");

	/* The tune file would override theirs. */
	files.user = LIST("OMPI_MCA_btl_uct_memory_domains=mlx5_1");
	assert_string_equal(value(*state, task, VAR_UCT_DOMAINS), "unset");
	assert_string_equal(value(*state, script, VAR_OMPI_TUNE_FILE), "unset");
}

static void ucx_alone_is_kept_off_a_lone_mana_device(void **state)
{
	struct node *node = *state;

	add_psm_card(node, FAMILY_VERBS, "mana_0");
	node->snapshot.adapters[0].lacks_datagrams = true;
	assert_string_equal(steer(*state, task), "UCX_NET_DEVICES=eth0");
}

static void ucx_takes_tcp_and_not_leftover_soft_roce_when_the_rail_is_down(void **state)
{
	struct port *rail = node_add(*state), *without_attributes;

	node_add(*state)->role = ROLE_NO_RAIL;
	without_attributes = node_add(*state);
	without_attributes->role = ROLE_NO_RAIL;
	without_attributes->state = STATE_UNREAD;
	assert_string_equal(value(*state, task, VAR_UCX_DEVICES), "mlx5_0:1,eth0");
	rail->state = STATE_DOWN;
	assert_string_equal(steer(*state, task), "UCX_NET_DEVICES=eth0");
}

static void no_list_takes_the_last_port(void **state)
{
	node_add(*state)->rate = rate_of(1, SPEED_NDR);
	assert_string_equal(steer(*state, task), "");
	node_configure(*state, "Exclude=mlx5_0:1");
	assert_string_equal(steer(*state, task), "");
}

static void no_list_names_a_device_that_it_cannot_spell_or_that_verbs_lacks(void **state)
{
	node_add(*state);
	node_adapter(*state, node_add(*state))->verbs = VERBS_NO_DEVICE;
	node_configure(*state, "Exclude=mlx5_1:1");
	assert_string_equal(value(*state, task, VAR_OPENIB_EXCLUDE), "unset");
	add_psm_card(*state, FAMILY_VERBS, "a,b");
	assert_string_equal(value(*state, task, VAR_UCX_DEVICES), "unset");
}

static void the_transport_follows_the_card(void **state)
{
	add_psm_card(*state, FAMILY_TRUE_SCALE, "qib0");
	assert_string_equal(steer(*state, task), "OMPI_MCA_mtl=^psm2,ofi I_MPI_TMI_PROVIDER=psm");
	assert_true(record.true_scale);
	assert_string_equal(record.renamed, "");
	add_psm_card(*state, FAMILY_OMNI_PATH, "opap3s0");
	assert_string_equal(steer(*state, task), "OMPI_MCA_mtl_psm_priority=0");
	assert_string_equal(record.renamed, "opap3s0");
	node_configure(*state, "Transport=psm2");
	assert_string_equal(value(*state, task, VAR_INTEL_PROVIDER), "psm2");
	node_configure(*state, "Transport=none");
	assert_string_equal(steer(*state, task), "");
}

static void a_forced_transport_yields_to_the_user_and_the_override_file_only(void **state)
{
	node_configure(*state, "Transport=psm");
	files.site = LIST("OMPI_MCA_mtl=ofi");
	assert_string_equal(steer(*state, task), "OMPI_MCA_pml=cm OMPI_MCA_mtl=psm I_MPI_TMI_PROVIDER=psm");
	assert_string_equal(steer(*state, with(task, LIST("OMPI_MCA_mtl=^psm"))), "I_MPI_TMI_PROVIDER=psm");
	files.user = LIST("OMPI_MCA_mtl=^ofi");
	assert_string_equal(value(*state, task, VAR_OMPI_MTL), "psm");
	files.user = LIST("OMPI_MCA_mtl=^ofi,psm");
	assert_string_equal(steer(*state, task), "I_MPI_TMI_PROVIDER=psm");
	files.user = NULL;
	files.final = true;
	assert_string_equal(steer(*state, task), "I_MPI_TMI_PROVIDER=psm");
}

static void only_a_strict_job_on_several_nodes_loses_tcp(void **state)
{
	struct port *port = node_add(*state);

	assert_string_equal(steer(*state, strict), "OMPI_MCA_btl_tcp_disable_family=4 UCX_TLS=^tcp NCCL_NET=IB");
	assert_string_equal(steer(*state, (struct steer_job){ .mode = MODE_STRICT }), "");
	port->layer = LAYER_OTHER;
	assert_string_equal(value(*state, strict, VAR_NCCL_NET), "unset");
}

static void lists_of_what_to_leave_out_add_up(void **state)
{
	add_phantom_card(*state);
	files.site = LIST(EXCLUDE "mlx5_9,mlx5_0:2", "UCX_TLS=^gdr_copy");
	files.user = LIST(EXCLUDE "mlx5_8");
	assert_string_equal(value(*state, task, VAR_OPENIB_EXCLUDE), "mlx5_0:2,mlx5_9,mlx5_8");
	assert_string_equal(value(*state, strict, VAR_UCX_TLS), "^tcp,gdr_copy");
}

static void any_other_choice_of_theirs_stands(void **state)
{
	char *const *theirs =
		LIST((EXCLUDE "a, b"), "UCX_NET_DEVICES=all", "NCCL_IB_HCA=^mlx5_3", "NVSHMEM_HCA_LIST=^mlx5_3");

	add_phantom_card(*state);
	assert_string_equal(steer(*state, with(task, theirs)), "");
	files = (struct files){ .site = theirs };
	assert_string_equal(steer(*state, task), "");
	files = (struct files){ .user = theirs };
	assert_string_equal(steer(*state, script), "");
	files = (struct files){ .site = LIST(EXCLUDE "mlx5_9"), .final = true };
	assert_string_equal(value(*state, task, VAR_OPENIB_EXCLUDE), "unset");
}

static void no_exclude_list_stands_beside_an_include_list(void **state)
{
	struct steer_job job = script;

	add_phantom_card(*state);
	assert_string_equal(value(*state, with(task, LIST(INCLUDE)), VAR_OPENIB_EXCLUDE), "unset");
	job.user.script.sets_conflict[VAR_OPENIB_EXCLUDE] = true;
	assert_string_equal(value(*state, job, VAR_OMPI_TUNE_FILE), "unset");
	files.site = LIST("OMPI_MCA_btl_openib_ipaddr_include=192.0.2.0/24");
	assert_string_equal(value(*state, task, VAR_OPENIB_EXCLUDE), "unset");
}

static void a_launcher_gets_paths_and_no_list(void **state)
{
	add_phantom_card(*state);
	assert_string_equal(steer(*state, script),
			    TUNE "/tune UCX_CONFIG_DIR=/ucx UCX_WARN_UNUSED_ENV_VARS=n NCCL_CONF_FILE=/nccl");
	assert_string_equal(steer(*state, with(script, LIST(TUNE "a,b", "UCX_CONFIG_DIR=c", "NCCL_CONF_FILE=d"))),
			    "");
	assert_string_equal(value(*state, with(script, LIST(TUNE "/tune,a")), VAR_OMPI_TUNE_FILE), "unset");

	/* The node's file would hide the user's list. */
	files.user = LIST(EXCLUDE "mlx5_8");
	assert_string_equal(value(*state, script, VAR_OMPI_TUNE_FILE), "unset");
}

static void a_later_step_knows_our_values_from_the_users(void **state)
{
	char marks[2 * MARK_SIZE];

	add_phantom_card(*state);
	steer(*state, script);
	text_format(marks, sizeof(marks), MARK_VARIABLE "=%s", choice.mark);
	char *const *later = LIST(marks, (TUNE "/tune"), "UCX_CONFIG_DIR=/changed", "UCX_TLS=^tcp");
	assert_true(steer_job_inherits(later, VAR_OMPI_TUNE_FILE));
	assert_false(steer_job_inherits(later, VAR_UCX_CONFIG_FOLDER));
	assert_false(steer_job_inherits(later, VAR_UCX_TLS));
}

/* What a remote step of mpirun's gets, after the script's step on a like node. */
static const char *steer_daemon(struct node *node, struct steer_job first)
{
	struct steer_job daemon = { .mode = MODE_AUTO, .multi_node = true };
	char marks[2 * MARK_SIZE];

	steer(node, first);
	text_format(marks, sizeof(marks), MARK_VARIABLE "=%s", choice.mark);
	daemon.first_node =
		steer_job_first_node(LIST(marks, chosen[VAR_NCCL_FILE] ? "NCCL_CONF_FILE=/nccl" : NULL));
	return steer(node, daemon);
}

static void mpiruns_remote_ranks_get_the_rails_that_its_own_have(void **state)
{
	static const char *const others = EXCLUDE "mlx5_0:2 UCX_NET_DEVICES=mlx5_0:1,eth0";
	struct steer_job assigning = script, remote = script, unread = script;

	add_phantom_card(*state);
	assert_string_equal(text_after(steer_daemon(*state, script), others), " NCCL_CONF_FILE=/nccl");
	assigning.user.script.assigns[VAR_NCCL_HCA] = true;
	assert_string_equal(steer_daemon(*state, assigning), others);
	remote.user.script.names_ssh = true;
	assert_string_equal(steer_daemon(*state, remote), others);
	assert_string_equal(value(*state, with(script, LIST("OMPI_MCA_plm=rsh")), VAR_NCCL_FILE), "unset");
	assert_string_equal(value(*state, with(script, LIST("OMPI_MCA_plm=slurm")), VAR_NCCL_FILE), "/nccl");
	unread.is_unread = true;
	assert_string_equal(steer_daemon(*state, unread), others);
	assert_non_null(strstr(steer_daemon(*state, task), "NCCL_IB_HCA="));
}

static void a_step_is_told_what_it_does_not_get_and_why(void **state)
{
	struct steer_job job = task;
	char text[512];

	add_phantom_card(*state);
	steer(*state, job);
	steer_job_explain(&job, &choice, text, sizeof(text));
	assert_string_equal(text, "");

	job.user.doubt = "it is in doubt";
	job.user.script.sets_conflict[VAR_OPENIB_EXCLUDE] = job.user.script.sets_conflict[VAR_NVSHMEM_HCA] = true;
	files.user = LIST("NCCL_IB_HCA=a");
	steer(*state, job);
	steer_job_explain(&job, &choice, text, sizeof(text));
	assert_string_equal(text,
			    "this step gets no OMPI_MCA_btl_openib_if_exclude or NVSHMEM_HCA_LIST, as it is in "
			    "doubt; no NCCL_IB_HCA, as one of the library's files sets it");

	job.is_unread = true;
	steer(*state, job);
	assert_string_equal(choice.left_out[VAR_NCCL_HCA], job.user.doubt);

	((struct node *)*state)->snapshot.gpu_count = 64;
	steer(*state, task);
	assert_non_null(strstr(choice.left_out[VAR_UCX_DEVICES], "could not take the list"));
}

static void ucx_keeps_ports_of_which_little_is_known_and_does_not_warn_of_them(void **state)
{
	static const struct {
		enum role role;
		enum state state;
	} kinds[] = {
		{ ROLE_VIRTUAL, STATE_ACTIVE }, { ROLE_VIRTUAL, STATE_UNREAD }, { ROLE_IWARP, STATE_ACTIVE },
		{ ROLE_IGNORED, STATE_UNREAD }, { ROLE_JUDGED, STATE_UNREAD },
	};

	add_phantom_card(*state);
	struct port *port = node_add(*state);

	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++) {
		port->role = kinds[i].role;
		port->state = kinds[i].state;
		assert_string_equal(value(*state, task, VAR_UCX_DEVICES), "mlx5_0:1,mlx5_1:1,eth0");
		assert_string_equal(chosen[VAR_UCX_WARN_INVALID], "n");
	}
	assert_string_equal(value(*state, with(task, LIST("UCX_NET_DEVICES=all")), VAR_UCX_WARN_INVALID), "unset");
	assert_string_equal(value(*state, script, VAR_UCX_WARN_INVALID), "unset");
	port->role = ROLE_IGNORED;
	node_configure(*state, "Exclude=mlx5_1");
	assert_string_equal(value(*state, task, VAR_UCX_DEVICES), "mlx5_0:1,eth0");
}

static void an_iwarp_port_is_not_enough_to_leave_a_job_with(void **state)
{
	node_add(*state)->role = ROLE_EXCLUDED;
	node_add(*state)->role = ROLE_IWARP;
	assert_string_equal(steer(*state, task), "");
}

static void ucx_gets_a_whole_list_or_none(void **state)
{
	struct node *node = *state;

	add_phantom_card(node);
	node->snapshot.omits_unjudged = true;
	assert_string_equal(steer(node, task),
			    EXCLUDE "mlx5_0:2 NCCL_IB_HCA=^=mlx5_0:2 NVSHMEM_HCA_LIST=^mlx5_0:2");
	node->snapshot.omits_unjudged = false;

	/* With eth0, these make 64 names. */
	while (node->snapshot.adapter_count < 63)
		node_add(node);
	assert_has(value(node, task, VAR_UCX_DEVICES), ",mlx5_62:1,eth0");
	node_add(node);
	assert_string_equal(steer(node, task),
			    EXCLUDE "mlx5_0:2 NCCL_IB_HCA=^=mlx5_0:2 NVSHMEM_HCA_LIST=^mlx5_0:2");
}

static void ucx_keeps_its_gpu_devices(void **state)
{
	struct node *node = *state;

	add_phantom_card(node);
	node->snapshot.gpu_count = 2;
	assert_string_equal(value(node, task, VAR_UCX_DEVICES), "mlx5_0:1,cuda0-mlx5_0:1,cuda1-mlx5_0:1,eth0");
	assert_string_equal(chosen[VAR_UCX_WARN_INVALID], "n");
	text_copy(node->snapshot.adapters[0].driver, LABEL_SIZE, "mlx4_core");
	assert_string_equal(value(node, task, VAR_UCX_DEVICES), "mlx5_0:1,eth0");

	node->snapshot.gpu_count = 8;
	for (int i = 0; i < 8; i++)
		node_add(node);
	assert_string_equal(value(node, task, VAR_UCX_DEVICES), "unset");
}

static void nccl_net_is_left_out_where_a_plugin_may_be_in_play(void **state)
{
	char *const *signs = LIST("NCCL_NET_PLUGIN=spcx", "NCCL_COLLNET_ENABLE=1", "LD_PRELOAD=/opt/libnccl-net.so",
				  "SLURM_CONTAINER=/bundle", "APPTAINER_CONTAINER=a.sif", "PYXIS_CONTAINER_IMAGE=a",
				  "SLURM_SPANK__SLURM_SPANK_OPTION_pyxis_container_image=a");
	char *const *no_signs = LIST("NCCL_NET_PLUGIN=none", "NCCL_COLLNET_ENABLE=0", "PWD=/my_container");

	node_add(*state);
	for (char *const *sign = signs; *sign; sign++)
		assert_string_equal(steer(*state, with(strict, LIST(*sign))),
				    "OMPI_MCA_btl_tcp_disable_family=4 UCX_TLS=^tcp");
	assert_string_equal(value(*state, with(strict, no_signs), VAR_NCCL_NET), "IB");
	files.site = LIST("NCCL_NET_PLUGIN=ofi");
	assert_string_equal(value(*state, strict, VAR_NCCL_NET), "unset");
}

static void a_container_gets_no_openib_list_and_no_warning_from_ucx(void **state)
{
	add_phantom_card(*state);
	assert_string_equal(
		steer(*state, with(script, LIST("SLURM_CONTAINER=/bundle"))),
		"UCX_WARN_INVALID_CONFIG=n UCX_CONFIG_DIR=/ucx UCX_WARN_UNUSED_ENV_VARS=n NCCL_CONF_FILE=/nccl");
	assert_string_equal(value(*state, with(task, LIST("SLURM_CONTAINER=/bundle")), VAR_OPENIB_EXCLUDE),
			    "unset");
	assert_string_equal(chosen[VAR_UCX_WARN_INVALID], "n");
	assert_string_equal(value(*state, with(task, LIST("MY_CONTAINER=a.sif")), VAR_OPENIB_EXCLUDE), "mlx5_0:2");
}

/* What a job with this environment is told of its GID index. */
static const char *gid_advice(struct node *node, char *const environment[], enum topic topic)
{
	static struct admission admission;
	struct steer_job job = with(task, environment);

	steer(node, job);
	admission.topics = 0;
	gid_index_advise(&record, &job, &admission);
	return admission.topics & 1U << topic ? admission.lines[topic] : "";
}

static void an_empty_gid_entry_is_told_for_the_ports_that_the_job_uses(void **state)
{
	for (int i = 0; i < 7; i++) {
		struct port *port = node_add(*state);

		port->layer = LAYER_ETHERNET;
		port->gids = (struct gid_table){ .known = 8,
						 .filled = i == 2 ? 0x33 : 0xf,
						 .addressed = i == 2 ? 0x30 : 0xc };
	}
	assert_has(gid_advice(*state, LIST("NCCL_IB_GID_INDEX=3"), TOPIC_NCCL_GID),
		   "NCCL_IB_GID_INDEX=3 names a GID entry that has no address on mlx5_2:1;");
	assert_has(gid_advice(*state, LIST("UCX_IB_GID_INDEX=5"), TOPIC_UCX_GID),
		   " on mlx5_0:1, mlx5_1:1, mlx5_3:1, mlx5_4:1 and 2 more;");
	assert_string_equal(gid_advice(*state, LIST("NCCL_IB_GID_INDEX=3", "NCCL_IB_HCA=^mlx5_2"), TOPIC_NCCL_GID),
			    "");
	assert_string_equal(
		gid_advice(*state, LIST("UCX_IB_GID_INDEX=3", "UCX_NET_DEVICES=mlx5_0:1"), TOPIC_UCX_GID), "");

	/* A link-local entry works within one network, and nothing is known of the ninth. */
	char *const *harmless = LIST("UCX_IB_GID_INDEX=1", "UCX_IB_GID_INDEX=8", "UCX_IB_GID_INDEX=auto",
				     "UCX_IB_GID_INDEX=-1", "UCX_IB_GID_INDEX=", "UCX_IB_GID_INDEX=67");

	for (; *harmless; harmless++)
		assert_string_equal(gid_advice(*state, LIST(*harmless), TOPIC_UCX_GID), "");
}

static void the_mark_has_room_for_every_variable(void **state)
{
	size_t size = 0;

	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		size += strlen(variable_table[variable].name) + strlen(":01234567,");
	assert_true(size <= MARK_SIZE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STEER_TEST(a_port_that_libraries_skip_needs_no_list),
		STEER_TEST(a_phantom_port_is_kept_from_every_library_unless_off),
		STEER_TEST(nccl_nvshmem_and_psm3_keep_a_rail_that_merely_fails),
		STEER_TEST(nvshmem_and_psm3_are_kept_off_excluded_ports_unless_the_user_maps_them),
		STEER_TEST(the_uct_btl_is_off_only_where_it_would_send_through_an_avoided_port),
		STEER_TEST(ucx_alone_is_kept_off_a_lone_mana_device),
		STEER_TEST(ucx_takes_tcp_and_not_leftover_soft_roce_when_the_rail_is_down),
		STEER_TEST(no_list_takes_the_last_port),
		STEER_TEST(no_list_names_a_device_that_it_cannot_spell_or_that_verbs_lacks),
		STEER_TEST(the_transport_follows_the_card),
		STEER_TEST(a_forced_transport_yields_to_the_user_and_the_override_file_only),
		STEER_TEST(only_a_strict_job_on_several_nodes_loses_tcp),
		STEER_TEST(lists_of_what_to_leave_out_add_up),
		STEER_TEST(any_other_choice_of_theirs_stands),
		STEER_TEST(no_exclude_list_stands_beside_an_include_list),
		STEER_TEST(a_launcher_gets_paths_and_no_list),
		STEER_TEST(a_later_step_knows_our_values_from_the_users),
		STEER_TEST(mpiruns_remote_ranks_get_the_rails_that_its_own_have),
		STEER_TEST(a_step_is_told_what_it_does_not_get_and_why),
		STEER_TEST(ucx_keeps_ports_of_which_little_is_known_and_does_not_warn_of_them),
		STEER_TEST(an_iwarp_port_is_not_enough_to_leave_a_job_with),
		STEER_TEST(ucx_gets_a_whole_list_or_none),
		STEER_TEST(ucx_keeps_its_gpu_devices),
		STEER_TEST(nccl_net_is_left_out_where_a_plugin_may_be_in_play),
		STEER_TEST(a_container_gets_no_openib_list_and_no_warning_from_ucx),
		STEER_TEST(an_empty_gid_entry_is_told_for_the_ports_that_the_job_uses),
		STEER_TEST(the_mark_has_room_for_every_variable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
