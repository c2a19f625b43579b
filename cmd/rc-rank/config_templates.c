/* What HTCondor's "use" templates do to matching. */
#include <fnmatch.h>

#include "core/text.h"
#include "rc-rank/config.h"

#define DAEMONS(names) "DAEMON_LIST = $(DAEMON_LIST) " names
#define TRANSFORM(name, steps)                                                                     \
	"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) " name "\nJOB_TRANSFORM_" name               \
	" @=end\n" steps "\n@end\n"

/*
 * The first that matches counts.  A body holds only the settings that rc-rank reads: those of a
 * slot, such as START, reach it in the slot's ad.  Of a transform, only what it sets is given.
 */
static const struct known_template {
	const char *pattern, *body;
	bool whole; /* it sets nothing else */
} templates[] = {
	{ "role:centralmanager", DAEMONS("COLLECTOR NEGOTIATOR"), true },
	{ "role:execute", DAEMONS("STARTD"), true },
	{ "role:submit", DAEMONS("SCHEDD"), true },
	{ "role:get_htcondor_central_manager", "use role : CentralManager" },
	{ "role:get_htcondor_execute", "use role : Execute" },
	{ "role:get_htcondor_submit", "use role : Submit" },
	{ "role:personal", "DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR STARTD SCHEDD" },
	{ "policy:always_run_jobs",
	  "NEGOTIATOR_CONSIDER_PREEMPTION = False\nPREEMPTION_REQUIREMENTS = False\n"
	  "CLAIM_WORKLIFE = 1200\nMaxJobRetirementTime = 2147483647\nSTART = True\nCONTINUE = True\n"
	  "WANT_VACATE = True\nWANT_SUSPEND = False\nSUSPEND = False\nPREEMPT = False\nKILL = False",
	  true },
	{ "policy:desktop*", "CLAIM_WORKLIFE =" },
	{ "policy:uwcs_desktop",
	  "use feature : UWCS_DESKTOP_POLICY_VALUES\nCLAIM_WORKLIFE = $(UWCS_CLAIM_WORKLIFE)\n"
	  "NEGOTIATOR_PRE_JOB_RANK = $(UWCS_NEGOTIATOR_PRE_JOB_RANK)\n"
	  "NEGOTIATOR_POST_JOB_RANK = $(UWCS_NEGOTIATOR_POST_JOB_RANK)\n"
	  "PREEMPTION_RANK = $(UWCS_PREEMPTION_RANK)\n"
	  "PREEMPTION_REQUIREMENTS = $(UWCS_PREEMPTION_REQUIREMENTS)" },
	{ "feature:uwcs_desktop_policy_values",
	  "UWCS_NEGOTIATOR_PRE_JOB_RANK = " STOCK_PRE_JOB_RANK "\n"
	  "UWCS_NEGOTIATOR_POST_JOB_RANK = " STOCK_POST_JOB_RANK "\n"
	  "UWCS_PREEMPTION_RANK = " STOCK_PREEMPTION_RANK "\n"
	  "UWCS_PREEMPTION_REQUIREMENTS = ((SubmitterGroup =?= RemoteGroup) && ($(StateTimer) > (1 * $(HOUR))) && "
	  "(RemoteUserPrio > TARGET.SubmitterUserPrio * 1.2)) || (MY.NiceUser == True)" },
	{ "feature:testingmode_policy_values",
	  "TESTINGMODE_PREEMPTION_REQUIREMENTS = False\nTESTINGMODE_PREEMPTION_RANK = 0\n"
	  "TESTINGMODE_CLAIM_WORKLIFE = 1200" },
	{ "feature:assignaccountinggroup",
	  TRANSFORM("AssignAccountingGroup",
		    "SET AcctGroup\nSET AcctGroupUser\nSET AccountingGroup") },
	{ "feature:assignprojectname", TRANSFORM("SetProjectName", "SET ProjectName") },
	{ "feature:setjobattrfromusermap", TRANSFORM("SetFromUsermap", "SET $(1)") },
	{ "security:*", "" },
	{ "policy:@(hold_if_*|preempt_if*|want_hold_if|limit_job_runtimes|startd_publish_cpususage)",
	  "" },
	{ "policy:onlyregisteredcheckpointdestinations", "" },
	{ "feature:@(gpus*|partitionableslot|staticslots|monitor|*cron*|policy_*|remote_*config)",
	  "" },
	{ "feature:@(adstash|childcollector|commoncloud*|defaultcheckpointdestination|ganglia)",
	  "" },
	{ "feature:@(hpc_annex|jobshaveinstanceids|krb|librarian|metricd|oauth|pelican*|scheddusermapfile)",
	  "" },
};

static bool matches(const char *pattern, const char *name)
{
	return fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool use_template(struct config *config, struct rc_macro_reader *reader, const char *name,
			 struct rc_place place, struct rc_error *err)
{
	const struct known_template *known = templates, *end = templates + RC_LENGTH(templates);

	while (known < end && !matches(known->pattern, name))
		known++;
	if (known == end) {
		config->gap = rc_format(&config->arena, "the template %.80s is not known", name);
		rc_warn(reader->run, place, NULL, "%s, and is passed over", config->gap);
		return true;
	}
	if (!known->whole && config->sought &&
	    !matches("@(NEGOTIATOR_*|PREEMPTION_*|CLAIM_*|CONSUMPTION_*)", config->sought))
		rc_warn(reader->run, place, NULL,
			"of %.80s, only what bears on matching is built in (condor_config_val -dump has the rest)",
			name);
	return rc_read_macro_text(reader, known->body, place, err);
}

/* Arguments in parentheses, which may nest, bear on nothing that is read here. */
static const char *after_arguments(const char *text)
{
	for (int depth = 0; *text && (depth || strchr("(, \t", *text)); text++)
		depth += (*text == '(') - (*text == ')');
	return text;
}

bool use_templates(struct config *config, struct rc_macro_reader *reader, const char *category,
		   const char *names, struct rc_place place, struct rc_error *err)
{
	struct rc_expansion x = { &config->macros, &config->arena };

	if (!rc_expand(&x, names, &names, err))
		return false;
	while (*(names = after_arguments(names))) {
		size_t len = strcspn(names, "(, \t");
		const char *name = rc_format(&config->arena, "%s:%.*s", category, (int)len, names);

		if (!use_template(config, reader, name, place, err))
			return false;
		names += len;
	}
	return true;
}
