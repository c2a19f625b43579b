#include "carry.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "condor/fold.h"
#include "condor/launch.h"
#include "core/units.h"
#include "foreign/launch.h"
#include "slurm/launch.h"

enum { MAX_SCRIPT_BYTES = 1 << 20, MAX_NAMES = 256, LONGEST_NAME = 63 };

static const struct rc_habits *const schedulers[] = {
	&rc_sbatch_habits, &rc_submit_habits, &rc_pbs_habits, &rc_lsf_habits,
	&rc_sge_habits,    &rc_flux_habits,   NULL,
};

static void note(struct rc_carry *carry, const char *subject, const char *text, int64_t effect)
{
	rc_list_add(&carry->run->arena, &carry->subjects, subject, 0);
	rc_list_add(&carry->run->arena, &carry->losses, text, effect);
}

static bool has_entries(const struct rc_request *request, const struct rc_habits *habits)
{
	return (habits->key && rc_extra(request, habits->key).len) ||
	       (habits == &rc_submit_habits && rc_has(request, RC_JOB_LINES));
}

static bool has_directives(const char *script, const struct rc_habits *habits)
{
	const char *at = habits->directive ? script : NULL;

	if (script && habits->claims)
		return habits->claims(script);
	while (at && (at = strstr(at, habits->directive)) && at > script && at[-1] != '\n')
		at++;
	return at;
}

static bool describe(struct rc_arena *arena, const struct rc_request *request, bool is_alone,
		     const struct rc_habits *habits, struct rc_launch *launch, struct rc_error *err)
{
	struct rc_indices array;

	launch->entries = (struct rc_list){ 0 };
	if (!rc_parse_array(arena, is_alone ? rc_text(request, RC_ARRAY) : NULL, &array, err))
		return rc_blame(err, "array");
	if (!rc_submit_check_job_lines(arena, request, array.count, err))
		return false;
	habits->describe(arena, request, &array, launch);
	return true;
}

/* The first component runs the script, so of a later one only what repeats it is carried. */
static bool carry_entries(struct rc_carry *carry, struct rc_request *request,
			  const struct rc_habits *habits, struct rc_error *err)
{
	struct rc_arena *arena = &carry->run->arena;
	const char *field = rc_format(arena, "extra.%s", habits->key);
	struct rc_map seen = { .exact = true };
	size_t count;
	const struct rc_request *parts = rc_parts(request, &count);

	for (size_t part = 0; part < count; part++) {
		struct rc_launch later = { 0 }, *launch = part ? &later : &carry->launch;

		if (!describe(arena, &parts[part], count == 1, habits, launch, err))
			return false;
		for (size_t i = 0; i < launch->entries.len; i++) {
			struct rc_item entry = launch->entries.items[i];
			size_t known = seen.len;

			if (rc_map_add(arena, &seen, entry.text) == known)
				note(carry, rc_field_path(arena, count, part, field),
				     rc_format(arena, "not carried over: " RC_QUOTED, entry.text),
				     part && entry.number == RC_CARRIED_OVER ? RC_NO_EFFECT
									     : entry.number);
		}
	}
	return true;
}

/* A script's words that concern one scheduler. */
struct reading {
	struct rc_carry *carry;
	const struct rc_habits *habits;
	bool is_origin, in_array, has_parts;
	struct rc_map seen;
};

/* True the first time. */
static bool is_new(struct reading *r, const char *name)
{
	struct rc_arena *arena = &r->carry->run->arena;

	if (r->seen.len == MAX_NAMES || rc_map_find(&r->seen, name, &(size_t){ 0 }))
		return false;
	rc_map_add(arena, &r->seen, rc_format(arena, "%s", name));
	return true;
}

static void add_variable(struct reading *r, const struct rc_spelling *variable)
{
	struct rc_arena *arena = &r->carry->run->arena;
	bool of_array = strstr(RC_ARRAY_NUMBER RC_INDEX RC_FIRST_INDEX RC_LAST_INDEX RC_JOB_COUNT,
			       variable->value);

	if (is_new(r, variable->name) && (r->in_array || !of_array))
		rc_list_add(arena, &r->carry->launch.variables,
			    rc_format(arena, "%s=%s", variable->name, variable->value), 0);
}

static bool can_set(const struct reading *r, const struct rc_spelling *variable)
{
	bool is_total = strstr(RC_JOB_CPUS RC_NODE_COUNT RC_HOST_FILE, variable->value);

	if (r->carry->target != &rc_sbatch_habits)
		return strcmp(variable->value, RC_HOST_FILE) != 0;
	return !(is_total && r->has_parts); /* Slurm's variables tell of the first component */
}

static void read_word(struct reading *r, const char *word, bool is_assigned, bool begins_line)
{
	struct rc_arena *arena = &r->carry->run->arena;
	const struct rc_spelling *variable = r->habits->variables;

	while (variable->name && strcmp(variable->name, word) != 0)
		variable++;
	if (variable->name && can_set(r, variable)) {
		if (!is_assigned)
			add_variable(r, variable);
	} else if (variable->name || rc_after(word, r->habits->prefix)) {
		if (is_new(r, word) && !is_assigned)
			note(r->carry, "script", rc_format(arena, "nothing will set its %s", word),
			     RC_NO_EFFECT);
	} else if ((r->is_origin || begins_line) && rc_choice(r->habits->commands, word) >= 0 &&
		   is_new(r, word)) {
		note(r->carry, "script",
		     rc_format(
			     arena,
			     "its %s works only under the scheduler that the script was written for",
			     word),
		     RC_PLACEMENT);
	}
}

