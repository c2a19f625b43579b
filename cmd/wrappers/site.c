/* The site's own rules.  They are filters of requests, which may refuse, hold or change one. */
#include "core/text.h"
#include "wrappers/wrapper.h"

struct marks {
	struct wrapper *w;
	struct rc_list refusals;
	size_t holds;
};

static bool take_request(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct marks *marks = data;
	jv refused = rc_json_get(json->object, "refused");

	(void)err;
	if (rc_json_is(refused, JV_KIND_STRING))
		add(marks->w, &marks->refusals,
		    rc_format(marks->w->arena, "%s", jv_string_value(refused)));
	marks->holds += rc_json_is(rc_json_get(json->object, "hold"), JV_KIND_TRUE);
	return true;
}

static struct marks marks_in(struct wrapper *w, const char *requests)
{
	struct marks marks = { w };

	each_record(w, requests, take_request, &marks);
	return marks;
}

/* The first line that a filter said, without the name and the place that ours put before it. */
static const char *gist(struct wrapper *w, const char *said, const char *otherwise)
{
	const char *line = rc_trimmed(w->arena, said, strcspn(said, "\n"));
	const char *held = strstr(line, "warning: held: ");

	return held ? held + strlen("warning: held: ") : *line ? line : otherwise;
}

/* A filter may write nothing, or the same requests in other words. */
static void take_changes(struct wrapper *w, const char *requests, const char *written,
			 struct ruling *ruling)
{
	const char *tidy = *written ? output_of(w, ours(w, "rc-parse --from=json"), written) : NULL;

	if (tidy && strcmp(tidy, requests) != 0)
		ruling->changed = tidy;
}

/* Adds to the ruling, in which the first reason for a hold stays.  False if the filter fails. */
static bool apply(struct wrapper *w, struct rc_question filter, const char *requests,
		  struct ruling *ruling)
{
	struct rc_answer answer;

	if (!hear(w, filter, RC_REFUSED, &answer))
		return false;
	if (answer.status == RC_DONE && strcmp(answer.text, requests) == 0)
		return true;

	struct marks marks = marks_in(w, answer.text);
	if (answer.status == RC_REFUSED && !marks.refusals.len)
		add(w, &marks.refusals, gist(w, answer.said, "the site's check does not allow it"));
	if (marks.refusals.len) {
		refuse(w, marks.refusals, NULL);
		return true;
	}
	if (!ruling->hold && marks.holds > marks_in(w, requests).holds)
		ruling->hold = gist(w, answer.said, "the site's check asks for it");
	take_changes(w, requests, answer.text, ruling);
	return true;
}

static struct rc_question pose_to_policy(struct wrapper *w, const struct site_rules *rules)
{
	struct rc_list command = ours(w, "rc-policy");

	add(w, &command, rc_format(w->arena, "--policy=%s", rules->policy));
	if (rules->cluster)
		add(w, &command, rc_format(w->arena, "--cluster=%s", rules->cluster));
	if (w->user)
		add(w, &command, rc_format(w->arena, "--user=%s", w->user));
	return pose(w, command, rules->requests);
}

struct site_rules begin_site_rules(struct wrapper *w, const char *requests, const char *cluster)
{
	struct site_rules rules = { requests, rc_site_file(&w->site, RC_POLICY_FILE), cluster };

	if (rules.policy)
		rules.question = pose_to_policy(w, &rules);
	return rules;
}

struct ruling apply_site_rules(struct wrapper *w, struct site_rules rules)
{
	struct rc_item check = { w->site.wrappers.check };
	struct ruling ruling = { 0 };

	if (rules.policy && !apply(w, rules.question, rules.requests, &ruling) && rules.cluster) {
		rules.cluster = NULL; /* a bad record must not switch the policy off */
		apply(w, pose_to_policy(w, &rules), rules.requests, &ruling);
	}

	const char *requests = ruling.changed ? ruling.changed : rules.requests;
	if (check.text)
		apply(w, pose(w, (struct rc_list){ &check, 1 }, requests), requests, &ruling);
	ruling.check_changed = ruling.changed && ruling.changed != requests;
	return ruling;
}
