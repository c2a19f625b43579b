/* What one job can get from a partition, and how much of it is free. */
#include "core/text.h"
#include "core/units.h"
#include "rc-glue/publish/figures.h"
#include "slurm/rules.h"

struct rules {
	const struct rc_cluster_index *view;
	const struct rc_partition *partition;
	bool usual; /* for a job that names no QOS */
	int64_t cpus, node_cpus,
		node_bytes; /* the most that a QOS lets a job have, and on one node */
};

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

/* Slurm's own default.  An association may have another, but those are not published. */
static const struct rc_qos *usual_qos(const struct rules *rules)
{
	return rc_allows_qos(rules->partition, "normal") ? rc_qos_named(rules->view, "normal")
							 : NULL;
}

/* Under the usual QOS, or else the most generous that a job may have. */
static int64_t qos_limit(const struct rules *rules, bool per_node, const char *name)
{
	int64_t most = RC_UNSET;

	if (rules->usual && usual_qos(rules))
		return tightest_under(rules, usual_qos(rules), per_node, name);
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
			     const struct rc_partition *partition, bool usual)
{
	struct rules rules = { view, partition, usual };

	rules.cpus = job_limit(&rules, "cpu");
	rules.node_cpus = tighter(rules.cpus, qos_limit(&rules, true, "cpu"));
	rules.node_bytes = qos_limit(&rules, true, "mem");
	return rules;
}

