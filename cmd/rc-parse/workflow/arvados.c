/* Arvados: bare runtime_constraints, or a container record.  Throughout, 0 means unset. */
#include <strings.h>

#include "core/text.h"
#include "rc-parse/workflow/workflow.h"

#define CONSTRAINTS "ram|vcpus|keep_cache_ram|keep_cache_disk|API|gpu|cuda"
#define RECORD_KEYS "runtime_constraints|scheduling_parameters|mounts|container_image"

bool is_arvados(jv record)
{
	return has_any(record, RECORD_KEYS "|keep_cache_ram|keep_cache_disk|API|cuda") ||
	       rc_json_is(rc_json_get(record, "gpu"), JV_KIND_OBJECT);
}

/* Most keys of a record say nothing of resources, but one so close to these must be a slip. */
static bool check_spelling(struct rc_arena *arena, jv object, const char *keys,
			   struct rc_error *err)
{
	struct rc_list known = rc_split(arena, keys, "|");

	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) {
		struct rc_guess guess = { .word = m.key };

		for (size_t i = 0; i < known.len; i++)
			rc_guess_offer(&guess, known.items[i].text);
		if (guess.best && guess.edits)
			return rc_fail_in(err, m.key, "unknown key (try %s)", guess.best);
	}
	return check_object(object, NULL, err);
}

/* Arvados has only plain amounts, which are spelled like ours. */
static bool get_number(jv object, const char *key, enum rc_kind kind, int64_t *number,
		       struct rc_error *err)
{
	return rc_amount_read(rc_json_get(object, key), kind, number, err) ||
	       rc_blame(err, "%s", key);
}

static bool is_stated(jv value)
{
	return *string_of(value) || rc_json_length(value) > 0;
}

static bool read_devices(struct rc_run *run, jv devices, const char *keys,
			 struct rc_request *request, struct rc_error *err)
{
	int64_t count, vram_bytes;

	if (!check_object(devices, keys, err) ||
	    !get_number(devices, "device_count", RC_COUNT, &count, err) ||
	    !get_number(devices, "vram", RC_BYTES, &vram_bytes, err))
		return false;
	if (!count || rc_has(request, RC_GPUS))
		return true;
	rc_set_number(request, RC_GPUS, count);
	rc_set_number(request, RC_GPU_RAM, vram_bytes);
	if (rc_choice("|cuda", string_of(rc_json_get(devices, "stack"))) < 0 ||
	    is_stated(rc_json_get(devices, "driver_version")) ||
	    is_stated(rc_json_get(devices, "hardware_target")) ||
	    is_stated(rc_json_get(devices, "hardware_capability")))
		rc_warn_of_loss(
			run, request, "gpu",
			"the stack, driver version and hardware target are not carried over");
	return true;
}

static bool read_constraints(struct rc_run *run, jv constraints, struct rc_request *request,
			     struct rc_error *err)
{
	int64_t ram_bytes, cache_bytes, disk_bytes, vcpus;

	if (!check_object(constraints, CONSTRAINTS, err) ||
	    !get_number(constraints, "ram", RC_BYTES, &ram_bytes, err) ||
	    !get_number(constraints, "vcpus", RC_COUNT, &vcpus, err) ||
	    !get_number(constraints, "keep_cache_ram", RC_BYTES, &cache_bytes, err) ||
	    !get_number(constraints, "keep_cache_disk", RC_BYTES, &disk_bytes, err))
		return false;
	rc_set_number(request, RC_RAM, ram_bytes);
	if (!rc_check_memory(request, err)) /* before the cache can hide a slip */
		return false;
	if (ram_bytes && !rc_add(ram_bytes, cache_bytes, &ram_bytes, err))
		return rc_blame(err, "keep_cache_ram");
	/* The cache alone would become the limit of the whole job. */
	if (!ram_bytes && cache_bytes)
		rc_warn_of_loss(run, request, "keep_cache_ram", "not counted, since ram is unset");
	rc_set_number(request, RC_RAM, ram_bytes);
	rc_set_number(request, RC_VCPUS, vcpus);
	rc_set_number(request, RC_DISK, disk_bytes);

	/* The legacy key comes first because, with a count, it replaces the other. */
	if (!read_devices(run, rc_json_get(constraints, "cuda"),
			  "device_count|driver_version|hardware_capability", request, err))
		return rc_blame(err, "cuda");
	return read_devices(run, rc_json_get(constraints, "gpu"),
			    "device_count|vram|stack|driver_version|hardware_target", request,
			    err) ||
	       rc_blame(err, "gpu");
}

