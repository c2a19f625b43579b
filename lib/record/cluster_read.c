/* Reads a cluster record by its tables. */
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "record/cluster_fields.h"
#include "record/cluster_values.h"
#include "record/request.h"

/* A few bytes of host list can stand for many ranges, so the record's size is no bound on these. */
enum { MAX_HOSTS_MIB = 128, LARGE_HOSTS_BYTES = 256 * 1024 };
enum { BYTES_PER_SHARED_RANGE = 32 /* for the span that its user makes of it */ };

/* A group takes forty times the room of its shortest text. */
enum { MAX_NODE_GROUPS = 130000 };

struct reader {
	struct rc_arena *arena;
	size_t hosts_bytes;
	/* Many partitions may have the same nodes, so large lists are expanded only once. */
	struct expansion {
		const char *list;
		struct rc_hosts hosts;
	} large[MAX_HOSTS_MIB * RC_MIB / LARGE_HOSTS_BYTES];
	size_t large_count;
};

static bool read_number(jv value, enum shape shape, int64_t *number, struct rc_error *err)
{
	const char *text = rc_json_is(value, JV_KIND_STRING) ? jv_string_value(value) : NULL;

	if (!text)
		return rc_json_whole(value, number, err);
	if (shape == SECONDS && rc_choice("unlimited", text) == 0) {
		*number = RC_UNSET;
		return true;
	}
	if (shape == BYTES)
		return rc_parse_size(text, RC_ROUND_DOWN, number, err);
	return shape == SECONDS ? rc_parse_duration(text, RC_ROUND_DOWN, number, err)
				: rc_parse_count(text, number, err);
}

static bool read_text(struct rc_arena *arena, jv value, const char **text, struct rc_error *err)
{
	if (!rc_json_is(value, JV_KIND_STRING))
		return rc_json_unexpected(value, "a string", err);
	*text = rc_trimmed(arena, jv_string_value(value), strlen(jv_string_value(value)));
	return true;
}

/* A decimal may be in quotes or not. */
static bool read_decimal(struct rc_arena *arena, jv value, const char **text, struct rc_error *err)
{
	if (!rc_json_is(value, JV_KIND_NUMBER))
		return read_text(arena, value, text, err);

	jv literal = jv_dump_string(jv_copy(value), 0);
	bool ok = read_text(arena, literal, text, err);
	jv_free(literal);
	return ok;
}

static bool read_weights(struct rc_arena *arena, jv value, struct rc_array *weights,
			 struct rc_error *err)
{
	const char *text = NULL;

	if (!rc_json_is(value, JV_KIND_OBJECT))
		return rc_json_unexpected(value, "names with weights", err);
	for (struct rc_json_member m = { .object = value }; rc_json_next(&m);)
		if (!read_decimal(arena, m.value, &text, err) ||
		    !rc_add_weight(arena, weights, m.key, text, err))
			return rc_blame(err, "%s", m.key);
	return true;
}

static bool charge(struct reader *r, size_t bytes, struct rc_error *err)
{
	return (r->hosts_bytes += bytes) <= MAX_HOSTS_MIB * RC_MIB ||
	       rc_fail(err, "the record's host lists expand to more than %d MiB", MAX_HOSTS_MIB);
}

static bool expand_hosts(struct reader *r, const char *list, struct rc_hosts *hosts,
			 struct rc_error *err)
{
	size_t before = r->arena->bytes;

	if (strstr(list, RC_NO_BREAK_SPACE))
		return rc_fail(err, RC_QUOTED " holds a no-break space", list);
	for (size_t i = 0; i < r->large_count; i++) {
		if (strcmp(r->large[i].list, list) == 0) {
			*hosts = r->large[i].hosts;
			return charge(r, hosts->len * BYTES_PER_SHARED_RANGE, err);
		}
	}
	if (!rc_hosts_add(r->arena, hosts, list, 0, err))
		return false;
	if (!charge(r, r->arena->bytes - before, err))
		return false;
	rc_hosts_sort(hosts);
	if (r->arena->bytes - before >= LARGE_HOSTS_BYTES)
		r->large[r->large_count++] = (struct expansion){ list, *hosts };
	return true;
}

/* Only a list of users or accounts may be longer than others. */
static bool begin_list(struct rc_arena *arena, jv value, enum shape shape, struct rc_list *list,
		       struct rc_error *err)
{
	if (!rc_json_is(value, shape < TALLY ? JV_KIND_ARRAY : JV_KIND_OBJECT))
		return rc_json_unexpected(value,
					  shape < COUNTS  ? "a list of names"
					  : shape < TALLY ? "a list of counts"
							  : "names with amounts",
					  err);
	rc_state_list(arena, list);
	return shape == MEMBERS || rc_json_length(value) <= RC_MAX_LIST ||
	       rc_fail(err, "has more than %d entries", RC_MAX_LIST);
}

static bool read_list(struct rc_arena *arena, jv value, enum shape shape, struct rc_list *list,
		      struct rc_error *err)
{
	const char *name = "";
	int64_t number = 0;

