/* A request in GLUE's terms. */
#include "core/text.h"
#include "rc-glue/query/query.h"
#include "record/usage.h"
#include "slurm/options.h"

/* What the published figures can be held against. */
static const enum rc_field modelled[] = {
	RC_RAM,           RC_RAM_PER_CPU,   RC_RAM_PER_NODE,
	RC_VCPUS,         RC_TASKS,         RC_TASKS_PER_NODE,
	RC_NODES,         RC_MAX_NODES,     RC_MIN_CPUS_PER_NODE,
	RC_GPUS,          RC_GPUS_PER_NODE, RC_GPUS_PER_TASK,
	RC_GPU_TYPE,      RC_DISK,          RC_TIME,
	RC_MIN_TIME,      RC_PARTITIONS,    RC_EXCLUSIVE,
	RC_OVERSUBSCRIBE, RC_USE_MIN_NODES, RC_SPREAD,
	RC_NO_FIELD,
};

static struct need need_of(struct rc_arena *arena, const struct rc_request *request)
{
	struct rc_usage usage = rc_usage_of(request);
	struct rc_list queues = rc_items(request, RC_PARTITIONS);
	int64_t asked_cpus = rc_number(request, RC_MIN_CPUS_PER_NODE);
	struct need need = {
		.nodes = usage.nodes.least,
		.every = { rc_max(usage.cpus.floor, asked_cpus), usage.ram_bytes.floor,
			   usage.gpus.floor },
		.fullest = { rc_max(usage.cpus.node.least, asked_cpus), usage.ram_bytes.node.least,
			     usage.gpus.node.least },
		.most_nodes = usage.nodes.most,
		.most_node_tasks = usage.tasks.node.most,
		.gpus = usage.gpus.job.least,
		.disk_bytes = rc_number(request, RC_DISK),
		.seconds = rc_range_of(request, RC_TIME).most,
		.cpu_bytes = rc_number(request, RC_RAM_PER_CPU),
		.sought_slots = rc_times(usage.tasks_per_node, usage.task_cpus.least),
		.states_cpus = rc_has(request, RC_VCPUS),
		.states_nodes = rc_has(request, RC_NODES) || rc_has(request, RC_MAX_NODES),
		.states_memory = rc_memory_field(request) != RC_NO_FIELD,
		.all_memory = request->at[RC_RAM_PER_NODE].state == RC_WORD,
		.exclusive = rc_takes_whole_nodes(request),
	};

	need.spreads = rc_has(request, RC_SPREAD) ||
		       (need.states_nodes && !rc_has(request, RC_USE_MIN_NODES));
	if (!rc_has(request, RC_OVERCOMMIT)) {
		need.tasks = usage.tasks.job.least;
		need.task.gpus = rc_number(request, RC_GPUS_PER_TASK);
		need.task.slots = usage.task_cpus.least;
		need.task.ram_bytes =
			rc_max(rc_number(request, RC_RAM),
			       rc_times(rc_number(request, RC_RAM_PER_CPU), need.task.slots));
	}
	if (rc_text(request, RC_GPU_TYPE))
		need.gpu_model = rc_format(arena, "%s", rc_text(request, RC_GPU_TYPE));
	/* Slurm charges for every CPU of a whole node, unless the job leaves its threads idle. */
	if (need.exclusive && !rc_has(request, RC_HINT) && !rc_has(request, RC_THREADS_PER_CORE))
		need.slot_bytes = rc_number(request, RC_RAM_PER_CPU);
	for (size_t i = 0; i < queues.len; i++)
		rc_list_add(arena, &need.queues, rc_format(arena, "%s", queues.items[i].text), 0);
	return need;
}

static bool has_deadline(const struct rc_request *request)
{
	struct rc_list options = rc_extra(request, RC_SBATCH);

	for (size_t i = 0; i < options.len; i++)
		if (rc_after(options.items[i].text, "--deadline"))
			return true;
	return false;
}

static const char *why_open(struct rc_arena *arena, const struct rc_request *request)
{
	enum rc_field unknown = rc_unknown_field(request, RC_PLACEMENT, modelled);

	if (rc_has(request, RC_SWITCHES)) /* for which Slurm lets a job wait */
		unknown = RC_SWITCHES;
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (request->at[field].state == RC_EXPR)
			return "an amount of the job's is an expression";
	if (has_deadline(request))
		return "the job has a deadline, which may be too near";
	if (rc_has(request, RC_GPUS) + rc_has(request, RC_GPUS_PER_NODE) +
		    rc_has(request, RC_GPUS_PER_TASK) >
	    1)
		return "the job counts its GPUs in several ways, which a scheduler may refuse";
	if (rc_has(request, RC_GPUS_PER_TASK) && !rc_has(request, RC_TASKS))
		return "the job has GPUs for each task and no number of tasks, which Slurm may refuse";
	return unknown == RC_NO_FIELD
		       ? NULL
		       : rc_format(arena, "the job has %s, which GLUE 2.0 does not describe",
				   rc_fields[unknown].name);
}

static const char *contradiction_in(struct rc_arena *arena, const struct rc_request *request)
{
	struct rc_usage usage = rc_usage_asked(request);
	int64_t room = rc_times(usage.nodes.most, usage.tasks_per_node),
		gpus = rc_number(request, RC_GPUS);

	if (rc_number(request, RC_MIN_TIME) > rc_range_of(request, RC_TIME).most &&
	    rc_has(request, RC_TIME))
		return "the job's min_time is longer than its time";
	if (room && usage.task_count > room)
		return rc_format(arena,
				 "the job has %" PRId64 " tasks, and its nodes take only %" PRId64,
				 usage.task_count, room);
	return gpus && gpus < usage.nodes.least ? "the job has fewer GPUs than nodes" : NULL;
}

static bool same_names(struct rc_list a, struct rc_list b)
{
	for (size_t i = 0; a.len == b.len && i < a.len; i++)
		if (strcmp(a.items[i].text, b.items[i].text) != 0)
			return false;
	return a.len == b.len;
}

bool read_demand(struct rc_arena *arena, struct rc_request *request, struct demand *demand,
		 struct rc_error *err)
{
	struct rc_usage usage = rc_usage_of(request);
	const struct rc_request *parts = rc_parts(request, &demand->count);

	if (demand->given)
		return rc_fail(err, "--request takes one request, and this is a second");
	*demand = (struct demand){ true,
				   usage.cpus.job.least,
				   usage.nodes.least,
				   usage.ram_bytes.job.least,
				   usage.gpus.job.least,
				   .count = demand->count,
				   .needs = rc_alloc(arena, demand->count, sizeof *demand->needs) };
	for (size_t i = 0; i < demand->count; i++) {
		enum rc_field time = rc_has(&parts[i], RC_MIN_TIME) ? RC_MIN_TIME : RC_TIME;

		demand->needs[i] = need_of(arena, &parts[i]);
		demand->disk_bytes = rc_max(demand->disk_bytes, rc_number(&parts[i], RC_DISK));
		demand->seconds = parts[i].at[time].state == RC_WORD
					  ? RC_ENDLESS
					  : rc_max(demand->seconds, rc_number(&parts[i], time));
		demand->is_split |= !same_names(demand->needs[0].queues, demand->needs[i].queues);
		if (!demand->contradiction)
			demand->contradiction = contradiction_in(arena, &parts[i]);
	}
	demand->open =
		demand->count > 1
			? "the job is heterogeneous, and GLUE 2.0 does not say whether its components can start together"
			: why_open(arena, request);
	return rc_usage_fits(&usage, err);
}
