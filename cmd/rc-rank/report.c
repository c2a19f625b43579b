/* The sorted slots, as a table or as JSON. */
#include <math.h>
#include <stdio.h>

#include "core/units.h"
#include "rc-rank/report.h"
#include "json/json.h"

static const char *const keys[RANK_COUNT] = { "pre_job_rank", "job_rank", "post_job_rank" };

struct digits {
	char text[32];
};

/* Every digit of a whole rank, so that what the float has made of it can be seen. */
static struct digits digits_of(double rank)
{
	struct digits digits;

	rank = isinf(rank) ? copysign(1e308, rank) : rank + 0.0;
	snprintf(digits.text, sizeof digits.text,
		 rank == floor(rank) && fabs(rank) < 1e21 ? "%.0f" : "%.17g", rank);
	return digits;
}

static void put_row(struct rc_buf *out, const struct pool *pool, const struct slot *slot, int width)
{
	rc_put_format(out, "%c %-*s",
		      !slot->best                ? ' '
		      : slot->standing == UNSURE ? '?'
						 : '*',
		      width, slot->name);
	for (enum level level = 0; level < RANK_COUNT; level++) {
		const char *instead = !pool->ranks[level].node      ? "-"
				      : level == pool->known_levels ? "unknown"
								    : "undefined";

		rc_put_format(out, " %16s",
			      slot->ranks[level] == NO_RANK ? instead
							    : digits_of(slot->ranks[level]).text);
	}
	rc_put(out, slot->ranks[PREEMPTION_STATE] == NO_PREEMPTION ? "\n" : "  by preemption\n");
}

static void put_reasons(struct rc_buf *out, const char *heading, const struct groups *groups)
{
	if (!groups->len)
		return;
	rc_put_format(out, "\n%s:\n", heading);
	put_groups(out, groups);
}

void put_table(const struct pool *pool, size_t top)
{
	struct rc_buf *out = &pool->run->out;
	size_t ranked = 0, matching = 0, best = 0;
	int width = (int)strlen("SLOT");

	for (const struct slot *slot = pool->slots; slot < pool->slots + pool->count; slot++) {
		matching += slot->standing == CANDIDATE || slot->standing == PASSED_OVER;
		best += slot->best && slot->standing == CANDIDATE;
		if (slot->standing >= UNSURE && ranked++ < top)
			width = (int)rc_max(width, (int64_t)strlen(slot->name));
	}
	if (ranked && top)
		rc_put_format(out, "  %-*s %16s %16s %16s\n", width, "SLOT", "PRE_JOB_RANK",
			      "JOB_RANK", "POST_JOB_RANK");
	for (size_t i = 0; i < ranked && i < top; i++)
		put_row(out, pool, &pool->slots[i], width);
	if (ranked > top && top)
		rc_put_format(out, "  and %zu more\n", ranked - top);
	rc_put_format(out, "Slots: %zu, of which %zu match and %zu %s best (*).\n", pool->count,
		      matching, best, best == 1 ? "is" : "are");
	put_reasons(out, "No match", &pool->reasons[NO_MATCH]);
	put_reasons(out, "A match, but not on offer", &pool->reasons[PASSED_OVER]);
	put_reasons(out, "Perhaps a match (?)", &pool->reasons[UNSURE]);
	put_reasons(out, "A rank is spoiled", &pool->spoiled);
}

static const char *truth(bool value, bool known)
{
	return !known ? "null" : value ? "true" : "false";
}

void put_json(const struct pool *pool, size_t top)
{
	struct rc_buf *out = &pool->run->out;

	for (size_t i = 0; i < pool->count && i < top && !pool->run->stopped; i++) {
		const struct slot *slot = &pool->slots[i];

		rc_put(out, "{\"name\":");
		rc_put_json_string(out, slot->name);
		rc_put_json_key(out, "match");
		rc_put(out, truth(slot->standing != NO_MATCH, slot->standing != UNSURE));
		for (enum level level = 0; level < RANK_COUNT; level++) {
			bool ranked = slot->standing != NO_MATCH && slot->ranks[level] != NO_RANK;

			rc_put_json_key(out, keys[level]);
			rc_put(out, ranked ? digits_of(slot->ranks[level]).text : "null");
		}
		rc_put_json_key(out, "best");
		rc_put(out, truth(slot->best, !slot->best || slot->standing != UNSURE));
		if (slot->why) {
			rc_put_json_key(out, "reason");
			rc_put_json_string(out, slot->why->text);
		}
		rc_put(out, "}\n");
		rc_end_record(pool->run);
	}
}
