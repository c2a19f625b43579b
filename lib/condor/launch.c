/*
 * A line may compute anything from a job's numbers.  So it is expanded for made-up numbers, which
 * then mark the places of the facts, and the template is held against each real job's text.
 */
#include "condor/launch.h"

#include "condor/commands.h"
#include "condor/fold.h"
#include "core/units.h"

#define SOME_CLUSTER "1876543219"
#define OTHER_CLUSTER "1765432198"
#define SOME_INDEX "1987654321"

enum { MAX_WIDTH = 9 };

const char *const rc_launch_commands[] = {
	"initialdir|initial_dir|iwd",
	"input|stdin",
	"output|stdout",
	"error|stderr",
	"arguments|args",
	"environment|env",
};

const struct rc_spelling rc_match_macros[] = {
	{ "$$([RequestCpus])", RC_NODE_CPUS },
	{ "$$(Cpus)", RC_NODE_CPUS },
	{ "$$([TARGET.Cpus])", RC_NODE_CPUS },
	{ "$$([RequestMemory])", RC_NODE_MIB },
	{ "$$(Memory)", RC_NODE_MIB },
	{ "$$(Machine)", RC_HOST },
	{ NULL },
};

static const struct rc_spelling variables[] = {
	{ "OMP_NUM_THREADS", RC_NODE_CPUS, true },    { "OMP_THREAD_LIMIT", RC_NODE_CPUS },
	{ "MKL_NUM_THREADS", RC_NODE_CPUS },          { "OPENBLAS_NUM_THREADS", RC_NODE_CPUS },
	{ "NUMEXPR_NUM_THREADS", RC_NODE_CPUS },      { "JULIA_NUM_THREADS", RC_NODE_CPUS },
	{ "TF_NUM_THREADS", RC_NODE_CPUS },           { "GOMAXPROCS", RC_NODE_CPUS },
	{ "PYTHON_CPU_COUNT", RC_NODE_CPUS },         { "ROOT_MAX_THREADS", RC_NODE_CPUS },
	{ "_CONDOR_SCRATCH_DIR", RC_SCRATCH_FOLDER }, { NULL },
};

struct study {
	struct rc_arena *arena;
	const struct rc_indices *array;
	struct rc_list lines, job_lines;
	struct rc_macros macros;
	struct rc_map used;  /* the names that some line refers to */
	int64_t count;       /* of the jobs that are looked at */
	const char **values; /* RC_LAUNCH_COMMANDS for each of those; NULL where unknown */
	bool carried[RC_LAUNCH_COMMANDS];
	const char *notification, *notify_user; /* NULL unless known, and the same for all jobs */
	bool too_many_names;
};

/* Of the new syntax, after the opening quote.  Returns the end of the word. */
static const char *put_quoted_word(struct rc_buf *word, const char *at)
{
	for (bool in_quotes = false; *at && (in_quotes || !rc_is_space(*at)); at++) {
		if ((*at == '"' || (*at == '\'' && in_quotes)) && at[1] == *at)
			rc_put_char(word, *at++);
		else if (*at == '\'')
			in_quotes = !in_quotes;
		else if (*at != '"')
			rc_put_char(word, *at);
	}
	return at;
}

struct rc_list rc_submit_words(struct rc_arena *arena, const char *value, bool is_environment)
{
	bool is_new = *value == '"';
	struct rc_list words = { 0 };

	for (value += is_new; *(value = rc_skip_spaces(value)) && strcmp(value, "\"") != 0;) {
		struct rc_buf word = { 0 };

		if (is_new) {
			value = put_quoted_word(&word, value);
		} else {
			for (; *value && !strchr(is_environment ? ";" : RC_SPACES, *value); value++)
				if (is_environment || !rc_after(value, "\\\""))
					rc_put_char(&word, *value);
			value += *value != '\0';
		}
		rc_list_add(arena, &words, rc_buf_keep(arena, &word), 0);
	}
	return words;
}

