/*
 * The least change with which a job starts.  Machines that fail the same conditions for the same
 * amounts are taken together, and nothing is suggested that has not passed a trial on one of them.
 */
#include <math.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"
#include "slurm/words.h"

enum { MAX_KINDS = 12 };

/* To lose a clause counts as 1, as does an amount cut to almost nothing. */
static const double misspelling_cost = 0.01, waiver_cost = 2;

struct draft {
	const struct obstacles *obstacles;
	struct job job;
	size_t example; /* of the machines that it is for */
	conditions lowered;
	int64_t asked[MAX_AMOUNTS], steps[MAX_AMOUNTS];
	struct value *values[MAX_AMOUNTS]; /* in the job's ad */
	bool reworded;
	const char *timed; /* the attribute in which it was given a time, or NULL */
	double time;
	const char *gpus; /* what is left of RequireGPUs, if require_gpus was dropped */
	double cost;
};

static bool are_alike(const struct obstacles *obstacles, size_t a, size_t b)
{
	return obstacles->failed[a] == obstacles->failed[b] &&
	       obstacles->blamed[a] == obstacles->blamed[b];
}

static bool is_for(const struct draft *draft, size_t machine)
{
	return are_alike(draft->obstacles, machine, draft->example) &&
	       !draft->obstacles->check->machines[machine].closed;
}

static bool starts_on(struct draft *draft, size_t machine)
{
	struct trial trial;

	return may_fit(&trial, draft->obstacles->check, &draft->job, machine) && !trial.doubt &&
	       !trial.closed;
}

static void set_amount(struct draft *draft, size_t amount, int64_t steps)
{
	int in_unit = draft->job.amounts[amount].steps;

	draft->steps[amount] = steps;
	*draft->values[amount] =
		in_unit > 1 ? real_value((double)steps / in_unit) : integer_value(steps);
	draft->job.waived &= ~ONLY(amount);
	if (!steps && draft->job.amounts[amount].resource)
		draft->job.waived |= ONLY(amount);
}

/* For Machine == "node01": the value on some machine that only adds a domain; or NULL. */
static const char *with_domain(struct check *check, const struct node *name,
			       const struct node *host)
{
	if ((name->kind != NAME && name->kind != SELECT) ||
	    rc_choice("Machine|Name", name->name) < 0 || host->kind != LITERAL ||
	    host->value.type != STRING)
		return NULL;
	for (size_t i = 0; i < check->count; i++) {
		const char *full = string_in(&(struct evaluation){ &check->run->arena },
					     check->machines[i].ad, name->name);
		const char *rest = full ? rc_after_any_case(full, host->value.string) : NULL;

		if (rest && *rest == '.')
			return full;
	}
	return NULL;
}

/* A copy with the names that were meant in place of those that nothing has. */
static const struct node *respelled(const struct draft *draft, const struct node *node,
				    bool *changed)
{
	struct check *check = draft->obstacles->check;
	struct node *copy = rc_alloc(&check->run->arena, 1, sizeof *copy);
	const char *meant;

	*copy = *node;
	if ((node->kind == NAME || node->kind == SELECT) &&
	    rc_choice("my|target", node->name) < 0 && !has_attribute(draft->job.ad, node->name) &&
	    (meant = name_meant(check, node->name))) {
		copy->name = meant;
		*changed = true;
	}
	copy->kids = rc_alloc(&check->run->arena, node->count, sizeof(struct node *));
	for (size_t i = 0; i < node->count; i++)
		copy->kids[i] = respelled(draft, node->kids[i], changed);
	for (size_t i = 0; (node->kind == EQUAL || node->kind == IS) && i < 2; i++)
		if ((meant = with_domain(check, node->kids[!i], node->kids[i]))) {
			copy->kids[i] = rc_literal(&check->run->arena, string_value(meant));
			*changed = true;
		}
	return copy;
}

static bool holds(struct trial *trial, const struct node *clause)
{
	return is_true(evaluate(&trial->match.ev, clause, &trial->match.job));
}

/* Of the user's own clauses that fail, respells those that it helps, and drops the others. */
static void reword(struct draft *draft, size_t machine)
{
	const struct job *old = draft->obstacles->job;
	struct check *check = draft->obstacles->check;
	struct job *job = &draft->job;
	struct trial trial;

	begin_trial(&trial, check, job, &check->machines[machine]);
	job->clauses = rc_alloc(&check->run->arena, old->count, sizeof(struct node *));
	job->count = job->own = 0;
	for (size_t i = 0; i < old->count; i++) {
		const struct node *clause = old->clauses[i];
		bool changed = false;

		if (i < old->own && draft->obstacles->failed[machine] & ONLY(condition_of(i)) &&
		    !holds(&trial, clause)) {
			clause = respelled(draft, clause, &changed);
			clause = changed && holds(&trial, clause) ? clause : NULL;
			draft->cost += clause ? misspelling_cost : 1;
			draft->reworded = true;
		}
		if (clause) {
			job->clauses[job->count++] = clause;
			job->own += i < old->own;
		}
	}
}

