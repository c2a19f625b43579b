/* Words for a POSIX shell. */
#include <limits.h>

#include "core/text.h"
#include "slurm/words.h"

/* The length of the control character that begins the text, or 0. */
static size_t control_length(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	if (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] < 0xA0)
		return 2;
	return bytes[0] < ' ' || bytes[0] == 0x7F;
}

/* Not every shell knows $'\033', so printf keeps control characters from the terminal. */
void rc_put_quoted(struct rc_buf *out, const char *text)
{
	rc_put_char(out, '\'');
	while (*text) {
		size_t len = *text == '\n' ? 0 : control_length(text); /* $(...) would drop it */

		if (!len) {
			rc_put(out, *text == '\'' ? "'\\'" : "");
			rc_put_char(out, *text++);
			continue;
		}
		rc_put(out, "'\"$(printf '");
		while (len--)
			rc_put_format(out, "\\%03o", (unsigned char)*text++);
		rc_put(out, "')\"'");
	}
	rc_put_char(out, '\'');
}

/* The length of the start that needs no quotes.  strspn would build the table for each word. */
static size_t plain_span(const char *word)
{
	static bool is_plain[UCHAR_MAX + 1];
	size_t len = 0;

	if (!is_plain['a'])
		for (const char *c = RC_LETTERS RC_DIGITS "-=_,:./@%+"; *c; c++)
			is_plain[(unsigned char)*c] = true;
	while (is_plain[(unsigned char)word[len]])
		len++;
	return len;
}

size_t rc_put_shell_word(struct rc_buf *out, const char *word)
{
	size_t plain = plain_span(word);

	if (!word[plain]) {
		rc_put_bytes(out, word, plain);
		return plain;
	}

	size_t name = strcspn(word, "=") + 1, bare = name <= plain ? name : 0;
	rc_put_bytes(out, word, bare);
	rc_put_quoted(out, word + bare);
	return strlen(word);
}
