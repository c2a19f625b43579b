/* The output of scontrol show reservations. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"
#include "record/cluster_values.h"

/* Each NodeName is followed by its CoreIDs.  A node with none is reserved whole. */
static struct rc_array reserved_cores(struct entry *entry)
{
	struct rc_arena *arena = &entry->survey->arena;
	const struct rc_item *keys = entry->keys.items, *values = entry->values.items;
	struct rc_array all = { 0 };

	for (size_t i = 1; i < entry->keys.len && !entry->failed; i++) {
		const char *node = values[i - 1].text, *ids = values[i].text;

		if (strcmp(keys[i].text, "CoreIDs") != 0 || rc_choice("|(null)", ids) >= 0)
			continue;

		struct rc_reserved_cores *part = rc_part_add(arena, &all, RC_RESERVED_CORES);
		part->nodes = rc_copy(arena, node, strlen(node));
		if (!rc_parse_ids(arena, rc_copy(arena, ids, strlen(ids)), &part->cores,
				  entry->err))
			entry->failed = !rc_blame(entry->err, "CoreIDs");
	}
	return all;
}

void read_reservation(struct entry *entry)
{
	const char *name = entry_text(entry, "ReservationName");

	rc_state_part(&entry->survey->arena, &entry->survey->cluster, RC_RESERVATION_PART);
	if (!entry->keys.len) /* there are none */
		return;
	if (!name || !entry_says(entry, "State", "ACTIVE|INACTIVE")) {
		entry->failed =
			!rc_fail(entry->err,
				 "this reservation lacks its name or State: is the text cut off?");
		return;
	}

	struct rc_reservation *r = find_or_add(entry->survey, RC_RESERVATION_PART, name);
	r->name = name;
	r->start = entry_date(entry, "StartTime");
	r->end = entry_date(entry, "EndTime");
	r->active = entry_says(entry, "State", "ACTIVE");
	r->nodes = entry_text(entry, "Nodes");
	r->cores = reserved_cores(entry);
	r->licenses = entry_licenses(entry);
	r->partition = entry_text(entry, "PartitionName");
	r->flags = entry_names(entry, "Flags");
	r->users = entry_names(entry, "Users");
	r->groups = entry_names(entry, "Groups");
	r->accounts = entry_names(entry, "Accounts");
	r->qos = entry_names(entry, "QOS");
	r->allow_partitions = entry_names(entry, "AllowedPartitions");
}
