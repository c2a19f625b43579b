/* What one job can get from a partition. */
#include "core/text.h"
#include "core/units.h"
#include "rc-glue/publish/rules.h"

bool gives_whole_nodes(const struct rules *rules)
{
	return rc_gives_whole_nodes(rules->view, rules->partition);
}

static bool gives_sockets(const struct rules *rules)
{
	struct rc_list own = rules->partition->select_options;

	if (own.len && !rc_selects(rules->view, "CR_CPU"))
		return rc_listed(own, "CR_Socket") || rc_listed(own, "CR_Socket_Memory");
	return rc_selects(rules->view, "CR_SOCKET");
}

/* The CPUs in what Slurm hands out: whole nodes, sockets, cores or single CPUs. */
static int64_t unit_of(const struct rules *rules, const struct rc_nodes *group)
{
	if (gives_whole_nodes(rules))
		return rc_max(1, group->cpus);
	if (gives_sockets(rules) && group->sockets > 0)
		return rc_max(1, group->cpus / group->sockets);
	if (rc_selects(rules->view, "CR_CORE") || rc_selects(rules->view, "CR_CPU") ||
	    rc_selects(rules->view, "CR_SOCKET"))
		return rc_max(1, group->threads);
	return 1;
}

static int64_t in_whole_units(const struct rules *rules, const struct rc_nodes *group, int64_t cpus)
{
	return cpus - cpus % unit_of(rules, group);
}

int64_t socket_cpus(const struct rules *rules, const struct rc_nodes *group)
{
	int64_t limit = rules->partition->max_cpus_per_socket;

	return limit < 0 || group->sockets < 0
		       ? group->cpus
		       : rc_min(group->cpus, rc_times(limit - limit % rc_max(1, group->threads),
						      group->sockets));
}

/* A QOS counts the CPUs that a job is given, and MaxCPUsPerNode those that it asks for:
 * in an exclusive partition, all of a node's. */
