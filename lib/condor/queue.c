/* queue [count] [variable...] [("in" | "from" [table] | "matching" [kind]) [slice] items] */
#include "condor/queue.h"

#include <glob.h>

#include "condor/fold.h"
#include "core/units.h"

#define ITEM_SEPARATORS ", \t"

enum source { IN, FROM, MATCHING };
enum match { FILES, DIRS, ANY };
enum { MAX_ITEMS = 1000000 };

struct range {
	int64_t bounds[3]; /* start, end and step, as in Python */
	bool given[3];
};

/* The choice that the next word is, moving past it; or -1. */
static int take_word(struct rc_arena *arena, const char **text, const char *choices)
{
	size_t len = strcspn(*text, RC_SPACES "(");
	int choice = (*text)[len] ? rc_choice(choices, rc_copy(arena, *text, len)) : -1;

	if (choice >= 0)
		*text = rc_skip_spaces(*text + len);
	return choice;
}

/* The variables are the names at the end of the text; what stands before them is the count. */
static bool read_head(struct rc_arena *arena, const char *head, bool has_items,
		      struct rc_queue *queue, struct rc_error *err)
{
	size_t split = strlen(head);
	struct value count;

	for (size_t at = split; has_items && at > 0; split = at) {
		size_t end = at;

		while (end > 0 && strchr(ITEM_SEPARATORS, head[end - 1]))
			end--;
		for (at = end; at > 0 && strchr(RC_LETTERS RC_DIGITS "_.", head[at - 1]);)
			at--;
		if (at == end || rc_is_digit(head[at]))
			break;
	}
	queue->variables = rc_split(arena, head + split, ITEM_SEPARATORS);
	if (has_items && !queue->variables.len)
		rc_list_add(arena, &queue->variables, "Item", 0);

	const char *text = rc_trimmed(arena, head, split);
	enum rc_outcome outcome = rc_fold(arena, *text ? text : "1", &count, err);
	if (outcome == RC_NOT_AN_EXPRESSION)
		return false;
	if (outcome == RC_NOT_KNOWN || !is_number(count) ||
	    !(as_real(count) >= 0 && as_real(count) < INT32_MAX))
		return rc_fail(err, RC_QUOTED " is not a number of jobs", text);
	queue->count = rc_to_integer(count).integer;
	return true;
}

static bool read_slice(const char **text, struct range *slice, struct rc_error *err)
{
	const char *p = *text;

	for (size_t i = 0; p && *p == (i ? ':' : '[') && i < RC_LENGTH(slice->bounds); i++) {
		bool negative = *++p == '-';

		if ((slice->given[i] = negative || rc_is_digit(*p)))
			p = rc_scan_digits(p + negative, &slice->bounds[i]);
		slice->bounds[i] *= negative ? -1 : 1;
	}
	if (p == *text)
		return true;
	if (!p || *p != ']' || (slice->given[2] && slice->bounds[2] < 1))
		return rc_fail(err, RC_QUOTED " does not begin with a slice such as [1:5]", *text);
	*text = rc_skip_spaces(p + 1);
	return true;
}

static void apply_slice(const struct range *slice, struct rc_list *items)
{
	int64_t len = (int64_t)items->len, bounds[] = { 0, len, 1 };

	for (size_t i = 0; i < RC_LENGTH(bounds); i++)
		if (slice->given[i])
			bounds[i] = rc_min(len + 1,
					   slice->bounds[i] + (slice->bounds[i] < 0 ? len : 0));
	items->len = 0;
	for (int64_t i = rc_max(0, bounds[0]); i < rc_min(len, bounds[1]); i += bounds[2])
		items->items[items->len++] = items->items[i];
}

static void add_item(struct rc_arena *arena, struct rc_queue *queue, const char *item)
{
	if (queue->items.len == MAX_ITEMS)
		queue->why_unknown = "there are more than a million items";
	else
		rc_list_add(arena, &queue->items, item, (int64_t)queue->items.len);
}

static void add_items(struct rc_arena *arena, struct rc_queue *queue, enum source source,
		      const char *line)
{
	if (source == FROM) {
		add_item(arena, queue, line);
		return;
	}
	while (!queue->why_unknown && *(line += strspn(line, ITEM_SEPARATORS))) {
		size_t len = strcspn(line, ITEM_SEPARATORS);

		add_item(arena, queue, rc_copy(arena, line, len));
		line += len;
	}
}

/* "(" items ")" on one line, or "(" and further lines up to one that begins with ")". */
static bool read_listed(struct rc_macros *macros, const char *text, struct rc_lines *lines,
			enum source source, struct rc_queue *queue, struct rc_error *err)
{
	struct rc_arena *arena = macros->arena;
	size_t len = strlen(++text);
	bool closed = len && text[len - 1] == ')';
	const char *line = rc_trimmed(arena, text, len - closed);

