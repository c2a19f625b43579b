#include "schedulers.h"

#include "condor/commands.h"
#include "foreign/launch.h"
#include "slurm/options.h"

const struct rc_scheduler rc_schedulers[] = {
	{ RC_SBATCH, rc_sbatch_check_extra },
	{ RC_CONDOR, rc_submit_check_extra },
	{ RC_PBS_KEY, rc_foreign_check_extra },
	{ RC_LSF_KEY, rc_foreign_check_extra },
	{ RC_SGE_KEY, rc_foreign_check_extra },
	{ RC_FLUX_KEY, rc_foreign_check_extra },
	{ NULL },
};

_Static_assert(RC_LENGTH(rc_schedulers) - 1 <= RC_MAX_SCHEDULERS, "a request has room for each");
