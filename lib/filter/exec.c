#include "filter/exec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/units.h"

void rc_exec_prepare(struct rc_run *run, const struct rc_operands *operands, struct rc_list *files,
		     struct rc_list *command)
{
	size_t split = operands->before_dashes;

	if (split == operands->words.len) {
		rc_misuse(run, "--exec needs -- and a command after it");
		return;
	}
	*files = (struct rc_list){ operands->words.items, split };
	*command = (struct rc_list){ operands->words.items + split, operands->words.len - split };
}

static char **make_argv(struct rc_arena *arena, const struct rc_exec *exec)
{
	size_t inserted = exec->arguments.len, count = exec->command.len + inserted;
	char **argv = rc_alloc(arena, count + 1, sizeof *argv);

	for (size_t i = 0; i < count; i++) {
		const char *word = i == 0          ? exec->command.items[0].text
				   : i <= inserted ? exec->arguments.items[i - 1].text
						   : exec->command.items[i - inserted].text;

		argv[i] = rc_copy(arena, word, strlen(word));
	}
	return argv;
}

static char **make_environment(struct rc_arena *arena, const struct rc_exec *exec)
{
	const char *fallback = exec->fallback;
	size_t count = 0, kept = 0;

	while (environ[count])
		count++;
	char **variables = rc_alloc(arena, count + 2, sizeof *variables);
	for (size_t i = 0; i < count; i++) {
		size_t len = strcspn(environ[i], "=");

		if (rc_list_find(&exec->unset, rc_copy(arena, environ[i], len)))
			continue;
		if (fallback && strncmp(fallback, environ[i], len + 1) == 0)
			fallback = NULL;
		variables[kept++] = environ[i];
	}
	if (fallback)
		variables[kept] = rc_copy(arena, fallback, strlen(fallback));
	return variables;
}

/* Never in the place of a standard stream that our caller has closed. */
int rc_memory_file(const char *bytes, size_t len)
{
	int low = memfd_create("rc-tools", MFD_CLOEXEC);

	if (low < 0)
		return -1;

	bool ok = rc_write_all(low, bytes, len) && lseek(low, 0, SEEK_SET) == 0;
	int fd = ok ? fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
	close(low);
	return fd;
}

bool rc_read_all(int fd, struct rc_buf *text)
{
	enum { READ_BYTES = 16384 };
	ssize_t got;

	while ((got = read(fd, rc_buf_room(text, READ_BYTES), READ_BYTES)) != 0) {
		if (got > 0)
			text->len += (size_t)got;
		else if (errno == EINTR || errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
		else
			return false;
	}
	return true;
}

/* The streams replace stdin, stdout and stderr, unless negative.  Returns 0 or an errno. */
static int spawn_with(struct rc_arena *arena, const struct rc_exec *exec, const int streams[3],
		      pid_t *child)
{
	char **argv = make_argv(arena, exec), **variables = make_environment(arena, exec);
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);

	if (error)
		return error;
	for (int i = 0; i <= STDERR_FILENO && !error; i++)
		if (streams[i] >= 0)
			error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
	signal(SIGCHLD, SIG_DFL); /* if our caller ignores it, there is no status to wait for */
	if (!error)
		error = posix_spawnp(child, argv[0], &actions, NULL, argv, variables);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

/* The input is a file: with a pipe, a command that does not read would block or kill us. */
static int spawn(struct rc_arena *arena, const struct rc_exec *exec, int out_fd, int log_fd,
		 pid_t *child)
{
	if (exec->keep_stdin && !exec->input)
		return spawn_with(arena, exec, (int[]){ -1, out_fd, log_fd }, child);

	int input = exec->input ? rc_memory_file(exec->input->data, exec->input->len)
				: open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (input < 0)
		return errno;

	int error = spawn_with(arena, exec, (int[]){ input, out_fd, log_fd }, child);
	close(input);
	return error;
}

static bool came_to_its_end(const char *name, int error, int status, struct rc_error *err)
{
	if (error == ETIMEDOUT)
		return rc_fail(err, "%.80s did not answer in time", name);
	if (error)
		return rc_fail(err, "cannot run %.80s: %s", name, strerror(error));
	return !WIFSIGNALED(status) ||
	       rc_fail(err, "%.80s was ended by signal %d", name, WTERMSIG(status));
}

void rc_exec_run(struct rc_run *run, const struct rc_exec *exec, struct rc_place place)
{
	const char *name = exec->command.items[0].text;
	struct rc_error err;
	pid_t child = -1;
	int status = 0, error = spawn(&run->arena, exec, -1, -1, &child);

	while (!error && waitpid(child, &status, 0) < 0)
		error = errno == EINTR ? 0 : errno;
	if (came_to_its_end(name, error, status, &err)) {
		if (WEXITSTATUS(status) == 0)
			return;
		rc_error_set(&err, "%.80s failed with exit status %d", name, WEXITSTATUS(status));
	}
	err.place = place;
	rc_report(run, RC_EXEC_FAILED, &err);
}

int64_t rc_now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Returns 0 or an errno.  A late child is not awaited: on a dead mount it may never die. */
static int await(pid_t child, int64_t deadline_ms, int *status)
{
	sigset_t ended, before;
	int64_t left_ms;
	pid_t found;

	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &ended, &before);
	while (!(found = waitpid(child, status, WNOHANG)) &&
	       (left_ms = deadline_ms - rc_now_ms()) > 0)
		sigtimedwait(&ended, NULL,
			     &(struct timespec){ left_ms / 1000, left_ms % 1000 * 1000000 });
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!found)
		kill(child, SIGKILL);
	return found > 0 ? 0 : found ? ECHILD : ETIMEDOUT;
}

