/* How much of a partition is free.  Nothing is said unless the record settles every node. */
#include "core/text.h"
#include "rc-glue/publish/rules.h"

int64_t busy_cpus(struct rc_array runs)
{
	int64_t cpus = 0;

	rc_each (const struct run, run, runs)
		cpus += run->busy ? rc_min(run->busy->cpus, run->group->cpus) * node_count(run) : 0;
	return cpus;
}

/* The CPUs in use on all of the partition's nodes, and those of its own jobs if that is known. */
struct use {
	int64_t all, own;
};

/*
 * What counts against MaxCPUsPerNode, of the CPUs in use on a node: those of the partition's own
 * jobs.  Before 25.05, Slurm may count all of them while the partition runs none.
 */
static struct rc_range counted_cpus(const struct rules *rules, int64_t used, struct use use)
{
	const char *version = rules->view->config->version;

	if (use.own < 0 || (use.own == 0 && (!version || strcmp(version, "25.05") < 0)))
		return (struct rc_range){ 0, used };
	return (struct rc_range){ rc_max(0, used - rc_max(0, use.all - use.own)),
				  rc_min(used, use.own) };
}

/* On each node of the run. */
static struct rc_range free_for(const struct rules *rules, const struct run *run, struct use use)
{
	const struct rc_partition *partition = rules->partition;
	struct rc_range idle = free_cpus(rules->census, run);
	int64_t used = run->busy ? run->busy->cpus : 0, limit = partition->max_cpus_per_node;
	int64_t on_sockets = socket_cpus(rules, run->group);

	if (gives_whole_nodes(rules) && (used || run->reserved_cpus))
		return (struct rc_range){ 0, 0 };
	/* The record does not say on which sockets the CPUs are that are taken. */
	if (on_sockets < run->group->cpus)
		idle = (struct rc_range){ used || run->reserved_cpus
						  ? 0
						  : rc_min(idle.least, on_sockets),
					  rc_min(idle.most, on_sockets) };
	if (limit < 0 || limit >= run->group->cpus)
		return idle;

	struct rc_range counted = counted_cpus(rules, used, use);
	return (struct rc_range){ rc_min(idle.least, rc_max(0, limit - counted.most)),
				  rc_min(idle.most, rc_max(0, limit - counted.least)) };
}

static bool is_settled(const struct rules *rules, struct rc_array runs, struct use use)
{
	/* Jobs are listed after nodes.  One that started in between is on nodes that seem free. */
	if (use.own > use.all && !rules->partition->oversubscribe)
		return false;
	rc_each (const struct run, run, runs)
		if (!rc_is_fixed(free_for(rules, run, use)))
			return false;
	return true;
}

static bool starts_jobs(const struct rc_partition *partition)
{
	return (!partition->state || rc_choice("UP", partition->state) == 0) &&
	       !partition->needs_reservation && !rc_listed(partition->unmodelled, "ReqResv");
}

/* For one job on each node of the run. */
static int64_t free_megabytes(const struct census *census, const struct run *run)
{
	const struct rc_busy *busy = hands_out_memory(census->view) ? run->busy : NULL;
	int64_t bytes = run->group->ram_bytes;

	if (bytes < 0 || (busy && busy->cpus && busy->ram_bytes < 0))
		return RC_UNSET;
	if (busy)
		bytes = tighter(rc_max(0, bytes - rc_max(0, busy->ram_bytes)), busy->job_ram_bytes);
	return megabytes(tighter(bytes, run->group->job_ram_bytes));
}

static void add_run(const struct rules *rules, const struct run *run, int64_t each, int64_t quota,
		    struct queue *queue)
{
	struct rc_arena *arena = rules->census->arena;
	int64_t for_one = rc_min(job_cpus(rules, run->group), queue->max.node_slots);
	int64_t seconds = tighter(run->later_seconds, queue->max.seconds);

	if (!for_one || !each)
		return;
	queue->free_slots += each * node_count(run);
	add_bar(arena, &queue->lasting, (struct bar){ seconds, each * node_count(run) });
	for_one = tighter(tighter(for_one, quota), run->busy ? run->busy->job_cpus : RC_UNSET);

	struct bar bar = { rc_min(each, for_one), node_count(run) };
	add_bar(arena, &queue->free, bar);
	if ((bar.megabytes = free_megabytes(rules->census, run)) >= 0)
		add_bar(arena, &queue->free_memory, bar);
}

void measure_room(const struct rules *rules, struct rc_array runs, struct queue *queue)
{
	struct use use = { busy_cpus(runs), queue->used_slots };
	int64_t quota = shared_limit(rules, "cpu");

	if (!starts_jobs(rules->partition)) {
		queue->free_slots = 0;
		return;
	}
	if (!is_settled(rules, runs, use) || (quota >= 0 && use.own < 0 && use.all))
		return;
	if (quota >= 0)
		quota = rc_max(0, quota - rc_max(0, use.own));
	queue->free_slots = 0;
	rc_each (const struct run, run, runs)
		add_run(rules, run, free_for(rules, run, use).least, quota, queue);
	queue->free_slots = tighter(queue->free_slots, quota);
	sort_bars(&queue->free);
	sort_bars(&queue->free_memory);
	sort_bars(&queue->lasting);
}
