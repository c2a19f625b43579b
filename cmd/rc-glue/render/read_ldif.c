/*
 * LDIF as ldapsearch writes it.  An entry is known by its attributes, wherever it is in the tree.
 */
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-glue/glue.h"
#include "rc-glue/render/base64.h"

struct reader {
	struct rc_input *in;
	struct document *document;
	struct rc_buf line; /* unfolded, with a NUL */
	struct rc_place place;
	struct entity entry; /* in the run's arena; of CLASS_COUNT until its class shows */
	const char *dn;
	bool any;
};

/* A line that begins with a space continues the one before. */
static bool next_line(struct reader *r, struct rc_error *err)
{
	struct rc_input *in = r->in;

	r->line.len = 0;
	r->place = in->place;
	do {
		size_t whole, skip = r->line.len > 0;

		if (!rc_input_line(in, RC_MAX_RECORD_MIB, &whole, err))
			return false;

		size_t len = whole - (whole && in->window[whole - 1] == '\n');
		len -= len > skip && in->window[len - 1] == '\r';
		if (r->line.len + len > RC_MAX_RECORD_MIB * RC_MIB)
			return rc_fail_at(err, r->place, "a line is longer than %d MiB",
					  RC_MAX_RECORD_MIB);
		rc_put_bytes(&r->line, in->window + skip, len - skip);
		rc_input_take(in, whole);
		rc_input_fill(in, 1);
	} while (r->line.len && *in->window == ' ');
	rc_put_char(&r->line, '\0');
	return true;
}

static void end_entry(struct reader *r)
{
	struct rc_arena *arena = &r->document->arena;
	const char *id = r->entry.id ? r->entry.id : r->dn;

	if (id && r->entry.class >= SHARE && r->entry.class <= POLICY) {
		struct entity *entity =
			add_entity(r->document, r->entry.class, rc_format(arena, "%s", id), NULL);

		for (size_t i = 0; i < r->entry.values.len; i++)
			add_text(r->document, entity,
				 (enum attribute)r->entry.values.items[i].number,
				 rc_format(arena, "%s", r->entry.values.items[i].text));
	}
	r->entry = (struct entity){ CLASS_COUNT };
	r->dn = NULL;
	rc_end_record(r->in->run);
}

/* The name comes without "GLUE2".  A search for some attributes returns no objectClass. */
static void take_attribute(struct reader *r, const char *name, const char *value)
{
	for (enum class class = SHARE; class <= POLICY; class ++) {
		const char *rest = rc_after_any_case(name, classes[class].base);

		if (rest && strcasecmp(rest, "ID") == 0)
			r->entry.id = value;
		if (rc_after_any_case(name, classes[class].name))
			r->entry.class = class;
	}
	for (enum attribute a = 0; a < FIRST_NOTE; a++)
		for (size_t i = 0; i < RC_LENGTH(attributes[a].ldap) && attributes[a].ldap[i]; i++)
			if (strcasecmp(attributes[a].ldap[i], name) == 0)
				rc_list_add(&r->in->run->arena, &r->entry.values, value, a);
}

/* line = name (";" option)* (":" value | "::" base64) */
static bool take_line(struct reader *r, const char *line, struct rc_error *err)
{
	struct rc_arena *arena = &r->in->run->arena;
	size_t len = strspn(line, RC_LETTERS RC_DIGITS "-.;");
	const char *colon = line + len + strspn(line + len, " \t"), *rest;

	if (rc_after(colon + strspn(colon, ": \t"), RC_NO_BREAK_SPACE))
		return rc_fail(err, RC_QUOTED " holds a no-break space", line);
	if (!len || *colon != ':')
		return rc_fail(err,
			       RC_QUOTED
			       " is not a line of LDIF (the formats read are LDIF and JSON)",
			       line);
	if (!strncasecmp(line, "dn:", 3))
		end_entry(r);

	bool coded = colon[1] == ':';
	const char *name = rc_copy(arena, line, strcspn(line, ";: \t"));
	const char *value = rc_trimmed(arena, colon + 1 + coded, strlen(colon + 1 + coded));
	if (coded && !(value = from_base64(arena, value)))
		return rc_fail_in(err, name, "the value is not base64");
	if (strcasecmp(name, "dn") == 0)
		r->any = (r->dn = value);
	else if (!r->dn && strcasecmp(name, "result") == 0 && *value != '0')
		rc_warn(r->in->run, r->place, NULL,
			"the search ended with " RC_QUOTED ", so shares may be missing", value);
	else if ((rest = rc_after_any_case(strcasecmp(name, "objectClass") == 0 ? value : name,
					   "GLUE2")))
		take_attribute(r, rest, value);
	r->any |= strcasecmp(name, "result") == 0;
	if (arena->bytes > RC_MAX_FILE_MIB * RC_MIB)
		return rc_fail(err, "an entry takes more than %d MiB", RC_MAX_FILE_MIB);
	return check_size(r->document, err);
}

static bool read_lines(struct reader *r, struct rc_error *err)
{
	while (r->in->len || rc_input_more(r->in)) {
		if (!next_line(r, err))
			return false;

		const char *line = rc_after(r->line.data, RC_BOM) ? r->line.data + strlen(RC_BOM)
								  : r->line.data;
		if (!*(line = rc_skip_spaces(line)))
			end_entry(r);
		else if (*line != '#' && !take_line(r, line, err))
			return rc_at(err, r->place);
	}
	end_entry(r);
	return rc_input_sound(r->in, err) &&
	       (r->any ||
		rc_fail_at(err, rc_whole_file(r->place.file),
			   "the input has no LDIF entry (the formats read are LDIF and JSON)"));
}

bool read_ldif(struct rc_input *in, struct document *document, struct rc_error *err)
{
	struct reader reader = { in, document, .entry.class = CLASS_COUNT };
	bool ok = read_lines(&reader, err);

	rc_buf_free(&reader.line);
	return ok;
}
