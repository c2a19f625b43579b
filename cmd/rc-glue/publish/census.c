/* A cluster's nodes with their use, and its jobs. */
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-glue/publish/rules.h"

static void add_run(struct rc_arena *arena, struct rc_array *runs, struct run run)
{
	if (run.span.first >= run.span.end)
		return;
	runs->items = rc_grow(arena, runs->items, runs->len, sizeof run);
	((struct run *)runs->items)[runs->len++] = run;
}

/* Something that holds for some nodes: their use, or a reservation. */
struct mark {
	struct rc_span span;
	const struct rc_busy *busy;
	int64_t nodes, cores; /* what is reserved of each now: so many times the whole, and cores */
	int64_t seconds;      /* until a reservation begins; or 0 */
};

/* False if the record lacks some of the hosts. */
static bool add_marks(const struct census *census, struct rc_array *marks, struct rc_hosts hosts,
		      struct mark mark)
{
	struct rc_spans nodes;
	bool found = rc_find_nodes(census->view, census->arena, hosts, &nodes);

	for (size_t i = 0; i < nodes.len; i++) {
		mark.span = nodes.items[i];
		marks->items = rc_grow(census->arena, marks->items, marks->len, sizeof mark);
		((struct mark *)marks->items)[marks->len++] = mark;
	}
	return found;
}

static void mark_reservation(const struct census *census, struct rc_array *marks,
			     const struct rc_reservation *r)
{
	int64_t now = census->view->cluster.date;

	if (!r->active && now > 0 && r->start > now)
		add_marks(census, marks, r->hosts, (struct mark){ .seconds = r->start - now });
	if (!r->active && !(now > 0 && r->start >= 0 && r->start <= now && now < r->end))
		return;

	/* It has the whole of each node, but where it lists cores, those stand in place of the
	 * whole. */
	add_marks(census, marks, r->hosts, (struct mark){ .nodes = 1 });
	rc_each (const struct rc_reserved_cores, part, r->cores)
		add_marks(census, marks, part->hosts,
			  (struct mark){ .nodes = -1, .cores = rc_count_nodes(part->cores.set) });
}

