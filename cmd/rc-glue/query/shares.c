/* Reading a share's figures with due suspicion. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "core/map.h"
#include "core/text.h"
#include "core/units.h"
#include "rc-glue/query/query.h"

/* The standard's own, defaults that providers leave in place, and the largest values of C types. */
static const char placeholders[] =
	"444444|999999999|999999999999999999|2146660842|2147483647|4294967295|"
	"9223372036854775807|18446744073709551615|undefined";

#define FLAG(share, ...)                                                                           \
	rc_list_add((share)->arena, &(share)->flags, rc_format((share)->arena, __VA_ARGS__), 0)

static bool is_placeholder(const char *text)
{
	return rc_choice(placeholders, text) >= 0 || rc_after_any_case(text, "UNDEFINEDVALUE");
}

static int64_t figure(struct share *share, const char *name, const char *text, bool is_limit)
{
	int64_t number;

	if (!text || is_placeholder(text))
		return RC_UNSET;

	const char *end = rc_scan_digits(text, &number);
	if (end && !*end)
		return is_limit && number == 0 ? RC_UNSET : number;
	/* JSON has rounded the placeholders of 64 bits. */
	if (strlen(text) < 19 || text[strspn(text, RC_DIGITS)])
		FLAG(share, "%s is " RC_QUOTED ", which is not a count", name, text);
	return RC_UNSET;
}

static int64_t figure_of(struct share *share, const struct entity *entity, enum attribute a)
{
	int64_t number = figure(share, attributes[a].name, entity ? value_of(entity, a) : NULL,
				attributes[a].traits & LIMIT);

	return number > RC_JSON_MAX_EXACT ? RC_UNSET : number;
}

/* Makes each note in OtherInfo a value of its own attribute. */
static void unpack_notes(struct entity *entity)
{
	for (struct rc_item *value = entity->values.items;
	     value && value < entity->values.items + entity->values.len; value++)
		for (enum attribute a = FIRST_NOTE;
		     value->number == OTHER_INFO && a < ATTRIBUTE_COUNT; a++) {
			const char *rest = rc_after(value->text, attributes[a].name);

			if (rest && *rest == '=')
				*value = (struct rc_item){ rest + 1, a };
		}
}

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct rc_item *)left)->text, ((const struct rc_item *)right)->text);
}

/* Any number of shares may ask these for a value, and only ever for an attribute's first. */
static void keep_first_values(struct entity *entity)
{
	bool seen[ATTRIBUTE_COUNT] = { false };
	struct rc_item *values = entity->values.items;
	size_t kept = 0;

	for (size_t i = 0; i < entity->values.len; i++) {
		if (!seen[values[i].number])
			values[kept++] = values[i];
		seen[values[i].number] = true;
	}
	entity->values.len = kept;
}

/* After its class's number: an environment's ID, a manager's service or a policy's share. */
struct rc_list index_document(struct document *document)
{
	struct rc_list index = { 0 };

	for (size_t i = 0; i < document->count; i++) {
		struct entity *entity = document->entities[i];
		const char *key = entity->class == MANAGER  ? value_of(entity, MANAGER_SERVICE)
				  : entity->class == POLICY ? value_of(entity, POLICY_SHARE)
							    : entity->id;

		unpack_notes(entity);
		if (!key || entity->class == SHARE)
			continue;
		if (entity->class != POLICY)
			keep_first_values(entity);
		rc_list_add(&document->arena, &index,
			    rc_format(&document->arena, "%d%s", entity->class, key), (int64_t)i);
	}
	if (index.len)
		qsort(index.items, index.len, sizeof *index.items, by_key);
	return index;
}

static const struct entity *find(const struct share *share, const struct document *document,
				 const struct rc_list *index, enum class class, const char *key)
{
	if (!key || !index->len)
		return NULL;

	struct rc_item sought = { rc_format(share->arena, "%d%s", class, key) };
	const struct rc_item *item =
		bsearch(&sought, index->items, index->len, sizeof sought, by_key);
	return item ? document->entities[item->number] : NULL;
}

static void add_item(struct share *share, struct rc_array *array, const void *item, size_t size)
{
	array->items = rc_grow(share->arena, array->items, array->len, size);
	memcpy((char *)array->items + array->len++ * size, item, size);
}

