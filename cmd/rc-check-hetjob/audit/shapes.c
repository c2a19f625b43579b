/* Judges the jobs of a list, and those of one shape only once. */
#include "rc-check-hetjob/audit/audit.h"
#include "rc-check-hetjob/trial.h"
#include "schedulers.h"

/*
 * A suggestion costs as much as a thousand verdicts, so a long list gets them for its first shapes.
 */
enum { MAX_SUGGESTIONS = 100 };

/* Whether the memory is what the component would get in the partition without asking. */
static bool has_default_memory(const struct rc_cluster_index *view, const struct rc_request *part,
			       const struct rc_partition *partition)
{
	struct rc_memory_rules rules = rc_memory_rules_in(view, partition);

	if (rules.per_cpu_bytes)
		return rc_number(part, RC_RAM_PER_CPU) == rules.per_cpu_bytes;
	return rc_has(part, RC_RAM_PER_NODE) &&
	       rc_number(part, RC_RAM_PER_NODE) == rules.per_node_bytes;
}

/*
 * Slurm shows the default memory of the partition that it has last tried, but works it out anew for
 * each, and for GPUs.  So that is left to the judge.
 */
static void forget_default_memory(const struct rc_cluster_index *view, struct rc_request *part)
{
	struct rc_list names = rc_items(part, RC_PARTITIONS);

	rc_each (const struct rc_partition, p, view->cluster.partitions)
		if (rc_list_find(&names, p->name) && has_default_memory(view, part, p)) {
			rc_clear(part, RC_RAM_PER_CPU);
			rc_clear(part, RC_RAM_PER_NODE);
		}
}

/* A copy without what tells a queued job from its like. */
static struct rc_request *essence_of(const struct audit *audit, struct rc_request *request)
{
	struct rc_arena *arena = &audit->run->arena;
	struct rc_queued *job = rc_alloc(arena, 1, sizeof *job);
	size_t count;

	if (!request->job)
		return request;
	*job = (struct rc_queued){ "0", request->job->user, .history = request->job->history };
	request = copy_request(arena, request);
	request->job = job;
	request->shows_usage = false;
	rc_clear(request, RC_HOLD);
	for (struct rc_request *part = rc_parts(request, &count); count-- > 0; part++) {
		rc_clear(part, RC_NAME);
		rc_clear(part, RC_HOLD);
		if (job->history)
			continue;
		rc_clear(part, RC_ARRAY);
		forget_default_memory(&audit->venues[audit->compares].view, part);
	}
	return request;
}

static struct standing standing_of(const struct job *job)
{
	struct standing standing = { .lowest_tier = RC_ENDLESS };

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		standing.reserved |= rc_has(&c->request, RC_RESERVATION);
		for (size_t i = 0; i < c->variant_count; i++) {
			int64_t tier = tier_of(&c->variants[i]);

			standing.lowest_tier = rc_min(standing.lowest_tier, tier);
			standing.highest_tier = rc_max(standing.highest_tier, tier);
		}
	}
	return standing;
}

const char *kept(struct audit *audit, const char *text)
{
	return text ? rc_copy(&audit->arena, text, strlen(text)) : NULL;
}

/* Any of them will do, so a few spans are kept and no more. */
static void keep_good_nodes(struct audit *audit, struct shape *shape, const struct job *job)
{
	enum { MAX_SPANS = 8 };
	struct rc_spans nodes =
		job->verdict <= UNCHECKED ? as_good_nodes(job) : (struct rc_spans){ 0 };

	nodes.len = (size_t)rc_min((int64_t)nodes.len, MAX_SPANS);
	add_nodes(&audit->arena, &shape->good_nodes, nodes);
	shape->node_count = job->components->given.nodes;
}

static void keep_ruling(struct audit *audit, struct shape *shape, struct ruling *ruling,
			struct rc_request *request)
{
	const struct job *job = &ruling->asked;
	struct rc_list reasons = reasons_of(job);
	struct rc_buf details = { 0 };

	shape->verdicts[GIVEN] = job->verdict;
	for (size_t i = 0; i < reasons.len; i++)
		rc_list_add(&audit->arena, &shape->reasons, kept(audit, reasons.items[i].text), 0);
	shape->account = kept(audit, job->components->account
					     ? job->components->account
					     : rc_text(&job->components->request, RC_ACCOUNT));
	shape->standing = standing_of(job);
	shape->components = job->count > 1 ? job->count : 0;
	shape->is_denied = ruling->action == RC_ACTION_REFUSE;
	keep_good_nodes(audit, shape, job);
	if (audit->format != VERDICTS)
		return;
	request->job = NULL;
	if (ruling->suggestion.request)
		ruling->suggestion.request->job = NULL;
	put_details(&details, ruling, request);
	shape->details = rc_buf_keep(&audit->arena, &details);
}

