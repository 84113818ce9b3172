/* Product data with any lengths in it is read within its bounds, and marks a card only if it has the mark. */
#include "fuzz.h"
#include "probe/values.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (values_vpd_manages_nvlink(data, size))
		fuzz_require(memmem(data, size, "SW_MNG", 6) != NULL);
	return 0;
}
