/* What a partition and a node add to what a job asks for. */
#include "rc-policy/cluster/cluster.h"
#include "record/gres.h"

struct rules rules_in(const struct rc_cluster_index *view, const struct rc_partition *partition)
{
	return (struct rules){ rc_memory_rules_in(view, partition),
			       rc_gives_whole_nodes(view, partition) };
}

static bool wants_gpus(const struct rc_request *job)
{
	return rc_has_gpu_count(job) || rc_has_gpu_gres(job) || rc_has(job, RC_TASKS_PER_GPU);
}

struct rc_request with_defaults(const struct rc_request *asked, const struct rules *rules)
{
	const struct rc_memory_rules *usual = &rules->memory;
	struct rc_request job = *asked;
	int64_t cpu_bytes = rc_number(asked, RC_RAM_PER_CPU);

	if (wants_gpus(asked) && !rc_has(asked, RC_VCPUS) && !rc_has(asked, RC_VCPUS_PER_GPU))
		rc_set_number(&job, RC_VCPUS_PER_GPU, usual->cpus_per_gpu);
	if (rc_memory_field(asked) == RC_NO_FIELD) {
		if (wants_gpus(asked) && usual->per_gpu_bytes)
			rc_set_number(&job, RC_RAM_PER_GPU, usual->per_gpu_bytes);
		else if (usual->per_cpu_bytes)
			rc_set_number(&job, RC_RAM_PER_CPU, usual->per_cpu_bytes);
		else
			rc_set_number(&job, RC_RAM_PER_NODE, usual->per_node_bytes);
	} else if (usual->max_per_cpu_bytes && cpu_bytes > usual->max_per_cpu_bytes) {
		int64_t factor = rc_max(1, rc_divide_up(cpu_bytes, usual->max_per_cpu_bytes));

		rc_set_number(&job, RC_VCPUS,
			      rc_times(rc_max(1, rc_number(asked, RC_VCPUS)), factor));
		rc_set_number(&job, RC_RAM_PER_CPU,
			      rc_times(rc_divide_up(cpu_bytes / RC_MIB, factor), RC_MIB));
	}
	return job;
}

static int64_t quotient(int64_t size, int64_t each)
{
	return each && size < RC_ENDLESS ? size / each : RC_ENDLESS;
}

int64_t tasks_held(const struct rc_request *job, const struct hardware *node)
{
	struct rc_usage usage = rc_usage_asked(job);
	int64_t cpus =
		rc_min(node->cpus, quotient(node->ram_bytes, rc_number(job, RC_RAM_PER_CPU)));
	int64_t held = quotient(cpus, usage.task_cpus.least);

	if (held && rc_has(job, RC_OVERCOMMIT))
		held = RC_ENDLESS;
	held = rc_min(held, quotient(node->gpus, rc_number(job, RC_GPUS_PER_TASK)));
	if (rc_max(rc_number(job, RC_GPUS_PER_NODE), wants_gpus(job)) > node->gpus ||
	    rc_number(job, RC_RAM_PER_NODE) > node->ram_bytes ||
	    rc_min(rc_number(job, RC_TASKS_PER_NODE), usage.tasks.node.most) > held)
		return 0;
	return held;
}

static struct rc_range all_of(struct rc_range amount, int64_t size)
{
	return (struct rc_range){ size == RC_ENDLESS ? amount.least : rc_max(amount.least, size),
				  rc_max(amount.least, size) };
}

static int64_t round_up(int64_t number, int64_t step)
{
	return rc_times(rc_divide_up(number, step), step);
}

static struct rc_range scaled(struct rc_range range, int64_t by, int64_t per)
{
	int64_t most = rc_times(range.most, by);

	return (struct rc_range){ rc_divide_up(rc_times(range.least, by), per),
				  most == RC_ENDLESS ? most : rc_divide_up(most, per) };
}

/*
 * CPUs come in whole cores, and a job that shuns a core's other threads still holds them.
 * Turns the CPUs asked for into those held, and returns those for which the job gets memory.
 */
static struct rc_range in_cores(const struct rc_request *job, const struct hardware *node,
				bool whole, struct rc_range *cpus)
{
	const char *hint = rc_text(job, RC_HINT);
	int64_t used = hint && (strstr(hint, "nomultithread") || strstr(hint, "_bound"))
			       ? 1
			       : rc_number(job, RC_THREADS_PER_CORE);
	int64_t task_cpus = rc_max(1, rc_number(job, RC_VCPUS));
	struct rc_range asked = *cpus;

	used = used ? rc_min(used, node->threads) : node->threads;
	if (whole)
		return scaled(*cpus = all_of(asked, node->cpus), used, node->threads);
	if (used < node->threads) {
		*cpus = rc_up_to(scaled(asked, node->threads, used), node->cpus);
		return asked;
	}
	if (rc_number(job, RC_TASKS_PER_CORE) == 1)
		*cpus = rc_up_to(scaled(asked, round_up(task_cpus, node->threads), task_cpus),
				 node->cpus);
	return (struct rc_range){ cpus->least, round_up(cpus->most, node->unit) };
}

