/* Whether a pool runs the policy, as told by the output of condor_status -long. */
#include "core/text.h"
#include "rc-policy/emit.h"

enum { MAX_LINE_MIB = 16 };

/* What an ad shows, or all ads of a machine.  A later state hides an earlier one. */
enum state { NO_START, CURRENT, NOT_STEERED, MIXES_GPUS, OTHER_POLICY, NO_POLICY };

struct slot {
	enum state state; /* by its Start, which a drain takes out of the ad */
	bool has_state, partitionable, consuming;
	bool has_gpus;
	unsigned described, common; /* the properties below that some GPU has, and that all share */
};

/* A startd publishes each of these for the slot only if its GPUs agree in it. */
static const char *const gpu_properties[] = { "DeviceName", "Capability", "GlobalMemoryMb" };

struct pool {
	const struct compiler *compiler;
	struct rc_arena arena;
	const char *file;
	const char *stamps[2];   /* with the groups listed, and in a map file */
	struct rc_list machines; /* each numbered with its state */
	struct rc_map names;
	bool is_offered[MAX_RULES]; /* each steering rule's attribute is true somewhere */
	struct rc_buf machine;      /* of the ad being read, with a NUL */
	struct slot slot;
};

static void end_ad(struct pool *pool)
{
	struct slot slot = pool->slot;
	size_t at;

	if (slot.state == CURRENT && pool->compiler->policy->steer_count && slot.partitionable) {
		if (!slot.consuming && !slot.has_gpus)
			slot.state = NOT_STEERED;
		if (slot.consuming && slot.described & ~slot.common)
			slot.state = MIXES_GPUS;
	}
	if (pool->machine.len && (slot.state != NO_START || slot.has_state)) {
		if (!rc_map_find(&pool->names, pool->machine.data, &at)) {
			const char *name =
				rc_copy(&pool->arena, pool->machine.data, pool->machine.len - 1);

			at = rc_map_add(&pool->arena, &pool->names, name);
			rc_list_add(&pool->arena, &pool->machines, name, NO_START);
		}
		pool->machines.items[at].number =
			rc_max(pool->machines.items[at].number, slot.state);
	}
	pool->machine.len = 0;
	pool->slot = (struct slot){ NO_START };
}

/* What follows "name =", or NULL. */
static const char *value_of(const char *line, const char *name)
{
	const char *rest = rc_after_any_case(line, name);

	rest = rest ? rc_after(rc_skip_spaces(rest), "=") : NULL;
	return rest ? rc_skip_spaces(rest) : NULL;
}

static void read_gpus(struct slot *slot, const char *line)
{
	const char *total = value_of(line, "TotalSlotGPUs"),
		   *rest = rc_after_any_case(line, "GPUs_");

	slot->has_gpus |= total && *total != '0';
	for (size_t i = 0; rest && i < RC_LENGTH(gpu_properties); i++)
		if (value_of(rest, gpu_properties[i]))
			slot->common |= 1U << i;
		else if (strchr(rest, '[') && strstr(rest, gpu_properties[i]))
			slot->described |= 1U << i;
}

static void read_line(struct pool *pool, const char *line)
{
	const struct policy *policy = pool->compiler->policy;
	const char *value;

	if (!*line)
		end_ad(pool);
	if ((value = value_of(line, "Machine")) && *value++ == '"') {
		pool->machine.len = 0;
		rc_put_bytes(&pool->machine, value, strcspn(value, "\""));
		rc_put_char(&pool->machine, '\0');
	}
	if ((value = value_of(line, "Start")))
		pool->slot.state = strstr(value, pool->stamps[0]) || strstr(value, pool->stamps[1])
					   ? CURRENT
				   : strstr(value, "\"" STAMP) ? OTHER_POLICY
							       : NO_POLICY;
	if ((value = value_of(line, "PartitionableSlot")))
		pool->slot.partitionable = rc_after_any_case(value, "true");
	pool->slot.consuming |= value_of(line, "ConsumptionCpus") != NULL;
	read_gpus(&pool->slot, line);
	pool->slot.has_state |= value_of(line, "State") != NULL;
	for (size_t i = 0; i < policy->steer_count; i++)
		if (policy->steers[i].attribute &&
		    (value = value_of(line, policy->steers[i].attribute)))
			pool->is_offered[i] |= !rc_after_any_case(value, "false");
}