static int64_t in_steps(double amount, int steps)
{
	return amount > 0 ? truncated(round(fmin(amount * steps, 0x1p52))) : 0;
}

/* Lowers each amount that a failed clause read: to what the machine has, or else to the least. */
static bool lower(struct draft *draft, size_t machine)
{
	struct check *check = draft->obstacles->check;
	struct job *job = &draft->job;
	struct trial trial;

	begin_trial(&trial, check, job, &check->machines[machine]);
	run_trial(&trial, EVERY);
	use_job(&trial.match, job->ad);
	job->ad = overlay(&check->run->arena, job->ad);
	for (size_t i = 0; i < job->amount_count; i++) {
		const struct amount *amount = &job->amounts[i];
		struct node *node = rc_alloc(&check->run->arena, 1, sizeof *node);

		if (!(trial.blamed & ONLY(i)) ||
		    !(draft->asked[i] = in_steps(asked_of(&trial, i), amount->steps)))
			continue;
		draft->lowered |= ONLY(i);
		node->kind = LITERAL;
		rc_add_attribute(job->ad, slice_of(amount->attribute))->node = node;
		draft->values[i] = &node->value;
		set_amount(draft, i,
			   amount->resource
				   ? rc_min(draft->asked[i], in_steps(offered_of(&trial, i), 1))
				   : 0);
	}
	if (starts_on(draft, machine))
		return true;
	for (size_t i = 0; i < job->amount_count; i++)
		if (draft->lowered & ONLY(i))
			set_amount(draft, i, rc_min(draft->steps[i], 1));
	return starts_on(draft, machine);
}

/* One trial shows that a machine offers no more than the best so far. */
static void raise_amount(struct draft *draft, size_t amount)
{
	int64_t good = draft->steps[amount], asked = draft->asked[amount];

	for (size_t i = 0; i < draft->obstacles->check->count && good < asked; i++)
		for (int64_t bad = asked + 1, next = good + 1; is_for(draft, i) && good + 1 < bad;
		     next = good + (bad - good) / 2) {
			set_amount(draft, amount, next);
			*(starts_on(draft, i) ? &good : &bad) = next;
		}
	set_amount(draft, amount, good);
	draft->cost +=
		draft->job.waived & ONLY(amount) ? waiver_cost : 1 - (double)good / (double)asked;
}

/* Of the machines like this one, the first on which a respelling helps; or else this one. */
static size_t best_example(struct draft *draft, size_t machine)
{
	struct check *check = draft->obstacles->check;
	struct trial trial;

	for (size_t i = 0; i < draft->job.own; i++) {
		bool changed = false;
		const struct node *clause = respelled(draft, draft->job.clauses[i], &changed);

		for (size_t other = machine; changed && other < check->count; other++) {
			if (!is_for(draft, other))
				continue;
			begin_trial(&trial, check, &draft->job, &check->machines[other]);
			if (holds(&trial, clause))
				return other;
		}
	}
	return machine;
}

/* The schedd gives no time to a job that was queued before the policy came. */
static void add_time(struct draft *draft, size_t machine)
{
	struct check *check = draft->obstacles->check;
	const char *attribute = check->machines[machine].time_attribute;
	struct trial trial;

	if (!attribute || draft->job.origin != QUEUED)
		return;
	begin_trial(&trial, check, &draft->job, &check->machines[machine]);

	struct value time = evaluate_attribute(&trial.match.ev, "RcDefaultTime", &trial.match.slot);
	if (!is_number(time))
		return;
	draft->timed = attribute;
	draft->time = as_real(time);
	draft->job.ad = overlay(&check->run->arena, draft->job.ad);
	rc_set_attribute(draft->job.ad, attribute, time);
}

static const char *conjunction(struct rc_arena *arena, const struct node **clauses, size_t count)
{
	struct rc_buf text = { 0 };

	rc_put(&text, count ? "" : "true");
	for (size_t i = 0; i < count; i++) {
		enum kind kind = clauses[i]->kind;
		bool loose = count > 1 && (kind == OR || kind == CONDITIONAL || kind == ELVIS);

		rc_put_format(&text, "%s%s", i ? " && " : "", loose ? "(" : "");
		rc_print_node(&text, clauses[i], OLD_SYNTAX);
		rc_put(&text, loose ? ")" : "");
	}
	return rc_buf_keep(arena, &text);
}

/* Keeps the clauses that condor_submit made of gpus_minimum_capability and its like. */
static bool drop_require_gpus(struct draft *draft)
{
	struct check *check = draft->obstacles->check;
	struct trial alone;
	struct evaluation *ev = begin_alone(&alone, check, &draft->job);
	const struct node *wish = attribute_node(ev, draft->job.ad, "RequireGPUs");
	struct job parts = { 0 };
	size_t kept = 0;
	const char *fault;

	if (wish)
		add_clauses(ev->arena, &parts, wish);
	for (size_t i = 0; i < parts.count; i++)
		if (strstr(clause_text(check, parts.clauses[i]), "GPUsM"))
			parts.clauses[kept++] = parts.clauses[i];
	if (kept == parts.count)
		return false;
	draft->gpus = conjunction(ev->arena, parts.clauses, kept);
	if (!(wish = parse(ev->arena, slice_of(draft->gpus), OLD_SYNTAX, &fault, &ev->err)))
		return false;
	draft->job.ad = overlay(ev->arena, draft->job.ad);
	rc_add_attribute(draft->job.ad, slice_of("RequireGPUs"))->node = wish;
	draft->cost++;
	return true;
}

