/* SPDX-License-Identifier: MIT */
/*
 * spa_json_next() cannot do this job. It is compiled in, and its versions disagree on just the
 * files that matter here: the old one lets brackets mismatch and reads `4#x` as a word, and the new
 * one refuses `[ a:b ]`. A config has to mean the same to the PipeWire that is installed later.
 */
#include "ctl/lint/tree.h"

#include <errno.h>
#include <spa/utils/json.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define MAX_DEPTH 64
#define WORD_ENDS " \t\r\n,:=]}"

struct parser {
	const char *text;
	const char *at;
	unsigned line;
	struct fault *fault;
	/* The containers that are open, and where the next member of each goes. */
	struct {
		struct tree *tree;
		struct tree **tail;
		char closer;
	} open[MAX_DEPTH];
	int depth;
};

#define FAIL(p, ...) fault_set((p)->fault, -EBADMSG, __VA_ARGS__)

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool at_separator(const struct parser *p)
{
	return *p->at == '=' || *p->at == ':';
}

static void skip_space(struct parser *p)
{
	while (*p->at && strchr(" \t\r\n,#", *p->at)) {
		bool ends_line = p->at[0] == '\n' || (p->at[0] == '\r' && p->at[1] != '\n');

		p->line += ends_line && p->at[1];
		p->at += *p->at == '#' ? strcspn(p->at, "\r\n") : 1;
	}
}

static int scan_string(struct parser *p)
{
	for (p->at++; *p->at != '"';) {
		size_t length = text_printable_length(p->at);

		if (!*p->at || *p->at == '\n' || *p->at == '\r')
			return FAIL(p, "a quote is not closed");
		if (length == 0)
			return FAIL(p, "text in quotes must be UTF-8, with no tabs");
		if (*p->at == '\\' && (!p->at[1] || !strchr("\"\\/bfnrtu", p->at[1])))
			return FAIL(p, "a backslash in quotes must be doubled");
		p->at += *p->at == '\\' ? 2 : length;
	}
	p->at++;
	return 0;
}

static int scan_word(struct parser *p, bool is_value)
{
	const char *start = p->at;

	p->at += strcspn(p->at, WORD_ENDS);
	if (is_value && p->at > start && is_digit(p->at[-1]) && p->at[0] == ',' &&
	    is_digit(p->at[1]))
		p->at += 1 + strcspn(p->at + 1, WORD_ENDS);

	int length = (int)(p->at - start);

	if (*start == ';' || strncmp(start, "//", 2) == 0 || strncmp(start, "/*", 2) == 0)
		return FAIL(p, "a comment starts with #");
	for (const char *c = start; c < p->at; c++) {
		if (strchr("#{[", *c))
			return FAIL(p, "put a space before the %c in \"%.*s\"", *c, length, start);
		if (*c == '"' || *c == '\\')
			return FAIL(p, "a stray %c in %.*s", *c, length, start);
		if ((unsigned char)*c < ' ' || (unsigned char)*c > '~')
			return FAIL(p, "outside \"plain quotes\", only ASCII is allowed: %.*s",
			            length, start);
	}
	return 0;
}

static int read_text(struct parser *p, bool is_value, char **text)
{
	const char *start = p->at;
	int res = *start == '"' ? scan_string(p) : scan_word(p, is_value);
	int length = (int)(p->at - start);

	if (res < 0)
		return res;
	*text = malloc((size_t)length + 1);
	if (!*text)
		return -ENOMEM;
	spa_json_parse_stringn(start, length, *text, length + 1);
	return 0;
}

static int enter(struct parser *p, struct tree *tree, char closer)
{
	if (p->depth == MAX_DEPTH)
		return FAIL(p, "brackets are nested too deeply");
	tree->kind = closer == ']' ? TREE_ARRAY : TREE_OBJECT;
	p->open[p->depth].tree = tree;
	p->open[p->depth].tail = &tree->first;
	p->open[p->depth++].closer = closer;
	return 0;
}

static int leave(struct parser *p)
{
	struct tree *tree = p->open[--p->depth].tree;
	char closer = p->open[p->depth].closer;
	char opener = closer == ']' ? '[' : '{';

	if (*p->at == closer) {
		p->at += closer != '\0';
		tree->span.end = (size_t)(p->at - p->text);
		return 0;
	}
	if (!closer)
		return FAIL(p, "this %c closes nothing", *p->at);
	if (*p->at)
		return FAIL(p, "found %c where the %c of line %u needs its %c", *p->at, opener,
		            tree->line, closer);
	return FAIL(p, "the file ends before the %c of line %u is closed; is it cut short?", opener,
	            tree->line);
}

