#include "rc-check-hetjob/fit/priority.h"
#include "core/text.h"

static double weight_named(const struct rc_config *config, const char *name)
{
	const struct rc_item *item = rc_list_find(&config->priority_weights, name);

	return item ? (double)item->number : 0;
}

static double share(int64_t part, int64_t whole)
{
	return part > 0 && whole > 0 ? (double)part / (double)whole : 0;
}

struct scales measure_scales(const struct job *job)
{
	struct scales scales = { 0 };

	for (size_t s = 0; s < job->segment_count; s++) {
		scales.nodes += size_of(&job->segments[s]);
		scales.cpus += size_of(&job->segments[s]) * job->segments[s].node->cpus;
	}
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		scales.partition = rc_max(scales.partition,
					  p->priority_factor == RC_UNSET ? 1 : p->priority_factor);
	rc_each (const struct rc_qos, qos, job->view->cluster.qos)
		scales.qos = rc_max(scales.qos, qos->priority);
	return scales;
}

/* The mean of the job's shares of the nodes and of the CPUs. */
static double size_factor(const struct job *job, const struct scales *scales,
			  const struct variant *v)
{
	const struct rc_config *config = job->view->config;
	double size = (share(v->min_nodes, scales->nodes) + share(v->cpus, scales->cpus)) / 2;

	return config->favor_small || rc_listed(config->priority, "small") ? 1 - size : size;
}

/* Each weighted resource counts as the job's share of what its partition has. */
static double tres_points(const struct job *job, const struct component *c, const struct variant *v)
{
	struct rc_spans members = rc_members_of(job->view, v->partition);
	double points = 0;

	rc_each (const struct rc_weight, weight, job->view->config->priority_tres) {
		const char *gres = rc_after(weight->name, "gres/");
		int kind = rc_choice("cpu|node|mem", weight->name);
		const int64_t asked[] = { v->cpus, v->min_nodes,
					  rc_max(rc_times(v->cpu_bytes, v->cpus),
						 rc_times(v->node_bytes, v->min_nodes)) };
		int64_t all = 0;

		for (const struct segment *s = job->segments;
		     s < job->segments + job->segment_count; s++) {
			const int64_t each[] = { s->node->cpus, 1, rc_max(0, s->node->ram_bytes) };

			if (contains(members, s->span.first))
				all = rc_plus(all, rc_times(size_of(s),
							    kind >= 0 ? each[kind]
							    : gres    ? rc_gres_count(s->node, gres)
								      : 0));
		}
		points += share(weight->numerator, weight->denominator) *
			  share(kind >= 0                       ? asked[kind]
				: gres && rc_after(gres, "gpu") ? c->usage.gpus.job.least
								: 0,
				all);
	}
	return points;
}

int64_t priority_of(const struct job *job, const struct scales *scales, const struct component *c,
		    const struct variant *v)
{
	const struct rc_config *config = job->view->config;
	int64_t factor = v->partition->priority_factor;
	double size = weight_named(config, "size");

	/* A record of 0.1.0 names the factors, but not their weights. */
	if (!config->priority_weights.items &&
	    (rc_listed(config->priority, "large") || rc_listed(config->priority, "small")))
		size = UINT32_MAX;
	else if (config->priority_type && strstr(config->priority_type, "basic"))
		return 0;
	return (int64_t)(size * size_factor(job, scales, v) + tres_points(job, c, v) +
			 weight_named(config, "partition") *
				 share(factor == RC_UNSET ? 1 : factor, scales->partition) +
			 weight_named(config, "qos") *
				 share(v->own_qos ? v->own_qos->priority : 0, scales->qos));
}
