#include "condor/lexer.h"

#include <stdlib.h>

#include "core/text.h"

const struct operator rc_operators[PLUS + 1] = {
	[OR] = { "||", 1 },
	[AND] = { "&&", 2 },
	[BIT_OR] = { "|", 3 },
	[BIT_XOR] = { "^", 4 },
	[BIT_AND] = { "&", 5 },
	[EQUAL] = { "==", 6 },
	[UNEQUAL] = { "!=", 6 },
	[IS] = { "=?=", 6 },
	[ISNT] = { "=!=", 6 },
	[LESS] = { "<", 7 },
	[AT_MOST] = { "<=", 7 },
	[GREATER] = { ">", 7 },
	[AT_LEAST] = { ">=", 7 },
	[SHIFT_LEFT] = { "<<", 8 },
	[SHIFT_RIGHT] = { ">>", 8 },
	[SHIFT_UNSIGNED] = { ">>>", 8 },
	[ADD] = { "+", 9 },
	[SUBTRACT] = { "-", 9 },
	[MULTIPLY] = { "*", 10 },
	[DIVIDE] = { "/", 10 },
	[MODULO] = { "%", 10 },
	[ELVIS] = { "?:" },
	[NOT] = { "!" },
	[BIT_NOT] = { "~" },
	[MINUS] = { "-" },
	[PLUS] = { "+" },
};

static char peek(const struct lexer *lexer, size_t ahead)
{
	if (ahead >= (size_t)(lexer->end - lexer->at))
		return '\0';
	return lexer->at[ahead];
}

static struct token bad(const char *why)
{
	return (struct token){ T_BAD, .value = string_value(why) };
}

static bool is_name_character(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || rc_is_digit(c);
}

/* False if a comment is left open. */
static bool skip_blanks(struct lexer *lexer)
{
	for (;;) {
		while (rc_is_space(peek(lexer, 0)))
			lexer->at++;
		if (peek(lexer, 0) != '/' || (peek(lexer, 1) != '/' && peek(lexer, 1) != '*'))
			return true;

		const char *closer = peek(lexer, 1) == '/' ? "\n" : "*/";
		const char *close = memmem(lexer->at + 2, (size_t)(lexer->end - lexer->at - 2),
					   closer, strlen(closer));
		lexer->at = close ? close + strlen(closer) : lexer->end;
		if (!close && *closer == '*')
			return false;
	}
}

static bool skip_digits(struct lexer *lexer)
{
	const char *start = lexer->at;

	while (rc_is_digit(peek(lexer, 0)))
		lexer->at++;
	return lexer->at > start;
}

/* HTCondor reads an integer that is too large as 0. */
static int64_t integer_of(const char *digits, const char *end)
{
	int sign = *digits == '-' ? -1 : 1;
	int64_t integer = 0;

	for (digits += sign < 0; digits < end; digits++)
		if (__builtin_mul_overflow(integer, 10, &integer) ||
		    __builtin_add_overflow(integer, sign * (*digits - '0'), &integer))
			return 0;
	return integer;
}

/* number = ["-"] digit* ["." digit+] [("e" | "E") [sign] digit+] */
static struct token read_number(struct lexer *lexer)
{
	const char *start = lexer->at;
	bool real = false;

	lexer->at += *start == '-';
	skip_digits(lexer);
	if (peek(lexer, 0) == '.') {
		lexer->at++;
		if (!(real = skip_digits(lexer)))
			return bad("a decimal point needs a digit after it");
	}
	if (peek(lexer, 0) == 'e' || peek(lexer, 0) == 'E') {
		lexer->at += 1 + (peek(lexer, 1) == '+' || peek(lexer, 1) == '-');
		if (!(real = skip_digits(lexer)))
			return bad("an exponent needs digits");
	}

	size_t len = (size_t)(lexer->at - start);
	if (!real && *start == '0' && len > 1)
		return bad("a whole number may not begin with 0");
	return (struct token){
		T_LITERAL,
		.value = real ? real_value(strtod(rc_copy(lexer->arena, start, len), NULL))
			      : integer_value(integer_of(start, lexer->at)),
	};
}

/* Reads what follows a backslash in new syntax. */
static char read_escape(struct lexer *lexer)
{
	static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
	char c = *lexer->at++;
	const char *letter = c ? strchr(letters, c) : NULL;
	int code = c - '0';

	if (letter)
		return meanings[letter - letters];
	if (code < 0 || code > 7)
		return c;
	for (int more = 2; more && code < 32 && (peek(lexer, 0) & ~7) == '0'; more--)
		code = code * 8 + *lexer->at++ - '0';
	return (char)code;
}