int64_t job_cpus(const struct rules *rules, const struct rc_nodes *group)
{
	int64_t cpus = tighter(socket_cpus(rules, group), group->job_cpus);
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

/* Slurm may pick any of the nodes, and on one with threads it charges for the rest of a core. */
static int64_t usable_cpus(const struct rules *rules, struct rc_array runs)
{
	int64_t usable = 0, core = 1;

	if (rules->cpus < 0)
		return RC_UNSET;
	rc_each (const struct run, run, runs) {
		if (run->group->down)
			continue;

		int64_t cpus = in_whole_units(rules, run->group, rules->cpus);
		usable = rc_max(usable, cpus);
		if (cpus && cpus < rules->cpus)
			core = rc_max(core, run->group->threads);
	}
	return usable - usable % core;
}

static void limit_slots(const struct rules *rules, struct rc_array runs, struct limits *max)
{
	struct histogram cpus = { 0 }, ram = { 0 };
	bool ram_is_limited = false;
	int64_t nodes = 0;

	rc_each (const struct run, run, runs) {
		if (run->group->down)
			continue;

		int64_t each = job_cpus(rules, run->group), limit = node_ram_limit(rules, each);
		add_bar(rules->census->arena, &cpus, (struct bar){ each, node_count(run) });
		add_bar(rules->census->arena, &ram,
			(struct bar){ tighter(run->group->ram_bytes, limit), node_count(run) });
		ram_is_limited |= limit >= 0;
		nodes += node_count(run);
	}
	max->slots = nodes < rules->partition->min_nodes
			     ? 0
			     : tighter(sum_of_largest(&cpus, max->nodes), usable_cpus(rules, runs));
	max->node_slots = cpus.len ? rc_min(cpus.bars[0].amount, max->slots) : 0;
	if (rules->census->lost_config)
		return;
	max->megabytes =
		megabytes(tighter(ram_is_limited ? sum_of_largest(&ram, max->nodes) : RC_UNSET,
				  job_limit(rules, "mem")));
	max->node_megabytes = ram_is_limited && ram.len ? megabytes(ram.bars[0].amount) : RC_UNSET;
}

/* Nothing is said where there are none. */
static void limit_gpus(const struct rules *rules, struct rc_array runs, struct limits *max)
{
	int64_t limit = node_limit(rules, "gres/gpu");
	struct histogram gpus = { 0 };
	bool any = false;

	rc_each (const struct run, run, runs) {
		any |= gpus_of(run->group) > 0;
		if (!run->group->down)
			add_bar(rules->census->arena, &gpus,
				(struct bar){ tighter(job_gpus_of(run->group), limit),
					      node_count(run) });
	}
	if (!any)
		return;
	max->gpus = tighter(sum_of_largest(&gpus, max->nodes), job_limit(rules, "gres/gpu"));
	max->node_gpus = gpus.len ? tighter(gpus.bars[0].amount, max->gpus) : 0;
}

static const struct limits no_limits = { RC_UNSET, RC_UNSET, RC_UNSET, RC_UNSET,
					 RC_UNSET, RC_UNSET, RC_UNSET, RC_UNSET };

static struct limits limits_of(const struct rules *rules, struct rc_array runs, int64_t most_nodes)
{
	struct limits max = no_limits;

	max.seconds = job_limit(rules, "time");
	max.nodes =
		tighter(most_nodes, tighter(rules->partition->max_nodes, job_limit(rules, "node")));
	if (rules->view->cluster.nodes.len) {
		limit_slots(rules, runs, &max);
		limit_gpus(rules, runs, &max);
	}
	return max;
}

/* The record lacks the limit, or the sockets to which it applies. */
static bool hides_socket_limit(const struct rc_partition *partition, struct rc_array runs)
{
	rc_each (const struct run, run, runs)
		if (partition->max_cpus_per_socket >= 0 && run->group->sockets < 0)
			return true;
	return rc_listed(partition->unmodelled, "MaxCPUsPerSocket");
}

static struct rc_list unpublished_rules(const struct rules *rules, bool knows_limits,
					struct islands islands)
{
	const struct rc_partition *partition = rules->partition;
	const struct rc_item all[] = {
		{ "ReqResv", partition->needs_reservation },
		{ "MaxCPUsPerSocket", partition->max_cpus_per_socket >= 0 },
		{ "AllowQos", rules->usual->denies_qos },
		{ "QOS", !knows_limits || rules->usual->other_qos_rules },
		{ "associations", rules->usual->other_association_rules },
		{ "topology",
		  islands.total < rc_count_nodes(rc_members_of(rules->view, partition)) },
		{ "slurm.conf", rules->census->lost_config },
	};
	struct rc_list names = { 0 };

	for (size_t i = 0; i < RC_LENGTH(all); i++)
		if (all[i].number)
			rc_list_add(rules->census->arena, &names, all[i].text, 0);
	return names;
}

/* A QOS may tighten or lift any limit, and the configuration says whether it does. */
static bool knows_limits(const struct census *census, const struct rc_partition *partition)
{
	const struct rc_cluster_index *view = census->view;

	return !rc_lost_qos(view) &&
	       !(census->lost_config && (partition->qos || view->cluster.qos.len));
}

struct queue measure_queue(const struct census *census, const struct rc_partition *partition,
			   struct rc_array runs)
{
	const struct rc_cluster_index *view = census->view;
	struct usual for_all = usual_in(census, partition, runs);
	struct rules rules = rules_of(census, partition, NULL),
		     usual = rules_of(census, partition, &for_all);
	struct islands islands = islands_of(&rules, runs);
	struct queue queue = {
		load_of(&view->cluster, view->has_partitions ? partition->name : NULL),
		no_limits,
		no_limits,
		for_all.slot_minutes,
		for_all.least_gpus,
		knows_limits(census, partition),
		.default_seconds = RC_UNSET,
		.free_slots = RC_UNSET,
	};

	queue.unpublished = unpublished_rules(&usual, queue.knows_limits, islands);
	/*
	 * A pool's jobs may be in many schedds, and get more than they ask, so its slots know best.
	 */
	queue.used_slots = rc_is_condor_pool(view->config) && census->knows_use
				   ? busy_cpus(runs)
				   : queue.load.cpus[RC_RUNNING];
	rc_each (const struct run, run, runs)
		queue.unit = gives_whole_nodes(&rules)
				     ? RC_ENDLESS
				     : rc_max(queue.unit, unit_of(&rules, run->group));
	if (!queue.knows_limits)
		return queue;
	queue.max = limits_of(&rules, runs, RC_UNSET);
	queue.usual = limits_of(&usual, runs, nodes_together(islands, runs));
	queue.qos_limits_time = queue.max.seconds != partition->max_seconds;
	if (!hands_out_memory(view))
		queue.max.megabytes = queue.max.node_megabytes = RC_UNSET;
	if (partition->default_seconds >= 0)
		queue.default_seconds = tighter(partition->default_seconds, queue.max.seconds);
	if (hides_socket_limit(partition, runs))
		queue.max.slots = queue.usual.slots = queue.max.node_slots =
			queue.usual.node_slots = RC_UNSET;
	else if (census->knows_use)
		measure_room(&rules, runs, &queue);
	return queue;
}
