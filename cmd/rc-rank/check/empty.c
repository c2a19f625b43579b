/* A slot as it will be when its jobs have ended. */
#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"

static struct value value_of(struct match *slot, const char *name)
{
	return evaluate_attribute(&slot->ev, name, &slot->slot);
}

/* Adds no name that the slot lacks.  The name must last. */
static void reset(struct machine *machine, struct match *slot, const char *name, struct value value)
{
	struct value now = value_of(slot, name);

	if (now.type != UNDEFINED && !is_true(rc_apply_binary(EQUAL, now, value)))
		rc_set_attribute(machine->ad, name, value);
}

static struct rc_list devices_of(struct match *slot, const char *prefix, const char *resource)
{
	const char *ids = string_in(&slot->ev, slot->slot.ad, prefixed(slot, prefix, resource));

	return items_of(&slot->ev, ids ? ids : "", ", ");
}

/* The device GPU-1a of the resource GPUs is described by the attribute GPUs_GPU_1a. */
static const struct node *device_named(struct check *check, const char *resource, const char *id)
{
	struct node *node = rc_alloc(&check->arena, 1, sizeof *node);
	char *name = rc_format(&check->arena, "%s_%s", resource, id);

	for (char *c = name; *(c += strspn(c, RC_LETTERS RC_DIGITS "_"));)
		*c = '_';
	*node = (struct node){ NAME, .name = name };
	return node;
}

static void free_devices(struct check *check, struct machine *machine, struct match *slot,
			 const char *resource, int64_t total)
{
	struct name *available = name_of(check, prefixed(slot, "Available", resource));
	int64_t hidden = (int64_t)devices_of(slot, "Offline", resource).len;

	available->traits |= RESOURCE | DEVICES;
	if (machine->partitionable && has_attribute(machine->ad, available->text)) {
		struct rc_list ids = devices_of(slot, "Assigned", resource);
		struct node *list = new_list(&(struct evaluation){ &check->arena });

		list->kids = rc_alloc(&check->arena, ids.len, sizeof(struct node *));
		for (size_t i = 0; i < ids.len; i++) {
			list->kids[list->count] = device_named(check, resource, ids.items[i].text);
			list->count += has_attribute(machine->ad, list->kids[list->count]->name);
		}
		rc_add_attribute(machine->ad, slice_of(available->text))->node = list;
		hidden = rc_plus(hidden, rc_max(0, total - (int64_t)list->count));
	}
	if (hidden) {
		machine->hiding = resource;
		machine->hidden = hidden;
	}
}

static void free_resources(struct check *check, struct machine *machine, struct match *slot)
{
	struct rc_list resources = resources_of(slot, "Cpus Memory Disk");
	bool in_use = integer_in(&slot->ev, slot->slot.ad, "NumDynamicSlots");

	for (size_t i = 0; i < resources.len; i++) {
		struct name *name = name_of(check, resources.items[i].text);
		const char *resource = name->text, *whole = prefixed(slot, "TotalSlot", resource);
		int64_t total = integer_in(&slot->ev, slot->slot.ad, whole);

		name->traits |= RESOURCE;
		if (machine->partitionable &&
		    total > integer_in(&slot->ev, slot->slot.ad, resource))
			reset(machine, slot, resource, integer_value(total));
		if (in_use && !has_attribute(machine->ad, whole))
			note_gap(check, rc_format(slot->ev.arena, "%s is in use, and has no %.80s",
						  machine->name, whole));
		if (rc_choice("Cpus|Memory|Disk", resource) < 0)
			free_devices(check, machine, slot, resource, total);
	}
}

/* The load that is not HTCondor's stays, and so does an owner at the keyboard. */
static void end_activity(struct machine *machine, struct match *slot)
{
	static const char *const loads[][2] = { { "LoadAvg", "CondorLoadAvg" },
						{ "TotalLoadAvg", "TotalCondorLoadAvg" } };

	for (size_t i = 0; i < RC_LENGTH(loads); i++) {
		struct value rest = rc_apply_binary(SUBTRACT, value_of(slot, loads[i][0]),
						    value_of(slot, loads[i][1]));

		if (is_number(rest))
			reset(machine, slot, loads[i][0], rest);
		reset(machine, slot, loads[i][1], real_value(0));
	}
	reset(machine, slot, "State", string_value("Unclaimed"));
	reset(machine, slot, "Activity", string_value("Idle"));
	reset(machine, slot, "NumDynamicSlots", integer_value(0));
}

static void note_default_time(struct check *check, struct machine *machine, struct match *slot)
{
	const char *attribute = string_in(&slot->ev, slot->slot.ad, "RcTimeAttribute");

	if (attribute && *attribute) {
		struct name *name = name_of(check, attribute);

		name->traits |= BY_POLICY;
		check->time_attribute = machine->time_attribute = name->text;
		check->time_rule = machine->ad;
	}
}

struct machine emptied(struct check *check, struct match *slot)
{
	struct evaluation *ev = &slot->ev;
	struct ad *ad = slot->slot.ad;
	const char *name = string_in(ev, ad, "Name"), *state = string_in(ev, ad, "State");
	struct machine machine = {
		brief(&check->arena, slice_of(name ? name : "a slot without a name"), 255),
		overlay(&check->arena, ad),
		.partitionable = integer_in(ev, ad, "PartitionableSlot"),
		.draining =
			integer_in(ev, ad, "Draining") || (state && strcmp(state, "Drained") == 0),
	};

	machine.consuming = machine.partitionable && has_attribute(ad, "ConsumptionCpus");
	machine.closed = integer_in(ev, ad, "Absent")    ? "it is absent from the pool"
			 : integer_in(ev, ad, "Offline") ? "it is offline"
			 : machine.draining              ? "it is being drained"
							 : NULL;
	free_resources(check, &machine, slot);
	end_activity(&machine, slot);
	note_default_time(check, &machine, slot);
	apply_slot_constraint(check, &machine, ev);
	return machine;
}
