/* Reading a share's figures with due suspicion. */
#include <inttypes.h>
#include <stdlib.h>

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
		FLAG(share, "%s is " RC_QUOTED ", which is no count", name, text);
	return RC_UNSET;
}

static int64_t figure_of(struct share *share, const struct entity *entity, enum attribute a)
{
	int64_t number = figure(share, attributes[a].name, entity ? value_of(entity, a) : NULL,
				attributes[a].traits & LIMIT);

	return number > RC_JSON_MAX_EXACT ? RC_UNSET : number;
}

static const char *note_text(const struct share *share, const char *key)
{
	const char *note;

	for (size_t at = 0; (note = next_value(share->entity, OTHER_INFO, &at));)
		if (rc_after(note, key))
			return rc_after(note, key);
	return NULL;
}

static int64_t note_of(struct share *share, const char *key)
{
	return figure(share, key, note_text(share, key), false);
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

/* An environment is found by its ID and a manager by its service's, each after its class's number.
 */
struct rc_list index_document(struct document *document)
{
	struct rc_list index = { 0 };

	for (size_t i = 0; i < document->count; i++) {
		struct entity *entity = document->entities[i];
		const char *key =
			entity->class == MANAGER ? value_of(entity, MANAGER_SERVICE) : entity->id;

		if (!key || entity->class == SHARE)
			continue;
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

static void find_kinds(struct share *share, const struct document *document,
		       const struct rc_list *index)
{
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

		const struct entity *nodes =
			find(share, document, index, ENVIRONMENT, ids.items[i].text);
		struct node_kind kind = { figure_of(share, nodes, LOGICAL_CPUS),
					  figure_of(share, nodes, MAIN_MEMORY_SIZE),
					  figure_of(share, nodes, TOTAL_INSTANCES) };

		add_item(share, &share->kinds, &kind, sizeof kind);
	}
}

/* Unknown if it is for any kind. */
static int64_t largest_node(const struct share *share)
{
	int64_t largest = RC_UNSET;

	rc_each (const struct node_kind, kind, share->kinds) {
		if (kind->cpus < 0)
			return RC_UNSET;
		largest = rc_max(largest, kind->cpus);
	}
	return largest;
}

/* pairs = pair ((" " | ",") pair)*;  pair = slots [":" number].  None if any is unknown or bad. */
static struct rc_array pairs_of(struct share *share, const char *name, const char *text)
{
	struct rc_list items =
		rc_split(share->arena, text && !is_placeholder(text) ? text : "", RC_SPACES ",");
	struct rc_array pairs = { 0 };

	for (size_t i = 0; i < items.len; i++) {
		struct pair pair = { 0, INT64_MAX };
		const char *item = items.items[i].text, *end = rc_scan_digits(item, &pair.slots);

		if (end && *end == ':')
			end = rc_scan_digits(end + 1, &pair.number);
		if (!end || *end)
			FLAG(share, "%s " RC_QUOTED " is not a list of SLOTS:NUMBER", name, text);
		if (!end || *end || is_placeholder(rc_copy(share->arena, item, strcspn(item, ":"))))
			return (struct rc_array){ 0 };
		add_item(share, &pairs, &pair, sizeof pair);
	}
	return pairs;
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
	check_at_most(share, "MaxFreeSlotsOnOneNode", share->free_node_slots, FREE_SLOTS);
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
		FLAG(share, "ServingState " RC_QUOTED " is none of the standard's", state);
}

void study_share(struct share *share, const struct document *document, const struct rc_list *index)
{
	const struct entity *manager =
		find(share, document, index, MANAGER, value_of(share->entity, SHARE_SERVICE));

	for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
		bool counts = attributes[a].type == U32 || attributes[a].type == U64;

		share->at[a] =
			!counts ? RC_UNSET
				: figure_of(share, belongs_to(a, MANAGER) ? manager : share->entity,
					    a);
	}
	find_kinds(share, document, index);
	share->node_slots = note_of(share, MAX_SLOTS_ON_ONE_NODE);
	if (share->node_slots < 0)
		share->node_slots = largest_node(share);
	share->node_megabytes = note_of(share, MAX_MEMORY_ON_ONE_NODE);
	share->max_nodes = note_of(share, MAX_NODES_PER_JOB);
	share->free_node_slots = note_of(share, FREE_SLOTS_ON_ONE_NODE);
	share->free =
		pairs_of(share, "FreeSlotDistribution", note_text(share, FREE_SLOT_DISTRIBUTION));
	share->offers = pairs_of(share, "FreeSlotsWithDuration",
				 value_of(share->entity, FREE_SLOTS_WITH_DURATION));
	check_figures(share);
}
