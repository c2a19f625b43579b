#include "rc-policy/admit.h"

#include "rc-policy/job.h"
#include "record/usage.h"
#include "requests.h"

enum { MAX_STEPS = 200000 }; /* of one search for a gap */

/* Makes the user the policy's own, and opens that user's classes. */
static void serve(struct gate *gate, const char *user)
{
	struct policy *policy = gate->policy;
	size_t at = gate->users.len;

	if (!rc_map_find(&gate->users, user, &at)) {
		gate->served = rc_grow(&policy->arena, gate->served, at, sizeof *gate->served);
		gate->served[at].name = rc_copy(&policy->arena, user, strlen(user));
		gate->served[at].member = groups_of(policy, user);
		rc_map_add(&policy->arena, &gate->users, gate->served[at].name);
	}
	policy->user = *user ? gate->served[at].name : NULL;
	open_classes(policy, gate->served[at].member, &gate->open);
}

void open_gate(struct gate *gate, struct policy *policy)
{
	gate->policy = policy;
	gate->users.exact = true;
	gate->caller = policy->user ? policy->user : "";
	serve(gate, gate->caller);
	gate->site = survey_cluster(policy);
}

/* What the fullest node must give, if it gets so many tasks. */
static struct box box_with(const struct rc_usage *all, struct rc_range tasks)
{
	struct rc_usage usage = rc_usage_with(all, tasks);

	return box_of(&usage);
}

/* The amounts rise with the tasks on a node, so each half of their range is a smaller box. */
static enum verdict judge(const struct choice *open, const struct rc_usage *usage,
			  struct rc_range tasks)
{
	struct box box = box_with(usage, tasks), gap;

	if (verdict_on(open, &box, 0) == REFUSED)
		return REFUSED;

	enum cover cover = find_gap(open, &box, &gap, &(long){ MAX_STEPS });
	if (cover != HAS_GAP || tasks.least == tasks.most)
		return cover == COVERED ? ADMITTED : IN_DOUBT;

	int64_t middle = tasks.least + (tasks.most - tasks.least) / 2;
	enum verdict fewer = judge(open, usage, (struct rc_range){ tasks.least, middle });
	if (fewer == IN_DOUBT ||
	    fewer != judge(open, usage, (struct rc_range){ middle + 1, tasks.most }))
		return IN_DOUBT;
	return fewer;
}

/* The objection if the request names only other partitions or another account. */
static const char *why_not_for(struct rc_arena *arena, const struct class *class,
			       const struct rc_request *request)
{
	struct rc_list partitions = rc_items(request, RC_PARTITIONS);
	const char *account = account_of(arena, request);
	bool fits = !partitions.len;

	for (size_t i = 0; i < partitions.len; i++)
		fits |= passes(&class->partitions, partitions.items[i].text);
	if (account && !passes(&class->accounts, account))
		return class->accounts.others;
	return fits ? NULL : class->partitions.others;
}

/* Whether the class takes the job only with some partition or account that it leaves to default. */
static bool needs_default(const struct class *class, const struct rc_request *request)
{
	return (class->partitions.others && !rc_has(request, RC_PARTITIONS)) ||
	       (class->accounts.others && !rc_has(request, RC_ACCOUNT));
}

/* Told for the placement that spreads the job most thinly. */
static const char *why_refused(struct rc_arena *arena, const struct gate *gate,
			       const struct rc_usage *usage)
{
	struct box box = box_with(
		usage, (struct rc_range){ usage->tasks.node.least, usage->tasks.node.least });
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < gate->policy->class_count; i++) {
		const struct class *class = &gate->policy->classes[i];
		const char *objection = has_class(&gate->open, class)
						? why_not_for(arena, class, usage->request)
						: why_shut(arena, class);

		objection = objection ? objection : objection_of(arena, class, &box);
		rc_put_format(&text, "%s%s: %s", i ? "; " : NO_CLASS, class->name,
			      objection ? objection : "");
	}
	return rc_buf_keep(arena, &text);
}

static const char *why_in_doubt(struct rc_arena *arena, const struct choice *open,
				const struct rc_usage *usage)
{
	struct box box = box_of(usage);

	for (size_t i = 0; i < open->count; i++) {
		const struct class *class = open->classes[i];

		if (!overlap(&class->jobs.box, &box))
			continue;
		if (needs_default(class, usage->request))
			return rc_format(arena,
					 DOUBT "%s: it depends on the default partition or account "
					       "(name them, or give --cluster)",
					 class->name);

		const char *doubt = doubt_of(arena, class, &box);
		if (doubt)
			return rc_format(arena, DOUBT "%s: %s (%s)", class->name, doubt,
					 rc_why_open(usage->request));
	}
	return DOUBT "the policy has too many classes to search";
}