static bool read_scheduling(struct rc_run *run, jv parameters, struct rc_request *request,
			    struct rc_error *err)
{
	int64_t seconds;

	if (!check_spelling(&run->arena, parameters, "partitions|max_run_time", err) ||
	    !get_number(parameters, "max_run_time", RC_SECONDS, &seconds, err))
		return false;
	rc_set_number(request, RC_TIME, seconds);
	return rc_field_read(&run->arena, rc_json_get(parameters, "partitions"), request,
			     RC_PARTITIONS, err) ||
	       rc_blame(err, "partitions");
}

static bool add_mount(jv mount, int64_t *bytes, struct rc_error *err)
{
	jv kind = rc_json_get(mount, "kind");
	const char *name = string_of(kind);
	int64_t capacity;

	if (!check_object(mount, NULL, err) ||
	    !get_number(mount, "capacity", RC_BYTES, &capacity, err))
		return false;
	if (capacity && rc_choice("tmp|collection|file|json|text|git_tree", name) < 0) {
		rc_json_unexpected(kind, "\"tmp\" beside a capacity", err);
		return rc_blame(err, "kind");
	}
	return strcasecmp(name, "tmp") != 0 || rc_add(*bytes, capacity, bytes, err);
}

static bool sum_tmp_mounts(jv mounts, int64_t *bytes, struct rc_error *err)
{
	*bytes = 0;
	for (struct rc_json_member m = { .object = mounts }; rc_json_next(&m);)
		if (!add_mount(m.value, bytes, err))
			return rc_blame(err, "%s", m.key);
	return check_object(mounts, NULL, err);
}

/*
 * An image is named HASH+N, with N the length of its manifest: 80 bytes, and 42 more for each
 * block of 64 MiB.  Any other name tells nothing of the size.
 */
static bool estimate_image(jv image, int64_t *bytes, struct rc_error *err)
{
	enum { HASH_DIGITS = 32, MANIFEST_BYTES = 80, BYTES_PER_BLOCK = 42 };
	const char *name = string_of(image);
	int64_t length;

	*bytes = 0;
	if (strspn(name, RC_DIGITS "abcdef") != HASH_DIGITS || name[HASH_DIGITS] != '+')
		return true;
	name += HASH_DIGITS + 1;
	if (!*name || name[strspn(name, RC_DIGITS)])
		return true;
	return rc_parse_count(name, &length, err) &&
	       rc_multiply(rc_max(0, length - MANIFEST_BYTES) / BYTES_PER_BLOCK, 64 * RC_MIB, bytes,
			   err);
}

/* The image is unpacked once, and loaded through a buffer that the tmp mounts reuse later. */
static bool add_scratch(jv record, struct rc_request *request, struct rc_error *err)
{
	int64_t tmp_bytes, image_bytes, bytes;

	if (!estimate_image(rc_json_get(record, "container_image"), &image_bytes, err))
		return rc_blame(err, "container_image");
	if (!sum_tmp_mounts(rc_json_get(record, "mounts"), &tmp_bytes, err) ||
	    !rc_add(rc_max(tmp_bytes, image_bytes), image_bytes, &bytes, err) ||
	    !rc_add(bytes, rc_number(request, RC_DISK), &bytes, err))
		return rc_blame(err, "mounts");
	rc_set_number(request, RC_DISK, bytes);
	return true;
}

bool read_arvados(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err)
{
	if (!has_any(record, RECORD_KEYS "|uuid"))
		return read_constraints(run, record, request, err);
	for (struct rc_json_member m = { .object = record }; rc_json_next(&m);)
		if (rc_choice(CONSTRAINTS, m.key) >= 0)
			return rc_fail_in(err, m.key,
					  "belongs in a container's runtime_constraints");
	if (!check_spelling(&run->arena, record, RECORD_KEYS, err))
		return false;
	if (!read_constraints(run, rc_json_get(record, "runtime_constraints"), request, err))
		return rc_blame(err, "runtime_constraints");
	if (!read_scheduling(run, rc_json_get(record, "scheduling_parameters"), request, err))
		return rc_blame(err, "scheduling_parameters");
	return add_scratch(record, request, err);
}