static void set_macro(struct study *study, const char *name, const char *value)
{
	struct rc_macro *macro;

	if (rc_add_macro(&study->macros, name, &macro, &(struct rc_error){ 0 }))
		macro->value = value;
	else
		study->too_many_names = true;
}

/* A name that no line defines belonged to a queue statement, so it is unknown rather than empty. */
static void note_references(struct study *study, const char *value)
{
	for (const char *at = value; (at = strchr(at, '$'));) {
		const char *open = at + 1 + strspn(at + 1, RC_LETTERS);
		size_t len = *open == '(' ? rc_attribute_length(open + 1) : 0;
		const char *name = len ? rc_copy(study->arena, open + 1, len) : NULL;

		if (name && !rc_after(at, "$ENV(")) {
			rc_map_add(study->arena, &study->used, name);
			if (open[1 + len] != ':' && !rc_find_macro(&study->macros, name))
				set_macro(study, name, NULL);
		}
		at = open;
	}
}

static void define(struct study *study, struct rc_list lines)
{
	const char *name, *value;

	for (size_t i = 0; i < lines.len; i++)
		if (rc_submit_split(study->arena, lines.items[i].text, &name, &value)) {
			set_macro(study, name, value);
			note_references(study, value);
		}
}

static void set_numbers(struct study *study, const char *cluster, const char *process,
			const char *index)
{
	set_macro(study, "Cluster", cluster);
	set_macro(study, "ClusterId", cluster);
	set_macro(study, "Process", process);
	set_macro(study, "ProcId", process);
	set_macro(study, "Step", process);
	set_macro(study, "JobId", "$(Cluster).$(Process)");
	set_macro(study, RC_INDEX_MACRO, index);
}

/* "" if none of the names is defined, and NULL if the value cannot be known. */
static const char *expand(struct study *study, const char *names)
{
	struct rc_list list = rc_split(study->arena, names, "|");
	struct rc_expansion x = { &study->macros, study->arena };
	const char *text = "";

	for (size_t i = 0; !*text && i < list.len; i++) {
		const struct rc_macro *macro = rc_find_macro(x.macros, list.items[i].text);

		if (macro && macro->value &&
		    (!rc_expand(&x, macro->value, &text, &(struct rc_error){ 0 }) ||
		     x.depends & RC_ON_UNKNOWN))
			return NULL;
	}
	return study->too_many_names ? NULL : rc_trimmed(study->arena, text, strlen(text));
}

static const char *digits_of(struct study *study, int64_t number, int width)
{
	return rc_format(study->arena, "%0*" PRId64, width, number);
}

static void keep_if_shared(const char **shared, const char *value, int64_t job)
{
	*shared = !job || (*shared && value && strcmp(*shared, value) == 0) ? value : NULL;
}

static void expand_jobs(struct study *study)
{
	study->values =
		rc_alloc(study->arena, (size_t)study->count * RC_LAUNCH_COMMANDS, sizeof(char *));
	for (int64_t job = 0; job < study->count; job++) {
		if (study->job_lines.len)
			define(study,
			       rc_split(study->arena, study->job_lines.items[job].text, "\n"));
		set_numbers(study, SOME_CLUSTER, digits_of(study, job, 0),
			    digits_of(study, rc_array_index(study->array, job), 0));
		for (int i = 0; i < RC_LAUNCH_COMMANDS; i++)
			study->values[job * RC_LAUNCH_COMMANDS + i] =
				expand(study, rc_launch_commands[i]);
		keep_if_shared(&study->notification, expand(study, "notification"), job);
		keep_if_shared(&study->notify_user, expand(study, "notify_user"), job);
	}
}

/* Whether the text is the model with the digits in each place of the number. */
static bool fits(const char *model, const char *number, const char *digits, const char *text)
{
	for (const char *rest; text && *model;)
		if ((rest = rc_after(model, number))) {
			model = rest;
			text = rc_after(text, digits);
		} else if (*model++ != *text++) {
			return false;
		}
	return text && !*text;
}

