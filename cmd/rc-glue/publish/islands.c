/* How a topology divides a partition. */
#include "rc-glue/publish/rules.h"

static bool is_alike(const struct rc_nodes *a, const struct rc_nodes *b)
{
	return a->cpus == b->cpus && a->ram_bytes == b->ram_bytes &&
	       a->disk_bytes == b->disk_bytes && gpus_of(a) == gpus_of(b);
}

/* Of a set of hosts: how many are in the runs, and how many of those any job may have. */
static struct rc_range count_among(const struct census *census, struct rc_hosts hosts,
				   struct rc_array runs)
{
	struct rc_range count = { 0 };
	struct rc_arena scratch = { 0 };
	struct rc_spans nodes;

	rc_find_nodes(census->view, &scratch, hosts, &nodes);

	struct rc_array among = runs_among(&scratch, runs, nodes);
	rc_each (const struct run, run, among) {
		count.most += node_count(run);
		if (!run->group->down && !run->reserved_cpus)
			count.least += node_count(run);
	}
	rc_arena_free(&scratch);
	return count;
}

/* The nodes of a higher switch are those of its leaves over again. */
static void add_island(struct islands *islands, struct rc_range count, bool is_leaf)
{
	islands->largest = rc_max(islands->largest, count.most);
	islands->open = rc_max(islands->open, count.least);
	islands->total += is_leaf ? count.most : 0;
}

struct islands islands_of(const struct rules *rules, struct rc_array runs)
{
	const struct rc_topology *topology =
		rc_topology_of(&rules->view->cluster, rules->partition);
	int64_t members = rc_count_nodes(rc_members_of(rules->view, rules->partition));
	struct islands islands = { 0 };

	if (!topology)
		return islands;
	if (strcmp(topology->kind, "flat") == 0)
		return (struct islands){ members, members, members };
	rc_each (const struct rc_switch, hub, topology->switches)
		add_island(&islands, count_among(rules->census, hub->hosts, runs), hub->level == 0);
	rc_each (const struct rc_block, block, topology->blocks)
		if (!block->aggregated)
			add_island(&islands, count_among(rules->census, block->hosts, runs), true);
	return islands;
}

int64_t nodes_together(struct islands islands, struct rc_array runs)
{
	const struct run *first = runs.items;

	if (islands.largest >= islands.total)
		return RC_UNSET;
	rc_each (const struct run, run, runs)
		if (!is_alike(run->group, first->group))
			return 1;
	return rc_max(1, islands.open);
}
