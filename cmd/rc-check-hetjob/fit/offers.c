/* Each variant's offers from every segment, in each view. */
#include "rc-check-hetjob/fit/network.h"
#include "rc-check-hetjob/fit/offer.h"

/* Variants times segments. */
enum { MAX_CELLS = 4000000 };

/* Like offers are kept once, as far as a table of this many finds them. */
enum { RECENT = 512 };

/* What the reservations do to one segment, for one variant. */
struct standing {
	bool outside;        /* it is not of the variant's own reservation */
	int64_t own_cores;   /* that this has of it, or 0 for all */
	int64_t taken_cores; /* by others: RC_ENDLESS for all */
};

static void mark(const struct job *job, struct standing *standings, struct rc_hosts hosts, bool own,
		 int64_t cores)
{
	struct rc_spans segments = segments_of(job, nodes_among(job->view, job->arena, hosts));

	for (size_t i = 0; i < segments.len; i++) {
		for (int64_t s = segments.items[i].first; s < segments.items[i].end; s++) {
			if (own)
				standings[s] =
					(struct standing){ false, cores, standings[s].taken_cores };
			else
				standings[s].taken_cores = rc_plus(standings[s].taken_cores, cores);
		}
	}
}

static void find_standings(const struct job *job, const struct component *c,
			   const struct variant *v, struct standing *standings)
{
	for (size_t s = 0; s < job->segment_count; s++)
		standings[s] =
			(struct standing){ is_confined(v), 0,
					   job->segments[s].node->reserved &&
							   !job->view->cluster.reservations.items
						   ? RC_ENDLESS
						   : 0 };
	rc_each (const struct rc_reservation, r, job->view->cluster.reservations) {
		bool own = r == v->reservation;

		if (own ? !is_confined(v) : !withholds(job, r, c, v))
			continue;
		if (own || !r->cores.len)
			mark(job, standings, r->hosts, own, own ? 0 : RC_ENDLESS);
		rc_each (const struct rc_reserved_cores, part, r->cores)
			mark(job, standings, part->hosts, own, rc_count_nodes(part->cores.set));
	}
}

/* A reservation loses the nodes that another holds.  Slurm does not test a job if it loses all. */
static void check_covered(const struct job *job, struct variant *v, struct standing *standings)
{
	bool covered = false, open = false;

	for (size_t s = 0; is_confined(v) && s < job->segment_count; s++)
		if (!standings[s].outside)
			*(standings[s].taken_cores < RC_ENDLESS ? &open : &covered) = true;
	for (size_t s = 0; open && s < job->segment_count; s++)
		standings[s].outside |= standings[s].taken_cores >= RC_ENDLESS;
	if (covered && !open)
		delay(job, v, ACCEPTS,
		      "needs reservation %s, whose nodes another reservation holds",
		      v->reservation->name);
}

static bool are_alike(const struct offer *a, const struct offer *b)
{
	return memcmp(&a->gives, &b->gives, sizeof a->gives) == 0 && a->threads == b->threads &&
	       a->least_cpus == b->least_cpus && a->most_tasks == b->most_tasks &&
	       a->near_gpus == b->near_gpus && a->socket_cpus == b->socket_cpus &&
	       a->on_paper == b->on_paper;
}

/* The views share one list of offers, which is kept in that of EVER until it is complete. */
static uint32_t keep(const struct job *job, struct offers *offers, uint32_t *recent,
		     const struct offer *offer)
{
	uint32_t *known =
		&recent[(uint64_t)(offer->gives.of[0] + 67 * offer->gives.of[1]) % RECENT];

	if (!*known || !are_alike(&offers->items[*known], offer)) {
		offers->items = rc_grow(job->arena, offers->items, offers->len, sizeof *offer);
		offers->items[ *known = (uint32_t)offers->len++] = *offer;
	}
	return *known;
}

/* A job that sets cores aside replaces the node's own choice of them. */
static int64_t cores_of(const struct job *job, const struct component *c,
			const struct rc_nodes *node)
{
	int64_t cpus = node->cpus;

	if (job->view->config->jobs_specialize && rc_has(&c->request, RC_CORE_SPEC))
		cpus += rc_max(0, node->spec_cpus) -
			rc_times(rc_number(&c->request, RC_CORE_SPEC), node->threads);
	return rc_max(0, cpus) / node->threads;
}

