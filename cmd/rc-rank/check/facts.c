/* A clause that fails, told with the values that it met. */
#include <math.h>
#include <strings.h>

#include "core/text.h"
#include "rc-rank/check/judge.h"

enum { MAX_ACCOUNTS = 3, MAX_FACTS = 8, MAX_VALUES = 4, VALUE_BYTES = 80 };

/* An attribute, over all the machines. */
struct fact {
	const char *name;
	bool of_job, found;
	double least, most;
	const char *values[MAX_VALUES + 1]; /* those that are no numbers */
	size_t count;
};

/* One clause.  Machines may differ in the clause of START that fails. */
struct account {
	const struct node *clause;
	const char *text, *machine; /* the text is by_policy for the START of rc-policy */
	size_t machines;
	struct fact facts[MAX_FACTS];
	size_t count;
	struct trial *trial; /* the one under way */
};

static const char by_policy[] = "a job that the site's policy allows there";

static const struct {
	const char *name, *meaning;
} asked_by_submit[] = {
	{ "HasDocker", "the docker universe needs" },
	{ "HasContainer", "a container job needs" },
	{ "HasDockerURL", "an image from docker:// needs" },
	{ "DedicatedScheduler", "the parallel universe needs" },
};

static void add_value(struct rc_arena *arena, struct fact *fact, const struct node *node)
{
	struct rc_buf text = { 0 };
	size_t i = 0;

	if (node->kind == LITERAL && (node->value.type == INTEGER || node->value.type == REAL)) {
		fact->least = fmin(fact->least, as_real(node->value));
		fact->most = fmax(fact->most, as_real(node->value));
		return;
	}
	if (fact->count > MAX_VALUES || (node->kind != LITERAL && !fact->of_job))
		return;
	rc_print_node(&text, node, OLD_SYNTAX);
	fact->values[fact->count] =
		brief(arena, (struct slice){ text.data, text.len }, VALUE_BYTES);
	rc_buf_free(&text);
	while (strcmp(fact->values[i], fact->values[fact->count]) != 0)
		i++;
	fact->count += i == fact->count;
}

static bool is_time(const struct check *check, const char *name)
{
	return check->time_attribute && strcasecmp(name, check->time_attribute) == 0;
}

/* Its START also reads much that few jobs have. */
static bool matters_to_policy(const struct check *check, const char *name, const struct node *found)
{
	return found ? strcasecmp(name, "JobUniverse") != 0 : is_time(check, name);
}

static void watch_values(void *watcher, const struct ad *ad, const char *name,
			 const struct node *found)
{
	struct account *account = watcher;
	struct rc_arena *arena = &account->trial->check->run->arena;
	struct fact *fact = account->facts;

	if (rc_choice("my|target|CurrentTime", name) >= 0 || (!found && rc_after(name, "_condor_")))
		return;
	if (account->text == by_policy && !matters_to_policy(account->trial->check, name, found))
		return;
	while (fact < account->facts + account->count && strcasecmp(fact->name, name) != 0)
		fact++;
	if (fact == account->facts + MAX_FACTS)
		return;
	if (fact == account->facts + account->count) {
		*fact = (struct fact){ brief(arena, slice_of(name), VALUE_BYTES), .least = NAN,
				       NAN };
		account->count++;
	}
	if (found && found->kind == NEW_AD) /* a device, whose properties are facts of their own */
		account->count -= fact + 1 == account->facts + account->count;
	if (!found || (fact->of_job && fact->found))
		return;
	fact->found = true;
	fact->of_job = ad == account->trial->match.job.ad;
	add_value(arena, fact, found);
}

static void put_missing(struct rc_buf *out, const struct check *check, const char *name)
{
	const char *meant = name_meant(check, name);
	bool published = rc_map_find(&check->published, name, &(size_t){ 0 });

	rc_put_format(
		out, published ? "%s is undefined there" : "neither the job nor any machine has %s",
		name);
	for (size_t i = 0; i < RC_LENGTH(asked_by_submit); i++)
		if (strcmp(name, asked_by_submit[i].name) == 0) {
			rc_put_format(out, ", which %s", asked_by_submit[i].meaning);
			return;
		}
	if (meant)
		rc_put_format(out, " (did you mean %s?)", meant);
}

