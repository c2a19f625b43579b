/*
 * What to ask Slurm.  It prints the names and comments of jobs and accounts raw, so that they can
 * imitate a record.  So both come from tables that have no such column.
 */
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-snapshot/snapshot.h"

enum { FIRST_YEAR_OF_TOPOCONF = 25, NO_SUCH_GROUP = 2 };

/* The budgets come last, for has_budgets. */
#define ASSOCIATION_COLUMNS                                                                         \
	"format=Cluster,Account,User,Partition,ParentName,Priority,QOS,DefaultQOS,GrpJobs,GrpTRES," \
	"GrpSubmit,GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,"    \
	"GrpTRESMins,GrpWall"

/* These would narrow an answer, change its form, or fetch it from another cluster. */
static void clear_habits(struct snapshot *s)
{
	static const char *const habits[] = {
		"SQUEUE_",     "SCONTROL_",   "SLURM_TIME_FORMAT=", "SLURM_CLUSTERS=",
		"SLURM_JSON=", "SLURM_YAML=", "SLURM_TOPO_LEN="
	};
	struct rc_list names = { 0 };

	for (char **variable = environ; *variable; variable++)
		for (size_t i = 0; i < RC_LENGTH(habits); i++)
			if (rc_after(*variable, habits[i]))
				add_word(s, &names,
					 rc_copy(s->arena, *variable, strcspn(*variable, "=")));
	for (size_t i = 0; i < names.len; i++)
		unsetenv(names.items[i].text);
	setenv("SLURM_BITSTR_LEN", "0", true);
}

static const char *setting(struct snapshot *s, const char *config, const char *key)
{
	const char *line = strstr(config, rc_format(s->arena, "\n%s ", key));
	const char *equals = line ? strchr(line, '=') : NULL;

	return equals ? rc_trimmed(s->arena, equals + 1, strcspn(equals + 1, "\n")) : "";
}

static bool is_private(struct snapshot *s, const char *config, const char *kinds)
{
	struct rc_list hidden = rc_split(s->arena, setting(s, config, "PrivateData"), ",");

	for (size_t i = 0; i < hidden.len; i++)
		if (rc_choice(kinds, hidden.items[i].text) >= 0)
			return true;
	return false;
}

/* To anybody else, what is private looks as if there were none of it. */
static bool sees_all(struct snapshot *s, const char *config)
{
	return getuid() == 0 || strstr(setting(s, config, "SlurmUser"),
				       rc_format(s->arena, "(%u)", (unsigned)getuid()));
}

/* Every user reads the record, so it must not give away what the site hides. */
static bool may_record(struct snapshot *s, const char *config, const char *kinds)
{
	return !is_private(s, config, kinds) || (s->with_private && sees_all(s, config));
}

static struct rc_list show(struct snapshot *s, const char *what)
{
	return command_of(s, rc_format(s->arena, "scontrol -a show %s", what));
}

static void gather_if_any(struct snapshot *s, struct rc_list command, int tolerated)
{
	keep(s, command, ask(s, command, tolerated).text);
}

static void add_groups(struct snapshot *s, struct rc_list *command, const char *text,
		       const char *key)
{
	while ((text = strstr(text, key))) {
		text += strlen(key);

		struct rc_list names =
			rc_split(s->arena, rc_copy(s->arena, text, strcspn(text, RC_SPACES)), ",");
		for (size_t i = 0; i < names.len; i++) {
			const char *name = names.items[i].text + (*names.items[i].text == '-');

			if (rc_choice("ALL|(null)|", name) < 0 && !rc_list_find(command, name))
				add_word(s, command, name);
		}
	}
}

/* By name, as listing a directory service is slow where it is allowed at all. */
static void gather_groups(struct snapshot *s, const char *partitions, const char *reservations)
{
	struct rc_list command = command_of(s, "getent -- group");
	size_t bare = command.len;

	add_groups(s, &command, partitions, " AllowGroups=");
	add_groups(s, &command, reservations, " Groups=");
	if (command.len > bare)
		gather_if_any(s, command, NO_SUCH_GROUP);
}

static bool has_budgets(const char *table)
{
	for (const char *end = strchr(table, '\n'); end && (end = strchr(end + 1, '\n'));)
		if (end[-1] != '|' || end[-2] != '|')
			return true;
	return false;
}

/* The filter may be NULL. */
static const char *gather_table(struct snapshot *s, const char *arguments, const char *filter)
{
	struct rc_list command =
		command_of(s, rc_format(s->arena, "sacctmgr -P show %s", arguments));

	if (filter)
		add_word(s, &command, filter);
	return gather(s, command);
}

/* Only the controller knows what is spent of a budget, but it takes a kilobyte an association. */
static void gather_accounting(struct snapshot *s, const char *config)
{
	const char *associations = rc_format(s->arena, "assoc cluster=%s " ASSOCIATION_COLUMNS,
					     setting(s, config, "ClusterName"));
	const char *own = s->user ? rc_format(s->arena, "users=%s", s->user) : NULL;

	gather_table(s, "qos", NULL);
	gather_table(s, "qos format=Name,LimitFactor", NULL);
	if (!may_record(s, config, "accounts|usage|users"))
		return;

	bool budgets = s->user && has_budgets(gather_table(s, associations, "users="));
	budgets |= has_budgets(gather_table(s, associations, own));
	gather_table(s, "user format=User,DefaultAccount", own);

	struct rc_list spent =
		show(s, budgets ? "assoc_mgr flags=assoc,qos" : "assoc_mgr flags=qos");
	if (own)
		add_word(s, &spent, own);
	gather(s, spent);
}

const char *slurm_record(struct snapshot *s)
{
	clear_habits(s);

	const char *config = gather(s, show(s, "config"));
	int64_t year = 0;

	gather(s, command_of(s, "scontrol -aF show nodes")); /* partitions list FUTURE nodes too */
	const char *partitions = gather(s, show(s, "partitions"));
	gather_groups(s, partitions,
		      may_record(s, config, "reservations") ? gather(s, show(s, "reservations"))
							    : "");
	gather(s, show(s, "licenses"));
	gather_if_any(s, show(s, "burst"), 0);
	gather_if_any(s, show(s, "topology"), 0);
	if (rc_scan_digits(setting(s, config, "SLURM_VERSION"), &year) &&
	    year >= FIRST_YEAR_OF_TOPOCONF)
		gather_if_any(s, show(s, "topoconf"), 0);
	if (strstr(setting(s, config, "AccountingStorageType"), "slurmdbd"))
		gather_accounting(s, config);
	/* The record has only their sums. */
	if (!s->user && (sees_all(s, config) || !is_private(s, config, "jobs")))
		gather(s, command_of(s, "squeue --all --local --Format=JobID:|,State:|,Partition:|,"
					"NumCPUs:|,HetJobID:|,ArrayTaskID:"));
	return make_record(s, "scontrol");
}
