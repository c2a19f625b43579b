/* What a component is charged, as a tally of Slurm's trackable resources. */
#include "core/text.h"
#include "rc-check-hetjob/limits/breach.h"

static void add_all(const struct job *job, struct rc_list *tres, const char *prefix,
		    struct rc_list amounts)
{
	for (size_t i = 0; i < amounts.len; i++) {
		char *name =
			rc_alloc(job->arena, strlen(prefix) + strlen(amounts.items[i].text) + 1, 1);

		stpcpy(stpcpy(name, prefix), amounts.items[i].text);
		add_amount(job->arena, tres, name, amounts.items[i].number);
	}
}

/* In floating point, since Slurm's own rounding decides what 100 times 0.29 comes to. */
static int64_t billing_of(const struct job *job, const struct rc_partition *p, struct rc_list tres)
{
	struct rc_list flags = job->view->config->priority_flags;
	bool adds_gres = rc_listed(flags, "MAX_TRES_GRES"),
	     takes_most = adds_gres || rc_listed(flags, "MAX_TRES");
	double most = 0, sum = 0;

	if (!p->billing.len)
		return amount_in(tres, "cpu");
	rc_each (const struct rc_weight, weight, p->billing) {
		int64_t count = amount_in(tres, weight->name) /
				(strcmp(weight->name, "mem") == 0 ? RC_MIB : 1);
		double cost =
			(double)count * ((double)weight->numerator / (double)weight->denominator);

		if (!takes_most || (rc_choice("cpu|mem|node", weight->name) < 0 &&
				    (adds_gres || !rc_after(weight->name, "gres/"))))
			sum += cost;
		else if (cost > most)
			most = cost;
	}
	return most + sum < (double)RC_EIB ? (int64_t)(most + sum) : RC_ENDLESS;
}

static struct rc_list tally(const struct job *job, const struct rc_partition *p,
			    const struct allocation *given, struct rc_list licenses)
{
	struct rc_list tres = { 0 };

	rc_list_add(job->arena, &tres, "cpu", given->cpus);
	rc_list_add(job->arena, &tres, "mem", given->ram_bytes);
	rc_list_add(job->arena, &tres, "node", given->nodes);
	add_all(job, &tres, "gres/", given->gres);
	add_all(job, &tres, "license/", licenses);
	if (p)
		rc_list_add(job->arena, &tres, "billing", billing_of(job, p, tres));
	return tres;
}

static struct charge charge_for(const struct job *job, const struct component *c,
				const struct variant *v, const struct allocation *given)
{
	return (struct charge){
		c, v, tally(job, v->partition, given, licenses_of(job, c, &(bool){ false }))
	};
}

/* A limit on one type of GPU does not see a job that names none, whichever type it gets. */
static struct rc_list gres_asked(const struct job *job, const struct component *c,
				 const struct variant *v, int64_t nodes)
{
	int64_t tasks = stated_or(v->tasks, rc_times(nodes, rc_max(1, v->tasks_per_node)));
	struct rc_list gres = { 0 };

	for (const struct resource *r = c->resources; r && r < c->resources + c->resource_count;
	     r++)
		add_gres(job->arena, &gres, r->name,
			 rc_max(r->per_job, rc_max(rc_times(r->per_node, nodes),
						   rc_times(r->per_task, tasks))));
	return gres;
}

/*
 * Slurm has yet to add the CPUs that pay for memory, and knows nothing of DefMemPerGPU.  It takes
 * all of a node's memory to be that of the partition's first.
 */
static int64_t bytes_asked(const struct job *job, const struct component *c,
			   const struct variant *v, const struct allocation *asked)
{
	int64_t stated = rc_divide_up(rc_number(&c->request, RC_RAM_PER_CPU), RC_MIB);
	int64_t usual = rc_memory_rules_in(job->view, v->partition).per_cpu_bytes;

	if (rc_has(&c->request, RC_RAM_PER_GPU))
		return rc_times(amount_in(asked->gres, "gpu"), v->gpu_bytes);
	if (v->cpu_bytes)
		return rc_times(asked->cpus, stated_or(rc_times(stated, RC_MIB), usual));
	return rc_times(asked->nodes,
			v->all_memory
				? rc_max(0, extent_of(job->view, v->partition).first_ram_bytes)
				: v->node_bytes);
}

struct charge requested_charge(const struct job *job, const struct component *c,
			       const struct variant *v, int64_t cpus)
{
	struct allocation asked = { v->min_nodes, c->asked.cpus,
				    .gres = gres_asked(job, c, v, v->min_nodes) };

	asked.ram_bytes = bytes_asked(job, c, v, &asked);
	asked.cpus = stated_or(cpus, asked.cpus);
	return charge_for(job, c, v, &asked);
}

