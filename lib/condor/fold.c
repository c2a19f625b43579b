#include "condor/fold.h"

#include <math.h>

#include "core/units.h"

/* What a job's ad says of its earlier runs, before the first. */
#define COUNTERS "NumJobStarts|NumRestarts|NumSystemHolds|NumCkpts|NumJobCompletions"
#define NOT_YET_DEFINED                                                                            \
	"MemoryUsage|ResidentSetSize|ResidentSetSize_RAW|MemoryProvisioned|DiskProvisioned|"       \
	"NumShadowStarts|JobRunCount|NumHolds|NumVacates|HoldReason|HoldReasonCode|"               \
	"HoldReasonSubCode|LastHoldReason|LastHoldReasonCode|LastHoldReasonSubCode|ExitCode"

struct evaluation {
	bool unknown, too_large;
	struct rc_arena *arena;
	const struct rc_request *job; /* whose first run the names refer to, or NULL */
	bool used_history;
	bool in_empty_ad;
};

static rc_walk walk;

static struct value calculate(struct evaluation *ev, const struct node *node)
{
	struct value a = walk(ev, node->kids[0], NULL), b = walk(ev, node->kids[1], NULL);

	ev->too_large |= rc_wraps(node->kind, a, b);
	return rc_apply_binary(node->kind, a, b);
}

/* NULL unless it is Name or MY.Name. */
static const char *own_attribute(const struct node *node)
{
	return node->kind == NAME || (node->kind == SELECT && node->kids[0]->kind == NAME &&
				      rc_choice("MY", node->kids[0]->name) == 0)
		       ? node->name
		       : NULL;
}

/* Name or Scope.Name, other than the clock and the names of the ad itself. */
static bool is_attribute(const struct node *node)
{
	return (node->kind == NAME || (node->kind == SELECT && node->kids[0]->kind == NAME)) &&
	       rc_choice("CurrentTime|MY|self|root|toplevel", node->name) < 0;
}

static struct value before_first_run(struct evaluation *ev, const char *attribute)
{
	const char *wanted = rc_format(ev->arena, "MY.%s", attribute), *name, *text;
	const struct rc_submit_command *command = rc_submit_command(wanted);
	struct rc_list lines = rc_extra(ev->job, RC_CONDOR);
	int history = rc_choice(COUNTERS "|" NOT_YET_DEFINED, attribute);
	struct value value = undefined_value();

	ev->used_history |= history >= 0;
	for (size_t i = lines.len; i-- > 0;)
		if (rc_submit_split(ev->arena, lines.items[i].text, &name, &text) &&
		    rc_choice(wanted, name) == 0) {
			ev->unknown |= rc_fold(ev->arena, text, &value, &(struct rc_error){ 0 }) !=
				       RC_KNOWN;
			return value;
		}
	if (command && command->unit && rc_number(ev->job, command->field))
		return integer_value(
			rc_divide_up(rc_number(ev->job, command->field), command->unit));
	if (command && command->field == RC_VCPUS && !rc_has(ev->job, RC_VCPUS))
		return integer_value(1);
	ev->unknown |= history < 0;
	return rc_choice(COUNTERS, attribute) >= 0 ? integer_value(0) : value;
}

static struct value dispatch(struct evaluation *ev, const struct node *node)
{
	if (node->kind == LITERAL)
		return node->value;
	if (node->kind == NEW_LIST)
		return (struct value){ LIST, .list = node };
	if (node->kind >= SHIFT_LEFT && node->kind <= MULTIPLY)
		return calculate(ev, node);
	if (node->kind <= PARENTHESES)
		return rc_operate(walk, ev, node, NULL);
	if (node->kind == CONDITIONAL)
		return rc_choose(walk, ev, node, NULL);
	if (node->kind == SUBSCRIPT)
		return rc_subscript(walk, ev, walk(ev, node->kids[0], NULL),
				    walk(ev, node->kids[1], NULL));
	if (node->kind == CALL && node->function)
		return rc_call(
			&(struct call){ walk, .ev = ev, .node = node, .wrapped = &ev->too_large });
	if (ev->job && own_attribute(node) && ev->arena->bytes < RC_MAX_FILE_MIB * RC_MIB)
		return before_first_run(ev, node->name);
	ev->unknown |= !(ev->in_empty_ad && is_attribute(node));
	return undefined_value();
}

/* HTCondor reads too many digits as 0, and makes the least integer of too large a real. */
static struct value walk(struct evaluation *ev, const struct node *node, const struct scope *scope)
{
	struct value value = dispatch(ev, node);

	(void)scope;
	if (value.type == INTEGER)
		ev->too_large |=
			value.integer == INT64_MIN || (node->kind == LITERAL && !value.integer &&
						       node->source.len > strlen("-0"));
	return value;
}

static const struct function *find_function(const char *name)
{
	return rc_find_function(rc_plain_functions, name);
}

const struct node *rc_submit_expression(struct rc_arena *arena, const char *text,
					struct rc_error *err)
{
	const char *fault;
	const struct node *node =
		rc_parse_expression(arena, slice_of(text), OLD_SYNTAX, find_function, &fault, err);

	if (!node)
		rc_error_set(err, RC_QUOTED " is neither an amount nor an expression (%s)", text,
			     rc_format(arena, "%s", err->text));
	return node;
}

static enum rc_outcome fold(struct evaluation ev, const char *text, struct value *value,
			    struct rc_error *err)
{
	const struct node *node = rc_submit_expression(ev.arena, text, err);

	if (!node)
		return RC_NOT_AN_EXPRESSION;
	*value = walk(&ev, node, NULL);
	if (!ev.too_large)
		return ev.unknown ? RC_NOT_KNOWN : RC_KNOWN;
	rc_error_set(err, RC_QUOTED " is too large", text);
	return RC_NOT_AN_EXPRESSION;
}

enum rc_outcome rc_fold(struct rc_arena *arena, const char *text, struct value *value,
			struct rc_error *err)
{
	return fold((struct evaluation){ .arena = arena }, text, value, err);
}

enum rc_outcome rc_fold_in_empty_ad(struct rc_arena *arena, const char *text, struct value *value,
				    struct rc_error *err)
{
	return fold((struct evaluation){ .arena = arena, .in_empty_ad = true }, text, value, err);
}

bool rc_fold_first_run(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		       bool *changes)
{
	struct evaluation ev = { .arena = arena, .job = request };
	struct rc_error err;
	const struct node *node = rc_submit_expression(arena, request->at[field].text, &err);
	struct value value = node ? walk(&ev, node, NULL) : error_value();
	int64_t unit = field == RC_DISK ? RC_KIB : rc_fields[field].kind == RC_BYTES ? RC_MIB : 1;
	int64_t amount;

	if (ev.unknown || ev.too_large || !is_number(value) ||
	    (amount = truncated(ceil(as_real(value)))) < 1 ||
	    !rc_multiply(amount, unit, &amount, &err))
		return false;
	rc_set_number(request, field, amount);
	*changes = ev.used_history;
	return true;
}
