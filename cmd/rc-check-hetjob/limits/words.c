/* How a broken limit is told: both amounts, where the job's comes from, and the setting. */
#include "core/text.h"
#include "rc-check-hetjob/limits/breach.h"

/* As sacctmgr takes them. */
static const struct {
	const char *scope, *tres, *jobs, *submitted, *time;
} kinds[RC_LIMIT_KINDS] = {
	[RC_GROUP] = { "in all", "GrpTRES", "GrpJobs", "GrpSubmitJobs" },
	[RC_EACH_USER] = { "per user", "MaxTRESPerUser", "MaxJobsPerUser", "MaxSubmitJobsPerUser" },
	[RC_EACH_ACCOUNT] = { "per account", "MaxTRESPerAccount", "MaxJobsPerAccount",
			      "MaxSubmitJobsPerAccount" },
	[RC_EACH_JOB] = { "per job", "MaxTRESPerJob", .time = "MaxWall" },
	[RC_EACH_NODE] = { "per node", "MaxTRESPerNode" },
	[RC_LEAST] = { "per job", "MinTRESPerJob" },
	[RC_JOB_MINUTES] = { "per job", "MaxTRESMinsPerJob" },
	[RC_BUDGET] = { "in all", "GrpTRESMins", .time = "GrpWall" },
	[RC_GROUP_RUNNING] = { "running at once", "GrpTRESRunMins" },
	[RC_USER_RUNNING] = { "running at once per user", "MaxTRESRunMinsPerUser" },
	[RC_ACCOUNT_RUNNING] = { "running at once per account", "MaxTRESRunMinsPerAccount" },
};

const char *setting_name(const struct limit *limit)
{
	const char *name = is_on(limit, "jobs")        ? kinds[limit->kind].jobs
			   : is_on(limit, "submitted") ? kinds[limit->kind].submitted
			   : is_on(limit, "time")      ? kinds[limit->kind].time
						       : NULL;

	if (name && !limit->qos && limit->kind == RC_EACH_USER)
		return is_on(limit, "jobs") ? "MaxJobs" : "MaxSubmitJobs";
	return name ? name : kinds[limit->kind].tres;
}

const char *owner_text(const struct job *job, const struct limit *limit)
{
	const struct rc_association *a = limit->association;

	if (limit->qos)
		return rc_format(job->arena, "QOS %.40s", limit->qos->name);
	return rc_format(job->arena, "%s %.40s", a->user ? "user" : "account",
			 a->user ? a->user : a->account);
}

static const char *minutes_of_tres(struct rc_arena *arena, const char *name, int64_t amount)
{
	static const char *const nouns[] = { "CPU", "node", "MiB", "billing" };
	int noun = rc_choice("cpu|node|mem|billing", name);

	if (amount >= ENDLESS_MINUTES)
		return "unlimited time";
	if (noun < 0)
		return rc_format(arena, "%" PRId64 " minutes of %.40s", amount, name);
	return rc_format(arena, "%" PRId64 " %s-minutes",
			 strcmp(name, "mem") == 0 ? amount / RC_MIB : amount, nouns[noun]);
}

static const char *amount_text(struct rc_arena *arena, const struct limit *limit, int64_t amount)
{
	static const char *const nouns[] = { "CPUs", "nodes", "running jobs", "submitted jobs" };
	int noun = rc_choice("cpu|node|jobs|submitted", limit->name);
	const char *gres = rc_after(limit->name, "gres/");

	if (is_on(limit, "time"))
		return minutes_text(arena, amount / RC_MINUTE);
	if (limit->kind >= RC_JOB_MINUTES)
		return minutes_of_tres(arena, limit->name, amount);
	if (is_on(limit, "mem"))
		return rc_format(arena, "%s of memory", size_text(arena, amount));
	return count_text(arena, amount,
			  noun >= 0 ? nouns[noun] : gres_label(arena, gres ? gres : limit->name));
}

/* What the user did not write, but is behind the amount; or NULL. */
static const char *cause_of(const struct excess *excess)
{
	const struct limit *limit = excess->limit;
	const struct variant *v = excess->charge->v;
	const struct component *c = excess->charge->c;

	if (excess->occasion == AS_ONE_JOB)
		return "with DenyOnLimit, components count as one job";
	if (excess->components > 1)
		return NULL;
	if (is_on(limit, "submitted"))
		return c->array_tasks ? "one for each task of the array" : NULL;
	if ((is_on(limit, "time") || limit->kind >= RC_JOB_MINUTES) && c->time.cause)
		return c->time.cause;
	if (is_on(limit, "mem") && v->memory_by_gpu && excess->occasion < ANY_START)
		return rc_has(&c->request, RC_RAM_PER_GPU)
			       ? NULL
			       : "by default, before DefMemPerGPU is applied";
	if (is_on(limit, "mem"))
		return v->memory_cause;
	if (v->whole_nodes && excess->occasion >= ANY_START && is_on_tres(limit) &&
	    !is_on(limit, "node") && !rc_after(limit->name, "license/"))
		return "on whole nodes";
	if (is_on(limit, "billing"))
		return v->partition->billing.len ? "under TRESBillingWeights" : "one for each CPU";
	return is_on(limit, "cpu") && excess->occasion != SUBMISSION ? v->cpus_cause : NULL;
}

static const char *adjustment(const struct limit *limit)
{
	if (limit->qos)
		return is_on_tres(limit) && rc_listed(limit->qos->flags, "Relative") ? ", Relative"
										     : "";
	if (limit->lacks_factor)
		return ", unless the QOS has a LimitFactor: add the output of sacctmgr -P show qos format=Name,LimitFactor";
	return limit->amount != amount_in(limit->association->limits.of[limit->kind], limit->name)
		       ? " times the QOS's LimitFactor"
		       : "";
}

const char *excess_text(const struct job *job, const struct excess *excess)
{
	struct rc_arena *arena = job->arena;
	const struct limit *limit = excess->limit;
	const char *verb = excess->occasion == START && is_on_tres(limit) ? "would be given"
			   : excess->components > 1                       ? "need"
			   : limit->kind == RC_LEAST                      ? "asks for"
									  : "needs";
	const char *allowed = amount_text(arena, limit, limit->amount);

	if (excess->exhausted)
		allowed = rc_format(
			arena, "has %s left of %s",
			amount_text(arena, limit, rc_max(0, limit->amount - limit->spent)),
			allowed);
	else if (!limit->qos && limit->association->user && limit->kind == RC_EACH_USER)
		allowed = rc_format(arena, "may have %s", allowed);
	else
		allowed = rc_format(arena, "%s %s %s",
				    limit->kind == RC_LEAST ? "requires at least" : "allows",
				    allowed, kinds[limit->kind].scope);
	return rc_format(arena, "%s %s%s, and %s %s (%s%s)", verb,
			 amount_text(arena, limit, excess->amount), aside(job, cause_of(excess)),
			 owner_text(job, limit), allowed, setting_name(limit), adjustment(limit));
}
