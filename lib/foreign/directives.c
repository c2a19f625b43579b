#include "foreign/directives.h"

#define BLANKS " \t\r"

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/* Or with the dash or the no-break space that a word processor has put there. */
static bool begins_with_option(const char *words)
{
	words = skip_blanks(words);
	return (*words == '-' && words[1] && strchr(RC_LETTERS "-", words[1])) ||
	       rc_after(words, "\xE2\x80\x93") || rc_after(words, RC_NO_BREAK_SPACE "-");
}

/* A loose prefix may well begin a sentence, and so counts only before an option. */
static bool marks(struct rc_foreign_line *line, const char *words, bool is_loose)
{
	line->words = words;
	return words && (begins_with_option(words) || (!is_loose && strchr(" \t", *words)));
}

static enum rc_dialect classify(struct rc_foreign_line *line)
{
	const char *first = skip_blanks(line->text);

	if (*first != '#')
		return RC_NO_DIALECT;
	if (marks(line, rc_after(first, "#PBS"), false))
		return RC_PBS;
	if (marks(line, rc_after(skip_blanks(first + 1), "BSUB"), first[1] != 'B'))
		return RC_LSF;
	if (marks(line, rc_after(line->text, "#$"), false))
		return RC_SGE;
	first += strspn(first, "#" BLANKS);
	if (marks(line, rc_after(first, "flux:"), true) ||
	    marks(line, rc_after(first, "FLUX:"), true))
		return RC_FLUX;
	return RC_NO_DIALECT;
}

static bool is_continued(const struct rc_foreign_line *line)
{
	return (line->dialect == RC_PBS || line->dialect == RC_LSF) && *line->next &&
	       line->end[-1] == '\\';
}

bool rc_next_foreign_line(struct rc_foreign_line *line)
{
	if (!*line->next)
		return false;
	line->text = line->next;
	line->dialect = classify(line);
	do {
		const char *start = line->next;

		line->number++;
		line->end = strchrnul(start, '\n');
		line->next = line->end + (*line->end == '\n');
		line->end -= line->end > start && line->end[-1] == '\r';
	} while (is_continued(line));
	line->after_command |= !strchr("#:\n", *skip_blanks(line->text));
	return true;
}

/* Copies one word and returns its end, or NULL if a quote is left open. */
static const char *copy_word(const char *p, const char *end, char *word)
{
	char quote = '\0';

	for (; p < end && (quote || !rc_is_space(*p)); p++)
		if (*p == '\\' && (p[1] == '\n' || (p[1] == '\r' && p[2] == '\n')))
			p += 1 + (p[1] == '\r');
		else if (quote ? *p == quote : *p == '"' || *p == '\'')
			quote = (char)(quote ? '\0' : *p);
		else
			*word++ = *p;
	return quote ? NULL : p;
}

const char *rc_split_directive(struct rc_arena *arena, const struct rc_foreign_line *line,
			       struct rc_list *words)
{
	const char *p = line->words;
	char *word = rc_alloc(arena, (size_t)(line->end - p) + 2, 1);

	for (; p < line->end && *p != '#'; p += p < line->end) {
		const char *start = p;

		if (!(p = copy_word(p, line->end, word)))
			return NULL;
		if (!*word && *start != '"' && *start != '\'')
			continue;
		rc_list_add(arena, words, word, line->number);
		word += strlen(word) + 1;
	}
	return p < line->end ? rc_copy(arena, p, (size_t)(line->end - p)) : "";
}

bool rc_is_foreign_option(const struct rc_foreign_line *line)
{
	return line->dialect != RC_NO_DIALECT && begins_with_option(line->words);
}

/* What follows the first command may be a here-document, so it counts only without a header. */
unsigned rc_dialects_of(const char *script)
{
	enum { SLURM = 1U << RC_DIALECT_COUNT };
	unsigned early = 0, late = 0;

	for (struct rc_foreign_line line = { .next = script };
	     rc_next_foreign_line(&line) && !(early && line.after_command);)
		*(line.after_command ? &late : &early) |= rc_after(line.text, "#SBATCH") ? SLURM
							  : rc_is_foreign_option(&line)
								  ? 1U << line.dialect
								  : 0;

	unsigned found = early ? early : late;
	return found & SLURM ? 0 : found;
}

/* -S SHELL, or for PBS -S SHELL@HOST,... */
static const char *shell_of(struct rc_arena *arena, const struct rc_foreign_line *line)
{
	struct rc_list words = { 0 };

	rc_split_directive(arena, line, &words);
	for (size_t i = 1; i < words.len; i++)
		if (strcmp(words.items[i - 1].text, "-S") == 0 && *words.items[i].text == '/')
			return rc_copy(arena, words.items[i].text,
				       strcspn(words.items[i].text, "@,"));
	return NULL;
}

/* Later directives stay, as they may be in a here-document.  Grid Engine's -S counts over "#!". */
const char *rc_without_directives(struct rc_arena *arena, const char *script)
{
	const char *rest = rc_after(script, "#!") ? strchrnul(script, '\n') : script;
	const char *shell = rest > script ? NULL : "/bin/bash", *named;
	struct rc_buf kept = { 0 };

	for (struct rc_foreign_line line = { .next = script }; rc_next_foreign_line(&line);)
		if (line.dialect == RC_NO_DIALECT || line.after_command)
			rc_put_bytes(&kept, line.text, (size_t)(line.next - line.text));
		else if ((line.dialect == RC_SGE || (line.dialect == RC_PBS && rest == script)) &&
			 (named = shell_of(arena, &line)))
			shell = named;

	const char *body = rc_buf_keep(arena, &kept);
	const char *own = rc_trimmed(arena, script, (size_t)(rest - script));
	if (!shell || strstr(own, shell))
		return body;
	return rc_format(arena, "#!%s%s%s", shell, rest > script ? "" : "\n",
			 body + (rest - script));
}

bool rc_is_among(const char *names, const char *word)
{
	for (size_t len; *names; names += len + (names[len] == '|'))
		if ((len = strcspn(names, "|")) == strlen(word) && strncmp(names, word, len) == 0)
			return true;
	return false;
}
