#include "rc-to-sbatch/script.h"

#include "core/text.h"
#include "rc-to-sbatch/buffers.h"
#include "slurm/buffers.h"
#include "slurm/script.h"
#include "slurm/words.h"

struct header {
	struct rc_buf *out;
	const struct rc_buf *words;
	bool is_unbroken; /* so slurmctld will find burst buffer lines in it */
	const char *word; /* the last one written */
	bool begun, done;
	bool replaces_buffers; /* as --bb would, in a component after the first */
};

/* Only the value is quoted, and always with double quotes: sbatch's single ones are no stronger. */
static void put_directive(struct rc_buf *out, const char *word)
{
	size_t plain = strcspn(word, RC_SPACES "\"'\\#"), name = strcspn(word, "=") + 1;

	rc_put(out, "#SBATCH ");
	if (!word[plain]) {
		rc_put_format(out, "%s\n", word);
		return;
	}
	rc_put_bytes(out, word, name <= plain ? name : 0);
	rc_put_char(out, '"');
	for (word += name <= plain ? name : 0; *word; word++) {
		if (*word == '"' || *word == '\\')
			rc_put_char(out, '\\');
		rc_put_char(out, *word);
	}
	rc_put(out, "\"\n");
}

static void put_next_component(struct header *header)
{
	if (header->done)
		return;
	if (header->begun)
		rc_put(header->out, "#SBATCH hetjob\n");
	header->replaces_buffers = false;
	while (!(header->done = !rc_next_word(header->words, &header->word)) &&
	       *header->word != ':') {
		const char *lines = header->is_unbroken ? buffer_lines_in(header->word) : NULL;

		if (lines)
			rc_put_format(header->out, "%s\n", lines);
		else
			put_directive(header->out, header->word);
		header->replaces_buffers |= lines && header->begun;
	}
	header->begun = true;
}

static void put_remaining_components(struct header *header)
{
	while (!header->done)
		put_next_component(header);
}

void put_directives(struct rc_buf *out, const struct rc_buf *words)
{
	put_remaining_components(&(struct header){ out, words, true });
}

static bool is_directive(const struct rc_script_line *line)
{
	return line->kind == RC_LINE_DIRECTIVE || line->kind == RC_LINE_SEPARATOR;
}

/* Each component goes where the script had it, so that it keeps its burst buffer's #DW lines. */
void put_script(struct rc_buf *out, const char *script, const struct rc_buf *words,
		const char *commands)
{
	struct header header = { out, words, rc_header_is_unbroken(script) };
	struct rc_script_line line = { .next = script };
	bool has_directives = false;

	while (!has_directives && !line.first_command && rc_script_next(&line))
		has_directives = is_directive(&line);

	for (line = (struct rc_script_line){ .next = script }; rc_script_next(&line);) {
		if (!header.begun && (has_directives ? is_directive(&line) : line.number == 2))
			put_next_component(&header);
		if (line.kind == RC_LINE_SEPARATOR)
			put_next_component(&header);
		if (line.first_command == line.number) {
			put_remaining_components(&header);
			rc_put(out, commands);
		}
		if (is_directive(&line) || (header.replaces_buffers && !line.first_command &&
					    rc_after_buffer_directive(line.text)))
			continue;
		rc_put_bytes(out, line.text, (size_t)(line.end - line.text));
		if (line.next > line.end || !header.done)
			rc_put_char(out, '\n');
	}
	put_remaining_components(&header);
}
