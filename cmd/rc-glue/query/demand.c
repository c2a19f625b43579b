/* A request in GLUE's terms. */
#include "core/units.h"
#include "rc-glue/query/query.h"
#include "record/gres.h"
#include "record/shape.h"

/* Some nodes, or all of a component's. */
struct amounts {
	int64_t nodes, tasks, cpus, gpus;
};

static bool ram_for(const struct rc_request *request, struct amounts of, int64_t *bytes,
		    struct rc_error *err)
{
	const int64_t per[] = { [RC_RAM] = of.tasks,
				[RC_RAM_PER_CPU] = of.cpus,
				[RC_RAM_PER_GPU] = of.gpus,
				[RC_RAM_PER_NODE] = of.nodes };
	enum rc_field field = rc_memory_field(request);

	*bytes = 0;
	return field == RC_NO_FIELD ||
	       rc_multiply(rc_number(request, field), per[field], bytes, err);
}

static bool add_component(const struct rc_request *request, struct demand *demand,
			  struct need *need, struct rc_error *err)
{
	enum rc_field time = rc_has(request, RC_MIN_TIME) ? RC_MIN_TIME : RC_TIME;
	struct rc_shape shape;
	int64_t ram_bytes;

	if (!rc_shape_of(request, &shape, err))
		return false;

	struct amounts all = { rc_max(1, shape.nodes ? shape.nodes : rc_number(request, RC_NODES)),
			       shape.tasks, .gpus = shape.gpus };
	struct amounts node = { 1,
				shape.even    ? shape.tasks_per_node
				: shape.nodes ? rc_divide_up(shape.tasks, shape.nodes)
					      : 1,
				.gpus = shape.node_gpus };
	if ((!all.tasks && !rc_multiply(all.nodes, rc_max(1, node.tasks), &all.tasks, err)) ||
	    !rc_multiply(all.tasks, rc_max(1, shape.task_cpus), &all.cpus, err) ||
	    !rc_multiply(rc_max(1, node.tasks), rc_max(1, shape.task_cpus), &node.cpus, err))
		return false;
	node.cpus = rc_max(node.cpus, rc_number(request, RC_MIN_CPUS_PER_NODE));
	if (!ram_for(request, all, &ram_bytes, err) ||
	    !ram_for(request, node, &need->ram_bytes, err))
		return false;
	need->nodes = shape.even ? all.nodes : 1;
	need->slots = node.cpus;
	need->exclusive = rc_takes_whole_nodes(request);
	demand->disk_bytes = rc_max(demand->disk_bytes, rc_number(request, RC_DISK));
	demand->seconds = request->at[time].state == RC_WORD
				  ? INT64_MAX
				  : rc_max(demand->seconds, rc_number(request, time));
	return rc_add(demand->slots, rc_max(all.cpus, node.cpus), &demand->slots, err) &&
	       rc_add(demand->nodes, all.nodes, &demand->nodes, err) &&
	       rc_add(demand->ram_bytes, ram_bytes, &demand->ram_bytes, err);
}

static const char *why_open(const struct rc_request *request)
{
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (request->at[field].state == RC_EXPR)
			return "an amount of the job's is an expression";
	if (rc_has(request, RC_FEATURES) || rc_has(request, RC_LICENSES) ||
	    (rc_has(request, RC_GRES) && !rc_has_gpu_gres(request)))
		return "the job needs features, licenses or resources that GLUE 2.0 does not describe";
	return rc_has_gpu_count(request) || rc_has_gpu_gres(request)
		       ? "GLUE 2.0 says nothing of GPUs"
		       : NULL;
}

bool read_demand(struct rc_arena *arena, struct rc_request *request, struct demand *demand,
		 struct rc_error *err)
{
	size_t count;
	const struct rc_request *parts = rc_parts(request, &count);

	if (demand->given)
		return rc_fail(err, "--request takes one request, and this is a second");
	demand->given = true;
	demand->count = count;
	demand->needs = rc_alloc(arena, count, sizeof *demand->needs);
	for (size_t i = 0; i < count; i++) {
		struct rc_list queues = rc_items(&parts[i], RC_PARTITIONS);

		if (!add_component(&parts[i], demand, &demand->needs[i], err))
			return false;
		if (!demand->open)
			demand->open = why_open(&parts[i]);
		for (size_t j = 0; j < queues.len; j++)
			rc_list_add(arena, &demand->needs[i].queues,
				    rc_format(arena, "%s", queues.items[j].text), 0);
	}
	return true;
}