static void measure_segment(const struct fit *blank, struct standing standing, size_t s,
			    uint32_t *recent)
{
	struct offers *offers = blank->v->offers;
	struct fit fit = *blank;

	if (!measure(&fit))
		return;
	offers[EVER].at[s] = keep(fit.job, &offers[EVER], recent, &fit.offer);
	if (fit.node->down || fit.offer.on_paper || standing.taken_cores >= fit.cores ||
	    (standing.taken_cores && fit.v->whole_nodes))
		return;
	for (enum view view = NEAR; view <= NOW; view++) {
		if (!standing.taken_cores && (view == NOW || !fit.c->resource_count)) {
			offers[view].at[s] = offers[EVER].at[s];
			continue;
		}
		fit = *blank;
		fit.view = view;
		fit.cores -= standing.taken_cores;
		if (measure(&fit))
			offers[view].at[s] = keep(fit.job, &offers[EVER], recent, &fit.offer);
	}
}

static bool list_needs(struct job *job, const struct component *c, struct variant *v)
{
	size_t need = 1;

	if (1 + c->resource_count + v->counted.len > MAX_NEEDS)
		return find(job, UNKNOWN,
			    "%s counts too many kinds of resource and feature to be checked",
			    called(job, c));
	v->needs.of[0] = v->cpus;
	for (size_t i = 0; i < c->resource_count; i++)
		if (c->resources[i].per_job)
			v->needs.of[need++] = c->resources[i].per_job;
	for (size_t i = 0; i < v->counted.len; i++)
		v->needs.of[need++] = v->counted.items[i].number;
	return true;
}

static bool is_open_to(const struct job *job, const struct component *c, const struct variant *v,
		       int64_t node)
{
	return contains(rc_members_of(job->view, v->partition), node) &&
	       !contains(c->excluded, node) && (!c->list_is_pool || contains(c->listed, node));
}

static bool stand_alike(const struct job *job, const struct standing *standings, size_t a, size_t b)
{
	return job->segments[a].node == job->segments[b].node &&
	       standings[a].own_cores == standings[b].own_cores &&
	       standings[a].taken_cores == standings[b].taken_cores;
}

/* Lists of nodes cut a group into many segments, of which only the first need be measured. */
static void measure_segments(struct job *job, const struct component *c, struct variant *v,
			     const struct standing *standings)
{
	uint32_t recent[RECENT] = { 0 };

	for (size_t s = 0, last = SIZE_MAX; s < job->segment_count; s++) {
		const struct rc_nodes *node = job->segments[s].node;

		if (standings[s].outside || !is_open_to(job, c, v, job->segments[s].span.first))
			continue;
		if (last < s && stand_alike(job, standings, last, s)) {
			for (enum view view = 0; view < VIEW_COUNT; view++)
				v->offers[view].at[s] = v->offers[view].at[last];
			continue;
		}
		last = s;
		measure_segment(
			&(struct fit){ job, c, v, node, EVER,
				       stated_or(standings[s].own_cores, cores_of(job, c, node)) },
			standings[s], s, recent);
		if (v->offers[EVER].at[s] && node->ram_bytes == RC_UNSET &&
		    rc_memory_field(&c->request) != RC_NO_FIELD)
			find(job, UNCHECKED,
			     "the cluster record does not give the memory of %.100s", node->names);
	}
}

static void measure_variant(struct job *job, const struct component *c, struct variant *v,
			    struct standing *standings)
{
	struct offers *all = &v->offers[EVER];

	for (enum view view = 0; view < VIEW_COUNT; view++)
		v->offers[view].at =
			view == NOW && !c->resource_count
				? v->offers[NEAR].at
				: rc_alloc(job->arena, job->segment_count, sizeof *all->at);
	all->items = rc_grow(job->arena, NULL, 0, sizeof *all->items);
	all->len = 1;
	find_standings(job, c, v, standings);
	check_covered(job, v, standings);
	measure_segments(job, c, v, standings);
	for (enum view view = NEAR; view <= NOW; view++)
		v->offers[view] = (struct offers){ all->items, all->len, v->offers[view].at };
	v->network = network_of(job, v->partition);
}

void measure_again(struct job *job, const struct component *c, struct variant *v)
{
	v->needs.of[0] = v->cpus;
	measure_variant(job, c, v,
			rc_alloc(job->arena, job->segment_count, sizeof(struct standing)));
}

bool measure_nodes(struct job *job)
{
	size_t cells = 0;

	cut_segments(job);

	struct standing *standings = rc_alloc(job->arena, job->segment_count, sizeof *standings);
	for (struct component *c = job->components; c < job->components + job->count; c++) {
		if ((cells += c->variant_count * job->segment_count) > MAX_CELLS)
			return find(job, UNKNOWN, TOO_LARGE);
		for (size_t i = 0; i < c->variant_count; i++) {
			if (!list_needs(job, c, &c->variants[i]))
				return false;
			measure_variant(job, c, &c->variants[i], standings);
		}
	}
	job->budget -= (long)cells;
	return true;
}
