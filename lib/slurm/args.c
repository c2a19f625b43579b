/* Divides words into sbatch's options.  Not getopt_long, which cannot keep an unknown option. */
#include "slurm/options.h"

static const char *upcoming(const struct rc_sbatch_cursor *cursor)
{
	return cursor->next < cursor->words.len ? cursor->words.items[cursor->next].text : NULL;
}

bool rc_sbatch_more(struct rc_sbatch_cursor *cursor)
{
	const char *word = upcoming(cursor);

	if (cursor->letters)
		return true;
	if (word && strcmp(word, "--") == 0) {
		cursor->next++;
		return false;
	}
	return word && word[0] == '-' && word[1];
}

/*
 * An exact name, or else the only one with this prefix, or else none.  A recent option does not
 * spoil an abbreviation that an older Slurm takes.
 */
static bool find_long(const char *name, size_t len, const struct rc_sbatch_option **found,
		      struct rc_error *err)
{
	const struct rc_sbatch_option *rival = NULL;

	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++) {
		if (strncmp(option->name, name, len) != 0)
			continue;
		if (!option->name[len]) {
			*found = option;
			return true;
		}
		if (!*found || (*found)->traits & ~option->traits & RC_RECENT) {
			*found = option;
			rival = NULL;
		} else if (!rival && !(option->traits & ~(*found)->traits & RC_RECENT)) {
			rival = option;
		}
	}
	return !rival || rc_fail(err, "\"--%.*s\" is ambiguous (try --%s or --%s)", (int)len, name,
				 (*found)->name, rival->name);
}

static const struct rc_sbatch_option *find_letter(char letter)
{
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++)
		if (option->letter == letter)
			return option;
	return NULL;
}

/* Whether a plug-in's option takes a value is unknown, but if not, sbatch refuses the next word. */
static bool take_plugin_value(struct rc_sbatch_cursor *cursor, struct rc_sbatch_arg *arg)
{
	const char *word = upcoming(cursor);

	if (word && word[0] != '-' && strcmp(word, ":") != 0 &&
	    !(cursor->is_operand && cursor->is_operand(word, cursor->data))) {
		arg->value = word;
		cursor->next++;
	}
	return true;
}

static bool fail_on(const struct rc_sbatch_option *option, const char *problem,
		    struct rc_error *err)
{
	rc_error_set(err, "%s", problem);
	return rc_blame(err, "--%s", option->name);
}

static bool take_value(struct rc_sbatch_cursor *cursor, struct rc_sbatch_arg *arg,
		       struct rc_error *err)
{
	/* A flag in extra may have gained a value, as --requeue did in Slurm 25.11. */
	if (arg->value && arg->option->traits & RC_NO_VALUE && arg->option->field != RC_NO_FIELD)
		return fail_on(arg->option, "takes no value", err);
	if (arg->value || arg->option->traits & (RC_NO_VALUE | RC_MAYBE_VALUE))
		return true;
	if (!(arg->value = upcoming(cursor)))
		return fail_on(arg->option, "needs a value", err);
	cursor->next++;
	return true;
}

static bool take_long(struct rc_sbatch_cursor *cursor, struct rc_sbatch_arg *arg,
		      struct rc_error *err)
{
	const char *name = arg->word + 2, *equals = strchr(name, '=');

	if (!find_long(name, strcspn(name, "="), &arg->option, err))
		return false;
	if (!arg->option)
		return equals || take_plugin_value(cursor, arg);
	arg->value = equals ? equals + 1 : NULL;
	return take_value(cursor, arg, err);
}

static bool take_letter(struct rc_sbatch_cursor *cursor, struct rc_sbatch_arg *arg,
			struct rc_error *err)
{
	const char *letters = cursor->letters ? cursor->letters : arg->word + 1;
	const char *rest = letters[1] ? letters + 1 : NULL;

	cursor->letters = NULL;
	if (!(arg->option = find_letter(*letters))) {
		if (letters != arg->word + 1)
			return rc_fail(err, RC_QUOTED " holds an option that sbatch does not have",
				       arg->word);
		return rest || take_plugin_value(cursor, arg);
	}
	if (arg->option->traits & RC_NO_VALUE)
		cursor->letters = rest;
	else
		arg->value = rest;
	return take_value(cursor, arg, err);
}

bool rc_sbatch_next(struct rc_sbatch_cursor *cursor, struct rc_sbatch_arg *arg,
		    struct rc_error *err)
{
	if (!cursor->letters)
		cursor->next++;

	const struct rc_item *word = &cursor->words.items[cursor->next - 1];
	*arg = (struct rc_sbatch_arg){ .word = word->text,
				       .place = { cursor->file, (long)word->number } };
	return (word->text[1] == '-' ? take_long : take_letter)(cursor, arg, err) ||
	       rc_at(err, arg->place);
}

const char *rc_sbatch_spell(struct rc_arena *arena, const struct rc_sbatch_arg *arg)
{
	const char *value = arg->value ? arg->value : "";
	const char *equals = arg->value && (arg->option || arg->word[1] == '-') ? "=" : "";

	if (!arg->option)
		return rc_format(arena, "%s%s%s", arg->word, equals, value);
	return rc_format(arena, "--%s%s%s", arg->option->name, equals, value);
}

bool rc_sbatch_check_extra(struct rc_arena *arena, struct rc_list words, struct rc_error *err)
{
	struct rc_sbatch_cursor cursor = { .words = words };
	struct rc_sbatch_arg arg;

	(void)arena;
	while (cursor.letters || upcoming(&cursor)) {
		const char *word = upcoming(&cursor);

		if (!rc_sbatch_more(&cursor))
			return rc_fail(err, RC_QUOTED " is not an option", word);
		if (!rc_sbatch_next(&cursor, &arg, err))
			return false;
		if (arg.option && arg.option->field != RC_NO_FIELD &&
		    !(arg.option->traits & RC_RECENT)) /* which stored requests have here */
			return rc_fail(err, RC_QUOTED " sets what a field holds (use %s)", arg.word,
				       rc_fields[arg.option->field].name);
	}
	return true;
}
