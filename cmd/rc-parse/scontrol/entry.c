/* The values of one record. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"
#include "record/cluster_values.h"

void entry_put(struct entry *entry, const char *key, const char *value)
{
	rc_list_add(entry->scratch, &entry->keys, key, 0);
	rc_list_add(entry->scratch, &entry->values, value, 0);
}

/* A site chooses the values of these, and may call a QOS "unlimited" or a partition "none". */
#define NAME_KEYS                                                                                      \
	"ClusterName|Cluster|NodeName|Nodes|AllocNodes|AvailableFeatures|PartitionName|Partition|"     \
	"Partitions|AllowedPartitions|Alternate|QOS|Name|AllowQos|DenyQos|Def QOS|DefaultQOS|Account|" \
	"Accounts|AllowAccounts|DenyAccounts|DefAccount|Def Acct|ParentAccount|Par Name|ParentName|"   \
	"User|UserName|Users|AllowUsers|DenyUsers|Groups|AllowGroups|ReservationName|LicenseName|"     \
	"Licenses|SwitchName|Switches|BlockName|Topology|DefaultPool"

static bool is_nothing(const char *key, const char *value)
{
	return rc_choice("|(null)|N/A", value) >= 0 ||
	       (rc_choice("none|UNLIMITED|INFINITE", value) >= 0 && rc_choice(NAME_KEYS, key) < 0);
}

const char *entry_value(const struct entry *entry, const char *keys)
{
	for (size_t i = 0; i < entry->keys.len; i++)
		if (rc_choice(keys, entry->keys.items[i].text) >= 0 &&
		    !is_nothing(entry->keys.items[i].text, entry->values.items[i].text))
			return entry->values.items[i].text;
	return NULL;
}

bool entry_says(const struct entry *entry, const char *keys, const char *choices)
{
	const char *value = entry_value(entry, keys);

	return value && rc_choice(choices, value) >= 0;
}

const char *entry_text(const struct entry *entry, const char *keys)
{
	const char *value = entry_value(entry, keys);

	/* A name may be followed by its number, as in alice(1000). */
	return value ? rc_copy(&entry->survey->arena, value, strcspn(value, "(")) : NULL;
}

struct rc_list entry_names(const struct entry *entry, const char *keys)
{
	const char *value = entry_value(entry, keys);

	return rc_split(&entry->survey->arena, value && strcmp(value, "ALL") != 0 ? value : "",
			",");
}

/* license = name [":" count], with commas between or, in Slurm 26.05, semicolons */
struct rc_list entry_licenses(struct entry *entry)
{
	struct rc_arena *arena = &entry->survey->arena;
	struct rc_list all = rc_split(arena, or_empty(entry_value(entry, "Licenses")), ",;");

	for (size_t i = 0; i < all.len && entry_fits(entry, all.len, "licenses"); i++) {
		const char *name = all.items[i].text, *colon = strrchr(name, ':');

		all.items[i].number = 1;
		if (colon && rc_is_digit(colon[1]))
			all.items[i] =
				(struct rc_item){ rc_copy(arena, name, (size_t)(colon - name)),
						  parse_number(entry, "Licenses", colon + 1, 1) };
	}
	return all;
}

struct rc_array entry_weights(struct entry *entry, const char *key)
{
	struct rc_list pairs = rc_split(entry->scratch, or_empty(entry_value(entry, key)), ",");
	struct rc_array weights = { 0 };

	for (size_t i = 0; i < pairs.len && !entry->failed; i++) {
		const char *pair = pairs.items[i].text;
		size_t len = strcspn(pair, "=");

		if (!rc_add_weight(&entry->survey->arena, &weights,
				   rc_copy(entry->scratch, pair, len),
				   pair + len + (pair[len] == '='), entry->err))
			entry->failed = !rc_blame(entry->err, "%s", key);
	}
	return weights;
}

int64_t entry_date(struct entry *entry, const char *key)
{
	const char *text = entry_value(entry, key);
	int64_t date = RC_UNSET;

	if (text && !entry->failed && !entry_says(entry, key, "Unknown") &&
	    !rc_parse_date(text, &date, entry->err))
		entry->failed = !rc_fail_in(
			entry->err, key,
			RC_QUOTED " is not a date (run scontrol without SLURM_TIME_FORMAT)", text);
	return date;
}

/* A limit may be followed by its usage, as in 48(16), and is N if there is none. */
int64_t parse_number(struct entry *entry, const char *key, const char *text, int64_t unit)
{
	int64_t number = RC_UNSET;
	bool ok;

	if (!text || entry->failed ||
	    rc_choice("N||-1", text = rc_copy(entry->scratch, text, strcspn(text, "("))) >= 0)
		return RC_UNSET;
	if (!unit)
		ok = rc_parse_clock(text, &number) ||
		     rc_fail(entry->err, RC_QUOTED " is not a time", text);
	else if (text[strspn(text, RC_DIGITS)])
		ok = rc_parse_size(text, RC_ROUND_DOWN, &number, entry->err);
	else
		ok = rc_parse_count(text, &number, entry->err) &&
		     rc_multiply(number, unit, &number, entry->err);
	if (!ok)
		entry->failed = !rc_blame(entry->err, "%.*s", (int)strcspn(key, "|"), key);
	return ok ? number : RC_UNSET;
}

int64_t entry_number(struct entry *entry, const char *keys, int64_t unit)
{
	return parse_number(entry, keys, entry_value(entry, keys), unit);
}

bool entry_fits(struct entry *entry, size_t count, const char *things)
{
	if (count > RC_MAX_LIST && !entry->failed)
		entry->failed =
			!rc_fail(entry->err, "there are more than %d %s", RC_MAX_LIST, things);
	return !entry->failed;
}
