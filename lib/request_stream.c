/* The loop of every filter that takes requests. */
#include "request.h"

struct stream {
	struct rc_run *run;
	rc_request_fn *use;
	void *data;
};

static bool use_record(jv record, struct rc_place place, void *data, struct rc_error *err)
{
	const struct stream *stream = data;
	struct rc_request request = { 0 };

	if (!rc_request_read(&stream->run->arena, record, &request, err))
		return false;
	request.place = place;
	return stream->use(stream->run, &request, stream->data, err);
}

static bool read_input(struct rc_input *in, void *data, struct rc_error *err)
{
	if (rc_input_peek(in) == '#') {
		rc_error_set(err, "this is not JSON (put rc-parse before %s)", in->run->program);
		return rc_at(err, in->place);
	}
	return rc_each_json(in, use_record, data, err);
}

void rc_each_request(struct rc_run *run, struct rc_list names, rc_request_fn *use, void *data)
{
	rc_each_input(run, names, read_input, &(struct stream){ run, use, data });
}