/* The width of the index with which the model gives every job's value, or -1. */
static int fitting_width(struct study *study, int command, const char *model)
{
	for (int width = 0; model && width <= MAX_WIDTH; width++) {
		int64_t job = 0;

		while (job < study->count &&
		       fits(model, SOME_INDEX,
			    digits_of(study, rc_array_index(study->array, job), width),
			    study->values[job * RC_LAUNCH_COMMANDS + command]))
			job++;
		if (job == study->count)
			return width;
	}
	return -1;
}

/* NULL if the text is, or if it takes an attribute of the slot that is no fact. */
static const char *template_of(struct rc_arena *arena, const char *text, int width)
{
	struct rc_buf template = { 0 };

	for (const char *rest; text && *text; text = rest) {
		const struct rc_spelling *macro = rc_match_macros;

		while (macro->name && !rc_after_any_case(text, macro->name))
			macro++;
		if (macro->name && (rest = text + strlen(macro->name)))
			rc_put_fact(&template, macro->value, 0);
		else if ((rest = rc_after(text, SOME_CLUSTER)))
			rc_put_fact(&template, RC_ARRAY_NUMBER, 0);
		else if (width >= 0 && (rest = rc_after(text, SOME_INDEX)))
			rc_put_fact(&template, RC_INDEX, width);
		else if ((rest = rc_after(text, "$$(") ? NULL : text + 1))
			rc_put_plain(&template, text, 1);
	}

	const char *whole = rc_buf_keep(arena, &template);
	return text ? whole : NULL;
}

static void set_part(struct rc_arena *arena, struct rc_launch *launch, int command,
		     const char *template)
{
	if (command == RC_ARGUMENTS_COMMAND && *template)
		launch->arguments = rc_submit_words(arena, template, false);
	else if (command == RC_ENVIRONMENT_COMMAND)
		launch->environment = rc_submit_words(arena, template, true);
	else if (*template)
		launch->paths[command] = template;
}

static bool describe_each(struct study *study, int command, struct rc_launch *launch)
{
	const char **templates = rc_alloc(study->arena, (size_t)study->count, sizeof *templates);

	if (study->count < study->array->count)
		return false;
	for (int64_t job = 0; job < study->count; job++)
		if (!(templates[job] = template_of(
			      study->arena, study->values[job * RC_LAUNCH_COMMANDS + command], -1)))
			return false;
	if (!launch->each)
		launch->each = rc_alloc(study->arena, (size_t)study->count, sizeof *launch);
	for (int64_t job = 0; job < study->count; job++)
		set_part(study->arena, &launch->each[job], command, templates[job]);
	return true;
}

static bool describe_command(struct study *study, int command, struct rc_launch *launch)
{
	const char *names = rc_launch_commands[command], *model = study->values[command];

	set_numbers(study, SOME_CLUSTER, "0", "0");

	const char *ours = expand(study, names);
	set_numbers(study, OTHER_CLUSTER, "0", "0");
	if (!ours || !fits(ours, SOME_CLUSTER, OTHER_CLUSTER, expand(study, names)))
		return false;
	set_numbers(study, SOME_CLUSTER, SOME_INDEX, SOME_INDEX);
	if (study->count > 1 && !study->job_lines.len)
		model = expand(study, names);

	int width = fitting_width(study, command, model);
	if (width < 0)
		return describe_each(study, command, launch);
	if ((model = template_of(study->arena, model, width)))
		set_part(study->arena, launch, command, model);
	return model;
}

/* False if the lines about mail cannot be worked out. */
static bool describe_mail(struct study *study, struct rc_launch *launch)
{
	static const unsigned events[] = { 0,
					   0,
					   RC_ON_BEGIN,
					   RC_ON_FAILURE,
					   RC_ON_END | RC_ON_FAILURE,
					   RC_ON_END | RC_ON_FAILURE };
	const char *when = study->notification, *user = study->notify_user;
	int choice = !when   ? -1
		     : *when ? rc_choice("-|never|start|error|complete|always", when)
			     : 0;

	if (choice < 0 || !user || strstr(user, SOME_CLUSTER) || strstr(user, "$$("))
		return false;
	launch->mail |= events[choice];
	if (*user)
		launch->mail_user = rc_plain_template(study->arena, user);
	return true;
}

