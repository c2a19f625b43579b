#include "wrappers/change.h"

#include "core/text.h"
#include "wrappers/verdict.h"

struct splitting {
	struct wrapper *w;
	struct rc_list requests;
};

static bool take_components(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct splitting *s = data;
	jv parts = rc_json_get(json->object, "components");

	(void)err;
	for (int i = 0; i < rc_json_length(parts); i++)
		add(s->w, &s->requests, json_of(s->w, rc_json_item(parts, i)));
	if (!rc_json_length(parts))
		add(s->w, &s->requests, json_of(s->w, json->object));
	return true;
}

/*
 * Returns the number of components, or 0.  Each is written alone: together, they would have options
 * that only undo what sbatch passes from one to the next.
 */
static size_t options_of(struct wrapper *w, const char *request, struct rc_list **options)
{
	struct rc_list writer = ours(w, "rc-to-sbatch --format=nul --memory=auto --gpu=auto");
	struct splitting s = { w };
	struct rc_answer answer;

	if (!each_record(w, request, take_components, &s) ||
	    !hear(w, pose(w, writer, joined(w, s.requests, "\n")), RC_DONE, &answer))
		return 0;

	struct rc_list *part = *options = rc_alloc(w->arena, s.requests.len, sizeof *part);
	for (const char *word = answer.text; word < answer.text + answer.len;
	     word += strlen(word) + 1)
		if (!*word)
			part++;
		else if (strcmp(word, "--hold") != 0)
			add(w, part, word);
	return s.requests.len;
}

static struct rc_list without(struct wrapper *w, struct rc_list words, struct rc_list others)
{
	struct rc_list rest = { 0 };

	for (size_t i = 0; i < words.len; i++)
		if (!rc_list_find(&others, words.items[i].text))
			add(w, &rest, words.items[i].text);
	return rest;
}

struct change change_between(struct wrapper *w, const char *before, const char *after)
{
	struct rc_list *old = NULL, *new = NULL;
	size_t count = options_of(w, before, &old), wanted = count ? options_of(w, after, &new) : 0;

	if (!wanted || wanted != count)
		return (struct change){ .reshapes = wanted };

	struct edit *parts = rc_alloc(w->arena, count, sizeof *parts);
	for (size_t i = 0; i < count; i++)
		parts[i] = (struct edit){ without(w, new[i], old[i]), without(w, old[i], new[i]) };
	return (struct change){ parts, count };
}

const char *story_of(struct wrapper *w, struct change change, size_t first)
{
	struct rc_list told = { 0 };

	if (change.reshapes)
		return "it has another number of components";
	for (size_t i = first; i < change.count; i++) {
		const char *who = change.count > 1 ? rc_format(w->arena, "component %zu", i) : "it";
		const char *gained = joined(w, change.parts[i].gained, " ");
		const char *lost = joined(w, change.parts[i].lost, " ");

		if (*gained)
			add(w, &told,
			    rc_format(w->arena, "%s gets %s%s%s", who, gained,
				      *lost ? " in place of " : "", lost));
		else if (*lost)
			add(w, &told, rc_format(w->arena, "%s goes without %s", who, lost));
	}
	return told.len ? joined(w, told, "; ") : NULL;
}

bool may_change(struct wrapper *w, const char *story)
{
	if (!may(w, "changed", story))
		return false;
	say(w, "warning: the site's rules changed the job: %s", story);
	return true;
}

void demand_change(struct wrapper *w, const struct ruling *ruling, const char *story)
{
	struct rc_item reason = { rc_format(w->arena, "the site's rules take it only if %s",
					    story) };
	struct cluster cluster;

	if (ruling->check_changed || (ask_cluster(w, &cluster) && !cluster.submit_plugins))
		refuse(w, (struct rc_list){ &reason, 1 }, NULL);
	else
		record(w, "could not change", story);
}
