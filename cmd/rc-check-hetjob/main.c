/* rc-check-hetjob: say before submission whether Slurm can ever start a job, and if not, why. */
#include <malloc.h>
#include <unistd.h>

#include "filter/command.h"
#include "profile.h"
#include "rc-check-hetjob/audit/audit.h"
#include "requests.h"

static struct {
	const char *cluster, *user, *account, *without, *baseline;
	int on_stall, on_doubt, memory, format;
	bool fix, no_suggest, explain, keep_going;
} given = { .on_stall = RC_ACTION_HOLD, .on_doubt = -1, .memory = -1 };

static const struct rc_option options[] = {
	{ "cluster", "FILE", "the cluster record, from rc-snapshot", .text = &given.cluster },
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
	{ "format", FORMATS, "pass on the requests, or write verdicts", .choice = &given.format },
	{ "without", "NODES", "judge as if these nodes were gone", .text = &given.without },
	{ "baseline", "FILE", "list only the verdicts that differ under this record",
	  .text = &given.baseline },
	{ "keep-going", NULL, "skip a bad record, and exit 2 at the end",
	  .flag = &given.keep_going },
	{ NULL },
};

/* Without a baseline of its own, a cluster that loses nodes is compared with its whole self. */
static void open_venues(struct audit *audit, const char *cluster, struct asker asker)
{
	struct rc_run *run = audit->run;
	struct rc_error err;

	audit->only_changes = given.baseline || (given.without && audit->format == TABLE);
	audit->compares = (given.baseline || given.without) && audit->format != REQUESTS;
	audit->venues[GIVEN].asker = audit->venues[BASELINE].asker = asker;
	open_venue(run, cluster, &audit->venues[GIVEN]);
	if (!run->stopped && given.baseline)
		open_venue(run, given.baseline, &audit->venues[BASELINE]);
	else if (!run->stopped && audit->compares)
		copy_venue(&audit->venues[GIVEN], &audit->venues[BASELINE]);
	if (!run->stopped && given.without &&
	    !remove_nodes(&audit->venues[GIVEN], given.without, &err))
		rc_misuse(run, "--without: %s", err.text);
}

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	struct rc_profile site = rc_load_profile(run);
	const char *cluster = given.cluster ? given.cluster : rc_site_file(&site, RC_CLUSTER_FILE);
	struct checker checker = {
		.on_stall = (enum rc_action)given.on_stall,
		.on_doubt = (enum rc_action)rc_chosen(given.on_doubt, RC_ACTION_PASS),
		.on_wait = (enum rc_action)rc_chosen(given.on_doubt, RC_ACTION_HOLD),
		.fix = given.fix,
		.suggest = !given.no_suggest,
		.explain = given.explain,
		.verdicts = given.format == VERDICTS,
	};
	struct audit audit = { run, checker, (enum format)given.format, .texts.exact = true };

	if (run->stopped)
		return;
	if (!cluster)
		rc_misuse(run,
			  "--cluster is needed: give it the file that rc-snapshot slurm writes");
	else if (given.baseline && audit.format == REQUESTS)
		rc_misuse(run, "--baseline needs --format=table or --format=json");
	else
		open_venues(&audit, cluster,
			    (struct asker){
				    NULL, given.user, given.account,
				    (enum rc_memory_mode)rc_chosen(given.memory, site.memory) });
	run->keep_going = given.keep_going;
	run->on_empty_list = audit.format == REQUESTS ? "[]\n" : "";
	rc_each_request(run, operands->words, take_request, &audit);
	close_audit(&audit);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-check-hetjob",
		"[--cluster=FILE] [OPTION...] [FILE...]",
		"Pass on the JSON requests that Slurm can start, and say why the others cannot.",
		options,
		work,
	};

	/* Each trial of a changed request would otherwise fetch its memory from the kernel anew. */
	mallopt(M_TRIM_THRESHOLD, 32 * RC_MIB);
	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
