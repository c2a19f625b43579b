#include "rc-to-sbatch/writer.h"

#include <limits.h>

#include "core/text.h"
#include "rc-to-sbatch/buffers.h"
#include "rc-to-sbatch/script.h"
#include "rc-to-sbatch/words.h"
#include "requests.h"
#include "slurm/buffers.h"
#include "slurm/script.h"

static bool read_script(struct rc_input *in, void *data, struct rc_error *err)
{
	struct writer *writer = data;
	bool crlf = false;

	if (!rc_input_rest(in, err))
		return false;
	if (!rc_after(in->window, "#!"))
		return rc_fail_at(err, in->place,
				  "a batch script must begin with #!, as in #!/bin/sh");
	for (struct rc_script_line line = { .next = in->window }; rc_script_next(&line);) {
		writer->script_is_foreign |= line.kind == RC_LINE_PBS || line.kind == RC_LINE_BSUB;
		writer->script_separators += line.kind == RC_LINE_SEPARATOR;
		crlf |= line.crlf;
	}
	if (crlf || in->had_bom)
		rc_warn(in->run, rc_whole_file(in->place.file), NULL,
			"written without its %s, which sbatch refuses",
			crlf ? "CRLF line breaks" : "byte-order mark");
	/* sbatch sets this variable for --gpus-per-node, but not for --gres. */
	if (writer->style.gpu == RC_GPU_AUTO && strstr(in->window, "SLURM_GPUS_PER_NODE"))
		writer->style.gpu = RC_GPU_GPUS;
	writer->writes_buffer_lines = rc_header_is_unbroken(in->window);
	rc_put_bytes(&writer->script, in->window, in->len + 1);
	return true;
}

void load_script(struct rc_run *run, const char *name, struct writer *writer)
{
	const char *slash = strrchr(name, '/');

	if (strcmp(name, "-") != 0)
		writer->script_name = slash ? slash + 1 : name;
	else if (writer->stdin_is_input)
		rc_misuse(run, "the script and the requests cannot both come from stdin");
	rc_each_input(run, (struct rc_list){ &(struct rc_item){ name, 0 }, 1 }, read_script,
		      writer);
}

void writer_free(struct writer *writer)
{
	rc_buf_free(&writer->script);
	rc_buf_free(&writer->words);
	rc_buf_free(&writer->text);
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

/* The length of the control character that begins the text, or 0. */
static size_t control_length(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	if (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] < 0xA0)
		return 2;
	return bytes[0] < ' ' || bytes[0] == 0x7F;
}

/* Not every shell knows $'\033', so printf keeps control characters from the terminal. */
static void put_quoted(struct rc_buf *out, const char *text)
{
	rc_put_char(out, '\'');
	while (*text) {
		size_t len = control_length(text);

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

/* Returns the length of the word. */
static size_t put_shell_word(struct rc_buf *out, const char *word)
{
	size_t plain = plain_span(word);

	if (!word[plain]) {
		rc_put_bytes(out, word, plain);
		return plain;
	}

	size_t name = strcspn(word, "=") + 1, bare = name <= plain ? name : 0;
	rc_put_bytes(out, word, bare);
	put_quoted(out, word + bare);
	return strlen(word);
}

static void put_line(struct rc_buf *out, const struct writer *writer)
{
	for (size_t at = 0; at < writer->words.len; at++) {
		if (at)
			rc_put_char(out, ' ');
		at += put_shell_word(out, writer->words.data + at);
	}
	rc_put_char(out, '\n');
}

/* The empty word stands between requests, not after each, so that one request suits xargs -0. */
static void put_nul(struct rc_buf *out, const struct writer *writer)
{
	if (writer->written)
		rc_put_char(out, '\0');
	if (writer->words.len)
		rc_put_bytes(out, writer->words.data, writer->words.len);
}

static void put_header(struct rc_buf *out, const struct writer *writer)
{
	if (writer->written)
		rc_put_char(out, '\n');
	if (writer->script.len)
		put_script(out, writer->script.data, &writer->words);
	else
		put_directives(out, &writer->words);
}

static void put_json(struct rc_buf *out, const struct writer *writer)
{
	rc_put_char(out, '[');
	for (const char *word = NULL; next_word(&writer->words, &word);) {
		rc_put_json_comma(out);
		rc_put_json_string(out, word);
	}
	rc_put(out, "]\n");
}

static void (*const formats[])(struct rc_buf *, const struct writer *) = {
	[LINE] = put_line,
	[NUL] = put_nul,
	[SCRIPT] = put_header,
	[JSON] = put_json,
};

static bool fits_on_lines(const struct writer *writer, struct rc_error *err)
{
	if (writer->format != SCRIPT && (writer->format != LINE || writer->command.len))
		return true;

	const char *word = NULL;
	do
		if (!next_word(&writer->words, &word))
			return true;
	while (!strchr(word, '\n') || (writer->writes_buffer_lines && buffer_lines_in(word)));
	return rc_refuse(err, RC_QUOTED " holds a newline, which %s", word,
			 writer->format == SCRIPT ? "a directive cannot"
						  : "one line cannot (try --format=nul or --exec)");
}

/* #PBS lines override #SBATCH, wherever they stand; what they said is in the request by now. */
static void ignore_foreign_lines(struct rc_arena *arena, struct rc_request *first)
{
	struct rc_list *extra = rc_own_extra(first, RC_SBATCH);

	if (!rc_list_find(extra, "--ignore-pbs"))
		rc_list_add(arena, extra, "--ignore-pbs",
			    rc_sbatch_option("ignore-pbs") - rc_sbatch_options);
}

bool write_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	struct writer *writer = data;
	struct rc_plan plan = { run, writer->style, request->place };

	if (!rc_is_writable(request, err))
		return false;
	rc_name_earlier_losses(run, request, NULL);
	plan.style.in_script = writer->format == SCRIPT;
	plan.parts = rc_parts(request, &plan.count);
	for (size_t part = 0; rc_has(request, RC_HOLD) && part < plan.count; part++)
		rc_set_flag(&plan.parts[part], RC_HOLD);
	if (writer->script_is_foreign)
		ignore_foreign_lines(&run->arena, plan.parts);
	leave_buffers_to_script(writer, &plan);
	if (!rc_make_plan(&plan, err))
		return false;
	writer->words.len = 0;
	put_words(&writer->words, &plan);
	if (!fits_on_lines(writer, err))
		return false;
	if (writer->format == SCRIPT && writer->written && !writer->command.len)
		rc_lose(run, request->place, NULL,
			"a script holds one request, and this is another (try --exec)");
	if (writer->script_separators >= plan.count)
		rc_lose(run, request->place, NULL,
			"the script has %zu components, and the request %zu",
			writer->script_separators + 1, plan.count);
	if (run->strict && run->lossy)
		return true;
	if (writer->command.len)
		return submit(writer, &plan, err);
	formats[writer->format](&run->out, writer);
	writer->written++;
	return true;
}
