/* Another scheduler's launch as submit commands.  The request's own extra.condor counts over it. */
#include "condor/launch.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/units.h"
#include "filter/action.h"
#include "rc-to-classad/job.h"
#include "rc-to-classad/writer.h"

enum { PROCESS_DIGITS = 5 };

static const char *number(const struct job *job, int64_t amount, int width)
{
	return rc_format(&job->run->arena, "%0*" PRId64, width, amount);
}

static const char *padded(const struct job *job, const char *macro, int width)
{
	return width ? rc_format(&job->run->arena, "$INT(%s,%%0%dd)", macro, width)
		     : rc_format(&job->run->arena,
				 strcmp(macro, RC_INDEX_MACRO) == 0 ? "$INT(%s)" : "$(%s)", macro);
}

/* Scripts calculate with it, so it is an integer: the cluster's digits, then the process's. */
static const char *task_number(const struct job *job, int width)
{
	int digits = (int)rc_max(PROCESS_DIGITS, (int64_t)strlen(number(job, job->array.count, 0)));

	return rc_format(&job->run->arena, "%s%s",
			 padded(job, "Cluster", (int)rc_max(0, width - digits)),
			 padded(job, "Process", digits));
}

static const char *job_name(const struct job *job)
{
	const char *path = job->executable ? job->executable : "condor",
		   *slash = strrchr(path, '/');

	return rc_has(job->parts, RC_NAME) ? rc_text(job->parts, RC_NAME)
	       : slash                     ? slash + 1
					   : path;
}

/* NULL if $ENV(PWD) serves.  It can be stale, and HTCondor acts on the quotes in it. */
static const char *awkward_folder(const struct job *job)
{
	const char *variable = getenv("PWD");
	char path[PATH_MAX], here[PATH_MAX];

	if (!getcwd(here, sizeof here) || (variable && !strpbrk(variable, "'\"$\n") &&
					   realpath(variable, path) && strcmp(path, here) == 0))
		return NULL;
	return rc_format(&job->run->arena, "%s", here);
}

/* NULL for a fact that HTCondor is to fill in, or that is a number. */
static const char *known_text(const struct job *job, const char *fact)
{
	if (strcmp(fact, RC_JOB_NAME) == 0)
		return job_name(job);
	if (strcmp(fact, RC_USER) == 0 && !getenv("USER"))
		return rc_caller();
	return strcmp(fact, RC_SUBMIT_FOLDER) == 0 ? awkward_folder(job) : NULL;
}

/* NULL for those that are no plain number here. */
static const char *spell_count(const struct job *job, size_t part, const char *fact, int width)
{
	const struct slots *slots = &job->slots[part];
	const struct {
		const char *fact;
		int64_t amount;
		bool known;
	} counts[] = {
		{ RC_FIRST_INDEX, rc_array_index(&job->array, 0), true },
		{ RC_LAST_INDEX, rc_array_index(&job->array, job->array.count - 1), true },
		{ RC_JOB_COUNT, job->array.count, true },
		{ RC_NODE_COUNT, slots->count, true },
		{ RC_TASK_COUNT,
		  rc_has(&job->parts[part], RC_TASKS) ? rc_number(&job->parts[part], RC_TASKS)
						      : rc_times(slots->count, slots->tasks),
		  true },
		{ RC_JOB_CPUS, rc_times(slots->count, slots->cpus), slots->cpus },
		{ RC_NODE_CPUS, slots->cpus, slots->cpus },
		{ RC_TASK_CPUS,
		  rc_has(&job->parts[part], RC_VCPUS)
			  ? rc_number(&job->parts[part], RC_VCPUS)
			  : rc_max(1, slots->cpus / rc_max(1, slots->tasks)),
		  slots->cpus },
	};

	for (size_t i = 0; i < RC_LENGTH(counts); i++)
		if (counts[i].known && strcmp(counts[i].fact, fact) == 0)
			return number(job, counts[i].amount, width);
	return NULL;
}

