#include "condor/macros.h"

#include <stdio.h>
#include <strings.h>

#include "core/text.h"

enum { MAX_DEPTH = 100, MAX_MEMORY_MIB = 192, WORK_PER_REFERENCE = 16 };

static bool is_own_value(const char *name)
{
	const char *job = rc_after_any_case(name, RC_OWN_PREFIX);

	return job && rc_is_digit(*job) && job[strspn(job, RC_DIGITS)] == '.';
}

struct rc_macro *rc_find_macro(struct rc_macros *macros, const char *name)
{
	size_t position;

	if (macros->own_names.len && rc_map_find(&macros->own_names, name, &position))
		return &macros->own_items[position];
	return rc_map_find(&macros->names, name, &position) ? &macros->items[position] : NULL;
}

struct rc_macro *rc_resolve_macro(struct rc_macros *macros, const char *name)
{
	char qualified[256];
	struct rc_macro *macro = NULL;

	if (macros->subsystem && snprintf(qualified, sizeof qualified, "%s.%s", macros->subsystem,
					  name) < (int)sizeof qualified)
		macro = rc_find_macro(macros, qualified);
	return macro ? macro : rc_find_macro(macros, name);
}

bool rc_add_macro(struct rc_macros *macros, const char *name, struct rc_macro **macro,
		  struct rc_error *err)
{
	if ((*macro = rc_find_macro(macros, name)))
		return true;

	bool is_own = !macros->subsystem && is_own_value(name);
	struct rc_map *names = is_own ? &macros->own_names : &macros->names;
	struct rc_macro **items = is_own ? &macros->own_items : &macros->items;
	size_t most = is_own ? RC_MAX_OWN_VALUES : RC_MAX_MACROS;

	if (names->len == most)
		return rc_fail(err, "more than %zu names are defined", most);
	*items = rc_grow(macros->arena, *items, names->len, sizeof **macro);
	*macro = &(*items)[rc_map_add(macros->arena, names, name)];
	**macro = (struct rc_macro){ name, "" };
	return true;
}

static bool fits(const struct rc_arena *arena, struct rc_error *err)
{
	return arena->bytes <= (size_t)MAX_MEMORY_MIB << 20 ||
	       rc_fail(err, "the lines, macros and items take more than %d MiB", MAX_MEMORY_MIB);
}

bool rc_spend(struct rc_macros *macros, size_t work, struct rc_error *err)
{
	/* A submit file is expanded anew for each job, and a configuration only once. */
	long most = macros->subsystem ? RC_MAX_MACRO_WORK / 15 : RC_MAX_MACRO_WORK;

	if (work > (size_t)(most - macros->work))
		return rc_fail(err, "the macros are too much work to expand (see rc-limits(7))");
	macros->work += (long)work;
	return fits(macros->arena, err);
}

static bool check_length(size_t len, struct rc_error *err)
{
	return len <= (size_t)RC_MAX_EXPANSION_KIB * 1024 ||
	       rc_fail(err, "a value expands to more than %d KiB", RC_MAX_EXPANSION_KIB);
}

static bool put(struct rc_macros *macros, const char *text, size_t len, struct rc_error *err)
{
	if (!check_length(macros->text.len + len, err))
		return false;
	rc_put_bytes(&macros->text, text, len);
	return rc_spend(macros, len + WORK_PER_REFERENCE, err);
}

/* Moves the text from start on into the arena. */
static const char *take(struct rc_macros *macros, size_t start, struct rc_arena *arena)
{
	size_t len = macros->text.len - start;

	macros->text.len = start;
	return len ? rc_copy(arena, macros->text.data + start, len) : "";
}

struct reference {
	const char *name, *fallback, *end;
	size_t name_len, fallback_len;
};

/*
 * body = name [":" default] ")".  A default with a "+" or a quote makes it no reference at all.
 * As in HTCondor, a "(" in the default reaches only to the next ")", however they nest.
 */
static bool parse_reference(const char *body, struct reference *ref)
{
	const char *p = body + strspn(body, RC_MACRO_NAME_CHARACTERS);

	*ref = (struct reference){ .name = body, .name_len = (size_t)(p - body) };
	if (*p == ':') {
		ref->fallback = ++p;
		while (*(p += strspn(p, RC_MACRO_NAME_CHARACTERS "$ ,\\:")) == '(' &&
		       strchr(p, ')'))
			p = strchr(p, ')') + 1;
		ref->fallback_len = (size_t)(p - ref->fallback);
	}
	ref->end = p + 1;
	return *p == ')';
}

