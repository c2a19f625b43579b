/* job_submit.lua: the policy as a table, then the program that enforces any such table. */
#include <inttypes.h>

#include "rc-policy/emit.h"

extern const unsigned char job_submit_lua[]; /* the Makefile embeds job_submit.lua */

static const char preamble[] =
	"-- Site policy for Slurm, compiled by rc-policy.  Change the policy, not this file.\n"
	"-- Install it as job_submit.lua beside slurm.conf, with JobSubmitPlugins=lua.  A site that\n"
	"-- has such a file already ends it with dofile() of this one; its own functions run first.\n"
	"-- Slurm watches only job_submit.lua, so touch that after compiling this one again.\n"
	"--\n"
	"-- What Slurm cannot express:\n"
	"-- * Steering.  Give the preferred nodes a higher Weight, and their jobs --prefer.\n"
	"-- * A limit on what a job did not ask for.  Defaults are applied after this script, so set\n"
	"--   DefMemPerCPU and DefaultTime; without the first, a job gets all of a node's memory.\n"
	"-- * A check on the node.  A job whose share of a node is left to Slurm, as with --exclusive,\n"
	"--   --mem=0 or --ntasks alone, is in doubt unless one class takes it in every case.\n"
	"-- * Options that it hides from this script.  With AllowSpecResourcesUsage=yes, --core-spec\n"
	"--   takes a whole node unseen, as does any job in a partition with OverSubscribe=EXCLUSIVE.\n"
	"-- * An update as one step.  Slurm changes a job's nodes first, so an update that then fails\n"
	"--   can leave the old amounts on the nodes of another class.\n\n";

static void put_bounds(const struct compiler *c, const char *key, const struct bound *bounds)
{
	rc_put_format(c->out, "      %s = {", key);
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		if (bounds[r].text)
			rc_put_format(c->out, " %s = {%" PRId64 ", \"%s\"},", resources[r].name,
				      bounds[r].grains, bounds[r].text);
	rc_put(c->out, " },\n");
}

static void put_class(const struct compiler *c, const struct class *class)
{
	rc_put_format(c->out, "    {\n      name = \"%s\",\n", class->name);
	if (!class->everywhere) {
		rc_put(c->out, "      nodes = ");
		put_names(c->out, &class->nodes, "\n        ");
		rc_put(c->out, ",\n");
	}
	if (class->closed) {
		rc_put_format(c->out, "      groups = {},\n      shut = \"%s\",\n", class->closed);
	} else if (class->jobs.restricted) {
		rc_put(c->out, "      groups = ");
		put_names(c->out, &class->jobs.groups, "\n        ");
		rc_put_format(c->out, ",\n      shut = \"%s\",\n",
			      members_only(c->arena, &class->jobs));
	}
	put_bounds(c, "above", class->jobs.above);
	put_bounds(c, "max", class->jobs.max);
	rc_put(c->out, "    },\n");
}

static void put_policy(const struct compiler *c)
{
	const struct policy *policy = c->policy;

	rc_put_format(c->out, "local policy = {\n  doubt_passes = %s,\n  resources = {",
		      c->doubt_passes ? "true" : "false");
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		rc_put_format(c->out, " {\"%s\", \"%s\"},", resources[r].name, resources[r].unit);
	rc_put(c->out, " },\n  words = {no_class = \"" NO_CLASS "\",\n    over = \"" OVER_MAX
		       "\", not_above = \"" NOT_ABOVE "\"},\n  groups = {\n");
	for (size_t i = 0; i < policy->group_count; i++) {
		rc_put_format(c->out, "    [\"%s\"] = ", policy->groups[i].name);
		put_names(c->out, &policy->groups[i].users, "\n      ");
		rc_put(c->out, ",\n");
	}
	rc_put(c->out, "  },\n  classes = {\n");
	for (size_t i = 0; i < policy->class_count; i++)
		put_class(c, &policy->classes[i]);
	rc_put(c->out, "  },\n}\n\n");
}

void emit_slurm(const struct compiler *c)
{
	if (c->policy->steer_count)
		rc_lose(c->run, rc_whole_file(c->policy->file), "steer",
			"not carried over: a job_submit script cannot rank nodes "
			"(give the preferred nodes a higher Weight, and their jobs --prefer)");
	if (c->run->strict && c->run->lossy)
		return;
	rc_put(c->out, preamble);
	put_policy(c);
	rc_put(c->out, (const char *)job_submit_lua);
}
