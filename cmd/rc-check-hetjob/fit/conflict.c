/* Says why some components cannot have their nodes: the resource, and both numbers. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/fit/network.h"

/* The nodes that suit any of some components, and what those need of them. */
struct tally {
	struct rc_spans nodes;
	int64_t fewest;
	const struct rc_partition *partition; /* if they have just one between them */
};

/* A variant alone, on the nodes of one branch or on all, with like nodes taken together. */
struct alone {
	struct way way;
	int64_t *sizes;
	size_t count;
};

static struct alone alone_on(const struct job *job, const struct variant *v,
			     const struct branch *branch)
{
	const struct offers *offers = &v->offers[EVER];
	struct supply *gives = rc_alloc(job->arena, offers->len, sizeof *gives);
	struct alone alone = { { v->min_nodes, v->max_nodes, v->needs, gives },
			       rc_alloc(job->arena, offers->len, sizeof *alone.sizes),
			       offers->len };

	for (size_t i = 0; i < offers->len; i++)
		gives[i] = offers->items[i].gives;
	for (size_t s = 0; s < job->segment_count; s++)
		if (!branch || contains(branch->segments, (int64_t)s))
			alone.sizes[offers->at[s]] += size_of(&job->segments[s]);
	return alone;
}

int64_t count_suitable(const struct job *job, const struct variant *v)
{
	int64_t count = 0;

	for (size_t s = 0; s < job->segment_count; s++)
		count += v->offers[EVER].at[s] ? size_of(&job->segments[s]) : 0;
	return count;
}

int64_t fewest_alone(const struct job *job, const struct variant *v)
{
	struct alone alone = alone_on(job, v, NULL);

	alone.way.max_nodes = INT64_MAX - 1;
	return rc_max(fewest_nodes(&alone.way, alone.sizes, alone.count), v->min_nodes);
}

static struct tally tally_up(const struct job *job, const size_t *members, size_t count)
{
	struct tally t = { .partition = job->components[members[0]].variants->partition };

