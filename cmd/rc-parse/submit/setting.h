/* Single definitions of a submit file, for values.c, extra.c and retries.c. */
#ifndef SUBMIT_SETTING_H
#define SUBMIT_SETTING_H

#include "rc-parse/submit/submit.h"

/* A definition, expanded for the job at hand. */
struct setting {
	struct submit_job *job;
	const struct rc_macro *macro;
	const char *text;
	bool forced;  /* as +Attribute, which is always an expression */
	bool unknown; /* it still holds a macro */
};

/* The text is empty if the macro is NULL. */
bool look_up(struct submit_job *job, const struct rc_macro *macro, struct setting *setting,
	     struct rc_error *err);

/* The macro itself or, if it picks a value for each job as rc-to-classad does, that one or NULL. */
const struct rc_macro *own_definition(struct submit_job *job, const struct rc_macro *macro);

/* *amount is left alone if the expression is no constant number. */
bool read_expression(const struct setting *setting, int64_t unit, int64_t *amount,
		     struct rc_error *err);

void add_count(struct submit_job *job, enum rc_field field, const char *name, int64_t count);
void warn_once(const struct setting *setting, const char *format, ...) RC_PRINTF(2, 3);
bool blame_macro(const struct rc_macro *macro, struct rc_error *err);

/* Adds to extra.condor.  The positions of a job's lines must rise. */
void keep_line(struct submit_job *job, const char *name, const char *value, size_t position);

/* Sets retry_ram and retry_disk.  It may keep lines, so it comes after read_remaining. */
bool read_retries(struct submit_job *job, struct rc_error *err);

/* size = decimal [unit] ["," retries].  *bytes stays negative if the text is no size. */
bool read_size(const struct setting *setting, int64_t unit, int64_t *bytes, struct rc_error *err);

/* The definition that counts for a command, or NULL. */
const struct rc_macro *definition_of(struct submit_job *job,
				     const struct rc_submit_command *command);

/* Reads what is left once the fields are set. */
bool read_remaining(struct submit_job *job, struct rc_error *err);

#endif
