/*
 * One attempt to pick a variant's nodes, in each of the ways that Slurm has.  For this folder
 * alone.
 */
#ifndef PICK_H
#define PICK_H

#include "rc-check-hetjob/fit/fit.h"

/* Like nodes, in the order in which they were taken. */
struct lot {
	size_t segment;
	int64_t nodes;
	int64_t room; /* in CPUs, on each; for allocate */
};

/* Nodes are taken from either end of a segment's free span. */
struct pick {
	struct job *job;
	const struct component *c;
	const struct variant *v;
	enum view view;
	bool on_paper; /* Slurm's test at submission */
	struct rc_span *free;
	bool *barred;
	struct supply lacking;
	int64_t wanted, least, room; /* nodes */
	struct lot *lots;
	size_t lot_count;
};

static inline const struct offer *offered(const struct pick *p, size_t s)
{
	return offer_at(p->v, p->view, s);
}

static inline int64_t free_nodes(const struct pick *p, size_t s)
{
	return !p->v->offers[p->view].at[s] || p->barred[s] ||
			       (offered(p, s)->on_paper && !p->on_paper)
		       ? 0
		       : p->free[s].end - p->free[s].first;
}

/* Some nodes, and what they give between them. */
struct heap {
	int64_t nodes;
	struct supply total;
};

/* pick.c */
void add_to_heap(const struct pick *p, struct heap *heap, size_t segment);
bool covers(const struct supply *supply, const struct supply *lacking);
bool suffices(const struct pick *p, const struct heap *heap);
bool is_done(const struct pick *p);

/* The lowest is picked first. */
int64_t weight_of(const struct pick *p, size_t segment);

/* The lowest weight above the last among the free segments, or RC_ENDLESS. */
int64_t next_weight(const struct pick *p, int64_t last);

void take(struct pick *p, size_t segment, int64_t count, bool from_end);

/*
 * begin_part starts a pick of so many of the same free nodes, with no other needs.  add_part then
 * counts its nodes for the whole pick.
 */
struct pick begin_part(const struct pick *p, int64_t nodes);
void add_part(struct pick *p, const struct pick *part);

/* Takes nodes while anything is lacking.  If choosy, the last one allowed must do for the CPUs. */
void fill(struct pick *p, size_t segment, bool from_end, bool choosy);

/* Takes nodes as Slurm would.  False if they do not meet the needs; they may be too many. */
bool pick_nodes(struct pick *p);

/* runs.c and branches.c: on a flat cluster, and along a network. */
void pick_runs(struct pick *p);
bool pick_branches(struct pick *p);

/* allocation.c: lays the tasks on the nodes taken.  False if they do not fit after all. */
bool allocate(const struct pick *p, struct allocation *given);

#endif
