/* Evaluation: scopes, references, and the bounds on work. */
#include <strings.h>
#include <time.h>

#include "rc-rank/classad/functions.h"

/* Past the depth lies a circle of references.  The work and the memory are for one slot. */
enum { MAX_DEPTH = 6000, MAX_WORK = 20000000, MAX_MEMORY_MIB = 96 };

bool charge(struct evaluation *ev, size_t work)
{
	if (!ev->broken &&
	    ((ev->work += work) > MAX_WORK || ev->arena->bytes >> 20 > MAX_MEMORY_MIB)) {
		rc_error_set(&ev->err, "the expressions are too much work to evaluate");
		ev->broken = true;
	}
	return !ev->broken;
}

static const struct node *find_and_parse(struct evaluation *ev, struct ad *ad, const char *name)
{
	struct slice sought = slice_of(name);
	const char *fault;

	/* At worst every name in the ad has the same hash. */
	charge(ev, (1 + ad->count / 4) * (1 + sought.len / 64));

	struct attribute *attribute = rc_find_attribute(&ad, sought);
	if (!attribute || attribute->node || ev->broken)
		return attribute ? attribute->node : NULL;
	if (!(attribute->node = parse(ad->arena, attribute->text, OLD_SYNTAX, &fault, &ev->err))) {
		rc_error_within(&ev->err, "%s", name);
		ev->err.place =
			(struct rc_place){ ad->place.file, ad->place.line + attribute->line };
		ev->broken = true;
	}
	return attribute->node;
}

const struct node *attribute_node(struct evaluation *ev, struct ad *ad, const char *name)
{
	const struct node *node = find_and_parse(ev, ad, name);

	if (ev->watch)
		ev->watch(ev->watcher, ad, name, node);
	return node;
}

/* An attribute, with the scope in which it is evaluated; or else a value that is ready. */
struct binding {
	const struct node *node;
	const struct scope *scope;
	struct value value;
};

static struct binding bound(struct value value)
{
	return (struct binding){ .value = value };
}

static struct binding bound_scope(const struct scope *scope)
{
	return bound(scope ? (struct value){ AD, .scope = scope } : undefined_value());
}

static const struct scope *outermost(const struct scope *scope)
{
	while (scope->parent)
		scope = scope->parent;
	return scope;
}

enum special { ORDINARY, MY, TARGET, PARENT, CURRENT_TIME };

static enum special special_meaning(const char *name)
{
	static const struct {
		const char *name;
		enum special meaning;
	} names[] = {
		{ "my", MY },        { "target", TARGET }, { "self", MY },
		{ "other", TARGET }, { "parent", PARENT }, { "currenttime", CURRENT_TIME },
	};

	for (size_t i = 0; i < RC_LENGTH(names); i++)
		if ((*name | 0x20) == *names[i].name && strcasecmp(name, names[i].name) == 0)
			return names[i].meaning;
	return ORDINARY;
}

/* Seeks the name from the scope outwards.  An ad's own attribute hides a special name. */
static struct binding look_up(struct evaluation *ev, const char *name, const struct scope *scope)
{
	for (;; scope = scope->parent) {
		const struct node *node = attribute_node(ev, scope->ad, name);

		if (node) {
			ev->used_job |= scope->ad == ev->job;
			return (struct binding){ node, scope };
		}

		enum special special = special_meaning(name);
		if (special == MY || special == PARENT)
			return bound_scope(special == PARENT ? scope->parent : scope);
		if (special == CURRENT_TIME)
			return bound(integer_value(time(NULL)));
		if (scope->parent)
			continue;
		if (special == TARGET)
			return bound_scope(scope->other);
		return bound((struct value){ UNDEFINED, .lacking = name });
	}
}

static struct binding select_from(struct evaluation *ev, struct value from, const char *name,
				  const struct scope *scope);

static struct value value_of(struct evaluation *ev, struct binding binding)
{
	return binding.node ? eval(ev, binding.node, binding.scope) : binding.value;
}

/* list.name is the list of that attribute of each item. */
static struct value select_from_each(struct evaluation *ev, const struct node *list,
				     const char *name, const struct scope *scope)
{
	struct node *result = new_list(ev);

	ev->failed |= ++ev->depth > MAX_DEPTH;
	for (size_t i = 0; i < list->count && !ev->failed && !ev->broken; i++)
		append(ev, result,
		       value_of(ev, select_from(ev, eval(ev, list->kids[i], scope), name, scope)));
	ev->depth--;
	return list_value(ev, result, scope);
}

