#include "wrappers/verdict.h"

#include "core/text.h"

enum { MAX_REASONS = 4 };

struct reading {
	struct wrapper *w;
	struct verdict verdict;
};

/* A string, or the first few of a list of them; or NULL. */
static const char *text_of(struct wrapper *w, jv value)
{
	struct rc_list texts = { 0 };

	if (rc_json_is(value, JV_KIND_STRING))
		return rc_format(w->arena, "%s", jv_string_value(value));
	for (int i = 0; i < MAX_REASONS && rc_json_is(rc_json_item(value, i), JV_KIND_STRING); i++)
		add(w, &texts, jv_string_value(rc_json_item(value, i)));
	return texts.len ? joined(w, texts, "; ") : NULL;
}

static void describe(struct wrapper *w, jv line, struct verdict *verdict)
{
	const char *reason = text_of(w, rc_json_get(line, "reasons"));
	const char *submit_lines = text_of(w, rc_json_get(line, "suggestion"));
	jv repaired = rc_json_get(line, "repaired");

	verdict->rejected = rc_json_is(rc_json_get(line, "rejected"), JV_KIND_TRUE);
	verdict->reason = reason ? reason : "";
	verdict->advice = submit_lines ? rc_format(w->arena, "try %s", submit_lines)
				       : text_of(w, rc_json_get(line, "advice"));
	verdict->repaired = rc_json_is(repaired, JV_KIND_OBJECT) ? json_of(w, repaired) : NULL;
}

static bool take_line(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct reading *r = data;
	jv word = rc_json_get(json->object, "verdict");
	int found = rc_json_is(word, JV_KIND_STRING)
			    ? rc_choice("starts|waits|stalls|impossible", jv_string_value(word))
			    : -1;
	enum fate fate = found < 0 ? STARTS : (enum fate)found;

	(void)err;
	if (!r->verdict.jobs++ || (fate == IMPOSSIBLE && !r->verdict.impossible_jobs)) {
		r->verdict.fate = fate;
		describe(r->w, json->object, &r->verdict);
	}
	r->verdict.impossible_jobs += fate == IMPOSSIBLE;
	return true;
}

struct verdict verdict_of(struct wrapper *w, struct rc_list judge, const char *requests)
{
	struct reading r = { w };
	struct rc_answer answer;

	return hear(w, pose(w, judge, requests), RC_REFUSED, &answer) &&
			       each_record(w, answer.text, take_line, &r)
		       ? r.verdict
		       : (struct verdict){ STARTS };
}

void refuse_by(struct wrapper *w, const struct verdict *verdict)
{
	refuse(w, (struct rc_list){ &(struct rc_item){ verdict->reason }, 1 }, verdict->advice);
}

void explain(struct wrapper *w, const char *preface, const struct verdict *verdict)
{
	say(w, "%s%s", preface, verdict->reason);
	if (verdict->advice)
		say(w, "%s", verdict->advice);
}
