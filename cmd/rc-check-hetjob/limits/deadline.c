/* --deadline: Slurm rejects a job whose time would not be over by then. */
#include "core/text.h"
#include "rc-check-hetjob/limits/limits.h"
#include "record/cluster_values.h"
#include "slurm/options.h"

/* sbatch reads a date in the user's time zone, and zones run from UTC-12 to UTC+14. */
#define MAX_ZONE_GAP (26 * RC_HOUR)

/* A relative one counts from the submission, and any other from the record's date. */
struct moment {
	bool is_relative;
	int64_t seconds;
};

/* The value of one of sbatch's options that has no field, or NULL. */
static const char *option_value(const struct component *c, const char *prefix)
{
	struct rc_list words = rc_extra(&c->request, RC_SBATCH);
	const char *value = NULL;

	for (size_t i = words.len; i-- > 0 && !value;)
		value = rc_after(words.items[i].text, prefix);
	return value;
}

/* offset = nothing | "+" number [unit ["s"]] */
static bool parse_offset(const char *text, int64_t *seconds)
{
	static const struct rc_item units[] = {
		{ "", 1 },           { "second", 1 },         { "minute", RC_MINUTE },
		{ "hour", RC_HOUR }, { "day", 24 * RC_HOUR }, { "week", 24 * RC_HOUR * 7 }
	};
	int64_t count = 0;

	if (*text && (*text != '+' || !(text = rc_scan_digits(text + 1, &count))))
		return false;
	for (size_t i = 0; i < RC_LENGTH(units); i++) {
		const char *rest = rc_after_any_case(text, units[i].text);

		if (rest && rc_choice("s", *rest ? rest : "s") == 0) {
			*seconds = rc_times(count, units[i].number);
			return true;
		}
	}
	return false;
}

/* moment = "now" offset | YYYY-MM-DD ["T" HH:MM [":" SS]] */
static bool parse_moment(const struct job *job, const char *text, struct moment *moment)
{
	static const char *const omitted[] = { "", ":00", "T00:00:00" };
	const char *offset = rc_after_any_case(text, "now");
	int64_t date, today = job->view->cluster.date;
	struct rc_error ignored;

	moment->is_relative = offset;
	if (offset)
		return parse_offset(offset, &moment->seconds);
	for (size_t i = 0; today > 0 && i < RC_LENGTH(omitted); i++) {
		if (rc_parse_date(rc_format(job->arena, "%s%s", text, omitted[i]), &date,
				  &ignored)) {
			moment->seconds = date - today;
			return true;
		}
	}
	return false;
}

/*
 * The most seconds that the component can have between its start and its deadline, if the record's
 * clock is so many seconds ahead of the user's.
 */
static int64_t seconds_until(const struct job *job, const struct component *c,
			     struct moment deadline, int64_t lead)
{
	const char *text = option_value(c, "--begin=");
	struct moment begin;
	int64_t now = deadline.is_relative ? 0 : -lead;

	if (text && parse_moment(job, text, &begin) && begin.is_relative == deadline.is_relative)
		return deadline.seconds - rc_max(now, begin.seconds);
	return deadline.seconds - now;
}

bool check_deadline(struct job *job, const struct component *c)
{
	const char *text = option_value(c, "--deadline=");
	int64_t minutes = stated_or(least_minutes(c), c->time.is_open ? 0 : c->time.minutes);
	struct moment deadline;

	if (!text)
		return true;
	if (!parse_moment(job, text, &deadline)) {
		find(job, UNCHECKED,
		     "the deadline of %s, %.80s, is not checked (write it like now+2hours or 2030-12-31T18:00)",
		     called(job, c), text);
		return true;
	}

	int64_t seconds = seconds_until(job, c, deadline, 0);
	int64_t most = seconds_until(job, c, deadline, MAX_ZONE_GAP);
	if (seconds < minutes * RC_MINUTE && most >= minutes * RC_MINUTE) {
		find(job, UNCHECKED,
		     "%s misses its deadline, %.80s, unless that is meant in another time zone than the cluster record's",
		     called(job, c), text);
		return true;
	}
	if (most < 0)
		return find(job, REJECTED,
			    "the deadline of %s, %.80s, passes before the job can begin",
			    called(job, c), text);
	if (seconds < minutes * RC_MINUTE)
		return find(job, REJECTED, "%s needs %s%s, and its deadline, %.80s, leaves only %s",
			    called(job, c), minutes_text(job->arena, minutes),
			    aside(job, least_minutes(c) ? NULL : c->time.cause), text,
			    minutes_text(job->arena, rc_max(0, seconds) / RC_MINUTE));
	if (seconds == minutes * RC_MINUTE)
		find(job, UNCHECKED,
		     "%s meets its deadline, %.80s, only if it starts without a second's delay",
		     called(job, c), text);
	return true;
}
