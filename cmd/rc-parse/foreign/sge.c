/* Grid Engine, where a job asks for slots and the site says what nearly all else means. */
#include <fnmatch.h>

#include "foreign/launch.h"
#include "rc-parse/foreign/job.h"

#define USUAL_MEMORY                                                                               \
	"h_vmem|s_vmem|mem_free|mf|virtual_free|vf|h_data|h_rss|m_mem_free|mem|memory|tmem|mres|"  \
	"mfree|mem_req|rmem|ram_free|mem_per_core"
#define USUAL_GPUS "gpu|gpus|ngpus|gpu_card"

/* A whole number that begins with 0 is octal, and with 0x hexadecimal. */
static void check_decimal(struct job *job, const struct setting *s)
{
	if (*s->value == '0' && rc_is_digit(s->value[1]) && !strpbrk(s->value, ".:"))
		reject(job, s, "Grid Engine takes " RC_QUOTED " for octal (drop the 0)", s->value);
}

/* k, m, g and t are decimal; K, M, G and T are binary. */
static int64_t bytes_of(struct job *job, const struct setting *size)
{
	int64_t k = strpbrk(size->value, "kmgt") ? 1000 : RC_KIB;
	const struct rc_unit units[] = {
		{ "", 1 }, { "k", k }, { "m", k * k }, { "g", k * k * k }, { "t", k * k * k * k },
		{ NULL },
	};

	check_decimal(job, size);
	return amount_of(job, size, units, "4G");
}

static bool is_true(const struct setting *s)
{
	return !*s->value || rc_choice("true|1", s->value) >= 0;
}

/* The site's allocation rule, or one guessed from the name: one host is never too little. */
static const char *rule_of(struct job *job, const struct setting *pe, const char *name)
{
	struct rc_list known = job->sink->site->sge.environments;
	bool spreads = strcasestr(name, "mpi") || strstr(name, "orte") || strstr(name, "mvapich");

	for (size_t i = 0; i < known.len; i++) {
		const char *entry = known.items[i].text, *rule = strrchr(entry, '=');

		if (fnmatch(name, rc_copy(job->arena, entry, (size_t)(rule - entry)), 0) == 0)
			return rule + 1;
	}
	name_loss(job, pe,
		  spreads ? "assumed to span hosts (set sge.environments in the profile)"
			  : "assumed to keep to one host (set sge.environments in the profile)");
	return spreads ? "$fill_up" : "$pe_slots";
}

/* range = count | [count] "-" [count], or several with commas.  Returns the least. */
static int64_t least_slots(struct job *job, const struct setting *pe, const char *text)
{
	struct rc_list ranges = rc_split(job->arena, text, ",");
	int64_t least = ranges.len ? RC_ENDLESS : 1;

	if (!ranges.len)
		reject(job, pe, "needs a name and a number of slots");
	for (size_t i = 0; i < ranges.len; i++) {
		const char *range = *ranges.items[i].text == '-' ? "1" : ranges.items[i].text;

		least = rc_min(least, positive_count_of(job, with_value(job, pe, range,
									strcspn(range, "-"))));
	}
	if (strpbrk(text, ",-"))
		name_loss(job, pe, "the job gets the least of the range");
	return rc_max(least, 1);
}

/* -pe name range.  Returns the slots. */
static int64_t read_slots(struct job *job, struct rc_request *part)
{
	const struct setting *pe = take_one(job, &job->options, "-pe", LAST);

	if (!pe)
		return 1;

	const char *space = strchrnul(pe->value, ' ');
	int64_t slots = least_slots(job, pe, space + (*space == ' ')), each = 0;
	const char *rule =
		slots == 1 ? "$pe_slots"
			   : rule_of(job, pe,
				     rc_copy(job->arena, pe->value, (size_t)(space - pe->value)));
	bool one_host = strcmp(rule, "$pe_slots") == 0;

	rc_set_number(part, one_host ? RC_VCPUS : RC_TASKS, slots);
	rc_set_number(part, RC_NODES, one_host);
	if (rc_scan_digits(rule, &each) && each) {
		if (slots % each)
			reject(job, pe,
			       "this environment puts %" PRId64 " slots on each host, and %" PRId64
			       " is not a multiple of that",
			       each, slots);
		rc_set_number(part, RC_NODES, slots / each);
		rc_set_number(part, RC_TASKS_PER_NODE, each);
	}
	return slots;
}

/* Without the site's word, the largest of the usual resources counts for each slot. */
static void read_memory(struct job *job, struct settings *resources, int64_t slots,
			struct rc_request *part)
{
	const struct rc_profile *site = job->sink->site;
	struct rc_list names =
		rc_split(job->arena, site->sge.memory ? site->sge.memory : USUAL_MEMORY, "|");
	const struct setting *largest = NULL;
	bool differ = false;
	int64_t most = 0;

	for (size_t i = 0; i < names.len; i++) {
		const struct setting *size = take_one(job, resources, names.items[i].text, LAST);
		int64_t bytes = size ? bytes_of(job, size) : 0;

		differ |= bytes && most && bytes != most;
		largest = bytes > most ? size : largest;
		most = rc_max(most, bytes);
	}
	if (largest && differ && !site->sge.memory)
		name_loss(job, largest, "assumed to be the memory (set sge.memory in the profile)");
	if (largest && slots > 1 && !site->sge.memory_scope)
		name_loss(job, largest,
			  "assumed to be for each slot (set sge.memory_scope in the profile)");
	rc_set_number(part,
		      site->sge.memory_scope > RC_EACH_SLOT ? RC_RAM_PER_NODE : RC_RAM_PER_CPU,
		      most);
}

