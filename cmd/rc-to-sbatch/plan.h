/* Reworks a request until each of its fields is one sbatch option that means just that. */
#ifndef PLAN_H
#define PLAN_H

#include "sbatch_options.h"

#define MEMORY_MODES "auto|per-cpu|per-node"
enum memory_mode { MEMORY_AUTO, MEMORY_PER_CPU, MEMORY_PER_NODE };

#define GPU_MODES "auto|gres|gpus"
enum gpu_mode { GPU_AUTO, GPU_GRES, GPU_GPUS };

struct style {
	enum memory_mode memory;
	enum gpu_mode gpu;
	bool in_script; /* where options leak forwards only */
};

struct plan {
	struct rc_run *run;
	struct style style;
	struct rc_place place;
	struct rc_request *parts;
	size_t count;
};

/*
 * Afterwards no component has "ram", every amount is within Slurm's range, extra.sbatch has one
 * word an option, and a text field that is RC_FALSE must be written empty so as not to be
 * inherited.  What Slurm cannot express goes to rc_lose; what it would misread is a refusal.
 */
bool make_plan(struct plan *plan, struct rc_error *err);

/* For a planned component: whether its extra.sbatch has the option. */
bool has_extra(const struct rc_request *request, const struct rc_sbatch_option *option);

/* The steps of make_plan. */
bool plan_memory(const struct plan *plan, struct rc_error *err);
bool plan_gpus(const struct plan *plan, size_t part, struct rc_error *err);
bool plan_leaks(const struct plan *plan, struct rc_error *err);

static inline const char *field_path(const struct plan *plan, size_t part, const char *name)
{
	return rc_field_path(&plan->run->arena, plan->count, part, name);
}

static inline bool blame_field(const struct plan *plan, size_t part, enum rc_field field,
			       struct rc_error *err)
{
	return rc_blame(err, "%s", field_path(plan, part, rc_fields[field].name));
}

#endif
