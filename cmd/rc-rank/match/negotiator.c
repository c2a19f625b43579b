/* The negotiator's choice: which slots are candidates, and in which order. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/match/match.h"
#include "rc-rank/match/terms.h"

enum { MAX_SLOTS = 1000000, MAX_KEPT_MIB = 320 };

const char *const level_names[LEVEL_COUNT] = {
	"NEGOTIATOR_PRE_JOB_RANK", "the job's Rank",  "NEGOTIATOR_POST_JOB_RANK",
	"the need to preempt",     "PREEMPTION_RANK",
};

bool is_one_ad(struct evaluation *ev, struct ad *ad, const char *other_type, struct rc_error *err)
{
	struct value type = evaluate_attribute(ev, "MyType", &(struct scope){ ad });

	if (type.type == STRING && rc_choice(other_type, type.string) == 0)
		return rc_fail_at(
			err, ad->place,
			"this is the ad of a %s (--job takes the job, and the rest are slots)",
			type.string);
	if (rc_is_repeated(ad, "MyType"))
		return rc_fail_at(err, ad->place,
				  "several ads have run together (put a blank line between them)");
	return true;
}

bool is_of_a_machine(struct evaluation *ev, struct ad *ad)
{
	const char *type = string_in(ev, ad, "MyType");

	return !type || rc_choice("Machine|Slot", type) >= 0;
}

bool is_slot_ad(struct ad *ad, struct rc_error *err)
{
	return has_attribute(ad, "Name") || has_attribute(ad, "Requirements") ||
	       rc_fail_at(err, ad->place,
			  "this is not a slot's ad: it has neither Name nor Requirements");
}

bool is_job_ad(struct ad *ad, struct rc_error *err)
{
	return has_attribute(ad, "Requirements") ||
	       rc_fail_at(err, ad->place,
			  "the job has no Requirements (give the output of condor_q -long, "
			  "condor_submit -dry-run - or rc-to-classad --format=ad)");
}

bool set_up_negotiator(struct pool *pool, struct rc_error *err)
{
	const struct {
		const char *name;
		struct setting *expression;
		bool *flag;
	} settings[] = {
		{ level_names[PRE_JOB], &pool->ranks[PRE_JOB] },
		{ level_names[POST_JOB], &pool->ranks[POST_JOB] },
		{ level_names[PREEMPTION], &pool->ranks[PREEMPTION] },
		{ "NEGOTIATOR_SLOT_CONSTRAINT", &pool->slot_constraint },
		{ "PREEMPTION_REQUIREMENTS", &pool->preemption_requirements },
		{ "NEGOTIATOR_CONSIDER_PREEMPTION", .flag = &pool->preempts },
		{ "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", .flag = &pool->preempts_early },
		{ "NEGOTIATOR_IGNORE_JOB_RANKS", .flag = &pool->ignores_job_rank },
	};
	struct evaluation ev = { &pool->arena };

	for (size_t i = 0; i < RC_LENGTH(settings); i++)
		if (!(settings[i].flag ? test_setting(pool->config, "NEGOTIATOR", settings[i].name,
						      settings[i].flag, err)
				       : parse_setting(pool->config, "NEGOTIATOR", settings[i].name,
						       settings[i].expression, err)))
			return false;
	if (!is_one_ad(&ev, pool->job, "Machine", err) || !is_job_ad(pool->job, err))
		return false;
	pool->known_levels = LEVEL_COUNT;
	if (!pool->ignores_job_rank)
		pool->ranks[JOB].node = attribute_node(&ev, pool->job, "Rank");
	attribute_node(&ev, pool->job, "Requirements"); /* so that a fault there is found first */
	*err = ev.err;
	return !ev.broken;
}

void begin_match(struct match *match, struct rc_arena *arena, struct ad *slot, struct ad *job)
{
	match->ev = (struct evaluation){ arena, job };
	match->slot = (struct scope){ slot, .other = job ? &match->job : NULL };
	match->job = (struct scope){ job, .other = &match->slot };
}

