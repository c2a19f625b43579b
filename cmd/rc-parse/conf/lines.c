/* line = (key "=" (word | '"' text '"'))*, where a key such as NodeName owns the rest. */
#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/conf/lines.h"

enum { MAX_STEPS = 5000000, MAX_NAME_BYTES = 255 };

/* Slurm does not start if such a line has another key.  Of the settings, we keep those we use. */
static const struct {
	enum file file;
	const char *first, *others;
} kinds[LINE_COUNT + 1] = {
	[NODE_LINE] = { SLURM_CONF, "NodeName",
			"BcastAddr|Boards|CoreSpecCount|CoresPerSocket|CPUs|CPUSpecList|CpuBind|Features|Gres|GresConf|"
			"MemSpecLimit|NodeAddr|NodeHostname|Parameters|Port|RealMemory|Reason|"
			"RestrictedCoresPerGPU|Sockets|SocketsPerBoard|State|SuspendTime|ThreadsPerCore|TmpDisk|"
			"Topology|TRESWeights|Weight" },
	[PARTITION_LINE] = { SLURM_CONF, "PartitionName",
			     "AllocNodes|AllowAccounts|AllowGroups|AllowQos|Alternate|CpuBind|DefCpuPerGPU|"
			     "DefMemPerCPU|DefMemPerGPU|DefMemPerNode|Default|DefaultTime|DenyAccounts|DenyQos|"
			     "DisableRootJobs|Exclusive|ExclusiveTopo|ExclusiveUser|GraceTime|Hidden|LLN|"
			     "MaxCPUsPerNode|MaxCPUsPerSocket|MaxMemPerCPU|MaxMemPerNode|MaxNodes|MaxTime|MinNodes|"
			     "Nodes|OverSubscribe|OverTimeLimit|PowerDownOnIdle|PreemptMode|Priority|"
			     "PriorityJobFactor|PriorityTier|QOS|ReqResv|ResumeTimeout|RootOnly|"
			     "SelectTypeParameters|State|SuspendTime|SuspendTimeout|Topology|TRESBillingWeights" },
	[SET_LINE] = { SLURM_CONF, "NodeSet", "Nodes|Features" },
	[DOWN_LINE] = { SLURM_CONF, "DownNodes", "Reason|State" },
	[GRES_LINE] = { GRES_CONF, "NodeName|Name|AutoDetect",
			"NodeName|Name|AutoDetect|Cores|Count|CPUs|File|Files|Flags|Link|Links|MultipleFiles|Type" },
	[TOPOLOGY_LINE] = { TOPOLOGY_CONF, "SwitchName|BlockName|BlockSizes|RingName",
			    "Nodes|Switches|LinkSpeed" },
	[LINE_COUNT] = { SLURM_CONF, "",
			 "AccountingStorageEnforce|AccountingStorageTRES|AccountingStorageType|"
			 "AllowSpecResourcesUsage|BurstBufferType|CliFilterPlugins|ClusterName|DefCpuPerGPU|"
			 "DefMemPerCPU|DefMemPerGPU|DefMemPerNode|EnforcePartLimits|GresTypes|JobSubmitPlugins|"
			 "Licenses|MaxArraySize|MaxJobCount|MaxMemPerCPU|MaxMemPerNode|MaxNodeCount|"
			 "MaxTasksPerNode|NodeFeaturesPlugins|PreemptMode|PreemptType|PriorityDecayHalfLife|"
			 "PriorityFavorSmall|PriorityFlags|PriorityType|PriorityUsageResetPeriod|"
			 "PriorityWeightAge|PriorityWeightAssoc|PriorityWeightFairShare|PriorityWeightJobSize|"
			 "PriorityWeightPartition|PriorityWeightQOS|PriorityWeightTRES|PrivateData|"
			 "SchedulerParameters|SchedulerType|SelectType|SelectTypeParameters|TaskPlugin|"
			 "TopologyParam|TopologyPlugin" },
};

