#include "probe/values.h"

#include <fnmatch.h>
#include <string.h>

#define STATE_ACTIVE_DEFER 5
#define FIRST_MULTICAST_LID 0xc000

#define VPD_LARGE_RESOURCE 0x80
#define VPD_READ_ONLY_DATA 0x90
#define VPD_HEADER 3
#define NVLINK_MARK "SMDL=SW_MNG"

unsigned values_phys_state(const char *text)
{
	const char *rest;
	int64_t thousandths = text_thousandths(text, &rest);

	return thousandths > 0 && *rest == ':' ? (unsigned)(thousandths / 1000) : 0;
}

enum state values_state(const char *text)
{
	unsigned state = values_phys_state(text);

	if (state == STATE_ACTIVE_DEFER)
		return STATE_ACTIVE;
	return state <= STATE_ACTIVE ? (enum state)state : STATE_UNREAD;
}

enum layer values_layer(const char *text)
{
	for (enum layer layer = LAYER_INFINIBAND; layer <= LAYER_OTHER; layer++)
		if (strcmp(text, link_layer_name(layer)) == 0)
			return layer;
	return LAYER_UNREAD;
}

static enum speed speed_of(const char *text)
{
	if (strcmp(text, ")") == 0)
		return SPEED_SDR;
	for (enum speed speed = SPEED_SDR; speed <= SPEED_XDR && *text == ' '; speed++) {
		const char *rest = text_after(text + 1, link_speed_name(speed));

		if (rest && strcmp(rest, ")") == 0)
			return speed;
	}
	return SPEED_UNKNOWN;
}

struct rate values_rate(const char *text)
{
	int64_t mbps = text_thousandths(text, &text);
	const char *width = text_after(text, " Gb/sec (");
	int64_t lanes = mbps > 0 && width ? text_thousandths(width, &text) / 1000 : 0;

	if (lanes <= 0 || *text != 'X')
		return (struct rate){ 0 };
	return (struct rate){ .mbps = mbps, .lanes = (unsigned)lanes, .speed = speed_of(text + 1) };
}

unsigned values_lid(const char *text)
{
	int64_t lid = text_number(text, 16);

	return lid > 0 && lid < FIRST_MULTICAST_LID ? (unsigned)lid : 0;
}

int64_t values_counter(const char *text)
{
	int64_t count = text_number(text, 10);

	return count >= 0 && count <= UINT32_MAX ? count : COUNTER_UNREAD;
}

bool values_gid_is_address(const char *text)
{
	return text[strspn(text, "0:")] != '\0' && !text_after(text, "fe80:");
}

struct pcie_link values_pcie_link(const char *speed, const char *width)
{
	int64_t mts = text_thousandths(speed, &speed), lanes = text_number(width, 10);

	/* A function with no link of its own shows width 0, and one that is powered down shows 63 or 255. */
	if (mts <= 0 || mts > INT32_MAX || !text_after(speed, " GT/s") || lanes <= 0 || lanes > 32)
		return (struct pcie_link){ 0 };
	return (struct pcie_link){ .mts = (unsigned)mts, .lanes = (unsigned)lanes };
}

bool values_is_pci_address(const char *text)
{
	return strlen(text) < PCI_SIZE && text[strspn(text, "0123456789abcdef:.")] == '\0' &&
	       fnmatch("????*:??:??.[0-7]", text, 0) == 0;
}

bool values_vpd_manages_nvlink(const unsigned char *vpd, size_t length)
{
	while (length >= VPD_HEADER && vpd[0] & VPD_LARGE_RESOURCE) {
		size_t size = vpd[1] | (size_t)vpd[2] << 8;

		if (size > length - VPD_HEADER)
			size = length - VPD_HEADER;
		/* The part that can be written is no evidence: anybody's asset tag may stand there. */
		if (vpd[0] == VPD_READ_ONLY_DATA)
			return memmem(vpd + VPD_HEADER, size, NVLINK_MARK, strlen(NVLINK_MARK));
		vpd += VPD_HEADER + size;
		length -= VPD_HEADER + size;
	}
	return false;
}
