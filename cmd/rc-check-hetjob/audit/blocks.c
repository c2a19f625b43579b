/*
 * Who keeps whom waiting.  In each cycle, backfill sets nodes aside for every component of a
 * heterogeneous job that it can place, even if the job cannot start.  No later job gets those,
 * however short it is; one that fits on the other nodes starts.  An ordinary job that cannot start
 * keeps none.
 *
 * So the blockers are taken in Slurm's order, each adding its nodes to a stage, and a job waits
 * behind the first at whose stage it no longer fits.
 */
#include <stdlib.h>

#include "rc-check-hetjob/audit/audit.h"
#include "rc-check-hetjob/trial.h"

/* A blocker, and the cluster without its nodes and those of the stages before. */
struct stage {
	struct entry *blocker;
	struct rc_cluster_index view;
};

struct stages {
	struct stage *items;
	size_t len;
	struct rc_spans kept; /* at the last */
};

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

/* Below 0 if Slurm comes to a first. */
static int compare_turns(const struct entry *a, int64_t a_tier, const struct entry *b,
			 int64_t b_tier)
{
	int order = b->shape->standing.reserved - a->shape->standing.reserved;

	order = order ? order : compare_numbers(b_tier, a_tier);
	order = order ? order : compare_numbers(b->job.priority, a->job.priority);
	order = order ? order : compare_numbers(a->job.submitted, b->job.submitted);
	return order ? order : strverscmp(a->job.id, b->job.id);
}

static int by_turn(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;

	return compare_turns(a, a->shape->standing.lowest_tier, b, b->shape->standing.lowest_tier);
}

static bool is_in_line(const struct entry *entry)
{
	return entry->job.id && !entry->job.history && entry->pause == READY && !entry->fault;
}

static struct job try_on(struct audit *audit, const struct rc_cluster_index *view,
			 struct asker *asker, struct rc_request *request)
{
	*asker = asker_for(&audit->venues[GIVEN], request);
	asker->view = view;
	return try_request(&(struct effort){ asker, STEPS_A_MOMENT }, audit->run, request);
}

/*
 * What Slurm will keep once the cluster has drained: each component's nodes, if any are left for
 * it.
 */
static struct rc_spans foresee_nodes(struct audit *audit, const struct shape *shape)
{
	struct rc_spans nodes = { 0 };
	jv json;
	struct rc_request request = request_of(audit, shape, &json);

	for (size_t i = 0; i < request.component_count; i++) {
		struct rc_cluster_index view =
			without(&audit->venues[GIVEN].view, &audit->run->arena, nodes);
		struct asker asker;

		request.components[i].job = request.job;

		struct job job = try_on(audit, &view, &asker, &request.components[i]);
		if (job.verdict <= UNCHECKED && job.placed)
			add_nodes(&audit->arena, &nodes, job.components->nodes);
	}
	jv_free(json);
	return nodes;
}

/* Slurm's own plan counts, but it has none for a job that is behind another, or for a what-if. */
static const struct rc_spans *idle_nodes(struct audit *audit, const struct entry *entry)
{
	struct rc_spans *nodes = rc_alloc(&audit->arena, 1, sizeof *nodes);
	struct rc_hosts hosts = { 0 };
	struct rc_error ignored;

	if (entry->job.planned && !audit->compares &&
	    rc_hosts_add(&audit->run->arena, &hosts, entry->job.planned, 0, &ignored)) {
		rc_hosts_sort(&hosts);
		*nodes = nodes_among(&audit->venues[GIVEN].view, &audit->arena, hosts);
	} else {
		*nodes = entry->shape->idle ? *entry->shape->idle
					    : foresee_nodes(audit, entry->shape);
		entry->shape->idle = nodes;
	}
	rc_end_record(audit->run);
	return nodes->len ? nodes : NULL;
}

static int64_t count_outside(struct rc_spans nodes, struct rc_spans kept)
{
	int64_t count = rc_count_nodes(nodes);

	for (size_t i = 0; i < nodes.len; i++)
		count -= count_within(kept, nodes.items[i]);
	return count;
}

static struct stages set_stages(struct audit *audit)
{
	struct entry **blockers = NULL;
	struct stages stages = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < audit->count; i++) {
		struct entry *entry = audit->entries[i];
		enum verdict verdict = entry->verdicts[GIVEN];

		if (!is_in_line(entry) || !entry->shape->components || verdict < WAITS ||
		    verdict == UNKNOWN || !(entry->idle = idle_nodes(audit, entry)))
			continue;
		blockers = rc_grow(&audit->arena, blockers, count, sizeof(struct entry *));
		blockers[count++] = entry;
	}
	if (count)
		qsort(blockers, count, sizeof(struct entry *), by_turn);
	for (size_t i = 0; i < count; i++) {
		if (!count_outside(*blockers[i]->idle, stages.kept))
			continue;
		add_nodes(&audit->arena, &stages.kept, *blockers[i]->idle);
		stages.items =
			rc_grow(&audit->arena, stages.items, stages.len, sizeof *stages.items);
		stages.items[stages.len++] =
			(struct stage){ blockers[i], without(&audit->venues[GIVEN].view,
							     &audit->arena, stages.kept) };
	}
	return stages;
}

/* Counted from 1; past the last if the shape fits at all of them, as most do. */
static size_t first_closed_stage(struct audit *audit, struct stages stages,
				 const struct shape *shape)
{
	if (count_outside(shape->good_nodes, stages.kept) >= rc_max(1, shape->node_count))
		return stages.len + 1;

	jv json;
	struct rc_request request = request_of(audit, shape, &json);
	size_t low = 0, high = stages.len;

	for (size_t middle = high - 1; low < high; middle = (low + high) / 2) {
		struct asker asker;
		enum verdict verdict =
			try_on(audit, &stages.items[middle].view, &asker, &request).verdict;

		if (verdict <= UNCHECKED || verdict == UNKNOWN)
			low = middle + 1;
		else
			high = middle;
	}
	jv_free(json);
	rc_end_record(audit->run);
	return low + 1;
}

void find_blockers(struct audit *audit)
{
	struct stages stages = set_stages(audit);

	for (size_t i = 0; stages.len && i < audit->count; i++) {
		struct entry *entry = audit->entries[i];
		struct shape *shape = entry->shape;

		if (!is_in_line(entry) || entry->verdicts[GIVEN] > UNCHECKED)
			continue;
		if (!shape->stage)
			shape->stage = first_closed_stage(audit, stages, shape);
		if (shape->stage > stages.len)
			continue;

		struct entry *blocker = stages.items[shape->stage - 1].blocker;
		if (compare_turns(blocker, blocker->shape->standing.lowest_tier, entry,
				  shape->standing.highest_tier) < 0) {
			entry->behind = blocker;
			rc_list_add(&audit->arena, &blocker->blocks, entry->job.id, 0);
		}
	}
}
