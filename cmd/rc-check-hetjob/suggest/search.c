/*
 * Judges changed requests, and keeps the one that starts with the least loss.  First come single
 * changes, pairs of moves, and a move with a cut.  If those cost much, the job is stripped to the
 * least that it can ask for, and given back as much as still starts.  Whenever the effort runs out,
 * the best so far stands.
 */
#include "rc-check-hetjob/fix.h"
#include "rc-check-hetjob/suggest/dials.h"
#include "rc-check-hetjob/suggest/suggest.h"
#include "requests.h"

/* With more dials than this, trying each alone would leave no effort for anything else. */
enum { MAX_SINGLE_DIALS = 48 };

/* A job is stripped and rebuilt in at most this many places. */
enum { MAX_REBUILDS = 4 };

struct search {
	struct rc_arena *arena;
	struct effort *effort;
	struct dials dials;
	int64_t *levels, *best;
	int64_t best_loss; /* RC_ENDLESS until a request starts */
	int rebuilds;
};

/* As a command line, which is the stricter of rc-to-sbatch's ways. */
static bool is_writable(const struct job *job, const struct rc_request *request)
{
	struct rc_request *copy = copy_request(job->arena, request);
	struct rc_plan plan = { job->run, { job->asker->memory } };
	struct rc_error err;

	plan.parts = rc_parts(copy, &plan.count);
	job->run->muted = true;
	bool writable = rc_is_writable(copy, &err) && rc_make_plan(&plan, &err);
	job->run->muted = false;
	return writable;
}

/* A stall that can be repaired is as good as a start.  The repair is made once, at the end. */
static bool probe(struct search *s)
{
	struct rc_run run = { .log_fd = -1 };

	if (s->effort->steps <= 0)
		return false;

	struct rc_request *request = turn_dials(&run.arena, &s->dials, s->levels);
	struct job job = try_request(s->effort, &run, request);
	bool starts = (job.verdict == STARTS || (job.verdict == STALLS && job.count > 1 &&
						 can_separate(&job, request, s->effort))) &&
		      is_writable(&job, request);

	rc_arena_free(&run.arena);
	if (starts && loss_at(&s->dials, s->levels) <= s->best_loss) {
		s->best_loss = loss_at(&s->dials, s->levels);
		memcpy(s->best, s->levels, s->dials.len * sizeof *s->best);
	}
	return starts;
}

static bool is_nearer(const struct search *s, int64_t further_loss)
{
	return s->effort->steps > 0 && loss_at(&s->dials, s->levels) + further_loss < s->best_loss;
}

static void probe_if_nearer(struct search *s)
{
	if (is_nearer(s, 0))
		probe(s);
}

/* An edge or the level just above it, if that lies between the two; or else the middle. */
static int64_t level_between(const struct dial *dial, int64_t good, int64_t bad)
{
	for (size_t i = 0; i < MAX_EDGES && dial->edges[i]; i++)
		if (good <= dial->edges[i] && dial->edges[i] < bad)
			return dial->edges[i] + (dial->edges[i] + 1 < bad);
	return good + (bad - good) / 2;
}

/* Raises a dial from a level that starts to the highest under its top that does. */
static void bisect(struct search *s, size_t dial)
{
	int64_t good = s->levels[dial], bad = s->dials.items[dial].top;

	while (bad - good > 1) {
		s->levels[dial] = level_between(&s->dials.items[dial], good, bad);
		*(probe(s) ? &good : &bad) = s->levels[dial];
	}
	s->levels[dial] = good;
	add_edge(&s->dials.items[dial], good);
}

/* Visits every way to make so many more moves, with the dials from first on. */
static void each_move(struct search *s, size_t first, int count, void (*visit)(struct search *))
{
	if (!count) {
		visit(s);
		return;
	}
	for (size_t i = first; i < s->dials.moves && is_nearer(s, 0); i++)
		for (s->levels[i] = 0; s->levels[i] < s->dials.items[i].top; s->levels[i]++)
			each_move(s, i + 1, count - 1, visit);
}

static void cut_alone(struct search *s, size_t i)
{
	const struct dial *dial = &s->dials.items[i];

	s->levels[i] = dial->top - 1;
	if (dial->top > 1 && is_nearer(s, 0)) {
		s->levels[i] = 1;
		if (probe(s))
			bisect(s, i);
	}
	s->levels[i] = 0;
	if (dial->drop_loss)
		probe_if_nearer(s);
	s->levels[i] = dial->top;
}

/* After a move, the amount that the best so far has cut may need less of a cut. */
static void cut_less(struct search *s)
{
	for (size_t i = s->dials.moves; i < s->dials.len; i++) {
		int64_t top = s->dials.items[i].top;

		if (!s->best[i] || s->best[i] + 1 >= top)
			continue;
		s->levels[i] = top - 1;
		if (is_nearer(s, 0)) {
			s->levels[i] = s->best[i] + 1;
			if (probe(s))
				bisect(s, i);
		}
		s->levels[i] = top;
	}
}

