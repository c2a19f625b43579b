/* Requests from our own JSON. */
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "record/cluster_values.h"
#include "record/request.h"

/* The keys beside the fields, numbered on from them. */
enum { KEY_EXTRA = RC_FIELD_COUNT, KEY_USAGE, KEY_COMPONENTS, KEY_JOB, KEY_REFUSED, KEY_COUNT };

static const char *key_name(int key)
{
	static const char *const others[] = { "extra", "usage", "components", "job", "refused" };

	return key < RC_FIELD_COUNT ? rc_fields[key].name : others[key - RC_FIELD_COUNT];
}

/* In any case; KEY_COUNT if there is none such.  The first letter rules out most. */
static int key_named(const char *name)
{
	int key = 0, initial = *name | ('a' - 'A');

	while (key < KEY_COUNT &&
	       (*key_name(key) != initial || strcasecmp(name, key_name(key)) != 0))
		key++;
	return key;
}

static bool unknown_key(const char *name, struct rc_error *err)
{
	static const struct {
		const char *others, *ours;
	} synonyms[] = {
		{ "mem|memory", "ram" },          { "cpu|cpus|cores|cpus_per_task", "vcpus" },
		{ "mem_per_cpu", "ram_per_cpu" }, { "walltime|runtime|time_limit", "time" },
		{ "queue", "partitions" },        { "job_name", "name" },
		{ "constraint", "features" },
	};
	struct rc_guess guess = { .word = name };

	if (rc_choice("runtime_constraints|keep_cache_ram|keep_cache_disk|API|cuda", name) >= 0)
		return rc_fail(err,
			       "an Arvados key, not a field (put rc-parse --from=arvados first)");
	for (int key = 0; key < KEY_COUNT; key++)
		rc_guess_offer(&guess, key_name(key));
	for (size_t i = 0; i < RC_LENGTH(synonyms); i++)
		if (rc_choice(synonyms[i].others, name) >= 0)
			guess.best = synonyms[i].ours;
	return rc_fail_unknown(err, *name ? "field" : "field \"\"", &guess, "rc-request(5)");
}

static bool is_absent(jv value)
{
	jv_kind kind = jv_get_kind(value);

	return kind == JV_KIND_NULL || (kind == JV_KIND_NUMBER && jv_number_value(value) == 0);
}

bool rc_amount_read(jv value, enum rc_kind kind, int64_t *number, struct rc_error *err)
{
	jv_kind given = jv_get_kind(value);

	*number = 0;
	if (given == JV_KIND_NULL)
		return true;
	if (given == JV_KIND_ARRAY)
		return rc_fail(err, "expected one amount, not a list or a range");
	if (given != JV_KIND_STRING)
		return rc_json_whole(value, number, err);

	const char *text = jv_string_value(value);
	if (kind == RC_BYTES)
		return rc_parse_size(text, RC_ROUND_UP, number, err);
	if (kind == RC_SECONDS)
		return rc_parse_duration(text, RC_ROUND_UP, number, err);
	return rc_parse_count(text, number, err);
}

static bool read_amount(jv value, jv_kind given, struct rc_request *request, enum rc_field field,
			struct rc_error *err)
{
	int64_t number;

	if (given == JV_KIND_OBJECT) {
		jv expr = rc_json_get(value, "expr");

		if (rc_json_length(value) != 1 || !rc_json_is(expr, JV_KIND_STRING) ||
		    !*rc_skip_spaces(jv_string_value(expr)))
			return rc_json_unexpected(value, "an amount or {\"expr\":\"TEXT\"}", err);
		request->at[field] = (struct rc_value){ RC_EXPR, .text = jv_string_value(expr) };
		return true;
	}
	if (given == JV_KIND_NUMBER ? !rc_json_whole(value, &number, err)
				    : !rc_amount_read(value, rc_fields[field].kind, &number, err))
		return false;
	rc_set_number(request, field, number);
	return true;
}

