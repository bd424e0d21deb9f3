/* SPDX-License-Identifier: MIT */
/* A PipeWire config as a tree that knows its lines. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/fault.h"

/* The bytes from `start` up to `end`. */
struct span {
	size_t start, end;
};

enum tree_kind {
	TREE_WORD,   /* without quotes */
	TREE_STRING, /* in quotes */
	TREE_OBJECT,
	TREE_ARRAY,
};

struct tree {
	enum tree_kind kind;
	char *key;     /* NULL but in an object */
	char *text;    /* decoded; NULL for an object or array */
	unsigned line; /* of its key, if it has one */
	struct span span;
	struct tree *parent;
	struct tree *first; /* of its members */
	struct tree *next;
};

#define tree_for_each(member, parent)                                                              \
	for (const struct tree *(member) = tree_first(parent); (member); (member) = (member)->next)

/*
 * Takes only what every supported PipeWire reads alike. `text` has a NUL after it. Returns 0,
 * -ENOMEM, or -EBADMSG with the line. The word `4,5` is kept whole, for the caller to refuse.
 */
int tree_parse(const char *text, size_t length, struct tree **root, unsigned *line,
               struct fault *fault);
void tree_free(struct tree *tree);

/* The next in the order of the file, at any depth; NULL after the last. */
const struct tree *tree_walk(const struct tree *tree);

/* These take NULL for a tree that is missing. */
const struct tree *tree_first(const struct tree *tree);
size_t tree_count(const struct tree *tree);
/* The last member with this key, as that is the one that PipeWire takes; or NULL. */
const struct tree *tree_find(const struct tree *tree, const char *key);
/* That member's text, or "". */
const char *tree_text(const struct tree *tree, const char *key);
