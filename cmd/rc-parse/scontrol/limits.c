/* Users, associations and QOS, from scontrol show assoc_mgr and sacctmgr -P, which add up. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"
#include "record/cluster_index.h"
#include "record/cluster_values.h"

/* Each under scontrol's name and sacctmgr's.  Without a resource, the value is a list of TRES. */
static const struct {
	const char *keys;
	enum rc_limit_kind kind;
	const char *resource;
} limits[] = {
	{ "GrpTRES", RC_GROUP },
	{ "GrpJobs", RC_GROUP, "jobs" },
	{ "GrpSubmitJobs|GrpSubmit", RC_GROUP, "submitted" },
	{ "MaxTRESPU", RC_EACH_USER },
	{ "MaxJobsPU|MaxJobs", RC_EACH_USER, "jobs" },
	{ "MaxSubmitJobsPU|MaxSubmitPU|MaxSubmitJobs|MaxSubmit", RC_EACH_USER, "submitted" },
	{ "MaxTRESPA", RC_EACH_ACCOUNT },
	{ "MaxJobsPA", RC_EACH_ACCOUNT, "jobs" },
	{ "MaxSubmitJobsPA|MaxSubmitPA", RC_EACH_ACCOUNT, "submitted" },
	{ "MaxTRESPJ|MaxTRES", RC_EACH_JOB },
	{ "MaxWallPJ|MaxWall", RC_EACH_JOB, "time" },
	{ "MaxTRESPN|MaxTRESPerNode", RC_EACH_NODE },
	{ "MinTRESPJ|MinTRES", RC_LEAST },
	{ "MaxTRESMinsPJ|MaxTRESMins", RC_JOB_MINUTES },
	{ "GrpTRESMins", RC_BUDGET },
	{ "GrpWall", RC_BUDGET, "time" },
	{ "GrpTRESRunMins", RC_GROUP_RUNNING },
	{ "MaxTRESRunMinsPU", RC_USER_RUNNING },
	{ "MaxTRESRunMinsPA", RC_ACCOUNT_RUNNING },
};

static void set_amount(struct entry *entry, struct rc_list *list, const char *resource,
		       int64_t amount)
{
	struct rc_arena *arena = &entry->survey->arena;
	struct rc_item *known = rc_list_find(list, resource);

	if (known)
		known->number = amount;
	else if (entry_fits(entry, list->len + 1, "limits of one kind"))
		rc_list_add(arena, list, rc_copy(arena, resource, strlen(resource)), amount);
}

/* A year's memory on a thousand nodes is more byte-minutes than an amount can hold. */
static bool is_beyond_counting(const char *text, int64_t unit)
{
	struct rc_decimal decimal;
	const char *suffix = rc_scan_decimal(text, &decimal);
	const char *letters = "MGTP", *letter = suffix && *suffix ? strchr(letters, *suffix) : NULL;

	return suffix && unit == RC_MIB &&
	       !rc_scale(&decimal, letter ? unit << 10 * (letter - letters) : unit, RC_ROUND_DOWN,
			 &(int64_t){ 0 });
}

/* scontrol follows a budget with what is spent of it, as in 600(12.50). */
static void set_spent(struct entry *entry, struct rc_limits *all, const char *resource,
		      const char *text, int64_t unit)
{
	struct rc_decimal decimal;
	const char *open = strchr(text, '(');
	int64_t spent;

	if (open && rc_scan_decimal(open + 1, &decimal))
		set_amount(entry, &all->spent, resource,
			   rc_scale(&decimal, unit ? unit : RC_MINUTE, RC_ROUND_DOWN, &spent)
				   ? spent
				   : RC_ENDLESS);
}

static void set_limit(struct entry *entry, struct rc_limits *all, enum rc_limit_kind kind,
		      const char *resource, const char *text)
{
	int64_t unit = strcmp(resource, "time") == 0  ? 0
		       : strcmp(resource, "mem") == 0 ? RC_MIB
						      : 1;

	if (kind >= RC_JOB_MINUTES && is_beyond_counting(text, unit)) {
		all->on_usage = true;
		return;
	}

	int64_t amount = parse_number(entry, resource, text, unit);
	if (amount == RC_UNSET)
		return;
	set_amount(entry, &all->of[kind], resource, amount);
	if (kind == RC_BUDGET)
		set_spent(entry, all, resource, text, unit);
}

static void read_limits(struct entry *entry, struct rc_limits *all)
{
	for (size_t i = 0; i < RC_LENGTH(limits); i++) {
		const char *value = or_empty(entry_value(entry, limits[i].keys));
		struct rc_list amounts =
			rc_split(entry->scratch, limits[i].resource ? "" : value, ",");

		if (limits[i].resource)
			set_limit(entry, all, limits[i].kind, limits[i].resource, value);
		for (size_t a = 0;
		     a < amounts.len && entry_fits(entry, amounts.len, "limits of one kind"); a++) {
			const char *amount = amounts.items[a].text, *equals = strchr(amount, '=');

			if (equals)
				set_limit(
					entry, all, limits[i].kind,
					rc_copy(entry->scratch, amount, (size_t)(equals - amount)),
					equals + 1);
		}
	}
}

