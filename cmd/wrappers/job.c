/* Reading the job without using it up. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "wrappers/wrapper.h"

static struct rc_list parser(struct wrapper *w, const char *options, const char *format,
			     struct rc_list args)
{
	struct rc_list command =
		ours(w, rc_format(w->arena, "rc-parse %s --from=%s --", options, format));

	add_all(w, &command, args);
	return command;
}

/* With "?" for each byte that is not UTF-8.  The text itself if there is none. */
static const char *legible(struct wrapper *w, const char *text)
{
	size_t len = strlen(text), at = rc_utf8_span(text, len);
	char *copy = at < len ? rc_copy(w->arena, text, len) : NULL;

	for (; at < len; at += rc_utf8_span(copy + at, len - at))
		copy[at] = '?';
	return copy ? copy : text;
}

static struct rc_list legible_words(struct wrapper *w, struct rc_list args)
{
	struct rc_list words = { 0 };

	for (size_t i = 0; i < args.len; i++)
		add(w, &words,
		    access(args.items[i].text, F_OK) == 0 ? args.items[i].text
							  : legible(w, args.items[i].text));
	return words;
}

bool locate(struct wrapper *w, const char *format, struct rc_list args, struct operand *file)
{
	const char *text =
		output_of(w, parser(w, "--locate", format, legible_words(w, args)), NULL);
	int64_t words;

	if (!text || !(text = rc_scan_digits(text, &words)) || strlen(text) < strlen(":\n"))
		return false;
	*file = (struct operand){ (size_t)words,
				  rc_copy(w->arena, text + 1, strlen(text) - strlen(":\n")) };
	return true;
}

/* The descriptor that a path stands for, or -1. */
static int descriptor_of(const char *path)
{
	const char *digits = rc_after(path, "/dev/fd/");
	int64_t fd;

	if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0)
		return STDIN_FILENO;
	digits = digits ? digits : rc_after(path, "/proc/self/fd/");
	return digits && (digits = rc_scan_digits(digits, &fd)) && !*digits && fd <= INT_MAX
		       ? (int)fd
		       : -1;
}

/* A terminal is left alone: the real command may have something to say before it reads. */
bool make_rereadable(struct wrapper *w, const char *path)
{
	int fd = descriptor_of(path);
	struct rc_buf other = { 0 }, *text = fd == STDIN_FILENO ? &w->input : &other;

	if (fd < 0)
		return true;

	int copy = isatty(fd) || fcntl(fd, F_GETFD) != 0 ? -1 : rc_memory_file("", 0);
	if (copy < 0)
		return false;

	bool whole = rc_read_all(fd, text);
	if ((!whole && text->len) || !rc_write_all(copy, text->data, text->len) ||
	    lseek(copy, 0, SEEK_SET) != 0 || (whole && dup2(copy, fd) < 0)) {
		say(w, "cannot read the job: %s", strerror(errno));
		exit(EXIT_FAILURE);
	}
	close(copy);
	*rc_buf_room(text, 0) = '\0';
	rc_buf_free(&other);
	renew_deadline(w); /* the writer's pace is not the checks' */
	return whole;
}

static const char *text_of_file(struct wrapper *w, const char *path)
{
	struct rc_buf text = { 0 };
	struct stat status;

	if (descriptor_of(path) == STDIN_FILENO)
		return w->input.data;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    status.st_size > RC_MAX_FILE_MIB * RC_MIB)
		return NULL;
	return read_file(path, &text) ? rc_buf_keep(w->arena, &text) : NULL;
}

/* A request is UTF-8, but a scheduler takes any bytes in a name or a comment. */
static const char *requests_of_legible_copy(struct wrapper *w, const char *format,
					    struct rc_list args)
{
	struct rc_list words = legible_words(w, args);
	struct operand file;

	for (char **variable = environ; *variable; variable++)
		if (rc_after(*variable, "SBATCH_") && legible(w, *variable) != *variable)
			add(w, &w->unset, rc_copy(w->arena, *variable, strcspn(*variable, "=")));
	if (!locate(w, format, args, &file))
		return NULL;

	const char *text = text_of_file(w, file.path);
	struct rc_item *name = rc_list_find(&words, file.path);
	if (!name && *file.path && strcmp(file.path, "-") != 0 && file.words)
		name = &words.items[file.words - 1]; /* sbatch has sought the script elsewhere */
	if (text && name && strcmp(file.path, "-") != 0)
		name->text = "/dev/stdin";
	return output_of(w, parser(w, "", format, legible_words(w, words)),
			 text ? legible(w, text) : NULL);
}

const char *requests_of(struct wrapper *w, const char *format, struct rc_list args)
{
	struct rc_exec exec = { parser(w, "", format, args), .unset = w->unset,
				.input = &w->input };
	struct rc_answer answer;
	struct rc_error err;

	if (!rc_exec_ask(w->arena, &exec, w->deadline_ms, &answer, &err))
		answer.said = err.text;
	else if (answer.status == RC_DONE)
		return answer.len ? answer.text : NULL;
	else if (strstr(answer.said, "UTF-8"))
		return requests_of_legible_copy(w, format, args);
	record(w, "could not check", answer.said);
	return NULL;
}
