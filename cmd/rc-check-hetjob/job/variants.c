/* What a component asks of each of its partitions, once slurmctld has applied their rules. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/job/findings.h"
#include "record/gres.h"
#include "record/usage.h"

enum { MAX_VARIANTS = 256 };

static bool has_gpus(const struct component *c)
{
	for (size_t i = 0; i < c->resource_count; i++)
		if (rc_gpu_type(c->resources[i].name))
			return true;
	return false;
}

static void apply_defaults(const struct job *job, const struct component *c, struct variant *v)
{
	const struct rc_request *request = &c->request;
	struct rc_memory_rules rules = rc_memory_rules_in(job->view, v->partition);
	enum rc_field field = rc_memory_field(request);
	int64_t bytes = field == RC_NO_FIELD
				? 0
				: rc_times(rc_divide_up(rc_number(request, field), RC_MIB), RC_MIB);

	v->task_cpus = stated_or(rc_number(request, RC_VCPUS), 1);
	v->node_cpus = rc_number(request, RC_MIN_CPUS_PER_NODE);
	v->whole_nodes = rc_takes_whole_nodes(request) || v->partition->exclusive;
	if (has_gpus(c) && !rc_has(request, RC_VCPUS))
		v->cpus_per_gpu =
			stated_or(rc_number(request, RC_VCPUS_PER_GPU), rules.cpus_per_gpu);
	if (field != RC_NO_FIELD) {
		v->all_memory = !bytes;
		*(field == RC_RAM_PER_CPU   ? &v->cpu_bytes
		  : field == RC_RAM_PER_GPU ? &v->gpu_bytes
					    : &v->node_bytes) = bytes;
	} else if (!has_gpus(c) || !(v->gpu_bytes = rules.per_gpu_bytes)) {
		v->cpu_bytes = rules.per_cpu_bytes;
		v->node_bytes = rules.per_node_bytes;
	}
}

static int64_t first_node_bytes(const struct job *job, const struct variant *v)
{
	const struct rc_cluster_index *view = job->view;
	struct rc_spans members = rc_members_of(view, v->partition);
	size_t at = 0;

	if (!members.len)
		return 0;
	while (view->starts[at + 1] <= members.items[0].first)
		at++;
	return ((const struct rc_nodes *)view->cluster.nodes.items)[view->hosts.ranges[at].tag]
		.ram_bytes;
}

/* MaxMemPerCPU refuses nothing: it adds CPUs until the memory is paid for. */
static bool apply_memory_limit(const struct job *job, const struct component *c, struct variant *v,
			       struct rc_error *err)
{
	struct rc_memory_rules rules = rc_memory_rules_in(job->view, v->partition);
	int64_t node_bytes = v->all_memory ? first_node_bytes(job, v) : v->node_bytes;
	int64_t most_tasks =
		rc_max(v->tasks_per_node, rc_max(1, rc_divide_up(c->tasks, v->max_nodes)));

	if (rules.max_per_cpu_bytes > 0 && v->cpu_bytes > rules.max_per_cpu_bytes) {
		int64_t ratio = rc_divide_up(v->cpu_bytes, rules.max_per_cpu_bytes);

		v->task_cpus = rc_times(v->task_cpus, ratio);
		v->cpu_bytes = rc_divide_up(v->cpu_bytes / RC_MIB, ratio) * RC_MIB;
	} else if (rules.max_per_cpu_bytes > 0 && node_bytes > 0) {
		v->node_cpus =
			rc_max(v->node_cpus, rc_divide_up(node_bytes, rules.max_per_cpu_bytes));
		if (v->tasks_per_node && v->node_cpus > rc_times(v->tasks_per_node, v->task_cpus))
			v->task_cpus = rc_divide_up(v->node_cpus, v->tasks_per_node);
	} else if (rules.max_per_node_bytes > 0) {
		node_bytes = rc_max(node_bytes,
				    rc_times(v->cpu_bytes, rc_times(most_tasks, v->task_cpus)));
		if (node_bytes > rules.max_per_node_bytes &&
		    rc_memory_field(&c->request) != RC_NO_FIELD)
			return rc_fail(err,
				       "needs %" PRId64
				       " MiB on a node, and partition %s allows %" PRId64,
				       node_bytes / RC_MIB, v->partition->name,
				       rules.max_per_node_bytes / RC_MIB);
	}
	return true;
}

static bool apply_bounds(const struct job *job, const struct component *c, struct variant *v,
			 struct rc_error *err)
{
	const struct rc_partition *p = v->partition;
	int64_t minutes = least_minutes(c);
	bool enforced = job->view->config->enforce_part_limits &&
			rc_choice("NO", job->view->config->enforce_part_limits) < 0;

