/* Whether a share has room for a job now. */
#include "rc-glue/query/query.h"

/* RC_UNSET if the share does not say. */
static int64_t nodes_with_room(const struct share *share, int64_t slots)
{
	int64_t nodes = share->free.len || (share->at[FREE_NODE_SLOTS] >= 0 &&
					    share->at[FREE_NODE_SLOTS] < slots)
				? 0
				: RC_UNSET;

	rc_each (const struct pair, free, share->free)
		nodes = rc_sum_if_known(nodes, free->slots >= slots ? free->number : 0);
	return nodes;
}

static enum answer has_free_slots(const struct share *share, const struct demand *demand)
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
	    (demand->slots <= share->at[FREE_NODE_SLOTS] || (slots > 0 && demand->slots == 1)))
		return YES;

	/* It is sure of room if it would fit with every node like its fullest. */
	int64_t nodes = rc_max(demand->nodes, rc_divide_up(demand->slots, need->fullest.slots));
	return nodes <= tighter(rc_max(0, nodes_with_room(share, need->fullest.slots)),
				share->at[MAX_NODES])
		       ? YES
		       : UNKNOWN;
}

/*
 * Nothing says which GPUs are free.  Nor does anything say whether the free nodes are those with
 * the disk, those that no reservation will take, or those of one block.
 */
static bool is_known_now(const struct share *share, const struct need *need)
{
	rc_each (const struct node_kind, kind, share->sure_kinds)
		if (kind->disk_megabytes < megabytes(need->disk_bytes) ||
		    (kind->is_booked && kind->seconds < need->seconds))
			return false;
	if (need->most_nodes > 1 && share->at[USUAL_NODES] >= 0)
		return false;
	return !need->gpus && (share->kinds.len || !need->disk_bytes);
}

enum answer has_room_now(const struct share *share, const struct demand *demand)
{
	enum answer answer = has_free_slots(share, demand);
	struct need need = as_given(share, *demand->needs);

	if (share->old_load || demand->is_split)
		return UNKNOWN;
	if (answer == NO)
		return NO;
	if (shortage(share, share->free_kinds, demand->needs) &&
	    nodes_for(share->free_kinds, &(struct need){ 0 }, (struct room){ 0 }) ==
		    nodes_with_room(share, 1))
		return NO;
	if (need.all_memory)
		need.every.ram_bytes = need.fullest.ram_bytes =
			rc_times(largest_of(share->kinds).megabytes, MEGABYTE);
	if (!is_known_now(share, &need))
		return UNKNOWN;
	if (!need.fullest.ram_bytes && !need.all_memory)
		return answer;
	return share->free_kinds.len && !shortage(share, share->free_kinds, &need) ? answer
										   : UNKNOWN;
}
