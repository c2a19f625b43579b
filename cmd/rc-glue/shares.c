/* Reading a share's figures with due suspicion. */
#include <inttypes.h>
#include <stdlib.h>

#include "query.h"
#include "text.h"
#include "units.h"

/* The standard's own, defaults that providers leave in place, and the largest values of C types. */
static const char placeholders[] =
	"444444|999999999|999999999999999999|2146660842|2147483647|4294967295|"
	"9223372036854775807|18446744073709551615|undefined";

#define FLAG(share, ...)                                                                           \
	rc_list_add((share)->arena, &(share)->flags, rc_format((share)->arena, __VA_ARGS__), 0)

static int64_t figure(struct share *share, const char *name, const char *text, bool is_limit)
{
	int64_t number;

	if (!text || rc_choice(placeholders, text) >= 0 ||
	    rc_after_any_case(text, "UNDEFINEDVALUE"))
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

static int64_t note_of(struct share *share, const char *key)
{
	const char *note;

	for (size_t at = 0; (note = next_value(share->entity, OTHER_INFO, &at));)
		if (rc_after(note, key))
			return figure(share, key, rc_after(note, key), false);
	return RC_UNSET;
}

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct rc_item *)left)->text, ((const struct rc_item *)right)->text);
}

/* An environment is found by its ID and a manager by its service's, each after its class's number.
 */
struct rc_list index_document(struct document *document)
{
	struct rc_list index = { 0 };

	for (size_t i = 0; i < document->count; i++) {
		const struct entity *entity = document->entities[i];
		const char *key =
			entity->class == MANAGER ? value_of(entity, MANAGER_SERVICE) : entity->id;

		if (key && entity->class != SHARE)
			rc_list_add(&document->arena, &index,
				    rc_format(&document->arena, "%d%s", entity->class, key),
				    (int64_t)i);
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

/* Unknown if it is for any of the share's environments. */
static int64_t largest_node(struct share *share, const struct document *document,
			    const struct rc_list *index, enum attribute a)
{
	int64_t largest = RC_UNSET;
	const char *id;

	for (size_t at = 0; (id = next_value(share->entity, SHARE_RESOURCE, &at));) {
		int64_t size = figure_of(share, find(share, document, index, ENVIRONMENT, id), a);

		if (size < 0)
			return RC_UNSET;
		largest = rc_max(largest, size);
	}
	return largest;
}

/* items = item (" " item)*;  item = slots [":" seconds] */
static void check_durations(struct share *share)
{
	const char *text = value_of(share->entity, FREE_SLOTS_WITH_DURATION);
	struct rc_list items = rc_split(share->arena, text ? text : "", RC_SPACES);
	int64_t slots, seconds;

	for (size_t i = 0; i < items.len && !rc_after_any_case(text, "UNDEFINEDVALUE"); i++) {
		const char *end = rc_scan_digits(items.items[i].text, &slots);

		if (end && *end == ':')
			end = rc_scan_digits(end + 1, &seconds);
		if (!end || *end)
			FLAG(share,
			     "FreeSlotsWithDuration " RC_QUOTED " is not a list of SLOTS:SECONDS",
			     text);
		else if (share->at[FREE_SLOTS] >= 0 && slots > share->at[FREE_SLOTS])
			FLAG(share,
			     "FreeSlotsWithDuration has %" PRId64
			     " slots, above FreeSlots %" PRId64,
			     slots, share->at[FREE_SLOTS]);
		else
			continue;
		return;
	}
}

static void check_figures(struct share *share)
{
	/* The first, with the second if there is one, cannot be above the third. */
	static const enum attribute bounds[][3] = {
		{ FREE_SLOTS, NAME, TOTAL_SLOTS },
		{ USED_SLOTS, NAME, TOTAL_SLOTS },
		{ FREE_SLOTS, USED_SLOTS, TOTAL_SLOTS },
		{ MAX_SLOTS_PER_JOB, NAME, TOTAL_LOGICAL_CPUS },
		{ RUNNING_JOBS, NAME, USED_SLOTS },
		{ WAITING_JOBS, NAME, REQUESTED_SLOTS },
		{ RUNNING_JOBS, WAITING_JOBS, TOTAL_JOBS },
		{ DEFAULT_WALL_TIME, NAME, MAX_WALL_TIME },
	};
	const int64_t *at = share->at;

	for (size_t i = 0; i < RC_LENGTH(bounds); i++) {
		enum attribute first = bounds[i][0], second = bounds[i][1], bound = bounds[i][2];
		int64_t sum = rc_sum_if_known(at[first], second == NAME ? 0 : at[second]);

		if (at[bound] >= 0 && sum > at[bound])
			FLAG(share, "%s%s%s is %" PRId64 ", above %s %" PRId64,
			     attributes[first].name, second == NAME ? "" : " + ",
			     second == NAME ? "" : attributes[second].name, sum,
			     attributes[bound].name, at[bound]);
	}
	if (at[MAX_SLOTS_PER_JOB] == 1 && at[RUNNING_JOBS] >= 0 &&
	    at[USED_SLOTS] > at[RUNNING_JOBS])
		FLAG(share,
		     "MaxSlotsPerJob is 1, yet %" PRId64 " running jobs use %" PRId64 " slots",
		     at[RUNNING_JOBS], at[USED_SLOTS]);
	check_durations(share);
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
	share->node_slots = note_of(share, MAX_SLOTS_ON_ONE_NODE);
	if (share->node_slots < 0)
		share->node_slots = largest_node(share, document, index, LOGICAL_CPUS);
	share->node_megabytes = largest_node(share, document, index, MAIN_MEMORY_SIZE);
	share->free_node_slots = note_of(share, FREE_SLOTS_ON_ONE_NODE);
	check_figures(share);
}
