#include "rc-parse/merge.h"

#include "core/units.h"
#include "record/gres.h"

static const char *keep_text(struct rc_arena *arena, const char *text)
{
	return text ? rc_copy(arena, text, strlen(text)) : NULL;
}

static void keep_items(struct rc_arena *arena, struct rc_list *to, const struct rc_list *from)
{
	for (size_t i = 0; i < from->len; i++)
		rc_list_add(arena, to, keep_text(arena, from->items[i].text),
			    from->items[i].number);
}

static void keep_field(struct rc_arena *arena, struct rc_request *to, const struct rc_request *from,
		       enum rc_field field)
{
	const struct rc_value *value = &from->at[field];
	enum rc_kind kind = rc_fields[field].kind;
	struct rc_list list = { 0 };

	to->at[field] = *value;
	if (value->state == RC_FALSE) {
		rc_clear(to, field);
	} else if (value->state != RC_GIVEN || kind == RC_TEXT) {
		to->at[field].text = keep_text(arena, value->text);
	} else if (rc_is_list(kind)) {
		keep_items(arena, &list, value->list);
		rc_set_list(arena, to, field, list);
	}
}

void overlay(struct rc_arena *arena, struct rc_request *to, const struct rc_request *from)
{
	struct rc_list lost = rc_items(from, RC_LOST);

	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (from->at[field].state != RC_ABSENT && (field != RC_LOST || !lost.len))
			keep_field(arena, to, from, field);
	for (size_t i = 0; i < lost.len; i++)
		rc_note_loss(arena, to, lost.items[i].text);
	for (const struct rc_extra *e = NULL; rc_next_extra(from, &e);)
		keep_items(arena, rc_own_extra(to, e->scheduler), &e->entries);
	if (from->components) {
		to->component_count = from->component_count;
		to->components = rc_alloc(arena, from->component_count, sizeof *to);
		for (size_t i = 0; i < from->component_count; i++)
			overlay(arena, &to->components[i], &from->components[i]);
	}
	if (!to->refused)
		to->refused = keep_text(arena, from->refused);
}

/* Takes out of the earlier request what the later one says in another way. */
static void make_way(struct rc_arena *arena, struct rc_request *earlier,
		     const struct rc_request *later)
{
	bool replaced[RC_GROUP_COUNT] = { [RC_GPU_COUNTS] = rc_has_gpu_gres(later) };

	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		replaced[rc_fields[field].group] |= rc_has(later, field);
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (rc_fields[field].group != RC_ALONE && replaced[rc_fields[field].group])
			rc_clear(earlier, field);
	if (replaced[RC_GPU_COUNTS])
		rc_drop_gpu_gres(arena, earlier);
	if (replaced[RC_MEMORY_FORMS])
		rc_clear(earlier, RC_RETRY_RAM);
	if (rc_has(later, RC_DISK))
		rc_clear(earlier, RC_RETRY_DISK);
	if (rc_has_gpu_gres(later))
		rc_clear(earlier, RC_GPU_TYPE);
	if (rc_has(later, RC_NODES) &&
	    (rc_has(earlier, RC_NODE_COUNTS) ||
	     rc_number(later, RC_NODES) > rc_number(earlier, RC_MAX_NODES)))
		rc_clear(earlier, RC_MAX_NODES);
	if (later->at[RC_NODES].state != RC_ABSENT || later->at[RC_MAX_NODES].state != RC_ABSENT)
		rc_clear(earlier, RC_NODE_COUNTS);
}

/* Replaced values stay in the arena, so a long stream moves to a new one now and then. */
static void compact(struct merger *merger)
{
	struct merger fresh = { .count = merger->count };

	overlay(&fresh.arena, &fresh.request, &merger->request);
	fresh.live_bytes = fresh.arena.bytes;
	rc_arena_free(&merger->arena);
	*merger = fresh;
}

bool merge(struct merger *merger, const struct rc_request *later, struct rc_error *err)
{
	struct rc_request *merged = &merger->request;

	if (merger->count && !later->refused && !merged->refused &&
	    (merged->components || later->components))
		return rc_fail_in(err, "components", "a heterogeneous job cannot be merged");
	for (const struct rc_extra *e = NULL; rc_next_extra(later, &e);)
		if (rc_extra(merged, e->scheduler).len + e->entries.len > RC_MAX_LIST)
			return rc_fail_in(err, "extra", "adds up to more than %d entries",
					  RC_MAX_LIST);
	make_way(&merger->arena, merged, later);
	overlay(&merger->arena, merged, later);
	merger->count++;
	if (merger->arena.bytes > 2 * merger->live_bytes + 256 * RC_KIB)
		compact(merger);
	return true;
}
