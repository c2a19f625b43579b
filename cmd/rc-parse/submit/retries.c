/* HTCondor 25 runs a job again with more memory or disk, once it has used too much. */
#include "core/units.h"
#include "rc-parse/submit/setting.h"

static const struct ladder {
	enum rc_field first, top;
} ladders[] = { { RC_RAM_PER_NODE, RC_RETRY_RAM }, { RC_DISK, RC_RETRY_DISK } };

/* Raises the top to the base plus the last of the steps, which rise. */
static bool climb(const struct setting *steps, int64_t base_bytes, int64_t unit,
		  struct rc_value *top, struct rc_error *err)
{
	const char *comma = strrchr(steps->text, ',');
	struct setting last = *steps;
	int64_t bytes = -1;

	last.text = rc_skip_spaces(comma ? comma + 1 : steps->text);
	if (!last.unknown && !read_size(&last, unit, &bytes, err))
		return blame_macro(steps->macro, err);
	if (bytes < 0)
		*top = (struct rc_value){ RC_EXPR, .text = steps->text };
	else if (bytes)
		*top = (struct rc_value){ RC_GIVEN, .number = rc_plus(base_bytes, bytes) };
	return true;
}

/* The first that is given counts: steps after the request, a list, a maximum, one increase. */
static bool read_ladder(struct submit_job *job, const struct ladder *ladder, struct rc_error *err)
{
	static const char *const endings[] = { "", "_max", "_increase" };
	const struct rc_submit_command *command = rc_submit_command_for(ladder->first);
	const char *name = rc_format(job->x.arena, "retry_%s", command->name), *comma;
	struct rc_value *top = &job->request.at[ladder->top];
	int64_t first_bytes = rc_number(&job->request, ladder->first);
	struct setting steps;

	if (!look_up(job, definition_of(job, command), &steps, err))
		return false;
	if (rc_is_digit(*steps.text) && !strchr(steps.text, '(') &&
	    (comma = strchr(steps.text, ',')) && *(steps.text = rc_skip_spaces(comma + 1))) {
		if (*steps.text == '0') /* as in 2,048, which has had its warning */
			return true;
		keep_line(job, name, steps.text, RC_MAX_MACROS + ladder->top);
		return climb(&steps, 0, command->unit, top, err);
	}
	for (size_t i = 0; i < RC_LENGTH(endings); i++) {
		const char *full = rc_format(job->x.arena, "%s%s", name, endings[i]);

		if (!look_up(job, rc_find_macro(job->x.macros, full), &steps, err))
			return false;
		if (*steps.text)
			return climb(&steps, i + 1 == RC_LENGTH(endings) ? first_bytes : 0,
				     command->unit, top, err);
	}
	return true;
}

bool read_retries(struct submit_job *job, struct rc_error *err)
{
	for (size_t i = 0; i < RC_LENGTH(ladders); i++)
		if (!read_ladder(job, &ladders[i], err))
			return false;
	return true;
}
