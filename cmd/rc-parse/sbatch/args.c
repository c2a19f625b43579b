/* Single arguments: gathering them, naming them, and checking each on its own. */
#include "core/units.h"
#include "rc-parse/encoding.h"
#include "rc-parse/sbatch/sbatch.h"

#define MAIL_TYPES                                                                                 \
	"NONE|ALL|BEGIN|END|FAIL|REQUEUE|INVALID_DEPEND|STAGE_OUT|ARRAY_TASKS|TIME_LIMIT|"         \
	"TIME_LIMIT_90|TIME_LIMIT_80|TIME_LIMIT_50"
#define MAX_NICE INT64_C(2147483645)

void add_arg(struct rc_arena *arena, struct args *args, struct rc_sbatch_arg arg)
{
	args->items = rc_grow(arena, args->items, args->len, sizeof arg);
	args->items[args->len++] = arg;
}

const char *arg_label(struct rc_arena *arena, const struct rc_sbatch_arg *arg)
{
	if (arg->word[0] != '-')
		return arg->word;
	if (arg->option)
		return rc_format(arena, "--%s", arg->option->name);
	return rc_copy(arena, arg->word, strcspn(arg->word, "="));
}

static bool names_a_mail_type(struct rc_arena *arena, const char *value)
{
	struct rc_list types = rc_split(arena, value, ",");

	for (size_t i = 0; i < types.len; i++)
		if (rc_choice(MAIL_TYPES, types.items[i].text) >= 0)
			return true;
	return false;
}

/* Options in extra are never refused, but these are the ones that people get wrong. */
static const char *doubt_about_extra(struct rc_arena *arena, const struct rc_sbatch_arg *arg)
{
	const char *value = arg->value;
	int64_t nice;

	if (arg_is(arg, "mail-type") && !names_a_mail_type(arena, value))
		return "try END,FAIL";
	if (arg_is(arg, "open-mode") && (!*value || !strchr("aAtT", *value)))
		return "try append or truncate";
	if (arg_is(arg, "nice") && value && rc_is_digit(*(value += *value == '-')) &&
	    (!rc_scan_digits(value, &nice) || nice > MAX_NICE))
		return "it is out of range";
	if (arg_is(arg, "requeue") && value)
		return rc_choice("expedite", value) < 0 ? "try expedite, or no value" : NULL;
	if (arg->option->traits & RC_NO_VALUE && value)
		return "the option takes no value";
	return NULL;
}

/* What people expect the options to be called. */
static const struct {
	const char *word, *option;
} misnomers[] = {
	{ "memory", "mem" },      { "ram", "mem" },        { "memory-per-cpu", "mem-per-cpu" },
	{ "time-limit", "time" }, { "timelimit", "time" }, { "walltime", "time" },
	{ "queue", "partition" }, { "name", "job-name" },  { "ncpus", "cpus-per-task" },
};

static void warn_of_typo(struct rc_run *run, const struct rc_sbatch_arg *arg)
{
	const char *label = arg_label(&run->arena, arg);
	struct rc_guess guess = { .word = label + 2 };

	if (label[1] != '-') {
		rc_warn(run, arg->place, label, "sbatch has no such option, and will refuse it");
		return;
	}
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++)
		rc_guess_offer(&guess, option->name);
	for (size_t i = 0; i < RC_LENGTH(misnomers); i++)
		if (strcmp(misnomers[i].word, guess.word) == 0)
			guess.best = misnomers[i].option;
	if (guess.best)
		rc_warn(run, arg->place, label, "kept as a plug-in's option (did you mean --%s?)",
			guess.best);
}

/* sbatch looks into these only if they are not overridden, so a script may hold a placeholder. */
static bool is_judged_last(enum rc_field field)
{
	return rc_fields[field].kind == RC_TALLY || rc_fields[field].group == RC_GPU_COUNTS ||
	       field == RC_HINT;
}

bool check_arg(struct rc_run *run, const struct rc_sbatch_arg *arg, struct rc_error *err)
{
	struct rc_arena *arena = &run->arena;
	struct rc_request scratch = { 0 };
	const char *doubt;

	if (!is_utf8(arg->word) || !is_utf8(arg->value)) {
		rc_error_set(err, NOT_UTF8);
		return rc_blame_at(err, arg->place, arg_label(arena, arg));
	}
	if (!arg->option) {
		warn_of_typo(run, arg);
	} else if (arg->option->field == RC_NO_FIELD) {
		if ((doubt = doubt_about_extra(arena, arg)))
			rc_warn(run, arg->place, arg_label(arena, arg),
				"sbatch will refuse " RC_QUOTED " (%s)", arg->value, doubt);
	} else if (!is_judged_last(arg->option->field) && !read_value(arena, arg, &scratch, err)) {
		return false;
	} else if (arg->value && !*arg->value &&
		   !(arg->option->traits & (RC_BLANKABLE | RC_MAYBE_VALUE))) {
		rc_warn(run, arg->place, arg_label(arena, arg), "is empty, and read as not given");
	}
	return true;
}

bool add_group(struct rc_run *run, struct groups *groups, struct rc_sbatch_cursor *cursor,
	       struct rc_error *err)
{
	struct rc_sbatch_arg arg;

	if (groups->len == RC_MAX_COMPONENTS)
		return rc_fail_at(err, rc_whole_file(cursor->file),
				  "the job has more than %d components", RC_MAX_COMPONENTS);
	groups->items = rc_grow(&run->arena, groups->items, groups->len, sizeof *groups->items);

	struct args *group = &groups->items[groups->len++];
	while (rc_sbatch_more(cursor)) {
		if (!rc_sbatch_next(cursor, &arg, err) || !check_arg(run, &arg, err))
			return false;
		if (group->len == RC_MAX_LIST)
			return rc_fail_at(err, arg.place, "a component has more than %d options",
					  RC_MAX_LIST);
		if (cursor->file && arg.option && arg.option->traits & RC_NOT_IN_SCRIPT)
			rc_warn(run, arg.place, arg_label(&run->arena, &arg),
				"ignored: sbatch takes it from the command line only");
		else
			add_arg(&run->arena, group, arg);
	}
	return true;
}
