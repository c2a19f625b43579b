/*
 * The program behind cli_filter.lua:  cli_filter COMMAND NAME=VALUE... [: NAME=VALUE...]... [:]
 * It gets the options of a job's components so far, as Slurm shows them to the hook, and writes a
 * line NAME=VALUE for each option that the hook is to set in the last of them.  A colon at the
 * end says that more may follow.
 */
#include <stdio.h>

#include "core/text.h"
#include "wrappers/change.h"
#include "wrappers/verdict.h"

/* The exit statuses, beside RC_REFUSED.  After the second, later components need no check. */
enum { GO_ON = 0, EXPLAINED = 3 };

/* As sbatch would take it; or NULL if it has no bearing on the request. */
static const char *spelled(struct wrapper *w, const char *setting)
{
	const char *name = rc_copy(w->arena, setting, strcspn(setting, "="));
	const char *value = setting + strlen(name) + (setting[strlen(name)] == '=');
	const struct rc_sbatch_option *option = rc_sbatch_options;

	while (option->name && strcmp(option->name, name) != 0)
		option++;
	if (!option->name || option->field == RC_NO_FIELD || option->field == RC_HOLD ||
	    option->field == RC_NAME)
		return NULL;
	/* Two options share the setting, and each shows the name of the one that made it. */
	if (rc_choice("exclusive|oversubscribe", name) >= 0 &&
	    rc_choice("exclusive|oversubscribe", value) >= 0)
		return strcmp(name, value) == 0 ? rc_format(w->arena, "--%s", name) : NULL;
	if (option->traits & RC_NO_VALUE)
		return strcmp(value, "set") == 0 ? rc_format(w->arena, "--%s", name) : NULL;
	return rc_format(w->arena, "--%s=%s", name, strcmp(value, "0?") == 0 ? "0" : value);
}

/*
 * Each is read alone: what it inherits is among its options already, by other rules than sbatch's.
 */
static const char *request_of(struct wrapper *w)
{
	struct rc_list parts = { 0 }, options = { 0 };

	for (size_t i = 0; i <= w->args.len; i++) {
		const char *word = i < w->args.len ? w->args.items[i].text : ":", *text;

		if (strcmp(word, ":") != 0) {
			if ((text = spelled(w, word)))
				add(w, &options, text);
			continue;
		}
		if (!(text = requests_of(w, "sbatch-args", options)))
			return NULL;
		add(w, &parts, rc_trimmed(w->arena, text, strlen(text)));
		options = (struct rc_list){ 0 };
	}
	return rc_format(w->arena, parts.len > 1 ? "{\"components\":[%s]}\n" : "%s\n",
			 joined(w, parts, ","));
}

static bool names_option(struct rc_list words, const char *word)
{
	for (size_t i = 0; i < words.len; i++)
		if (strncmp(words.items[i].text, word, strcspn(word, "=") + 1) == 0)
			return true;
	return false;
}

static bool is_inherited(const char *word)
{
	struct rc_sbatch_cursor cursor = { { &(struct rc_item){ word }, 1 } };
	struct rc_sbatch_arg arg;
	struct rc_error ignored;

	return rc_sbatch_next(&cursor, &arg, &ignored) && arg.option &&
	       arg.option->traits & RC_CARRIED;
}

/* The hook can set an option, but can neither take one away nor keep it from later components. */
static bool can_set(const struct edit *edit, bool is_last)
{
	for (size_t i = 0; i < edit->lost.len; i++)
		if (!names_option(edit->gained, edit->lost.items[i].text))
			return false;
	for (size_t i = 0; i < edit->gained.len; i++)
		if (strchr(edit->gained.items[i].text, '\n') ||
		    (!is_last && is_inherited(edit->gained.items[i].text)))
			return false;
	return true;
}

/* Returns the request that the job then has.  Earlier components have had their turn. */
static const char *make_change(struct wrapper *w, const char *request, const struct ruling *ruling,
			       bool is_last)
{
	struct change change = change_between(w, request, ruling->changed);
	size_t newest = change.count ? change.count - 1 : 0;
	const char *story = story_of(w, change, newest);

	if (!story)
		return request;
	if (change.reshapes || !can_set(&change.parts[newest], is_last)) {
		demand_change(w, ruling, story);
	} else if (may_change(w, story)) {
		for (size_t i = 0; i < change.parts[newest].gained.len; i++)
			puts(change.parts[newest].gained.items[i].text + strlen("--"));
		w->asked = request;
		return ruling->changed;
	}
	return request;
}

/* An allocation has somebody waiting for it, who is better warned than held. */
static int judge(struct wrapper *w, const char *request, bool is_last)
{
	struct ruling ruling;
	struct verdict verdict = first_verdict(w, request, &ruling);
	struct cluster cluster;

	if (ruling.changed) {
		request = make_change(w, request, &ruling, is_last);
		verdict = saved_verdict(w, request);
	}
	if (!(verdict.rejected || is_stuck(&verdict, request)) || !ask_cluster(w, &cluster))
		return GO_ON;
	verdict = full_verdict(w, cluster.path, request);
	if (verdict.rejected) {
		if (!cluster.submit_plugins && w->site.wrappers.mode != RC_TRIAL)
			explain(w, "", &verdict);
		return EXPLAINED;
	}
	if (!is_stuck(&verdict, request))
		return GO_ON;
	if (verdict.fate == IMPOSSIBLE && !cluster.submit_plugins)
		refuse_by(w, &verdict);
	else if (is_heterogeneous(request) && may(w, "warned of", verdict.reason))
		explain(w, "warning: the job may not start: ", &verdict);
	return GO_ON;
}

int main(int argc, char *argv[])
{
	static struct wrapper w;
	const char *request;

	if (setjmp(rc_no_memory))
		return GO_ON;
	if (argc < 2 || !begin(&w, argv[1], argv + 2))
		return GO_ON;
	hide_variables(&w, "SBATCH_");

	bool is_last = strcmp(argv[argc - 1], ":") != 0 || !w.args.len;
	w.args.len -= !is_last;
	return (request = request_of(&w)) ? judge(&w, request, is_last) : GO_ON;
}
