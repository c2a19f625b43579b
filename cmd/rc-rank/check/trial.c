/* One job on one machine, clause by clause. */
#include <math.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"

enum { MAX_REFERENCES = 32, CLAUSE_BYTES = 200, SCRATCH_BYTES = 65536 };

const char *clause_text(struct check *check, const struct node *clause)
{
	struct rc_buf text = { 0 };

	rc_print_node(&text, clause, OLD_SYNTAX);

	const char *line =
		brief(&check->run->arena, (struct slice){ text.data, text.len }, CLAUSE_BYTES);
	rc_buf_free(&text);
	return line;
}

double asked_of(struct trial *trial, size_t amount)
{
	struct value value = evaluate_attribute(
		&trial->match.ev, trial->job->amounts[amount].attribute, &trial->match.job);

	return is_number(value) ? as_real(value) : NAN;
}

double offered_of(struct trial *trial, size_t amount)
{
	struct value value = evaluate_attribute(
		&trial->match.ev, trial->job->amounts[amount].resource, &trial->match.slot);

	return is_number(value) ? as_real(value) : 0;
}

/* The last slot always gets by without rounding, as a machine drops that where it does not fit. */
int64_t slots_on(struct trial *trial, bool surely)
{
	double slots = trial->machine->partitionable ? 0x1p31 : 1;

	for (size_t i = 0; i < trial->job->amount_count; i++) {
		const struct amount *amount = &trial->job->amounts[i];
		double asked = amount->resource ? asked_of(trial, i) : 0, taken = asked;

		if (surely && amount->quantum && !trial->machine->consuming)
			taken = ceil(asked / amount->quantum) * amount->quantum;
		if (asked > 0)
			slots = fmin(slots, 1 + (offered_of(trial, i) - asked) / taken);
	}
	return (int64_t)fmax(slots, 1);
}

struct value read_clause(struct trial *trial, const struct node *clause, const struct scope *side)
{
	trial->read = (struct reading){ 0 };
	return evaluate(&trial->match.ev, clause, side);
}

static void doubt(struct trial *trial, const char *before, const char *what, const char *after)
{
	if (!trial->doubt)
		trial->doubt = rc_format(&trial->check->scratch, "%s%.200s%s", before, what, after);
}

static void doubt_job(struct trial *trial, const char *attribute)
{
	unsigned traits = name_of(trial->check, attribute)->traits;

	doubt(trial, "the job's ", attribute,
	      traits & AT_MATCH                     ? " at the time of the match"
	      : traits & BY_TRANSFORM               ? ", which a transform of the schedd may change"
	      : strcasecmp(attribute, "Owner") == 0 ? ", which is not known (give --user)"
						    : ", which is set when it is submitted");
}

/* Whether less of a resource cannot make the clause true, as with Memory >= 1000. */
static bool wants_more(struct trial *trial, const struct node *clause, const struct scope *side)
{
	clause = rc_without_parentheses(clause);
	if (clause->kind == AND || clause->kind == OR)
		return wants_more(trial, clause->kids[0], side) &&
		       wants_more(trial, clause->kids[1], side);
	if (clause->kind >= LESS && clause->kind <= AT_LEAST) {
		size_t greater = clause->kind <= AT_MOST;
		enum kind kind = rc_without_parentheses(clause->kids[greater])->kind;

		if (kind != SUBTRACT && kind != MINUS && kind != CONDITIONAL)
			clause = clause->kids[!greater];
	}
	read_clause(trial, clause, side);
	return !(trial->read.traits & RESOURCE);
}

/* Which of the amounts the machine has too little of. */
static conditions shortages(struct trial *trial, conditions among)
{
	conditions found = 0;

	for (size_t i = 0; among && i < trial->job->amount_count; i++)
		if (among & ONLY(i) && trial->job->amounts[i].resource &&
		    asked_of(trial, i) > offered_of(trial, i))
			found |= ONLY(i);
	return found;
}