static int by_number(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

/* Cuts the nodes wherever a range of hosts or a mark begins or ends. */
static void cut_runs(struct census *census, struct rc_array marks)
{
	const struct rc_cluster_index *view = census->view;
	const struct rc_nodes *groups = view->cluster.nodes.items;
	int64_t *cuts = rc_alloc(census->arena, view->hosts.len + 2 * marks.len, sizeof *cuts);
	size_t count = 0, range = 0;

	for (size_t i = 0; i < view->hosts.len; i++)
		cuts[count++] = view->starts[i + 1];
	rc_each (const struct mark, mark, marks) {
		cuts[count++] = mark->span.first;
		cuts[count++] = mark->span.end;
	}
	qsort(cuts, count, sizeof *cuts, by_number);
	for (size_t i = 0; i < count; i++) {
		struct rc_span span = { i ? cuts[i - 1] : 0, cuts[i] };

		while (view->starts[range + 1] < span.end)
			range++;
		add_run(census->arena, &census->runs,
			(struct run){ span, &groups[view->hosts.ranges[range].tag],
				      .later_seconds = RC_ENDLESS });
	}
}

/* The place of the first run that has the node or a later one. */
static size_t first_past(struct rc_array runs, int64_t node)
{
	size_t low = 0, high = runs.len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (((const struct run *)runs.items)[middle].span.end <= node)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool apply_mark(const struct census *census, const struct mark *mark, struct rc_error *err)
{
	struct run *run =
		(struct run *)census->runs.items + first_past(census->runs, mark->span.first);

	for (int64_t next = mark->span.first; next < mark->span.end; next = run++->span.end) {
		if (mark->busy && run->busy)
			return rc_fail_in(err, "busy", "a node of " RC_QUOTED " is in two entries",
					  mark->busy->names);
		if (mark->busy)
			run->busy = mark->busy;
		if (mark->seconds)
			run->later_seconds = rc_min(run->later_seconds, mark->seconds);
		run->reserved_cpus +=
			mark->nodes * run->group->cpus +
			rc_min(run->group->cpus, rc_times(mark->cores, run->group->threads));
	}
	return true;
}

static bool find_runs(struct census *census, struct rc_error *err)
{
	const struct rc_cluster *cluster = &census->view->cluster;
	struct rc_array marks = { 0 };

	rc_each (const struct rc_busy, busy, cluster->busy)
		if (!add_marks(census, &marks, busy->hosts, (struct mark){ .busy = busy }))
			return rc_fail_in(err, "busy", RC_QUOTED " has nodes that the record lacks",
					  busy->names);
	rc_each (const struct rc_reservation, reservation, cluster->reservations)
		mark_reservation(census, &marks, reservation);
	cut_runs(census, marks);
	rc_each (const struct mark, mark, marks)
		if (!apply_mark(census, mark, err))
			return false;
	/* A node may say that it is reserved where the record does not say by what. */
	rc_each (struct run, run, census->runs)
		if (run->reserved_cpus <= 0)
			run->reserved_cpus = run->group->reserved ? run->group->cpus : 0;
	return true;
}

bool take_census(struct census *census, struct rc_error *err)
{
	const struct rc_cluster_index *view = census->view;

	rc_each (const struct rc_jobs, jobs, view->cluster.jobs)
		if (rc_choice(RC_JOB_STATES, jobs->state) < 0)
			return rc_fail_in(err, "jobs",
					  "the state " RC_QUOTED
					  " is not running, waiting or suspended",
					  jobs->state);
	census->users = survey_users(census->arena, view);
	rc_each (const struct users, users, census->users)
		census->limits_lists |= users->partition != NULL;
	rc_each (const struct rc_partition, partition, view->cluster.partitions)
		census->limits_lists |= partition->qos && rc_enforces_limits(view);
	census->knows_use = view->cluster.busy.items && view->cluster.nodes.len;
	rc_each (const struct rc_nodes, group, view->cluster.nodes)
		census->lost_config |= group->cores >= 0 && !view->cluster.config.len;
	return find_runs(census, err);
}

struct rc_array runs_among(struct rc_arena *arena, struct rc_array runs, struct rc_spans nodes)
{
	const struct run *all = runs.items;
	struct rc_array among = { 0 };

	for (size_t r = first_past(runs, nodes.len ? nodes.items->first : 0), n = 0;
	     r < runs.len && n < nodes.len;) {
		struct run run = all[r];

		run.span = rc_overlap_of(run.span, nodes.items[n]);
		add_run(arena, &among, run);
		if (all[r].span.end < nodes.items[n].end)
			r++;
		else
			n++;
	}
	return among;
}

int64_t working_cpus(const struct run *run)
{
	int64_t cpus = run->group->cpus;

	if (run->group->down)
		return run->busy ? rc_min(cpus, run->busy->cpus) : 0;
	return rc_max(0, cpus - (run->busy ? rc_max(0, run->busy->closed_cpus) : 0));
}

int64_t gpus_of(const struct rc_nodes *group)
{
	return rc_gres_count(group, "gpu");
}

bool hands_out_memory(const struct rc_cluster_index *view)
{
	const struct rc_list *options = &view->config->select_options;

	for (size_t i = 0; i < options->len; i++)
		if (strcasestr(options->items[i].text, "memory"))
			return true;
	return !options->len;
}

struct rc_range free_cpus(const struct census *census, const struct run *run)
{
	const struct rc_busy *busy = run->busy;
	int64_t open = rc_max(0, working_cpus(run) - run->reserved_cpus);

	if (!busy)
		return (struct rc_range){ open, open };
	if (hands_out_memory(census->view) && run->group->ram_bytes >= 0 &&
	    busy->ram_bytes >= run->group->ram_bytes)
		return (struct rc_range){ 0, 0 };

	int64_t idle = rc_max(0, working_cpus(run) - busy->cpus);
	if (!run->reserved_cpus)
		idle = tighter(idle, busy->free_cpus);
	return (struct rc_range){ rc_min(idle, rc_max(0, open - busy->cpus)), rc_min(idle, open) };
}

struct load load_of(const struct rc_cluster *cluster, const char *partition)
{
	struct load load;

	for (enum rc_job_state state = 0; state < RC_JOB_STATE_COUNT; state++)
		load.jobs[state] = load.cpus[state] = cluster->jobs.items ? 0 : RC_UNSET;
	rc_each (const struct rc_jobs, jobs, cluster->jobs) {
		if (partition && !rc_list_find(&jobs->partitions, partition))
			continue;

		int state = rc_choice(RC_JOB_STATES, jobs->state); /* take_census has checked it */
		load.jobs[state] = rc_sum_if_known(load.jobs[state], jobs->count);
		load.cpus[state] = rc_sum_if_known(load.cpus[state], jobs->cpus);
	}
	return load;
}
