/*
 * The output of scontrol show topoconf, which alone names the topologies.  It is YAML, but as a
 * program writes it, with one key on a line.  What show topology would add is worked out here.
 */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"

enum { MAX_SWITCH_LEVEL = 32, DEFAULT_BLOCK_LEVELS = 5, MAX_BLOCK_LEVELS = 16 };
enum { MAX_TOPOLOGY_MIB = 128 };

static void add_hosts(struct entry *entry, struct rc_hosts *hosts, const char *list)
{
	if (!entry->failed && entry->scratch->bytes > (size_t)MAX_TOPOLOGY_MIB << 20)
		entry->failed =
			!rc_fail(entry->err, "the topology takes more than %d MiB to work out",
				 MAX_TOPOLOGY_MIB);
	if (list && !entry->failed)
		entry->failed = !rc_hosts_add(entry->scratch, hosts, list, 0, entry->err);
}

static const char *text_of(struct entry *entry, struct rc_hosts *hosts)
{
	rc_hosts_sort(hosts);

	const char *text = hosts->len ? rc_hosts_text(&entry->survey->arena, hosts) : NULL;
	entry->failed = entry->failed || !survey_fits(entry->survey, entry->err);
	return text;
}

struct tree {
	struct entry *entry;
	struct rc_switch *switches;
	struct rc_map places; /* of the switches, by name */
};

static void complete_switch(struct tree *tree, struct rc_switch *parent, int depth);

static void add_child(struct tree *tree, struct rc_switch *parent, const char *name, int depth,
		      struct rc_hosts *nodes)
{
	size_t at;

	if (!rc_map_find(&tree->places, name, &at) || depth == MAX_SWITCH_LEVEL) {
		tree->entry->failed =
			!rc_fail(tree->entry->err,
				 "switch " RC_QUOTED " is missing, or more than %d levels down",
				 name, MAX_SWITCH_LEVEL);
		return;
	}
	complete_switch(tree, &tree->switches[at], depth + 1);
	parent->level = rc_max(parent->level, tree->switches[at].level + 1);
	add_hosts(tree->entry, nodes, tree->switches[at].nodes);
}

/* Gives it its level, and the nodes of the switches below it. */
static void complete_switch(struct tree *tree, struct rc_switch *parent, int depth)
{
	struct entry *entry = tree->entry;
	struct rc_hosts children = { 0 }, nodes = { 0 };
	struct rc_switch done = { .level = 0 };

	if (parent->level != RC_UNSET)
		return;
	add_hosts(entry, &nodes, parent->nodes);
	add_hosts(entry, &children, parent->switches);
	rc_hosts_sort(&children);
	for (size_t i = 0; i < children.len; i++) {
		struct rc_host_range one = children.ranges[i];

		for (; one.first <= children.ranges[i].last && !entry->failed; one.first++) {
			one.last = one.first;
			add_child(tree, &done,
				  rc_hosts_text(entry->scratch, &(struct rc_hosts){ &one, 1 }),
				  depth, &nodes);
		}
	}
	parent->level = done.level;
	parent->nodes = text_of(entry, &nodes);
}

static void complete_tree(struct entry *entry, struct rc_array switches)
{
	struct tree tree = { entry, switches.items, { .exact = true } };

	for (size_t i = 0; i < switches.len && !entry->failed; i++)
		if (rc_map_add(entry->scratch, &tree.places, tree.switches[i].name) != i)
			entry->failed =
				!rc_fail(entry->err, "switch " RC_QUOTED " is defined twice",
					 tree.switches[i].name);
	for (size_t i = 0; i < switches.len && !entry->failed; i++)
		complete_switch(&tree, &tree.switches[i], 0);
}

/* Unless they are given, the sizes double from that of the first block that has nodes. */
static struct rc_list block_sizes(struct entry *entry, const struct rc_topology *topology)
{
	struct rc_list sizes = topology->block_sizes;
	struct rc_hosts first = { 0 };
	int64_t size = 0;

	if (sizes.len)
		return sizes;
	rc_each (const struct rc_block, block, topology->blocks)
		add_hosts(entry, &first, first.len ? NULL : block->nodes);
	rc_hosts_sort(&first);
	for (size_t i = 0; i < first.len; i++)
		size = rc_plus(size, first.ranges[i].last - first.ranges[i].first + 1);
	for (int level = 0; level < DEFAULT_BLOCK_LEVELS; level++, size = rc_times(size, 2))
		rc_list_add(entry->scratch, &sizes, "", size);
	return sizes;
}

