/*
 * Which arguments count for which component.  sbatch keeps one set of options and goes over it once
 * for each component: it forgets those that are not carried, then applies the script's, the
 * environment's and the command line's, in that order.  So do we.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "core/units.h"
#include "rc-parse/encoding.h"
#include "rc-parse/sbatch/sbatch.h"
#include "slurm/buffers.h"

/* Every component repeats what it inherits.  Past this, no record could hold them all. */
enum { MAX_JOB_MIB = 32, MAX_ARGUMENTS_KIB = 256 };

struct setting {
	struct rc_sbatch_arg arg;
	bool weak; /* from the environment, or from later on the line: gives way to a rival */
	size_t component;
};

struct job {
	struct rc_run *run;
	const struct script *script;
	const struct groups *line;
	struct args foreign, variables, unset_variables;
	bool foreign_read;
	struct named_files files;
	struct rc_sbatch_arg hint; /* the last in force, which sbatch passes on in SLURM_HINT */
	const char *host_file, *wait_variable; /* SLURM_HOSTFILE and SBATCH_WAIT4SWITCH */
	const char *switch_wait;               /* outlasts a later --switches that gives none */
	struct setting *settings;              /* in the order of their last mention */
	size_t count;
	size_t component, component_count;
};

static struct setting *find(const struct job *job, const char *name)
{
	for (size_t i = 0; i < job->count; i++)
		if (arg_is(&job->settings[i].arg, name))
			return &job->settings[i];
	return NULL;
}

static void forget(struct job *job, struct setting *setting)
{
	if (setting)
		memmove(setting, setting + 1,
			(size_t)(&job->settings[--job->count] - setting) * sizeof *setting);
}

static void apply(struct job *job, const struct rc_sbatch_arg *arg, bool weak)
{
	if (arg->option && !(arg->option->traits & RC_ADDS_UP))
		forget(job, find(job, arg->option->name));
	if (arg_is(arg, "switches") && strchr(arg->value, '@'))
		job->switch_wait = strchr(arg->value, '@') + 1;
	job->settings = rc_grow(&job->run->arena, job->settings, job->count, sizeof *job->settings);
	job->settings[job->count++] = (struct setting){ *arg, weak, job->component };
}

static void apply_all(struct job *job, const struct args *args, bool weak)
{
	for (size_t i = 0; i < args->len; i++)
		apply(job, &args->items[i], weak);
}

static bool is_carried(const struct rc_sbatch_arg *arg)
{
	return arg->option && arg->option->traits & RC_CARRIED;
}

/* sbatch first runs through the whole line, which is how options travel backwards. */
static void look_ahead(struct job *job)
{
	for (size_t g = 0; job->line && g < job->line->len; g++)
		for (size_t i = 0; i < job->line->items[g].len; i++)
			if (is_carried(&job->line->items[g].items[i]))
				apply(job, &job->line->items[g].items[i], true);
}

static void keep_carried(struct job *job)
{
	size_t kept = 0;

	for (size_t i = 0; i < job->count; i++)
		if (is_carried(&job->settings[i].arg))
			job->settings[kept++] = job->settings[i];
	job->count = kept;
	job->switch_wait = NULL;
}

/* A flag's variable sets it if empty, "yes" or a number other than 0, and otherwise unsets it. */
static bool sets_flag(const char *value)
{
	char *end;

	return !*value || strcasecmp(value, "yes") == 0 || (strtol(value, &end, 10) && !*end);
}

static bool read_variable(const char *name, const char **value, struct rc_error *err)
{
	return is_utf8(*value = getenv(name)) || rc_fail_in(err, name, NOT_UTF8);
}

static bool read_environment(struct job *job, struct rc_error *err)
{
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++) {
		const char *value = option->variable ? getenv(option->variable) : NULL;
		struct rc_sbatch_arg arg = { option, option->variable, value };

		if (!value)
			continue;
		if (option->traits & RC_NO_VALUE || (option->traits & RC_MAYBE_VALUE && !*value))
			arg.value = NULL;
		if (!check_arg(job->run, &arg, err))
			return false;
		add_arg(&job->run->arena,
			option->traits & RC_NO_VALUE && !sets_flag(value) ? &job->unset_variables
									  : &job->variables,
			arg);
	}
	job->hint = (struct rc_sbatch_arg){ rc_sbatch_option("hint"), "SLURM_HINT",
					    getenv("SLURM_HINT") };
	return (!job->hint.value || check_arg(job->run, &job->hint, err)) &&
	       read_variable("SLURM_HOSTFILE", &job->host_file, err) &&
	       read_variable("SBATCH_WAIT4SWITCH", &job->wait_variable, err);
}

