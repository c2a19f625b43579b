/* What the filters that judge a request have in common. */
#ifndef RC_ACTION_H
#define RC_ACTION_H

#include <pwd.h>
#include <unistd.h>

#define RC_ACTIONS "pass|hold|refuse"
enum rc_action { RC_ACTION_PASS, RC_ACTION_HOLD, RC_ACTION_REFUSE };

/* In the comment or hold reason of a job that a wrapper has held, the reason follows this. */
#define RC_HOLD_MARK "held by rc-tools: "

/* The name of the user who runs us, or NULL. */
static inline const char *rc_caller(void)
{
	const struct passwd *user = getpwuid(getuid());

	return user ? user->pw_name : NULL;
}

#endif
