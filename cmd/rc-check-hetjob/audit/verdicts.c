/* --format=json, and the reasons that the table shares with it. */
#include "core/text.h"
#include "rc-check-hetjob/audit/audit.h"

static const char *why_paused(struct rc_arena *arena, const struct entry *entry)
{
	const struct rc_queued *job = &entry->job;

	if (entry->pause == DEFERRED)
		return rc_format(arena, "it may not begin before %s", date_text(arena, job->begin));
	if (entry->pause == DEPENDENT)
		return rc_format(arena, "it waits for its dependency %.200s", job->dependency);
	if (job->comment)
		return rc_format(arena, "it was %.200s", job->comment);
	return rc_format(arena, "it is held%s%.80s%s", job->reason ? " (" : "",
			 job->reason ? job->reason : "", job->reason ? ")" : "");
}

struct rc_list reasons_for(struct rc_arena *arena, const struct entry *entry)
{
	const struct shape *shape = entry->shape;
	struct rc_list reasons = { 0 };
	bool by_shape = !entry->fault && shape->verdicts[GIVEN] == entry->verdicts[GIVEN];

	if (entry->fault)
		rc_list_add(arena, &reasons, entry->fault, 0);
	for (size_t i = 0; by_shape && i < shape->reasons.len; i++)
		rc_list_add(arena, &reasons, shape->reasons.items[i].text, 0);
	if (entry->pause != READY && (entry->pause == HELD || !entry->fault))
		rc_list_add(arena, &reasons, why_paused(arena, entry), 0);
	return reasons;
}

static void put_text(struct rc_buf *out, const char *key, const char *text)
{
	if (!text)
		return;
	rc_put_json_key(out, key);
	rc_put_json_string(out, text);
}

static void put_verdict(const struct audit *audit, const struct entry *entry)
{
	static const char *const pauses[] = { NULL, "release", "time", "dependency" };
	struct rc_buf *out = &audit->run->out;
	struct rc_arena *arena = &audit->run->arena;
	struct rc_list reasons = reasons_for(arena, entry);
	enum verdict verdict = entry->verdicts[GIVEN];

	rc_put_char(out, '{');
	put_text(out, "id", entry->job.id);
	put_text(out, "user", entry->job.user);
	put_text(out, "account", entry->job.id ? entry->shape->account : NULL);
	put_text(out, "verdict", verdict_names[verdict]);
	put_text(out, "baseline",
		 audit->compares ? verdict_names[entry->verdicts[BASELINE]] : NULL);
	rc_put_json_key(out, "reasons");
	rc_put_json_list(out, &reasons, false);
	rc_put(out, entry->fault ? ",\"placement\":[]" : entry->shape->details);
	if (verdict != STARTS && (entry->fault || entry->shape->verdicts[GIVEN] == STARTS))
		rc_put(out, ",\"rejected\":false");
	put_text(out, "waits_for", pauses[entry->pause]);
	if (entry->job.id) {
		rc_put_json_key(out, "blocks");
		rc_put_json_list(out, &entry->blocks, false);
	}
	put_text(out, "idle",
		 entry->idle ? node_names(&audit->venues[GIVEN].view, arena, *entry->idle) : NULL);
	put_text(out, "behind", entry->behind ? entry->behind->job.id : NULL);
	rc_put(out, "}\n");
}

void put_verdicts(const struct audit *audit)
{
	for (size_t i = 0; i < audit->count && !audit->run->stopped; i++) {
		if (is_listed(audit, audit->entries[i]))
			put_verdict(audit, audit->entries[i]);
		rc_end_record(audit->run);
	}
}
