/* Calling a function, and those functions that are about the language itself. */
#include "rc-rank/classad/functions.h"

#include <strings.h>
#include <time.h>

static struct value has_type(const struct call *call)
{
	return boolean_value(call->args[0].type == (enum type)call->variant);
}

static struct value if_then_else(const struct call *call)
{
	return choose(call->ev, call->node, call->scope);
}

static struct value first_argument(const struct call *call)
{
	return call->args[0];
}

static struct value eval_text(const struct call *call)
{
	struct rc_error ignored;
	const char *fault, *text = call->args[0].string;
	const struct node *node =
		charge(call->ev, strlen(text))
			? parse(call->ev->arena, slice_of(text), NEW_SYNTAX, &fault, &ignored)
			: NULL;

	return node ? eval(call->ev, node, call->scope) : error_value();
}

static struct value unparse(const struct call *call)
{
	const struct node *reference = call->node->kids[0], *node = NULL;
	struct rc_buf text = { 0 };

	if (!is_reference(reference))
		return error_value();
	if (reference->kind == NAME)
		node = attribute_node(call->ev, call->scope->ad, reference->name);
	if (node)
		print_node(&text, node, NEW_SYNTAX);
	return kept_string(call->ev, &text);
}

static struct value now(const struct call *call)
{
	(void)call;
	return integer_value(time(NULL));
}

/* The value is that of a pool without the map, but is marked as not to be relied on. */
static struct value user_map(const struct call *call)
{
	if (call->args[0].type == ERROR || call->args[1].type == ERROR)
		return error_value();
	if (call->args[0].type == STRING && call->args[1].type == STRING)
		call->ev->unknown = "userMap(), which needs the pool's map files";
	return call->args[3];
}

enum { BY_CHANCE, NEEDS_THE_POOL, NOT_BUILT };

static struct value unknown(const struct call *call)
{
	static const char *const reasons[] = { "is left to chance", "needs the live pool",
					       "rc-rank does not have" };

	call->ev->unknown = rc_format(call->ev->arena, "%s(), which %s", call->node->function->name,
				      reasons[call->variant]);
	return undefined_value();
}

static const struct function language_functions[] = {
	{ "ifThenElse", "eee", if_then_else },
	{ "isUndefined", ".", has_type, UNDEFINED },
	{ "isError", ".", has_type, ERROR },
	{ "isBoolean", ".", has_type, BOOLEAN },
	{ "isInteger", ".", has_type, INTEGER },
	{ "isReal", ".", has_type, REAL },
	{ "isString", ".", has_type, STRING },
	{ "isList", ".", has_type, LIST },
	{ "isClassAd", ".", has_type, AD },
	{ "isAbsTime", ".", has_type, AD + 1 },
	{ "isRelTime", ".", has_type, AD + 1 },
	{ "debug", ".", first_argument },
	{ "eval", "t", eval_text },
	{ "unparse", "e", unparse },
	{ "time", "", now },
	{ "userMap", "..|..", user_map },
	{ "random", NULL, unknown, BY_CHANCE },
	{ "userHome", NULL, unknown, NEEDS_THE_POOL },
	{ "formatTime", NULL, unknown, NEEDS_THE_POOL },
	{ "timeZoneOffset", NULL, unknown, NEEDS_THE_POOL },
	{ "dayTime", NULL, unknown, NEEDS_THE_POOL },
	{ "currentTime", NULL, unknown, NOT_BUILT },
	{ "absTime", NULL, unknown, NOT_BUILT },
	{ "relTime", NULL, unknown, NOT_BUILT },
	{ "splitTime", NULL, unknown, NOT_BUILT },
	{ "unresolved", NULL, unknown, NOT_BUILT },
	{ "envV1ToV2", NULL, unknown, NOT_BUILT },
	{ "mergeEnvironment", NULL, unknown, NOT_BUILT },
	{ "listToArgs", NULL, unknown, NOT_BUILT },
	{ "argsToList", NULL, unknown, NOT_BUILT },
	{ NULL },
};

const struct function *find_function(const char *name)
{
	static const struct function *const tables[] = {
		language_functions,    number_functions,  list_functions, text_functions,
		string_list_functions, pattern_functions, NULL,
	};

	for (size_t i = 0; tables[i]; i++)
		for (const struct function *function = tables[i]; function->name; function++)
			if ((*function->name | 0x20) == (*name | 0x20) &&
			    strcasecmp(function->name, name) == 0)
				return function;
	return NULL;
}

static const struct value *argument_of_type(const struct call *call, enum type type)
{
	for (size_t i = 0; i < call->count; i++)
		if (call->args[i].type == type)
			return &call->args[i];
	return NULL;
}

static bool fits(char parameter, enum type type)
{
	return parameter == 'e' || parameter == '.' ||
	       type == (parameter == 'i'   ? INTEGER
			: parameter == 'l' ? LIST
					   : STRING);
}

/* Evaluates the arguments, and the function unless they decide the result. */
static struct value apply(struct call *call, const struct function *function)
{
	const char *parameter = function->parameters;
	const struct value *error, *undefined;
	bool fitting = true;

	if (call->count < strcspn(parameter, "|") ||
	    call->count > strlen(parameter) - (strchr(parameter, '|') != NULL))
		return error_value();
	for (size_t i = 0; i < call->count; i++, parameter++) {
		struct value *arg = &call->args[i];

		parameter += *parameter == '|';
		if (*parameter != 'e')
			*arg = eval(call->ev, call->node->kids[i], call->scope);
		if (*parameter == 't')
			*arg = to_string(call->ev, *arg);
		fitting &= fits(*parameter, arg->type);
	}
	if (function->propagation == ERROR_FIRST && (error = argument_of_type(call, ERROR)))
		return *error;
	if (function->propagation != NEITHER && (undefined = argument_of_type(call, UNDEFINED)))
		return *undefined;
	return fitting && !call->ev->broken ? function->call(call) : error_value();
}

struct value call_function(struct evaluation *ev, const struct node *node,
			   const struct scope *scope)
{
	const struct function *function = node->function;

	if (!function)
		return error_value();

	struct call call = { ev, node, scope, function->variant, node->count };

	/* A call takes more of the stack than an operator does. */
	ev->depth += 2;
	struct value result = function->parameters ? apply(&call, function) : function->call(&call);
	ev->depth -= 2;
	for (size_t i = 0; i < MAX_PARAMETERS && is_exceptional(result) && !result.lacking; i++)
		if (is_exceptional(call.args[i]))
			result.lacking = call.args[i].lacking;
	return result;
}
