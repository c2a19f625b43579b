/* Builds each document from libyaml's events, as its own loader bounds neither depth nor size. */
#include <yaml.h>

#include "core/map.h"
#include "core/text.h"
#include "rc-parse/yaml/tree.h"
#include "rc-parse/yaml/yaml.h"

#define STANDARD_TAG "tag:yaml.org,2002:"
#define TEMPLATE                                                                                   \
	"this is a template, with {{ }} to fill in (render it first, as with helm template)"

enum { MAX_TAG_DIRECTIVES = 1000 };

struct reader {
	struct rc_input *in;
	yaml_parser_t parser;
	yaml_event_t event;
	size_t aliased_bytes;

	/* These last for one document. */
	struct rc_arena arena;
	struct rc_map anchors;
	struct node *anchored;
	size_t bytes;
};

bool is_yaml(const char *text)
{
	if (rc_after(text, "#!") && !strstr(text, "cwlVersion"))
		return false;
	while (*(text = rc_skip_spaces(text)) == '#')
		text += strcspn(text, "\n");
	if (rc_after(text, "---") || rc_after(text, "%YAML"))
		return true;
	if (*text == '-' && rc_is_space(text[1]) &&
	    strchr("{&", *(text = rc_skip_spaces(text + 1))))
		return *text;

	/* The exceptions are statements of a submit file. */
	char key[sizeof "warning"] = "";
	size_t len = strspn(text, RC_LETTERS RC_DIGITS "_-./$\"'");
	const char *colon = text + len + strspn(text + len, " \t");
	return len && *colon == ':' && (!colon[1] || rc_is_space(colon[1])) &&
	       (len >= sizeof key ||
		rc_choice("include|warning|error", memcpy(key, text, len)) < 0);
}

static struct rc_place place_of(const struct reader *r, size_t lines_before)
{
	return (struct rc_place){ r->in->place.file, r->in->place.line + (long)lines_before };
}

static struct rc_place here(const struct reader *r)
{
	return place_of(r, r->event.start_mark.line);
}

/* What libyaml's message leaves out, from the line that it stopped at. */
static const char *advice(const char *text, size_t lines_before)
{
	for (; lines_before && strchr(text, '\n'); lines_before--)
		text = strchr(text, '\n') + 1;

	size_t len = strcspn(text, "\n");
	if (memmem(text, len, "{{", 2))
		return "; " TEMPLATE;
	if (text[strspn(text, " ")] == '\t')
		return " (indent with spaces, not tabs)";
	return memmem(text, len, RC_NO_BREAK_SPACE, 2) ? " (retype the no-break spaces)" : "";
}

static bool advance(struct reader *r, struct rc_error *err)
{
	const yaml_parser_t *parser = &r->parser;

	yaml_event_delete(&r->event);
	if (yaml_parser_parse(&r->parser, &r->event))
		return true;
	if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
		longjmp(rc_no_memory, 1);

	size_t lines = parser->error == YAML_READER_ERROR
			       ? (size_t)rc_count_lines(r->in->window, parser->problem_offset)
			       : parser->problem_mark.line;
	return rc_fail_at(err, place_of(r, lines), "not valid YAML: %s%s", parser->problem,
			  strstr(parser->problem, "UTF-8") ? " (try iconv -f latin1 -t UTF-8)"
							   : advice(r->in->window, lines));
}

/* A tag of somebody's own, such as !include, stands for a value that only they can supply. */
static bool read_tag(const struct reader *r, const yaml_char_t *tag, struct node *node,
		     struct rc_error *err)
{
	if (!tag)
		return true;

	const char *type = rc_after((const char *)tag, STANDARD_TAG);
	if (!type)
		return rc_fail_at(err, here(r), "the tag " RC_QUOTED " is not part of YAML",
				  (const char *)tag);
	if (node->text)
		node->kind = rc_choice("int|float|bool|null", type) >= 0 ? PLAIN : QUOTED;
	return true;
}

/* An anchor counts from the end of its node, so no node can hold itself. */
static void remember(struct reader *r, const char *anchor, const struct node *node)
{
	size_t known = r->anchors.len, at = rc_map_add(&r->arena, &r->anchors, anchor);

	if (at == known)
		r->anchored = rc_grow(&r->arena, r->anchored, known, sizeof *node);
	r->anchored[at] = *node;
}

static bool read_alias(struct reader *r, struct node *node, struct rc_error *err)
{
	const char *name = (const char *)r->event.data.alias.anchor;
	size_t at;

	if (!rc_map_find(&r->anchors, name, &at))
		return rc_fail_at(err, here(r), "the alias " RC_QUOTED " follows no such anchor",
				  name);
	*node = r->anchored[at];
	node->line = here(r).line;
	r->bytes += node->bytes;
	r->aliased_bytes += node->bytes;
	return r->aliased_bytes <= RC_MAX_FILE_MIB * RC_MIB ||
	       rc_fail_at(err, here(r), "the file's aliases stand for more than %d MiB",
			  RC_MAX_FILE_MIB);
}

static bool read_scalar(struct reader *r, struct node *node, struct rc_error *err)
{
	size_t len = r->event.data.scalar.length;

	node->kind = r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? PLAIN : QUOTED;
	node->text = rc_copy(&r->arena, (const char *)r->event.data.scalar.value, len);
	r->bytes += len;
	if (strlen(node->text) < len)
		return rc_fail_at(err, here(r), "a string holds a NUL");
	return read_tag(r, r->event.data.scalar.tag, node, err);
}

static bool can_be_merged(const struct node *value)
{
	for (const struct node *item = value->first; value->kind == SEQUENCE && item;
	     item = item->next)
		if (item->kind != MAPPING)
			return false;
	return !value->text;
}

