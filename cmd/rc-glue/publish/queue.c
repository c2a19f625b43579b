/* What one job can get from a partition, and how much of it is free. */
#include "core/text.h"
#include "core/units.h"
#include "rc-glue/publish/figures.h"
#include "slurm/rules.h"

struct rules {
	const struct rc_cluster_index *view;
	const struct rc_partition *partition;
	int64_t node_cpus, node_bytes; /* the most that a QOS lets a job have on one node */
};

/* The tighter of two limits, either of which may be none. */
static int64_t tighter(int64_t a, int64_t b)
{
	return a < 0 || b < 0 ? rc_max(a, b) : rc_min(a, b);
}

/* The job's QOS may be NULL. */
static int64_t limit_under(const struct rules *rules, const struct rc_qos *qos,
			   enum rc_limit_kind kind, const char *name)
{
	const struct rc_item *limit =
		rc_qos_limit(rc_qos_in(rules->view, rules->partition, qos), kind, name);

	return limit && rc_enforces_limits(rules->view) ? limit->number : RC_UNSET;
}

/* One job alone is bound by the limits on all of a user's or a group's jobs too. */
static int64_t tightest_under(const struct rules *rules, const struct rc_qos *qos, bool per_node,
			      const char *name)
{
	int64_t limit = RC_UNSET;

	for (enum rc_limit_kind kind = RC_GROUP; kind <= RC_EACH_NODE; kind++)
		if ((kind == RC_EACH_NODE) == per_node)
			limit = tighter(limit, limit_under(rules, qos, kind, name));
	if (strcmp(name, "time") == 0 && !(qos && rc_listed(qos->flags, "PartitionTimeLimit")))
		limit = tighter(limit, rules->partition->max_seconds);
	return limit;
}

/* Under the most generous QOS that a job may have. */
static int64_t qos_limit(const struct rules *rules, bool per_node, const char *name)
{
	int64_t most = RC_UNSET;

	rc_each (const struct rc_qos, qos, rules->view->cluster.qos) {
		if (!rc_allows_qos(rules->partition, qos->name))
			continue;

		int64_t limit = tightest_under(rules, qos, per_node, name);
		if (limit < 0)
			return RC_UNSET;
		most = rc_max(most, limit);
	}
	return most < 0 ? tightest_under(rules, NULL, per_node, name) : most;
}

static int64_t job_limit(const struct rules *rules, const char *name)
{
	return qos_limit(rules, false, name);
}

static struct rules rules_of(const struct rc_cluster_index *view,
			     const struct rc_partition *partition)
{
	struct rules rules = { view, partition };

	rules.node_cpus = qos_limit(&rules, true, "cpu");
	rules.node_bytes = qos_limit(&rules, true, "mem");
	return rules;
}

static bool gives_whole_nodes(const struct rules *rules)
{
	const char *select = rules->view->config->select;

	return rules->partition->exclusive || (select && rc_choice("linear", select) == 0);
}

/* Rounded down to what Slurm hands out: whole nodes, sockets, cores or single CPUs. */
static int64_t in_whole_units(const struct rules *rules, const struct rc_nodes *group, int64_t cpus)
{
	int64_t unit = 1;

	if (gives_whole_nodes(rules))
		unit = group->cpus;
	else if (rc_selects(rules->view, "CR_SOCKET") && group->sockets > 0)
		unit = group->cpus / group->sockets;
	else if (rc_selects(rules->view, "CR_CORE") || rc_selects(rules->view, "CR_CPU"))
		unit = group->threads;
	return cpus - cpus % rc_max(1, unit);
}

/* A QOS counts the CPUs that a job is given, and MaxCPUsPerNode those that it asks for:
 * in an exclusive partition, all of a node's. */
static int64_t job_cpus(const struct rules *rules, const struct rc_nodes *group)
{
	int64_t cpus = tighter(group->cpus, group->job_cpus);
	int64_t limit = rules->node_cpus;

	if (limit >= 0 && limit < cpus)
		cpus = in_whole_units(rules, group, limit);
	limit = tighter(cpus, rules->partition->max_cpus_per_node);
	return rules->partition->exclusive && limit < cpus ? 0 : limit;
}

static int64_t node_ram_limit(const struct rules *rules, int64_t cpus)
{
	struct rc_memory_rules max = rc_memory_rules_in(rules->view, rules->partition);
	int64_t limit = max.max_per_cpu_bytes    ? rc_times(max.max_per_cpu_bytes, cpus)
			: max.max_per_node_bytes ? max.max_per_node_bytes
						 : RC_ENDLESS;

	return tighter(limit == RC_ENDLESS ? RC_UNSET : limit, rules->node_bytes);
}

/* The sum over the largest nodes.  RC_UNSET on overflow. */
static int64_t sum_of_largest(struct histogram *sizes, int64_t most_nodes)
{
	int64_t sum = 0, amount;

	sort_bars(sizes);
	for (size_t i = 0; i < sizes->len; i++) {
		int64_t nodes = tighter(sizes->bars[i].nodes, most_nodes);

		sum = rc_sum_if_known(sum,
				      __builtin_mul_overflow(nodes, sizes->bars[i].amount, &amount)
					      ? RC_UNSET
					      : amount);
		most_nodes -= most_nodes > 0 ? nodes : 0;
	}
	return sum;
}

