/* OpenPBS and Torque, which share a prefix and most options, but not the meaning of all. */
#include "foreign/launch.h"
#include "rc-parse/foreign/job.h"

#define SCRATCH "scratch_local|scratch_ssd|jobfs|scratch"

enum flavor { EITHER, OPENPBS, TORQUE };

/* So many like groups of resources, each on one host. */
struct chunk {
	int64_t count, cpus, ranks, gpus, ram_bytes, disk_bytes;
	const char *host, *features;
};

struct pbs {
	struct job *job;
	enum flavor flavor;
	struct settings resources;
	struct chunk *chunks;
	size_t chunk_count;
	enum { FREE, SCATTER, PACK } place;
	bool is_anywhere; /* the script has not said that its CPUs share a host */
};

/* OpenPBS keeps the first value of a resource, and Torque the last. */
static const struct setting *resource(struct pbs *p, const char *names)
{
	static const unsigned repeats[] = { LAST | GUESSED, FIRST, LAST };

	return take_one(p->job, &p->resources, names, repeats[p->flavor]);
}

static int64_t bytes_of(struct pbs *p, const struct setting *size)
{
	static const struct rc_unit units[] = {
		{ "", 1 },       { "b", 1 },       { "w", 8 },
		{ "k", RC_KIB }, { "kb", RC_KIB }, { "kw", 8 * RC_KIB },
		{ "m", RC_MIB }, { "mb", RC_MIB }, { "mw", 8 * RC_MIB },
		{ "g", RC_GIB }, { "gb", RC_GIB }, { "gw", 8 * RC_GIB },
		{ "t", RC_TIB }, { "tb", RC_TIB }, { "tw", 8 * RC_TIB },
		{ "p", RC_PIB }, { "pb", RC_PIB }, { NULL },
	};

	if (size && p->flavor != OPENPBS && *size->value == '0' && rc_is_digit(size->value[1]))
		reject(p->job, size, "Torque takes " RC_QUOTED " for octal (drop the 0)",
		       size->value);
	return amount_of(p->job, size, units, "4gb");
}

static struct chunk *add_chunk(struct pbs *p, int64_t count)
{
	p->chunks = rc_grow(p->job->arena, p->chunks, p->chunk_count, sizeof *p->chunks);
	p->chunks[p->chunk_count] = (struct chunk){ count, 1, 1 };
	return &p->chunks[p->chunk_count++];
}

/* spec = [count ":"] name "=" value (":" ...)*.  Returns the count, or 1. */
static int64_t split_spec(struct pbs *p, const struct setting *from, const char *spec,
			  struct settings *pieces)
{
	add_pieces(p->job, pieces, from, spec, ":");
	if (!pieces->len || *pieces->items->value ||
	    pieces->items->name[strspn(pieces->items->name, RC_DIGITS)])
		return 1;
	pieces->items->taken = true;
	return count_of(p->job,
			with_value(p->job, from, pieces->items->name, strlen(pieces->items->name)));
}

static void fill_chunk(struct pbs *p, struct chunk *chunk, struct settings *pieces, unsigned repeat)
{
	struct job *job = p->job;
	const struct setting *ranks = take_one(job, pieces, "mpiprocs", repeat);
	const struct setting *host = take_one(job, pieces, "host|vnode", repeat);
	const struct setting *threads = take_one(job, pieces, "ompthreads", repeat);

	chunk->cpus = rc_max(1, count_of(job, take_one(job, pieces, "ncpus", repeat)));
	chunk->ranks = rc_max(1, count_of(job, ranks));
	if (ranks && chunk->ranks > chunk->cpus) {
		name_loss(job, ranks,
			  "lowered to ncpus, as PBS reserves no CPUs for the further ranks");
		chunk->ranks = chunk->cpus;
	}
	if (threads && count_of(job, threads) != chunk->cpus / chunk->ranks)
		name_loss(job, threads, "dropped (set OMP_NUM_THREADS in the script)");
	chunk->host = host ? host->value : NULL;
}

/* select = chunk ("+" chunk)* */
static void read_select(struct pbs *p, const struct setting *select)
{
	struct job *job = p->job;
	struct rc_list specs = rc_split(job->arena, select->value, "+");

	for (size_t i = 0; i < specs.len && !job->failed; i++) {
		struct settings pieces = { 0 };
		int64_t count = split_spec(p, select, specs.items[i].text, &pieces);

		if (!count)
			continue;

		struct chunk *chunk = add_chunk(p, count);
		if (!strstr(specs.items[i].text, "ncpus="))
			name_loss(job, select,
				  "assumed 1 CPU for each chunk; some sites give a whole node");
		fill_chunk(p, chunk, &pieces, LAST | GUESSED);
		chunk->gpus = count_of(job, take_one(job, &pieces, "ngpus", LAST | GUESSED));
		chunk->ram_bytes = bytes_of(p, take_one(job, &pieces, "mem", LAST | GUESSED));
		chunk->disk_bytes = bytes_of(p, take_one(job, &pieces, SCRATCH, LAST | GUESSED));
		lose_the_rest(job, &pieces);
	}
}

