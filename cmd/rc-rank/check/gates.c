/* What a job must get past before it meets a machine: the schedd, and then the negotiator. */
#include <math.h>
#include <stdlib.h>

#include "core/text.h"
#include "rc-rank/check/judge.h"

enum { REASON_BYTES = 1000 };

/* The job as it is once queued, beside an ad that stands for the schedd's and holds nothing. */
struct queuing {
	struct trial trial;
	struct machine schedd;
	struct ad nothing;
};

static struct trial *begin_queuing(struct queuing *q, struct check *check, const struct job *job)
{
	*q = (struct queuing){ 0 };
	q->schedd = (struct machine){ .ad = check->time_rule ? check->time_rule : &q->nothing,
				      .time_attribute = check->time_attribute };
	begin_trial(&q->trial, check, job, &q->schedd);
	q->schedd.ad = q->trial.match.slot.ad = &q->nothing;
	return &q->trial;
}

/* What the last evaluation read that may be otherwise when HTCondor makes it; or NULL. */
static const char *open_question(const struct trial *trial)
{
	const struct reading *read = &trial->read;

	return trial->match.ev.unknown ? trial->match.ev.unknown
	       : read->doubt           ? read->doubt
	       : read->passing         ? read->passing
				       : read->of_schedd;
}

/* In the site's own words, if it has any. */
static const char *why_refused(struct trial *trial, const struct submit_rule *rule,
			       struct value outcome)
{
	struct evaluation *ev = &trial->match.ev;
	const struct scope *side = &trial->match.slot;
	struct value said = rule->reason && is_false(outcome) ? evaluate(ev, rule->reason, side)
							      : undefined_value();

	if (said.type == STRING)
		return brief(ev->arena, slice_of(said.string), REASON_BYTES);

	const struct node *clause = narrowest_failure(ev, rule->test, &side);
	return rc_format(ev->arena, "%s is %s", clause_text(trial->check, clause),
			 describe_value(ev, evaluate(ev, clause, side)));
}

/* A rule that only warns still refuses a job for which it is neither true nor false. */
struct finding judge_submission(struct check *check, const struct job *job)
{
	struct finding finding = { STARTS };
	struct queuing q;
	struct trial *trial = begin_queuing(&q, check, job);

	for (size_t i = 0; i < check->gates.rule_count && finding.verdict != IMPOSSIBLE; i++) {
		const struct submit_rule *rule = &check->gates.rules[i];
		struct value outcome = read_clause(trial, rule->test, &trial->match.slot);

		if (open_question(trial))
			finding = FINDING(check, UNKNOWN,
					  "whether the schedd takes the job depends on %.200s (%s)",
					  open_question(trial), rule->name);
		else if (!is_true(outcome) && !(rule->only_warns && is_false(outcome)))
			finding = FINDING(check, IMPOSSIBLE, "the schedd refuses the job (%s): %s",
					  rule->name, why_refused(trial, rule, outcome));
	}
	end_trial(trial);
	return finding;
}

/* The setting for a concurrency limit, or NULL.  "db.x" falls back on the default for "db". */
static const struct limit *limit_named(struct check *check, const char *name)
{
	struct rc_arena *arena = &check->scratch;
	const char *settings[] = {
		rc_format(arena, "%s_LIMIT", name),
		strchr(name, '.')
			? rc_format(arena, DEFAULT_LIMIT "_%.*s", (int)strcspn(name, "."), name)
			: "",
		DEFAULT_LIMIT,
	};
	size_t at;

	for (size_t i = 0; i < RC_LENGTH(settings); i++)
		if (rc_map_find(&check->gates.limit_names, settings[i], &at))
			return &check->gates.limits[at];
	return NULL;
}

/*
 * entry = name [":" amount].  Sites change limits from minute to minute, to follow a license
 * server, so a limit is no proof.  It counts each slot of a parallel job, but not in every match.
 */
static struct finding judge_limit(struct check *check, const char *entry, int64_t slots)
{
	size_t len = strcspn(entry, ":");
	const char *name = rc_copy(&check->scratch, entry, len);
	const struct limit *limit = limit_named(check, name);
	double asked = entry[len] ? strtod(entry + len + 1, NULL) : 1;

	asked = asked > 0 ? asked : 1;
	if (!limit || asked * (double)slots <= limit->most)
		return (struct finding){ STARTS };
	if (isnan(limit->most))
		return FINDING(check, UNKNOWN, "only HTCondor can work out %s", limit->setting);
	return FINDING(check, asked > limit->most ? WAITS : UNKNOWN,
		       "concurrency_limits asks for %.15g of %.80s%s, and %s allows %.15g", asked,
		       name, slots > 1 ? " for each slot" : "", limit->setting, limit->most);
}

static struct finding judge_limits(struct trial *trial, int64_t slots)
{
	struct evaluation *ev = &trial->match.ev;
	struct finding finding = { STARTS };

	trial->read = (struct reading){ 0 };

	struct value asked = evaluate_attribute(ev, "ConcurrencyLimits", &trial->match.job);
	if (open_question(trial) || ev->missed_slot)
		return FINDING(trial->check, UNKNOWN,
			       "the job's concurrency limits depend on %.200s",
			       open_question(trial) ? open_question(trial) : "the slot");

	struct rc_list entries =
		items_of(ev, asked.type == STRING ? asked.string : "", "," RC_SPACES);
	for (size_t i = 0; i < entries.len && finding.verdict == STARTS && charge(ev, 1); i++)
		finding = judge_limit(trial->check, entries.items[i].text, slots);
	return finding;
}

struct finding judge_negotiation(struct check *check, const struct job *job, int64_t slots)
{
	const struct gates *gates = &check->gates;
	struct queuing q;
	struct trial *trial = begin_queuing(&q, check, job);
	struct finding finding =
		gates->limit_names.len ? judge_limits(trial, slots) : (struct finding){ STARTS };

	/* Such a job still runs on what the negotiator gives to another of its owner's. */
	if (finding.verdict == STARTS && gates->job_constraint &&
	    (!is_true(read_clause(trial, gates->job_constraint,
				  &(struct scope){ trial->match.job.ad })) ||
	     open_question(trial)))
		finding = FINDING(check, UNKNOWN,
				  "NEGOTIATOR_JOB_CONSTRAINT may keep the job from the negotiator");
	if (finding.verdict == STARTS && gates->unjudged)
		finding = FINDING(check, UNKNOWN,
				  "%s may keep the job back, and only HTCondor can tell",
				  gates->unjudged);
	end_trial(trial);
	return finding;
}

void apply_slot_constraint(struct check *check, struct machine *machine, struct evaluation *ev)
{
	if (!check->gates.slot_constraint || machine->closed)
		return;

	bool is_offered =
		is_true(evaluate(ev, check->gates.slot_constraint, &(struct scope){ machine->ad }));
	if (ev->unknown)
		check->gates.unjudged = SLOT_CONSTRAINT;
	else if (!is_offered)
		machine->closed = SLOT_CONSTRAINT " hides it from the negotiator";
}
