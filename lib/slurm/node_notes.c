#include "slurm/node_notes.h"

#include <stdlib.h>
#include <string.h>

#include "slurm/compat.h"
#include "slurm/nodes.h"

static const struct node_note no_note = { .severity = SEVERITY_NOTE };

static char *copy_clean(const char *text)
{
	char clean[1024];

	text_clean(clean, sizeof(clean), text ? text : "");
	return strdup(clean);
}

static bool read_note(const node_info_t *info, struct noted_node *node)
{
	struct node_note note, *kept;

	node->note_status = node_note_parse(info->comment, info->name, &note);
	if (node->note_status != NOTE_READ)
		return true;
	if (!(kept = malloc(sizeof(note))))
		return false;
	*kept = note;
	node->note = kept;
	return true;
}

static bool read_node(const node_info_t *info, struct noted_node *node)
{
	uint32_t state = info->node_state, base = state & NODE_STATE_BASE;

	nodes_read_state(info, &node->state);
	node->drained = node->state.drained_by != BY_NOBODY;
	node->down = node->state.busy || node->state.powered_down;
	node->silent = state & NODE_STATE_NO_RESPOND && !node->state.powered_down;
	node->has_jobs = base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED || state & NODE_STATE_COMPLETING;
	node->name = copy_clean(info->name);
	node->host = copy_clean(info->node_hostname ? info->node_hostname : info->name);

	/* Some releases keep the old reason for a while after a resume. */
	node->reason = copy_clean(node->drained || node->state.busy ? info->reason : NULL);
	node->reason_time = info->reason_time;
	node->note = &no_note;
	return node->name && node->host && node->reason && read_note(info, node);
}

static int compare_names(const void *one, const void *other)
{
	return strverscmp(((const struct noted_node *)one)->name, ((const struct noted_node *)other)->name);
}

static int read_and_free(node_info_msg_t *all, struct node_notes *notes, struct error *error)
{
	notes->nodes = calloc(all->record_count + 1, sizeof(*notes->nodes));
	bool whole = notes->nodes;

	for (uint32_t i = 0; whole && i < all->record_count; i++)
		if (all->node_array[i].name)
			whole = read_node(&all->node_array[i], &notes->nodes[notes->count++]);
	slurm_free_node_info_msg(all);
	if (!whole)
		return error_set(error, "out of memory");
	qsort(notes->nodes, notes->count, sizeof(*notes->nodes), compare_names);
	return 0;
}

int node_notes_load(struct node_notes *notes, struct error *error)
{
	node_info_msg_t *all;

	*notes = (struct node_notes){ 0 };
	if (compat_result(slurm_load_node(0, &all, SHOW_ALL), "load the nodes", error) < 0)
		return errno == ESLURM_ACCESS_DENIED
			       ? error_set(error, "Slurm shows nodes only to operators (PrivateData=nodes)")
			       : -1;
	return read_and_free(all, notes, error);
}

int node_notes_load_one(const char *node, struct node_notes *notes, struct error *error)
{
	node_info_msg_t *one;

	*notes = (struct node_notes){ 0 };
	if (compat_result(slurm_load_node_single(&one, (char *)node, SHOW_ALL), "load a node", error) < 0)
		return -1;
	return read_and_free(one, notes, error);
}

const struct noted_node *node_notes_reload(struct node_notes *notes, const char *node, struct error *error)
{
	node_notes_free(notes);
	if (node_notes_load(notes, error) < 0)
		return NULL;
	const struct noted_node *self = node_notes_find(notes, node);

	if (!self)
		error_set(error, "the controller knows no node \"%s\"", node);
	return self;
}

void node_notes_free(struct node_notes *notes)
{
	for (size_t i = 0; i < notes->count; i++) {
		free(notes->nodes[i].name);
		free(notes->nodes[i].host);
		free(notes->nodes[i].reason);
		if (notes->nodes[i].note != &no_note)
			free((void *)notes->nodes[i].note);
	}
	free(notes->nodes);
	*notes = (struct node_notes){ 0 };
}

const struct noted_node *node_notes_find(const struct node_notes *notes, const char *name)
{
	struct noted_node wanted = { .name = (char *)name };

	return notes->count == 0 ? NULL
				 : bsearch(&wanted, notes->nodes, notes->count, sizeof(wanted), compare_names);
}
