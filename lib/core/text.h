/* Small questions about text.  No command sets a locale, so letter case means ASCII case. */
#ifndef RC_TEXT_H
#define RC_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/alloc.h"
#include "core/buffer.h"

#define RC_BOM "\xEF\xBB\xBF"
#define RC_NO_BREAK_SPACE "\xC2\xA0"
#define RC_SPACES " \t\n\v\f\r"
#define RC_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define RC_DIGITS "0123456789"

static inline bool rc_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool rc_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

const char *rc_skip_spaces(const char *text);

/* A copy of the first len bytes, without the white space at either end. */
char *rc_trimmed(struct rc_arena *arena, const char *text, size_t len);

/* Changes the text, and returns it. */
char *rc_lower(char *text);

/* What follows the prefix, or NULL if text does not begin with it. */
const char *rc_after(const char *text, const char *prefix);
const char *rc_after_any_case(const char *text, const char *prefix);

/* The position of word, in any case, among choices such as "line|nul|json"; or -1. */
int rc_choice(const char *choices, const char *word);

/* The number of bytes before the first that is not part of a UTF-8 character. */
size_t rc_utf8_span(const char *text, size_t len);

/* Appends text, escaping what could end the line, steer a terminal or pass for a space. */
void rc_put_printable(struct rc_buf *buf, const char *text);

/* Finds what a mistyped word meant: offer each known word, then use best unless it is NULL. */
struct rc_guess {
	const char *word;
	const char *best;
	size_t edits;
};

void rc_guess_offer(struct rc_guess *guess, const char *known);

/* Always false.  The error offers the best guess, or else the page of the manual. */
bool rc_fail_unknown(struct rc_error *err, const char *what, const struct rc_guess *guess,
		     const char *page);

#endif
