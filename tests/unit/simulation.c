#include "simulation.h"

#include "util/array.h"

#define AT_ONCE 8

/* A check under way. What it has loaded is a copy, which goes stale as the others act. */
struct check {
	size_t host;
	struct node *node;
	struct drain drain;
	enum drain_request request;
	struct slurm_node self, other;
	struct node_table table;
	struct partitions partitions;
};

struct cluster cluster;
static struct check checks[AT_ONCE];
static size_t check_count;

/* The copies point into notes and comments, so those that are replaced live until the checks are over. */
static void **trash;
static size_t trash_count;

static void discard(void *memory)
{
	*ARRAY_ADD(trash, trash_count) = memory;
}

static void store_comment(size_t host, const char *text)
{
	struct slurm_node *node = &cluster.table.nodes[host];

	discard(cluster.hosts[host].comment);
	discard(node->note.findings);
	discard(node->note.events);
	discard(node->note.episodes.items);
	node->comment = cluster.hosts[host].comment = strdup(text);
	node->note_status = node_comment_read_note(node->comment, node->name, &node->note);
}

void cluster_set_comment(size_t host, const char *text)
{
	cluster.hosts[host].admins_text = text;
	store_comment(host, text);
}

void cluster_set_reason(size_t host, const char *reason)
{
	struct slurm_node *node = &cluster.table.nodes[host];

	discard(cluster.hosts[host].reason);
	node->reason = cluster.hosts[host].reason = strdup(reason ? reason : "");
	node->drained_by = !reason ? BY_NOBODY : reason_parse(reason, &node->ours) ? BY_US : BY_ADMIN;
	node->reason_time = EPOCH + cluster.now / SECOND;
}

void cluster_boot(size_t host, bool loses_disk)
{
	static unsigned boots;
	struct host *booted = &cluster.hosts[host];

	text_format(booted->booted.boot, BOOT_ID_SIZE, "boot %u", ++boots);
	booted->booted.uptime = cluster.now - 4 * MINUTE;
	booted->losses = 0;
	booted->was_seen_active &= !loses_disk;
	if (loses_disk)
		history_clear(&booted->history);
}

void cluster_start(size_t count, const char *config)
{
	char *text = strdup(config);
	struct error error;

	cluster = (struct cluster){
		.now = DAY,
		.count = count,
		.hosts = calloc(count, sizeof(struct host)),
		.table = { calloc(count, sizeof(struct slurm_node)), count, NULL },
		.members = { calloc(count, sizeof(char *)), count },
	};
	assert_int_equal(config_from_text(&cluster.config, text, strlen(text), &error), 0);
	free(text);
	for (size_t i = 0; i < count; i++) {
		char *name = cluster.members.names[i] = cluster.hosts[i].name.text;

		text_format(name, sizeof(struct phrase), "n%zu", i);
		cluster.table.nodes[i] = (struct slurm_node){ .name = name, .host = name, .reason = "" };
		cluster_set_comment(i, "");
		cluster_boot(i, false);
		cluster.hosts[i].booted.uptime = 0;
	}
	for_each_in(check, checks, AT_ONCE) {
		assert_int_equal(node_setup((void **)&check->node), 0);
		node_add(check->node)->lid = 7;
		check->table = (struct node_table){ calloc(count, sizeof(struct slurm_node)), count, NULL };
	}
}

void cluster_stop(void)
{
	for (size_t i = 0; i < cluster.count; i++) {
		history_clear(&cluster.hosts[i].history);
		node_note_clear(&cluster.table.nodes[i].note);
		free(cluster.hosts[i].comment);
		free(cluster.hosts[i].reason);
	}
	cluster_finish_checks();
	for_each_in(check, checks, AT_ONCE) {
		node_teardown((void **)&check->node);
		free(check->table.nodes);
	}
	config_free(&cluster.config);
	free(cluster.hosts);
	free(cluster.table.nodes);
	free((void *)cluster.members.names);
}

bool cluster_has_link(const struct host *host)
{
	return host->cable <= CABLE_FLAPPING && host->cable != CABLE_DEAD && !host->leaf_is_dead && !host->lacks_sm;
}

bool cluster_has_lost_fabric(const struct host *host)
{
	return host->was_seen_active && (host->cable == CABLE_DEAD || host->leaf_is_dead || host->lacks_sm);
}

/* The stages of check_run() up to the verdict, with the probe and the time of day made up. */
static void probe_and_judge(struct node *node, struct host *host, enum drain_caller caller)
{
	struct port *port = node->snapshot.ports;
	struct history *history = &host->history;
	bool is_down = host->cable == CABLE_DEAD || host->leaf_is_dead;

	node->snapshot.taken = host->booted;
	node->snapshot.taken.uptime = cluster.now - host->booted.uptime;
	port->state = is_down ? STATE_DOWN : host->lacks_sm ? STATE_INIT : STATE_ACTIVE;
	port->rate = rate_of(host->cable >= CABLE_NARROW ? 1 : 4, host->cable == CABLE_SDR ? SPEED_SDR : SPEED_NDR);
	port->counters[COUNTER_LINK_DOWNED] = host->losses;
	host->was_seen_active |= port->state == STATE_ACTIVE;
	rules_remember(history, &node->snapshot, &cluster.config);
	if (cluster.knows_switches && caller == CALLER_HEALTH && !history->adapters->ports->remote.port) {
		node->queries[0] = (struct port_query){ .answered = true, .remote.port = 1 };
		text_format(node->queries[0].remote.name, LABEL_SIZE, "leaf-%u", host->leaf);
		rules_remember_queries(history, &node->snapshot, node->queries, &cluster.config);
	}
	for_each_logged(logged, &history->log) {
		if (!logged->event.before) {
			logged->event.before = EPOCH + cluster.now / SECOND;
			logged->event.after =
				logged->event.before - (history->lifetime.now - logged->since) / SECOND;
		}
	}
	event_log_expire(&history->log, EPOCH + cluster.now / SECOND, history->lifetime.now);
	rules_judge(&node->snapshot, NULL, history, &cluster.config, &node->verdict);
}