static void read_gpus(struct job *job, struct settings *resources, int64_t slots,
		      struct rc_request *part)
{
	const struct rc_profile *site = job->sink->site;
	const struct setting *gpus =
		take_one(job, resources, site->sge.gpu ? site->sge.gpu : USUAL_GPUS, LAST);

	if (!gpus || rc_choice("false", gpus->value) == 0)
		return;

	int64_t count = is_true(gpus) ? 1 : count_of(job, gpus);
	if (count && slots > 1 && !site->sge.gpu_scope)
		name_loss(job, gpus,
			  "assumed to be for each slot (set sge.gpu_scope in the profile)");
	if (site->sge.gpu_scope > RC_EACH_SLOT)
		rc_set_number(part, RC_GPUS_PER_NODE, count);
	else if (rc_has(part, RC_TASKS))
		rc_set_number(part, RC_GPUS_PER_TASK, count);
	else
		rc_set_number(part, RC_GPUS_PER_NODE, count * slots);
}

/* s_rt sends the signal that ends a job, if there is no h_rt. */
static void read_time(struct job *job, struct settings *resources)
{
	static const int64_t units[] = { 1, RC_MINUTE, RC_HOUR, 0 };
	const struct setting *time = take_one(job, resources, "h_rt", LAST);

	if (!time && !(time = take_one(job, resources, "s_rt", LAST)))
		return;
	check_decimal(job, time);
	if (strchr(time->value, ':') && strchr(time->value, ':') == strrchr(time->value, ':'))
		reject(job, time, "Grid Engine refuses " RC_QUOTED " (give H:M:S)", time->value);
	else if (rc_choice("infinity", time->value) == 0)
		rc_set_word(job->arena, &job->whole, RC_TIME, "unlimited");
	else
		rc_set_number(&job->whole, RC_TIME, clock_of(job, time, units, "1:30:00"));
}

/* -t first ["-" last [":" step]], which may run backwards. */
static void read_array(struct job *job)
{
	const struct setting *range = take_one(job, &job->options, "-t", LAST);
	int64_t limit = count_of(job, take_one(job, &job->options, "-tc", LAST)), first, last;

	if (!range)
		return;

	const char *text = range->value, *rest = rc_scan_digits(text, &first);
	if (rest && *rest == '-' && (rest = rc_scan_digits(rest + 1, &last)) && last < first)
		text = rc_format(job->arena, "%" PRId64 "-%" PRId64 "%s", last, first, rest);
	set_array(job, range, limit ? rc_format(job->arena, "%s%%%" PRId64, text, limit) : text);
}

/* Drops what stands before -clear, and the wishes after -soft. */
static void keep_hard_options(struct job *job)
{
	struct settings *options = &job->options;
	bool is_soft = false;
	size_t kept = 0;

	for (size_t i = 0; i < options->len; i++) {
		struct setting option = options->items[i];

		if (strcmp(option.name, "-clear") == 0)
			kept = 0;
		else if (rc_is_among("-soft|-hard", option.name))
			is_soft = option.name[1] == 's';
		else if (is_soft && rc_is_among("-l|-q", option.name))
			name_loss(job, &option,
				  "dropped, as it follows -soft and so is only a wish");
		else
			options->items[kept++] = option;
	}
	options->len = kept;
}

static void read_sge(struct job *job)
{
	struct rc_request *part = add_part(job);
	struct settings resources = { 0 };

	keep_hard_options(job);
	for (struct setting *s = NULL; take_next(&job->options, "-l", &s);)
		add_pieces(job, &resources, s, s->value, ",");
	for (struct setting *s = NULL; take_next(&job->options, "-q", &s);)
		add_queues(job, s, ",");

	int64_t slots = read_slots(job, part);
	const struct setting *exclusive = take_one(job, &resources, "exclusive|excl", LAST);
	rc_set_number(part, RC_EXCLUSIVE, exclusive && is_true(exclusive));
	read_memory(job, &resources, slots, part);
	read_gpus(job, &resources, slots, part);
	read_time(job, &resources);
	read_array(job);
	take_field(job, "-N", RC_NAME);
	take_field(job, "-P", RC_ACCOUNT);
	if (!rc_has(&job->whole, RC_ACCOUNT))
		take_field(job, "-A", RC_ACCOUNT);
	take_field(job, "-h", RC_HOLD);
	lose_the_rest(job, &resources);
}

bool read_sge_script(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	static const struct dialect sge = {
		RC_SGE,
		RC_SGE_KEY,
		"-clear|-cwd|-h|-hard|-notify|-soft|-terse|-V|-verbose",
		"-a|-A|-ac|-ar|-b|-c|-ckpt|-dc|-dl|-e|-hold_jid|-hold_jid_ad|-i|-j|-js|-l|-m|-M|-masterq|"
		"-N|-now|-o|-p|-P|-pe|-q|-r|-R|-S|-sc|-shell|-sync|-t|-tc|-v|-w|-wd",
		NULL,
		read_sge,
	};

	return read_script_of(&sge, in, sink, err);
}