/* Finds the next $NAME( or $(, passing over $$(, which is for the matchmaker.  NULL at the end. */
static const char *next_dollar(const char *text, const char **body)
{
	while ((text = strchr(text, '$'))) {
		const char *name = text + 1 + (text[1] == '$');
		const char *end = name + strspn(name, RC_LETTERS RC_DIGITS "_");

		*body = end + 1;
		if (*end == '(' && text[1] != '$')
			return text;
		text = end;
	}
	return NULL;
}

/* In the subsystem's own SUBSYSTEM.NAME, $(NAME) is a reference to itself too. */
static bool refers_to(const struct rc_macros *macros, const struct reference *ref, const char *name)
{
	const char *rest = macros->subsystem ? rc_after_any_case(name, macros->subsystem) : NULL;

	if (rest && *rest == '.' && ref->name_len < strlen(name))
		name = rest + 1;
	return ref->name_len == strlen(name) && strncasecmp(ref->name, name, ref->name_len) == 0;
}

bool rc_define_macro(struct rc_macros *macros, const char *name, const char *value,
		     struct rc_place place, struct rc_error *err)
{
	struct rc_macro *macro;
	struct reference ref;
	const char *rest = value, *body;

	if (!check_length(strlen(value), err))
		return false;
	macros->text.len = 0;
	for (const char *at = value; (at = next_dollar(at, &body)); at = body) {
		if (body != at + 2)
			continue;
		if (!parse_reference(body, &ref)) {
			if (!rc_spend(macros, (size_t)(ref.end - at), err))
				return false;
			continue;
		}
		body = ref.end; /* HTCondor does not look into the default of another macro */
		if (!refers_to(macros, &ref, name))
			continue;
		macro = rc_resolve_macro(macros, rc_copy(macros->arena, ref.name, ref.name_len));

		const char *old = macro && macro->value ? macro->value : "";
		if (!*old && ref.fallback) /* which may refer to the macro once more */
			body = rc_format(macros->arena, "%.*s%s", (int)ref.fallback_len,
					 ref.fallback, ref.end);
		if (!put(macros, rest, (size_t)(at - rest), err) ||
		    !put(macros, old, strlen(old), err) ||
		    (body != ref.end && !rc_spend(macros, strlen(body), err)))
			return false;
		rest = body;
	}
	if (!put(macros, rest, strlen(rest), err) || !rc_add_macro(macros, name, &macro, err))
		return false;
	*macro = (struct rc_macro){ macro->name, take(macros, 0, macros->arena), place,
				    .written = true, .fresh = true };
	return true;
}

static bool put_expanded(struct rc_expansion *x, const char *text, struct rc_error *err);

static bool put_unknown(struct rc_expansion *x, const char *from, const char *to,
			struct rc_error *err)
{
	x->depends |= RC_ON_UNKNOWN;
	return put(x->macros, from, (size_t)(to - from), err);
}

static bool put_value(struct rc_expansion *x, const struct rc_macro *macro, struct rc_error *err)
{
	struct rc_origins *origins = x->origins;
	size_t start = x->macros->text.len;

	if (!put_expanded(x, macro->value, err))
		return false;
	if (origins && origins->len < RC_MAX_MACROS) {
		origins->items =
			rc_grow(x->arena, origins->items, origins->len, sizeof *origins->items);
		origins->items[origins->len++] =
			(struct rc_origin){ macro, start, x->macros->text.len };
	}
	return true;
}

/* After an unpaired dollar, $(DOLLAR) has become $$(DOLLAR), which is kept. */
static bool put_dollar(struct rc_macros *macros, const struct reference *ref, struct rc_error *err)
{
	bool kept = false;

	for (size_t i = macros->text.len; i > 0 && macros->text.data[i - 1] == '$'; i--)
		kept = !kept;
	return put(macros, "$", 1, err) &&
	       (!kept || put(macros, ref->name - 1, (size_t)(ref->end - ref->name) + 1, err));
}

static bool is_left_open(const char *text)
{
	int open = 0;

	for (; *text; text++)
		open += (*text == '(') - (*text == ')');
	return open > 0;
}

/* Expands a replacement.  If it leaves a "(" open, the text from *end on has to be read with it. */
static bool put_again(struct rc_expansion *x, const char *text, const char **end,
		      struct rc_error *err)
{
	if (is_left_open(text)) {
		text = rc_format(x->arena, "%s%s", text, *end);
		*end += strlen(*end);
	}
	return rc_spend(x->macros, strlen(text), err) && put_expanded(x, text, err);
}

