/* job_submit.lua: the policy as a table, then the program that enforces any such table. */
#include <inttypes.h>

#include "rc-policy/emit.h"

extern const unsigned char job_submit_lua[]; /* the Makefile joins this folder's Lua files */

static const char preamble[] =
	"-- Site policy for Slurm, compiled by rc-policy.  Change the policy, not this file.\n"
	"-- Install it as job_submit.lua beside slurm.conf, with lua in JobSubmitPlugins.  Write it\n"
	"-- under another name and move it there, since an empty script stops slurmctld.  A site that\n"
	"-- has such a file already ends it with dofile() of this one; its own functions run first.\n"
	"-- Slurm watches only job_submit.lua, so touch that after compiling this one again.\n"
	"-- rc-policy(1) says what it does to a job, and what Slurm cannot express.\n\n";

static void put_bounds(const struct compiler *c, const char *key, const struct bound *bounds)
{
	rc_put_format(c->out, "      %s = {", key);
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		if (bounds[r].text)
			rc_put_format(c->out, " %s = {%" PRId64 ", \"%s\"},", resources[r].name,
				      bounds[r].grains, bounds[r].text);
	rc_put(c->out, " },\n");
}

static void put_filter(const struct compiler *c, const char *key, const struct filter *filter)
{
	if (!filter->others)
		return;
	rc_put_format(c->out, "      %s = {others = \"%s\", names = ", key, filter->others);
	put_names(c->out, &filter->names, "\n        ");
	rc_put(c->out, "},\n");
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
		rc_put_format(c->out, ",\n      shut = \"%s\",\n", why_shut(c->arena, class));
	}
	put_filter(c, "partitions", &class->partitions);
	put_filter(c, "accounts", &class->accounts);
	put_bounds(c, "above", class->jobs.above);
	put_bounds(c, "max", class->jobs.max);
	rc_put(c->out, "    },\n");
}

/* Unlike a policy's names, a record's may hold anything. */
static void put_string(struct rc_buf *out, const char *text)
{
	rc_put_char(out, '"');
	for (const char *c = text; *c; c++)
		if (is_unsafe((char[]){ *c, '\0' }))
			rc_put_format(out, "\\%03d", *c);
		else
			rc_put_char(out, *c);
	rc_put_char(out, '"');
}

static void put_key(struct rc_buf *out, const char *key)
{
	rc_put(out, "      [");
	put_string(out, key);
	rc_put(out, "] = ");
}

static void put_hardware(const struct compiler *c, const struct rc_nodes *group)
{
	struct hardware node = hardware_of(c->arena, c->site->view, group);

	rc_put(c->out, "      {names = ");
	put_string(c->out, rc_hosts_text(c->arena, &group->hosts));
	rc_put_format(c->out,
		      ", cpus = %" PRId64 ", threads = %" PRId64 ", unit = %" PRId64
		      ", gpus = %" PRId64,
		      node.cpus, node.threads, node.unit, node.gpus);
	if (node.spare_cpus)
		rc_put_format(c->out, ", spare_cpus = %" PRId64, node.spare_cpus);
	if (node.ram_bytes < RC_ENDLESS)
		rc_put_format(c->out, ", ram = %" PRId64, node.ram_bytes / RC_MIB);
	rc_put(c->out, ", offers = {");
	for (size_t i = 0; i < node.offers.len; i++) {
		rc_put(c->out, i ? ", " : "");
		put_string(c->out, node.offers.items[i].text);
	}
	rc_put(c->out, "}},\n");
}

static void put_rules(const struct compiler *c, const struct rc_partition *partition)
{
	struct rules rules = rules_in(c->site->view, partition);
	const struct rc_item all[] = {
		{ "ram_per_cpu", rules.memory.per_cpu_bytes / RC_MIB },
		{ "ram_per_node", rules.memory.per_node_bytes / RC_MIB },
		{ "ram_per_gpu", rules.memory.per_gpu_bytes / RC_MIB },
		{ "max_ram_per_cpu", rules.memory.max_per_cpu_bytes / RC_MIB },
		{ "max_ram_per_node", rules.memory.max_per_node_bytes / RC_MIB },
		{ "cpus_per_gpu", rules.memory.cpus_per_gpu },
	};

	rc_put_char(c->out, '{');
	for (size_t i = 0; i < RC_LENGTH(all); i++)
		if (all[i].number)
			rc_put_format(c->out, " %s = %" PRId64 ",", all[i].text, all[i].number);
	rc_put(c->out, rules.whole_nodes ? " whole = true },\n" : " },\n");
}

