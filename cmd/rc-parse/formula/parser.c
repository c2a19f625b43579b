/* One function for each rule of the grammar, which the two languages nearly share. */
#include <stdlib.h>

#include "core/units.h"
#include "rc-parse/formula/operations.h"

#define NAME_LETTERS RC_LETTERS RC_DIGITS "_"

enum { MAX_DEPTH = 200, MAX_WORK_MIB = 64 };

static bool in_wdl(const struct cursor *c)
{
	return c->scope->language == WDL;
}

void fail(struct cursor *c, const char *fault)
{
	if (!c->fault) {
		c->fault = fault;
		c->fault_at = c->at;
	}
	c->at = "";
}

char peek(struct cursor *c)
{
	while (*(c->at = rc_skip_spaces(c->at)) == '#' && in_wdl(c))
		c->at += strcspn(c->at, "\n");
	return *c->at;
}

/* A word must end where the token does. */
bool take(struct cursor *c, const char *token)
{
	const char *end = peek(c) == *token ? rc_after(c->at, token) : NULL;

	if (!end || (strchr(NAME_LETTERS, *token) && *end && strchr(NAME_LETTERS, *end)))
		return false;
	c->at = end;
	return true;
}

void expect(struct cursor *c, const char *token)
{
	if (!take(c, token) && !c->fault)
		fail(c, rc_format(c->scope->arena, "expected \"%s\"", token));
}

const char *take_name(struct cursor *c)
{
	size_t len = rc_is_digit(peek(c)) ? 0 : strspn(c->at, NAME_LETTERS);

	c->at += len;
	return len ? rc_copy(c->scope->arena, c->at - len, len) : NULL;
}

static struct value read_atom(struct cursor *c);

/* The option of a placeholder that stands next, if any. */
static int take_option(struct cursor *c)
{
	struct cursor ahead = *c;
	const char *name = take_name(&ahead);
	int option = name && take(&ahead, "=") && *ahead.at != '='
			     ? rc_choice("false|true|default|sep", name)
			     : -1;

	if (option >= 0)
		*c = ahead;
	return option;
}

/* placeholder = (option "=" atom)* expression "}".  Without a value, the amount has a hole. */
static struct value read_placeholder(struct cursor *c)
{
	enum { IF_FALSE, IF_TRUE, DEFAULT, SEPARATOR, OPTIONS };
	struct value options[OPTIONS] = { { NONE }, { NONE }, { NONE }, { NONE } };

	for (int option; (option = take_option(c)) >= 0;)
		options[option] = read_atom(c);

	struct value value = read_formula(c);
	expect(c, "}");
	if (value.kind == BOOLEAN && options[value.integer].kind != NONE)
		return options[value.integer];
	if (value.kind == NONE)
		value = options[DEFAULT];
	return value.kind == NONE ? unknown("depends on an optional input, which has no default")
				  : value;
}

static struct value literal(struct cursor *c, const char *text, size_t len)
{
	return len > MAX_STRING_BYTES ? unknown(NEEDS_ENGINE)
				      : string_value(rc_copy(c->scope->arena, text, len));
}

/* No amount is written with escapes, so they are only passed over. */
struct value read_text(struct cursor *c, const char *end, const char *sigils)
{
	struct value text = string_value("");
	const char *start = c->at;

	while (*c->at && !(*c->at == '\n' && strchr("\"'", *end))) {
		bool ends = *c->at == *end && rc_after(c->at, end);

		if (*c->at == '\\' && c->at[1]) {
			text = beyond_us(text, text);
			c->at += 2;
		} else if (ends || (c->at[1] == '{' && strchr(sigils, *c->at))) {
			text = binary(c->scope, "+", text,
				      literal(c, start, (size_t)(c->at - start)));
			c->at += ends ? strlen(end) : 2;
			if (ends)
				return text;
			text = binary(c->scope, "+", text, read_placeholder(c));
			start = c->at;
		} else {
			c->at++;
		}
	}
	if (!c->fault)
		c->at = start;
	fail(c, "a string or a command is not closed");
	return unknown(NEEDS_ENGINE);
}

