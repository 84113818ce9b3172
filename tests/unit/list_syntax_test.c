/* Which ports a list of each library admits. */
#include "fixture.h"
#include "steer/list_syntax.h"

static void lists_are_read_as_their_libraries_read_them(void **state)
{
	static const struct {
		enum variable variable;
		const char *admitting, *refusing;
	} lists[] = {
		{ VAR_NCCL_HCA, "", "mlx4" },
		{ VAR_NCCL_HCA, "mlx5_1", "=mlx5_1" },
		{ VAR_NCCL_HCA, "^=mlx5_1:1", "^mlx5_1:1" },
		{ VAR_NCCL_HCA, "=a,mlx5_10:1:0", "=a,mlx5_10:11" },
		{ VAR_UCX_DEVICES, "all", "" },
		{ VAR_UCX_DEVICES, "lo,mlx5_10:1", "lo,mlx5_1:1" },
		{ VAR_UCX_DEVICES, "^mlx5_1", "^mlx5_10" },
		{ VAR_NVSHMEM_HCA, "^mlx5_1:1", "^a:1,mlx5_10:1" },
		{ VAR_PSM3_NIC, "!(mlx5_1|mlx5_100)", "!(a|mlx5_10)" },
		{ VAR_OPENIB_EXCLUDE, "mlx5_10:2", "mlx5_0,mlx5_10" },
	};
	char many[256] = "^=";

	for (size_t i = 0; i < sizeof(lists) / sizeof(*lists); i++) {
		assert_true(list_syntax_admits(lists[i].variable, lists[i].admitting, "mlx5_10:1"));
		assert_false(list_syntax_admits(lists[i].variable, lists[i].refusing, "mlx5_10:1"));
	}
	for (int i = 1; i <= 33; i++)
		text_append(many, sizeof(many), "a%d,", i);
	assert_false(list_syntax_admits(VAR_NCCL_HCA, many, "a32:1"));
	assert_true(list_syntax_admits(VAR_NCCL_HCA, many, "a33:1"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_are_read_as_their_libraries_read_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
