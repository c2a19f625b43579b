/* The LDAP rendering.  It has no "version:" line, which slapadd would refuse. */
#include "rc-glue/glue.h"
#include "rc-glue/render/base64.h"

#define OWN_BASE "GLUE2GroupID=resource,o=glue"

static const char trunk[] = "dn: o=glue\nobjectClass: organization\no: glue\n\n"
			    "dn: " OWN_BASE "\nobjectClass: GLUE2Group\nGLUE2GroupID: resource\n\n";

/* What follows an attribute's name.  RFC 2849 says which values are safe as they are. */
static void put_value(struct rc_buf *out, const char *value)
{
	bool safe = !strchr(" :<", *value) && value[strlen(value) - 1] != ' ';

	for (const char *c = value; *c; c++)
		safe &= *c >= ' ' && *c <= '~';
	rc_put(out, safe ? ": " : ":: ");
	(safe ? rc_put : put_base64)(out, value);
	rc_put_char(out, '\n');
}

/* Escaped as in RFC 4514, in hexadecimal, so that a reader who splits at commas is not misled. */
static void put_dn(struct rc_buf *dn, const struct entity *entity, const char *base)
{
	for (const struct entity *step = entity; step; step = step->parent) {
		rc_put_format(dn, "GLUE2%sID=", classes[step->class].base);
		for (const char *c = step->id; *c; c++)
			rc_put_format(dn, strchr(",+\"\\<>;=# ", *c) ? "\\%02X" : "%c", *c);
		rc_put_char(dn, ',');
	}
	rc_put(dn, base);
	rc_put_char(dn, '\0');
}

static void put_entry(struct rc_buf *out, const struct entity *entity, const struct rendering *how)
{
	const struct class_info *class = &classes[entity->class];
	struct rc_buf dn = { 0 };
	const char *value;

	put_dn(&dn, entity, how->base_dn ? how->base_dn : OWN_BASE);
	rc_put(out, "dn");
	put_value(out, dn.data);
	rc_buf_free(&dn);
	rc_put_format(
		out,
		"objectClass: GLUE2Entity\nobjectClass: GLUE2%s\nobjectClass: GLUE2%s\nGLUE2%sID",
		class->base, class->name, class->base);
	put_value(out, entity->id);
	rc_put_format(out, "GLUE2EntityCreationTime: %s\nGLUE2EntityValidity: %d\n", how->created,
		      VALIDITY_SECONDS);
	for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++)
		for (size_t i = 0; i < RC_LENGTH(attributes[a].ldap) && attributes[a].ldap[i]; i++)
			for (size_t at = 0; (value = next_value(entity, a, &at));) {
				if (attributes[a].type == TRUTH && strcmp(value, "undefined") != 0)
					value = strcmp(value, "true") == 0 ? "TRUE" : "FALSE";
				rc_put_format(out, "GLUE2%s", attributes[a].ldap[i]);
				put_value(out, value);
			}
	rc_put_char(out, '\n');
}

void write_ldif(struct rc_buf *out, const struct document *document, const struct rendering *how)
{
	if (!how->base_dn)
		rc_put(out, trunk);
	for (size_t i = 0; i < document->count; i++)
		put_entry(out, document->entities[i], how);
}
