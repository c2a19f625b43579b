/* The HTCondor configuration: its frame, and the macros that limits and steering share. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-policy/emit.h"

static const char preamble[] =
	"# Site policy for HTCondor, compiled by rc-policy.  Change the policy, not this file.\n"
	"# Install it on every machine of the pool, to be read after the site's own settings:\n"
	"# for instance as /etc/condor/config.d/99-rc-policy.conf.  Write it outside that folder and\n"
	"# move it in, since HTCondor would read a half-written file.  Then see that it is in force:\n"
	"#   condor_status -long | rc-policy --check --slots=- POLICY\n";

#define OF_VM(attribute, least)                                                                    \
	"\\\n    $(RC_JOB)JobUniverse =?= 13 ? $(RC_JOB)" attribute " : " least

/*
 * A startd cuts a slot by _condor_RequestX in place of RequestX if the job has one, and any user
 * may write it.  A virtual machine gets its own size, whatever its slot's.  max() passes over what
 * is undefined, so an amount that only a slot can work out is the least at submission.
 */
static const struct {
	const char *macro, *value;
	int64_t unit; /* in bytes or seconds */
} amounts[RESOURCE_COUNT] = {
	[VCPUS] = { "RC_VCPUS",
		    "max({$(RC_JOB)RequestCpus, $(RC_JOB)_condor_RequestCpus, " OF_VM("JobVM_VCPUS",
										      "1") "})",
		    1 },
	[RAM] = { "RC_RAM_MIB",
		  "max({$(RC_JOB)RequestMemory, $(RC_JOB)_condor_RequestMemory, " OF_VM(
			  "JobVMMemory", "0") "})",
		  RC_MIB },
	[GPUS] = { "RC_GPUS", "max({$(RC_JOB)RequestGPUs, $(RC_JOB)_condor_RequestGPUs, 0})", 1 },
	[DISK] = { "RC_DISK_KIB", "max({$(RC_JOB)RequestDisk, $(RC_JOB)_condor_RequestDisk, 0})",
		   RC_KIB },
	[TIME] = { "RC_TIME_SECONDS", "($(RC_JOB)AllowedExecuteDuration ?: 0)", 1 },
	[NODES] = { "RC_NODES", "($(RC_JOB)MaxHosts ?: 1)", 1 },
	[RAM_PER_CPU] = { "RC_RAM_MIB_PER_CPU", "(1.0 * $(RC_RAM_MIB) / $(RC_VCPUS))", RC_MIB },
};

int64_t condor_units(enum resource r, int64_t grains)
{
	return grains * (resources[r].grain / amounts[r].unit);
}

const char *condor_amount(const struct compiler *c, enum resource r)
{
	return rc_format(c->arena, "$(%s)", amounts[r].macro);
}

const char *condor_macro(const struct compiler *c, const char *kind, size_t index, const char *name)
{
	char *macro = rc_format(c->arena, "RC_%s_%zu_%.32s", kind, index + 1, name);

	for (char *odd = macro; *(odd += strspn(odd, RC_LETTERS RC_DIGITS "_"));)
		*odd = '_';
	return macro;
}

const char *condor_membership(const struct compiler *c, const struct selector *jobs)
{
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < jobs->groups.len; i++) {
		const struct rc_item *group = &jobs->groups.items[i];

		rc_put_format(&text, "%s$(%s)", i ? " || " : "",
			      condor_macro(c, "GROUP", (size_t)group->number, group->text));
	}
	return text.len ? rc_format(c->arena, "(%s)", rc_buf_keep(c->arena, &text)) : "false";
}

