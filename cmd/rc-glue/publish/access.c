/* Who may use each share, and the endpoints through which they reach it. */
#include "core/text.h"
#include "rc-glue/publish/publish.h"

size_t name_length(const char *text)
{
	size_t len = strcspn(text, "=:");

	return text[len] == '=' ? len : 0;
}

static void add_policy(struct document *document, enum class class, const struct entity *owner,
		       struct rc_list rules)
{
	struct rc_arena *arena = &document->arena;
	struct entity *policy =
		add_entity(document, class, id_under(arena, owner->id, "policy", ""), owner);
	struct rc_map seen = { .exact = true }, users = { .exact = true };

	for (size_t i = 0; i < rules.len; i++) {
		const char *vo = rc_after_any_case(rules.items[i].text, "VO:");

		if (is_new(arena, &seen, rules.items[i].text))
			add_text(document, policy, RULE, rules.items[i].text);
		if (vo && is_new(arena, &users, vo))
			add_text(document, policy, POLICY_USERS, vo);
	}
	if (!rules.len)
		add_text(document, policy, RULE, "NONE");
	/* The XML and JSON schemas want a user domain, even where no VO is named. */
	if (!value_of(policy, POLICY_USERS))
		add_text(document, policy, POLICY_USERS, value_of(policy, RULE));
	add_text(document, policy, SCHEME, "basic");
	add_text(document, policy, class == ACCESS ? POLICY_ENDPOINT : POLICY_SHARE, owner->id);
	add_text(document, policy, POLICY_DOMAIN, encoded(arena, value_of(policy, POLICY_USERS)));
}

/* Those of --rule for the queue.  *by_name tells whether any is for it alone. */
static struct rc_list given_rules(struct publisher *p, const char *queue, bool *by_name)
{
	struct rc_list rules = { 0 };

	for (size_t i = 0; i < p->rules.len; i++) {
		const char *rule = p->rules.items[i].text;
		size_t len = name_length(rule);

		p->rules.items[i].number |= !len;
		if (len && (strlen(queue) != len || strncmp(rule, queue, len) != 0))
			continue;
		p->rules.items[i].number = true;
		*by_name |= len > 0;
		rc_list_add(&p->document.arena, &rules, rule + len + (len > 0), 0);
	}
	return rules;
}

static void add_each(struct rc_arena *arena, struct rc_list *list, const char *prefix,
		     struct rc_list names)
{
	for (size_t i = 0; i < names.len; i++)
		rc_list_add(arena, list, rc_format(arena, "%s%s", prefix, names.items[i].text), 0);
}

/* A rule that names the queue is the site's word on who may use it.  Otherwise Slurm has a say. */
static struct rc_list rules_for(struct publisher *p, const char *queue,
				const struct rc_partition *partition, struct rc_list *unpublished)
{
	struct rc_arena *arena = &p->document.arena;
	bool by_name = false;
	struct rc_list rules = given_rules(p, queue, &by_name);

	if (by_name)
		return rules;
	if (partition->root_only || partition->hidden ||
	    rc_listed(partition->unmodelled, "RootOnly"))
		return (struct rc_list){ 0 };
	if (partition->allow_groups.len)
		rc_list_add(arena, unpublished, "AllowGroups", 0);
	if (partition->allow_accounts.len || partition->deny_accounts.len)
		rc_list_add(arena, unpublished,
			    partition->allow_accounts.len ? "AllowAccounts" : "DenyAccounts", 0);
	if (p->rules.len)
		return rules;
	add_each(arena, &rules, "GROUP:", partition->allow_groups);
	add_each(arena, &rules, "ACCOUNT:", partition->allow_accounts);
	if (!rules.len)
		rc_list_add(arena, &rules, "ALL", 0);
	return rules;
}

/* Programs and expressions that may refuse a job for any reason. */
static void add_own_rules(struct publisher *p, struct rc_list *unpublished)
{
	struct rc_arena *arena = &p->document.arena;

	add_each(arena, unpublished, "job_submit/", p->census.view->config->job_submit);
	add_each(arena, unpublished, "cli_filter/", p->census.view->config->cli_filter);
	if (p->has_policy)
		rc_list_add(arena, unpublished, "rc-policy", 0);
}

void describe_access(struct publisher *p, struct entity *share,
		     const struct rc_partition *partition, struct rc_list found)
{
	struct document *document = &p->document;
	struct rc_list unpublished = { 0 };
	struct rc_list rules = rules_for(p, value_of(share, NAME), partition, &unpublished);
	struct rc_buf text = { 0 };

	add_policy(document, POLICY, share, rules);
	/* For a reader who has the share and not its policy. */
	if (rules.len != 1 || strcmp(rules.items[0].text, "ALL") != 0)
		add_text(document, share, ACCESS_NOTE, "restricted");
	add_each(&document->arena, &unpublished, "", found);
	add_each(&document->arena, &unpublished, "", partition->unmodelled);
	if (!p->no_own_rules)
		add_own_rules(p, &unpublished);
	for (size_t i = 0; i < unpublished.len; i++)
		if (!p->no_own_rules || strcmp(unpublished.items[i].text, "START") != 0)
			rc_put_format(&text, "%s%s", text.len ? "," : "",
				      unpublished.items[i].text);
	add_text(document, share, UNPUBLISHED_RULE, rc_buf_keep_any(&document->arena, &text));
}

/* Nothing here has asked the endpoint how it is, so its health is unknown. */
static void add_endpoint(struct publisher *p, const char *given, struct rc_list rules)
{
	struct document *document = &p->document;
	size_t len = name_length(given);
	struct entity *endpoint = add_entity(
		document, ENDPOINT, id_under(&document->arena, p->service->id, "endpoint", given),
		p->service);

	add_text(document, endpoint, URL, given + len + (len > 0));
	add_text(document, endpoint, ENDPOINT_CAPABILITY, value_of(p->service, CAPABILITY));
	add_text(document, endpoint, INTERFACE,
		 len ? rc_copy(&document->arena, given, len) : value_of(p->service, SERVICE_TYPE));
	add_text(document, endpoint, ENDPOINT_QUALITY, value_of(p->service, QUALITY));
	add_text(document, endpoint, HEALTH, "unknown");
	add_text(document, endpoint, ENDPOINT_STATE, "production");
	add_text(document, endpoint, ENDPOINT_SERVICE, p->service->id);
	add_text(document, p->service, SERVICE_ENDPOINT, endpoint->id);
	for (size_t i = 0; i < document->count; i++)
		if (document->entities[i]->class == SHARE)
			add_text(document, document->entities[i], SHARE_ENDPOINT, endpoint->id);
	add_policy(document, ACCESS, endpoint, rules);
}

void describe_endpoints(struct publisher *p)
{
	struct document *document = &p->document;
	struct rc_map seen = { .exact = true };
	struct rc_list rules = { 0 };
	const char *rule;

	for (size_t i = 0; p->endpoints.len && i < document->count; i++)
		for (size_t at = 0; (rule = next_value(document->entities[i], RULE, &at));)
			if (strcmp(rule, "NONE") != 0 && !rc_after_any_case(rule, "DENY:"))
				rc_list_add(&document->arena, &rules, rule, 0);
	for (size_t i = 0; i < p->endpoints.len; i++)
		if (is_new(&document->arena, &seen, p->endpoints.items[i].text))
			add_endpoint(p, p->endpoints.items[i].text, rules);
}