#define NUMBERS                                                                                    \
	"Boards|CoreSpecCount|CoresPerSocket|CPUs|MemSpecLimit|RealMemory|Sockets|SocketsPerBoard|ThreadsPerCore|TmpDisk|Weight|DefCpuPerGPU|DefMemPerCPU|DefMemPerGPU|DefMemPerNode|MaxCPUsPerNode|MaxCPUsPerSocket|MaxMemPerCPU|MaxMemPerNode|MaxNodes|MinNodes|Priority|PriorityJobFactor|PriorityTier|MaxArraySize|MaxJobCount|MaxNodeCount|MaxTasksPerNode"
#define SWITCHES                                                                                   \
	"Default|ExclusiveTopo|ExclusiveUser|Hidden|LLN|ReqResv|RootOnly|AllowSpecResourcesUsage|PriorityFavorSmall"
#define TIMES "MaxTime|DefaultTime|PriorityDecayHalfLife"
#define IN_CAPITALS "State|OverSubscribe|Exclusive|PreemptMode|PriorityFlags|SelectTypeParameters"
#define IN_LOWER_CASE                                                                              \
	"ClusterName|AllowAccounts|DenyAccounts|AllowQos|DenyQos|AccountingStorageEnforce|AccountingStorageTRES|PrivateData"
#define UNUSED_LINES "FrontendName|PowerAction"
#define NEVER_INHERITED "ExclusiveTopo|ExclusiveUser|SelectTypeParameters"

static struct rc_item *slot_of(const struct entry *line, const char *key)
{
	for (size_t i = 0; i < line->keys.len; i++)
		if (strcasecmp(line->keys.items[i].text, key) == 0)
			return &line->values.items[i];
	return NULL;
}

const char *value_of(const struct entry *line, const char *key)
{
	const struct rc_item *slot = slot_of(line, key);

	return slot && *slot->text ? slot->text : NULL;
}

void set_value(struct entry *line, const char *key, const char *value)
{
	struct rc_item *slot = slot_of(line, key);

	if (slot)
		slot->text = or_empty(value);
	else
		entry_put(line, key, or_empty(value));
}

void set_default(struct entry *line, const char *key, const char *value)
{
	if (!slot_of(line, key))
		entry_put(line, key, value);
}

struct entry copy_of(struct conf *conf, const struct entry *line, struct rc_arena *scratch)
{
	struct entry copy = { conf->survey, scratch, .err = conf->err, .place = line->place };

	for (size_t i = 0; i < line->keys.len; i++)
		entry_put(&copy, line->keys.items[i].text, line->values.items[i].text);
	return copy;
}

bool spend(struct conf *conf, int64_t steps)
{
	return ((conf->work = rc_plus(conf->work, steps)) <= MAX_STEPS ||
		rc_fail(conf->err,
			"written out, the lists of the configuration name more than %d nodes and devices",
			MAX_STEPS)) &&
	       survey_fits(conf->survey, conf->err);
}

bool expand(struct conf *conf, struct rc_arena *arena, const char *list, struct rc_list *names)
{
	struct rc_hosts hosts = { 0 };

	*names = (struct rc_list){ 0 };
	if (list && !rc_hosts_add(arena, &hosts, list, 0, conf->err))
		return false;
	if (hosts.mentions > MAX_NODES)
		return rc_fail(conf->err, "a list has more than %d nodes", MAX_NODES);
	for (size_t i = 0; i < hosts.len; i++) {
		const struct rc_host_range *r = &hosts.ranges[i];

		if (strlen(r->prefix) + strlen(r->suffix) > MAX_NAME_BYTES)
			return rc_fail(conf->err, "a name is longer than %d bytes", MAX_NAME_BYTES);
		for (int64_t n = r->first; n <= r->last; n++)
			rc_list_add(arena, names,
				    rc_format(arena, "%s%.*" PRId64 "%s", r->prefix, r->digits, n,
					      r->suffix),
				    0);
	}
	return spend(conf, (int64_t)names->len);
}

