/* A partition's default memory and CPUs for GPUs, and its bounds on memory. */
#include "rc-check-hetjob/job/findings.h"

static const char *setting(const struct job *job, const char *name, int64_t bytes)
{
	return rc_format(job->arena, "%s=%" PRId64, name, bytes / RC_MIB);
}

static const char *by_default(const struct job *job, const char *name, int64_t bytes)
{
	return rc_format(job->arena, "by default, under %s", setting(job, name, bytes));
}

static void apply_gpu_defaults(const struct job *job, const struct component *c, struct variant *v,
			       const struct rc_memory_rules *rules)
{
	const struct rc_request *request = &c->request;

	v->gpu_bytes = rules->per_gpu_bytes;
	v->cpus_per_gpu = rc_number(request, RC_VCPUS_PER_GPU);
	if (v->cpus_per_gpu || rc_has(request, RC_VCPUS) || rc_has(request, RC_TASKS_PER_GPU) ||
	    !rules->cpus_per_gpu)
		return;
	v->cpus_per_gpu = rules->cpus_per_gpu;
	v->cpus_cause =
		rc_format(job->arena, "by default, under DefCpuPerGPU=%" PRId64, v->cpus_per_gpu);
	v->task_cpus = rc_max(v->task_cpus,
			      rc_times(v->cpus_per_gpu, rc_number(request, RC_GPUS_PER_TASK)));
}

/* Memory per GPU goes beside the default for CPUs or nodes, which still has to pass the bounds. */
static void apply_defaults(const struct job *job, const struct component *c, struct variant *v,
			   const struct rc_memory_rules *rules)
{
	enum rc_field field = rc_memory_field(&c->request);
	int64_t bytes = field == RC_NO_FIELD ? 0 : rc_number(&c->request, field);

	bytes = rc_times(rc_divide_up(bytes, RC_MIB), RC_MIB);
	if (c->usage.gpus.job.least)
		apply_gpu_defaults(job, c, v, rules);
	if (field == RC_RAM_PER_CPU || field == RC_RAM_PER_NODE) {
		*(field == RC_RAM_PER_CPU ? &v->cpu_bytes : &v->node_bytes) = bytes;
		v->all_memory = !bytes;
		return;
	}
	v->cpu_bytes = rules->per_cpu_bytes;
	v->node_bytes = rules->per_node_bytes;
	v->all_memory = !v->cpu_bytes && !v->node_bytes;
	v->gpu_bytes = stated_or(bytes, v->gpu_bytes);
	v->memory_by_gpu = v->gpu_bytes;
	v->memory_cause = bytes           ? NULL
			  : v->gpu_bytes  ? by_default(job, "DefMemPerGPU", v->gpu_bytes)
			  : v->cpu_bytes  ? by_default(job, "DefMemPerCPU", v->cpu_bytes)
			  : v->node_bytes ? by_default(job, "DefMemPerNode", v->node_bytes)
					  : "by default, a job gets all of a node's memory";
}

/* MaxMemPerCPU refuses nothing: each task gets more CPUs, with less memory on each. */
static void pay_with_tasks(struct variant *v, int64_t max_bytes)
{
	int64_t ratio = rc_divide_up(v->cpu_bytes, max_bytes);
	int64_t tasks = stated_or(v->tasks, rc_times(v->min_nodes, v->tasks_per_node));

	v->task_cpus = rc_times(v->task_cpus, ratio);
	v->cpu_bytes = rc_divide_up(v->cpu_bytes / RC_MIB, ratio) * RC_MIB;
	if (tasks)
		v->cpus = rc_times(tasks, v->task_cpus);
	else
		v->node_cpus = v->task_cpus;
}

/* Likewise for memory per node: its tasks between them get the CPUs that pay for it. */
static void pay_with_nodes(struct variant *v, int64_t cpus)
{
	v->node_cpus = cpus;
	if (v->tasks_per_node) {
		v->task_cpus = rc_divide_up(cpus, v->tasks_per_node);
		v->node_cpus = rc_times(v->task_cpus, v->tasks_per_node);
	} else if (v->tasks) {
		v->task_cpus = rc_divide_up(rc_times(cpus, v->min_nodes), v->tasks);
		v->cpus = v->node_cpus = rc_times(v->task_cpus, v->tasks) / v->min_nodes;
	} else {
		v->task_cpus = rc_max(v->task_cpus, cpus);
	}
	v->cpus = rc_max(v->cpus, cpus);
}

/* What Slurm expects a node to give, when it holds a job to MaxMemPerNode. */
static int64_t expected_cpus(const struct variant *v)
{
	int64_t tasks = rc_max(1, v->tasks_per_node);

	if (v->has_max)
		tasks = rc_max(tasks, rc_divide_up(v->tasks, v->max_nodes));
	return rc_max(v->node_cpus, rc_times(tasks, v->task_cpus));
}

void apply_memory_rules(struct job *job, const struct component *c, struct variant *v)
{
	struct rc_memory_rules rules = rc_memory_rules_in(job->view, v->partition);
	int64_t max_bytes = rules.max_per_cpu_bytes, before = v->node_cpus;

	apply_defaults(job, c, v, &rules);
	if (!max_bytes && !rules.max_per_node_bytes)
		return;

	struct extent extent = v->all_memory || v->whole_nodes ? extent_of(job->view, v->partition)
							       : (struct extent){ 0 };
	int64_t bytes = v->all_memory ? extent.first_ram_bytes : v->node_bytes;
	if (max_bytes && (v->cpu_bytes > max_bytes || bytes > rc_times(max_bytes, before))) {
		if (v->cpu_bytes)
			pay_with_tasks(v, max_bytes);
		else
			pay_with_nodes(v, rc_divide_up(bytes, max_bytes));
		v->cpus_cause = rc_format(job->arena, "to pay for its memory under %s",
					  setting(job, "MaxMemPerCPU", max_bytes));
	}
	if (v->cpu_bytes)
		bytes = rc_times(v->cpu_bytes,
				 v->whole_nodes ? extent.most_cpus : expected_cpus(v));
	if (rules.max_per_node_bytes && bytes > rules.max_per_node_bytes)
		bar(job, v, on_breach(job, ACCEPTS_IF_IT_FITS),
		    "needs %" PRId64 " MiB of memory on a node%s, and partition %s allows %" PRId64
		    " (MaxMemPerNode)",
		    bytes / RC_MIB, aside(job, v->memory_cause), v->partition->name,
		    rules.max_per_node_bytes / RC_MIB);
}
