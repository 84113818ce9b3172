#include "model/hardware.h"

#include <string.h>

#include "util/array.h"

#define CONNECTX_7 0x15b31021
#define MANA 0x141400ba
#define VENDOR_QEMU 0x1b36
#define VENDOR_VMWARE 0x15ad

/* Ranges of models; the first that fits counts. */
static const struct generation {
	uint32_t first, last;
	const char *module;
	enum family family;
	bool fdr_or_later;
} generations[] = {
	{ 0x15b31002, 0x15b31002, "mlx4_ib", FAMILY_VERBS, false },  /* ConnectX-2's virtual function */
	{ 0x15b31003, 0x15b31007, "mlx4_ib", FAMILY_VERBS, true },   /* ConnectX-3 */
	{ 0x15b31011, 0x15b31027, "mlx5_ib", FAMILY_VERBS, true },   /* Connect-IB, and ConnectX-4 onwards */
	{ 0x15b32101, 0x15b32101, "mlx5_ib", FAMILY_VERBS, true },   /* ConnectX-10 C2C */
	{ 0x15b3a2d2, 0x15b3a2df, "mlx5_ib", FAMILY_VERBS, true },   /* BlueField */
	{ 0x15b35a44, 0x15b36282, "ib_mthca", FAMILY_VERBS, false }, /* InfiniHost */
	{ 0x15b36340, 0x15b3676e, "mlx4_ib", FAMILY_VERBS, false },  /* ConnectX and ConnectX-2 */
	{ 0x10776220, 0x10776220, "ib_qib", FAMILY_TRUE_SCALE, false },
	{ 0x10777220, 0x10777220, "ib_qib", FAMILY_TRUE_SCALE, false },
	{ 0x10777322, 0x10777322, "ib_qib", FAMILY_TRUE_SCALE, false },
	{ 0x1fc1000d, 0x1fc10010, "ib_qib", FAMILY_TRUE_SCALE, false },
	{ 0x808624f0, 0x808624f1, "hfi1", FAMILY_OMNI_PATH, true },
	{ 0x434e0001, 0x434e0001, "hfi2", FAMILY_OMNI_PATH, true }, /* Cornelis CN5000 */
};

static const struct generation *generation_of(uint32_t model)
{
	static const struct generation unknown;

	for (size_t i = 0; i < ARRAY_SIZE(generations); i++)
		if (model >= generations[i].first && model <= generations[i].last)
			return &generations[i];
	return &unknown;
}

enum family hardware_family(uint32_t model, const char *driver)
{
	if (strcmp(driver, "ib_qib") == 0 || strcmp(driver, "ib_ipath") == 0)
		return FAMILY_TRUE_SCALE;
	if (strcmp(driver, "hfi1") == 0 || strcmp(driver, "hfi2") == 0)
		return FAMILY_OMNI_PATH;
	return generation_of(model)->family;
}

bool hardware_is_fdr_or_later(uint32_t model)
{
	return generation_of(model)->fdr_or_later;
}

const char *hardware_module(uint32_t model)
{
	return generation_of(model)->module;
}

/* Cisco's usNIC has no provider, and is used through libfabric. */
bool hardware_needs_provider(const char *driver)
{
	return strcmp(driver, "enic") != 0;
}

bool hardware_lacks_datagrams(uint32_t model, const char *driver)
{
	return model == MANA || strcmp(driver, "mana") == 0;
}

const char *hardware_provider(const char *driver, const char *device)
{
	static const struct {
		const char *start, *provider;
	} providers[] = {
		{ "mlx5", "mlx5" },	    { "mlx4", "mlx4" },	   { "ib_mthca", "mthca" }, { "hfi1", "hfi1verbs" },
		{ "efa", "efa" },	    { "bnxt", "bnxt_re" }, { "ice", "irdma" },	    { "i40e", "irdma" },
		{ "qede", "qedr" },	    { "cxgb4", "cxgb4" },  { "rxe", "rxe" },	    { "siw", "siw" },
		{ "ib_qib", "ipathverbs" }, { "ionic", "ionic" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(providers); i++)
		if (text_after(driver[0] ? driver : device, providers[i].start))
			return providers[i].provider;
	return NULL;
}

bool hardware_is_slingshot(uint32_t model)
{
	return model == 0x17db0501 || model == 0x15900371 || model == 0x15900372;
}

bool hardware_is_virtual(uint32_t model)
{
	static const uint32_t models[] = { 0x15b31002, 0x15b31004, 0x15b31012, 0x15b31014, 0x15b31016,
					   0x15b31018, 0x15b3101a, 0x15b3101c, 0x15b3101e, 0x15b3a2d3 };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (model == models[i])
			return true;
	return false;
}

bool hardware_is_emulated(uint32_t model)
{
	return model >> 16 == VENDOR_QEMU || model >> 16 == VENDOR_VMWARE;
}

bool hardware_may_manage_nvlink(uint32_t model)
{
	return model >= CONNECTX_7 && model <= 0x15b31027;
}

bool hardware_is_nvlink_board(const char *board)
{
	return strcmp(board, "MT_0000001121") == 0 /* B200 */ || strcmp(board, "NVD0000000079") == 0 /* B300 */;
}