static bool ignores_foreign(const struct job *job)
{
	for (size_t i = 0; i < job->variables.len; i++)
		if (arg_is(&job->variables.items[i], "ignore-pbs"))
			return true;
	return find(job, "ignore-pbs");
}

static bool apply_sources(struct job *job, struct rc_error *err)
{
	const struct groups *line = job->line;

	if (job->component < job->script->groups.len)
		apply_all(job, &job->script->groups.items[job->component], false);
	if (!ignores_foreign(job)) {
		if (!job->foreign_read &&
		    !translate_foreign(job->run, job->script, &job->foreign, err))
			return false;
		job->foreign_read = true;
		apply_all(job, &job->foreign, false);
	}
	if (job->hint.value)
		apply(job, &job->hint, true);
	for (size_t i = 0; i < job->unset_variables.len; i++)
		forget(job, find(job, job->unset_variables.items[i].option->name));
	apply_all(job, &job->variables, true);
	if (job->wait_variable)
		job->switch_wait = job->wait_variable;
	if (line) /* the last group serves all further components of the script */
		apply_all(job,
			  &line->items[job->component < line->len ? job->component : line->len - 1],
			  false);
	return true;
}

static enum rc_group group_of(const struct setting *setting)
{
	const struct rc_sbatch_option *option = setting->arg.option;

	return option && option->field != RC_NO_FIELD ? rc_fields[option->field].group : RC_ALONE;
}

static bool conflict(const struct job *job, const struct setting *earlier,
		     const struct setting *later, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;

	rc_error_set(err, "sbatch refuses it together with %s%s", arg_label(arena, &earlier->arg),
		     earlier->component != job->component ? ", which this component inherits"
							  : " (keep one)");
	return rc_blame_at(err, later->arg.place, arg_label(arena, &later->arg));
}

/* Leaves one option of the group, such as one of --mem, --mem-per-cpu and --mem-per-gpu. */
static bool settle_rivals(struct job *job, enum rc_group group, struct rc_error *err)
{
	bool last_wins = group == RC_NODE_LISTS || group == RC_SHARING;
	struct setting *winner = NULL;

	for (struct setting *s = job->settings; s && s < job->settings + job->count; s++)
		if (group_of(s) == group && (last_wins || !winner || winner->weak || !s->weak))
			winner = s;
	if (!winner)
		return true;

	struct setting kept = *winner;
	for (size_t i = job->count; i-- > 0;) {
		struct setting *other = &job->settings[i];

		if (group_of(other) != group || other->arg.option == kept.arg.option)
			continue;
		if (other->weak == kept.weak && group != RC_NODE_LISTS)
			return conflict(job, other, &kept, err);
		forget(job, other);
	}
	return true;
}

/* sbatch's first pass marks such an option as the environment's; only its turn lifts the mark. */
static bool is_yet_to_come(const struct job *job, const char *name)
{
	bool later = false;

	for (size_t g = 0; job->line && g < job->line->len; g++)
		for (size_t i = 0; i < job->line->items[g].len; i++)
			if (arg_is(&job->line->items[g].items[i], name) &&
			    !(later = g > job->component))
				return false;
	for (size_t g = 0; g < job->component && g < job->script->groups.len; g++)
		for (size_t i = 0; i < job->script->groups.items[g].len; i++)
			later &= !arg_is(&job->script->groups.items[g].items[i], name);
	return later;
}

static bool refuse_ahead(const struct job *job, const char *one, const char *other,
			 struct rc_error *err)
{
	return rc_fail_at(err, rc_whole_file(job->script->file),
			  "sbatch refuses --%s together with --%s, as component %zu sees the "
			  "options of those after it",
			  one, other, job->component);
}

/* Rivals that are yet to come are in conflict, unless the component has chosen for itself. */
static bool check_rivals_ahead(const struct job *job, enum rc_group group, struct rc_error *err)
{
	const char *first = NULL;

	for (size_t i = 0; i < job->count; i++)
		if (group_of(&job->settings[i]) == group && !job->settings[i].weak)
			return true;
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++) {
		if (option->field == RC_NO_FIELD || rc_fields[option->field].group != group ||
		    !is_yet_to_come(job, option->name))
			continue;
		if (first)
			return refuse_ahead(job, first, option->name, err);
		first = option->name;
	}
	return true;
}

