/* topology.yaml and topology.conf, both put into the words of scontrol show topoconf. */
#include "core/text.h"
#include "rc-parse/conf/lines.h"
#include "rc-parse/dialect.h"

static void put_member(struct entry *topology, const char *kind, const char *name,
		       const char *nodes, const char *children)
{
	entry_put(topology, kind, rc_format(topology->scratch, "%s", or_empty(name)));
	entry_put(topology, "nodes", rc_format(topology->scratch, "%s", or_empty(nodes)));
	entry_put(topology, "children", rc_format(topology->scratch, "%s", or_empty(children)));
}

static void put_size(struct entry *topology, const char *size)
{
	entry_put(topology, rc_format(topology->scratch, "- %s", size), "");
}

static bool put_yaml_members(struct entry *entry, jv list, const char *kind, struct rc_error *err)
{
	for (struct child each = { list }; next_child(&each);) {
		if (!check_object(each.value, rc_format(entry->scratch, "%s|nodes|children", kind),
				  err))
			return false;
		for (struct child part = { each.value }; next_child(&part);)
			if (!rc_json_is(part.value, JV_KIND_STRING) &&
			    !rc_json_is(part.value, JV_KIND_NULL))
				return rc_json_unexpected(part.value, "a text", err) ||
				       blame_child(err, kind, &part);
		put_member(entry, rc_format(entry->scratch, "- %s", kind),
			   string_of(rc_json_get(each.value, kind)),
			   string_of(rc_json_get(each.value, "nodes")),
			   string_of(rc_json_get(each.value, "children")));
	}
	return true;
}

bool add_yaml_topology(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct conf *conf = data;
	jv object = json->object, block = rc_json_get(object, "block");
	struct entry *entry = &conf->topologies[!rc_json_is(rc_json_get(object, "cluster_default"),
							    JV_KIND_TRUE)];
	const char *name = string_of(rc_json_get(object, "topology")), *size;

	if (!check_object(object, "topology|cluster_default|flat|tree|block|ring|torus3d", err))
		return false;
	if (!*name)
		return rc_fail(err, "this topology has no name");
	entry->scratch = &conf->survey->arena;
	entry_put(entry, "- topology", rc_format(entry->scratch, "%s", name));
	for (struct child kind = { object }; next_child(&kind);)
		if (rc_json_length(kind.value))
			entry_put(entry, rc_format(entry->scratch, "%s", kind.key), "");
	for (struct child each = { rc_json_get(block, "block_sizes") }; next_child(&each);) {
		if (!number_text(entry->scratch, each.value, &size, err))
			return blame_child(err, "block_sizes", &each);
		put_size(entry, size);
	}
	return put_yaml_members(entry, rc_json_get(rc_json_get(object, "tree"), "switches"),
				"switch", err) &&
	       put_yaml_members(entry, rc_json_get(block, "blocks"), "block", err) &&
	       survey_fits(conf->survey, err);
}

static void put_conf_topology(struct conf *conf, struct entry *entry, const char *kind)
{
	bool is_tree = strcmp(kind, "tree") == 0;

	entry_put(entry, "- topology", "default");
	entry_put(entry, kind, "");
	rc_each (struct entry, line, conf->lines[TOPOLOGY_LINE]) {
		const char *name = value_of(line, is_tree ? "SwitchName" : "BlockName");
		struct rc_list sizes =
			rc_split(entry->scratch, or_empty(value_of(line, "BlockSizes")), ",");

		if (name)
			put_member(entry, is_tree ? "- switch" : "- block", name,
				   value_of(line, "Nodes"), value_of(line, "Switches"));
		for (size_t i = 0; i < sizes.len; i++)
			put_size(entry, sizes.items[i].text);
	}
}

/* Those of topology.yaml, the default first; or, given its kind, that of topology.conf. */
static bool read_topologies(struct conf *conf, const char *kind)
{
	struct rc_arena scratch = { 0 };
	struct entry entry = copy_of(conf, &conf->topologies[0], &scratch);
	const struct entry *others = &conf->topologies[1];

	for (size_t i = 0; i < others->keys.len; i++)
		entry_put(&entry, others->keys.items[i].text, others->values.items[i].text);
	if (kind)
		put_conf_topology(conf, &entry, kind);
	entry_put(&entry, "...", "");
	read_topoconf(&entry);
	rc_arena_free(&scratch);
	return !entry.failed;
}

bool install_topology(struct conf *conf)
{
	struct rc_cluster *cluster = &conf->survey->cluster;
	struct notes *notes = conf->survey->notes;
	const char *kind = ((struct rc_config *)cluster->config.items)->topology;
	enum file file = conf->given[TOPOLOGY_YAML] ? TOPOLOGY_YAML : TOPOLOGY_CONF;

	if (file == TOPOLOGY_CONF && (!conf->given[file] || !kind))
		return true;
	if (notes->shown.kind || cluster->topologies.len)
		return rc_fail_at(
			conf->err, rc_whole_file(conf->given[file]),
			"this takes the place of scontrol's topology: give one or the other");
	if (!read_topologies(conf, file == TOPOLOGY_CONF ? kind : NULL))
		return rc_at(conf->err, rc_whole_file(conf->given[file]));
	if (file == TOPOLOGY_CONF) { /* its one topology has no name */
		notes->shown = *(struct rc_topology *)cluster->topologies.items;
		notes->shown.kind = kind;
		cluster->topologies = (struct rc_array){ 0 };
	}
	return true;
}
