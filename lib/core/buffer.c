#include "core/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/alloc.h"

void rc_buf_grow(struct rc_buf *buf, size_t bytes)
{
	size_t capacity = 2 * buf->len + bytes + 256;

	buf->data = rc_realloc(buf->data, capacity);
	buf->capacity = capacity;
}

void rc_buf_free(struct rc_buf *buf)
{
	free(buf->data);
	*buf = (struct rc_buf){ 0 };
}

/* Not printf, which would add a tenth to the cost of a request. */
void rc_put_number(struct rc_buf *buf, int64_t number)
{
	char digits[20];
	size_t at = sizeof digits;
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

	do
		digits[--at] = (char)('0' + rest % 10);
	while (rest /= 10);
	if (number < 0)
		digits[--at] = '-';
	rc_put_bytes(buf, digits + at, sizeof digits - at);
}

void rc_put_format(struct rc_buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	size_t len = (size_t)vsnprintf(NULL, 0, format, args);
	va_end(args);

	char *end = rc_buf_room(buf, len);
	va_start(args, format);
	vsnprintf(end, len + 1, format, args);
	va_end(args);
	buf->len += len;
}

char *rc_buf_keep(struct rc_arena *arena, struct rc_buf *buf)
{
	char *text = rc_copy(arena, buf->len ? buf->data : "", buf->len);

	rc_buf_free(buf);
	return text;
}

char *rc_buf_keep_any(struct rc_arena *arena, struct rc_buf *buf)
{
	char *text = buf->len ? rc_buf_keep(arena, buf) : NULL;

	rc_buf_free(buf);
	return text;
}