bool is_at_string(struct cursor *c)
{
	return peek(c) == '"' || *c->at == '\'' || rc_after(c->at, "<<<");
}

struct value read_string(struct cursor *c)
{
	const char *sigils = in_wdl(c) ? "~$" : "";

	if (take(c, "<<<"))
		return read_text(c, ">>>", "~");
	if (take(c, "'"))
		return read_text(c, "'", sigils);
	expect(c, "\"");
	return read_text(c, "\"", sigils);
}

/* Engines differ on 010 and 0x10. */
static struct value read_number(struct cursor *c)
{
	struct rc_decimal decimal;
	const char *start = c->at, *end = rc_scan_decimal(start, &decimal);
	int64_t integer;

	c->at = end + strspn(end, NAME_LETTERS);
	if (c->at > end || (*start == '0' && rc_is_digit(start[1])))
		return unknown(NEEDS_ENGINE);
	if (start + strspn(start, RC_DIGITS) < end)
		return real_value(strtod(start, NULL));
	return rc_scan_digits(start, &integer) ? whole(c->scope, integer) : unknown("is too large");
}

static void add_item(struct cursor *c, struct value *all, struct value **items, struct value item)
{
	if (all->kind == UNKNOWN || all->len == MAX_ITEMS) {
		*all = beyond_us(*all, *all);
		return;
	}
	all->items = *items = rc_grow(c->scope->arena, *items, all->len, sizeof item);
	(*items)[all->len++] = item;
}

/* list = [expression ("," expression)* [","]] end */
static struct value read_list(struct cursor *c, const char *end)
{
	struct value list = { LIST }, *items = NULL;

	while (peek(c) && peek(c) != *end) {
		add_item(c, &list, &items, read_formula(c));
		if (!take(c, ","))
			break;
	}
	expect(c, end);
	return list;
}

/* key = name ("." name)* | atom, where a map has expressions instead */
static struct value read_key(struct cursor *c, bool is_map)
{
	const char *name = is_map ? NULL : take_name(c);

	while (name && take(c, "."))
		name = take_name(c);
	return name ? string_value(name) : convert(c->scope, read_formula(c), "String");
}

/* record = (key ":" expression [","])* "}" */
static struct value read_record(struct cursor *c, bool is_map)
{
	struct value record = { RECORD }, *items = NULL;

	while (peek(c) && peek(c) != '}') {
		struct value key = read_key(c, is_map);

		expect(c, ":");

		struct value member = read_formula(c);
		member.key = key.text;
		if (key.kind != STRING)
			record = beyond_us(key, record);
		add_item(c, &record, &items, member);
		take(c, ",");
	}
	expect(c, "}");
	return record;
}

/* group = expression ["," expression] ")" */
static struct value read_group(struct cursor *c)
{
	struct value group = read_formula(c);

	if (in_wdl(c) && take(c, ",")) {
		struct value *pair = rc_alloc(c->scope->arena, 2, sizeof *pair);

		pair[0] = group;
		pair[1] = read_formula(c);
		pair[0].key = "left";
		pair[1].key = "right";
		group = (struct value){ RECORD, .items = pair, .len = 2 };
	}
	expect(c, ")");
	return group;
}

/* branches = expression otherwise expression */
static struct value read_branches(struct cursor *c, struct value condition, const char *otherwise)
{
	struct value first = read_formula(c);

	expect(c, otherwise);
	return choose(c->scope, condition, first, read_formula(c));
}

/* named = "if" expression "then" branches | name ["(" list | "{" record] */
static struct value read_named(struct cursor *c, const char *name)
{
	if (in_wdl(c) && strcmp(name, "if") == 0) {
		struct value condition = read_formula(c);

		expect(c, "then");
		return read_branches(c, condition, "else");
	}
	if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
		return truth(*name == 't');
	if (strcmp(name, in_wdl(c) ? "None" : "null") == 0)
		return (struct value){ NONE };
	if (!in_wdl(c) && take(c, ".")) { /* Math.ceil and inputs.threads are one name each */
		const char *member = take_name(c);

		name = rc_format(c->scope->arena, "%s.%s", name, member ? member : "");
	}
	if (take(c, "("))
		return call(c->scope, name, read_list(c, ")"));
	if (in_wdl(c) && take(c, "{"))
		return read_record(c, false);
	return c->scope->look_up ? c->scope->look_up(c->scope, name) : unknown(NEEDS_ENGINE);
}

