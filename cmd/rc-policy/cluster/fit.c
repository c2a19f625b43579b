/* Closes what a job leaves open, if it must: its time, its memory and the number of its nodes. */
#include "rc-policy/cluster/cluster.h"
#include "record/gres.h"

enum { MAX_TRIES = 1000 }; /* bounds the work on one job in one partition */

static const struct hardware any_node = { RC_ENDLESS, RC_ENDLESS, RC_ENDLESS, 1, 1 };

struct search {
	const struct trial *trial;
	const struct rc_request *job;
	struct changes *found;
	bool is_hopeless; /* Slurm has no room for it anyway, and has the last word */
	bool is_short, in_doubt;
	const char *named;
	int tries;
};

static void set_memory(struct rc_request *job, enum rc_field field, int64_t mib)
{
	if (mib && rc_memory_field(job) != RC_NO_FIELD)
		rc_clear(job, rc_memory_field(job));
	if (mib)
		rc_set_number(job, field, mib * RC_MIB);
}

bool apply_changes(struct rc_arena *arena, struct rc_request *job, const struct changes *changes)
{
	set_memory(job, RC_RAM_PER_NODE, changes->node_mib);
	set_memory(job, RC_RAM_PER_CPU, changes->cpu_mib);
	if (changes->minutes)
		rc_set_number(job, RC_TIME, changes->minutes * RC_MINUTE);
	if (changes->nodes && !rc_narrow_nodes(arena, job, changes->nodes,
					       rc_max(changes->nodes, changes->max_nodes)))
		return false;
	if (changes->use_min_nodes)
		rc_set_flag(job, RC_USE_MIN_NODES);
	if (changes->node_tasks) {
		rc_set_number(job, RC_TASKS, changes->tasks);
		rc_set_number(job, RC_TASKS_PER_NODE, changes->node_tasks);
	}
	if (changes->node_gpus)
		rc_set_number(job, RC_GPUS_PER_NODE, changes->node_gpus);
	return true;
}

static bool works(struct search *search, struct changes changes)
{
	struct rc_request job = *search->job;

	if (search->tries++ >= MAX_TRIES || !apply_changes(search->trial->arena, &job, &changes))
		return false;

	struct outcome outcome = try_job(search->trial, &job);
	search->in_doubt = outcome.in_doubt;
	search->is_short |= outcome.is_taken;
	if (outcome.is_taken && !search->named)
		search->named = outcome.named;
	*search->found = changes;
	return outcome.is_taken && !outcome.named && (outcome.has_room || search->is_hopeless);
}

/* The GPUs whose spread over the nodes is left to Slurm. */
static int64_t gpus_to_spread(const struct rc_request *job)
{
	int64_t per_gpu = rc_number(job, RC_TASKS_PER_GPU);

	if (rc_has(job, RC_GPUS_PER_NODE) || rc_has(job, RC_GPUS_PER_SOCKET) ||
	    rc_has(job, RC_GPUS_PER_TASK) || rc_has_gpu_gres(job))
		return 0;
	return rc_has(job, RC_GPUS) || !per_gpu
		       ? rc_number(job, RC_GPUS)
		       : rc_divide_up(rc_usage_asked(job).task_count, per_gpu);
}

/* Spreads the job evenly over so many nodes. */
static struct changes pinned(const struct rc_request *job, struct changes changes, int64_t count)
{
	int64_t tasks = rc_usage_asked(job).task_count, gpus = gpus_to_spread(job);
	int64_t stated = rc_number(job, RC_TASKS_PER_NODE);

	changes.nodes = count;
	if (count > 1 && tasks && !rc_has(job, RC_TASKS_PER_GPU) &&
	    (!stated || rc_divide_up(tasks, count) < stated)) {
		changes.tasks = tasks;
		changes.node_tasks = rc_divide_up(tasks, count);
	}
	if (count > 1 && gpus % count == 0)
		changes.node_gpus = gpus / count;
	return changes;
}

/* From the fewest nodes that may hold the job to all that there are.  Slurm wants a GPU on each. */
static struct rc_range node_counts(const struct trial *trial, const struct rc_request *job)
{
	struct rc_usage usage = rc_usage_asked(job);
	int64_t most_tasks = 1, most_gpus = 1, present = 0;

	for (size_t i = 0; i < trial->site->kind_count; i++) {
		const struct hardware *node = &trial->site->kinds[i].node;

		if (!trial->stakes[i].is_here)
			continue;
		most_tasks = rc_max(most_tasks, tasks_held(job, node));
		most_gpus = rc_max(most_gpus, node->gpus);
		present += trial->stakes[i].count;
	}
	if (gpus_to_spread(job))
		present = rc_min(present, gpus_to_spread(job));
	return (struct rc_range){ rc_max(usage.nodes.least,
					 rc_max(rc_divide_up(usage.task_count, most_tasks),
						rc_divide_up(gpus_to_spread(job), most_gpus))),
				  present };
}

