/* A request in HTCondor's terms: for each component, some like slots and what each must have. */
#ifndef JOB_H
#define JOB_H

#include "condor/commands.h"
#include "rc-to-classad/settings.h"

/* No value may begin with these: after -append they would be part of the "=" before it. */
#define BAD_BEGINNINGS " \t\v\f@=:"

struct slots {
	int64_t count;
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

/* The job's submit commands; with an executable, a whole submit file. */
bool make_commands(const struct job *job, const char *executable, struct rc_list *lines,
		   struct rc_error *err);

/* Adds the lines that queue an array's jobs, each with its index in the environment. */
bool queue_array(const struct job *job, struct rc_list *lines, struct rc_error *err);

/* The attributes of one component's job ad, as settings. */
bool make_ad(const struct job *job, size_t part, struct settings *ad, struct rc_error *err);

#endif
