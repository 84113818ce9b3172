/*
 * Replaces what identifies a node with stand-ins. Equal values get the same one and different values different
 * ones. They are numbered as they are met, so nothing of the original can be worked out from them.
 */
#include "cli/capture/capture.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "cli/common/allocated.h"
#include "probe/values.h"
#include "util/file.h"

enum alias_kind {
	ALIAS_NUMBER, /* a GUID, a MAC address or a UUID */
	ALIAS_SUBNET,
	ALIAS_SERIAL,
	ALIAS_SWITCH,
};

#define MAX_DIGITS 128

struct aliases {
	struct alias {
		enum alias_kind kind;
		char original[MAX_DIGITS + 1];
	} * items;
	size_t count;
};

/* In a shape, # is a hex digit. */
#define GUID_SHAPE "####:####:####:####"
#define GUID_LENGTH (sizeof(GUID_SHAPE) - 1)
#define GID_SHAPE GUID_SHAPE ":" GUID_SHAPE
#define MAC_SHAPE "##:##:##:##:##:##"

#define IPV4_GID "0000:0000:0000:0000:0000:ffff:"
#define IPV4_LINK_LOCAL 0xa9fe
#define IPV4_STAND_IN 0xc612 /* 198.18.0.0/15, which is set aside for tests */

/* Each kind is counted from 1. */
static unsigned number_of(struct aliases *aliases, enum alias_kind kind, const char *original, size_t length)
{
	struct alias wanted = { .kind = kind };
	unsigned number = 1;

	text_format(wanted.original, sizeof(wanted.original), "%.*s", (int)length, original);
	for_each_in(known, aliases->items, aliases->count) {
		if (known->kind == kind && strcasecmp(known->original, wanted.original) == 0)
			return number;
		number += known->kind == kind;
	}
	*ARRAY_APPEND(aliases->items, aliases->count) = wanted;
	return number;
}

static struct phrase name_of(struct aliases *aliases, enum alias_kind kind, const char *original)
{
	if (!original[0])
		return (struct phrase){ "" };
	return text_phrase("captured-%s-%u", kind == ALIAS_SERIAL ? "serial" : "switch",
			   number_of(aliases, kind, original, strlen(original)));
}

/*
 * Replaces hex digits in place, unless all are 0 or f. The stand-in starts with 02, as an address does that no
 * vendor gave out. Its count is decimal, so that devices that are named by their GUIDs keep their natural order.
 */
static void aliases_replace_number(struct aliases *aliases, char *text, size_t length)
{
	char digits[MAX_DIGITS + 1];
	size_t count = 0;

	for (size_t i = 0; i < length && count < MAX_DIGITS; i++)
		if (isxdigit((unsigned char)text[i]))
			digits[count++] = text[i];
	digits[count] = '\0';
	if (strspn(digits, "0") == count || strspn(digits, "fF") == count)
		return;
	unsigned number = number_of(aliases, ALIAS_NUMBER, digits, count);

	for (char *at = text + length; at-- > text;) {
		if (!isxdigit((unsigned char)*at))
			continue;
		*at = --count == 1 && number == 0 ? '2' : (char)('0' + number % 10);
		number /= 10;
	}
}

/* "c000:0201". The last byte stays, so that addresses in one subnet stay different. */
static void replace_ipv4(struct aliases *aliases, char *address)
{
	unsigned subnet = number_of(aliases, ALIAS_SUBNET, address, strlen("c000:02"));
	unsigned network = text_after(address, "a9fe") ? IPV4_LINK_LOCAL : IPV4_STAND_IN + (subnet >> 8);

	memcpy(address, text_phrase("%04x:%02x", network, subnet & 0xff).text, strlen("c000:02"));
}

