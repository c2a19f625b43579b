/* Writing JSON ourselves: libjq 1.6 would print 10^16 as 1e+16, and take twice as long. */
#include "json/json.h"

void rc_put_json_string(struct rc_buf *out, const char *text)
{
	rc_put_char(out, '"');
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c == '"' || *c == '\\')
			rc_put_format(out, "\\%c", *c);
		else if (*c == '\n')
			rc_put(out, "\\n");
		else if (*c == '\t')
			rc_put(out, "\\t");
		else if (*c < ' ' || *c == 0x7F)
			rc_put_format(out, "\\u%04x", *c);
		else if (*c == 0xC2 && c[1] >= 0x80 && c[1] <= 0x9F) /* these steer terminals too */
			rc_put_format(out, "\\u%04x", *++c);
		else
			rc_put_char(out, (char)*c);
	}
	rc_put_char(out, '"');
}

void rc_put_json_number(struct rc_buf *out, int64_t number)
{
	bool quoted = number > RC_JSON_MAX_EXACT;

	if (quoted)
		rc_put_char(out, '"');
	rc_put_number(out, number);
	if (quoted)
		rc_put_char(out, '"');
}

void rc_put_json_comma(struct rc_buf *out)
{
	char last = out->data[out->len - 1];

	if (last != '{' && last != '[')
		rc_put_char(out, ',');
}

void rc_put_json_key(struct rc_buf *out, const char *key)
{
	rc_put_json_comma(out);
	rc_put_json_string(out, key);
	rc_put_char(out, ':');
}

void rc_put_json_list(struct rc_buf *out, const struct rc_list *list, bool with_counts)
{
	rc_put_char(out, with_counts ? '{' : '[');
	for (size_t i = 0; i < list->len; i++) {
		rc_put_json_comma(out);
		rc_put_json_string(out, list->items[i].text);
		if (with_counts) {
			rc_put_char(out, ':');
			rc_put_json_number(out, list->items[i].number);
		}
	}
	rc_put_char(out, with_counts ? '}' : ']');
}

bool rc_end_json_record(struct rc_buf *out, size_t start, int max_mib, struct rc_error *err)
{
	if (out->len - start >= (size_t)max_mib << 20) {
		out->len = start;
		return rc_fail(err, "the record is larger than %d MiB", max_mib);
	}
	rc_put_char(out, '\n');
	return true;
}
