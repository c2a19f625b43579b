/* WDL: a task's runtime section, which 1.2 calls requirements.  Its G and GB are decimal. */
#include "core/text.h"
#include "rc-parse/workflow/workflow.h"

#define CARRIED "cpu|memory|disks|gpu|gpuCount|gpuType|time_minutes"
#define NO_RESOURCES                                                                               \
	"container|docker|maxRetries|max_retries|returnCodes|return_codes|continueOnReturnCode|"   \
	"failOnStderr|preemptible|maxCpu|maxMemory|shortTask|localizationOptional|inputs|outputs"

/* clang-format off */
static const struct rc_unit units[] = {
	{ "B", 1 },
	{ "K", 1000 },          { "KB", 1000 },          { "Ki", RC_KIB }, { "KiB", RC_KIB },
	{ "M", 1000000 },       { "MB", 1000000 },       { "Mi", RC_MIB }, { "MiB", RC_MIB },
	{ "G", 1000000000 },    { "GB", 1000000000 },    { "Gi", RC_GIB }, { "GiB", RC_GIB },
	{ "T", 1000000000000 }, { "TB", 1000000000000 }, { "Ti", RC_TIB }, { "TiB", RC_TIB },
	{ NULL, 0 },
};
/* clang-format on */

bool is_wdl(jv record)
{
	return rc_json_is(rc_json_get(record, "runtime"), JV_KIND_OBJECT) ||
	       has_any(rc_json_get(record, "requirements"), CARRIED "|fpga|" NO_RESOURCES) ||
	       has_any(record, "cpu|memory|disks") ||
	       rc_json_is(rc_json_get(record, "gpu"), JV_KIND_TRUE);
}

/* size = decimal [unit].  Cromwell's kinds of disk may stand in the unit's place. */
static bool add_size(const char *text, int64_t bare_unit, int64_t *bytes, struct rc_error *err)
{
	struct rc_decimal decimal;
	const char *end = rc_scan_decimal(text, &decimal), *unit = end ? rc_skip_spaces(end) : "";
	bool bare = !*unit || (bare_unit > 1 && rc_choice("HDD|SSD|LOCAL", unit) >= 0);
	int64_t factor = bare ? bare_unit : rc_unit_factor(units, unit, strlen(unit)), size;

	if (!end || !factor)
		return rc_fail(err, RC_QUOTED " is not a size (try \"2 GiB\")", text);
	if (!rc_scale(&decimal, factor, RC_ROUND_UP, &size))
		return rc_fail(err, RC_QUOTED " is too large", text);
	return rc_add(*bytes, size, bytes, err);
}

/* disk = [mount point] size, in GiB unless it says otherwise */
static bool add_disks(struct rc_arena *arena, jv value, int64_t *bytes, struct rc_error *err)
{
	const char *text;

	if (!number_text(arena, value, &text, err))
		return false;

	struct rc_list disks = rc_split(arena, text, ",");
	for (size_t i = 0; i < disks.len; i++) {
		const char *disk =
			rc_trimmed(arena, disks.items[i].text, strlen(disks.items[i].text));

		if (!rc_is_digit(*disk) && *disk != '.' && strpbrk(disk, RC_SPACES))
			disk = rc_skip_spaces(strpbrk(disk, RC_SPACES));
		if (!add_size(disk, RC_GIB, bytes, err))
			return false;
	}
	return true;
}

static bool read_attribute(struct rc_arena *arena, const char *key, jv value,
			   struct rc_request *request, struct rc_error *err)
{
	static const enum rc_field fields[] = { RC_VCPUS, RC_RAM,      RC_DISK, RC_GPUS,
						RC_GPUS,  RC_GPU_TYPE, RC_TIME };
	enum rc_field field = fields[rc_choice(CARRIED, key)];
	int64_t amount = 0;
	const char *text;
	bool ok = true;

	if (field == RC_GPU_TYPE)
		return rc_field_read(arena, value, request, field, err);
	if (field == RC_RAM) {
		ok = number_text(arena, value, &text, err) && add_size(text, 1, &amount, err);
	} else if (field == RC_DISK && rc_json_is(value, JV_KIND_ARRAY)) {
		for (int i = 0; ok && i < rc_json_length(value); i++)
			ok = add_disks(arena, rc_json_item(value, i), &amount, err);
	} else if (field == RC_DISK) {
		ok = add_disks(arena, value, &amount, err);
	} else if (field == RC_GPUS &&
		   (rc_json_is(value, JV_KIND_TRUE) || rc_json_is(value, JV_KIND_FALSE) ||
		    rc_choice("true|false", string_of(value)) >= 0)) {
		amount =
			rc_json_is(value, JV_KIND_TRUE) || rc_choice("true", string_of(value)) == 0;
	} else {
		ok = read_scaled(arena, value, field == RC_TIME ? RC_MINUTE : 1, &amount, err);
	}
	rc_set_number(request, field, rc_max(amount, rc_number(request, field)));
	return ok;
}

bool is_wdl_amount(const char *key)
{
	return rc_choice(CARRIED, key) >= 0;
}

bool read_wdl_attribute(struct rc_run *run, const char *key, jv value, struct rc_request *request,
			struct rc_error *err)
{
	if (rc_json_is(value, JV_KIND_NULL) ||
	    (rc_json_is(value, JV_KIND_FALSE) && rc_choice("fpga", key) == 0) ||
	    rc_choice(NO_RESOURCES, key) >= 0)
		return true;
	if (is_wdl_amount(key))
		return read_attribute(&run->arena, key, value, request, err) ||
		       rc_blame(err, "%s", key);
	lose(run, request, key, "not carried over, as no field holds it");
	return true;
}

static bool read_runtime(struct rc_run *run, jv runtime, struct rc_request *request,
			 struct rc_error *err)
{
	for (struct rc_json_member m = { .object = runtime }; rc_json_next(&m);)
		if (!read_wdl_attribute(run, m.key, m.value, request, err))
			return false;
	return check_object(runtime, NULL, err);
}

bool read_wdl(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err)
{
	static const char *const sections[] = { "runtime", "requirements" };

	if (!has_any(record, "runtime|requirements"))
		return read_runtime(run, record, request, err);
	for (size_t i = 0; i < RC_LENGTH(sections); i++)
		if (!read_runtime(run, rc_json_get(record, sections[i]), request, err))
			return rc_blame(err, "%s", sections[i]);
	if (has_any(rc_json_get(record, "hints"), WDL_DEVICE_HINTS))
		lose(run, request, "hints", WDL_HINTS_LOST);
	return true;
}
