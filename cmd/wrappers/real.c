/* Finding the real command, and handing the job to it with the user's environment as it came. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wrappers/wrapper.h"

enum { CANNOT_RUN = 126, SIGNALLED = 128 };

bool read_file(const char *path, struct rc_buf *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool ok = fd >= 0 && rc_read_all(fd, text);

	if (fd >= 0)
		close(fd);
	return ok;
}

bool have_same_content(const char *path, const char *other)
{
	struct rc_buf ours = { 0 }, theirs = { 0 };
	struct stat a, b;

	if (stat(path, &a) != 0 || stat(other, &b) != 0 || a.st_size != b.st_size)
		return false;

	bool same = (a.st_dev == b.st_dev && a.st_ino == b.st_ino) ||
		    (read_file(path, &ours) && read_file(other, &theirs) &&
		     ours.len == theirs.len && memcmp(ours.data, theirs.data, ours.len) == 0);
	rc_buf_free(&ours);
	rc_buf_free(&theirs);
	return same;
}

/* rc-wrap leaves this link beside ours, for users whose PATH lacks the real command. */
static const char *link_beside_us(struct rc_arena *arena)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes a pointer as a number
	const char *path = rc_format(arena, "%s.unwrapped", (const char *)getauxval(AT_EXECFN));

	return access(path, X_OK) == 0 && !have_same_content(path, "/proc/self/exe") ? path : NULL;
}

/* One before us may be a user's own wrapper that has called us, so it is the last resort. */
const char *find_real(struct rc_arena *arena, const char *name)
{
	const char *search = getenv("PATH"), *first = NULL;
	struct rc_list folders = rc_split(arena, search ? search : "/usr/local/bin:/usr/bin", ":");
	bool is_past_us = false;

	for (size_t i = 0; i < folders.len; i++) {
		const char *path = rc_format(arena, "%s/%s", folders.items[i].text, name);
		struct stat status;

		if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
			continue;
		if (have_same_content(path, "/proc/self/exe"))
			is_past_us = true;
		else if (!first && !is_past_us)
			first = path;
		else if (is_past_us && !(first && have_same_content(path, first)))
			return path;
	}
	return first ? first : link_beside_us(arena);
}

void submit(struct wrapper *w, struct rc_list args)
{
	char **argv = rc_alloc(w->arena, args.len + 2, sizeof *argv);

	argv[0] = rc_format(w->arena, "%s", w->name);
	for (size_t i = 0; i < args.len; i++)
		argv[i + 1] = rc_format(w->arena, "%s", args.items[i].text);
	for (size_t i = 0; i < w->files.len; i++)
		close((int)w->files.items[i].number);
	execv(w->real, argv);
	say(w, "cannot run %s: %s", w->real, strerror(errno));
	exit(CANNOT_RUN);
}

int submit_and_wait(struct wrapper *w, struct rc_list args, struct rc_buf *output)
{
	int fd = output ? rc_memory_file("", 0) : -1, status = 0;

	signal(SIGCHLD, SIG_DFL);

	pid_t child = output && fd < 0 ? -1 : fork();
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM); /* whoever ends us means the command */
		if (output)
			dup2(fd, STDOUT_FILENO);
	}
	if (child <= 0)
		submit(w, args);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	if (output && lseek(fd, 0, SEEK_SET) == 0)
		rc_read_all(fd, output);
	renew_deadline(w);
	return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}
