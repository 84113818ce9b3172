/* The note's place in a node's Slurm Comment. Whatever else stands there is another's, and is kept. */
#pragma once

#include "model/node_note.h"

enum note_status {
	NOTE_ABSENT,
	NOTE_READ,
	NOTE_UNREADABLE, /* damaged, another node's, or of a later format */
	NOTE_NO_PLACE,	 /* the Comment is another program's JSON, which a note would spoil */
};

/* Reads a node's Comment, which is untrusted. Unless it is read, the note is left empty. */
enum note_status node_comment_read_note(const char *comment, const char *node, struct node_note *note);

/* Returns the Comment with that text, which may be empty, in the place of any note. The caller frees it. */
char *node_comment_with_note(const char *comment, const char *text);
