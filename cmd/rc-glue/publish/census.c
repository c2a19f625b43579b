/* A cluster's nodes with their use, and its jobs. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-glue/publish/figures.h"
#include "record/gres.h"

static void add_run(struct rc_arena *arena, struct rc_array *runs, struct run run)
{
	if (run.span.first >= run.span.end)
		return;
	runs->items = rc_grow(arena, runs->items, runs->len, sizeof run);
	((struct run *)runs->items)[runs->len++] = run;
}

/* They have no group as yet.  A run begins with its span, and so sorts as one. */
static bool find_busy_runs(const struct census *census, struct rc_array *runs, struct rc_error *err)
{
	rc_each (const struct rc_busy, busy, census->view->cluster.busy) {
		struct rc_spans nodes;

		if (!rc_find_nodes(census->view, census->arena, busy->hosts, &nodes))
			return rc_fail_in(err, "busy", RC_QUOTED " has nodes that the record lacks",
					  busy->names);
		for (size_t i = 0; i < nodes.len; i++)
			add_run(census->arena, runs, (struct run){ nodes.items[i], NULL, busy });
	}
	if (runs->len)
		qsort(runs->items, runs->len, sizeof(struct run), rc_compare_spans);
	rc_each (const struct run, run, *runs)
		if (run != runs->items && run[-1].span.end > run->span.first)
			return rc_fail_in(err, "busy", "a node of " RC_QUOTED " is there twice",
					  run->busy->names);
	return true;
}

bool take_census(struct census *census, struct rc_error *err)
{
	const struct rc_cluster_index *view = census->view;
	struct rc_array busy_runs = { 0 };

	rc_each (const struct rc_jobs, jobs, view->cluster.jobs)
		if (rc_choice(RC_JOB_STATES, jobs->state) < 0)
			return rc_fail_in(err, "jobs", RC_QUOTED " is not one of " RC_JOB_STATES,
					  jobs->state);
	if (!find_busy_runs(census, &busy_runs, err))
		return false;
	census->knows_use = view->cluster.busy.items && view->cluster.nodes.len;
	rc_each (const struct rc_nodes, group, view->cluster.nodes)
		census->lost_config |= group->cores >= 0 && !view->cluster.config.len;

	const struct run *busy = busy_runs.items;
	for (size_t i = 0, next = 0; i < view->hosts.len; i++) {
		const struct rc_nodes *group = (const struct rc_nodes *)view->cluster.nodes.items +
					       view->hosts.ranges[i].tag;

		for (struct rc_span rest = { view->starts[i], view->starts[i + 1] };
		     rest.first < rest.end;) {
			bool is_busy = next < busy_runs.len && busy[next].span.first <= rest.first;
			int64_t end = next == busy_runs.len
					      ? rest.end
					      : rc_min(rest.end, is_busy ? busy[next].span.end
									 : busy[next].span.first);

			add_run(census->arena, &census->runs,
				(struct run){ { rest.first, end },
					      group,
					      is_busy ? busy[next].busy : NULL });
			next += is_busy && end == busy[next].span.end;
			rest.first = end;
		}
	}
	return true;
}

struct rc_array runs_of(const struct census *census, const struct rc_partition *partition)
{
	struct rc_spans members = rc_members_of(census->view, partition);
	const struct run *all = census->runs.items;
	struct rc_array runs = { 0 };

	for (size_t r = 0, m = 0; r < census->runs.len && m < members.len;) {
		add_run(census->arena, &runs,
			(struct run){ rc_overlap_of(all[r].span, members.items[m]), all[r].group,
				      all[r].busy });
		if (all[r].span.end < members.items[m].end)
			r++;
		else
			m++;
	}
	return runs;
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
	int64_t gpus = 0;

	for (size_t i = 0; i < group->gres.len; i++)
		if (rc_gpu_type(group->gres.items[i].text))
			gpus = rc_plus(gpus, group->gres.items[i].number);
	return gpus;
}

bool hands_out_memory(const struct rc_cluster_index *view)
{
	const struct rc_list *options = &view->config->select_options;

	for (size_t i = 0; i < options->len; i++)
		if (strcasestr(options->items[i].text, "memory"))
			return true;
	return !options->len;
}

int64_t free_cpus(const struct census *census, const struct run *run)
{
	const struct rc_busy *busy = run->busy;

	if (!busy)
		return working_cpus(run);
	if (hands_out_memory(census->view) && run->group->ram_bytes >= 0 &&
	    busy->ram_bytes >= run->group->ram_bytes)
		return 0;

	int64_t idle = rc_max(0, working_cpus(run) - busy->cpus);
	return busy->free_cpus < 0 ? idle : rc_min(idle, busy->free_cpus);
}

void add_bar(struct rc_arena *arena, struct histogram *histogram, struct bar bar)
{
	if (bar.amount <= 0)
		return;
	histogram->bars = rc_grow(arena, histogram->bars, histogram->len, sizeof *histogram->bars);
	histogram->bars[histogram->len++] = bar;
}

static int larger_first(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	if (a->amount == b->amount)
		return (a->megabytes < b->megabytes) - (a->megabytes > b->megabytes);
	return (a->amount < b->amount) - (a->amount > b->amount);
}

void sort_bars(struct histogram *histogram)
{
	struct bar *bars = histogram->bars;
	size_t last = 0;

	if (!histogram->len)
		return;
	qsort(bars, histogram->len, sizeof *bars, larger_first);
	for (size_t i = 1; i < histogram->len; i++) {
		if (larger_first(&bars[i], &bars[last]) == 0)
			bars[last].nodes += bars[i].nodes;
		else
			bars[++last] = bars[i];
	}
	histogram->len = last + 1;
}

const char *bars_text(struct rc_arena *arena, const struct histogram *histogram, bool with_memory)
{
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < histogram->len; i++) {
		rc_put_format(&text, "%s%" PRId64, i ? "," : "", histogram->bars[i].amount);
		if (with_memory)
			rc_put_format(&text, ":%" PRId64, histogram->bars[i].megabytes);
		rc_put_format(&text, ":%" PRId64, histogram->bars[i].nodes);
	}
	return text.len ? rc_buf_keep(arena, &text) : NULL;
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
