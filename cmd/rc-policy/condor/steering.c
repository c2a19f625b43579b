/* Steering for HTCondor: a small whole rank, and the settings that make every job meet it. */
#include "rc-policy/emit.h"

/* A macro's earlier value can be had only in its own new definition, hence the repeats. */
#define SITE_RANK "(1.0 * ($(NEGOTIATOR_PRE_JOB_RANK)))"

static const char joint_rank[] =
	"pow(2.0, $(RC_STEP) * ($(RC_RANK)) - 110) * pow( \\\n"
	"      !isReal" SITE_RANK " ? 2.0e-15 : \\\n"
	"      " SITE_RANK " < 0 ? 1 / min({1 - " SITE_RANK ", 2.8e14}) : \\\n"
	"      min({1 + " SITE_RANK ", 2.8e14}), $(RC_STEP) / 100)";

static const struct {
	const char *daemon, *name, *value, *without, *cost;
} safeguards[] = {
	{ "SCHEDD", "CLAIM_PARTITIONABLE_LEFTOVERS", "false",
	  "the schedd fills the rest of a matched node with any jobs, unranked",
	  "every job needs a match of its own from the negotiator" },
	{ "STARTD", "CLAIM_WORKLIFE", "0",
	  "the user's next job takes over a finished job's slot, unranked",
	  "a slot idles until the next cycle, which the settings below bring forward" },
	{ "NEGOTIATOR", "NEGOTIATOR_MATCHLIST_CACHING", "false",
	  "a node that took a job is put back behind worse nodes",
	  "every job is ranked against every slot, so cycles are longer in a large pool" },
};

/*
 * A startd finds its GPUs only after it has read its configuration, so the file must ask as it
 * will. The shell keeps the program's messages and status from being taken for a faulty
 * configuration.
 */
static const char gpu_test[] =
	"\n# Under a consumption policy a job gets any free GPU, even one that require_gpus rules out.\n"
	"# So a startd asks condor_gpu_discovery whether its node has GPUs.  A node with an inventory\n"
	"# of its own is taken to have some.  To overrule either, set RC_HAS_GPUS before this file.\n"
	"RC_GPU_DISCOVERY = $(LIBEXEC)/condor_gpu_discovery\n"
	"if defined MACHINE_RESOURCE_GPUs\n"
	"  RC_GPU_INVENTORY = listed\n"
	"elif defined MACHINE_RESOURCE_INVENTORY_GPUs\n"
	"  RC_GPU_INVENTORY = $(MACHINE_RESOURCE_INVENTORY_GPUs)\n"
	"elif defined STARTD_DETECT_GPUS\n"
	"  RC_GPU_INVENTORY = $(RC_GPU_DISCOVERY) $(STARTD_DETECT_GPUS)\n"
	"endif\n"
	"if defined RC_HAS_GPUS\n"
	"elif ! defined RC_GPU_INVENTORY\n"
	"elif $(IsStartd:false)\n"
	"  RC_HAS_GPUS = true\n"
	"  include ifexist : \"/bin/sh -c 'test $0 != $(RC_GPU_DISCOVERY) || \\\n"
	"    $0 $* 2>/dev/null | grep -q ^DetectedGPUs=.. || echo RC_HAS_GPUS=false' $(RC_GPU_INVENTORY)\" |\n"
	"endif\n";

static void put_consumption_policy(const struct compiler *c)
{
	rc_put(c->out, gpu_test);
	rc_put(c->out,
	       "\n# Without this, a node takes one job a cycle, and the rest of a burst goes to worse nodes.\n"
	       "# Cost: more work for the negotiator, and a restart of each startd.  The site's own START\n"
	       "# then sees requests rounded up, memory to a multiple of 128 MiB.\n"
	       "if ! $(RC_HAS_GPUS:false)\n");
	put_condor_setting(c, "STARTD", "CONSUMPTION_POLICY", "true");
	rc_put(c->out, "endif\n");
}

static void put_rule(const struct compiler *c, size_t i)
{
	const struct steer *steer = &c->policy->steers[i];
	const char *nodes = rc_format(c->arena, "RC_STEER_%zu_NODES", i + 1);

	rc_put_format(
		c->out,
		"\n# Steering rule %zu: these jobs prefer these nodes, and others avoid them.\n"
		"RC_STEER_%zu_JOBS = %s\n",
		i + 1, i + 1, condor_condition(c, &steer->jobs, 0));
	if (steer->attribute)
		rc_put_format(c->out, "%s = (MY.%s =?= true)\n", nodes, steer->attribute);
	else
		put_condor_hosts(c, nodes, &steer->nodes, "MY.Machine");
}

