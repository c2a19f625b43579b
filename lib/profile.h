/*
 * The site profile of rc-profile(5): what must be the same in several commands.  To add a setting,
 * give it a member here and a row in profile.c.  A row called "a.b" is the key b of the object a,
 * which is the place for what only one scheduler needs, such as the unit of its bare numbers.
 */
#ifndef RC_PROFILE_H
#define RC_PROFILE_H

#include "condor/commands.h"
#include "slurm/plan.h"

enum rc_site_file { RC_CLUSTER_FILE, RC_POOL_FILE, RC_POLICY_FILE, RC_SITE_FILE_COUNT };

#define RC_WRAPPER_MODES "enforce|trial|off"
enum rc_wrapper_mode { RC_ENFORCE, RC_TRIAL, RC_OFF };

#define RC_PLUGIN_HABITS "mend|check"
enum rc_plugin_habit { RC_PLUGINS_MEND, RC_PLUGINS_CHECK };

/* What an amount of another scheduler's counts for.  Grid Engine books a job's on one host. */
#define RC_LSF_SCOPES "unknown|task|host|job"
#define RC_SGE_SCOPES "unknown|slot|host|job"
enum rc_site_scope { RC_UNKNOWN_SCOPE, RC_EACH_SLOT, RC_EACH_HOST, RC_WHOLE_JOB };

/* What is not stated is zero, which for a choice is its first alternative. */
struct rc_profile {
	const char *path; /* of the profile itself, or NULL */
	const char *files[RC_SITE_FILE_COUNT];
	int memory, gpu; /* enum rc_memory_mode and rc_gpu_mode */
	int64_t reserve_bytes;
	struct rc_time_attribute time;
	struct {
		int mode, plugins; /* enum rc_wrapper_mode and rc_plugin_habit */
		int64_t timeout_seconds;
		const char *check, *log;
	} wrappers;
	struct {
		int unit, scope; /* a power of 1024; enum rc_site_scope */
	} lsf;
	struct {
		const char *memory, *gpu; /* names of resources: "a|b" */
		int memory_scope, gpu_scope;
		struct rc_list environments; /* name=allocation rule */
	} sge;
};

/* Reports an error, and stops the run, if there is a profile that is not sound. */
struct rc_profile rc_load_profile(struct rc_run *run);

/* Where the site keeps a file: as its variable says, or else the profile, or else the default. */
const char *rc_site_path(const struct rc_profile *profile, enum rc_site_file file);

/* The same, or NULL if that is the default and nothing is there. */
const char *rc_site_file(const struct rc_profile *profile, enum rc_site_file file);

/*
 * For a command that reads such a file from its operands or stdin: the operands, or else the site's
 * file if stdin is a terminal or --profile was given.  Of a pool, that is the slots' ads.
 */
struct rc_list rc_or_site_file(struct rc_run *run, struct rc_list operands, enum rc_site_file file);

/* The slots' ads lie beside a pool's record: pool.ads beside pool.json. */
const char *rc_slots_beside(struct rc_arena *arena, const char *record);

/* An option counts over the profile.  One that is not given is negative. */
static inline int rc_chosen(int option, int setting)
{
	return option < 0 ? setting : option;
}

#endif