/* Which of the amounts are worked out from what the slot has left, like TARGET.Memory. */
static conditions elastic(struct trial *trial, conditions among)
{
	struct reading read = trial->read;
	struct ad *rounded = trial->match.job.ad;
	conditions found = 0;

	use_job(&trial->match, trial->asked);
	for (size_t i = 0; trial->machine->partitionable && i < trial->job->amount_count; i++)
		if (among & ONLY(i)) {
			trial->read.traits = 0;
			asked_of(trial, i);
			found |= trial->read.traits & RESOURCE ? ONLY(i) : 0;
		}
	use_job(&trial->match, rounded);
	trial->read = read;
	return found;
}

#define LEFT_OVER "what it has left at the time, from which the job works out a request"

/* Whether devices that are offline or not described could be enough for what was read. */
static bool hides_enough(struct trial *trial, conditions offers)
{
	const struct machine *machine = trial->machine;

	for (size_t i = 0; machine->hiding && i < trial->job->amount_count; i++)
		if (offers & ONLY(i) &&
		    strcasecmp(trial->job->amounts[i].resource, machine->hiding) == 0)
			return asked_of(trial, i) <= offered_of(trial, i) + (double)machine->hidden;
	return false;
}

/* A clause that compares an amount with what the machine has stands for that amount. */
static void refute(struct trial *trial, const struct node *clause, const struct scope *side,
		   size_t condition)
{
	struct reading read = trial->read;
	conditions open = elastic(trial, read.asks);
	conditions lacking = shortages(trial, read.asks & read.offers & ~open);

	if (read.passing) {
		doubt(trial, "", read.passing, ", which changes with time");
	} else if (hides_enough(trial, read.offers)) {
		doubt(trial, "", trial->machine->hiding,
		      " that are offline, or that the ad does not describe");
	} else if (open && !lacking) {
		doubt(trial, "", LEFT_OVER, "");
	} else if (!lacking && trial->machine->partitionable && read.traits & RESOURCE &&
		   !wants_more(trial, clause, side)) {
		doubt(trial, "", clause_text(trial->check, clause),
		      ", which may hold once the machine is partly in use");
	} else {
		bool has_no_devices = read.sought_devices && !(read.traits & DEVICES);

		trial->failed |= lacking | (!lacking || has_no_devices ? ONLY(condition) : 0);
		trial->blamed |= read.asks;
		if (!trial->failure && (!lacking || has_no_devices)) {
			trial->failure = clause;
			trial->side = side;
		}
	}
}

static void try_clause(struct trial *trial, const struct node *clause, const struct scope *side,
		       size_t condition)
{
	struct evaluation *ev = &trial->match.ev;
	bool met = is_true(read_clause(trial, clause, side));

	if (condition != START && trial->read.asks & trial->job->waived)
		return;
	if (ev->unknown)
		doubt(trial, "", ev->unknown, "");
	else if (trial->read.doubt)
		doubt_job(trial, trial->read.doubt);
	else if (!met && condition == START && !ev->used_job)
		trial->closed = rc_format(ev->arena, "it takes no job until %s",
					  clause->kind == LITERAL || clause->kind == NAME
						  ? "its START is changed"
						  : clause_text(trial->check, clause));
	else if (!met)
		refute(trial, clause, side, condition);
}

static bool is_done(const struct trial *trial)
{
	return (trial->hasty && trial->failed) || trial->match.ev.broken;
}

/* What a slot's Requirements are made of is behind names such as START. */
static void try_slot_clauses(struct trial *trial, const struct node *node, int references)
{
	struct match *match = &trial->match;
	const struct node *inner;

	node = rc_without_parentheses(node);
	if (asserted(node) && asserted(node)->kind <= AND)
		node = asserted(node);
	if (is_done(trial))
		return;
	if (node->kind == AND) {
		try_slot_clauses(trial, node->kids[0], references);
		try_slot_clauses(trial, node->kids[1], references);
	} else if (node->kind == NAME && references < MAX_REFERENCES &&
		   (inner = attribute_node(&match->ev, match->slot.ad, node->name)) &&
		   inner->kind != LITERAL) {
		try_slot_clauses(trial, inner, references + 1);
	} else {
		try_clause(trial, node, &match->slot, START);
	}
}

