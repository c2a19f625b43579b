/* The directives of "flux batch", which count cores and GPUs for each slot. */
#include "foreign/launch.h"
#include "rc-parse/foreign/job.h"

static const struct setting *option(struct job *job, const char *names)
{
	return take_one(job, &job->options, names, LAST);
}

/* Whole minutes, as the bare number of --time-limit; seconds, as that of the jobspec. */
static void set_time(struct job *job, const struct setting *time, int64_t bare_seconds)
{
	const struct rc_unit units[] = {
		{ "", bare_seconds }, { "s", 1 },      { "m", RC_MINUTE },
		{ "h", RC_HOUR },     { "d", RC_DAY }, { NULL },
	};

	if (time)
		rc_set_number(&job->whole, RC_TIME, amount_of(job, time, units, "90m or 1.5h"));
}

/* --setattr=[system.]name=value, for the names that have options of their own. */
static void read_attributes(struct job *job)
{
	for (struct setting *s = NULL; take_next(&job->options, "--setattr", &s);) {
		const char *name = rc_after(s->value, "system.");
		const char *value = strchrnul(s->value, '=');

		name = name ? name : s->value;
		value += *value == '=';
		if (rc_after(name, "duration="))
			set_time(job, with_value(job, s, value, strlen(value)), 1);
		else if (rc_after(name, "bank="))
			rc_set_text(&job->whole, RC_ACCOUNT, value);
		else if (rc_after(name, "queue="))
			add_queues(job, with_value(job, s, value, strlen(value)), "");
		else
			s->taken = false;
	}
}

/* Nodes without slots are whole nodes.  With slots, each node has as many as the fullest. */
static void read_shape(struct job *job, struct rc_request *part)
{
	const struct setting *given = option(job, "--nodes");
	int64_t nodes = positive_count_of(job, given);
	int64_t slots = positive_count_of(job, option(job, "--nslots"));

	if (nodes && slots && slots < nodes)
		reject(job, given, "is more than --nslots, which Flux refuses");
	rc_set_number(part, RC_NODES, nodes);
	rc_set_number(part, RC_EXCLUSIVE, nodes && !slots);
	if (nodes) {
		int64_t each = rc_max(1, rc_divide_up(slots, nodes));

		rc_set_number(part, RC_TASKS_PER_NODE, each);
		slots = each * nodes;
	}
	rc_set_number(part, RC_TASKS, slots);
	rc_set_number(part, RC_VCPUS, positive_count_of(job, option(job, "--cores-per-slot")));
	rc_set_number(part, RC_GPUS_PER_TASK, count_of(job, option(job, "--gpus-per-slot")));
}

static void read_flux(struct job *job)
{
	for (struct setting *s = NULL; take_next(&job->options, "--urgency", &s);)
		if (rc_is_among("0|hold", s->value))
			rc_set_flag(&job->whole, RC_HOLD);
		else
			s->taken = rc_is_among("16|default", s->value);
	read_shape(job, add_part(job));
	set_time(job, option(job, "--time-limit"), RC_MINUTE);
	add_queues(job, option(job, "--queue"), "");
	take_field(job, "--bank", RC_ACCOUNT);
	take_field(job, "--job-name", RC_NAME);
	take_field(job, "--exclusive", RC_EXCLUSIVE);
	read_attributes(job);
}

bool read_flux_script(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	/* The long ones are abbreviations, which Flux took before 0.87. */
	static const struct rc_spelling aliases[] = {
		{ "-N", "--nodes" },
		{ "-n", "--nslots" },
		{ "-c", "--cores-per-slot" },
		{ "-g", "--gpus-per-slot" },
		{ "-t", "--time-limit" },
		{ "-q", "--queue" },
		{ "-B", "--bank" },
		{ "-x", "--exclusive" },
		{ "-S", "--setattr" },
		{ "-o", "--setopt" },
		{ "-l", "--label-io" },
		{ "-u", "--unbuffered" },
		{ "--time", "--time-limit" },
		{ "--cores", "--cores-per-slot" },
		{ "--gpus", "--gpus-per-slot" },
		{ "--out", "--output" },
		{ "--err", "--error" },
		{ "--job", "--job-name" },
		{ NULL },
	};
	static const struct dialect flux = {
		RC_FLUX,
		RC_FLUX_KEY,
		"--exclusive|--label-io|--unbuffered|--quiet",
		"--nodes|--nslots|--cores-per-slot|--gpus-per-slot|--time-limit|--queue|--bank|--job-name|"
		"--setattr|--setopt|--urgency|--requires|--dependency|--begin-time|--cwd|--input|--output|"
		"--error|--env|--flags|--conf|--signal",
		aliases,
		read_flux,
	};

	return read_script_of(&flux, in, sink, err);
}