static bool read_flag(jv value, struct rc_request *request, enum rc_field field,
		      struct rc_error *err)
{
	bool is_set;

	if (!rc_json_flag(value, &is_set, err))
		return false;
	request->at[field] = (struct rc_value){ is_set ? RC_GIVEN : RC_FALSE, .number = is_set };
	return true;
}

static bool fits_a_list(jv value, struct rc_error *err)
{
	return rc_json_length(value) <= RC_MAX_LIST ||
	       rc_fail(err, "has more than %d entries", RC_MAX_LIST);
}

static bool read_strings(struct rc_arena *arena, jv value, struct rc_list *list,
			 struct rc_error *err)
{
	if (!rc_json_is(value, JV_KIND_ARRAY))
		return rc_json_unexpected(value, "a list of strings", err);
	for (int i = 0; i < rc_json_length(value) && i < RC_MAX_LIST; i++) {
		jv item = rc_json_item(value, i);

		if (!rc_json_is(item, JV_KIND_STRING))
			return rc_json_unexpected(item, "a string in the list", err);
		rc_list_add(arena, list, jv_string_value(item), 0);
	}
	return fits_a_list(value, err);
}

static bool read_names(struct rc_arena *arena, jv value, struct rc_list *names,
		       struct rc_error *err)
{
	if (rc_json_is(value, JV_KIND_STRING)) {
		*names = rc_split(arena, jv_string_value(value), ",");
		return names->len <= RC_MAX_LIST ||
		       rc_fail(err, "has more than %d names", RC_MAX_LIST);
	}
	return read_strings(arena, value, names, err) &&
	       (!rc_list_find(names, "") || rc_fail(err, "a name is empty"));
}

static bool read_tally(struct rc_arena *arena, jv value, struct rc_list *tally,
		       struct rc_error *err)
{
	if (!rc_json_is(value, JV_KIND_OBJECT))
		return rc_json_unexpected(value, "names with counts, as in {\"name\":2}", err);
	for (struct rc_json_member m = { .object = value }; rc_json_next(&m);) {
		int64_t count;

		if (!*m.key)
			return rc_fail(err, "a name is empty");
		if (!rc_amount_read(m.value, RC_COUNT, &count, err))
			return rc_blame(err, "%s", m.key);
		if (count)
			rc_list_add(arena, tally, m.key, count);
	}
	return fits_a_list(value, err);
}

static bool read_given(struct rc_arena *arena, jv value, struct rc_request *request,
		       enum rc_field field, struct rc_error *err)
{
	enum rc_kind kind = rc_fields[field].kind;
	jv_kind given = jv_get_kind(value);
	const char *text = given == JV_KIND_STRING ? jv_string_value(value) : NULL;
	struct rc_list list = { 0 };

	if (text && rc_set_word(arena, request, field, text))
		return true;
	if (kind == RC_FLAG)
		return read_flag(value, request, field, err);
	if (kind == RC_TEXT) {
		rc_set_text(request, field, text);
		return text || rc_json_unexpected(value, "a string", err);
	}
	if (!rc_is_list(kind)) {
		if (text && strcasecmp(text, "all") == 0 &&
		    rc_fields[field].group == RC_MEMORY_FORMS)
			return rc_fail(err, "only ram_per_node can be \"all\"");
		return read_amount(value, given, request, field, err);
	}
	if (!(kind == RC_NAMES   ? read_names
	      : kind == RC_TEXTS ? read_strings
				 : read_tally)(arena, value, &list, err))
		return false;
	rc_set_list(arena, request, field, list);
	return true;
}

bool rc_field_read(struct rc_arena *arena, jv value, struct rc_request *request,
		   enum rc_field field, struct rc_error *err)
{
	return is_absent(value) || read_given(arena, value, request, field, err);
}

static const struct rc_scheduler *scheduler_named(const struct rc_reading *reading, const char *key,
						  struct rc_error *err)
{
	const char *known = NULL;

