/* Where the planner's choice is not modelled, and whether that could matter. */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/fit/fit.h"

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
		return "a topology that the record lacks (add scontrol show topology)";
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
			return "node_counts, which is not modelled";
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

/* The most nodes that a variant takes: as many as it wants, or as its weakest nodes make necessary.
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

/* True if each component still fits after all the others have taken the best of its nodes. */
bool any_choice_fits(const struct job *job)
{
	int64_t *sizes = rc_alloc(job->arena, job->segment_count, sizeof *sizes);
	struct supply *gives = rc_alloc(job->arena, job->segment_count, sizeof *gives);
	long budget = job->budget;

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		const struct variant *v = c->chosen;
		int64_t lost = 0;

		for (const struct component *other = job->components;
		     other < job->components + job->count; other++)
			for (size_t i = 0; other != c && i < other->variant_count &&
					   (budget -= (long)job->segment_count) > 0;
			     i++)
				lost += threat(job, v, &other->variants[i]);
		for (size_t s = 0; s < job->segment_count; s++)
			sizes[s] = !gives_at(v, s)->of[0] ? 0 : size_of(&job->segments[s]);

		for (size_t s = 0; s < job->segment_count; s++)
			gives[s] = *gives_at(v, s);

		/* One need at a time, take away the nodes that give the most of it. */
		for (size_t need = 0; need < MAX_NEEDS && budget > 0; need++) {
			struct way way = { v->min_nodes, v->max_nodes, .gives = gives };
			int64_t *left =
				memcpy(rc_alloc(job->arena, job->segment_count, sizeof *left),
				       sizes, job->segment_count * sizeof *left);

			way.needs.of[need] = v->needs.of[need];
			for (int64_t rest = lost, gone = 1;
			     rest > 0 && gone && (budget -= (long)job->segment_count) > 0;
			     rest -= gone) {
				size_t best = 0;

				for (size_t s = 0; s < job->segment_count; s++)
					if (left[s] &&
					    (!left[best] || gives_at(v, s)->of[need] >
								    gives_at(v, best)->of[need]))
						best = s;
				left[best] -= gone = rc_min(rest, left[best]);
			}
			if (fewest_nodes(&way, left, job->segment_count) < 0)
				return false;
			if (need + 1 < MAX_NEEDS && !v->needs.of[need + 1])
				break;
		}
	}
	return budget > 0;
}
