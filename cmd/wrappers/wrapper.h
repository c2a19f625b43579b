/*
 * What the wrappers share.  Each puts a job through the installed filters, and then becomes the
 * real command.  Whatever goes wrong with a check is logged, and the job goes on as if it had
 * passed.
 */
#ifndef WRAPPER_H
#define WRAPPER_H

#include "filter/exec.h"
#include "profile.h"

struct wrapper {
	const char *name;    /* of the command, in which it speaks */
	const char *real;    /* the path of the real one; NULL in the hook */
	struct rc_list args; /* the user's */
	const char *user;    /* whose job it is, if not the caller's */
	const char *asked;   /* the user's request, once the site's rules have changed it */
	struct rc_profile site;
	struct rc_run run;
	struct rc_arena *arena; /* lasts to the end */
	int64_t deadline_ms;
	struct rc_buf input;  /* what was on stdin, if that is the job */
	struct rc_list files; /* numbered with the descriptors that were lent */
	struct rc_list unset; /* variables that the filters must not see */
};

/* wrapper.c.  Calls check, and then the real command unless check has. */
_Noreturn void wrap(const char *name, int argc, char *argv[], void (*check)(struct wrapper *));

/* For the hook, which has no real command.  False if the checks are off. */
bool begin(struct wrapper *w, const char *name, char *args[]);

void renew_deadline(struct wrapper *w);
void add(struct wrapper *w, struct rc_list *words, const char *word);
void add_all(struct wrapper *w, struct rc_list *words, struct rc_list more);

/* Keeps the variables that begin so from the commands that are asked. */
void hide_variables(struct wrapper *w, const char *prefix);

/* One of our commands with the words of a line, which has no quotes. */
struct rc_list ours(struct wrapper *w, const char *line);

/* Starts a command.  The input may be NULL. */
struct rc_question pose(struct wrapper *w, struct rc_list command, const char *input);

/* Waits for it.  False, after logging why, if it is late or exits with a worse status. */
bool hear(struct wrapper *w, struct rc_question question, enum rc_status worst,
	  struct rc_answer *answer);

/* Both in one: its output, or NULL unless it exits with 0. */
const char *output_of(struct wrapper *w, struct rc_list command, const char *input);

/* The path of a file with this text, for commands that are asked from now on. */
const char *lend(struct wrapper *w, const char *text);

/* Calls use on each record of a filter's output.  False if that is not JSON. */
bool each_record(struct wrapper *w, const char *text, rc_json_fn *use, void *data);
const char *json_of(struct wrapper *w, jv value);

/* real.c.  The next command of that name along PATH, or NULL. */
const char *find_real(struct rc_arena *arena, const char *name);
bool read_file(const char *path, struct rc_buf *text);
bool have_same_content(const char *path, const char *other);

_Noreturn void submit(struct wrapper *w, struct rc_list args);

/* Runs the real command, and returns the status to exit with.  Its output is caught, if asked. */
int submit_and_wait(struct wrapper *w, struct rc_list args, struct rc_buf *output);

/* tell.c.  A line for the user. */
void say(struct wrapper *w, const char *format, ...) RC_PRINTF(2, 3);

/* A line for the admin: "DEED a job of USER: REASON". */
void record(struct wrapper *w, const char *deed, const char *reason);

/* Records the deed.  False in a trial, where it must not be done. */
bool may(struct wrapper *w, const char *deed, const char *reason);

/* Does not return, except in a trial.  The advice may be NULL. */
void refuse(struct wrapper *w, struct rc_list reasons, const char *advice);

/* RC_HOLD_MARK and the reason, short, and with nothing that a scheduler's syntax would act on. */
const char *hold_note(struct wrapper *w, const char *reason);

const char *joined(struct wrapper *w, struct rc_list texts, const char *separator);

/* job.c.  The file that arguments name, as rc-parse --locate has it. */
struct operand {
	size_t words;     /* of the command's own, with the file */
	const char *path; /* "-" for stdin, and "" for none */
};

bool locate(struct wrapper *w, const char *format, struct rc_list args, struct operand *file);

/*
 * If the path stands for a pipe, puts a file with the same text in its place.  False if it cannot.
 */
bool make_rereadable(struct wrapper *w, const char *path);

/* The requests that arguments make, as lines of JSON; or NULL. */
const char *requests_of(struct wrapper *w, const char *format, struct rc_list args);

/* site.c.  The policy's filter runs from the first call on, beside whatever is asked meanwhile. */
struct site_rules {
	const char *requests, *policy;
	const char *cluster; /* the Slurm cluster's record, or NULL */
	struct rc_question question;
};

struct site_rules begin_site_rules(struct wrapper *w, const char *requests, const char *cluster);

struct ruling {
	const char *hold;    /* a reason to hold the job, or NULL */
	const char *changed; /* the requests as the rules want them, or NULL if they are so */
	bool check_changed;  /* some change is not the policy's */
};

/* Applies the policy, and then the site's own check to what the policy leaves. */
struct ruling apply_site_rules(struct wrapper *w, struct site_rules rules);

#endif
