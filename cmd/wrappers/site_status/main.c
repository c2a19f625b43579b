/*
 * The program behind "rc-wrap status".  A wrapper says nothing of a check that fails, so this is
 * where an admin learns of a file that turns the checks off.
 */
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "wrappers/wrapper.h"

enum { STALE_MINUTES = 60 };

static void complain(struct wrapper *w, const char *path, const char *problem)
{
	say(w, "warning: %s: %s", path, problem);
	rc_raise(&w->run, RC_REFUSED);
}

/* Returns its age in minutes, or -1 if it is not there. */
static int64_t inspect(struct wrapper *w, const char *path, mode_t needed, const char *verb)
{
	struct stat status;

	if (stat(path, &status) != 0) {
		complain(w, path, strerror(errno));
		return -1;
	}
	if (!(status.st_mode & needed))
		complain(w, path, rc_format(w->arena, "not every user can %s it", verb));
	return rc_max(0, time(NULL) - status.st_mtime) / RC_MINUTE;
}

static void show_record(struct wrapper *w, const char *label, enum rc_site_file file)
{
	const char *path = rc_site_file(&w->site, file);
	int64_t minutes = path ? inspect(w, path, S_IROTH, "read") : -1;

	if (minutes < 0)
		return;
	rc_put_format(&w->run.out, "%s: %s, %" PRId64 " min old\n", label, path, minutes);
	if (minutes > STALE_MINUTES)
		complain(w, path, "it is out of date (is the timer of rc-snapshot running?)");
}

static void show_policy(struct wrapper *w, const char *path)
{
	struct rc_answer answer;
	struct rc_error err;

	rc_put_format(&w->run.out, "policy: %s\n", path ? path : "none");
	if (!path || inspect(w, path, S_IROTH, "read") < 0)
		return;

	struct rc_list command = ours(w, "rc-policy --check --");
	add(w, &command, path);
	if (rc_exec_ask(w->arena, &(struct rc_exec){ command }, w->deadline_ms, &answer, &err) &&
	    answer.status > RC_REFUSED)
		complain(w, path, "it has a mistake, and is not applied (try rc-policy --check)");
}

static void show_program_and_log(struct wrapper *w, const char *check, const char *log)
{
	if (check) {
		rc_put_format(&w->run.out, "check: %s\n", check);
		inspect(w, check, S_IXOTH, "run");
	}
	rc_put_format(&w->run.out, "log: %s\n", log ? log : "syslog");
	if (log)
		inspect(w, log, S_IWOTH, "write to");
}

int main(void)
{
	static struct wrapper w = { "rc-wrap", .run = { "rc-wrap", STDOUT_FILENO, STDERR_FILENO },
				    .arena = &w.run.lasting };

	if (setjmp(rc_no_memory))
		return RC_BAD_INPUT;
	w.site = rc_load_profile(&w.run);
	if (w.run.stopped) {
		say(&w, "warning: no job is checked until the profile is mended");
		return RC_REFUSED;
	}
	renew_deadline(&w);
	if (w.site.path)
		inspect(&w, w.site.path, S_IROTH, "read");
	rc_put_format(&w.run.out, "mode: %s\n",
		      rc_split(w.arena, RC_WRAPPER_MODES, "|").items[w.site.wrappers.mode].text);
	show_record(&w, "cluster", RC_CLUSTER_FILE);
	show_record(&w, "pool", RC_POOL_FILE);
	show_policy(&w, rc_site_file(&w.site, RC_POLICY_FILE));
	show_program_and_log(&w, w.site.wrappers.check, w.site.wrappers.log);
	rc_flush(&w.run);
	return (int)w.run.status;
}
