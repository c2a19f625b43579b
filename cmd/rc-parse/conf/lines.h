/* The lines of a configuration, and the steps that make a cluster of them. */
#ifndef CONF_LINES_H
#define CONF_LINES_H

#include "rc-parse/scontrol/scontrol.h"

enum file { SLURM_CONF, GRES_CONF, TOPOLOGY_YAML, TOPOLOGY_CONF, FILE_COUNT };
enum line { NODE_LINE, PARTITION_LINE, SET_LINE, DOWN_LINE, GRES_LINE, TOPOLOGY_LINE, LINE_COUNT };

enum { MAX_NODES = 100000 };

struct node {
	const char *name;
	const struct entry *line;
	struct rc_list devices; /* numbered by their place among the lines of gres.conf */
	const char *state;
	bool lacks_devices; /* only slurmd will know what they are, or where */
};

struct conf {
	struct survey *survey;
	struct rc_error *err;
	const char *given[FILE_COUNT]; /* the names of the files, or NULL */
	bool is_on_disk;               /* slurm.conf is, and so may have others beside it */
	struct entry settings, defaults[PARTITION_LINE + 1];
	struct rc_array lines[LINE_COUNT]; /* of struct entry, with the defaults filled in */
	struct entry topologies[2];        /* of topology.yaml: the default, and the others */
	struct node *nodes;                /* by their place in names */
	struct rc_map names;
	size_t bytes, includes;
	int64_t work;
};

/* Takes in a line that has no comment or continuation left. */
bool add_line(struct conf *conf, enum file file, const char *text, struct rc_place place);
bool add_yaml_topology(const struct rc_json_record *json, void *conf, struct rc_error *err);

/* Whether Slurm has a setting of the whole cluster by that name, for which we have no use. */
bool is_unused_setting(const char *key);

/* The value as it stands, or NULL.  set_value copies nothing; with NULL it removes the value. */
const char *value_of(const struct entry *line, const char *key);
void set_value(struct entry *line, const char *key, const char *value);
void set_default(struct entry *line, const char *key, const char *value);

/* A copy that can be changed, and grows in the given arena. */
struct entry copy_of(struct conf *conf, const struct entry *line, struct rc_arena *scratch);

/* Counts steps against a limit, so that a few lines cannot take long. */
bool spend(struct conf *conf, int64_t steps);

/* Every name of a host list, which may be NULL. */
bool expand(struct conf *conf, struct rc_arena *arena, const char *list, struct rc_list *names);

/* NULL, with an error, if slurm.conf has none of that name. */
struct node *node_named(struct conf *conf, const char *name);

/* Slurm has room for only one of a pair such as DefMemPerNode and DefMemPerCPU. */
void settle_memory(struct entry *line);

/* Marks each of the ids, such as "8,0-3", divided by the width.  There is room for count marks. */
bool mark_ids(struct conf *conf, const char *ids, int64_t width, bool *marks, int64_t count);
const char *ids_text(struct rc_arena *arena, const bool *marks, int64_t count);

/* The value of Gres= as scontrol would show it once the node has registered; or NULL. */
const char *registered_gres(struct conf *conf, struct node *node, struct entry *entry);
bool assign_devices(struct conf *conf);

/* In this order. */
bool install_settings(struct conf *conf);
bool install_nodes(struct conf *conf);
bool install_partitions(struct conf *conf);
bool install_topology(struct conf *conf);

#endif
