/* The attributes of an ad. */
#include <strings.h>

#include "classad.h"

enum { CHAIN_BITS = 8, WORTH_INDEXING = 12 };

struct attribute *add_attribute(struct ad *ad, struct slice name)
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

void set_attribute(struct ad *ad, const char *name, struct value value)
{
	add_attribute(ad, slice_of(name))->node = literal(ad->arena, value);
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

void index_ad(struct ad *ad)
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

struct attribute *find_attribute(struct ad **ad, struct slice name)
{
	for (struct ad *in = *ad; in; in = in->under)
		for (size_t at = in->chains ? in->chains[hash(name)] : in->count; at;) {
			struct attribute *attribute = &in->attributes[at - 1];

			if (attribute->name.len == name.len &&
			    strncasecmp(attribute->name.at, name.at, name.len) == 0) {
				*ad = in;
				return attribute;
			}
			at = in->chains ? attribute->previous : at - 1;
		}
	return NULL;
}
