#include "probe/values.h"

#include <fnmatch.h>

#define STATE_ACTIVE_DEFER 5

#define VPD_LARGE_RESOURCE 0x80
#define VPD_HEADER 3

unsigned values_numbered(const char *text)
{
	const char *rest;
	int64_t thousandths = text_thousandths(text, &rest);

	return thousandths > 0 && *rest == ':' ? (unsigned)(thousandths / 1000) : 0;
}

enum state values_state(const char *text)
{
	unsigned state = values_numbered(text);

	if (state == STATE_ACTIVE_DEFER)
		return STATE_ACTIVE;
	return state <= STATE_ACTIVE ? (enum state)state : STATE_UNREAD;
}

enum layer values_layer(const char *text)
{
	for (enum layer layer = LAYER_INFINIBAND; layer <= LAYER_OTHER; layer++)
		if (strcmp(text, link_layer_names[layer]) == 0)
			return layer;
	return LAYER_UNREAD;
}

static enum speed speed_of(const char *text)
{
	if (strcmp(text, ")") == 0)
		return SPEED_SDR;
	for (enum speed speed = SPEED_SDR; speed <= SPEED_XDR && *text == ' '; speed++) {
		const char *rest = text_after(text + 1, link_speed_names[speed]);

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

bool values_gid_is_filled(const char *text)
{
	return text[strspn(text, "0:")] != '\0';
}

bool values_gid_is_address(const char *text)
{
	return values_gid_is_filled(text) && !text_after(text, "fe80:");
}

/* An unknown speed is -1, which old kernels and drivers print without its sign, in 32 or 16 bits. */
int64_t values_netdev_speed(const char *text)
{
	int64_t mbps = text_number(text, 10);

	return mbps > 0 && mbps <= INT32_MAX && mbps != UINT16_MAX ? mbps : 0;
}

int values_plane(const char *phys_port_name)
{
	int64_t plane = phys_port_name[0] == 'p' ? text_number(phys_port_name + 1, 10) : -1;

	return plane < MAX_MEMBERS ? (int)plane : -1;
}

struct pcie_link values_pcie_link(const char *speed, const char *width)
{
	int64_t mts = text_thousandths(speed, &speed), lanes = text_number(width, 10);

	/* A function with no link of its own shows width 0, and one that is powered down shows 63 or 255. */
	if (mts <= 0 || mts > INT32_MAX || !text_after(speed, " GT/s") || lanes <= 0 || lanes > 32)
		return (struct pcie_link){ 0 };
	return (struct pcie_link){ .mts = (unsigned)mts, .lanes = (unsigned)lanes };
}

int64_t values_aer_total(const char *text)
{
	const char *line = strstr(text, "TOTAL_ERR_"), *number = line ? strchr(line, ' ') : NULL;

	if (!number)
		return -1;
	return values_counter(text_phrase("%.*s", (int)strcspn(number + 1, "\n"), number + 1).text);
}

/* A capability starts with its id in 16 bits, its version in 4, and the place of the next in 12. They may loop. */
unsigned values_acs_control(const unsigned char *config, size_t length)
{
	size_t at = FIRST_EXTENDED_CAPABILITY;

	for (size_t left = length / 4;
	     left > 0 && at >= FIRST_EXTENDED_CAPABILITY && at + ACS_CONTROL + 2 <= length; left--) {
		if ((config[at] | config[at + 1] << 8) == ACS_CAPABILITY)
			return config[at + ACS_CONTROL] | (unsigned)config[at + ACS_CONTROL + 1] << 8;
		at = (config[at + 2] >> 4 | (size_t)config[at + 3] << 4) & ~(size_t)3;
	}
	return 0;
}

bool values_is_pci_address(const char *text)
{
	return strlen(text) < PCI_SIZE && text[strspn(text, "0123456789abcdef:.")] == '\0' &&
	       fnmatch("????*:??:??.[0-7]", text, 0) == 0;
}

/* Only the read-only part is trusted, since anybody can write an asset tag into the rest. */
static const unsigned char *read_only_part(const unsigned char *vpd, size_t length, size_t *size)
{
	while (length >= VPD_HEADER && vpd[0] & VPD_LARGE_RESOURCE) {
		*size = MIN(vpd[1] | (size_t)vpd[2] << 8, length - VPD_HEADER);
		if (vpd[0] == VPD_READ_ONLY_DATA)
			return vpd + VPD_HEADER;
		vpd += VPD_HEADER + *size;
		length -= VPD_HEADER + *size;
	}
	*size = 0;
	return vpd;
}

bool values_vpd_manages_nvlink(const unsigned char *vpd, size_t length)
{
	size_t size;
	const unsigned char *part = read_only_part(vpd, length, &size);

	return memmem(part, size, NVLINK_MARK, strlen(NVLINK_MARK));
}

/* A field is two letters, a length and the value, which makers pad with spaces. */
void values_vpd_field(const unsigned char *vpd, size_t length, const char *keyword, char *buffer, size_t size)
{
	char value[UINT8_MAX + 1] = "";
	size_t left;
	const unsigned char *field = read_only_part(vpd, length, &left);

	while (left >= VPD_HEADER && field[2] <= left - VPD_HEADER) {
		if (memcmp(field, keyword, 2) == 0) {
			memcpy(value, field + VPD_HEADER, field[2]);
			break;
		}
		left -= VPD_HEADER + field[2];
		field += VPD_HEADER + field[2];
	}
	for (size_t end = strlen(value); end > 0 && value[end - 1] == ' '; end--)
		value[end - 1] = '\0';
	text_clean(buffer, size, value);
}
