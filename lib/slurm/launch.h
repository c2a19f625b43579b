/* How Slurm starts a job. */
#ifndef RC_SBATCH_LAUNCH_H
#define RC_SBATCH_LAUNCH_H

#include "record/launch.h"

extern const struct rc_habits rc_sbatch_habits;

/* The options for each path, the letters after "%" in their values, and the words for mail. */
extern const char *const rc_sbatch_paths[RC_PATH_COUNT];
extern const struct rc_spelling rc_sbatch_patterns[];
#define RC_SBATCH_MAIL "BEGIN|END|FAIL" /* in the order of rc_mail */

#endif