static bool read_ads(struct rc_input *in, void *data, struct rc_error *err)
{
	struct pool *pool = data;

	pool->file = rc_copy(&pool->arena, in->place.file, strlen(in->place.file));
	for (size_t len; in->len || rc_input_more(in); rc_end_record(in->run)) {
		if (!rc_input_line(in, MAX_LINE_MIB, &len, err))
			return false;

		const char *line = rc_trimmed(&in->run->arena, in->window, len);
		if (*line && *line != '#' && !value_of(line + rc_attribute_length(line), ""))
			return rc_fail_at(err, in->place,
					  "this is not the output of condor_status -long");
		read_line(pool, line);
		rc_input_take(in, len);
	}
	end_ad(pool);
	return rc_input_sound(in, err) &&
	       (pool->machines.len ||
		rc_fail_at(err, rc_whole_file(in->place.file),
			   "no ad has both Machine and Start (use condor_status -long)"));
}

static void report(const struct pool *pool, const char *file, const char *fault, const char *names)
{
	struct rc_run *run = pool->compiler->run;

	if (names)
		rc_tell(run, RC_REFUSED, rc_whole_file(file),
			rc_format(&run->arena, "%s: %s", fault, names));
}

static const char *machines_in(struct pool *pool, enum state state)
{
	struct rc_list names = { 0 };

	for (size_t i = 0; i < pool->machines.len; i++)
		if (pool->machines.items[i].number == state)
			rc_list_add(&pool->arena, &names, pool->machines.items[i].text, 0);
	return some_of(&pool->arena, &names);
}

static void report_machines(struct pool *pool)
{
	const struct policy *policy = pool->compiler->policy;
	const char *file = pool->file, *unseen = machines_in(pool, NO_START);

	if (policy->class_count || policy->steer_count)
		report(pool, file, "no policy is in force", machines_in(pool, NO_POLICY));
	report(pool, file, "another policy is in force", machines_in(pool, OTHER_POLICY));
	report(pool, file,
	       "steering is not in force without CONSUMPTION_POLICY (restart the startd)",
	       machines_in(pool, NOT_STEERED));
	report(pool, file,
	       "a job may get the wrong kind of GPU (turn CONSUMPTION_POLICY off, and restart the startd)",
	       machines_in(pool, MIXES_GPUS));
	if (unseen)
		rc_warn(pool->compiler->run, rc_whole_file(file), NULL,
			"these machines were not checked, because a drained machine shows no Start: %s",
			unseen);
}

static void report_rules(struct pool *pool)
{
	const struct policy *policy = pool->compiler->policy;
	struct rc_arena *arena = &pool->arena;

	for (size_t i = 0; i < policy->class_count; i++)
		report(pool, policy->file,
		       rc_format(arena, "classes[%zu].nodes: not in the pool", i),
		       missing_nodes(arena, &policy->classes[i].nodes, &pool->machines));
	for (size_t i = 0; i < policy->steer_count; i++) {
		report(pool, policy->file,
		       rc_format(arena, "steer[%zu].to.nodes: not in the pool", i),
		       missing_nodes(arena, &policy->steers[i].nodes, &pool->machines));
		if (!pool->is_offered[i])
			report(pool, policy->file,
			       rc_format(arena, "steer[%zu].to.attribute: true on no machine", i),
			       policy->steers[i].attribute);
	}
}

void check_pool(const struct compiler *c, const char *file)
{
	struct pool pool = { c };

	for (size_t i = 0; i < RC_LENGTH(pool.stamps); i++)
		pool.stamps[i] = rc_format(&pool.arena, "\"%s\"", condor_stamp(c, i == 1));
	rc_each_input(c->run, (struct rc_list){ &(struct rc_item){ file }, 1 }, read_ads, &pool);
	if (!c->run->stopped) {
		report_machines(&pool);
		report_rules(&pool);
	}
	rc_buf_free(&pool.machine);
	rc_arena_free(&pool.arena);
}