/* Without a cluster, by the request's own words. */
static struct ruling judge_alone(struct rc_arena *arena, const struct gate *gate,
				 const struct rc_request *request)
{
	struct rc_usage usage = rc_usage_of(request);
	struct choice sure, possible;

	sure.count = possible.count = 0;
	for (size_t i = 0; i < gate->open.count; i++) {
		const struct class *class = gate->open.classes[i];

		if (why_not_for(arena, class, request))
			continue;
		possible.classes[possible.count++] = class;
		if (!needs_default(class, request))
			sure.classes[sure.count++] = class;
	}

	enum verdict verdict = judge(&sure, &usage, usage.tasks.node);
	if (verdict == ADMITTED)
		return (struct ruling){ ADMITTED };
	if (verdict == REFUSED &&
	    (possible.count == sure.count || judge(&possible, &usage, usage.tasks.node) == REFUSED))
		return (struct ruling){ REFUSED, why_refused(arena, gate, &usage) };
	return (struct ruling){ IN_DOUBT, why_in_doubt(arena, &possible, &usage) };
}

/* What is in doubt over all of a job's runs is refused if no class takes one of them. */
static struct ruling judge_runs(struct rc_arena *arena, const struct gate *gate,
				const struct rc_request *request)
{
	struct rc_request job = with_virtual_machine(arena, request);
	struct ruling all = judge_alone(arena, gate, &job);

	for (enum run run = FIRST_RUN; run < RUN_COUNT && all.verdict == IN_DOUBT; run++) {
		struct rc_request once = in_run(&job, run);
		struct ruling ruling = judge_alone(arena, gate, &once);

		if (ruling.verdict == REFUSED)
			all = (struct ruling){ REFUSED,
					       rc_format(arena, "%s%s",
							 run == FIRST_RUN ? "" : "on a retry, ",
							 ruling.reason) };
	}
	return all;
}

/* The worst ruling on any component.  Fits each to its class, and says how. */
static bool judge_parts(struct rc_run *run, const struct gate *gate, struct rc_request *request,
			struct ruling *worst, struct rc_error *err)
{
	struct rc_arena *arena = &run->arena;
	size_t count;
	struct rc_request *parts = rc_parts(request, &count);
	const struct rc_request *written = gate->site ? as_for_sbatch(run, parts, count) : NULL;

	for (size_t i = 0; i < count && worst->verdict != REFUSED; i++) {
		struct rc_usage usage = rc_usage_of(&parts[i]);

		if (!rc_usage_fits(&usage, err))
			return false;
		if (needs_no_node(arena, &parts[i]))
			continue;

		struct ruling ruling = written && record_settles(arena, gate->site, &written[i])
					       ? judge_on_cluster(arena, gate->site, &gate->open,
								  &written[i], &parts[i])
					       : judge_runs(arena, gate, &parts[i]);
		if (ruling.reason && count > 1)
			ruling.reason = rc_format(arena, "component %zu: %s", i, ruling.reason);
		if (ruling.verdict > worst->verdict)
			*worst = ruling;
		else if (ruling.verdict == ADMITTED && ruling.reason)
			rc_warn(run, request->place, NULL, "%s", ruling.reason);
	}
	return true;
}

bool admit(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	struct gate *gate = data;
	const char *user = request->job ? request->job->user : gate->caller;
	struct ruling ruling = { ADMITTED };

	if (request->job || gate->users.len > 1)
		serve(gate, user);
	if (request->refused)
		rc_raise(run, RC_REFUSED);
	else if (gate->policy->class_count && !(gate->site && strcmp(user, "root") == 0) &&
		 !judge_parts(run, gate, request, &ruling, err))
		return false;
	if (ruling.verdict == REFUSED ||
	    (ruling.verdict == IN_DOUBT && gate->on_doubt == RC_ACTION_REFUSE)) {
		rc_tell(run, RC_REFUSED, request->place,
			rc_with_owner(&run->arena, request, ruling.reason));
		request->refused = ruling.reason;
	} else if (ruling.verdict == IN_DOUBT) {
		bool hold = gate->on_doubt == RC_ACTION_HOLD;

		rc_warn(run, request->place, hold ? "held" : "doubt", "%s",
			rc_with_owner(&run->arena, request, ruling.reason));
		if (hold)
			rc_set_flag(request, RC_HOLD);
	}
	return rc_request_write(&run->out, request, err);
}
