/*
 * sbatch's command line, and the options that are changed in it.  All else stays as it was typed.
 */
#include "core/text.h"
#include "schedulers.h"
#include "wrappers/sbatch/sbatch.h"

struct splitter {
	struct wrapper *w;
	bool has_wrap;
};

/* Whether a plug-in's option takes a value takes a look at the files, so rc-parse decides that. */
static bool is_the_script(const char *word, void *data)
{
	const struct splitter *splitter = data;
	struct wrapper *w = splitter->w;
	struct operand file;

	return locate(w, "sbatch-args", w->args, &file) && *file.path &&
	       strcmp(file.path, "-") != 0 && word == w->args.items[file.words - 1].text;
}

static bool take_group(struct splitter *splitter, struct rc_sbatch_cursor *cursor,
		       struct line *line)
{
	struct wrapper *w = splitter->w;
	size_t first = cursor->next, end = first;
	struct rc_sbatch_arg arg;
	struct rc_error ignored;

	for (; rc_sbatch_more(cursor); end = cursor->next) {
		if (!rc_sbatch_next(cursor, &arg, &ignored))
			return false;
		if (arg.option && strcmp(arg.option->name, "wrap") == 0)
			splitter->has_wrap = true;
		else if (arg.option && arg.option->traits & RC_NOT_IN_SCRIPT)
			line->asks_for_help = true;
	}
	line->groups = rc_grow(w->arena, line->groups, line->count, sizeof *line->groups);
	line->groups[line->count] = (struct rc_list){ 0 };
	for (size_t i = first; i < end; i++)
		add(w, &line->groups[line->count], w->args.items[i].text);
	line->count++;
	line->rest = end < w->args.len ? (struct rc_list){ w->args.items + end, w->args.len - end }
				       : (struct rc_list){ 0 };
	return true;
}

bool split_line(struct wrapper *w, struct line *line)
{
	struct splitter splitter = { w };
	struct rc_sbatch_cursor cursor = { w->args, .is_operand = is_the_script,
					   .data = &splitter };

	*line = (struct line){ 0 };
	do {
		if (!take_group(&splitter, &cursor, line))
			return false;
		line->script = cursor.next < w->args.len ? w->args.items[cursor.next++].text : NULL;
	} while (line->script && strcmp(line->script, ":") == 0);
	if (!line->script)
		line->script = splitter.has_wrap ? "" : "-";
	else if (strcmp(line->script, "-") == 0)
		line->script = "./-";
	return true;
}

const char *request_with(struct wrapper *w, const struct line *line, struct rc_list args)
{
	struct rc_list words = { 0 };

	add_all(w, &words, args);
	if (strcmp(line->script, "-") == 0)
		add(w, &words, "/dev/stdin");
	return requests_of(w, "sbatch-args", words);
}

/* What a wrapper needs of one component. */
struct part {
	const char *exclude;
	bool use_min_nodes;
	struct rc_list extra;
};

struct parts {
	struct wrapper *w;
	struct part *items;
	size_t len;
};

static bool take_parts(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct parts *parts = data;
	struct rc_arena *arena = parts->w->arena;
	struct rc_request request = { 0 };

	if (!rc_request_read(&(struct rc_reading){ arena, rc_schedulers }, json, &request, err))
		return false;

	const struct rc_request *from = rc_parts(&request, &parts->len);
	parts->items = rc_alloc(arena, parts->len, sizeof *parts->items);
	for (struct part *to = parts->items; to < parts->items + parts->len; to++, from++) {
		struct rc_list extra = rc_extra(from, RC_SBATCH);

		to->exclude = rc_format(arena, "%s",
					rc_has(from, RC_EXCLUDE) ? rc_text(from, RC_EXCLUDE) : "");
		to->use_min_nodes = rc_has(from, RC_USE_MIN_NODES);
		for (size_t i = 0; i < extra.len; i++)
			add(parts->w, &to->extra, rc_format(arena, "%s", extra.items[i].text));
	}
	return true;
}

static struct parts parts_of(struct wrapper *w, const char *request)
{
	struct parts parts = { w };

	each_record(w, request, take_parts, &parts);
	return parts;
}

