/* Nodes, with the counts that slurmctld works out where a line leaves them open. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/conf/lines.h"
#include "record/cluster_index.h"

enum { MAX_CPUS = 65535 };

struct shape {
	int64_t sockets, cores, threads, cpus;
};

static void set_number(struct entry *line, const char *key, int64_t number)
{
	set_value(line, key, rc_format(line->scratch, "%" PRId64, number));
}

static int64_t count_of(struct entry *line, const char *key)
{
	return rc_max(1, entry_number(line, key, 1));
}

/* CPUs may count sockets, cores or threads.  Slurm replaces any other number. */
static struct shape shape_of(struct entry *line)
{
	struct shape s = { count_of(line, "Boards"), count_of(line, "CoresPerSocket"),
			   count_of(line, "ThreadsPerCore"), count_of(line, "CPUs") };
	int64_t socket_threads = rc_times(s.cores, s.threads);
	bool has_cpus = value_of(line, "CPUs");

	if (value_of(line, "SocketsPerBoard"))
		s.sockets = rc_times(s.sockets, count_of(line, "SocketsPerBoard"));
	else if (value_of(line, "Sockets"))
		s.sockets = count_of(line, "Sockets");
	else if (has_cpus && s.cpus % socket_threads == 0)
		s.sockets = s.cpus / socket_threads;

	int64_t all = rc_times(s.sockets, socket_threads);
	if (has_cpus &&
	    (s.cpus == s.sockets || s.cpus == rc_times(s.sockets, s.cores) || s.cpus == all))
		return s;
	if (has_cpus)
		rc_warn(line->survey->run, line->place, "CPUs",
			"%" PRId64
			" is not the number of sockets, cores or threads, so Slurm takes %" PRId64,
			s.cpus, all);
	s.cpus = all;
	return s;
}

/* Slurm takes a core of each socket in turn, from the very last core on, or from the first. */
static void choose_spec_cores(struct entry *line, struct shape s, bool *kept)
{
	const struct rc_config *config = line->survey->cluster.config.items;
	bool from_first = rc_listed(config->scheduler_options, "spec_cores_first");
	int64_t count = entry_number(line, "CoreSpecCount", 1), all = s.sockets * s.cores;

	for (int64_t i = 0; i < (count < all ? count : 1); i++) {
		int64_t core = i % s.sockets * s.cores + i / s.sockets;

		kept[from_first ? core : all - 1 - core] = true;
	}
}

/* A core is kept for the system whole, even if the list names just one of its threads. */
static bool specialize(struct conf *conf, struct entry *line, struct shape s)
{
	int64_t all = s.sockets * s.cores, each = rc_max(1, s.cpus / all), left = s.cpus;
	const char *list = value_of(line, "CPUSpecList");

	if (!list && !value_of(line, "CoreSpecCount"))
		return true;

	bool *kept = rc_alloc(line->scratch, (size_t)all, sizeof *kept);
	bool *cpus = rc_alloc(line->scratch, (size_t)(all * each), sizeof *cpus);
	if (!spend(conf, all * each / 16) || (list && !mark_ids(conf, list, 1, cpus, s.cpus)))
		return rc_blame(conf->err, "CPUSpecList");
	if (!list)
		choose_spec_cores(line, s, kept);
	for (int64_t cpu = 0; cpu < all * each; cpu++)
		kept[cpu / each] |= cpus[cpu];
	for (int64_t cpu = 0; cpu < all * each; cpu++) {
		left -= kept[cpu / each];
		cpus[cpu] |= !list && kept[cpu / each];
	}
	set_value(line, "CPUSpecList", ids_text(line->scratch, cpus, all * each));
	set_number(line, "CPUEfctv", rc_max(0, left));
	return true;
}

/* Of some states, Slurm looks only at the beginning. */
static bool check_state(struct conf *conf, const struct entry *line)
{
	static const char *const beginnings[] = { "CLOUD", "DRAIN", "EXTERNAL", "FAIL" };
	const char *state = or_empty(value_of(line, "State"));

	for (size_t i = 0; i < RC_LENGTH(beginnings); i++)
		if (rc_after(state, beginnings[i]))
			return true;
	return rc_choice("|UNKNOWN|DOWN|IDLE|ALLOCATED|ERROR|MIXED|FUTURE", state) >= 0 ||
	       rc_fail_in(conf->err, "State", RC_QUOTED " is not a state that a node can have",
			  state);
}

