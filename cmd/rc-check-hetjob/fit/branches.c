/*
 * Along a network, Slurm settles on one branch that can hold the job.  There it takes every node
 * that is lighter than the heaviest it will need, fills up the leaves that it is on already, and
 * then takes the nearest leaves that fit most tightly.
 */
#include "rc-check-hetjob/fit/network.h"
#include "rc-check-hetjob/fit/pick.h"

/* A branch, as it stands for one pick. */
struct stock {
	struct heap heap;
	int64_t weight; /* the lowest */
	bool used;      /* the job has a node on it */
};

static void take_stock(const struct pick *p, struct stock *stocks)
{
	const struct network *n = p->v->network;

	for (size_t i = 0; i < n->count; i++) {
		stocks[i] = (struct stock){ .weight = RC_ENDLESS };
		for (size_t s = 0, at = 0; next_segment(&n->branches[i], &at, &s);
		     s++, p->job->budget--) {
			add_to_heap(p, &stocks[i].heap, s);
			if (free_nodes(p, s))
				stocks[i].weight = rc_min(stocks[i].weight, weight_of(p, s));
		}
		for (size_t l = 0; l < p->lot_count && !stocks[i].used; l++)
			stocks[i].used =
				contains(n->branches[i].segments, (int64_t)p->lots[l].segment);
	}
}

static bool has_all_taken(const struct pick *p, const struct branch *b)
{
	for (size_t l = 0; l < p->lot_count; l++)
		if (!contains(b->segments, (int64_t)p->lots[l].segment))
			return false;
	return true;
}

/* A job may spread over no more of the next smaller blocks than it would fill. */
static int64_t usable_nodes(const struct pick *p, const struct stock *stocks, size_t top)
{
	const struct network *n = p->v->network;
	int64_t level = n->branches[top].level, nodes = 0, ceiling = RC_ENDLESS;

	if (!n->of_blocks || level == 0)
		return stocks[top].heap.nodes;
	for (int64_t left = rc_divide_up(p->least, n->sizes.items[level - 1].number);
	     left > 0 && ceiling;) {
		int64_t most = 0, count = 0;

		for (size_t i = 0; i < top; i++) {
			int64_t size =
				n->branches[i].parent == top ? stocks[i].heap.nodes : ceiling;

			count = size < ceiling && size > most
					? 1
					: count + (size < ceiling && size == most);
			most = size < ceiling ? rc_max(most, size) : most;
		}
		nodes += rc_min(left, count) * most;
		left -= count;
		ceiling = most;
	}
	return nodes;
}

/*
 * Of switches, the highest with the lightest nodes.  Of blocks, the lightest and then the fullest.
 */
static size_t choose_top(const struct pick *p, const struct stock *stocks, int64_t level)
{
	const struct network *n = p->v->network;
	size_t top = n->count;

	for (size_t i = 0; i < n->count; i++) {
		const struct branch *b = &n->branches[i];
		const struct stock *own = &stocks[i], *best = &stocks[top == n->count ? i : top];
		bool better = n->of_blocks ? own->weight < best->weight ||
						     (own->weight == best->weight &&
						      own->heap.nodes <= best->heap.nodes)
					   : top == n->count ||
						     (b->level >= n->branches[top].level &&
						      (own->used || own->weight <= best->weight));

		if ((!n->of_blocks || b->level == level) && better &&
		    (p->lot_count && level == block_level(n, p->v->min_nodes)
			     ? has_all_taken(p, b)
			     : usable_nodes(p, stocks, i) >= p->least &&
				       own->heap.total.of[0] >= p->lacking.of[0]))
			top = i;
	}
	return top;
}

/* Takes all the lighter nodes, and bars the heavier ones.  False if all together do not suffice. */
static bool settle_weight(struct pick *p)
{
	struct heap heap = { 0 };
	int64_t weight = -1;

	for (int64_t next; (heap.nodes < p->wanted || !suffices(p, &heap)) &&
			   (next = next_weight(p, weight)) < RC_ENDLESS;) {
		weight = next;
		for (size_t s = 0; s < p->job->segment_count; s++)
			if (weight_of(p, s) == weight)
				add_to_heap(p, &heap, s);
	}
	if (!suffices(p, &heap))
		return false;
	for (size_t s = 0; s < p->job->segment_count; s++) {
		if (weight_of(p, s) < weight)
			take(p, s, rc_min(p->room, free_nodes(p, s)), false);
		p->barred[s] |= weight_of(p, s) > weight;
	}
	return true;
}