static bool check_tasks_ahead(const struct job *job, struct rc_error *err)
{
	static const char *const name = "ntasks-per-gpu";
	bool ahead = is_yet_to_come(job, name);

	if (!ahead && !find(job, name))
		return true;
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++)
		if (rc_rivals_tasks_per_gpu(option->field) &&
		    (is_yet_to_come(job, option->name) || (ahead && find(job, option->name))))
			return refuse_ahead(job, name, option->name, err);
	return true;
}

/* --hint gives way to the options that it stands for, unless only it was given outright. */
static void settle_hint(struct job *job)
{
	static const char *const rivals[] = { "threads-per-core", "ntasks-per-core",
					      "extra-node-info" };
	struct setting *hint = find(job, "hint");

	for (size_t i = 0; hint && i < RC_LENGTH(rivals); i++) {
		struct setting *rival = find(job, rivals[i]);

		if (rival && !hint->weak && !rival->weak)
			rc_warn(job->run, hint->arg.place, "--hint",
				"sbatch ignores it beside --%s", rivals[i]);
		if (rival)
			forget(job, rival->weak && !hint->weak ? rival : hint);
		else if (hint->weak && is_yet_to_come(job, rivals[i]))
			forget(job, hint);
		hint = find(job, "hint");
	}
	if (hint)
		job->hint = hint->arg;
}

static void add_switch_wait(const struct job *job, struct rc_request *request)
{
	const char *count = rc_text(request, RC_SWITCHES), *wait = job->switch_wait;

	if (count && wait)
		rc_set_text(request, RC_SWITCHES,
			    rc_format(&job->run->arena, "%.*s%s%s", (int)strcspn(count, "@"), count,
				      *wait ? "@" : "", wait));
}

/* For a job that lists no nodes, SLURM_HOSTFILE places each task.  Of --distribution, ",pack"
 * stays. */
static void add_host_file(const struct job *job, struct rc_request *request)
{
	const char *path = job->host_file, *distribution = rc_text(request, RC_DISTRIBUTION);
	struct rc_arena *arena = &job->run->arena;

	if (!path || rc_has(request, RC_NODELIST) || rc_has(request, RC_NODEFILE))
		return;
	rc_set_text(request, RC_NODELIST,
		    rc_format(arena, "%s%s", strchr(path, '/') ? "" : "./", path));
	rc_set_text(
		request, RC_DISTRIBUTION,
		rc_format(arena, "arbitrary%s", distribution ? strchrnul(distribution, ',') : ""));
}

/*
 * A script's own --bbf stays a name, as sbatch would refuse a writer's --bb beside it.  So does
 * that of a heterogeneous job, where Slurm's versions differ.
 */
static void read_files(struct job *job, struct rc_request *request)
{
	const struct setting *buffers = find(job, "bbf");

	read_node_files(&job->files, request);
	if (buffers && !buffers->arg.place.file && job->component_count == 1)
		read_buffer_file(&job->files, request);
}

/* What sbatch works out for itself, where the fields alone would not lead it there again. */
static bool draw_conclusions(const struct job *job, struct rc_request *request,
			     struct rc_error *err)
{
	int64_t tasks = rc_number(request, RC_TASKS), nodes = rc_number(request, RC_NODES);

	if (find(job, "extra-node-info") && !tasks && !nodes && !rc_has(request, RC_NODELIST) &&
	    !rc_has(request, RC_NODEFILE) && !rc_has(request, RC_TASKS_PER_NODE)) {
		tasks = 1;
		for (enum rc_field field = RC_SOCKETS_PER_NODE; field <= RC_THREADS_PER_CORE;
		     field++)
			if (!rc_multiply(tasks, rc_max(1, rc_number(request, field)), &tasks, err))
				return false;
		rc_set_number(request, RC_TASKS, tasks);
	}
	if (!tasks || rc_has(request, RC_NODE_COUNTS))
		return true;
	if (tasks < rc_number(request, RC_MAX_NODES))
		rc_set_number(request, RC_MAX_NODES, tasks > nodes ? tasks : 0);
	if (tasks < nodes) {
		rc_warn(job->run, find(job, "nodes")->arg.place, "--nodes",
			"sbatch lowers %" PRId64 " to %" PRId64 ", the number of tasks", nodes,
			tasks);
		rc_set_number(request, RC_NODES, tasks);
	}
	return true;
}

