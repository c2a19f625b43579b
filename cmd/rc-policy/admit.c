#include "rc-policy/admit.h"

#include <inttypes.h>

#include "condor/commands.h"
#include "core/text.h"
#include "record/usage.h"

enum { MAX_STEPS = 200000 }; /* of one search for a gap */

enum verdict { ADMITTED, IN_DOUBT, REFUSED };

void open_gate(struct gate *gate, struct policy *policy, const char *user)
{
	bool *member = rc_alloc(&policy->arena, policy->group_count, sizeof *member);

	for (size_t i = 0; user && i < policy->group_count; i++)
		member[i] = rc_list_find(&policy->groups[i].users, user);
	gate->policy = policy;
	open_classes(policy, member, &gate->open);
}

/* What the fullest node must give in grains, if it gets so many tasks. */
static struct box box_of(const struct rc_usage *all, struct rc_range tasks)
{
	const struct rc_request *request = all->request;
	struct rc_usage usage = rc_usage_with(all, tasks);
	struct rc_range of[RESOURCE_COUNT] = {
		[VCPUS] = usage.cpus.node,
		[GPUS] = usage.gpus.node,
		[DISK] = rc_range_of(request, RC_DISK),
		[TIME] = rc_range_of(request, RC_TIME),
	};
	struct box box;

	if (rc_memory_field(request) != RC_NO_FIELD)
		of[RAM] = usage.ram_bytes.node;
	if (request->at[RC_TIME].state == RC_WORD)
		of[TIME].least = RC_ENDLESS;
	if (rc_unknown_field(request, RC_AMOUNTS, rc_counted_fields) != RC_NO_FIELD)
		of[VCPUS] = of[GPUS] = of[RAM] = (struct rc_range){ 0, RC_ENDLESS };
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		int64_t grain = resources[r].grain;

		box.least[r] =
			of[r].least == RC_ENDLESS ? RC_ENDLESS : rc_divide_up(of[r].least, grain);
		box.most[r] =
			of[r].most == RC_ENDLESS ? RC_ENDLESS : rc_divide_up(of[r].most, grain);
	}
	return box;
}

/* The amounts rise together with the tasks, so halving those settles what one box cannot. */
static enum verdict judge(const struct choice *open, const struct rc_usage *usage,
			  struct rc_range tasks)
{
	struct box box = box_of(usage, tasks), gap;
	bool possible = false;

	for (size_t i = 0; i < open->count; i++)
		possible |= overlap(&open->classes[i]->jobs.box, &box);
	if (!possible)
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

static const char *amount_text(struct rc_arena *arena, enum resource r, int64_t grains)
{
	return grains == RC_ENDLESS ? "unlimited"
				    : rc_format(arena, "%" PRId64 "%s", grains, resources[r].unit);
}

static const char *objection(struct rc_arena *arena, const struct gate *gate,
			     const struct class *class, const struct box *box)
{
	const struct selector *jobs = &class->jobs;
	bool open = false;

	for (size_t i = 0; i < gate->open.count; i++)
		open |= gate->open.classes[i] == class;
	if (!open)
		return class->closed ? class->closed : members_only(arena, jobs);
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		bool over = box->least[r] > jobs->box.most[r];

		if (over || box->most[r] < jobs->box.least[r])
			return rc_format(arena, "%s %s%s%s", resources[r].name,
					 amount_text(arena, r, over ? box->least[r] : box->most[r]),
					 over ? OVER_MAX : NOT_ABOVE,
					 over ? jobs->max[r].text : jobs->above[r].text);
	}
	return "";
}

/* Told for the placement that spreads the job most thinly. */
static const char *why_refused(struct rc_arena *arena, const struct gate *gate,
			       const struct rc_usage *usage)
{
	struct box box = box_of(
		usage, (struct rc_range){ usage->tasks.node.least, usage->tasks.node.least });
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < gate->policy->class_count; i++) {
		const struct class *class = &gate->policy->classes[i];

		rc_put_format(&text, "%s%s: %s", i ? "; " : NO_CLASS, class->name,
			      objection(arena, gate, class, &box));
	}
	return rc_buf_keep(arena, &text);
}

static const char *why_in_doubt(struct rc_arena *arena, const struct gate *gate,
				const struct rc_usage *usage)
{
	struct box box = box_of(usage, usage->tasks.node);

	for (size_t i = 0; i < gate->open.count; i++) {
		const struct class *class = gate->open.classes[i];

		for (enum resource r = 0; overlap(&class->jobs.box, &box) && r < RESOURCE_COUNT;
		     r++) {
			bool over = box.most[r] > class->jobs.box.most[r];

			if (over || box.least[r] < class->jobs.box.least[r])
				return rc_format(
					arena,
					"cannot tell whether a class takes the job: %s: "
					"%s on a node %s %s (%s)",
					class->name, resources[r].name,
					over ? "may be over the limit of" : "may not be above",
					(over ? class->jobs.max : class->jobs.above)[r].text,
					rc_why_open(usage->request));
		}
	}
	return "cannot tell whether a class takes the job";
}

/* HTCondor runs these on no node of the pool. */
static bool needs_no_node(struct rc_arena *arena, const struct rc_request *request)
{
	struct rc_list lines = rc_extra(request, RC_CONDOR);
	const char *name, *value;

	for (size_t i = lines.len; i-- > 0;)
		if (rc_submit_split(arena, lines.items[i].text, &name, &value) &&
		    rc_choice("universe", name) == 0)
			return rc_choice("scheduler|local|grid", value) >= 0;
	return false;
}

/* The worst verdict on any component, and its reason. */
static bool judge_parts(struct rc_arena *arena, const struct gate *gate, struct rc_request *request,
			enum verdict *worst, const char **reason, struct rc_error *err)
{
	size_t count;
	const struct rc_request *parts = rc_parts(request, &count);

	for (size_t i = 0; i < count && *worst != REFUSED; i++) {
		struct rc_usage usage = rc_usage_of(&parts[i]);

		if (!rc_usage_fits(&usage, err))
			return false;

		enum verdict verdict = judge(&gate->open, &usage, usage.tasks.node);
		if (verdict <= *worst || needs_no_node(arena, &parts[i]))
			continue;
		*worst = verdict;
		*reason = (verdict == REFUSED ? why_refused : why_in_doubt)(arena, gate, &usage);
		if (count > 1)
			*reason = rc_format(arena, "component %zu: %s", i, *reason);
	}
	return true;
}

bool admit(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	const struct gate *gate = data;
	enum verdict verdict = ADMITTED;
	const char *reason = NULL;

	if (request->refused)
		rc_raise(run, RC_REFUSED);
	else if (gate->policy->class_count &&
		 !judge_parts(&run->arena, gate, request, &verdict, &reason, err))
		return false;
	if (verdict == REFUSED || (verdict == IN_DOUBT && gate->on_doubt == RC_ACTION_REFUSE)) {
		rc_tell(run, RC_REFUSED, request->place, reason);
		request->refused = reason;
	} else if (verdict == IN_DOUBT) {
		bool hold = gate->on_doubt == RC_ACTION_HOLD;

		rc_warn(run, request->place, hold ? "held" : "doubt", "%s", reason);
		if (hold)
			rc_set_flag(request, RC_HOLD);
	}
	return rc_request_write(&run->out, request, err);
}