/* On a switch that the job is on already, Slurm forgets the most nodes that it may have. */
static void fill_leaf(struct pick *p, struct stock *stocks, size_t leaf)
{
	const struct branch *branches = p->v->network->branches;
	int64_t nodes = stocks[leaf].heap.nodes;
	int64_t excess = stocks[leaf].used && !p->v->network->of_blocks ? nodes : 0;

	p->room += excess;

	for (size_t s = 0, at = 0; !is_done(p) && next_segment(&branches[leaf], &at, &s); s++)
		fill(p, s, false, false);
	p->room -= excess;
	for (size_t i = leaf;; i = branches[i].parent) {
		stocks[i].heap.nodes -= nodes;
		stocks[i].used = true;
		if (branches[i].parent == i)
			return;
	}
}

/* The level at which the leaf meets the job's nodes. */
static int64_t distance_of(const struct network *n, const struct stock *stocks, size_t i)
{
	while (!stocks[i].used && n->branches[i].parent != i)
		i = n->branches[i].parent;
	return stocks[i].used ? n->branches[i].level : RC_ENDLESS;
}

static bool holds_rest(const struct pick *p, const struct stock *stock)
{
	return stock->heap.nodes >= p->wanted && stock->heap.total.of[0] >= p->lacking.of[0];
}

/*
 * The smaller of two that hold the rest.  If neither does, their parents decide, or else the
 * larger.
 */
static bool is_tighter(const struct pick *p, const struct stock *stocks, size_t a, size_t b)
{
	const struct branch *branches = p->v->network->branches;

	while (!holds_rest(p, &stocks[a]) && !holds_rest(p, &stocks[b]) &&
	       branches[a].parent != branches[b].parent &&
	       (branches[a].parent != a || branches[b].parent != b)) {
		a = branches[a].parent;
		b = branches[b].parent;
	}
	if (holds_rest(p, &stocks[a]) != holds_rest(p, &stocks[b]))
		return holds_rest(p, &stocks[a]);
	return holds_rest(p, &stocks[a]) ? stocks[a].heap.nodes < stocks[b].heap.nodes
					 : stocks[a].heap.nodes > stocks[b].heap.nodes;
}

static size_t choose_leaf(const struct pick *p, const struct stock *stocks)
{
	const struct network *n = p->v->network;
	size_t best = n->count;

	for (size_t i = 0; i < n->count; i++) {
		if (n->branches[i].level || stocks[i].heap.nodes <= 0)
			continue;
		if (stocks[i].used)
			return i;

		int64_t nearer = best == n->count
					 ? 1
					 : distance_of(n, stocks, best) - distance_of(n, stocks, i);
		if (nearer > 0 || (nearer == 0 && is_tighter(p, stocks, i, best)))
			best = i;
	}
	return best;
}

static bool pick_within_top(struct pick *p, struct stock *stocks, int64_t level)
{
	const struct network *n = p->v->network;

	take_stock(p, stocks);

	size_t top = choose_top(p, stocks, level), leaf;
	if (top == n->count || is_done(p))
		return top < n->count;
	for (size_t s = 0; s < p->job->segment_count; s++)
		p->barred[s] |= !contains(n->branches[top].segments, (int64_t)s);
	if (!settle_weight(p))
		return false;
	take_stock(p, stocks);
	while (!is_done(p) && (p->job->budget -= (long)n->count) > 0 &&
	       (leaf = choose_leaf(p, stocks)) < n->count)
		fill_leaf(p, stocks, leaf);
	return true;
}

/* Each segment of --segment is picked like a job of that size, with its share of the needs. */
static bool pick_segments(struct pick *p, struct stock *stocks, int64_t size)
{
	if (p->least % size ||
	    (p->job->asker->release < 2505 && size > p->v->network->sizes.items[0].number))
		return false;
	for (int64_t left = p->least / size; left > 0 && p->job->budget > 0; left--) {
		struct pick part = begin_part(p, size);

		for (size_t need = 0; need < MAX_NEEDS; need++)
			part.lacking.of[need] = rc_max(0, p->lacking.of[need]) / left;
		if (!pick_within_top(&part, stocks, block_level(p->v->network, size)) ||
		    part.least > 0)
			return false;
		add_part(p, &part);
	}
	return true;
}

bool pick_branches(struct pick *p)
{
	const struct network *n = p->v->network;
	struct stock *stocks = rc_alloc(p->job->arena, n->count, sizeof *stocks);
	int64_t size = rc_number(&p->c->request, RC_SEGMENT);

	if (n->of_blocks)
		p->wanted = p->least;
	return n->of_blocks && size && size != p->v->min_nodes
		       ? pick_segments(p, stocks, size)
		       : pick_within_top(p, stocks, block_level(n, p->v->min_nodes));
}