/* Closes the file. */
static const char *written_to(struct rc_arena *arena, int fd, size_t *len)
{
	off_t size = fd < 0 ? 0 : rc_max(0, lseek(fd, 0, SEEK_END));
	char *text = rc_alloc(arena, (size_t)size + 1, 1);
	ssize_t got;

	for (*len = 0; (off_t)*len < size; *len += (size_t)got)
		if ((got = pread(fd, text + *len, (size_t)size - *len, (off_t)*len)) <= 0)
			break;
	if (fd >= 0)
		close(fd);
	return text;
}

struct rc_question rc_exec_start(struct rc_arena *arena, const struct rc_exec *exec)
{
	struct rc_question q = { exec->command.items[0].text, -1 };

	q.out_fd = rc_memory_file("", 0);
	q.log_fd = rc_memory_file("", 0);
	q.error = q.out_fd < 0 || q.log_fd < 0 ? errno
					       : spawn(arena, exec, q.out_fd, q.log_fd, &q.child);
	return q;
}

bool rc_exec_finish(struct rc_arena *arena, struct rc_question question, int64_t deadline_ms,
		    struct rc_answer *answer, struct rc_error *err)
{
	int status = 0;
	int error = question.error ? question.error : await(question.child, deadline_ms, &status);

	answer->status = WEXITSTATUS(status);
	answer->text = written_to(arena, question.out_fd, &answer->len);
	answer->said = written_to(arena, question.log_fd, &(size_t){ 0 });
	return came_to_its_end(question.name, error, status, err);
}

bool rc_exec_ask(struct rc_arena *arena, const struct rc_exec *exec, int64_t deadline_ms,
		 struct rc_answer *answer, struct rc_error *err)
{
	return rc_exec_finish(arena, rc_exec_start(arena, exec), deadline_ms, answer, err);
}

const char *rc_companion(struct rc_arena *arena, const char *name)
{
	static const char *const places[] = { "", "../../bin/" /* from libexec/rc-tools */ };
	char self[PATH_MAX];
	ssize_t len = readlink("/proc/self/exe", self, sizeof self);
	const char *slash = len > 0 ? memrchr(self, '/', (size_t)len) : NULL;

	for (size_t i = 0; slash && i < RC_LENGTH(places); i++) {
		const char *path =
			rc_format(arena, "%.*s/%s%s", (int)(slash - self), self, places[i], name);

		if (access(path, X_OK) == 0)
			return path;
	}
	return name;
}