/* A bare word is a host if it comes first, and otherwise a property that the node must have. */
static void take_words(struct pbs *p, struct chunk *chunk, struct settings *pieces)
{
	struct rc_buf features = { 0 };

	for (struct setting *s = pieces->items; s && s < pieces->items + pieces->len; s++) {
		if (s->taken || *s->value ||
		    rc_is_among("shared|exclusive|exclusive_process|default|reseterr", s->name))
			continue;
		if (!*s->name)
			reject(p->job, &(struct setting){ .line = s->line },
			       "\"=\" has no name before it");
		else if (s->name[strspn(s->name, RC_LETTERS RC_DIGITS "_.-")])
			reject(p->job, s, "is neither a count nor a name");
		else if (s == pieces->items)
			chunk->host = s->name;
		else
			rc_put_format(&features, "%s%s", features.len ? "&" : "", s->name);
		s->taken = true;
	}
	chunk->features = rc_buf_keep_any(p->job->arena, &features);
}

/* nodes = (count | host) [":ppn=" count] [":gpus=" count] (":" property)* ("+" ...)* */
static void read_nodes(struct pbs *p, const struct setting *nodes)
{
	struct job *job = p->job;
	struct rc_list specs = rc_split(job->arena, nodes->value, "+");

	for (size_t i = 0; i < specs.len && !job->failed; i++) {
		struct settings pieces = { 0 };
		int64_t count = split_spec(p, nodes, specs.items[i].text, &pieces);

		if (!count)
			continue;

		struct chunk *chunk = add_chunk(p, count);
		chunk->cpus = chunk->ranks =
			rc_max(1, positive_count_of(job, take_one(job, &pieces, "ppn", LAST)));
		chunk->gpus = count_of(job, take_one(job, &pieces, "gpus", LAST));
		take_words(p, chunk, &pieces);
		lose_the_rest(job, &pieces);
	}
	p->place = SCATTER;
}

/* Torque's -L tasks=count[:lprocs=count][:memory=size]... */
static void read_tasks(struct pbs *p, const struct setting *option)
{
	struct job *job = p->job;
	struct settings pieces = { 0 };

	add_pieces(job, &pieces, option, option->value, ":");

	struct chunk *chunk = add_chunk(
		p, rc_max(1, positive_count_of(job, take_one(job, &pieces, "tasks", LAST))));
	chunk->cpus = rc_max(1, count_of(job, take_one(job, &pieces, "lprocs", LAST)));
	chunk->gpus = count_of(job, take_one(job, &pieces, "gpus", LAST));
	chunk->ram_bytes = bytes_of(p, take_one(job, &pieces, "memory", LAST));
	chunk->disk_bytes = bytes_of(p, take_one(job, &pieces, "disk", LAST));
	lose_the_rest(job, &pieces);
}

static void read_shape(struct pbs *p)
{
	struct job *job = p->job;
	const struct setting *select = resource(p, "select"), *nodes = resource(p, "nodes"), *procs;

	if (select && nodes)
		reject(job, nodes, "cannot be given together with select (keep one)");
	else if (select)
		read_select(p, select);
	else if (nodes)
		read_nodes(p, nodes);
	else if ((procs = resource(p, "procs")))
		add_chunk(p, rc_max(1, positive_count_of(job, procs)));
	for (struct setting *s = NULL; take_next(&job->options, "-L", &s);)
		read_tasks(p, s);
	if (p->chunk_count)
		return;
	if (select || nodes)
		reject(job, select ? select : nodes, "asks for nothing");
	fill_chunk(p, add_chunk(p, 1), &p->resources,
		   p->flavor == OPENPBS ? FIRST : LAST | GUESSED);
	p->is_anywhere = p->chunks->cpus == 1;
}

static void read_place(struct pbs *p)
{
	const struct setting *place = resource(p, "place"), *policy = resource(p, "naccesspolicy");
	struct settings words = { 0 };

	if (place)
		add_pieces(p->job, &words, place, place->value, ":");
	if (take_one(p->job, &words, "scatter|vscatter", LAST))
		p->place = SCATTER;
	if (take_one(p->job, &words, "pack", LAST))
		p->place = PACK;
	if (take_one(p->job, &words, "excl|exclhost", LAST) ||
	    (policy && rc_choice("singlejob", policy->value) == 0))
		rc_set_flag(&p->job->whole, RC_EXCLUSIVE);
	else if (policy && rc_choice("shared", policy->value) < 0)
		name_loss(p->job, policy, "dropped, as no field holds it");
	take_one(p->job, &words, "free|shared", LAST);
	lose_the_rest(p->job, &words);
}

