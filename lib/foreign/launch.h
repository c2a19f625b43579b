/* How PBS, LSF, Grid Engine and Flux start a job.  An entry of "extra" is "-option[ value]". */
#ifndef RC_FOREIGN_LAUNCH_H
#define RC_FOREIGN_LAUNCH_H

#include "record/launch.h"

#define RC_PBS_KEY "pbs" /* Torque's too */
#define RC_LSF_KEY "lsf"
#define RC_SGE_KEY "sge"
#define RC_FLUX_KEY "flux"

extern const struct rc_habits rc_pbs_habits, rc_lsf_habits, rc_sge_habits, rc_flux_habits;

bool rc_foreign_check_extra(struct rc_arena *arena, struct rc_list entries, struct rc_error *err);

#endif
