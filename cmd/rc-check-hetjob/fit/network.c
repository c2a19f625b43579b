#include "rc-check-hetjob/fit/network.h"

#include "rc-check-hetjob/fit/offer.h"

static struct branch *add_branch(const struct job *job, struct network *n, struct rc_spans segments,
				 int64_t level)
{
	n->branches = rc_grow(job->arena, n->branches, n->count, sizeof *n->branches);
	n->branches[n->count] = (struct branch){ segments, level, n->count };
	return &n->branches[n->count++];
}

static struct rc_spans segments_among(const struct job *job, struct rc_hosts hosts)
{
	return segments_of(job, nodes_among(job->view, job->arena, hosts));
}

/* A switch's parent is the last of the lowest that are above its first node. */
static void add_switches(const struct job *job, struct network *n)
{
	rc_each (const struct rc_switch, s, n->topology->switches)
		add_branch(job, n, segments_among(job, s->hosts), s->level);
	for (size_t above = 0; above < n->count; above++) {
		const struct branch *upper = &n->branches[above];

		for (size_t i = 0; upper->level > 0 && i < n->count; i++) {
			struct branch *b = &n->branches[i];

			if (b->level < upper->level && b->segments.len &&
			    (b->parent == i || upper->level <= n->branches[b->parent].level) &&
			    contains(upper->segments, b->segments.items[0].first))
				b->parent = above;
		}
	}
}

/* Joins the branches from first on, so many at a time, into those of the next level. */
static void join_blocks(const struct job *job, struct network *n, size_t first, size_t each)
{
	for (size_t i = first, end = n->count; i < end; i++) {
		if ((i - first) % each == 0)
			add_branch(job, n, (struct rc_spans){ 0 }, n->branches[i].level + 1);

		struct branch *block = &n->branches[i],
			      *parent = &n->branches[block->parent = n->count - 1];
		for (size_t at = 0; at < block->segments.len; at++)
			rc_add_span(job->arena, &parent->segments, block->segments.items[at]);
		if (i + 1 == end || (i + 1 - first) % each == 0)
			rc_sort_spans(&parent->segments);
	}
}

/* Without stated sizes, blocks pair up.  Above the largest size, all are one. */
static void add_blocks(const struct job *job, struct network *n)
{
	struct rc_list stated = n->topology->block_sizes;
	int64_t size = stated.len ? stated.items[0].number : 0;

	rc_each (const struct rc_block, block, n->topology->blocks) {
		if (block->aggregated)
			continue;
		add_branch(job, n, segments_among(job, block->hosts), 0);
		size = stated_or(size, stated_or(block->size,
						 rc_count_nodes(nodes_among(job->view, job->arena,
									    block->hosts))));
	}
	rc_list_add(job->arena, &n->sizes, "", size = rc_max(1, size));
	for (size_t first = 0; n->count - first > 1;) {
		size_t end = n->count, level = n->sizes.len;
		int64_t next = !stated.len          ? rc_times(size, 2)
			       : level < stated.len ? stated.items[level].number
						    : RC_ENDLESS;

		join_blocks(job, n, first, (size_t)rc_max(2, next / size));
		rc_list_add(job->arena, &n->sizes, "", size = next);
		first = end;
	}
}

const struct network *network_of(struct job *job, const struct rc_partition *partition)
{
	const struct rc_topology *topology = rc_topology_of(&job->view->cluster, partition);
	struct network *n = job->networks;

	if (!topology || (!topology->switches.len && !topology->blocks.len))
		return NULL;
	while (n && n->topology != topology)
		n = n->next;
	if (n)
		return n;
	n = rc_alloc(job->arena, 1, sizeof *n);
	*n = (struct network){ topology, topology->blocks.len, .next = job->networks };
	(n->of_blocks ? add_blocks : add_switches)(job, n);
	return job->networks = n;
}

bool follows_network(const struct job *job, const struct component *c, const struct variant *v)
{
	const struct rc_request *request = &c->request;

	if (!v->network || v->network->of_blocks)
		return v->network;
	return !rc_has(request, RC_CONTIGUOUS) && !rc_has(request, RC_SPREAD) &&
	       !v->partition->least_loaded && !rc_selects(job->view, "CR_LLN") &&
	       (rc_has(request, RC_SWITCHES) ||
		!rc_listed(job->view->config->topology_options, "TopoOptional"));
}

int64_t block_level(const struct network *n, int64_t nodes)
{
	size_t level = 0;

	while (level + 1 < n->sizes.len && n->sizes.items[level].number < nodes)
		level++;
	return (int64_t)level;
}

bool is_domain(const struct component *c, const struct variant *v, size_t branch)
{
	const struct branch *b = &v->network->branches[branch];

	if (!v->network->of_blocks || rc_has(&c->request, RC_SEGMENT))
		return b->parent == branch;
	return b->level == block_level(v->network, v->min_nodes);
}
