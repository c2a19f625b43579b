/* The JSON rendering: an array of entities for each class, with the links under Associations. */
#include "rc-glue/glue.h"

static void put_value(struct rc_buf *out, enum type type, const char *value)
{
	if (!value || (type == TRUTH && strcmp(value, "undefined") == 0))
		rc_put(out, "null");
	else if (type == TEXT || type == LINK)
		rc_put_json_string(out, value);
	else
		rc_put(out, value);
}

static void put_member(struct rc_buf *out, const struct entity *entity, enum attribute a)
{
	const struct attribute_info *info = &attributes[a];
	const char *value = value_of(entity, a);

	if (info->traits & NOT_IN_JSON || !(value || info->traits & ALWAYS_IN_JSON))
		return;
	rc_put_json_key(out, info->name);
	if (!(info->traits & MANY)) {
		put_value(out, info->type, value);
		return;
	}
	rc_put_char(out, '[');
	for (size_t at = 0; (value = next_value(entity, a, &at));) {
		rc_put_json_comma(out);
		put_value(out, info->type, value);
	}
	rc_put_char(out, ']');
}

static void put_members(struct rc_buf *out, const struct entity *entity, bool links)
{
	for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++)
		if (belongs_to(a, entity->class) && (attributes[a].type == LINK) == links)
			put_member(out, entity, a);
}

static void put_entity(struct rc_buf *out, const struct entity *entity, const struct rendering *how)
{
	rc_put_json_comma(out);
	rc_put(out, "{\"ID\":");
	rc_put_json_string(out, entity->id);
	rc_put_format(out, ",\"CreationTime\":\"%s\",\"Validity\":%d", how->created,
		      VALIDITY_SECONDS);
	put_members(out, entity, false);
	rc_put(out, ",\"Associations\":{");
	put_members(out, entity, true);
	rc_put(out, "}}");
}

void write_json(struct rc_buf *out, const struct document *document, const struct rendering *how)
{
	rc_put_char(out, '{');
	for (enum class class = 0; class < CLASS_COUNT; class ++) {
		rc_put_json_key(out, classes[class].name);
		rc_put_char(out, '[');
		for (size_t i = 0; i < document->count; i++)
			if (document->entities[i]->class == class)
				put_entity(out, document->entities[i], how);
		rc_put_char(out, ']');
	}
	rc_put(out, "}\n");
}