	for (const struct rc_scheduler *s = reading->schedulers; s->key; s++) {
		if (strcasecmp(s->key, key) == 0)
			return s;
		known = known ? rc_format(reading->arena, "%s or %s", known, s->key) : s->key;
	}
	rc_error_set(err, "unknown scheduler (try %s)", known);
	return NULL;
}

static bool read_extra(const struct rc_reading *reading, jv value, struct rc_request *request,
		       struct rc_error *err)
{
	bool seen[RC_MAX_SCHEDULERS] = { 0 };

	if (!rc_json_is(value, JV_KIND_OBJECT))
		return rc_json_unexpected(value, "a list for each scheduler, by its name", err);
	/* They are written in the table's order, whatever the input's. */
	for (const struct rc_scheduler *s = reading->schedulers; s->key; s++)
		rc_own_extra(request, s->key);
	for (struct rc_json_member m = { .object = value }; rc_json_next(&m);) {
		const struct rc_scheduler *scheduler = scheduler_named(reading, m.key, err);

		if (!scheduler)
			return rc_blame(err, "%s", m.key);
		if (seen[scheduler - reading->schedulers])
			return rc_fail_in(err, m.key, "is given twice");
		seen[scheduler - reading->schedulers] = true;

		struct rc_list *entries = rc_own_extra(request, scheduler->key);
		if (!is_absent(m.value) && !(read_strings(reading->arena, m.value, entries, err) &&
					     scheduler->check(reading->arena, *entries, err)))
			return rc_blame(err, "%s", m.key);
	}
	return true;
}

static bool read_job_member(const struct rc_queued_member *member, jv value, void *to,
			    struct rc_error *err)
{
	if (member->kind == RC_QUEUED_NUMBER)
		return rc_json_whole(value, to, err);
	if (member->kind == RC_QUEUED_FLAG)
		return rc_json_flag(value, to, err);
	if (!rc_json_is(value, JV_KIND_STRING))
		return rc_json_unexpected(value, "a string", err);
	if (member->kind == RC_QUEUED_DATE)
		return rc_parse_date(jv_string_value(value), to, err);
	*(const char **)to = *jv_string_value(value) ? jv_string_value(value) : NULL;
	return true;
}

/* An id goes into commands for an administrator, so it is nothing but a number, or two. */
static bool is_id(const char *id)
{
	size_t len = strspn(id, RC_DIGITS);

	if (len && id[len] == '_' && rc_is_digit(id[len + 1]))
		len += 1 + strspn(id + len + 1, RC_DIGITS);
	return len && !id[len];
}

static bool read_job(jv value, struct rc_queued *job, struct rc_error *err)
{
	if (!rc_json_is(value, JV_KIND_OBJECT))
		return rc_json_unexpected(value, "an object with an id and a user", err);
	for (struct rc_json_member m = { .object = value }; rc_json_next(&m);) {
		const struct rc_queued_member *member = rc_queued_members;

		while (member->name && strcasecmp(member->name, m.key) != 0)
			member++;
		if (!member->name)
			return rc_fail_in(err, m.key, "unknown field (see rc-request(5))");
		if (!rc_json_is(m.value, JV_KIND_NULL) &&
		    !read_job_member(member, m.value, (char *)job + member->offset, err))
			return rc_blame(err, "%s", m.key);
	}
	if (!job->id || !job->user)
		return rc_fail(err, "needs an id and a user");
	return is_id(job->id) ||
	       rc_fail_in(err, "id", RC_QUOTED " is not a job's number, such as 154", job->id);
}

static bool read_object(const struct rc_reading *reading, jv object, size_t members,
			bool is_component, struct rc_request *request, struct rc_error *err);

static bool read_components(const struct rc_reading *reading, jv value, struct rc_request *request,
			    struct rc_error *err)
{
	int count = rc_json_length(value);

