/* A share's answer to a job: no if what it publishes rules the job out, yes if that covers it. */
#include <strings.h>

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

/* Past the usual limit a job may still run, under another QOS. */
static void hold_to_both(struct hearing *h, int64_t need, const char *unit, enum attribute max,
			 enum attribute usual)
{
	hold_to(h, NO, need, unit, attributes[max].name, h->share->at[max]);
	hold_to(h, UNKNOWN, need, unit, attributes[usual].name, h->share->at[usual]);
}

/* For what the site adds to a job, of which the figures give only an idea. */
static void doubt_past(struct hearing *h, int64_t need, const char *unit, enum attribute max,
		       enum attribute usual)
{
	enum attribute limit = h->share->at[usual] < 0 ? max : usual;

	if (h->answer == YES)
		hold_to(h, UNKNOWN, need, unit, attributes[limit].name, h->share->at[limit]);
}

static void hold_to_time(struct hearing *h, const struct demand *demand)
{
	const int64_t *at = h->share->at;
	enum attribute limit = demand->slots > 1 ? MAX_MULTI_SLOT_WALL_TIME : MAX_WALL_TIME;

	hold_to_both(h, demand->seconds, "seconds", limit, USUAL_WALL_TIME);
	if (at[limit] >= 0 || !demand->seconds)
		return;
	if (at[MAX_WALL_TIME] >= 0)
		hold_to(h, UNKNOWN, demand->seconds, "seconds",
			"MaxMultiSlotWallTime is unknown, but MaxWallTime", at[MAX_WALL_TIME]);
	else if (!value_of(h->share->entity, UNLIMITED))
		object(h, UNKNOWN, "MaxWallTime is unknown");
}

static void hold_to_limits(struct hearing *h, const struct demand *demand)
{
	const int64_t *at = h->share->at;

	hold_to_both(h, demand->slots, "slots", MAX_SLOTS_PER_JOB, USUAL_SLOTS);
	if (demand->slots > 1 && at[MAX_SLOTS_PER_JOB] < 0)
		object(h, UNKNOWN, "MaxSlotsPerJob is unknown");
	if (demand->count == 1)
		hold_to_both(h, demand->nodes, "nodes", MAX_NODES, USUAL_NODES);
	hold_to_time(h, demand);
	hold_to_both(h, megabytes(demand->ram_bytes), "MB", MAX_MAIN_MEMORY, USUAL_MEMORY);
	hold_to_both(h, demand->gpus, "GPUs", MAX_GPUS, USUAL_GPUS);
	hold_to(h, NO, megabytes(demand->disk_bytes) / 1000, "GB of disk", "MaxDiskSpace",
		at[MAX_DISK_SPACE]);
}

static void hold_to_nodes(struct hearing *h, const struct need *need)
{
	struct need least = *need;
	const struct share *share = h->share;
	const char *queue = value_of(share->entity, QUEUE), *lack;

	if (h->answer != NO)
		hold_to_both(h, need->fullest.slots, "slots on one node", MAX_NODE_SLOTS,
			     USUAL_NODE_SLOTS);
	if (h->answer != NO)
		hold_to_both(h, need->fullest.gpus, "GPUs on one node", MAX_NODE_GPUS,
			     USUAL_NODE_GPUS);
	hold_to_both(h, megabytes(need->fullest.ram_bytes), "MB on one node", MAX_NODE_MEMORY,
		     USUAL_NODE_MEMORY);
	/* Under a limit on memory, Slurm may lower what each CPU of a whole node gets. */
	if (share->at[MAX_NODE_MEMORY] >= 0)
		least.slot_bytes = 0;
	if (h->answer != NO && (lack = shortage(share, share->kinds, &least)))
		object(h, NO, lack);
	if (need->nodes < share->at[MIN_NODES])
		object(h,
		       need->states_nodes && need->most_nodes < share->at[MIN_NODES] ? NO : UNKNOWN,
		       rc_format(
			       share->arena,
			       "the job may have fewer nodes than MinNodesPerJob, which is %" PRId64,
			       share->at[MIN_NODES]));
	if (need->queues.len && !(queue && rc_list_find(&need->queues, queue)))
		object(h, queue ? NO : UNKNOWN,
		       queue ? "the job names another queue" : "MappingQueue is unknown");
}

/* A share that names no environment has only its limits to vouch for a job. */
static void doubt_without_nodes(struct hearing *h, const struct demand *demand)
{
	const int64_t *at = h->share->at;

	if (demand->ram_bytes && at[MAX_MAIN_MEMORY] < 0)
		object(h, UNKNOWN, "neither MaxMainMemory nor the memory of the nodes is known");
	if (demand->disk_bytes && at[MAX_DISK_SPACE] < 0)
		object(h, UNKNOWN, "neither MaxDiskSpace nor the disk of the nodes is known");
	if (demand->gpus && at[MAX_GPUS] < 0)
		object(h, UNKNOWN, "nothing is published of GPUs");
	if (demand->nodes > 1)
		object(h, UNKNOWN, "the number of nodes is unknown");
}

