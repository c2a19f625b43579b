/* Which conditions no machine meets, alone or together. */
#include <math.h>

#include "rc-rank/check/judge.h"

static size_t count_meeting(const struct obstacles *obstacles, conditions wanted)
{
	size_t count = 0;

	for (size_t i = 0; i < obstacles->check->count; i++)
		count += !(obstacles->failed[i] & wanted);
	return count;
}

static void tell_of_amount(const struct obstacles *obstacles, size_t which, struct others others,
			   struct rc_list *reasons)
{
	struct check *check = obstacles->check;
	const struct amount *amount = &obstacles->job->amounts[which];
	const char *largest = NULL;
	double asked = 0, most = -HUGE_VAL;
	struct trial trial;

	for (size_t i = 0; i < check->count; i++) {
		if (obstacles->failed[i] & others.met)
			continue;
		begin_trial(&trial, check, obstacles->job, &check->machines[i]);
		trial.match.job.ad = trial.asked;
		if (!largest || offered_of(&trial, which) > most) {
			most = offered_of(&trial, which);
			asked = asked_of(&trial, which);
			largest = check->machines[i].name;
		}
	}

	struct rc_buf text = { 0 };
	rc_put_format(&text, "%.80s is %.15g%s, and ", amount->command, asked, amount->unit);
	if (most > 0)
		rc_put_format(&text, "the most on any machine%s is %.15g%s (%s)", others.words,
			      most, amount->unit, largest);
	else
		rc_put_format(&text, "no machine%s has any %.80s", others.words, amount->resource);

	const char *meant = name_meant(check, amount->resource);
	if (meant)
		rc_put_format(&text, " (did you mean %s?)", meant);
	rc_list_add(&check->run->arena, reasons, rc_buf_keep(&check->run->arena, &text), 0);
}

/* Looks only at the machines that meet the other conditions, unless that is all or none. */
static void tell_of(const struct obstacles *obstacles, size_t condition, struct others others,
		    struct rc_list *reasons)
{
	size_t suitable = count_meeting(obstacles, others.met);

	if (!suitable || suitable == obstacles->check->count)
		others = (struct others){ 0, "" };
	(condition < START ? tell_of_amount : tell_of_clause)(obstacles, condition, others,
							      reasons);
}

static const char *label_of(const struct obstacles *obstacles, size_t condition)
{
	const struct job *job = obstacles->job;

	return condition < START    ? job->amounts[condition].command
	       : condition == START ? "the machine's START"
	       : condition == CONDITION_COUNT - 1
		       ? "the last clauses of Requirements"
		       : clause_text(obstacles->check, job->clauses[condition - FIRST_CLAUSE]);
}

/* Leaves out each condition without which the rest still exclude every machine. */
static conditions least_conflict(const struct obstacles *obstacles, conditions conflict)
{
	for (size_t i = CONDITION_COUNT; i-- > 0;)
		if (conflict & ONLY(i) && !count_meeting(obstacles, conflict & ~ONLY(i)))
			conflict &= ~ONLY(i);
	return conflict;
}

static void tell_of_conflict(const struct obstacles *obstacles, conditions conflict,
			     struct rc_list *reasons)
{
	struct rc_arena *arena = &obstacles->check->run->arena;
	struct rc_buf text = { 0 };

	rc_put(&text, "these exclude each other:");
	for (size_t i = 0; i < CONDITION_COUNT; i++)
		if (conflict & ONLY(i))
			rc_put_format(&text, " %s (met on %zu of %zu)%s", label_of(obstacles, i),
				      count_meeting(obstacles, ONLY(i)), obstacles->check->count,
				      conflict >> i > 1 ? ";" : "");
	rc_list_add(arena, reasons, rc_buf_keep(arena, &text), 0);
	for (size_t i = 0; i < CONDITION_COUNT; i++)
		if (conflict & ONLY(i))
			tell_of(obstacles, i,
				(struct others){ conflict & ~ONLY(i),
						 " that meets the rest of these" },
				reasons);
}

void find_reasons(const struct obstacles *obstacles, struct rc_list *reasons)
{
	conditions everywhere = EVERY, somewhere = 0;

	for (size_t i = 0; i < obstacles->check->count; i++) {
		everywhere &= obstacles->failed[i];
		somewhere |= obstacles->failed[i];
	}
	somewhere &= ~everywhere;

	struct others suitable = { somewhere, " that suits the job otherwise" };
	for (size_t i = 0; i < CONDITION_COUNT; i++)
		if (everywhere & ONLY(i))
			tell_of(obstacles, i, i <= START ? suitable : (struct others){ 0, "" },
				reasons);
	if (!count_meeting(obstacles, somewhere))
		tell_of_conflict(obstacles, least_conflict(obstacles, somewhere), reasons);
}
