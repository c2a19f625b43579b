/* The parts of the wrapper of sbatch. */
#ifndef WRAPPERS_SBATCH_H
#define WRAPPERS_SBATCH_H

#include "wrappers/change.h"
#include "wrappers/verdict.h"

/* line = group (":" group)* [script argument*] */
struct line {
	struct rc_list *groups;
	size_t count;
	struct rc_list rest; /* from the script on, with any "--" before it */
	const char *script;  /* "-" for stdin, and "" for none */
	bool asks_for_help;
};

/* False if sbatch is sure to refuse the line. */
bool split_line(struct wrapper *w, struct line *line);

/* The request of the job with these arguments, which differ from the user's only in options. */
const char *request_with(struct wrapper *w, const struct line *line, struct rc_list args);

/* What follows the name of an option in the request's extra: "=value" or ""; or NULL. */
const char *extra_option(struct wrapper *w, const char *request, const char *name);

/* The user's comment with the reason for a hold after it. */
const char *comment_for(struct wrapper *w, const char *request, const char *reason);

struct rc_list held_line(struct wrapper *w, const struct line *line, const char *comment);

/* Takes out the options that are lost, as far as they are on the line, and adds the others. */
struct rc_list changed_line(struct wrapper *w, const struct line *line, struct change change);

/* Adds the options in which the repaired request differs, and lists them for people as edits. */
struct rc_list repaired_line(struct wrapper *w, const struct line *line, const char *request,
			     const char *repaired, struct rc_list *edits);

void tell_of_hold(struct wrapper *w, const struct verdict *verdict);

/* Submits the job and judges it as Slurm has it then, for a site whose plug-ins may mend it. */
_Noreturn void submit_and_review(struct wrapper *w, const struct cluster *cluster,
				 const char *request);

#endif
