/*
 * What a node tells the cluster, in its Slurm Comment: its stamp, its findings, why it is not drained, and its
 * week's episodes and link events.
 */
#pragma once

#include "model/drain_memory.h"
#include "model/link_event.h"

#define NOTE_OPENING "[ib-check "
#define NOTE_SIZE 3000

/* A node renews its stamp once a day, at a time of its own. */
#define STAMP_LIFE (DAY + 2 * HOUR)

enum action {
	ACTION_UNTOLD, /* by a release before 0.3.0, whose stamp says nothing of its config */
	ACTION_DRAIN,
	ACTION_OBSERVE,
	ACTION_COUNT,
};

extern const char *const node_note_actions[ACTION_COUNT];

/* Shows that the node is being checked, and under which config. */
struct stamp {
	char version[24];
	int64_t checked; /* in Unix time; 0 in a note of release 0.1.0, which has no stamp */
	bool has_bad_config;
	int64_t first; /* when the node first stamped this note, in Unix time */
	enum action action;
	uint32_t config;      /* the sum of the config file that it read */
	int64_t resume_after; /* in seconds */
};

/* All zero is an empty one. */
struct node_note {
	struct stamp stamp;
	enum why_in_service why_in_service; /* why a node that fails is not drained */
	bool is_cut_off;		    /* as in the record */
	size_t finding_count, event_count;
	struct node_finding *findings; /* the worst first */
	unsigned omitted_findings;     /* for lack of room */
	struct link_event *events;     /* oldest first */
	int64_t incomplete_before;     /* events up to this time may be missing, for lack of room; 0 if none is */
	struct episodes episodes;
	int64_t returns_at; /* when its drain is to be lifted if it stays sound, in Unix time; or 0 */
};

/* Reads a note from bracket to bracket into an empty one, which is to be cleared even on failure. */
bool node_note_read(const char *text, size_t length, const char *node, struct node_note *note);

/* Frees its contents, and leaves it empty. */
void node_note_clear(struct node_note *note);

/* Writes the note. If it is too long, the oldest episodes and events are left out, and link losses last. */
void node_note_render(const struct node_note *note, const char *node, char text[NOTE_SIZE]);

/* The severity of its worst finding; at least SEVERITY_INFO. */
enum severity node_note_severity(const struct node_note *note);

/* That of its worst finding with the code; SEVERITY_OFF if it has none. */
enum severity node_note_severity_of(const struct node_note *note, enum code code);

/* Whether the node has been checked lately. */
bool node_note_is_fresh(const struct node_note *note, int64_t unix_time);
