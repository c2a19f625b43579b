#include "condor/macro_file.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"

enum { MAX_IF_DEPTH = 60, MAX_INCLUDE_DEPTH = 20, MAX_INCLUDES = 1000, MAX_PASTED = 10 };

const char *rc_next_line(struct rc_arena *arena, struct rc_lines *lines)
{
	struct rc_buf joined = { 0 };
	bool more = true;

	if (!*lines->rest)
		return NULL;
	lines->place.line = lines->next_line;
	lines->pasted = (struct rc_list){ 0 };
	for (bool first = true; more && *lines->rest; first = false) {
		const char *start = lines->rest, *end = start + strcspn(start, "\n");

		lines->rest = end + (*end == '\n');
		while (start < end && rc_is_space(*start))
			start++;
		while (end > start && rc_is_space(end[-1]))
			end--;
		more = end > start && end[-1] == '\\' && !(first && *start == '#');
		/* Of a comment inside a continuation, HTCondor keeps the last character. */
		if (!first && *start == '#') {
			start = end - 1;
			lines->broken_at = more ? lines->broken_at : lines->next_line;
		}
		if (*start != '#' && lines->pasted.len < MAX_PASTED &&
		    memmem(start, (size_t)(end - start), RC_NO_BREAK_SPACE, 2))
			rc_list_add(arena, &lines->pasted, NULL, lines->next_line);
		rc_put_bytes(&joined, start, (size_t)(end - start) - more);
		lines->next_line++;
	}
	return rc_buf_keep(arena, &joined);
}

const char *rc_after_keyword(const char *line, const char *keyword)
{
	const char *rest = rc_after_any_case(line, keyword);

	return rest && (!*rest || rc_is_space(*rest)) ? rc_skip_spaces(rest) : NULL;
}

static bool expand_now(struct rc_macro_reader *reader, const char *text, const char **result,
		       struct rc_error *err)
{
	struct rc_expansion x = { reader->macros, reader->macros->arena };

	return rc_expand(&x, text, result, err) &&
	       (!(x.depends & RC_ON_UNKNOWN) ||
		rc_fail(err, "only %s can work out " RC_QUOTED " (write the value out)",
			reader->is_configuration ? "HTCondor" : "condor_submit", *result));
}

enum { VERSION_PARTS = 3 };

/* Compares ours with as many parts as the text has.  Returns their number. */
static int order_versions(const int64_t *ours, const char *text, int *order)
{
	int parts = 0;

	*order = 0;
	for (int64_t part; parts < VERSION_PARTS && (text = rc_scan_digits(text, &part));
	     text += *text == '.') {
		*order = *order ? *order : (ours[parts] > part) - (ours[parts] < part);
		parts++;
	}
	return parts;
}

/* HTCondor names its library after its version, so nothing has to be run to learn it. */
static bool find_installed(struct rc_arena *arena, int64_t *version)
{
	const char *search = getenv("PATH"), *name = NULL;
	struct rc_list folders = rc_split(arena, search ? search : "", ":");
	glob_t found;

	for (size_t i = 0; !name && i < folders.len; i++) {
		if (glob(rc_format(arena, "%s/../lib*/libcondor_utils_*.so", folders.items[i].text),
			 0, NULL, &found) != 0)
			continue;
		name = strrchr(found.gl_pathv[0], '/') + strlen("/libcondor_utils");
		for (int part = 0; name && part < VERSION_PARTS; part++)
			name = *name == '_' ? rc_scan_digits(name + 1, &version[part]) : NULL;
		globfree(&found);
	}
	return name;
}

static bool holds(const char *sign, int order)
{
	return (strchr(sign, order < 0 ? '<' : order > 0 ? '>' : '=') != NULL) != (*sign == '!');
}

/* version = ("<" | "<=" | "==" | "!=" | ">=" | ">") major "." minor ["." patch] */
static bool compare_version(struct rc_macro_reader *reader, const char *text, bool *truth,
			    struct rc_error *err)
{
	/* The releases whose rules we follow. */
	static const int64_t oldest[] = { 23, 9, 6 }, newest[] = { 25, 14, 1 },
			     for_configuration[] = { 25, 7, 2 };
	size_t len = strspn(text, "!<=>");
	const char *sign = rc_copy(reader->macros->arena, text, len);
	const char *theirs = rc_skip_spaces(text + len);
	const int64_t *ours = for_configuration;
	int order, older_order;

	if (!reader->is_configuration && !reader->sought_version) {
		reader->sought_version = true;
		if (!find_installed(reader->macros->arena, reader->version))
			reader->version[0] = 0;
	}
	if (!reader->is_configuration)
		ours = reader->version[0] ? reader->version : newest;
	theirs += *theirs == 'v' || *theirs == 'V';
	if (order_versions(ours, theirs, &order) < 2 ||
	    rc_choice("<|<=|=|==|>=|>", sign + (*sign == '!')) < 0)
		return rc_fail(err, RC_QUOTED " is not a comparison with a version", text);
	order_versions(oldest, theirs, &older_order);
	*truth = holds(sign, order);
	reader->guessed_version |= ours == newest && *truth != holds(sign, older_order);
	return true;
}

