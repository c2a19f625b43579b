#include "rc-to-sbatch/buffers.h"

#include "core/map.h"
#include "core/text.h"
#include "slurm/buffers.h"

/* Whether it is nothing but whole directives, which a script can hold as they are. */
static bool is_buffer_lines(const char *text)
{
	for (const char *end; rc_after_buffer_directive(text); text = end + 1) {
		end = text + strcspn(text, "\n");
		if (end[-1] == '\\' || end[-1] == '\r')
			return false;
		if (!*end)
			return true;
	}
	return false;
}

const char *buffer_lines_in(const char *word)
{
	const char *value = rc_after(word, "--bb=");

	return value && is_buffer_lines(value) ? value : NULL;
}

/* The text without the lines, each as often as it is listed.  NULL if nothing is left. */
static const char *without(struct rc_arena *arena, const char *text, struct rc_list lines)
{
	struct rc_list asked = rc_split(arena, text, "\n");
	struct rc_map places = { .exact = true };
	size_t *spare = rc_alloc(arena, lines.len, sizeof *spare), at;
	struct rc_buf rest = { 0 };

	for (size_t i = 0; i < lines.len; i++)
		spare[rc_map_add(arena, &places, lines.items[i].text)]++;
	for (size_t i = 0; i < asked.len; i++)
		if (rc_map_find(&places, asked.items[i].text, &at) && spare[at])
			spare[at]--;
		else
			rc_put_format(&rest, "%s%s", rest.len ? "\n" : "", asked.items[i].text);
	return rc_buf_keep_any(arena, &rest);
}

void leave_buffers_to_script(const struct writer *writer, struct rc_plan *plan)
{
	struct rc_arena *arena = &plan->run->arena;
	bool any = false;

	for (size_t i = 0; i < plan->count; i++)
		any |= rc_has(&plan->parts[i], RC_BURST_BUFFER);
	if (!any)
		return;

	const char *script = writer->script.len ? writer->script.data : writer->named_script;
	struct rc_list lines = script ? rc_buffer_lines(arena, script) : (struct rc_list){ 0 };
	for (size_t i = 0; i < plan->count && lines.len; i++) {
		const char *text = rc_text(&plan->parts[i], RC_BURST_BUFFER), *rest;

		if (!text)
			continue;
		rest = without(arena, text,
			       rc_buffer_lines_of(arena, lines, i, plan->count, false));
		if (rest && i > 0) /* it takes the place of the script's lines */
			continue;
		if (rest && !(writer->writes_buffer_lines && is_buffer_lines(rest)))
			rest = without(arena, text,
				       rc_buffer_lines_of(arena, lines, i, plan->count, true));
		rc_clear(&plan->parts[i], RC_BURST_BUFFER);
		if (rest)
			rc_set_text(&plan->parts[i], RC_BURST_BUFFER, rest);
	}
}
