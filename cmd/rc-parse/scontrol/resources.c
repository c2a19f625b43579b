/* The configuration, partitions, licenses and burst buffers. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"
#include "record/cluster_values.h"

static int64_t read_memory(struct entry *entry, const char *key)
{
	return entry_says(entry, key, UNLIMITED_MEMORY)
		       ? RC_EIB
		       : above(0, entry_number(entry, key, RC_MIB));
}

static void read_rules(struct entry *entry, struct rc_memory_rules *rules)
{
	struct rc_list defaults = entry_names(entry, "JobDefaults");

	rules->per_cpu_bytes = read_memory(entry, "DefMemPerCPU");
	rules->per_node_bytes = read_memory(entry, "DefMemPerNode");
	rules->max_per_cpu_bytes = read_memory(entry, "MaxMemPerCPU");
	rules->max_per_node_bytes = read_memory(entry, "MaxMemPerNode");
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

static struct rc_list priority_weights(struct entry *entry)
{
	static const char *const factors[][2] = {
		{ "PriorityWeightAge", "age" },
		{ "PriorityWeightAssoc", "assoc" },
		{ "PriorityWeightFairShare", "fairshare" },
		{ "PriorityWeightPartition", "partition" },
		{ "PriorityWeightQOS", "qos" },
		{ "PriorityWeightJobSize", "size" },
	};
	struct rc_list weights = { 0 };

	for (size_t i = 0; i < RC_LENGTH(factors); i++) {
		int64_t weight = entry_number(entry, factors[i][0], 1);

		if (weight > 0)
			rc_list_add(&entry->survey->arena, &weights, factors[i][1], weight);
	}
	return weights;
}

/* The factors of priority that can differ between the components of one job. */
static struct rc_list priority_factors(struct rc_arena *arena, const struct rc_config *config)
{
	struct rc_list factors = { 0 };

	if (rc_list_find(&config->priority_weights, "partition"))
		rc_list_add(arena, &factors, "partition", 0);
	if (rc_list_find(&config->priority_weights, "qos"))
		rc_list_add(arena, &factors, "qos", 0);
	if (config->priority_tres.len)
		rc_list_add(arena, &factors, "tres", 0);
	if (rc_list_find(&config->priority_weights, "size"))
		rc_list_add(arena, &factors, config->favor_small ? "small" : "large", 0);
	return factors;
}

static void read_priority(struct entry *entry, struct rc_config *config)
{
	config->priority_type = plug_in(entry, "PriorityType");
	config->priority_flags = entry_names(entry, "PriorityFlags");
	if (!entry_says(entry, "PriorityType", "priority/multifactor"))
		return;
	config->priority_weights = priority_weights(entry);
	config->priority_tres = entry_weights(entry, "PriorityWeightTRES");
	config->favor_small = entry_says(entry, "PriorityFavorSmall", "yes|1");
	config->keeps_usage = entry_says(entry, "PriorityDecayHalfLife", "00:00:00") &&
			      (!entry_value(entry, "PriorityUsageResetPeriod") ||
			       entry_says(entry, "PriorityUsageResetPeriod", "NOW"));
	config->priority = priority_factors(&entry->survey->arena, config);
}

static struct rc_list preempt_mode(const struct entry *entry)
{
	return entry_says(entry, "PreemptMode", "OFF") ? (struct rc_list){ 0 }
						       : entry_names(entry, "PreemptMode");
}

static void read_scheduling(struct entry *entry, struct rc_config *config)
{
	struct rc_arena *arena = &entry->survey->arena;

	config->scheduler = plug_in(entry, "SchedulerType");
	config->scheduler_options = entry_names(entry, "SchedulerParameters");
	rc_state_list(arena, &config->scheduler_options);
	config->select = plug_in(entry, "SelectType");
	config->select_options = entry_names(entry, "SelectTypeParameters");
	if (rc_list_find(&config->scheduler_options, "pack_serial_at_end"))
		rc_list_add(arena, &config->select_options, "pack_serial_at_end", 0);
	if (!entry_says(entry, "TopologyPlugin", "topology/default|topology/none|topology/flat"))
		config->topology = plug_in(entry, "TopologyPlugin");
	config->topology_options = entry_names(entry, "TopologyParam");
	if (!entry_says(entry, "PreemptType", "preempt/none"))
		config->preempt = plug_in(entry, "PreemptType");
	config->preempt_mode = preempt_mode(entry);
}

/* Only reservations need the date, so one in another format is no reason to refuse the rest. */
static void read_date(struct entry *entry)
{
	struct entry trial = *entry;

	entry->survey->cluster.date = entry_date(&trial, "date");
	if (trial.failed && !entry->failed) {
		entry->survey->cluster.date = RC_UNSET;
		rc_warn(entry->survey->run, entry->place, NULL,
			"the record will have no date (run scontrol without SLURM_TIME_FORMAT)");
	}
}

