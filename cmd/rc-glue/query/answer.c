/* A share's answer to a job.  Publishers round sizes down, so a job's are too, lest it just miss.
 */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-glue/query/query.h"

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

static bool has_room(const struct node_kind *kind, struct room room, int64_t slot_bytes)
{
	int64_t bytes = rc_max(room.ram_bytes, rc_times(slot_bytes, rc_max(0, kind->cpus)));

	return (kind->cpus < 0 || kind->cpus >= room.slots) &&
	       (kind->megabytes < 0 || kind->megabytes >= bytes / MEGABYTE);
}

/* How many of the share's nodes may be that large; RC_UNSET if that is not known. */
static int64_t nodes_for(const struct share *share, struct room room, int64_t slot_bytes)
{
	int64_t count = share->kinds.len ? 0 : RC_UNSET;

	rc_each (const struct node_kind, kind, share->kinds)
		if (has_room(kind, room, slot_bytes))
			count = rc_sum_if_known(count, kind->count);
	return count;
}

/* A task never spans nodes.  RC_UNSET if the number is not known. */
static int64_t room_for_tasks(const struct share *share, const struct need *need)
{
	int64_t sum = share->kinds.len && need->tasks ? 0 : RC_UNSET;

	rc_each (const struct node_kind, kind, share->kinds) {
		if (sum < 0 || kind->cpus < 0 || kind->count < 0)
			return RC_UNSET;

		int64_t tasks = kind->cpus / need->task.slots;
		if (need->task.ram_bytes && kind->megabytes >= 0)
			tasks = rc_min(tasks, rc_times(rc_plus(kind->megabytes, 1), MEGABYTE) /
						      need->task.ram_bytes);
		if (has_room(kind, need->every, need->slot_bytes))
			sum = rc_plus(sum, rc_times(tasks, kind->count));
	}
	return sum;
}

static int64_t all_megabytes(const struct share *share)
{
	int64_t sum = share->kinds.len ? 0 : RC_UNSET;

	rc_each (const struct node_kind, kind, share->kinds)
		sum = kind->megabytes < 0 || kind->count < 0
			      ? RC_UNSET
			      : rc_sum_if_known(sum,
						rc_times(rc_plus(kind->megabytes, 1), kind->count));
	return sum;
}

static void hold_to_count(struct hearing *h, const struct need *need, struct room room,
			  int64_t nodes)
{
	struct rc_arena *arena = h->share->arena;
	int64_t fitting = nodes_for(h->share, room, need->slot_bytes);

	if (h->answer != NO && fitting >= 0 && fitting < nodes)
		object(h, NO,
		       rc_format(arena,
				 "of nodes with %" PRId64 " slots and %" PRId64
				 " MB%s the job needs %" PRId64 ", and there are %" PRId64,
				 room.slots,
				 (need->slot_bytes ? need->slot_bytes : room.ram_bytes) / MEGABYTE,
				 need->slot_bytes ? " for each slot that they have" : "", nodes,
				 fitting));
}

static void hold_to_nodes(struct hearing *h, const struct need *need)
{
	const struct share *share = h->share;
	const char *queue = value_of(share->entity, QUEUE);

	if (h->answer != NO)
		hold_to(h, NO, need->fullest.slots, "slots on one node", "the most there",
			share->node_slots);
	hold_to(h, NO, need->fullest.ram_bytes / MEGABYTE, "MB on one node", "the most there",
		share->node_megabytes);
	hold_to_count(h, need, need->every, need->nodes);
	hold_to_count(h, need, need->fullest, 1);
	if (need->queues.len && !(queue && rc_list_find(&need->queues, queue)))
		object(h, queue ? NO : UNKNOWN,
		       queue ? "the job names another queue" : "MappingQueue is unknown");
}

