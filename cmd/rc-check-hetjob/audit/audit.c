#include "rc-check-hetjob/audit/audit.h"

#include "core/text.h"
#include "rc-check-hetjob/trial.h"

static enum pause pause_of(const struct rc_request *request)
{
	const struct rc_queued *job = request->job;

	if (!job || job->history)
		return READY;
	if (rc_has(request, RC_HOLD))
		return HELD;
	return job->dependency ? DEPENDENT : job->begin ? DEFERRED : READY;
}

/* An administrator can lift a limit for one job, and then only Slurm's plan for it shows that. */
static bool slurm_disagrees(const struct audit *audit, const struct entry *entry)
{
	const struct rc_queued *job = &entry->job;

	return !audit->compares && entry->shape->verdicts[GIVEN] >= IMPOSSIBLE &&
	       !entry->shape->components && job->planned && job->reason &&
	       rc_choice("Resources|Priority", job->reason) >= 0 && !entry->shape->refused;
}

static void settle(struct audit *audit, struct entry *entry)
{
	if (entry->job.doubt && !entry->shape->refused)
		entry->fault = entry->job.doubt;
	else if (slurm_disagrees(audit, entry))
		entry->fault = rc_format(&audit->arena, "%s; but Slurm has planned to start it",
					 entry->shape->reasons.items->text);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		entry->verdicts[side] = entry->fault ? UNKNOWN : entry->shape->verdicts[side];
		if (entry->pause != READY && entry->verdicts[side] < WAITS)
			entry->verdicts[side] = WAITS;
	}
}

static void add_entry(struct audit *audit, struct rc_request *request)
{
	struct entry *entry = rc_alloc(&audit->arena, 1, sizeof *entry);

	if (request->job)
		entry->job = rc_keep_queued(&audit->arena, request->job);
	entry->place = request->place;
	entry->name = kept(audit, rc_text(part_of(request, 0), RC_NAME));
	entry->pause = pause_of(request);
	entry->shape = request->refused ? refusal_shape(audit, request->refused)
					: likeliest_shape(audit, request);
	settle(audit, entry);
	audit->date = rc_max(audit->date, entry->job.listed);
	audit->entries =
		rc_grow(&audit->arena, audit->entries, audit->count, sizeof(struct entry *));
	audit->entries[audit->count++] = entry;
}

/* A queued job is no longer ours to hold. */
static bool check_as_owner(struct audit *audit, struct rc_request *request, struct rc_error *err)
{
	struct checker checker = audit->checker;

	checker.asker = asker_for(&audit->venues[GIVEN], request);
	if (request->job && checker.on_stall == RC_ACTION_HOLD)
		checker.on_stall = RC_ACTION_PASS;
	if (request->job && checker.on_wait == RC_ACTION_HOLD)
		checker.on_wait = RC_ACTION_PASS;
	return check_request(audit->run, request, &checker, err);
}

bool take_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	struct audit *audit = data;
	const struct rc_queued *job = request->job;
	bool is_over = job && !job->history && !rc_is_waiting(job) && !request->refused;

	if (audit->format == REQUESTS && (is_over || (job && job->doubt && !request->refused)))
		return rc_request_write(&run->out, request, err);
	if (audit->format == REQUESTS ||
	    (audit->format == VERDICTS && (request->refused || (!job && !audit->only_changes))))
		return check_as_owner(audit, request, err);
	if (!is_over)
		add_entry(audit, request);
	return true;
}

bool is_listed(const struct audit *audit, const struct entry *entry)
{
	return !audit->only_changes || strcmp(verdict_names[entry->verdicts[GIVEN]],
					      verdict_names[entry->verdicts[BASELINE]]) != 0;
}

static void report(struct audit *audit)
{
	if (audit->compares)
		follow_dependencies(audit, BASELINE);
	follow_dependencies(audit, GIVEN);
	find_blockers(audit);
	for (size_t i = 0; i < audit->count; i++) {
		const struct entry *entry = audit->entries[i];

		if (is_listed(audit, entry) && (entry->verdicts[GIVEN] >= IMPOSSIBLE ||
						(entry->shape->is_denied && !entry->fault)))
			rc_raise(audit->run, RC_REFUSED);
	}
	if (audit->format == TABLE)
		put_table(audit);
	else
		put_verdicts(audit);
}

/* A report on a part of the input would pass for one on all of it. */
void close_audit(struct audit *audit)
{
	const struct rc_run *run = audit->run;

	if (run->status < RC_BAD_INPUT || (run->keep_going && !run->stopped && audit->count))
		report(audit);
	rc_arena_free(&audit->arena);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		rc_unload_cluster(&audit->venues[side].view);
}
