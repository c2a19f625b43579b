#include "schedulers.h"

#include "condor/commands.h"
#include "slurm/options.h"

const struct rc_scheduler rc_schedulers[] = {
	{ RC_SBATCH, rc_sbatch_check_extra },
	{ RC_CONDOR, rc_submit_check_extra },
	{ NULL },
};

_Static_assert(RC_LENGTH(rc_schedulers) - 1 <= RC_MAX_SCHEDULERS, "a request has room for each");
