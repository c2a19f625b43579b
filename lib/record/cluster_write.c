/* Writes a cluster record by its tables. */
#include "core/units.h"
#include "record/cluster_fields.h"
#include "record/cluster_values.h"

static bool is_stated(const struct field *field, const void *member)
{
	if (field->shape == DATE)
		return *(const int64_t *)member > 0;
	if (field->shape <= SECONDS)
		return *(const int64_t *)member != RC_UNSET;
	if (field->shape == FLAG)
		return *(const bool *)member;
	if (field->shape <= HOSTS)
		return *(const char *const *)member;
	if (field->shape <= LIMITS)
		return ((const struct rc_list *)member)->items;
	return ((const struct rc_array *)member)->items;
}

static void put_number(struct rc_buf *out, enum shape shape, int64_t number)
{
	if (shape == DATE || shape == FACTOR) {
		rc_put_char(out, '"');
		(shape == DATE ? rc_put_date : rc_put_factor)(out, number);
		rc_put_char(out, '"');
	} else {
		rc_put_json_number(out, number);
	}
}

static void put_counts(struct rc_buf *out, const struct rc_list *counts)
{
	rc_put_char(out, '[');
	for (size_t i = 0; i < counts->len; i++) {
		rc_put_json_comma(out);
		rc_put_json_number(out, counts->items[i].number);
	}
	rc_put_char(out, ']');
}

static void put_weights(struct rc_buf *out, const struct rc_array *weights)
{
	rc_put_char(out, '{');
	rc_each (const struct rc_weight, weight, *weights) {
		rc_put_json_key(out, weight->name);
		rc_put_json_string(out, weight->text);
	}
	rc_put_char(out, '}');
}

static void put_object(struct rc_buf *out, const struct field *fields, const char *record);

static void put_items(struct rc_buf *out, const struct part *part, const struct rc_array *array)
{
	/* Items may share a long list.  Past this, the record is refused whatever follows. */
	size_t end = out->len + ((size_t)RC_MAX_ASSOCIATIONS_MIB << 20);

	rc_put_char(out, '[');
	for (size_t i = 0; i < array->len && out->len <= end; i++) {
		rc_put_json_comma(out);
		put_object(out, part->fields, (const char *)array->items + i * part->size);
	}
	rc_put_char(out, ']');
}

static void put_value(struct rc_buf *out, const struct field *field, const void *member)
{
	if (field->shape <= SECONDS)
		put_number(out, field->shape, *(const int64_t *)member);
	else if (field->shape == FLAG)
		rc_put(out, "true");
	else if (field->shape <= HOSTS)
		rc_put_json_string(out, *(const char *const *)member);
	else if (field->shape == COUNTS)
		put_counts(out, member);
	else if (field->shape <= LIMITS)
		rc_put_json_list(out, member, field->shape >= TALLY);
	else if (field->shape == WEIGHTS)
		put_weights(out, member);
	else if (field->shape == ONE)
		put_object(out, rc_cluster_parts[field->part].fields,
			   ((const struct rc_array *)member)->items);
	else
		put_items(out, &rc_cluster_parts[field->part], member);
}

static void put_object(struct rc_buf *out, const struct field *fields, const char *record)
{
	rc_put_char(out, '{');
	for (const struct field *field = fields; field->name; field++) {
		if (is_stated(field, record + field->offset)) {
			rc_put_json_key(out, field->name);
			put_value(out, field, record + field->offset);
		}
	}
	rc_put_char(out, '}');
}

bool rc_cluster_write(struct rc_buf *out, const struct rc_cluster *cluster, struct rc_error *err)
{
	struct rc_cluster rest = *cluster;
	size_t start = out->len;

	rest.associations.len = 0;
	put_object(out, rc_cluster_fields, (const char *)&rest);
	if (!rc_end_json_record(out, start, RC_MAX_CLUSTER_MIB, err))
		return false;
	out->len = start;
	put_object(out, rc_cluster_fields, (const char *)cluster);
	return rc_end_json_record(out, start, RC_MAX_ASSOCIATIONS_MIB, err);
}
