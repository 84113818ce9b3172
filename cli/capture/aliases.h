/*
 * Stand-ins for what identifies a node. Equal values get the same one and different values different ones. They are
 * numbered as they are met, so nothing of the original can be worked out from them.
 */
#pragma once

#include "util/text.h"

enum alias_kind {
	ALIAS_NUMBER, /* a GUID, a MAC address or a UUID */
	ALIAS_SUBNET,
	ALIAS_SERIAL,
	ALIAS_SWITCH,
	ALIAS_KIND_COUNT,
};

struct aliases {
	struct {
		char **originals;
		unsigned count;
	} of[ALIAS_KIND_COUNT];
	bool lacks_memory; /* different values may have got the same stand-in */
};

void aliases_free(struct aliases *aliases);

struct phrase aliases_serial(struct aliases *aliases, const char *serial);
struct phrase aliases_switch(struct aliases *aliases, const char *name);

/* Replaces, in place, a number's hex digits, and keeps its punctuation. A number that is all 0 or all f stays. */
void aliases_replace_number(struct aliases *aliases, char *text, size_t length);

/* Replaces, in place, each GID, GUID, MAC address and UUID in a text, also where it is part of a device's name. */
void aliases_replace_all(struct aliases *aliases, char *text, size_t length);
