/* LSF, by its manuals: no real bsub has checked this. */
#include "foreign/launch.h"
#include "rc-parse/foreign/job.h"

/* No job is meant to run in less, so such a number is in the site's larger unit. */
enum { LEAST_LIKELY_MIB = 100 };

/* A resource requirement: the pieces of its sections, and the conditions of select[]. */
struct needs {
	struct settings rusage, span, affinity, select;
};

/* What holds for all parts of a compound requirement. */
struct lsf {
	struct job *job;
	const struct setting *limit, *gpus;
};

/* Cuts "/host", "/task" or "/job" off an amount. */
static enum rc_site_scope cut_scope(struct job *job, const struct setting **amount,
				    enum rc_site_scope usual)
{
	const char *value = (*amount)->value, *slash = strchr(value, '/');
	int scope = slash ? rc_choice(RC_LSF_SCOPES, slash + 1) : -1;

	if (scope <= RC_UNKNOWN_SCOPE)
		return usual;
	*amount = with_value(job, *amount, value, (size_t)(slash - value));
	return (enum rc_site_scope)scope;
}

static int64_t bytes_of(struct job *job, const struct setting *size)
{
	int unit = job->sink->site->lsf.unit;
	const struct rc_unit units[] = {
		{ "", unit ? INT64_C(1) << 10 * unit : RC_MIB },
		{ "K", RC_KIB },
		{ "KB", RC_KIB },
		{ "M", RC_MIB },
		{ "MB", RC_MIB },
		{ "G", RC_GIB },
		{ "GB", RC_GIB },
		{ "T", RC_TIB },
		{ "TB", RC_TIB },
		{ NULL },
	};

	return amount_of(job, size, units, "4000 or 4GB");
}

static void check_unit(struct job *job, const struct setting *size, int64_t bytes)
{
	if (!bytes || job->sink->site->lsf.unit || strpbrk(size->value, RC_LETTERS))
		return;
	if (bytes < LEAST_LIKELY_MIB * RC_MIB)
		reject(job, size, "%s is too little to be MB (set lsf.unit in the profile)",
		       size->value);
	name_loss(job, size, "assumed to be MB (set lsf.unit in the profile)");
}

/* Where a field counts for each host, the job's whole amount is never too little. */
static enum rc_site_scope scope_of(struct job *job, const struct setting **amount,
				   const struct rc_request *part)
{
	enum rc_site_scope scope =
		cut_scope(job, amount, (enum rc_site_scope)job->sink->site->lsf.scope);
	int64_t sharing = rc_number(part, RC_TASKS_PER_NODE);

	if (!scope && (sharing ? sharing : rc_number(part, RC_TASKS)) > 1)
		name_loss(job, *amount,
			  "assumed to be for each host (set lsf.scope in the profile)");
	return scope;
}

/* -M only limits, but Slurm has one amount for both. */
static int64_t read_memory(struct lsf *l, struct needs *needs, struct rc_request *part)
{
	struct job *job = l->job;
	const struct setting *reserved = take_one(job, &needs->rusage, "mem", LAST | GUESSED);
	const struct setting *size = reserved ? reserved : l->limit;

	if (!size)
		return 0;

	enum rc_site_scope scope = scope_of(job, &size, part);
	int64_t bytes = bytes_of(job, size), nodes = rc_number(part, RC_NODES);
	check_unit(job, size, bytes);
	if (reserved && bytes_of(job, l->limit) > bytes)
		name_loss(job, l->limit,
			  "dropped, so the job is held to the memory that it reserves");
	rc_set_number(part, scope == RC_EACH_SLOT ? RC_RAM : RC_RAM_PER_NODE,
		      scope == RC_WHOLE_JOB && nodes ? rc_divide_up(bytes, nodes) : bytes);
	return bytes;
}

/* -gpu "-" | "num=" count ["/task"] (":" name "=" value)*.  Returns the count, or NULL. */
static const struct setting *read_gpu_option(struct job *job)
{
	const struct setting *option = take_one(job, &job->options, "-gpu", LAST | GUESSED);
	struct settings pieces = { 0 };

	if (!option)
		return NULL;
	add_pieces(job, &pieces, option, option->value, ":");

	const struct setting *count = take_one(job, &pieces, "num", LAST);
	take_one(job, &pieces, "-|mode|j_exclusive", LAST);
	lose_the_rest(job, &pieces);
	return count ? count : with_value(job, option, "1", 1);
}

