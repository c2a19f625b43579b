#include "rc-to-classad/layout.h"

#include <inttypes.h>

#include "core/units.h"
#include "record/gres.h"
#include "record/shape.h"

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

/* Multiplies an amount by a count, either of which may be an expression. */
static bool multiply(struct rc_arena *arena, struct rc_value *value, int64_t unit,
		     struct rc_value count, struct rc_error *err)
{
	if (count.state == RC_GIVEN && count.number == 1)
		return true;
	if (value->state == RC_GIVEN && count.state == RC_GIVEN)
		return rc_multiply(value->number, count.number, &value->number, err);
	*value = (struct rc_value){ RC_EXPR, .text = rc_format(arena, "%s * %s",
							       factor_text(arena, *value, unit),
							       factor_text(arena, count, 1)) };
	return true;
}

/* Where Slurm would be free to choose, the fewest nodes are taken, and filled evenly. */
static bool count_slots(const struct job *job, size_t part, struct layout *layout,
			struct rc_error *err)
{
	static const enum rc_field counts[] = { RC_NODES, RC_MAX_NODES, RC_TASKS,
						RC_TASKS_PER_NODE };
	const struct rc_request *request = &job->parts[part];
	int64_t nodes = rc_number(request, RC_NODES),
		per_node = rc_number(request, RC_TASKS_PER_NODE);
	struct rc_shape shape;

	for (size_t i = 0; i < RC_LENGTH(counts); i++)
		if (request->at[counts[i]].state == RC_EXPR)
			return rc_refuse_in(err, path_of(job, part, rc_fields[counts[i]].name),
					    "must be a number, since it decides the slots");
	if (!rc_shape_of(request, &shape, err))
		return false;
	if (!nodes && !shape.nodes &&
	    (rc_has(request, RC_NODEFILE) ||
	     (rc_has(request, RC_NODELIST) && strpbrk(rc_text(request, RC_NODELIST), ",[{/ "))))
		return rc_refuse_in(
			err, path_of(job, part, "nodelist"),
			"HTCondor cannot be given a list of nodes (give nodes, to say how many)");

	layout->slots = shape.nodes ? shape.nodes : rc_max(1, nodes);
	if (shape.tasks && shape.tasks_per_node)
		layout->slots =
			rc_max(layout->slots, rc_divide_up(shape.tasks, shape.tasks_per_node));
	layout->tasks = shape.tasks ? rc_divide_up(shape.tasks, layout->slots)
				    : rc_max(1, shape.tasks_per_node);
	if (shape.tasks > 1 && !nodes && !shape.nodes && !per_node)
		rc_warn(job->run, job->place, path_of(job, part, "tasks"),
			"all %" PRId64 " share one slot (give nodes to spread them)", shape.tasks);
	if (rc_number(request, RC_MAX_NODES) > layout->slots)
		rc_lose(job->run, job->place, path_of(job, part, "max_nodes"),
			"HTCondor has no ranges, so the job asks for %" PRId64, layout->slots);
	return true;
}

static bool count_gpus(struct rc_arena *arena, const struct rc_request *request,
		       struct layout *layout, struct rc_error *err)
{
	struct rc_value *gpus = &layout->gpus;

	if (rc_has(request, RC_GPUS_PER_NODE)) {
		*gpus = request->at[RC_GPUS_PER_NODE];
	} else if (rc_has(request, RC_GPUS_PER_TASK)) {
		*gpus = request->at[RC_GPUS_PER_TASK];
		if (!multiply(arena, gpus, 1, amount(layout->tasks), err))
			return false;
	} else if (rc_has(request, RC_GPUS_PER_SOCKET)) {
		*gpus = request->at[RC_GPUS_PER_SOCKET];
		if (!multiply(arena, gpus, 1,
			      amount(rc_max(1, rc_number(request, RC_SOCKETS_PER_NODE))), err))
			return false;
	} else if (request->at[RC_GPUS].state == RC_EXPR) {
		*gpus = request->at[RC_GPUS];
		return layout->slots == 1 ||
		       rc_refuse(err, "an expression cannot be shared among slots");
	}
	if (gpus->state != RC_EXPR)
		*gpus = amount(rc_max(gpus->number,
				      rc_divide_up(rc_number(request, RC_GPUS), layout->slots)));
	return !rc_has_gpu_gres(request) ||
	       rc_refuse(err, "a slot cannot be asked for a mix of types");
}

static bool count_cpus(struct rc_arena *arena, const struct rc_request *request,
		       struct layout *layout, struct rc_error *err)
{
	bool per_gpu = rc_has(request, RC_VCPUS_PER_GPU) && layout->gpus.state != RC_ABSENT;
	enum rc_field field = per_gpu ? RC_VCPUS_PER_GPU : RC_VCPUS;

	layout->cpus = rc_has(request, field) ? request->at[field] : amount(1);
	if (!multiply(arena, &layout->cpus, 1, per_gpu ? layout->gpus : amount(layout->tasks), err))
		return false;
	if (layout->cpus.state == RC_GIVEN)
		layout->cpus.number =
			rc_max(layout->cpus.number, rc_number(request, RC_MIN_CPUS_PER_NODE));
	return true;
}

static bool count_memory(struct rc_arena *arena, const struct rc_request *request,
			 enum rc_field field, struct layout *layout, struct rc_error *err)
{
	struct rc_value count = field == RC_RAM           ? amount(layout->tasks)
				: field == RC_RAM_PER_CPU ? layout->cpus
				: field == RC_RAM_PER_GPU ? layout->gpus
							  : amount(1);

	if (count.state == RC_ABSENT)
		return rc_refuse(err, "means nothing without a number of GPUs");
	layout->memory = request->at[field];
	return multiply(arena, &layout->memory, RC_MIB, count, err);
}

bool lay_out(const struct job *job, size_t part, struct layout *layout, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	const struct rc_request *request = &job->parts[part];
	enum rc_field memory = rc_memory_field(request);

	*layout = (struct layout){ 0 };
	if (!count_slots(job, part, layout, err))
		return false;
	if (!count_gpus(arena, request, layout, err))
		return rc_blame(err, "%s", path_of(job, part, "gpus"));
	if (!count_cpus(arena, request, layout, err))
		return rc_blame(err, "%s", path_of(job, part, "vcpus"));
	return memory == RC_NO_FIELD || count_memory(arena, request, memory, layout, err) ||
	       rc_blame(err, "%s", path_of(job, part, rc_fields[memory].name));
}
