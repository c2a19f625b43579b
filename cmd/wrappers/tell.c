/* What the user is told, and what is logged. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "filter/action.h"
#include "wrappers/wrapper.h"

enum { MAX_LINE_BYTES = 2048, MAX_NOTE_BYTES = 400, MAX_KINDS_SAID = 10 };

static void write_line(int fd, const char *name, const char *text)
{
	struct rc_buf line = { 0 };

	rc_put_format(&line, "%s: ", name);
	rc_put_printable(&line, text);
	rc_put_char(&line, '\n');
	rc_write_all(fd, line.data, line.len);
	rc_buf_free(&line);
}

void say(struct wrapper *w, const char *format, ...)
{
	char text[MAX_LINE_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	write_line(STDERR_FILENO, w->name, text);
}

void record(struct wrapper *w, const char *deed, const char *reason)
{
	const char *user = w->user ? w->user : rc_caller(), *path = w->site.wrappers.log;
	const char *text =
		rc_format(w->arena, "%s a job of %s: %s", deed, user ? user : "nobody known",
			  rc_trimmed(w->arena, reason, strnlen(reason, MAX_LINE_BYTES)));
	int fd = path ? open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC) : -1;
	struct rc_buf line = { 0 };

	if (fd >= 0) {
		char now[sizeof "2026-12-31T23:59:59"] = "";

		strftime(now, sizeof now, "%FT%T", localtime(&(time_t){ time(NULL) }));
		write_line(fd, rc_format(w->arena, "%s %s", now, w->name), text);
		close(fd);
	} else if (!path) {
		rc_put_printable(&line, text);
		openlog("rc-tools", LOG_PID, LOG_USER);
		syslog(LOG_NOTICE, "%s: %s", w->name, rc_buf_keep(w->arena, &line));
		closelog();
	}
}

bool may(struct wrapper *w, const char *deed, const char *reason)
{
	bool is_trial = w->site.wrappers.mode == RC_TRIAL;

	record(w, is_trial ? rc_format(w->arena, "would have %s", deed) : deed, reason);
	return !is_trial;
}

const char *joined(struct wrapper *w, struct rc_list texts, const char *separator)
{
	struct rc_buf all = { 0 };

	for (size_t i = 0; i < texts.len; i++)
		rc_put_format(&all, "%s%s", i ? separator : "", texts.items[i].text);
	return rc_buf_keep(w->arena, &all);
}

/* Reasons are of one kind if they differ only in their numbers. */
static const char *kind_of(struct wrapper *w, const char *reason)
{
	return joined(w, rc_split(w->arena, reason, RC_DIGITS), "#");
}

/* The first of each kind, numbered with how many more there are. */
static struct rc_list folded(struct wrapper *w, struct rc_list reasons)
{
	struct rc_list firsts = { 0 }, kinds = { 0 };

	for (size_t i = 0; i < reasons.len; i++) {
		const char *kind = kind_of(w, reasons.items[i].text);
		const struct rc_item *known = rc_list_find(&kinds, kind);

		if (known) {
			firsts.items[known - kinds.items].number++;
		} else if (kinds.len < MAX_KINDS_SAID) {
			add(w, &kinds, kind);
			add(w, &firsts, reasons.items[i].text);
		}
	}
	for (struct rc_item *first = firsts.items; first && first < firsts.items + firsts.len;
	     first++)
		if (first->number)
			first->text = rc_format(w->arena, "%s (and %" PRId64 " more like it)",
						first->text, first->number);
	return firsts;
}

void refuse(struct wrapper *w, struct rc_list reasons, const char *advice)
{
	reasons = folded(w, reasons);
	if (!may(w, "refused", joined(w, reasons, "; ")))
		return;
	for (size_t i = 0; i < reasons.len; i++)
		say(w, "the job was refused: %s", reasons.items[i].text);
	if (advice)
		say(w, "%s", advice);
	exit(RC_REFUSED);
}

const char *hold_note(struct wrapper *w, const char *reason)
{
	char *note = rc_format(w->arena, RC_HOLD_MARK "%.*s",
			       (int)rc_utf8_span(reason, strnlen(reason, MAX_NOTE_BYTES)), reason);

	for (char *c = note; *c; c++)
		if (*c == '"')
			*c = '\'';
		else if (*c == '\\' || *c == '$' || (unsigned char)*c < ' ')
			*c = '?';
	return note;
}
