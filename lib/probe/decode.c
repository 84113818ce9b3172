#include "probe/decode.h"

#include <infiniband/mad.h>
#include <inttypes.h>

#define MELLANOX_OUI 0x0002c9
#define MELLANOX_PCI 0x15b30000U

#define IS_SM 0x2
#define HAS_EXTENDED_SPEEDS 0x4000
#define HAS_SECOND_MASK 0x8000
#define SECOND_HAS_XDR 0x800

/* LinkSpeedExtActive2, which libibmad 44 has no name for. */
#define XDR_BYTE 56
#define XDR_MASK 0x60
#define XDR_ACTIVE 0x20

#define MAKERS_DEFAULT "Mellanox Technologies" /* in the description of all that nobody has named */
#define MANAGED_PREFIX "MF0;"		       /* a managed switch says "MF0;leaf-01:MQM8700/U1" */

struct node_info decode_node(uint8_t *answer)
{
	unsigned type = mad_get_field(answer, 0, IB_NODE_TYPE_F);
	bool mellanox = mad_get_field(answer, 0, IB_NODE_VENDORID_F) == MELLANOX_OUI;

	return (struct node_info){
		.guid = mad_get_field64(answer, 0, IB_NODE_GUID_F),
		.kind = type == IB_NODE_CA	 ? NODE_ADAPTER
			: type == IB_NODE_SWITCH ? NODE_SWITCH
			: type == IB_NODE_ROUTER ? NODE_ROUTER
						 : NODE_OTHER,
		.model = mellanox ? MELLANOX_PCI | mad_get_field(answer, 0, IB_NODE_DEVID_F) : 0,
		.port_count = mad_get_field(answer, 0, IB_NODE_NPORTS_F),
		.entry = mad_get_field(answer, 0, IB_NODE_LOCAL_PORT_F),
		.entry_guid = mad_get_field64(answer, 0, IB_NODE_PORT_GUID_F),
		.system_guid = mad_get_field64(answer, 0, IB_NODE_SYSTEM_GUID_F),
		.vendor_id = mad_get_field(answer, 0, IB_NODE_VENDORID_F),
		.device_id = mad_get_field(answer, 0, IB_NODE_DEVID_F),
	};
}

bool decode_has_enhanced_port_0(uint8_t *answer)
{
	return mad_get_field(answer, 0, IB_SW_ENHANCED_PORT0_F);
}

struct abilities decode_abilities(uint8_t *answer)
{
	unsigned mask = mad_get_field(answer, 0, IB_PORT_CAPMASK_F);

	return (struct abilities){
		.extended_speeds = mask & HAS_EXTENDED_SPEEDS,
		.xdr = mask & HAS_SECOND_MASK && mad_get_field(answer, 0, IB_PORT_CAPMASK2_F) & SECOND_HAS_XDR,
	};
}

unsigned decode_widest(unsigned mask)
{
	static const struct {
		unsigned bit, lanes;
	} widths[] = { { 8, 12 }, { 4, 8 }, { 2, 4 }, { 16, 2 }, { 1, 1 } };

	for (size_t i = 0; i < ARRAY_SIZE(widths); i++)
		if (mask & widths[i].bit)
			return widths[i].lanes;
	return 0;
}

/* FDR10 passes for QDR, whose rate it shares. */
static enum speed speed_of(uint8_t *answer, struct abilities abilities)
{
	static const enum speed plain[16] = { [1] = SPEED_SDR, [2] = SPEED_DDR, [4] = SPEED_QDR };
	static const enum speed extended[16] = {
		[1] = SPEED_FDR, [2] = SPEED_EDR, [4] = SPEED_HDR, [8] = SPEED_NDR
	};
	unsigned code = abilities.extended_speeds ? mad_get_field(answer, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F) : 0;

	if (abilities.xdr && answer[XDR_BYTE] & XDR_MASK)
		return (answer[XDR_BYTE] & XDR_MASK) == XDR_ACTIVE ? SPEED_XDR : SPEED_UNKNOWN;
	return code ? extended[code] : plain[mad_get_field(answer, 0, IB_PORT_LINK_SPEED_ACTIVE_F)];
}

static unsigned lid_in(uint8_t *answer, enum MAD_FIELDS field)
{
	unsigned lid = mad_get_field(answer, 0, field);

	return lid < FIRST_MULTICAST_LID ? lid : 0;
}

struct port_info decode_port(uint8_t *answer, struct abilities abilities)
{
	unsigned state = mad_get_field(answer, 0, IB_PORT_STATE_F);
	struct port_info info = {
		.state = state <= STATE_ACTIVE ? (enum state)state : STATE_UNREAD,
		.widths = mad_get_field(answer, 0, IB_PORT_LINK_WIDTH_ENABLED_F) &
			  mad_get_field(answer, 0, IB_PORT_LINK_WIDTH_SUPPORTED_F),
		.lid = lid_in(answer, IB_PORT_LID_F),
		.sm_lid = lid_in(answer, IB_PORT_SMLID_F),
		.lmc = mad_get_field(answer, 0, IB_PORT_LMC_F),
		.is_sm = mad_get_field(answer, 0, IB_PORT_CAPMASK_F) & IS_SM,
	};

	if (info.state > STATE_DOWN)
		info.rate = link_rate(decode_widest(mad_get_field(answer, 0, IB_PORT_LINK_WIDTH_ACTIVE_F)),
				      speed_of(answer, abilities));
	return info;
}

void decode_counters(uint8_t *answer, int64_t counters[COUNTER_COUNT])
{
	static const enum MAD_FIELDS fields[COUNTER_COUNT] = {
		[COUNTER_LINK_DOWNED] = IB_PC_LINK_DOWNED_F,  [COUNTER_SYMBOL] = IB_PC_ERR_SYM_F,
		[COUNTER_INTEGRITY] = IB_PC_ERR_LOCALINTEG_F, [COUNTER_OVERRUN] = IB_PC_ERR_EXCESS_OVR_F,
		[COUNTER_RECOVERY] = IB_PC_LINK_RECOVERS_F,   [COUNTER_RECEIVE] = IB_PC_ERR_RCV_F,
	};

	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		counters[counter] = mad_get_field(answer, 0, fields[counter]);
}

bool decode_name(const uint8_t *answer, uint64_t guid, char name[LABEL_SIZE])
{
	char raw[IB_SMP_DATA_SIZE + 1] = "";

	if (answer)
		memcpy(raw, answer, IB_SMP_DATA_SIZE);
	for (size_t length = strlen(raw); length > 0 && strchr(" \n", raw[length - 1]); length--)
		raw[length - 1] = '\0';
	const char *start = text_after(raw, MANAGED_PREFIX) ? raw + strlen(MANAGED_PREFIX) : raw;

	text_clean(name, LABEL_SIZE, start + strspn(start, " "));
	for (char *semicolon = name; (semicolon = strchr(semicolon, ';'));)
		*semicolon = ',';
	if (name[0] && !strstr(raw, MAKERS_DEFAULT))
		return true;
	text_format(name, LABEL_SIZE, "0x%016" PRIx64, guid);
	return false;
}

bool decode_is_aggregation_node(const uint8_t *answer)
{
	static const char description[] = MAKERS_DEFAULT " Aggregation Node";

	return memcmp(answer, description, sizeof(description) - 1) == 0;
}