	if (!rc_json_is(value, JV_KIND_ARRAY))
		rc_json_unexpected(value, "a list of requests", err);
	else if (count == 0 || count > RC_MAX_COMPONENTS)
		rc_error_set(err, "has %d entries; a job takes 1 to %d", count, RC_MAX_COMPONENTS);
	else
		request->components = rc_alloc(reading->arena, (size_t)count, sizeof *request);
	if (!request->components)
		return rc_blame(err, "components");

	request->component_count = (size_t)count;
	for (int i = 0; i < count; i++)
		if (!read_object(reading, rc_json_item(value, i), 0, true, &request->components[i],
				 err))
			return rc_blame(err, "components[%d]", i);
	return true;
}

static bool erases(jv value, enum rc_kind kind)
{
	return rc_json_is(value, JV_KIND_FALSE) ||
	       (rc_json_is(value, kind == RC_TALLY ? JV_KIND_OBJECT : JV_KIND_ARRAY) &&
		rc_json_length(value) == 0);
}

static bool read_member(const struct rc_reading *reading, int key, jv value,
			struct rc_request *request, struct rc_error *err)
{
	if (key == KEY_EXTRA)
		return read_extra(reading, value, request, err);
	if (key == KEY_USAGE) /* whatever it says */
		return (request->shows_usage = true);
	if (key == KEY_JOB) {
		struct rc_queued *job = rc_alloc(reading->arena, 1, sizeof *job);

		request->job = job;
		return read_job(value, job, err);
	}
	if (key == KEY_REFUSED) {
		if (!rc_json_is(value, JV_KIND_STRING))
			return rc_json_unexpected(value, "a reason", err);
		request->refused = jv_string_value(value);
		return true;
	}
	if (reading->erasing && erases(value, rc_fields[key].kind)) {
		request->at[key].state = RC_FALSE;
		return true;
	}
	return read_given(reading->arena, value, request, (enum rc_field)key, err);
}

/* A field beside components would have to be inherited, and nothing is.  Only hold is job-wide. */
static bool settle_components(struct rc_request *request, struct rc_error *err)
{
	static const char misplaced[] = "cannot stand beside components (give it to each of them)";

	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (field != RC_HOLD && rc_has(request, field))
			return rc_fail_in(err, rc_fields[field].name, misplaced);
	if (rc_next_extra(request, &(const struct rc_extra *){ NULL }))
		return rc_fail_in(err, "extra", misplaced);
	if (request->component_count == 1) {
		if (rc_has(request, RC_HOLD))
			rc_set_flag(request->components, RC_HOLD);
		request->components->refused = request->refused;
		request->components->job = request->job;
		request->components->shows_usage |= request->shows_usage;
		*request = request->components[0];
	}
	return true;
}

static bool read_object(const struct rc_reading *reading, jv object, size_t members,
			bool is_component, struct rc_request *request, struct rc_error *err)
{
	bool seen[KEY_COUNT] = { 0 };

	if (!rc_json_is(object, JV_KIND_OBJECT))
		return rc_json_unexpected(object, "a request", err);
	for (struct rc_json_member m = { object, members }; rc_json_next(&m);) {
		int key = key_named(m.key);

		if (key == KEY_COUNT) {
			unknown_key(m.key, err);
			return rc_blame(err, "%s", m.key);
		}
		if (seen[key])
			return rc_fail_in(err, m.key, "is given twice");
		seen[key] = true;
		if (is_absent(m.value))
			continue;
		if (is_component && key >= KEY_COMPONENTS)
			return rc_fail_in(err, m.key, "cannot stand inside a component");
		if (key == KEY_COMPONENTS && !read_components(reading, m.value, request, err))
			return false;
		if (key != KEY_COMPONENTS && !read_member(reading, key, m.value, request, err))
			return rc_blame(err, "%s", m.key);
	}
	return request->components ? settle_components(request, err)
				   : rc_request_settle(reading->arena, request, err);
}

bool rc_request_read(const struct rc_reading *reading, const struct rc_json_record *json,
		     struct rc_request *request, struct rc_error *err)
{
	return read_object(reading, json->object, json->members, false, request, err);
}
