/* A YAML document as JSON.  Scalars have the types of YAML 1.2, and merge keys are those of 1.1. */
#include "core/map.h"
#include "core/text.h"
#include "rc-parse/yaml/tree.h"

struct writer {
	struct rc_buf *out;
	long line;
};

/* The keys that a mapping has so far, kept only if it merges others. */
struct keys {
	struct rc_arena arena;
	struct rc_map names;
};

/* Other spellings, such as .5 and 0x10, stay text, for the reader of the field to judge. */
static bool is_json_number(const char *text)
{
	struct rc_decimal decimal;
	const char *end = rc_scan_decimal(text += *text == '-', &decimal);

	return end && !*end && rc_is_digit(*text) && !(*text == '0' && rc_is_digit(text[1])) &&
	       (decimal.fraction_len || !strchr(text, '.'));
}

static void put_scalar(struct rc_buf *out, const struct node *node)
{
	static const char *const words[] = { "null", "true", "false" };
	int word = rc_choice("null|true|false", node->text);

	if (node->kind == PLAIN && (!*node->text || strcmp(node->text, "~") == 0))
		rc_put(out, "null");
	else if (node->kind == PLAIN && word >= 0)
		rc_put(out, words[word]);
	else if (node->kind == PLAIN && is_json_number(node->text))
		rc_put(out, node->text);
	else
		rc_put_json_string(out, node->text);
}

static void begin_entry(struct writer *w, const struct node *entry)
{
	rc_put_json_comma(w->out);
	for (; w->line < entry->line; w->line++)
		rc_put_char(w->out, '\n');
}

static void put_node(struct writer *w, const struct node *node);

/* A mapping's own keys count over merged ones, and those merged first over later ones. */
static void put_members(struct writer *w, const struct node *node, struct keys *seen, bool merged)
{
	const struct node *key;

	if (node->kind == SEQUENCE) {
		for (const struct node *item = node->first; item; item = item->next)
			put_members(w, item, seen, true);
		return;
	}
	for (key = node->first; key; key = key->next->next) {
		size_t known = seen ? seen->names.len : 0;

		if (is_merge_key(key) ||
		    (seen && rc_map_add(&seen->arena, &seen->names, key->text) < known && merged))
			continue;
		begin_entry(w, key);
		rc_put_json_string(w->out, key->text);
		rc_put_char(w->out, ':');
		put_node(w, key->next);
	}
	for (key = node->first; key; key = key->next->next)
		if (is_merge_key(key))
			put_members(w, key->next, seen, true);
}

static bool has_merge_key(const struct node *mapping)
{
	for (const struct node *key = mapping->first; key; key = key->next->next)
		if (is_merge_key(key))
			return true;
	return false;
}

static void put_node(struct writer *w, const struct node *node)
{
	if (node->kind == MAPPING) {
		struct keys seen = { .names.exact = true };

		rc_put_char(w->out, '{');
		put_members(w, node, has_merge_key(node) ? &seen : NULL, false);
		rc_put_char(w->out, '}');
		rc_arena_free(&seen.arena);
	} else if (node->kind == SEQUENCE) {
		rc_put_char(w->out, '[');
		for (const struct node *item = node->first; item; item = item->next) {
			begin_entry(w, item);
			put_node(w, item);
		}
		rc_put_char(w->out, ']');
	} else {
		put_scalar(w->out, node);
	}
}

void put_document(struct rc_buf *out, const struct node *root)
{
	put_node(&(struct writer){ out, root->line }, root);
}
