/* One job against every machine. */
#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"

/* How many of the job's slots the machines hold, by how sure that is; and the first of each. */
struct room {
	int64_t slots[IMPOSSIBLE];
	const char *why[IMPOSSIBLE];
};

static void add_room(struct room *room, struct trial *trial)
{
	struct rc_arena *arena = &trial->check->run->arena;
	enum verdict verdict = trial->doubt ? UNKNOWN : trial->closed ? WAITS : STARTS;
	const char *name = trial->machine->name;
	int64_t sure = trial->job->slots > 1 ? slots_on(trial, true) : 1;
	int64_t most = trial->job->slots > 1 ? slots_on(trial, false) : 1;

	room->slots[verdict] += sure;
	room->slots[UNKNOWN] += most - sure;
	if (verdict == WAITS && !room->why[WAITS])
		room->why[WAITS] = rc_format(arena, "the job fits %s, but %s", name, trial->closed);
	if ((verdict == UNKNOWN || most > sure) && !room->why[UNKNOWN])
		room->why[UNKNOWN] = rc_format(
			arena, "whether %s takes the job depends on %s", name,
			trial->doubt
				? trial->doubt
				: "how it rounds requests (by default, memory up to a multiple of 128 MiB)");
}

static struct room find_room(struct check *check, const struct job *job)
{
	struct room room = { 0 };
	struct trial trial;

	for (size_t i = 0; i < check->count && room.slots[STARTS] < job->slots; i++)
		if (may_fit(&trial, check, job, i))
			add_room(&room, &trial);
	return room;
}

static void add_reason(struct check *check, struct finding *finding, const char *reason)
{
	rc_list_add(&check->run->arena, &finding->reasons, reason, 0);
}

struct finding with_reason(struct check *check, enum verdict verdict, const char *reason)
{
	struct finding finding = { verdict };

	add_reason(check, &finding, reason);
	return finding;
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
		/* A machine on which nothing can be promised must not stand for others. */
		obstacles.blamed[i] =
			trial.blamed | (trial.doubt || trial.closed ? ONLY(START) : 0);
	}
	if (check->broken || !check->count)
		return;
	if (finding->verdict == IMPOSSIBLE)
		find_reasons(&obstacles, &finding->reasons);
	finding->suggestion = suggest(&obstacles);
}

static struct finding judge_machines(struct check *check, const struct job *job)
{
	struct room room = find_room(check, job);
	int64_t needed = job->slots;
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
				arena, &finding.suggestion.lines,
				rc_format(arena, "machine_count = %" PRId64, room.slots[STARTS]),
				0);
	} else if (finding.verdict == IMPOSSIBLE || finding.verdict == WAITS) {
		explain_refusal(check, job, &finding);
	}
	if (needed > 1 && !slots)
		finding.suggestion = (struct advice){ 0 };
	return finding;
}

/* Why the machines say nothing of this job, or NULL. */
static const char *why_unjudged(struct check *check, const struct job *job, struct evaluation *ev)
{
	int64_t universe = integer_in(ev, job->ad, "JobUniverse");
	const char *left_out = string_in(ev, job->ad, "RcLeftOut");

	if (universe == SCHEDULER || universe == LOCAL || universe == GRID)
		return "a job of the local, scheduler or grid universe needs no machine of the pool";
	if (attribute_node(ev, job->ad, "IsNoopJob") &&
	    !is_false(evaluate_attribute(ev, "IsNoopJob", &(struct scope){ job->ad })))
		return "with noop_job, the schedd may complete the job without a machine";
	if (left_out)
		return rc_format(
			ev->arena,
			"the ad leaves out what %s requires (judge the output of condor_submit -dry-run -)",
			brief(ev->arena, slice_of(left_out), 200));
	if (check->rewritten && job->origin != QUEUED)
		return rc_format(ev->arena, "the schedd may rewrite the job (%s)",
				 check->rewritten);
	return NULL;
}

/* Why a job that the machines take may yet not start, or NULL. */
static const char *why_unpromised(const struct check *check, const struct job *job,
				  struct evaluation *ev)
{
	if (check->narrowed && job->origin != QUEUED)
		return rc_format(ev->arena, "the schedd adds to the job's Requirements (%s)",
				 check->narrowed);
	if (check->appended && job->origin == SKETCH)
		return rc_format(ev->arena, "condor_submit adds to the job's Requirements (%s)",
				 check->appended);
	if (check->mixed && job->origin == SKETCH)
		return "condor_submit will ask for its own Arch and OpSys, and the machines differ in those";
	if (integer_in(ev, job->ad, "WantParallelSchedulingGroups"))
		return "the job's slots must all be in one ParallelSchedulingGroup";
	return NULL;
}

/* Why a job that the machines do not take may yet start, or NULL. */
static const char *why_unproven(struct check *check, const struct job *job, struct evaluation *ev)
{
	if (job->partial)
		return "the job's ad is cut short, or stands for jobs that are made later";
	if (string_in(ev, job->ad, "FlockTo"))
		return "the job flocks to other pools (FlockTo)";
	if (string_in(ev, job->ad, "TargetAnnexName"))
		return "the job waits for an annex";
	return check->gap;
}

static struct finding doubted(struct check *check, struct finding finding, const char *caveat)
{
	if (caveat) {
		finding.verdict = UNKNOWN;
		add_reason(check, &finding, caveat);
	}
	return finding;
}

struct finding unless_unproven(struct check *check, const struct job *job, struct finding finding)
{
	struct trial alone;
	struct evaluation *ev = begin_alone(&alone, check, job);

	if (finding.verdict != STARTS)
		finding = doubted(check, finding, why_unproven(check, job, ev));
	end_trial(&alone);
	return finding;
}

/* A job that the schedd refuses meets no machine, but only the machines yield a suggestion. */
static struct finding judge_in_pool(struct check *check, const struct job *job,
				    struct evaluation *ev)
{
	struct finding finding = judge_machines(check, job);

	if (finding.verdict == STARTS)
		finding = judge_negotiation(check, job, job->slots);
	finding = finding.verdict == STARTS
			  ? doubted(check, finding, why_unpromised(check, job, ev))
			  : unless_unproven(check, job, finding);
	if (job->origin == QUEUED)
		return finding;

	struct finding at_schedd = judge_submission(check, job);
	if (at_schedd.verdict == IMPOSSIBLE && job->partial)
		at_schedd.verdict = UNKNOWN;
	if (at_schedd.verdict == IMPOSSIBLE && finding.verdict == IMPOSSIBLE)
		finding.reasons = at_schedd.reasons;
	return at_schedd.verdict > finding.verdict ? at_schedd : finding;
}

struct finding judge(struct check *check, struct job *job)
{
	struct trial alone;
	struct evaluation *ev = begin_alone(&alone, check, job);
	const char *caveat = why_unjudged(check, job, ev);

	begin_job(check, job);

	struct finding finding =
		caveat ? with_reason(check, UNKNOWN, caveat) : judge_in_pool(check, job, ev);
	end_job(check, job);
	end_trial(&alone);
	return finding;
}
