#include "record/launch.h"

#include "core/text.h"

#define MARK '\1' /* twice, it stands for itself */

bool rc_next_piece(struct rc_arena *arena, struct rc_piece *piece)
{
	const char *at = piece->rest;

	if (!*at)
		return false;
	*piece = (struct rc_piece){ .is_fact = at[0] == MARK && at[1] != MARK };
	if (*at != MARK) {
		piece->rest = strchrnul(at, MARK);
		piece->text = rc_copy(arena, at, (size_t)(piece->rest - at));
		return true;
	}
	while (rc_is_digit(*++at))
		piece->width = 10 * piece->width + *at - '0';
	piece->text = rc_copy(arena, (char[]){ MARK, *at }, 1 + piece->is_fact);
	piece->rest = at + 1;
	return true;
}

void rc_put_plain(struct rc_buf *template, const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		rc_put_bytes(template, (char[]){ text[i], MARK }, 1 + (text[i] == MARK));
}

void rc_put_fact(struct rc_buf *template, const char *fact, int width)
{
	rc_put_format(template, "%c%.0d%s", MARK, width, fact + 1);
}

const char *rc_plain_template(struct rc_arena *arena, const char *text)
{
	struct rc_buf template = { 0 };

	rc_put_plain(&template, text, strlen(text));
	return rc_buf_keep(arena, &template);
}

struct rc_list rc_plain_templates(struct rc_arena *arena, struct rc_list texts)
{
	struct rc_list templates = { 0 };

	for (size_t i = 0; i < texts.len; i++)
		rc_list_add(arena, &templates, rc_plain_template(arena, texts.items[i].text), 0);
	return templates;
}

const char *rc_spelling_of(const struct rc_spelling *table, const char *value)
{
	while (table->name && strcmp(table->value, value) != 0)
		table++;
	return table->name;
}
