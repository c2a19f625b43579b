/* Says why some components cannot have their nodes: the resource, and both numbers. */
#include <inttypes.h>

#include "core/units.h"
#include "rc-check-hetjob/fit/fit.h"

/* The nodes that suit any of some components, and what those need of them. */
struct tally {
	struct rc_spans nodes;
	int64_t fewest;
	const struct rc_partition *partition; /* if they have just one between them */
};

static int64_t *segment_sizes(const struct job *job)
{
	int64_t *sizes = rc_alloc(job->arena, job->segment_count, sizeof *sizes);

	for (size_t s = 0; s < job->segment_count; s++)
		sizes[s] = size_of(&job->segments[s]);
	return sizes;
}

int64_t count_suitable(const struct job *job, const struct variant *v)
{
	int64_t count = 0;

	for (size_t s = 0; s < job->segment_count; s++)
		count += v->gives[s].of[0] ? size_of(&job->segments[s]) : 0;
	return count;
}

int64_t fewest_alone(const struct job *job, const struct variant *v)
{
	int64_t nodes =
		fewest_nodes(&(struct way){ v->min_nodes, INT64_MAX - 1, v->needs, v->gives },
			     segment_sizes(job), job->segment_count);

	return rc_max(nodes, v->min_nodes);
}

static struct tally tally_up(const struct job *job, const size_t *members, size_t count)
{
	struct tally t = { .partition = job->components[members[0]].variants->partition };

	for (size_t m = 0; m < count; m++) {
		const struct component *c = &job->components[members[m]];
		int64_t fewest = INT64_MAX;

		for (const struct variant *v = c->variants; v < c->variants + c->variant_count;
		     v++) {
			fewest = rc_min(fewest, fewest_alone(job, v));
			t.partition = v->partition == t.partition ? t.partition : NULL;
			for (size_t s = 0; s < job->segment_count; s++)
				if (v->gives[s].of[0])
					rc_add_span(job->arena, &t.nodes, job->segments[s].span);
			rc_sort_spans(&t.nodes);
		}
		t.fewest += fewest;
	}
	return t;
}

static const char *need_name(const struct job *job, const struct component *c,
			     const struct variant *v, size_t need)
{
	if (need == 0)
		return "CPUs";
	for (size_t i = 0; i < c->resource_count; i++)
		if (c->resources[i].per_job && --need == 0)
			return c->resources[i].label;
	return rc_format(job->arena, "nodes with feature %.80s", v->counted.items[need - 1].text);
}

/* The most of one need that the variant could get on as many nodes as it may have. */
static int64_t most_of(const struct job *job, const struct variant *v, size_t need)
{
	int64_t *sizes = segment_sizes(job), low = 0, high = v->needs.of[need];

	while (low < high) {
		struct way way = { 0, v->max_nodes, .gives = v->gives };

		way.needs.of[need] = low + (high - low) / 2 + 1;
		if (fewest_nodes(&way, sizes, job->segment_count) < 0)
			high = way.needs.of[need] - 1;
		else
			low = way.needs.of[need];
	}
	return low;
}

static bool report_misfit(struct job *job, const struct component *c, const struct variant *v)
{
	const struct misfit *misfit = &v->misfit;

	if (!misfit->stage)
		return find(job, IMPOSSIBLE,
			    "%s has no node left in partition %s after the exclusions",
			    called(job, c), v->partition->name);
	if (!misfit->what)
		return find(job, IMPOSSIBLE,
			    "%s needs features %.100s, which no node of partition %s has",
			    called(job, c), rc_text(&c->request, RC_FEATURES), v->partition->name);
	return find(job, IMPOSSIBLE,
		    "%s needs %" PRId64
		    " %s on a node, and partition %s offers it at most %" PRId64,
		    called(job, c), misfit->need, misfit->what, v->partition->name, misfit->have);
}

/* False once it has found the cause in the variant itself. */
static bool report_variant(struct job *job, const struct component *c, const struct variant *v)
{
	int64_t suitable = count_suitable(job, v), most;

	for (size_t s = 0; s < job->segment_count; s++) {
		if (is_required(c, &job->segments[s]) && !v->gives[s].of[0])
			return find(
				job, IMPOSSIBLE,
				"%s lists %.100s, which is excluded, too small or not in partition %s",
				called(job, c),
				node_names(job->view, job->arena,
					   (struct rc_spans){ &job->segments[s].span, 1 }),
				v->partition->name);
	}
	if (!suitable)
		return report_misfit(job, c, v);
	for (size_t need = 0; need < MAX_NEEDS && suitable >= v->min_nodes; need++)
		if ((most = most_of(job, v, need)) < v->needs.of[need])
			return find(job, IMPOSSIBLE,
				    "%s needs %" PRId64 " %s, and can get at most %" PRId64
				    " on %" PRId64 " nodes of partition %s",
				    called(job, c), v->needs.of[need], need_name(job, c, v, need),
				    most, rc_min(suitable, v->max_nodes), v->partition->name);
	return true;
}

/* The need that is likeliest to be the scarce one. */
static const char *chief_need(const struct job *job, const struct component *c)
{
	const struct variant *v = c->variants;
	size_t need = v->needs.of[1] > 0;

	for (size_t i = 0; !need && i < c->resource_count; i++)
		if (c->resources[i].per_task && c->tasks)
			return rc_format(job->arena, "%" PRId64 " of %.80s",
					 rc_times(c->tasks, c->resources[i].per_task),
					 c->resources[i].name);
	if (!need && v->cpus == v->min_nodes)
		return rc_format(job->arena, "%" PRId64 " node%s", v->min_nodes,
				 v->min_nodes == 1 ? "" : "s");
	return rc_format(job->arena, "%" PRId64 " %s", v->needs.of[need],
			 need_name(job, c, v, need));
}

static const char *describe_needs(const struct job *job, const size_t *members, size_t count)
{
	const char *text = "";

	for (size_t m = 0; m < count && m < 4; m++)
		text = rc_format(job->arena, "%s%s%s", text, m ? " + " : "",
				 chief_need(job, &job->components[members[m]]));
	return count > 4 ? rc_format(job->arena, "%s and more", text) : text;
}

void report_conflict(struct job *job, const size_t *members, size_t count)
{
	const struct component *first = &job->components[members[0]];
	struct tally t = tally_up(job, members, count);
	const char *who = list_of(job, members, count), *verb = count == 1 ? "needs" : "need";
	const char *names = node_names(job->view, job->arena, t.nodes);
	int64_t have = rc_count_nodes(t.nodes);
	bool explained = count == 1;

	for (size_t i = 0; count == 1 && i < first->variant_count; i++)
		explained &= !report_variant(job, first, &first->variants[i]);
	if (explained)
		return;
	if (t.fewest <= have)
		find(job, IMPOSSIBLE,
		     "%s %s %s, and there is no way to get that from the %" PRId64
		     " nodes that suit (%.100s)%s",
		     who, verb, describe_needs(job, members, count), have, names,
		     count > 1 ? ", as components never share one" : "");
	else if (t.partition && have == rc_count_nodes(rc_members_of(job->view, t.partition)))
		find(job, IMPOSSIBLE, "%s %s %" PRId64 " nodes of partition %s, which has %" PRId64,
		     who, verb, t.fewest, t.partition->name, have);
	else
		find(job, IMPOSSIBLE,
		     "%s %s %" PRId64 " nodes, and only %" PRId64 " suit%s (%.100s)", who, verb,
		     t.fewest, have, have == 1 ? "s" : "", names);
}