static void hold_to_limits(struct hearing *h, const struct demand *demand)
{
	const int64_t *at = h->share->at;

	hold_to_attribute(h, demand->slots, "slots", MAX_SLOTS_PER_JOB);
	if (demand->slots > 1 && at[MAX_SLOTS_PER_JOB] < 0)
		object(h, UNKNOWN, "MaxSlotsPerJob is unknown");
	if (demand->count == 1)
		hold_to(h, NO, demand->nodes, "nodes", "MaxNodesPerJob", h->share->max_nodes);
	hold_to_attribute(h, demand->seconds, "seconds",
			  demand->slots > 1 ? MAX_MULTI_SLOT_WALL_TIME : MAX_WALL_TIME);
	if (demand->slots > 1 && at[MAX_MULTI_SLOT_WALL_TIME] < 0)
		hold_to(h, UNKNOWN, demand->seconds, "seconds",
			"MaxMultiSlotWallTime is unknown, but MaxWallTime", at[MAX_WALL_TIME]);
	hold_to_attribute(h, demand->ram_bytes / MEGABYTE, "MB", MAX_MAIN_MEMORY);
	hold_to_attribute(h, demand->disk_bytes / (1000 * MEGABYTE), "GB of disk", MAX_DISK_SPACE);
}

enum answer accepts(const struct share *share, const struct demand *demand, struct rc_list *reasons)
{
	const char *state = value_of(share->entity, SERVING_STATE);
	struct hearing h = { share, reasons, YES };

	hold_to_limits(&h, demand);
	for (size_t i = 0; i < demand->count && (i == 0 || h.answer != NO); i++)
		hold_to_nodes(&h, &demand->needs[i]);
	if (h.answer != NO) {
		hold_to(&h, NO, demand->nodes, "nodes", "their number",
			nodes_for(share, (struct room){ 0 }, 0));
		hold_to(&h, NO, demand->ram_bytes / MEGABYTE, "MB", "that of all nodes",
			all_megabytes(share));
	}
	for (size_t i = 0; i < demand->count && h.answer != NO; i++)
		hold_to(&h, NO, demand->needs[i].tasks, "tasks", "the room for them on all nodes",
			room_for_tasks(share, &demand->needs[i]));
	if (state && rc_choice("closed|draining", state) >= 0)
		object(&h, NO, rc_format(share->arena, "the share is %s", state));
	if (demand->open)
		object(&h, UNKNOWN, demand->open);
	return h.answer;
}

/* RC_UNSET if the share does not say. */
static int64_t nodes_with_room(const struct share *share, int64_t slots)
{
	int64_t nodes =
		share->free.len || (share->free_node_slots >= 0 && share->free_node_slots < slots)
			? 0
			: RC_UNSET;

	rc_each (const struct pair, free, share->free)
		nodes = rc_sum_if_known(nodes, free->slots >= slots ? free->number : 0);
	return nodes;
}

enum answer has_room_now(const struct share *share, const struct demand *demand)
{
	const struct need *need = demand->needs;
	int64_t slots = share->at[FREE_SLOTS];
	bool long_enough = !share->offers.len;

	rc_each (const struct pair, offer, share->offers)
		long_enough |= offer->slots >= demand->slots && offer->number >= demand->seconds;
	if ((slots >= 0 && slots < demand->slots) || !long_enough)
		return NO;
	for (size_t i = 0; i < demand->count; i++) {
		int64_t nodes = nodes_with_room(share, need[i].every.slots);

		if (nodes >= 0 && nodes < need[i].nodes)
			return NO;
	}
	if (nodes_with_room(share, need->fullest.slots) == 0)
		return NO;
	if (demand->count > 1 || need->exclusive)
		return UNKNOWN;
	if (demand->nodes == 1 &&
	    (demand->slots <= share->free_node_slots || (slots > 0 && demand->slots == 1)))
		return YES;
	return nodes_with_room(share, need->fullest.slots) >=
				       rc_max(demand->nodes,
					      rc_divide_up(demand->slots, need->fullest.slots)) &&
			       (share->max_nodes < 0 ||
				demand->slots / need->fullest.slots <= share->max_nodes)
		       ? YES
		       : UNKNOWN;
}
