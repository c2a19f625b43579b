/* Functions on lists. */
#include <stdlib.h>

#include "core/text.h"
#include "rc-rank/classad/functions.h"

struct node *new_list(struct evaluation *ev)
{
	struct node *list = rc_alloc(ev->arena, 1, sizeof *list);

	list->kind = NEW_LIST;
	return list;
}

struct value list_value(struct evaluation *ev, const struct node *list, const struct scope *home)
{
	struct node *placed = rc_alloc(ev->arena, 1, sizeof *placed);

	*placed = *list;
	placed->home = home;
	return (struct value){ LIST, .list = placed };
}

void append(struct evaluation *ev, struct node *list, struct value value)
{
	/* Items may share one large value, but each of them is printed in full. */
	if (value.type >= STRING)
		charge(ev, strlen(to_string(ev, value).string));
	list->kids = rc_grow(ev->arena, list->kids, list->count, sizeof(struct node *));
	list->kids[list->count++] = rc_literal(ev->arena, value);
}

static struct value size(const struct call *call)
{
	struct value of = call->args[0];
	size_t distinct;

	if (of.type == STRING || of.type == LIST)
		return integer_value(
			(int64_t)(of.type == LIST ? of.list->count : strlen(of.string)));
	if (of.type != AD)
		return error_value();
	free(rc_sorted_attributes(of.scope->ad, &distinct));
	charge(call->ev, 16 * of.scope->ad->count);
	return integer_value((int64_t)distinct);
}

/* The variant is the operator that finds it. */
static struct value member(const struct call *call)
{
	struct value sought = call->args[0], list = call->args[1];
	enum kind op = (enum kind)call->variant;

	if (list.type == UNDEFINED || (op == EQUAL && sought.type == UNDEFINED))
		return undefined_value();
	if (list.type != LIST || sought.type >= LIST || (op == EQUAL && sought.type == ERROR))
		return error_value();
	for (size_t i = 0; i < list.list->count; i++)
		if (is_true(rc_apply_binary(op, item_of(call, list, i), sought)))
			return boolean_value(true);
	return boolean_value(false);
}

/* The variant is the answer that ends the search: true for any, false for all. */
static struct value compare_each(const struct call *call)
{
	static const enum kind ops[] = {
		LESS, AT_MOST, UNEQUAL, EQUAL, GREATER, AT_LEAST, IS, ISNT
	};
	const char *word = string_or(call, 0, "");
	struct value list = call->args[1];
	int op = strpbrk(word, "ISNT") ? -1 : rc_choice("<|<=|!=|==|>|>=|is|isnt", word);

	if (call->args[0].type == UNDEFINED || (op >= 0 && list.type == UNDEFINED))
		return undefined_value();
	if (op < 0 || list.type != LIST)
		return error_value();
	for (size_t i = 0; i < list.list->count; i++) {
		struct value answer =
			rc_apply_binary(ops[op], item_of(call, list, i), call->args[2]);

		if (is_exceptional(answer))
			return answer.type == ERROR ? answer : boolean_value(false);
		if (answer.integer == call->variant)
			return answer;
	}
	return boolean_value(!call->variant);
}

/* A nested ad, such as a GPU, sees the other side of the match as the ad around it does. */
static struct value in_context(struct evaluation *ev, const struct node *node, struct value ad)
{
	if (ad.type != AD)
		return ad.type == UNDEFINED ? ad : error_value();

	struct scope *context = rc_alloc(ev->arena, 1, sizeof *context);
	*context = *ad.scope;
	for (const struct scope *around = ad.scope; around; around = around->parent)
		context->other = around->other;
	return eval(ev, node, context);
}

/*
 * The variant says whether to count the true results, rather than to list them all.  If the
 * expression is a reference, HTCondor seeks the ads from where it found that.  In a match,
 * failing to find it leads outside both ads.
 */
static struct value in_each_context(const struct call *call)
{
	static struct ad no_ad;
	static const struct scope nowhere = { &no_ad };
	const struct scope *scope = call->scope;
	const struct node *written = call->node->kids[0];
	const struct node *node = dereference(call->ev, written, &scope);

	if (!node && is_reference(written) && scope->other)
		scope = &nowhere;

	struct value ads = eval(call->ev, call->node->kids[1], scope);
	struct node *results = new_list(call->ev);
	int64_t matches = 0;

	if (ads.type == UNDEFINED)
		return call->variant ? integer_value(0) : ads;
	if (ads.type != LIST)
		return ads.type == ERROR ? ads : error_value();
	for (size_t i = 0; i < ads.list->count && !call->ev->broken; i++) {
		struct value result = in_context(call->ev, node ? node : written,
						 eval(call->ev, ads.list->kids[i], scope));

		matches += is_true(result);
		append(call->ev, results, result);
	}
	return call->variant ? integer_value(matches) : list_value(call->ev, results, call->scope);
}

const struct function list_functions[] = {
	{ "size", ".", size, 0, UNDEFINED_FIRST },
	{ "member", "..", member, EQUAL },
	{ "identicalMember", "..", member, IS },
	{ "anyCompare", "...", compare_each, true },
	{ "allCompare", "...", compare_each, false },
	{ "countMatches", "ee", in_each_context, true },
	{ "evalInEachContext", "ee", in_each_context, false },
	{ NULL },
};