/* The length of a string's inside as written, or more than is left if it never ends. */
static size_t quoted_length(const struct lexer *lexer, char quote)
{
	size_t left = (size_t)(lexer->end - lexer->at), len = 0;

	for (; len < left && lexer->at[len] != quote; len++)
		/* In old syntax "C:\dir\" is complete at the end of the line. */
		len += lexer->at[len] == '\\' && (lexer->syntax == NEW_SYNTAX ||
						  (peek(lexer, len + 1) == quote &&
						   len + 2 < left && lexer->at[len + 2] != '\n'));
	return len;
}

/* A string in double quotes, or a name in single ones. */
static struct token read_quoted(struct lexer *lexer)
{
	char quote = *lexer->at++;
	size_t len = quoted_length(lexer, quote);

	if (len >= (size_t)(lexer->end - lexer->at))
		return bad("a quote is not closed");

	const char *close = lexer->at + len;
	char *text = rc_alloc(lexer->arena, len + 1, 1);
	for (char *to = text; lexer->at < close; to++) {
		*to = *lexer->at++;
		if (*to == '\\' && lexer->syntax == NEW_SYNTAX)
			*to = read_escape(lexer);
		else if (*to == '\\' && lexer->at < close && *lexer->at == quote)
			*to = *lexer->at++;
		if (!*to)
			return bad("a string holds a NUL");
	}
	lexer->at++;
	return (struct token){ quote == '"' ? T_LITERAL : T_NAME, .value = string_value(text) };
}

static struct token read_word(struct lexer *lexer)
{
	static const struct token keywords[] = {
		{ T_LITERAL, .value = { BOOLEAN, .integer = 1 } },
		{ T_LITERAL, .value = { BOOLEAN } },
		{ T_LITERAL, .value = { UNDEFINED } },
		{ T_LITERAL, .value = { ERROR } },
		{ T_OPERATOR, .op = IS },
		{ T_OPERATOR, .op = ISNT },
	};
	const char *start = lexer->at;

	while (is_name_character(peek(lexer, 0)))
		lexer->at++;

	const char *word = rc_copy(lexer->arena, start, (size_t)(lexer->at - start));
	int keyword = strchr("tfueiTFUEI", *word)
			      ? rc_choice("true|false|undefined|error|is|isnt", word)
			      : -1;
	return keyword >= 0 ? keywords[keyword]
			    : (struct token){ T_NAME, .value = string_value(word) };
}

static struct token read_symbol(struct lexer *lexer)
{
	struct token token = { T_OPERATOR };
	size_t longest = 0;

	/* The commonest symbols begin no operator. */
	if (*lexer->at == '(' || *lexer->at == ')' || *lexer->at == ',' || *lexer->at == '.') {
		lexer->at++;
		return (struct token){ T_PUNCTUATION };
	}
	for (enum kind op = 0; op < MINUS; op++) {
		const char *text = rc_operators[op].text;
		size_t len = 0;

		if (*text != *lexer->at)
			continue;
		while (text[len] && text[len] == peek(lexer, len))
			len++;
		if (!text[len] && len > longest) {
			token.op = op;
			longest = len;
		}
	}
	if (longest) {
		lexer->at += longest;
		return token;
	}
	if (peek(lexer, 0) == '\xC2' && peek(lexer, 1) == '\xA0')
		return bad("a no-break space is no space to HTCondor");
	if (!peek(lexer, 0) || !strchr("()[]{},;.?:=", *lexer->at++))
		return bad("this character has no meaning");
	return (struct token){ T_PUNCTUATION };
}

/* A minus sign is a part of the number that follows, unless an operand precedes it. */
static bool begins_number(const struct lexer *lexer)
{
	const struct token *last = &lexer->token;
	bool after_operand = last->kind == T_LITERAL || last->kind == T_NAME ||
			     (last->kind == T_PUNCTUATION && strchr(")]}.", *last->source.at));
	size_t at = peek(lexer, 0) == '-' && !after_operand;

	return rc_is_digit(peek(lexer, at + (peek(lexer, at) == '.')));
}

void rc_next_token(struct lexer *lexer)
{
	bool closed = skip_blanks(lexer);
	const char *start = lexer->at;

	if (lexer->at == lexer->end)
		lexer->token = closed ? (struct token){ T_END } : bad("a comment is not closed");
	else if (begins_number(lexer))
		lexer->token = read_number(lexer);
	else if (is_name_character(*start))
		lexer->token = read_word(lexer);
	else if (*start == '"' || *start == '\'')
		lexer->token = read_quoted(lexer);
	else
		lexer->token = read_symbol(lexer);
	lexer->token.source = (struct slice){ start, (size_t)(lexer->at - start) };
}