static const char *spell_fact(const struct job *job, size_t part, const char *fact, int width)
{
	static const struct rc_spelling macros[] = {
		{ "$ENV(USER)", RC_USER },
		{ "$ENV(PWD)", RC_SUBMIT_FOLDER },
		{ "/tmp", RC_SCRATCH_FOLDER },
		{ "$$([RequestCpus])", RC_TASK_CPUS },
		{ "$$([RequestCpus])", RC_JOB_CPUS },
		{ NULL },
	};
	const char *text;

	if (strcmp(fact, RC_INDEX) == 0)
		return padded(job, job->executable ? RC_INDEX_MACRO : "Process", width);
	if (strcmp(fact, RC_JOB_NUMBER) == 0 && rc_has(job->parts, RC_ARRAY))
		return task_number(job, width);
	if (strstr(RC_JOB_NUMBER RC_ARRAY_NUMBER, fact))
		return padded(job, "Cluster", width);
	if ((text = spell_count(job, part, fact, width)) || (text = rc_spelling_of(macros, fact)))
		return text;
	return rc_spelling_of(rc_match_macros, fact);
}

static bool spell(const struct job *job, size_t part, const char *template, const char **value,
		  struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	struct rc_buf text = { 0 };
	bool ok = true;

	for (struct rc_piece piece = { template }; ok && rc_next_piece(arena, &piece);) {
		const char *plain = piece.is_fact ? known_text(job, piece.text) : piece.text;

		if (piece.is_fact && !plain)
			rc_put(&text, spell_fact(job, part, piece.text, piece.width));
		else if (strpbrk(plain, "\r\n"))
			ok = rc_refuse(err, RC_QUOTED " holds a newline", plain);
		else if ((ok = escape_macros(arena, plain, &plain, err)))
			rc_put(&text, plain);
	}
	*value = rc_buf_keep(arena, &text);
	return ok;
}

/* In the new syntax of arguments and environment.  The folder's name may hold a space. */
static void put_word(struct rc_buf *out, const char *word)
{
	bool quoted = !*word || strpbrk(word, RC_SPACES "'") || strstr(word, "$ENV(");

	rc_put(out, quoted ? "'" : "");
	for (; *word; word++)
		rc_put_bytes(out, (char[]){ *word, *word }, *word == '\'' || *word == '"' ? 2 : 1);
	rc_put(out, quoted ? "'" : "");
}

static const char *first_name(const struct job *job, const char *names)
{
	return rc_copy(&job->run->arena, names, strcspn(names, "|"));
}

static bool has_own(const struct job *job, size_t part, const char *names)
{
	struct rc_list list = rc_split(&job->run->arena, names, "|");

	for (size_t i = 0; i < list.len; i++)
		if (extra_value(job, part, list.items[i].text))
			return true;
	return false;
}

/* What the old scheduler did unasked fills only a gap, and only in a whole file. */
static bool is_gap(const struct job *job, size_t part, const char *names)
{
	return job->executable && !has_own(job, part, names) && !given_value(job->given, names);
}

/* Whether the name finds the script in the job's folder, be that this one or a copy elsewhere. */
static bool can_travel(const struct job *job, const char *name)
{
	return !name[strspn(name, RC_LETTERS RC_DIGITS "_.-")] &&
	       !job->carry.launch.paths[RC_FOLDER] &&
	       is_gap(job, 0, rc_launch_commands[RC_FOLDER]) &&
	       is_gap(job, 0, "transfer_input_files|should_transfer_files");
}

void plan_call(struct job *job, const char *script)
{
	struct rc_arena *arena = &job->run->arena;
	struct rc_list words = rc_interpreter_for(arena, script);
	const char *name = rc_after(script, "./") ? script + strlen("./") : script;
	char path[PATH_MAX];

	if (!words.len)
		return;
	if (!is_gap(job, 0, rc_launch_commands[RC_ARGUMENTS_COMMAND]) ||
	    rc_has(job->parts, RC_JOB_LINES) || !realpath(script, path)) {
		rc_lose(job->run, job->place, "script",
			"HTCondor holds a job whose script is not executable (try chmod +x)");
		return;
	}
	rc_list_add(arena, &words,
		    can_travel(job, name) ? rc_format(arena, "./%s", name)
					  : rc_format(arena, "%s", path),
		    0);
	job->call = words;
}

