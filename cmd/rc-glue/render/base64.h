/* Base64, in which LDIF holds any value that is not plain ASCII. */
#ifndef BASE64_H
#define BASE64_H

#include "core/buffer.h"

void put_base64(struct rc_buf *out, const char *text);

/* NULL if it is not base64.  A NUL in the value ends it. */
const char *from_base64(struct rc_arena *arena, const char *code);

#endif
