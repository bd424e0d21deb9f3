/* SPDX-License-Identifier: MIT */
#include "settings/apps.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Where a rule of this name is, or would go. */
static size_t place_of(const struct app_rules *rules, const char *name)
{
	size_t low = 0, high = rules->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (text_compare(rules->list[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct app_rule *app_rules_find(const struct app_rules *rules, const char *name)
{
	size_t at = place_of(rules, name);

	return at < rules->count && text_same(rules->list[at].name, name) ? &rules->list[at] : NULL;
}

int app_rules_set(struct app_rules *rules, const char *name, bool excluded)
{
	struct app_rule *rule = app_rules_find(rules, name);

	rules->revision++;
	if (rule) {
		rule->excluded = excluded;
		return 0;
	}

	size_t at = place_of(rules, name);
	char *copy = strdup(name);
	struct app_rule *list =
		copy ? reallocarray(rules->list, rules->count + 1, sizeof(*list)) : NULL;

	if (!list) {
		free(copy);
		return -ENOMEM;
	}
	memmove(list + at + 1, list + at, (rules->count++ - at) * sizeof(*list));
	list[at] = (struct app_rule){ copy, excluded };
	rules->list = list;
	return 0;
}

void app_rules_remove(struct app_rules *rules, struct app_rule *rule)
{
	free(rule->name);
	rules->count--;
	rules->revision++;
	memmove(rule, rule + 1, (size_t)(rules->list + rules->count - rule) * sizeof(*rule));
}

void app_rules_free(struct app_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		free(rules->list[i].name);
	free(rules->list);
	*rules = (struct app_rules){ 0 };
}
