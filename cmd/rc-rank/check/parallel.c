/* The components of a parallel job, which need room on the dedicated machines at the same time. */
#include <math.h>

#include "core/text.h"
#include "rc-rank/check/judge.h"

enum { CPUS, MEMORY, GPUS, SLOTS, MEASURE_COUNT };

static const struct {
	const char *attribute, *resource, *words;
} measures[MEASURE_COUNT] = {
	[CPUS] = { "RequestCpus", "Cpus", "CPUs" },
	[MEMORY] = { "RequestMemory", "Memory", "MiB of memory" },
	[GPUS] = { "RequestGPUs", "GPUs", "GPUs" },
	[SLOTS] = { .words = "slots" },
};

struct survey {
	struct check *check;
	struct share {
		size_t users; /* the components that may fit this machine */
		double offered[MEASURE_COUNT];
	} * shares;
	double needed[MEASURE_COUNT];
	struct {
		double least, most;
	} sizes[SLOTS];     /* of one slot, over all components and machines */
	bool partitionable; /* some machine that fits is */
};

/* 0 if it is not settled. */
static double amount_in(struct trial *trial, const char *attribute, const struct scope *side)
{
	trial->read = (struct reading){ 0 };

	struct value value = evaluate_attribute(&trial->match.ev, attribute, side);
	return is_number(value) && !trial->read.doubt ? fmax(0, as_real(value)) : 0;
}

/* A static slot holds one component, whatever that asks for. */
static void add_machine(struct survey *survey, struct trial *trial, struct share *share,
			double *least)
{
	bool divides = trial->machine->partitionable;

	share->users++;
	survey->partitionable |= divides;
	share->offered[SLOTS] = divides ? HUGE_VAL : 1;
	for (size_t m = 0; m < SLOTS; m++) {
		double asked = amount_in(trial, measures[m].attribute, &trial->match.job);
		double offered = amount_in(trial, measures[m].resource, &trial->match.slot);

		if (rc_choice(trial->machine->hiding, measures[m].resource) == 0)
			offered += (double)trial->machine->hidden;
		least[m] = fmin(least[m], asked);
		survey->sizes[m].least = fmin(survey->sizes[m].least, asked);
		survey->sizes[m].most = fmax(survey->sizes[m].most, asked);
		share->offered[m] = fmax(share->offered[m], fmax(offered, asked));
	}
}

static void add_component(struct survey *survey, const struct job *job)
{
	double least[MEASURE_COUNT] = { HUGE_VAL, HUGE_VAL, HUGE_VAL, [SLOTS] = 1 };
	struct trial trial;

	for (size_t i = 0; i < survey->check->count; i++)
		if (may_fit(&trial, survey->check, job, i))
			add_machine(survey, &trial, &survey->shares[i], least);
	for (size_t m = 0; m < MEASURE_COUNT; m++)
		survey->needed[m] += least[m] * (double)job->slots;
}

static struct finding find_shortage(const struct survey *survey)
{
	for (size_t m = 0; m < MEASURE_COUNT; m++) {
		double offered = 0;

		for (size_t i = 0; i < survey->check->count; i++)
			offered += survey->shares[i].offered[m];
		if (survey->needed[m] > offered)
			return FINDING(survey->check, IMPOSSIBLE,
				       "the components of the parallel job need %.15g %s together, "
				       "and the dedicated machines that suit them have %.15g",
				       survey->needed[m], measures[m].words, offered);
	}
	return (struct finding){ STARTS };
}

/* The dedicated scheduler was seen to cut a machine into slots for one component, and then wait. */
static bool needs_uneven_cuts(const struct survey *survey)
{
	for (size_t m = 0; survey->partitionable && m < SLOTS; m++)
		if (survey->sizes[m].least != survey->sizes[m].most)
			return true;
	return false;
}

/* The scheduler takes the first slots that fit, so the others may get those that this needs. */
static bool is_left_enough(const struct survey *survey, const struct job *job)
{
	double own = 0, shared = 0, for_others = survey->needed[SLOTS] - (double)job->slots;
	struct trial trial;

	for (size_t i = 0; i < survey->check->count; i++)
		if (may_fit(&trial, survey->check, job, i) && !trial.doubt && !trial.closed)
			*(survey->shares[i].users > 1 ? &shared : &own) +=
				(double)slots_on(&trial, true);
	return own + fmax(0, shared - for_others) >= (double)job->slots;
}

static struct finding judge_component(const struct survey *survey, const struct job *job)
{
	if (!is_left_enough(survey, job))
		return FINDING(survey->check, UNKNOWN,
			       "the components of the parallel job compete for the same machines, "
			       "and one may take the slots that another needs");
	return judge_negotiation(survey->check, job,
				 truncated(fmin(survey->needed[SLOTS], 0x1p62)));
}

struct finding judge_together(struct check *check, const struct job *components, size_t count)
{
	struct survey survey = { check, rc_alloc(&check->run->arena, check->count,
						 sizeof *survey.shares) };

	for (size_t m = 0; m < SLOTS; m++)
		survey.sizes[m].least = HUGE_VAL;
	for (size_t i = 0; i < count; i++) {
		struct job job = components[i];

		begin_job(check, &job);
		add_component(&survey, &job);
		end_job(check, &job);
	}

	struct finding finding = find_shortage(&survey);
	if (finding.verdict == STARTS && needs_uneven_cuts(&survey))
		return FINDING(
			check, UNKNOWN,
			"the components of the parallel job differ in size, and HTCondor often fails "
			"to cut partitionable slots for such a job (give all the same requests)");
	for (size_t i = 0; i < count && finding.verdict == STARTS; i++) {
		struct job job = components[i];

		begin_job(check, &job);
		finding = judge_component(&survey, &job);
		end_job(check, &job);
	}
	return unless_unproven(check, components, finding);
}