static void put_cluster(const struct compiler *c)
{
	const struct rc_cluster *cluster = &c->site->view->cluster;

	rc_put(c->out, "  cluster = {\n    nodes = {\n");
	rc_each (const struct rc_nodes, group, cluster->nodes)
		put_hardware(c, group);
	rc_put(c->out, "    },\n    rules = ");
	put_rules(c, &(struct rc_partition){ 0 });
	rc_put(c->out, "    partitions = {\n");
	rc_each (const struct rc_partition, partition, cluster->partitions) {
		put_key(c->out, partition->name);
		put_rules(c, partition);
	}
	rc_put(c->out, "    },\n    walls = {\n");
	for (size_t i = 0; i < c->site->walls.len; i++) {
		put_key(c->out, c->site->walls.items[i].text);
		rc_put_format(c->out, "%" PRId64 ",\n", c->site->walls.items[i].number);
	}
	rc_put(c->out, "    },\n  },\n");
}

static void put_groups(const struct compiler *c)
{
	rc_put(c->out, "  groups = {\n");
	for (size_t i = 0; i < c->policy->group_count; i++) {
		const struct user_group *group = &c->policy->groups[i];

		rc_put_format(c->out, "    [\"%s\"] = {", group->name);
		if (group->gid != RC_UNSET)
			rc_put_format(c->out, "gid = %" PRId64 ", ", group->gid);
		rc_put(c->out, "users = ");
		put_names(c->out, &group->users, "\n      ");
		rc_put(c->out, "},\n");
	}
	rc_put(c->out, "  },\n");
}

static const char words[] = "  words = {\n"
			    "    no_class = \"" NO_CLASS "\",\n"
			    "    over = \"" OVER_MAX "\",\n"
			    "    not_above = \"" NOT_ABOVE "\",\n"
			    "    elsewhere = \"" ELSEWHERE "\",\n"
			    "    too_few = \"" TOO_FEW "\",\n"
			    "    unsuited = \"" UNSUITED "\",\n"
			    "    doubt = \"" DOUBT "\",\n"
			    "    advice = \"" ADVICE "\",\n"
			    "    fitted = \"" FITTED "\",\n"
			    "  },\n";

static void put_policy(const struct compiler *c)
{
	const struct policy *policy = c->policy;

	rc_put_format(c->out, "local policy = {\n  doubt_passes = %s,\n  resources = {",
		      c->doubt_passes ? "true" : "false");
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		rc_put_format(c->out, " {\"%s\", \"%s\"},", resources[r].name, resources[r].unit);
	rc_put_format(c->out, " },\n%s", words);
	if (c->site)
		put_cluster(c);
	put_groups(c);
	rc_put(c->out, "  classes = {\n");
	for (size_t i = 0; i < policy->class_count; i++)
		put_class(c, &policy->classes[i]);
	rc_put(c->out, "  },\n}\n\n");
}

/* Before 26.05, Slurm shows the script neither --core-spec nor --thread-spec. */
static bool hides_whole_nodes(const struct rc_config *config)
{
	return config->jobs_specialize &&
	       (!config->version || strcmp(config->version, "26.05") < 0);
}

void emit_slurm(const struct compiler *c)
{
	if (c->site && c->policy->class_count && hides_whole_nodes(c->site->view->config))
		rc_lose(c->run, rc_whole_file(c->policy->file), "classes",
			"a job can get whole nodes with --core-spec or --thread-spec, which Slurm "
			"does not show the script before 26.05 (set AllowSpecResourcesUsage=no)");
	if (!c->site && (has_limit(c->policy, RAM) || has_limit(c->policy, RAM_PER_CPU)))
		rc_warn(c->run, rc_whole_file(c->policy->file), "classes",
			"a job that states no memory gets Slurm's default, whatever the limit "
			"(give --cluster a record of the nodes)");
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
