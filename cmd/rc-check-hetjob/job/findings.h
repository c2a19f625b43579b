/* What has been found out about a job, and the words for it. */
#ifndef FINDINGS_H
#define FINDINGS_H

#include "rc-check-hetjob/job/job.h"

#define TOO_LARGE "the job and the cluster together are too large to be checked"

/* Records a finding.  Always false, so that a check can end with it. */
bool find(struct job *job, enum verdict verdict, const char *format, ...) RC_PRINTF(3, 4);

/* These bar a variant: for ever, and for a time.  The text follows the component's name. */
void bar(const struct job *job, struct variant *variant, enum admission admission,
	 const char *format, ...) RC_PRINTF(4, 5);
void delay(const struct job *job, struct variant *variant, enum admission admission,
	   const char *format, ...) RC_PRINTF(4, 5);

/* The worst verdict on a request that one of a partition's unmodelled rules could overturn. */
enum verdict reach_of(const char *rule, const struct rc_partition *partition,
		      const struct rc_request *request);

/* " (text)", or nothing for NULL. */
const char *aside(const struct job *job, const char *text);

/* "component 1", or for an ordinary job "the job". */
const char *called(const struct job *job, const struct component *component);

/* "components 0, 1 and 2", or with many in a row "components 0 to 10". */
const char *list_of(const struct job *job, const size_t *members, size_t count);

/* "2 GPUs of type a100", or "1 GPU of type a100".  The first word of the things is the noun. */
const char *count_text(struct rc_arena *arena, int64_t count, const char *things);

/* For count_text: "GPUs", "GPUs of type a100" or "units of mps". */
const char *gres_label(struct rc_arena *arena, const char *name);

const char *date_text(struct rc_arena *arena, int64_t date);
const char *size_text(struct rc_arena *arena, int64_t bytes);
const char *minutes_text(struct rc_arena *arena, int64_t minutes);

#endif
