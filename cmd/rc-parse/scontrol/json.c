/*
 * The JSON of scontrol, sacctmgr and slurmrestd.  Each item is put into the words of the text, and
 * given to the reader of that.  What the text has and the JSON lacks is noted as unmodelled.
 */
#include <time.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/dialect.h"
#include "rc-parse/scontrol/scontrol.h"
#include "record/cluster_index.h"

enum { OLDEST_PARSER = 40, NEWEST_PARSER = 45, FIRST_WITH_RESERVATION_QOS = 44 };

/* Each is "Key=path.in.the.json", with "?" after it if only some versions have it. */
static const char node_keys[] =
	"NodeName=name Arch=architecture CPUTot=cpus CPUEfctv=effective_cpus Sockets=sockets "
	"CoresPerSocket=cores ThreadsPerCore=threads CPUSpecList=specialized_cpus Gres=gres "
	"RealMemory=real_memory MemSpecLimit=specialized_memory TmpDisk=temporary_disk "
	"Weight=weight AvailableFeatures=features Partitions=partitions CPUAlloc=alloc_cpus "
	"AllocMem=alloc_memory Topology=topology?";
static const char partition_keys[] =
	"PartitionName=name State=partition.state Nodes=nodes.configured Topology=topology? "
	"AllocNodes=nodes.allowed_allocation AllowAccounts=accounts.allowed QoS=qos.assigned "
	"DenyAccounts=accounts.deny AllowGroups=groups.allowed AllowQos=qos.allowed "
	"DenyQos=qos.deny TRESBillingWeights=tres.billing_weights DefaultTime=defaults.time "
	"DefMemPerCPU=defaults.partition_memory_per_cpu JobDefaults=defaults.job "
	"DefMemPerNode=defaults.partition_memory_per_node MaxTime=maximums.time "
	"MaxMemPerCPU=maximums.partition_memory_per_cpu MaxNodes=maximums.nodes "
	"MaxMemPerNode=maximums.partition_memory_per_node MinNodes=minimums.nodes "
	"MaxCPUsPerNode=maximums.cpus_per_node MaxCPUsPerSocket=maximums.cpus_per_socket "
	"PriorityJobFactor=priority.job_factor PriorityTier=priority.tier "
	"Exclusive=partition.exclusive? OverSubscribe=partition.oversubscribe? "
	"PreemptMode=preempt_mode? Alternate=alternate?";
static const char reservation_keys[] =
	"ReservationName=name Nodes=node_list Licenses=licenses PartitionName=partition "
	"Flags=flags Users=users Groups=groups Accounts=accounts";
static const char qos_keys[] =
	"Name=name Flags=flags Priority=priority UsageFactor=usage_factor "
	"LimitFactor=limits.factor GrpTRES=limits.max.tres.total "
	"GrpJobs=limits.max.active_jobs.count GrpSubmit=limits.max.jobs.count? "
	"MaxTRESPU=limits.max.tres.per.user MaxJobsPU=limits.max.jobs.active_jobs.per.user "
	"MaxSubmitPU=limits.max.jobs.per.user MaxTRESPA=limits.max.tres.per.account "
	"MaxJobsPA=limits.max.jobs.active_jobs.per.account MaxSubmitPA=limits.max.jobs.per.account "
	"MaxTRES=limits.max.tres.per.job MaxWall=limits.max.wall_clock.per.job "
	"MaxTRESPerNode=limits.max.tres.per.node MinTRES=limits.min.tres.per.job "
	"MaxTRESMins=limits.max.tres.minutes.per.job GrpTRESMins=limits.max.tres.minutes.total "
	"GrpWall=limits.max.wall_clock.per.qos GrpTRESRunMins=limits.max.tres.minutes.per.qos "
	"MaxTRESRunMinsPU=limits.max.tres.minutes.per.user "
	"MaxTRESRunMinsPA=limits.max.tres.minutes.per.account";
