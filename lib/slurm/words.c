#include "slurm/words.h"

#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "record/gres.h"

/* With every field, since "1:00" and "7-00" are so easily misread. */
static void put_time(struct rc_buf *words, int64_t seconds)
{
	int64_t minutes = rc_divide_up(seconds, RC_MINUTE), hours = minutes / 60;

	rc_put_number(words, hours / 24);
	rc_put(words, hours % 24 < 10 ? "-0" : "-");
	rc_put_number(words, hours % 24);
	rc_put(words, minutes % 60 < 10 ? ":0" : ":");
	rc_put_number(words, minutes % 60);
	rc_put(words, ":00");
}

static void put_list(struct rc_buf *words, const struct rc_list *list, bool with_counts)
{
	for (size_t i = 0; i < list->len; i++) {
		rc_put(words, i ? "," : "");
		rc_put(words, list->items[i].text);
		if (with_counts)
			rc_put_format(words, ":%" PRId64, list->items[i].number);
	}
}

static void put_value(struct rc_buf *words, const struct rc_value *value, enum rc_kind kind)
{
	bool is_word = value->state == RC_WORD;

	if (kind == RC_SECONDS) {
		if (is_word)
			rc_put(words, "UNLIMITED");
		else
			put_time(words, value->number);
	} else if (kind == RC_TEXT || kind == RC_FLAG) {
		rc_put(words, value->text);
	} else if (rc_is_list(kind)) {
		put_list(words, value->list, kind == RC_TALLY);
	} else if (is_word) { /* all memory, or no special cores */
		rc_put_char(words, '0');
	} else if (kind == RC_BYTES) {
		rc_put_number(words, rc_divide_up(value->number, RC_MIB));
		rc_put_char(words, 'M'); /* a site may make gigabytes the default */
	} else {
		rc_put_number(words, value->number);
	}
}

static void put_plain(struct rc_buf *words, const struct rc_sbatch_option *option,
		      const struct rc_value *value)
{
	enum rc_kind kind = rc_fields[option->field].kind;

	if (value->state == RC_FALSE && kind == RC_FLAG)
		return;
	rc_put(words, "--");
	rc_put(words, option->name);
	if (kind != RC_FLAG || value->state == RC_WORD)
		rc_put_char(words, '=');
	if (value->state == RC_WORD || (value->state == RC_GIVEN && kind != RC_FLAG))
		put_value(words, value, kind);
	rc_put_char(words, '\0');
}

static void put_nodes(struct rc_buf *words, const struct rc_request *request)
{
	int64_t nodes = rc_max(1, rc_number(request, RC_NODES));

	if (!rc_has(request, RC_NODES) && !rc_has(request, RC_MAX_NODES))
		return;
	rc_put(words, "--nodes=");
	if (rc_has(request, RC_NODE_COUNTS))
		rc_put(words, rc_text(request, RC_NODE_COUNTS));
	else if (rc_number(request, RC_MAX_NODES) > nodes)
		rc_put_format(words, "%" PRId64 "-%" PRId64, nodes,
			      rc_number(request, RC_MAX_NODES));
	else
		rc_put_number(words, nodes);
	rc_put_char(words, '\0');
}

/* Begins the next entry of a list option, and the option itself if this is its first. */
static void begin_entry(struct rc_buf *words, size_t start, const char *option)
{
	if (words->len == start)
		rc_put_format(words, "--%s=", option);
	else
		rc_put_char(words, ',');
}

static void end_list(struct rc_buf *words, size_t start)
{
	if (words->len > start)
		rc_put_char(words, '\0');
}

const char *rc_taken_for_gpu(struct rc_list tally)
{
	for (size_t i = 0; i < tally.len; i++)
		if (rc_after(tally.items[i].text, "gpu") && !rc_gpu_type(tally.items[i].text))
			return tally.items[i].text;
	return NULL;
}

void rc_put_gpu_count(struct rc_buf *out, const struct rc_request *request, enum rc_field field)
{
	if (rc_has(request, RC_GPU_TYPE))
		rc_put_format(out, "%s:", rc_text(request, RC_GPU_TYPE));
	rc_put_number(out, rc_number(request, field));
}