static void demote(struct pool *pool, struct slot *slot, enum standing standing, const char *why)
{
	slot->standing = standing;
	slot->why = add_to_group(&pool->arena, &pool->reasons[standing], why, slot->name);
}

static void check_requirements(struct pool *pool, struct slot *slot, struct match *match)
{
	static const char *const sides[] = { "job", "slot" };
	struct evaluation *ev = &match->ev;
	const char *doubt = NULL;

	for (size_t i = 0; i < RC_LENGTH(sides); i++) {
		const struct scope *side = i ? &match->slot : &match->job;
		bool met = is_true(evaluate_attribute(ev, "Requirements", side));

		if (ev->unknown) {
			doubt = rc_format(ev->arena, "the %s's Requirements use %s", sides[i],
					  ev->unknown);
		} else if (!met) {
			demote(pool, slot, NO_MATCH,
			       rc_format(ev->arena, "the %s's %s", sides[i],
					 failing_clause(ev, side)));
			return;
		}
	}
	if (doubt)
		demote(pool, slot, UNSURE, doubt);
}

/* Under a consumption policy, Requirements see what the job would take, and the ranks do not. */
static void check_match(struct pool *pool, struct slot *slot, struct match *match)
{
	const char *shortage = NULL;
	bool partitionable =
		is_true(evaluate_attribute(&match->ev, "PartitionableSlot", &match->slot));
	struct ad *consumed = partitionable ? job_as_consumed(match, &shortage) : NULL;
	bool has_gpus = integer_in(&match->ev, match->slot.ad, "TotalSlotGPUs");

	pool->any_partitionable |= partitionable;
	pool->any_consuming |= consumed != NULL;
	pool->any_gpus |= has_gpus;
	pool->any_not_consuming |= partitionable && !consumed && !has_gpus;
	use_job(match, consumed ? consumed : pool->job);
	check_requirements(pool, slot, match);
	use_job(match, pool->job);
	if (shortage && slot->standing == CANDIDATE)
		demote(pool, slot, NO_MATCH, shortage);
}

static const char *string_of(struct match *match, const struct scope *side, const char *name)
{
	struct value value = evaluate_attribute(&match->ev, name, side);

	return value.type == STRING ? value.string : NULL;
}

/* Who holds the slot, as the negotiator names submitters; or NULL. */
static const char *holder_of(struct match *match)
{
	static const char *const names[] = { "PreemptingAccountingGroup", "PreemptingUser",
					     "AccountingGroup", "RemoteUser", "RemoteOwner" };
	const char *holder = NULL;

	for (size_t i = 0; !holder && i < RC_LENGTH(names); i++)
		holder = string_of(match, &match->slot, names[i]);
	return holder;
}

static bool is_submitter(struct match *match, const char *holder)
{
	const char *group = string_of(match, &match->job, "AccountingGroup");
	const char *user = group ? group : string_of(match, &match->job, "User");
	const char *rest = user ? rc_after(holder, user) : NULL;

	return rest && (!*rest || *rest == '@');
}

/* Why the job cannot take a claimed slot from its holder, or NULL. */
static const char *why_not_preempted(const struct pool *pool, struct slot *slot,
				     struct match *match, const char *holder)
{
	struct evaluation *ev = &match->ev;
	struct value gain = rc_apply_binary(SUBTRACT, evaluate_attribute(ev, "Rank", &match->slot),
					    evaluate_attribute(ev, "CurrentRank", &match->slot));
	struct value retiring = evaluate_attribute(ev, "RetirementTimeRemaining", &match->slot);

