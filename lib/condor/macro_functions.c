/* $INT(), $ENV() and their kin.  Those that need chance stay unknown. */
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "condor/macros.h"
#include "condor/operators.h"
#include "core/text.h"
#include "core/units.h"

struct macro_call {
	struct rc_expansion *x;
	const char *name;
	struct rc_list args;
	const char *result;
	bool unknown;
	struct rc_error *err;
};

/* An argument is the name of a macro, or else stands for itself. */
static bool value_of(struct macro_call *call, size_t arg, const char **value)
{
	const char *text = call->args.items[arg].text;
	unsigned before = call->x->depends;

	if (rc_resolve_macro(call->x->macros, text))
		text = rc_format(call->x->arena, "$(%s)", text);
	call->x->depends = 0;

	bool ok = rc_expand(call->x, text, value, call->err);
	call->unknown |= call->x->depends & RC_ON_UNKNOWN;
	call->x->depends |= before;
	return ok;
}

/* What an argument is worth as a ClassAd expression. */
struct operand {
	enum rc_outcome outcome;
	struct value value;
	const char *text; /* a string's own, and otherwise the argument's */
};

static bool evaluate(struct macro_call *call, size_t arg, struct operand *operand)
{
	*operand = (struct operand){ RC_NOT_KNOWN };
	if (!value_of(call, arg, &operand->text))
		return false;

	const char *text = operand->text;
	/* Digits alone are read as a number, though no expression may begin with a zero. */
	if (!text[strspn(text, RC_DIGITS)] && rc_choice("STRING|EVAL", call->name) < 0)
		while (*text == '0' && text[1])
			text++;
	if (!call->unknown)
		operand->outcome =
			call->x->macros->evaluate(call->x->arena, text, &operand->value, call->err);
	call->unknown |= operand->outcome == RC_NOT_KNOWN;
	if (operand->outcome == RC_KNOWN && operand->value.type == STRING)
		operand->text = operand->value.string;
	return true;
}

static bool number_of(struct macro_call *call, size_t arg, struct value *number)
{
	struct operand operand;

	if (!evaluate(call, arg, &operand) || operand.outcome == RC_NOT_AN_EXPRESSION)
		return false;
	*number = call->unknown ? integer_value(0) : operand.value;
	return is_number(*number) ||
	       rc_fail(call->err, "$%s(): " RC_QUOTED " is not a number", call->name, operand.text);
}

static bool integer_of(struct macro_call *call, size_t arg, int64_t *integer)
{
	struct value number;

	if (!number_of(call, arg, &number))
		return false;
	*integer = rc_to_integer(number).integer;
	return true;
}

/* The next "%" that is not doubled, or NULL. */
static const char *find_conversion(const char *format)
{
	while ((format = strchr(format, '%')) && format[1] == '%')
		format += 2;
	return format;
}

/*
 * The second argument, if it is one conversion by one of the letters, with any text around it.
 * The size replaces its own.  Widths have at most two digits.
 */
