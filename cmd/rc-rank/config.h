/* HTCondor's configuration, as one of its daemons or tools would read the files. */
#ifndef CONFIG_H
#define CONFIG_H

#include "condor/macro_file.h"
#include "rc-rank/classad/classad.h"

struct config {
	struct rc_arena arena;
	struct rc_macros macros;
};

/* The subsystem is the one for which references to a macro itself are resolved. */
bool load_config(struct config *config, struct rc_run *run, struct rc_list files,
		 const char *subsystem, struct rc_error *err);
void free_config(struct config *config);

struct setting {
	const char *name;
	const char *text; /* expanded; empty if it is not defined */
	struct rc_origins origins;
	bool written;            /* in the files, rather than a default */
	const struct node *node; /* NULL if it is empty, or was only expanded */
};

bool expand_setting(struct config *config, const char *subsystem, const char *name,
		    struct setting *setting, struct rc_error *err);

/* Also parses it.  An error names the macro that holds the fault. */
bool parse_setting(struct config *config, const char *subsystem, const char *name,
		   struct setting *setting, struct rc_error *err);

/* Whether it is true, or a number other than 0.  An empty one has its default. */
bool test_setting(struct config *config, const char *subsystem, const char *name, bool *truth,
		  struct rc_error *err);

#endif
