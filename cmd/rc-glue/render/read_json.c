/* The JSON rendering.  Values are kept as text, for they are judged like those of LDIF. */

#include "core/text.h"
#include "rc-glue/glue.h"

/* NULL for what is no plain value. */
static const char *text_of(struct rc_arena *arena, jv value)
{
	if (rc_json_is(value, JV_KIND_STRING))
		return rc_trimmed(arena, jv_string_value(value), strlen(jv_string_value(value)));
	if (!rc_json_is(value, JV_KIND_NUMBER))
		return NULL;

	double number = jv_number_value(value);
	return rc_format(arena, "%.20g", number);
}

static bool read_entity(struct document *document, enum class class, jv object,
			struct rc_error *err)
{
	const char *id = text_of(&document->arena, rc_json_get(object, "ID"));

	if (!id)
		return rc_fail(err, "has no ID");

	struct entity *entity = add_entity(document, class, id, NULL);
	for (enum attribute a = 0; a < FIRST_NOTE; a++) {
		if (!belongs_to(a, class))
			continue;

		jv holder =
			attributes[a].type == LINK ? rc_json_get(object, "Associations") : object;
		jv value = rc_json_get(holder, attributes[a].name);
		add_text(document, entity, a, text_of(&document->arena, value));
		for (int i = 0; i < rc_json_length(value); i++)
			add_text(document, entity, a,
				 text_of(&document->arena, rc_json_item(value, i)));
	}
	return check_size(document, err);
}

static bool read_document(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	jv record = json->object;
	bool any = false;

	for (enum class class = 0; class < CLASS_COUNT; class ++) {
		jv list = rc_json_get(record, classes[class].name);

		any |= rc_json_has(record, classes[class].name);
		if (class < SHARE || class > POLICY || rc_json_is(list, JV_KIND_NULL))
			continue;
		if (!rc_json_is(list, JV_KIND_ARRAY))
			return rc_json_unexpected(list, "a list", err) ||
			       rc_blame(err, "%s", classes[class].name);
		for (int i = 0; i < rc_json_length(list); i++)
			if (!read_entity(data, class, rc_json_item(list, i), err))
				return rc_blame(err, "%s[%d]", classes[class].name, i);
	}
	return any ||
	       rc_fail(err, "this is not GLUE 2 JSON, which has keys such as ComputingShare%s",
		       rc_is_cluster(record) ? " (publish the record first, with --site)" : "");
}

bool read_json(struct rc_input *in, struct document *document, struct rc_error *err)
{
	return rc_each_json(in, RC_MAX_RECORD_MIB, read_document, document, err);
}
