/* The tokens of a ClassAd expression. */
#ifndef RC_LEXER_H
#define RC_LEXER_H

#include "condor/expression.h"

enum token_kind { T_END, T_BAD, T_LITERAL, T_NAME, T_OPERATOR, T_PUNCTUATION };

struct token {
	enum token_kind kind;
	enum kind op; /* "+" and "-" come as ADD and SUBTRACT */
	struct slice source;
	struct value value; /* of a literal; a string for a name, and for why a token is bad */
};

/* Zeroed apart from the first four members, it is ready for rc_next_token. */
struct lexer {
	struct rc_arena *arena;
	const char *at, *end;
	enum syntax syntax;
	struct token token;
};

void rc_next_token(struct lexer *lexer);

#endif
