#include "rc-glue/render/base64.h"

#include "core/text.h"

static const char digits[] = RC_LETTERS RC_DIGITS "+/";

void put_base64(struct rc_buf *out, const char *text)
{
	for (size_t len = strlen(text), at = 0; at < len; at += 3) {
		uint32_t bits = 0;

		for (size_t i = 0; i < 3; i++)
			bits = bits << 8 | (at + i < len ? (unsigned char)text[at + i] : 0U);
		for (size_t i = 0; i < 4; i++)
			rc_put_bytes(out, at + i <= len ? &digits[bits >> (18 - 6 * i) & 63] : "=",
				     1);
	}
}

const char *from_base64(struct rc_arena *arena, const char *code)
{
	size_t len = strspn(code, digits);
	char *text = rc_alloc(arena, len + 1, 1), *to = text;
	uint32_t bits = 0;

	if (code[len + strspn(code + len, "=")] || len % 4 == 1)
		return NULL;
	for (size_t i = 0; i < len; i++) {
		bits = (bits & 0xFFFF) << 6 | (uint32_t)(strchr(digits, code[i]) - digits);
		if (i % 4)
			*to++ = (char)(bits >> (6 - 2 * (i % 4)));
	}
	return text;
}