static void read_gpus(struct lsf *l, struct needs *needs, struct rc_request *part)
{
	struct job *job = l->job;
	const struct setting *count = take_one(
		job, &needs->rusage, "ngpus_excl_p|ngpus_physical|ngpus_shared|ngpus", LAST);
	enum rc_site_scope scope = count ? scope_of(job, &count, part) : RC_EACH_HOST;

	if (l->gpus) {
		count = l->gpus;
		scope = cut_scope(job, &count, RC_EACH_HOST);
	}
	rc_set_number(part,
		      scope == RC_EACH_SLOT   ? RC_GPUS_PER_TASK
		      : scope == RC_WHOLE_JOB ? RC_GPUS
					      : RC_GPUS_PER_NODE,
		      count_of(job, count));
}

static void read_span(struct job *job, struct needs *needs, int64_t slots, struct rc_request *part)
{
	const struct setting *hosts = take_one(job, &needs->span, "hosts", LAST);
	int64_t tile = positive_count_of(job, take_one(job, &needs->span, "ptile", LAST | GUESSED));

	rc_set_number(part, RC_TASKS, slots);
	if (hosts && strcmp(hosts->value, "1") == 0) {
		rc_set_number(part, RC_NODES, 1);
	} else if (tile && slots) {
		rc_set_number(part, RC_NODES, rc_divide_up(slots, tile));
		rc_set_number(part, RC_TASKS_PER_NODE, rc_min(slots, tile));
	} else if (hosts && strcmp(hosts->value, "-1") != 0) {
		name_loss(job, hosts, "dropped, as LSF knows only hosts=1");
	}
	for (size_t i = 0; i < needs->affinity.len; i++) {
		struct setting *unit = &needs->affinity.items[i];
		const char *count = rc_after(unit->name, "core(");
		int64_t cpus;

		count = count ? count : rc_after(unit->name, "thread(");
		count = count ? rc_scan_digits(count, &cpus) : NULL;
		if (count && (unit->taken = strcmp(count, ")") == 0))
			rc_set_number(part, RC_VCPUS, cpus);
	}
}

/* A host that has the memory to reserve meets the usual select[mem>N] as well. */
static void read_select(struct job *job, struct settings *select, int64_t reserved_bytes)
{
	for (struct setting *s = select->items; s && s < select->items + select->len; s++) {
		const char *least = rc_after(s->name, "select[mem>");
		size_t len = least ? strspn(least += *least == '=', RC_DIGITS "KMGTB") : 0;

		s->taken = len && rc_is_digit(*least) && strcmp(least + len, "]") == 0 &&
			   bytes_of(job, with_value(job, s, least, len)) <= reserved_bytes;
	}
	lose_the_rest(job, select);
}

static void add_component(struct lsf *l, struct needs *needs, int64_t slots)
{
	struct job *job = l->job;
	struct rc_request *part = add_part(job);
	const struct setting *tmp = take_one(job, &needs->rusage, "tmp", LAST);

	read_span(job, needs, slots, part);
	read_select(job, &needs->select, read_memory(l, needs, part));
	read_gpus(l, needs, part);
	if (tmp) {
		bool each = scope_of(job, &tmp, part) == RC_EACH_SLOT;
		int64_t bytes = bytes_of(job, tmp), tile = rc_number(part, RC_TASKS_PER_NODE);

		check_unit(job, tmp, bytes);
		rc_set_number(part, RC_DISK,
			      product(job, bytes, each ? rc_max(1, tile ? tile : slots) : 1));
	}
	lose_the_rest(job, &needs->rusage);
	lose_the_rest(job, &needs->span);
	lose_the_rest(job, &needs->affinity);
}

/* requirement = (section "[" text "]" | condition)* */
static void add_needs(struct job *job, struct needs *needs, const struct setting *option,
		      const char *text)
{
	for (size_t len; *(text += strspn(text, " \t,")); text += len) {
		size_t name_len = strspn(text, RC_LETTERS);
		const char *open = rc_skip_spaces(text + name_len);
		const char *close = *open == '[' ? strchrnul(open, ']') : NULL;
		const char *name = close ? rc_copy(job->arena, text, name_len) : "";
		struct settings *sections[] = { &needs->rusage, &needs->span, &needs->affinity };
		int section = rc_choice("rusage|span|affinity", name);

		if (close && !*close) {
			reject(job, option, "a [ is not closed (quote a value that has spaces)");
			return;
		}
		len = close ? (size_t)(close + 1 - text) : strcspn(text, " \t");
		if (section >= 0)
			add_pieces(job, sections[section], option,
				   rc_copy(job->arena, open + 1, (size_t)(close - open - 1)), ",:");
		else
			add_setting(job, &needs->select,
				    (struct setting){ rc_copy(job->arena, text, len), "",
						      option->line });
	}
}

