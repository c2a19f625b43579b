/* The options of sbatch, as of Slurm 26.05, and how a list of words divides into them. */
#ifndef RC_SBATCH_OPTIONS_H
#define RC_SBATCH_OPTIONS_H

#include "record/request.h"

#define RC_SBATCH "sbatch" /* its key in a request's extra */

/* The largest values that Slurm stores without wrapping or taking them for "unset". */
#define RC_SBATCH_MAX_16 INT64_C(65533)
#define RC_SBATCH_MAX_INT INT64_C(2147483646)
#define RC_SBATCH_MAX_NODES INT64_C(2147483647)
#define RC_SBATCH_MAX_MINUTES INT64_C(35791393)
#define RC_SBATCH_MAX_TMP_MIB INT64_C(4294967293)

enum rc_sbatch_trait {
	RC_NO_VALUE = 1 << 0,
	RC_MAYBE_VALUE = 1 << 1, /* only as --name=value */
	RC_CARRIED = 1 << 2,     /* a later component inherits it */
	RC_BLANKABLE = 1 << 3,   /* an empty value undoes it */
	RC_JOB_WIDE = 1 << 4,    /* means the same on any component */
	RC_FIRST_ONLY = 1 << 5,  /* concerns the script, which the first component runs */
	RC_NOT_IN_SCRIPT = 1 << 6,
	RC_ADDS_UP = 1 << 7,    /* a repeat does not replace it */
	RC_OWN_SYNTAX = 1 << 8, /* not just a field's value, or not the way that we write it */
	RC_RECENT = 1 << 9,     /* newer than Slurm 24.11, where it could be a plug-in's */
};

struct rc_sbatch_option {
	const char *name;
	char letter;
	enum rc_field field; /* RC_NO_FIELD for those that go to extra */
	unsigned traits;
	const char *variable;
	int64_t max; /* in sbatch's unit; 0 for no limit */
};

/* Ends with a NULL name.  The options that have a field come first, in the order of output. */
extern const struct rc_sbatch_option rc_sbatch_options[];

/* By exact name, which must exist. */
const struct rc_sbatch_option *rc_sbatch_option(const char *name);

/* The first option that sets the field, or NULL. */
const struct rc_sbatch_option *rc_sbatch_option_for(enum rc_field field);

struct rc_sbatch_arg {
	const struct rc_sbatch_option *option; /* NULL if Slurm has none such: a plug-in's */
	const char *word;                      /* as it was written */
	const char *value; /* or NULL; for a plug-in's, only from the next word */
	struct rc_place place;
};

struct rc_sbatch_cursor {
	struct rc_list words; /* each numbered with its line */
	const char *file;
	size_t next;
	const char *letters; /* the rest of a word such as -Hn4 */
	/* Says that a word after an unknown option is not its value.  May be NULL. */
	bool (*is_operand)(const char *word, void *data);
	void *data;
};

/* Whether an option stands next.  Skips "--", after which none does. */
bool rc_sbatch_more(struct rc_sbatch_cursor *cursor);

/* Takes the next option and its value, as getopt_long would. */
bool rc_sbatch_next(struct rc_sbatch_cursor *cursor, struct rc_sbatch_arg *arg,
		    struct rc_error *err);

/* The argument as one word: --name or --name=value. */
const char *rc_sbatch_spell(struct rc_arena *arena, const struct rc_sbatch_arg *arg);

/* Checks that the words are whole options, and that none sets what a field holds. */
bool rc_sbatch_check_extra(struct rc_arena *arena, struct rc_list words, struct rc_error *err);

/* Whether sbatch refuses the field's option beside --ntasks-per-gpu. */
bool rc_rivals_tasks_per_gpu(enum rc_field field);

#endif
