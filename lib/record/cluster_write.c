/* Writes a cluster record by its tables. */
#include "core/units.h"
#include "record/cluster_fields.h"

static bool is_stated(const struct field *field, const void *member)
{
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

static void put_object(struct rc_buf *out, const struct field *fields, const char *record)
{
	rc_put_char(out, '{');
	for (const struct field *field = fields; field->name; field++) {
		const void *member = record + field->offset;
		const struct rc_array *array = member;

		if (!is_stated(field, member))
			continue;
		rc_put_json_key(out, field->name);
		if (field->shape <= SECONDS) {
			rc_put_json_number(out, *(const int64_t *)member);
		} else if (field->shape == FLAG) {
			rc_put(out, "true");
		} else if (field->shape <= HOSTS) {
			rc_put_json_string(out, *(const char *const *)member);
		} else if (field->shape <= LIMITS) {
			rc_put_json_list(out, member, field->shape != NAMES);
		} else if (field->shape == ONE) {
			put_object(out, rc_cluster_parts[field->part].fields, array->items);
		} else {
			rc_put_char(out, '[');
			for (size_t i = 0; i < array->len; i++) {
				rc_put_json_comma(out);
				put_object(out, rc_cluster_parts[field->part].fields,
					   (const char *)array->items +
						   i * rc_cluster_parts[field->part].size);
			}
			rc_put_char(out, ']');
		}
	}
	rc_put_char(out, '}');
}

bool rc_cluster_write(struct rc_buf *out, const struct rc_cluster *cluster, struct rc_error *err)
{
	size_t start = out->len;

	put_object(out, rc_cluster_fields, (const char *)cluster);
	return rc_end_json_record(out, start, RC_MAX_CLUSTER_MIB, err);
}