static void judge_shape(struct audit *audit, struct shape *shape, struct rc_request *request)
{
	struct rc_run *run = audit->run;
	struct checker checker = audit->checker;

	if (audit->compares) {
		struct asker asker = asker_for(&audit->venues[BASELINE], request);
		struct job job = { run, &run->arena, &asker, asker.view };

		judge(&job, request);
		shape->verdicts[BASELINE] = job.verdict;
	}
	checker.asker = asker_for(&audit->venues[GIVEN], request);
	checker.suggest &= audit->format == VERDICTS && audit->suggestions < MAX_SUGGESTIONS;

	struct ruling ruling = rule_on(&checker, run, request);
	audit->suggestions += ruling.asked.verdict >= WAITS && ruling.asked.verdict != UNKNOWN;
	if (checker.explain)
		explain(&ruling.final);
	keep_ruling(audit, shape, &ruling, request);
}

static struct shape *shape_of(struct audit *audit, struct rc_request *request)
{
	struct rc_buf buf = { 0 };
	size_t at = audit->texts.len;

	rc_put_request(&buf, request);

	const char *text = rc_buf_keep(&audit->run->arena, &buf);
	if (rc_map_find(&audit->texts, text, &at))
		return audit->shapes[at];

	struct shape *shape = rc_alloc(&audit->arena, 1, sizeof *shape);
	audit->shapes = rc_grow(&audit->arena, audit->shapes, at, sizeof(struct shape *));
	audit->shapes[rc_map_add(&audit->arena, &audit->texts, shape->text = kept(audit, text))] =
		shape;
	judge_shape(audit, shape, request);
	return shape;
}

struct rc_request request_of(const struct audit *audit, const struct shape *shape, jv *json)
{
	struct rc_request request = { 0 };
	struct rc_error impossible; /* as it is our own text */

	*json = jv_parse(shape->text);
	rc_request_read(&(struct rc_reading){ &audit->run->arena, rc_schedulers },
			&(struct rc_json_record){ *json }, &request, &impossible);
	return request;
}

/*
 * A job that has no time limit, and got no DefaultTime from its first partition, is shown with the
 * MaxTime of the partition that Slurm has last tried.
 */
static bool may_lack_time(const struct rc_cluster_index *view, const struct rc_request *part)
{
	struct rc_list names = rc_items(part, RC_PARTITIONS);
	bool shows_max_time = false;

	rc_each (const struct rc_partition, p, view->cluster.partitions) {
		const struct rc_item *named = rc_list_find(&names, p->name);

		if (!named)
			continue;
		if (named == names.items && p->default_seconds > 0)
			return false;
		shows_max_time |= p->max_seconds > 0 && rc_number(part, RC_TIME) == p->max_seconds;
	}
	return shows_max_time;
}

static bool blames_time(const char *reason)
{
	return reason &&
	       (strstr(reason, "Wall") || strstr(reason, "TimeLimit") || strstr(reason, "Minutes"));
}

/*
 * A job that starts without such a time gets the benefit of the doubt.  But many jobs do ask for
 * MaxTime, and a comparison must assume so, or it would hide whom a lower limit strands.
 */
struct shape *likeliest_shape(struct audit *audit, struct rc_request *request)
{
	struct shape *shown = shape_of(audit, essence_of(audit, request));
	const struct rc_queued *job = request->job;
	bool differs = false;
	size_t count;

	if (shown->verdicts[GIVEN] <= UNCHECKED || audit->compares || !job || job->history ||
	    blames_time(job->reason))
		return shown;
	request = essence_of(audit, request);
	for (struct rc_request *part = rc_parts(request, &count); count-- > 0; part++) {
		if (may_lack_time(&audit->venues[GIVEN].view, part)) {
			rc_clear(part, RC_TIME);
			differs = true;
		}
	}

	struct shape *untimed = differs ? shape_of(audit, request) : shown;
	return untimed->verdicts[GIVEN] <= UNCHECKED ? untimed : shown;
}

struct shape *refusal_shape(struct audit *audit, const char *reason)
{
	struct shape *shape = rc_alloc(&audit->arena, 1, sizeof *shape);

	*shape = (struct shape){ .verdicts = { REJECTED, STARTS },
				 .refused = true,
				 .is_denied = true };
	rc_list_add(&audit->arena, &shape->reasons, kept(audit, reason), 0);
	return shape;
}
