/* Finds the tasks of a WDL document, and in each its declarations and attributes. */
#include "core/units.h"
#include "rc-parse/wdl/wdl.h"
#include "rc-parse/workflow/workflow.h"

struct document {
	struct cursor c;
	struct rc_input *in;
	const char *counted; /* how far the lines have been */
	long line;
	struct rc_arena arena; /* outlasts the tasks */
	struct rc_map passed;
	size_t tasks;
	bool calls_imports;
};

/* The drafts before 1.0 have no version.  Nextflow too has workflows, but unnamed ones. */
bool is_wdl_source(const char *text)
{
	struct rc_arena arena = { 0 };
	struct cursor c = { &(struct scope){ WDL, &arena }, text };
	bool found;

	if (take(&c, "version"))
		found = rc_is_digit(peek(&c)) || take(&c, "development") || take(&c, "draft");
	else if (take(&c, "import"))
		found = is_at_string(&c) && strstr(text, ".wdl");
	else
		found = (take(&c, "task") || (take(&c, "workflow") && strstr(text, "call "))) &&
			take_name(&c) && take(&c, "{");
	rc_arena_free(&arena);
	return found;
}

static long current_line(struct document *d)
{
	if (peek(&d->c)) {
		d->line += rc_count_lines(d->counted, (size_t)(d->c.at - d->counted));
		d->counted = d->c.at;
	}
	return d->line;
}

static const char *expect_name(struct cursor *c)
{
	const char *name = take_name(c);

	if (!name)
		fail(c, "expected a name");
	return name ? name : "";
}

static bool block_goes_on(struct cursor *c)
{
	if (peek(c) && peek(c) != '}')
		return true;
	expect(c, "}");
	return false;
}

/* From after a "{" to after its "}".  The strings of metadata have no placeholders. */
static void skip_block(struct cursor *c, bool is_metadata)
{
	for (size_t depth = 1; depth && !c->fault;)
		if (!block_goes_on(c))
			depth--;
		else if (is_metadata && (take(c, "\"") || take(c, "'")))
			read_text(c, c->at[-1] == '"' ? "\"" : "'", "");
		else if (is_at_string(c))
			read_string(c);
		else
			depth += *c->at++ == '{';
}

/* Takes a keyword only with its "{", as most are no reserved words. */
static bool take_section(struct cursor *c, const char *keyword)
{
	struct cursor ahead = *c;

	if (!take(&ahead, keyword) || !take(&ahead, "{"))
		return false;
	*c = ahead;
	return true;
}

static bool skip_metadata(struct cursor *c)
{
	if (!take_section(c, "meta") && !take_section(c, "parameter_meta"))
		return false;
	skip_block(c, true);
	return true;
}

static struct binding *add_binding(struct document *d, struct bindings *all)
{
	all->items = rc_grow(d->c.scope->arena, all->items, all->len, sizeof *all->items);
	all->items[all->len] = (struct binding){ .line = current_line(d), .type = "" };
	return &all->items[all->len++];
}

static void skip_expression(struct cursor *c, struct binding *b)
{
	b->expression = c->at;
	read_formula(c);
}

/* type = name ["[" type ("," type)* "]"] ["+"] ["?"] */
static void read_type(struct cursor *c, struct binding *b)
{
	const char *name = b->type = expect_name(c);

	for (size_t depth = 0; name; name = depth ? expect_name(c) : NULL) {
		b->holds_files |= strcmp(name, "File") == 0 || strcmp(name, "Directory") == 0;
		if (take(c, "[")) {
			depth++;
			continue;
		}
		do {
			take(c, "+");
			b->is_optional = take(c, "?");
		} while (depth && take(c, "]") && depth--);
		if (depth)
			expect(c, ",");
		if (c->fault)
			return;
	}
}

/* declaration = ["env"] type name ["=" expression] */
static void read_declaration(struct document *d, struct task *task)
{
	struct binding *b = add_binding(d, &task->declarations);

	take(&d->c, "env");
	read_type(&d->c, b);
	b->name = expect_name(&d->c);
	if (take(&d->c, "="))
		skip_expression(&d->c, b);
}

/* attributes = (name ":" expression [","])* "}" */
static void read_attributes(struct document *d, struct bindings *attributes)
{
	while (block_goes_on(&d->c)) {
		struct binding *b = add_binding(d, attributes);

		b->name = expect_name(&d->c);
		expect(&d->c, ":");
		skip_expression(&d->c, b);
		take(&d->c, ",");
	}
}

static void read_hints(struct document *d, struct task *task)
{
	struct bindings hints = { 0 };

	read_attributes(d, &hints);
	for (size_t i = 0; i < hints.len; i++)
		task->hints_at_devices |= rc_choice(WDL_DEVICE_HINTS, hints.items[i].name) >= 0;
}

static void read_command(struct cursor *c)
{
	if (take(c, "<<<")) {
		read_text(c, ">>>", "~");
	} else {
		expect(c, "{");
		read_text(c, "}", "~$");
	}
}

