/* Unix groups, as the record has them or else as this machine does. */
#include <grp.h>
#include <pwd.h>

#include "rc-check-hetjob/job/job.h"

/* Only a machine that knows both the user and the group can say no. */
static enum membership local_membership(const char *user, const char *name)
{
	const struct passwd *account = getpwnam(user);
	gid_t primary = account ? account->pw_gid : 0;
	const struct group *group = account ? getgrnam(name) : NULL;

	if (!group)
		return strcmp(user, name) == 0 ? MEMBER : PERHAPS_MEMBER;
	for (char **member = group->gr_mem; *member; member++)
		if (strcmp(*member, user) == 0)
			return MEMBER;
	return group->gr_gid == primary ? MEMBER : OUTSIDER;
}

/* A user's own group bears the user's name, and lists no members. */
static enum membership membership_in(const struct job *job, const char *user, const char *name)
{
	rc_each (const struct rc_unix_group, group, job->view->cluster.groups) {
		if (strcmp(group->name, name) != 0)
			continue;
		if (rc_list_find(&group->members, user) ||
		    (!group->with_primary && strcmp(user, name) == 0))
			return MEMBER;
		return group->with_primary ? OUTSIDER : local_membership(user, name);
	}
	return local_membership(user, name);
}

enum membership membership_of(const struct job *job, struct rc_list groups)
{
	enum membership best = job->asker->user ? OUTSIDER : PERHAPS_MEMBER;

	for (size_t i = 0; job->asker->user && i < groups.len && best != MEMBER; i++) {
		enum membership member = membership_in(job, job->asker->user, groups.items[i].text);

		best = member > best ? member : best;
	}
	return best;
}
