#include "config/hostlist.h"

#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "util/array.h"

#define LIST_SIZE 256

static bool has(const char *typed, const char *node)
{
	char list[LIST_SIZE];
	struct error error;

	text_copy(list, sizeof(list), typed);
	assert_int_equal(hostlist_parse(list, &error), 0);
	return hostlist_has(list, node);
}

static void a_number_must_be_padded_as_its_range_is(void **state)
{
	assert_true(has("n[01-10]", "n01") && has("n[01-10]", "n10") && has("n[8-100]", "n99"));
	assert_false(has("n[01-10]", "n1") || has("n[1-10]", "n01") || has("n[01-10]", "n010"));
	assert_true(has("n[0-3]", "n0") && has("n[098-1000]", "n1000"));
}

static void brackets_may_stand_anywhere_in_a_name(void **state)
{
	assert_true(has("nid000[10-19]", "NID00012") && has("r[1-2]n[1-4]-ib", "r2n4-ib"));
	assert_true(has("n[1-20]0", "n110") && has("n[1-12][1-3]", "n123"));
	assert_false(has("n[1-20]0", "n11") || has("r[1-2]n[1-4]-ib", "r2n4") || has("n[1-4]", "n"));
	assert_false(has("n[1,3],m", "3") || has("n1,n2", "n1,n2") || has("n1", "") || has("n1", "n12"));
}

static void add_brackets(char list[LIST_SIZE])
{
	for (unsigned i = 0, count = 1 + dice_below(3); i < count; i++) {
		unsigned low = dice_below(120);
		int width = (int)dice_below(4);

		text_append(list, LIST_SIZE, "%c%0*u", i ? ',' : '[', width, low);
		if (!dice_one_in(3))
			text_append(list, LIST_SIZE, "-%0*u", width, low + dice_below(15));
	}
	text_append(list, LIST_SIZE, "]");
}

static const char *const prefixes[] = { "n", "n0", "n1", "gpu-" };

static void make_list(char list[LIST_SIZE])
{
	list[0] = '\0';
	for (unsigned i = 0, count = 1 + dice_below(3); i < count; i++) {
		text_append(list, LIST_SIZE, "%s%s", i ? "," : "", prefixes[dice_below(ARRAY_SIZE(prefixes))]);
		if (dice_one_in(5)) {
			add_brackets(list);
			text_append(list, LIST_SIZE, "c");
		}
		add_brackets(list);
	}
}

/* The names that libslurm makes of a list, with commas between. For the caller to free. */
static char *expand(const char *list)
{
	void *hosts = slurm_hostlist_create(list);
	char *names;
	size_t length;
	FILE *out = open_memstream(&names, &length);

	assert_non_null(hosts);
	for (char *name; (name = slurm_hostlist_shift(hosts)); free(name)) {
		assert_true(has(list, name));
		fprintf(out, "%s,", name);
	}
	fclose(out);
	slurm_hostlist_destroy(hosts);
	return names;
}

static void a_list_has_just_the_names_that_slurm_makes_of_it(void **state)
{
	char list[LIST_SIZE], name[NAME_SIZE];

	dice_seed(1);
	for (int round = 0; round < 500; round++) {
		make_list(list);
		char *names = expand(list);

		for (int i = 0; i < 200; i++) {
			text_format(name, sizeof(name), "%s%0*u", prefixes[dice_below(ARRAY_SIZE(prefixes))],
				    (int)dice_below(4), dice_below(140));
			assert_int_equal(has(list, name), text_list_has(names, name, strlen(name)));
		}
		free(names);
	}
}

static void an_index_finds_just_the_lists_that_have_a_name_in_their_order(void **state)
{
	static char lists[300][LIST_SIZE] = { "n7,n[5-9],n[7]", "[1-20]", "n1", "n[01-5]", "n[1-05]" };
	struct hostlist_index index = { 0 };
	size_t count, matches = 0;
	char name[NAME_SIZE];

	dice_seed(2);
	for (unsigned id = 0; id < ARRAY_SIZE(lists); id++) {
		if (!lists[id][0] && id % 100 != 50)
			make_list(lists[id]);
		assert_true(hostlist_index_add(&index, lists[id][0] ? lists[id] : NULL, id));
	}
	for (int round = 0; round < 3000; round++) {
		text_format(name, sizeof(name), "%s%0*u",
			    dice_one_in(20) ? "" : prefixes[dice_below(ARRAY_SIZE(prefixes))], (int)dice_below(4),
			    dice_below(140));
		if (dice_one_in(5))
			text_append(name, sizeof(name), "c%u", dice_below(140));
		unsigned *ids = hostlist_index_find(&index, name, &count);
		size_t next = 0;

		for (unsigned id = 0; id < ARRAY_SIZE(lists); id++)
			if (!lists[id][0] || hostlist_has(lists[id], name))
				assert_true(next < count && ids[next++] == id);
		assert_int_equal(next, count);
		matches += count;
		free(ids);
	}
	assert_true(matches > 15000);
	hostlist_index_free(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_number_must_be_padded_as_its_range_is),
		cmocka_unit_test(brackets_may_stand_anywhere_in_a_name),
		cmocka_unit_test(a_list_has_just_the_names_that_slurm_makes_of_it),
		cmocka_unit_test(an_index_finds_just_the_lists_that_have_a_name_in_their_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
