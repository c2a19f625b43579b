/* rc-snapshot: record a Slurm cluster or an HTCondor pool, whole or not at all. */
#include <fnmatch.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "profile.h"
#include "rc-snapshot/snapshot.h"

enum { SLURM, CONDOR };

static struct {
	const char *timeout, *user;
	bool with_private, slots;
} given = { .timeout = "2m" };

static const struct rc_option options[] = {
	{ "timeout", "TIME", "give up on a command after so long (2m)", .text = &given.timeout },
	{ "private", NULL, "record what Slurm's PrivateData hides, too",
	  .flag = &given.with_private },
	{ "user", "USER", "of Slurm, only what a check of this user's job needs",
	  .text = &given.user },
	{ "slots", NULL, "of HTCondor, only the slots' ads", .flag = &given.slots },
	{ NULL },
};

static const char *misuse(int scheduler, size_t operands)
{
	if (scheduler < 0 || operands > 2)
		return "give slurm or condor, and then at most one file";
	if (scheduler == SLURM ? given.slots : given.user || given.with_private)
		return "--user and --private are for slurm, and --slots is for condor";
	return operands < 2 && (given.user || given.slots)
		       ? "--user and --slots need a file, so as not to replace the site's record"
		       : NULL;
}

static void take(struct rc_run *run, struct snapshot *s, int scheduler, const char *path)
{
	bool to_stdout = strcmp(path, "-") == 0;
	struct replacement files[2] = { { path } };
	size_t count = 1;

	if (scheduler == SLURM) {
		files[0].text = slurm_record(s);
	} else {
		const char *slots = condor_slots(s);

		files[0].text = given.slots ? condor_listing(s, slots) : condor_record(s, slots);
		if (!given.slots && !to_stdout)
			files[count++] = (struct replacement){ rc_slots_beside(s->arena, path),
							       condor_listing(s, slots) };
		if (!to_stdout)
			files[count - 1].text = with_absent_machines(
				s->arena, files[count - 1].text, files[count - 1].path);
	}
	if (s->failed || (!to_stdout && !replace_files(s->arena, files, count, &s->err)))
		rc_report(run, RC_BAD_INPUT, &s->err);
	else if (to_stdout)
		rc_put(&run->out, files[0].text);
}

/* On a new site, its folder is not there yet.  Where that cannot be made, writing will say why. */
static const char *site_record(struct rc_run *run, const struct rc_profile *site, int scheduler)
{
	const char *path = rc_site_path(site, scheduler == SLURM ? RC_CLUSTER_FILE : RC_POOL_FILE);

	mkdir(dirname(rc_format(&run->arena, "%s", path)), 0777);
	return path;
}

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	const struct rc_list *words = &operands->words;
	int scheduler = words->len ? rc_choice("slurm|condor", words->items[0].text) : -1;
	struct rc_profile site = rc_load_profile(run);
	struct snapshot s = { &run->arena, .user = given.user, .with_private = given.with_private };

	if (run->stopped)
		return;
	if (misuse(scheduler, words->len))
		rc_misuse(run, "%s", misuse(scheduler, words->len));
	else if (scheduler == CONDOR && !given.slots && words->len > 1 &&
		 fnmatch("*.ads", words->items[1].text, 0) == 0)
		rc_misuse(run, "the record is JSON; for a file of ads, give --slots");
	else if (!rc_parse_duration(given.timeout, RC_ROUND_UP, &s.timeout_seconds, &s.err))
		rc_misuse(run, "--timeout: %s", s.err.text);
	else
		take(run, &s, scheduler,
		     words->len > 1 ? words->items[1].text : site_record(run, &site, scheduler));
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-snapshot",
		"[OPTION...] slurm|condor [FILE]",
		"Ask the scheduler about itself, and replace the cluster record if all went well.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
