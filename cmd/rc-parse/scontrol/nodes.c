/* Nodes, and what is in use on them. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"
#include "record/cluster_values.h"

static void read_ids(struct entry *entry, const char *key, const char *text, size_t len,
		     struct rc_ids *ids)
{
	struct rc_arena *arena = &entry->survey->arena;

	if (!entry->failed && !rc_parse_ids(arena, rc_copy(arena, text, len), ids, entry->err))
		entry->failed = !rc_blame(entry->err, "%s", key);
}

/* Takes the count and the flag off the name. */
static int64_t add_gres(struct entry *entry, struct rc_nodes *group, char *name)
{
	char *colon = strrchr(name, ':'), *flag;
	int64_t count = 1;

	if (colon && rc_is_digit(colon[1]) && !strchr(colon, '.')) {
		count = parse_number(entry, "Gres", colon + 1, 1);
		*colon = '\0';
	}
	if ((flag = strstr(name, ":no_consume"))) {
		*flag = '\0';
		rc_list_add(&entry->survey->arena, &group->unconsumed, name, 0);
	}

	struct rc_item *known = rc_list_find(&group->gres, name);
	if (known)
		entry->failed |=
			!entry->failed && !rc_add(known->number, count, &known->number, entry->err);
	else if (count > 0)
		rc_list_add(&entry->survey->arena, &group->gres, name, count);
	return count;
}

/* gres = name [":" type] [":no_consume"] ":" count ["(S:" sockets ")"], with commas between */
static void read_gres(struct entry *entry, const char *text, struct rc_nodes *group)
{
	struct rc_arena *arena = &entry->survey->arena;

	for (size_t seen = 1; *text && entry_fits(entry, seen, "resources"); seen++) {
		size_t len = strcspn(text, ",(");
		char *name = rc_copy(arena, text, len);
		int64_t count = add_gres(entry, group, name);
		const char *sockets = rc_after(text += len, "(S:");

		if (sockets && count > 0) {
			struct rc_binding *binding =
				rc_part_add(arena, &group->bindings, RC_BINDING);

			*binding = (struct rc_binding){ name, count };
			read_ids(entry, "Gres", sockets, strcspn(sockets, ")"), &binding->sockets);
		}
		if (*text == '(')
			text += strcspn(text, ")") + (strchr(text, ')') != NULL);
		text += *text == ',';
	}
}

static bool has_state(const struct entry *entry, const char *state)
{
	return strstr(or_empty(entry_value(entry, "State")), state);
}

static bool is_down(const struct entry *entry)
{
	static const char *const signs[] = { "DOWN",   "DRAIN",          "FAIL",
					     "FUTURE", "NOT_RESPONDING", "INVALID_REG" };
	const char *state = entry_value(entry, "State");

	for (const char *word = state; word; word = (word = strchr(word, '+')) ? word + 1 : NULL)
		for (size_t i = 0; i < RC_LENGTH(signs); i++)
			if (rc_after(word, signs[i]))
				return true;
	return has_state(entry, "*");
}

/* A reservation keeps a node's idle CPUs from ordinary jobs, and maintenance from all. */
static struct rc_busy use_of(struct entry *entry, const struct rc_nodes *node)
{
	int64_t cpus = rc_max(0, entry_number(entry, "CPUAlloc", 1));
	bool closed = has_state(entry, "MAINT") && !node->down;

	return (struct rc_busy){
		.cpus = cpus,
		.ram_bytes = entry_number(entry, "AllocMem", RC_MIB),
		.closed_cpus = closed ? rc_max(0, node->cpus - cpus) : RC_UNSET,
		.free_cpus = has_state(entry, "RESERVED") ? 0 : RC_UNSET,
		.job_cpus = RC_UNSET,
		.job_ram_bytes = RC_UNSET,
	};
}

/* What jobs can use of a node. */
static struct rc_nodes node_of(struct entry *entry)
{
	int64_t total = entry_number(entry, "CPUTot", 1);
	struct rc_nodes node = {
		.cpus = entry_number(entry, "CPUEfctv", 1),
		.sockets = entry_number(entry, "Sockets", 1),
		.cores = entry_number(entry, "CoresPerSocket", 1),
		.threads = above(1, entry_number(entry, "ThreadsPerCore", 1)),
		.hardware_threads = RC_UNSET,
		.ram_bytes = entry_number(entry, "RealMemory", RC_MIB),
		.spec_ram_bytes = above(0, entry_number(entry, "MemSpecLimit", RC_MIB)),
		.disk_bytes = entry_number(entry, "TmpDisk", RC_MIB),
		.weight = entry_number(entry, "Weight", 1),
		.job_cpus = RC_UNSET,
		.job_ram_bytes = RC_UNSET,
		.job_gpus = RC_UNSET,
		.arch = entry_text(entry, "Arch"),
		.os = entry_text(entry, "OS"),
		.down = is_down(entry),
		.reserved = has_state(entry, "RESERVED") || has_state(entry, "MAINT"),
	};

	if (!entry->failed && (!entry_value(entry, "NodeName") || total < 0 || node.ram_bytes < 0 ||
			       !entry_value(entry, "State")))
		entry->failed = !rc_fail(
			entry->err,
			"this node lacks CPUTot, RealMemory or State: is the text cut off?");
	node.ram_bytes = rc_max(0, rc_max(0, node.ram_bytes) - rc_max(0, node.spec_ram_bytes));
	node.cpus = node.cpus < 0 ? total : node.cpus;
	node.spec_cpus = total > node.cpus ? total - node.cpus : RC_UNSET;
	if (node.sockets > 0 && total / node.sockets == node.cores) { /* a core is one CPU */
		node.hardware_threads = node.threads;
		node.threads = RC_UNSET;
	}
	return node;
}

void read_node(struct entry *entry)
{
	struct survey *survey = entry->survey;
	struct rc_nodes node = node_of(entry);
	const char *name = entry_value(entry, "NodeName"),
		   *gres = or_empty(entry_value(entry, "Gres"));
	const char *spec = or_empty(entry_value(entry, "CPUSpecList"));
	const char *traits = rc_format(entry->scratch, "%s %s %s", gres, spec,
				       or_empty(entry_value(entry, "AvailableFeatures")));
	bool is_new;

	if (entry->failed)
		return;

	struct rc_nodes *group = add_node(survey, name, &node, traits, &is_new, entry->err);
	if (group && is_new) {
		read_gres(entry, gres, group);
		group->features = entry_names(entry, "AvailableFeatures");
		if (*spec)
			read_ids(entry, "CPUSpecList", spec, strlen(spec), &group->spec_cpu_ids);
	}
	expect_partitions(
		survey, rc_split(entry->scratch, or_empty(entry_value(entry, "Partitions")), ","));
	join_topologies(entry);
	entry->failed |= !group || !add_busy_node(survey, name, use_of(entry, &node), entry->err);
}
