/* SPDX-License-Identifier: MIT */
/*
 * generate FOLDER TEMPLATE: prints a config or a page of the manual from the parameter table.
 *
 * A line that holds only one of these is replaced, at its own indentation:
 *
 *   %include FILE   another template, named from FOLDER
 *   %controls       every control at its default, with its range and help in a comment
 *   %table          the parameters as a Markdown table
 *   %man            the parameters as scdoc paragraphs
 *   %keys           "key|the words that it takes|help" for each parameter, for shell completions
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dsp/params.h"

#define INCLUDE "%include "
#define KEY_COLUMNS 26

static void print_range(const struct velour_param_info *param)
{
	if (param->kind == VELOUR_KIND_TOGGLE) {
		printf("0 or 1");
	} else if (param->choices) {
		for (int i = 0; param->choices[i]; i++)
			printf("%s%d %s", i ? ", " : "", i, param->choices[i]);
	} else {
		printf("%g to %g%s%s", param->min, param->max, *param->unit ? " " : "",
		       param->unit);
	}
}

/* Whether a key opens a new group: "bass.gain" and "bass.lowcut" are in the same one. */
static bool opens_group(int id)
{
	const char *key = velour_params[id].key, *dot = strrchr(key, '.');
	const char *previous = id > 0 ? velour_params[id - 1].key : NULL;

	return previous && dot && strncmp(key, previous, (size_t)(dot - key) + 1) != 0;
}

static void print_controls(int indent)
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *param = &velour_params[id];

		printf("%s%*s%-*s = %-5g # %s (", opens_group(id) ? "\n" : "", indent, "",
		       KEY_COLUMNS, param->key, param->def, param->help);
		print_range(param);
		printf(")\n");
	}
}

static void print_table(void)
{
	printf("| Key | Default | Range | What it does |\n|---|---|---|---|\n");
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *param = &velour_params[id];

		printf("| `%s` | %g | ", param->key, param->def);
		print_range(param);
		printf(" | %s%s |\n", param->help,
		       param->flags & VELOUR_UNSAVED ? " (never saved)" : "");
	}
}

static void print_man(void)
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *param = &velour_params[id];

		printf("*%s* = %g\n\t%s (", param->key, param->def, param->help);
		print_range(param);
		printf(").%s\n\n", param->flags & VELOUR_UNSAVED ? " Never saved." : "");
	}
}

static void print_keys(void)
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *param = &velour_params[id];

		printf("%s|%s", param->key, param->kind == VELOUR_KIND_TOGGLE ? "on off" : "");
		for (int i = 0; param->choices && param->choices[i]; i++)
			printf("%s%s", i ? " " : "", param->choices[i]);
		printf("|%s\n", param->help);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): templates nest */
static void expand(const char *path, int indent)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	if (!file) {
		perror(path);
		exit(EXIT_FAILURE);
	}
	while (getline(&line, &size, file) > 0) {
		int spaces = (int)strspn(line, " ");
		const char *text = line + spaces;

		line[strcspn(line, "\n")] = '\0';
		if (strncmp(text, INCLUDE, strlen(INCLUDE)) == 0)
			expand(text + strlen(INCLUDE), indent + spaces);
		else if (strcmp(text, "%controls") == 0)
			print_controls(indent + spaces);
		else if (strcmp(text, "%table") == 0)
			print_table();
		else if (strcmp(text, "%man") == 0)
			print_man();
		else if (strcmp(text, "%keys") == 0)
			print_keys();
		else
			printf("%*s%s\n", *text ? indent : 0, "", line);
	}
	free(line);
	fclose(file);
}

int main(int argc, char *argv[])
{
	if (argc != 3 || chdir(argv[1]) < 0) {
		fprintf(stderr, "usage: generate FOLDER TEMPLATE\n");
		return EXIT_FAILURE;
	}
	expand(argv[2], 0);
	return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
