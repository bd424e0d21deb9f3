/* SPDX-License-Identifier: MIT */
/* Finds the line of a config that PipeWire's log complains of. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "ctl/lint/config.h"

/* What stands around a name in the log's messages. strchr() also finds the final NUL. */
#define EDGES " \t\n\"'"

/* Where the log first has this name by itself, or NULL. */
static const char *mention(const char *log, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = log; length > 0 && (at = strstr(at, name)); at++)
		if ((at == log || strchr(EDGES, at[-1])) && strchr(EDGES ":", at[length]))
			return at;
	return NULL;
}

/* Whether this is the name of something that PipeWire has to find. */
static bool is_looked_up(const struct tree *tree)
{
	static const char *const keys[] = { "plugin", "label",   "type",   "input",
		                            "inputs", "outputs", "output", "filename" };
	const char *key = tree->key ? tree->key : tree->parent->key;

	for (size_t i = 0; key && i < N_ITEMS(keys); i++)
		if (strcmp(key, keys[i]) == 0)
			return true;
	return strncmp(tree->text, "libpipewire-", strlen("libpipewire-")) == 0;
}

unsigned config_blame(const char *path, const char *log)
{
	struct tree *root = NULL;
	struct fault fault;
	const char *earliest = NULL;
	unsigned blamed = 0;
	unsigned line;
	char *text;
	int length = file_read(path, &text, &fault);

	if (length >= 0)
		tree_parse(text, (size_t)length, &root, &line, &fault);
	/* The first complaint is the cause; later ones name what failed with it. */
	for (const struct tree *at = root; at; at = tree_following(at)) {
		const char *found = at->text && is_looked_up(at) ? mention(log, at->text) : NULL;

		if (found && (!earliest || found < earliest)) {
			earliest = found;
			blamed = at->line;
		}
	}
	tree_free(root);
	free(text);
	return blamed;
}
