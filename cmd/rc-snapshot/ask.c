/* Calling a scheduler's commands, and rc-parse on their answers. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-snapshot/snapshot.h"

struct rc_list command_of(struct snapshot *s, const char *line)
{
	return rc_split(s->arena, line, " ");
}

void add_word(struct snapshot *s, struct rc_list *command, const char *word)
{
	rc_list_add(s->arena, command, word, 0);
}

/* Enough of it to tell it from the others. */
static const char *name_of(struct snapshot *s, struct rc_list command)
{
	const char *name = command.items[0].text;

	for (size_t i = 1; i < command.len && i < 4 && strlen(command.items[i].text) < 16; i++)
		name = rc_format(s->arena, "%s %s", name, command.items[i].text);
	return name;
}

void give_up(struct snapshot *s, struct rc_list command, const char *said, const char *problem)
{
	said = rc_skip_spaces(said);
	if (!s->failed)
		s->failed = !rc_fail_in(&s->err, name_of(s, command), "%.*s",
					(int)strcspn(*said ? said : problem, "\n"),
					*said ? said : problem);
}

static bool run(struct snapshot *s, struct rc_list command, struct rc_answer *answer,
		struct rc_error *err)
{
	return rc_exec_ask(s->arena, &(struct rc_exec){ command },
			   rc_plus(rc_now_ms(), rc_times(s->timeout_seconds, 1000)), answer, err);
}

struct rc_answer ask(struct snapshot *s, struct rc_list command, int tolerated)
{
	const struct rc_answer none = { "", "" };
	struct rc_answer answer;
	struct rc_error err;

	if (s->failed)
		return none;
	if (!run(s, command, &answer, &err))
		give_up(s, command, "", err.text);
	else if (answer.status != 0 && answer.status != tolerated)
		give_up(s, command, answer.said,
			rc_format(s->arena, "failed with exit status %d", answer.status));
	else if (answer.len && answer.text[answer.len - 1] != '\n')
		give_up(s, command, "", "the answer is cut off");
	else if (strlen(answer.text) < answer.len)
		give_up(s, command, "", "the answer holds a NUL byte");
	return s->failed ? none : answer;
}

void keep(struct snapshot *s, struct rc_list command, const char *text)
{
	if (!*rc_skip_spaces(text))
		return;

	int fd = rc_memory_file(text, strlen(text));
	if (fd < 0 || fcntl(fd, F_SETFD, 0) != 0)
		give_up(s, command, "", strerror(errno));
	else
		rc_list_add(s->arena, &s->reports, name_of(s, command), fd);
}

const char *gather(struct snapshot *s, struct rc_list command)
{
	struct rc_answer answer = ask(s, command, 0);

	if (!*rc_skip_spaces(answer.text))
		give_up(s, command, answer.said, "the answer is empty");
	keep(s, command, answer.text);
	return answer.text;
}

/* rc-parse knows a report only as /dev/fd/N. */
static void blame_report(struct snapshot *s, const char *said)
{
	const char *file = strstr(said, "/dev/fd/"), *culprit = "rc-parse", *problem = said;
	int64_t fd;

	if (file && (problem = rc_scan_digits(file + strlen("/dev/fd/"), &fd)))
		for (size_t i = 0; i < s->reports.len; i++)
			if (s->reports.items[i].number == fd)
				culprit = s->reports.items[i].text;
	problem = problem ? rc_skip_spaces(problem + strcspn(problem, " ")) : said;
	give_up(s, command_of(s, culprit), problem, "failed");
}

/* A warning means that the reports disagree or end early, so it too is a failure. */
const char *make_record(struct snapshot *s, const char *format)
{
	struct rc_list command = { 0 };
	struct rc_answer answer = { "", "" };

	add_word(s, &command, rc_companion(s->arena, "rc-parse"));
	add_word(s, &command, "--profile=/dev/null");
	add_word(s, &command, rc_format(s->arena, "--from=%s", format));
	for (size_t i = 0; i < s->reports.len; i++)
		add_word(s, &command,
			 rc_format(s->arena, "/dev/fd/%" PRId64, s->reports.items[i].number));
	s->failed = s->failed || !run(s, command, &answer, &s->err);
	if (!s->failed && (answer.status || *answer.said || !answer.len))
		blame_report(s, answer.said);
	for (size_t i = 0; i < s->reports.len; i++)
		close((int)s->reports.items[i].number);
	return s->failed ? "" : answer.text;
}