/* The next number of nodes on which the fullest gets less; RC_ENDLESS if there is none. */
static int64_t next_count(const struct rc_usage *usage, int64_t count)
{
	int64_t fewer_tasks = (usage->task_count - 1) / rc_max(1, count);

	if (gpus_to_spread(usage->request))
		return count + 1;
	return fewer_tasks > 0 ? rc_divide_up(usage->task_count, fewer_tasks) : RC_ENDLESS;
}

/* No more time or CPUs than the job's QOS, its partition's or its account allow. */
static int64_t within_walls(const struct trial *trial, const char *what, int64_t amount)
{
	const char *const keys[][2] = { { "qos", trial->qos ? trial->qos : "normal" },
					{ "partition", trial->partition },
					{ "account", trial->account ? trial->account : "" } };

	for (size_t i = 0; i < RC_LENGTH(keys); i++) {
		const struct rc_item *wall =
			rc_list_find(&trial->site->walls, rc_format(trial->arena, "%s %s %s", what,
								    keys[i][0], keys[i][1]));

		amount = wall ? rc_min(amount, wall->number) : amount;
	}
	return amount;
}

/* Slurm charges for --ntasks-per-node on every node, in whole cores, even if tasks are fewer. */
static int64_t cpus_charged(const struct trial *trial, const struct rc_request *job,
			    const struct changes *changes)
{
	int64_t unit = 1, cpus = rc_times(changes->node_tasks, rc_max(1, rc_number(job, RC_VCPUS)));

	for (size_t i = 0; i < trial->site->kind_count; i++)
		if (trial->stakes[i].is_here)
			unit = rc_max(unit, trial->site->kinds[i].node.unit);
	return rc_times(changes->nodes, rc_times(rc_divide_up(cpus, unit), unit));
}

/* The highest limit of an open class on nodes that is below the number, or 0. */
static int64_t node_limit_below(const struct trial *trial, int64_t number)
{
	int64_t highest = 0;

	for (size_t i = 0; i < trial->open.count; i++) {
		int64_t limit = trial->open.classes[i]->jobs.box.most[NODES];

		highest = limit < number ? rc_max(highest, limit) : highest;
	}
	return highest;
}

/*
 * With no more nodes than a class allows, and the rest left to Slurm.  That takes the most nodes of
 * a range, but the fewest for a job without one, so a job that had none gets --use-min-nodes.
 */
static bool works_in_range(struct search *search, struct changes changes,
			   const struct rc_usage *usage)
{
	const struct trial *trial = search->trial;
	int64_t gpus = gpus_to_spread(usage->request), limit = usage->nodes.most;
	bool is_open = !rc_has(usage->request, RC_MAX_NODES);

	changes.nodes = rc_max(usage->nodes.least, is_open ? trial->nodes.least : 0);
	while ((limit = node_limit_below(trial, limit))) {
		changes.max_nodes = rc_min(rc_min(limit, trial->nodes.most), gpus ? gpus : limit);
		changes.use_min_nodes = is_open && changes.max_nodes > changes.nodes;
		if (changes.max_nodes >= changes.nodes && works(search, changes))
			return true;
	}
	return false;
}

/* Spread evenly over more and more nodes, leaving out the shapes that cost more than these CPUs. */
static bool works_spread(struct search *search, struct changes changes,
			 const struct rc_usage *usage, int64_t cpus)
{
	struct rc_range counts = node_counts(search->trial, usage->request);
	int64_t count = counts.least;

	while (count <= rc_min(usage->nodes.most, counts.most) && search->tries < MAX_TRIES) {
		struct changes shape = pinned(search->job, changes, count);

		if (cpus_charged(search->trial, usage->request, &shape) <= cpus &&
		    works(search, shape))
			return true;
		count = next_count(usage, count);
	}
	search->is_short |= !search->in_doubt || (count < RC_ENDLESS && count <= usage->nodes.most);
	return false;
}

/* With these changes: as it is, or else on fewer nodes, or else spread evenly. */
static bool works_somehow(struct search *search, struct changes changes)
{
	if (works(search, changes))
		return true;
	if (!search->in_doubt)
		return false;

	struct rc_request job = *search->job;
	apply_changes(search->trial->arena, &job, &changes);
	job = with_defaults(&job, &search->trial->rules);

	struct rc_usage usage = rc_usage_asked(&job);
	int64_t cpus = within_walls(search->trial, "cpu", RC_ENDLESS);
	return works_in_range(search, changes, &usage) ||
	       works_spread(search, changes, &usage, cpus) ||
	       (cpus < RC_ENDLESS && works_spread(search, changes, &usage, RC_ENDLESS));
}

static struct box on_any_node(const struct rc_request *job)
{
	return amounts_on(job, &(struct rules){ 0 }, &any_node);
}

static int64_t mib_or_endless(int64_t bytes)
{
	return bytes ? bytes / RC_MIB : RC_ENDLESS;
}