/* A job that runs in its folder, with its user's environment, has all that these ask for. */
static bool is_needless(const char *name, const char *value)
{
	return !*value ||
	       rc_choice("getenv|should_transfer_files|when_to_transfer_output|transfer_executable|"
			 "stream_output|stream_error|stream_input|copy_to_spool",
			 name) >= 0 ||
	       (rc_choice("universe", name) == 0 && rc_choice("vanilla", value) == 0);
}

static bool changes_runs(const char *line)
{
	static const char *const beginnings[] = { "max_",     "retry_",   "periodic_", "on_exit_",
						  "deferral", "cron_",    "priority",  "nice_user",
						  "allowed_", "success_", "grid_",     "vm_" };

	for (size_t i = 0; i < RC_LENGTH(beginnings); i++)
		if (rc_after_any_case(line, beginnings[i]))
			return true;
	return rc_bears_on_matchmaking(line);
}

static int64_t fate_of(const struct study *study, const char *line, const char *name,
		       const char *value, bool has_mail)
{
	for (int i = 0; i < RC_LAUNCH_COMMANDS; i++)
		if (rc_choice(rc_launch_commands[i], name) >= 0)
			return study->carried[i] ? RC_CARRIED_OVER : RC_NO_EFFECT;
	if (is_needless(name, value) ||
	    (has_mail && rc_choice("notification|notify_user", name) >= 0))
		return RC_CARRIED_OVER;
	if (changes_runs(line))
		return RC_PLACEMENT;
	/* What remains is a command that we do not know, unless it serves as a macro. */
	return rc_map_find(&study->used, name, &(size_t){ 0 }) ? RC_CARRIED_OVER : RC_NO_EFFECT;
}

/* Of the jobs' own lines, one of each name stands for the others. */
static void judge_lines(struct study *study, bool has_mail, struct rc_launch *launch)
{
	struct rc_map seen = { 0 };
	const char *name, *value;

	for (size_t job = 0; job <= study->job_lines.len; job++) {
		struct rc_list lines =
			job ? rc_split(study->arena, study->job_lines.items[job - 1].text, "\n")
			    : study->lines;

		for (size_t i = 0, before; i < lines.len; i++) {
			const char *line = rc_skip_spaces(lines.items[i].text);

			if (!rc_submit_split(study->arena, line, &name, &value))
				continue;
			before = seen.len;
			if (rc_map_add(study->arena, &seen, name) == before || !job)
				rc_list_add(study->arena, &launch->entries, line,
					    fate_of(study, line, name, value, has_mail));
		}
	}
}

static void describe(struct rc_arena *arena, const struct rc_request *request,
		     const struct rc_indices *array, struct rc_launch *launch)
{
	struct study study = { arena,
			       array,
			       rc_extra(request, RC_CONDOR),
			       rc_items(request, RC_JOB_LINES),
			       { arena, rc_fold },
			       .count = rc_min(array->count, RC_MAX_LIST) };

	define(&study, study.lines);
	expand_jobs(&study);
	for (int i = 0; i < RC_LAUNCH_COMMANDS; i++)
		study.carried[i] = describe_command(&study, i, launch);
	/* HTCondor drops the errors of a job that names no file for them. */
	if (study.carried[RC_STDOUT] && study.carried[RC_STDERR] && *study.values[RC_STDOUT] &&
	    !*study.values[RC_STDERR] && !launch->paths[RC_STDERR])
		launch->paths[RC_STDERR] = "/dev/null";
	judge_lines(&study, describe_mail(&study, launch), launch);
	rc_buf_free(&study.macros.text);
}

const struct rc_habits rc_submit_habits = {
	RC_CONDOR, NULL, describe, variables, "_CONDOR_", "condor_chirp",
};
