/* What the associations say of a job that names neither an account nor a QOS. */
#include <strings.h>

#include "core/text.h"
#include "rc-glue/publish/rules.h"

enum { MAX_ACCOUNT_DEPTH = 32 }; /* which also ends a circle of parents */

/* The first association that was added under each name. */
struct directory {
	struct rc_map names;
	const struct rc_association **associations;
};

struct survey {
	struct rc_arena *arena;
	const struct rc_cluster_index *view;
	struct directory accounts, defaults;
	struct rc_map keys; /* of the kinds */
	struct rc_array kinds;
};

static void enter(struct rc_arena *arena, struct directory *all, const char *name,
		  const struct rc_association *association)
{
	size_t known = all->names.len;

	if (rc_map_add(arena, &all->names, name) < known)
		return;
	all->associations =
		rc_grow(arena, all->associations, known, sizeof(struct rc_association *));
	all->associations[known] = association;
}

static const struct rc_association *look_up(const struct directory *all, const char *name)
{
	size_t at;

	return name && all->associations && rc_map_find(&all->names, name, &at)
		       ? all->associations[at]
		       : NULL;
}

void tighten(struct rc_arena *arena, struct rc_list *limits, const char *name, int64_t amount)
{
	struct rc_item *known = rc_list_find(limits, name);

	if (known)
		known->number = rc_min(known->number, amount);
	else
		rc_list_add(arena, limits, name, amount);
}

void add_limit(struct rc_arena *arena, struct rc_limits *to, const struct rc_limits *from,
	       enum rc_limit_kind kind, const struct rc_item *limit, const struct rc_qos *own)
{
	const struct rc_item *spent = rc_list_find(&from->spent, limit->text);
	bool is_free = own && own->usage_millionths == 0 && strcmp(limit->text, "time") != 0;
	int64_t amount = limit->number;

	if (kind == RC_BUDGET && !is_free) {
		to->on_usage |= amount && !spent;
		amount = rc_max(0, amount - (spent ? spent->number : 0));
	}
	tighten(arena, &to->of[kind], limit->text, amount);
}

/* A limit on all jobs together holds at every level.  Of the others, the nearest counts. */
static struct rc_limits limits_above(const struct survey *s, struct rc_arena *arena,
				     const struct rc_association *a, const struct rc_qos *own)
{
	struct rc_limits all = { 0 };

	for (int depth = 0; a && depth < MAX_ACCOUNT_DEPTH; depth++) {
		all.on_usage |= a->limits.on_usage;
		for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
			for (size_t i = 0; i < a->limits.of[kind].len; i++) {
				const struct rc_item *limit = &a->limits.of[kind].items[i];

				if (kind == RC_GROUP || kind == RC_BUDGET ||
				    kind == RC_GROUP_RUNNING ||
				    !rc_list_find(&all.of[kind], limit->text))
					add_limit(arena, &all, &a->limits, kind, limit, own);
			}
		a = look_up(&s->accounts, a->user ? a->account : a->parent);
	}
	return all;
}

/* Users with different limits of 0 stay apart, as a partition's QOS may lift some of those. */
static const char *key_of(struct rc_arena *arena, const struct users *users)
{
	struct rc_buf key = { 0 };

	rc_put_format(&key, "%s\n%s", users->partition ? users->partition : "", users->qos_name);
	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; i < users->limits.of[kind].len; i++)
			if (!users->limits.of[kind].items[i].number)
				rc_put_format(&key, "\n%d%s", kind,
					      users->limits.of[kind].items[i].text);
	return rc_buf_keep(arena, &key);
}

static void merge(struct survey *s, const char *key, const struct users *one)
{
	size_t at = s->kinds.len;

	if (!rc_map_find(&s->keys, key, &at)) {
		rc_map_add(s->arena, &s->keys, rc_format(s->arena, "%s", key));
		s->kinds.items = rc_grow(s->arena, s->kinds.items, s->kinds.len++, sizeof *one);
		((struct users *)s->kinds.items)[at] =
			(struct users){ one->partition, one->qos_name, one->qos };
	}

	struct rc_limits *tightest = &((struct users *)s->kinds.items)[at].limits;
	tightest->on_usage |= one->limits.on_usage;
	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; i < one->limits.of[kind].len; i++)
			tighten(s->arena, &tightest->of[kind], one->limits.of[kind].items[i].text,
				one->limits.of[kind].items[i].number);
}

static void add_user(struct survey *s, const struct rc_association *a)
{
	const char *name = a->default_qos    ? a->default_qos
			   : a->qos.len == 1 ? a->qos.items[0].text
					     : "normal";
	struct users one = { a->partition, name, rc_qos_named(s->view, name) };
	struct rc_arena scratch = { 0 };

	if (a->qos.len && !rc_listed(a->qos, name) && rc_listed(s->view->config->enforce, "qos"))
		return;
	one.limits = limits_above(s, &scratch, a, one.qos);
	merge(s, key_of(&scratch, &one), &one);
	rc_arena_free(&scratch);
}

/* Root has an association on every cluster, even on one where nobody else can run a job. */
static bool is_ordinary(const struct rc_association *a)
{
	return a->user && strcmp(a->user, "root") != 0;
}

struct rc_array survey_users(struct rc_arena *arena, const struct rc_cluster_index *view)
{
	struct survey s = { arena, view };
	bool has_users = false;

	rc_each (const struct rc_association, a, view->cluster.associations) {
		has_users |= is_ordinary(a);
		if (!a->user)
			enter(arena, &s.accounts, a->account, a);
		else if (a->is_default)
			enter(arena, &s.defaults, a->user, a);
	}
	/* Where the record does not say which account is a user's default, any may be. */
	rc_each (const struct rc_association, a, view->cluster.associations) {
		const struct rc_association *usual = look_up(&s.defaults, a->user);

		if (!has_users ||
		    (is_ordinary(a) && (!usual || strcasecmp(usual->account, a->account) == 0)))
			add_user(&s, a);
	}
	if (!view->cluster.associations.len ||
	    (view->cluster.config.len && !view->config->enforce.len))
		add_user(&s, &(struct rc_association){ 0 });
	return s.kinds;
}
