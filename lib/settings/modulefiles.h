/* Which files Lmod or Environment Modules may load for a name. Where they could choose, it gives every choice. */
#pragma once

#include "settings/user_file.h"

struct modulefiles {
	struct strings folders; /* patterns, as in MODULEPATH */
	char *rc;		/* the text of the rc files seen so far, which set defaults and aliases */
	struct error *error;	/* names the file being read */
};

/* Starts with the job's MODULEPATH, and with the one that a script gets if it sets the module command up anew. */
void modulefiles_open(struct modulefiles *modules, char *const environment[], struct error *error);
void modulefiles_close(struct modulefiles *modules);

void modulefiles_use(struct modulefiles *modules, const char *folder);

/* Adds the files for a name, which may be a pattern. */
void modulefiles_find(struct modulefiles *modules, const char *name, struct strings *files);
