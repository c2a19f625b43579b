#include "filter/exec.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void rc_exec_prepare(struct rc_run *run, const struct rc_operands *operands, struct rc_list *files,
		     struct rc_list *command)
{
	size_t split = operands->before_dashes;

	if (split == operands->words.len) {
		rc_misuse(run, "--exec needs -- and a command, as in --exec -- sbatch job.sh");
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

/* A file in memory: with a pipe, a command that does not read would block or kill us. */
static int open_input(const struct rc_buf *input)
{
	if (!input)
		return open("/dev/null", O_RDONLY | O_CLOEXEC);

	int fd = memfd_create("input", MFD_CLOEXEC);
	if (fd >= 0 &&
	    (!rc_write_all(fd, input->data, input->len) || lseek(fd, 0, SEEK_SET) != 0)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Returns 0 or an errno. */
static int spawn(struct rc_arena *arena, const struct rc_exec *exec, pid_t *child)
{
	char **argv = make_argv(arena, exec), **variables = make_environment(arena, exec);
	posix_spawn_file_actions_t actions;

	if (exec->keep_stdin && !exec->input)
		return posix_spawnp(child, argv[0], NULL, NULL, argv, variables);

	int input = open_input(exec->input);
	int error = input < 0 ? errno : posix_spawn_file_actions_init(&actions);
	if (input >= 0 && !error) {
		error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
		if (!error)
			error = posix_spawnp(child, argv[0], &actions, NULL, argv, variables);
		posix_spawn_file_actions_destroy(&actions);
	}
	if (input >= 0)
		close(input);
	return error;
}

void rc_exec_run(struct rc_run *run, const struct rc_exec *exec, struct rc_place place)
{
	const char *name = exec->command.items[0].text;
	struct rc_error err;
	pid_t child = -1;
	int status = 0;

	signal(SIGCHLD, SIG_DFL); /* if our caller ignores it, there is no status to wait for */
	int error = spawn(&run->arena, exec, &child);
	while (!error && waitpid(child, &status, 0) < 0)
		error = errno == EINTR ? 0 : errno;

	if (error)
		rc_error_set(&err, "cannot run %.80s: %s", name, strerror(error));
	else if (WIFSIGNALED(status))
		rc_error_set(&err, "%.80s was ended by signal %d", name, WTERMSIG(status));
	else if (WEXITSTATUS(status) != 0)
		rc_error_set(&err, "%.80s failed with exit status %d", name, WEXITSTATUS(status));
	else
		return;
	err.place = place;
	rc_report(run, RC_EXEC_FAILED, &err);
}