/* Elsewhere than at the start of a command, NAME= is a label, as in echo NAME=$NAME. */
static void read_script(struct reading *r, const char *at)
{
	for (bool begins_line = true; *at;) {
		size_t len = strspn(at, RC_LETTERS RC_DIGITS "_");
		char word[LONGEST_NAME + 1] = "";

		if (begins_line && *at == '#')
			len = strcspn(at, "\n");
		else if (len && len <= LONGEST_NAME && (begins_line || at[len] != '='))
			read_word(r, memcpy(word, at, len), at[len] == '=', begins_line);
		begins_line = *at == '\n' ||
			      (begins_line && (rc_is_space(*at) || strcmp(word, "export") == 0));
		at += len ? len : 1;
	}
}

bool rc_has_only_fields(const struct rc_request *parts, size_t count)
{
	for (size_t part = 0; part < count; part++)
		if (rc_has(&parts[part], RC_JOB_LINES) ||
		    rc_next_extra(&parts[part], &(const struct rc_extra *){ NULL }))
			return false;
	return true;
}

bool rc_carry_over(struct rc_carry *carry, struct rc_request *request, struct rc_error *err)
{
	size_t count;
	const struct rc_request *parts = rc_parts(request, &count);
	const struct rc_habits *target = carry->target;
	bool at_home = target->directive &&
		       (has_directives(carry->script, target) || has_entries(parts, target));

	for (size_t i = 0; schedulers[i]; i++) {
		struct reading r = { carry, schedulers[i], .in_array = rc_has(parts, RC_ARRAY),
				     .has_parts = count > 1, .seen.exact = true };

		if (r.habits == target)
			continue;
		carry->from_script |= r.is_origin = has_directives(carry->script, r.habits);
		for (size_t part = 0; part < count; part++)
			r.is_origin |= has_entries(&parts[part], r.habits);
		if (r.is_origin && r.habits->key && !carry_entries(carry, request, r.habits, err))
			return false;
		for (const struct rc_spelling *v = r.habits->variables; r.is_origin && v->name; v++)
			if (v->always && can_set(&r, v))
				add_variable(&r, v);
		if (carry->script && (r.is_origin || !(at_home || r.habits->claims)))
			read_script(&r, carry->script);
	}
	if (carry->launch.runs_at_home && target != &rc_sbatch_habits && carry->script &&
	    !strstr(carry->script, "_O_WORKDIR"))
		note(carry, "script", "it will not start in the home directory", RC_NO_EFFECT);
	return true;
}

void rc_name_losses(const struct rc_carry *carry, struct rc_place place, bool everything)
{
	static const int64_t order[] = { RC_PLACEMENT, RC_NO_EFFECT, RC_CARRIED_OVER };

	for (size_t turn = 0; turn < RC_LENGTH(order) - !everything; turn++)
		for (size_t i = 0; i < carry->losses.len; i++)
			if (carry->losses.items[i].number == order[turn])
				rc_lose(carry->run, place, carry->subjects.items[i].text, "%s",
					carry->losses.items[i].text);
}

const char *rc_peek_at_script(struct rc_arena *arena, const char *path)
{
	struct stat status;
	int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
			 ? open(path, O_RDONLY | O_CLOEXEC)
			 : -1;

	if (fd < 0)
		return NULL;

	size_t len = (size_t)rc_min(status.st_size, MAX_SCRIPT_BYTES);
	char *text = rc_alloc(arena, len + 1, 1);
	bool is_script =
		read(fd, text, len) > 0 && (rc_after(text, "#!") || rc_after(text, RC_BOM "#!"));

	close(fd);
	return is_script ? text : NULL;
}

struct rc_list rc_interpreter_for(struct rc_arena *arena, const char *path)
{
	const char *script = access(path, X_OK) == 0 ? NULL : rc_peek_at_script(arena, path);
	const char *line = script ? strchr(script, '!') + 1 : "";
	struct rc_list words = { 0 };

	line = rc_trimmed(arena, line, strcspn(line, "\r\n"));
	if (*line != '/')
		return words;

	size_t len = strcspn(line, " \t");
	rc_list_add(arena, &words, rc_copy(arena, line, len), 0);
	if (line[len])
		rc_list_add(arena, &words, rc_skip_spaces(line + len), 0);
	return words;
}

void rc_keep_first_run(struct rc_run *run, struct rc_request *part, struct rc_place place)
{
	enum rc_field stated[RC_FIELD_COUNT];
	size_t count = rc_stated(part, stated);

	/* Backwards, as memory is so often a multiple of the CPUs. */
	while (count-- > 0) {
		enum rc_field field = stated[count];
		const char *expression =
			part->at[field].state == RC_EXPR ? part->at[field].text : NULL;
		bool changes = false;

		if (field == RC_RETRY_RAM || field == RC_RETRY_DISK) {
			rc_lose(run, place, rc_fields[field].name,
				"not carried over: every run gets the amount of the first");
			rc_clear(part, field);
		} else if (expression && rc_fold_first_run(&run->arena, part, field, &changes) &&
			   changes) {
			rc_lose(run, place, rc_fields[field].name,
				"every run gets the amount that " RC_QUOTED
				" gives for the first run",
				expression);
		}
	}
}