const char *condor_condition(const struct compiler *c, const struct selector *jobs,
			     unsigned skipped)
{
	static const char and[] = " && \\\n    ";
	struct rc_buf text = { 0 };

	if (jobs->restricted)
		rc_put(&text, condor_membership(c, jobs));
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		if (skipped & ONLY(r))
			continue;
		if (jobs->above[r].text)
			rc_put_format(&text, "%s%s > %" PRId64, text.len ? and : "",
				      condor_amount(c, r), condor_units(r, jobs->above[r].grains));
		if (jobs->max[r].text)
			rc_put_format(&text, "%s%s <= %" PRId64, text.len ? and : "",
				      condor_amount(c, r), condor_units(r, jobs->max[r].grains));
	}
	return text.len ? rc_format(c->arena, "((%s) =?= true)", rc_buf_keep(c->arena, &text))
			: "true";
}

/* As one regular expression, in which only a pattern's dots need an escape. */
static void put_patterns(const struct compiler *c, const struct rc_list *patterns)
{
	rc_put(c->out, "\"\\A(");
	for (size_t i = 0; i < patterns->len; i++) {
		rc_put(c->out, i ? "|" : "");
		for (const char *at = patterns->items[i].text; *at; at++)
			rc_put(c->out, *at == '*'   ? ".*"
				       : *at == '?' ? "."
				       : *at == '.' ? "[.]"
						    : (char[]){ *at, '\0' });
	}
	rc_put(c->out, ")\\z\"");
}

void put_condor_hosts(const struct compiler *c, const char *macro, const struct rc_list *nodes,
		      const char *machine)
{
	const char *names[] = { rc_format(c->arena, "split(%s, \".\")[0]", machine), machine };
	struct rc_list plain = { 0 }, patterns = { 0 };
	bool dotted = false;

	for (size_t i = 0; i < nodes->len; i++) {
		const char *node = nodes->items[i].text;

		dotted |= strchr(node, '.') != NULL;
		rc_list_add(c->arena, is_pattern(node) ? &patterns : &plain, node, 0);
	}
	rc_put_format(c->out, "%s = (", macro);
	for (int full = dotted; full >= 0; full--) {
		if (patterns.len) {
			rc_put(c->out, "regexp(");
			put_patterns(c, &patterns);
			rc_put_format(c->out, ", %s, \"i\") || ", names[full]);
		}
		rc_put_format(c->out, "member(%s, ", names[full]);
		put_names(c->out, &plain, " \\\n    ");
		rc_put(c->out, full ? ") || \\\n    " : "))\n");
	}
}

/* A site's time loses a millisecond: 100 minutes, kept as hours, come back as 6000.000000000001. */
static void put_amounts(const struct compiler *c)
{
	rc_put(c->out,
	       "\n# The job is TARGET, but a schedd's transforms know no such thing.\n"
	       "RC_JOB = TARGET.\nSCHEDD.RC_JOB = $(RC_NOTHING)\n"
	       "\n# What a job asks of one slot.  A startd would also heed _condor_Request*.\n");
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		if (r == TIME && c->time.name[0])
			rc_put_format(c->out, "%s = (%" PRId64 " * ($(RC_JOB)%s ?: 0) - 0.001)\n",
				      amounts[r].macro, c->time.unit_seconds,
				      rc_after(c->time.name, "MY."));
		else
			rc_put_format(c->out, "%s = %s\n", amounts[r].macro, amounts[r].value);
}

static void put_map_settings(const struct compiler *c)
{
	static const char *const daemons[] = { "NEGOTIATOR", "SCHEDD", "STARTD" };

	rc_put_format(
		c->out,
		"# The file comes from rc-policy --emit=map.  Each of these daemons needs it:\n"
		"# where it is missing, members are refused or stay idle.\n"
		"CLASSAD_USER_MAPFILE_RcPolicy = %s\nif ! defined RC_MAP_ADDED\n"
		"  RC_MAP_ADDED = true\n",
		c->map_file);
	for (size_t i = 0; i < RC_LENGTH(daemons); i++)
		extend_condor_list(c, daemons[i],
				   rc_format(c->arena, "%s_CLASSAD_USER_MAP_NAMES", daemons[i]),
				   "RcPolicy");
	rc_put(c->out, "endif\n");
}