/* A consumption policy puts plain numbers in the job, which hide what they were made from. */
static void find_unsettled(struct trial *trial)
{
	for (size_t i = 0; i < trial->job->amount_count; i++) {
		const char *resource = trial->job->amounts[i].resource;

		trial->read.doubt = NULL;
		if (resource)
			evaluate_attribute(
				&trial->match.ev,
				rc_format(trial->match.ev.arena, "Consumption%s", resource),
				&trial->match.slot);
		if (trial->read.doubt) {
			trial->unsettled |= ONLY(i);
			trial->unsettled_by = trial->read.doubt;
		}
	}
}

/* Does what the schedd will, by the rule in the slot's ad.  The schedd sees no slot's resources. */
static void give_default_time(struct trial *trial)
{
	struct match *match = &trial->match;

	trial->timed = true;

	struct value time = evaluate_attribute(&match->ev, "RcDefaultTime", &match->slot);
	trial->timed = !trial->read.doubt && !match->ev.unknown && !(trial->read.traits & RESOURCE);
	trial->read = (struct reading){ 0 };
	if (is_number(time)) {
		use_job(match, overlay(match->ev.arena, match->job.ad));
		rc_set_attribute(match->job.ad, trial->machine->time_attribute, time);
	}
}

void begin_trial(struct trial *trial, struct check *check, const struct job *job,
		 const struct machine *machine)
{
	struct match *match = &trial->match;
	const char *shortage = NULL;

	if (check->scratch.bytes > SCRATCH_BYTES)
		rc_arena_free(&check->scratch);
	*trial = (struct trial){ check, job, machine, .closed = machine->closed };
	begin_match(match, &check->scratch, machine->ad, job->ad);
	match->ev.watch = watch_trial;
	match->ev.watcher = trial;
	if (machine->time_attribute && job->origin != QUEUED)
		give_default_time(trial);
	trial->asked = match->job.ad;

	struct ad *consumed = machine->consuming ? job_as_consumed(match, &shortage) : NULL;
	if (trial->read.doubt)
		find_unsettled(trial);
	if (consumed)
		use_job(match, consumed);
}

struct evaluation *begin_alone(struct trial *trial, struct check *check, const struct job *job)
{
	static struct ad no_ad;
	static const struct machine nowhere = { .ad = &no_ad };

	begin_trial(trial, check, job, &nowhere);
	trial->match.ev.arena = &check->run->arena;
	return &trial->match.ev;
}

/* A slot that is being drained shows no Requirements, but cannot give more than it has. */
static void try_amounts(struct trial *trial)
{
	trial->read = (struct reading){ 0 };

	conditions lacking = shortages(trial, ~(trial->job->waived | trial->unsettled));
	if (trial->read.doubt) {
		doubt_job(trial, trial->read.doubt);
	} else if (lacking && lacking == elastic(trial, lacking)) {
		doubt(trial, "", LEFT_OVER, "");
	} else if (!hides_enough(trial, lacking)) {
		trial->failed |= lacking;
		trial->blamed |= lacking;
	}
}

void end_trial(const struct trial *trial)
{
	if (trial->match.ev.broken && !trial->check->broken) {
		trial->check->broken = true;
		trial->check->err = trial->match.ev.err;
	}
}

void run_trial(struct trial *trial, conditions which)
{
	const struct machine *machine = trial->machine;
	const struct job *job = trial->job;
	struct match *match = &trial->match;
	const struct node *start = attribute_node(&match->ev, machine->ad, "Requirements");

	for (size_t i = 0; i < job->count && !is_done(trial); i++)
		if (which & ONLY(condition_of(i)))
			try_clause(trial, job->clauses[i], &match->job, condition_of(i));
	if (which & ONLY(START) && start && !machine->draining)
		try_slot_clauses(trial, start, 0);
	if (machine->consuming || (machine->partitionable && machine->draining))
		try_amounts(trial);
	end_trial(trial);
}

bool may_fit(struct trial *trial, struct check *check, const struct job *job, size_t machine)
{
	if (check->broken)
		return false;
	begin_trial(trial, check, job, &check->machines[machine]);
	trial->hasty = true;
	run_trial(trial, EVERY);
	return !trial->failed;
}
