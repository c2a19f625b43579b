/*
 * #PBS and #BSUB lines.  sbatch turns some of their options into its own, over those of #SBATCH.
 * What counts here is sbatch's reading of them, not that of PBS or LSF.
 */
#include <ctype.h>
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/sbatch/sbatch.h"

struct translation {
	struct rc_run *run;
	struct args *args;
	struct rc_sbatch_arg origin; /* the foreign option at hand: its label and place */
	struct rc_buf exported;      /* the variables of all #PBS -v so far */
	size_t last_export;          /* the argument that gets them */
	struct rc_error *err;
};

struct foreign_option {
	char letter;
	bool has_value;
	const char *ours; /* NULL if sbatch ignores it, or if there is a function for it */
	bool (*translate)(struct translation *t, const char *value);
};

static bool emit(struct translation *t, const char *name, const char *value)
{
	struct rc_sbatch_arg arg = { rc_sbatch_option(name), t->origin.word, value,
				     t->origin.place };

	if (t->args->len == RC_MAX_LIST)
		return rc_fail_at(t->err, arg.place, "more than %d options", RC_MAX_LIST);
	add_arg(&t->run->arena, t->args, arg);
	return check_arg(t->run, &arg, t->err);
}

static bool emit_number(struct translation *t, const char *name, const char *prefix, int64_t number)
{
	return emit(t, name, rc_format(&t->run->arena, "%s%" PRId64, prefix, number));
}

/* The digits that begin the text; a number past sbatch's range stays past it. */
static int64_t leading_number(const char *text)
{
	int64_t number = 0;

	if (rc_is_digit(*text) && !rc_scan_digits(text, &number))
		number = INT64_MAX;
	return rc_min(number, RC_SBATCH_MAX_NODES + 1);
}

/* nodes = part (("+" | ":") part)*;  part = count | host | "ppn=" count | "gpus=" count */
static bool pbs_nodes(struct translation *t, const char *value)
{
	struct rc_arena *arena = &t->run->arena;
	struct rc_list parts = rc_split(arena, value, "+:");
	struct rc_buf hosts = { 0 };
	int64_t nodes = 0, per_node = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < parts.len; i++) {
		const char *part = parts.items[i].text, *count;

		if ((count = rc_after(part, "gpus=")))
			ok = emit(t, "gpus-per-node", count);
		else if ((count = rc_after(part, "ppn=")))
			per_node += leading_number(count);
		else if (isalpha((unsigned char)*part))
			rc_put_format(&hosts, "%s%s", hosts.len ? "," : "", part);
		else
			nodes += leading_number(part);
	}

	int64_t tasks = rc_times(per_node, rc_max(1, nodes));
	const char *nodelist = rc_buf_keep(arena, &hosts);
	return ok && (!nodes || emit_number(t, "nodes", "", nodes)) &&
	       (!tasks || emit_number(t, "ntasks", "", tasks)) &&
	       (!*nodelist || emit(t, "nodelist", nodelist));
}

enum resource { SELECT, NCPUS, MPIPROCS, ACCELERATORS, ACCELERATOR, NODES };

static const struct pbs_resource {
	const char *key;
	const char *until; /* the separator that ends the value */
	const char *ours;
} pbs_resources[] = {
	[SELECT] = { "select=", ":", "nodes" },
	[NCPUS] = { "ncpus=", ":", "mincpus" },
	[MPIPROCS] = { "mpiprocs=", ":", "ntasks-per-node" },
	[ACCELERATORS] = { "naccelerators=", "," },
	[ACCELERATOR] = { "accelerator=", ",:" },
	[NODES] = { "nodes=", "," },
	{ "walltime=", ",", "time" },
	{ "cput=", ",", "time" },
	{ "pcput=", ",", "time" },
	{ "mem=", ",", "mem" },
	{ "file=", ",", "tmp" },
	{ "nice=", ",", "nice" },
	{ "proc=", ",", "constraint" },
	/* Known to sbatch only so far as to skip them. */
	{ "pmem=", "," },
	{ "vmem=", "," },
	{ "pvmem=", "," },
	{ "arch=", "," },
	{ "host=", "," },
	{ "opsys=", "," },
	{ "other=", "," },
	{ "software=", "," },
};

/* sbatch seeks the keys anywhere in the list, not only after a separator. */
static size_t resource_at(const char *text)
{
	size_t i = 0;

	while (i < RC_LENGTH(pbs_resources) &&
	       !(i <= ACCELERATOR ? rc_after_any_case : rc_after)(text, pbs_resources[i].key))
		i++;
	return i;
}

static bool pbs_resource_list(struct translation *t, const char *text)
{
	int64_t counts[NODES] = { 0 };

	while (*text) {
		size_t i = resource_at(text);

		if (i == RC_LENGTH(pbs_resources)) {
			text++;
			continue;
		}
		text += strlen(pbs_resources[i].key);

		char *value = rc_copy(&t->run->arena, text, strcspn(text, pbs_resources[i].until));
		size_t len = strlen(value);
		text += len;
		if (i < NODES)
			counts[i] = i == ACCELERATOR ? rc_choice("true", value) == 0
						     : leading_number(value);
		if (i == NODES ? !pbs_nodes(t, value)
			       : pbs_resources[i].ours && !emit(t, pbs_resources[i].ours, value))
			return false;
	}

	int64_t gpus = rc_max(counts[ACCELERATORS], counts[ACCELERATOR]);
	if (counts[SELECT] && counts[MPIPROCS] && counts[NCPUS] > counts[MPIPROCS] &&
	    !emit_number(t, "cpus-per-task", "", counts[NCPUS] / counts[MPIPROCS]))
		return false;
	return !gpus || emit_number(t, "gres", "gpu:", gpus);
}

