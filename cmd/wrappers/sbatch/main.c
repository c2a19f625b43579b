/* The wrapper of sbatch.  See rc-wrappers(7). */
#include <pwd.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "wrappers/sbatch/sbatch.h"

/* Whose job root submits with --uid, which takes a name or a number; or NULL. */
static const char *owner_of(struct wrapper *w, const char *request)
{
	const char *given = extra_option(w, request, "--uid"), *end;
	int64_t uid;

	if (!given || !*given++)
		return NULL;

	bool is_number = (end = rc_scan_digits(given, &uid)) && !*end;
	const struct passwd *user = is_number ? getpwuid((uid_t)uid) : NULL;
	return user ? rc_format(w->arena, "%s", user->pw_name) : given;
}

/* Slurm has the last word.  With --wait a failure may be the job's own, so that is left alone. */
static void submit_and_explain(struct wrapper *w, const char *request)
{
	struct cluster cluster;

	if (w->site.wrappers.mode == RC_TRIAL || extra_option(w, request, "--wait"))
		return;

	int status = submit_and_wait(w, w->args, NULL);
	if (status == EXIT_FAILURE && ask_cluster(w, &cluster)) {
		struct verdict verdict = full_verdict(w, cluster.path, request);

		if (verdict.rejected)
			explain(w, "", &verdict);
	}
	exit(status);
}

void tell_of_hold(struct wrapper *w, const struct verdict *verdict)
{
	explain(w, "warning: the job is held: ", verdict);
	say(w, "it will not start until you run scontrol release with its number");
}

static void hold(struct wrapper *w, const struct line *line, const char *request,
		 const struct verdict *verdict)
{
	if (!may(w, "held", verdict->reason))
		return;
	tell_of_hold(w, verdict);
	submit(w, held_line(w, line, comment_for(w, request, verdict->reason)));
}

/* The new line is read and judged like the old.  False unless it starts. */
static bool repair(struct wrapper *w, const struct line *line, const struct cluster *cluster,
		   const char *request, const struct verdict *verdict)
{
	struct rc_list edits = { 0 };
	struct rc_list args = repaired_line(w, line, request, verdict->repaired, &edits);
	const char *mended = edits.len ? request_with(w, line, args) : NULL;
	struct verdict again = mended ? full_verdict(w, cluster->path, mended) : *verdict;

	if (!again.jobs || again.fate != STARTS)
		return false;

	const char *story = rc_format(w->arena, "%s; %s", verdict->reason, joined(w, edits, "; "));
	if (may(w, "repaired", story)) {
		say(w, "warning: the job was repaired: %s", story);
		submit(w, args);
	}
	return true;
}

/* With these options, sbatch does not give the job's number at once. */
static bool can_review(struct wrapper *w, const char *request)
{
	return !extra_option(w, request, "--wait") && !extra_option(w, request, "--quiet") &&
	       !extra_option(w, request, "--test-only");
}

static void stop_if_stuck(struct wrapper *w, const struct line *line, const char *request)
{
	struct cluster cluster;

	if (!ask_cluster(w, &cluster))
		return;

	struct verdict verdict = full_verdict(w, cluster.path, request);
	if (verdict.rejected)
		submit_and_explain(w, request);
	if (!is_stuck(&verdict, request))
		return;
	if (cluster.submit_plugins || cluster.client_plugins) {
		if (can_review(w, request))
			submit_and_review(w, &cluster, request);
		record(w, "could not confirm the verdict on", verdict.reason);
	} else if (verdict.fate == IMPOSSIBLE) {
		refuse_by(w, &verdict);
	} else if (!verdict.repaired || !repair(w, line, &cluster, request, &verdict)) {
		hold(w, line, request, &verdict);
	}
}

/*
 * Returns the request that the job then has.  The new line is read again, as no option undoes some
 * directives, and a later component may inherit an option that it should not have.
 */
static const char *make_change(struct wrapper *w, struct line *line, const char *request,
			       const struct ruling *ruling)
{
	struct change change = change_between(w, request, ruling->changed);
	const char *story = story_of(w, change, 0);

	if (!story)
		return request;

	struct rc_list args = changed_line(w, line, change);
	const char *result = change.reshapes ? NULL : request_with(w, line, args);
	if (!result || story_of(w, change_between(w, result, ruling->changed), 0)) {
		demand_change(w, ruling, story);
	} else if (may_change(w, story)) {
		w->asked = request;
		w->args = args;
		split_line(w, line);
		return result;
	}
	return request;
}

static void check(struct wrapper *w)
{
	struct line line;
	const char *request;

	if (!split_line(w, &line) || line.asks_for_help || !make_rereadable(w, line.script) ||
	    !(request = request_with(w, &line, w->args)))
		return;
	w->user = owner_of(w, request);

	struct ruling ruling;
	struct verdict verdict = first_verdict(w, request, &ruling);
	if (ruling.changed) {
		request = make_change(w, &line, request, &ruling);
		verdict = saved_verdict(w, request);
	}
	if (ruling.hold)
		hold(w, &line, request, &(struct verdict){ .reason = ruling.hold });
	if (verdict.rejected)
		submit_and_explain(w, request);
	else if (is_stuck(&verdict, request))
		stop_if_stuck(w, &line, request);
}

int main(int argc, char *argv[])
{
	wrap("sbatch", argc, argv, check);
}
