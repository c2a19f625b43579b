/*
 * Memory.  No allocation returns NULL: running out jumps to the point that rc_main has set, which
 * ends the run with a message.  What a record needs comes from an arena and is released at once.
 */
#ifndef RC_ALLOC_H
#define RC_ALLOC_H

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

#include "core/error.h"

extern jmp_buf rc_no_memory;

void *rc_realloc(void *old, size_t bytes);

/* A zeroed arena is empty and ready for use. */
struct rc_arena {
	struct rc_block *blocks;
	size_t bytes; /* held by all blocks together */
};

/* Returns zeroed room for count objects. */
void *rc_alloc(struct rc_arena *arena, size_t count, size_t size);
char *rc_copy(struct rc_arena *arena, const char *text, size_t len);
char *rc_format(struct rc_arena *arena, const char *format, ...) RC_PRINTF(2, 3);
void rc_arena_free(struct rc_arena *arena);

/* Returns an array of len objects, as last returned from here or NULL, with room for one more. */
void *rc_grow(struct rc_arena *arena, void *array, size_t len, size_t size);

/* Texts in order, each with a number: a count in a tally, a line among the words of a script. */
struct rc_list {
	struct rc_item {
		const char *text;
		int64_t number;
	} * items;
	size_t len;
};

/* The text is not copied. */
void rc_list_add(struct rc_arena *arena, struct rc_list *list, const char *text, int64_t number);
struct rc_item *rc_list_find(const struct rc_list *list, const char *text);

/* The pieces of text between any of the separators, without the empty ones. */
struct rc_list rc_split(struct rc_arena *arena, const char *text, const char *separators);

#endif