bool add_executable(const struct job *job, struct rc_list *lines, struct rc_error *err)
{
	const struct rc_list *call = &job->call;
	const char *program = call->len ? call->items[0].text : job->executable;
	const char *script = call->len ? rc_after(call->items[call->len - 1].text, "./") : NULL;

	if (!check_executable(program, err) ||
	    !escape_macros(&job->run->arena, program, &program, err))
		return false;
	add_line(job, lines, "executable", program);
	if (call->len)
		add_line(job, lines, "transfer_executable", "false");
	if (script)
		add_line(job, lines, "transfer_input_files", script);
	if (given_value(job->given, "shell")) /* which would count over it */
		add_line(job, lines, "shell", "");
	return true;
}

static bool add_text(const struct job *job, size_t part, const char *names, const char *template,
		     struct rc_list *lines, struct rc_error *err)
{
	const char *command = first_name(job, names), *value;

	if (!template || !*template || has_own(job, part, names))
		return true;
	if (!spell(job, part, template, &value, err))
		return rc_blame(err, "%s", command);
	if (needs_quotes(value))
		return rc_refuse_in(err, command, "a submit file cannot name " RC_QUOTED, value);
	add_line(job, lines, command, value);
	return true;
}

static bool add_paths(const struct job *job, size_t part, struct rc_list *lines,
		      struct rc_error *err)
{
	const struct rc_launch *launch = &job->carry.launch;

	for (enum rc_path path = 0; path < RC_PATH_COUNT; path++) {
		const char *template = launch->paths[path];

		if (!template && path >= RC_STDOUT && is_gap(job, part, rc_launch_commands[path]))
			template = launch->usual_output;
		if (!add_text(job, part, rc_launch_commands[path], template, lines, err))
			return false;
	}
	return true;
}

/* As templates. */
static struct rc_list arguments_of(const struct job *job)
{
	struct rc_arena *arena = &job->run->arena;
	struct rc_list own = rc_plain_templates(arena, rc_items(job->parts, RC_ARGUMENTS));
	struct rc_list words = { 0 };

	if (!own.len)
		own = job->carry.launch.arguments;
	for (size_t i = 1; i < job->call.len; i++)
		rc_list_add(arena, &words, rc_plain_template(arena, job->call.items[i].text), 0);
	for (size_t i = 0; i < own.len; i++)
		rc_list_add(arena, &words, own.items[i].text, 0);
	return words;
}

static bool add_arguments(const struct job *job, size_t part, struct rc_list *lines,
			  struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	struct rc_list words = arguments_of(job);
	struct rc_buf value = { 0 };
	const char *word;
	bool ok = true;

	if (!words.len || has_own(job, part, rc_launch_commands[RC_ARGUMENTS_COMMAND]))
		return true;
	for (size_t i = 0;
	     i < words.len && (ok = spell(job, part, words.items[i].text, &word, err)); i++) {
		rc_put(&value, i ? " " : "\"");
		put_word(&value, word);
	}
	rc_put_char(&value, '"');
	add_line(job, lines, "arguments", rc_buf_keep(arena, &value));
	return ok || rc_blame(err, "arguments");
}

static bool add_mail(const struct job *job, size_t part, struct rc_list *lines,
		     struct rc_error *err)
{
	unsigned events = job->carry.launch.mail;

	if (!part && events & (RC_ON_BEGIN | RC_ON_OTHER))
		rc_lose(job->run, job->place, "mail",
			"HTCondor sends mail only when a job ends or fails");
	return add_text(job, part, "notification",
			events & RC_ON_END       ? "Complete"
			: events & RC_ON_FAILURE ? "Error"
						 : NULL,
			lines, err) &&
	       add_text(job, part, "notify_user", job->carry.launch.mail_user, lines, err);
}

bool add_launch(const struct job *job, size_t part, struct rc_list *lines, struct rc_error *err)
{
	const struct rc_launch *launch = &job->carry.launch;
	const char *inherited = launch->inherited;

	if (!inherited && launch->usually_inherits && is_gap(job, part, "getenv"))
		inherited = "*";
	if (inherited)
		inherited = strcmp(inherited, "*") == 0
				    ? "true"
				    : rc_plain_template(&job->run->arena, inherited);
	return add_paths(job, part, lines, err) && add_arguments(job, part, lines, err) &&
	       add_mail(job, part, lines, err) &&
	       add_text(job, part, "getenv", inherited, lines, err);
}