/* Slurm takes a k for 1024, and no other unit. */
static const char *number_in(struct conf *conf, const char *value)
{
	int64_t number;
	const char *end = rc_scan_digits(value, &number);

	if (end && rc_choice("|k", end) >= 0 && number <= UINT32_MAX)
		return rc_format(&conf->survey->arena, "%" PRId64, *end ? number * 1024 : number);
	rc_error_set(conf->err, RC_QUOTED " is not a number that Slurm takes (it has no units)",
		     value);
	return NULL;
}

/* Slurm rounds up to minutes. */
static const char *minutes_in(struct conf *conf, const char *value)
{
	int64_t seconds;

	if (rc_parse_clock(value, &seconds))
		return rc_format(&conf->survey->arena, "%" PRId64,
				 rc_divide_up(seconds, RC_MINUTE));
	rc_error_set(conf->err, RC_QUOTED " is not a time", value);
	return NULL;
}

/* A slip in one of these would change every verdict, and Slurm does not start with it. */
static bool check_words(struct conf *conf, const char *key, const char *value)
{
	static const char *const choices[][2] = {
		{ "AccountingStorageEnforce",
		  "0|1|2|all|associations|limits|nojobs|none|nosteps|qos|safe|wckeys" },
		{ "EnforcePartLimits", "all|any|yes|up|true|1|no|down|false|0" },
		{ "Exclusive", "no|none|node|user|topo" },
		{ "PreemptMode", "off|on|cluster|cancel|gang|priority|requeue|suspend|within" },
		{ "SelectTypeParameters",
		  "CR_CPU|CR_CPU_Memory|CR_Core|CR_Core_Memory|CR_Socket|CR_Socket_Memory|CR_Memory|"
		  "CR_ONE_TASK_PER_CORE|CR_CORE_DEFAULT_DIST_BLOCK|CR_NO_DIST_TOPO_BLOCK|CR_LLN|"
		  "CR_Pack_Nodes|LL_SHARED_GRES|MULTIPLE_SHARING_GRES_PJ|ENFORCE_BINDING_GRES|"
		  "ONE_TASK_PER_SHARING_GRES" },
	};

	for (size_t i = 0; i < RC_LENGTH(choices); i++) {
		struct rc_list words =
			rc_split(&conf->survey->arena,
				 strcasecmp(key, choices[i][0]) == 0 ? value : "", ",");

		for (size_t w = 0; w < words.len; w++)
			if (rc_choice(choices[i][1], words.items[w].text) < 0)
				return rc_fail(conf->err, "Slurm does not know " RC_QUOTED,
					       words.items[w].text);
	}
	return true;
}

static const char *words_in(struct conf *conf, const char *key, char *value)
{
	if (!check_words(conf, key, value))
		return NULL;
	if (rc_choice(IN_CAPITALS, key) >= 0)
		for (char *c = value; *c; c++)
			*c = (char)toupper((unsigned char)*c);
	if (strcasecmp(key, "Nodes") == 0)
		for (char *c = value; (c = strpbrk(c, RC_SPACES));)
			*c = ',';
	return rc_choice(IN_LOWER_CASE, key) >= 0 ? rc_lower(value) : value;
}

/* The value as scontrol would spell it; or NULL, with an error. */
static const char *spelling(struct conf *conf, const char *key, char *value)
{
	/* In a partition, this is not the same as none: it lifts the cluster's limit. */
	if (rc_after_any_case(key, "MaxMemPer") && rc_choice("UNLIMITED|INFINITE", value) >= 0)
		return UNLIMITED_MEMORY;
	if (rc_choice(NUMBERS "|" TIMES, key) >= 0 &&
	    rc_choice("|UNLIMITED|INFINITE|-1", value) >= 0)
		return "";
	if (rc_choice(NUMBERS, key) >= 0)
		return number_in(conf, value);
	if (rc_choice(TIMES, key) >= 0)
		return minutes_in(conf, value);
	if (rc_choice(SWITCHES, key) >= 0) {
		if (rc_choice("yes|up|true|1|no|down|false|0", value) >= 0)
			return rc_choice("yes|up|true|1", value) >= 0 ? "YES" : "NO";
		rc_error_set(conf->err, RC_QUOTED " is neither YES nor NO", value);
		return NULL;
	}
	if (rc_after_any_case(key, "Allo") && rc_choice("ALL", value) == 0)
		return "";
	return words_in(conf, key, value);
}

