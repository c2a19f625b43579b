#include "rc-to-classad/given.h"

#include <unistd.h>

#include "condor/fold.h"
#include "condor/queue.h"
#include "core/units.h"

struct reading {
	struct rc_macro_reader reader;
	struct given *given;
};

static bool count_jobs(void *data, const char *line, struct rc_lines *lines, struct rc_error *err)
{
	struct reading *r = data;
	const char *arguments = rc_after_keyword(line, "queue");
	struct rc_queue queue;

	if (!arguments)
		return rc_fail(err, "this is no submit file");
	if (!rc_read_queue(&r->reader, arguments, lines, &queue, err))
		return false;
	r->given->statements++;
	r->given->jobs = queue.why_unknown || r->given->jobs < 0
				 ? -1
				 : rc_plus(r->given->jobs, queue.count * (int64_t)queue.items.len);
	return true;
}

static bool read_lines(struct reading *r, struct rc_list lines, struct rc_error *err)
{
	for (size_t i = 0; i < lines.len; i++)
		if (!rc_read_macro_text(&r->reader, lines.items[i].text, (struct rc_place){ 0 },
					err))
			return false;
	return true;
}

/* What is wrong with the file is for condor_submit to say. */
void read_given(struct rc_run *run, struct rc_list command, bool has_stdin, struct given *given)
{
	struct reading r = { { run, &given->macros, count_jobs, &r }, given };
	struct rc_submit_line line;
	struct rc_error err;
	const char *text = "", *name, *value;

	*given = (struct given){ { &run->arena, rc_fold } };
	if (!rc_split_submit_line(&run->arena,
				  (struct rc_list){ command.items + 1, command.len - 1 }, &line,
				  &err))
		return;
	for (size_t i = 0; i < line.append.len; i++)
		if (rc_submit_split(&run->arena, line.append.items[i].text, &name, &value))
			rc_map_add(&run->arena, &given->appended, name);
	if (line.path && strcmp(line.path, "-") == 0)
		given->unread = has_stdin;
	else if (line.path && access(line.path, F_OK) == 0)
		given->unread = !rc_read_named_file(run, &run->arena, line.path, &text, &err);
	if (line.queue)
		rc_list_add(&run->arena, &line.append, line.queue, 0);
	given->unread |=
		!read_lines(&r, line.before, &err) ||
		!rc_read_macro_text(&r.reader, text, (struct rc_place){ line.path, 1 }, &err) ||
		!read_lines(&r, line.append, &err);
	rc_buf_free(&given->macros.text);
}

const char *given_value(struct given *given, const char *names)
{
	struct rc_list list =
		given ? rc_split(given->macros.arena, names, "|") : (struct rc_list){ 0 };

	for (size_t i = 0; i < list.len; i++) {
		const struct rc_macro *macro = rc_find_macro(&given->macros, list.items[i].text);

		if (macro && macro->written)
			return macro->value;
	}
	return NULL;
}
