/* Requests as our own JSON: plain bytes and seconds, in the order of the field table. */
#include "record/request.h"

static void put_value(struct rc_buf *out, const struct rc_value *value, enum rc_kind kind)
{
	if (value->state == RC_EXPR) {
		rc_put(out, "{\"expr\":");
		rc_put_json_string(out, value->text);
		rc_put_char(out, '}');
	} else if (value->state == RC_WORD || kind == RC_TEXT) {
		rc_put_json_string(out, value->text);
	} else if (kind == RC_FLAG) {
		rc_put(out, value->state == RC_FALSE ? "false" : "true");
	} else if (kind == RC_NAMES || kind == RC_TALLY) {
		rc_put_json_list(out, value->list, kind == RC_TALLY);
	} else {
		rc_put_json_number(out, value->number);
	}
}

static void put_extra(struct rc_buf *out, const struct rc_list extra[RC_SCHEDULER_COUNT])
{
	if (!extra[RC_SBATCH].len && !extra[RC_CONDOR].len)
		return;
	rc_put_json_key(out, "extra");
	rc_put_char(out, '{');
	for (enum rc_scheduler scheduler = 0; scheduler < RC_SCHEDULER_COUNT; scheduler++) {
		if (extra[scheduler].len) {
			rc_put_json_key(out, rc_scheduler_names[scheduler]);
			rc_put_json_list(out, &extra[scheduler], false);
		}
	}
	rc_put_char(out, '}');
}

void rc_put_request(struct rc_buf *out, const struct rc_request *request)
{
	enum rc_field stated[RC_FIELD_COUNT];

	rc_put_char(out, '{');
	for (size_t i = 0, count = rc_stated(request, stated); i < count; i++) {
		rc_put_json_key(out, rc_fields[stated[i]].name);
		put_value(out, &request->at[stated[i]], rc_fields[stated[i]].kind);
	}
	put_extra(out, request->extra);
	if (request->components) {
		rc_put_json_key(out, "components");
		rc_put_char(out, '[');
		for (size_t i = 0; i < request->component_count; i++) {
			rc_put_json_comma(out);
			rc_put_request(out, &request->components[i]);
		}
		rc_put_char(out, ']');
	}
	rc_put_char(out, '}');
}

bool rc_request_write(struct rc_buf *out, const struct rc_request *request, struct rc_error *err)
{
	size_t start = out->len;

	if (request->refused) {
		rc_put(out, "{\"refused\":");
		rc_put_json_string(out, request->refused);
		rc_put_char(out, '}');
	} else {
		rc_put_request(out, request);
	}
	return rc_end_json_record(out, start, RC_MAX_RECORD_MIB, err) || rc_at(err, request->place);
}
