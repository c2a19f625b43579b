/* rc-policy: state limits and steering once, and have HTCondor and Slurm enforce them. */
#include <unistd.h>

#include "filter/command.h"
#include "profile.h"
#include "rc-policy/admit.h"
#include "rc-policy/emit.h"
#include "requests.h"

enum { NOT_GIVEN = -1, CONDOR, SLURM, MAP };

static struct rc_profile site;
static struct {
	const char *policy, *user, *map_file, *time_attribute;
	int emit, on_doubt;
	bool check, strict, keep_going;
} given = { .emit = NOT_GIVEN, .on_doubt = NOT_GIVEN };

static const struct rc_option options[] = {
	{ "policy", "FILE", "the policy", .text = &given.policy },
	{ "user", "USER", "whose jobs they are, if not the caller's", .text = &given.user },
	{ "on-doubt", RC_ACTIONS, "if a node's share is unknown (pass; in Slurm, refuse)",
	  .choice = &given.on_doubt },
	{ "keep-going", NULL, "skip a bad record, and exit 2 at the end",
	  .flag = &given.keep_going },
	{ "check", NULL, "only look for mistakes in the policy", .flag = &given.check },
	{ "emit", "condor|slurm|map", "compile the policy", .choice = &given.emit },
	{ "map-file", "PATH", "where HTCondor finds the output of --emit=map",
	  .text = &given.map_file },
	{ "time-attribute", "NAME[:s|m|h]", "the site's own attribute for a job's run time",
	  .text = &given.time_attribute },
	{ "strict", NULL, "refuse what the target cannot express; with --check, any warning",
	  .flag = &given.strict },
	{ NULL },
};

static const char *misuse(const struct rc_list *operands)
{
	bool filters = given.emit == NOT_GIVEN && !given.check;

	if (filters && !given.policy)
		return "one of --policy, --emit and --check is needed";
	if (!filters && operands->len + (given.policy != NULL) > 1)
		return "--emit and --check take one policy";
	if (!filters && (given.user || given.keep_going))
		return "--user and --keep-going are for the filter, not for --emit or --check";
	if (!filters && given.on_doubt != NOT_GIVEN &&
	    (given.emit != SLURM || given.on_doubt == RC_ACTION_HOLD))
		return "--on-doubt is for the filter, or as pass or refuse for --emit=slurm";
	if (filters && given.strict)
		return "--strict needs --emit or --check";
	if (given.emit != CONDOR && (given.map_file || given.time_attribute))
		return "--map-file and --time-attribute need --emit=condor";
	if (given.map_file && (*given.map_file != '/' || strpbrk(given.map_file, "$\\\r\n")))
		return "--map-file needs an absolute path without $, \\ or a newline";
	return NULL;
}

static void compile(struct rc_run *run, const struct policy *policy)
{
	static void (*const emitters[])(const struct compiler *) = { emit_condor, emit_slurm,
								     emit_map };
	struct compiler compiler = {
		.run = run,
		.out = &run->out,
		.arena = &run->arena,
		.policy = policy,
		.map_file = given.map_file,
		.time = site.time,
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
	run->strict = given.strict;
	if (given.emit != NOT_GIVEN)
		emitters[given.emit](&compiler);
	if (given.check)
		run->out.len = 0;
}

static void filter(struct rc_run *run, struct policy *policy, struct rc_list files)
{
	struct gate gate = { .on_doubt = given.on_doubt == NOT_GIVEN
						 ? RC_ACTION_PASS
						 : (enum rc_action)given.on_doubt };

	open_gate(&gate, policy, given.user || !policy->group_count ? given.user : rc_caller());
	run->keep_going = given.keep_going;
	rc_each_request(run, files, admit, &gate);
}

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	const struct rc_list *words = &operands->words;
	struct policy policy = { 0 };

	site = rc_load_profile(run);
	if (run->stopped)
		return;
	if (!given.policy && given.emit == NOT_GIVEN && !given.check)
		given.policy = rc_site_file(&site, RC_POLICY_FILE);

	const char *mistake = misuse(words);
	if (mistake) {
		rc_misuse(run, "%s", mistake);
		return;
	}
	load_policy(run,
		    given.policy ? given.policy
		    : words->len ? words->items[0].text
				 : "-",
		    &policy);
	if (!run->stopped && (given.check || given.emit != NOT_GIVEN))
		compile(run, &policy);
	else if (!run->stopped)
		filter(run, &policy, *words);
	rc_arena_free(&policy.arena);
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
