/* SPDX-License-Identifier: MIT */
/* help for a key, or for an effect and its keys. */
#include <strings.h>

#include "ctl/cli/cli.h"
#include "settings/value.h"

static void explain_key(enum velour_param id, const float *values)
{
	const struct velour_param_info *info = &velour_params[id];

	printf("%s\n    %s.\n    It takes %s. The default is %s", info->key, info->help,
	       range_format(id).text, value_format_with_unit(id, info->def).text);
	if (values)
		printf(", and it is now %s", value_format_with_unit(id, values[id]).text);
	puts(".");
}

/* Of numbered bands, the first stands for all. */
static bool belongs_to(enum velour_param id, const char *effect)
{
	const char *key = velour_params[id].key, *digits = strpbrk(key, "0123456789");
	size_t length = strlen(effect);

	return strncasecmp(key, effect, length) == 0 && key[length] == '.' &&
	       (!digits || digits < key + length || strtol(digits, NULL, 10) == 1);
}

int verb_help(struct cli *cli)
{
	float values[VELOUR_N_PARAMS];
	bool live = get_values(cli, values) == EXIT_DONE;
	int id = key_parse(cli->args[0], &cli->fault), count = 0;

	for (enum velour_param row = 0; row < VELOUR_N_PARAMS; row++) {
		if (id >= 0 ? (int)row != id : !belongs_to(row, cli->args[0]))
			continue;
		explain_key(row, live ? values : NULL);
		count++;
	}
	return count > 0 ? EXIT_DONE : EXIT_USAGE;
}
