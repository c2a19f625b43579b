/* Text under construction.  A zeroed buffer is empty; its data is not NUL-terminated. */
#ifndef RC_BUFFER_H
#define RC_BUFFER_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "alloc.h"

struct rc_buf {
	char *data;
	size_t len, capacity;
};

/* Returns the end of the text, with room for more than the given bytes there. */
char *rc_buf_room(struct rc_buf *buf, size_t bytes);
void rc_buf_free(struct rc_buf *buf);

/* Moves the text into the arena, with a NUL after it, and frees the buffer. */
char *rc_buf_keep(struct rc_arena *arena, struct rc_buf *buf);

void rc_put_bytes(struct rc_buf *buf, const char *bytes, size_t len);
void rc_put_number(struct rc_buf *buf, int64_t number);
void rc_put_format(struct rc_buf *buf, const char *format, ...) RC_PRINTF(2, 3);

static inline void rc_put(struct rc_buf *buf, const char *text)
{
	rc_put_bytes(buf, text, strlen(text));
}

static inline void rc_put_char(struct rc_buf *buf, char c)
{
	if (buf->len == buf->capacity)
		rc_buf_room(buf, 1);
	buf->data[buf->len++] = c;
}

#endif
