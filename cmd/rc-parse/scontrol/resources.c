/* The configuration, nodes, partitions, licenses and burst buffers. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"

static bool says(const struct entry *entry, const char *key, const char *choices)
{
	const char *value = entry_value(entry, key);

	return value && rc_choice(choices, value) >= 0;
}

/* Slurm shows 0 for no default and no limit. */
static int64_t above(int64_t usual, int64_t number)
{
	return number > usual ? number : RC_UNSET;
}

static void read_rules(struct entry *entry, struct rc_memory_rules *rules)
{
	struct rc_list defaults = entry_names(entry, "JobDefaults");

	rules->per_cpu_bytes = above(0, entry_number(entry, "DefMemPerCPU", RC_MIB));
	rules->per_node_bytes = above(0, entry_number(entry, "DefMemPerNode", RC_MIB));
	rules->max_per_cpu_bytes = above(0, entry_number(entry, "MaxMemPerCPU", RC_MIB));
	rules->max_per_node_bytes = above(0, entry_number(entry, "MaxMemPerNode", RC_MIB));
	for (size_t i = 0; i < defaults.len; i++) {
		const char *value;

		if ((value = rc_after(defaults.items[i].text, "DefCpuPerGPU=")))
			rules->cpus_per_gpu = parse_number(entry, "DefCpuPerGPU", value, 1);
		if ((value = rc_after(defaults.items[i].text, "DefMemPerGPU=")))
			rules->per_gpu_bytes = parse_number(entry, "DefMemPerGPU", value, RC_MIB);
	}
}

static const char *plug_in(const struct entry *entry, const char *key)
{
	const char *name = entry_text(entry, key), *slash = name ? strchr(name, '/') : NULL;

	return slash ? slash + 1 : name;
}

/* The factors of priority that can differ between the components of one job. */
static struct rc_list priority_factors(struct entry *entry)
{
	static const char *const weights[][2] = {
		{ "PriorityWeightPartition", "partition" },
		{ "PriorityWeightQOS", "qos" },
		{ "PriorityWeightTRES", "tres" },
		{ "PriorityWeightJobSize", NULL },
	};
	struct rc_list factors = { 0 };

	for (size_t i = 0;
	     i < RC_LENGTH(weights) && says(entry, "PriorityType", "priority/multifactor"); i++)
		if (entry_value(entry, weights[i][0]) && !says(entry, weights[i][0], "0"))
			rc_list_add(&entry->survey->arena, &factors,
				    weights[i][1]                              ? weights[i][1]
				    : says(entry, "PriorityFavorSmall", "yes") ? "small"
									       : "large",
				    0);
	return factors;
}

void read_config(struct entry *entry)
{
	struct rc_config *config = find_or_add(entry->survey, RC_CONFIG, "");
	const char *options = entry_value(entry, "SchedulerParameters");

	entry->survey->cluster.name = entry_text(entry, "ClusterName");
	config->version = entry_text(entry, "SLURM_VERSION");
	config->scheduler = plug_in(entry, "SchedulerType");
	config->select = plug_in(entry, "SelectType");
	config->select_options = entry_names(entry, "SelectTypeParameters");
	if (options && strstr(options, "pack_serial_at_end"))
		rc_list_add(&entry->survey->arena, &config->select_options, "pack_serial_at_end",
			    0);
	if (!says(entry, "TopologyPlugin", "topology/default|topology/none|topology/flat"))
		config->topology = plug_in(entry, "TopologyPlugin");
	config->priority = priority_factors(entry);
	config->enforce = entry_names(entry, "AccountingStorageEnforce");
	if (!says(entry, "EnforcePartLimits", "NO"))
		config->enforce_part_limits = entry_text(entry, "EnforcePartLimits");
	config->job_submit = entry_names(entry, "JobSubmitPlugins");
	config->private_data = entry_names(entry, "PrivateData");
	config->max_tasks_per_node = entry_number(entry, "MaxTasksPerNode", 1);
	read_rules(entry, &config->rules);
}

/* gres = name [":" type] [":no_consume"] ":" count ["(" sockets ")"], with commas between */
static struct rc_list read_gres(struct entry *entry, const char *text)
{
	struct rc_list gres = { 0 };