static bool put_reference(struct rc_expansion *x, const struct reference *ref, const char **end,
			  struct rc_error *err)
{
	const char *name = rc_copy(x->arena, ref->name, ref->name_len);
	const struct rc_macro *macro = rc_resolve_macro(x->macros, name);

	*end = ref->end;
	if (strcasecmp(name, "DOLLAR") == 0)
		return put_dollar(x->macros, ref, err);
	if (macro)
		x->depends |= macro->depends;
	if (macro && !macro->value)
		return put(x->macros, "$(", 2, err) && put_unknown(x, ref->name, ref->end, err);
	if (macro && *macro->value)
		return put_value(x, macro, err);
	return !ref->fallback ||
	       put_again(x, rc_copy(x->arena, ref->fallback, ref->fallback_len), end, err);
}

/* In $($(N)) the inner reference names the outer.  Leaves *end alone if there is none. */
static bool put_indirect(struct rc_expansion *x, const char *function, const char *body,
			 const char **end, struct rc_error *err)
{
	const char *close = body, *inside;
	struct reference ref;

	if (body[strspn(body, RC_MACRO_NAME_CHARACTERS)] != '$')
		return true;
	for (int depth = 1; *close && (depth += (*close == '(') - (*close == ')'));)
		close++;
	if (!rc_spend(x->macros, (size_t)(close - body), err))
		return false;
	if (!*close)
		return true;
	if (!rc_expand(x, rc_copy(x->arena, body, (size_t)(close + 1 - body)), &inside, err))
		return false;
	*end = close + 1;

	const char *whole = rc_format(x->arena, "$%s(%s", function, inside);
	if (parse_reference(inside, &ref) && !*ref.end)
		return put_expanded(x, whole, err);
	return put(x->macros, whole, strlen(whole), err);
}

/* Expands what begins at the dollar and sets *end, unless it turns out to be plain text. */
static bool put_macro(struct rc_expansion *x, const char *dollar, const char *body,
		      const char **end, struct rc_error *err)
{
	const char *function = rc_copy(x->arena, dollar + 1, (size_t)(body - dollar - 2));
	const char *close = body + strcspn(body, ")"), *result;
	struct reference ref;

	if (!rc_spend(x->macros, (size_t)(close - dollar), err))
		return false;
	if (!*function || strcmp(function, "ENV") == 0) {
		if (!parse_reference(body, &ref))
			return rc_spend(x->macros, (size_t)(ref.end - body), err) &&
			       put_indirect(x, function, body, end, err);
		if (!*function)
			return put_reference(x, &ref, end, err);
		close = ref.end - 1;
	}
	if (!*close || !rc_is_macro_function(function))
		return true;
	*end = close + 1;
	if (!rc_call_macro_function(x, function, rc_copy(x->arena, body, (size_t)(close - body)),
				    &result, err))
		return false;
	if (!result)
		return put_unknown(x, dollar, *end, err);
	/* The arguments end at the first ")", so that of $EVAL(2 * $(A)) completes the $(A. */
	if (strstr(result, "$(") && is_left_open(result))
		return put_again(x, result, end, err);
	return put(x->macros, result, strlen(result), err);
}

static bool put_expanded(struct rc_expansion *x, const char *text, struct rc_error *err)
{
	const char *dollar, *body;

	if (++x->depth > MAX_DEPTH)
		return rc_fail(err, "macros refer to each other in a circle, or more than %d deep",
			       MAX_DEPTH);
	while ((dollar = next_dollar(text, &body))) {
		const char *end = NULL;

		if (!put(x->macros, text, (size_t)(dollar - text), err) ||
		    !put_macro(x, dollar, body, &end, err) ||
		    (!end && !put(x->macros, dollar, (size_t)(body - dollar), err)))
			return false;
		text = end ? end : body;
	}
	x->depth--;
	return put(x->macros, text, strlen(text), err);
}

bool rc_expand(struct rc_expansion *x, const char *text, const char **result, struct rc_error *err)
{
	size_t start = x->macros->text.len;
	struct rc_origins *origins = x->origins;

	/* What a function or an indirect name expands on the side is no part of the result. */
	if (x->depth)
		x->origins = NULL;

	bool ok = fits(x->arena, err) && put_expanded(x, text, err);
	x->origins = origins;
	*result = take(x->macros, start, x->arena);
	return ok;
}
