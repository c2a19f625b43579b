#include "rc-rank/config.h"

#include "core/text.h"

/* Those of HTCondor 25.7, for what rc-rank and rc-policy's output read, and their neighbours. */
static const struct {
	const char *name, *value;
} defaults[] = {
	{ "NEGOTIATOR_PRE_JOB_RANK", STOCK_PRE_JOB_RANK },
	{ "NEGOTIATOR_POST_JOB_RANK", STOCK_POST_JOB_RANK },
	{ "PREEMPTION_RANK", STOCK_PREEMPTION_RANK },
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
	{ "DAEMON_LIST", "MASTER" },
	{ "FLOCK_COLLECTOR_HOSTS", "$(FLOCK_TO)" },
	{ "REQUIRE_LOCAL_CONFIG_FILE", "true" },
	{ "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP",
	  "^((\\..*)|(.*\\.pl)|(.*\\.py)|(.*\\.sh)|(.*~)|(#.*)|(.*\\.rpmsave)|(.*\\.rpmnew)|(.*\\.dpkg-old)|(.*\\.dpkg-dist)|(.*\\.cfsaved))$" },
	{ "StateTimer", "(time() - EnteredCurrentState)" },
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

bool load_config(struct config *config, struct rc_run *run, struct rc_list files,
		 const char *subsystem, struct rc_error *err)
{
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
	return read_config_files(config, run, files, err);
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