static const char association_keys[] =
	"Cluster=cluster Account=account User=user Partition=partition ParentName=parent_account "
	"QOS=qos DefaultQOS=default.qos Priority=priority GrpTRES=max.tres.total "
	"GrpJobs=max.jobs.per.count GrpSubmit=max.jobs.per.submitted MaxJobs=max.jobs.active "
	"MaxSubmit=max.jobs.total MaxTRES=max.tres.per.job MaxWall=max.jobs.per.wall_clock "
	"MaxTRESPerNode=max.tres.per.node MaxTRESMins=max.tres.minutes.per.job "
	"GrpTRESMins=max.tres.group.minutes GrpWall=max.per.account.wall_clock "
	"GrpTRESRunMins=max.tres.group.active";
/* What Slurm 26.05 calls MaxMemPerCPU here is MaxMemPerNode. */
static const char config_keys[] =
	"ClusterName SchedulerType SchedulerParameters SelectType SelectTypeParameters "
	"TopologyPlugin TopologyParam PreemptType PreemptMode PriorityType PriorityFlags "
	"PriorityWeightAge PriorityWeightAssoc PriorityWeightFairshare PriorityWeightPartition "
	"PriorityWeightQOS PriorityWeightJobSize PriorityWeightTRES PriorityFavorSmall "
	"PriorityDecayHalfLife PriorityUsageResetPeriod AccountingStorageEnforce "
	"AccountingStorageTRES EnforcePartLimits JobSubmitPlugins CliFilterPlugins PrivateData "
	"MaxTasksPerNode MaxArraySize MaxJobCount GresTypes TaskPlugin BurstBufferType "
	"DefMemPerCPU MaxMemPerNode=MaxMemPerCPU JobDefaults";

/* Words in the lists under these keys: the JSON's, and the text's. */
#define KEYS_WITH_OWN_WORDS "Flags|PreemptMode"
static const char *const spellings[][2] = {
	{ "DISABLED", "OFF" },
	{ "DENY_LIMIT", "DenyOnLimit" },
	{ "ENFORCE_USAGE_THRESHOLD", "EnforceUsageThreshold" },
	{ "NO_DECAY", "NoDecay" },
	{ "NO_RESERVE", "NoReserve" },
	{ "OVERRIDE_PARTITION_QOS", "OverPartQOS" },
	{ "PARTITION_MAXIMUM_NODE", "PartitionMaxNodes" },
	{ "PARTITION_MINIMUM_NODE", "PartitionMinNodes" },
	{ "PARTITION_QOS", "PartQOS" },
	{ "PARTITION_TIME_LIMIT", "PartitionTimeLimit" },
	{ "RELATIVE", "Relative" },
	{ "REQUIRED_RESERVATION", "RequiresReservation" },
	{ "USAGE_FACTOR_SAFE", "UsageFactorSafe" },
};

/* One item of a list, on its way into an entry. */
struct item {
	struct entry entry;
	jv value, report;
	int64_t parser;
};

static jv at_path(struct item *item, jv value, const char *path)
{
	struct rc_list steps = rc_split(item->entry.scratch, path, ".?");

	for (size_t i = 0; i < steps.len; i++)
		value = rc_json_get(value, steps.items[i].text);
	return value;
}

/* A number may come as {"set":..., "infinite":..., "number":...}. */
static const char *scalar_text(struct entry *entry, jv value)
{
	const char *text = "";

	if (rc_json_has(value, "number")) {
		if (!rc_json_is(rc_json_get(value, "set"), JV_KIND_TRUE) ||
		    rc_json_is(rc_json_get(value, "infinite"), JV_KIND_TRUE))
			return "";
		value = rc_json_get(value, "number");
	}
	if (rc_json_is(value, JV_KIND_STRING))
		return string_of(value);
	if (rc_json_is(value, JV_KIND_TRUE) || rc_json_is(value, JV_KIND_FALSE))
		return rc_json_is(value, JV_KIND_TRUE) ? "YES" : "NO";
	entry->failed = entry->failed || !number_text(entry->scratch, value, &text, entry->err);
	return entry->failed ? "" : text;
}

