/*
 * What a node tells the cluster, in its Slurm comment: its finding, why it is not drained, and its latest link
 * events. A node with nothing to tell has no note. Whatever else stands in the comment is another's, and is kept.
 */
#pragma once

#include "model/drain_state.h"
#include "model/link_event.h"
#include "model/reason.h"

#define NOTE_SIZE 1500
#define NOTE_MAX_EVENTS 12
#define NOTE_EVENT_LIFE (7 * DAY)

struct node_note {
	enum severity severity;	    /* SEVERITY_NOTE if the node is ok */
	enum withheld withheld;	    /* why a node that fails is not drained */
	char summary[SUMMARY_SIZE]; /* its worst finding, as in a drain reason; empty if it is ok */
	int64_t since;		    /* when that code was first found on that port, in Unix time */
	int64_t incomplete_before;  /* events up to this time were dropped for lack of room; 0 if none was */
	unsigned event_count;
	struct link_event events[NOTE_MAX_EVENTS]; /* oldest first */
};

enum note_status {
	NOTE_ABSENT,
	NOTE_READ,
	NOTE_UNREADABLE, /* damaged, another node's, or of a later format */
};

/* Reads a node's comment, which is untrusted and may be NULL. Unless it is read, the note is that of an ok node. */
enum note_status node_note_parse(const char *comment, const char *node, struct node_note *note);

/*
 * Writes the note, without as many of its oldest events as do not fit. The text is empty if there is nothing to
 * tell.
 */
void node_note_render(const struct node_note *note, const char *node, char text[NOTE_SIZE]);

/* Returns the comment, which may be NULL, with that text in the place of any note. The caller frees it. */
char *node_note_replace(const char *comment, const char *text);

/* The length of the summary's first two words, the code and the port, which tell one finding from another. */
size_t node_note_finding_length(const struct node_note *note);
