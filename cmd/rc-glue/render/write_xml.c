/* The flat XML rendering, whose schema fixes the order of entities and of their elements. */
#include "rc-glue/glue.h"

static void put_element(struct rc_buf *out, int indent, const char *name, const char *text)
{
	rc_put_format(out, "%*s<%s>", indent, "", name);
	for (; *text; text++) {
		const char *entity = *text == '<'   ? "&lt;"
				     : *text == '>' ? "&gt;"
				     : *text == '&' ? "&amp;"
						    : NULL;

		if (entity)
			rc_put(out, entity);
		else
			rc_put_char(out, *text);
	}
	rc_put_format(out, "</%s>\n", name);
}

static void put_elements(struct rc_buf *out, const struct entity *entity, bool links)
{
	const char *value;

	for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++)
		if ((attributes[a].type == LINK) == links && !(attributes[a].traits & NOT_IN_XML))
			for (size_t at = 0; (value = next_value(entity, a, &at));)
				put_element(out, links ? 6 : 4, attributes[a].name, value);
}

static void put_entity(struct rc_buf *out, const struct entity *entity, const struct rendering *how)
{
	const struct class_info *class = &classes[entity->class];

	rc_put_format(out, "  <%s BaseType=\"%s\" CreationTime=\"%s\" Validity=\"%d\">\n",
		      class->name, class->base, how->created, VALIDITY_SECONDS);
	put_element(out, 4, "ID", entity->id);
	put_elements(out, entity, false);
	rc_put(out, "    <Associations>\n");
	put_elements(out, entity, true);
	rc_put_format(out, "    </Associations>\n  </%s>\n", class->name);
}

void write_xml(struct rc_buf *out, const struct document *document, const struct rendering *how)
{
	rc_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<GLUE2 xmlns=\"http://schemas.ogf.org/glue/2009/03/spec_2.0_r1\">\n");
	for (enum class class = 0; class < CLASS_COUNT; class ++)
		for (size_t i = 0; i < document->count; i++)
			if (document->entities[i]->class == class)
				put_entity(out, document->entities[i], how);
	rc_put(out, "</GLUE2>\n");
}