static bool format_of(struct macro_call *call, const char *letters, const char *size,
		      const char **format)
{
	if (call->args.len < 2)
		return true;

	const char *given = call->args.items[1].text, *p = find_conversion(given);
	if (p) {
		p += 1 + strspn(p + 1, "-+ #0");
		p += rc_min(2, (int64_t)strspn(p, RC_DIGITS));
		if (*p == '.')
			p += 1 + rc_min(2, (int64_t)strspn(p + 1, RC_DIGITS));
	}

	const char *letter = p ? p + strspn(p, "l") : "";
	if (!*letter || !strchr(letters, *letter) || find_conversion(letter))
		return rc_fail(call->err, "$%s(): " RC_QUOTED " is not a format for it", call->name,
			       given);
	*format = rc_format(call->x->arena, "%.*s%s%s", (int)(p - given), given, size, letter);
	return true;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* format_of has checked it */

/* $INT(name[, format]) */
static bool call_int(struct macro_call *call)
{
	const char *format = "%lld";
	int64_t integer;

	if (!format_of(call, "diouxX", "ll", &format) || !integer_of(call, 0, &integer))
		return false;
	call->result = rc_format(call->x->arena, format, (long long)integer);
	return true;
}

/* $REAL(name[, format]) */
static bool call_real(struct macro_call *call)
{
	const char *format = "%.16G";
	struct value number;

	if (!format_of(call, "eEfgG", "", &format) || !number_of(call, 0, &number))
		return false;
	call->result = rc_format(call->x->arena, format, as_real(number));
	if (call->args.len > 1 && !strchr(call->result, '.'))
		call->result = rc_format(call->x->arena, "%s.0", call->result);
	return true;
}

/* $STRING(name[, format]) */
static bool call_string(struct macro_call *call)
{
	const char *format = "%s";
	struct operand operand;

	if (!format_of(call, "s", "", &format) || !evaluate(call, 0, &operand))
		return false;
	call->result = rc_format(call->x->arena, format, operand.text);
	return true;
}

#pragma GCC diagnostic pop

/* $EVAL(expression).  What does not parse comes to nothing, unless it holds a dollar. */
static bool call_eval(struct macro_call *call)
{
	struct operand operand;
	struct rc_buf spelling = { 0 };

	if (!evaluate(call, 0, &operand))
		return false;
	call->result = operand.text;
	if (operand.outcome == RC_NOT_AN_EXPRESSION && !strchr(operand.text, '$'))
		call->result = "";
	if (operand.outcome == RC_KNOWN && operand.value.type != STRING) {
		rc_print_value(&spelling, operand.value, NEW_SYNTAX);
		call->result = rc_buf_keep(call->x->arena, &spelling);
	}
	return true;
}

/* $ENV(name[:default]) */
static bool call_env(struct macro_call *call)
{
	const char *body = call->args.items[0].text, *colon = strchr(body, ':');
	const char *value = getenv(rc_copy(call->x->arena, body, strcspn(body, ":")));

	if (!value)
		value = colon ? colon + 1 : "UNDEFINED";
	return rc_expand(call->x, value, &call->result, call->err);
}

static struct rc_list split_trimmed(struct rc_arena *arena, const char *text)
{
	struct rc_list list = rc_split(arena, text, ",");

	for (size_t i = 0; i < list.len; i++)
		list.items[i].text =
			rc_trimmed(arena, list.items[i].text, strlen(list.items[i].text));
	return list;
}

/* $CHOICE(index, list name) or $CHOICE(index, item, item...) */
static bool call_choice(struct macro_call *call)
{
	struct rc_list items = { call->args.items + 1, call->args.len - 1 };
	const char *list;
	int64_t index;

	if (!integer_of(call, 0, &index))
		return false;
	if (items.len == 1) {
		if (!rc_resolve_macro(call->x->macros, items.items[0].text))
			return rc_fail(call->err, "$CHOICE has no list named " RC_QUOTED,
				       items.items[0].text);
		if (!value_of(call, 1, &list))
			return false;
		items = split_trimmed(call->x->arena, list);
	}
	if (!call->unknown && (index < 0 || (uint64_t)index >= items.len))
		return rc_fail(call->err, "$CHOICE has no item %" PRId64, index);
	call->result = call->unknown ? NULL : items.items[index].text;
	return true;
}

/* $SUBSTR(name, start[, length]); negative numbers count from the end. */
static bool call_substr(struct macro_call *call)
{
	const char *text = "";
	int64_t start, length = INT32_MAX;

	if ((rc_resolve_macro(call->x->macros, call->args.items[0].text) &&
	     !value_of(call, 0, &text)) ||
	    !integer_of(call, 1, &start) || (call->args.len > 2 && !integer_of(call, 2, &length)))
		return false;

	int64_t len = (int64_t)strlen(text);
	start = start < 0 ? rc_max(0, len + start) : rc_min(start, len);
	length = length < 0 ? rc_max(0, len - start + length) : rc_min(length, len - start);
	call->result = rc_copy(call->x->arena, text + start, (size_t)length);
	return true;
}

/* Where the last folders before name begin, one for each letter d.  NULL if there are too few. */
static const char *last_folders(const char *path, const char *name, const char *letters)
{
	for (; (letters = strchr(letters, 'd')); letters++) {
		if (name == path)
			return NULL;
		for (name--; name > path && name[-1] != '/';)
			name--;
	}
	return name;
}

/*
 * p is the folder, d its last part, n the name and x the extension.  b drops a last "/" or a
 * first ".".  NULL where HTCondor reads past the path, and so gives whatever is in its memory.
 */
static const char *path_parts(struct rc_arena *arena, const char *path, const char *letters)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	const char *dot = strrchr(name, '.'), *end = name + strlen(name);
	const char *extension = dot && dot > name ? dot : end;
	bool bare = strchr(letters, 'b');

	if (!strpbrk(letters, "pdnx"))
		return path;

	const char *from = slash && strchr(letters, 'd')   ? last_folders(path, name, letters)
			   : slash && strchr(letters, 'p') ? path
			   : strchr(letters, 'n')          ? name
							   : extension + (bare && *extension);
	const char *to = strchr(letters, 'x')   ? end
			 : strchr(letters, 'n') ? extension
						: name - (bare && slash);
	return from ? rc_copy(arena, from, to > from ? (size_t)(to - from) : 0) : NULL;
}