static bool is_plain_number(const char *text)
{
	const char *end = rc_scan_decimal(text + (*text == '-'), &(struct rc_decimal){ 0 });

	return end && !*end;
}

/* A literal counts as defined, and so does any template, as we have no list of them. */
static bool test_defined(struct rc_macros *macros, const char *name, bool *truth,
			 struct rc_error *err)
{
	const struct rc_macro *macro = rc_resolve_macro(macros, name);
	bool is_template = rc_after_keyword(name, "use");

	*truth = macro ? !macro->value || *macro->value
		       : is_template || is_plain_number(name) ||
				 rc_choice("true|false|yes|no", name) >= 0;
	return is_template || !name[strspn(name, RC_MACRO_NAME_CHARACTERS)] ||
	       rc_fail(err, "defined takes one name, not " RC_QUOTED, name);
}

/* condition = ["!"] (boolean | number | "defined" name | "version" version) */
static bool test(struct rc_macro_reader *reader, const char *text, bool *truth,
		 struct rc_error *err)
{
	const char *rest;

	if (!text[*text == '!'])
		return rc_fail(err, "the condition is missing");
	if (!expand_now(reader, text, &text, err))
		return false;
	text = rc_trimmed(reader->macros->arena, text, strlen(text));

	bool negated = *text == '!';
	text = rc_skip_spaces(text + negated);
	if (rc_choice("|false|no|f|true|yes|t", text) >= 0) {
		*truth = rc_choice("true|yes|t", text) >= 0;
	} else if ((rest = rc_after_keyword(text, "defined"))) {
		if (!test_defined(reader->macros, rest, truth, err))
			return false;
	} else if ((rest = rc_after_any_case(text, "version")) && strpbrk(rest, RC_SPACES)) {
		if (!compare_version(reader, rc_skip_spaces(rest), truth, err))
			return false;
	} else if (is_plain_number(text)) {
		*truth = strtod(text, NULL) != 0;
	} else {
		return rc_fail(err,
			       RC_QUOTED " is not a condition: if takes a boolean, a number, "
					 "defined NAME or version",
			       text);
	}
	*truth ^= negated;
	return true;
}

struct branches {
	struct branch {
		bool on;    /* its lines count */
		bool taken; /* no later branch may */
		bool in_else;
	} open[MAX_IF_DEPTH + 1];
	int depth;
};

static bool begin_branch(struct rc_macro_reader *reader, struct branch *branch,
			 const char *condition, struct rc_error *err)
{
	branch->in_else = !condition;
	branch->on = !branch->taken;
	if (branch->on && condition && !test(reader, condition, &branch->on, err))
		return false;
	branch->taken |= branch->on;
	return true;
}

/* Follows if, elif, else and endif.  *done says whether the line was one of them. */
static bool follow_branches(struct rc_macro_reader *reader, struct branches *branches,
			    const char *line, bool *done, struct rc_error *err)
{
	struct branch *branch = &branches->open[branches->depth];
	const char *condition = rc_after_keyword(line, "if");

	*done = true;
	if (condition) {
		if (++branches->depth > MAX_IF_DEPTH)
			return rc_fail(err, "if is nested more than %d deep", MAX_IF_DEPTH);
		branch[1].taken = !branch->on;
		return begin_branch(reader, &branch[1], condition, err);
	}
	if (rc_after_keyword(line, "endif"))
		return branches->depth-- > 0 || rc_fail(err, "endif without if");
	condition = rc_after_keyword(line, "elif");
	if (!(*done = condition || rc_after_keyword(line, "else")))
		return true;
	if (branches->depth == 0 || branch->in_else)
		return rc_fail(err, "%.4s without if", line);
	return begin_branch(reader, branch, condition, err);
}

/* NAME @=TAG, then lines up to @TAG. */
static bool define_block(struct rc_macro_reader *reader, const char *name, const char *tag,
			 struct rc_lines *lines, struct rc_error *err)
{
	struct rc_arena *arena = reader->macros->arena;
	struct rc_place place = lines->place;
	struct rc_buf value = { 0 };
	const char *line;
	bool ok = true;

	while (ok && (line = rc_next_line(arena, lines)) &&
	       (*line != '@' || strcmp(line + 1, tag) != 0)) {
		if (*line && *line != '#')
			rc_put_format(&value, "%s%s", value.len ? "\n" : "", line);
		ok = rc_spend(reader->macros, 1, err);
	}
	lines->place = place;

	const char *text = rc_buf_keep(arena, &value);
	return ok && (line ? rc_define_macro(reader->macros, name, text, place, err)
			   : rc_fail(err, "no @%.40s ends this value", tag));
}

