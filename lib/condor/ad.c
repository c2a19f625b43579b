/* The attributes of an ad. */
#include <stdlib.h>
#include <strings.h>

#include "condor/expression.h"

enum { CHAIN_BITS = 8, WORTH_INDEXING = 12 };

struct attribute *rc_add_attribute(struct ad *ad, struct slice name)
{
	if (ad->count == ad->capacity) {
		struct attribute *old = ad->attributes;

		ad->capacity = ad->capacity ? 2 * ad->capacity : 4;
		ad->attributes = rc_alloc(ad->arena, ad->capacity, sizeof *old);
		if (old)
			memcpy(ad->attributes, old, ad->count * sizeof *old);
	}
	ad->attributes[ad->count] = (struct attribute){ .name = name };
	return &ad->attributes[ad->count++];
}

void rc_set_attribute(struct ad *ad, const char *name, struct value value)
{
	rc_add_attribute(ad, slice_of(name))->node = rc_literal(ad->arena, value);
}

/* Every name of every slot is hashed and few are sought, so three letters must do. */
static uint32_t hash(struct slice name)
{
	const unsigned char *at = (const unsigned char *)name.at;
	uint32_t sample = (uint32_t)name.len;

	if (name.len)
		sample ^= (uint32_t)(at[0] << 8 | at[name.len / 2] << 16 | 0x20202000) |
			  (uint32_t)at[name.len - 1] << 24;
	return sample * 2654435761U >> (32 - CHAIN_BITS);
}

void rc_index_ad(struct ad *ad)
{
	if (ad->count < WORTH_INDEXING)
		return;
	ad->chains = rc_alloc(ad->arena, 1 << CHAIN_BITS, sizeof *ad->chains);
	for (uint32_t i = 0; i < ad->count; i++) {
		uint32_t *chain = &ad->chains[hash(ad->attributes[i].name)];

		ad->attributes[i].previous = *chain;
		*chain = i + 1;
	}
}

/* Quicker than strncasecmp on names this short. */
static bool same_letters(const char *a, const char *b, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (a[i] != b[i] &&
		    ((a[i] ^ b[i]) != 0x20 || (unsigned)((a[i] | 0x20) - 'a') > 'z' - 'a'))
			return false;
	return true;
}

struct attribute *rc_find_attribute(struct ad **ad, struct slice name)
{
	for (struct ad *in = *ad; in; in = in->under)
		for (size_t at = in->chains ? in->chains[hash(name)] : in->count; at;) {
			struct attribute *attribute = &in->attributes[at - 1];

			if (attribute->name.len == name.len &&
			    same_letters(attribute->name.at, name.at, name.len)) {
				*ad = in;
				return attribute;
			}
			at = in->chains ? attribute->previous : at - 1;
		}
	return NULL;
}

bool rc_is_repeated(struct ad *ad, const char *name)
{
	const struct attribute *last = rc_find_attribute(&ad, slice_of(name));
	struct ad before = { .attributes = ad->attributes,
			     .count = last ? (size_t)(last - ad->attributes) : 0 };

	return rc_find_attribute(&(struct ad *){ &before }, slice_of(name));
}

static int by_name(const struct attribute *a, const struct attribute *b)
{
	if (a->name.len != b->name.len)
		return a->name.len < b->name.len ? -1 : 1;
	return strncasecmp(a->name.at, b->name.at, a->name.len);
}

/* In the copies, "previous" is the number of later definitions. */
static int by_name_then_newest(const void *left, const void *right)
{
	const struct attribute *a = left, *b = right;
	int order = by_name(a, b);

	return order ? order : (a->previous > b->previous) - (a->previous < b->previous);
}

struct attribute *rc_sorted_attributes(const struct ad *ad, size_t *count)
{
	struct attribute *all = NULL;
	uint32_t total = 0;

	do {
		all = rc_realloc(all, (total + ad->count + 1) * sizeof *all);
		for (size_t i = ad->count; i--; total++) {
			all[total] = ad->attributes[i];
			all[total].previous = total;
		}
	} while ((ad = ad->under));
	qsort(all, total, sizeof *all, by_name_then_newest);
	*count = 0;
	for (size_t i = 0; i < total; i++)
		if (*count && by_name(&all[*count - 1], &all[i]) == 0)
			all[*count - 1].name = all[i].name; /* the first spelling stays */
		else
			all[(*count)++] = all[i];
	return all;
}
