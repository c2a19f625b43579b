/* What a component is charged, as a tally of Slurm's trackable resources. */
#include "core/units.h"
#include "rc-check-hetjob/limits/limits.h"
#include "record/gres.h"

static void charge(struct job *job, struct rc_list *usage, const char *name, int64_t amount)
{
	struct rc_item *known = rc_list_find(usage, name);

	if (known)
		known->number = rc_plus(known->number, amount);
	else
		rc_list_add(job->arena, usage, name, amount);
}

/* A typed resource counts under its type and under its bare name. */
static void charge_resource(struct job *job, struct rc_list *usage, const char *name,
			    int64_t amount)
{
	charge(job, usage, rc_format(job->arena, "gres/%s", name), amount);
	if (strchr(name, ':'))
		charge(job, usage,
		       rc_format(job->arena, "gres/%.*s", (int)strcspn(name, ":"), name), amount);
}

static struct rc_list tally(struct job *job, const struct component *c, const struct variant *v,
			    int64_t nodes, int64_t cpus, int64_t bytes)
{
	struct rc_list usage = { 0 }, licenses = rc_items(&c->request, RC_LICENSES);
	int64_t tasks = v->tasks ? v->tasks : rc_times(nodes, rc_max(1, v->tasks_per_node));

	for (const struct resource *r = c->resources; r && r < c->resources + c->resource_count;
	     r++) {
		int64_t count = rc_max(r->per_job, rc_max(rc_times(r->per_node, nodes),
							  rc_times(r->per_task, tasks)));

		charge_resource(job, &usage, r->name, count);
		if (rc_gpu_type(r->name)) {
			cpus = rc_max(cpus, rc_times(count, v->cpus_per_gpu));
			bytes = rc_max(bytes, rc_times(count, v->gpu_bytes));
		}
	}
	for (size_t i = 0; i < licenses.len; i++)
		charge(job, &usage, rc_format(job->arena, "license/%s", licenses.items[i].text),
		       licenses.items[i].number);
	charge(job, &usage, "cpu", cpus);
	charge(job, &usage, "mem", bytes);
	charge(job, &usage, "node", nodes);
	charge(job, &usage, "jobs", 1);
	charge(job, &usage, "submitted", 1);
	charge(job, &usage, "time", rc_times(least_minutes(c), RC_MINUTE));
	return usage;
}

struct rc_list requested_usage(struct job *job, const struct component *c)
{
	const struct variant *v = c->variants;

	return tally(
		job, c, v, v->min_nodes, v->cpus,
		rc_max(rc_times(v->cpu_bytes, v->cpus), rc_times(v->node_bytes, v->min_nodes)));
}

struct rc_list least_usage(struct job *job, const struct component *c)
{
	const struct variant *v = c->variants;
	int64_t nodes = fewest_alone(job, v), cpus = rc_max(v->cpus, rc_times(nodes, v->node_cpus));

	return tally(job, c, v, nodes, cpus,
		     v->memory_by_gpu ? 0
				      : rc_max(rc_times(nodes, v->node_bytes),
					       rc_times(v->cpu_bytes, cpus)));
}

struct rc_list placed_usage(struct job *job, const struct component *c)
{
	struct rc_list usage = { 0 }, licenses = rc_items(&c->request, RC_LICENSES);

	for (size_t i = 0; i < c->given.gres.len; i++)
		charge(job, &usage, rc_format(job->arena, "gres/%s", c->given.gres.items[i].text),
		       c->given.gres.items[i].number);
	for (size_t i = 0; i < licenses.len; i++)
		charge(job, &usage, rc_format(job->arena, "license/%s", licenses.items[i].text),
		       licenses.items[i].number);
	charge(job, &usage, "cpu", c->given.cpus);
	charge(job, &usage, "mem", c->given.ram_bytes);
	charge(job, &usage, "node", c->given.nodes);
	charge(job, &usage, "jobs", 1);
	charge(job, &usage, "submitted", 1);
	charge(job, &usage, "time", rc_times(least_minutes(c), RC_MINUTE));
	return usage;
}
