/*
 * The program behind cli_filter.lua:  cli_filter COMMAND NAME=VALUE... [: NAME=VALUE...]...
 * It gets the options of a job's components so far, as Slurm shows them to the hook.
 */
#include "core/text.h"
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

/* Each is read alone: what it inherits is among its options already, by other rules than sbatch's.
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

/* An allocation has somebody waiting for it, who is better warned than held. */
static int judge(struct wrapper *w, const char *request)
{
	struct verdict verdict = first_verdict(w, request, &(const char *){ NULL });
	struct cluster cluster;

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
	return (request = request_of(&w)) ? judge(&w, request) : GO_ON;
}
