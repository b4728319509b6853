/* Reading numbers, durations and names, with a hint where one is mistyped. */
#include "shell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NAME 15

static const struct unit {
	const char *name;
	int64_t size;
} units[] = {{"s", SECOND}, {"ms", MILLISECOND}, {"us", MICROSECOND}, {"ns", 1}};

/* Passes over what sets thousands apart, as in 100,000 and 100_000. */
static const char *skip_separator(const char *rest)
{
	return (*rest == ',' || *rest == '_') && strspn(rest + 1, "0123456789") == 3 ? rest + 1
										     : rest;
}

bool read_count(const char *word, long most, long *count)
{
	const char *rest = word;

	for (*count = 0; isdigit((unsigned char)*rest) && *count <= most;
	     rest = skip_separator(rest + 1))
		*count = *count * 10 + (*rest - '0');
	if (!*rest && *count >= 1 && *count <= most)
		return true;
	printf("\"%s\" is not a whole number from 1 to %ld\n", word, most);
	return false;
}

bool read_duration(const char *word, int64_t *duration)
{
	char *rest;
	double number = strtod(word, &rest);

	for (const struct unit *unit = units; unit < units + LENGTH_OF(units); unit++) {
		double nanoseconds = number * (double)unit->size;

		if (rest > word && !strcmp(rest, unit->name) && nanoseconds >= 0 &&
		    nanoseconds < (double)FOREVER) {
			*duration = (int64_t)(nanoseconds + 0.5);
			return true;
		}
	}
	printf("\"%s\" is not a duration with its unit, such as 500us, 2.5ms or 1s\n", word);
	return false;
}

const char *duration_text(int64_t duration)
{
	static char text[32];
	const struct unit *unit = units;

	while (duration < unit->size && unit->size > 1)
		unit++;
	snprintf(text, sizeof(text), "%.7g%s", (double)duration / (double)unit->size, unit->name);
	return text;
}

static int least(int a, int b)
{
	return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with the next. Both are short. */
static int edit_distance(const char *a, const char *b)
{
	int rows = (int)strnlen(a, MAX_NAME), columns = (int)strnlen(b, MAX_NAME);
	int cost[MAX_NAME + 1][MAX_NAME + 1] = {0};

	for (int i = 0; i <= rows; i++) {
		for (int j = 0; j <= columns; j++) {
			cost[i][j] = !i || !j ? i + j
					      : least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
						      cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

/* A word that begins as the name does, such as "spinners" or "gomax", is close too. */
static int distance(const char *word, const char *name)
{
	int shared = least((int)strlen(word), (int)strlen(name));

	return shared >= 3 && !strncmp(word, name, shared) ? 1 : edit_distance(word, name);
}

int choose(const char *word, const char *kind, const char *(*name_of)(size_t index))
{
	const char *nearest = NULL;
	int nearest_distance = strlen(word) > 4 ? 3 : 2;

	for (int i = 0; name_of(i); i++) {
		if (!strcmp(word, name_of(i)))
			return i;
		if (distance(word, name_of(i)) < nearest_distance) {
			nearest = name_of(i);
			nearest_distance = distance(word, nearest);
		}
	}
	printf("there is no %s \"%s\"", kind, word);
	if (nearest) {
		printf("; did you mean \"%s\"?\n", nearest);
		return -1;
	}
	for (int i = 0; name_of(i); i++)
		printf("%s %s", i ? "," : "; try", name_of(i));
	printf("\n");
	return -1;
}