static void put_groups(const struct compiler *c)
{
	rc_put(c->out, "\n# Groups rest on Owner, which the schedd sets and lets nobody edit.\n");
	if (c->map_file)
		put_map_settings(c);
	for (size_t i = 0; i < c->policy->group_count; i++) {
		const struct user_group *group = &c->policy->groups[i];

		rc_put_format(c->out, "%s = ", condor_macro(c, "GROUP", i, group->name));
		if (c->map_file) {
			rc_put_format(c->out,
				      "stringListMember(\"%s\", "
				      "userMap(\"RcPolicy\", $(RC_JOB)Owner) ?: \"\", \",\")\n",
				      group->name);
			continue;
		}
		rc_put(c->out, "identicalMember($(RC_JOB)Owner, ");
		put_names(c->out, &group->users, " \\\n    ");
		rc_put(c->out, ")\n");
	}
}

static void put_rules(const struct compiler *c)
{
	if (c->policy->group_count)
		put_groups(c);
	if (c->policy->class_count)
		put_condor_limits(c);
	if (c->policy->steer_count)
		put_condor_steering(c);
}

/* An FNV-1a hash of the rules.  No option changes it, except that a map file hides the members. */
const char *condor_stamp(const struct compiler *c, bool has_map_file)
{
	struct rc_buf text = { 0 };
	uint64_t hash = UINT64_C(0xCBF29CE484222325);

	put_rules(&(struct compiler){ c->run, &text, c->arena, c->policy,
				      .map_file = has_map_file ? "/" : NULL });
	for (size_t i = 0; i < text.len; i++)
		hash = (hash ^ (unsigned char)text.data[i]) * UINT64_C(0x100000001B3);
	rc_buf_free(&text);
	return rc_format(c->arena, STAMP "%016" PRIx64, hash);
}

void put_condor_setting(const struct compiler *c, const char *daemon, const char *name,
			const char *value)
{
	rc_put_format(c->out, "  %s = %s\n  if defined %s.%s\n    %s.%s = %s\n  endif\n", name,
		      value, daemon, name, daemon, name, value);
}

void extend_condor_list(const struct compiler *c, const char *daemon, const char *name,
			const char *items)
{
	put_condor_setting(c, daemon, name, rc_format(c->arena, "$(%s) %s", name, items));
}

static void put_slot_starts(const struct compiler *c)
{
	enum { SLOT_TYPES = 64 }; /* the language has no loop; MAX_SLOT_TYPES is 10 by default */

	rc_put_format(
		c->out,
		"\n# A slot type's START takes the place of START, and refers to it as it finally is.  So the\n"
		"# policy holds where a later file sets START, as Debian's condor_config.local may.\n"
		"# The text in quotes shows which policy a slot runs.\n"
		"RC_IN_FORCE = %sisString(\"%s\")\n"
		"if ! defined RC_START_ADDED\n  RC_START_ADDED = true\n",
		c->policy->class_count ? "$(RC_START) && " : "", condor_stamp(c, c->map_file));
	for (int type = 0; type <= SLOT_TYPES; type++) {
		const char *name = rc_format(c->arena, "SLOT_TYPE_%d_START", type);

		put_condor_setting(
			c, "STARTD", name,
			rc_format(c->arena, "($(%s:$(START:true))) && $(RC_IN_FORCE)", name));
	}
	rc_put(c->out, "endif\n");
}

void emit_condor(const struct compiler *c)
{
	if (c->map_file && !fits_a_map(c))
		return;
	lose_condor_filters(c);
	if (c->run->strict && c->run->lossy)
		return;
	rc_put(c->out, preamble);
	put_condor_time_step(c);
	if (!c->policy->class_count && !c->policy->steer_count) {
		rc_put(c->out, "\n# The policy has neither classes nor steering.\n");
		return;
	}
	put_amounts(c);
	put_rules(c);
	put_slot_starts(c);
}