/* An environment under construction: that which the job has, and the entries that we add. */
struct environment {
	const char *old;
	struct rc_map names;
	struct rc_buf added;
};

static bool is_old_syntax(const struct environment *env)
{
	return *env->old && *env->old != '"';
}

static bool add_entries(const struct job *job, size_t part, struct rc_list entries,
			bool only_if_unset, struct environment *env, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	const char *entry;

	for (size_t i = 0; i < entries.len; i++) {
		size_t known = env->names.len;

		if (!spell(job, part, entries.items[i].text, &entry, err))
			return false;

		size_t len = strcspn(entry, "=");
		if (rc_map_add(arena, &env->names, rc_copy(arena, entry, len)) < known &&
		    only_if_unset)
			continue;
		if (strcspn(entry, RC_SPACES "'\"") < len ||
		    (is_old_syntax(env) && strchr(entry, ';')))
			return rc_refuse(err,
					 RC_QUOTED
					 " cannot be written in the syntax of this environment",
					 entry);
		rc_put(&env->added, is_old_syntax(env) ? ";" : " ");
		if (is_old_syntax(env)) {
			rc_put(&env->added, entry);
		} else {
			rc_put_bytes(&env->added, entry, len + 1);
			put_word(&env->added, entry + len + 1);
		}
	}
	return true;
}

static bool gather(const struct job *job, size_t part, struct environment *env,
		   struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	struct rc_list old = rc_submit_words(arena, env->old, true), index = { 0 };
	const struct rc_launch *launch = &job->carry.launch;

	for (size_t i = 0; i < old.len; i++)
		rc_map_add(arena, &env->names,
			   rc_copy(arena, old.items[i].text, strcspn(old.items[i].text, "=")));
	if (job->executable && rc_has(job->parts, RC_ARRAY))
		rc_list_add(arena, &index, RC_INDEX_MACRO "=" RC_INDEX, 0);
	return add_entries(job, part, launch->environment, false, env, err) &&
	       add_entries(job, part, index, true, env, err) &&
	       (!(job->executable || job->given) ||
		add_entries(job, part, launch->variables, true, env, err));
}

/* The value of the last line for the environment, or NULL. */
static const char *find_environment(struct rc_arena *arena, struct rc_list lines, size_t *at)
{
	const char *name, *value;

	for (*at = lines.len; (*at)-- > 0;)
		if (rc_submit_split(arena, lines.items[*at].text, &name, &value) &&
		    rc_choice(rc_launch_commands[RC_ENVIRONMENT_COMMAND], name) >= 0)
			return value;
	return NULL;
}

/* Whether a line of ours would erase an environment that we cannot see, or be overridden by one. */
static bool is_out_of_reach(const struct job *job, const char *old, bool is_own)
{
	return *old == '$' || (*old == '"' && (!old[1] || old[strlen(old) - 1] != '"')) ||
	       given_value(job->given, "MY.Environment|MY.Env|environment2") ||
	       (!is_own && job->given &&
		(job->given->unread || (*old && job->given->statements > 1)));
}

bool add_environment(const struct job *job, size_t part, struct rc_list *lines,
		     struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	size_t at;
	const char *own = find_environment(arena, *lines, &at);
	const char *old =
		own ? own : given_value(job->given, rc_launch_commands[RC_ENVIRONMENT_COMMAND]);
	struct environment env = { old ? old : "", .names.exact = true };
	bool ok = gather(job, part, &env, err);
	const char *added = rc_buf_keep(arena, &env.added);

	if (!ok || !*added)
		return ok || rc_blame(err, "environment");
	if (is_out_of_reach(job, env.old, own)) {
		rc_lose(job->run, job->place, "environment",
			"cannot add " RC_QUOTED
			" without erasing the job's own (give that in one plain line)",
			added + 1);
		return true;
	}

	int len = (int)strlen(env.old);
	add_line(job, lines, "environment",
		 is_old_syntax(&env)
			 ? rc_format(arena, "%s%s", env.old, added + (env.old[len - 1] == ';'))
		 : len > 2 ? rc_format(arena, "%.*s%s\"", len - 1, env.old, added)
			   : rc_format(arena, "\"%s\"", added + 1));
	if (own)
		lines->items[at] = lines->items[--lines->len];
	return true;
}
