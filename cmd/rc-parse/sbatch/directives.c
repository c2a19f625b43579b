/* A script's #SBATCH lines, divided into words as sbatch divides them. */
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "foreign/directives.h"
#include "rc-parse/sbatch/sbatch.h"
#include "slurm/buffers.h"
#include "slurm/script.h"

enum { MAX_DIRECTIVE_KIB = 256, MAX_IGNORED_LINE_WARNINGS = 10 };

struct reading {
	struct rc_run *run;
	struct script *script;
	struct rc_script_line line;
	struct rc_list words; /* of the component so far: a value may stand on the next line */
	size_t bytes, buffer_bytes;
	long ignored_lines;
};

static struct rc_place here(const struct reading *r)
{
	return (struct rc_place){ r->script->file, r->line.number };
}

/*
 * Copies one word and returns its end, or NULL if a quote is left open.  Unlike the shell, sbatch
 * obeys a backslash inside single quotes, and begins a comment in the middle of a word.
 */
static const char *copy_word(const char *p, const char *end, char *word)
{
	char quote = '\0';

	for (; p < end && (quote || (!rc_is_space(*p) && *p != '#')); p++) {
		if (*p == '\\') {
			if (p + 1 < end && (quote || p[1] == ' ' || !rc_is_space(p[1])))
				*word++ = *++p;
		} else if (quote ? *p == quote : *p == '"' || *p == '\'') {
			quote = (char)(quote ? '\0' : *p);
		} else {
			*word++ = *p;
		}
	}
	return quote ? NULL : p;
}

static const char *skip_blanks(const char *p, const char *end)
{
	while (p < end && rc_is_space(*p))
		p++;
	return p;
}

static bool split_words(struct reading *r, struct rc_list *words, struct rc_error *err)
{
	const char *p = r->line.words, *end = r->line.end;
	char *word = rc_alloc(&r->run->arena, (size_t)(end - p) + 1, 1);

	while ((p = skip_blanks(p, end)) < end && *p != '#') {
		const char *start = p;

		if (rc_separator_length(p)) {
			rc_warn(r->run, here(r), NULL,
				"sbatch drops \"%.*s\" and the rest of the line (put the word in quotes, "
				"or alone on its line)",
				(int)rc_separator_length(p), p);
			break;
		}
		if (*p == ':')
			return rc_fail(err, "sbatch refuses a word that begins with \":\" "
					    "(#SBATCH hetjob begins a component)");
		if (!(p = copy_word(p, end, word)))
			return rc_fail(err, "a quote is not closed on its line");
		if (!*word) {
			rc_warn(r->run, here(r), NULL, "sbatch drops %s",
				*start == '\\'
					? "the backslash: a directive cannot be continued"
					: "an empty word and the rest of the line (try --name=\"\")");
			break;
		}
		if (p < end && *p == '#')
			rc_warn(r->run, here(r), NULL,
				"\"#\" begins a comment, so the word ends at " RC_QUOTED, word);
		if (strstr(word, RC_NO_BREAK_SPACE))
			rc_warn(r->run, here(r), NULL,
				RC_QUOTED
				" holds a no-break space, which is no space to sbatch (retype it)",
				word);
		rc_list_add(&r->run->arena, words, word, r->line.number);
		word += strlen(word) + 1;
	}
	return true;
}

static bool add_words(struct reading *r, struct rc_list *words, struct rc_error *err)
{
	r->bytes += (size_t)(r->line.end - r->line.text);
	if (r->bytes > (size_t)MAX_DIRECTIVE_KIB * 1024)
		rc_error_set(err, "the directives are longer than %d KiB", MAX_DIRECTIVE_KIB);
	else if (split_words(r, words, err))
		return true;
	return rc_at(err, here(r));
}

static const char *advice_on(const char *stray)
{
	if (rc_after(stray, RC_NO_BREAK_SPACE) || *stray == '\xA0')
		return "it begins with a no-break space";
	return *stray & 0x80 ? "is that a plain hyphen?"
			     : "quote spaces, and begin a comment with #";
}

static bool end_component(struct reading *r, struct rc_error *err)
{
	struct rc_sbatch_cursor cursor = { .words = r->words, .file = r->script->file };

	r->words = (struct rc_list){ 0 };
	if (!add_group(r->run, &r->script->groups, &cursor, err))
		return false;
	if (cursor.next == cursor.words.len)
		return true;

	const struct rc_item *stray = &cursor.words.items[cursor.next];
	struct rc_place place = { r->script->file, (long)stray->number };
	return rc_fail_at(err, place,
			  RC_QUOTED " is neither an option nor a value, so sbatch refuses it (%s)",
			  stray->text, advice_on(stray->text));
}

static void warn_of_ignored_line(struct reading *r)
{
	if (++r->ignored_lines > MAX_IGNORED_LINE_WARNINGS)
		return;
	if (r->line.kind == RC_LINE_INDENTED)
		rc_warn(r->run, here(r), NULL, "sbatch ignores an indented #SBATCH");
	else if (r->line.kind == RC_LINE_OTHER)
		rc_warn(r->run, here(r), NULL, "sbatch ignores #SBATCH unless it is in capitals");
	else
		rc_warn(r->run, here(r), NULL,
			"sbatch ignores #SBATCH after the first command, which is on line %ld",
			r->line.first_command);
}