/* An object in a list is an amount of a TRES, or a default for jobs. */
static const char *word_text(struct entry *entry, const char *key, jv value)
{
	jv type = rc_json_get(value, "type");
	const char *name = string_of(rc_json_get(value, "name"));

	if (rc_json_has(value, "count"))
		return rc_format(entry->scratch, "%s%s%s=%s", string_of(type), *name ? "/" : "",
				 name, scalar_text(entry, rc_json_get(value, "count")));
	if (rc_json_has(value, "value"))
		return rc_format(entry->scratch, "%s=%s", string_of(rc_json_item(type, 0)),
				 scalar_text(entry, rc_json_get(value, "value")));
	for (size_t i = 0; i < RC_LENGTH(spellings); i++)
		if (strcmp(string_of(value), spellings[i][0]) == 0 &&
		    rc_choice(KEYS_WITH_OWN_WORDS, key) >= 0)
			return spellings[i][1];
	return scalar_text(entry, value);
}

/* The text at the path, with commas between the items of a list. */
static const char *text_at(struct item *item, const char *key, const char *path)
{
	struct entry *entry = &item->entry;
	jv value = at_path(item, item->value, path);
	struct rc_buf text = { 0 };

	if (entry->failed || (rc_json_is(value, JV_KIND_NULL) && strchr(path, '?')))
		return "";
	if (rc_json_is(value, JV_KIND_NULL))
		entry->failed = !rc_fail(entry->err, "is missing");
	else if (!rc_json_is(value, JV_KIND_ARRAY))
		rc_put(&text, scalar_text(entry, value));
	else
		for (struct child word = { value }; next_child(&word);)
			rc_put_format(&text, "%s%s", text.len ? "," : "",
				      word_text(entry, key, word.value));
	if (entry->failed)
		rc_error_within(entry->err, "%.*s", (int)strcspn(path, "?"), path);
	return rc_buf_keep(entry->scratch, &text);
}

static void put_keys(struct item *item, const char *keys)
{
	struct rc_list pairs = rc_split(item->entry.scratch, keys, " ");

	for (size_t i = 0; i < pairs.len; i++) {
		const char *pair = pairs.items[i].text, *equals = strchr(pair, '=');
		const char *key = rc_copy(item->entry.scratch, pair, strcspn(pair, "="));

		entry_put(&item->entry, key, text_at(item, key, equals ? equals + 1 : key));
	}
}

static struct rc_list words_at(struct item *item, const char *path)
{
	return rc_split(item->entry.scratch, text_at(item, "", path), ",");
}

static int64_t seconds_at(struct item *item, jv within, const char *path)
{
	struct entry *entry = &item->entry;

	return parse_number(entry, path, scalar_text(entry, at_path(item, within, path)), 1);
}

/* In the local time zone, as scontrol would show it. */
static void put_date(struct item *item, const char *key, int64_t seconds)
{
	char text[64] = "";
	struct tm parts;

	if (seconds > 0 && localtime_r(&(time_t){ seconds }, &parts))
		strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
	entry_put(&item->entry, key, rc_copy(item->entry.scratch, text, strlen(text)));
}

static void complete_node(struct item *item)
{
	struct entry *entry = &item->entry;
	const char *os = text_at(item, "", "operating_system");
	char *state = rc_format(entry->scratch, "%s", text_at(item, "", "state"));

	for (char *comma = state; (comma = strchr(comma, ','));)
		*comma = '+';
	entry_put(entry, "State", state);
	entry_put(entry, "OS", rc_copy(entry->scratch, os, strcspn(os, " ")));
}

static const char *older_sharing(struct item *item)
{
	const char *jobs = text_at(item, "", "maximums.oversubscribe.jobs");
	bool forced = *text_at(item, "", "maximums.oversubscribe.flags");

	if (!forced && rc_choice("0|1", jobs) >= 0)
		return *jobs == '0' ? "EXCLUSIVE" : "NO";
	return rc_format(item->entry.scratch, "%s:%s", forced ? "FORCE" : "YES", jobs);
}

