/* Lists of counted things: GPUs, other generic resources, licenses.  All go into tallies. */
#include <inttypes.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/sbatch/sbatch.h"
#include "record/gres.h"

/* clang-format off */
static const struct rc_unit gres_units[] = {
	{ "", 1 },
	{ "K", RC_KIB }, { "KiB", RC_KIB }, { "KB", 1000 },
	{ "M", RC_MIB }, { "MiB", RC_MIB }, { "MB", 1000000 },
	{ "G", RC_GIB }, { "GiB", RC_GIB }, { "GB", 1000000000 },
	{ "T", RC_TIB }, { "TiB", RC_TIB }, { "TB", 1000000000000 },
	{ "P", RC_PIB }, { "PiB", RC_PIB }, { "PB", 1000000000000000 },
	{ NULL, 0 },
};
/* clang-format on */

/* Slurm would take "-1" and "1.5" for the names of types, but nobody means that. */
static bool is_bad_count(const char *text)
{
	struct rc_decimal decimal;
	const char *end = rc_scan_decimal(text + (*text == '-'), &decimal);

	return !*text || (end && !*end);
}

/* item = name [":" type] [(":" | "=") count [unit]].  The text of the result is name[:type]. */
static bool parse_item(struct rc_arena *arena, const char *text, struct rc_item *item,
		       struct rc_error *err)
{
	const char *equals = strrchr(text, '='), *mark = equals ? equals : strrchr(text, ':');
	const char *last = mark ? mark + 1 : text, *suffix = last + strspn(last, RC_DIGITS);
	int64_t factor = suffix > last ? rc_unit_factor(gres_units, suffix, strlen(suffix)) : 0;

	*item = (struct rc_item){ text, 1 };
	if (factor) {
		if (!rc_scan_digits(last, &item->number) ||
		    !rc_multiply(item->number, factor, &item->number, err))
			return rc_fail(err, RC_QUOTED " is too large", last);
		item->text = rc_copy(arena, text, mark ? (size_t)(mark - text) : 0);
	} else if (equals || is_bad_count(last) || strchr(text, ':') != strrchr(text, ':')) {
		return rc_fail(err, RC_QUOTED " is not a count", last);
	}
	if (!*item->text || *item->text == ':' || strchr(item->text, '=') ||
	    strchr(item->text, ':') != strrchr(item->text, ':'))
		return rc_fail(err, RC_QUOTED " is not of the form NAME[:TYPE][:COUNT]", text);
	return true;
}

/* A name that comes again replaces the count, except that licenses add up. */
static bool tally(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		  struct rc_item item, struct rc_error *err)
{
	struct rc_list list = rc_items(request, field);
	struct rc_item *known = rc_list_find(&list, item.text);

	if (item.number == 0)
		return true;
	if (known && field == RC_LICENSES && !rc_add(item.number, known->number, &item.number, err))
		return false;
	if (field == RC_LICENSES && item.number > INT32_MAX)
		return rc_fail(err, "%" PRId64 " is too large: Slurm holds at most %d", item.number,
			       INT32_MAX);
	if (known)
		known->number = item.number;
	else if (list.len < RC_MAX_LIST)
		rc_list_add(arena, &list, item.text, item.number);
	else
		return rc_fail(err, "has more than %d names", RC_MAX_LIST);
	rc_set_list(arena, request, field, list);
	return true;
}

/* license = name [(":" | "=") count].  Newer Slurm's alternatives, a:1|b:2, pass as one name. */
static bool read_license(struct rc_arena *arena, const char *text, struct rc_request *request,
			 struct rc_error *err)
{
	const char *last = strrchr(text, '|'), *mark = strpbrk(last ? last : text, ":=");
	struct rc_item item = { mark ? rc_copy(arena, text, (size_t)(mark - text)) : text, 1 };

	if (!*item.text || (mark && (!mark[1] || mark[1 + strspn(mark + 1, RC_DIGITS)])))
		return rc_fail(err, RC_QUOTED " is not of the form NAME[:COUNT]", text);
	return (!mark || rc_parse_count(mark + 1, &item.number, err)) &&
	       tally(arena, request, RC_LICENSES, item, err);
}

/* tres = "cpu" count | "gres/" item | "license/" item */
static bool read_tres(struct rc_arena *arena, const char *text, struct rc_request *request,
		      struct rc_error *err)
{
	const char *name;
	struct rc_item item;

	if ((name = rc_after(text, "gres/")) || (name = rc_after(text, "gres:")))
		return parse_item(arena, name, &item, err) &&
		       tally(arena, request, RC_GRES_PER_TASK, item, err);
	if ((name = rc_after(text, "license/")) || (name = rc_after(text, "license:")))
		return parse_item(arena, name, &item, err) &&
		       tally(arena, request, RC_LICENSES_PER_TASK, item, err);
	if (!parse_item(arena, text, &item, err))
		return false;
	if (strcasecmp(item.text, "cpu") != 0)
		return rc_fail(err, RC_QUOTED " is none of cpu, gres/NAME and license/NAME", text);
	if (item.number < 1 || item.number > RC_SBATCH_MAX_16)
		return rc_fail(err, RC_QUOTED " is not from 1 to %" PRId64, text, RC_SBATCH_MAX_16);
	rc_set_number(request, RC_VCPUS, item.number);
	return true;
}

static bool read_gpus(struct rc_arena *arena, const char *text, enum rc_field field,
		      struct rc_request *request, struct rc_error *err)
{
	enum rc_scope scope = 0;
	struct rc_item item;

	while (rc_scopes[scope].gpus != field)
		scope++;
	if (!parse_item(arena, rc_format(arena, "gpu:%s", text), &item, err))
		return false;
	if (scope == RC_PER_TASK && strcmp(rc_gpu_type(item.text), text) == 0)
		return rc_fail(err, RC_QUOTED " has no count, so sbatch would ask for no GPU",
			       text);
	return tally(arena, request, rc_scopes[scope].tally, item, err);
}

static bool read_one(struct rc_arena *arena, const char *text, enum rc_field field,
		     struct rc_request *request, struct rc_error *err)
{
	const char *name = rc_after(text, "gres/");
	struct rc_item item;

	if (field == RC_LICENSES)
		return read_license(arena, text, request, err);
	if (field == RC_GRES_PER_TASK)
		return read_tres(arena, text, request, err);
	if (field != RC_GRES)
		return read_gpus(arena, text, field, request, err);
	return parse_item(arena, name ? name : text, &item, err) &&
	       tally(arena, request, RC_GRES, item, err);
}

bool read_counted(struct rc_arena *arena, const struct rc_sbatch_arg *arg,
		  struct rc_request *request, struct rc_error *err)
{
	enum rc_field field = arg->option->field;
	struct rc_list texts = rc_split(arena, arg->value, field == RC_LICENSES ? ",;" : ",");

	if (field == RC_GRES && strcasecmp(arg->value, "none") == 0)
		return true;
	for (size_t i = 0; i < texts.len; i++)
		if (!read_one(arena, texts.items[i].text, field, request, err))
			return false;
	return true;
}