/* The fewest CPUs, and the least memory, of the nodes that suit. */
static struct allocation smallest_node(const struct job *job, const struct variant *v)
{
	struct allocation least = { 1, RC_ENDLESS, RC_ENDLESS };

	for (size_t s = 0; s < job->segment_count; s++) {
		if (!v->offers[EVER].at[s])
			continue;
		least.cpus = rc_min(least.cpus, job->segments[s].node->cpus);
		least.ram_bytes = rc_min(least.ram_bytes, job->segments[s].node->ram_bytes);
	}
	return least;
}

struct charge least_charge(const struct job *job, const struct component *c,
			   const struct variant *v)
{
	int64_t nodes = fewest_alone(job, v);
	struct allocation node = smallest_node(job, v),
			  least = { nodes, .gres = gres_asked(job, c, v, nodes) };
	int64_t gpus = amount_in(least.gres, "gpu"),
		cpus = rc_max(v->cpus, rc_times(nodes, v->node_cpus));

	least.cpus = rc_max(cpus, v->whole_nodes ? rc_times(nodes, node.cpus)
						 : rc_times(gpus, v->cpus_per_gpu));
	if (!v->counts_memory)
		least.ram_bytes = 0;
	else if (v->memory_by_gpu)
		least.ram_bytes = rc_times(gpus, v->gpu_bytes);
	else
		least.ram_bytes =
			rc_max(rc_times(nodes, v->all_memory ? node.ram_bytes : v->node_bytes),
			       rc_times(v->cpu_bytes, cpus));
	return charge_for(job, c, v, &least);
}

/* Where memory is not a consumable resource, Slurm charges for none. */
static struct allocation as_counted(const struct component *c)
{
	struct allocation given = c->given;

	if (!c->chosen->counts_memory)
		given.ram_bytes = 0;
	return given;
}

struct charge given_charge(const struct job *job, const struct component *c)
{
	struct allocation given = as_counted(c);

	if (!c->chosen->whole_nodes)
		given.gres = gres_asked(job, c, c->chosen, given.nodes);
	return charge_for(job, c, c->chosen, &given);
}

struct charge trial_charge(const struct job *job, const struct component *c)
{
	const struct variant *v = c->chosen;
	struct allocation given = c->given;

	if (job->asker->release >= 2605)
		return requested_charge(job, c, v, 0);
	given.gres = gres_asked(job, c, v, given.nodes);
	given.ram_bytes = v->cpu_bytes && !rc_has(&c->request, RC_RAM_PER_GPU)
				  ? rc_times(given.cpus, v->cpu_bytes)
				  : bytes_asked(job, c, v, &given);
	return charge_for(job, c, v, &given);
}

/* A job that has been through the trial keeps the billing that it had there. */
static struct rc_list billed_for(const struct job *job, const struct component *c)
{
	struct allocation given = as_counted(c);

	if (job->count > 1 && rc_enforces_limits(job->view))
		return trial_charge(job, c).tres;
	return tally(job, c->chosen->partition, &given, licenses_given(job, c));
}

void bill(struct job *job)
{
	for (struct component *c = job->components; c < job->components + job->count; c++)
		if (c->chosen)
			c->given.billing = amount_in(billed_for(job, c), "billing");
}

static struct rc_list totals(const struct job *job, const struct rc_partition *p)
{
	struct allocation all = { 0 };

	for (size_t i = 0; i < job->view->hosts.len; i++) {
		const struct rc_nodes *node = nodes_at(job->view, i);
		int64_t count = members_at(job->view, p, i);

		all.nodes += count;
		all.cpus = rc_plus(all.cpus, rc_times(count, node->cpus));
		all.ram_bytes = rc_plus(all.ram_bytes, rc_times(count, rc_max(0, node->ram_bytes)));
		for (size_t g = 0; count && g < node->gres.len; g++)
			add_gres(job->arena, &all.gres, node->gres.items[g].text,
				 rc_times(count, node->gres.items[g].number));
	}
	return tally(job, p, &all, job->view->cluster.licenses);
}

/* The cluster's billing is that of its dearest partition. */
int64_t total_of(const struct job *job, const struct rc_partition *partition, const char *name)
{
	int64_t most = 0;

	if (partition || strcmp(name, "billing") != 0)
		return amount_in(totals(job, partition), name);
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		most = rc_max(most, amount_in(totals(job, p), name));
	return most;
}
