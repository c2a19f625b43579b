/*
 * Nine attributes in ten are the same from slot to slot.  So an ad is kept as its differences from
 * an earlier one of the same layout, and a long expression is parsed once for all that have it.
 */
#include "core/text.h"
#include "rc-rank/check/judge.h"

enum { WORTH_SHARING = 24 };

struct slice text_of(const struct attribute *attribute, struct rc_buf *buffer)
{
	if (attribute->text.at)
		return attribute->text;
	buffer->len = 0;
	rc_print_node(buffer, attribute->node, NEW_SYNTAX);
	return (struct slice){ buffer->data, buffer->len };
}

static bool same(struct slice a, struct slice b)
{
	return a.len == b.len && memcmp(a.at, b.at, a.len) == 0;
}

static struct slice kept(struct rc_arena *arena, struct slice text)
{
	return (struct slice){ rc_copy(arena, text.at, text.len), text.len };
}

/* What does not parse stays text, and is an error only if it is used. */
static const struct node *parsed(struct rc_arena *arena, const struct attribute *from,
				 struct slice text)
{
	struct rc_error ignored;
	const char *fault;

	return parse(arena, text, from->text.at ? OLD_SYNTAX : NEW_SYNTAX, &fault, &ignored);
}

/* The copy has a text even if the original came from JSON, whose syntax only this file knows. */
static struct attribute copy_of(struct rc_arena *arena, const struct attribute *from,
				struct slice name, struct slice text)
{
	struct attribute copy = { name, kept(arena, text), .line = from->line };

	copy.node = from->text.at ? NULL : parsed(arena, from, copy.text);
	return copy;
}

static struct ad *new_ad(struct rc_arena *arena, struct rc_place place, size_t capacity)
{
	struct ad *ad = rc_alloc(arena, 1, sizeof *ad);

	*ad = (struct ad){ arena, place, rc_alloc(arena, capacity, sizeof *ad->attributes),
			   .capacity = capacity };
	return ad;
}

struct ad *copy_ad(struct rc_arena *arena, const struct ad *ad)
{
	struct ad *copy = new_ad(arena, ad->place, ad->count);
	struct rc_buf buffer = { 0 };

	for (const struct attribute *from = ad->attributes; copy->count < ad->count; from++)
		copy->attributes[copy->count++] =
			copy_of(arena, from, kept(arena, from->name), text_of(from, &buffer));
	rc_buf_free(&buffer);
	rc_index_ad(copy);
	return copy;
}

static bool same_layout(const struct ad *a, const struct ad *b)
{
	size_t i = 0;

	while (a->count == b->count && i < a->count &&
	       same(a->attributes[i].name, b->attributes[i].name))
		i++;
	return a->count == b->count && i == a->count;
}

static struct ad *layout_of(struct store *store, const struct ad *ad)
{
	struct check *check = store->check;

	for (size_t i = 0; i < store->layout_count && i < RECENT_LAYOUTS; i++)
		if (same_layout(store->layouts[i], ad))
			return store->layouts[i];

	struct ad *layout = copy_ad(&check->arena, ad);
	for (size_t i = 0; i < layout->count; i++)
		rc_map_add(&check->arena, &check->published, layout->attributes[i].name.at);
	return store->layouts[store->layout_count++ % RECENT_LAYOUTS] = layout;
}

static struct attribute shared_copy(struct store *store, const struct attribute *from,
				    struct slice name, struct slice text)
{
	struct rc_arena *arena = &store->check->arena;
	size_t at = store->texts.len;

	if (text.len < WORTH_SHARING || *text.at == '"')
		return copy_of(arena, from, name, text);
	if (!rc_map_find(&store->texts, rc_copy(&store->check->run->arena, text.at, text.len),
			 &at)) {
		store->shared = rc_grow(arena, store->shared, at, sizeof *store->shared);
		text = kept(arena, text);
		store->shared[at] = (struct attribute){ .text = text, parsed(arena, from, text) };
		rc_map_add(arena, &store->texts, text.at);
	}
	return (struct attribute){ name, store->shared[at].text, store->shared[at].node,
				   from->line };
}

struct ad *store_ad(struct store *store, const struct ad *ad)
{
	struct ad *layout = layout_of(store, ad);
	struct attribute *changes = rc_alloc(&store->check->run->arena, ad->count, sizeof *changes);
	struct rc_buf buffer = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < ad->count; i++) {
		struct slice text = text_of(&ad->attributes[i], &buffer);

		if (!same(text, layout->attributes[i].text))
			changes[count++] = shared_copy(store, &ad->attributes[i],
						       layout->attributes[i].name, text);
	}
	rc_buf_free(&buffer);

	struct ad *stored = new_ad(&store->check->arena, ad->place, count);
	memcpy(stored->attributes, changes, count * sizeof *changes);
	stored->count = count;
	stored->under = layout;
	rc_index_ad(stored);
	return stored;
}