static void aggregate(struct entry *entry, struct rc_topology *topology, struct rc_span members,
		      int64_t size)
{
	const struct rc_block *blocks = topology->blocks.items;
	struct rc_hosts names = { 0 }, nodes = { 0 };

	for (int64_t i = members.first; i < members.end; i++) {
		add_hosts(entry, &names, blocks[i].name);
		add_hosts(entry, &nodes, blocks[i].nodes);
	}
	*(struct rc_block *)rc_part_add(&entry->survey->arena, &topology->blocks, RC_BLOCK) =
		(struct rc_block){ text_of(entry, &names), text_of(entry, &nodes), .size = size,
				   .aggregated = true };
}

/* Neighbours form the larger blocks, but for a last few that the size below already covers. */
static void complete_blocks(struct entry *entry, struct rc_topology *topology)
{
	struct rc_list sizes = block_sizes(entry, topology);
	int64_t count = (int64_t)topology->blocks.len, base = sizes.items[0].number, below = 0;

	if (!entry->failed && (base <= 0 || sizes.len > MAX_BLOCK_LEVELS))
		entry->failed = !rc_fail(
			entry->err,
			"a topology may have at most %d sizes of block, and the first must be 1 or more",
			MAX_BLOCK_LEVELS);
	rc_each (struct rc_block, block, topology->blocks)
		block->size = base;
	topology->block_sizes = (struct rc_list){ 0 };
	for (size_t i = 0; i < sizes.len && below < count && !entry->failed; i++) {
		int64_t size = sizes.items[i].number, width = rc_min(size / base, count);

		if (width <= below)
			continue;
		rc_list_add(&entry->survey->arena, &topology->block_sizes, "", size);
		for (int64_t at = 0; below && count - at > below; at += width)
			aggregate(entry, topology,
				  (struct rc_span){ at, rc_min(at + width, count) }, size);
		below = width;
	}
}

/* Without the quotes that some need.  NULL if it is empty. */
static const char *scalar(struct entry *entry, const char *text)
{
	size_t len = strlen(text), quote = len > 1 && (*text == '\'' || *text == '"');

	return len > 2 * quote ? rc_copy(&entry->survey->arena, text + quote, len - 2 * quote)
			       : NULL;
}

static void read_key(struct entry *entry, struct rc_topology *t, const char *key, const char *value)
{
	struct rc_arena *arena = &entry->survey->arena;
	struct rc_switch *last_switch =
		t->switches.len ? (struct rc_switch *)t->switches.items + t->switches.len - 1
				: NULL;
	struct rc_block *last_block =
		t->blocks.len ? (struct rc_block *)t->blocks.items + t->blocks.len - 1 : NULL;

	if (!value && rc_choice("tree|block|ring|torus3d", key) >= 0)
		t->kind = rc_copy(arena, key, strlen(key));
	else if (value && strcmp(key, "- switch") == 0)
		((struct rc_switch *)rc_part_add(arena, &t->switches, RC_SWITCH_PART))->name =
			value;
	else if (value && strcmp(key, "- block") == 0)
		((struct rc_block *)rc_part_add(arena, &t->blocks, RC_BLOCK))->name = value;
	else if (last_switch && strcmp(key, "children") == 0)
		last_switch->switches = value;
	else if (last_switch && strcmp(key, "nodes") == 0)
		last_switch->nodes = value;
	else if (last_block && strcmp(key, "nodes") == 0)
		last_block->nodes = value;
	else if (rc_after(key, "- ") && rc_is_digit(key[2]) && strcmp(t->kind, "block") == 0)
		rc_list_add(arena, &t->block_sizes, "",
			    parse_number(entry, "block_sizes", key + 2, 1));
}

static void keep(struct entry *entry, struct rc_topology *topology)
{
	if (!topology->name)
		return;
	complete_tree(entry, topology->switches);
	if (topology->blocks.len)
		complete_blocks(entry, topology);
	*(struct rc_topology *)find_or_add(entry->survey, RC_TOPOLOGY_PART, topology->name) =
		*topology;
}

void read_topoconf(struct entry *entry)
{
	struct rc_topology topology = { .kind = "flat" };

	if (!rc_list_find(&entry->keys, "..."))
		entry->failed = !rc_fail(
			entry->err, "the topologies do not end in \"...\": is the text cut off?");
	for (size_t i = 0; i < entry->keys.len && !entry->failed; i++) {
		const char *key = entry->keys.items[i].text;
		const char *value = scalar(entry, entry->values.items[i].text);

		if (rc_choice("- topology|...", key) >= 0) {
			keep(entry, &topology);
			topology = (struct rc_topology){ value, "flat" };
		} else {
			read_key(entry, &topology, key, value);
		}
	}
}