static bool has_reservations(const struct share *share)
{
	return value_of(share->entity, RESERVED_INSTANCES) ||
	       value_of(share->entity, LATER_INSTANCES);
}

/* MaxSlotsOnOneNode is enough for a job that needs nothing else of a node. */
static bool needs_only_slots(const struct share *share, const struct need *need)
{
	return !has_reservations(share) && need->nodes == 1 && !need->fullest.ram_bytes &&
	       !need->gpus && !need->disk_bytes &&
	       rc_times(rc_max(1, need->tasks), need->fullest.slots) <= share->at[MAX_NODE_SLOTS];
}

static void doubt_nodes(struct hearing *h, const struct need *asked)
{
	const struct share *share = h->share;
	struct need need = as_given(share, *asked);
	const char *lack = shortage(share, share->sure_kinds, &need);
	int64_t node_mb = need.all_memory ? largest_of(share->kinds).megabytes
					  : megabytes(need.fullest.ram_bytes);

	if (lack && !needs_only_slots(share, &need))
		object(h, UNKNOWN,
		       rc_format(share->arena,
				 "%s, counting only nodes that are known to be in service%s", lack,
				 has_reservations(share) ? " and not reserved" : ""));
	if (h->answer == YES && needs_best_nodes(share, &need))
		object(h, UNKNOWN,
		       "only the nodes with the most GPUs will do, and the scheduler may pick others");
	/* Slurm adds slots to pay for memory.  Only for one plain task do the limits allow for
	 * that. */
	if (need.tasks > 1 || need.gpus)
		doubt_past(h, megabytes(asked->every.ram_bytes / rc_max(1, asked->every.slots)),
			   "MB for each slot", MAX_SLOT_MEMORY, MAX_SLOT_MEMORY);
	if (need.gpus && !need.states_cpus)
		doubt_past(h, rc_divide_up(need.tasks, need.gpus), "slots for each GPU",
			   DEFAULT_GPU_SLOTS, DEFAULT_GPU_SLOTS);
	if (!need.states_memory || need.all_memory)
		doubt_past(h, node_mb, "MB on one node", MAX_NODE_MEMORY, USUAL_NODE_MEMORY);
}

/* Limits count what a job is given, which may be more than it needs. */
static void doubt_charge(struct hearing *h, const struct need *asked)
{
	const int64_t *at = h->share->at;
	struct need need = as_given(h->share, *asked);
	struct room most = most_given(h->share, &need);
	struct node_kind largest = largest_of(h->share->kinds);

	doubt_past(h, most.slots, "slots at most", MAX_SLOTS_PER_JOB, USUAL_SLOTS);
	doubt_past(h, rc_min(rc_divide_up(most.slots, need.nodes), largest.cpus),
		   "slots on one node at most", MAX_NODE_SLOTS, USUAL_NODE_SLOTS);
	doubt_past(h, rc_min(rc_divide_up(most.gpus, need.nodes), largest.gpus),
		   "GPUs on one node at most", MAX_NODE_GPUS, USUAL_NODE_GPUS);
	doubt_past(h, rc_min(megabytes(most.ram_bytes / rc_max(1, need.nodes)), largest.megabytes),
		   "MB on one node at most", MAX_NODE_MEMORY, USUAL_NODE_MEMORY);
	doubt_past(h, megabytes(most.ram_bytes), "MB at most", MAX_MAIN_MEMORY, USUAL_MEMORY);
	doubt_past(h, most.gpus, "GPUs at most", MAX_GPUS, USUAL_GPUS);
	doubt_past(h, asked->seconds ? asked->seconds : at[DEFAULT_WALL_TIME], "seconds",
		   USUAL_WALL_TIME, USUAL_WALL_TIME);
	doubt_past(h,
		   need.seconds == RC_ENDLESS
			   ? RC_ENDLESS
			   : rc_times(most.slots, rc_divide_up(need.seconds, RC_MINUTE)),
		   "slot-minutes at most", USUAL_SLOT_MINUTES, USUAL_SLOT_MINUTES);
	if (need.gpus < at[USUAL_LEAST_GPUS])
		object(h, UNKNOWN,
		       rc_format(h->share->arena,
				 "the job has fewer GPUs than %s, which is %" PRId64,
				 attributes[USUAL_LEAST_GPUS].name, at[USUAL_LEAST_GPUS]));
}

