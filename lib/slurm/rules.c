#include "slurm/rules.h"

#include <strings.h>

#include "core/map.h"
#include "core/text.h"
#include "core/units.h"

void rc_gather_licenses(struct rc_arena *arena, struct rc_request *parts, size_t count)
{
	struct rc_map positions = { .exact = true };
	struct rc_list all = { 0 };

	for (struct rc_request *part = parts; part < parts + count; part++) {
		struct rc_list own = rc_items(part, RC_LICENSES);

		for (size_t i = 0; i < own.len; i++) {
			size_t at = rc_map_add(arena, &positions, own.items[i].text);

			if (at < all.len)
				all.items[at].number =
					rc_plus(all.items[at].number, own.items[i].number);
			else
				rc_list_add(arena, &all, own.items[i].text, own.items[i].number);
		}
		rc_clear(part, RC_LICENSES);
	}
	rc_set_list(arena, parts, RC_LICENSES, all);
}

bool rc_gres_is(const char *gres, const char *name)
{
	while (*name && *name == *gres) {
		name++;
		gres++;
	}
	return !*name && (!*gres || *gres == ':');
}

int64_t rc_gres_count(const struct rc_nodes *node, const char *name)
{
	int64_t count = 0;

	for (size_t i = 0; i < node->gres.len; i++)
		if (rc_gres_is(node->gres.items[i].text, name))
			count = rc_plus(count, node->gres.items[i].number);
	return count;
}

bool rc_gives_whole_nodes(const struct rc_cluster_index *view, const struct rc_partition *partition)
{
	const char *select = view->config->select;

	return partition->exclusive || (select && rc_choice("linear", select) == 0);
}

static int64_t first_stated(int64_t own, int64_t other)
{
	return own > 0 ? own : rc_max(0, other);
}

/* Slurm keeps the two forms of a default, and of a maximum, in one setting. */
struct rc_memory_rules rc_memory_rules_in(const struct rc_cluster_index *view,
					  const struct rc_partition *partition)
{
	const struct rc_memory_rules *own = &partition->rules, *all = &view->config->rules;
	const struct rc_memory_rules *usual =
		own->per_cpu_bytes > 0 || own->per_node_bytes > 0 ? own : all;
	const struct rc_memory_rules *max =
		own->max_per_cpu_bytes > 0 || own->max_per_node_bytes > 0 ? own : all;

	return (struct rc_memory_rules){
		.per_cpu_bytes = rc_max(0, usual->per_cpu_bytes),
		.per_node_bytes = rc_max(0, usual->per_node_bytes),
		.per_gpu_bytes = first_stated(own->per_gpu_bytes, all->per_gpu_bytes),
		.max_per_cpu_bytes = rc_max(0, max->max_per_cpu_bytes),
		.max_per_node_bytes = rc_max(0, max->max_per_node_bytes),
		.cpus_per_gpu = first_stated(own->cpus_per_gpu, all->cpus_per_gpu),
	};
}

bool rc_enforces_limits(const struct rc_cluster_index *view)
{
	return view->cluster.config.len ? rc_listed(view->config->enforce, "limits")
					: view->cluster.qos.len || view->cluster.associations.len;
}

const struct rc_qos *rc_qos_named(const struct rc_cluster_index *view, const char *name)
{
	rc_each (const struct rc_qos, qos, view->cluster.qos)
		if (name && strcasecmp(qos->name, name) == 0)
			return qos;
	return NULL;
}

bool rc_allows_qos(const struct rc_partition *partition, const char *name)
{
	return partition->allow_qos.len ? rc_listed(partition->allow_qos, name)
					: !rc_listed(partition->deny_qos, name);
}

struct rc_qos_pair rc_qos_in(const struct rc_cluster_index *view,
			     const struct rc_partition *partition, const struct rc_qos *own)
{
	const struct rc_qos *partitions = rc_qos_named(view, partition->qos);

	if (!partitions || own == partitions)
		return (struct rc_qos_pair){ own };
	return own && rc_listed(own->flags, "OverPartQOS")
		       ? (struct rc_qos_pair){ own, partitions }
		       : (struct rc_qos_pair){ partitions, own };
}

const struct rc_item *rc_qos_limit(struct rc_qos_pair pair, enum rc_limit_kind kind,
				   const char *name)
{
	const struct rc_item *limit =
		pair.first ? rc_list_find(&pair.first->limits.of[kind], name) : NULL;

	return limit || !pair.second ? limit : rc_list_find(&pair.second->limits.of[kind], name);
}

bool rc_qos_has_flag(struct rc_qos_pair pair, const char *flag)
{
	return (pair.first && rc_listed(pair.first->flags, flag)) ||
	       (pair.second && rc_listed(pair.second->flags, flag));
}
