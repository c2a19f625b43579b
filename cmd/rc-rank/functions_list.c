/* Functions on lists. */
#include "functions.h"
#include "text.h"

struct node *new_list(struct evaluation *ev)
{
	struct node *list = rc_alloc(ev->arena, 1, sizeof *list);

	list->kind = NEW_LIST;
	return list;
}

void append(struct evaluation *ev, struct node *list, struct value value)
{
	list->kids = rc_grow(ev->arena, list->kids, list->count, sizeof(struct node *));
	list->kids[list->count++] = literal(ev->arena, value);
}

static struct value size(const struct call *call)
{
	struct value of = call->args[0];
	int64_t distinct = 0;

	if (of.type == STRING || of.type == LIST)
		return integer_value(
			(int64_t)(of.type == LIST ? of.list->count : strlen(of.string)));
	if (of.type != AD)
		return error_value();
	for (struct ad *ad = of.scope->ad; ad && charge(call->ev, ad->count); ad = ad->under)
		for (size_t i = 0; i < ad->count; i++)
			distinct += find_attribute(&(struct ad *){ of.scope->ad },
						   ad->attributes[i].name) == &ad->attributes[i];
	return integer_value(distinct);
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
		if (is_true(apply_binary(op, item_of(call, list, i), sought)))
			return boolean_value(true);
	return boolean_value(false);
}

/* The variant is ADD for a sum, DIVIDE for a mean, and LESS or GREATER for an extreme. */
static struct value summarize(const struct call *call)
{
	enum kind op = (enum kind)call->variant;
	struct value result = op >= ADD ? integer_value(0) : undefined_value();
	size_t count = 0;
	bool any_real = false;

	for (size_t i = 0; i < call->args[0].list->count; i++) {
		struct value item = item_of(call, call->args[0], i);

		if (item.type == UNDEFINED && !count && op < ADD && !result.lacking)
			result = item;
		if (item.type == UNDEFINED)
			continue;
		if (!is_number(item))
			return item.type == ERROR ? item : error_value();
		any_real |= item.type == REAL;
		if (count++ && op >= ADD)
			result = apply_binary(ADD, result, item);
		else if (count == 1 || is_true(apply_binary(op, item, result)))
			result = item;
	}
	if (any_real && is_number(result))
		result = real_value(as_real(result));
	return op == DIVIDE && count ? apply_binary(DIVIDE, result, real_value((double)count))
				     : result;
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
		struct value answer = apply_binary(ops[op], item_of(call, list, i), call->args[2]);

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

/* The variant says whether to count the true results, rather than to list them all. */
static struct value in_each_context(const struct call *call)
{
	const struct node *node =
		dereference(call->ev, call->node->kids[0], &(const struct scope *){ call->scope });
	struct value ads = call->args[1];
	struct node *results = new_list(call->ev);
	int64_t matches = 0;

	if (ads.type == UNDEFINED)
		return call->variant ? integer_value(0) : ads;
	if (ads.type != LIST)
		return error_value();
	for (size_t i = 0; i < ads.list->count && !call->ev->broken; i++) {
		struct value result = in_context(call->ev, node ? node : call->node->kids[0],
						 item_of(call, ads, i));

		matches += is_true(result);
		append(call->ev, results, result);
	}
	return call->variant ? integer_value(matches) : list_value(results, call->scope);
}

const struct function list_functions[] = {
	{ "size", ".", size, 0, UNDEFINED_FIRST },
	{ "member", "..", member, EQUAL },
	{ "identicalMember", "..", member, IS },
	{ "sum", "l", summarize, ADD, UNDEFINED_FIRST },
	{ "avg", "l", summarize, DIVIDE, UNDEFINED_FIRST },
	{ "min", "l", summarize, LESS, UNDEFINED_FIRST },
	{ "max", "l", summarize, GREATER, UNDEFINED_FIRST },
	{ "anyCompare", "...", compare_each, true },
	{ "allCompare", "...", compare_each, false },
	{ "countMatches", "e.", in_each_context, true },
	{ "evalInEachContext", "e.", in_each_context, false },
	{ NULL },
};
