/* SPDX-License-Identifier: MIT */
/*
 * generate FOLDER TEMPLATE: prints a config or a page of the manual from the parameter table.
 *
 * A line that holds only one of these is replaced, at its own indentation:
 *
 *   %include FILE   another template, named from FOLDER
 *   %controls KEY   each control at its default, with its range and help in a comment. KEY is
 *                   optional, and names a toggle to switch on
 *   %table          the parameters as a Markdown table
 *   %man            the parameters as scdoc paragraphs
 *   %keys           "key|the words that it takes|help" for each parameter, for shell completions
 *   %switches       the name of each effect that has a switch
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dsp/params.h"

#define INCLUDE "%include "
#define CONTROLS "%controls"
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
static bool opens_group(const char *key, const char *previous)
{
	const char *dot = strrchr(key, '.');

	return previous && dot && strncmp(key, previous, (size_t)(dot - key) + 1) != 0;
}

/* The bands of the sensitivity curve come last, since few people edit them. */
static void print_controls(int indent, const char *switched_on)
{
	const char *previous = NULL;

	switched_on += strspn(switched_on, " ");
	for (int i = 0; i < 2 * VELOUR_N_PARAMS; i++) {
		const struct velour_param_info *param = &velour_params[i % VELOUR_N_PARAMS];
		bool is_band = param->flags & VELOUR_BAND;

		if (param->flags & VELOUR_SPARSE || is_band != (i >= VELOUR_N_PARAMS))
			continue;
		printf("%s%*s%-*s = %-5g # %s (", opens_group(param->key, previous) ? "\n" : "",
		       indent, "", KEY_COLUMNS, param->key,
		       strcmp(param->key, switched_on) == 0 ? 1 : param->def, param->help);
		print_range(param);
		printf(")\n");
		previous = param->key;
	}
}

/* Of sparse rows that are numbered, the manual has only number 1. */
static bool repeats_a_row(const struct velour_param_info *param)
{
	return param->flags & VELOUR_SPARSE &&
	       strtol(param->key + strcspn(param->key, "0123456789"), NULL, 10) > 1;
}

static void print_table(void)
{
	printf("| Key | Default | Range | What it does |\n|---|---|---|---|\n");
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *param = &velour_params[id];

		if (repeats_a_row(param))
			continue;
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

		if (repeats_a_row(param))
			continue;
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

static void print_switches(void)
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (velour_param_switch(id) == (int)id)
			printf("%.*s\n", (int)strcspn(velour_params[id].key, "."),
			       velour_params[id].key);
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
		else if (strncmp(text, CONTROLS, strlen(CONTROLS)) == 0)
			print_controls(indent + spaces, text + strlen(CONTROLS));
		else if (strcmp(text, "%switches") == 0)
			print_switches();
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
