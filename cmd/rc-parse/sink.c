#include "rc-parse/sink.h"

#include <inttypes.h>

#include "core/units.h"
#include "rc-parse/survey.h"
#include "record/usage.h"

/* Raises *share so that the units pay for the reserve of all the tasks. */
static bool cover(int64_t bytes, int64_t tasks, int64_t units, int64_t *share, struct rc_error *err)
{
	if (!units)
		return rc_fail(
			err,
			"--reserve-ram needs to know how many tasks share a GPU (give the numbers of tasks and GPUs)");
	if (!rc_multiply(bytes, tasks, &bytes, err))
		return false;
	*share = rc_max(*share, rc_divide_up(bytes, units));
	return true;
}

/* What falls to one CPU or GPU of each task's reserve: enough for the job, and for a full node. */
static bool share_of_reserve(const struct rc_request *request, enum rc_field field, int64_t *bytes,
			     struct rc_error *err)
{
	if (field == RC_RAM || field == RC_RAM_PER_NODE)
		return true;

	struct rc_usage job = rc_usage_asked(request), node = rc_usage_packed(request);
	bool per_cpu = field == RC_RAM_PER_CPU;
	int64_t reserve = *bytes;

	*bytes = 0;
	return cover(reserve, job.tasks.job.least, (per_cpu ? job.cpus : job.gpus).job.least, bytes,
		     err) &&
	       cover(reserve, node.tasks.floor, (per_cpu ? node.cpus : node.gpus).floor, bytes,
		     err);
}

static bool add_reserve(struct rc_arena *arena, struct rc_request *request, int64_t bytes,
			struct rc_error *err)
{
	enum rc_field field = rc_memory_field(request);

	if (field == RC_NO_FIELD || request->at[field].state == RC_WORD)
		return true;

	struct rc_value *ram = &request->at[field];
	if (!share_of_reserve(request, field, &bytes, err) ||
	    (ram->state == RC_GIVEN && !rc_add(ram->number, bytes, &ram->number, err)))
		return rc_blame(err, "%s", rc_fields[field].name);
	if (ram->state == RC_EXPR) /* HTCondor's expressions count memory in MiB */
		ram->text =
			rc_format(arena, "(%s) + %" PRId64, ram->text, rc_divide_up(bytes, RC_MIB));
	return true;
}

static bool write_request(struct sink *sink, struct rc_request *request, struct rc_error *err)
{
	size_t count;
	struct rc_request *parts = rc_parts(request, &count);
	int64_t reserve_bytes =
		sink->reserve_bytes + (sink->holds_step ? sink->site->reserve_bytes : 0);

	sink->holds_step &= sink->merging;
	if (request->refused)
		rc_raise(sink->run, RC_REFUSED);
	for (size_t i = 0; reserve_bytes && i < count; i++)
		if (!add_reserve(&sink->run->arena, &parts[i], reserve_bytes, err))
			return rc_at(err, request->place);
	if ((request->shows_usage = sink->shows_usage)) {
		struct rc_usage usage = rc_usage_of(request);

		if (!rc_usage_fits(&usage, err))
			return rc_at(err, request->place);
	}
	return rc_request_write(&sink->run->out, request, err);
}

bool sink_take(struct sink *sink, struct rc_request *request, struct rc_error *err)
{
	sink->took_any = true;
	if (sink->merging)
		return merge_job(&sink->merger, request, err) || rc_at(err, request->place);
	return write_request(sink, request, err);
}

bool sink_take_own(struct sink *sink, struct rc_request *request, struct rc_error *err)
{
	if (!sink->merging)
		return sink_take(sink, request, err);
	sink->took_any = true;
	return merge(&sink->merger, request, err) || rc_at(err, request->place);
}

bool sink_take_step(struct sink *sink, struct rc_request *request, struct rc_error *err)
{
	size_t count;
	struct rc_request *parts = rc_parts(request, &count);

	for (struct rc_request *part = parts; part < parts + count; part++) {
		if (!rc_check_memory(part, err))
			return false;
		/* A step runs on one machine, and Slurm would be free to split its GPUs. */
		if (rc_number(part, RC_GPUS) > 1 && !rc_has(part, RC_NODES))
			rc_set_number(part, RC_NODES, 1);
	}
	sink->holds_step = true;
	return sink_take(sink, request, err);
}

/* All are checked first, so that a bad one leaves nothing written. */
static bool write_merged(struct sink *sink, struct rc_error *err)
{
	struct merger *merger = &sink->merger;
	size_t count;

	for (size_t i = 0; i < merger->count; i++) {
		struct rc_request *parts = rc_parts(&merger->results[i], &count);

		for (size_t part = 0; part < count; part++)
			if (!rc_request_settle(&merger->arena, &parts[part], err))
				return false;
	}
	for (size_t i = 0; i < merger->count; i++, rc_end_record(sink->run))
		if (!write_request(sink, &merger->results[i], err))
			return false;
	return true;
}

void sink_close(struct sink *sink)
{
	struct rc_error err;

	if (!sink->took_any && *sink->if_empty.text && sink->run->status < RC_BAD_INPUT)
		rc_report(sink->run, RC_BAD_INPUT, &sink->if_empty);
	if (sink->run->status < RC_BAD_INPUT && !write_merged(sink, &err))
		rc_report(sink->run, RC_BAD_INPUT, &err);
	rc_arena_free(&sink->merger.arena);
	if (sink->survey)
		end_survey(sink->run, sink->survey);
}
