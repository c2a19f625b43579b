/* The settings of the whole cluster. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/conf/lines.h"
#include "record/cluster_index.h"

void settle_memory(struct entry *line)
{
	const char *cpus = value_of(line, "DefCpuPerGPU"), *memory = value_of(line, "DefMemPerGPU");

	if (value_of(line, "DefMemPerNode"))
		set_value(line, "DefMemPerCPU", NULL);
	if (value_of(line, "MaxMemPerNode"))
		set_value(line, "MaxMemPerCPU", NULL);
	set_value(line, "JobDefaults",
		  rc_format(line->scratch, "DefCpuPerGPU=%s,DefMemPerGPU=%s", or_empty(cpus),
			    or_empty(memory)));
}

static struct rc_list words_of(struct entry *line, const char *key)
{
	return rc_split(line->scratch, or_empty(value_of(line, key)), ",");
}

/* Makes the value those of the words, each "word=what|implies|it", that it names or implies. */
static void close_over(struct entry *entry, const char *key, const char *words)
{
	struct rc_list all = rc_split(entry->scratch, words, " "), given = words_of(entry, key);
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < all.len; i++) {
		const char *rule = all.items[i].text, *causes = strchr(rule, '=');
		const char *word = rc_copy(entry->scratch, rule, (size_t)(causes - rule));
		bool holds = rc_listed(given, word);

		for (size_t g = 0; g < given.len; g++)
			holds |= rc_choice(causes + 1, given.items[g].text) >= 0;
		if (holds)
			rc_put_format(&text, "%s,", word);
	}
	set_value(entry, key, rc_buf_keep(entry->scratch, &text));
}

static void complete_tres(struct entry *entry)
{
	struct rc_list given = words_of(entry, "AccountingStorageTRES");
	struct rc_list all = rc_split(
		entry->scratch,
		rc_format(entry->scratch, "cpu,mem,energy,node,billing,fs/disk,vmem,pages,%s,%s",
			  or_empty(value_of(entry, "AccountingStorageTRES")),
			  rc_listed(given, "gres/gpu") ? "gres/gpumem,gres/gpuutil" : ""),
		",");
	struct rc_map seen = { 0 };
	struct rc_buf text = { 0 };

	for (size_t i = 0, before = 0; i < all.len; i++, before = seen.len)
		if (rc_map_add(entry->scratch, &seen, all.items[i].text) == before)
			rc_put_format(&text, "%s,", all.items[i].text);
	set_value(entry, "AccountingStorageTRES", rc_buf_keep(entry->scratch, &text));
}

/* The name of a plug-in may lack its kind, and "none" is none.  A site may have written its own. */
static void complete_plug_ins(struct entry *entry)
{
	static const struct plug_in {
		const char *key, *kind, *usual, *stock;
	} all[] = {
		{ "SchedulerType", "sched", "backfill", "backfill|builtin" },
		{ "SelectType", "select", "cons_tres", "cons_tres|cons_res|cray_aries|linear" },
		{ "PriorityType", "priority", "multifactor", "basic|multifactor" },
		{ "TopologyPlugin", "topology", "none",
		  "none|default|flat|tree|block|ring|torus3d|3d_torus|hypercube" },
		{ "PreemptType", "preempt", "none", "none|partition_prio|qos" },
		{ "BurstBufferType", "burst_buffer", "none" },
		{ "TaskPlugin", "task", "none" },
		{ "AccountingStorageType", "accounting_storage", "none" },
	};

	for (const struct plug_in *p = all; p < all + RC_LENGTH(all); p++) {
		const char *name = value_of(entry, p->key), *rest;

		if (!name)
			name = p->usual;
		else if ((rest = rc_after(name, p->kind)) && *rest == '/')
			name = rest + 1;
		if (p->stock && rc_choice(p->stock, name) < 0)
			rc_warn(entry->survey->run, entry->place, p->key,
				"Slurm comes with no plug-in " RC_QUOTED
				", and does not start without it",
				name);
		set_value(entry, p->key,
			  strcmp(name, "none") == 0
				  ? NULL
				  : rc_format(entry->scratch, "%s/%s", p->kind, name));
	}
}

/* Those of the database are not in the file, but may have come from scontrol. */
static void install_licenses(struct entry *entry)
{
	struct survey *survey = entry->survey;
	struct rc_list own = entry_licenses(entry), *all = &survey->cluster.licenses;

	if (!all->items && value_of(entry, "AccountingStorageType"))
		note_unmodelled(survey, "RemoteLicenses");
	for (size_t i = 0; all->items && i < all->len; i++)
		if (strchr(all->items[i].text, '@'))
			rc_list_add(&survey->arena, &own, all->items[i].text, all->items[i].number);
	*all = (struct rc_list){ 0 };
	rc_state_list(&survey->arena, all);
	for (size_t i = 0; i < own.len && entry_fits(entry, own.len, "licenses"); i++) {
		struct rc_item *known = rc_list_find(all, own.items[i].text);

		if (known)
			known->number = rc_plus(known->number, own.items[i].number);
		else
			rc_list_add(&survey->arena, all, own.items[i].text, own.items[i].number);
	}
}

static void complete_settings(struct entry *entry)
{
	complete_plug_ins(entry);
	complete_tres(entry);
	settle_memory(entry);
	set_default(entry, "MaxArraySize", "1001");
	set_default(entry, "MaxJobCount", "10000");
	set_default(entry, "MaxTasksPerNode", "512");
	if (entry_says(entry, "SelectType", "select/cons_tres"))
		set_default(entry, "SelectTypeParameters", "CR_CORE_MEMORY");
	if (entry_says(entry, "PriorityDecayHalfLife", "0"))
		set_value(entry, "PriorityDecayHalfLife", "00:00:00");
	set_value(entry, "EnforcePartLimits",
		  entry_says(entry, "EnforcePartLimits", "all")                 ? "ALL"
		  : entry_says(entry, "EnforcePartLimits", "any|yes|up|true|1") ? "ANY"
										: "NO");
	close_over(entry, "AccountingStorageEnforce",
		   "associations=1|2|all|limits|qos|safe|wckeys limits=2|all|safe nojobs= "
		   "nosteps=nojobs qos=all safe=all wckeys=all");
	close_over(
		entry, "PrivateData",
		"accounts=all|account events=all|event jobs=all|job nodes=all|node "
		"partitions=all|partition reservations=all|reservation usage=all users=all|user");
}

/* Only scontrol show config has the version and the date. */
bool install_settings(struct conf *conf)
{
	struct rc_cluster *cluster = &conf->survey->cluster;
	const struct rc_config *shown = cluster->config.items;
	struct entry *entry = &conf->settings;
	const char *name = cluster->name;
	int64_t date = cluster->date;

	*entry = copy_of(conf, entry, &conf->survey->arena);
	entry->place = rc_whole_file(conf->given[SLURM_CONF]);
	complete_settings(entry);
	set_value(entry, "SLURM_VERSION", shown ? shown->version : NULL);
	set_default(entry, "ClusterName", or_empty(name));
	cluster->config.len = 0;
	conf->survey->keys[RC_CONFIG] = (struct rc_map){ 0 };
	read_config(entry);
	cluster->date = date;
	install_licenses(entry);
	if (value_of(entry, "NodeFeaturesPlugins"))
		note_unmodelled(conf->survey, "NodeFeaturesPlugins");
	return !entry->failed || rc_at(conf->err, entry->place);
}
