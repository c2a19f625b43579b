#include "rc-rank/check/outcomes.h"

#include "core/text.h"
#include "json/json.h"

static const char *const verdicts[] = { "starts", "waits", "unknown", "impossible" };

static void put_lines(struct rc_buf *out, const char *prefix, const struct rc_list *lines)
{
	for (size_t i = 0; i < lines->len; i++) {
		rc_put(out, prefix);
		rc_put_printable(out, lines->items[i].text);
		rc_put_char(out, '\n');
	}
}

static const char *words_for(const struct outcomes *all, const struct finding *finding)
{
	struct rc_buf out = { 0 };

	if (all->json) {
		rc_put_format(&out, "\"verdict\":\"%s\",\"reasons\":", verdicts[finding->verdict]);
		rc_put_json_list(&out, &finding->reasons, false);
		if (finding->suggestion.lines.len) {
			rc_put_json_key(&out, "suggestion");
			rc_put_json_list(&out, &finding->suggestion.lines, false);
		}
	} else {
		rc_put_format(&out, "%s\n", verdicts[finding->verdict]);
		put_lines(&out, "  ", &finding->reasons);
		put_lines(&out, "  try: ", &finding->suggestion.lines);
		if (finding->suggestion.edit) {
			rc_put(&out, "  or, in the queue: condor_qedit JOB");
			rc_put_printable(&out, finding->suggestion.edit);
			rc_put_char(&out, '\n');
		}
	}
	return rc_buf_keep(&all->run->arena, &out);
}

static const char *kept(struct rc_arena *arena, const char *text)
{
	return text ? rc_copy(arena, text, strlen(text)) : NULL;
}

size_t outcome_for(struct outcomes *all, const struct finding *finding)
{
	const char *text = words_for(all, finding);
	size_t at = all->texts.len;

	if (!rc_map_find(&all->texts, text, &at)) {
		all->items = rc_grow(&all->arena, all->items, at, sizeof *all->items);
		all->items[at] =
			(struct outcome){ finding->verdict, kept(&all->arena, text),
					  kept(&all->arena, finding->reasons.len
								    ? finding->reasons.items[0].text
								    : NULL) };
		rc_map_add(&all->arena, &all->texts, all->items[at].text);
	}
	return at;
}

void record_job(struct outcomes *all, struct entry entry)
{
	struct rc_buf *out = &all->run->out;
	struct outcome *outcome = &all->items[entry.outcome];

	if (outcome->jobs < NAMED_JOBS)
		outcome->ids[outcome->jobs] = kept(&all->arena, entry.id);
	outcome->jobs++;
	if (outcome->verdict == IMPOSSIBLE)
		rc_raise(all->run, RC_REFUSED);
	if (!all->json)
		return;
	rc_put_format(out, "{\"id\":\"%s\"", entry.id);
	if (entry.user) {
		rc_put_json_key(out, "user");
		rc_put_json_string(out, entry.user);
	}
	rc_put_format(out, ",%s}\n", outcome->text);
}

void put_outcomes(const struct outcomes *all)
{
	struct rc_run *run = all->run;

	for (size_t verdict = RC_LENGTH(verdicts); !all->json && verdict-- > 0;)
		for (size_t i = 0; i < all->texts.len && !run->stopped; i++) {
			const struct outcome *outcome = &all->items[i];

			if (outcome->verdict != verdict || !outcome->jobs)
				continue;
			rc_put(&run->out, outcome->jobs > 1 ? "Jobs" : "Job");
			for (size_t j = 0; j < outcome->jobs && j < NAMED_JOBS; j++)
				rc_put_format(&run->out, "%s %s", j ? "," : "", outcome->ids[j]);
			if (outcome->jobs > NAMED_JOBS)
				rc_put_format(&run->out, " and %zu more",
					      outcome->jobs - NAMED_JOBS);
			rc_put_format(&run->out, ": %s", outcome->text);
			rc_end_record(run);
		}
}
