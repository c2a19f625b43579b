/* How HTCondor starts a job. */
#ifndef RC_SUBMIT_LAUNCH_H
#define RC_SUBMIT_LAUNCH_H

#include "record/launch.h"

extern const struct rc_habits rc_submit_habits;

/* The commands for a launch's paths, and then these two; each with its other names, "a|b". */
enum { RC_ARGUMENTS_COMMAND = RC_PATH_COUNT, RC_ENVIRONMENT_COMMAND, RC_LAUNCH_COMMANDS };
extern const char *const rc_launch_commands[RC_LAUNCH_COMMANDS];

/* The facts that HTCondor fills in at the match. */
extern const struct rc_spelling rc_match_macros[];

/* The words of "arguments", or the entries of "environment", in the old syntax or the new. */
struct rc_list rc_submit_words(struct rc_arena *arena, const char *value, bool is_environment);

#endif
