/* Warnings about a policy that is legal, but probably not what its author meant. */
#include <inttypes.h>
#include <pwd.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-policy/policy.h"

enum { MAX_STEPS = 20000000 }; /* of all searches for gaps together */

struct review {
	struct rc_run *run;
	const struct policy *policy;
	struct rc_place place;
};

static void review_bound(const struct review *review, const char *path, enum resource r,
			 const struct bound *bound)
{
	bool is_bare = !bound->spelled || !bound->spelled[strspn(bound->spelled, RC_DIGITS)];
	const char *rounding =
		r == TIME ? ", since jobs ask in whole minutes" : ", since jobs ask in whole MiB";

	path = rc_format(&review->run->arena, "%s.%s", path, resources[r].name);
	/* Someone who counts in seconds writes whole quarters of an hour, unlike 60 or 1440. */
	if (bound->exact % (r == TIME && is_bare ? 15 * RC_MINUTE : resources[r].grain))
		rc_lose(review->run, review->place, path,
			"%" PRId64 " %s count as %" PRId64 "%s%s%s", bound->exact,
			r == TIME ? "seconds" : "bytes", bound->grains, resources[r].unit,
			bound->exact % resources[r].grain ? rounding : "",
			is_bare ? " (is a unit missing?)" : "");
}

/* HTCondor shows a user as name@domain, but only the name is compared. */
static void review_group(const struct review *review, const struct user_group *group)
{
	struct rc_arena *arena = &review->run->arena;
	struct rc_list odd = { 0 };

	for (size_t i = 0; i < group->users.len && !group->is_unix; i++)
		if (strchr(group->users.items[i].text, '@') &&
		    !getpwnam(group->users.items[i].text))
			rc_list_add(arena, &odd, group->users.items[i].text, 0);
	if (odd.len)
		rc_lose(review->run, review->place, rc_format(arena, "groups.%s", group->name),
			"a member must be a login name, without a domain: %s",
			some_of(arena, &odd));
}

static void review_bounds(const struct review *review, const char *path,
			  const struct selector *jobs)
{
	struct rc_arena *arena = &review->run->arena;

	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		review_bound(review, rc_format(arena, "%s.above", path), r, &jobs->above[r]);
		review_bound(review, rc_format(arena, "%s.max", path), r, &jobs->max[r]);
	}
}

static const char *describe_gap(struct rc_arena *arena, const struct box *gap)
{
	const char *text = "";

	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		int64_t least = gap->least[r], most = gap->most[r];

		if (least == resources[r].least && most == RC_ENDLESS)
			continue;
		text = rc_format(arena, "%s%s%s ", text, *text ? " and " : "", resources[r].name);
		if (most == RC_ENDLESS)
			text = rc_format(arena, "%sabove %" PRId64, text, least - 1);
		else if (least == most || least == resources[r].least)
			text = rc_format(arena, "%s%s%" PRId64, text, least < most ? "up to " : "",
					 most);
		else
			text = rc_format(arena, "%s%" PRId64 " to %" PRId64, text, least, most);
		text = rc_format(arena, "%s%s", text, resources[r].unit);
	}
	return text;
}

/* A gap is sought among the jobs that are under some class's max. */
static void review_choice(const struct review *review, const struct choice *choice, const char *who,
			  long *steps)
{
	enum cover cover = COVERED;
	struct box reach, gap;

	for (size_t i = 0; i < choice->count && cover == COVERED; i++) {
		reach = choice->classes[i]->jobs.box;
		for (enum resource r = 0; r < RESOURCE_COUNT; r++)
			reach.least[r] = resources[r].least;
		cover = find_gap(choice, &reach, &gap, steps);
	}
	if (!choice->count)
		rc_lose(review->run, review->place, "classes", "gap: no class is open to %s", who);
	else if (cover == HAS_GAP)
		rc_lose(review->run, review->place, "classes",
			"gap: no class takes a job of %s with %s", who,
			describe_gap(&review->run->arena, &gap));
	else if (cover == GAVE_UP)
		rc_lose(review->run, review->place, "classes",
			"there are too many classes to find every gap, so the search stopped at the jobs of %s",
			who);
}

static void review_gaps(const struct review *review)
{
	const struct policy *policy = review->policy;
	bool *member = rc_alloc(&review->run->arena, policy->group_count, sizeof *member);
	struct choice outsiders, members;
	long steps = MAX_STEPS;

	open_classes(policy, member, &outsiders);
	review_choice(review, &outsiders, policy->group_count ? "a user in no group" : "any user",
		      &steps);
	for (size_t i = 0; i < policy->group_count && steps >= 0; i++) {
		member[i] = true;
		open_classes(policy, member, &members);
		member[i] = false;
		if (members.count > outsiders.count && policy->groups[i].users.len)
			review_choice(review, &members, policy->groups[i].name, &steps);
	}
}

void review_policy(struct rc_run *run, const struct policy *policy)
{
	const struct review review = { run, policy, rc_whole_file(policy->file) };

	for (size_t i = 0; i < policy->group_count; i++)
		review_group(&review, &policy->groups[i]);
	for (size_t i = 0; i < policy->class_count; i++) {
		const struct class *class = &policy->classes[i];
		const char *path = rc_format(&run->arena, "classes[%zu]", i);

		review_bounds(&review, path, &class->jobs);
		if (class->closed)
			rc_lose(run, review.place, path, "no job can enter class %s: %s",
				class->name, class->closed);
	}
	for (size_t i = 0; i < policy->steer_count; i++) {
		const struct selector *jobs = &policy->steers[i].jobs;
		const char *path = rc_format(&run->arena, "steer[%zu].jobs", i);

		review_bounds(&review, path, jobs);
		if (jobs->empty)
			rc_lose(run, review.place, path, "the rule applies to no job: %s",
				jobs->empty);
	}
	if (policy->class_count)
		review_gaps(&review);
}
