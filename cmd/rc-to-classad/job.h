/* A request in HTCondor's terms: for each component, some like slots and what each must have. */
#ifndef JOB_H
#define JOB_H

#include "carry.h"
#include "condor/commands.h"
#include "rc-to-classad/given.h"
#include "rc-to-classad/settings.h"

/* No value may begin with these: after -append they would be part of the "=" before it. */
#define BAD_BEGINNINGS " \t\v\f@=:"

struct slots {
	int64_t count;
	int64_t tasks, cpus; /* of each; no CPUs for an expression */
	struct settings settings;
	struct settings extra; /* the last line of extra.condor for each name */
};

struct job {
	struct rc_run *run;
	struct rc_place place;
	const struct rc_time_attribute *time;
	struct rc_request *parts;
	size_t count;
	struct slots *slots; /* one for each part */
	bool parallel, held;

	/* For submit commands. */
	const char *executable; /* if they are to be a whole file */
	struct given *given;    /* NULL without --exec */
	struct rc_indices array;
	struct rc_carry carry;
	struct rc_list call; /* if the executable cannot run by itself, the words that run it */
};

/* What HTCondor cannot express goes to rc_lose; what it would misread is a refusal. */
bool plan_slots(struct job *job, struct rc_error *err);

/* The value of the last line of extra.condor that defines the name, or NULL. */
const char *extra_value(const struct job *job, size_t part, const char *name);

static inline const char *path_of(const struct job *job, size_t part, const char *name)
{
	return rc_field_path(&job->run->arena, job->count, part, name);
}

/* The text as a ClassAd string in the old syntax, where a backslash escapes only a quote. */
const char *quote_string(struct rc_arena *arena, const char *text);

/* commands.c.  The job's submit commands; with an executable, a whole submit file. */
bool make_commands(struct job *job, struct rc_list *lines, struct rc_error *err);
void add_line(const struct job *job, struct rc_list *lines, const char *command, const char *value);

/* The text with each $ that HTCondor would expand escaped; a refusal if that cannot be done. */
bool escape_macros(struct rc_arena *arena, const char *text, const char **escaped,
		   struct rc_error *err);

/* Whether condor_submit would change a value that begins or ends as this one does. */
bool needs_quotes(const char *text);

/* launch.c.  Sets the call for a script that is not executable, which HTCondor would hold. */
void plan_call(struct job *job, const char *script);

bool add_executable(const struct job *job, struct rc_list *lines, struct rc_error *err);

/* Adds the commands for another scheduler's files, arguments and mail. */
bool add_launch(const struct job *job, size_t part, struct rc_list *lines, struct rc_error *err);

/* Sets the launch's variables and an array's index, beside any environment that the job has. */
bool add_environment(const struct job *job, size_t part, struct rc_list *lines,
		     struct rc_error *err);

/* rows.c.  Adds lines that give each of so many jobs, queued together, the lines of its row. */
bool add_rows(const struct job *job, const struct rc_list *rows, size_t count,
	      struct rc_list *lines, struct rc_error *err);

/* The attributes of one component's job ad, as settings. */
bool make_ad(const struct job *job, size_t part, struct settings *ad, struct rc_error *err);

#endif