	for (size_t m = 0; m < count; m++) {
		const struct component *c = &job->components[members[m]];
		int64_t fewest = INT64_MAX;

		for (const struct variant *v = c->variants; v < c->variants + c->variant_count;
		     v++) {
			if (!is_usable(v, EVER))
				continue;
			fewest = rc_min(fewest, fewest_alone(job, v));
			t.partition = v->partition == t.partition ? t.partition : NULL;
			for (size_t s = 0; s < job->segment_count; s++)
				if (v->offers[EVER].at[s])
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
	struct alone alone = alone_on(job, v, NULL);
	int64_t low = 0, high = v->needs.of[need];

	while (low < high) {
		struct way way = { 0, v->max_nodes, .gives = alone.way.gives };

		way.needs.of[need] = low + (high - low) / 2 + 1;
		if (fewest_nodes(&way, alone.sizes, alone.count) < 0)
			high = way.needs.of[need] - 1;
		else
			low = way.needs.of[need];
	}
	return low;
}

/* "partition p", or the reservation that the variant is confined to. */
static const char *ground_of(const struct job *job, const struct variant *v)
{
	return is_confined(v) ? rc_format(job->arena, "reservation %s in partition %s",
					  v->reservation->name, v->partition->name)
			      : rc_format(job->arena, "partition %s", v->partition->name);
}

static const char *cause_of(const struct job *job, const struct variant *v, const char *what)
{
	return aside(job, strstr(what, "CPUs")     ? v->cpus_cause
			  : strstr(what, "memory") ? v->memory_cause
						   : NULL);
}

/* "a100, t4" if the variant needs a type of GPU that is not among those of its partition; or NULL.
 */
static const char *other_gpus(const struct job *job, const struct variant *v)
{
	const char *asked = rc_after(v->misfit.what, "GPUs of type "), *text = NULL;
	struct rc_list types =
		asked ? gpu_types(job->view, job->arena, v->partition) : (struct rc_list){ 0 };

	if (types.len && rc_list_find(&types, asked))
		return NULL;
	for (size_t i = 0; i < types.len; i++)
		text = rc_format(job->arena, "%s%s%s", i ? text : "", i ? ", " : "",
				 types.items[i].text);
	return text;
}

static const char *misfit_text(const struct job *job, const struct variant *v)
{
	const struct misfit *misfit = &v->misfit;

	if (!misfit->stage)
		return rc_format(job->arena, "has no node left in %s%s", ground_of(job, v),
				 is_confined(v) || !rc_members_of(job->view, v->partition).len
					 ? ""
					 : " after the exclusions");
	if (!misfit->what)
		return rc_format(job->arena, "%s features %.100s, which no node of %s has",
				 v->preferred ? "prefers" : "needs", v->features,
				 ground_of(job, v));

	const char *types = other_gpus(job, v);
	if (types)
		return rc_format(job->arena, "needs %s, and partition %s has only %.100s",
				 misfit->what, v->partition->name, types);
	return rc_format(job->arena, "needs %s on a node%s, and %s offers it at most %" PRId64 "%s",
			 count_text(job->arena, misfit->need, misfit->what),
			 cause_of(job, v, misfit->what), ground_of(job, v), misfit->have,
			 aside(job, strstr(misfit->what, "memory") && !v->gpu_bytes
					    ? NULL
					    : misfit->limiter));
}

static const char *shortage_text(const struct job *job, const struct component *c,
				 const struct variant *v, int64_t suitable)
{
	const char *limiter = NULL;

	for (size_t i = 0; i < v->offers[EVER].len; i++)
		limiter = limiter ? limiter : v->offers[EVER].items[i].limiter;
	for (size_t need = 0; need < MAX_NEEDS; need++) {
		int64_t most = most_of(job, v, need);

		if (most < v->needs.of[need])
			return rc_format(
				job->arena,
				"needs %s%s, and can get at most %" PRId64 " on %s of %s%s",
				count_text(job->arena, v->needs.of[need],
					   need_name(job, c, v, need)),
				aside(job, need ? NULL : v->cpus_cause), most,
				count_text(job->arena, rc_min(suitable, v->max_nodes), "nodes"),
				ground_of(job, v), aside(job, need ? NULL : limiter));
	}
	return NULL;
}

/* Why the other nodes do not suit, or nothing. */
static const char *others_text(const struct job *job, const struct variant *v)
{
	const char *what = v->misfit.what, *stuff = what ? rc_after(what, "MiB of ") : NULL;

	if (!what)
		return "";
	return rc_format(job->arena, ", as the others have too %s %s%s", stuff ? "little" : "few",
			 stuff ? stuff : what, cause_of(job, v, what));
}

static const char *too_few_text(const struct job *job, const struct variant *v, int64_t suitable)
{
	int64_t all = rc_count_nodes(rc_members_of(job->view, v->partition));

	if (suitable == all)
		return rc_format(job->arena,
				 "needs %" PRId64 " nodes of partition %s, which has %" PRId64,
				 v->min_nodes, v->partition->name, all);
	return rc_format(job->arena,
			 "needs %" PRId64 " nodes, and can use only %" PRId64 " in %s%s",
			 v->min_nodes, suitable, ground_of(job, v), others_text(job, v));
}

/* Whether some branch of the topology could hold it. */
static bool fits_a_domain(const struct job *job, const struct component *c, const struct variant *v)
{
	for (size_t i = 0; i < v->network->count; i++) {
		if (!is_domain(c, v, i))
			continue;

		struct alone alone = alone_on(job, v, &v->network->branches[i]);
		if (fewest_nodes(&alone.way, alone.sizes, alone.count) >= 0)
			return true;
	}
	return false;
}

/* NULL if the variant's nodes are there. */
static const char *why_not_alone(const struct job *job, const struct component *c,
				 const struct variant *v, enum verdict verdict)
{
	int64_t suitable = count_suitable(job, v);
	const char *text;

	for (size_t s = 0; s < job->segment_count; s++)
		if (is_required(c, &job->segments[s]) && !v->offers[EVER].at[s])
			return rc_format(job->arena,
					 "lists %.100s, which is excluded, too small or not in %s",
					 node_names(job->view, job->arena,
						    (struct rc_spans){ &job->segments[s].span, 1 }),
					 ground_of(job, v));
	if (!suitable)
		return misfit_text(job, v);
	if (suitable < v->min_nodes)
		return too_few_text(job, v, suitable);
	if ((text = shortage_text(job, c, v, suitable)))
		return text;
	for (size_t i = 1; verdict < REJECTED && i < v->offers[EVER].len; i++)
		if ((text = v->offers[EVER].items[i].on_paper))
			return rc_format(
				job->arena,
				"passes the test at submission but never gets nodes of %s, %s",
				ground_of(job, v), text);
	if (follows_network(job, c, v) && !fits_a_domain(job, c, v))
		return rc_format(
			job->arena,
			"must keep within one %s of the topology, and none has enough usable nodes of %s",
			v->network->of_blocks ? "block" : "tree of switches", ground_of(job, v));
	return NULL;
}

bool report_alone(struct job *job, const struct component *c, const struct variant *v,
		  enum verdict verdict)
{
	const char *why = why_not_alone(job, c, v, verdict);

	if (!why && rc_has(&c->request, RC_CONTIGUOUS) && !passes_test(job, c, v))
		why = rc_format(
			job->arena,
			"needs neighbouring nodes (--contiguous), and %s has too few in a row",
			ground_of(job, v));
	if (why)
		find(job, verdict, "%s %s", called(job, c), why);
	return why;
}

/* The need that is likeliest to be the scarce one. */
static const char *chief_need(const struct job *job, const struct component *c)
{
	const struct variant *v = c->variants;
	size_t need = v->needs.of[1] > 0;

	if (!need && v->cpus == v->min_nodes)
		return count_text(job->arena, v->min_nodes, "nodes");
	return count_text(job->arena, v->needs.of[need], need_name(job, c, v, need));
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
		explained &= !is_usable(&first->variants[i], EVER) ||
			     report_alone(job, first, &first->variants[i], IMPOSSIBLE);
	if (explained)
		return;
	if (t.fewest <= have)
		find(job, IMPOSSIBLE,
		     "%s %s %s, and cannot get that from the %" PRId64 " usable node%s (%.100s)%s",
		     who, verb, describe_needs(job, members, count), have, have == 1 ? "" : "s",
		     names, count > 1 ? ", as components never share a node" : "");
	else if (t.partition && have == rc_count_nodes(rc_members_of(job->view, t.partition)))
		find(job, IMPOSSIBLE, "%s %s %" PRId64 " nodes of partition %s, which has %" PRId64,
		     who, verb, t.fewest, t.partition->name, have);
	else
		find(job, IMPOSSIBLE,
		     "%s %s %" PRId64 " nodes, and can use only %" PRId64 " (%.100s)", who, verb,
		     t.fewest, have, names);
}
