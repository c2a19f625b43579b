#include "rc-parse/merge.h"

#include "core/units.h"
#include "record/gres.h"

enum { MAX_JOBS = 20000, MAX_WORK = 50 * MAX_JOBS };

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

static struct rc_request *add_result(struct merger *merger)
{
	merger->results =
		rc_grow(&merger->arena, merger->results, merger->count, sizeof *merger->results);
	merger->results[merger->count] = (struct rc_request){ 0 };
	return &merger->results[merger->count++];
}

/* Replaced values stay in the arena, so a long stream moves to a new one now and then. */
static void compact(struct merger *merger)
{
	if (merger->arena.bytes <= 2 * merger->live_bytes + 256 * RC_KIB)
		return;

	struct merger old = *merger;
	*merger = (struct merger){ .jobs_of_file = old.jobs_of_file, .work = old.work };
	for (size_t i = 0; i < old.count; i++)
		overlay(&merger->arena, add_result(merger), &old.results[i]);
	overlay(&merger->arena, &merger->below, &old.below);
	merger->live_bytes = merger->arena.bytes;
	rc_arena_free(&old.arena);
}

static bool lay_part(struct rc_arena *arena, struct rc_request *merged,
		     const struct rc_request *later, struct rc_error *err)
{
	for (const struct rc_extra *e = NULL; rc_next_extra(later, &e);)
		if (rc_extra(merged, e->scheduler).len + e->entries.len > RC_MAX_LIST)
			return rc_fail_in(err, "extra", "adds up to more than %d entries",
					  RC_MAX_LIST);
	make_way(arena, merged, later);
	overlay(arena, merged, later);
	return true;
}

static void repeat_as_components(struct rc_arena *arena, struct rc_request *request, size_t count)
{
	struct rc_request whole = { .components = rc_alloc(arena, count, sizeof whole),
				    .component_count = count };

	for (size_t i = 0; i < count; i++)
		overlay(arena, &whole.components[i], request);
	*request = whole;
}

/* What is merged with a heterogeneous job is merged with each of its components. */
static bool lay(struct rc_arena *arena, struct rc_request *merged, const struct rc_request *later,
		struct rc_error *err)
{
	if (merged->refused || later->refused) {
		*merged = (struct rc_request){ .refused =
						       merged->refused
							       ? merged->refused
							       : keep_text(arena, later->refused) };
		return true;
	}
	if (merged->components && later->components)
		return rc_fail_in(err, "components", "two heterogeneous jobs cannot be merged");
	if (later->components)
		repeat_as_components(arena, merged, later->component_count);

	size_t count;
	struct rc_request *parts = rc_parts(merged, &count);
	for (size_t i = 0; i < count; i++)
		if (!lay_part(arena, &parts[i], later->components ? &later->components[i] : later,
			      err))
			return false;
	if (merged->components && later->at[RC_HOLD].state != RC_ABSENT)
		keep_field(arena, merged, later, RC_HOLD);
	return true;
}

static bool charge(struct merger *merger, struct rc_request *result, struct rc_error *err)
{
	size_t parts;

	rc_parts(result, &parts);
	merger->work += merger->count > 1 || parts > 1 ? parts : 0;
	return (merger->count <= MAX_JOBS && merger->work <= MAX_WORK) ||
	       rc_fail(err, "there is too much to merge (see rc-limits(7))");
}

bool merge(struct merger *merger, const struct rc_request *later, struct rc_error *err)
{
	if (!merger->count)
		add_result(merger);
	for (size_t i = 0; i < merger->count; i++)
		if (!lay(&merger->arena, &merger->results[i], later, err) ||
		    !charge(merger, &merger->results[i], err))
			return false;
	compact(merger);
	return true;
}

bool merge_job(struct merger *merger, const struct rc_request *job, struct rc_error *err)
{
	if (!merger->jobs_of_file++) {
		merger->below = (struct rc_request){ 0 };
		if (merger->count)
			overlay(&merger->arena, &merger->below, merger->results);
		return merge(merger, job, err);
	}
	if (merger->count >= merger->jobs_of_file)
		return rc_fail(err, "two files that each hold several jobs cannot be merged");

	struct rc_request *result = add_result(merger);
	overlay(&merger->arena, result, &merger->below);
	return lay(&merger->arena, result, job, err) && charge(merger, result, err);
}