/* compound = [count "*"] "{" requirement "}" ("+" ...)*.  The last may leave its count to -n. */
static void read_compound(struct lsf *l, const struct setting *option, int64_t slots)
{
	struct job *job = l->job;

	for (const char *p = option->value; *p && !job->failed; p += strspn(p, " \t+")) {
		struct needs needs = { 0 };
		int64_t count = slots;
		const char *open = rc_is_digit(*p) ? rc_scan_digits(p, &count) : p;

		open = open ? open + strspn(open, " \t*") : "";
		if (*open != '{' || !(p = strchr(open, '}')) || count < 1 || count > INT32_MAX) {
			reject(job, option, RC_QUOTED " is not of the form 1*{...} + 4*{...}",
			       option->value);
			return;
		}
		add_needs(job, &needs, option,
			  rc_copy(job->arena, open + 1, (size_t)(p++ - open - 1)));
		add_component(l, &needs, count);
		slots -= count;
	}
	if (slots > 0)
		reject(job, option, "its parts have fewer slots than -n");
}

/* -n least ["," most] */
static int64_t slots_of(struct job *job)
{
	const struct setting *slots = take_one(job, &job->options, "-n", FIRST | GUESSED);

	if (!slots)
		return 0;
	if (strchr(slots->value, ','))
		name_loss(job, slots, "the job gets the least of the range");
	return positive_count_of(job,
				 with_value(job, slots, slots->value, strcspn(slots->value, ",")));
}

/* -J name ["[" indices "]" ["%" limit]] */
static void read_name(struct job *job)
{
	const struct setting *name = take_one(job, &job->options, "-J", LAST);

	if (!name)
		return;

	const char *open = strchrnul(name->value, '['), *close = strchr(open, ']');
	rc_set_text(&job->whole, RC_NAME,
		    rc_copy(job->arena, name->value, (size_t)(open - name->value)));
	if (close)
		set_array(job, name,
			  rc_format(job->arena, "%.*s%s", (int)(close - open - 1), open + 1,
				    close[1] == '%' ? close + 1 : ""));
	else if (*open)
		reject(job, name, "a [ is not closed");
}

static void read_whole(struct job *job)
{
	static const int64_t units[] = { RC_MINUTE, RC_HOUR, 0 };
	const struct setting *time = take_one(job, &job->options, "-W", FIRST | GUESSED);
	int64_t nodes =
		positive_count_of(job, take_one(job, &job->options, "-nnodes", FIRST | GUESSED));

	if (time && strchr(time->value, '/')) {
		name_loss(job, time, "not scaled by the speed of that host");
		time = with_value(job, time, time->value, strcspn(time->value, "/"));
	}
	rc_set_number(&job->whole, RC_TIME, clock_of(job, time, units, "90 or 1:30"));
	rc_set_number(&job->whole, RC_NODES, nodes);
	rc_set_number(&job->whole, RC_EXCLUSIVE, nodes > 0);
	add_queues(job, take_one(job, &job->options, "-q", LAST), " ");
	read_name(job);
	take_field(job, "-P", RC_ACCOUNT);
	take_field(job, "-U", RC_RESERVATION);
	take_field(job, "-x", RC_EXCLUSIVE);
	take_field(job, "-H", RC_HOLD);
}

static void read_lsf(struct job *job)
{
	const struct setting *limit = take_one(job, &job->options, "-M", FIRST | GUESSED);
	struct lsf l = { job, limit, read_gpu_option(job) };
	const struct setting *compound = NULL;
	struct needs needs = { 0 };
	int64_t slots = slots_of(job), count = 0;

	read_whole(job);
	for (struct setting *s = NULL; take_next(&job->options, "-R", &s); count++)
		if (strchr(s->value, '{'))
			compound = s;
		else
			add_needs(job, &needs, s, s->value);
	if (compound && count > 1)
		reject(job, compound, "a compound requirement must be the only one");
	else if (compound)
		read_compound(&l, compound, slots);
	else
		add_component(&l, &needs, slots);
}

bool read_lsf_script(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	static const struct dialect lsf = {
		RC_LSF,
		RC_LSF_KEY,
		"-B|-H|-I|-Ip|-Is|-K|-N|-Ne|-r|-rn|-x|-XF|-ul|-ti",
		"-a|-alloc_flags|-app|-b|-c|-C|-cwd|-D|-e|-E|-env|-eo|-Ep|-f|-F|-g|-G|-gpu|-i|-J|-Jd|-k|"
		"-L|-m|-M|-n|-nnodes|-o|-oo|-outdir|-P|-q|-Q|-R|-S|-sla|-sp|-t|-u|-U|-v|-w|-W|-wa|-We|-wt",
		NULL,
		read_lsf,
	};

	return read_script_of(&lsf, in, sink, err);
}
