/*
 * Reading sbatch's dialect, into one request for the sink.  A script (directives.c, foreign.c) and
 * a command line (line.c) each give arguments in groups, one group a component.  job.c lays them
 * over each other as sbatch does, values.c turns those that remain into fields, and files.c reads
 * the files that those name.
 */
#ifndef SBATCH_H
#define SBATCH_H

#include "rc-parse/sink.h"
#include "slurm/options.h"

bool is_sbatch_script(const char *text);
bool read_sbatch_script(struct rc_input *in, struct sink *sink, struct rc_error *err);
bool read_sbatch_args(struct rc_list words, struct sink *sink, struct rc_error *err);
bool locate_script(struct rc_run *run, struct rc_list words, struct operand *script,
		   struct rc_error *err);

struct args {
	struct rc_sbatch_arg *items;
	size_t len;
};

struct groups {
	struct args *items;
	size_t len;
};

void add_arg(struct rc_arena *arena, struct args *args, struct rc_sbatch_arg arg);

/* Takes the options at the cursor as the next group. */
bool add_group(struct rc_run *run, struct groups *groups, struct rc_sbatch_cursor *cursor,
	       struct rc_error *err);

struct script {
	const char *file;
	bool is_strangers; /* the file belongs to another user */
	struct groups groups;
	struct rc_list pbs_words, bsub_words;
	struct rc_list arguments;
	struct rc_list buffer_lines; /* see rc_buffer_lines */
};

/* Reads the directives of the script that fills the input's window, and warns of its traps. */
bool read_directives(struct rc_input *in, struct script *script, struct rc_error *err);

/* The arguments that sbatch makes of a script's #PBS or #BSUB lines. */
bool translate_foreign(struct rc_run *run, const struct script *script, struct args *args,
		       struct rc_error *err);

/* Makes the request.  Without a command line (NULL) the environment does not count either. */
bool read_job(const struct script *script, const struct groups *line, struct sink *sink,
	      struct rc_error *err);

struct named_files {
	struct rc_run *run;
	struct rc_place place;
	bool of_stranger; /* whose script must not make us show the caller's files */
	int64_t bytes;    /* read so far */
};

/* These put what a component's files hold in place of their names, or warn that they cannot. */
void read_node_files(struct named_files *files, struct rc_request *request);
void read_buffer_file(struct named_files *files, struct rc_request *request);

/* Sets the fields that an argument stands for.  An error names the argument and its place. */
bool read_value(struct rc_arena *arena, const struct rc_sbatch_arg *arg, struct rc_request *request,
		struct rc_error *err);

/* The part of read_value for GPUs, other generic resources and licenses. */
bool read_counted(struct rc_arena *arena, const struct rc_sbatch_arg *arg,
		  struct rc_request *request, struct rc_error *err);

/* Fails on a value that sbatch would refuse or wrap; warns of what is merely suspect. */
bool check_arg(struct rc_run *run, const struct rc_sbatch_arg *arg, struct rc_error *err);

/* What messages call an argument: --mem, SBATCH_MEM_PER_NODE or #PBS -l. */
const char *arg_label(struct rc_arena *arena, const struct rc_sbatch_arg *arg);

static inline bool arg_is(const struct rc_sbatch_arg *arg, const char *name)
{
	return arg->option && strcmp(arg->option->name, name) == 0;
}

#endif
