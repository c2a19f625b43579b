#include "filter/run.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"

enum { FLUSH_BYTES = 32768 };

/* Returns how much was written: less than len only on an error, which is in errno. */
static size_t write_out(int fd, const char *bytes, size_t len)
{
	size_t done = 0;

	while (done < len) {
		ssize_t written = write(fd, bytes + done, len - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN) /* the caller left the pipe non-blocking */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			break;
	}
	return done;
}

bool rc_write_all(int fd, const char *bytes, size_t len)
{
	return write_out(fd, bytes, len) == len;
}

/*
 * A disk can fill in mid-record, and "--mem=28" is as good a flag as "--mem=2862M".  Takes back
 * the last len bytes, if they went to the end of a file and nobody has added to it since.
 */
static void take_back(int fd, size_t len)
{
	off_t end = lseek(fd, 0, SEEK_CUR), start = end - (off_t)len;
	struct stat file;

	if (len > 0 && fstat(fd, &file) == 0 && file.st_size == end && ftruncate(fd, start) == 0)
		lseek(fd, start, SEEK_SET);
}

/* One write, so that the messages of a pipeline's commands do not interleave. */
static void log_line(const struct rc_run *run, const char *label, struct rc_place place,
		     const char *field, const char *text)
{
	struct rc_buf line = { 0 };

	rc_put_format(&line, "%s: ", run->program);
	if (place.file) {
		rc_put_printable(&line, place.file);
		if (place.line)
			rc_put_format(&line, ":%ld", place.line);
		rc_put(&line, ": ");
	}
	rc_put(&line, label);
	if (*field) {
		rc_put_printable(&line, field);
		rc_put(&line, ": ");
	}
	rc_put_printable(&line, text);
	rc_put_char(&line, '\n');
	rc_write_all(run->log_fd, line.data, line.len);
	rc_buf_free(&line);
}

void rc_raise(struct rc_run *run, enum rc_status status)
{
	if (run->status < status)
		run->status = status;
}

void rc_flush(struct rc_run *run)
{
	size_t written = write_out(run->out_fd, run->out.data, run->out.len);
	struct rc_error err;

	if (written < run->out.len) {
		rc_error_set(&err, "cannot write the output: %s", strerror(errno));
		take_back(run->out_fd, written);
		log_line(run, "", err.place, err.field, err.text);
		rc_raise(run, RC_BAD_INPUT);
		run->stopped = true;
	}
	run->out.len = 0;
}

void rc_end_record(struct rc_run *run)
{
	rc_arena_free(&run->arena);
	run->lossy = false;
	if (run->out.len >= FLUSH_BYTES)
		rc_flush(run);
}

static void report(struct rc_run *run, enum rc_status status, struct rc_place place,
		   const char *field, const char *text)
{
	rc_flush(run);
	log_line(run, status == RC_REFUSED ? "refused: " : "", place, field, text);
	rc_raise(run, status);
	if (status > RC_REFUSED && !run->keep_going)
		run->stopped = true;
}

void rc_report(struct rc_run *run, enum rc_status status, const struct rc_error *err)
{
	report(run, status, err->place, err->field, err->text);
}

void rc_tell(struct rc_run *run, enum rc_status status, struct rc_place place, const char *text)
{
	report(run, status, place, "", text);
}

RC_PRINTF(3, 0)
static struct rc_error compose(struct rc_place place, const char *field, const char *format,
			       va_list args)
{
	struct rc_error err = { .place = place };

	vsnprintf(err.text, sizeof err.text, format, args);
	if (field)
		rc_error_within(&err, "%s", field);
	return err;
}

void rc_warn(struct rc_run *run, struct rc_place place, const char *field, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct rc_error err = compose(place, field, format, args);
	va_end(args);
	log_line(run, "warning: ", err.place, err.field, err.text);
}

void rc_lose(struct rc_run *run, struct rc_place place, const char *field, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct rc_error err = compose(place, field, format, args);
	va_end(args);
	if (run->muted)
		return;
	run->lossy = true;
	if (run->strict)
		rc_report(run, RC_REFUSED, &err);
	else
		log_line(run, "warning: ", err.place, err.field, err.text);
}
