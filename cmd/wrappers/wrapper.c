/* A wrapper's start, and its calls of other commands. */
#include "wrappers/wrapper.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"

enum { USUAL_TIMEOUT_SECONDS = 5, NOT_FOUND = 127 };

void renew_deadline(struct wrapper *w)
{
	int64_t seconds = w->site.wrappers.timeout_seconds;

	w->deadline_ms =
		rc_plus(rc_now_ms(), rc_times(seconds ? seconds : USUAL_TIMEOUT_SECONDS, 1000));
}

/* A mistake in the profile is the admin's to hear of, and leaves the checks off. */
static bool load_profile(struct wrapper *w)
{
	struct rc_buf complaint = { 0 };

	w->run.log_fd = rc_memory_file("", 0);
	w->site = rc_load_profile(&w->run);
	if (!w->run.stopped)
		return true;
	lseek(w->run.log_fd, 0, SEEK_SET);
	rc_read_all(w->run.log_fd, &complaint);
	record(w, "could not check", rc_buf_keep(w->arena, &complaint));
	return false;
}

bool begin(struct wrapper *w, const char *name, char *args[])
{
	w->name = w->run.program = name;
	w->run.out_fd = -1;
	w->arena = &w->run.lasting;
	for (; *args; args++)
		add(w, &w->args, *args);
	if (!load_profile(w))
		return false;
	renew_deadline(w);
	return w->site.wrappers.mode != RC_OFF;
}

void wrap(const char *name, int argc, char *argv[], void (*check)(struct wrapper *))
{
	static struct wrapper w;

	if (setjmp(rc_no_memory)) {
		if (w.real)
			execv(w.real, argv);
		exit(NOT_FOUND);
	}
	w.real = find_real(&w.run.lasting, name);

	bool is_on = begin(&w, name, argv + (argc > 0));
	if (!w.real) {
		say(&w, "cannot find the real %s in PATH", name);
		exit(NOT_FOUND);
	}
	if (is_on)
		check(&w);
	submit(&w, w.args);
}

void add(struct wrapper *w, struct rc_list *words, const char *word)
{
	rc_list_add(w->arena, words, word, 0);
}

void add_all(struct wrapper *w, struct rc_list *words, struct rc_list more)
{
	for (size_t i = 0; i < more.len; i++)
		add(w, words, more.items[i].text);
}

void hide_variables(struct wrapper *w, const char *prefix)
{
	for (char **variable = environ; *variable; variable++)
		if (rc_after(*variable, prefix))
			add(w, &w->unset, rc_copy(w->arena, *variable, strcspn(*variable, "=")));
}

struct rc_list ours(struct wrapper *w, const char *line)
{
	struct rc_list command = rc_split(w->arena, line, " ");

	command.items[0].text = rc_companion(w->arena, command.items[0].text);
	return command;
}

struct rc_question pose(struct wrapper *w, struct rc_list command, const char *input)
{
	struct rc_buf text = { 0 };

	rc_put(&text, input ? input : "");

	struct rc_question question = rc_exec_start(
		w->arena, &(struct rc_exec){ command, .unset = w->unset, .input = &text });
	rc_buf_free(&text);
	return question;
}

bool hear(struct wrapper *w, struct rc_question question, enum rc_status worst,
	  struct rc_answer *answer)
{
	struct rc_error err;
	bool ended = rc_exec_finish(w->arena, question, w->deadline_ms, answer, &err);

	if (ended && answer->status <= (int)worst)
		return true;
	if (ended)
		rc_error_set(&err, "%.80s failed with exit status %d", question.name,
			     answer->status);
	record(w, "could not check", ended && *answer->said ? answer->said : err.text);
	return false;
}

const char *output_of(struct wrapper *w, struct rc_list command, const char *input)
{
	struct rc_answer answer;

	return hear(w, pose(w, command, input), RC_DONE, &answer) ? answer.text : NULL;
}

const char *lend(struct wrapper *w, const char *text)
{
	int fd = rc_memory_file(text, strlen(text));

	if (fd >= 0 && fcntl(fd, F_SETFD, 0) == 0)
		rc_list_add(w->arena, &w->files, "", fd);
	return rc_format(w->arena, "/dev/fd/%d", fd);
}

bool each_record(struct wrapper *w, const char *text, rc_json_fn *use, void *data)
{
	struct rc_run run = { w->name, -1, -1 };
	struct rc_input in = { &run, { "", 1 }, text, strlen(text), .ended = true };
	struct rc_error err;

	return rc_each_json(&in, RC_MAX_CLUSTER_MIB, use, data, &err) && run.status == RC_DONE;
}

const char *json_of(struct wrapper *w, jv value)
{
	jv dump = jv_dump_string(jv_copy(value), 0);
	const char *text = rc_format(w->arena, "%s", jv_string_value(dump));

	jv_free(dump);
	return text;
}
