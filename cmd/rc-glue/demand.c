/* A request in GLUE's terms, and a share's answer to it. */
#include <inttypes.h>

#include "gres.h"
#include "query.h"
#include "shape.h"
#include "text.h"
#include "units.h"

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
			  struct rc_error *err)
{
	struct rc_shape shape;
	int64_t ram_bytes, node_ram_bytes;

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
	    !ram_for(request, node, &node_ram_bytes, err))
		return false;
	demand->node_slots = rc_max(demand->node_slots, node.cpus);
	demand->node_ram_bytes = rc_max(demand->node_ram_bytes, node_ram_bytes);
	demand->disk_bytes = rc_max(demand->disk_bytes, rc_number(request, RC_DISK));
	demand->seconds = request->at[RC_TIME].state == RC_WORD
				  ? INT64_MAX
				  : rc_max(demand->seconds, rc_number(request, RC_TIME));
	return rc_add(demand->slots, rc_max(all.cpus, node.cpus), &demand->slots, err) &&
	       rc_add(demand->ram_bytes, ram_bytes, &demand->ram_bytes, err);
}

static const char *why_open(const struct rc_request *request)
{
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (request->at[field].state == RC_EXPR)
			return "an amount of the job's is an expression";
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
	for (size_t i = 0; i < count; i++) {
		struct rc_list queues = rc_items(&parts[i], RC_PARTITIONS);

		if (!add_component(&parts[i], demand, err))
			return false;
		if (!demand->open)
			demand->open = why_open(&parts[i]);
		for (size_t j = 0; j < queues.len; j++)
			rc_list_add(arena, &demand->queues,
				    rc_format(arena, "%s", queues.items[j].text), 0);
	}
	return true;
}

struct hearing {
	const struct share *share;
	struct rc_list *reasons;
	enum answer answer;
};

/* Only the reasons for the worst answer are kept. */
static void object(struct hearing *h, enum answer answer, const char *reason)
{
	if (answer < h->answer)
		*h->reasons = (struct rc_list){ 0 };
	if (answer <= h->answer) {
		h->answer = answer;
		rc_list_add(h->share->arena, h->reasons, reason, 0);
	}
}

static void hold_to(struct hearing *h, enum answer answer, int64_t need, const char *unit,
		    const char *name, int64_t limit)
{
	struct rc_arena *arena = h->share->arena;

	if (limit >= 0 && need > limit)
		object(h, answer,
		       rc_format(arena, "the job needs %s %s, and %s is %" PRId64,
				 need == INT64_MAX ? "unlimited"
						   : rc_format(arena, "%" PRId64, need),
				 unit, name, limit));
}

static void hold_to_attribute(struct hearing *h, int64_t need, const char *unit,
			      enum attribute limit)
{
	hold_to(h, NO, need, unit, attributes[limit].name, h->share->at[limit]);
}

/* Publishers round sizes down, so a job's are too, lest one that just fits be turned away. */
static void hold_to_limits(struct hearing *h, const struct demand *demand)
{
	const int64_t *at = h->share->at;

	hold_to_attribute(h, demand->slots, "slots", MAX_SLOTS_PER_JOB);
	if (h->answer != NO || demand->node_slots < demand->slots)
		hold_to(h, NO, demand->node_slots, "slots on one node", "the most there",
			h->share->node_slots);
	if (demand->slots > 1 && at[MAX_SLOTS_PER_JOB] < 0)
		object(h, UNKNOWN, "MaxSlotsPerJob is unknown");
	hold_to_attribute(h, demand->seconds, "seconds",
			  demand->slots > 1 ? MAX_MULTI_SLOT_WALL_TIME : MAX_WALL_TIME);
	if (demand->slots > 1 && at[MAX_MULTI_SLOT_WALL_TIME] < 0)
		hold_to(h, UNKNOWN, demand->seconds, "seconds",
			"MaxMultiSlotWallTime is unknown, but MaxWallTime", at[MAX_WALL_TIME]);
	hold_to_attribute(h, demand->ram_bytes / MEGABYTE, "MB", MAX_MAIN_MEMORY);
	hold_to(h, NO, demand->node_ram_bytes / MEGABYTE, "MB on one node",
		"the largest MainMemorySize", h->share->node_megabytes);
	hold_to_attribute(h, demand->disk_bytes / (1000 * MEGABYTE), "GB of disk", MAX_DISK_SPACE);
}

enum answer accepts(const struct share *share, const struct demand *demand, struct rc_list *reasons)
{
	const char *state = value_of(share->entity, SERVING_STATE),
		   *queue = value_of(share->entity, QUEUE);
	struct hearing h = { share, reasons, YES };

	hold_to_limits(&h, demand);
	if (state && rc_choice("closed|draining", state) >= 0)
		object(&h, NO, rc_format(share->arena, "the share is %s", state));
	if (demand->queues.len && !(queue && rc_list_find(&demand->queues, queue)))
		object(&h, queue ? NO : UNKNOWN,
		       queue ? "the job names another queue" : "MappingQueue is unknown");
	if (demand->open)
		object(&h, UNKNOWN, demand->open);
	return h.answer;
}

enum answer has_room_now(const struct share *share, const struct demand *demand)
{
	int64_t slots = share->at[FREE_SLOTS], on_one = share->free_node_slots;

	if ((slots >= 0 && slots < demand->slots) || (on_one >= 0 && on_one < demand->node_slots))
		return NO;
	if (demand->slots <= on_one || (slots >= 0 && demand->slots == 1))
		return YES;
	return UNKNOWN;
}