/* Returns what follows the pair; or NULL, with an error. */
static const char *take_pair(struct conf *conf, const char *text, const char **key, char **value)
{
	static const char *const newer[] = { "Features", "CPUs", "OverSubscribe" };
	struct rc_arena *arena = &conf->survey->arena;
	size_t len = strspn(text, RC_LETTERS RC_DIGITS "_.");
	const char *at = rc_skip_spaces(text + len);

	if (!len || *at != '=') {
		rc_error_set(conf->err, "expected Key=Value, not " RC_QUOTED, text);
		return NULL;
	}

	int older = rc_choice("Feature|Procs|Shared", *key = rc_copy(arena, text, len));
	bool quoted = *(at = rc_skip_spaces(at + 1)) == '"' && strchr(at + 1, '"');

	*key = older < 0 ? *key : newer[older];
	len = strcspn(at += quoted, quoted ? "\"" : RC_SPACES);
	*value = rc_copy(arena, at, len);
	return at + len + quoted;
}

static void keep_line(struct conf *conf, enum line kind, struct entry line)
{
	struct rc_array *all = &conf->lines[kind];
	const struct entry *defaults = kind <= PARTITION_LINE ? &conf->defaults[kind] : NULL;

	for (size_t i = 0; defaults && i < defaults->keys.len; i++)
		if (rc_choice(NEVER_INHERITED, defaults->keys.items[i].text) < 0)
			set_default(&line, defaults->keys.items[i].text,
				    defaults->values.items[i].text);
	if (defaults && entry_says(&line, kinds[kind].first, "DEFAULT")) {
		conf->defaults[kind] = line;
		return;
	}
	all->items = rc_grow(&conf->survey->arena, all->items, all->len, sizeof line);
	((struct entry *)all->items)[all->len++] = line;
}

static enum line kind_begun_by(enum file file, const char *key)
{
	enum line kind = 0;

	while (kind < LINE_COUNT &&
	       (kinds[kind].file != file || rc_choice(kinds[kind].first, key) < 0))
		kind++;
	return kind;
}

bool add_line(struct conf *conf, enum file file, const char *text, struct rc_place place)
{
	struct entry line = { conf->survey, &conf->survey->arena, .place = place };
	enum line kind = LINE_COUNT;
	const char *key, *spelt;
	char *value;

	conf->settings.scratch = line.scratch;
	while (*(text = rc_skip_spaces(text))) {
		if (!(text = take_pair(conf, text, &key, &value)) || !spend(conf, 1))
			return false;

		bool begins = kind == LINE_COUNT && (kind = kind_begun_by(file, key)) < LINE_COUNT;
		bool known = begins ||
			     (kinds[kind].file == file && rc_choice(kinds[kind].others, key) >= 0);
		bool is_setting = kind == LINE_COUNT && file == SLURM_CONF;
		if (is_setting && rc_choice(UNUSED_LINES, key) >= 0)
			return true;
		if (is_setting && !known && is_unused_setting(key))
			continue;
		if (!known)
			return rc_fail_in(conf->err, key,
					  "Slurm knows no such key here, up to version 26.05");
		if (begins && strchr(value, '='))
			return rc_fail_in(conf->err, key,
					  RC_QUOTED " is more than a name: is a quote misplaced?",
					  value);
		if (!(spelt = file == GRES_CONF ? value : spelling(conf, key, value)))
			return rc_blame(conf->err, "%s", key);
		set_value(is_setting ? &conf->settings : &line, key, spelt);
	}
	if (kind < LINE_COUNT)
		keep_line(conf, kind, line);
	return true;
}