/* task = name "{" (section | declaration)* "}" */
static void read_task(struct document *d, struct task *task)
{
	struct cursor *c = &d->c;

	*task = (struct task){ .place = { d->in->place.file, current_line(d) },
			       .passed = &d->passed };
	task->name = expect_name(c);
	expect(c, "{");
	while (block_goes_on(c))
		if (take_section(c, "input"))
			while (block_goes_on(c))
				read_declaration(d, task);
		else if (take_section(c, "runtime") || take_section(c, "requirements"))
			read_attributes(d, &task->attributes);
		else if (take_section(c, "hints"))
			read_hints(d, task);
		else if (take_section(c, "output"))
			skip_block(c, false);
		else if (take(c, "command"))
			read_command(c);
		else if (!skip_metadata(c))
			read_declaration(d, task);
}

/* call = name ("." name)* ["as" name] ("after" name)* ["{" ["input" ":"] input* "}"] */
static void read_call(struct document *d)
{
	struct cursor *c = &d->c;
	const char *callee = expect_name(c);
	bool is_local = peek(c) != '.';

	for (; take(c, "."); expect_name(c))
		d->calls_imports = true;
	while (take(c, "as") || take(c, "after"))
		expect_name(c);
	if (!take(c, "{"))
		return;
	while (block_goes_on(c)) { /* input = name ["=" expression] [","] */
		const char *input = expect_name(c);

		if (take(c, ":") || take(c, "."))
			continue;
		if (is_local)
			rc_map_add(&d->arena, &d->passed,
				   rc_format(&d->arena, "%.80s.%s", callee, input));
		if (take(c, "="))
			read_formula(c);
		take(c, ",");
	}
}

/* Only the calls matter, at any depth of scatter and if. */
static void read_workflow(struct document *d)
{
	struct cursor *c = &d->c;

	expect_name(c);
	expect(c, "{");
	for (size_t depth = 1; depth && !c->fault;)
		if (!block_goes_on(c))
			depth--;
		else if (take(c, "{"))
			depth++;
		else if (take(c, "call"))
			read_call(d);
		else if (is_at_string(c))
			read_string(c);
		else if (!skip_metadata(c) && !take_name(c) && *c->at)
			c->at++;
}

/* import = string ["as" name] ("alias" name "as" name)* */
static void skip_import(struct cursor *c)
{
	read_string(c);
	while (take(c, "as") || take(c, "alias"))
		expect_name(c);
}

static void read_version(struct cursor *c)
{
	if (!take(c, "version"))
		return;
	if (peek(c) &&
	    (rc_after(c->at, "1.") || rc_after(c->at, "development") || rc_after(c->at, "draft-")))
		c->at += strcspn(c->at, RC_SPACES "#");
	else
		fail(c, "expected the version 1.0, 1.1 or 1.2");
}

/* document = [version] (import | struct | workflow | task)*.  Without a sink, only checks. */
static void read_document(struct document *d, struct sink *sink)
{
	struct cursor *c = &d->c;
	struct rc_run *run = d->in->run;
	struct rc_error err;
	struct task task;

	c->at = d->counted = d->in->window;
	d->line = d->in->place.line;
	read_version(c);
	while (peek(c) && !run->stopped) {
		rc_end_record(run);
		if (take(c, "task")) {
			read_task(d, &task);
			d->tasks++;
			if (sink && !c->fault && !take_task(sink, &task, &err))
				rc_report(run, RC_BAD_INPUT, &err);
		} else if (take(c, "workflow")) {
			read_workflow(d);
		} else if (take(c, "import")) {
			skip_import(c);
		} else if (take(c, "struct")) {
			expect_name(c);
			expect(c, "{");
			skip_block(c, true);
		} else {
			fail(c, "expected a task, a workflow, a struct or an import");
		}
	}
}

static bool check_syntax(struct document *d, struct rc_error *err)
{
	const char *at = d->c.fault_at;

	if (!d->c.fault)
		return true;

	if (*at)
		rc_error_set(err, "not valid WDL: %s, at \"%.*s\"", d->c.fault,
			     (int)rc_min((int64_t)strcspn(at, "\r\n"), 40), at);
	else
		rc_error_set(err, "not valid WDL: %s, at the end", d->c.fault);
	rc_input_take(d->in, (size_t)(at - d->in->window));
	return rc_at(err, d->in->place);
}

/* The calls may follow the tasks, hence two passes. */
bool read_wdl_source(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	struct rc_place file = rc_whole_file(in->place.file);
	struct scope scope = { WDL, &in->run->arena };
	struct document d = { { &scope }, in, .passed.exact = true };

	if (in->len > RC_MAX_RECORD_MIB * RC_MIB)
		return rc_fail_at(err, file, "the WDL is larger than %d MiB", RC_MAX_RECORD_MIB);
	read_document(&d, NULL);
	if (!d.c.fault && (d.calls_imports || !d.tasks))
		rc_warn(in->run, file, NULL, "%s",
			d.calls_imports
				? "the tasks that it imports are not read (name their files too)"
				: "it has no task, and so no request");
	if (!d.c.fault)
		read_document(&d, sink);
	rc_arena_free(&d.arena);
	return check_syntax(&d, err);
}