static char *without_quotes(struct rc_arena *arena, const char *text, const char *quotes)
{
	size_t len = strlen(text);

	return len > 1 && strchr(quotes, *text) && text[len - 1] == *text
		       ? rc_copy(arena, text + 1, len - 2)
		       : rc_copy(arena, text, len);
}

const char *rc_unquoted(struct rc_arena *arena, const char *text)
{
	return without_quotes(arena, text, "\"");
}

/*
 * $F[letters](name): parts of a path.  First f makes it absolute, which needs the job's folder, and
 * u or w turns its slashes.  q quotes the result, with a in single quotes.
 */
static bool file_parts(struct macro_call *call, const char *letters)
{
	struct rc_arena *arena = call->x->arena;
	const char *quote = !strchr(letters, 'q') ? "" : strchr(letters, 'a') ? "'" : "\"";
	const char *value;

	if (!value_of(call, 0, &value))
		return false;

	char *path = without_quotes(arena, value, "\"'");
	call->unknown |= strchr(letters, 'f') && *path != '/';
	for (char *c = path; strpbrk(letters, "uw") && (c = strpbrk(c, "/\\")); c++)
		*c = strchr(letters, 'w') ? '\\' : '/';

	/* HTCondor takes its own quote for a part of the name if that is empty or begins with a
	 * dot. */
	const char *parts = path_parts(arena, path, letters);
	call->unknown |= !parts || (*quote && parts != path &&
				    (!*parts || (*path == '.' && !strchr(path, '/'))));
	call->result = rc_format(arena, "%s%s%s", quote, parts ? parts : "", quote);
	return true;
}

static bool call_file(struct macro_call *call)
{
	return file_parts(call, rc_lower(rc_format(call->x->arena, "%s", call->name + 1)));
}

static bool call_dirname(struct macro_call *call)
{
	return file_parts(call, "p");
}

/* $BASENAME(name[, suffix to drop]).  The condor_submit of 23.9 knows no suffix. */
static bool call_basename(struct macro_call *call)
{
	const char *suffix = call->args.len > 1 ? rc_skip_spaces(call->args.items[1].text) : "";

	if (!file_parts(call, "nx"))
		return false;

	size_t len = strlen(call->result), cut = strlen(suffix);
	call->unknown |= call->args.len > 1 && !call->x->macros->subsystem;
	if (cut <= len && strcasecmp(call->result + len - cut, suffix) == 0)
		call->result = rc_copy(call->x->arena, call->result, len - cut);
	return true;
}

static const struct macro_function {
	const char *name;
	size_t least_args, most_args; /* without a most, the arguments are a list */
	bool (*call)(struct macro_call *call);
} functions[] = {
	{ "F", 1, 1, call_file },
	{ "BASENAME", 1, 2, call_basename },
	{ "DIRNAME", 1, 1, call_dirname },
	{ "INT", 1, 2, call_int },
	{ "REAL", 1, 2, call_real },
	{ "STRING", 1, 2, call_string },
	{ "EVAL", 1, 1, call_eval },
	{ "ENV", 1, 1, call_env },
	{ "SUBSTR", 2, 3, call_substr },
	{ "CHOICE", 2, 0, call_choice },
	{ "RANDOM_CHOICE" },
	{ "RANDOM_INTEGER" },
};

/* Only the items of a list are trimmed.  Otherwise the last argument takes any further commas. */
static struct rc_list split_arguments(struct rc_arena *arena, const char *body, size_t most)
{
	struct rc_list args = { 0 };

	if (!most)
		return split_trimmed(arena, body);
	for (const char *comma; args.len + 1 < most && (comma = strchr(body, ','));
	     body = comma + 1)
		rc_list_add(arena, &args, rc_copy(arena, body, (size_t)(comma - body)), 0);
	rc_list_add(arena, &args, body, 0);
	return args;
}

static const struct macro_function *find_function(const char *name)
{
	if (*name == 'F' && !name[1 + strspn(name + 1, "abdfnpquwxABDFNPQUWX")])
		name = "F";
	for (size_t i = 0; i < RC_LENGTH(functions); i++)
		if (strcmp(functions[i].name, name) == 0)
			return &functions[i];
	return NULL;
}

bool rc_is_macro_function(const char *name)
{
	return find_function(name);
}

bool rc_call_macro_function(struct rc_expansion *x, const char *name, const char *body,
			    const char **result, struct rc_error *err)
{
	const struct macro_function *function = find_function(name);
	struct macro_call call = { x, name, split_arguments(x->arena, body, function->most_args),
				   .err = err };

	if (call.args.len < function->least_args)
		return rc_fail(err, "$%s(%.80s) lacks an argument", name, body);
	if (function->call && !function->call(&call))
		return false;
	*result = call.unknown ? NULL : call.result;
	return true;
}
