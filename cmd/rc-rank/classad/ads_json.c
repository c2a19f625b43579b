/* An object an ad, with "/Expr(...)/" for what is no plain value. */
#include <stdlib.h>

#include "core/text.h"
#include "rc-rank/classad/ads.h"
#include "json/json.h"

struct converter {
	struct rc_input *in;
	struct ad_reader *reader;
	struct rc_arena *arena;
	const char *text; /* of the record, from the last number on */
};

/*
 * libjq 1.6 forgets whether it read 8 or 8.0, and ClassAds divide the two differently.  It keeps
 * members in the order of the text, so the next number there is the one at hand.
 */
static struct value next_number(struct converter *c, double real)
{
	const char *at = c->text;

	for (bool quoted = false; *at && (quoted || (!rc_is_digit(*at) && *at != '-')); at++) {
		quoted ^= *at == '"';
		at += quoted && *at == '\\';
	}
	c->text = at + strspn(at, RC_DIGITS "+-.eE");
	return at + strspn(at, RC_DIGITS "-") < c->text ? real_value(real)
							: integer_value(strtoll(at, NULL, 10));
}

static const struct node *from_string(const struct converter *c, const char *string,
				      struct rc_error *err)
{
	const char *text = rc_copy(c->arena, string, strlen(string)), *fault;
	const char *inside = rc_after(text, "/Expr(");
	size_t len = inside ? strlen(inside) : 0;

	if (len < 2 || strcmp(inside + len - 2, ")/") != 0)
		return rc_literal(c->arena, string_value(text));
	return parse(c->arena, (struct slice){ inside, len - 2 }, NEW_SYNTAX, &fault, err);
}

static const struct node *convert(struct converter *c, jv value, struct rc_error *err);

static struct ad *from_object(struct converter *c, jv object, struct rc_error *err)
{
	struct ad *ad = rc_alloc(c->arena, 1, sizeof *ad);

	*ad = (struct ad){ c->arena, c->in->place };
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) {
		const struct node *node = convert(c, m.value, err);

		if (!node) {
			rc_error_within(err, "%s", m.key);
			return NULL;
		}
		rc_add_attribute(ad, slice_of(rc_copy(c->arena, m.key, strlen(m.key))))->node =
			node;
	}
	rc_index_ad(ad);
	return ad;
}

static const struct node *from_container(struct converter *c, jv value, struct rc_error *err)
{
	struct node *node = rc_alloc(c->arena, 1, sizeof *node);

	if (rc_json_is(value, JV_KIND_OBJECT)) {
		node->kind = NEW_AD;
		return (node->ad = from_object(c, value, err)) ? node : NULL;
	}
	node->kind = NEW_LIST;
	node->count = (size_t)rc_json_length(value);
	node->kids = rc_alloc(c->arena, node->count, sizeof(struct node *));
	for (size_t i = 0; i < node->count; i++)
		if (!(node->kids[i] = convert(c, rc_json_item(value, (int)i), err)))
			return NULL;
	return node;
}

static const struct node *convert(struct converter *c, jv value, struct rc_error *err)
{
	switch (jv_get_kind(value)) {
	case JV_KIND_NUMBER:
		return rc_literal(c->arena, next_number(c, jv_number_value(value)));
	case JV_KIND_STRING:
		return from_string(c, jv_string_value(value), err);
	case JV_KIND_ARRAY:
	case JV_KIND_OBJECT:
		return from_container(c, value, err);
	case JV_KIND_TRUE:
	case JV_KIND_FALSE:
		return rc_literal(c->arena, boolean_value(rc_json_is(value, JV_KIND_TRUE)));
	default:
		return rc_literal(c->arena, undefined_value());
	}
}

static bool use_record(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct converter *c = data;
	bool keep = c->reader->keep && !c->reader->count++;

	c->arena = keep ? c->reader->keep : &c->in->run->arena;
	c->text = c->in->window;

	struct ad *ad = from_object(c, json->object, err);
	return ad && c->reader->use(ad, c->reader->data, err);
}

bool read_json_ads(struct rc_input *in, struct ad_reader *reader, struct rc_error *err)
{
	return rc_each_json(in, RC_MAX_RECORD_MIB, use_record, &(struct converter){ in, reader },
			    err);
}
