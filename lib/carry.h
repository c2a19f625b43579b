/* Moving a job to another scheduler: what must come along beside its fields, and what cannot. */
#ifndef RC_CARRY_H
#define RC_CARRY_H

#include "record/launch.h"

struct rc_carry {
	struct rc_run *run;
	const struct rc_habits *target;
	const char *script; /* the text of what the job runs, or NULL */

	/* Filled in by rc_carry_over. */
	struct rc_launch launch;
	bool from_script; /* the script has another scheduler's directives */
	struct rc_list subjects, losses;
};

/* Whether there is nothing to carry over, unless the job has a script. */
bool rc_has_only_fields(const struct rc_request *parts, size_t count);

/* Gathers the launch from the other schedulers' entries, and from the variables of the script. */
bool rc_carry_over(struct rc_carry *carry, struct rc_request *request, struct rc_error *err);

/*
 * Passes to rc_lose what stays behind, first what changes where or how often the job runs.  For a
 * writer that has no use for a launch, that is everything.
 */
void rc_name_losses(const struct rc_carry *carry, struct rc_place place, bool everything);

/* The start of a file that begins with "#!"; or NULL. */
const char *rc_peek_at_script(struct rc_arena *arena, const char *path);

/*
 * Both schedulers take a script that is not executable, but only where they make a copy of it.  For
 * such a file, the one or two words that the kernel would put before its name; otherwise none.
 */
struct rc_list rc_interpreter_for(struct rc_arena *arena, const char *path);

/* For a scheduler with fixed amounts: gives a component those of its first run, losing the rest. */
void rc_keep_first_run(struct rc_run *run, struct rc_request *part, struct rc_place place);

#endif
