/*
 * The members of a Unix group.  No scheduler shows a policy its users' groups, so they are listed.
 */
#include <grp.h>
#include <pwd.h>

#include "rc-policy/policy.h"

static void add_member(struct policy *policy, struct user_group *group, const char *user)
{
	if (!is_unsafe(user))
		rc_list_add(&policy->arena, &group->users,
			    rc_copy(&policy->arena, user, strlen(user)), 0);
}

/* The group's own entry leaves out those whose primary group it is. */
static void add_primary_members(struct policy *policy, struct user_group *group)
{
	const struct passwd *user;

	if (policy->user) /* the filter asks groups_of for each user that it meets */
		return;
	setpwent();
	while ((user = getpwent()))
		if (user->pw_gid == group->gid)
			add_member(policy, group, user->pw_name);
	endpwent();
}

/* A record stands in for the system where a policy is compiled away from its cluster. */
static bool find_recorded(struct policy *policy, const char *name, struct user_group *group)
{
	rc_each (const struct rc_unix_group, recorded, policy->cluster->cluster.groups) {
		if (strcmp(recorded->name, name) != 0)
			continue;
		for (size_t i = 0; i < recorded->members.len; i++)
			add_member(policy, group, recorded->members.items[i].text);
		return true;
	}
	return false;
}

bool find_unix_group(struct policy *policy, const char *name, struct user_group *group)
{
	const struct group *entry = getgrnam(name);

	group->is_unix = true;
	if (!entry)
		return policy->cluster && find_recorded(policy, name, group);
	group->gid = entry->gr_gid;
	for (char **user = entry->gr_mem; *user; user++)
		add_member(policy, group, *user);
	add_primary_members(policy, group);
	return true;
}

const bool *groups_of(struct policy *policy, const char *user)
{
	bool *member = rc_alloc(&policy->arena, policy->group_count, sizeof *member);

	for (size_t i = 0; *user && i < policy->group_count; i++) {
		const struct user_group *group = &policy->groups[i];
		const struct passwd *entry = group->gid != RC_UNSET ? getpwnam(user) : NULL;

		member[i] =
			rc_list_find(&group->users, user) || (entry && entry->pw_gid == group->gid);
	}
	return member;
}