	if (!pool->preempts)
		return "claimed, and NEGOTIATOR_CONSIDER_PREEMPTION is false";
	if (!pool->preempts_early && is_number(retiring) && as_real(retiring) > 0)
		return "claimed by a job that still has retirement time";
	slot->ranks[PREEMPTION_STATE] =
		is_number(gain) && as_real(gain) > 0 ? BY_STARTD_RANK : BY_PRIORITY;
	if (slot->ranks[PREEMPTION_STATE] == BY_STARTD_RANK)
		return NULL;
	if (is_submitter(match, holder))
		return "claimed by the same user";
	return is_false(gain) ? NULL : "claimed by a job that the slot's Rank prefers";
}

/* The negotiator adds such attributes as RemoteUserPrio for itself.  No ad shows them. */
static bool uses_accounts(const char *expression)
{
	static const char *const parts[] = { "UserPrio",        "SubmittorPrio",  "ResourcesInUse",
					     "RemoteGroup",     "SubmitterGroup", "Autoregroup",
					     "NegotiatingGroup" };

	for (size_t i = 0; i < RC_LENGTH(parts); i++)
		if (strcasestr(expression, parts[i]))
			return true;
	return false;
}

static void check_preemption_requirements(struct pool *pool, struct slot *slot, struct match *match)
{
	const struct setting *setting = &pool->preemption_requirements;
	struct value allowed = evaluate(&match->ev, setting->node, &match->slot);

	if (match->ev.unknown || (!is_number(allowed) && uses_accounts(setting->text)))
		demote(pool, slot, UNSURE,
		       "claimed, and PREEMPTION_REQUIREMENTS needs the live pool");
	else if (!is_true(allowed))
		demote(pool, slot, PASSED_OVER,
		       rc_format(match->ev.arena, "claimed, and PREEMPTION_REQUIREMENTS is %s",
				 is_false(allowed) ? "false"
						   : describe_value(&match->ev, allowed)));
}

static void check_availability(struct pool *pool, struct slot *slot, struct match *match)
{
	const struct node *constraint = pool->slot_constraint.node;
	const char *holder = holder_of(match), *why = NULL;

	slot->ranks[PREEMPTION_STATE] = NO_PREEMPTION;
	if (constraint &&
	    !is_true(evaluate(&match->ev, constraint, &(struct scope){ match->slot.ad })))
		why = "left out by NEGOTIATOR_SLOT_CONSTRAINT";
	else if (holder)
		why = why_not_preempted(pool, slot, match, holder);
	if (why)
		demote(pool, slot, PASSED_OVER, why);
	else if (slot->ranks[PREEMPTION_STATE] == BY_PRIORITY && pool->preemption_requirements.node)
		check_preemption_requirements(pool, slot, match);
}

/* Past the largest float, the negotiator's conversion gives infinity. */
static double in_32_bits(double rank)
{
	return fabs(rank) <= FLT_MAX ? (float)rank : copysign(HUGE_VAL, rank);
}

static void note_unknown(struct pool *pool, enum level level, const char *function)
{
	if (level >= pool->known_levels)
		return;
	pool->known_levels = level;
	rc_warn(pool->run, (struct rc_place){ 0 }, NULL,
		"%s uses %s, so slots that tie before it are all taken as best", level_names[level],
		function);
}

static double rank_at(struct pool *pool, const struct slot *slot, struct match *match,
		      enum level level)
{
	const struct node *node = pool->ranks[level].node;
	const struct scope *side = level == JOB ? &match->job : &match->slot;
	struct evaluation *ev = &match->ev;

	if (!node)
		return level == JOB ? 0 : NO_RANK;

	struct value value = evaluate(ev, node, side);
	if (ev->unknown) {
		if (slot->standing >= UNSURE)
			note_unknown(pool, level, ev->unknown);
		return NO_RANK;
	}
	if (is_number(value) && !isnan(as_real(value)))
		return level == JOB ? as_real(value) : in_32_bits(as_real(value));
	if (level < RANK_COUNT && slot->standing >= UNSURE) {
		const char *how = describe_value(ev, value);
		const char *term = pool->terms ? spoiled_term(pool->terms, match, level) : NULL;

		add_to_group(&pool->arena, &pool->spoiled,
			     rc_format(ev->arena, "%s is %s%s%s, and so %s", level_names[level],
				       how, term ? " in " : "", term ? term : "",
				       level == JOB ? "counts as 0" : "loses to any number"),
			     slot->name);
	}
	return level == JOB ? 0 : NO_RANK;
}