/* pair = slots [":" number].  Its end, or NULL. */
static const char *scan_pair(const char *text, struct pair *pair)
{
	const char *end = rc_scan_digits(text, &pair->slots);

	return end && *end == ':' ? rc_scan_digits(end + 1, &pair->number) : end;
}

/* Any number of shares may have one ID.  Past so many values, their policy counts as unknown. */
enum { MAX_RULES = 4096 };

static void find_rules(struct share *share, const struct document *document,
		       const struct rc_list *index)
{
	struct rc_item sought = { rc_format(share->arena, "%d%s", POLICY, share->entity->id) };
	size_t low = 0, high = index->len, steps = 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (by_key(&index->items[middle], &sought) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < index->len && !by_key(&index->items[low], &sought) && steps < MAX_RULES;
	     low++) {
		struct rc_list values = document->entities[index->items[low].number]->values;

		for (size_t i = 0; i < values.len && steps++ < MAX_RULES; i++)
			if (values.items[i].number == RULE)
				rc_list_add(share->arena, &share->rules, values.items[i].text, 0);
	}
	if (steps >= MAX_RULES)
		share->rules = rc_split(share->arena, "UNDEFINEDVALUE", ",");
}

/* A share's notes of one kind, each "COUNT[:SECONDS] ID" of an environment. */
struct counts {
	struct rc_map ids;
	struct rc_array pairs; /* at the positions of their IDs */
};

static struct counts counts_in(struct share *share, enum attribute kind)
{
	struct counts counts = { { .exact = true } };
	const char *note;

	for (size_t at = 0; (note = next_value(share->entity, kind, &at));) {
		struct pair pair = { 0 };
		const char *id = scan_pair(note, &pair);

		if (id &&
		    rc_map_add(share->arena, &counts.ids, rc_skip_spaces(id)) == counts.pairs.len)
			add_item(share, &counts.pairs, &pair, sizeof pair);
	}
	return counts;
}

/* A count of RC_UNSET if there is no such note. */
static struct pair count_for(const struct counts *counts, const char *id)
{
	size_t at;

	return counts->pairs.len && rc_map_find(&counts->ids, id, &at)
		       ? ((const struct pair *)counts->pairs.items)[at]
		       : (struct pair){ RC_UNSET };
}

/* Adds the most that the share may have of the environment, and returns the least. */
static struct node_kind add_kind(struct share *share, const struct entity *nodes, int64_t own_count)
{
	int64_t total = figure_of(share, nodes, TOTAL_INSTANCES);
	int64_t down = rc_max(0, figure_of(share, nodes, UNAVAILABLE_INSTANCES));
	struct node_kind kind = {
		tighter(figure_of(share, nodes, LOGICAL_CPUS),
			figure_of(share, nodes, MAX_NODE_SLOTS)),
		tighter(figure_of(share, nodes, MAIN_MEMORY_SIZE),
			figure_of(share, nodes, MAX_NODE_MEMORY)),
		tighter(figure_of(share, nodes, GPUS), figure_of(share, nodes, MAX_NODE_GPUS)),
		figure_of(share, nodes, MAX_SCRATCH),
		own_count < 0 ? total : tighter(total, rc_plus(own_count, down)),
		nodes ? value_of(nodes, GPU_MODELS) : NULL,
	};
	struct node_kind most = kind;

	/* A scheduler that does not hand out memory starts some jobs that ask for too much. */
	if (value_of(share->entity, UNALLOCATED))
		most.megabytes = RC_UNSET;
	add_item(share, &share->kinds, &most, sizeof most);
	return (struct node_kind){
		rc_max(1, kind.cpus),
		rc_max(0, kind.megabytes),
		rc_max(0, kind.gpus),
		rc_max(0, figure_of(share, nodes, MIN_SCRATCH)),
		own_count >= 0 ? own_count
		: total < 0    ? 1
			       : rc_max(0, total - down),
		kind.gpu_models ? kind.gpu_models : "",
	};
}

/* No job is sure of a reserved node, and only a short one of a node that will be reserved. */
static void add_sure_kind(struct share *share, struct node_kind kind, int64_t reserved,
			  struct pair later)
{
	struct node_kind booked = kind;

	kind.count = rc_max(0, kind.count - rc_max(0, reserved));
	booked.count = rc_min(kind.count, rc_max(0, later.slots));
	booked.is_booked = true;
	booked.seconds = rc_max(0, later.number - share->load_age_seconds);
	kind.count -= booked.count;
	add_item(share, &share->sure_kinds, &kind, sizeof kind);
	if (booked.count)
		add_item(share, &share->sure_kinds, &booked, sizeof booked);
}