	if (p->max_seconds != RC_UNSET && minutes > p->max_seconds / RC_MINUTE &&
	    !rc_qos_has_flag(v->qos, "PartitionTimeLimit"))
		return rc_fail(err, "needs %s, and partition %s allows %" PRId64,
			       minutes_text(job->arena, minutes), p->name,
			       p->max_seconds / RC_MINUTE);
	if (p->max_nodes != RC_UNSET && !rc_qos_has_flag(v->qos, "PartitionMaxNodes")) {
		int64_t asked = rc_has(&c->request, RC_MAX_NODES) ? v->max_nodes : v->min_nodes;

		if (asked > p->max_nodes)
			return rc_fail(err,
				       "asks for %" PRId64
				       " nodes, and partition %s allows a job %" PRId64,
				       asked, p->name, p->max_nodes);
		v->max_nodes = rc_min(v->max_nodes, p->max_nodes);
	}
	if (p->min_nodes > v->min_nodes && !rc_qos_has_flag(v->qos, "PartitionMinNodes")) {
		if (p->min_nodes > v->max_nodes || enforced)
			return rc_fail(err,
				       "asks for %" PRId64
				       " nodes, and partition %s takes no fewer than %" PRId64,
				       v->min_nodes, p->name, p->min_nodes);
		v->min_nodes = p->min_nodes;
	}
	v->wanted_nodes = rc_max(v->min_nodes,
				 rc_min(rc_min(v->wanted_nodes, v->max_nodes), node_limit(job, v)));
	return true;
}

static void count_cpus(const struct component *c, struct variant *v)
{
	int64_t tasks = c->tasks ? c->tasks : rc_times(v->min_nodes, rc_max(1, v->tasks_per_node));

	v->node_cpus = rc_max(v->node_cpus,
			      rc_times(v->task_cpus, rc_has(&c->request, RC_OVERCOMMIT)
							     ? 1
							     : rc_max(1, v->tasks_per_node)));
	v->cpus = rc_has(&c->request, RC_OVERCOMMIT) ? v->min_nodes : rc_times(tasks, v->task_cpus);
	for (size_t i = 0; i < c->resource_count; i++)
		if (rc_gpu_type(c->resources[i].name))
			v->cpus =
				rc_max(v->cpus, rc_times(v->cpus_per_gpu, c->resources[i].per_job));
	v->needs.of[0] = v->cpus;
}

static bool holds_listed(const struct job *job, const struct component *c,
			 const struct rc_partition *p, struct rc_error *err)
{
	struct rc_spans members = rc_members_of(job->view, p);
	int64_t inside = 0;

	for (size_t i = 0; i < c->listed.len; i++)
		inside += count_within(members, c->listed.items[i]);
	return c->list_is_pool || inside == rc_count_nodes(c->listed) ||
	       rc_fail(err, "lists a node that is not in partition %s", p->name);
}

static bool fit_to_partition(struct job *job, struct component *c, struct variant *v,
			     struct rc_error *err)
{
	const struct rc_partition *p = v->partition;

	v->closed = p->state && rc_choice("UP", p->state) < 0;
	for (size_t i = 0; i < p->unmodelled.len; i++)
		find(job, UNCHECKED, "partition %s has %s, which is not modelled", p->name,
		     p->unmodelled.items[i].text);
	if (!holds_listed(job, c, p, err) || !count_tasks_and_nodes(c, v, err) ||
	    !find_account(job, c, v, err))
		return false;
	apply_defaults(job, c, v);
	if (!apply_memory_limit(job, c, v, err) || !apply_bounds(job, c, v, err))
		return false;
	count_cpus(c, v);
	return true;
}

static bool is_candidate(const struct job *job, struct rc_list names, const struct rc_partition *p)
{
	if (!job->view->has_partitions)
		return true;
	return names.len ? rc_list_find(&names, p->name) != NULL
			 : job->anywhere || p->is_default || job->view->cluster.partitions.len == 1;
}

static bool check_names(struct job *job, const struct component *c, struct rc_list names)
{
	for (size_t i = 0; i < names.len; i++) {
		bool known = false;

		rc_each (const struct rc_partition, p, job->view->cluster.partitions)
			known |= strcmp(p->name, names.items[i].text) == 0;
		if (!job->view->has_partitions)
			find(job, UNKNOWN, "%s names a partition, and the cluster record has none",
			     called(job, c));
		else if (!known)
			return find(job,
				    rc_listed(job->view->config->private_data, "partitions")
					    ? UNKNOWN
					    : IMPOSSIBLE,
				    "%s names partition %.80s, which the cluster lacks",
				    called(job, c), names.items[i].text);
	}
	return true;
}

bool make_variants(struct job *job, struct component *c)
{
	struct rc_list names = rc_items(&c->request, RC_PARTITIONS);
	const char *enforce = job->view->config->enforce_part_limits;
	struct rc_error err;

	rc_error_set(&err, "names no partition, and the cluster has no default");
	if (!check_names(job, c, names))
		return false;
	rc_each (const struct rc_partition, p, job->view->cluster.partitions) {
		struct variant variant = { p };

		if (!is_candidate(job, names, p))
			continue;
		if (fit_to_partition(job, c, &variant, &err)) {
			if (!add_feature_variants(job, c, variant))
				return false;
		} else if (names.len && enforce && rc_choice("ALL", enforce) == 0) {
			c->variant_count = 0;
			break;
		}
		if (c->variant_count > MAX_VARIANTS)
			return find(job, UNKNOWN,
				    "%s has more than %d partitions and features to choose from",
				    called(job, c), MAX_VARIANTS);
	}
	/* As a refusal, the error is one that a partial view cannot prove. */
	return c->variant_count ||
	       find(job, err.refusal ? UNKNOWN : IMPOSSIBLE, "%s %s", called(job, c), err.text);
}