static struct rc_range memory_of(const struct rc_usage *usage, const struct hardware *node,
				 struct rc_range cpus)
{
	enum rc_field field = rc_memory_field(usage->request);
	struct rc_range bytes = usage->ram_bytes.node;

	if (field == RC_RAM_PER_CPU || field == RC_RAM_PER_GPU)
		bytes = scaled(field == RC_RAM_PER_CPU ? cpus : usage->gpus.node,
			       rc_number(usage->request, field), 1);
	if (field != RC_NO_FIELD && usage->request->at[field].state == RC_WORD)
		return all_of((struct rc_range){ 0 }, node->ram_bytes);
	return rc_up_to(bytes, node->ram_bytes);
}

/* Under MaxMemPerCPU, Slurm adds CPUs to pay for a node's memory, the same number to each task. */
static void add_paying_cpus(struct rc_usage *usage, int64_t cpu_bytes, const struct hardware *node)
{
	int64_t step = rc_is_fixed(usage->tasks.node) ? usage->tasks.node.least : 1;
	struct rc_range *cpus = &usage->cpus.node,
			needed = scaled(usage->ram_bytes.node, 1, cpu_bytes);

	cpus->least = rc_max(cpus->least, rc_min(node->cpus, round_up(needed.least, step)));
	cpus->most = rc_max(cpus->most, rc_min(node->cpus, round_up(needed.most, step)));
}

/* Slurm shows job_submit.lua no proof of --overcommit, so for both it may be that or not. */
static struct rc_usage asked_of(const struct rc_request *job, const struct hardware *node)
{
	int64_t held = tasks_held(job, node);
	struct rc_usage usage = rc_usage_within(job, held, node->gpus, node->cpus);

	if (rc_has(job, RC_OVERCOMMIT)) {
		struct rc_request plain = *job;

		rc_clear(&plain, RC_OVERCOMMIT);
		usage.cpus.node.most =
			rc_usage_within(&plain, held, node->gpus, node->cpus).cpus.node.most;
		usage.cpus.node = rc_up_to(usage.cpus.node, node->cpus);
	}
	return usage;
}

/* The CPUs that are left for a job that sets some aside.  Only cores replace the system's own. */
static int64_t cpus_left(const struct rc_request *job, const struct hardware *node)
{
	int64_t aside = rc_has(job, RC_CORE_SPEC)
				? rc_times(rc_number(job, RC_CORE_SPEC), node->threads)
				: rc_max(rc_number(job, RC_THREAD_SPEC), node->spare_cpus);

	return rc_max(1, node->cpus + node->spare_cpus - aside);
}

struct box amounts_on(const struct rc_request *job, const struct rules *rules,
		      const struct hardware *node)
{
	bool whole = rules->whole_nodes || rc_takes_whole_nodes(job) || sets_cores_aside(job);
	struct rc_usage usage = asked_of(job, node);
	struct rc_range paid = in_cores(job, node, whole, &usage.cpus.node);

	/*
	 * The job keeps all of the node's CPUs from others, and has memory for those that it uses.
	 */
	if (sets_cores_aside(job) && node->cpus < RC_ENDLESS) {
		paid = scaled(paid, cpus_left(job, node), rc_max(1, node->cpus));
		usage.cpus.node = all_of(usage.cpus.node, cpus_left(job, node));
	}

	/* A whole node's GPUs come unasked.  They let a job into a class for GPUs only if every
	 * node of its partition has some. */
	if (whole)
		usage.gpus.node = wants_gpus(job) || rules->gpus_everywhere
					  ? all_of(usage.gpus.node, node->gpus)
					  : (struct rc_range){ 0, node->gpus };
	usage.ram_bytes.node = memory_of(&usage, node, paid);
	if (rules->memory.max_per_cpu_bytes && !rc_number(job, RC_RAM_PER_CPU) &&
	    !rc_has(job, RC_RAM_PER_GPU))
		add_paying_cpus(&usage, rules->memory.max_per_cpu_bytes, node);

	struct box box = box_of(&usage);
	if (rc_memory_field(job) == RC_NO_FIELD) {
		box.most[RAM] =
			node->ram_bytes == RC_ENDLESS ? RC_ENDLESS : node->ram_bytes / RC_MIB;
		box.most[RAM_PER_CPU] =
			scaled((struct rc_range){ 0, box.most[RAM] }, 1, box.least[VCPUS]).most;
	}
	if (!rc_has(job, RC_TIME)) {
		box.least[TIME] = rules->minutes.least;
		box.most[TIME] = rules->minutes.most;
	}
	return box;
}
