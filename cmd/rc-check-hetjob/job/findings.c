#include "rc-check-hetjob/job/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "core/text.h"
#include "record/gres.h"

/* Past these, only a finding that changes the verdict is kept. */
enum { MAX_REASONS = 1000 };

static const char *text_of(const struct job *job, const char *format, va_list args) RC_PRINTF(2, 0);
static const char *text_of(const struct job *job, const char *format, va_list args)
{
	char text[sizeof((struct rc_error){ 0 }.text)];

	vsnprintf(text, sizeof text, format, args);
	return rc_copy(job->arena, text, rc_utf8_span(text, strlen(text)));
}

bool find(struct job *job, enum verdict verdict, const char *format, ...)
{
	va_list args;

	if (job->reasons.len >= MAX_REASONS && verdict <= job->verdict)
		return false;
	va_start(args, format);
	const char *text = text_of(job, format, args);
	va_end(args);

	struct rc_item *known = rc_list_find(&job->reasons, text);
	if (known)
		known->number = rc_max(known->number, verdict);
	else
		rc_list_add(job->arena, &job->reasons, text, verdict);
	if (job->verdict < verdict)
		job->verdict = verdict;
	job->rejected |= verdict == REJECTED;
	return false;
}

/* The worst cause is the one to tell, and Slurm's first check the one that counts. */
static void raise_bar(struct bar *bar, struct bar next)
{
	enum admission admission =
		bar->verdict && bar->admission < next.admission ? bar->admission : next.admission;

	if (next.verdict > bar->verdict || (next.verdict == bar->verdict &&
					    next.admission == REJECTS && bar->admission != REJECTS))
		*bar = next;
	bar->admission = admission;
}

void bar(const struct job *job, struct variant *v, enum admission admission, const char *format,
	 ...)
{
	va_list args;

	va_start(args, format);
	raise_bar(&v->bar, (struct bar){ IMPOSSIBLE, admission, text_of(job, format, args) });
	va_end(args);
}

void delay(const struct job *job, struct variant *v, enum admission admission, const char *format,
	   ...)
{
	va_list args;

	va_start(args, format);
	raise_bar(&v->bar, (struct bar){ WAITS, admission, text_of(job, format, args) });
	va_end(args);
}

const char *aside(const struct job *job, const char *text)
{
	return text ? rc_format(job->arena, " (%s)", text) : "";
}

/* A record's dates are on the cluster's own clock, so no time zone applies. */
const char *date_text(struct rc_arena *arena, int64_t date)
{
	char text[64];
	struct tm parts;

	if (date <= 0 || !gmtime_r(&(time_t){ date }, &parts) ||
	    !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts))
		return "an unknown time";
	return rc_copy(arena, text, strlen(text));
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

const char *count_text(struct rc_arena *arena, int64_t count, const char *things)
{
	size_t noun = strcspn(things, " ");

	if (count != 1 || !noun || things[noun - 1] != 's')
		return rc_format(arena, "%" PRId64 " %s", count, things);
	return rc_format(arena, "1 %.*s%s", (int)noun - 1, things, things + noun);
}

const char *gres_label(struct rc_arena *arena, const char *name)
{
	const char *type = rc_gpu_type(name);

	if (!type)
		return rc_format(arena, "units of %.80s", name);
	return *type ? rc_format(arena, "GPUs of type %.80s", type) : "GPUs";
}

const char *size_text(struct rc_arena *arena, int64_t bytes)
{
	return bytes % RC_GIB ? rc_format(arena, "%" PRId64 " MiB", rc_divide_up(bytes, RC_MIB))
			      : rc_format(arena, "%" PRId64 " GiB", bytes / RC_GIB);
}

const char *minutes_text(struct rc_arena *arena, int64_t minutes)
{
	return minutes == ENDLESS_MINUTES ? "unlimited time"
					  : count_text(arena, minutes, "minutes");
}
