/* Plans a request that has more than fields: a script, or another scheduler's entries. */
#include "condor/commands.h"
#include "rc-to-sbatch/launch.h"
#include "rc-to-sbatch/writer.h"
#include "record/gres.h"
#include "slurm/launch.h"
#include "slurm/words.h"

/* A command that names the script gives its arguments too. */
static void add_own_arguments(const struct writer *writer, const struct rc_request *first,
			      struct rc_carry *carry)
{
	struct rc_list words = rc_items(first, RC_ARGUMENTS);

	if (!writer->script.len || !words.len || rc_list_find(&writer->command, "/dev/stdin"))
		return;
	carry->launch.arguments = rc_plain_templates(&carry->run->arena, words);
}

/*
 * Slurm 26.05 refuses --gpus-per-node beside a --gres that it takes to name a GPU, even in another
 * component.  Such a job's GPUs go into --gres, and its script must set what sbatch would have.
 * Returns that variable, or NULL.
 */
static const char *avoid_gpus_per_node(const struct writer *writer, struct rc_plan *plan)
{
	const char *rival = NULL;
	bool has_gpus = false;
	struct rc_buf variable = { 0 };

	for (size_t part = 0; plan->style.gpu == RC_GPU_GPUS && part < plan->count; part++) {
		const struct rc_request *request = &plan->parts[part];

		rival = rival ? rival : rc_taken_for_gpu(rc_items(request, RC_GRES));
		has_gpus |= rc_has(request, RC_GPUS_PER_NODE) || rc_has_gpu_gres(request);
	}
	if (!rival || !has_gpus)
		return NULL;
	plan->style.gpu = RC_GPU_AUTO;
	if (!writer->script.len || plan->count > 1 || !rc_number(plan->parts, RC_GPUS_PER_NODE)) {
		rc_lose(plan->run, plan->place, NULL,
			GPUS_VARIABLE " will not be set, because Slurm 26.05 refuses "
				      "--gpus-per-node beside " RC_QUOTED,
			rival);
		return NULL;
	}
	rc_put(&variable, GPUS_VARIABLE "=");
	rc_put_gpu_count(&variable, plan->parts, RC_GPUS_PER_NODE);
	return rc_plain_template(&plan->run->arena, rc_buf_keep(&plan->run->arena, &variable));
}

bool plan_move(struct writer *writer, struct rc_request *request, struct rc_plan *plan,
	       struct rc_error *err)
{
	struct rc_run *run = plan->run;
	struct rc_carry carry = { run, &rc_sbatch_habits,
				  writer->only_calls_program
					  ? rc_peek_at_script(&run->arena, writer->program)
				  : writer->script.len ? writer->script.data
						       : NULL };
	struct rc_list losses = { 0 };

	if (carry.script && !strstr(carry.script, "srun") && rc_extra(plan->parts, RC_CONDOR).len &&
	    (plan->count > 1 || rc_number(plan->parts, RC_NODES) > 1))
		rc_lose(run, plan->place, "script",
			"Slurm runs it on the first node, not in every slot (start the rest with srun)");
	if (!rc_carry_over(&carry, request, err))
		return false;
	add_own_arguments(writer, plan->parts, &carry);

	const char *variable = avoid_gpus_per_node(writer, plan);
	if (variable)
		rc_list_add(&run->arena, &carry.launch.environment, variable, 0);
	writer->commands =
		spell_launch(&run->arena, &carry.launch, plan->parts, writer->script.len, &losses);
	choose_body(writer, &run->arena, &losses);
	if (!rc_make_plan(plan, err))
		return false;
	rc_name_losses(&carry, plan->place, false);
	for (size_t i = 0; i < losses.len; i++)
		rc_lose(run, plan->place, NULL, "%s", losses.items[i].text);
	return true;
}
