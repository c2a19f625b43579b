/* HTCondor's configuration, as one of its daemons or tools would read the files. */
#ifndef CONFIG_H
#define CONFIG_H

#include "condor/macro_file.h"
#include "rc-rank/classad/classad.h"

#define STOCK_PRE_JOB_RANK                                                                         \
	"(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory"
#define STOCK_POST_JOB_RANK                                                                        \
	"(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) - SlotID - 1.0e10*(Offline=?=True))"
#define STOCK_PREEMPTION_RANK                                                                      \
	"(RemoteUserPrio * 1000000) - ifThenElse(isUndefined(TotalJobRuntime), 0, TotalJobRuntime)"

struct config {
	struct rc_arena arena;
	struct rc_macros macros;
	const char *sought; /* a setting that is wanted for its own sake, or NULL */
	const char *gap;    /* why some of the configuration is missing, or NULL */
};

/*
 * Reads each file or folder, and after it what it names in LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE.
 * The subsystem is the one for which references to a macro itself are resolved.
 */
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

/* config_files.c: that part of load_config. */
bool read_config_files(struct config *config, struct rc_run *run, struct rc_list names,
		       struct rc_error *err);

/* config_templates.c: the line "use CATEGORY : NAMES". */
bool use_templates(struct config *config, struct rc_macro_reader *reader, const char *category,
		   const char *names, struct rc_place place, struct rc_error *err);

#endif