	if (!begin_list(arena, value, shape, list, err))
		return false;
	for (int i = 0; shape < TALLY && i < rc_json_length(value); i++) {
		if (shape == COUNTS ? !read_number(rc_json_item(value, i), COUNT, &number, err)
				    : !read_text(arena, rc_json_item(value, i), &name, err))
			return false;
		rc_list_add(arena, list, name, number);
	}
	for (struct rc_json_member m = { .object = value }; rc_json_next(&m);) {
		int unit = shape == LIMITS ? rc_choice("mem|time", m.key) : -1;

		if (!read_number(m.value,
				 unit == 0   ? BYTES
				 : unit == 1 ? SECONDS
					     : COUNT,
				 &number, err))
			return rc_blame(err, "%s", m.key);
		rc_list_add(arena, list, rc_copy(arena, m.key, strlen(m.key)), number);
	}
	return true;
}

static bool read_object(struct reader *r, jv object, const struct field *fields, void *record,
			struct rc_error *err);

static bool read_field(struct reader *r, jv value, const struct field *field, void *record,
		       struct rc_error *err)
{
	struct rc_arena *arena = r->arena;
	void *member = (char *)record + field->offset;
	const char *text = NULL;

	switch (field->shape) {
	case DATE:
		return read_text(arena, value, &text, err) && rc_parse_date(text, member, err);
	case FACTOR:
		return read_decimal(arena, value, &text, err) && rc_parse_factor(text, member, err);
	case IDS:
		return read_decimal(arena, value, &text, err) &&
		       rc_parse_ids(arena, text, member, err);
	case WEIGHTS:
		return read_weights(arena, value, member, err);
	case FLAG:
		return rc_json_flag(value, member, err);
	case TEXT:
		return read_text(arena, value, member, err);
	case HOSTS:
		return read_text(arena, value, member, err) &&
		       expand_hosts(r, *(const char **)member,
				    (void *)((char *)record + field->hosts_offset), err);
	case NAMES:
	case MEMBERS:
	case COUNTS:
	case TALLY:
	case LIMITS:
		return read_list(arena, value, field->shape, member, err);
	case ONE:
		return read_object(r, value, rc_cluster_parts[field->part].fields,
				   rc_part_add(arena, member, field->part), err);
	case MANY:
		if (field->part == RC_NODES_PART && rc_json_length(value) > MAX_NODE_GROUPS)
			return rc_fail(
				err,
				"has more than %d groups (put like nodes in one, as in n[1-100])",
				MAX_NODE_GROUPS);
		((struct rc_array *)member)->items = rc_alloc(arena, 1, 1);
		return rc_json_is(value, JV_KIND_ARRAY) || rc_json_unexpected(value, "a list", err);
	default:
		return read_number(value, field->shape, member, err);
	}
}

static bool unknown_field(const struct field *fields, const char *key, struct rc_error *err)
{
	struct rc_guess guess = { .word = key };

	for (; fields->name; fields++)
		rc_guess_offer(&guess, fields->name);
	rc_fail_unknown(err, "field", &guess, "rc-cluster(5)");
	return rc_blame(err, "%s", key);
}

static bool read_object(struct reader *r, jv object, const struct field *fields, void *record,
			struct rc_error *err)
{
	uint64_t seen = 0;

	if (!rc_json_is(object, JV_KIND_OBJECT))
		return rc_json_unexpected(object, "an object", err);
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) {
		const struct field *field = fields;

		while (field->name && strcasecmp(field->name, m.key) != 0)
			field++;
		if (!field->name)
			return unknown_field(fields, m.key, err);
		if (rc_json_is(m.value, JV_KIND_NULL))
			continue;
		if (seen >> (field - fields) & 1)
			return rc_fail_in(err, m.key, "is given twice");
		seen |= UINT64_C(1) << (field - fields);
		if (!read_field(r, m.value, field, record, err))
			return rc_blame(err, "%s", m.key);
		for (int i = 0; field->shape == MANY && i < rc_json_length(m.value); i++)
			if (!read_object(r, rc_json_item(m.value, i),
					 rc_cluster_parts[field->part].fields,
					 rc_part_add(r->arena,
						     (void *)((char *)record + field->offset),
						     field->part),
					 err))
				return rc_blame(err, "%s[%d]", m.key, i);
	}
	for (const struct field *field = fields; field->name; field++)
		if (field->required && !(seen >> (field - fields) & 1))
			return rc_fail(err, "needs \"%s\"", field->name);
	return true;
}

bool rc_cluster_read(struct rc_arena *arena, jv record, struct rc_cluster *cluster,
		     struct rc_error *err)
{
	*cluster = (struct rc_cluster){ .date = RC_UNSET };
	return read_object(&(struct reader){ arena }, record, rc_cluster_fields, cluster, err);
}

bool rc_cluster_read_item(struct rc_arena *arena, jv item, struct rc_cluster *cluster,
			  enum rc_part part, struct rc_error *err)
{
	return read_object(&(struct reader){ arena }, item, rc_cluster_parts[part].fields,
			   rc_cluster_add(arena, cluster, part), err);
}
