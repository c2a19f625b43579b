/* Requests as our own JSON: plain bytes and seconds, in the order of the field table. */
#include "record/cluster_values.h"
#include "record/usage.h"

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
	} else if (rc_is_list(kind)) {
		rc_put_json_list(out, value->list, kind == RC_TALLY);
	} else {
		rc_put_json_number(out, value->number);
	}
}

static void put_extra(struct rc_buf *out, const struct rc_request *request)
{
	const struct rc_extra *extra = NULL;

	if (!rc_next_extra(request, &extra))
		return;
	rc_put_json_key(out, "extra");
	rc_put_char(out, '{');
	do {
		rc_put_json_key(out, extra->scheduler);
		rc_put_json_list(out, &extra->entries, false);
	} while (rc_next_extra(request, &extra));
	rc_put_char(out, '}');
}

static void put_range(struct rc_buf *out, const char *key, struct rc_range range)
{
	rc_put_json_key(out, key);
	rc_put_char(out, '[');
	rc_put_json_number(out, range.least);
	rc_put_char(out, ',');
	if (range.most == RC_ENDLESS)
		rc_put(out, "null");
	else
		rc_put_json_number(out, range.most);
	rc_put_char(out, ']');
}

static void put_usage(struct rc_buf *out, const struct rc_request *request)
{
	struct rc_usage usage = rc_usage_of(request);

	rc_put_json_key(out, "usage");
	rc_put_char(out, '{');
	put_range(out, "nodes", usage.nodes);
	put_range(out, "cpus", usage.cpus.job);
	put_range(out, "gpus", usage.gpus.job);
	put_range(out, "ram", usage.ram_bytes.job);
	rc_put(out, ",\"node\":{");
	put_range(out, "cpus", usage.cpus.node);
	put_range(out, "gpus", usage.gpus.node);
	put_range(out, "ram", usage.ram_bytes.node);
	rc_put(out, "}}");
}

static void put_job_member(struct rc_buf *out, const struct rc_queued_member *member,
			   const void *from)
{
	rc_put_json_key(out, member->name);
	if (member->kind == RC_QUEUED_TEXT) {
		rc_put_json_string(out, *(const char *const *)from);
	} else if (member->kind == RC_QUEUED_NUMBER) {
		rc_put_json_number(out, *(const int64_t *)from);
	} else if (member->kind == RC_QUEUED_DATE) {
		rc_put_char(out, '"');
		rc_put_date(out, *(const int64_t *)from);
		rc_put_char(out, '"');
	} else {
		rc_put(out, "true");
	}
}

static void put_job(struct rc_buf *out, const struct rc_queued *job)
{
	rc_put_json_key(out, "job");
	rc_put_char(out, '{');
	for (const struct rc_queued_member *m = rc_queued_members; m->name; m++) {
		const void *from = (const char *)job + m->offset;

		if (m->kind == RC_QUEUED_TEXT   ? *(const char *const *)from != NULL
		    : m->kind == RC_QUEUED_FLAG ? *(const bool *)from
						: *(const int64_t *)from > 0)
			put_job_member(out, m, from);
	}
	rc_put_char(out, '}');
}

static void put_object(struct rc_buf *out, const struct rc_request *request, bool with_usage)
{
	enum rc_field stated[RC_FIELD_COUNT];

	rc_put_char(out, '{');
	for (size_t i = 0, count = rc_stated(request, stated); i < count; i++) {
		rc_put_json_key(out, rc_fields[stated[i]].name);
		put_value(out, &request->at[stated[i]], rc_fields[stated[i]].kind);
	}
	put_extra(out, request);
	if (request->components) {
		rc_put_json_key(out, "components");
		rc_put_char(out, '[');
		for (size_t i = 0; i < request->component_count; i++) {
			rc_put_json_comma(out);
			put_object(out, &request->components[i], with_usage);
		}
		rc_put_char(out, ']');
	}
	if (request->job)
		put_job(out, request->job);
	if (with_usage)
		put_usage(out, request);
	rc_put_char(out, '}');
}

void rc_put_request(struct rc_buf *out, const struct rc_request *request)
{
	put_object(out, request, request->shows_usage);
}

bool rc_request_write(struct rc_buf *out, const struct rc_request *request, struct rc_error *err)
{
	size_t start = out->len;

	if (request->refused) {
		rc_put(out, "{\"refused\":");
		rc_put_json_string(out, request->refused);
		if (request->job)
			put_job(out, request->job);
		rc_put_char(out, '}');
	} else {
		rc_put_request(out, request);
	}
	return rc_end_json_record(out, start, RC_MAX_RECORD_MIB, err) || rc_at(err, request->place);
}
