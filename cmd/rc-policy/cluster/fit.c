/* Closes what a job leaves open, if it must: its time, its memory and the number of its nodes. */
#include "rc-policy/cluster/cluster.h"
#include "record/gres.h"

enum { MAX_TRIES = 1000 }; /* bounds the work on one job in one partition */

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

void apply_changes(struct rc_request *job, const struct changes *changes)
{
	set_memory(job, RC_RAM_PER_NODE, changes->node_mib);
	set_memory(job, RC_RAM_PER_CPU, changes->cpu_mib);
	if (changes->minutes)
		rc_set_number(job, RC_TIME, changes->minutes * RC_MINUTE);
	if (changes->nodes) {
		rc_set_number(job, RC_NODES, changes->nodes);
		rc_clear(job, RC_MAX_NODES);
		rc_clear(job, RC_NODE_COUNTS);
	}
	if (changes->node_tasks) {
		rc_set_number(job, RC_TASKS, changes->tasks);
		rc_set_number(job, RC_TASKS_PER_NODE, changes->node_tasks);
	}
	if (changes->node_gpus)
		rc_set_number(job, RC_GPUS_PER_NODE, changes->node_gpus);
}

static bool works(struct search *search, struct changes changes)
{
	struct rc_request job = *search->job;

	if (search->tries++ >= MAX_TRIES)
		return false;
	apply_changes(&job, &changes);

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

/* With these changes: as it is, or else spread evenly over more and more nodes. */
static bool works_somehow(struct search *search, struct changes changes)
{
	if (works(search, changes))
		return true;
	if (!search->in_doubt)
		return false;

	struct rc_request job = *search->job;
	apply_changes(&job, &changes);
	job = with_defaults(&job, &search->trial->rules);

	struct rc_usage usage = rc_usage_asked(&job);
	struct rc_range counts = node_counts(search->trial, &job);
	int64_t count = counts.least;
	while (count <= rc_min(usage.nodes.most, counts.most) && search->tries < MAX_TRIES) {
		if (works(search, pinned(search->job, changes, count)))
			return true;
		count = next_count(&usage, count);
	}
	search->is_short |= !search->in_doubt || (count < RC_ENDLESS && count <= usage.nodes.most);
	return false;
}

/* No longer than the job's QOS, its partition's or its account allow. */
static int64_t within_walls(const struct trial *trial, int64_t minutes)
{
	const char *const keys[][2] = { { "qos", trial->qos ? trial->qos : "normal" },
					{ "partition", trial->partition },
					{ "account", trial->account ? trial->account : "" } };

	for (size_t i = 0; i < RC_LENGTH(keys); i++) {
		const struct rc_item *wall =
			rc_list_find(&trial->site->walls,
				     rc_format(trial->arena, "%s %s", keys[i][0], keys[i][1]));

		minutes = wall ? rc_min(minutes, wall->number) : minutes;
	}
	return minutes;
}

static struct box on_any_node(const struct rc_request *job)
{
	static const struct hardware any = { RC_ENDLESS, RC_ENDLESS, RC_ENDLESS, 1, 1 };

	return amounts_on(job, &(struct rules){ 0 }, &any);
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
	    !(minutes = within_walls(search->trial, limit)))
		return false;
	return (minutes && works_somehow(search, (struct changes){ minutes })) ||
	       (memory.cpu_mib &&
		works_somehow(search, (struct changes){ minutes, .cpu_mib = memory.cpu_mib })) ||
	       (memory.node_mib &&
		works_somehow(search, (struct changes){ minutes, memory.node_mib }));
}

struct ruling fit(const struct trial *trial, const struct rc_request *job, struct changes *changes)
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