/* --gpus and its kin: [type:]count,... */
static void put_gpus(struct rc_buf *words, const struct rc_request *request, enum rc_scope scope)
{
	const char *option = rc_sbatch_option_for(rc_scopes[scope].gpus)->name;
	struct rc_list tally = rc_items(request, rc_scopes[scope].tally);
	size_t start = words->len;

	if (rc_has(request, rc_scopes[scope].gpus)) {
		begin_entry(words, start, option);
		rc_put_gpu_count(words, request, rc_scopes[scope].gpus);
	}
	for (size_t i = 0; i < tally.len; i++) {
		const char *type = rc_gpu_type(tally.items[i].text);

		if (type) {
			begin_entry(words, start, option);
			rc_put_format(words, "%s%s%" PRId64, type, *type ? ":" : "",
				      tally.items[i].number);
		}
	}
	end_list(words, start);
}

/* An option that lists the resources of a scope.  A second of its kind would replace the first. */
struct list_option {
	const char *name, *prefix;
	enum rc_scope scope;
	bool holds_gpus;
};

static void put_entries(struct rc_buf *words, size_t start, struct list_option option,
			const struct rc_request *request)
{
	const struct rc_scope_fields *fields = &rc_scopes[option.scope];
	struct rc_list tally = rc_items(request, fields->tally);

	if (option.holds_gpus && rc_has(request, fields->gpus)) {
		begin_entry(words, start, option.name);
		rc_put_format(words, "%sgpu:", option.prefix);
		rc_put_gpu_count(words, request, fields->gpus);
	}
	for (size_t i = 0; i < tally.len; i++) {
		if (!option.holds_gpus && rc_gpu_type(tally.items[i].text))
			continue;
		begin_entry(words, start, option.name);
		rc_put_format(words, "%s%s:%" PRId64, option.prefix, tally.items[i].text,
			      tally.items[i].number);
	}
}

/* sbatch refuses --gpus-per-task beside a --tres-per-task that it takes to name a GPU. */
static void put_resources(struct rc_buf *words, const struct rc_request *request,
			  enum rc_gpu_mode mode)
{
	struct rc_list licenses = rc_items(request, RC_LICENSES_PER_TASK);
	struct list_option gres = { "gres", "", RC_PER_NODE, mode != RC_GPU_GPUS };
	struct list_option tres = { "tres-per-task", "gres/", RC_PER_TASK,
				    !rc_has(request, RC_GPUS_PER_TASK) ||
					    rc_taken_for_gpu(rc_items(request, RC_GRES_PER_TASK)) };

	put_gpus(words, request, RC_PER_JOB);
	if (!gres.holds_gpus)
		put_gpus(words, request, RC_PER_NODE);
	put_gpus(words, request, RC_PER_SOCKET);
	if (!tres.holds_gpus)
		put_gpus(words, request, RC_PER_TASK);

	size_t start = words->len;
	put_entries(words, start, gres, request);
	end_list(words, start);

	start = words->len;
	put_entries(words, start, tres, request);
	for (size_t i = 0; i < licenses.len; i++) {
		begin_entry(words, start, tres.name);
		rc_put_format(words, "license/%s:%" PRId64, licenses.items[i].text,
			      licenses.items[i].number);
	}
	end_list(words, start);
}

static void put_component(struct rc_buf *words, const struct rc_request *request,
			  enum rc_gpu_mode mode)
{
	struct rc_list extra = rc_extra(request, RC_SBATCH);
	enum rc_field stated[RC_FIELD_COUNT];
	size_t left = rc_stated(request, stated);

	/* The common options come first, so most requests are done long before the table ends. */
	for (const struct rc_sbatch_option *option = rc_sbatch_options;
	     left && option->field != RC_NO_FIELD; option++) {
		if (!(option->traits & RC_OWN_SYNTAX)) {
			if (request->at[option->field].state != RC_ABSENT) {
				put_plain(words, option, &request->at[option->field]);
				left--;
			}
		} else if (option->field == RC_NODES) {
			put_nodes(words, request);
		} else if (option->field == RC_GRES) {
			put_resources(words, request, mode);
		}
	}
	for (size_t i = 0; i < extra.len; i++)
		rc_put_bytes(words, extra.items[i].text, strlen(extra.items[i].text) + 1);
}

void rc_put_words(struct rc_buf *words, const struct rc_plan *plan)
{
	for (size_t part = 0; part < plan->count; part++) {
		if (part > 0)
			rc_put_bytes(words, ":", sizeof ":");
		put_component(words, &plan->parts[part], plan->style.gpu);
	}
}
