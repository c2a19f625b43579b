/* The values of sbatch's options, in sbatch's units.  What it would wrap is an error. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/sbatch/sbatch.h"

#define HINTS "compute_bound|memory_bound|multithread|nomultithread"
#define DISTRIBUTIONS "*|block|cyclic|fcyclic|arbitrary|hostfile|pack|nopack"
#define GRES_FLAGS "enforce-binding|disable-binding|one-task-per-sharing|multiple-tasks-per-sharing"

static const struct rc_unit memory_units[] = {
	{ "", RC_MIB },  { "K", RC_KIB },  { "KB", RC_KIB }, { "M", RC_MIB },  { "MB", RC_MIB },
	{ "G", RC_GIB }, { "GB", RC_GIB }, { "T", RC_TIB },  { "TB", RC_TIB }, { NULL, 0 },
};
static const struct rc_unit node_units[] = {
	{ "", 1 }, { "k", RC_KIB }, { "m", RC_MIB }, { NULL, 0 }
};

/* sbatch reads numbers with strtol, which lets these pass. */
static const char *skip_lead(const char *text)
{
	text = rc_skip_spaces(text);
	return text + (*text == '+');
}

static bool too_large(const char *text, int64_t max, const char *unit, struct rc_error *err)
{
	return rc_fail(err, RC_QUOTED " is too large: Slurm holds at most %" PRId64 "%s", text, max,
		       unit);
}

static bool not_whole(const char *text, struct rc_error *err)
{
	const char *digits = rc_after(rc_skip_spaces(text), "-");

	if (digits && rc_is_digit(*digits))
		return rc_fail(err, RC_QUOTED " is negative", text);
	return rc_fail(err, RC_QUOTED " is not a whole number%s", text,
		       strchr(text, '$')        ? " (sbatch expands no variables)"
		       : strcmp(text, "=") == 0 ? " (remove the spaces around it)"
		       : *text == '='           ? " (a short option takes no \"=\")"
						: "");
}

static bool read_count(const char *text, int64_t least, int64_t max, int64_t *count,
		       struct rc_error *err)
{
	const char *digits = skip_lead(text);

	if (!*digits || digits[strspn(digits, RC_DIGITS)])
		return not_whole(text, err);
	if (!rc_scan_digits(digits, count) || *count > max)
		return too_large(text, max, "", err);
	return *count >= least || rc_fail(err, RC_QUOTED " must be at least 1", text);
}

/* Says what to write for a size that is right but for sbatch: "1.5G", "2GiB". */
static bool bad_memory(const char *text, struct rc_error *err)
{
	struct rc_decimal decimal;
	const char *suffix = rc_scan_decimal(skip_lead(text), &decimal);
	int64_t bytes = 0,
		factor = suffix ? rc_unit_factor(memory_units, suffix, strlen(suffix)) : 0;

	if (!suffix)
		return not_whole(text, err);
	if (factor ? !rc_scale(&decimal, factor, RC_ROUND_UP, &bytes)
		   : !rc_parse_size(text, RC_ROUND_UP, &bytes, err) || !bytes)
		return rc_fail(err,
			       RC_QUOTED " is not a size (try a whole number and K, M, G or T)",
			       text);
	return rc_fail(err, RC_QUOTED " %s (try %" PRId64 "M)", text,
		       factor ? "is not a whole number" : "has a unit that sbatch does not take",
		       rc_divide_up(bytes, RC_MIB));
}

static bool read_memory(const struct rc_sbatch_arg *arg, struct rc_request *request,
			struct rc_error *err)
{
	enum rc_field field = arg->option->field;
	const char *digits = skip_lead(arg->value), *suffix = digits + strspn(digits, RC_DIGITS);
	int64_t factor = rc_unit_factor(memory_units, suffix, strlen(suffix)), number;
	int64_t max_mib = arg->option->max ? arg->option->max : INT64_MAX / RC_MIB;