	for (size_t seen = 1; text && *text && entry_fits(entry, seen, "resources"); seen++) {
		char *name = rc_copy(&entry->survey->arena, text, strcspn(text, ",("));
		char *colon = strrchr(name, ':'), *flag;
		int64_t count = 1;

		text += strlen(name);
		if (*text == '(')
			text += strcspn(text, ")") + (strchr(text, ')') != NULL);
		text += *text == ',';
		if (colon && rc_is_digit(colon[1]) && !strchr(colon, '.')) {
			count = parse_number(entry, "Gres", colon + 1, 1);
			*colon = '\0';
		}
		if ((flag = strstr(name, ":no_consume")))
			*flag = '\0';

		struct rc_item *known = rc_list_find(&gres, name);
		if (known)
			entry->failed |= !entry->failed &&
					 !rc_add(known->number, count, &known->number, entry->err);
		else if (count > 0)
			rc_list_add(&entry->survey->arena, &gres, name, count);
	}
	return gres;
}

static bool is_down(const char *state)
{
	static const char *const signs[] = { "DOWN",           "DRAIN",       "FAIL", "FUTURE",
					     "NOT_RESPONDING", "INVALID_REG", "MAINT" };

	for (const char *word = state; word; word = (word = strchr(word, '+')) ? word + 1 : NULL)
		for (size_t i = 0; i < RC_LENGTH(signs); i++)
			if (rc_after(word, signs[i]))
				return true;
	return state && strchr(state, '*');
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* A reservation keeps a node's idle CPUs from ordinary jobs. */
static struct rc_busy use_of(struct entry *entry)
{
	return (struct rc_busy){
		.cpus = rc_max(0, entry_number(entry, "CPUAlloc", 1)),
		.ram_bytes = entry_number(entry, "AllocMem", RC_MIB),
		.closed_cpus = RC_UNSET,
		.free_cpus = strstr(entry_value(entry, "State"), "RESERVED") ? 0 : RC_UNSET,
		.job_cpus = RC_UNSET,
	};
}

void read_node(struct entry *entry)
{
	struct survey *survey = entry->survey;
	const char *name = entry_value(entry, "NodeName"), *gres = entry_value(entry, "Gres");
	int64_t total = entry_number(entry, "CPUTot", 1),
		cores = entry_number(entry, "CoresPerSocket", 1);
	struct rc_nodes node = {
		.cpus = entry_number(entry, "CPUEfctv", 1),
		.sockets = entry_number(entry, "Sockets", 1),
		.threads = above(1, entry_number(entry, "ThreadsPerCore", 1)),
		.ram_bytes = entry_number(entry, "RealMemory", RC_MIB),
		.disk_bytes = entry_number(entry, "TmpDisk", RC_MIB),
		.weight = entry_number(entry, "Weight", 1),
		.job_cpus = RC_UNSET,
		.arch = entry_text(entry, "Arch"),
		.os = entry_text(entry, "OS"),
		.down = is_down(entry_value(entry, "State")),
	};

	if (!entry->failed &&
	    (!name || total < 0 || node.ram_bytes < 0 || !entry_value(entry, "State")))
		entry->failed = !rc_fail(
			entry->err,
			"this node lacks CPUTot, RealMemory or State: is the text cut off?");
	if (entry->failed)
		return;
	node.ram_bytes =
		rc_max(0, node.ram_bytes - rc_max(0, entry_number(entry, "MemSpecLimit", RC_MIB)));
	node.cpus = node.cpus < 0 ? total : node.cpus;
	if (node.sockets > 0 && total / node.sockets == cores) /* the site counts cores as CPUs */
		node.threads = RC_UNSET;

	bool is_new;
	struct rc_nodes *group =
		add_node(survey, name, &node,
			 rc_format(entry->scratch, "%s %s", or_empty(gres),
				   or_empty(entry_value(entry, "AvailableFeatures"))),
			 &is_new, entry->err);
	if (group && is_new) {
		group->gres = read_gres(entry, gres);
		group->features = entry_names(entry, "AvailableFeatures");
	}
	expect_partitions(
		survey, rc_split(entry->scratch, or_empty(entry_value(entry, "Partitions")), ","));
	entry->failed |= !group || !add_busy_node(survey, name, use_of(entry), entry->err);
}

void read_partition(struct entry *entry)
{
	/* Rules that the record does not hold, each with the value at which it has no effect. */
	static const char *const others[][2] = {
		{ "AllowGroups", "ALL" },   { "AllocNodes", "ALL" },
		{ "RootOnly", "NO" },       { "ReqResv", "NO" },
		{ "MaxCPUsPerSocket", "" }, { "SelectTypeParameters", "" },
	};
	const char *name = entry_text(entry, "PartitionName");

	if (!name || !entry_value(entry, "State")) {
		entry->failed = !rc_fail(
			entry->err, "this partition lacks its name or State: is the text cut off?");
		return;
	}

	struct rc_partition *p = find_or_add(entry->survey, RC_PARTITION, name);
	p->name = name;
	p->nodes = or_empty(entry_text(entry, "Nodes"));
	p->is_default = says(entry, "Default", "YES");
	p->state = says(entry, "State", "UP") ? NULL : entry_text(entry, "State");
	p->max_seconds = entry_number(entry, "MaxTime", 0);
	p->default_seconds = entry_number(entry, "DefaultTime", 0);
	p->min_nodes = above(1, entry_number(entry, "MinNodes", 1));
	p->max_nodes = entry_number(entry, "MaxNodes", 1);
	p->max_cpus_per_node = entry_number(entry, "MaxCPUsPerNode", 1);
	p->tier = entry_number(entry, "PriorityTier", 1);
	p->exclusive = says(entry, "OverSubscribe", "EXCLUSIVE");
	p->least_loaded = says(entry, "LLN", "YES");
	p->qos = entry_text(entry, "QoS");
	p->allow_accounts = entry_names(entry, "AllowAccounts");
	p->deny_accounts = entry_names(entry, "DenyAccounts");
	p->allow_qos = entry_names(entry, "AllowQos");
	p->deny_qos = entry_names(entry, "DenyQos");
	p->unmodelled = (struct rc_list){ 0 };
	for (size_t i = 0; i < RC_LENGTH(others); i++)
		if (entry_value(entry, others[i][0]) && !says(entry, others[i][0], others[i][1]))
			rc_list_add(&entry->survey->arena, &p->unmodelled, others[i][0], 0);
	read_rules(entry, &p->rules);
}

void read_license(struct entry *entry)
{
	struct notes *notes = entry->survey->notes;
	struct rc_list *licenses = &entry->survey->cluster.licenses;
	const char *name = entry_text(entry, "LicenseName");
	int64_t total = entry_number(entry, "Total", 1);

	rc_state_list(&entry->survey->arena, licenses);
	if (name && total >= 0 && add_key(entry->survey, &notes->licenses, name) &&
	    entry_fits(entry, licenses->len + 1, "licenses"))
		rc_list_add(&entry->survey->arena, licenses, name, total);
}

/* The default pool comes first, then the others, each followed by its sizes. */
void read_burst_buffer(struct entry *entry)
{
	const char *name = NULL, *usual = entry_value(entry, "DefaultPool");
	int64_t granularity = RC_UNSET;

	for (size_t i = 0; i < entry->keys.len; i++) {
		const char *key = entry->keys.items[i].text, *value = entry->values.items[i].text;

		if (strstr(key, "Pool") && !strstr(key, "Pools")) {
			name = strcmp(value, "(null)") == 0 ? NULL : value;
		} else if (strcmp(key, "Granularity") == 0) {
			granularity = parse_number(entry, key, value, 1);
		} else if (strcmp(key, "TotalSpace") == 0 && name) {
			struct rc_pool *pool = find_or_add(entry->survey, RC_POOL, name);

			*pool = (struct rc_pool){ rc_copy(&entry->survey->arena, name,
							  strlen(name)),
						  rc_max(0, parse_number(entry, key, value, 1)),
						  granularity, usual && strcmp(usual, name) == 0 };
			name = NULL;
		}
	}
}