/* The memory that a job without any may have in the class, for each node and for each CPU. */
static struct changes lowered_default(const struct search *search, const struct class *class)
{
	const struct trial *trial = search->trial;
	const struct rc_memory_rules *rules = &trial->rules.memory;
	struct rc_request job = with_defaults(search->job, &trial->rules);
	const int64_t *limit = class->jobs.box.most;
	int64_t cpu_mib = rc_min(limit[RAM_PER_CPU], mib_or_endless(rules->max_per_cpu_bytes));
	int64_t node_mib = rc_min(rc_min(limit[RAM], mib_or_endless(rules->max_per_node_bytes)),
				  rc_times(cpu_mib, on_any_node(&job).least[VCPUS]));

	for (size_t i = 0; i < trial->site->kind_count; i++) {
		const struct kind *kind = &trial->site->kinds[i];

		if (!trial->stakes[i].is_here || !tasks_held(&job, &kind->node) ||
		    !kind->in_class[class - trial->site->policy->classes])
			continue;

		struct box box = amounts_on(&job, &trial->rules, &kind->node);
		node_mib = rc_min(node_mib, box.most[RAM]);
		cpu_mib = rc_min(cpu_mib, box.most[RAM_PER_CPU]);
	}
	return (struct changes){ .node_mib = node_mib <= RC_ENDLESS / RC_MIB ? node_mib : 0,
				 .cpu_mib = class->jobs.max[RAM_PER_CPU].text ? cpu_mib : 0 };
}

/*
 * Memory for each CPU was rounded up to a MiB, and Slurm adds to it for whole cores.  A node's
 * memory does not grow so, and is what the job gets if only these put it over the limit.
 */
static struct changes unrounded(const struct rc_request *job, const struct class *class)
{
	int64_t each = rc_number(job, RC_RAM_PER_CPU) / RC_MIB, limit = class->jobs.box.most[RAM];
	int64_t cpus = on_any_node(job).most[VCPUS];

	if (!each || !class->jobs.max[RAM].text || cpus == RC_ENDLESS ||
	    rc_times(each - 1, cpus) >= limit)
		return (struct changes){ 0 };
	return (struct changes){ .node_mib = rc_min(rc_times(each, cpus), limit) };
}

static bool works_in(struct search *search, const struct class *class)
{
	const struct rc_request *job = search->job;
	int64_t limit = class->jobs.box.most[TIME], minutes = 0;
	struct changes memory = rc_memory_field(job) == RC_NO_FIELD ? lowered_default(search, class)
								    : unrounded(job, class);

	/* To Slurm, a time of 0 is no limit. */
	if (!rc_has(job, RC_TIME) && search->trial->rules.minutes.most > limit &&
	    !(minutes = within_walls(search->trial, "time", limit)))
		return false;
	return (minutes && works_somehow(search, (struct changes){ minutes })) ||
	       (memory.cpu_mib &&
		works_somehow(search, (struct changes){ minutes, .cpu_mib = memory.cpu_mib })) ||
	       (memory.node_mib &&
		works_somehow(search, (struct changes){ minutes, memory.node_mib }));
}

static struct ruling first_fit(const struct trial *trial, const struct rc_request *job,
			       struct changes *changes)
{
	struct search search = { trial, job, changes, .is_hopeless = !has_room(trial, job) };
	bool fits = works_somehow(&search, (struct changes){ 0 });

	for (size_t i = 0; i < trial->open.count && !fits; i++)
		fits = works_in(&search, trial->open.classes[i]);
	if (fits)
		return (struct ruling){ ADMITTED };
	if (search.named)
		return (struct ruling){ REFUSED,
					rc_format(trial->arena, "no class of node %s takes the job",
						  search.named) };
	return why_not(trial, job, search.is_short);
}

/* Leaves open only the classes whose thresholds the job is above, however it is placed. */
static struct trial surely_above(struct trial trial, const struct rc_request *asked)
{
	struct rc_request job = with_defaults(asked, &trial.rules);
	struct box box = amounts_on(&job, &trial.rules, &any_node);
	size_t count = 0;

	for (size_t i = 0; i < trial.open.count; i++) {
		const struct selector *jobs = &trial.open.classes[i]->jobs;
		bool is_above = true;

		for (enum resource r = 0; r < RESOURCE_COUNT; r++)
			is_above &= !jobs->above[r].text || box.least[r] >= jobs->box.least[r];
		if (is_above)
			trial.open.classes[count++] = trial.open.classes[i];
	}
	trial.open.count = count;
	return trial;
}

/* A new shape lifts a job above a class's threshold only if no other class can take it. */
struct ruling fit(const struct trial *trial, const struct rc_request *job, struct changes *changes)
{
	struct ruling ruling = first_fit(trial, job, changes);

	if (ruling.verdict == ADMITTED && changes->nodes) {
		struct trial modest = surely_above(*trial, job);
		struct changes others;

		if (modest.open.count < trial->open.count &&
		    first_fit(&modest, job, &others).verdict == ADMITTED)
			*changes = others;
	}
	return ruling;
}
