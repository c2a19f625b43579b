#include "rc-check-hetjob/trial.h"

/* What a trial costs beyond the steps that the planner counts. */
enum { STEPS_A_VARIANT = 2000, STEPS_AN_OFFER = 20, STEPS_A_SEGMENT = 100 };

struct job try_request(struct effort *effort, struct rc_run *run, struct rc_request *request)
{
	const struct asker *asker = effort->asker;
	struct job job = { run,
			   &run->arena,
			   asker,
			   asker->view,
			   .wary = effort->wary,
			   .hasty = true,
			   .budget = effort->steps };

	if (effort->steps <= 0) {
		job.verdict = UNKNOWN;
		return job;
	}
	judge(&job, request);
	effort->steps = job.budget - STEPS_A_SEGMENT * (long)job.segment_count;
	for (size_t i = 0; i < job.count; i++)
		effort->steps -= (STEPS_A_VARIANT + STEPS_AN_OFFER * (long)job.segment_count) *
				 rc_max(1, (int64_t)job.components[i].variant_count);
	return job;
}

struct job judge_beside(const struct job *other, struct rc_request *request)
{
	struct job job = { other->run, other->arena, other->asker, other->view };

	judge(&job, request);
	return job;
}

struct rc_request *copy_request(struct rc_arena *arena, const struct rc_request *request)
{
	size_t count = request->components ? request->component_count : 0;
	struct rc_request *copy = rc_alloc(arena, 1 + count, sizeof *copy);

	*copy = *request;
	if (count)
		copy->components = memcpy(copy + 1, request->components, count * sizeof *copy);
	return copy;
}
