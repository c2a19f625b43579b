/* Expressions and values as HTCondor writes them, odd spaces included. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "condor/commands.h"
#include "condor/expression.h"
#include "core/text.h"

static void print_string(struct rc_buf *out, const char *text, char quote, enum syntax syntax)
{
	static const char special[] = "\a\b\f\n\r\t\v\\", letters[] = "abfnrtv\\";

	rc_put_char(out, quote);
	for (; *text; text++) {
		const char *escape = syntax == NEW_SYNTAX ? strchr(special, *text) : NULL;
		unsigned char c = (unsigned char)*text;

		if (escape || *text == quote)
			rc_put_format(out, "\\%c", escape ? letters[escape - special] : quote);
		else if (syntax == NEW_SYNTAX && (c < ' ' || c > '~'))
			rc_put_format(out, "\\%03o", c);
		else
			rc_put_char(out, *text);
	}
	rc_put_char(out, quote);
}

static void print_real(struct rc_buf *out, double real, enum syntax syntax)
{
	char text[32];

	if (!isfinite(real)) {
		rc_put_format(out, "real(\"%s\")", isnan(real) ? "NaN" : real < 0 ? "-INF" : "INF");
	} else if (syntax == NEW_SYNTAX && real != 0) {
		rc_put_format(out, "%.15E", real);
	} else {
		snprintf(text, sizeof text, "%.16G", real);
		rc_put_format(out, "%s%s", text, strpbrk(text, ".E") ? "" : ".0");
	}
}

static void print_name(struct rc_buf *out, const char *name)
{
	if (*name && !name[rc_attribute_length(name)] &&
	    rc_choice("error|false|is|isnt|true|undefined", name) < 0)
		rc_put(out, name);
	else
		print_string(out, name, '\'', NEW_SYNTAX);
}

static void print_ad(struct rc_buf *out, const struct ad *ad, enum syntax syntax)
{
	struct rc_arena names = { 0 };
	size_t count;
	struct attribute *attributes = rc_sorted_attributes(ad, &count);

	rc_put(out, "[ ");
	for (size_t i = 0; i < count; i++) {
		const struct attribute *attribute = &attributes[i];

		rc_put(out, i ? "; " : "");
		print_name(out, rc_copy(&names, attribute->name.at, attribute->name.len));
		rc_put(out, " = ");
		if (attribute->node)
			rc_print_node(out, attribute->node, syntax);
		else
			rc_put_bytes(out, attribute->text.at, attribute->text.len);
	}
	rc_put(out, " ]");
	rc_arena_free(&names);
	free(attributes);
}

void rc_print_value(struct rc_buf *out, struct value value, enum syntax syntax)
{
	switch (value.type) {
	case UNDEFINED:
	case ERROR:
		rc_put(out, value.type == ERROR ? "error" : "undefined");
		break;
	case BOOLEAN:
		rc_put(out, value.integer ? "true" : "false");
		break;
	case INTEGER:
		rc_put_format(out, "%lld", (long long)value.integer);
		break;
	case REAL:
		print_real(out, value.real, syntax);
		break;
	case STRING:
		print_string(out, value.string, '"', syntax);
		break;
	case LIST:
		rc_print_node(out, value.list, syntax);
		break;
	case AD:
		print_ad(out, value.scope->ad, syntax);
	}
}

/* In the pattern "%" is the next kid, "*" the rest of them, "n" the name and "o" the operator. */
static const char *pattern_of(enum kind kind)
{
	static const char *const patterns[] = {
		[PARENTHESES] = "(%)", [CONDITIONAL] = "% ? % : %", [SUBSCRIPT] = "%[%]",
		[NAME] = "n",          [ROOT_NAME] = ".n",          [SELECT] = "%.n",
		[CALL] = "n(*)",       [NEW_LIST] = "{ * }",
	};

	return kind <= ELVIS ? "% o %" : kind <= PLUS ? " o%" : patterns[kind];
}

static const char *operator_text(enum kind op, enum syntax syntax)
{
	if (syntax == NEW_SYNTAX && (op == IS || op == ISNT))
		return op == IS ? "is" : "isnt";
	return rc_operators[op].text;
}

void rc_print_node(struct rc_buf *out, const struct node *node, enum syntax syntax)
{
	size_t kid = 0;

	if (node->kind == LITERAL || node->kind == NEW_AD) {
		if (node->kind == LITERAL)
			rc_print_value(out, node->value, syntax);
		else
			print_ad(out, node->ad, syntax);
		return;
	}
	for (const char *c = pattern_of(node->kind); *c; c++) {
		if (*c == '%')
			rc_print_node(out, node->kids[kid++], syntax);
		else if (*c == 'n')
			print_name(out, node->name);
		else if (*c == 'o')
			rc_put(out, operator_text(node->kind, syntax));
		else if (*c != '*')
			rc_put_char(out, *c);
		for (; *c == '*' && kid < node->count; kid++) {
			rc_put(out, kid ? "," : "");
			rc_print_node(out, node->kids[kid], syntax);
		}
	}
}