void cluster_check(size_t host, enum drain_caller caller)
{
	struct host *checked = &cluster.hosts[host];

	for_each_in(other, checks, check_count)
		if (other->host == host)
			cluster_finish_checks();
	if (check_count == AT_ONCE)
		cluster_finish_checks();
	struct check *check = &checks[check_count++];

	probe_and_judge(check->node, checked, caller);
	check->host = host;
	check->drain = (struct drain){
		.caller = caller,
		.node = checked->name.text,
		.config = &cluster.config,
		.dice = (uint64_t)dice_below(UINT32_MAX) << 20,
		.own = {
			.snapshot = &check->node->snapshot,
			.history = &checked->history,
			.verdict = &check->node->verdict,
			.memory = history_of_node(&checked->history, checked->name.text),
			.stamp = { .version = "0.2.0", .checked = EPOCH + cluster.now / SECOND },
		},
	};
	check->request = drain_decide(&check->drain);
	if (cluster.is_away)
		check->request = DO_NOTHING;
	checked->checked_at = cluster.now;
}

static void load(struct check *check)
{
	struct drain *drain = &check->drain;

	if (check->request == DO_LOAD_NODE) {
		check->self = cluster.table.nodes[check->host];
		drain->self = &check->self;
	} else if (check->request == DO_LOAD_OTHER) {
		check->other = *node_table_find(&cluster.table, drain->other_name);
		drain->other = &check->other;
	} else if (check->request == DO_LOAD_PARTITIONS) {
		check->partitions = (struct partitions){ &cluster.members, 1, cluster.members };
		drain->partitions = &check->partitions;
	} else if (check->request == DO_LOAD_TABLE) {
		memcpy(check->table.nodes, cluster.table.nodes, cluster.count * sizeof(struct slurm_node));
		drain->table = &check->table;
		cluster.table_loads++;
	}
}

/* No update may touch what is an admin's. */
static void update(struct check *check)
{
	struct host *host = &cluster.hosts[check->host];
	const struct drain *drain = &check->drain;

	if (check->request == DO_DRAIN || check->request == DO_UNDRAIN) {
		assert_int_not_equal(cluster.table.nodes[check->host].drained_by, BY_ADMIN);
		bool is_exempt = drain->finding.endangers_fabric ||
				 (drain->finding.has_lost_fabric && cluster.config.max_drained.is_default);

		if (drain->outcome == OUTCOME_DRAINED || is_exempt)
			host->is_uncounted = is_exempt;
		cluster_set_reason(check->host, check->request == DO_DRAIN ? drain->reason : NULL);
	} else if (check->request == DO_PUBLISH) {
		char *others = node_comment_with_note(drain->comment, "");

		assert_string_equal(others, host->admins_text);
		assert_true(host->admins_text[0] != '{');
		free(others);
		store_comment(check->host, drain->comment);
	}
}

/* An admin may act at any time but between the reading of a node and its update, which Slurm cannot make one. */
static void interfere(struct check *check)
{
	if (check->request == DO_LOAD_NODE || !cluster.is_hostile)
		return;
	if (dice_one_in(150) && check->request != DO_LOAD_OTHER)
		cluster_set_reason(check->host, "ticket 4711");
	if (dice_one_in(150) && check->request != DO_LOAD_OTHER)
		cluster_set_comment(check->host, "ask bob");
}

static void carry_out(struct check *check)
{
	struct drain *drain = &check->drain;

	load(check);
	update(check);
	interfere(check);
	bool is_lost =
		cluster.is_hostile
			? check->request != DO_LOAD_NODE && check->request != DO_LOAD_OTHER && dice_one_in(400)
			: check->request == DO_DRAIN && cluster.hosts[check->host].loses_drains_answer;

	if (!is_lost) {
		check->request = drain_decide(drain);
		return;
	}

	/* The answer is lost. */
	cluster.hosts[check->host].is_uncounted |= drain->outcome == OUTCOME_DRAINED;
	drain->outcome = OUTCOME_NONE;
	check->request = DO_NOTHING;
	cluster.hosts[check->host].lost_answer_at = cluster.now;
}

void cluster_finish_checks(void)
{
	for (size_t open = 1; open > 0;) {
		open = 0;
		for_each_in(check, checks, check_count) {
			if (check->request != DO_NOTHING && dice_one_in(2))
				carry_out(check);
			open += check->request != DO_NOTHING;
		}
	}
	for_each_in(check, checks, check_count) {
		enum drain_outcome outcome = check->drain.outcome;

		if (cluster.changed && outcome >= OUTCOME_DRAINED && outcome <= OUTCOME_RETURNED)
			cluster.changed(check->host, &check->drain);
		for_each_logged(logged, &cluster.hosts[check->host].history.log)
			logged->is_new = false;
		free(check->drain.comment);
	}
	check_count = 0;
	for_each_in(memory, trash, trash_count)
		free(*memory);
	free((void *)trash);
	trash = NULL;
	trash_count = 0;
}
