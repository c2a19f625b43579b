#include "rc-check-hetjob/job/findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/text.h"

/* Past these, only a finding that changes the verdict is kept. */
enum { MAX_REASONS = 1000 };

bool find(struct job *job, enum verdict verdict, const char *format, ...)
{
	char text[sizeof((struct rc_error){ 0 }.text)];
	va_list args;

	if (job->reasons.len >= MAX_REASONS && verdict <= job->verdict)
		return false;
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	if (!rc_list_find(&job->reasons, text))
		rc_list_add(job->arena, &job->reasons,
			    rc_copy(job->arena, text, rc_utf8_span(text, strlen(text))), verdict);
	if (job->verdict < verdict)
		job->verdict = verdict;
	return false;
}

const char *called(const struct job *job, const struct component *component)
{
	return job->count > 1 ? rc_format(job->arena, "component %td", component - job->components)
			      : "the job";
}

const char *list_of(const struct job *job, const size_t *members, size_t count)
{
	const char *text = "components";

	if (count == 1)
		return called(job, &job->components[members[0]]);
	if (count > 3 && members[count - 1] - members[0] == count - 1)
		return rc_format(job->arena, "components %zu to %zu", members[0],
				 members[count - 1]);
	for (size_t m = 0; m < count && m < 12; m++)
		text = rc_format(job->arena, "%s%s %zu", text,
				 !m              ? ""
				 : m + 1 < count ? ","
						 : " and",
				 members[m]);
	return count > 12 ? rc_format(job->arena, "%s and %zu more", text, count - 12) : text;
}

const char *size_text(struct rc_arena *arena, int64_t bytes)
{
	return bytes % RC_GIB ? rc_format(arena, "%" PRId64 " MiB", rc_divide_up(bytes, RC_MIB))
			      : rc_format(arena, "%" PRId64 " GiB", bytes / RC_GIB);
}

const char *minutes_text(struct rc_arena *arena, int64_t minutes)
{
	return minutes == ENDLESS_MINUTES ? "unlimited time"
					  : rc_format(arena, "%" PRId64 " minutes", minutes);
}
