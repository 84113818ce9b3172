/* Which files Lmod or Environment Modules may load for a name. Where they could choose, it gives every choice. */
#pragma once

#include "settings/user_file.h"

struct modulefiles {
	struct strings folders; /* patterns, as in MODULEPATH */
	char *rc;		/* the text of the rc files seen so far, which set defaults and aliases */
	struct error *error;	/* names the file being read */
};

/* Starts with the job's MODULEPATH and with the site's default one, which a script gets from the profile. */
void modulefiles_open(struct modulefiles *modules, char *const environment[], struct error *error);
void modulefiles_close(struct modulefiles *modules);

/* Adds folders, with colons between them, to MODULEPATH. */
void modulefiles_use(struct modulefiles *modules, const char *folders);

/* Adds the files for a name, which may be a pattern. Returns false if there is none, or if the name is an alias. */
bool modulefiles_find(struct modulefiles *modules, const char *name, struct strings *files);