static const char *name_of(struct pool *pool, struct match *match)
{
	const char *name = string_of(match, &match->slot, "Name");

	return name ? brief(&pool->arena, slice_of(name), 255)
		    : rc_format(&pool->arena, "(slot %zu)", pool->count);
}

bool consider_slot(struct ad *ad, void *data, struct rc_error *err)
{
	struct pool *pool = data;
	struct match match;

	begin_match(&match, &pool->run->arena, ad, pool->job);
	if (!is_one_ad(&match.ev, ad, "Job", err))
		return false;
	if (!is_of_a_machine(&match.ev, ad) || integer_in(&match.ev, ad, "Absent"))
		return true;
	if (!is_slot_ad(ad, err))
		return false;
	if (pool->count == MAX_SLOTS || pool->arena.bytes > MAX_KEPT_MIB * RC_MIB)
		return rc_fail(
			err,
			"there are more than %d slots, or their names and ranks take more than %d MiB",
			MAX_SLOTS, MAX_KEPT_MIB);
	pool->slots = rc_grow(&pool->arena, pool->slots, pool->count, sizeof *pool->slots);

	struct slot *slot = &pool->slots[pool->count++];
	*slot = (struct slot){ name_of(pool, &match), pool->count, CANDIDATE };
	check_match(pool, slot, &match);
	if (slot->standing != NO_MATCH) {
		for (enum level level = 0; level < LEVEL_COUNT; level++)
			slot->ranks[level] = NO_RANK;
		if (slot->standing == CANDIDATE)
			check_availability(pool, slot, &match);
		else
			slot->ranks[PREEMPTION_STATE] =
				holder_of(&match) ? BY_PRIORITY : NO_PREEMPTION;
		for (enum level level = 0; level < RANK_COUNT; level++)
			slot->ranks[level] = rank_at(pool, slot, &match, level);
		if (slot->standing >= UNSURE && slot->ranks[PREEMPTION_STATE] != NO_PREEMPTION)
			slot->ranks[PREEMPTION] = rank_at(pool, slot, &match, PREEMPTION);
	}
	if (pool->terms && slot->standing >= UNSURE)
		slot->terms = measure_terms(pool->terms, &match);
	*err = match.ev.err;
	return !match.ev.broken;
}

enum level deciding_level(const struct pool *pool, const struct slot *a, const struct slot *b)
{
	for (enum level level = 0; level < pool->known_levels; level++)
		if (a->ranks[level] != b->ranks[level])
			return level;
	return LEVEL_COUNT;
}

static int tier_of(const struct slot *slot)
{
	return slot->standing == UNSURE ? CANDIDATE : (int)slot->standing;
}

static int better_first(const void *left, const void *right, void *pool)
{
	const struct slot *a = left, *b = right;
	enum level level = deciding_level(pool, a, b);

	if (tier_of(a) != tier_of(b))
		return tier_of(b) - tier_of(a);
	if (level < LEVEL_COUNT)
		return a->ranks[level] > b->ranks[level] ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

/* An unsure slot is best if it would be, were it to match. */
void sort_slots(struct pool *pool)
{
	const struct slot *winner = NULL;

	qsort_r(pool->slots, pool->count, sizeof *pool->slots, better_first, pool);
	for (struct slot *slot = pool->slots; slot < pool->slots + pool->count; slot++) {
		if (!winner && slot->standing == CANDIDATE)
			winner = slot;
		slot->best = slot->standing >= UNSURE &&
			     (!winner || deciding_level(pool, winner, slot) == LEVEL_COUNT);
	}
}