static struct value read_any_atom(struct cursor *c)
{
	const char *name;

	if (rc_is_digit(peek(c)) || (*c->at == '.' && rc_is_digit(c->at[1])))
		return read_number(c);
	if (is_at_string(c))
		return read_string(c);
	if (take(c, "("))
		return read_group(c);
	if (take(c, "["))
		return read_list(c, "]");
	if (take(c, "{"))
		return read_record(c, in_wdl(c));
	if ((name = take_name(c)))
		return read_named(c, name);
	fail(c, "expected an expression");
	return unknown(NEEDS_ENGINE);
}

/* Every cycle of the grammar passes through here. */
static struct value nested(struct cursor *c, struct value (*read)(struct cursor *))
{
	struct scope *scope = c->scope;

	if (scope->depth >= MAX_DEPTH || scope->arena->bytes > MAX_WORK_MIB * RC_MIB) {
		fail(c, scope->depth >= MAX_DEPTH
				? "expressions are nested too deep"
				: "expressions take more than 64 MiB to work out");
		return unknown(NEEDS_ENGINE);
	}
	scope->depth++;

	struct value value = read(c);
	scope->depth--;
	return value;
}

/* atom = number | string | "(" group | "[" list | "{" record | named */
static struct value read_atom(struct cursor *c)
{
	return nested(c, read_any_atom);
}

/* operand = ("-" | "+" | "!") operand | atom ("." name | "[" expression "]")* */
static struct value read_operand(struct cursor *c)
{
	char sign = peek(c);

	if (take(c, "-") || take(c, "+") || take(c, "!"))
		return unary(c->scope, sign, nested(c, read_operand));

	struct value value = read_atom(c);
	for (const char *name;;) {
		if (take(c, "[")) {
			value = part_of(c->scope, value, read_formula(c));
			expect(c, "]");
		} else if (take(c, ".") && (name = take_name(c))) {
			value = part_of(c->scope, value, string_value(name));
		} else {
			return value;
		}
	}
}

/* Each comes before those that it begins with. */
static const struct infix {
	const char *text;
	int precedence;
} infixes[] = {
	{ "||", 1 }, { "&&", 2 }, { "===", 3 }, { "!==", 3 }, { "==", 3 }, { "!=", 3 },
	{ "<=", 4 }, { ">=", 4 }, { "<", 4 },   { ">", 4 },   { "+", 5 },  { "-", 5 },
	{ "**", 7 }, { "*", 6 },  { "/", 6 },   { "%", 6 },
};

static const struct infix *next_infix(struct cursor *c)
{
	for (const struct infix *op = infixes; op < infixes + RC_LENGTH(infixes); op++)
		if (peek(c) == *op->text && rc_after(c->at, op->text))
			return in_wdl(c) || op->precedence < 7 ? op : NULL; /* CWL has no ** */
	return NULL;
}

/* operation = operand (infix operand)* */
static struct value read_operation(struct cursor *c, int above)
{
	struct value value = read_operand(c);

	for (const struct infix *op; (op = next_infix(c)) && op->precedence > above;) {
		c->at += strlen(op->text);
		value = binary(c->scope, op->text, value, read_operation(c, op->precedence));
	}
	return value;
}

static struct value read_conditional(struct cursor *c)
{
	struct value value = read_operation(c, 0);

	return !in_wdl(c) && take(c, "?") ? read_branches(c, value, ":") : value;
}

/* expression = operation ["?" branches] */
struct value read_formula(struct cursor *c)
{
	return nested(c, read_conditional);
}