static struct binding select_from(struct evaluation *ev, struct value from, const char *name,
				  const struct scope *scope)
{
	if (from.type == AD) {
		struct binding found = look_up(ev, name, from.scope);

		ev->used_job |= from.scope->ad == ev->job;
		ev->missed_slot |= from.scope->ad != ev->job && !found.node;
		return found;
	}
	if (from.type == LIST)
		return bound(select_from_each(ev, from.list, name, scope));
	return bound(is_exceptional(from) ? from : error_value());
}

static struct binding bind(struct evaluation *ev, const struct node *reference,
			   const struct scope *scope)
{
	if (reference->kind == SELECT)
		return select_from(ev, eval(ev, reference->kids[0], scope), reference->name, scope);
	/* In a match the root is neither ad, but one that HTCondor puts around both. */
	if (reference->kind == ROOT_NAME)
		return outermost(scope)->other ? bound(undefined_value())
					       : look_up(ev, reference->name, outermost(scope));

	struct binding mine = look_up(ev, reference->name, scope);
	if (mine.node || mine.value.type != UNDEFINED || !scope->other)
		return mine;

	struct binding theirs = look_up(ev, reference->name, scope->other);
	ev->missed_slot |= !theirs.node;
	return theirs;
}

const struct node *dereference(struct evaluation *ev, const struct node *reference,
			       const struct scope **scope)
{
	if (!is_reference(reference))
		return NULL;

	struct binding binding = bind(ev, reference, *scope);
	if (binding.node)
		*scope = binding.scope;
	return binding.node;
}

static struct value subscript(struct evaluation *ev, const struct node *node,
			      const struct scope *scope)
{
	struct value from = eval(ev, node->kids[0], scope), index = eval(ev, node->kids[1], scope);

	if (from.type != AD || index.type != STRING)
		return rc_subscript(eval, ev, from, index);

	const struct node *found = attribute_node(ev, from.scope->ad, index.string);
	ev->used_job |= from.scope->ad == ev->job;
	return found ? eval(ev, found, from.scope)
		     : (struct value){ UNDEFINED, .lacking = index.string };
}

static struct value nested_ad(struct evaluation *ev, struct ad *ad, const struct scope *parent)
{
	struct scope *scope = rc_alloc(ev->arena, 1, sizeof *scope);

	*scope = (struct scope){ ad, parent };
	return (struct value){ AD, .scope = scope };
}

static struct value dispatch(struct evaluation *ev, const struct node *node,
			     const struct scope *scope)
{
	switch (node->kind) {
	case LITERAL:
		return node->value;
	case NAME:
	case ROOT_NAME:
	case SELECT:
		return value_of(ev, bind(ev, node, scope));
	case CALL:
		return call_function(ev, node, scope);
	case NEW_LIST:
		return list_value(ev, node, scope);
	case NEW_AD:
		return nested_ad(ev, node->ad, scope);
	case CONDITIONAL:
		return rc_choose(eval, ev, node, scope);
	case SUBSCRIPT:
		return subscript(ev, node, scope);
	default:
		return rc_operate(eval, ev, node, scope);
	}
}

struct value eval(struct evaluation *ev, const struct node *node, const struct scope *scope)
{
	/* Half of all nodes are numbers, and need none of the bookkeeping. */
	if (node->kind == LITERAL && node->value.type < STRING && ev->work++ < MAX_WORK)
		return node->value;
	ev->failed |= ev->depth >= MAX_DEPTH;
	if (ev->failed || !charge(ev, 1))
		return error_value();
	ev->depth++;

	struct value value = dispatch(ev, node, scope);
	ev->depth--;
	/* Whatever uses a string will read through it. */
	if (value.type == STRING)
		charge(ev, strlen(value.string) / 16);
	return value;
}

struct value evaluate(struct evaluation *ev, const struct node *node, const struct scope *scope)
{
	ev->failed = ev->used_job = ev->missed_slot = false;
	ev->unknown = NULL;

	struct value value = eval(ev, node, scope);
	return ev->failed || ev->broken ? error_value() : value;
}

struct value evaluate_attribute(struct evaluation *ev, const char *name, const struct scope *scope)
{
	const struct node *node = attribute_node(ev, scope->ad, name);

	return evaluate(ev, node ? node : &(struct node){ LITERAL, .value.lacking = name }, scope);
}
