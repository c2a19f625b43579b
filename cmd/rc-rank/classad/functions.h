/* The built-in functions, for this folder only.  To add one, give it a row in its kind's table. */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

#include "rc-rank/classad/classad.h"

extern const struct function text_functions[], list_functions[], string_list_functions[],
	pattern_functions[];

struct value call_function(struct evaluation *ev, const struct node *node,
			   const struct scope *scope);

/* What string() gives: a string, or the argument itself if it is undefined or an error. */
struct value to_string(struct evaluation *ev, struct value value);

/* Moves the text into the evaluation's arena. */
struct value kept_string(struct evaluation *ev, struct rc_buf *text);

static inline bool is_reference(const struct node *node)
{
	return node->kind == NAME || node->kind == ROOT_NAME || node->kind == SELECT;
}

struct value list_value(struct evaluation *ev, const struct node *list, const struct scope *home);

static inline const char *string_or(const struct call *call, size_t arg, const char *fallback)
{
	return call->args[arg].type == STRING ? call->args[arg].string : fallback;
}

#endif