static void find_kinds(struct share *share, const struct document *document,
		       const struct rc_list *index)
{
	struct counts own = counts_in(share, SHARE_INSTANCES),
		      reserved = counts_in(share, RESERVED_INSTANCES),
		      later = counts_in(share, LATER_INSTANCES);
	struct rc_list ids = { 0 };
	const char *id;

	/* LDAP has two names for the link, and so gives most IDs twice. */
	for (size_t at = 0; (id = next_value(share->entity, SHARE_RESOURCE, &at));)
		rc_list_add(share->arena, &ids, id, 0);
	if (ids.len)
		qsort(ids.items, ids.len, sizeof *ids.items, by_key);
	for (size_t i = 0; i < ids.len; i++) {
		if (i && by_key(&ids.items[i - 1], &ids.items[i]) == 0)
			continue;

		id = ids.items[i].text;

		struct node_kind sure =
			add_kind(share, find(share, document, index, ENVIRONMENT, id),
				 count_for(&own, id).slots);
		add_sure_kind(share, sure, count_for(&reserved, id).slots, count_for(&later, id));
	}
}

/* Unknown if they are for any kind. */
static int64_t cpus_of_largest(struct rc_array kinds)
{
	rc_each (const struct node_kind, kind, kinds)
		if (kind->cpus < 0)
			return RC_UNSET;
	return kinds.len ? largest_of(kinds).cpus : RC_UNSET;
}

/* pairs = pair ((" " | ",") pair)*.  None if any is unknown or bad. */
static struct rc_array pairs_of(struct share *share, const char *name, const char *text)
{
	struct rc_list items =
		rc_split(share->arena, text && !is_placeholder(text) ? text : "", RC_SPACES ",");
	struct rc_array pairs = { 0 };

	for (size_t i = 0; i < items.len; i++) {
		struct pair pair = { 0, INT64_MAX };
		const char *item = items.items[i].text, *end = scan_pair(item, &pair);

		if (!end || *end)
			FLAG(share, "%s " RC_QUOTED " is not a list of SLOTS:NUMBER", name, text);
		if (!end || *end || is_placeholder(rc_copy(share->arena, item, strcspn(item, ":"))))
			return (struct rc_array){ 0 };
		add_item(share, &pairs, &pair, sizeof pair);
	}
	return pairs;
}

/* item = slots ":" megabytes ":" nodes.  None if any is bad. */
static struct rc_array free_kinds_of(struct share *share, const char *text)
{
	struct rc_list items = rc_split(share->arena, text ? text : "", ",");
	struct rc_array kinds = { 0 };

	for (size_t i = 0; i < items.len; i++) {
		struct node_kind kind = { .gpus = RC_UNSET, .disk_megabytes = RC_UNSET };
		const char *end = rc_scan_digits(items.items[i].text, &kind.cpus);

		if (!end || *end != ':' || !(end = rc_scan_digits(end + 1, &kind.megabytes)) ||
		    *end != ':' || !(end = rc_scan_digits(end + 1, &kind.count)) || *end) {
			FLAG(share,
			     "FreeMemoryDistribution " RC_QUOTED " is not a list of SLOTS:MB:NODES",
			     text);
			return (struct rc_array){ 0 };
		}
		add_item(share, &kinds, &kind, sizeof kind);
	}
	return kinds;
}

/* Seconds since that time, which is in UTC unless it has a zone.  Flags one past the Validity. */
static int64_t age_of(struct share *share, enum attribute since, int64_t now)
{
	const char *text = value_of(share->entity, since);
	struct tm time = { 0 };

	if (!text || is_placeholder(text) || share->at[VALIDITY] < 0)
		return 0;

	const char *zone = strptime(text, "%Y-%m-%dT%H:%M:%S", &time);
	if (zone && *zone == '.')
		zone += 1 + strspn(zone + 1, RC_DIGITS);
	if (!zone || (*zone && !strptime(zone, "%z", &time))) {
		FLAG(share, "%s is " RC_QUOTED ", which is not a time", attributes[since].name,
		     text);
		return RC_ENDLESS;
	}

	int64_t offset = time.tm_gmtoff, age = rc_max(0, now - (timegm(&time) - offset));
	if (age > share->at[VALIDITY])
		FLAG(share, "%s is %s, and the Validity of %" PRId64 " seconds has passed",
		     attributes[since].name, text, share->at[VALIDITY]);
	return age;
}