/* Virtual memory stands in for the real only where the script names no other. */
static void read_memory(struct pbs *p, int64_t *job_bytes, int64_t *rank_bytes)
{
	const struct setting *mem = resource(p, "mem"), *pmem = resource(p, "pmem");

	if (!mem && !pmem && !p->chunks->ram_bytes) {
		mem = resource(p, "vmem");
		pmem = resource(p, "pvmem");
		if (mem || pmem)
			name_loss(p->job, mem ? mem : pmem, "taken for real memory");
	}
	*job_bytes = bytes_of(p, mem);
	*rank_bytes = bytes_of(p, pmem);
}

/* OpenPBS shares the job's memory out by chunk, and Torque by CPU. */
static void share_out(struct pbs *p)
{
	struct job *job = p->job;
	int64_t count = 0, cpus = 0, bytes, rank_bytes;
	int64_t gpus = count_of(job, resource(p, "ngpus|gpus"));
	int64_t disk_bytes = bytes_of(p, resource(p, SCRATCH));

	read_memory(p, &bytes, &rank_bytes);
	for (struct chunk *c = p->chunks; c < p->chunks + p->chunk_count; c++) {
		count += c->count;
		cpus = rc_plus(cpus, c->count * c->cpus);
	}
	for (struct chunk *c = p->chunks; count && cpus && c < p->chunks + p->chunk_count; c++) {
		int64_t share = rc_divide_up(bytes, count);

		if (p->chunk_count > 1 && p->flavor != OPENPBS)
			share = rc_max(p->flavor == TORQUE ? 0 : share,
				       rc_divide_up(product(job, bytes, c->cpus), cpus));
		if (!c->ram_bytes)
			c->ram_bytes = rc_max(share, product(job, rank_bytes, c->ranks));
		else
			c->ram_bytes = rc_max(c->ram_bytes, share);
		c->gpus = rc_max(c->gpus, rc_divide_up(gpus, count));
		c->disk_bytes = rc_max(c->disk_bytes, rc_divide_up(disk_bytes, count));
	}
}

static void pack(struct pbs *p)
{
	struct chunk all = { 1, .features = p->chunks->features };

	for (struct chunk *c = p->chunks; c < p->chunks + p->chunk_count; c++) {
		all.cpus = rc_plus(all.cpus, c->count * c->cpus);
		all.ranks = rc_plus(all.ranks, c->count * c->ranks);
		all.gpus = rc_plus(all.gpus, c->count * c->gpus);
		all.ram_bytes = rc_plus(all.ram_bytes, rc_times(c->count, c->ram_bytes));
		all.disk_bytes = rc_plus(all.disk_bytes, rc_times(c->count, c->disk_bytes));
		all.host = c->host ? c->host : all.host;
	}
	if (rc_max(rc_max(all.cpus, all.gpus), rc_max(all.ram_bytes, all.disk_bytes)) == RC_ENDLESS)
		reject(p->job, NULL, "the sum of the chunks is too large");
	*p->chunks = all;
	p->chunk_count = 1;
}