void read_config(struct entry *entry)
{
	struct rc_config *config = find_or_add(entry->survey, RC_CONFIG, "");

	entry->survey->cluster.name = entry_text(entry, "ClusterName");
	read_date(entry);
	config->version = entry_text(entry, "SLURM_VERSION");
	read_scheduling(entry, config);
	read_priority(entry, config);
	config->enforce = entry_names(entry, "AccountingStorageEnforce");
	if (!entry_says(entry, "EnforcePartLimits", "NO"))
		config->enforce_part_limits = entry_text(entry, "EnforcePartLimits");
	config->job_submit = entry_names(entry, "JobSubmitPlugins");
	config->cli_filter = entry_names(entry, "CliFilterPlugins");
	config->private_data = entry_names(entry, "PrivateData");
	config->max_tasks_per_node = entry_number(entry, "MaxTasksPerNode", 1);
	config->max_array_size = entry_number(entry, "MaxArraySize", 1);
	config->max_jobs = entry_number(entry, "MaxJobCount", 1);
	config->jobs_specialize = entry_says(entry, "AllowSpecResourcesUsage", "yes|1");
	config->tres = entry_names(entry, "AccountingStorageTRES");
	config->gres_types = entry_names(entry, "GresTypes");
	config->task_plugins = entry_names(entry, "TaskPlugin");
	for (size_t i = 0; i < config->task_plugins.len; i++) {
		const char *name = rc_after(config->task_plugins.items[i].text, "task/");

		if (name)
			config->task_plugins.items[i].text = name;
	}
	config->burst_buffer = plug_in(entry, "BurstBufferType");
	read_rules(entry, &config->rules);
}

static void read_access(struct entry *entry, struct rc_partition *p)
{
	p->allow_accounts = entry_names(entry, "AllowAccounts");
	p->deny_accounts = entry_names(entry, "DenyAccounts");
	p->allow_qos = entry_names(entry, "AllowQos");
	p->deny_qos = entry_names(entry, "DenyQos");
	p->allow_groups = entry_names(entry, "AllowGroups");
	p->root_only = entry_says(entry, "RootOnly", "YES");
	p->needs_reservation = entry_says(entry, "ReqResv", "YES");
	p->hidden = entry_says(entry, "Hidden", "YES");
	p->unmodelled = (struct rc_list){ 0 };
	if (entry_names(entry, "AllocNodes").len) /* a request does not say where it is submitted */
		rc_list_add(&entry->survey->arena, &p->unmodelled, "AllocNodes", 0);
	for (size_t i = 0; i < entry->unmodelled.len; i++)
		rc_list_add(&entry->survey->arena, &p->unmodelled, entry->unmodelled.items[i].text,
			    0);
}

/* Slurm 26.05 has one key, Exclusive, for what were three.  Only its TOPO gives whole nodes. */
static void read_sharing(struct entry *entry, struct rc_partition *p)
{
	p->exclusive_topology = entry_says(entry, "ExclusiveTopo|Exclusive", "YES|TOPO");
	p->exclusive_user = entry_says(entry, "ExclusiveUser|Exclusive", "YES|USER");
	p->exclusive = entry_says(entry, "Exclusive", "NODE|TOPO") ||
		       entry_says(entry, "OverSubscribe", "EXCLUSIVE");
	if (!entry_says(entry, "OverSubscribe", "NO|EXCLUSIVE"))
		p->oversubscribe = entry_text(entry, "OverSubscribe");
	p->least_loaded = entry_says(entry, "LLN", "YES");
	p->select_options = entry_names(entry, "SelectTypeParameters");
	p->preempt_mode = preempt_mode(entry);
	p->topology = entry_text(entry, "Topology");
}

void read_partition(struct entry *entry)
{
	const char *name = entry_text(entry, "PartitionName");

	if (!name || !entry_value(entry, "State")) {
		entry->failed = !rc_fail(
			entry->err, "this partition lacks its name or State: is the text cut off?");
		return;
	}

	struct rc_partition *p = find_or_add(entry->survey, RC_PARTITION, name);
	p->name = name;
	p->nodes = or_empty(entry_text(entry, "Nodes"));
	p->is_default = entry_says(entry, "Default", "YES");
	p->state = entry_says(entry, "State", "UP") ? NULL : entry_text(entry, "State");
	p->max_seconds = entry_number(entry, "MaxTime", 0);
	p->default_seconds = entry_number(entry, "DefaultTime", 0);
	p->min_nodes = above(1, entry_number(entry, "MinNodes", 1));
	p->max_nodes = entry_number(entry, "MaxNodes", 1);
	p->max_cpus_per_node = entry_number(entry, "MaxCPUsPerNode", 1);
	p->tier = entry_number(entry, "PriorityTier", 1);
	p->max_cpus_per_socket = entry_number(entry, "MaxCPUsPerSocket", 1);
	p->priority_factor = entry_number(entry, "PriorityJobFactor", 1);
	p->billing = entry_weights(entry, "TRESBillingWeights");
	p->qos = entry_text(entry, "QoS");
	p->alternate = entry_text(entry, "Alternate");
	read_access(entry, p);
	read_sharing(entry, p);
	read_rules(entry, &p->rules);
}

void note_unmodelled(struct survey *survey, const char *name)
{
	struct notes *notes = survey->notes;

	if (!rc_list_find(&notes->unmodelled, name))
		rc_list_add(&survey->arena, &notes->unmodelled, name, 0);
}

/* Only the text shows the cluster's mode of preemption in a partition that has none of its own. */
void settle_partitions(struct survey *survey)
{
	const struct notes *notes = survey->notes;
	const struct rc_config *config = survey->cluster.config.items;

	rc_each (struct rc_partition, p, survey->cluster.partitions) {
		if (rc_list_find(&p->preempt_mode, "CLUSTER_GLOBAL"))
			p->preempt_mode = config ? config->preempt_mode : (struct rc_list){ 0 };
		for (size_t i = 0; i < notes->unmodelled.len; i++)
			rc_list_add(&survey->arena, &p->unmodelled, notes->unmodelled.items[i].text,
				    0);
	}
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
	struct rc_list allowed = entry_names(entry, "AllowUsers"),
		       denied = entry_names(entry, "DenyUsers");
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
						  granularity,
						  usual && strcmp(usual, name) == 0,
						  allowed,
						  denied };
			name = NULL;
		}
	}
}