/* include ["ifexist"] ":" file */
static bool include(struct rc_macro_reader *reader, const char *options, const char *path,
		    struct rc_error *err)
{
	bool optional = rc_choice("ifexist|ifexists", options) >= 0;
	const char *text;

	if (!expand_now(reader, path, &path, err))
		return false;
	if ((*options && !optional) || (*path && path[strlen(path) - 1] == '|'))
		return rc_fail(err, "cannot tell what this includes without running a command");
	if (optional && access(path, F_OK) != 0)
		return true;
	if (++reader->files > MAX_INCLUDES || reader->depth == MAX_INCLUDE_DEPTH)
		return rc_fail(err, "more than %d files are included, or more than %d deep",
			       MAX_INCLUDES, MAX_INCLUDE_DEPTH);
	reader->depth++;

	bool ok = rc_read_named_file(reader->run, reader->macros->arena, path, &text, err) &&
		  rc_spend(reader->macros, strlen(text), err) &&
		  rc_read_macro_text(reader, text, (struct rc_place){ path, 1 }, err);
	reader->depth--;
	return ok;
}

bool rc_read_definition(struct rc_macro_reader *reader, const char *name, const char *value,
			struct rc_place place, struct rc_error *err)
{
	struct rc_arena *arena = reader->macros->arena;

	if (!expand_now(reader, name, &name, err))
		return false;

	/* In a submit file "+Name" sets an attribute of the job, and "-Name" removes one. */
	bool is_attribute = !reader->is_configuration && (*name == '+' || *name == '-');
	const char *bare = name + is_attribute;
	if (!*bare || bare[strspn(bare, RC_MACRO_NAME_CHARACTERS)])
		return rc_fail(err, RC_QUOTED " cannot be a name", name);
	value = *name == '-' ? "" : rc_skip_spaces(value);
	return rc_define_macro(
		reader->macros, is_attribute ? rc_format(arena, "MY.%s", bare) : name,
		reader->is_configuration ? value : rc_trimmed(arena, value, strlen(value)), place,
		err);
}

/* line = name "=" value | name "@=" tag | keyword [options] ":" text | statement */
static bool read_line(struct rc_macro_reader *reader, const char *line, struct rc_lines *lines,
		      struct rc_error *err)
{
	struct rc_arena *arena = reader->macros->arena;
	size_t len = strcspn(line, RC_SPACES "=:");
	const char *name = rc_copy(arena, line, len), *rest = rc_skip_spaces(line + len);

	if (*rest == '=' && (reader->is_configuration || rc_choice("queue", name) < 0))
		return rc_read_definition(reader, name, rest + 1, lines->place, err);
	if (rc_after(rest, "@="))
		return define_block(reader, name, rc_skip_spaces(rest + 2), lines, err);

	const char *colon = strchr(rest, ':');
	if (!colon)
		return reader->statement(reader->data, line, lines, err);
	if (rc_choice("include|@include", name) >= 0)
		return include(reader, rc_trimmed(arena, rest, (size_t)(colon - rest)),
			       rc_skip_spaces(colon + 1), err);
	if (rc_choice("error", name) == 0)
		return rc_fail(err, "HTCondor stops with an error at " RC_QUOTED, line);
	if (rc_choice("use", name) == 0 && !reader->is_configuration)
		return rc_fail(err, RC_QUOTED " names a template that only the site knows", line);
	return rc_choice("warning", name) == 0 || reader->statement(reader->data, line, lines, err);
}

static void warn_of_traps(struct rc_run *run, const struct rc_lines *lines)
{
	const char *file = lines->place.file;

	if (lines->broken_at >= lines->place.line && lines->broken_at)
		rc_warn(run, (struct rc_place){ file, lines->broken_at }, NULL,
			"this comment ends the continued line, and leaves its last character in it "
			"(end it with \\)");
	for (size_t i = 0; i < lines->pasted.len; i++)
		rc_warn(run, (struct rc_place){ file, (long)lines->pasted.items[i].number }, NULL,
			"this line holds a no-break space, which is no space to HTCondor (retype it)");
}

bool rc_read_macro_text(struct rc_macro_reader *reader, const char *text, struct rc_place start,
			struct rc_error *err)
{
	struct rc_lines lines = { text, start, start.line };
	struct branches branches = { .open[0].on = true };
	const char *line;
	bool done;

	while ((line = rc_next_line(reader->macros->arena, &lines))) {
		if (!rc_spend(reader->macros, 1, err))
			return rc_at(err, lines.place);
		if (!*line || *line == '#')
			continue;
		warn_of_traps(reader->run, &lines);
		if (!follow_branches(reader, &branches, line, &done, err) ||
		    (!done && branches.open[branches.depth].on &&
		     !read_line(reader, line, &lines, err)))
			return err->place.file ? false : rc_at(err, lines.place);
	}
	return branches.depth == 0 || rc_fail_at(err, lines.place, "an if has no endif");
}