static void put_rank(const struct compiler *c)
{
	size_t count = c->policy->steer_count;

	rc_put_format(
		c->out,
		"\n# Free slots first; then those that rules name for the job; then those that no rule\n"
		"# names for other jobs.  Any slot still matches, so jobs overflow.  The values are\n"
		"# 0 to %zu.\nRC_STEP = (220.0 / %zu)\n"
		"RC_FREE_SLOT = %zu * (MY.RemoteOwner =?= undefined)\nRC_PREFERRED = 2 * (",
		4 * count + 3, 4 * count + 3, 2 * count + 2);
	for (size_t i = 1; i <= count; i++)
		rc_put_format(c->out, "%s($(RC_STEER_%zu_NODES) && $(RC_STEER_%zu_JOBS))",
			      i > 1 ? " + \\\n    " : "", i, i);
	rc_put(c->out, ")\nRC_NOT_RESERVED = !(");
	for (size_t i = 1; i <= count; i++)
		rc_put_format(c->out, "%s$(RC_STEER_%zu_NODES) && !$(RC_STEER_%zu_JOBS)",
			      i > 1 ? " || \\\n    " : "", i, i);
	rc_put(c->out, ")\nRC_RANK = $(RC_FREE_SLOT) + $(RC_PREFERRED) + $(RC_NOT_RESERVED)\n");
}

static void put_tie_break(const struct compiler *c)
{
	rc_put(c->out,
	       "\n# The negotiator keeps a rank as a 32-bit float.  Steering takes its exponent, and leaves its\n"
	       "# digits to the site's own pre-job rank, mapped in order to between 2^-48 and 2^48.  So that\n"
	       "# rank breaks ties, and the job's Rank and the post-job rank follow as before.\n"
	       "if defined NEGOTIATOR_PRE_JOB_RANK\n");
	put_condor_setting(c, "NEGOTIATOR", "NEGOTIATOR_PRE_JOB_RANK", joint_rank);
	rc_put(c->out, "else\n  NEGOTIATOR_PRE_JOB_RANK = $(RC_RANK)\nendif\n");
}

/* A site's shorter times stay. */
static void put_prompt_cycles(const struct compiler *c)
{
	static const struct rc_item defaults[] = { { "NEGOTIATOR_INTERVAL", 60 },
						   { "NEGOTIATOR_MIN_INTERVAL", 5 },
						   { "NEGOTIATOR_CYCLE_DELAY", 20 } };

	rc_put(c->out,
	       "\n# Without these, a slot that a short job has left idles for up to a minute.\n"
	       "# Cost: the negotiator rests for only a second between cycles, and asks the collector as often.\n");
	for (size_t i = 0; i < RC_LENGTH(defaults); i++)
		put_condor_setting(c, "NEGOTIATOR", defaults[i].text,
				   rc_format(c->arena, "min({$(%s:%" PRId64 "), 1})",
					     defaults[i].text, defaults[i].number));
}

/* Not by MY.Memory: a startd evaluates this again after it has cut the slot, and would refuse. */
static void put_whole_node(const struct compiler *c)
{
	rc_put(c->out,
	       "\n# A job may still ask for all of a node's memory, which rounding up would put out of reach.\n");
	put_condor_setting(
		c, "STARTD", "CONSUMPTION_MEMORY",
		"min({$(CONSUMPTION_MEMORY), \\\n"
		"    TARGET.RequestMemory <= MY.TotalSlotMemory ? MY.TotalSlotMemory : undefined})");
}

void put_condor_steering(const struct compiler *c)
{
	for (size_t i = 0; i < c->policy->steer_count; i++)
		put_rule(c, i);
	put_rank(c);
	put_consumption_policy(c);
	for (size_t i = 0; i < RC_LENGTH(safeguards); i++) {
		rc_put_format(c->out, "\n# Without this, %s.\n# Cost: %s.\n", safeguards[i].without,
			      safeguards[i].cost);
		put_condor_setting(c, safeguards[i].daemon, safeguards[i].name,
				   safeguards[i].value);
	}
	rc_put(c->out,
	       "\n# The rest is added to the site's own settings once, however often this file is read.\n"
	       "if ! defined RC_STEERING_ADDED\n  RC_STEERING_ADDED = true\n");
	put_tie_break(c);
	put_prompt_cycles(c);
	put_whole_node(c);
	rc_put(c->out, "endif\n");
}
