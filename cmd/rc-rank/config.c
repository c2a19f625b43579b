#include "rc-rank/config.h"

#include <strings.h>

#include "core/text.h"
#include "filter/input.h"

/* Those of HTCondor 25.7, for what rc-rank and rc-policy's output read, and their neighbours. */
static const struct {
	const char *name, *value;
} defaults[] = {
	{ "NEGOTIATOR_PRE_JOB_RANK",
	  "(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory" },
	{ "NEGOTIATOR_POST_JOB_RANK",
	  "(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) - SlotID - 1.0e10*(Offline=?=True))" },
	{ "PREEMPTION_RANK",
	  "(RemoteUserPrio * 1000000) - ifThenElse(isUndefined(TotalJobRuntime), 0, TotalJobRuntime)" },
	{ "PREEMPTION_REQUIREMENTS", "False" },
	{ "NEGOTIATOR_CONSIDER_PREEMPTION", "true" },
	{ "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "false" },
	{ "NEGOTIATOR_DEPTH_FIRST", "false" },
	{ "NEGOTIATOR_INTERVAL", "60" },
	{ "NEGOTIATOR_MATCHLIST_CACHING", "true" },
	{ "NEGOTIATOR_USE_SLOT_WEIGHTS", "true" },
	{ "CLAIM_PARTITIONABLE_LEFTOVERS", "$(NEGOTIATOR_USE_SLOT_WEIGHTS)" },
	{ "CLAIM_WORKLIFE", "1200" },
	{ "CONSUMPTION_POLICY", "false" },
	{ "CONSUMPTION_CPUS", "quantize(target.RequestCpus,{1})" },
	{ "CONSUMPTION_MEMORY", "quantize(target.RequestMemory,{128})" },
	{ "CONSUMPTION_DISK", "quantize(target.RequestDisk,{1024})" },
	{ "MODIFY_REQUEST_EXPR_REQUESTCPUS", "quantize(RequestCpus,{1})" },
	{ "MODIFY_REQUEST_EXPR_REQUESTMEMORY", "quantize(RequestMemory,{128})" },
	{ "MODIFY_REQUEST_EXPR_REQUESTDISK", "quantize(RequestDisk,{Target.DiskQuantum?:1024})" },
	{ "SLOT_WEIGHT", "Cpus" },
	{ "START", "True" },
	{ "SUSPEND", "False" },
	{ "CONTINUE", "True" },
	{ "PREEMPT", "False" },
	{ "KILL", "False" },
	{ "WANT_SUSPEND", "False" },
	{ "WANT_VACATE", "True" },
	{ "IS_OWNER", "False" },
	{ "MaxVacateTime", "10 * $(MINUTE)" },
	{ "MachineMaxVacateTime", "$(MaxVacateTime)" },
	{ "UPDATE_INTERVAL", "300" },
	{ "PRIORITY_HALFLIFE", "86400" },
	{ "DEFAULT_PRIO_FACTOR", "1000" },
	{ "GROUP_ACCEPT_SURPLUS", "false" },
	{ "GROUP_AUTOREGROUP", "false" },
	{ "MAX_JOBS_PER_OWNER", "100000" },
	{ "MAX_JOBS_PER_SUBMISSION", "20000" },
	{ "JOB_DEFAULT_REQUESTCPUS", "1" },
	{ "JOB_DEFAULT_REQUESTMEMORY", "128" },
	{ "JOB_DEFAULT_REQUESTDISK", "MAX({1024, (TransferInputSizeMB+1) * 1.25}) * 1024" },
	{ "MINUTE", "60" },
	{ "HOUR", "3600" },
};

static struct value evaluate_alone(struct evaluation *ev, const struct node *node)
{
	struct scope *nowhere = rc_alloc(ev->arena, 1, sizeof *nowhere);

	nowhere->ad = rc_alloc(ev->arena, 1, sizeof *nowhere->ad);
	return evaluate(ev, node, nowhere);
}

static enum rc_outcome evaluate_for_macro(struct rc_arena *arena, const char *text,
					  struct value *value, struct rc_error *err)
{
	struct evaluation ev = { arena };
	const char *fault;
	const struct node *node = parse(arena, slice_of(text), OLD_SYNTAX, &fault, err);

	if (!node)
		return RC_NOT_AN_EXPRESSION;
	*value = evaluate_alone(&ev, node);
	return ev.unknown || ev.broken ? RC_NOT_KNOWN : RC_KNOWN;
}

/* HTCondor takes the first word for the name, passes over any others, and still accepts ":". */
static bool read_statement(void *data, const char *line, struct rc_lines *lines,
			   struct rc_error *err)
{
	struct rc_macro_reader *reader = data;
	const char *sign = strpbrk(line, "=:");
	const char *name = rc_copy(reader->macros->arena, line, strcspn(line, RC_SPACES "=:"));

	if (*line == '[' && !line[strlen(name)])
		return true;
	if (!sign)
		return rc_fail(err, RC_QUOTED " is not of the form NAME = value", line);
	if (*sign == ':' && strcasecmp(name, "use") == 0) {
		rc_warn(reader->run, lines->place, NULL,
			"templates are not built in, so this line is passed over (condor_config_val -dump expands them)");
		return true;
	}
	rc_warn(reader->run, lines->place, NULL, "HTCondor reads this line as \"%.80s = ...\"",
		name);
	return rc_read_definition(reader, name, sign + 1, lines->place, err);
}

/* Unlike other input, a configuration file may be empty. */
static bool read_file(struct rc_macro_reader *reader, const char *name, struct rc_error *err)
{
	struct rc_input in;

	reader->run->may_be_empty = true;
	bool ok = rc_input_open(&in, reader->run, name, err) && rc_input_rest(&in, err) &&
		  rc_read_macro_text(reader, in.window, in.place, err);
	reader->run->may_be_empty = false;
	rc_input_close(&in);
	return ok;
}

bool load_config(struct config *config, struct rc_run *run, struct rc_list files,
		 const char *subsystem, struct rc_error *err)
{
	struct rc_macro_reader reader = { run, &config->macros, read_statement, &reader,
					  .is_configuration = true };
	struct rc_macro *macro;

	config->macros.arena = &config->arena;
	config->macros.evaluate = evaluate_for_macro;
	config->macros.subsystem = subsystem;
	for (size_t i = 0; i < RC_LENGTH(defaults); i++) {
		if (!rc_add_macro(&config->macros, defaults[i].name, &macro, err))
			return false;
		macro->value = defaults[i].value;
	}
	if (!rc_add_macro(&config->macros, "SUBSYSTEM", &macro, err))
		return false;
	macro->value = subsystem;
	for (size_t i = 0; i < files.len; i++)
		if (!read_file(&reader, files.items[i].text, err))
			return false;
	return true;
}

void free_config(struct config *config)
{
	rc_buf_free(&config->macros.text);
	rc_arena_free(&config->arena);
}

bool expand_setting(struct config *config, const char *subsystem, const char *name,
		    struct setting *setting, struct rc_error *err)
{
	struct rc_expansion x = { &config->macros, &config->arena, .origins = &setting->origins };

	config->macros.subsystem = subsystem;

	const struct rc_macro *macro = rc_resolve_macro(&config->macros, name);
	*setting = (struct setting){ name, "", .written = macro && macro->written };
	if (!macro)
		return true;
	if (!rc_expand(&x, macro->value, &setting->text, err))
		return rc_blame_at(err, macro->place, macro->name);
	if (!(x.depends & RC_ON_UNKNOWN))
		return true;
	rc_error_set(err, RC_QUOTED " holds a function that only HTCondor itself can expand",
		     setting->text);
	return rc_blame_at(err, macro->place, macro->name);
}

bool parse_setting(struct config *config, const char *subsystem, const char *name,
		   struct setting *setting, struct rc_error *err)
{
	const char *fault;

	if (!expand_setting(config, subsystem, name, setting, err))
		return false;
	if (!*rc_skip_spaces(setting->text) ||
	    (setting->node =
		     parse(&config->arena, slice_of(setting->text), OLD_SYNTAX, &fault, err)))
		return true;

	const struct rc_macro *macro = rc_resolve_macro(&config->macros, name);
	size_t at = (size_t)(fault - setting->text);
	for (size_t i = setting->origins.len; i-- > 0;)
		if (setting->origins.items[i].start <= at && at < setting->origins.items[i].end)
			macro = setting->origins.items[i].macro;
	rc_error_set(err, "HTCondor cannot parse %s: %s", name,
		     rc_format(&config->arena, "%s", err->text));
	return rc_blame_at(err, macro->place, macro->name);
}

bool test_setting(struct config *config, const char *subsystem, const char *name, bool *truth,
		  struct rc_error *err)
{
	struct evaluation ev = { &config->arena };
	struct setting setting;

	if (!parse_setting(config, subsystem, name, &setting, err))
		return false;
	for (size_t i = 0; !setting.node && i < RC_LENGTH(defaults); i++)
		if (strcmp(defaults[i].name, name) == 0) {
			*truth = rc_choice("false", defaults[i].value) < 0;
			return true;
		}

	struct value value =
		setting.node ? evaluate_alone(&ev, setting.node) : boolean_value(false);
	*truth = is_true(value);
	if (is_number(value))
		return true;
	rc_error_set(err, RC_QUOTED " is neither a boolean nor a number", setting.text);
	return rc_blame_at(err, rc_resolve_macro(&config->macros, name)->place, name);
}
