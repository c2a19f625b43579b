/* A job's clauses and amounts. */
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"

static const struct amount usual[] = {
	{ "RequestCpus", "request_cpus", "Cpus", "", "", 1 },
	{ "RequestMemory", "request_memory", "Memory", " MiB", "M", 1, 128 },
	{ "RequestDisk", "request_disk", "Disk", " KiB", "K", 1, 1024 },
	{ "RequestGPUs", "request_gpus", "GPUs", "", "", 1 },
	{ "GPUsMinCapability", "gpus_minimum_capability", NULL, "", "", 10 },
	{ "GPUsMinMemory", "gpus_minimum_memory", NULL, " MiB", "M", 1 },
	{ "AllowedExecuteDuration", "allowed_execute_duration", NULL, "", "", 1 },
};

size_t condition_of(size_t clause)
{
	return (size_t)rc_min(FIRST_CLAUSE + (int64_t)clause, CONDITION_COUNT - 1);
}

void add_clauses(struct rc_arena *arena, struct job *job, const struct node *node)
{
	node = rc_without_parentheses(node);
	if (node->kind == AND) {
		add_clauses(arena, job, node->kids[0]);
		add_clauses(arena, job, node->kids[1]);
		return;
	}
	job->clauses = rc_grow(arena, job->clauses, job->count, sizeof(struct node *));
	job->clauses[job->count++] = node;
}

/* condor_submit puts the user's line first, in parentheses; without one, its own clause on Arch. */
static size_t count_own(struct check *check, const struct node *requirements)
{
	const struct node *first = requirements;
	struct job own = { 0 };

	while (first->kind == AND)
		first = first->kids[0];
	if (first->kind != PARENTHESES)
		return 0;
	add_clauses(&check->run->arena, &own, first);

	const char *text = clause_text(check, own.clauses[0]);
	return own.count == 1 && (rc_after(text, "TARGET.Arch == ") ||
				  strcmp(text, "TARGET.Disk >= RequestDisk") == 0)
		       ? 0
		       : own.count;
}

static void mark(struct check *check, const struct amount *amount, conditions as)
{
	name_of(check, amount->attribute)->asks = as;
	if (!amount->resource)
		return;
	name_of(check, amount->resource)->offers = as;
	name_of(check, rc_format(&check->run->arena, "Available%s", amount->resource))->offers = as;
}

static void add_amount(struct check *check, struct job *job, struct amount amount)
{
	if (job->amount_count == MAX_AMOUNTS || name_of(check, amount.attribute)->asks)
		return;
	mark(check, &amount, ONLY(job->amount_count));
	job->amounts[job->amount_count++] = amount;
}

/* For "request_fpgas = 1", condor_submit writes TARGET.fpgas >= Requestfpgas. */
static void add_custom_amount(struct check *check, struct job *job, const struct node *clause)
{
	if (clause->kind != AT_LEAST || clause->kids[0]->kind != SELECT ||
	    clause->kids[1]->kind != NAME)
		return;

	const char *attribute = clause->kids[1]->name;
	const char *resource = rc_after_any_case(attribute, "Request");
	if (resource && strcasecmp(resource, clause->kids[0]->name) == 0)
		add_amount(check, job,
			   (struct amount){ attribute,
					    rc_format(&check->run->arena, "request_%s", resource),
					    resource, "", "", 1 });
}

static void add_amounts(struct check *check, struct job *job, struct evaluation *ev)
{
	const char *time = check->time_attribute;

	for (size_t i = 0; i < RC_LENGTH(usual); i++)
		if (attribute_node(ev, job->ad, usual[i].attribute))
			add_amount(check, job, usual[i]);
	if (time && attribute_node(ev, job->ad, time)) /* even in hours, a step is a minute */
		add_amount(check, job,
			   (struct amount){ time, rc_format(ev->arena, "+%s", time), NULL, "", "",
					    60 });
	for (size_t i = 0; i < job->count; i++)
		add_custom_amount(check, job, job->clauses[i]);
}

void begin_job(struct check *check, struct job *job)
{
	static const char dedicated[] = "TARGET.DedicatedScheduler =!= undefined";
	struct trial alone;
	struct evaluation *ev = begin_alone(&alone, check, job);
	const struct node *requirements = attribute_node(ev, job->ad, "Requirements");
	const char *fault;

	job->slots = 1;
	if (requirements) {
		add_clauses(ev->arena, job, requirements);
		job->own = count_own(check, requirements);
		add_amounts(check, job, ev);
	}
	if (integer_in(ev, job->ad, "JobUniverse") == PARALLEL) {
		job->slots = rc_max(1, integer_in(ev, job->ad, "MinHosts"));
		add_clauses(ev->arena, job,
			    parse(ev->arena, slice_of(dedicated), OLD_SYNTAX, &fault, &ev->err));
	}
	end_trial(&alone);
}

void end_job(struct check *check, const struct job *job)
{
	for (size_t i = 0; i < job->amount_count; i++)
		mark(check, &job->amounts[i], 0);
}