const char *extra_option(struct wrapper *w, const char *request, const char *name)
{
	struct parts parts = strstr(request, name) ? parts_of(w, request) : (struct parts){ 0 };

	for (size_t p = 0; p < parts.len; p++) {
		for (size_t i = 0; i < parts.items[p].extra.len; i++) {
			const char *rest = rc_after(parts.items[p].extra.items[i].text, name);

			if (rest && (!*rest || *rest == '='))
				return rest;
		}
	}
	return NULL;
}

const char *comment_for(struct wrapper *w, const char *request, const char *reason)
{
	const char *own = extra_option(w, request, "--comment");

	return own && *own && own[1] ? rc_format(w->arena, "%s; %s", own + 1, hold_note(w, reason))
				     : hold_note(w, reason);
}

/* The last group serves all further components of the script. */
static struct rc_list group_of(const struct line *line, size_t component)
{
	return line->groups[component < line->count ? component : line->count - 1];
}

static struct rc_list line_with(struct wrapper *w, const struct line *line,
				const struct rc_list *additions, size_t count)
{
	struct rc_list words = { 0 };

	for (size_t i = 0; i < count || i < line->count; i++) {
		if (i)
			add(w, &words, ":");
		add_all(w, &words, group_of(line, i));
		if (i < count)
			add_all(w, &words, additions[i]);
	}
	add_all(w, &words, line->rest);
	return words;
}

struct rc_list held_line(struct wrapper *w, const struct line *line, const char *comment)
{
	struct rc_list options = { 0 };

	add(w, &options, "--hold");
	add(w, &options, rc_format(w->arena, "--comment=%s", comment));
	return line_with(w, line, &options, 1);
}

/* An option that shares its word with another, as in -Hn4, does not count. */
static bool is_among(struct wrapper *w, const struct rc_sbatch_arg *arg, struct rc_list options)
{
	if (!arg->option || (arg->word[1] != '-' && arg->word[1] != arg->option->letter))
		return false;
	for (size_t i = 0; i < options.len; i++) {
		const char *name = options.items[i].text + strlen("--");

		if (strcmp(rc_copy(w->arena, name, strcspn(name, "=")), arg->option->name) == 0)
			return true;
	}
	return false;
}

static struct rc_list group_without(struct wrapper *w, struct rc_list group, struct rc_list lost)
{
	struct rc_sbatch_cursor cursor = { group };
	struct rc_list kept = { 0 };
	struct rc_sbatch_arg arg;
	struct rc_error ignored;

	for (size_t first = 0; rc_sbatch_more(&cursor) && rc_sbatch_next(&cursor, &arg, &ignored);
	     first = cursor.next)
		if (cursor.letters || !is_among(w, &arg, lost))
			add_all(w, &kept,
				(struct rc_list){ group.items + first, cursor.next - first });
	return kept;
}

struct rc_list changed_line(struct wrapper *w, const struct line *line, struct change change)
{
	struct line pruned = { rc_alloc(w->arena, change.count, sizeof *line->groups), change.count,
			       line->rest };
	struct rc_list *gained = rc_alloc(w->arena, change.count, sizeof *gained);

	for (size_t i = 0; i < change.count; i++) {
		pruned.groups[i] = group_without(w, group_of(line, i), change.parts[i].lost);
		gained[i] = change.parts[i].gained;
	}
	return line_with(w, &pruned, gained, change.count);
}

/* A component inherits the exclusions of the one before, so every one is told its own. */
struct rc_list repaired_line(struct wrapper *w, const struct line *line, const char *request,
			     const char *repaired, struct rc_list *edits)
{
	struct parts before = parts_of(w, request), after = parts_of(w, repaired);
	struct rc_list *options = rc_alloc(w->arena, after.len, sizeof *options);

	for (size_t i = 0; i < after.len && i < before.len; i++) {
		const struct part *old = &before.items[i], *new = &after.items[i];
		const char *who = after.len > 1 ? rc_format(w->arena, "component %zu", i) : "it";

		add(w, &options[i], rc_format(w->arena, "--exclude=%s", new->exclude));
		if (strcmp(old->exclude, new->exclude) != 0)
			add(w, edits, rc_format(w->arena, "%s now excludes %s", who, new->exclude));
		if (new->use_min_nodes && !old->use_min_nodes) {
			add(w, &options[i], "--use-min-nodes");
			add(w, edits, rc_format(w->arena, "%s now takes its fewest nodes", who));
		}
	}
	return line_with(w, line, options, after.len);
}
