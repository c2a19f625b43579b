/* Finding a function, and those that are about the language itself. */
#include "rc-rank/classad/functions.h"

#include <time.h>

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
		rc_print_node(&text, node, NEW_SYNTAX);
	return kept_string(call->ev, &text);
}

static struct value now(const struct call *call)
{
	if (call->ev->watch)
		call->ev->watch(call->ev->watcher, NULL, "CurrentTime", NULL);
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
		rc_plain_functions,    language_functions, list_functions, text_functions,
		string_list_functions, pattern_functions,  NULL,
	};
	const struct function *function = NULL;

	for (size_t i = 0; !function && tables[i]; i++)
		function = rc_find_function(tables[i], name);
	return function;
}

struct value call_function(struct evaluation *ev, const struct node *node,
			   const struct scope *scope)
{
	if (!node->function)
		return error_value();

	/* A call takes more of the stack than an operator does. */
	ev->depth += 2;
	struct value result = rc_call(&(struct call){ eval, to_string, ev, node, scope });
	ev->depth -= 2;
	return ev->broken ? error_value() : result;
}
