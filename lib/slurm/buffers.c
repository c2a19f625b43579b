#include "slurm/buffers.h"

#include "core/text.h"
#include "slurm/script.h"

const char *rc_after_buffer_directive(const char *line)
{
	static const char *const directives[] = { "#BB_LUA", "#BB", "#DW" };

	for (size_t i = 0; i < RC_LENGTH(directives); i++) {
		const char *rest = rc_after(line, directives[i]);

		if (rest && (!*rest || rc_is_space(*rest)))
			return rest;
	}
	return NULL;
}

/* Unlike sbatch, slurmctld stops at an indented comment, and at a line of spaces. */
static bool ends_header(const struct rc_script_line *line)
{
	return line->text < line->end && *line->text != '#';
}

/* It also takes the word from anywhere in a directive. */
static bool begins_component(const struct rc_script_line *line)
{
	size_t len = (size_t)(line->end - line->text);

	return (line->kind == RC_LINE_DIRECTIVE || line->kind == RC_LINE_SEPARATOR) &&
	       (memmem(line->text, len, "hetjob", strlen("hetjob")) ||
		memmem(line->text, len, "packjob", strlen("packjob")));
}

/* Appends the line, and those that continue it, the last of which it leaves in *line. */
static void put_joined(struct rc_buf *out, struct rc_script_line *line)
{
	rc_put_bytes(out, line->text, (size_t)(line->end - line->text));
	while (out->data[out->len - 1] == '\\') {
		struct rc_script_line next = *line;
		const char *rest = NULL;

		out->len--;
		while (rc_script_next(&next) && !(rest = rc_after_buffer_directive(next.text)))
			if (next.text < next.end)
				return;
		if (!rest)
			return;
		while (rc_is_space(out->data[out->len - 1]) && rest < next.end &&
		       rc_is_space(*rest))
			rest++;
		rc_put_bytes(out, rest, (size_t)(next.end - rest));
		*line = next;
	}
}

struct rc_list rc_buffer_lines(struct rc_arena *arena, const char *script)
{
	struct rc_script_line line = { .next = script };
	struct rc_list lines = { 0 };
	int64_t component = 0;

	while (rc_script_next(&line) && !ends_header(&line)) {
		struct rc_buf text = { 0 };

		component += begins_component(&line);
		if (rc_after_buffer_directive(line.text)) {
			put_joined(&text, &line);
			rc_list_add(arena, &lines, rc_buf_keep(arena, &text), component);
		}
	}
	return lines;
}

struct rc_list rc_buffer_lines_of(struct rc_arena *arena, struct rc_list lines, size_t component,
				  size_t count, bool has_option)
{
	struct rc_list own = { 0 };

	for (size_t i = 0; i < lines.len; i++)
		if (count == 1 ||
		    (has_option ? component == 0 : lines.items[i].number == (int64_t)component))
			rc_list_add(arena, &own, lines.items[i].text, 0);
	return own;
}

bool rc_header_is_unbroken(const char *script)
{
	struct rc_script_line line = { .next = script };

	while (rc_script_next(&line) && !line.first_command)
		if (ends_header(&line))
			return false;
	return true;
}