static void measure_largest_job(const struct census *census, const struct rules *rules,
				struct rc_array runs, struct queue *queue)
{
	int64_t most_nodes = tighter(rules->partition->max_nodes, job_limit(rules, "node"));
	int64_t most_cpus = job_limit(rules, "cpu"), nodes = 0, usable = 0;
	struct histogram cpus = { 0 }, ram = { 0 };
	bool ram_is_limited = false;

	rc_each (const struct run, run, runs) {
		if (run->group->down)
			continue;

		int64_t each = job_cpus(rules, run->group), limit = node_ram_limit(rules, each);
		add_bar(census->arena, &cpus, each, node_count(run));
		add_bar(census->arena, &ram, tighter(run->group->ram_bytes, limit),
			node_count(run));
		ram_is_limited |= limit >= 0;
		nodes += node_count(run);
		usable = rc_max(usable, in_whole_units(rules, run->group, rc_max(0, most_cpus)));
	}
	if (most_cpus >= 0)
		most_cpus = usable;
	queue->max_slots = nodes < rules->partition->min_nodes
				   ? 0
				   : tighter(sum_of_largest(&cpus, most_nodes), most_cpus);
	queue->max_nodes = most_nodes;
	queue->max_node_slots = cpus.len ? rc_min(cpus.bars[0].amount, queue->max_slots) : 0;
	queue->max_ram_bytes = tighter(ram_is_limited ? sum_of_largest(&ram, most_nodes) : RC_UNSET,
				       job_limit(rules, "mem"));
	queue->max_node_ram_bytes = ram_is_limited && ram.len ? ram.bars[0].amount : RC_UNSET;
}

/* MaxCPUsPerNode is for all of a partition's jobs, which may be those that run on the node. */
static int64_t free_for(const struct census *census, const struct rules *rules,
			const struct run *run, int64_t used_slots)
{
	int64_t idle = free_cpus(census, run), used = run->busy ? run->busy->cpus : 0;
	int64_t limit = rules->partition->max_cpus_per_node;

	if (gives_whole_nodes(rules) && used)
		return 0;
	if (limit < 0 || limit >= run->group->cpus)
		return idle;
	return rc_min(idle, rc_max(0, limit - tighter(used, used_slots)));
}

static void measure_free_slots(const struct census *census, const struct rules *rules,
			       struct rc_array runs, struct queue *queue)
{
	const char *state = rules->partition->state;
	int64_t quota = limit_under(rules, NULL, RC_GROUP, "cpu");

	queue->free_slots = 0;
	if ((state && rc_choice("UP", state) < 0) || rules->partition->needs_reservation ||
	    rc_listed(rules->partition->unmodelled, "ReqResv"))
		return;
	if (quota >= 0)
		quota = rc_max(0, quota - rc_max(0, queue->used_slots));
	rc_each (const struct run, run, runs) {
		int64_t each = free_for(census, rules, run, queue->used_slots);
		int64_t for_one = rc_min(job_cpus(rules, run->group), queue->max_node_slots);

		queue->free_slots += for_one ? each * node_count(run) : 0;
		for_one = tighter(tighter(for_one, quota),
				  run->busy ? run->busy->job_cpus : RC_UNSET);
		add_bar(census->arena, &queue->free, rc_min(each, for_one), node_count(run));
	}
	queue->free_slots = tighter(queue->free_slots, quota);
	sort_bars(&queue->free);
}

/* A pool's slots know best what is in use: its jobs may be in many schedds, and get more than they
 * ask. */
static int64_t claimed_cpus(struct rc_array runs)
{
	int64_t cpus = 0;

	rc_each (const struct run, run, runs)
		cpus += run->busy ? rc_min(run->busy->cpus, run->group->cpus) * node_count(run) : 0;
	return cpus;
}

struct queue measure_queue(const struct census *census, const struct rc_partition *partition,
			   struct rc_array runs)
{
	const struct rc_cluster_index *view = census->view;
	struct rules rules = rules_of(view, partition);
	struct queue queue = {
		.load = load_of(&view->cluster, view->has_partitions ? partition->name : NULL),
		.max_seconds = job_limit(&rules, "time"),
		.free_slots = RC_UNSET,
	};

	queue.default_seconds = partition->default_seconds < 0
					? RC_UNSET
					: tighter(partition->default_seconds, queue.max_seconds);
	queue.used_slots = rc_is_condor_pool(view->config) && census->knows_use
				   ? claimed_cpus(runs)
				   : queue.load.cpus[RC_RUNNING];
	measure_largest_job(census, &rules, runs, &queue);
	if (partition->max_cpus_per_socket >= 0 ||
	    rc_listed(partition->unmodelled, "MaxCPUsPerSocket"))
		queue.max_slots = RC_UNSET;
	else if (census->knows_use)
		measure_free_slots(census, &rules, runs, &queue);
	if (rc_lost_qos(view)) /* which may tighten or lift any of these */
		queue.max_seconds = queue.default_seconds = queue.max_ram_bytes =
			queue.max_node_ram_bytes = queue.max_nodes = queue.max_slots =
				queue.max_node_slots = queue.free_slots = RC_UNSET;
	return queue;
}
