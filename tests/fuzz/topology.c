/* Any text is a subnet or gets a clean FILE:LINE message. What is taken can be compared, and is read back as
 * written. */
#include "cli/fabric/sweep_rules.h"
#include "fuzz.h"

static struct subnet *parse(const void *data, size_t size)
{
	struct subnet *subnet = subnet_new();
	char *text = fuzz_text(data, size);
	struct error error;

	if (topology_parse(subnet, "net", text, size, &error) < 0) {
		fuzz_require(text_after(error.text, "net:") != NULL);
		fuzz_require_clean(error.text);
		subnet_free(subnet);
		subnet = NULL;
	}
	free(text);
	return subnet;
}

static size_t count_faults(struct subnet *expected, struct subnet *present)
{
	struct sweep_verdict verdict = { .faults = calloc(expected->port_count + present->port_count,
							  sizeof(struct fault)) };
	struct error error;
	int result = cabling_compare(expected, present, &verdict, &error);

	for (size_t i = 0; i < verdict.fault_count; i++)
		fuzz_require_clean(verdict.faults[i].message);
	free(verdict.cabling.off_hosts);
	free(verdict.faults);
	return result < 0 ? 1 : verdict.fault_count;
}

static void write_and_read_back(struct subnet *subnet)
{
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	topology_write(subnet, out);
	fclose(out);
	struct subnet *again = parse(text, length);

	fuzz_require(again && count_faults(subnet, again) == 0);
	subnet_free(again);
	free(text);
}

/* What follows a "~" is a second subnet. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *mark = memchr(data, '~', size);
	size_t length = mark ? (size_t)(mark - data) : size;
	struct subnet *first = parse(data, length), *second = mark ? parse(mark + 1, size - length - 1) : NULL;

	if (first)
		write_and_read_back(first);
	if (first && second)
		count_faults(first, second);
	subnet_free(first);
	subnet_free(second);
	return 0;
}
