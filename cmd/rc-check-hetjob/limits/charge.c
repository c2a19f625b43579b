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
	int64_t tasks = c->tasks ? c->tasks : rc_times(nodes, rc_max(1, v->tasks_per_node));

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

/* A whole node is charged with all its resources, asked for or not. */
static void charge_whole(struct job *job, struct rc_list *usage, const struct rc_list *whole)
{
	for (size_t i = 0; i < whole->len; i++) {
		const struct rc_item *known = rc_list_find(usage, whole->items[i].text);

		charge(job, usage, whole->items[i].text,
		       rc_max(0, whole->items[i].number - (known ? known->number : 0)));
	}
}

struct rc_list least_usage(struct job *job, const struct component *c)
{
	const struct variant *v = c->variants;
	int64_t nodes = fewest_alone(job, v), node_cpus = INT64_MAX, node_bytes = INT64_MAX,
		gpus = INT64_MAX;
	struct rc_list whole = { 0 };

	for (size_t s = 0; s < job->segment_count; s++) {
		const struct rc_nodes *node = job->segments[s].node;

		if (!v->gives[s].of[0])
			continue;
		node_cpus = rc_min(node_cpus, billed_cpus(job, c, v, node, v->node_cpus));
		node_bytes = rc_min(node_bytes,
				    v->all_memory ? rc_max(0, node->ram_bytes) : v->node_bytes);
		gpus = rc_min(gpus, resource_count(node, "gpu"));
	}

	int64_t cpus = rc_max(v->cpus, rc_times(nodes, node_cpus));
	struct rc_list usage =
		tally(job, c, v, nodes, cpus,
		      rc_max(rc_times(nodes, node_bytes),
			     rc_times(v->cpu_bytes, v->whole_nodes ? cpus : v->cpus)));
	if (v->whole_nodes)
		charge_resource(job, &whole, "gpu", rc_times(nodes, gpus));
	charge_whole(job, &usage, &whole);
	return usage;
}

/* Each node has its least share of the CPUs, and the rest fill the nodes from the first on. */
struct rc_list placed_usage(struct job *job, const struct component *c)
{
	const struct variant *v = c->chosen;
	int64_t nodes = rc_count_nodes(c->nodes), rest = rc_max(0, v->cpus - nodes * v->node_cpus),
		cpus = 0, bytes = 0;
	struct rc_list whole = { 0 };

	for (size_t s = 0; s < job->segment_count; s++) {
		const struct rc_nodes *node = job->segments[s].node;
		int64_t count = count_within(c->nodes, job->segments[s].span),
			room = rc_max(0, v->gives[s].of[0] - v->node_cpus);

		for (int64_t alike; count > 0; count -= alike) {
			int64_t more = rc_min(rest, room),
				billed = billed_cpus(job, c, v, node, v->node_cpus + more);
			bool one_thread = rc_has(&c->request, RC_HINT) ||
					  rc_has(&c->request, RC_THREADS_PER_CORE);

			alike = more ? rc_min(count, rest / more) : count;
			rest -= alike * more;
			cpus += alike * billed;
			bytes = rc_plus(
				bytes,
				rc_times(
					alike,
					v->all_memory
						? rc_max(0, node->ram_bytes)
						: rc_max(v->node_bytes,
							 rc_times(v->cpu_bytes,
								  one_thread
									  ? billed / node->threads *
										    used_threads(
											    job, c,
											    v, node)
									  : billed))));
			for (size_t i = 0; v->whole_nodes && i < node->gres.len; i++)
				charge_resource(job, &whole, node->gres.items[i].text,
						rc_times(alike, node->gres.items[i].number));
		}
	}

	struct rc_list usage = tally(job, c, v, nodes, cpus, bytes);
	charge_whole(job, &usage, &whole);
	return usage;
}
