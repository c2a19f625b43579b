#include "rc-to-classad/layout.h"

#include <inttypes.h>

#include "record/gres.h"
#include "record/usage.h"

static struct rc_value amount(int64_t number)
{
	return (struct rc_value){ number ? RC_GIVEN : RC_ABSENT, .number = number };
}

static const char *factor_text(struct rc_arena *arena, struct rc_value value, int64_t unit)
{
	return value.state == RC_EXPR
		       ? rc_format(arena, "(%s)", value.text)
		       : rc_format(arena, "%" PRId64, rc_divide_up(value.number, unit));
}

/* An amount times a count: as an expression if either is one, and otherwise as usage has it. */
static struct rc_value product(struct rc_arena *arena, struct rc_value value, int64_t unit,
			       struct rc_value count, int64_t known)
{
	if (value.state == RC_ABSENT || (value.state == RC_GIVEN && count.state != RC_EXPR))
		return amount(known);
	if (count.state == RC_GIVEN && count.number == 1)
		return value;
	return (struct rc_value){ RC_EXPR, .text = rc_format(arena, "%s * %s",
							     factor_text(arena, value, unit),
							     factor_text(arena, count, 1)) };
}

static bool decides_slots(const struct rc_request *request, enum rc_field field)
{
	if (field == RC_GPUS || field == RC_GPUS_PER_NODE)
		return rc_has(request, RC_TASKS_PER_GPU);
	return field == RC_NODES || field == RC_MAX_NODES || field == RC_TASKS ||
	       field == RC_TASKS_PER_NODE || field == RC_TASKS_PER_GPU;
}

/* Where Slurm would be free to choose, HTCondor is given one shape. */
static bool check_shape(const struct job *job, size_t part, int64_t slots, struct rc_error *err)
{
	const struct rc_request *request = &job->parts[part];
	struct rc_usage open = rc_usage_asked(request);
	bool by_gpu = rc_has(request, RC_VCPUS_PER_GPU) || rc_has(request, RC_RAM_PER_GPU);

	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (request->at[field].state == RC_EXPR && decides_slots(request, field))
			return rc_refuse_in(err, path_of(job, part, rc_fields[field].name),
					    "must be a number, since it decides the slots");
	if (open.nodes.most == RC_ENDLESS &&
	    (rc_has(request, RC_NODEFILE) || rc_has(request, RC_NODELIST)))
		return rc_refuse_in(
			err, path_of(job, part, "nodelist"),
			"HTCondor cannot be given a list of nodes (give nodes, to say how many)");
	if (rc_number(request, RC_MAX_NODES) > slots)
		rc_lose(job->run, job->place, path_of(job, part, "max_nodes"),
			"HTCondor has no ranges, so the job asks for %" PRId64 " slot%s", slots,
			slots == 1 ? "" : "s");
	else if (slots == 1 && open.nodes.most > 1 &&
		 (open.task_count || (by_gpu && open.gpus.job.least)))
		rc_warn(job->run, job->place,
			path_of(job, part, open.task_count ? "tasks" : "gpus"),
			"all %" PRId64 " share one slot (give nodes to spread them)",
			open.task_count ? open.task_count : open.gpus.job.least);
	return true;
}

static bool count_gpus(struct rc_arena *arena, const struct rc_usage *usage, struct layout *layout,
		       struct rc_error *err)
{
	const struct rc_request *request = usage->request;
	enum rc_field field = RC_GPUS;
	int64_t count = 1;

	if (rc_has(request, RC_GPUS_PER_NODE)) {
		field = RC_GPUS_PER_NODE;
	} else if (rc_has(request, RC_GPUS_PER_TASK)) {
		field = RC_GPUS_PER_TASK;
		count = layout->tasks;
	} else if (rc_has(request, RC_GPUS_PER_SOCKET)) {
		field = RC_GPUS_PER_SOCKET;
		count = rc_max(1, rc_number(request, RC_SOCKETS_PER_NODE));
	} else if (request->at[RC_GPUS].state == RC_EXPR && layout->slots > 1) {
		return rc_refuse(err, "an expression cannot be shared among slots");
	}
	layout->gpus = product(arena, request->at[field], 1, amount(count), usage->gpus.floor);
	return !rc_has_gpu_gres(request) ||
	       rc_refuse(err, "a slot cannot be asked for a mix of types of GPU");
}

bool lay_out(const struct job *job, size_t part, struct layout *layout, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	const struct rc_request *request = &job->parts[part];
	struct rc_usage usage = rc_usage_packed(request);
	enum rc_field memory = rc_memory_field(request);

	*layout = (struct layout){ usage.nodes.least, usage.tasks.floor };
	if (!rc_usage_fits(&usage, err) || !check_shape(job, part, layout->slots, err))
		return false;
	if (!count_gpus(arena, &usage, layout, err))
		return rc_blame(err, "%s", path_of(job, part, "gpus"));

	bool by_gpu = rc_has(request, RC_VCPUS_PER_GPU) && layout->gpus.state != RC_ABSENT;
	layout->cpus = product(arena, request->at[by_gpu ? RC_VCPUS_PER_GPU : RC_VCPUS], 1,
			       by_gpu ? layout->gpus
				      : amount(rc_has(request, RC_OVERCOMMIT) ? 1 : layout->tasks),
			       usage.cpus.floor);
	if (memory == RC_NO_FIELD)
		return true;

	const struct rc_value counts[] = { [RC_RAM] = amount(layout->tasks),
					   [RC_RAM_PER_CPU] = layout->cpus,
					   [RC_RAM_PER_GPU] = layout->gpus,
					   [RC_RAM_PER_NODE] = amount(1) };
	if (counts[memory].state == RC_ABSENT)
		return rc_refuse_in(err, path_of(job, part, rc_fields[memory].name),
				    "means nothing without a number of GPUs");
	layout->memory =
		product(arena, request->at[memory], RC_MIB, counts[memory], usage.ram_bytes.floor);
	return true;
}
