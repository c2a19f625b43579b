/* Scripts, submit files and dumps may be in any encoding, but what is kept of them may not. */
#ifndef ENCODING_H
#define ENCODING_H

#include "core/text.h"

#define NOT_UTF8 "is not UTF-8, so JSON cannot hold it (try iconv -f latin1 -t UTF-8)"

static inline bool is_utf8(const char *text)
{
	return !text || !text[rc_utf8_span(text, strlen(text))];
}

#endif
