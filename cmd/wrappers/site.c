/* The site's own rules.  They are filters of requests, whose refusals and holds count. */
#include "core/text.h"
#include "wrappers/wrapper.h"

struct ruling {
	struct wrapper *w;
	struct rc_list refusals;
	size_t holds;
};

static bool take_request(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct ruling *ruling = data;
	jv refused = rc_json_get(json->object, "refused");

	(void)err;
	if (rc_json_is(refused, JV_KIND_STRING))
		add(ruling->w, &ruling->refusals,
		    rc_format(ruling->w->arena, "%s", jv_string_value(refused)));
	ruling->holds += rc_json_is(rc_json_get(json->object, "hold"), JV_KIND_TRUE);
	return true;
}

static struct ruling ruling_in(struct wrapper *w, const char *requests)
{
	struct ruling ruling = { w };

	each_record(w, requests, take_request, &ruling);
	return ruling;
}

/* The first line that a filter said, without the name and the place that ours put before it. */
static const char *gist(struct wrapper *w, const char *said, const char *otherwise)
{
	const char *line = rc_trimmed(w->arena, said, strcspn(said, "\n"));
	const char *held = strstr(line, "warning: held: ");

	return held ? held + strlen("warning: held: ") : *line ? line : otherwise;
}

/* False if the filter fails.  Sets *hold to the reason for one, unless that is set already. */
static bool apply(struct wrapper *w, struct rc_question filter, const char *requests,
		  const char **hold)
{
	struct rc_answer answer;

	if (!hear(w, filter, RC_REFUSED, &answer))
		return false;
	if (answer.status == RC_DONE && strcmp(answer.text, requests) == 0)
		return true;

	struct ruling ruling = ruling_in(w, answer.text);
	if (answer.status == RC_REFUSED && !ruling.refusals.len)
		add(w, &ruling.refusals,
		    gist(w, answer.said, "the site's check does not allow it"));
	if (ruling.refusals.len)
		refuse(w, ruling.refusals, NULL);
	else if (!*hold && ruling.holds > ruling_in(w, requests).holds)
		*hold = gist(w, answer.said, "the site's check asks for it");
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

const char *apply_site_rules(struct wrapper *w, struct site_rules rules)
{
	struct rc_item check = { w->site.wrappers.check };
	const char *hold = NULL;

	if (rules.policy && !apply(w, rules.question, rules.requests, &hold) && rules.cluster) {
		rules.cluster = NULL; /* a bad record must not switch the policy off */
		apply(w, pose_to_policy(w, &rules), rules.requests, &hold);
	}
	if (check.text)
		apply(w, pose(w, (struct rc_list){ &check, 1 }, rules.requests), rules.requests,
		      &hold);
	return hold;
}
