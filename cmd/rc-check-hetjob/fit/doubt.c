/* Where the planner's choice of nodes is not modelled, and whether the choice could matter. */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/fit/network.h"

static bool differ_in_priority(const struct job *job)
{
	struct rc_list factors = job->view->config->priority;
	const struct variant *first = job->components->variants;

	for (const struct component *c = job->components + 1; c < job->components + job->count; c++)
		if (rc_listed(factors, "tres") ||
		    (rc_listed(factors, "partition") &&
		     c->variants->partition != first->partition) ||
		    (rc_listed(factors, "qos") && c->variants->qos.first != first->qos.first))
			return true;
	return false;
}

static const char *network_unmodelled(const struct job *job, const struct variant *v)
{
	const struct rc_topology *topology = rc_topology_of(&job->view->cluster, v->partition);

	if (!topology)
		return "a topology that the record lacks (add the output of scontrol show topology)";
	if (!v->network && rc_choice("flat", topology->kind) < 0)
		return rc_format(job->arena, "the %s topology, which is not modelled",
				 topology->kind);
	return v->network && rc_listed(job->view->config->topology_options, "Dragonfly")
		       ? "a dragonfly network, which is not modelled"
		       : NULL;
}

const char *planner_unmodelled(const struct job *job)
{
	const struct rc_config *config = job->view->config;
	const char *what = NULL;

	if (config->select && rc_choice("cons_tres|cons_res", config->select) < 0)
		return rc_format(job->arena, "select/%s, which is not modelled", config->select);
	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		if (rc_has(&c->request, RC_NODE_COUNTS))
			return "its list of node counts, which is not modelled";
		for (size_t i = 0; i < c->variant_count && !what; i++)
			what = network_unmodelled(job, &c->variants[i]);
	}
	if (!what && !config->priority_weights.items && differ_in_priority(job))
		return "priorities whose weights the record lacks";
	return what;
}

static const struct supply *gives_at(const struct variant *v, size_t s)
{
	return &offer_at(v, NOW, s)->gives;
}

/*
 * The most nodes that a variant takes: as many as it wants, or as many as it needs of its weakest
 * nodes.
 */
static int64_t most_nodes(const struct job *job, const struct variant *v)
{
	int64_t nodes = v->wanted_nodes;

	for (size_t s = 0; s < job->segment_count; s++)
		for (size_t need = 0; need < MAX_NEEDS && gives_at(v, s)->of[0]; need++)
			if (v->needs.of[need])
				nodes = rc_max(nodes,
					       gives_at(v, s)->of[need]
						       ? rc_divide_up(v->needs.of[need],
								      gives_at(v, s)->of[need])
						       : v->max_nodes);
	return rc_min(nodes, v->max_nodes);
}

/* How many of the nodes that suit one variant the other could take. */
static int64_t threat(const struct job *job, const struct variant *v, const struct variant *other)
{
	int64_t shared = 0;

	for (size_t s = 0; s < job->segment_count; s++)
		shared += gives_at(v, s)->of[0] && gives_at(other, s)->of[0]
				  ? size_of(&job->segments[s])
				  : 0;
	return shared ? rc_min(shared, most_nodes(job, other)) : 0;
}

/* How many of the nodes that suit a component all the others could take. */
static int64_t all_threats(const struct job *job, const struct component *c, long *budget)
{
	int64_t nodes = 0;

	for (const struct component *other = job->components; other < job->components + job->count;
	     other++)
		for (size_t i = 0; *budget > 0 && other != c && i < other->variant_count; i++) {
			*budget -= (long)job->segment_count;
			nodes += threat(job, c->chosen, &other->variants[i]);
		}
	return nodes;
}

/* Whether the variant can meet one need without so many of the nodes that give the most of it. */
static bool fits_without(const struct job *job, const struct variant *v, size_t need, int64_t lost,
			 long *budget)
{
	size_t count = job->segment_count;
	int64_t *left = rc_alloc(job->arena, count, sizeof *left);
	struct supply *gives = rc_alloc(job->arena, count, sizeof *gives);
	struct way way = { v->min_nodes, v->max_nodes, .gives = gives };

	way.needs.of[need] = v->needs.of[need];
	for (size_t s = 0; s < count; s++) {
		gives[s] = *gives_at(v, s);
		left[s] = gives[s].of[0] ? size_of(&job->segments[s]) : 0;
	}
	for (int64_t gone = 1; lost > 0 && gone && (*budget -= (long)count) > 0; lost -= gone) {
		size_t best = 0;

		for (size_t s = 0; s < count; s++)
			if (left[s] && (!left[best] || gives[s].of[need] > gives[best].of[need]))
				best = s;
		gone = rc_min(lost, left[best]);
		left[best] -= gone;
	}
	return (*budget -= (long)count) > 0 && fewest_nodes(&way, left, count) >= 0;
}

/* True if each component still fits after all the others have taken the best of its nodes. */
bool any_choice_fits(const struct job *job)
{
	long budget = job->budget;

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		int64_t lost = all_threats(job, c, &budget);

		for (size_t need = 0; need < MAX_NEEDS && c->chosen->needs.of[need]; need++)
			if (!fits_without(job, c->chosen, need, lost, &budget))
				return false;
	}
	return true;
}

static bool gives_its_share(const struct component *c, size_t s)
{
	for (size_t need = 0; need < MAX_NEEDS; need++)
		if (rc_times(gives_at(c->chosen, s)->of[need], c->given.nodes) <
		    c->chosen->needs.of[need])
			return false;
	return true;
}

struct rc_spans as_good_nodes(const struct job *job)
{
	const struct component *c = job->components;
	struct rc_spans nodes = { 0 };

	if (job->count > 1 || !job->placed || c->listed.len || c->chosen->counted.len ||
	    rc_has(&c->request, RC_CONTIGUOUS) || follows_network(job, c, c->chosen))
		return nodes;
	for (size_t s = 0; s < job->segment_count; s++)
		if (gives_its_share(c, s))
			join_span(job->arena, &nodes, job->segments[s].span);
	return nodes;
}
