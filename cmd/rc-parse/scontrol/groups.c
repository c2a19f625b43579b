/* Unix groups, from getent group and getent passwd.  Most are of no concern, and are left out. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"

enum { GROUP_COLONS = 3, PASSWD_COLONS = 6 };

static size_t count_colons(const char *line)
{
	size_t count = 0;

	for (; *line && *line != '\n'; line++)
		count += *line == ':';
	return count;
}

/* The line has at least so many colons. */
static const char *after_colons(const char *line, int count)
{
	while (count--)
		line = strchr(line, ':') + 1;
	return line;
}

/* group = name ":" password ":" gid ":" members;  passwd = name ":" password ":" uid ":" gid ... */
static bool find_gid(const char *line, int64_t *gid)
{
	size_t len = strcspn(line, ":=|#\"{\n"),
	       colons = len && line[len] == ':' ? count_colons(line) : 0;

	if (colons != GROUP_COLONS && colons != PASSWD_COLONS)
		return false;

	const char *end = rc_scan_digits(after_colons(line, colons == GROUP_COLONS ? 2 : 3), gid);
	return end && *end == ':';
}

bool is_getent(const char *line)
{
	return find_gid(line, &(int64_t){ 0 });
}

void read_getent(struct entry *entry)
{
	struct rc_arena *arena = &entry->survey->arena;
	struct notes *notes = entry->survey->notes;
	const char *line = entry->values.items[0].text;
	int len = (int)strcspn(line, ":");
	int64_t gid = 0;

	find_gid(line, &gid);
	if (count_colons(line) == PASSWD_COLONS)
		rc_list_add(arena, &notes->users, rc_copy(arena, line, (size_t)len), gid);
	else
		rc_list_add(
			arena, &notes->unix_groups,
			rc_format(arena, "%.*s:%s", len, line, after_colons(line, GROUP_COLONS)),
			gid);
}

static void want(struct survey *survey, struct rc_map *wanted, struct rc_list names)
{
	for (size_t i = 0; i < names.len; i++)
		add_key(survey, wanted, names.items[i].text + (*names.items[i].text == '-'));
}

/* The members of the groups that are wanted, by gid, as several lines may share one. */
struct roll {
	struct survey *survey;
	struct rc_map gids, seen;
	struct rc_list *members;
};

static const char *gid_text(struct survey *survey, int64_t gid)
{
	return rc_format(&survey->arena, "%" PRId64, gid);
}

static void enroll(struct roll *roll, const char *users, int64_t gid)
{
	struct rc_arena *arena = &roll->survey->arena;
	size_t at;

	if (!rc_map_find(&roll->gids, gid_text(roll->survey, gid), &at))
		return;

	struct rc_list names = rc_split(arena, users, ",");
	for (size_t i = 0; i < names.len; i++)
		if (add_key(roll->survey, &roll->seen,
			    rc_format(arena, "%zu %s", at, names.items[i].text)))
			rc_list_add(arena, &roll->members[at], names.items[i].text, 0);
}

/* The groups that are named, by name or by number, each numbered with its place in the roll. */
static struct rc_list named_groups(struct roll *roll)
{
	struct survey *survey = roll->survey;
	const struct rc_list *lines = &((struct notes *)survey->notes)->unix_groups;
	struct rc_map wanted = { 0 };
	struct rc_list named = { 0 };

	rc_each (struct rc_partition, partition, survey->cluster.partitions)
		want(survey, &wanted, partition->allow_groups);
	rc_each (struct rc_reservation, reservation, survey->cluster.reservations)
		want(survey, &wanted, reservation->groups);
	for (size_t i = 0; i < lines->len; i++) {
		const char *line = lines->items[i].text,
			   *gid = gid_text(survey, lines->items[i].number);
		const char *names[] = { rc_copy(&survey->arena, line, strcspn(line, ":")), gid };

		for (size_t n = 0; n < RC_LENGTH(names); n++)
			if (rc_map_find(&wanted, names[n], &(size_t){ 0 }))
				rc_list_add(&survey->arena, &named, names[n],
					    (int64_t)rc_map_add(&survey->arena, &roll->gids, gid));
	}
	return named;
}

void keep_named_groups(struct survey *survey)
{
	const struct notes *notes = survey->notes;
	const struct rc_item *lines = notes->unix_groups.items, *users = notes->users.items;
	struct roll roll = { survey };

	if (!notes->unix_groups.len)
		return;

	struct rc_list named = named_groups(&roll);
	roll.members = rc_alloc(&survey->arena, roll.gids.len, sizeof *roll.members);
	for (size_t i = 0; i < notes->unix_groups.len; i++)
		enroll(&roll, after_colons(lines[i].text, 1), lines[i].number);
	for (size_t i = 0; i < notes->users.len; i++)
		enroll(&roll, users[i].text, users[i].number);
	rc_state_part(&survey->arena, &survey->cluster, RC_UNIX_GROUP);
	for (size_t i = 0; i < named.len; i++) {
		struct rc_unix_group *group =
			find_or_add(survey, RC_UNIX_GROUP, named.items[i].text);

		if (!group->name)
			*group = (struct rc_unix_group){ named.items[i].text,
							 roll.members[named.items[i].number],
							 notes->users.len > 0 };
		rc_state_list(&survey->arena, &group->members);
	}
}
