/* SPDX-License-Identifier: MIT */
/* The apps that the user has excluded or included. Names match in any letter case. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct app_rule {
	char *name;
	bool excluded; /* false keeps the effects on an app that would go around them by default */
};

struct app_rules {
	struct app_rule *list; /* sorted by name */
	size_t count;
	unsigned revision; /* rises with each change */
};

/* Pointers to rules last until a rule is added or removed. */
struct app_rule *app_rules_find(const struct app_rules *rules, const char *name);
/* 0 or -ENOMEM. */
int app_rules_set(struct app_rules *rules, const char *name, bool excluded);
void app_rules_remove(struct app_rules *rules, struct app_rule *rule);
void app_rules_free(struct app_rules *rules);