/* Such a site holds a job to all that it would like, and not only to what it needs. */
static void doubt_wishes(struct hearing *h, const struct need *need)
{
	const char *strict = value_of(h->share->entity, STRICT_LIMITS);

	doubt_past(h, (int64_t)need->queues.len, "queues to choose from", USUAL_QUEUES,
		   USUAL_QUEUES);
	if (!strict)
		return;
	doubt_past(h, need->seconds, "seconds", MAX_WALL_TIME, USUAL_WALL_TIME);
	doubt_past(h, need->states_nodes ? need->most_nodes : 0, "nodes", MAX_NODES, USUAL_NODES);
	if (need->queues.len > 1 && rc_choice("ALL", strict) == 0)
		object(h, UNKNOWN, "the site wants every queue that the job names to accept it");
}

/* Whether a rule means every member of the VO, none, or perhaps some.  The VO may be NULL. */
static enum answer is_meant(const char *rule, const char *vo)
{
	const char *name = rc_after_any_case(rule, "VO:"),
		   *group = rc_after_any_case(rule, "VOMS:/");

	if (rc_choice("ALL|NONE", rule) >= 0)
		return rc_choice("ALL", rule) == 0 ? YES : NO;
	if (!vo)
		return UNKNOWN;
	if (!name && !group)
		return strcasecmp(rule, vo) == 0 ? YES : UNKNOWN;

	const char *rest = rc_after_any_case(name ? name : group, vo);
	return !rest || (*rest && *rest != '/') ? NO : *rest ? UNKNOWN : YES;
}

static void hold_to_policy(struct hearing *h, const char *vo)
{
	const struct share *share = h->share;
	enum answer allowed = NO, denied = NO;

	if (!share->rules.len) {
		if (vo || value_of(share->entity, ACCESS_NOTE))
			object(h, UNKNOWN, "the share's mapping policy is unknown");
		return;
	}
	for (size_t i = 0; i < share->rules.len; i++) {
		const char *rule = share->rules.items[i].text,
			   *denial = rc_after_any_case(rule, "DENY:");
		enum answer *sum = denial ? &denied : &allowed,
			    meant = is_meant(denial ? denial : rule, vo);

		*sum = meant > *sum ? meant : *sum;
	}
	if (allowed != YES || denied != NO)
		object(h, allowed == NO || denied == YES ? NO : UNKNOWN,
		       rc_format(share->arena, "the mapping policy is %s%s%s",
				 share->rules.items[0].text,
				 share->rules.len > 1 ? " and more" : "",
				 vo || allowed == NO ? "" : " (name the owner's VO with --vo)"));
}

static void hold_to_state(struct hearing *h)
{
	const struct share *share = h->share;
	const char *state = value_of(share->entity, SERVING_STATE);
	const char *rules = value_of(share->entity, UNPUBLISHED_RULE);

	if (state && rc_choice("closed|draining", state) >= 0)
		object(h, NO, rc_format(share->arena, "the share is %s", state));
	else if (state && rc_choice("queueing", state) == 0)
		object(h, UNKNOWN, "the share queues jobs, but starts none for now");
	else if (state && rc_choice("production", state) < 0)
		object(h, UNKNOWN, "ServingState is unknown");
	if (rules)
		object(h, UNKNOWN,
		       rc_format(share->arena, "the site has rules that are not published: %s",
				 rules));
}

static const char *queue_instead(const struct share *share, const struct need *need)
{
	const char *queue = value_of(share->entity, QUEUE);

	return queue && rc_list_find(&need->queues, queue) ? value_of(share->entity, ALTERNATE)
							   : NULL;
}

enum answer accepts(const struct share *share, const struct demand *demand, const char *vo,
		    struct rc_list *reasons)
{
	struct hearing h = { share, reasons, YES };
	const char *instead = queue_instead(share, demand->needs);

	if (demand->contradiction)
		object(&h, NO, demand->contradiction);
	else if (share->expired)
		object(&h, UNKNOWN, "what is published has expired");
	else if (demand->is_split)
		object(&h, UNKNOWN, "the components name different queues: ask for each by itself");
	else if (instead)
		object(&h, UNKNOWN,
		       rc_format(share->arena,
				 "the share passes its jobs to %s: ask for that queue", instead));
	if (h.answer != YES)
		return h.answer;
	hold_to_limits(&h, demand);
	for (size_t i = 0; i < demand->count && (i == 0 || h.answer != NO); i++)
		hold_to_nodes(&h, &demand->needs[i]);
	if (h.answer != NO)
		hold_to(&h, NO, demand->nodes, "nodes", "the number of the share's nodes",
			nodes_for(share->kinds, &(struct need){ 0 }, (struct room){ 0 }));
	hold_to_state(&h);
	hold_to_policy(&h, vo);
	if (demand->open)
		object(&h, UNKNOWN, demand->open);
	if (!share->kinds.len)
		doubt_without_nodes(&h, demand);
	if (h.answer == YES) {
		doubt_nodes(&h, demand->needs);
		doubt_charge(&h, demand->needs);
		doubt_wishes(&h, demand->needs);
	}
	return h.answer;
}
