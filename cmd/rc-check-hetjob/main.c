/* rc-check-hetjob: say before submission whether Slurm can ever start a job, and if not, why. */
#include <unistd.h>

#include "filter/command.h"
#include "profile.h"
#include "rc-check-hetjob/checker.h"
#include "requests.h"

static struct {
	const char *cluster, *user, *account;
	int on_stall, on_doubt, memory, format;
	bool fix, no_suggest, explain, keep_going;
} given = { .on_stall = RC_ACTION_HOLD, .on_doubt = -1, .memory = -1 };

static const struct rc_option options[] = {
	{ "cluster", "FILE", "the cluster record, from rc-parse", .text = &given.cluster },
	{ "user", "USER", "whose job it is, if not the caller's", .text = &given.user,
	  .may_be_empty = true },
	{ "account", "NAME", "the account, where a request names none", .text = &given.account,
	  .may_be_empty = true },
	{ "on-stall", RC_ACTIONS, "if the planner will not place it (hold)",
	  .choice = &given.on_stall },
	{ "on-doubt", RC_ACTIONS, "if it waits, or cannot be judged", .choice = &given.on_doubt },
	{ "fix", NULL, "repair a job where no amount has to change", .flag = &given.fix },
	{ "no-suggest", NULL, "do not look for a request that would start",
	  .flag = &given.no_suggest },
	{ "explain", NULL, "draw which component gets which nodes", .flag = &given.explain },
	{ "memory", RC_MEMORY_MODES, "as given to rc-to-sbatch", .choice = &given.memory },
	{ "format", "request|json", "pass on the requests, or write verdicts",
	  .choice = &given.format },
	{ "keep-going", NULL, "skip a bad record, and exit 2 at the end",
	  .flag = &given.keep_going },
	{ NULL },
};

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	struct rc_profile site = rc_load_profile(run);
	const char *cluster = given.cluster ? given.cluster : rc_site_file(&site, RC_CLUSTER_FILE);
	struct rc_cluster_index view = { 0 };
	struct checker checker = {
		.asker = { &view, given.user, given.account,
			   (enum rc_memory_mode)rc_chosen(given.memory, site.memory) },
		.on_stall = (enum rc_action)given.on_stall,
		.on_doubt = (enum rc_action)rc_chosen(given.on_doubt, RC_ACTION_PASS),
		.on_wait = (enum rc_action)rc_chosen(given.on_doubt, RC_ACTION_HOLD),
		.fix = given.fix,
		.suggest = !given.no_suggest,
		.explain = given.explain,
		.verdicts = given.format == 1,
	};

	if (!cluster && !run->stopped)
		rc_misuse(run, "--cluster is needed");
	else
		load_slurm_cluster(run, cluster, &view);
	if (!run->stopped)
		prepare_asker(&checker.asker, &view.arena);
	run->keep_going = given.keep_going;
	rc_each_request(run, operands->words, check_request, &checker);
	rc_unload_cluster(&view);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-check-hetjob",
		"--cluster=FILE [OPTION...] [FILE...]",
		"Pass on the JSON requests that Slurm can start, and say why the others cannot.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
