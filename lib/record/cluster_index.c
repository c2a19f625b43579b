#include "record/cluster_index.h"

#include <stdlib.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"

/* Past these, sums over all nodes could overflow. */
#define MAX_NODES INT64_C(10000000)
#define MAX_CPUS INT64_C(65535)

void rc_add_span(struct rc_arena *arena, struct rc_spans *nodes, struct rc_span span)
{
	if (span.end <= span.first)
		return;
	nodes->items = rc_grow(arena, nodes->items, nodes->len, sizeof span);
	nodes->items[nodes->len++] = span;
}

int rc_compare_spans(const void *left, const void *right)
{
	const struct rc_span *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

void rc_sort_spans(struct rc_spans *nodes)
{
	size_t last = 0;

	if (!nodes->len)
		return;
	qsort(nodes->items, nodes->len, sizeof *nodes->items, rc_compare_spans);
	for (size_t i = 1; i < nodes->len; i++) {
		if (nodes->items[i].first <= nodes->items[last].end)
			nodes->items[last].end =
				rc_max(nodes->items[last].end, nodes->items[i].end);
		else
			nodes->items[++last] = nodes->items[i];
	}
	nodes->len = last + 1;
}

int64_t rc_count_nodes(struct rc_spans nodes)
{
	int64_t count = 0;

	for (size_t i = 0; i < nodes.len; i++)
		count += nodes.items[i].end - nodes.items[i].first;
	return count;
}

bool rc_listed(struct rc_list list, const char *name)
{
	for (size_t i = 0; i < list.len; i++)
		if (strcasecmp(list.items[i].text, name) == 0)
			return true;
	return false;
}

bool rc_selects(const struct rc_cluster_index *view, const char *option)
{
	for (size_t i = 0; i < view->config->select_options.len; i++) {
		const char *rest =
			rc_after_any_case(view->config->select_options.items[i].text, option);

		if (rest && (!*rest || strcasecmp(rest, "_Memory") == 0))
			return true;
	}
	return false;
}

/* How many of the cluster's nodes come before the one with this number in the family. */
static int64_t nodes_before(const struct rc_cluster_index *view, const struct rc_host_range *family,
			    int64_t number)
{
	const struct rc_host_range *ranges = view->hosts.ranges;
	size_t low = 0, high = view->hosts.len;

	while (low < high) {
		size_t middle = (low + high) / 2;
		int order = rc_host_family_order(&ranges[middle], family);

		if (order < 0 || (order == 0 && ranges[middle].last < number))
			low = middle + 1;
		else
			high = middle;
	}
	if (low == view->hosts.len || rc_host_family_order(&ranges[low], family))
		return view->starts[low];
	return view->starts[low] + rc_max(0, number - ranges[low].first);
}

bool rc_find_nodes(const struct rc_cluster_index *view, struct rc_arena *arena,
		   struct rc_hosts hosts, struct rc_spans *nodes)
{
	int64_t named = 0;

	*nodes = (struct rc_spans){ 0 };
	for (size_t i = 0; i < hosts.len; i++) {
		const struct rc_host_range *range = &hosts.ranges[i];

		named += range->last - range->first + 1;
		rc_add_span(arena, nodes,
			    (struct rc_span){ nodes_before(view, range, range->first),
					      nodes_before(view, range, range->last + 1) });
	}
	rc_sort_spans(nodes);
	return named == rc_count_nodes(*nodes);
}

static bool number_nodes(struct rc_cluster_index *view, struct rc_error *err)
{
	size_t index = 0;

	rc_each (struct rc_nodes, group, view->cluster.nodes) {
		group->threads = rc_max(1, group->threads);
		if (group->cpus > MAX_CPUS || group->sockets > MAX_CPUS)
			return rc_fail_in(err, "nodes",
					  RC_QUOTED " has more CPUs than Slurm can count",
					  group->names);
		for (size_t i = 0; i < group->hosts.len; i++) {
			group->hosts.ranges[i].tag = index;
			rc_hosts_push(&view->arena, &view->hosts, group->hosts.ranges[i]);
		}
		index++;
	}
	rc_hosts_sort(&view->hosts);
	view->starts = rc_alloc(&view->arena, view->hosts.len + 1, sizeof *view->starts);
	for (size_t i = 0; i < view->hosts.len; i++) {
		const struct rc_host_range *range = &view->hosts.ranges[i];

		if (i > 0 && !rc_host_family_order(range - 1, range) &&
		    range[-1].last >= range->first)
			return rc_fail_in(
				err, "nodes", "two groups share some of " RC_QUOTED,
				rc_hosts_text(&view->arena,
					      &(struct rc_hosts){ &view->hosts.ranges[i], 1 }));
		if ((view->starts[i + 1] = view->starts[i] + range->last - range->first + 1) >
		    MAX_NODES)
			return rc_fail_in(err, "nodes", "there are more than ten million");
	}
	return true;
}

static bool find_members(struct rc_cluster_index *view, struct rc_error *err)
{
	struct rc_cluster *cluster = &view->cluster;

	if (!(view->has_partitions = cluster->partitions.len))
		((struct rc_partition *)rc_cluster_add(&view->arena, cluster, RC_PARTITION))->name =
			"(all)";
	view->members = rc_alloc(&view->arena, cluster->partitions.len, sizeof *view->members);
	for (size_t i = 0; i < cluster->partitions.len; i++) {
		const struct rc_partition *partition = rc_cluster_item(cluster, RC_PARTITION, i);

		if (!partition->nodes)
			rc_add_span(&view->arena, &view->members[i],
				    (struct rc_span){ 0, view->starts[view->hosts.len] });
		else if (!rc_find_nodes(view, &view->arena, partition->hosts, &view->members[i]) &&
			 cluster->nodes.len)
			return rc_fail_in(err, "partitions",
					  RC_QUOTED " has nodes that the record lacks",
					  partition->name);
	}
	return true;
}

static bool read_record(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct rc_cluster_index *view = data;

	if (view->loaded || !rc_is_cluster(json->object))
		return rc_fail(err, view->loaded ? "a second cluster record"
						 : "not a cluster record (see rc-cluster(5))");
	view->loaded = true;
	if (!rc_cluster_read(&view->arena, json->object, &view->cluster, err))
		return false;
	view->shelf->cluster = &view->cluster;
	view->shelf->cluster_arena = &view->arena;
	rc_take_for(view->shelf, NULL);

	struct rc_cluster blank = { 0 };
	view->config = view->cluster.config.len ? view->cluster.config.items
						: rc_cluster_add(&view->arena, &blank, RC_CONFIG);
	return number_nodes(view, err) && find_members(view, err);
}

static bool read_input(struct rc_input *in, void *data, struct rc_error *err)
{
	struct rc_cluster_index *view = data;
	char first = rc_input_peek(in);

	if (first != '{' && first != '[')
		return rc_fail_at(err, in->place, "this is not JSON (put it through rc-parse)");
	if (!view->loaded)
		rc_shelve(view->shelf, in);
	return rc_each_json(in, RC_MAX_CLUSTER_MIB, read_record, data, err);
}

void rc_load_cluster(struct rc_run *run, struct rc_list files, struct rc_cluster_index *view)
{
	view->shelf = rc_alloc(&view->arena, 1, sizeof *view->shelf);
	rc_each_input(run, files, read_input, view);
}

void rc_unload_cluster(struct rc_cluster_index *view)
{
	if (view->shelf)
		rc_shelf_free(view->shelf);
	rc_arena_free(&view->arena);
}

/* A record written by hand is taken at its word.  One from slurm.conf has no version. */
static bool is_from_slurm(const struct rc_config *config)
{
	return config->version || config->scheduler_options.items;
}

bool rc_lost_partitions(const struct rc_cluster_index *view)
{
	return !view->has_partitions && is_from_slurm(view->config);
}

bool rc_lost_qos(const struct rc_cluster_index *view)
{
	return !view->cluster.qos.len && is_from_slurm(view->config) &&
	       rc_listed(view->config->enforce, "limits");
}