/* The rules tell an empty GID and a link-local one from an address, so each stays what it is. */
static void replace_gid(struct aliases *aliases, char *gid, size_t length)
{
	const char *scope = text_after(gid, "fe80:") ? "fe80:0000" : "2001:0db8";
	struct phrase prefix;

	if (text_after(gid, IPV4_GID)) {
		replace_ipv4(aliases, gid + strlen(IPV4_GID));
		return;
	}
	if (!text_after(gid, "fe80:0000:0000:0000") && !text_after(gid, "0000:0000:0000:0000")) {
		text_format(prefix.text, sizeof(prefix.text), "%s:ca97:%04x", scope,
			    number_of(aliases, ALIAS_SUBNET, gid, GUID_LENGTH) & 0xffff);
		memcpy(gid, prefix.text, GUID_LENGTH);
	}
	aliases_replace_number(aliases, gid + length - GUID_LENGTH, GUID_LENGTH);
}

/* Of two that start alike, the longer comes first. */
static const struct {
	const char *shape;
	void (*replace)(struct aliases *aliases, char *text, size_t length);
} identifiers[] = {
	{ GID_SHAPE, replace_gid },
	{ GUID_SHAPE, aliases_replace_number },
	{ MAC_SHAPE ":" MAC_SHAPE ":" MAC_SHAPE ":##:##", aliases_replace_number }, /* IPoIB's address */
	{ MAC_SHAPE, aliases_replace_number },
	{ "########-####-####-####-############", aliases_replace_number }, /* the boot's id; a Hyper-V device */
	{ "x################", aliases_replace_number }, /* 0x..., and udev's ibx... and rocex... */
	{ "x############", aliases_replace_number },	 /* udev's enx... */
};

static bool has_shape(const char *text, const char *end, const char *shape)
{
	for (; *shape; shape++, text++)
		if (text == end || (*shape == '#' ? !isxdigit((unsigned char)*text) : *text != *shape))
			return false;
	return true;
}

/* Replaces each GID, GUID, MAC address and UUID in place, also where it is part of a device's name. */
static void aliases_replace_all(struct aliases *aliases, char *text, size_t length)
{
	for (const char *end = text + length; text < end; text += length) {
		size_t i = 0;

		while (i < ARRAY_SIZE(identifiers) && !has_shape(text, end, identifiers[i].shape))
			i++;
		length = i < ARRAY_SIZE(identifiers) ? strlen(identifiers[i].shape) : 1;
		if (i < ARRAY_SIZE(identifiers))
			identifiers[i].replace(aliases, text, length);
	}
}

#define VPD_END 0x78

/* May overwrite the bytes. */
typedef void scrubber(struct aliases *aliases, char *bytes, size_t length, FILE *out);

static void scrub_text(struct aliases *aliases, char *bytes, size_t length, FILE *out)
{
	aliases_replace_all(aliases, bytes, length);
	fwrite(bytes, 1, length, out);
}

static void scrub_number(struct aliases *aliases, char *bytes, size_t length, FILE *out)
{
	aliases_replace_number(aliases, bytes, length);
	fwrite(bytes, 1, length, out);
}

static void scrub_description(struct aliases *aliases, char *bytes, size_t length, FILE *out)
{
	fputs(CAPTURED_NODE "\n", out);
}

static void add_vpd_field(char *fields, size_t size, const char *keyword, const char *value)
{
	if (value[0])
		text_append(fields, size, "%s%c%s", keyword, (char)strlen(value), value);
}

/*
 * Vendors put UUIDs and addresses in fields of their own, and sites asset tags. So it is made anew of what counts.
 */
static void scrub_vpd(struct aliases *aliases, char *bytes, size_t length, FILE *out)
{
	const unsigned char *vpd = (const unsigned char *)bytes;
	char part[LABEL_SIZE], serial[LABEL_SIZE], fields[3 * LABEL_SIZE] = "";

	values_vpd_field(vpd, length, "PN", part, sizeof(part));
	values_vpd_field(vpd, length, "SN", serial, sizeof(serial));
	add_vpd_field(fields, sizeof(fields), "PN", part);
	add_vpd_field(fields, sizeof(fields), "SN", name_of(aliases, ALIAS_SERIAL, serial).text);
	add_vpd_field(fields, sizeof(fields), "VA", values_vpd_manages_nvlink(vpd, length) ? NVLINK_MARK : "");
	fprintf(out, "%c%c%c%s%c", VPD_READ_ONLY_DATA, (int)strlen(fields), 0, fields, VPD_END);
}