static bool gives_whole_nodes(const struct rules *rules)
{
	const char *select = rules->view->config->select;

	return rules->partition->exclusive || (select && rc_choice("linear", select) == 0);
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

static void limit_slots(const struct census *census, const struct rules *rules,
			struct rc_array runs, struct limits *max)
{
	struct histogram cpus = { 0 }, ram = { 0 };
	bool ram_is_limited = false;
	int64_t nodes = 0;

	rc_each (const struct run, run, runs) {
		if (run->group->down)
			continue;

		int64_t each = job_cpus(rules, run->group), limit = node_ram_limit(rules, each);
		add_bar(census->arena, &cpus, (struct bar){ each, node_count(run) });
		add_bar(census->arena, &ram,
			(struct bar){ tighter(run->group->ram_bytes, limit), node_count(run) });
		ram_is_limited |= limit >= 0;
		nodes += node_count(run);
	}
	max->slots = nodes < rules->partition->min_nodes
			     ? 0
			     : tighter(sum_of_largest(&cpus, max->nodes), usable_cpus(rules, runs));
	max->node_slots = cpus.len ? rc_min(cpus.bars[0].amount, max->slots) : 0;
	if (census->lost_config)
		return;
	max->megabytes =
		megabytes(tighter(ram_is_limited ? sum_of_largest(&ram, max->nodes) : RC_UNSET,
				  job_limit(rules, "mem")));
	max->node_megabytes = ram_is_limited && ram.len ? megabytes(ram.bars[0].amount) : RC_UNSET;
}

/* Nothing is said where there are none. */
static void limit_gpus(const struct census *census, const struct rules *rules, struct rc_array runs,
		       struct limits *max)
{
	int64_t node_limit = qos_limit(rules, true, "gres/gpu");
	struct histogram gpus = { 0 };
	bool any = false;

	rc_each (const struct run, run, runs) {
		any |= gpus_of(run->group) > 0;
		if (!run->group->down)
			add_bar(census->arena, &gpus,
				(struct bar){ tighter(job_gpus_of(run->group), node_limit),
					      node_count(run) });
	}
	if (!any)
		return;
	max->gpus = tighter(sum_of_largest(&gpus, max->nodes), job_limit(rules, "gres/gpu"));
	max->node_gpus = gpus.len ? tighter(gpus.bars[0].amount, max->gpus) : 0;
}

static int64_t count_common(struct rc_spans a, struct rc_spans b)
{
	int64_t count = 0;

	for (size_t i = 0, j = 0; i < a.len && j < b.len;) {
		struct rc_span both = rc_overlap_of(a.items[i], b.items[j]);

		count += rc_max(0, both.end - both.first);
		if (a.items[i].end < b.items[j].end)
			i++;
		else
			j++;
	}
	return count;
}

/* Slurm keeps a job under one switch.  RC_UNSET if one of the highest has the whole partition. */
static int64_t nodes_in_one_tree(const struct census *census, const struct rc_partition *partition)
{
	const struct rc_topology *topology = rc_topology_of(&census->view->cluster, partition);
	struct rc_spans members = rc_members_of(census->view, partition), below;
	int64_t top = 0, most = 0;

	if (!topology || !topology->switches.len)
		return RC_UNSET;
	rc_each (const struct rc_switch, hub, topology->switches)
		top = rc_max(top, hub->level);
	rc_each (const struct rc_switch, hub, topology->switches)
		if (hub->level == top) {
			rc_find_nodes(census->view, census->arena, hub->hosts, &below);
			most = rc_max(most, count_common(members, below));
		}
	return most < rc_count_nodes(members) ? rc_max(1, most) : RC_UNSET;
}

static const struct limits no_limits = { RC_UNSET, RC_UNSET, RC_UNSET, RC_UNSET,
					 RC_UNSET, RC_UNSET, RC_UNSET, RC_UNSET };

static struct limits limits_of(const struct census *census, const struct rules *rules,
			       struct rc_array runs)
{
	struct limits max = no_limits;

	max.seconds = job_limit(rules, "time");
	max.nodes = tighter(rules->partition->max_nodes, job_limit(rules, "node"));
	if (rules->usual)
		max.nodes = tighter(max.nodes, nodes_in_one_tree(census, rules->partition));
	if (census->view->cluster.nodes.len) {
		limit_slots(census, rules, runs, &max);
		limit_gpus(census, rules, runs, &max);
	}
	return max;
}

/* Whether the limits of the QOS hold more than struct limits does. */
static bool has_other_limits(const struct rc_qos *qos)
{
	for (enum rc_limit_kind kind = 0; qos && kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; i < qos->limits.of[kind].len; i++) {
			const struct rc_item *limit = &qos->limits.of[kind].items[i];
			bool counts_jobs = rc_choice("jobs|submitted", limit->text) >= 0;

			if (kind > RC_EACH_NODE ||
			    (counts_jobs
				     ? limit->number == 0
				     : rc_choice("cpu|mem|node|time|gres/gpu", limit->text) < 0 &&
					       !rc_after(limit->text, "license/")))
				return true;
		}
	return qos && (qos->limits.on_usage || rc_listed(qos->flags, "Relative") ||
		       rc_listed(qos->flags, "RequiresReservation"));
}

static struct rc_list unpublished_rules(const struct census *census, const struct rules *rules,
					bool knows_limits)
{
	const struct rc_partition *partition = rules->partition;
	const struct rc_qos *qos = usual_qos(rules);
	struct rc_qos_pair pair = rc_qos_in(rules->view, partition, qos);
	const struct rc_item all[] = {
		{ "ReqResv", partition->needs_reservation },
		{ "MaxCPUsPerSocket", partition->max_cpus_per_socket >= 0 },
		{ "AllowQos", !rc_allows_qos(partition, "normal") },
		{ "QOS", !knows_limits || (rc_enforces_limits(rules->view) &&
					   (has_other_limits(pair.first) ||
					    has_other_limits(pair.second))) },
		{ "slurm.conf", census->lost_config },
	};
	struct rc_list names = { 0 };

	for (size_t i = 0; i < RC_LENGTH(all); i++)
		if (all[i].number)
			rc_list_add(census->arena, &names, all[i].text, 0);
	return names;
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
		int64_t for_one = rc_min(job_cpus(rules, run->group), queue->max.node_slots);

		queue->free_slots += for_one ? each * node_count(run) : 0;
		for_one = tighter(tighter(for_one, quota),
				  run->busy ? run->busy->job_cpus : RC_UNSET);

		struct bar bar = { rc_min(each, for_one), node_count(run) };
		add_bar(census->arena, &queue->free, bar);
		if ((bar.megabytes = free_megabytes(census, run)) >= 0)
			add_bar(census->arena, &queue->free_memory, bar);
	}
	queue->free_slots = tighter(queue->free_slots, quota);
	sort_bars(&queue->free);
	sort_bars(&queue->free_memory);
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
	struct rules rules = rules_of(view, partition, false),
		     usual = rules_of(view, partition, true);
	struct queue queue = {
		load_of(&view->cluster, view->has_partitions ? partition->name : NULL),
		no_limits,
		no_limits,
		knows_limits(census, partition),
		.default_seconds = RC_UNSET,
		.free_slots = RC_UNSET,
	};

	queue.unpublished = unpublished_rules(census, &rules, queue.knows_limits);
	queue.used_slots = rc_is_condor_pool(view->config) && census->knows_use
				   ? claimed_cpus(runs)
				   : queue.load.cpus[RC_RUNNING];
	rc_each (const struct run, run, runs)
		queue.unit = gives_whole_nodes(&rules)
				     ? RC_ENDLESS
				     : rc_max(queue.unit, unit_of(&rules, run->group));
	if (!queue.knows_limits)
		return queue;
	queue.max = limits_of(census, &rules, runs);
	queue.usual = limits_of(census, &usual, runs);
	if (partition->default_seconds >= 0)
		queue.default_seconds = tighter(partition->default_seconds, queue.max.seconds);
	if (partition->max_cpus_per_socket >= 0 ||
	    rc_listed(partition->unmodelled, "MaxCPUsPerSocket"))
		queue.max.slots = queue.usual.slots = RC_UNSET;
	else if (census->knows_use)
		measure_free_slots(census, &rules, runs, &queue);
	return queue;
}
