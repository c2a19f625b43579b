/* rc-policy: state limits and steering once, and have HTCondor and Slurm enforce them. */
#include <unistd.h>

#include "filter/command.h"
#include "profile.h"
#include "rc-policy/admit.h"
#include "rc-policy/emit.h"
#include "requests.h"

enum { NOT_GIVEN = -1, CONDOR, SLURM, MAP };

static struct rc_profile profile;
static struct {
	const char *policy, *cluster, *user, *slots, *map_file, *time_attribute;
	int emit, on_doubt;
	bool check, strict, keep_going;
} given = { .emit = NOT_GIVEN, .on_doubt = NOT_GIVEN };

static const struct rc_option options[] = {
	{ "policy", "FILE", "the policy", .text = &given.policy },
	{ "cluster", "FILE", "the cluster's record, for its hardware and defaults",
	  .text = &given.cluster },
	{ "user", "USER", "whose jobs they are, if not the caller's", .text = &given.user },
	{ "on-doubt", RC_ACTIONS, "if a node's share is unknown (pass; for Slurm, refuse)",
	  .choice = &given.on_doubt },
	{ "keep-going", NULL, "skip a bad record, and exit 2 at the end",
	  .flag = &given.keep_going },
	{ "check", NULL, "only look for mistakes in the policy", .flag = &given.check },
	{ "slots", "FILE", "with --check, whether the pool of these ads runs the policy",
	  .text = &given.slots },
	{ "emit", "condor|slurm|map", "compile the policy", .choice = &given.emit },
	{ "map-file", "PATH", "where HTCondor finds the output of --emit=map",
	  .text = &given.map_file },
	{ "time-attribute", "NAME[:s|m|h]", "the site's own attribute for a job's run time",
	  .text = &given.time_attribute },
	{ "strict", NULL, "refuse what the target cannot express; with --check, any warning",
	  .flag = &given.strict },
	{ NULL },
};

static bool filters(void)
{
	return given.emit == NOT_GIVEN && !given.check;
}

static const char *misuse(const struct rc_list *operands)
{
	if (filters() && !given.policy)
		return "one of --policy, --emit and --check is needed";
	if (!filters() && operands->len + (given.policy != NULL) > 1)
		return "--emit and --check take one policy";
	if (!filters() && (given.user || given.keep_going))
		return "--user and --keep-going are for the filter, not for --emit or --check";
	if (!filters() && given.on_doubt != NOT_GIVEN &&
	    (given.emit != SLURM || given.on_doubt == RC_ACTION_HOLD))
		return "--on-doubt needs the filter or --emit=slurm, and only the filter can hold a job";
	if (filters() && given.strict)
		return "--strict needs --emit or --check";
	if (given.slots && !given.check)
		return "--slots needs --check";
	if (given.emit != CONDOR && (given.map_file || given.time_attribute))
		return "--map-file and --time-attribute need --emit=condor";
	if (given.map_file && (*given.map_file != '/' || strpbrk(given.map_file, "$\\\r\n")))
		return "--map-file needs an absolute path without $, \\ or a newline";
	return NULL;
}

static void compile(struct rc_run *run, struct policy *policy)
{
	static void (*const emitters[])(const struct compiler *) = { emit_condor, emit_slurm,
								     emit_map };
	struct compiler compiler = {
		.run = run,
		.out = &run->out,
		.arena = &run->arena,
		.policy = policy,
		.site = survey_cluster(policy),
		.map_file = given.map_file,
		.time = profile.time,
		.doubt_passes = given.on_doubt == RC_ACTION_PASS,
	};
	struct rc_error err;

	if (given.time_attribute &&
	    !rc_parse_time_attribute(given.time_attribute, &compiler.time, &err)) {
		rc_misuse(run, "--time-attribute: %s", err.text);
		return;
	}
	run->strict = given.strict && given.check;
	review_policy(run, policy);
	if (compiler.site)
		review_site(run, compiler.site);
	run->strict = given.strict;
	if (given.emit != NOT_GIVEN)
		emitters[given.emit](&compiler);
	if (given.check)
		run->out.len = 0;
	if (given.slots && !run->stopped)
		check_pool(&compiler, given.slots);
}

static void filter(struct rc_run *run, struct policy *policy, struct rc_list files)
{
	struct gate gate = { 0 };

	open_gate(&gate, policy);
	gate.on_doubt = given.on_doubt != NOT_GIVEN ? (enum rc_action)given.on_doubt
			: gate.site                 ? RC_ACTION_REFUSE
						    : RC_ACTION_PASS;
	run->keep_going = given.keep_going;
	run->on_empty_list = "[]\n";
	rc_each_request(run, files, admit, &gate);
}

/* A site with two schedulers must say for which one a request is meant. */
static void take_site_files(void)
{
	bool has_own_policy = given.policy || !filters();
	bool only_checks = given.check && given.emit == NOT_GIVEN && !given.slots;

	if (!has_own_policy)
		given.policy = rc_site_file(&profile, RC_POLICY_FILE);
	if (!given.cluster && (given.emit == SLURM || ((only_checks || !has_own_policy) &&
						       !rc_site_file(&profile, RC_POOL_FILE))))
		given.cluster = rc_site_file(&profile, RC_CLUSTER_FILE);
}

static void load(struct rc_run *run, const char *name, struct policy *policy,
		 struct rc_cluster_index *cluster)
{
	const char *user = !filters() ? NULL : given.user ? given.user : rc_caller();

	if (user)
		policy->user = rc_copy(&policy->arena, user, strlen(user));
	if (given.cluster) {
		rc_load_cluster(run, (struct rc_list){ &(struct rc_item){ given.cluster }, 1 },
				cluster);
		policy->cluster = cluster;
		if (filters())
			rc_take_for(cluster->shelf, user);
		else
			rc_take_all(cluster->shelf);
	}
	if (!run->stopped)
		load_policy(run, name, policy);
}

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	const struct rc_list *words = &operands->words;
	struct rc_cluster_index cluster = { 0 };
	struct policy policy = { 0 };

	profile = rc_load_profile(run);
	if (run->stopped)
		return;
	take_site_files();

	const char *mistake = misuse(words);
	if (mistake) {
		rc_misuse(run, "%s", mistake);
		return;
	}
	load(run,
	     given.policy ? given.policy
	     : words->len ? words->items[0].text
			  : "-",
	     &policy, &cluster);
	if (!run->stopped && filters())
		filter(run, &policy, *words);
	else if (!run->stopped)
		compile(run, &policy);
	rc_arena_free(&policy.arena);
	rc_unload_cluster(&cluster);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-policy",
		"--policy=FILE [OPTION...] [FILE...]\n--emit=condor|slurm|map [OPTION...] [POLICY]\n--check [OPTION...] [POLICY]",
		"Pass on the JSON requests that a site's policy admits, or compile the policy.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