static int read_value(struct parser *p, struct tree *tree, bool in_object)
{
	int res;

	tree->span.start = (size_t)(p->at - p->text);
	if (*p->at == '{' || *p->at == '[')
		return enter(p, tree, *p->at++ == '{' ? '}' : ']');
	tree->kind = *p->at == '"' ? TREE_STRING : TREE_WORD;
	res = read_text(p, in_object, &tree->text);
	tree->span.end = (size_t)(p->at - p->text);
	return res;
}

/* PipeWire pairs words up wherever they stand, so a missing or extra one shows only later. */
static int read_pair(struct parser *p, struct tree *tree)
{
	bool separated = false;
	int res;

	if (*p->at == '{' || *p->at == '[')
		return FAIL(p, "this %c has no key; is a closing bracket missing above?", *p->at);
	res = read_text(p, false, &tree->key);
	if (res < 0)
		return res;
	for (skip_space(p); at_separator(p); skip_space(p)) {
		separated = true;
		p->at++;
	}
	if (*p->at && !strchr("]}", *p->at)) {
		res = read_value(p, tree, true);
		if (res < 0 || !tree->text)
			return res;
		skip_space(p);
		if (!at_separator(p))
			return 0;
		if (separated && *p->at == ':' && p->line == tree->line)
			return FAIL(p, "a value with a colon needs quotes");
	}
	p->line = tree->line;
	if (separated || !*p->at)
		return FAIL(p, "\"%s\" has no value", tree->key);
	return FAIL(p,
	            "\"%s\" is left over: numbers take no unit, and text with spaces needs quotes",
	            tree->key);
}

static int read_member(struct parser *p)
{
	struct tree ***tail = &p->open[p->depth - 1].tail;
	bool in_array = p->open[p->depth - 1].closer == ']';
	struct tree *tree;

	if (at_separator(p) && in_array)
		return FAIL(p, "a stray %c in a list; is a quote or a bracket missing?", *p->at);
	if (at_separator(p))
		return FAIL(p, "this %c has no key", *p->at);
	tree = calloc(1, sizeof(*tree));
	if (!tree)
		return -ENOMEM;
	tree->line = p->line;
	tree->parent = p->open[p->depth - 1].tree;
	**tail = tree;
	*tail = &tree->next;
	return in_array ? read_value(p, tree, false) : read_pair(p, tree);
}

static int read_root(struct parser *p, struct tree *root)
{
	int res;

	skip_space(p);
	root->line = p->line;
	res = *p->at == '{' ? read_value(p, root, false) : enter(p, root, '\0');
	while (res == 0 && p->depth > 0) {
		skip_space(p);
		res = !*p->at || strchr("]}", *p->at) ? leave(p) : read_member(p);
	}
	if (res < 0)
		return res;
	skip_space(p);
	return *p->at ? FAIL(p, "nothing is read after the } that closes line %u", root->line) : 0;
}

int tree_parse(const char *text, size_t length, struct tree **root, unsigned *line,
               struct fault *fault)
{
	struct parser p = { .text = text, .at = text, .line = 1, .fault = fault };
	struct tree *tree = calloc(1, sizeof(*tree));
	int res;

	if (!tree)
		res = -ENOMEM;
	else if (strlen(text) != length)
		res = FAIL(&p, "this is not plain text; save it as UTF-8");
	else if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
		res = FAIL(&p, "PipeWire misreads a byte order mark; save as UTF-8 without a BOM");
	else
		res = read_root(&p, tree);
	if (res < 0)
		tree_free(tree);
	*root = res < 0 ? NULL : tree;
	*line = p.line;
	return res;
}

void tree_free(struct tree *tree)
{
	while (tree) {
		struct tree *next = tree->first;

		/* Turning each first member into a predecessor flattens the tree as we go. */
		if (next) {
			tree->first = next->next;
			next->next = tree;
		} else {
			next = tree->next;
			free(tree->key);
			free(tree->text);
			free(tree);
		}
		tree = next;
	}
}

const struct tree *tree_walk(const struct tree *tree)
{
	if (tree->first)
		return tree->first;
	while (tree && !tree->next)
		tree = tree->parent;
	return tree ? tree->next : NULL;
}

const struct tree *tree_first(const struct tree *tree)
{
	return tree ? tree->first : NULL;
}

size_t tree_count(const struct tree *tree)
{
	size_t count = 0;

	tree_for_each(member, tree)
		count++;
	return count;
}

const struct tree *tree_find(const struct tree *tree, const char *key)
{
	const struct tree *found = NULL;

	tree_for_each(member, tree)
		if (member->key && strcmp(member->key, key) == 0)
			found = member;
	return found;
}

const char *tree_text(const struct tree *tree, const char *key)
{
	const struct tree *member = tree_find(tree, key);

	return member && member->text ? member->text : "";
}