static bool complete_line(struct conf *conf, struct entry *line)
{
	struct shape s = shape_of(line);

	if (rc_times(s.sockets, rc_times(s.cores, s.threads)) > MAX_CPUS)
		return rc_fail(conf->err, "a node has at most %d CPUs", MAX_CPUS);
	set_number(line, "Sockets", s.sockets);
	set_number(line, "CoresPerSocket", s.cores);
	set_number(line, "CPUTot", s.cpus);
	set_value(line, "AvailableFeatures", value_of(line, "Features"));
	set_default(line, "RealMemory", "1");
	set_default(line, "TmpDisk", "0");
	set_default(line, "Weight", "1");
	if (entry_number(line, "MemSpecLimit", 1) >= entry_number(line, "RealMemory", 1))
		set_value(line, "MemSpecLimit", NULL);
	return specialize(conf, line, s);
}

static bool declare(struct conf *conf, struct entry *line)
{
	struct rc_arena *arena = &conf->survey->arena;
	struct rc_list names;

	*line = copy_of(conf, line, arena);
	if (!check_state(conf, line) || !complete_line(conf, line) ||
	    !expand(conf, arena, value_of(line, "NodeName"), &names))
		return false;
	for (size_t i = 0; i < names.len; i++) {
		size_t at = conf->names.len;

		if (rc_map_add(arena, &conf->names, names.items[i].text) != at)
			return rc_fail(conf->err, "node " RC_QUOTED " is defined twice",
				       names.items[i].text);
		if (at == MAX_NODES)
			return rc_fail(conf->err, "there are more than %d nodes", MAX_NODES);
		conf->nodes = rc_grow(arena, conf->nodes, at, sizeof *conf->nodes);
		conf->nodes[at] = (struct node){ names.items[i].text, line,
						 .state = value_of(line, "State") };
	}
	return true;
}

struct node *node_named(struct conf *conf, const char *name)
{
	size_t at;

	if (rc_map_find(&conf->names, name, &at))
		return &conf->nodes[at];
	rc_error_set(conf->err, "no NodeName line defines " RC_QUOTED, name);
	return NULL;
}

static bool take_down(struct conf *conf, const struct entry *line)
{
	const char *state = value_of(line, "State");
	struct rc_list names;
	struct node *node;

	if (!check_state(conf, line) ||
	    !expand(conf, &conf->survey->arena, value_of(line, "DownNodes"), &names))
		return false;
	for (size_t i = 0; i < names.len; i++) {
		if (!(node = node_named(conf, names.items[i].text)))
			return false;
		node->state = state ? state : "DOWN";
	}
	return true;
}

static bool install_node(struct conf *conf, struct node *node)
{
	struct rc_arena scratch = { 0 };
	struct entry entry = copy_of(conf, node->line, &scratch);
	const char *gres = registered_gres(conf, node, &entry);
	size_t bytes = 0;

	set_value(&entry, "NodeName", node->name);
	set_value(&entry, "State", node->state ? node->state : "IDLE");
	set_value(&entry, "Gres", gres);
	for (size_t i = 0; i < entry.values.len; i++)
		bytes += strlen(entry.values.items[i].text);
	if (!(entry.failed = !gres || !spend(conf, (int64_t)bytes / 64)))
		read_node(&entry);
	rc_arena_free(&scratch);
	return !entry.failed || rc_at(conf->err, entry.place);
}

bool install_nodes(struct conf *conf)
{
	conf->names.exact = true;
	rc_each (struct entry, line, conf->lines[NODE_LINE])
		if (!declare(conf, line))
			return rc_at(conf->err, line->place);
	rc_each (struct entry, line, conf->lines[DOWN_LINE])
		if (!take_down(conf, line))
			return rc_at(conf->err, line->place);
	if (entry_number(&conf->settings, "MaxNodeCount", 1) > (int64_t)conf->names.len)
		note_unmodelled(conf->survey, "DynamicNodes");
	else if (!conf->names.len)
		return rc_fail_at(conf->err, rc_whole_file(conf->given[SLURM_CONF]),
				  "defines no nodes");
	if (!assign_devices(conf))
		return false;
	for (size_t i = 0; i < conf->names.len; i++)
		if (!install_node(conf, &conf->nodes[i]))
			return false;
	conf->survey->cluster.busy = (struct rc_array){ 0 }; /* what is in use is not known */
	return true;
}
