/* What becomes of each request: text in one of the formats, or a run of the command. */
#ifndef WRITER_H
#define WRITER_H

#include "filter/exec.h"
#include "slurm/plan.h"

#define FORMAT_NAMES "line|nul|script|json"
enum format { LINE, NUL, SCRIPT, JSON };

/* sbatch sets it for --gpus-per-node, but not for --gres. */
#define GPUS_VARIABLE "SLURM_GPUS_PER_NODE"

struct writer {
	enum format format;
	struct rc_style style;
	struct rc_list command;   /* for --exec, or empty */
	struct rc_buf script;     /* for --script, NUL-terminated, or empty */
	const char *script_name;  /* without its folder; NULL for stdin */
	const char *program;      /* the file of --script or --executable; NULL for stdin */
	bool only_calls_program;  /* --executable */
	const char *cleaned;      /* the script without another scheduler's directives, or NULL */
	bool script_is_foreign;   /* the script still has #PBS or #BSUB lines */
	bool writes_buffer_lines; /* as lines of the script, where they can be, and not as --bb */
	size_t script_separators;
	const char *named_script; /* the text of one that the command names, or NULL */
	size_t words_from_script; /* its name and arguments in the command; 0 without one */
	bool stdin_is_input;

	/* For the request at hand: the script that sbatch gets, and the commands to go into it. */
	const char *body, *commands;
	struct rc_buf words, text;
	size_t written;
};

/* body.c.  Reports an error, and stops the run, if the file cannot serve as a batch script. */
void load_script(struct rc_run *run, const char *name, struct writer *writer);

/* Looks for the script in a command of the form "sbatch OPTION... SCRIPT ARGUMENT...". */
void find_named_script(struct rc_run *run, struct writer *writer);

/* The writer will make a script that runs the file. */
void load_executable(const char *name, struct writer *writer);

/* Sets the body for the request at hand.  Commands that it cannot hold become a loss. */
void choose_body(struct writer *writer, struct rc_arena *arena, struct rc_list *losses);

/* move.c.  As rc_make_plan, but carries over the job's launch, and sets the body and commands. */
bool plan_move(struct writer *writer, struct rc_request *request, struct rc_plan *plan,
	       struct rc_error *err);

/* writer.c.  An rc_request_fn, with the writer as its data. */
bool write_request(struct rc_run *run, struct rc_request *request, void *data,
		   struct rc_error *err);

void writer_free(struct writer *writer);

/* submit.c.  Passes to rc_lose what the job would lack if it were submitted by that command. */
void check_command(const struct writer *writer, const struct rc_plan *plan);

/* Runs the writer's command for a request whose words are ready. */
bool submit(struct writer *writer, const struct rc_plan *plan, struct rc_error *err);

#endif
