/* The compilers.  Each appends a whole file to the run's output, or reports why it cannot. */
#ifndef EMIT_H
#define EMIT_H

#include "condor/commands.h"
#include "rc-policy/cluster/cluster.h"

struct compiler {
	struct rc_run *run;
	struct rc_buf *out;
	struct rc_arena *arena;
	const struct policy *policy;
	const struct site *site;       /* or NULL */
	const char *map_file;          /* where HTCondor finds the groups, or NULL */
	struct rc_time_attribute time; /* a site's own, for HTCondor */
	bool doubt_passes;             /* in Slurm */
};

void emit_condor(const struct compiler *c);
void emit_map(const struct compiler *c);
void emit_slurm(const struct compiler *c);

/* {"a", "b"}, which both languages read.  A long list is broken with line_break. */
static inline void put_names(struct rc_buf *out, const struct rc_list *names,
			     const char *line_break)
{
	rc_put_char(out, '{');
	for (size_t i = 0; i < names->len; i++)
		rc_put_format(out, "%s%s\"%s\"", i ? "," : "",
			      !i      ? ""
			      : i % 6 ? " "
				      : line_break,
			      names->items[i].text);
	rc_put_char(out, '}');
}

/* Reports the machines that do not run the policy, and its nodes that are not among them. */
void check_pool(const struct compiler *c, const char *file);

/* What every slot's START holds, to tell this policy from any other.  It begins with STAMP. */
#define STAMP "rc-policy "
const char *condor_stamp(const struct compiler *c, bool has_map_file);

/* The parts of emit_condor. */
void lose_condor_filters(const struct compiler *c);
void put_condor_time_step(const struct compiler *c);
void put_condor_limits(const struct compiler *c);
void put_condor_steering(const struct compiler *c);

/* Sets it also as DAEMON.NAME where the site has, for that would count in its place. */
void put_condor_setting(const struct compiler *c, const char *daemon, const char *name,
			const char *value);
void extend_condor_list(const struct compiler *c, const char *daemon, const char *name,
			const char *items);

/* Reports a group that cannot be named in a map file. */
bool fits_a_map(const struct compiler *c);

/*
 * Defines the macro as true if the machine, an expression for its full name, is one of the nodes.
 */
void put_condor_hosts(const struct compiler *c, const char *macro, const struct rc_list *nodes,
		      const char *machine);

/* Expressions of the job, TARGET.  The condition is always true or false, and leaves out a set of
 * resources. */
#define ONLY(resource) (1U << (resource))
const char *condor_condition(const struct compiler *c, const struct selector *jobs,
			     unsigned skipped);
const char *condor_membership(const struct compiler *c, const struct selector *jobs);
const char *condor_amount(const struct compiler *c, enum resource r);

/* Grains in the unit of condor_amount. */
int64_t condor_units(enum resource r, int64_t grains);

/* A name made fit for a macro, and unique by its number. */
const char *condor_macro(const struct compiler *c, const char *kind, size_t index,
			 const char *name);

#endif