	if (*line)
		add_items(arena, queue, source, line);
	while (!closed && (line = rc_next_line(arena, lines)) && *line != ')') {
		if (!rc_spend(macros, 1, err))
			return false;
		if (*line != '#')
			add_items(arena, queue, source, line);
	}
	lines->place = queue->place;
	return line || rc_fail(err, "no \")\" ends the list of items%s",
			       strchr(text, ')') ? " (nothing may follow it on its line)" : "");
}

static void read_item_file(struct rc_run *run, const char *path, struct rc_queue *queue)
{
	struct rc_lines lines = { 0 };
	struct rc_error err;

	if (strcmp(path, "-") == 0)
		queue->why_unknown = "they come from stdin";
	else if (*path && path[strlen(path) - 1] == '|')
		queue->why_unknown = "they come from a command, which is not run";
	else if (!rc_read_named_file(run, &run->arena, path, &lines.rest, &err))
		queue->why_unknown = rc_format(&run->arena, "%s", err.text);
	for (const char *line; !queue->why_unknown && (line = rc_next_line(&run->arena, &lines));)
		add_item(&run->arena, queue, line);
}

static void match_files(struct rc_arena *arena, enum match kind, struct rc_queue *queue)
{
	struct rc_list patterns = queue->items;
	struct rc_map seen = { .exact = true }; /* a file that two patterns match is one item */

	queue->items = (struct rc_list){ 0 };
	for (size_t i = 0; i < patterns.len && !queue->why_unknown; i++) {
		glob_t found;
		int failure = glob(patterns.items[i].text, GLOB_MARK, NULL, &found);

		if (failure == GLOB_NOSPACE)
			longjmp(rc_no_memory, 1);
		if (failure)
			continue;
		for (size_t p = 0; p < found.gl_pathc; p++) {
			size_t len = strlen(found.gl_pathv[p]);
			bool is_folder = found.gl_pathv[p][len - 1] == '/';

			if (kind != ANY && is_folder != (kind == DIRS))
				continue;

			const char *name = rc_copy(arena, found.gl_pathv[p], len - is_folder);
			if (rc_map_add(arena, &seen, name) == queue->items.len)
				add_item(arena, queue, name);
		}
		globfree(&found);
	}
}

/* How the lines of a table divide.  Without a separator they divide as plain items do. */
struct table {
	int64_t header; /* the row that names the variables, or -1 */
	int64_t skip;
	char separator;
};

static bool set_table_option(const char *name, const char *value, struct table *table)
{
	const char *end = "";

	if (rc_choice("standard|csv", name) >= 0)
		*table = (struct table){ -1, 0, rc_choice("csv", name) == 0 ? ',' : '\0' };
	else if (rc_choice("header", name) == 0 && rc_choice("none", value) == 0)
		table->header = -1;
	else if (rc_choice("header|skip", name) >= 0)
		end = rc_scan_digits(value,
				     rc_choice("skip", name) ? &table->header : &table->skip);
	else if (rc_choice("sep", name) == 0)
		table->separator = *value;
	else
		return rc_choice("trim|comma_sep", name) >= 0 && rc_choice("true", value) == 0;
	return end && !*end;
}

/* table = "table" ["(" option ("," option)* ")"].  After a space, "(" begins the items. */
static bool read_table(struct rc_arena *arena, const char **text, struct table *table,
		       struct rc_error *err)
{
	const char *open = rc_after_any_case(*text, "table("),
		   *close = open ? strchr(open, ')') : NULL;

	if (close || take_word(arena, text, "table") == 0)
		*table = (struct table){ .separator = ',' };
	if (!close)
		return true;

	struct rc_list options = rc_split(arena, rc_copy(arena, open, (size_t)(close - open)), ",");
	for (size_t i = 0; i < options.len; i++) {
		const char *option = options.items[i].text, *equals = strchrnul(option, '=');
		const char *value = equals + (*equals == '=');

		if (!set_table_option(rc_trimmed(arena, option, (size_t)(equals - option)),
				      rc_trimmed(arena, value, strlen(value)), table))
			return rc_fail(err, "cannot follow the table's option " RC_QUOTED, option);
	}
	*text = rc_skip_spaces(close + 1);
	return true;
}

static bool take_header(struct rc_arena *arena, const struct table *table, struct rc_queue *queue,
			struct rc_error *err)
{
	const char separator[] = { table->separator, '\0' };
	struct rc_list *items = &queue->items;
	size_t header = (size_t)table->header, kept = 0;
	size_t skipped = header ? (size_t)rc_plus(table->header - 1, table->skip) : 0;

	if (header >= items->len)
		return rc_fail(err, "the table has no row of headings");
	queue->variables = rc_split(arena, items->items[header].text,
				    *separator ? separator : ITEM_SEPARATORS);
	for (struct rc_item *name = queue->variables.items;
	     name < queue->variables.items + queue->variables.len; name++) {
		name->text = rc_trimmed(arena, name->text, strlen(name->text));
		if (name->text[strspn(name->text, RC_MACRO_NAME_CHARACTERS)])
			return rc_fail(err, RC_QUOTED " cannot be a column's name", name->text);
	}
	for (size_t i = 0; i < items->len; i++)
		if (i != header && i - (i > header) >= skipped) {
			items->items[kept] =
				(struct rc_item){ items->items[i].text, (int64_t)kept };
			kept++;
		}
	items->len = kept;
	return true;
}