/* A job that asks for GPUs is no use without any, so only a pool that has none may say so. */
static bool gives_up_too_much(const struct draft *draft)
{
	struct check *check = draft->obstacles->check;
	struct evaluation ev = { &check->run->arena };

	for (size_t i = 0; i < draft->job.amount_count; i++)
		for (size_t j = 0; draft->job.waived & ONLY(i) && j < check->count; j++) {
			ev.work = 0;
			if (integer_in(&ev, check->machines[j].ad, draft->job.amounts[i].resource))
				return true;
		}
	return false;
}

static bool make_draft(struct draft *draft, const struct obstacles *obstacles, size_t machine,
		       bool any_gpu)
{
	*draft = (struct draft){ obstacles, *obstacles->job, machine };
	if (any_gpu && !drop_require_gpus(draft))
		return false;
	machine = best_example(draft, machine);
	add_time(draft, machine);
	reword(draft, machine);
	if (!lower(draft, machine))
		return false;
	for (size_t i = 0; i < draft->job.amount_count; i++)
		if (draft->lowered & ONLY(i))
			raise_amount(draft, i);
	return !gives_up_too_much(draft) &&
	       judge_submission(obstacles->check, &draft->job).verdict != IMPOSSIBLE;
}

static void advise(struct rc_arena *arena, struct advice *advice, const char *line,
		   const char *attribute, const char *value)
{
	struct rc_buf words = { 0 };

	rc_list_add(arena, &advice->lines, line, 0);
	rc_put_format(&words, "%s %s ", advice->edit ? advice->edit : "", attribute);
	rc_put_shell_word(&words, value);
	advice->edit = rc_buf_keep(arena, &words);
}

static struct advice advice_of(struct rc_arena *arena, const struct draft *draft)
{
	const struct job *job = &draft->job;
	struct advice advice = { 0 };

	for (size_t i = 0; i < job->amount_count; i++) {
		const struct amount *amount = &job->amounts[i];
		const char *value =
			rc_format(arena, "%.16g", (double)draft->steps[i] / amount->steps);

		if (draft->steps[i] < draft->asked[i])
			advise(arena, &advice,
			       rc_format(arena, "%s = %s%s", amount->command, value,
					 amount->suffix),
			       amount->attribute, value);
	}
	if (draft->timed) {
		const char *value = rc_format(arena, "%.16g", draft->time);

		advise(arena, &advice,
		       strcasecmp(draft->timed, "AllowedExecuteDuration") == 0
			       ? rc_format(arena, "allowed_execute_duration = %s", value)
			       : rc_format(arena, "+%s = %s", draft->timed, value),
		       draft->timed, value);
	}
	if (draft->gpus)
		advise(arena, &advice, "require_gpus = true", "RequireGPUs", draft->gpus);
	if (draft->reworded)
		advise(arena, &advice,
		       rc_format(arena, "requirements = %s",
				 conjunction(arena, job->clauses, job->own)),
		       "Requirements", conjunction(arena, job->clauses, job->count));
	/* Only condor_submit leaves out the clause for an amount of 0. */
	if (job->origin != QUEUED || job->waived)
		advice.edit = NULL;
	return advice;
}

/* Of the machines whose failures are not yet tried, one with the fewest; or the count of all. */
static size_t next_kind(const struct obstacles *obstacles, const size_t *tried, size_t count)
{
	size_t best = obstacles->check->count;
	int fewest = CONDITION_COUNT + 1;

	for (size_t i = 0; i < obstacles->check->count; i++) {
		conditions failed = obstacles->failed[i];
		bool skip = !failed || obstacles->check->machines[i].closed;

		for (size_t j = 0; j < count; j++)
			skip |= are_alike(obstacles, tried[j], i);
		if (!skip && __builtin_popcountll(failed) < fewest) {
			fewest = __builtin_popcountll(failed);
			best = i;
		}
	}
	return best;
}

struct advice suggest(const struct obstacles *obstacles)
{
	struct draft draft, best = { .cost = HUGE_VAL };
	size_t tried[MAX_KINDS];

	for (size_t count = 0; count < MAX_KINDS && !obstacles->check->broken; count++) {
		size_t machine = next_kind(obstacles, tried, count);

		if (machine == obstacles->check->count)
			break;
		tried[count] = machine;
		for (int any_gpu = 0; any_gpu < 2; any_gpu++)
			if (make_draft(&draft, obstacles, machine, any_gpu) &&
			    draft.cost < best.cost)
				best = draft;
	}
	return advice_of(&obstacles->check->run->arena, &best);
}
