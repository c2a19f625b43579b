/* Reads the jobs, and judges each shape of job once and each parallel job as a whole. */
#include "rc-rank/check/check.h"

#include "core/units.h"
#include "rc-rank/check/outcomes.h"
#include "rc-rank/classad/ads.h"

enum { IDLE = 1, RUNNING = 2, COMPLETED = 4, SENDING_OUTPUT = 6, SUSPENDED = 7 }; /* JobStatus */
enum { MAX_KEPT_MIB = 512 };

/* The components of a parallel job, which are kept until the last has been read. */
struct party {
	struct rc_arena arena;
	const char *key; /* that the ads of its components share */
	struct job *jobs;
	struct entry *entries;
	size_t count;
	int64_t promised; /* by TotalSubmitProcs, or 0 */
};

struct queue {
	struct ad_reader reader;
	struct check *check;
	size_t jobs;

	struct rc_arena cluster_arena;
	struct ad *cluster; /* a dry run gives a later job only where it differs from the first */
	struct party party;

	struct outcomes outcomes;
	struct rc_map shapes; /* in the outcomes' arena, as is what follows */
	size_t *outcome_of_shape;
};

/* As more names are sought the shapes grow longer, and the old ones are not met again. */
static const char *shape_of(struct rc_arena *arena, const struct check *check,
			    const struct job *job)
{
	struct rc_buf shape = { 0 }, buffer = { 0 };

	rc_put_number(&shape, 2 * job->origin + job->partial);
	for (size_t i = 0; i < check->shape.len; i++) {
		const struct attribute *attribute = rc_find_attribute(
			&(struct ad *){ job->ad }, slice_of(check->shape.items[i].text));
		struct slice text = attribute ? text_of(attribute, &buffer) : slice_of("");

		rc_put(&shape, attribute ? "\n=" : "\n");
		rc_put_bytes(&shape, text.at, text.len);
	}
	rc_buf_free(&buffer);
	return rc_buf_keep(arena, &shape);
}

static size_t outcome_of(struct queue *queue, struct job job)
{
	struct check *check = queue->check;
	size_t at;

	if (rc_map_find(&queue->shapes, shape_of(&check->run->arena, check, &job), &at))
		return queue->outcome_of_shape[at];

	struct finding finding = judge(check, &job);
	queue->outcome_of_shape = rc_grow(&queue->outcomes.arena, queue->outcome_of_shape,
					  queue->shapes.len, sizeof at);
	at = rc_map_add(&queue->outcomes.arena, &queue->shapes,
			shape_of(&queue->outcomes.arena, check, &job));
	return queue->outcome_of_shape[at] = outcome_for(&queue->outcomes, &finding);
}

static enum origin origin_of(struct ad *ad)
{
	if (has_attribute(ad, "GlobalJobId"))
		return QUEUED;
	return has_attribute(ad, "ClusterId") || has_attribute(ad, "ProcId") ? DRY_RUN : SKETCH;
}

/* The job as it will wait in the queue, if only what is sure to be set there. */
static struct job job_of(struct queue *queue, struct evaluation *ev, struct ad *ad)
{
	static const char *const counters[] = { "NumJobStarts", "NumJobCompletions", "NumRestarts",
						"NumSystemHolds", "NumCkpts" };
	bool has_cluster = has_attribute(ad, "ClusterId");
	struct job job = { overlay(ev->arena, ad), origin_of(ad) };

	if (job.origin == DRY_RUN && has_cluster) {
		rc_arena_free(&queue->cluster_arena);
		queue->cluster = copy_ad(&queue->cluster_arena, ad);
	} else if (job.origin == DRY_RUN) {
		ad->under = queue->cluster;
	}
	job.partial = job.origin == QUEUED ? queue->reader.may_be_cut && !has_attribute(ad, "User")
					   : has_cluster && !has_attribute(ad, "ProcId");
	rc_set_attribute(job.ad, "JobStatus", integer_value(IDLE));
	give_owner(ev, job.ad, queue->check->user);
	for (size_t i = 0; job.origin == SKETCH && i < RC_LENGTH(counters); i++)
		if (!has_attribute(ad, counters[i]))
			rc_set_attribute(job.ad, counters[i], integer_value(0));
	return job;
}

/* Its texts last as long as the job's ad and the evaluation's arena. */
static struct entry entry_for(struct queue *queue, struct evaluation *ev, const struct job *job,
			      size_t outcome)
{
	struct entry entry = { .user = string_in(ev, job->ad, "Owner"), outcome };

	queue->jobs++;
	entry.id = job->origin == SKETCH ? rc_format(ev->arena, "%zu", queue->jobs)
					 : rc_format(ev->arena, "%" PRId64 ".%" PRId64,
						     integer_in(ev, job->ad, "ClusterId"),
						     integer_in(ev, job->ad, "ProcId"));
	return entry;
}

static enum verdict verdict_on(const struct queue *queue, const struct entry *entry)
{
	return queue->outcomes.items[entry->outcome].verdict;
}

/* What holds for the whole job, and so for each component of which nothing as grave is said. */
static struct finding judge_party(const struct queue *queue)
{
	const struct party *party = &queue->party;
	const struct entry *worst = party->entries;
	struct finding finding = { STARTS };