/* Gives the items the unit separator in place of the table's.  The last column takes the rest. */
static void divide_rows(struct rc_arena *arena, char separator, struct rc_queue *queue)
{
	for (size_t i = 0; i < queue->items.len; i++) {
		char *row = rc_format(arena, "%s\x1F", queue->items.items[i].text), *at = row;

		for (size_t n = 1; n < queue->variables.len && (at = strchr(at, separator)); n++)
			*at++ = '\x1F';
		queue->items.items[i].text = row;
	}
}

/* Without the row of headings, nobody can tell which macros are the table's. */
static bool apply_table(struct rc_arena *arena, const struct table *table, struct rc_queue *queue,
			struct rc_error *err)
{
	if (table->header >= 0 && queue->why_unknown && !queue->items.len)
		return rc_fail(err, "the table's headings are unknown: %s", queue->why_unknown);
	if (table->header >= 0 && !take_header(arena, table, queue, err))
		return false;
	if (table->separator)
		divide_rows(arena, table->separator, queue);
	return true;
}

static bool read_items(struct rc_macro_reader *reader, const char *text, struct rc_lines *lines,
		       enum source source, struct rc_queue *queue, struct rc_error *err)
{
	struct rc_arena *arena = &reader->run->arena;
	struct range slice = { 0 };
	struct table table = { .header = -1 };
	int kind = source == MATCHING ? take_word(arena, &text, "files|dirs|any") : -1;

	if ((source == FROM && !read_table(arena, &text, &table, err)) ||
	    !read_slice(&text, &slice, err))
		return false;
	if (*text == '(') {
		if (!read_listed(reader->macros, text, lines, source, queue, err))
			return false;
	} else if (source == FROM) {
		read_item_file(reader->run, rc_trimmed(arena, text, strlen(text)), queue);
	} else {
		add_items(arena, queue, source, text);
	}
	if (source == MATCHING)
		match_files(arena, kind < 0 ? ANY : (enum match)kind, queue);
	if (!apply_table(arena, &table, queue, err))
		return false;
	apply_slice(&slice, &queue->items);
	return true;
}

bool rc_read_queue(struct rc_macro_reader *reader, const char *text, struct rc_lines *lines,
		   struct rc_queue *queue, struct rc_error *err)
{
	struct rc_arena *arena = &reader->run->arena;
	struct rc_expansion x = { reader->macros, arena };
	const char *word, *rest;
	int source = -1;

	*queue = (struct rc_queue){ .place = lines->place };
	if (!rc_expand(&x, text, &text, err))
		return false;
	/* The space lets "from" count as a word even if its file's name has expanded to nothing. */
	text = rc_format(arena, "%s ", rc_trimmed(arena, text, strlen(text)));
	for (word = rest = text;
	     *word && (source = take_word(arena, &rest, "in|from|matching")) < 0;)
		word = rest = rc_skip_spaces(word + 1 + strcspn(word + 1, RC_SPACES));

	const char *head = rc_trimmed(arena, text, (size_t)(word - text));
	if (x.depends & RC_ON_UNKNOWN && strchr(head, '$'))
		return rc_fail_in(err, "queue",
				  "only condor_submit can work out " RC_QUOTED
				  ", so the jobs cannot be counted (write the number out)",
				  head);
	if (!read_head(arena, head, source >= 0, queue, err))
		return rc_blame(err, "queue");
	if (source < 0) {
		rc_list_add(arena, &queue->items, "", 0);
		return true;
	}
	if (x.depends & RC_ON_UNKNOWN)
		queue->why_unknown = "only condor_submit knows a macro in the statement";
	return read_items(reader, rc_trimmed(arena, rest, strlen(rest)), lines, (enum source)source,
			  queue, err) ||
	       rc_blame(err, "queue");
}

/* The last variable takes the rest of the item.  A unit separator (0x1F) overrides all others. */
bool rc_set_item(struct rc_macros *macros, struct rc_arena *arena, const struct rc_queue *queue,
		 const char *item, struct rc_error *err)
{
	const char *separators = item && strchr(item, '\x1F') ? "\x1F" : ITEM_SEPARATORS;

	for (size_t i = 0; i < queue->variables.len; i++) {
		struct rc_macro *macro;

		if (!rc_add_macro(macros, queue->variables.items[i].text, &macro, err))
			return false;
		*macro = (struct rc_macro){ macro->name, NULL, queue->place, RC_ON_ITEM };
		if (!item)
			continue;

		size_t len = strcspn(item, i + 1 < queue->variables.len ? separators : "\x1F");
		macro->value = rc_trimmed(arena, item, len);
		item = rc_skip_spaces(item + len + (item[len] != '\0'));
	}
	return true;
}
