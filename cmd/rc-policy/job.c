#include "rc-policy/job.h"

#include "condor/commands.h"
#include "core/text.h"
#include "rc-policy/policy.h"

/* The value of the last line that has the command, or "". */
static const char *value_of(struct rc_arena *arena, const struct rc_request *request,
			    const char *command)
{
	struct rc_list lines = rc_extra(request, RC_CONDOR);
	const char *name, *value;

	for (size_t i = lines.len; i-- > 0;)
		if (rc_submit_split(arena, lines.items[i].text, &name, &value) &&
		    rc_choice(command, name) == 0)
			return value;
	return "";
}

bool needs_no_node(struct rc_arena *arena, const struct rc_request *request)
{
	return rc_choice("scheduler|local|grid", value_of(arena, request, "universe")) >= 0;
}

/* Raises the field to the amount in the text, which counts in the unit if it names none. */
static void raise_to(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		     const char *text, int64_t unit)
{
	struct rc_error ignored;
	int64_t amount;

	if (!*text || request->at[field].state == RC_EXPR)
		return;
	if (rc_parse_count(text, &amount, &ignored))
		amount = rc_times(amount, unit);
	else if (!rc_parse_size(as_binary(arena, text), RC_ROUND_UP, &amount, &ignored))
		amount = RC_UNSET;
	if (amount == RC_UNSET)
		request->at[field] = (struct rc_value){ RC_EXPR, .text = text };
	else if (amount > rc_number(request, field))
		rc_set_number(request, field, amount);
}

struct rc_request with_virtual_machine(struct rc_arena *arena, const struct rc_request *request)
{
	struct rc_request job = *request;

	if (rc_choice("vm", value_of(arena, request, "universe")) < 0)
		return job;

	enum rc_field memory = rc_memory_field(request);
	raise_to(arena, &job, RC_VCPUS, value_of(arena, request, "vm_vcpus"), 1);
	if (memory != RC_NO_FIELD && memory != RC_RAM_PER_NODE && rc_number(request, memory)) {
		rc_clear(&job, memory);
		rc_set_number(&job, RC_RAM_PER_NODE, rc_usage_of(request).ram_bytes.node.least);
	}
	raise_to(arena, &job, RC_RAM_PER_NODE, value_of(arena, request, "vm_memory"), RC_MIB);
	return job;
}

struct rc_request in_run(const struct rc_request *request, enum run run)
{
	struct rc_request job = *request;

	if (run == MOST_RAM && rc_has(request, RC_RETRY_RAM))
		job.at[RC_RAM_PER_NODE] = request->at[RC_RETRY_RAM];
	if (run == MOST_DISK && rc_has(request, RC_RETRY_DISK))
		job.at[RC_DISK] = request->at[RC_RETRY_DISK];
	rc_clear(&job, RC_RETRY_RAM);
	rc_clear(&job, RC_RETRY_DISK);
	return job;
}
