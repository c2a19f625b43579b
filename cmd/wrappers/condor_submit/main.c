/* The wrapper of condor_submit.  See rc-wrappers(7). */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "filter/action.h"
#include "wrappers/verdict.h"

enum trait { NO_JOB = 1 << 0, OTHER_POOL = 1 << 1, SPOOLS = 1 << 2, NO_DRY_RUN = 1 << 3 };
enum { PAUSE_MICROSECONDS = 100000 };

/* That the collector had just started when they were saved is no reason not to ask it now. */
#define FOR_SAVED_SLOTS "UPDATE_INTERVAL = 0\n"

/* Each with the fewest letters that name it. */
static const struct option {
	const char *name;
	size_t least;
	unsigned traits;
} options[] = {
	{ "help", 1, NO_JOB },        { "capabilities", 3, NO_JOB },
	{ "dry-run", 3, NO_JOB },     { "dump", 2, NO_JOB },
	{ "name", 1, OTHER_POOL },    { "remote", 1, OTHER_POOL | SPOOLS },
	{ "pool", 2, OTHER_POOL },    { "address", 2, OTHER_POOL },
	{ "spool", 1, SPOOLS },       { "interactive", 1, NO_DRY_RUN },
	{ "factory", 4, NO_DRY_RUN }, { "digest", 6, NO_DRY_RUN },
};

static const struct option *option_of(const char *word)
{
	const char *name = word + (word[0] == '-') + (word[0] == '-' && word[1] == '-');
	size_t len = strcspn(name, ":");

	for (size_t i = 0; name > word && i < RC_LENGTH(options); i++)
		if (len >= options[i].least && strncmp(options[i].name, name, len) == 0)
			return &options[i];
	return NULL;
}

static unsigned traits_of(struct rc_list args)
{
	unsigned traits = 0;

	for (size_t i = 0; i < args.len; i++)
		if (option_of(args.items[i].text))
			traits |= option_of(args.items[i].text)->traits;
	return traits;
}

/* Ours come first, as -queue must be the last option. */
static struct rc_list with_lines(struct wrapper *w, const char *first, const char *second)
{
	struct rc_list args = { 0 };

	add(w, &args, "-append");
	add(w, &args, first);
	add(w, &args, "-append");
	add(w, &args, second);
	add_all(w, &args, w->args);
	return args;
}

/* The schedd erases the reason when the files have arrived, a moment after the submission ends. */
static void restore_reason(struct wrapper *w, const char *mark, const char *note)
{
	struct rc_list command = rc_split(w->arena, "condor_qedit", " ");
	struct rc_answer answer;

	for (size_t i = 0; i + 1 < w->args.len; i++) {
		const struct option *option = option_of(w->args.items[i].text);

		if (option && option->traits & OTHER_POOL) {
			add(w, &command, option->traits & SPOOLS ? "-name" : w->args.items[i].text);
			add(w, &command, w->args.items[++i].text);
		}
	}
	add(w, &command, "-constraint");
	add(w, &command, rc_format(w->arena, "RcHold == \"%s\" && isUndefined(HoldReason)", mark));
	add(w, &command, "HoldReason");
	add(w, &command, rc_format(w->arena, "\"%s\"", note));
	while (hear(w, pose(w, command, NULL), RC_REFUSED, &answer) && answer.status != 0)
		usleep(PAUSE_MICROSECONDS);
}

/*
 * "hold = true" is refused with -spool, which holds the job for its own ends and then releases it.
 */
static void hold(struct wrapper *w, const char *reason, bool spools)
{
	const char *note = hold_note(w, reason);
	const char *mark = rc_format(w->arena, "%d-%" PRId64, (int)getpid(), rc_now_ms());

	if (!may(w, "held", reason))
		return;

	struct rc_list args =
		spools ? with_lines(w, "MY.JobStatusOnRelease = 5",
				    rc_format(w->arena, "MY.RcHold = \"%s\"", mark))
		       : with_lines(w, "hold = true",
				    rc_format(w->arena, "MY.HoldReason = \"%s\"", note));
	int status = submit_and_wait(w, args, NULL);
	if (status == 0 && spools)
		restore_reason(w, mark, note);
	if (status == 0)
		say(w, "warning: the job is held: %s", reason);
	exit(status);
}

static struct verdict judge(struct wrapper *w, const char *ads, const char *slots,
			    const char *settings)
{
	struct rc_list command = ours(w, "rc-rank --check --format=json");
	const char *user = rc_caller();

	add(w, &command, rc_format(w->arena, "--job=%s", ads));
	if (user)
		add(w, &command, rc_format(w->arena, "--user=%s", user));
	add(w, &command, rc_format(w->arena, "--config=%s", lend(w, settings)));
	add(w, &command, "--");
	add(w, &command, slots);
	return verdict_of(w, command, NULL);
}

/* The path of the jobs' ads, or NULL.  Only condor_submit knows the requirements that it adds. */
static const char *ads_of(struct wrapper *w, const struct operand *file)
{
	const char *path = lend(w, "");
	struct rc_list command = { 0 };

	add(w, &command, w->real);
	add(w, &command, "-dry-run");
	add(w, &command, path);
	if ((!*file->path || strcmp(file->path, "-") == 0) && !rc_list_find(&w->args, "-"))
		add(w, &command, "-"); /* a dry run insists on a file */
	add_all(w, &command, w->args);
	return output_of(w, command, w->input.data) ? path : NULL;
}

/* The schedd's settings say whether jobs may run elsewhere, which matters only for a proof. */
static void stop_if_impossible(struct wrapper *w, const struct operand *file, const char *pool)
{
	const char *ads = ads_of(w, file), *settings, *slots;

	if (!ads ||
	    !judge(w, ads, rc_slots_beside(w->arena, pool), FOR_SAVED_SLOTS).impossible_jobs ||
	    !(settings = output_of(w, rc_split(w->arena, "condor_config_val -schedd -dump", " "),
				   NULL)) ||
	    !(slots = output_of(w, ours(w, "rc-snapshot --slots condor -"), NULL)))
		return;

	struct verdict verdict = judge(w, ads, lend(w, slots), settings);
	if (verdict.impossible_jobs && verdict.impossible_jobs == verdict.jobs)
		refuse_by(w, &verdict);
	else if (verdict.impossible_jobs && may(w, "warned of", verdict.reason))
		explain(w,
			rc_format(w->arena, "warning: %zu of %zu jobs can never run: ",
				  verdict.impossible_jobs, verdict.jobs),
			&verdict);
}

/* rc-parse refuses a file that runs commands, so a dry run never runs one a second time. */
static void check(struct wrapper *w)
{
	const char *pool = rc_site_file(&w->site, RC_POOL_FILE), *requests;
	unsigned traits = traits_of(w->args);
	struct operand file;

	if (traits & NO_JOB || !locate(w, "submit-args", w->args, &file) ||
	    !make_rereadable(w, file.path) || !(requests = requests_of(w, "submit-args", w->args)))
		return;

	struct ruling ruling = apply_site_rules(w, begin_site_rules(w, requests, NULL));
	if (pool && !(traits & (OTHER_POOL | NO_DRY_RUN)))
		stop_if_impossible(w, &file, pool);
	/* No line that could be added to a submit file changes only some of its jobs. */
	if (ruling.hold || ruling.changed)
		hold(w, ruling.hold ? ruling.hold : "the site's check did not pass it as it is",
		     traits & SPOOLS);
}

int main(int argc, char *argv[])
{
	wrap("condor_submit", argc, argv, check);
}