static void warn_of_separator(const struct reading *r)
{
	const char *word = skip_blanks(r->line.words, r->line.end);
	const char *rest = skip_blanks(word + rc_separator_length(word), r->line.end);

	if (rest < r->line.end && *rest != '#')
		rc_warn(r->run, here(r), NULL,
			"sbatch ignores options after %.*s (give them a line of their own)",
			(int)rc_separator_length(word), word);
}

/* These lines may never be read, so a fault in one is for translate_foreign to raise. */
static void add_foreign(struct reading *r, struct rc_list *words)
{
	struct rc_error err;

	if (r->bytes <= (size_t)MAX_DIRECTIVE_KIB * 1024 && add_words(r, words, &err))
		return;
	if (!words->len || words->items[words->len - 1].text[0])
		rc_list_add(&r->run->arena, words, "", r->line.number);
}

static bool check_buffer_line(struct reading *r, struct rc_error *err)
{
	if (!r->line.first_command && rc_after_buffer_directive(r->line.text))
		r->buffer_bytes += (size_t)(r->line.next - r->line.text);
	return r->buffer_bytes <= (size_t)RC_MAX_RECORD_MIB << 20 ||
	       rc_fail_at(err, here(r), "the burst buffer lines are longer than %d MiB",
			  RC_MAX_RECORD_MIB);
}

static bool read_line(struct reading *r, struct rc_error *err)
{
	switch (r->line.kind) {
	case RC_LINE_DIRECTIVE:
		return add_words(r, &r->words, err);
	case RC_LINE_SEPARATOR:
		warn_of_separator(r);
		return end_component(r, err);
	case RC_LINE_LATE:
	case RC_LINE_INDENTED:
		warn_of_ignored_line(r);
		break;
	case RC_LINE_PBS:
		add_foreign(r, &r->script->pbs_words);
		break;
	case RC_LINE_BSUB:
		add_foreign(r, &r->script->bsub_words);
		break;
	case RC_LINE_OTHER:
		if (!r->line.first_command && rc_after_any_case(r->line.text, "#SBATCH -"))
			warn_of_ignored_line(r);
		return check_buffer_line(r, err);
	}
	return true;
}

/* sbatch reads #PBS and #BSUB lines, of which foreign.c warns, but those of no other scheduler. */
static void warn_of_other_schedulers(const struct reading *r, const char *text)
{
	const char *advice[RC_NO_DIALECT + 1] = {
		[RC_SGE] =
			"Grid Engine's #$ lines are ignored (to read those instead, use --from=sge)",
		[RC_FLUX] = "Flux's lines are ignored (to read those instead, use --from=flux)",
	};

	for (struct rc_foreign_line line = { .next = text };
	     rc_next_foreign_line(&line) && !line.after_command;) {
		if (!advice[line.dialect] || !rc_is_foreign_option(&line))
			continue;
		rc_warn(r->run, (struct rc_place){ r->script->file, line.number }, NULL,
			"the script is read as sbatch reads it, so %s", advice[line.dialect]);
		advice[line.dialect] = NULL;
	}
}

static bool is_strangers(const struct rc_input *in)
{
	struct stat status;

	return fstat(in->fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid != geteuid();
}

bool read_directives(struct rc_input *in, struct script *script, struct rc_error *err)
{
	struct reading r = { .run = in->run, .script = script, .line = { .next = in->window } };
	bool crlf = false;

	*script = (struct script){ in->place.file, is_strangers(in) };
	if (in->had_bom)
		rc_warn(r.run, in->place, NULL,
			"sbatch will refuse this script's byte-order mark (BOM; try dos2unix)");
	if (!rc_after(in->window, "#!"))
		rc_warn(r.run, in->place, NULL,
			"sbatch will refuse a script whose first line is not #!, as in #!/bin/sh");
	warn_of_other_schedulers(&r, in->window);
	while (rc_script_next(&r.line)) {
		if (r.line.crlf && !crlf)
			rc_warn(r.run, here(&r), NULL,
				"sbatch will refuse this script's CRLF line breaks (try dos2unix)");
		crlf |= r.line.crlf;
		if (!read_line(&r, err))
			return false;
	}
	if (r.ignored_lines > MAX_IGNORED_LINE_WARNINGS)
		rc_warn(r.run, rc_whole_file(script->file), NULL,
			"sbatch ignores %ld more #SBATCH lines",
			r.ignored_lines - MAX_IGNORED_LINE_WARNINGS);
	script->buffer_lines = rc_buffer_lines(&r.run->arena, in->window);
	return end_component(&r, err);
}

bool is_sbatch_script(const char *text)
{
	for (struct rc_script_line line = { .next = text }; rc_script_next(&line);)
		if (line.kind != RC_LINE_OTHER)
			return true;
	return false;
}

bool read_sbatch_script(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	struct script script;

	return read_directives(in, &script, err) && read_job(&script, NULL, sink, err);
}
