/* Saying a thing once for all the slots of which it is true. */
#include "core/text.h"
#include "rc-rank/match/match.h"

enum { MAX_GROUPS = 200 };

const char *brief(struct rc_arena *arena, struct slice text, size_t most_bytes)
{
	char *line =
		rc_alloc(arena, (text.len < most_bytes ? text.len : most_bytes) + sizeof "...", 1);
	struct rc_buf printable = { 0 };
	size_t len = 0, at = 0;

	for (; at < text.len && len < most_bytes; at++)
		if (!rc_is_space(text.at[at]))
			line[len++] = text.at[at];
		else if (len && line[len - 1] != ' ')
			line[len++] = ' ';
	if (at < text.len)
		memcpy(line + rc_utf8_span(line, len), "...", sizeof "...");
	if (!line[strspn(line, RC_LETTERS RC_DIGITS "@._-")])
		return line;
	rc_put_printable(&printable, line);
	return rc_buf_keep(arena, &printable);
}

const char *describe_value(struct evaluation *ev, struct value value)
{
	static const char *const types[] = {
		[UNDEFINED] = "undefined", [ERROR] = "an error", [BOOLEAN] = "false",
		[INTEGER] = "a number",    [REAL] = "no number", [STRING] = "a string",
		[LIST] = "a list",         [AD] = "an ad",
	};

	if (ev->failed)
		return "an error, for a circle of references";
	if (!is_exceptional(value) || !value.lacking)
		return types[is_false(value) ? BOOLEAN : value.type];
	return rc_format(ev->arena, "%s, for lack of %s", types[value.type],
			 brief(ev->arena, slice_of(value.lacking), 80));
}

const struct group *add_to_group(struct rc_arena *arena, struct groups *groups, const char *text,
				 const char *slot_name)
{
	size_t i = 0;

	while (i < groups->len && i < MAX_GROUPS && strcmp(groups->items[i]->text, text) != 0)
		i++;
	if (i == groups->len) {
		groups->items =
			rc_grow(arena, groups->items, groups->len++, sizeof(struct group *));
		groups->items[i] = rc_alloc(arena, 1, sizeof **groups->items);
		groups->items[i]->text =
			i < MAX_GROUPS ? rc_copy(arena, text, strlen(text)) : "other causes";
	}

	struct group *group = groups->items[i];
	if (group->count < RC_LENGTH(group->names))
		group->names[group->count] = slot_name;
	group->count++;
	return group;
}

void put_groups(struct rc_buf *out, const struct groups *groups)
{
	for (size_t i = 0; i < groups->len; i++) {
		const struct group *group = groups->items[i];
		size_t named = 0;

		rc_put_format(out, "  %s\n    on %zu: ", group->text, group->count);
		for (; named < group->count && named < RC_LENGTH(group->names); named++)
			rc_put_format(out, "%s%s", named ? ", " : "", group->names[named]);
		rc_put(out, named < group->count ? ", ...\n" : "\n");
	}
}