	if (suffix == digits || !factor)
		return bad_memory(arg->value, err);
	if (!rc_scan_digits(digits, &number) || !rc_multiply(number, factor, &number, err) ||
	    rc_divide_up(number, RC_MIB) > max_mib)
		return rc_fail(err, RC_QUOTED " is too large (the most is %" PRId64 "M)",
			       arg->value, max_mib);
	rc_set_number(request, field, rc_divide_up(number, RC_MIB) * RC_MIB);
	if (number == 0 && (field == RC_RAM_PER_NODE || field == RC_RAM_PER_CPU))
		request->at[RC_RAM_PER_NODE] = (struct rc_value){ RC_WORD, .text = "all" };
	return true;
}

static bool read_time(const struct rc_sbatch_arg *arg, struct rc_request *request,
		      struct rc_error *err)
{
	const char *text = arg->value;
	int64_t seconds = 0;

	if (rc_choice("-1|INFINITE|UNLIMITED", text) < 0 &&
	    (strpbrk(text, RC_SPACES) || !rc_parse_clock(text, &seconds))) {
		if (strspn(text, RC_DIGITS) > 18)
			return too_large(text, arg->option->max, " minutes", err);
		return rc_fail(err, RC_QUOTED " is not a time (try MINUTES, H:M:S or D-H:M:S)",
			       text);
	}

	int64_t minutes = rc_divide_up(seconds, RC_MINUTE);
	if (minutes > arg->option->max)
		return too_large(text, arg->option->max, " minutes", err);
	rc_set_number(request, arg->option->field, minutes * RC_MINUTE);
	if (minutes == 0)
		request->at[arg->option->field] = (struct rc_value){ RC_WORD, .text = "unlimited" };
	return true;
}

/* count = digit+ ["k" | "m"].  Its end, or NULL.  One that overflows is endless. */
static const char *scan_nodes(const char *text, int64_t *count)
{
	const char *digits = skip_lead(text), *suffix = digits + strspn(digits, RC_DIGITS);
	size_t len = *suffix && strchr("kKmM", *suffix);

	if (suffix == digits)
		return NULL;
	if (!rc_scan_digits(digits, count))
		*count = RC_ENDLESS;
	*count = rc_times(*count, rc_unit_factor(node_units, suffix, len));
	return rc_skip_spaces(suffix + len);
}

/* nodes = count | [count] "-" count | node_counts */
static bool read_nodes(const struct rc_sbatch_arg *arg, struct rc_request *request,
		       struct rc_error *err)
{
	const char *text = arg->value, *end = text;
	int64_t fewest = 1, most = 0;

	if (strpbrk(text, ",:")) {
		if (!rc_parse_node_counts(text, &fewest, &most, err))
			return false;
		rc_set_text(request, RC_NODE_COUNTS, text);
	} else {
		if (*text != '-')
			end = scan_nodes(text, &fewest);
		if (end && *end == '-')
			end = scan_nodes(end + 1, &most);
		if (!end || *end)
			return not_whole(text, err);
	}
	if (rc_max(fewest, most) > arg->option->max)
		return too_large(text, arg->option->max, "", err);
	if (fewest == 0)
		return rc_fail(err,
			       RC_QUOTED " must be at least 1: a request cannot stand for a job "
					 "without nodes",
			       text);
	if (most && most < fewest)
		return rc_fail(err, RC_QUOTED " ends below its start", text);
	rc_set_number(request, RC_NODES, fewest);
	rc_set_number(request, RC_MAX_NODES, most > fewest ? most : 0);
	return true;
}

/* -B sockets[:cores[:threads]], each a least number, a range, "*" or nothing */
static bool read_node_layout(struct rc_arena *arena, const struct rc_sbatch_arg *arg,
			     struct rc_request *request, struct rc_error *err)
{
	const char *text = arg->value;

	for (enum rc_field field = RC_SOCKETS_PER_NODE; field <= RC_THREADS_PER_CORE; field++) {
		const char *part = rc_copy(arena, text, *text == '-' ? 1 : strcspn(text, ":-"));
		int64_t count = 0;

		if (*part && *part != '*' && !read_count(part, 0, arg->option->max, &count, err))
			return false;
		rc_set_number(request, field, count);
		text += strcspn(text, ":");
		text += *text == ':';
	}
	return true;
}

