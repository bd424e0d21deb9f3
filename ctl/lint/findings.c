/* SPDX-License-Identifier: MIT */
#include "ctl/lint/findings.h"

#include <stdint.h>
#include <string.h>

#include "base/text.h"

void finding_add(struct config_report *report, unsigned line, const char *format, ...)
{
	struct config_finding *findings = report->findings;
	size_t at = report->n_findings;
	va_list arguments;

	while (at > 0 && findings[at - 1].line > line)
		at--;
	if (at == CONFIG_MAX_FINDINGS)
		return;
	if (report->n_findings < CONFIG_MAX_FINDINGS)
		report->n_findings++;
	memmove(&findings[at + 1], &findings[at],
	        (report->n_findings - 1 - at) * sizeof(*findings));

	findings[at].line = line;
	va_start(arguments, format);
	fault_set_list(&findings[at].cause, format, arguments);
	va_end(arguments);
}

bool expect_kind(struct config_report *report, const struct tree *tree, enum tree_kind kind)
{
	if (tree && tree->kind != kind)
		finding_add(report, tree->line, "%s must be in %s",
		            tree->key ? tree->key : "this item",
		            kind == TREE_ARRAY ? "[ ]" : "{ }");
	return tree && tree->kind == kind;
}

static void check_other_key(struct config_report *report, const struct tree *member,
                            const char *const *known, enum other_keys others)
{
	const char *nearest = text_nearest(member->key, known);

	if (velour_param_find(member->key) >= 0)
		finding_add(report, member->line, "%s is ignored here; it belongs in control = { }",
		            member->key);
	else if (nearest)
		finding_add(report, member->line, "unknown key \"%s\"; the nearest is %s",
		            member->key, nearest);
	else if (others == OTHERS_IGNORED)
		finding_add(report, member->line, "\"%s\" is ignored here", member->key);
}

void check_keys(struct config_report *report, const struct tree *object, const char *const *known,
                enum other_keys others)
{
	uint32_t seen = 0;

	tree_for_each(member, object) {
		unsigned i = 0;

		while (known[i] && strcmp(known[i], member->key) != 0)
			i++;
		if (!known[i])
			check_other_key(report, member, known, others);
		else if (seen & 1u << i)
			finding_add(report, member->line, "a second %s hides the first",
			            member->key);
		seen |= 1u << i;
	}
}