static bool pbs_mail(struct translation *t, const char *value)
{
	const char *types =
		rc_format(&t->run->arena, "%s%s%s", strpbrk(value, "bB") ? ",BEGIN" : "",
			  strpbrk(value, "eE") ? ",END" : "", strpbrk(value, "aA") ? ",FAIL" : "");

	return emit(t, "mail-type", strpbrk(value, "nN") ? "NONE" : *types ? types + 1 : value);
}

static bool pbs_export(struct translation *t, const char *value)
{
	rc_put_format(&t->exported, "%s%s", t->exported.len ? "," : "", value);
	t->last_export = t->args->len;
	return emit(t, "export", value);
}

static bool pbs_attribute(struct translation *t, const char *value)
{
	const char *dependency = rc_after_any_case(value, "depend=");

	if (rc_after_any_case(value, "umask="))
		rc_warn(t->run, t->origin.place, t->origin.word, "the umask is not carried over");
	return !dependency || emit(t, "dependency", dependency);
}

static bool bsub_hosts(struct translation *t, const char *value)
{
	char *hosts = rc_copy(&t->run->arena, value, strlen(value));

	for (char *space = hosts; (space = strchr(space, ' '));)
		*space = ',';
	return emit(t, "nodelist", hosts);
}

static bool bsub_memory(struct translation *t, const char *value)
{
	bool bare = rc_is_digit(value[strlen(value) - 1]);

	return emit(t, "mem-per-cpu", rc_format(&t->run->arena, "%s%s", value, bare ? "K" : ""));
}

/* Of "min,max", sbatch takes the maximum. */
static bool bsub_slots(struct translation *t, const char *value)
{
	const char *comma = strchr(value, ',');

	return emit(t, "ntasks", comma ? comma + 1 : value);
}

/* clang-format off */
static const struct foreign_option pbs_options[] = {
	{ 'a', true, "begin" },     { 'A', true, "account" },   { 'd', true, "chdir" },
	{ 'e', true, "error" },     { 'h', false, "hold" },     { 'J', true, "array" },
	{ 'M', true, "mail-user" }, { 'N', true, "job-name" },  { 'o', true, "output" },
	{ 'p', true, "nice" },      { 'q', true, "partition" }, { 't', true, "array" },
	{ 'w', true, "chdir" },
	{ 'l', true, NULL, pbs_resource_list }, { 'm', true, NULL, pbs_mail },
	{ 'v', true, NULL, pbs_export },        { 'W', true, NULL, pbs_attribute },
	{ 'c', true }, { 'C', true }, { 'j', true }, { 'k', true }, { 'r', true }, { 'S', true },
	{ 'u', true }, { 'I', false }, { 'V', false }, { 'z', false },
	{ 0 },
};

static const struct foreign_option bsub_options[] = {
	{ 'c', true, "chdir" },  { 'e', true, "error" },     { 'J', true, "job-name" },
	{ 'o', true, "output" }, { 'q', true, "partition" }, { 'W', true, "time" },
	{ 'x', false, "exclusive" },
	{ 'm', true, NULL, bsub_hosts }, { 'M', true, NULL, bsub_memory },
	{ 'n', true, NULL, bsub_slots },
	{ 0 },
};
/* clang-format on */

/* Translates the option at words[*at], moving past its value.  A faulty line is an empty word. */
static bool translate_option(struct translation *t, const char *prefix,
			     const struct foreign_option *option, struct rc_list words, size_t *at)
{
	const char *word =
		strcmp(words.items[*at].text, "-cwd") == 0 ? "-c" : words.items[*at].text;
	const char *value = NULL;

	t->origin.place.line = (long)words.items[(*at)++].number;
	while (option->letter && (word[0] != '-' || word[1] != option->letter))
		option++;
	if (option->has_value)
		value = word[2] ? word + 2 : *at < words.len ? words.items[(*at)++].text : "";
	if (!option->letter || (value && !*value))
		return rc_fail_at(t->err, t->origin.place,
				  "sbatch reads %s lines too, and refuses %s (try --ignore-pbs)",
				  prefix,
				  *word ? rc_format(&t->run->arena, RC_QUOTED, word) : "this one");
	t->origin.word = rc_format(&t->run->arena, "%s -%c", prefix, option->letter);
	if (option->translate)
		return option->translate(t, value);
	return !option->ours || emit(t, option->ours, value);
}

bool translate_foreign(struct rc_run *run, const struct script *script, struct args *args,
		       struct rc_error *err)
{
	bool bsub = script->bsub_words.len > 0;
	const char *prefix = bsub ? "#BSUB" : "#PBS";
	struct rc_list words = bsub ? script->bsub_words : script->pbs_words;
	struct translation t = { run, args, .origin.place.file = script->file, .err = err };

	if (words.len)
		rc_warn(run, (struct rc_place){ script->file, (long)words.items[0].number }, NULL,
			"%s lines are read as sbatch reads them: only in part, and over #SBATCH "
			"(--ignore-pbs turns them off)",
			prefix);
	if (bsub && script->pbs_words.len)
		rc_warn(run,
			(struct rc_place){ script->file, (long)script->pbs_words.items[0].number },
			NULL, "sbatch ignores #PBS lines in a script with #BSUB lines");

	bool ok = true;
	for (size_t at = 0; ok && at < words.len;)
		ok = translate_option(&t, prefix, bsub ? bsub_options : pbs_options, words, &at);

	const char *exported = rc_buf_keep(&run->arena, &t.exported);
	if (ok && *exported)
		args->items[t.last_export].value = exported;
	return ok;
}
