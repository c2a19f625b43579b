#include "slurm/script.h"

#include "core/text.h"

/* sbatch looks for other schedulers' directives past the header, but only so far. */
enum { FOREIGN_CODE_LINES = 100 };

size_t rc_separator_length(const char *text)
{
	const char *end = rc_after_any_case(text, "hetjob");

	if (!end)
		end = rc_after_any_case(text, "packjob");
	return end && (!*end || rc_is_space(*end)) ? (size_t)(end - text) : 0;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t\v\f\r");
}

static enum rc_line_kind classify(struct rc_script_line *line)
{
	const char *first = skip_blanks(line->text);

	if ((line->words = rc_after(line->text, "#SBATCH")) ||
	    (line->words = rc_after(line->text, "#SLURM"))) {
		if (line->first_command)
			return RC_LINE_LATE;
		return rc_separator_length(skip_blanks(line->words)) ? RC_LINE_SEPARATOR
								     : RC_LINE_DIRECTIVE;
	}
	if (line->code_lines <= FOREIGN_CODE_LINES) {
		if ((line->words = rc_after(line->text, "#PBS")))
			return RC_LINE_PBS;
		if ((line->words = rc_after(line->text, "#BSUB")))
			return RC_LINE_BSUB;
	}
	line->code_lines += *line->text != '#';
	if (!line->first_command && first < line->end && *first != '#')
		line->first_command = line->number;
	return rc_after(first, "#SBATCH") ? RC_LINE_INDENTED : RC_LINE_OTHER;
}

bool rc_script_next(struct rc_script_line *line)
{
	if (!*line->next)
		return false;
	line->number++;
	line->text = line->next;
	line->end = line->text + strcspn(line->text, "\n");
	line->next = line->end + (*line->end == '\n');
	line->crlf = line->end > line->text && line->end[-1] == '\r' && *line->end == '\n';
	line->end -= line->crlf;
	line->kind = classify(line);
	return true;
}