static bool make_request(struct job *job, struct rc_request *request, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	const struct setting *gres = find(job, "gres");

	for (const struct setting *s = job->settings; s && s < job->settings + job->count; s++) {
		if (!s->arg.option || s->arg.option->field == RC_NO_FIELD)
			rc_list_add(arena, rc_own_extra(request, RC_SBATCH),
				    rc_sbatch_spell(arena, &s->arg), 0);
		else if (s != gres && !read_value(arena, &s->arg, request, err))
			return false;
	}
	/* Wherever it stands, --gres overrides --gpus-per-node. */
	if (gres && !read_value(arena, &gres->arg, request, err))
		return false;
	add_switch_wait(job, request);
	add_host_file(job, request);
	read_files(job, request);
	if (rc_extra(request, RC_SBATCH).len > RC_MAX_LIST)
		rc_error_set(err, "a component has more than %d options", RC_MAX_LIST);
	else if (draw_conclusions(job, request, err) && rc_request_settle(arena, request, err))
		return true;
	return rc_at(err, rc_whole_file(job->script->file));
}

static bool read_component(struct job *job, struct rc_request *request, struct rc_error *err)
{
	keep_carried(job);
	if (!apply_sources(job, err))
		return false;
	for (enum rc_group group = RC_MEMORY_FORMS; group < RC_GROUP_COUNT; group++)
		if (!settle_rivals(job, group, err))
			return false;
	if (!check_rivals_ahead(job, RC_MEMORY_FORMS, err) ||
	    !check_rivals_ahead(job, RC_CPU_FORMS, err) || !check_tasks_ahead(job, err))
		return false;

	const struct setting *cpus = find(job, "cpus-per-task"), *tres = find(job, "tres-per-task");
	if (cpus && tres && !tres->weak && strcasestr(tres->arg.value, "cpu"))
		return conflict(job, cpus, tres, err);
	settle_hint(job);
	return make_request(job, request, err);
}

/* Slurm puts those of --bb and --bbf before the script's lines. */
static void add_buffer_lines(const struct job *job, struct rc_request *request)
{
	const char *option = rc_text(request, RC_BURST_BUFFER);
	struct rc_list lines = rc_buffer_lines_of(&job->run->arena, job->script->buffer_lines,
						  job->component, job->component_count, option);
	struct rc_buf text = { 0 };

	if (!lines.len)
		return;
	if (rc_has(request, RC_BURST_BUFFER_FILE)) {
		rc_warn_of_loss(job->run, request, "burst_buffer",
				"a request cannot hold the script's lines beside a file of --bbf");
		return;
	}
	rc_put(&text, option ? option : "");
	for (size_t i = 0; i < lines.len; i++)
		rc_put_format(&text, "%s%s", text.len ? "\n" : "", lines.items[i].text);
	rc_set_text(request, RC_BURST_BUFFER, rc_buf_keep(&job->run->arena, &text));
}

/* They are the job's own business, so none of them is a reason to fail. */
static void set_arguments(struct rc_arena *arena, struct rc_list words, struct rc_request *request)
{
	size_t bytes = 0;
	bool sound = words.len <= RC_MAX_LIST;

	for (size_t i = 0; i < words.len; i++) {
		bytes += strlen(words.items[i].text);
		sound &= is_utf8(words.items[i].text);
	}
	if (sound && bytes <= MAX_ARGUMENTS_KIB * RC_KIB)
		rc_set_list(arena, request, RC_ARGUMENTS, words);
	else
		rc_note_loss(arena, request, "arguments: too long to keep, or not UTF-8");
}

bool read_job(const struct script *script, const struct groups *line, struct sink *sink,
	      struct rc_error *err)
{
	size_t count = line && line->len > script->groups.len ? line->len : script->groups.len;
	struct job job = { sink->run, script, line, .component_count = count,
			   .files = { sink->run, rc_whole_file(script->file),
				      script->is_strangers } };
	struct rc_request *parts = rc_alloc(&job.run->arena, count, sizeof *parts);
	struct rc_request whole = { .components = parts, .component_count = count };

	if (line && !read_environment(&job, err))
		return false;
	look_ahead(&job);

	size_t most_bytes = job.run->arena.bytes + ((size_t)MAX_JOB_MIB << 20);
	for (; job.component < count; job.component++) {
		if (!read_component(&job, &parts[job.component], err))
			return false;
		add_buffer_lines(&job, &parts[job.component]);
		if (job.run->arena.bytes > most_bytes)
			return rc_fail_at(err, rc_whole_file(script->file),
					  "the components are too large for one record");
	}

	struct rc_request *request = count == 1 ? parts : &whole;
	request->place.file = script->file;
	set_arguments(&job.run->arena, script->arguments, parts);
	return sink_take(sink, request, err);
}
