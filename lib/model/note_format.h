/* The text of a node's note. node_note.h has the function that writes it. */
#pragma once

#include "model/node_note.h"

#define NOTE_OPENING "[ib-check "

/* Reads a note from bracket to bracket into an empty one, which is to be cleared even on failure. */
bool note_format_read(const char *text, size_t length, const char *node, struct node_note *note);
