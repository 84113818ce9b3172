/* Any bytes in any attribute give a value in range, or none. */
#include "fuzz.h"
#include "probe/values.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size), label[LABEL_SIZE];
	struct rate rate = values_rate(text);

	fuzz_require(rate.mbps >= 0 && !rate.mbps == !rate.lanes);
	fuzz_require_clean(link_rate_text(rate).text);
	fuzz_require_clean(link_state_names[values_state(text)]);
	fuzz_require_clean(link_layer_names[values_layer(text)]);
	fuzz_require_clean(link_phys_state_name(values_numbered(text)));
	fuzz_require(values_lid(text) < 0xc000 && values_counter(text) >= COUNTER_UNREAD);
	fuzz_require(!values_gid_is_address(text) || text[0]);
	fuzz_require(values_pcie_link(text, "16").lanes <= 32 && values_pcie_link("8 GT/s", text).lanes <= 32);
	if (values_is_pci_address(text))
		fuzz_require_clean(text);
	text_clean(label, sizeof(label), text);
	fuzz_require_clean(label);
	free(text);
	return 0;
}
