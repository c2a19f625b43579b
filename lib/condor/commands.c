#include "condor/commands.h"

#include <stdio.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"

const struct rc_submit_command rc_submit_commands[] = {
	{ "batch_name", "JobBatchName", "JobBatchName", RC_NAME },
	{ "accounting_group", "AccountingGroup", NULL, RC_ACCOUNT },
	{ "machine_count", "node_count", NULL, RC_NODES, 1 },
	{ "request_cpus", "RequestCpus", "RequestCpus", RC_VCPUS, 1 },
	{ "request_memory", "RequestMemory", "RequestMemory", RC_RAM_PER_NODE, RC_MIB },
	{ "request_disk", "RequestDisk", "RequestDisk", RC_DISK, RC_KIB },
	{ "request_gpus", "RequestGPUs", "RequestGPUs", RC_GPUS, 1 },
	{ "gpus_minimum_memory", "GPUsMinMemory", "GPUsMinMemory", RC_GPU_RAM, RC_MIB },
	{ "allowed_execute_duration", "AllowedExecuteDuration", "AllowedExecuteDuration", RC_TIME,
	  1 },
	{ "concurrency_limits", NULL, NULL, RC_LICENSES },
	{ "hold", NULL, NULL, RC_HOLD },
	{ NULL },
};

const struct rc_submit_command *rc_submit_command_for(enum rc_field field)
{
	const struct rc_submit_command *command = rc_submit_commands;

	while (command->name && command->field != field)
		command++;
	return command->name ? command : NULL;
}

const struct rc_submit_command *rc_submit_command(const char *name)
{
	const char *attribute = rc_after_any_case(name, "MY.");

	for (const struct rc_submit_command *command = rc_submit_commands; command->name; command++)
		if (attribute ? rc_choice(command->attribute, attribute) == 0
			      : rc_choice(command->name, name) == 0 ||
					rc_choice(command->alias, name) == 0)
			return command;
	return NULL;
}

bool rc_bears_on_matchmaking(const char *line)
{
	static const char *const beginnings[] = { "+",           "require",    "request",
						  "rank",        "gpus_",      "universe",
						  "concurrency", "accounting", "container",
						  "docker" };

	for (size_t i = 0; i < RC_LENGTH(beginnings); i++)
		if (rc_after_any_case(line, beginnings[i]))
			return true;
	return false;
}

size_t rc_attribute_length(const char *text)
{
	return rc_is_digit(*text) ? 0 : strspn(text, RC_LETTERS RC_DIGITS "_");
}

bool rc_is_limit_name(const char *text)
{
	size_t len = rc_attribute_length(text);

	if (len && text[len] == '.')
		len = rc_attribute_length(text += len + 1);
	return len && !text[len];
}

bool rc_submit_split(struct rc_arena *arena, const char *line, const char **name,
		     const char **value)
{
	bool forced = *(line = rc_skip_spaces(line)) == '+';
	int len = (int)strspn(line + forced, RC_LETTERS RC_DIGITS "_.");
	const char *equals = rc_skip_spaces(line + forced + len);

	if (len == 0 || *equals != '=')
		return false;
	*name = rc_format(arena, "%s%.*s", forced ? "MY." : "", len, line + forced);
	*value = rc_trimmed(arena, equals + 1, strlen(equals + 1));
	return true;
}

bool rc_submit_check_extra(struct rc_arena *arena, struct rc_list lines, struct rc_error *err)
{
	for (size_t i = 0; i < lines.len; i++) {
		const char *line = lines.items[i].text, *name, *value;
		const struct rc_submit_command *command;

		if (strpbrk(line, "\r\n") || !rc_submit_split(arena, line, &name, &value) ||
		    rc_choice("queue|if|elif|else|endif", name) >= 0 ||
		    (*value && value[strlen(value) - 1] == '\\'))
			return rc_fail(err, RC_QUOTED " is not one line of the form name = value",
				       line);
		if ((command = rc_submit_command(name)))
			return rc_fail(err, RC_QUOTED " sets what a field holds (use %s)", line,
				       rc_fields[command->field].name);
	}
	return true;
}

bool rc_submit_check_job_lines(struct rc_arena *arena, const struct rc_request *request,
			       int64_t jobs, struct rc_error *err)
{
	struct rc_list each = rc_items(request, RC_JOB_LINES);

	if (each.len && (int64_t)each.len != jobs)
		return rc_refuse_in(err, "job_lines", "is for %zu jobs, and the array has %" PRId64,
				    each.len, jobs);
	for (size_t i = 0; i < each.len; i++)
		if (!rc_submit_check_extra(arena, rc_split(arena, each.items[i].text, "\n"), err))
			return rc_blame(err, "job_lines[%zu]", i);
	return true;
}

bool rc_parse_time_attribute(const char *text, struct rc_time_attribute *attribute,
			     struct rc_error *err)
{
	static const struct rc_unit units[] = {
		{ "", 1 }, { ":s", 1 }, { ":m", RC_MINUTE }, { ":h", RC_HOUR }, { NULL, 0 },
	};
	const char *name = text + (*text == '+');
	size_t len = rc_attribute_length(name);

	attribute->unit_seconds = rc_unit_factor(units, name + len, strlen(name + len));
	if (!len || len + sizeof "MY." > sizeof attribute->name || !attribute->unit_seconds)
		return rc_fail(err, RC_QUOTED " is not of the form NAME[:s|m|h]", text);
	snprintf(attribute->name, sizeof attribute->name, "MY.%.*s", (int)len, name);
	return true;
}