static void complete_partition(struct item *item)
{
	static const char *const flags[][2] = {
		{ "DEFAULT", "Default" },
		{ "HIDDEN", "Hidden" },
		{ "ROOT_ONLY", "RootOnly" },
		{ "REQ_RESV", "ReqResv" },
		{ "LLN", "LLN" },
		{ "EXCLUSIVE_USER", "ExclusiveUser" },
		{ "EXCLUSIVE_TOPO", "ExclusiveTopo" },
	};
	struct entry *entry = &item->entry;
	struct rc_list set = words_at(item, "flags?");
	const char *select = text_at(item, "", "select_type?");

	if (!entry->failed && !entry_says(entry, "State", "UP|DOWN|DRAIN|INACTIVE"))
		entry->failed = !rc_fail_in(entry->err, "partition.state",
					    "is not UP, DOWN, DRAIN or INACTIVE");
	for (size_t i = 0; i < RC_LENGTH(flags); i++)
		if (rc_list_find(&set, flags[i][0]))
			entry_put(entry, flags[i][1], "YES");
	if (!entry_value(entry, "OverSubscribe"))
		entry_put(entry, "OverSubscribe", older_sharing(item));
	if (!rc_json_has(item->value, "flags"))
		rc_list_add(entry->scratch, &entry->unmodelled, "Flags", 0);
	if (!entry_value(entry, "JobDefaults")) /* which is empty even where there are some */
		rc_list_add(entry->scratch, &entry->unmodelled, "JobDefaults", 0);
	if (rc_after(select, "CR_"))
		entry_put(entry, "SelectTypeParameters", select);
	else if (!rc_json_has(item->value, "select_type") || rc_choice("|NONE", select) < 0)
		rc_list_add(entry->scratch, &entry->unmodelled, "SelectTypeParameters", 0);
}

static void complete_reservation(struct item *item)
{
	struct entry *entry = &item->entry;
	int64_t start = seconds_at(item, item->value, "start_time"),
		end = seconds_at(item, item->value, "end_time"),
		now = seconds_at(item, item->report, "last_update");

	put_date(item, "StartTime", start);
	put_date(item, "EndTime", end);
	entry_put(entry, "State", start <= now && now <= end ? "ACTIVE" : "INACTIVE");
	for (struct child part = { rc_json_get(item->value, "core_specializations") };
	     next_child(&part);) {
		entry_put(entry, "NodeName", string_of(rc_json_get(part.value, "node")));
		entry_put(entry, "CoreIDs", string_of(rc_json_get(part.value, "core")));
	}
	if (item->parser >= FIRST_WITH_RESERVATION_QOS)
		note_unmodelled(entry->survey, "ReservationAccess");
}

static void complete_config(struct item *item)
{
	struct entry *entry = &item->entry;

	put_date(item, "date", seconds_at(item, item->report, "slurm_conf_meta.LastUpdate"));
	entry_put(entry, "SLURM_VERSION",
		  string_of(at_path(item, item->report, "slurm_conf_meta.SLURM_VERSION")));
	if (rc_listed(words_at(item, "ConfFlags"), "AllowSpecResourcesUsage"))
		entry_put(entry, "AllowSpecResourcesUsage", "YES");
	if (!entry_value(entry, "DefMemPerCPU"))
		note_unmodelled(entry->survey, "DefMemPerNode");
	if (!entry_value(entry, "MaxMemPerNode"))
		note_unmodelled(entry->survey, "MaxMemPerCPU");
}

static const struct section {
	const char *name, *keys;
	void (*read)(struct entry *);
	void (*complete)(struct item *);
	bool may_be_none; /* and the reader takes an empty entry for that */
} sections[] = {
	{ "slurm_conf", config_keys, read_config, complete_config },
	{ "nodes", node_keys, read_node, complete_node },
	{ "partitions", partition_keys, read_partition, complete_partition },
	{ "reservations", reservation_keys, read_reservation, complete_reservation, true },
	{ "licenses", "LicenseName Total", read_license, NULL, true },
	{ "qos", qos_keys, read_qos },
	{ "associations", association_keys, read_association },
	{ "users", "User=name DefAccount=default.account", read_user },
};

