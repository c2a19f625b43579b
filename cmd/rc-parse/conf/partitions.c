/* Partitions, whose Nodes= may name nodes, sets of them, or ALL. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/conf/lines.h"

struct members {
	struct conf *conf;
	struct rc_arena scratch;
	const struct rc_map *sets; /* by their place among the NodeSet lines */
	bool *has;                 /* by place among the nodes */
};

static bool add_featured(struct members *m, const char *feature)
{
	for (size_t i = 0; feature && i < m->conf->names.len; i++) {
		const char *all = or_empty(value_of(m->conf->nodes[i].line, "Features"));

		if (!spend(m->conf, 1 + (int64_t)strlen(all) / 64))
			return false;
		for (const char *at = all, *end; *at; at += strcspn(at, ","), at += *at == ',')
			m->has[i] |= (end = rc_after(at, feature)) && strchr(",", *end);
	}
	return true;
}

static bool add_members(struct members *m, const char *list, bool in_set)
{
	const struct entry *sets = m->conf->lines[SET_LINE].items;
	struct rc_list names;
	size_t at;

	if (!expand(m->conf, &m->scratch, list, &names))
		return false;
	for (size_t i = 0; i < names.len; i++) {
		const char *name = names.items[i].text;
		const struct node *node;

		if (rc_choice("ALL", name) == 0) {
			memset(m->has, true, m->conf->names.len);
			break;
		} else if (!in_set && rc_map_find(m->sets, name, &at)) {
			if (!add_featured(m, value_of(&sets[at], "Features")) ||
			    !add_members(m, value_of(&sets[at], "Nodes"), true))
				return rc_blame(m->conf->err, "%.80s", name);
		} else if ((node = node_named(m->conf, name))) {
			m->has[node - m->conf->nodes] = true;
		} else {
			return false;
		}
	}
	return true;
}

static bool complete_nodes(struct members *m, struct entry *entry)
{
	struct conf *conf = m->conf;
	struct rc_hosts hosts = { 0 };
	bool lacks_devices = false;

	m->has = rc_alloc(&m->scratch, conf->names.len + 1, sizeof *m->has);
	if (!spend(conf, (int64_t)conf->names.len / 16) ||
	    !add_members(m, value_of(entry, "Nodes"), false))
		return rc_blame(conf->err, "Nodes");
	for (size_t i = 0; i < conf->names.len; i++) {
		if (m->has[i] &&
		    !(spend(conf, 1) &&
		      rc_hosts_add(&m->scratch, &hosts, conf->nodes[i].name, 0, conf->err)))
			return false;
		lacks_devices |= m->has[i] && conf->nodes[i].lacks_devices;
	}
	rc_hosts_sort(&hosts);
	set_value(entry, "Nodes", rc_hosts_text(&m->scratch, &hosts));
	if (lacks_devices)
		rc_list_add(&m->scratch, &entry->unmodelled, "Devices", 0);
	return true;
}

static bool complete_sharing(struct entry *entry)
{
	const char *sharing = value_of(entry, "OverSubscribe");

	if (entry_says(entry, "OverSubscribe", "YES|FORCE"))
		set_value(entry, "OverSubscribe", rc_format(entry->scratch, "%s:4", sharing));
	else if (entry_says(entry, "OverSubscribe", "YES:0|YES:1|FORCE:0") ||
		 (entry_says(entry, "OverSubscribe", "EXCLUSIVE") &&
		  rc_choice("NO|NONE", or_empty(value_of(entry, "Exclusive"))) >= 0) ||
		 entry_says(entry, "Exclusive", "NODE|TOPO"))
		set_value(entry, "OverSubscribe", NULL);
	else if (sharing && rc_choice("NO|EXCLUSIVE", sharing) < 0 && !rc_after(sharing, "YES:") &&
		 !rc_after(sharing, "FORCE:"))
		return rc_fail_in(entry->err, "OverSubscribe",
				  RC_QUOTED " is not NO, YES, FORCE or EXCLUSIVE", sharing);
	if (value_of(entry, "Exclusive")) {
		set_value(entry, "ExclusiveUser", NULL);
		set_value(entry, "ExclusiveTopo", NULL);
	}
	return true;
}

static bool complete_partition(struct entry *entry)
{
	const char *priority = value_of(entry, "Priority");

	settle_memory(entry);
	set_default(entry, "State", "UP");
	set_default(entry, "PreemptMode", "CLUSTER_GLOBAL");
	set_default(entry, "PriorityTier", "1");
	set_default(entry, "PriorityJobFactor", "1");
	if (priority) {
		set_value(entry, "PriorityTier", priority);
		set_value(entry, "PriorityJobFactor", priority);
	}
	if (value_of(entry, "AllowAccounts"))
		set_value(entry, "DenyAccounts", NULL);
	if (value_of(entry, "AllowQos"))
		set_value(entry, "DenyQos", NULL);
	if (!entry_says(entry, "State", "UP|DOWN|DRAIN|INACTIVE"))
		return rc_fail_in(entry->err, "State",
				  "a partition is UP, DOWN, DRAIN or INACTIVE");
	return complete_sharing(entry);
}

static bool install_partition(struct conf *conf, const struct rc_map *sets,
			      const struct entry *line, const struct entry *usual)
{
	struct members members = { conf, .sets = sets };
	struct entry entry = copy_of(conf, line, &members.scratch);
	const char *name = or_empty(value_of(line, "PartitionName"));

	set_value(&entry, "Default", line == usual ? "YES" : "NO");
	if (rc_map_find(&conf->survey->keys[RC_PARTITION], name, &(size_t){ 0 }))
		entry.failed =
			!rc_fail(conf->err, "partition " RC_QUOTED " is defined twice", name);
	else if (!(entry.failed = !complete_nodes(&members, &entry) || !complete_partition(&entry)))
		read_partition(&entry);
	rc_arena_free(&members.scratch);
	return !entry.failed || rc_at(conf->err, line->place);
}

/* Of several defaults, the last counts. */
bool install_partitions(struct conf *conf)
{
	struct rc_map sets = { .exact = true };
	const struct entry *usual = NULL;

	rc_each (const struct entry, line, conf->lines[SET_LINE]) {
		size_t at = sets.len;

		if (rc_map_add(&conf->survey->arena, &sets, or_empty(value_of(line, "NodeSet"))) !=
		    at)
			return rc_fail_at(conf->err, line->place, "this NodeSet is defined twice");
	}
	rc_each (const struct entry, line, conf->lines[PARTITION_LINE])
		usual = entry_says(line, "Default", "YES") ? line : usual;
	rc_each (const struct entry, line, conf->lines[PARTITION_LINE])
		if (!install_partition(conf, &sets, line, usual))
			return false;
	return true;
}
