#include "core/text.h"

#include <ctype.h>
#include <stdint.h>

enum { LONGEST_GUESS = 40 };

const char *rc_skip_spaces(const char *text)
{
	while (rc_is_space(*text))
		text++;
	return text;
}

char *rc_trimmed(struct rc_arena *arena, const char *text, size_t len)
{
	for (; len && rc_is_space(*text); len--)
		text++;
	while (len && rc_is_space(text[len - 1]))
		len--;
	return rc_copy(arena, text, len);
}

char *rc_lower(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

const char *rc_after(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) == 0 ? text + len : NULL;
}

static bool same_letter(char a, char b)
{
	return a == b || ((a ^ b) == ('a' ^ 'A') && isalpha((unsigned char)a));
}

const char *rc_after_any_case(const char *text, const char *prefix)
{
	for (; *prefix; prefix++)
		if (!same_letter(*text++, *prefix))
			return NULL;
	return text;
}

int rc_choice(const char *choices, const char *word)
{
	for (int i = 0; choices && *choices; i++) {
		const char *end = strchrnul(choices, '|'), *rest = word;

		for (; choices < end && same_letter(*choices, *rest); choices++)
			rest++;
		if (choices == end && !*rest)
			return i;
		choices = end + (*end == '|');
	}
	return -1;
}

/* The length of the first character; 0 if it is cut off, overlong, a surrogate or too high. */
static size_t decode(const char *text, size_t len, uint32_t *code)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t need = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || len < need)
		return 0;
	*code &= 0x7FU >> need;
	for (size_t i = 1; i < need; i++) {
		if ((bytes[i] & 0xC0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3FU);
	}
	if (*code < lowest[need] || *code > 0x10FFFF || (*code >= 0xD800 && *code <= 0xDFFF))
		return 0;
	return need;
}

size_t rc_utf8_span(const char *text, size_t len)
{
	size_t at = 0, step;
	uint32_t code;

	while (at < len && (step = decode(text + at, len - at, &code)))
		at += step;
	return at;
}

void rc_put_printable(struct rc_buf *buf, const char *text)
{
	for (const char *end = text + strlen(text); text < end;) {
		uint32_t code;
		size_t step = decode(text, (size_t)(end - text), &code);

		if (step && code >= ' ' && (code < 0x7F || code > 0xA0))
			rc_put_bytes(buf, text, step);
		else if (*text == '\n')
			rc_put(buf, "\\n");
		else
			rc_put_format(buf, "\\x%02x", step ? code : (unsigned char)*text);
		text += step ? step : 1;
	}
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Levenshtein's distance, ignoring case; b has at most LONGEST_GUESS bytes. */
static size_t edits_between(const char *a, const char *b)
{
	size_t row[LONGEST_GUESS + 1], len = strlen(b);

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= len; j++) {
			bool same = same_letter(*a, b[j - 1]);
			size_t edits = least(diagonal + !same, least(row[j], row[j - 1]) + 1);

			diagonal = row[j];
			row[j] = edits;
		}
	}
	return row[len];
}

void rc_guess_offer(struct rc_guess *guess, const char *known)
{
	size_t len = strlen(guess->word);

	if (len > LONGEST_GUESS)
		return;
	size_t edits = edits_between(known, guess->word);
	if (edits <= (len < 7 ? 1U : 2U) && (!guess->best || edits < guess->edits)) {
		guess->best = known;
		guess->edits = edits;
	}
}

bool rc_fail_unknown(struct rc_error *err, const char *what, const struct rc_guess *guess,
		     const char *page)
{
	return guess->best ? rc_fail(err, "unknown %s (try %s)", what, guess->best)
			   : rc_fail(err, "unknown %s (see %s)", what, page);
}
