/* Classes for HTCondor: START enforces them, and a submit requirement explains them. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-policy/emit.h"

static const char *macro(const struct compiler *c, const char *kind, size_t class)
{
	return condor_macro(c, kind, class, c->policy->classes[class].name);
}

/* One arm of a chain of conditionals. */
static void put_objection(const struct compiler *c, enum resource r, const struct bound *bound,
			  bool is_max)
{
	const char *amount = condor_amount(c, r);

	if (bound->text)
		rc_put_format(c->out,
			      "%s %s %" PRId64 " ? strcat(\"%s \", ceiling(%s / %" PRId64
			      ".0), \"%s%s%s\") : \\\n    ",
			      amount, is_max ? ">" : "<=", condor_units(r, bound->grains),
			      resources[r].name, amount, condor_units(r, 1), resources[r].unit,
			      is_max ? OVER_MAX : NOT_ABOVE, bound->text);
}

static void put_objections(const struct compiler *c, const struct selector *jobs)
{
	if (jobs->restricted)
		rc_put_format(c->out, "%s =!= true ? \"%s\" : \\\n    ", condor_membership(c, jobs),
			      only_for(c->arena, "", &jobs->groups));
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		if (jobs->max[r].text || jobs->above[r].text)
			rc_put_format(c->out,
				      "!isReal(%s * 1.0) ? \"%s is not a number\" : \\\n    ",
				      condor_amount(c, r), resources[r].name);
		put_objection(c, r, &jobs->max[r], true);
		put_objection(c, r, &jobs->above[r], false);
	}
}

static const char *has_account(const struct compiler *c, const struct class *class)
{
	struct rc_buf text = { 0 };

	rc_put(&text, "(member($(RC_JOB)AcctGroup, ");
	put_names(&text, &class->accounts.names, " \\\n    ");
	rc_put(&text, ") =?= true)");
	return rc_buf_keep(c->arena, &text);
}

/* Whether the class takes the job, but for a set of resources. */
static const char *takes(const struct compiler *c, const struct class *class, unsigned skipped)
{
	const char *condition = condor_condition(c, &class->jobs, skipped);

	if (class->closed)
		return "false";
	if (class->jobs.max[TIME].text && !(skipped & ONLY(TIME)))
		condition = rc_format(c->arena, "(%s && (%s > 0) =?= true)", condition,
				      condor_amount(c, TIME));
	return class->accounts.others
		       ? rc_format(c->arena, "(%s && %s)", condition, has_account(c, class))
		       : condition;
}

void lose_condor_filters(const struct compiler *c)
{
	struct rc_place place = rc_whole_file(c->policy->file);

	for (size_t i = 0; i < c->policy->class_count; i++) {
		const struct class *class = &c->policy->classes[i];

		if (class->partitions.others)
			rc_lose(c->run, place, rc_format(c->arena, "classes[%zu].partitions", i),
				"not carried over: HTCondor has no partitions, so this condition is ignored (list the class's nodes instead)");
		if (class->accounts.others)
			rc_lose(c->run, place, rc_format(c->arena, "classes[%zu].accounts", i),
				"HTCondor's account is the accounting_group, which any user can name unless the site checks it (use groups instead)");
	}
}

/* A machine looks itself up as it reads the file, so that no slot's ad holds a list of nodes. */
static void put_class(const struct compiler *c, size_t i)
{
	const struct class *class = &c->policy->classes[i];

	rc_put_format(c->out, "\n# Class \"%s\": its nodes, its jobs, and what others are told.\n",
		      class->name);
	if (class->everywhere) {
		rc_put_format(c->out, "%s = true\n", macro(c, "NODES", i));
	} else {
		const char *here = macro(c, "HERE", i), *listed = macro(c, "LISTED", i);

		put_condor_hosts(c, listed, &class->nodes, "\"$(FULL_HOSTNAME)\"");
		rc_put_format(c->out, "%s = $(%s) ? 1 : 0\n%s = ($INT(%s) == 1)\n", here, listed,
			      macro(c, "NODES", i), here);
	}
	rc_put_format(c->out, "%s = %s\n%s = (", macro(c, "TAKES", i), takes(c, class, 0),
		      macro(c, "WHY", i));
	if (!class->closed && class->accounts.others)
		rc_put_format(c->out, "!%s ? \"%s\" : \\\n    ", has_account(c, class),
			      class->accounts.others);
	if (!class->closed)
		put_objections(c, &class->jobs);
	rc_put_format(c->out, "\"%s\")\n", class->closed ? class->closed : "");
}

