/* The output of scontrol show topology, which is the default topology without its name. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"

/* The topology to add the entry to; or NULL if it has it already, or the entry fails. */
static struct rc_topology *shown_for(struct entry *entry, const char *kind, const char *name,
				     int64_t number)
{
	struct notes *notes = entry->survey->notes;

	if (entry->failed)
		return NULL;
	if (!name || number < 0)
		entry->failed = !rc_fail(
			entry->err,
			"this line of the topology lacks its name, Level or BlockIndex: is the text cut off?");
	else if (notes->shown.kind && strcmp(notes->shown.kind, kind) != 0)
		entry->failed = !rc_fail(
			entry->err,
			"this line belongs to a second topology (to read several, use scontrol show topoconf)");
	notes->shown.kind = kind;
	return !entry->failed && add_key(entry->survey, &notes->shown_names, name) ? &notes->shown
										   : NULL;
}

void read_switch(struct entry *entry)
{
	struct rc_switch read = { entry_text(entry, "SwitchName"), entry_text(entry, "Nodes"),
				  .level = entry_number(entry, "Level", 1),
				  .switches = entry_text(entry, "Switches") };
	struct rc_topology *shown = shown_for(entry, "tree", read.name, read.level);

	if (shown)
		*(struct rc_switch *)rc_part_add(&entry->survey->arena, &shown->switches,
						 RC_SWITCH_PART) = read;
}

/* Slurm lists the smaller blocks first.  Before 24.05 it did not show their sizes. */
void read_block(struct entry *entry)
{
	struct rc_arena *arena = &entry->survey->arena;
	struct rc_block read = { entry_text(entry, "BlockName|AggregatedBlock"),
				 entry_text(entry, "Nodes"),
				 .size = entry_number(entry, "BlockSize", 1),
				 .aggregated = entry_value(entry, "AggregatedBlock") };
	struct rc_topology *shown =
		shown_for(entry, "block", read.name, entry_number(entry, "BlockIndex", 1));

	if (!shown)
		return;
	*(struct rc_block *)rc_part_add(arena, &shown->blocks, RC_BLOCK) = read;

	struct rc_list *sizes = &shown->block_sizes;
	if (read.size > (sizes->len ? sizes->items[sizes->len - 1].number : 0) &&
	    entry_fits(entry, sizes->len + 1, "sizes of block"))
		rc_list_add(arena, sizes, "", read.size);
}

void read_other_topology(struct entry *entry)
{
	shown_for(entry, entry_value(entry, "RingName") ? "ring" : "torus3d", "", 0);
}

void join_topologies(struct entry *entry)
{
	struct notes *notes = entry->survey->notes;
	struct rc_list places =
		rc_split(entry->scratch, or_empty(entry_value(entry, "Topology")), ",");

	for (size_t i = 0; i < places.len; i++)
		add_key(entry->survey, &notes->joined,
			rc_copy(entry->scratch, places.items[i].text,
				strcspn(places.items[i].text, ":")));
}

/* topoconf shows the file, and so not the nodes that joined by themselves. */
void settle_topologies(struct survey *survey)
{
	struct notes *notes = survey->notes;
	struct rc_array *all = &survey->cluster.topologies;

	rc_each (struct rc_topology, topology, *all)
		if (rc_map_find(&notes->joined, topology->name, &(size_t){ 0 }))
			*topology = (struct rc_topology){ topology->name, topology->kind };
	if (notes->shown.kind && !all->len)
		rc_cluster_add(&survey->arena, &survey->cluster, RC_TOPOLOGY_PART);
	if (!all->len)
		return;

	struct rc_topology *usual = all->items; /* topoconf shows the default first */
	if (notes->shown.kind) {
		notes->shown.name = usual->name;
		*usual = notes->shown;
	}
	usual->is_default = true;
}