/* A key that begins with a no-break space was meant to be indented, and has changed its parent. */
static bool check_keys(const struct reader *r, const struct node *mapping, struct rc_error *err)
{
	for (const struct node *key = mapping->first; key; key = key->next->next) {
		struct rc_place place = { r->in->place.file, key->line };

		if (!key->text)
			return rc_fail_at(err, place, "%s",
					  key->kind == MAPPING ? TEMPLATE
							       : "a list cannot be a key");
		if (strstr(key->text, RC_NO_BREAK_SPACE))
			return rc_fail_at(err, place, "a key holds no-break spaces: retype them");
		if (is_merge_key(key) && !can_be_merged(key->next))
			return rc_fail_at(err, place, "<< takes a mapping, or a list of them");
	}
	return true;
}

static bool read_node(struct reader *r, int depth, struct node *node, struct rc_error *err);

static bool read_collection(struct reader *r, int depth, struct node *node, struct rc_error *err)
{
	bool is_mapping = r->event.type == YAML_MAPPING_START_EVENT;
	struct node **last = &node->first;

	node->kind = is_mapping ? MAPPING : SEQUENCE;
	if (!read_tag(r,
		      is_mapping ? r->event.data.mapping_start.tag
				 : r->event.data.sequence_start.tag,
		      node, err))
		return false;
	while (advance(r, err)) {
		if (r->event.type ==
		    (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
			return !is_mapping || check_keys(r, node, err);
		*last = rc_alloc(&r->arena, 1, sizeof **last);
		if (!read_node(r, depth + 1, *last, err))
			return false;
		if (node->height <= (*last)->height)
			node->height = (*last)->height + 1;
		last = &(*last)->next;
	}
	return false;
}

static const char *anchor_of(struct reader *r)
{
	const yaml_event_t *event = &r->event;
	const yaml_char_t *name =
		event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
		: event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.anchor
		: event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
							   : NULL;

	return name ? rc_format(&r->arena, "%s", (const char *)name) : NULL;
}

static bool read_node(struct reader *r, int depth, struct node *node, struct rc_error *err)
{
	const char *anchor = anchor_of(r);
	size_t bytes_before = r->bytes;

	r->bytes += strlen("{}");
	node->line = here(r).line;
	if (depth < RC_MAX_JSON_DEPTH &&
	    !(r->event.type == YAML_ALIAS_EVENT    ? read_alias(r, node, err)
	      : r->event.type == YAML_SCALAR_EVENT ? read_scalar(r, node, err)
						   : read_collection(r, depth, node, err)))
		return false;
	if (depth + node->height >= RC_MAX_JSON_DEPTH)
		return rc_fail_at(err, here(r), "a document is nested %d deep", RC_MAX_JSON_DEPTH);
	if (r->bytes > MAX_DOCUMENT_BYTES)
		return rc_fail_at(err, here(r),
				  "a document is larger than %d MiB, with its aliases written out",
				  RC_MAX_RECORD_MIB);
	node->bytes = r->bytes - bytes_before;
	if (anchor)
		remember(r, anchor, node);
	return true;
}

/* Leaves the text empty for a document that is, such as one of comments alone. */
static bool read_document(struct reader *r, struct rc_input *json, struct rc_error *err)
{
	struct node root = { 0 };

	r->anchors = (struct rc_map){ .exact = true };
	r->anchored = NULL;
	r->bytes = 0;
	if (!advance(r, err) || !read_node(r, 0, &root, err) || !advance(r, err))
		return false;
	if (!root.text || *root.text)
		put_document(&json->buf, &root);
	rc_arena_free(&r->arena);
	*rc_buf_room(&json->buf, 0) = '\0';
	json->window = json->buf.data;
	json->len = json->buf.len;
	json->place = (struct rc_place){ r->in->place.file, root.line };
	return true;
}

static bool read_stream(struct reader *r, rc_json_fn *use, void *data, struct rc_error *err)
{
	struct rc_run *run = r->in->run;
	bool ok = advance(r, err), empty = true;

	while (ok && !run->stopped && (ok = advance(r, err)) &&
	       r->event.type == YAML_DOCUMENT_START_EVENT) {
		struct rc_input json = { .run = run, .ended = true, .fd = -1 };

		ok = read_document(r, &json, err);
		empty &= !json.len;
		if (json.len && !rc_each_json(&json, RC_MAX_RECORD_MIB, use, data, err))
			rc_report(run, RC_BAD_INPUT, err);
		rc_input_close(&json);
	}
	return ok && (!empty || rc_fail_at(err, rc_whole_file(r->in->place.file),
					   "the input is empty: it holds no record"));
}

/* libyaml compares each of these directives with all before it. */
static bool check_tag_directives(const struct rc_input *in, struct rc_error *err)
{
	int count = 0;

	for (const char *at = in->window; (at = strstr(at, "%TAG")); at++)
		if (++count > MAX_TAG_DIRECTIVES)
			return rc_fail_at(err, rc_whole_file(in->place.file),
					  "the file has more than %d %%TAG directives",
					  MAX_TAG_DIRECTIVES);
	return true;
}

bool each_yaml(struct rc_input *in, rc_json_fn *use, void *data, struct rc_error *err)
{
	struct reader r = { .in = in };

	if (!rc_input_rest(in, err) || !check_tag_directives(in, err))
		return false;
	if (!yaml_parser_initialize(&r.parser))
		longjmp(rc_no_memory, 1);
	yaml_parser_set_input_string(&r.parser, (const unsigned char *)in->window, in->len);

	bool ok = read_stream(&r, use, data, err);
	yaml_event_delete(&r.event);
	yaml_parser_delete(&r.parser);
	rc_arena_free(&r.arena);
	return ok;
}
