/*
 * Dependencies that can never be met.  Slurm knows of those on a job that has ended the wrong way,
 * but not of those on a job that will never start.
 *
 * dependency = term ("," term)* | term ("?" term)*;  term = kind [":" job] "(" state ")"
 */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/audit/audit.h"

struct node {
	struct rc_list dependents; /* by number */
	size_t hopes;              /* how many of its terms must fail to doom it */
	bool doomed;
	struct entry *root; /* the job at fault */
};

struct graph {
	struct audit *audit;
	enum side side;
	struct rc_arena arena;
	struct node *nodes; /* as the entries */
	struct rc_map ids, names;
	size_t *by_id, *by_name; /* the last entry with each */
	size_t *queue, queued;
};

/* A task such as 7_3 is listed under its array, unless it differs from the others. */
static bool find_target(struct graph *g, const char *term, size_t *target)
{
	const char *id = term + strcspn(term, ":");
	size_t at;

	if (!*id++ ||
	    !(rc_map_find(&g->ids, rc_copy(&g->arena, id, strspn(id, RC_DIGITS "_")), &at) ||
	      rc_map_find(&g->ids, rc_copy(&g->arena, id, strspn(id, RC_DIGITS)), &at)))
		return false;
	*target = g->by_id[at];
	return true;
}

/*
 * A singleton waits for the owner's earlier jobs of its name.  Returns the last, or the job itself.
 */
static size_t take_turn(struct graph *g, size_t own)
{
	const struct entry *entry = g->audit->entries[own];
	size_t known = g->names.len, at, earlier;

	if (!entry->name || !entry->job.user)
		return own;
	at = rc_map_add(&g->arena, &g->names,
			rc_format(&g->arena, "%s\n%s", entry->job.user, entry->name));
	earlier = at < known ? g->by_name[at] : own;
	g->by_name[at] = own;
	return earlier;
}

static void doom(struct graph *g, size_t own, enum verdict verdict, struct entry *root)
{
	g->nodes[own].doomed = true;
	g->nodes[own].root = root;
	g->audit->entries[own]->verdicts[g->side] = verdict;
	g->queue[g->queued++] = own;
}

static void link_terms(struct graph *g, size_t own, size_t namesake)
{
	struct entry *entry = g->audit->entries[own];
	struct rc_list terms = rc_split(&g->arena, entry->job.dependency, ",?");
	struct node *node = &g->nodes[own];
	const char *failed = NULL;
	size_t target = namesake;

	node->hopes = strchr(entry->job.dependency, '?') ? terms.len : 1;
	for (size_t i = 0; i < terms.len && node->hopes; i++) {
		const char *term = terms.items[i].text;

		if (strstr(term, "(failed)")) {
			failed = term;
			node->hopes--;
		} else if (rc_after(term, "singleton") ? (target = namesake) != own
						       : find_target(g, term, &target)) {
			rc_list_add(&g->arena, &g->nodes[target].dependents, NULL, (int64_t)own);
		}
	}
	if (!failed || node->hopes || entry->verdicts[g->side] >= IMPOSSIBLE)
		return;
	entry->verdicts[g->side] = IMPOSSIBLE;
	if (g->side == GIVEN)
		entry->fault = rc_format(&g->audit->arena, "its dependency %.*s can never be met",
					 (int)strcspn(failed, "("), failed);
}

static void blame(struct graph *g, struct entry *entry, const struct entry *next,
		  struct entry *root)
{
	struct rc_arena *arena = &g->audit->arena;

	entry->fault =
		next == root
			? rc_format(arena, "it depends on job %s, which never starts", root->job.id)
			: rc_format(arena,
				    "it depends, through job %s, on job %s, which never starts",
				    next->job.id, root->job.id);
	entry->behind = root;
	rc_list_add(arena, &root->blocks, entry->job.id, 0);
}

/* From the jobs with at least that verdict, and without recursion, as a chain can be very long. */
static void spread(struct graph *g, enum verdict least)
{
	struct entry **entries = g->audit->entries;

	g->queued = 0;
	for (size_t i = 0; i < g->audit->count; i++) {
		enum verdict verdict = entries[i]->verdicts[g->side];

		if (!g->nodes[i].doomed && verdict >= least && verdict != UNKNOWN)
			doom(g, i, verdict, entries[i]);
	}
	for (size_t next = 0; next < g->queued; next++) {
		const struct node *from = &g->nodes[g->queue[next]];

		for (size_t i = 0; i < from->dependents.len; i++) {
			size_t own = (size_t)from->dependents.items[i].number;

			if (g->nodes[own].doomed || --g->nodes[own].hopes)
				continue;
			doom(g, own, least, from->root);
			if (g->side == GIVEN)
				blame(g, entries[own], entries[g->queue[next]], from->root);
		}
	}
}

static bool has_dependency(const struct entry *entry)
{
	return entry->job.dependency && !entry->job.doubt && !entry->job.history;
}

static size_t *indexes(struct graph *g)
{
	return rc_alloc(&g->arena, g->audit->count, sizeof(size_t));
}

static void add_id(struct graph *g, const char *id, size_t own)
{
	size_t known = g->ids.len, at = rc_map_add(&g->arena, &g->ids, id);

	if (at == known)
		g->by_id = rc_grow(&g->arena, g->by_id, known, sizeof *g->by_id);
	g->by_id[at] = own;
}

/* The components of a heterogeneous job have the numbers that follow its own. */
static void add_ids(struct graph *g, size_t own)
{
	const struct entry *entry = g->audit->entries[own];
	int64_t first;

	if (!entry->job.id || entry->shape->refused)
		return;
	add_id(g, entry->job.id, own);
	for (size_t i = 1; i < entry->shape->components && rc_scan_digits(entry->job.id, &first);
	     i++)
		add_id(g, rc_format(&g->arena, "%" PRId64, rc_plus(first, (int64_t)i)), own);
}

void follow_dependencies(struct audit *audit, enum side side)
{
	struct graph g = { audit, side, .names.exact = true };
	bool any = false, singletons = false;

	for (size_t i = 0; i < audit->count; i++) {
		any |= has_dependency(audit->entries[i]);
		singletons |= has_dependency(audit->entries[i]) &&
			      strstr(audit->entries[i]->job.dependency, "singleton");
	}
	if (!any)
		return;
	g.nodes = rc_alloc(&g.arena, audit->count, sizeof *g.nodes);
	g.by_name = indexes(&g);
	g.queue = indexes(&g);
	for (size_t i = 0; i < audit->count; i++)
		add_ids(&g, i);
	for (size_t i = 0; i < audit->count; i++) {
		size_t namesake =
			singletons && !audit->entries[i]->shape->refused ? take_turn(&g, i) : i;

		if (has_dependency(audit->entries[i]))
			link_terms(&g, i, namesake);
	}
	spread(&g, IMPOSSIBLE);
	spread(&g, STALLS);
	rc_arena_free(&g.arena);
}
