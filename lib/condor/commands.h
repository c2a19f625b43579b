/* What the reader and the writer of HTCondor submit files must agree on. */
#ifndef RC_SUBMIT_COMMANDS_H
#define RC_SUBMIT_COMMANDS_H

#include "record/request.h"

#define RC_CONDOR "condor" /* its key in a request's extra */

/* A command that stands for a field.  The table ends with a NULL name. */
extern const struct rc_submit_command {
	const char *name;
	const char *alias;     /* another name for it, which counts if the first is not defined */
	const char *attribute; /* that it sets; "+Attribute" overrides it */
	enum rc_field field;
	int64_t unit; /* of a bare number; 0 if it is no amount */
} rc_submit_commands[];

const struct rc_submit_command *rc_submit_command_for(enum rc_field field);

/* The row that a command, its alias or MY.Attribute belongs to, in any case; or NULL. */
const struct rc_submit_command *rc_submit_command(const char *name);

/* gpu_type as a require_gpus clause: each of its words is a word of the device's name. */
#define RC_GPU_TYPE_BEFORE "stringListISubsetMatch("
#define RC_GPU_TYPE_AFTER ", DeviceName, \" -_\")"

/* The macro that holds an array's index, and the environment that is no more than that. */
#define RC_INDEX_MACRO "SLURM_ARRAY_TASK_ID"
#define RC_INDEX_ENVIRONMENT "\"" RC_INDEX_MACRO "=$INT(" RC_INDEX_MACRO ")\""

/* Whether the line, "name = value", can change which slots a job matches. */
bool rc_bears_on_matchmaking(const char *line);

/* The length of the ClassAd attribute name that begins the text. */
size_t rc_attribute_length(const char *text);

/* Whether it can be a concurrency limit: name ["." name]. */
bool rc_is_limit_name(const char *text);

/* Splits "name = value", giving "+Name" as "MY.Name".  False if the line has another form. */
bool rc_submit_split(struct rc_arena *arena, const char *line, const char **name,
		     const char **value);

/* Checks that each line is one "name = value", and that none sets what a field holds. */
bool rc_submit_check_extra(struct rc_arena *arena, struct rc_list lines, struct rc_error *err);

/* Checks that job_lines has such lines, and an entry for each of so many jobs or none. */
bool rc_submit_check_job_lines(struct rc_arena *arena, const struct rc_request *request,
			       int64_t jobs, struct rc_error *err);

/* A site's own attribute for the run time, as given to --time-attribute: NAME[:s|m|h]. */
struct rc_time_attribute {
	char name[80]; /* with "MY." before it; empty if there is none */
	int64_t unit_seconds;
};

bool rc_parse_time_attribute(const char *text, struct rc_time_attribute *attribute,
			     struct rc_error *err);

#endif
