#include "filter/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"

enum { READ_BYTES = 65536 };

#define HAS_NUL "a NUL byte: this is not a text file"
#define CR_ALONE "the lines end in CR alone (try tr '\\r' '\\n')"

long rc_count_lines(const char *text, size_t len)
{
	long lines = 0;

	for (const char *end = text + len; (text = memchr(text, '\n', (size_t)(end - text)));
	     text++)
		lines++;
	return lines;
}

bool rc_input_more(struct rc_input *in)
{
	ssize_t got;

	rc_flush(in->run);
	if (in->ended || in->run->stopped)
		return false;
	if (in->len < in->buf.len)
		memmove(in->buf.data, in->window, in->len);
	in->buf.len = in->len;

	char *end = rc_buf_room(&in->buf, READ_BYTES);
	while ((got = read(in->fd, end, READ_BYTES)) < 0 && (errno == EINTR || errno == EAGAIN))
		poll(&(struct pollfd){ .fd = in->fd, .events = POLLIN }, 1, -1);
	in->error = got < 0 ? errno : 0;
	in->ended = got <= 0;
	in->len = in->buf.len += got > 0 ? (size_t)got : 0;
	in->buf.data[in->len] = '\0';
	in->window = in->buf.data;
	return !in->ended;
}

void rc_input_fill(struct rc_input *in, size_t bytes)
{
	while (in->len < bytes && rc_input_more(in))
		continue;
}

size_t rc_input_line_length(struct rc_input *in, size_t offset, int max_mib)
{
	const char *end;

	for (size_t seen = offset; !(end = memchr(in->window + seen, '\n', in->len - seen));) {
		seen = in->len;
		if ((int64_t)(seen - offset) > max_mib * RC_MIB || !rc_input_more(in))
			return seen - offset;
	}
	return (size_t)(end + 1 - in->window) - offset;
}

void rc_input_take(struct rc_input *in, size_t len)
{
	in->place.line += rc_count_lines(in->window, len);
	in->window += len;
	in->len -= len;
}

char rc_input_peek(struct rc_input *in)
{
	size_t at = 0;

	do
		at += strspn(in->window + at, RC_SPACES);
	while (at == in->len && at < RC_MIB && rc_input_more(in));
	return in->window[at];
}

static bool fail_on_file(const struct rc_input *in, const char *problem, struct rc_error *err)
{
	return rc_fail_at(err, rc_whole_file(in->place.file), "%s", problem);
}

bool rc_input_sound(const struct rc_input *in, struct rc_error *err)
{
	return !in->error || fail_on_file(in, strerror(in->error), err);
}

bool rc_input_line(struct rc_input *in, int max_mib, size_t *len, struct rc_error *err)
{
	*len = rc_input_line_length(in, 0, max_mib);
	if (memchr(in->window, '\0', *len))
		return rc_fail_at(err, in->place, HAS_NUL);
	if (in->place.line == 1 && *len && in->window[*len - 1] != '\n' &&
	    memchr(in->window, '\r', *len - 1))
		return fail_on_file(in, CR_ALONE, err);
	if ((int64_t)*len > max_mib * RC_MIB)
		return rc_fail_at(err, in->place, "a line is longer than %d MiB", max_mib);
	return rc_input_sound(in, err);
}

static bool is_utf16(const struct rc_input *in)
{
	const char *start = in->window;

	return rc_after(start, "\xFF\xFE") || rc_after(start, "\xFE\xFF") ||
	       (in->len >= 4 && !start[0] == !start[2] && !start[1] == !start[3] &&
		!start[0] != !start[1]);
}

bool rc_input_open(struct rc_input *in, struct rc_run *run, const char *name, struct rc_error *err)
{
	bool is_stdin = strcmp(name, "-") == 0;

	*in = (struct rc_input){
		.run = run, .place = { is_stdin ? "stdin" : name, 1 }, .fd = -1, .window = ""
	};
	if (is_stdin && run->took_stdin)
		return fail_on_file(in, "two inputs cannot both be on stdin (name a file)", err);
	run->took_stdin |= is_stdin;
	in->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
			  : open(name, O_RDONLY | O_CLOEXEC);
	if (in->fd < 0)
		return fail_on_file(in, strerror(errno), err);

	/* Wait for no more than it takes to rule out a byte-order mark. */
	while (in->len < strlen(RC_BOM) && (!in->len || *in->window & 0x80) && rc_input_more(in))
		continue;
	if (is_utf16(in))
		return fail_on_file(in, "this is UTF-16 (try iconv -f UTF-16 -t UTF-8)", err);
	if (rc_after(in->window, "\x1F\x8B"))
		return fail_on_file(in, "this is gzip data (try zcat)", err);
	if ((in->had_bom = rc_after(in->window, RC_BOM)))
		rc_input_take(in, strlen(RC_BOM));
	if (!rc_input_peek(in) && in->ended && strlen(in->window) == in->len)
		return rc_input_sound(in, err) &&
		       (run->may_be_empty || fail_on_file(in, "the input is empty", err));
	return true;
}

void rc_input_close(struct rc_input *in)
{
	if (in->fd >= 0)
		close(in->fd);
	rc_buf_free(&in->buf);
}

bool rc_input_rest(struct rc_input *in, struct rc_error *err)
{
	size_t text_len = 0;

	do {
		text_len += strlen(in->window + text_len);
		if (text_len < in->len) {
			rc_error_set(err, HAS_NUL);
			rc_input_take(in, text_len);
			return rc_at(err, in->place);
		}
		if (in->len > RC_MAX_FILE_MIB * RC_MIB) {
			rc_error_set(err, "the file is larger than %d MiB", RC_MAX_FILE_MIB);
			return fail_on_file(in, err->text, err);
		}
	} while (rc_input_more(in));

	const char *cr = strchr(in->window, '\r');
	if (cr && cr[1] && !strchr(in->window, '\n'))
		return fail_on_file(in, CR_ALONE, err);
	return rc_input_sound(in, err);
}

bool rc_read_named_file(struct rc_run *run, struct rc_arena *arena, const char *path,
			const char **text, struct rc_error *err)
{
	struct stat status = { 0 };
	struct rc_input in;

	*text = "";
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return rc_fail(err, "cannot read " RC_QUOTED ": %s", path,
			       access(path, F_OK)        ? strerror(errno)
			       : S_ISDIR(status.st_mode) ? strerror(EISDIR)
							 : "not a regular file");
	if (status.st_size == 0)
		return true;

	bool ok = rc_input_open(&in, run, strcmp(path, "-") == 0 ? "./-" : path, err) &&
		  rc_input_rest(&in, err);
	if (ok)
		*text = rc_copy(arena, in.window, in.len);
	rc_input_close(&in);
	return ok || rc_fail(err, "cannot read " RC_QUOTED ": %s", path, err->text);
}

void rc_each_input(struct rc_run *run, struct rc_list names, rc_input_fn *read, void *data)
{
	struct rc_item standard_input = { "-", 0 };

	if (names.len == 0)
		names = (struct rc_list){ &standard_input, 1 };
	for (size_t i = 0; i < names.len && !run->stopped; i++) {
		struct rc_input in;
		struct rc_error err;

		if (!(rc_input_open(&in, run, names.items[i].text, &err) &&
		      read(&in, data, &err)) &&
		    !run->stopped)
			rc_report(run, RC_BAD_INPUT, &err);
		rc_end_record(run);
		rc_input_close(&in);
	}
}