/* A function's configuration can contain its serial number. So it too is made anew, of its ACS control alone. */
static void scrub_pci_config(struct aliases *aliases, char *bytes, size_t length, FILE *out)
{
	unsigned control = values_acs_control((const unsigned char *)bytes, length);

	memset(bytes, 0, length);
	if (control) {
		bytes[FIRST_EXTENDED_CAPABILITY] = ACS_CAPABILITY;
		bytes[FIRST_EXTENDED_CAPABILITY + ACS_CONTROL] = (char)control;
	}
	fwrite(bytes, 1, length, out);
}

static void scrub_cpuinfo(struct aliases *aliases, char *bytes, size_t length, FILE *out)
{
	fprintf(out, "flags\t\t:%s\n", memmem(bytes, length, GUEST_FLAG, strlen(GUEST_FLAG)) ? GUEST_FLAG : "");
}

static void scrub_field(struct aliases *aliases, const char *tag, char *field, FILE *out)
{
	const char *name = strsep(&field, "=");

	fprintf(out, "\t%s=", name);
	if (strcmp(tag, "node") == 0)
		fputs(CAPTURED_NODE, out);
	else if (strcmp(name, "switch") == 0 || (strcmp(tag, "switch") == 0 && strcmp(name, "name") == 0))
		fputs(name_of(aliases, ALIAS_SWITCH, field).text, out);
	else if (strcmp(name, "serial") == 0)
		fputs(name_of(aliases, ALIAS_SERIAL, field).text, out);
	else
		scrub_text(aliases, field, strlen(field), out);
}

/* A text that state/format.h has just rendered, so each line is ended, and each field has its name. */
static void scrub_stored(struct aliases *aliases, char *bytes, size_t length, FILE *out)
{
	while (*bytes) {
		char *line = strsep(&bytes, "\n");
		const char *tag = strsep(&line, "\t");

		fputs(tag, out);
		while (line)
			scrub_field(aliases, tag, strsep(&line, "\t"), out);
		fputc('\n', out);
	}
}

/* In any other file, identifiers are known by their shapes. */
static const struct {
	const char *pattern;
	scrubber *scrub;
} special_files[] = {
	{ "*/vpd", scrub_vpd },
	{ "*/config", scrub_pci_config },
	{ "*proc/cpuinfo", scrub_cpuinfo },
	{ "*/node_desc", scrub_description },
	{ "*/phys_switch_id", scrub_number },
	{ "*/phys_port_id", scrub_number },
	{ CAPTURE_STATE "/*", scrub_stored },
	{ CAPTURE_MANIFEST, scrub_stored },
};

static scrubber *scrubber_for(const struct entry *entry)
{
	for (size_t i = 0; entry->kind == ENTRY_FILE && i < ARRAY_SIZE(special_files); i++)
		if (fnmatch(special_files[i].pattern, entry->path, 0) == 0)
			return special_files[i].scrub;
	return scrub_text;
}

static void scrub_entry(struct aliases *aliases, struct entry *entry)
{
	char *old = entry->bytes;
	size_t length = entry->length;
	FILE *out = allocated(open_memstream(&entry->bytes, &entry->length));

	scrubber_for(entry)(aliases, old, length, out);
	allocated_close(out, &entry->bytes);
	free(old);
	aliases_replace_all(aliases, entry->path, strlen(entry->path));
}

void scrub_tree(struct tree *tree)
{
	struct aliases aliases = { 0 };
	struct path copy;

	/* Numbering the adapters first keeps them in their order, where they are named by their GUIDs. */
	for_each_in(entry, tree->entries, tree->count)
		if (text_after(entry->path, "sys/class/infiniband/") && text_copy(copy.text, PATH_MAX, entry->path))
			aliases_replace_all(&aliases, copy.text, strlen(copy.text));
	for_each_in(entry, tree->entries, tree->count)
		scrub_entry(&aliases, entry);
	free(aliases.items);
}