static bool all_among(struct rc_list words, const char *choices, struct rc_error *err)
{
	for (size_t i = 0; i < words.len; i++)
		if (rc_choice(choices, words.items[i].text) < 0)
			return rc_fail(err, RC_QUOTED " is not one of %s", words.items[i].text,
				       choices);
	return true;
}

/* Most texts are for the controller to judge; these, sbatch refuses by itself. */
static bool check_text(struct rc_arena *arena, enum rc_field field, const char *text,
		       struct rc_error *err)
{
	const char *plane_size = rc_after_any_case(text, "plane=");
	int64_t count;

	if (field == RC_HINT)
		return all_among(rc_split(arena, text, ","), HINTS, err);
	if (field == RC_GRES_FLAGS)
		return all_among(rc_split(arena, text, ","), GRES_FLAGS, err);
	if (field == RC_SWITCHES)
		return read_count(rc_copy(arena, text, strcspn(text, "@")), 1, RC_SBATCH_MAX_INT,
				  &count, err);
	if (field == RC_DISTRIBUTION && plane_size)
		return read_count(plane_size, 1, RC_SBATCH_MAX_16, &count, err);
	return field != RC_DISTRIBUTION ||
	       all_among(rc_split(arena, text, ":,"), DISTRIBUTIONS "|plane", err);
}

static bool read_flag(struct rc_arena *arena, const struct rc_sbatch_arg *arg,
		      struct rc_request *request, struct rc_error *err)
{
	enum rc_field field = arg->option->field;

	if (!arg->value || rc_choice("|exclusive", arg->value) >= 0)
		rc_set_flag(request, field);
	else if (rc_choice("oversubscribe", arg->value) >= 0)
		rc_set_flag(request, RC_OVERSUBSCRIBE);
	else if (!rc_set_word(arena, request, field, arg->value))
		return rc_fail(err, RC_QUOTED " is not one of %s", arg->value,
			       rc_fields[field].words);
	return true;
}

static bool read_by_kind(struct rc_arena *arena, const struct rc_sbatch_arg *arg,
			 struct rc_request *request, struct rc_error *err)
{
	enum rc_field field = arg->option->field;
	int64_t count = 0;

	switch (rc_fields[field].kind) {
	case RC_COUNT:
		if (!read_count(arg->value, field != RC_CORE_SPEC, arg->option->max, &count, err))
			return false;
		rc_set_number(request, field, count);
		return count || rc_set_word(arena, request, field, "none");
	case RC_BYTES:
		return read_memory(arg, request, err);
	case RC_SECONDS:
		return read_time(arg, request, err);
	case RC_FLAG:
		return read_flag(arena, arg, request, err);
	case RC_TEXT:
		rc_set_text(request, field, arg->value);
		break;
	case RC_NAMES:
	case RC_TEXTS:
		rc_set_list(arena, request, field, rc_split(arena, arg->value, ","));
		if (rc_items(request, field).len > RC_MAX_LIST)
			return rc_fail(err, "has more than %d names", RC_MAX_LIST);
		break;
	case RC_TALLY:
		return read_counted(arena, arg, request, err);
	}
	return check_text(arena, field, arg->value, err);
}

bool read_value(struct rc_arena *arena, const struct rc_sbatch_arg *arg, struct rc_request *request,
		struct rc_error *err)
{
	bool ok;

	if (arg_is(arg, "nodes"))
		ok = read_nodes(arg, request, err);
	else if (arg_is(arg, "extra-node-info"))
		ok = read_node_layout(arena, arg, request, err);
	else if (rc_fields[arg->option->field].group == RC_GPU_COUNTS)
		ok = read_counted(arena, arg, request, err);
	else
		ok = read_by_kind(arena, arg, request, err);
	return ok || rc_blame_at(err, arg->place, arg_label(arena, arg));
}