/* The disjunction over all classes of one of their macros, or of two together. */
static void put_any(const struct compiler *c, const char *name, const char *kind, const char *also)
{
	rc_put_format(c->out, "%s = (", name);
	for (size_t i = 0; i < c->policy->class_count; i++) {
		rc_put_format(c->out, "%s$(%s)", i ? " || \\\n    " : "", macro(c, kind, i));
		if (also)
			rc_put_format(c->out, " && $(%s)", macro(c, also, i));
	}
	rc_put(c->out, ")\n");
}

static void put_start(const struct compiler *c)
{
	rc_put(c->out,
	       "\n# START enforces the classes, since condor_qedit and expressions get round any check\n"
	       "# at submission.  A node in no class is left alone.  Without a job the answer is\n"
	       "# undefined, not false, which would put some slots into the Owner state.\n");
	put_any(c, "RC_IN_A_CLASS", "NODES", NULL);
	put_any(c, "RC_TAKEN_HERE", "NODES", "TAKES");
	rc_put(c->out, "RC_START = (!$(RC_IN_A_CLASS) || \\\n"
		       "    (isUndefined(TARGET.Owner) ? undefined : $(RC_TAKEN_HERE)))\n");
}

/* Memory that only a slot can work out counts as 0 at submission, yet may be above a bound. */
static void put_open_memory(const struct compiler *c)
{
	for (size_t i = 0; i < c->policy->class_count; i++) {
		const struct class *class = &c->policy->classes[i];

		if (class->jobs.above[RAM].text || class->jobs.above[RAM_PER_CPU].text)
			rc_put_format(c->out,
				      " || \\\n    isUndefined($(RC_JOB)RequestMemory) && %s",
				      takes(c, class, ONLY(RAM) | ONLY(RAM_PER_CPU)));
	}
}

static void put_submit_requirement(const struct compiler *c)
{
	rc_put(c->out,
	       "\n# The schedd refuses, with the reason, a job that no node would start.  The\n"
	       "# scheduler, grid and local universes use no node.\n");
	put_any(c, "RC_TAKEN", "TAKES", NULL);
	rc_put(c->out, "SUBMIT_REQUIREMENT_RcPolicy = $(RC_TAKEN) || "
		       "identicalMember($(RC_JOB)JobUniverse, {7, 9, 12})");
	put_open_memory(c);
	rc_put(c->out, "\nSUBMIT_REQUIREMENT_RcPolicy_REASON = strcat(\"" NO_CLASS "\"");
	for (size_t i = 0; i < c->policy->class_count; i++)
		rc_put_format(c->out, ", \\\n    \"%s%s: \", $(%s)", i ? "; " : "",
			      c->policy->classes[i].name, macro(c, "WHY", i));
	rc_put(c->out, ")\n");
}

static const char *time_attribute(const struct compiler *c)
{
	return c->time.name[0] ? rc_after(c->time.name, "MY.") : "AllowedExecuteDuration";
}

/* As an expression, in the unit of that attribute. */
static const char *time_value(const struct compiler *c, int64_t grains)
{
	const char *seconds = rc_format(c->arena, "%" PRId64, condor_units(TIME, grains));

	return c->time.name[0] && c->time.unit_seconds > 1
		       ? rc_format(c->arena, "%s / %" PRId64 ".0", seconds, c->time.unit_seconds)
		       : seconds;
}

void put_condor_time_step(const struct compiler *c)
{
	int64_t shortest = INT64_MAX;

	for (size_t i = 0; i < c->policy->class_count; i++)
		if (c->policy->classes[i].jobs.max[TIME].grains)
			shortest = rc_min(shortest, c->policy->classes[i].jobs.max[TIME].grains);
	if (shortest < INT64_MAX)
		rc_put_format(
			c->out,
			"#\n# A class with a time limit starts no job that states no time, and the schedd gives a time\n"
			"# only to new jobs.  Give one to those already queued.  This is the shortest limit:\n"
			"#   condor_qedit -constraint 'isUndefined(%s) && JobUniverse == 5' %s '%s'\n",
			time_attribute(c), time_attribute(c), time_value(c, shortest));
}

