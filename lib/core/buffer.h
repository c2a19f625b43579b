/* Text under construction.  A zeroed buffer is empty; its data is not NUL-terminated. */
#ifndef RC_BUFFER_H
#define RC_BUFFER_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/alloc.h"

struct rc_buf {
	char *data;
	size_t len, capacity;
};

void rc_buf_grow(struct rc_buf *buf, size_t bytes);
void rc_buf_free(struct rc_buf *buf);

/* Returns the end of the text, with room for more than the given bytes there. */
static inline char *rc_buf_room(struct rc_buf *buf, size_t bytes)
{
	if (buf->capacity - buf->len <= bytes)
		rc_buf_grow(buf, bytes);
	return buf->data + buf->len;
}

/* Moves the text into the arena, with a NUL after it, and frees the buffer. */
char *rc_buf_keep(struct rc_arena *arena, struct rc_buf *buf);

/* The same, but NULL for an empty text. */
char *rc_buf_keep_any(struct rc_arena *arena, struct rc_buf *buf);

void rc_put_number(struct rc_buf *buf, int64_t number);
void rc_put_format(struct rc_buf *buf, const char *format, ...) RC_PRINTF(2, 3);

static inline void rc_put_bytes(struct rc_buf *buf, const char *bytes, size_t len)
{
	memcpy(rc_buf_room(buf, len), bytes, len);
	buf->len += len;
}

static inline void rc_put(struct rc_buf *buf, const char *text)
{
	rc_put_bytes(buf, text, strlen(text));
}

static inline void rc_put_char(struct rc_buf *buf, char c)
{
	*rc_buf_room(buf, 0) = c;
	buf->len++;
}

#endif
