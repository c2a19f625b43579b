/* Reworks a request until each of its fields is one sbatch option that means just that. */
#ifndef RC_PLAN_H
#define RC_PLAN_H

#include "slurm/options.h"

#define RC_MEMORY_MODES "auto|per-cpu|per-node"
enum rc_memory_mode { RC_MEMORY_AUTO, RC_MEMORY_PER_CPU, RC_MEMORY_PER_NODE };

#define RC_GPU_MODES "auto|gres|gpus"
enum rc_gpu_mode { RC_GPU_AUTO, RC_GPU_GRES, RC_GPU_GPUS };

struct rc_style {
	enum rc_memory_mode memory;
	enum rc_gpu_mode gpu;
	bool in_script; /* where options leak forwards only */
};

struct rc_plan {
	struct rc_run *run;
	struct rc_style style;
	struct rc_place place;
	struct rc_request *parts;
	size_t count;
};

/*
 * Afterwards no component has "ram", every amount is within Slurm's range, extra.sbatch has one
 * word an option, and a text field that is RC_FALSE must be written empty so as not to be
 * inherited.  What Slurm cannot express goes to rc_lose; what it would misread is a refusal.
 */
bool rc_make_plan(struct rc_plan *plan, struct rc_error *err);

/* For a planned component: whether its extra.sbatch has the option. */
bool rc_has_extra(const struct rc_request *request, const struct rc_sbatch_option *option);

/* The steps of rc_make_plan. */
bool rc_plan_memory(const struct rc_plan *plan, struct rc_error *err);
bool rc_plan_gpus(const struct rc_plan *plan, size_t part, struct rc_error *err);
bool rc_plan_leaks(const struct rc_plan *plan, struct rc_error *err);

/* Replaces the hint with the fields that it stands for.  False if there are none. */
bool rc_spell_out_hint(struct rc_request *request);

static inline const char *rc_plan_path(const struct rc_plan *plan, size_t part, const char *name)
{
	return rc_field_path(&plan->run->arena, plan->count, part, name);
}

static inline bool rc_blame_field(const struct rc_plan *plan, size_t part, enum rc_field field,
				  struct rc_error *err)
{
	return rc_blame(err, "%s", rc_plan_path(plan, part, rc_fields[field].name));
}

#endif
