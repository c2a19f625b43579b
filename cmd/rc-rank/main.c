/* rc-rank: show whether an HTCondor job can ever match, which slot it will get, and why. */
#include <unistd.h>

#include "core/units.h"
#include "filter/command.h"
#include "profile.h"
#include "rc-rank/modes.h"

static struct query query;
static const char *top;
static int format;

static const struct rc_option options[] = {
	{ "job", "FILE", "the job's ad; for --check, any number", .text = &query.job },
	{ "check", NULL, "say of each job whether any machine can ever run it",
	  .flag = &query.check },
	{ "user", "NAME", "the owner of jobs that name none", .text = &query.user },
	{ "config", "FILE", "HTCondor's configuration: a file or a folder",
	  .texts = &query.configs },
	{ "format", "table|json", "a table, or a line of JSON for each slot or job",
	  .choice = &format },
	{ "top", "N", "show so many slots (10 in a table, all in JSON)", .text = &top },
	{ "explain", NULL, "weigh the rank's terms, and say what defeats it",
	  .flag = &query.explain },
	{ "eval", "EXPR", "print this expression's value for each slot", .text = &query.eval },
	{ "param", "NAME", "print this setting, expanded, and read no slots",
	  .text = &query.param },
	{ NULL },
};

static const char *misuse(void)
{
	bool ranks = !query.eval && !query.param;

	if (query.check && (!query.job || !ranks || query.explain || top))
		return "--check needs --job, and takes only --config, --format and --user besides";
	if (query.user && !query.job)
		return "--user needs --job";
	if (ranks && !query.job)
		return "one of --job, --eval and --param is needed";
	if (query.param && (query.eval || query.job || query.slots.len))
		return "--param takes only --config";
	if (!ranks && (query.explain || top || format))
		return "--explain, --format and --top are for ranking, not for --eval or --param";
	return NULL;
}

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	int64_t count = format ? INT32_MAX : 10;
	struct rc_error err;

	query.slots = operands->words;
	if (misuse()) {
		rc_misuse(run, "%s", misuse());
	} else if (top && !rc_parse_count(top, &count, &err)) {
		rc_misuse(run, "--top: %s", err.text);
	} else {
		query.top = (size_t)rc_min(count, INT32_MAX);
		query.json = format;
		if (!query.param)
			query.slots = rc_or_site_file(run, query.slots, RC_POOL_FILE);
		answer(run, &query);
	}
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-rank",
		"--job=FILE [--config=FILE]... [OPTION...] [SLOTS...]\n"
		"--check --job=FILE [--config=FILE]... [--user=NAME] [--format=table|json] [SLOTS...]\n"
		"--eval=EXPR [--job=FILE] [SLOTS...]\n--param=NAME [--config=FILE]...",
		"Rank the slots of condor_status -long or -json for a job, as the negotiator would.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
