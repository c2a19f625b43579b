#include "core/alloc.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 8192, FIRST_CAPACITY = 4 };

struct rc_block {
	struct rc_block *next;
	size_t used, capacity;
	alignas(max_align_t) char data[];
};

jmp_buf rc_no_memory;

void *rc_realloc(void *old, size_t bytes)
{
	void *memory = realloc(old, bytes);

	if (!memory)
		longjmp(rc_no_memory, 1);
	return memory;
}

void *rc_alloc(struct rc_arena *arena, size_t count, size_t size)
{
	struct rc_block *block = arena->blocks;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		longjmp(rc_no_memory, 1);
	bytes += -bytes % alignof(max_align_t);
	if (!block || block->capacity - block->used < bytes) {
		size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;

		block = rc_realloc(NULL, sizeof *block + capacity);
		*block = (struct rc_block){ arena->blocks, 0, capacity };
		arena->blocks = block;
		arena->bytes += capacity;
	}
	block->used += bytes;
	return memset(block->data + block->used - bytes, 0, bytes);
}

char *rc_copy(struct rc_arena *arena, const char *text, size_t len)
{
	return memcpy(rc_alloc(arena, len + 1, 1), text, len);
}

char *rc_format(struct rc_arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	size_t bytes = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);

	char *text = rc_alloc(arena, bytes, 1);
	va_start(args, format);
	vsnprintf(text, bytes, format, args);
	va_end(args);
	return text;
}

void rc_arena_free(struct rc_arena *arena)
{
	while (arena->blocks) {
		struct rc_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
	arena->bytes = 0;
}

/* Capacities are powers of two, so the length alone tells when an array may be full. */
void *rc_grow(struct rc_arena *arena, void *array, size_t len, size_t size)
{
	if (!array)
		return rc_alloc(arena, FIRST_CAPACITY, size);
	if (len < FIRST_CAPACITY || (len & (len - 1)) != 0)
		return array;
	return memcpy(rc_alloc(arena, 2 * len, size), array, len * size);
}

void rc_list_add(struct rc_arena *arena, struct rc_list *list, const char *text, int64_t number)
{
	list->items = rc_grow(arena, list->items, list->len, sizeof *list->items);
	list->items[list->len++] = (struct rc_item){ text, number };
}

struct rc_item *rc_list_find(const struct rc_list *list, const char *text)
{
	for (size_t i = 0; i < list->len; i++)
		if (strcmp(list->items[i].text, text) == 0)
			return &list->items[i];
	return NULL;
}

struct rc_list rc_split(struct rc_arena *arena, const char *text, const char *separators)
{
	struct rc_list pieces = { 0 };

	while (*(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		rc_list_add(arena, &pieces, rc_copy(arena, text, len), 0);
		text += len;
	}
	return pieces;
}
