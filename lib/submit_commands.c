#include "submit_commands.h"

#include "text.h"

static const struct {
	const char *command, *attribute;
	enum rc_field field;
} modelled[] = {
	{ "request_cpus", "RequestCpus", RC_VCPUS },
	{ "request_memory", "RequestMemory", RC_RAM_PER_NODE },
	{ "request_disk", "RequestDisk", RC_DISK },
	{ "request_gpus", "RequestGPUs", RC_GPUS },
	{ "gpus_minimum_memory", "GPUsMinMemory", RC_GPU_RAM },
	{ "allowed_execute_duration", "AllowedExecuteDuration", RC_TIME },
	{ "concurrency_limits", "ConcurrencyLimits", RC_LICENSES },
	{ "accounting_group", "AcctGroup", RC_ACCOUNT },
	{ "batch_name", "JobBatchName", RC_NAME },
	{ "machine_count", "MinHosts", RC_NODES },
	{ "hold", "JobStatus", RC_HOLD },
};

static bool names(const char *line, const char *name)
{
	const char *rest = rc_after_any_case(line, name);

	return rest && *rc_skip_spaces(rest) == '=';
}

bool rc_submit_check_extra(struct rc_list lines, struct rc_error *err)
{
	for (size_t i = 0; i < lines.len; i++) {
		const char *line = rc_skip_spaces(lines.items[i].text);
		const char *name =
			rc_after_any_case(line, "MY.") ? line + 3 : line + (*line == '+');

		if (strpbrk(line, "\r\n") || !strchr(line, '='))
			return rc_fail(err, RC_QUOTED " is not one line of the form name = value",
				       line);
		for (size_t m = 0; m < RC_LENGTH(modelled); m++)
			if (names(line, modelled[m].command) || names(name, modelled[m].attribute))
				return rc_fail(err, RC_QUOTED " sets what a field holds (use %s)",
					       line, rc_fields[modelled[m].field].name);
	}
	return true;
}
