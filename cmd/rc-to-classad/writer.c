#include "rc-to-classad/writer.h"

#include <sys/stat.h>

#include "condor/launch.h"
#include "core/text.h"
#include "filter/exec.h"
#include "requests.h"

bool check_executable(const char *path, struct rc_error *err)
{
	size_t len = strlen(path);

	if (!len || strpbrk(path, "\r\n") || strchr(BAD_BEGINNINGS, *path) ||
	    strchr(RC_SPACES "\\", path[len - 1]))
		return rc_fail(err, "a submit file cannot name " RC_QUOTED, path);
	return true;
}

static void put_lines(struct rc_buf *out, struct rc_list lines)
{
	for (size_t i = 0; i < lines.len; i++)
		rc_put_format(out, "%s\n", lines.items[i].text);
}

/* Given a file, condor_submit would submit that and never look at its stdin. */
static bool check_no_file(struct rc_list command, struct rc_error *err)
{
	struct stat status;

	for (size_t i = 1; i < command.len; i++)
		if (!strstr(command.items[i - 1].text, "-dry") &&
		    stat(command.items[i].text, &status) == 0 && S_ISREG(status.st_mode))
			return rc_fail(err,
				       "components make a submit file of their own, so " RC_QUOTED
				       " cannot be given too",
				       command.items[i].text);
	return true;
}

/* Components go to stdin as a whole file.  Other jobs' lines are added to the command's file. */
static void submit(const struct writer *writer, const struct job *job, struct rc_list lines)
{
	struct rc_exec exec = { .command = writer->command, .keep_stdin = !writer->stdin_is_input };
	struct rc_buf file = { 0 };

	if (job->count > 1) {
		put_lines(&file, lines);
		exec.input = &file;
	}
	for (size_t i = 0; !exec.input && i < lines.len; i++) {
		rc_list_add(&job->run->arena, &exec.arguments, "-append", 0);
		rc_list_add(&job->run->arena, &exec.arguments, lines.items[i].text, 0);
	}
	rc_exec_run(job->run, &exec, job->place);
	rc_buf_free(&file);
}

static bool write_commands(struct writer *writer, struct job *job, struct rc_error *err)
{
	struct rc_run *run = job->run;
	struct rc_list lines = { 0 };

	if (!make_commands(job, &lines, err) ||
	    (job->count > 1 && !check_no_file(writer->command, err)))
		return false;
	rc_name_losses(&job->carry, job->place, false);
	if (writer->written)
		rc_lose(run, job->place, NULL,
			"in one submit file, this request inherits from the one before (try --exec)");
	if (run->strict && run->lossy)
		return true;
	if (writer->command.len) {
		submit(writer, job, lines);
		return true;
	}
	rc_put(&run->out, writer->written++ ? "\n" : "");
	put_lines(&run->out, lines);
	return true;
}

/* As condor_q -long has it, with a blank line between ads. */
static void put_ad(struct writer *writer, struct rc_run *run, const struct settings *ad)
{
	rc_put(&run->out, writer->written++ ? "\n" : "");
	for (const struct setting *s = NULL; next_setting(ad, &s);)
		rc_put_format(&run->out, "%s = %s\n", s->attribute,
			      s->type == STRING ? quote_string(&run->arena, s->text) : s->text);
}

/* As condor_q -json has it.  The escaped slashes tell an expression from a string. */
static void put_json(struct rc_run *run, const struct settings *ad)
{
	struct rc_buf *out = &run->out, quoted = { 0 };

	rc_put_char(out, '{');
	for (const struct setting *s = NULL; next_setting(ad, &s);) {
		rc_put_json_key(out, s->attribute);
		if (s->type == NUMBER) {
			rc_put(out, s->text);
		} else if (s->type == STRING) {
			rc_put_json_string(out, s->text);
		} else {
			quoted.len = 0;
			rc_put_json_string(&quoted, s->text);
			rc_put_format(out, "\"\\/Expr(%.*s)\\/\"", (int)quoted.len - 2,
				      quoted.data + 1);
		}
	}
	rc_put(out, "}\n");
	rc_buf_free(&quoted);
}

static bool write_ads(struct writer *writer, struct job *job, struct rc_error *err)
{
	struct settings *ads = rc_alloc(&job->run->arena, job->count, sizeof *ads);

	for (size_t part = 0; part < job->count; part++)
		if (!make_ad(job, part, &ads[part], err))
			return false;
	rc_name_losses(&job->carry, job->place, true);
	for (size_t part = 0; part < job->count && !(job->run->strict && job->run->lossy); part++) {
		if (writer->format == AD)
			put_ad(writer, job->run, &ads[part]);
		else
			put_json(job->run, &ads[part]);
	}
	return true;
}

/* Looks at the files that the job will be made of, to see what must come along. */
static bool prepare_move(const struct writer *writer, struct job *job, struct rc_request *request,
			 struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;

	job->executable = writer->executable;
	if (writer->command.len) {
		job->given = rc_alloc(arena, 1, sizeof *job->given);
		read_given(job->run, writer->command, !writer->stdin_is_input && !job->executable,
			   job->given);
	}

	const char *program =
		job->executable ? job->executable : given_value(job->given, "executable");
	job->carry = (struct rc_carry){ job->run, &rc_submit_habits,
					program ? rc_peek_at_script(arena, program) : NULL };
	if (!rc_carry_over(&job->carry, request, err))
		return false;
	if (program && (job->carry.from_script || job->carry.launch.usually_inherits))
		plan_call(job, program);
	return true;
}

bool write_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	struct writer *writer = data;
	struct job job = { run, request->place, &writer->time, .held = rc_has(request, RC_HOLD) };

	if (!rc_is_writable(request, err))
		return false;
	/* What a reader lost of a queue statement, the user's own may well have. */
	rc_name_earlier_losses(run, request, writer->executable ? NULL : "queue:");
	job.parts = rc_parts(request, &job.count);
	for (size_t part = 0; part < job.count; part++)
		job.held |= rc_has(&job.parts[part], RC_HOLD);
	return plan_slots(&job, err) && prepare_move(writer, &job, request, err) &&
	       (writer->format == SUBMIT ? write_commands : write_ads)(writer, &job, err);
}
