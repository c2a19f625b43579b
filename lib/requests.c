#include "requests.h"

#include "core/text.h"
#include "schedulers.h"

struct stream {
	rc_request_fn *use;
	void *data;
	struct rc_input *in;
};

/* Always false.  What is no request may be one of two things that are often given by mistake. */
static bool fail_as_other(const struct rc_run *run, jv object, struct rc_error *err)
{
	if (rc_json_has(object, "jobs") && rc_json_has(object, "meta"))
		return rc_fail(err, "this is Slurm's list of jobs (put rc-parse before %s)",
			       run->program);
	if (rc_json_is(rc_json_item(rc_json_get(object, "nodes"), 0), JV_KIND_OBJECT) &&
	    !rc_json_has(object, "meta"))
		return rc_fail(err, "this is a cluster record, not a request "
				    "(give it to rc-check-hetjob or rc-policy with --cluster)");
	return false;
}

static bool use_record(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	const struct stream *stream = data;
	struct rc_request request;

	explicit_bzero(&request, sizeof request); /* quicker than what GCC makes of { 0 } */
	if (!rc_request_read(&(struct rc_reading){ &stream->in->run->arena, rc_schedulers }, json,
			     &request, err))
		return fail_as_other(stream->in->run, json->object, err);
	request.place = json->place;
	return stream->use(stream->in->run, &request, stream->data, err);
}

static bool read_input(struct rc_input *in, void *data, struct rc_error *err)
{
	struct stream *stream = data;

	stream->in = in;
	/* A script, or a submit file. */
	if (rc_input_peek(in) == '#' ||
	    (!in->run->keep_going && strspn(rc_skip_spaces(in->window), RC_LETTERS) &&
	     memchr(in->window, '=', strcspn(in->window, "\n"))))
		return rc_fail_at(err, in->place, "this is not JSON (put rc-parse before %s)",
				  in->run->program);
	return rc_each_json(in, RC_MAX_RECORD_MIB, use_record, stream, err);
}

void rc_each_request(struct rc_run *run, struct rc_list names, rc_request_fn *use, void *data)
{
	rc_each_input(run, names, read_input, &(struct stream){ use, data });
}

bool rc_is_writable(struct rc_request *request, struct rc_error *err)
{
	size_t count;
	const struct rc_request *parts = rc_parts(request, &count);

	if (request->refused)
		return rc_refuse(err, "%s", request->refused);
	for (size_t i = 0; i < count; i++)
		if (!rc_check_memory(&parts[i], err))
			return count > 1 && rc_blame(err, "components[%zu]", i);
	return true;
}

const char *rc_with_owner(struct rc_arena *arena, const struct rc_request *request,
			  const char *text)
{
	const struct rc_queued *job = request->job;

	return job ? rc_format(arena, "job %s of %s: %s", job->id, job->user, text) : text;
}

void rc_name_earlier_losses(struct rc_run *run, struct rc_request *request, const char *except)
{
	size_t count;
	const struct rc_request *parts = rc_parts(request, &count);

	for (size_t part = 0; part < count; part++) {
		struct rc_list lost = rc_items(&parts[part], RC_LOST);

		for (size_t i = 0; i < lost.len; i++)
			if (!except || !rc_after(lost.items[i].text, except))
				rc_lose(run, request->place,
					rc_field_path(&run->arena, count, part, "lost"), "%s",
					lost.items[i].text);
	}
}