/* "condition ? time : " for each class that has a time to give, and after each the separator. */
static void put_times(const struct compiler *c, unsigned skipped, const char *separator)
{
	for (size_t i = 0; i < c->policy->class_count; i++) {
		const struct class *class = &c->policy->classes[i];

		if (class->jobs.max[TIME].grains && !class->jobs.above[TIME].text)
			rc_put_format(c->out, "%s ? %s : %s\\\n    ", takes(c, class, skipped),
				      time_value(c, class->jobs.max[TIME].grains), separator);
	}
}

static void put_default_time(const struct compiler *c)
{
	const char *name = time_attribute(c);

	rc_put_format(
		c->out,
		"\n# A job that states no time has no end.  If no class takes it so, it gets the time of the first\n"
		"# that then does.  If only a slot can work out its memory, it gets the shortest time of those\n"
		"# that may.  The slots publish this rule, for rc-rank --check.\n"
		"RcTimeAttribute = \"%s\"\n"
		"RcDefaultTime = (($(RC_TIME_SECONDS) <= 0 && !($(SUBMIT_REQUIREMENT_RcPolicy))) =!= true ? undefined : \\\n    ",
		name);
	rc_put(c->out, "isUndefined($(RC_JOB)RequestMemory) ? min({");
	put_times(c, ONLY(TIME) | ONLY(RAM) | ONLY(RAM_PER_CPU), "undefined, ");
	rc_put(c->out, "undefined}) : \\\n    ");
	put_times(c, ONLY(TIME), "");
	rc_put_format(c->out,
		      "undefined)\nJOB_TRANSFORM_RcPolicy @=end\n"
		      "  EVALMACRO RcNeedsTime !isUndefined($(RcDefaultTime))\n"
		      "  if $(RcNeedsTime)\n    EVALSET %s $(RcDefaultTime)\n  endif\n@end\n",
		      name);
}

/* Under a consumption policy, START sees the request after its rounding, not before. */
static void put_rounding(const struct compiler *c, enum resource r, const char *setting,
			 const char *request)
{
	struct rc_list seen = { 0 };
	struct rc_buf caps = { 0 };

	for (size_t i = 0; i < 2 * c->policy->class_count; i++) {
		const struct selector *jobs = &c->policy->classes[i / 2].jobs;
		const struct bound *bound = i % 2 ? &jobs->max[r] : &jobs->above[r];
		const char *units =
			rc_format(c->arena, "%" PRId64 "%s", condor_units(r, bound->grains),
				  r == RAM_PER_CPU ? " * $(RC_VCPUS)" : "");

		if (!bound->grains || rc_list_find(&seen, units))
			continue;
		rc_list_add(c->arena, &seen, units, 0);
		rc_put_format(&caps, ", \\\n    TARGET.%s <= %s ? %s : undefined", request, units,
			      units);
	}
	if (seen.len)
		put_condor_setting(c, "STARTD", setting,
				   rc_format(c->arena, "min({$(%s)%s})", setting,
					     rc_buf_keep(c->arena, &caps)));
}

void put_condor_limits(const struct compiler *c)
{
	for (size_t i = 0; i < c->policy->class_count; i++)
		put_class(c, i);
	put_start(c);
	put_submit_requirement(c);
	if (has_limit(c->policy, TIME))
		put_default_time(c);
	rc_put(c->out,
	       "\n# Added to the site's own settings once, however often this file is read.  Where a\n"
	       "# consumption policy rounds requests up, it no longer rounds them across a bound.\n"
	       "if ! defined RC_LIMITS_ADDED\n"
	       "  RC_LIMITS_ADDED = true\n");
	extend_condor_list(c, "SCHEDD", "SUBMIT_REQUIREMENT_NAMES", "RcPolicy");
	if (has_limit(c->policy, TIME)) {
		extend_condor_list(c, "SCHEDD", "JOB_TRANSFORM_NAMES", "RcPolicy");
		extend_condor_list(c, "STARTD", "SYSTEM_STARTD_ATTRS",
				   "RcTimeAttribute RcDefaultTime");
	}
	put_rounding(c, VCPUS, "CONSUMPTION_CPUS", "RequestCpus");
	put_rounding(c, RAM, "CONSUMPTION_MEMORY", "RequestMemory");
	put_rounding(c, RAM_PER_CPU, "CONSUMPTION_MEMORY", "RequestMemory");
	put_rounding(c, DISK, "CONSUMPTION_DISK", "RequestDisk");
	rc_put(c->out, "endif\n");
}