static bool same_text(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool are_alike(const struct chunk *a, const struct chunk *b)
{
	return a->cpus == b->cpus && a->ranks == b->ranks && a->gpus == b->gpus &&
	       a->ram_bytes == b->ram_bytes && a->disk_bytes == b->disk_bytes && !a->host &&
	       !b->host && same_text(a->features, b->features);
}

/* A chunk of one rank is exactly a task.  Any other stays whole only on a node of its own. */
static void add_component(struct pbs *p, const struct chunk *c)
{
	struct rc_request *part = add_part(p->job);
	bool are_tasks = c->count > 1 && c->ranks == 1 && p->place == FREE && !c->disk_bytes &&
			 !rc_has(&p->job->whole, RC_EXCLUSIVE);
	int64_t nodes = c->host ? 1 : c->count, each = c->count / nodes;

	rc_set_number(part, are_tasks ? RC_RAM : RC_RAM_PER_NODE,
		      product(p->job, c->ram_bytes, are_tasks ? 1 : each));
	rc_set_number(part, are_tasks ? RC_GPUS_PER_TASK : RC_GPUS_PER_NODE,
		      product(p->job, c->gpus, are_tasks ? 1 : each));
	rc_set_number(part, RC_DISK, product(p->job, c->disk_bytes, each));
	rc_set_text(part, RC_NODELIST, c->host);
	rc_set_text(part, RC_FEATURES, c->features);
	if (p->is_anywhere)
		return;
	rc_set_number(part, RC_VCPUS, c->cpus / c->ranks);
	rc_set_number(part, RC_TASKS, product(p->job, c->count, c->ranks));
	rc_set_number(part, RC_NODES, are_tasks && !c->host ? 0 : nodes);
	if (!are_tasks && nodes > 1)
		rc_set_number(part, RC_TASKS_PER_NODE, c->ranks);
	if (c->cpus % c->ranks)
		rc_set_number(part, RC_MIN_CPUS_PER_NODE, product(p->job, c->cpus, each));
}

/* -W name=value,...  What is not an amount or a way of sharing stays an option. */
static void read_attributes(struct pbs *p)
{
	for (struct setting *s = NULL; take_next(&p->job->options, "-W", &s);)
		if (rc_choice("x=NACCESSPOLICY:SINGLEJOB", s->value) == 0)
			rc_set_flag(&p->job->whole, RC_EXCLUSIVE);
		else if (rc_after(s->value, "x="))
			name_loss(p->job, s, "dropped, as no field holds it");
		else
			s->taken = false;
}

static void read_whole(struct pbs *p)
{
	static const int64_t units[] = { 1, RC_MINUTE, RC_HOUR, RC_DAY, 0 };
	struct job *job = p->job;
	const struct setting *array = take_one(job, &job->options, "-J|-t", LAST);
	const struct setting *qos = resource(p, "qos"), *in_place = resource(p, "wd");

	rc_set_number(&job->whole, RC_TIME,
		      clock_of(job, resource(p, "walltime|max_walltime"), units, "1:30:00"));
	rc_set_number(&job->whole, RC_MIN_TIME,
		      clock_of(job, resource(p, "min_walltime"), units, "1:30:00"));
	rc_set_text(&job->whole, RC_QOS, qos ? qos->value : NULL);
	add_queues(job, take_one(job, &job->options, "-q", LAST), "");
	take_field(job, "-N", RC_NAME);
	take_field(job, "-A", RC_ACCOUNT);
	if (p->flavor != TORQUE && !rc_has(&job->whole, RC_ACCOUNT))
		take_field(job, "-P", RC_ACCOUNT);
	take_field(job, "-h", RC_HOLD);
	take_field(job, "-n", RC_EXCLUSIVE);
	if (array)
		set_array(job, array, array->value);
	read_attributes(p);
	if (in_place) /* some sites' way to start where the job was submitted */
		add_setting(job, &job->options, (struct setting){ "-l", "wd", in_place->line });
}

static void read_flavor(struct job *job, enum flavor flavor)
{
	struct pbs p = { job, flavor };

	for (struct setting *s = NULL; take_next(&job->options, "-l", &s);)
		add_pieces(job, &p.resources, s, s->value, ",");
	read_whole(&p);
	read_shape(&p);
	read_place(&p);
	share_out(&p);
	if (p.place == PACK)
		pack(&p);
	for (size_t i = 0; i < p.chunk_count && !job->failed; i++)
		if (i + 1 < p.chunk_count && are_alike(&p.chunks[i], &p.chunks[i + 1]))
			p.chunks[i + 1].count += p.chunks[i].count;
		else
			add_component(&p, &p.chunks[i]);
	lose_the_rest(job, &p.resources);
}

/* By what only one of them takes. */
static enum flavor flavor_of(const struct job *job)
{
	enum flavor flavor = EITHER;

	for (size_t i = 0; i < job->options.len; i++) {
		const struct setting *s = &job->options.items[i];
		bool is_list = strcmp(s->name, "-l") == 0;

		if (strcmp(s->name, "-J") == 0 || (is_list && strstr(s->value, "select=")))
			return OPENPBS;
		if (rc_is_among("-t|-L|-d|-n", s->name) ||
		    (is_list && (strstr(s->value, ":gpus=") || rc_after(s->value, "procs="))))
			flavor = TORQUE;
	}
	return flavor;
}

static void read_either(struct job *job)
{
	read_flavor(job, flavor_of(job));
}

static void read_openpbs(struct job *job)
{
	read_flavor(job, OPENPBS);
}

static void read_torque(struct job *job)
{
	read_flavor(job, TORQUE);
}

static bool read_with(void (*read)(struct job *), struct rc_input *in, struct sink *sink,
		      struct rc_error *err)
{
	struct dialect dialect = {
		RC_PBS,
		RC_PBS_KEY,
		"-f|-h|-I|-n|-V|-x|-X|-z",
		"-a|-A|-b|-c|-C|-d|-D|-e|-F|-j|-J|-k|-l|-L|-m|-M|-N|-o|-p|-P|-q|-r|-R|-S|-t|-T|-u|-v|-w|-W",
		NULL,
		read,
	};

	return read_script_of(&dialect, in, sink, err);
}

bool read_pbs_script(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	return read_with(read_either, in, sink, err);
}

bool read_openpbs_script(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	return read_with(read_openpbs, in, sink, err);
}

bool read_torque_script(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	return read_with(read_torque, in, sink, err);
}