static void check_at_most(struct share *share, const char *what, int64_t number,
			  enum attribute bound)
{
	if (share->at[bound] >= 0 && number > share->at[bound])
		FLAG(share, "%s is %" PRId64 ", above %s %" PRId64, what, number,
		     attributes[bound].name, share->at[bound]);
}

static void check_figures(struct share *share)
{
	const int64_t *at = share->at;
	const char *state = value_of(share->entity, SERVING_STATE);
	int64_t offered = 0, most_used;

	rc_each (const struct pair, offer, share->offers)
		offered = rc_max(offered, offer->slots);
	check_at_most(share, "FreeSlots + UsedSlots",
		      rc_max(0, at[FREE_SLOTS]) + rc_max(0, at[USED_SLOTS]), TOTAL_SLOTS);
	check_at_most(share, "FreeSlotsWithDuration", offered, FREE_SLOTS);
	check_at_most(share, "MaxFreeSlotsOnOneNode", at[FREE_NODE_SLOTS], FREE_SLOTS);
	check_at_most(share, "MaxSlotsPerJob", at[MAX_SLOTS_PER_JOB], TOTAL_LOGICAL_CPUS);
	check_at_most(share, "DefaultWallTime", at[DEFAULT_WALL_TIME], MAX_WALL_TIME);
	check_at_most(share, "RunningJobs + WaitingJobs",
		      rc_sum_if_known(at[RUNNING_JOBS], at[WAITING_JOBS]), TOTAL_JOBS);

	/* Some publishers count the slots of none but their own jobs. */
	check_at_most(share, "RunningJobs", at[RUNNING_JOBS] - rc_max(0, at[LOCAL_RUNNING_JOBS]),
		      USED_SLOTS);
	check_at_most(share, "WaitingJobs", at[WAITING_JOBS] - rc_max(0, at[LOCAL_WAITING_JOBS]),
		      REQUESTED_SLOTS);
	if (at[MAX_SLOTS_PER_JOB] > 0 && at[RUNNING_JOBS] > 0 &&
	    !__builtin_mul_overflow(at[MAX_SLOTS_PER_JOB], at[RUNNING_JOBS], &most_used) &&
	    at[USED_SLOTS] > most_used)
		FLAG(share,
		     "MaxSlotsPerJob is %" PRId64 ", yet %" PRId64 " running jobs use %" PRId64
		     " slots",
		     at[MAX_SLOTS_PER_JOB], at[RUNNING_JOBS], at[USED_SLOTS]);
	if (state && !is_placeholder(state) &&
	    rc_choice("production|queueing|draining|closed", state) < 0)
		FLAG(share,
		     "ServingState " RC_QUOTED " is not production, queueing, draining or closed",
		     state);
}

void study_share(struct share *share, const struct document *document, const struct rc_list *index,
		 int64_t now)
{
	const struct entity *manager =
		find(share, document, index, MANAGER, value_of(share->entity, SHARE_SERVICE));

	for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
		bool counts = attributes[a].type == U32 || attributes[a].type == U64;

		share->at[a] = !counts ? RC_UNSET
				       : figure_of(share,
						   attributes[a].class == MANAGER ? manager
										  : share->entity,
						   a);
	}

	int64_t validity = rc_max(0, share->at[VALIDITY]), age = age_of(share, CREATED, now);
	share->expired = age > validity;
	share->load_age_seconds = share->expired ? age : rc_max(age, age_of(share, MEASURED, now));
	share->old_load = share->load_age_seconds > validity;
	find_kinds(share, document, index);
	find_rules(share, document, index);
	if (share->at[MAX_NODE_SLOTS] < 0)
		share->at[MAX_NODE_SLOTS] = cpus_of_largest(share->kinds);
	share->free = pairs_of(share, "FreeSlotDistribution",
			       value_of(share->entity, FREE_SLOT_DISTRIBUTION));
	share->free_kinds = free_kinds_of(share, value_of(share->entity, FREE_MEMORY_DISTRIBUTION));
	share->offers = pairs_of(share, "FreeSlotsWithDuration",
				 value_of(share->entity, FREE_SLOTS_WITH_DURATION));
	check_figures(share);
}
