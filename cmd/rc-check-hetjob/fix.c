#include "rc-check-hetjob/fix.h"

/* A request, and the job that it makes. */
struct version {
	struct rc_request *request;
	struct job job;
};

struct rc_request *as_written(const struct job *job, struct rc_request *request)
{
	struct rc_request *copy = copy_request(job->arena, request);
	bool adds_tasks = false, moves_licenses = false;

	for (size_t i = 0; i < job->count; i++) {
		const struct component *c = &job->components[i];

		moves_licenses |= has_stray_licenses(job, c);
		if (rc_has(&c->request, RC_TASKS) && !rc_has(part_of(request, i), RC_TASKS)) {
			part_of(copy, i)->at[RC_TASKS] = c->request.at[RC_TASKS];
			adds_tasks = true;
		}
	}
	if (moves_licenses)
		rc_gather_licenses(job->arena, copy->components, job->count);
	return adds_tasks || moves_licenses ? copy : NULL;
}

/* Only where each node needs the same, as otherwise some would get more than was asked. */
static bool write_ram_per_node(const struct component *c, struct rc_request *part)
{
	if (!rc_has(part, RC_RAM) || !rc_has(&c->request, RC_RAM_PER_CPU))
		return false;

	struct rc_share ram_bytes = rc_usage_asked(part).ram_bytes;
	if (!rc_is_even(ram_bytes) || !ram_bytes.floor || ram_bytes.floor == RC_ENDLESS)
		return false;
	rc_clear(part, RC_RAM);
	rc_set_number(part, RC_RAM_PER_NODE, ram_bytes.floor);
	return true;
}

/* Rounding up to a MiB for each CPU is no overcharge. */
static bool is_cheaper(const struct job *job, const struct job *other)
{
	bool saves = false;

	for (size_t i = 0; i < job->count; i++) {
		const struct allocation *own = &job->components[i].given,
					*theirs = &other->components[i].given;

		if (own->cpus > theirs->cpus || own->ram_bytes > theirs->ram_bytes)
			return false;
		saves |= own->cpus < theirs->cpus ||
			 theirs->ram_bytes - own->ram_bytes >= rc_times(theirs->cpus, RC_MIB);
	}
	return saves;
}

/* sbatch passes --mem on, so one component's may force the form of another's memory. */
static bool keeps_chosen_forms(const struct version *before, const struct job *after)
{
	for (size_t i = 0; i < after->count; i++)
		if (!rc_has(part_of(before->request, i), RC_RAM) &&
		    rc_memory_field(&after->components[i].request) !=
			    rc_memory_field(&before->job.components[i].request))
			return false;
	return true;
}

/* Memory per CPU is charged for every CPU that comes with a core or a node, asked for or not. */
static void respell_ram(struct version *v)
{
	struct version next = { copy_request(v->job.arena, v->request) };
	bool changed = false;

	for (size_t i = 0; v->job.asker->memory == RC_MEMORY_AUTO && i < v->job.count; i++)
		changed |= write_ram_per_node(&v->job.components[i], part_of(next.request, i));
	if (!changed)
		return;
	next.job = judge_beside(&v->job, next.request);
	if (keeps_chosen_forms(v, &next.job) &&
	    (next.job.verdict < v->job.verdict ||
	     (next.job.verdict == v->job.verdict && is_cheaper(&next.job, &v->job))))
		*v = next;
}

/* Takes a request that is better, or NULL. */
static void adopt(struct version *v, struct rc_request *request)
{
	if (request)
		*v = (struct version){ request, judge_beside(&v->job, request) };
}

/* Nothing is changed in silence, so each edit is named. */
static void tell_edits(struct job *job, const char *who, const struct rc_request *before,
		       const struct rc_request *after)
{
	struct rc_arena *arena = job->arena;
	const char *edits[5];
	size_t count = 0;

	if (rc_has(after, RC_TASKS) != rc_has(before, RC_TASKS))
		edits[count++] =
			rc_format(arena, "has --ntasks=%" PRId64, rc_number(after, RC_TASKS));
	if (rc_has(before, RC_LICENSES) && !rc_has(after, RC_LICENSES))
		edits[count++] = "leaves its licenses to component 0";
	if (rc_has(after, RC_RAM) != rc_has(before, RC_RAM))
		edits[count++] = rc_format(
			arena, "asks for %s on each node, as memory per CPU would come to more",
			size_text(arena, rc_number(after, RC_RAM_PER_NODE)));
	if (rc_text(after, RC_EXCLUDE) != rc_text(before, RC_EXCLUDE))
		edits[count++] = rc_format(arena, "excludes %.100s", rc_text(after, RC_EXCLUDE));
	if (rc_has(after, RC_USE_MIN_NODES) != rc_has(before, RC_USE_MIN_NODES))
		edits[count++] = "takes its fewest nodes (--use-min-nodes)";
	for (size_t i = 0; i < count; i++)
		rc_list_add(arena, &job->edits, rc_format(arena, "%s now %s", who, edits[i]), 0);
}

struct job fix(const struct job *job, struct rc_request *request)
{
	struct version v = { request, *job };

	adopt(&v, as_written(job, request));
	respell_ram(&v);
	if (v.job.verdict == STALLS)
		adopt(&v, separate(&v.job, v.request));
	if (v.request == request || v.job.verdict > WAITS)
		return *job;
	for (size_t i = 0; i < job->count; i++)
		tell_edits(&v.job, called(job, &job->components[i]), part_of(request, i),
			   part_of(v.request, i));
	*request = *v.request;
	return v.job;
}