/* Raises dials to their tops, or to the cap if that is less: all at once, or else each half. */
static void give_back(struct search *s, size_t first, size_t count, int64_t cap)
{
	int64_t *levels = s->levels + first;
	int64_t *saved =
		memcpy(rc_alloc(s->arena, count, sizeof *saved), levels, count * sizeof *saved);

	for (size_t i = 0; i < count; i++)
		if (s->dials.items[first + i].top > 1 || cap > 1)
			levels[i] = rc_min(cap, s->dials.items[first + i].top);
	if (memcmp(saved, levels, count * sizeof *saved) == 0 || probe(s))
		return;
	memcpy(levels, saved, count * sizeof *saved);
	if (count > 1 && s->effort->steps > 0) {
		give_back(s, first, count / 2, cap);
		give_back(s, first + count / 2, count - count / 2, cap);
	}
}

/* One of each thing comes back first, so that a job keeps a GPU sooner than all its nodes. */
static void rebuild(struct search *s)
{
	const struct dials *dials = &s->dials;

	if (s->rebuilds >= MAX_REBUILDS || !is_nearer(s, LOSS_CUT))
		return;
	for (size_t i = dials->moves; i < dials->len; i++)
		s->levels[i] = !dials->items[i].drop_loss;
	if (probe(s)) {
		give_back(s, dials->moves, dials->len - dials->moves, 1);
		give_back(s, dials->moves, dials->len - dials->moves, RC_ENDLESS);
		for (size_t i = dials->moves; i < dials->len; i++)
			if (s->levels[i])
				bisect(s, i);
		s->rebuilds += s->best_loss < LOSS_NEED;
	}
	for (size_t i = dials->moves; i < dials->len; i++)
		s->levels[i] = dials->items[i].top;
}

/* NULL if no request is found that starts. */
static struct rc_request *nearest(const struct job *job, struct rc_request *request,
				  struct effort *effort)
{
	struct search s = { job->arena, effort, list_dials(job, request), .best_loss = RC_ENDLESS };

	s.levels = rc_alloc(job->arena, s.dials.len, sizeof *s.levels);
	s.best = rc_alloc(job->arena, s.dials.len, sizeof *s.best);
	for (size_t i = 0; i < s.dials.len; i++)
		s.levels[i] = s.dials.items[i].top;
	probe(&s);
	if (s.dials.len <= MAX_SINGLE_DIALS) {
		each_move(&s, 0, 1, probe_if_nearer);
		for (size_t i = s.dials.len; i-- > s.dials.moves;)
			cut_alone(&s, i);
		each_move(&s, 0, 2, probe_if_nearer);
		each_move(&s, 0, 1, cut_less);
	}
	for (int moves = 0; moves <= 3 && s.best_loss > 4 * LOSS_CUT; moves++)
		if (moves < 2 || s.best_loss == RC_ENDLESS)
			each_move(&s, 0, moves, rebuild);
	return s.best_loss < RC_ENDLESS ? turn_dials(job->arena, &s.dials, s.best) : NULL;
}

/* Each component may have a fault of its own, and is far quicker to judge alone. */
static void mend_components(const struct job *job, struct rc_request *request,
			    struct effort *effort)
{
	for (size_t i = 0; i < job->count; i++) {
		struct rc_request *part = part_of(request, i), *better;
		struct rc_run run = { .log_fd = -1 };
		bool starts = try_request(effort, &run, part).verdict == STARTS;

		rc_arena_free(&run.arena);
		if (starts || effort->steps <= 0)
			continue;

		struct job alone = try_request(effort, job->run, part);
		if (alone.count && (better = nearest(&alone, part, effort)))
			*part = *better;
	}
}

/* The request as it starts, with a repair if it needs one. */
static struct suggestion confirm(const struct job *job, struct rc_request *request,
				 struct job changed, struct rc_request *candidate)
{
	if (changed.verdict != STARTS)
		changed = fix(&changed, candidate);
	if (changed.verdict != STARTS || !is_writable(job, candidate))
		return (struct suggestion){ 0 };
	return (struct suggestion){ candidate, advise(job, request, &changed) };
}

struct suggestion suggest(const struct job *job, struct rc_request *request)
{
	struct effort effort = { job->asker, 2 * STEPS_A_MOMENT, .wary = true };

	if (job->verdict <= UNCHECKED || job->verdict == UNKNOWN)
		return (struct suggestion){ 0 };

	struct suggestion repaired = confirm(job, request, *job, copy_request(job->arena, request));
	if (repaired.request)
		return repaired;

	struct rc_request *candidate = as_written(job, request);
	if (!candidate)
		candidate = copy_request(job->arena, request);
	if (job->count > 1)
		mend_components(job, candidate, &effort);
	if (!(candidate = nearest(job, candidate, &effort)))
		return (struct suggestion){ 0 };
	return confirm(job, request, judge_beside(job, candidate), candidate);
}
