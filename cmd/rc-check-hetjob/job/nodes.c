#include "rc-check-hetjob/job/nodes.h"

#include "core/units.h"
#include "record/gres.h"

/* The first span that does not lie wholly before the node. */
static size_t seek(struct rc_spans nodes, int64_t node)
{
	size_t low = 0, high = nodes.len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (nodes.items[middle].end <= node)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool contains(struct rc_spans nodes, int64_t node)
{
	size_t at = seek(nodes, node);

	return at < nodes.len && nodes.items[at].first <= node;
}

int64_t count_within(struct rc_spans nodes, struct rc_span span)
{
	int64_t count = 0;

	for (size_t i = seek(nodes, span.first); i < nodes.len && nodes.items[i].first < span.end;
	     i++) {
		struct rc_span both = rc_overlap_of(nodes.items[i], span);

		count += both.end - both.first;
	}
	return count;
}

void join_span(struct rc_arena *arena, struct rc_spans *nodes, struct rc_span span)
{
	if (nodes->len && nodes->items[nodes->len - 1].end == span.first)
		nodes->items[nodes->len - 1].end = span.end;
	else
		rc_add_span(arena, nodes, span);
}

void add_nodes(struct rc_arena *arena, struct rc_spans *to, struct rc_spans nodes)
{
	for (size_t i = 0; i < nodes.len; i++)
		rc_add_span(arena, to, nodes.items[i]);
	rc_sort_spans(to);
}

int64_t members_at(const struct rc_cluster_index *view, const struct rc_partition *partition,
		   size_t range)
{
	struct rc_span span = { view->starts[range], view->starts[range + 1] };

	return partition ? count_within(rc_members_of(view, partition), span)
			 : span.end - span.first;
}

struct extent extent_of(const struct rc_cluster_index *view, const struct rc_partition *partition)
{
	struct extent extent = { 0 };

	for (size_t i = 0; i < view->hosts.len; i++) {
		const struct rc_nodes *node = nodes_at(view, i);
		int64_t count = members_at(view, partition, i);

		if (!extent.nodes && count)
			extent.first_ram_bytes = node->ram_bytes;
		extent.nodes += count;
		extent.cpus += count * (node->cpus + rc_max(0, node->spec_cpus));
		extent.most_cpus = rc_max(extent.most_cpus, count ? node->cpus : 0);
	}
	return extent;
}

struct rc_list gpu_types(const struct rc_cluster_index *view, struct rc_arena *arena,
			 const struct rc_partition *partition)
{
	enum { MAX_TYPES = 64 };
	struct rc_list types = { 0 };

	for (size_t i = 0; i < view->hosts.len; i++) {
		struct rc_list gres = nodes_at(view, i)->gres;

		for (size_t g = 0; g < gres.len && types.len < MAX_TYPES; g++) {
			const char *type = rc_gpu_type(gres.items[g].text);

			if (type && *type && !rc_list_find(&types, type) &&
			    members_at(view, partition, i))
				rc_list_add(arena, &types, type, 0);
		}
	}
	return types;
}

struct rc_spans nodes_among(const struct rc_cluster_index *view, struct rc_arena *arena,
			    struct rc_hosts hosts)
{
	struct rc_spans nodes;

	rc_find_nodes(view, arena, hosts, &nodes);
	return nodes;
}

const char *node_names(const struct rc_cluster_index *view, struct rc_arena *arena,
		       struct rc_spans nodes)
{
	struct rc_hosts hosts = { 0 };
	size_t at = 0;

	for (size_t s = 0; s < nodes.len; s++) {
		for (int64_t node = nodes.items[s].first, end; node < nodes.items[s].end;
		     node = end) {
			while (view->starts[at + 1] <= node)
				at++;

			struct rc_host_range range = view->hosts.ranges[at];
			end = rc_min(nodes.items[s].end, view->starts[at + 1]);
			range.first += node - view->starts[at];
			range.last = range.first + (end - node) - 1;
			range.tag = 0;
			rc_hosts_push(arena, &hosts, range);
		}
	}
	return rc_hosts_text(arena, &hosts);
}