	for (const struct entry *entry = worst; entry < party->entries + party->count; entry++)
		worst = verdict_on(queue, entry) > verdict_on(queue, worst) ? entry : worst;
	if (verdict_on(queue, worst) == STARTS && party->count > 1)
		finding = judge_together(queue->check, party->jobs, party->count);
	else if (verdict_on(queue, worst) != STARTS)
		finding = FINDING(queue->check, verdict_on(queue, worst),
				  "the parallel job also needs its component %s: %s", worst->id,
				  queue->outcomes.items[worst->outcome].reason);
	if (finding.verdict == STARTS && party->promised > (int64_t)party->count)
		finding = FINDING(queue->check, UNKNOWN,
				  "the parallel job has %" PRId64
				  " components, and they are not listed together",
				  party->promised);
	return finding;
}

static bool end_party(struct queue *queue, struct rc_error *err)
{
	struct party *party = &queue->party;
	struct finding whole = party->count ? judge_party(queue) : (struct finding){ STARTS };

	for (size_t i = 0; i < party->count && !queue->check->broken; i++) {
		if (whole.verdict > verdict_on(queue, &party->entries[i]))
			party->entries[i].outcome = outcome_for(&queue->outcomes, &whole);
		record_job(&queue->outcomes, party->entries[i]);
	}
	rc_arena_free(&party->arena);
	*party = (struct party){ 0 };
	*err = queue->check->err;
	return !queue->check->broken;
}

/* The schedd's name, from "schedd#7.0#time", and the cluster; or "" if it is not queued. */
static const char *key_of(struct evaluation *ev, struct ad *ad)
{
	const char *global = string_in(ev, ad, "GlobalJobId");

	return global ? rc_format(ev->arena, "%.*s#%" PRId64, (int)strcspn(global, "#"), global,
				  integer_in(ev, ad, "ClusterId"))
		      : "";
}

static bool is_of_party(const struct party *party, struct evaluation *ev, struct ad *ad)
{
	enum origin origin = origin_of(ad);

	if (!party->count || origin != party->jobs->origin)
		return false;
	if (origin == SKETCH)
		return party->promised > (int64_t)party->count;
	return origin == QUEUED ? strcmp(key_of(ev, ad), party->key) == 0
				: !has_attribute(ad, "ClusterId");
}

/* An ad lasts no longer than its record, so the job is made anew from a copy. */
static void join_party(struct queue *queue, struct ad *ad, size_t outcome)
{
	struct party *party = &queue->party;
	struct evaluation ev = { &party->arena };
	struct job job = job_of(queue, &ev, copy_ad(&party->arena, ad));
	struct entry entry = entry_for(queue, &ev, &job, outcome);

	if (!party->count) {
		party->key = key_of(&ev, job.ad);
		party->promised = integer_in(&ev, job.ad, "TotalSubmitProcs");
	}
	party->jobs = rc_grow(&party->arena, party->jobs, party->count, sizeof job);
	party->entries = rc_grow(&party->arena, party->entries, party->count, sizeof entry);
	party->jobs[party->count] = job;
	party->entries[party->count++] = entry;
}

static bool has_started(struct evaluation *ev, struct ad *ad)
{
	int64_t status = integer_in(ev, ad, "JobStatus");

	return status == RUNNING || status == COMPLETED || status == SENDING_OUTPUT ||
	       status == SUSPENDED;
}

static bool take_job(struct ad *ad, void *data, struct rc_error *err)
{
	struct queue *queue = data;
	struct check *check = queue->check;
	struct evaluation ev = { &check->run->arena };

	if (queue->reader.is_echo && queue->cluster)
		return true;
	if (!is_one_ad(&ev, ad, "Machine", err) ||
	    (!is_of_party(&queue->party, &ev, ad) && !end_party(queue, err)))
		return false;
	if (queue->outcomes.arena.bytes + queue->party.arena.bytes > MAX_KEPT_MIB * RC_MIB)
		return rc_fail(
			err,
			"the jobs differ so much that they need more than %d MiB (check fewer at a time)",
			MAX_KEPT_MIB);

	struct job job = job_of(queue, &ev, ad);
	if (!is_job_ad(job.ad, err))
		return false;

	bool waits = !has_started(&ev, ad);
	size_t outcome = waits ? outcome_of(queue, job)
			       : outcome_for(&queue->outcomes, &(struct finding){ STARTS });
	bool is_component = waits && integer_in(&ev, job.ad, "JobUniverse") == PARALLEL;
	*err = check->broken ? check->err : ev.err;
	if (check->broken || ev.broken)
		return false;
	if (is_component) {
		join_party(queue, ad, outcome);
		return true;
	}
	if (!end_party(queue, err))
		return false;
	record_job(&queue->outcomes, entry_for(queue, &ev, &job, outcome));
	return true;
}

void check_jobs(struct rc_run *run, struct config *config, const char *job_file,
		struct rc_list slot_files, const char *user, bool json)
{
	struct check check = { run, .user = user };
	struct queue queue = { { take_job, &queue, .takes_empty_queue = true },
			       &check,
			       .outcomes = { run, json, .texts.exact = true },
			       .shapes.exact = true };
	struct rc_error err;

	read_site(&check, config);
	read_machines(&check, slot_files);
	rc_each_input(run, (struct rc_list){ &(struct rc_item){ job_file, 0 }, 1 }, read_ads,
		      &queue.reader);
	if (!run->stopped && !end_party(&queue, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	put_outcomes(&queue.outcomes);
	rc_arena_free(&queue.party.arena);
	rc_arena_free(&queue.cluster_arena);
	rc_arena_free(&queue.outcomes.arena);
	rc_arena_free(&check.scratch);
	rc_arena_free(&check.arena);
}
