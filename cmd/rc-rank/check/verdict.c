/* One job against every machine. */
#include <math.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"

enum { SCHEDULER = 7, GRID = 9, PARALLEL = 11, LOCAL = 12 }; /* values of JobUniverse */

/* How many of the job's slots the machines hold, by how sure that is; and the first of each. */
struct room {
	int64_t slots[IMPOSSIBLE];
	const char *why[IMPOSSIBLE];
};

static int64_t slots_on(struct trial *trial)
{
	double slots = trial->machine->partitionable ? 0x1p31 : 1;

	for (size_t i = 0; i < trial->job->amount_count; i++)
		if (trial->job->amounts[i].resource && asked_of(trial, i) > 0)
			slots = fmin(slots, offered_of(trial, i) / asked_of(trial, i));
	return (int64_t)fmax(slots, 1);
}

static struct room find_room(struct check *check, const struct job *job, int64_t needed)
{
	struct room room = { 0 };
	struct trial trial;

	for (size_t i = 0; i < check->count && room.slots[STARTS] < needed && !check->broken; i++) {
		begin_trial(&trial, check, job, &check->machines[i]);
		trial.hasty = true;
		run_trial(&trial, EVERY);
		if (trial.failed)
			continue;

		enum verdict verdict = trial.doubt ? UNKNOWN : trial.closed ? WAITS : STARTS;
		if (verdict != STARTS && !room.why[verdict])
			room.why[verdict] = rc_format(
				&check->run->arena,
				trial.doubt ? "whether %s takes the job depends on %s"
					    : "the job fits %s, but %s",
				trial.machine->name, trial.doubt ? trial.doubt : trial.closed);
		room.slots[verdict] += needed > 1 ? slots_on(&trial) : 1;
	}
	return room;
}

static void add_reason(struct check *check, struct finding *finding, const char *reason)
{
	rc_list_add(&check->run->arena, &finding->reasons, reason, 0);
}

static void explain_refusal(struct check *check, const struct job *job, struct finding *finding)
{
	struct obstacles obstacles = {
		check, job, rc_alloc(&check->run->arena, check->count, sizeof(conditions)),
		rc_alloc(&check->run->arena, check->count, sizeof(conditions))
	};
	struct trial trial;

	for (size_t i = 0; i < check->count && !check->broken; i++) {
		begin_trial(&trial, check, job, &check->machines[i]);
		run_trial(&trial, EVERY);
		obstacles.failed[i] = trial.failed;
		obstacles.blamed[i] = trial.blamed;
	}
	if (check->broken || !check->count)
		return;
	if (finding->verdict == IMPOSSIBLE)
		find_reasons(&obstacles, &finding->reasons);
	finding->suggestion = suggest(&obstacles);
}

static struct finding judge_machines(struct check *check, const struct job *job, int64_t needed)
{
	struct room room = find_room(check, job, needed);
	int64_t slots = room.slots[STARTS] + room.slots[WAITS] + room.slots[UNKNOWN];
	struct rc_arena *arena = &check->run->arena;
	struct finding finding = { room.slots[STARTS] >= needed ? STARTS
				   : slots < needed             ? IMPOSSIBLE
				   : room.slots[UNKNOWN]        ? UNKNOWN
								: WAITS };

	if (finding.verdict == UNKNOWN || finding.verdict == WAITS)
		add_reason(check, &finding, room.why[finding.verdict]);
	if (finding.verdict == IMPOSSIBLE && slots) {
		add_reason(check, &finding,
			   rc_format(arena,
				     "machine_count is %" PRId64
				     ", and the dedicated machines hold %" PRId64 " such slots",
				     needed, slots));
		if (room.slots[STARTS])
			rc_list_add(
				arena, &finding.suggestion,
				rc_format(arena, "machine_count = %" PRId64, room.slots[STARTS]),
				0);
	} else if (finding.verdict == IMPOSSIBLE || finding.verdict == WAITS) {
		explain_refusal(check, job, &finding);
	}
	if (needed > 1 && !slots)
		finding.suggestion.len = 0;
	return finding;
}

static const char *text_in(struct check *check, const struct job *job, struct evaluation *ev,
			   const char *name)
{
	const char *text = string_in(ev, job->ad, name);

	return text ? brief(&check->run->arena, slice_of(text), 200) : NULL;
}

/* Why the machines say nothing of this job, or NULL. */
static const char *why_unjudged(struct check *check, const struct job *job, struct evaluation *ev)
{
	int64_t universe = integer_in(ev, job->ad, "JobUniverse");
	const char *left_out = text_in(check, job, ev, "RcLeftOut");

	if (universe == SCHEDULER || universe == LOCAL || universe == GRID)
		return "a job of the local, scheduler or grid universe needs no machine of the pool";
	if (left_out)
		return rc_format(
			ev->arena,
			"the ad leaves out what %s requires (give condor_submit -dry-run -)",
			left_out);
	if (check->rewritten && job->origin != QUEUED)
		return rc_format(ev->arena, "the schedd may rewrite the job (%s)",
				 check->rewritten);
	return NULL;
}

/* Why a job that the machines take may yet not start, or NULL. */
static const char *why_unpromised(const struct check *check, const struct job *job)
{
	if (check->narrowed && job->origin != QUEUED)
		return rc_format(&check->run->arena,
				 "the schedd adds to the job's Requirements (%s)", check->narrowed);
	if (check->appended && job->origin == SKETCH)
		return rc_format(&check->run->arena,
				 "condor_submit adds to the job's Requirements (%s)",
				 check->appended);
	if (check->mixed && job->origin == SKETCH)
		return "condor_submit will ask for its own Arch and OpSys, and the machines differ in those";
	return NULL;
}

/* Why a job that the machines do not take may yet start, or NULL. */
static const char *why_unproven(struct check *check, const struct job *job, struct evaluation *ev)
{
	if (job->partial)
		return "the job's ad is cut short, or stands for jobs that are made later";
	if (text_in(check, job, ev, "FlockTo"))
		return "the job flocks to other pools (FlockTo)";
	if (text_in(check, job, ev, "TargetAnnexName"))
		return "the job waits for an annex";
	return check->gap;
}

struct finding judge(struct check *check, struct job *job)
{
	static const char dedicated[] = "TARGET.DedicatedScheduler =!= undefined";
	struct finding finding = { UNKNOWN };
	struct trial alone;

	begin_trial(&alone, check, job, &(struct machine){ .ad = &(struct ad){ 0 } });

	struct evaluation *ev = &alone.match.ev;
	ev->arena = &check->run->arena;

	const char *caveat = why_unjudged(check, job, ev), *fault;
	bool parallel = integer_in(ev, job->ad, "JobUniverse") == PARALLEL;
	begin_job(check, job, ev);
	if (parallel)
		add_clauses(ev->arena, job,
			    parse(ev->arena, slice_of(dedicated), OLD_SYNTAX, &fault, &ev->err));
	if (!caveat) {
		finding = judge_machines(
			check, job, parallel ? rc_max(1, integer_in(ev, job->ad, "MinHosts")) : 1);
		caveat = finding.verdict == STARTS ? why_unpromised(check, job)
						   : why_unproven(check, job, ev);
	}
	if (caveat) {
		finding.verdict = UNKNOWN;
		add_reason(check, &finding, caveat);
	}
	end_job(check, job);
	end_trial(&alone);
	return finding;
}