static bool read_item(const struct section *section, struct item item)
{
	struct rc_arena scratch = { 0 };
	struct entry *entry = &item.entry;

	entry->scratch = &scratch;
	put_keys(&item, section->keys);
	if (section->complete)
		section->complete(&item);
	if (!entry->failed)
		section->read(entry);
	rc_arena_free(&scratch);
	return !entry->failed && survey_fits(entry->survey, entry->err);
}

static bool read_section(const struct section *section, struct item item)
{
	struct notes *notes = item.entry.survey->notes;
	struct rc_error *err = item.entry.err;
	jv all = item.value = rc_json_get(item.report, section->name);

	notes->has_association_table |= section->read == read_association;
	if (section->read == read_config)
		return read_item(section, item) || rc_blame(err, "%s", section->name);
	if (!rc_json_is(all, JV_KIND_ARRAY))
		return rc_json_unexpected(all, "a list", err) || rc_blame(err, "%s", section->name);
	if (section->may_be_none)
		section->read(&item.entry);
	for (struct child each = { all }; next_child(&each);) {
		item.value = each.value;
		if (!read_item(section, item))
			return blame_child(err, section->name, &each);
	}
	return true;
}

/* scontrol exits 0 even if the controller is down.  Only last_update shows that. */
static bool check_report(struct item *item, struct rc_error *err)
{
	jv errors = rc_json_get(item->report, "errors");
	jv update = at_path(item, item->report, "last_update.number");
	const char *parser = string_of(at_path(item, item->report, "meta.plugin.data_parser"));
	const char *number = rc_after(parser, "data_parser/v0.0.");

	if (rc_json_length(errors))
		return rc_fail(err, "the query failed: %.200s",
			       string_of(rc_json_get(rc_json_item(errors, 0), "description")));
	if (rc_json_is(update, JV_KIND_NUMBER) && jv_number_value(update) <= 0)
		return rc_fail(err, "the query failed: the controller did not answer");
	if (rc_json_has(item->report, "sinfo"))
		return rc_fail(
			err,
			"sinfo's JSON does not describe the nodes fully (use scontrol --json show nodes)");
	return (number && rc_scan_digits(number, &item->parser) && item->parser >= OLDEST_PARSER &&
		item->parser <= NEWEST_PARSER) ||
	       rc_fail(err,
		       "this JSON is from " RC_QUOTED
		       ", and only v0.0.%d to v0.0.%d are known (run the command without --json)",
		       parser, OLDEST_PARSER, NEWEST_PARSER);
}

bool is_slurm_report(jv record)
{
	bool has_section = rc_json_has(record, "sinfo");

	if (!rc_json_has(rc_json_get(record, "meta"), "slurm"))
		return false;
	for (size_t i = 0; i < RC_LENGTH(sections); i++)
		has_section |= rc_json_has(record, sections[i].name);
	return has_section;
}

/* Our own records have lists of the same names, whose items begin with their name or account. */
bool begins_as_slurm_report(const char *text)
{
	const char *key = *(text = rc_skip_spaces(text)) == '{' ? rc_skip_spaces(text + 1) : "";
	const char *rest = NULL;

	for (size_t i = 0; *key == '"' && !rest && i < RC_LENGTH(sections); i++)
		rest = rc_after(key + 1, sections[i].name);
	if (!rest || *rest != '"' || *(rest += 1 + strspn(rest + 1, RC_SPACES ":[")) != '{')
		return false;
	rest = rc_skip_spaces(rest + 1);
	return !rc_after(rest, "\"name") && !rc_after(rest, "\"account\"");
}

bool read_slurm_report(struct sink *sink, jv record, struct rc_error *err)
{
	if (!is_slurm_report(record))
		return rc_fail(
			err, "this is not the JSON of scontrol show, sacctmgr show or slurmrestd");
	if (!begin_cluster(sink, err))
		return false;

	struct item item = { { sink->survey, &sink->run->arena, .err = err }, .report = record };
	if (!check_report(&item, err))
		return false;
	for (size_t i = 0; i < RC_LENGTH(sections); i++)
		if (rc_json_has(record, sections[i].name) && !read_section(&sections[i], item))
			return false;
	return true;
}