/* These two leave what another table has said, if this one lacks the column. */
static void read_priority(struct entry *entry, int64_t *priority)
{
	if (entry_value(entry, "Priority"))
		*priority = above(0, entry_number(entry, "Priority", 1));
}

static void read_factor(struct entry *entry, const char *key, int64_t *millionths)
{
	const char *text = entry_value(entry, key);

	if (text && !entry->failed && !rc_parse_factor(text, millionths, entry->err))
		entry->failed = !rc_blame(entry->err, "%s", key);
}

static bool has_key(const struct entry *entry, const char *key)
{
	return rc_list_find(&entry->keys, key);
}

void begin_accounting(struct entry *entry)
{
	((struct notes *)entry->survey->notes)->within_accounting = true;
}

void end_accounting(struct entry *entry)
{
	((struct notes *)entry->survey->notes)->within_accounting = false;
}

/* With some of the associations, a judge would refuse the users of the others. */
void drop_cut_accounting(struct survey *survey)
{
	const struct notes *notes = survey->notes;

	if (!notes->within_accounting || notes->has_association_table)
		return;
	survey->cluster.associations = (struct rc_array){ 0 };
	rc_warn(survey->run, (struct rc_place){ 0 }, NULL,
		"assoc_mgr ends before its QOS Records, so its associations are left out: "
		"is the text cut off?");
}

void read_user(struct entry *entry)
{
	struct notes *notes = entry->survey->notes;
	const char *user = entry_text(entry, "UserName|User"),
		   *account = entry_text(entry, "DefAccount|Def Acct");

	if (user && account)
		add_key(entry->survey, &notes->default_accounts,
			rc_format(entry->scratch, "%s|%s", user, account));
}

void mark_default_accounts(struct survey *survey)
{
	const struct notes *notes = survey->notes;

	rc_each (struct rc_association, a, survey->cluster.associations)
		if (a->user && !a->is_default)
			a->is_default =
				rc_map_find(&notes->default_accounts,
					    rc_format(&survey->arena, "%s|%s", a->user, a->account),
					    &(size_t){ 0 });
}

void read_association(struct entry *entry)
{
	struct survey *survey = entry->survey;
	const char *cluster = entry_value(entry, "Cluster"),
		   *account = entry_text(entry, "Account");
	const char *user = entry_text(entry, "UserName|User"),
		   *partition = entry_text(entry, "Partition");
	const char *parent = entry_text(entry, "ParentAccount|Par Name|ParentName");
	const char *is_default = entry_value(entry, "DefAssoc");

	read_user(entry);
	if (!account)
		return;
	if (cluster && !survey->cluster.name)
		survey->cluster.name = entry_text(entry, "Cluster");
	if (cluster && strcmp(cluster, survey->cluster.name) != 0) {
		entry->failed = !rc_fail(entry->err,
					 "this row belongs to cluster " RC_QUOTED
					 ", not to %.40s (run sacctmgr with cluster=NAME)",
					 cluster, survey->cluster.name);
		return;
	}

	struct rc_association *a =
		find_or_add(survey, RC_ASSOCIATION,
			    rc_format(entry->scratch, "%s|%s|%s", account, user ? user : "",
				      partition ? partition : ""));
	a->account = account;
	a->user = user;
	a->partition = partition;
	if (parent && !user)
		a->parent = parent;
	a->is_default |= is_default && rc_choice("Yes", is_default) == 0;
	if (has_key(entry, "QOS")) {
		a->qos = entry_names(entry, "QOS");
		a->default_qos = entry_text(entry, "Def QOS|DefaultQOS");
	}
	read_priority(entry, &a->priority);
	read_limits(entry, &a->limits);
}

void read_qos(struct entry *entry)
{
	const char *name = entry_text(entry, "QOS|Name");

	if (!name)
		return;

	struct rc_qos *qos = find_or_add(entry->survey, RC_QOS_PART, name);
	qos->name = name;
	if (has_key(entry, "Flags")) {
		qos->flags = entry_names(entry, "Flags");
		rc_state_list(&entry->survey->arena, &qos->flags);
	}
	read_priority(entry, &qos->priority);
	read_factor(entry, "UsageFactor", &qos->usage_millionths);
	if (has_key(entry, "LimitFactor"))
		qos->limit_millionths = 0; /* an empty column says that there is none */
	read_factor(entry, "LimitFactor", &qos->limit_millionths);
	/* sacctmgr has the percentages of a relative QOS, and scontrol what they come to. */
	if (has_key(entry, "Name") || !rc_listed(qos->flags, "Relative"))
		read_limits(entry, &qos->limits);
}
