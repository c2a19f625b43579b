/* What a job takes from a partitionable slot. */
#include <math.h>

#include "core/text.h"
#include "rc-rank/match/match.h"

struct ad *overlay(struct rc_arena *arena, struct ad *under)
{
	struct ad *ad = rc_alloc(arena, 1, sizeof *ad);

	*ad = (struct ad){ arena, under->place, .under = under };
	return ad;
}

struct rc_list resources_of(struct match *match, const char *fallback)
{
	struct value names = evaluate_attribute(&match->ev, "MachineResources", &match->slot);
	struct rc_list all =
		items_of(&match->ev, names.type == STRING ? names.string : fallback, ", ");
	struct rc_list kept = { 0 };

	for (size_t i = 0; i < all.len && i < 64; i++)
		if (rc_choice("Swap", all.items[i].text) < 0)
			rc_list_add(match->ev.arena, &kept, all.items[i].text, 0);
	return kept;
}

const char *prefixed(const struct match *match, const char *prefix, const char *resource)
{
	struct rc_buf name = { 0 };

	rc_put(&name, prefix);
	rc_put(&name, resource);
	return rc_buf_keep(match->ev.arena, &name);
}

/* A request that the job lacks counts as 0. */
static struct value consumption_of(struct match *match, const char *resource)
{
	const char *request = prefixed(match, "Request", resource);
	struct ad *job = match->job.ad;

	if (!attribute_node(&match->ev, job, request))
		rc_set_attribute(match->job.ad = overlay(match->ev.arena, job), request,
				 integer_value(0));

	struct value amount = evaluate_attribute(
		&match->ev, prefixed(match, "Consumption", resource), &match->slot);
	match->job.ad = job;
	if (is_number(amount) && as_real(amount) == floor(as_real(amount)))
		return integer_value(truncated(as_real(amount)));
	return amount;
}

struct ad *job_as_consumed(struct match *match, const char **shortage)
{
	struct evaluation *ev = &match->ev;

	if (!attribute_node(ev, match->slot.ad, "ConsumptionCpus"))
		return NULL;

	struct rc_list resources = resources_of(match, "");
	struct ad *job = overlay(ev->arena, match->job.ad);
	for (size_t i = 0; i < resources.len; i++)
		if (!attribute_node(ev, match->slot.ad,
				    prefixed(match, "Consumption", resources.items[i].text)))
			return NULL;
	for (size_t i = 0; i < resources.len; i++) {
		const char *resource = resources.items[i].text,
			   *request = prefixed(match, "Request", resource);
		const struct node *asked = attribute_node(ev, match->job.ad, request);
		struct value amount = consumption_of(match, resource);

		if (!is_true(rc_apply_binary(AT_LEAST, amount, integer_value(0))) ||
		    !is_true(rc_apply_binary(AT_MOST, amount,
					     evaluate_attribute(ev, resource, &match->slot))))
			*shortage = rc_format(
				ev->arena, "the slot has less %s than its consumption policy takes",
				resource);
		if (!asked)
			continue;
		rc_add_attribute(job, slice_of(prefixed(match, "_cp_orig_", request)))->node =
			asked;
		rc_set_attribute(job, request, amount);
	}
	return resources.len ? job : NULL;
}

static void add_child(struct match *match, struct ad *slot, const char *name, struct value amount)
{
	struct value children = evaluate_attribute(&match->ev, name, &match->slot);
	struct node *list = new_list(&match->ev);

	if (children.type != LIST)
		return;
	for (size_t i = 0; i < children.list->count; i++)
		append(&match->ev, list, eval(&match->ev, children.list->kids[i], &match->slot));
	append(&match->ev, list, amount);
	rc_add_attribute(slot, slice_of(name))->node = list;
}

/* The load is left as it is, since the ad does not say how busy the job will be. */
struct ad *slot_after_job(struct match *match)
{
	struct evaluation *ev = &match->ev;
	struct rc_list resources = resources_of(match, "Cpus Memory Disk");
	struct ad *slot = overlay(ev->arena, match->slot.ad);

	for (size_t i = 0; i < resources.len; i++) {
		const char *resource = resources.items[i].text;
		struct value amount =
			evaluate_attribute(ev, prefixed(match, "Request", resource), &match->job);

		if (!is_number(amount))
			continue;
		rc_set_attribute(slot, resource,
				 rc_apply_binary(SUBTRACT,
						 evaluate_attribute(ev, resource, &match->slot),
						 amount));
		add_child(match, slot, prefixed(match, "Child", resource), amount);
	}
	rc_set_attribute(slot, "NumDynamicSlots",
			 rc_apply_binary(ADD,
					 evaluate_attribute(ev, "NumDynamicSlots", &match->slot),
					 integer_value(1)));
	return slot;
}
