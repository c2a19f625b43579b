/*
 * How a job is started, in no scheduler's words: its files, arguments, environment and mail.  A
 * request holds these in "extra".  The scheduler that they come from describes them as a launch,
 * and the writer for another one spells that in its own way.
 */
#ifndef RC_LAUNCH_H
#define RC_LAUNCH_H

#include "record/array.h"

/*
 * A template is text with facts in it, which are known only once the job is queued or runs.  A
 * fact is the byte 1, the number of digits to pad it to if any, and its letter.
 */
#define RC_JOB_NUMBER "\1J"   /* its own, for each job of an array */
#define RC_ARRAY_NUMBER "\1A" /* shared by those */
#define RC_INDEX "\1i"
#define RC_FIRST_INDEX "\1f"
#define RC_LAST_INDEX "\1l"
#define RC_JOB_COUNT "\1k"
#define RC_JOB_NAME "\1x"
#define RC_TASK_CPUS "\1c"
#define RC_NODE_CPUS "\1C"
#define RC_JOB_CPUS "\1T"
#define RC_NODE_MIB "\1m"
#define RC_TASK_COUNT "\1t"
#define RC_NODE_COUNT "\1N"
#define RC_HOST "\1h"
#define RC_HOST_FILE "\1H" /* with a line for each task; only Slurm can make it */
#define RC_USER "\1u"
#define RC_SUBMIT_FOLDER "\1d"
#define RC_SCRATCH_FOLDER "\1s"

/* for (struct rc_piece piece = { .rest = template }; rc_next_piece(arena, &piece);) ... */
struct rc_piece {
	const char *rest;
	const char *text; /* plain text, or one of the facts above */
	bool is_fact;
	int width;
};

bool rc_next_piece(struct rc_arena *arena, struct rc_piece *piece);

/* Append to a template. */
void rc_put_plain(struct rc_buf *template, const char *text, size_t len);
void rc_put_fact(struct rc_buf *template, const char *fact, int width);

/* Text as a template without facts. */
const char *rc_plain_template(struct rc_arena *arena, const char *text);
struct rc_list rc_plain_templates(struct rc_arena *arena, struct rc_list texts);

/* A name for a template.  A table of these ends with a NULL name. */
struct rc_spelling {
	const char *name, *value;
	bool always; /* of a variable: the programs that a script calls may well read it */
};

/* The first name for the value, or NULL. */
const char *rc_spelling_of(const struct rc_spelling *table, const char *value);

enum rc_path { RC_FOLDER, RC_STDIN, RC_STDOUT, RC_STDERR, RC_PATH_COUNT };
enum rc_mail { RC_ON_BEGIN = 1, RC_ON_END = 2, RC_ON_FAILURE = 4, RC_ON_OTHER = 8 };

/* What is NULL or empty is left to the scheduler. */
struct rc_launch {
	const char *paths[RC_PATH_COUNT]; /* templates */
	struct rc_list arguments;         /* templates */
	struct rc_list environment;       /* NAME=template */
	struct rc_list variables;         /* the same, of those that the old scheduler would set */
	const char *inherited;            /* of the user's environment: "", "*" or "A,B" */
	const char *mail_user;
	unsigned mail;
	bool appends;                     /* to the files of output */
	bool runs_at_home, files_at_home; /* and not where it was submitted */

	/* What the old scheduler does unasked, for a writer that makes the whole job. */
	const char *usual_output;
	bool usually_inherits;

	/* NULL, or for each job of the array what no template can say. */
	struct rc_launch *each;

	/* The entries of "extra", each numbered RC_CARRIED_OVER or with the effect of its loss. */
	struct rc_list entries;
};

enum { RC_CARRIED_OVER = -1 };

/* What a scheduler's jobs are used to.  A further scheduler is one of these in carry.c. */
struct rc_habits {
	const char *key;       /* in "extra", or NULL */
	const char *directive; /* that marks a script as its own, or NULL */
	/* Adds to the launch what the request's entries say.  NULL without a key. */
	void (*describe)(struct rc_arena *arena, const struct rc_request *request,
			 const struct rc_indices *array, struct rc_launch *launch);
	const struct rc_spelling *variables;
	const char *prefix;   /* of all variables that only it sets */
	const char *commands; /* that work only under it: "a|b" */
	/* Or NULL.  In place of a directive; then no other script is searched for the variables. */
	bool (*claims)(const char *script);
};

#endif
