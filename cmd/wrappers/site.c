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
static bool apply(struct wrapper *w, struct rc_list filter, const char *requests, const char **hold)
{
	struct rc_answer answer;

	if (!ask(w, filter, requests, &answer))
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

/* The cluster may be NULL. */
static struct rc_list policy_filter(struct wrapper *w, const char *policy, const char *cluster)
{
	struct rc_list command = ours(w, "rc-policy");

	add(w, &command, rc_format(w->arena, "--policy=%s", policy));
	if (cluster)
		add(w, &command, rc_format(w->arena, "--cluster=%s", cluster));
	if (w->user)
		add(w, &command, rc_format(w->arena, "--user=%s", w->user));
	return command;
}

const char *apply_site_rules(struct wrapper *w, const char *requests, const char *cluster)
{
	const char *policy = rc_site_file(&w->site, RC_POLICY_FILE), *hold = NULL;
	struct rc_item check = { w->site.wrappers.check };

	if (policy && !apply(w, policy_filter(w, policy, cluster), requests, &hold) && cluster)
		apply(w, policy_filter(w, policy, NULL), requests, &hold);
	if (check.text)
		apply(w, (struct rc_list){ &check, 1 }, requests, &hold);
	return hold;
}
