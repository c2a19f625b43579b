#include "record/gres.h"

#include "core/text.h"

const struct rc_scope_fields rc_scopes[RC_SCOPE_COUNT] = {
	[RC_PER_JOB] = { RC_GPUS, RC_GRES_PER_JOB },
	[RC_PER_NODE] = { RC_GPUS_PER_NODE, RC_GRES },
	[RC_PER_SOCKET] = { RC_GPUS_PER_SOCKET, RC_GRES_PER_SOCKET },
	[RC_PER_TASK] = { RC_GPUS_PER_TASK, RC_GRES_PER_TASK },
};

const char *rc_gpu_type(const char *gres_name)
{
	return strcmp(gres_name, "gpu") == 0 ? "" : rc_after(gres_name, "gpu:");
}

bool rc_has_gpu_count(const struct rc_request *request)
{
	for (enum rc_scope scope = 0; scope < RC_SCOPE_COUNT; scope++)
		if (rc_has(request, rc_scopes[scope].gpus))
			return true;
	return false;
}

/* The first GPU among the tallies with a name other than the given one, or NULL. */
static const char *gpu_other_than(const struct rc_request *request, const char *name)
{
	for (enum rc_scope scope = 0; scope < RC_SCOPE_COUNT; scope++) {
		struct rc_list tally = rc_items(request, rc_scopes[scope].tally);

		for (size_t i = 0; i < tally.len; i++)
			if (rc_gpu_type(tally.items[i].text) &&
			    strcmp(tally.items[i].text, name) != 0)
				return tally.items[i].text;
	}
	return NULL;
}

bool rc_has_gpu_gres(const struct rc_request *request)
{
	return gpu_other_than(request, "");
}

void rc_drop_gpu_gres(struct rc_arena *arena, struct rc_request *request)
{
	for (enum rc_scope scope = 0; scope < RC_SCOPE_COUNT; scope++) {
		struct rc_list tally = rc_items(request, rc_scopes[scope].tally), rest = { 0 };

		for (size_t i = 0; i < tally.len; i++)
			if (!rc_gpu_type(tally.items[i].text))
				rc_list_add(arena, &rest, tally.items[i].text,
					    tally.items[i].number);
		if (rest.len < tally.len)
			rc_set_list(arena, request, rc_scopes[scope].tally, rest);
	}
}

bool rc_gres_settle(struct rc_arena *arena, struct rc_request *request, struct rc_error *err)
{
	const char *name = gpu_other_than(request, "");

	if (!name)
		return true;

	bool mixed = gpu_other_than(request, name);
	const char *type = rc_gpu_type(name);
	if (rc_has_gpu_count(request) || (rc_has(request, RC_GPU_TYPE) && (mixed || *type)))
		return rc_fail_in(err, "gres",
				  RC_QUOTED " asks for GPUs a second time (keep one way)", name);
	if (mixed)
		return true;
	for (enum rc_scope scope = 0; scope < RC_SCOPE_COUNT; scope++) {
		struct rc_list tally = rc_items(request, rc_scopes[scope].tally);
		const struct rc_item *gpus = rc_list_find(&tally, name);

		if (gpus)
			rc_set_number(request, rc_scopes[scope].gpus, gpus->number);
	}
	if (*type)
		rc_set_text(request, RC_GPU_TYPE, type);
	rc_drop_gpu_gres(arena, request);
	return true;
}