static void put_values(struct rc_buf *out, const struct fact *fact)
{
	rc_put_format(out, "%s%s is ", fact->of_job ? "the job's " : "", fact->name);
	if (fact->least < fact->most)
		rc_put_format(out, "from %.15g to ", fact->least);
	if (!isnan(fact->most))
		rc_put_format(out, "%.15g%s", fact->most, fact->count ? " or " : "");
	for (size_t i = 0; i < fact->count; i++)
		rc_put_format(out, "%s%s", i ? " or " : "",
			      i < MAX_VALUES ? fact->values[i] : "another");
}

static const char *told(const struct check *check, const struct account *account, bool of_start,
			const char *among)
{
	const char *separator = ": ";
	struct rc_buf out = { 0 };

	if (!of_start)
		rc_put_format(&out, "%s holds on no machine%s", account->text, among);
	else if (account->machines == 1)
		rc_put_format(&out, "%s needs %s", account->machine, account->text);
	else
		rc_put_format(&out, "%s and %zu more need %s", account->machine,
			      account->machines - 1, account->text);
	for (const struct fact *fact = account->facts; fact < account->facts + account->count;
	     fact++) {
		if (fact->found && !fact->count && isnan(fact->most))
			continue;
		rc_put(&out, separator);
		separator = "; ";
		if (fact->found)
			put_values(&out, fact);
		else if (is_time(check, fact->name))
			rc_put_format(&out, "the job states no time (%s)", fact->name);
		else
			put_missing(&out, check, fact->name);
	}
	return rc_buf_keep(&check->run->arena, &out);
}

/* rc-policy writes: in no class || (isUndefined(TARGET.Owner) ? undefined : taken here). */
static bool is_policy(const struct node *clause)
{
	static const char mark[] = "isUndefined(TARGET.Owner) ? undefined : ";
	struct slice text =
		clause->kind == OR ? rc_without_parentheses(clause->kids[1])->source : slice_of("");

	return text.len >= strlen(mark) && rc_after(text.at, mark);
}

/* NULL if there are too many to tell. */
static struct account *account_for(struct account *accounts, const struct trial *trial,
				   const struct node *clause)
{
	const char *text = NULL;

	for (struct account *account = accounts; account < accounts + MAX_ACCOUNTS; account++) {
		if (account->clause == clause)
			return account;
		text = text                ? text
		       : is_policy(clause) ? by_policy
					   : clause_text(trial->check, clause);
		if (!account->clause)
			*account = (struct account){ clause, text, trial->machine->name };
		if (strcmp(account->text, text) == 0)
			return account;
	}
	return NULL;
}

/* A user knows what was asked, so the rounded request is told only where it is to blame. */
static void undo_rounding(struct trial *trial, const struct node *clause, const struct scope *side)
{
	struct match *match = &trial->match;
	struct ad *rounded = match->job.ad;

	use_job(match, trial->asked);
	if (is_true(evaluate(&match->ev, clause, side)))
		use_job(match, rounded);
}

static void gather(struct account *accounts, struct trial *trial, size_t condition)
{
	struct evaluation *ev = &trial->match.ev;
	const struct scope *side = trial->side;
	const struct node *clause = condition == START && !is_policy(trial->failure)
					    ? narrowest_failure(ev, trial->failure, &side)
					    : trial->failure;
	struct account *account = account_for(accounts, trial, clause);

	if (!account)
		return;
	account->machines++;
	account->trial = trial;
	undo_rounding(trial, clause, side);
	ev->watch = watch_values;
	ev->watcher = account;
	evaluate(ev, clause, side);
}

void tell_of_clause(const struct obstacles *obstacles, size_t condition, struct others others,
		    struct rc_list *reasons)
{
	struct check *check = obstacles->check;
	struct account accounts[MAX_ACCOUNTS] = { 0 };
	struct trial trial;

	for (size_t i = 0; i < check->count && !check->broken; i++) {
		if (obstacles->failed[i] & others.met)
			continue;
		begin_trial(&trial, check, obstacles->job, &check->machines[i]);
		run_trial(&trial, ONLY(condition));
		if (trial.failure)
			gather(accounts, &trial, condition);
	}
	for (size_t i = 0; i < MAX_ACCOUNTS && accounts[i].clause; i++)
		rc_list_add(&check->run->arena, reasons,
			    told(check, &accounts[i], condition == START, others.words), 0);
}
