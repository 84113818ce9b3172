#include "cli/capture/aliases.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"
#include "util/macros.h"

#define MAX_DIGITS 128

/* In a shape, # is a hex digit. */
#define GUID_SHAPE "####:####:####:####"
#define GUID_LENGTH (sizeof(GUID_SHAPE) - 1)
#define GID_SHAPE GUID_SHAPE ":" GUID_SHAPE
#define MAC_SHAPE "##:##:##:##:##:##"

#define IPV4_GID "0000:0000:0000:0000:0000:ffff:"
#define IPV4_LINK_LOCAL "a9fe"
#define IPV4_STAND_IN 0xc612 /* 198.18.0.0/15, which is set aside for tests */

void aliases_free(struct aliases *aliases)
{
	for (int kind = 0; kind < ALIAS_KIND_COUNT; kind++) {
		for (unsigned i = 0; i < aliases->of[kind].count; i++)
			free(aliases->of[kind].originals[i]);
		free(aliases->of[kind].originals);
	}
}

/* Counts from 1. */
static unsigned number_of(struct aliases *aliases, enum alias_kind kind, const char *original, size_t length)
{
	char **originals = aliases->of[kind].originals;
	unsigned count = aliases->of[kind].count;

	for (unsigned i = 0; i < count; i++)
		if (strncasecmp(originals[i], original, length) == 0 && !originals[i][length])
			return i + 1;
	char *copy = strndup(original, length);
	char **added = copy ? ARRAY_ADD(aliases->of[kind].originals, aliases->of[kind].count) : NULL;

	if (added) {
		*added = copy;
		return count + 1;
	}
	free(copy);
	aliases->lacks_memory = true;
	return 0;
}

static struct phrase name_of(struct aliases *aliases, enum alias_kind kind, const char *stem, const char *original)
{
	struct phrase name = { "" };

	if (original[0])
		text_format(name.text, sizeof(name.text), "%s-%u", stem,
			    number_of(aliases, kind, original, strlen(original)));
	return name;
}

struct phrase aliases_serial(struct aliases *aliases, const char *serial)
{
	return name_of(aliases, ALIAS_SERIAL, "captured-serial", serial);
}

struct phrase aliases_switch(struct aliases *aliases, const char *name)
{
	return name_of(aliases, ALIAS_SWITCH, "captured-switch", name);
}

/*
 * The stand-in starts with 02, as an address does that no vendor gave out. Its count is decimal, so that devices
 * that are named by their GUIDs keep their natural order.
 */
void aliases_replace_number(struct aliases *aliases, char *text, size_t length)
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

static void overwrite(char *text, const struct phrase *with)
{
	memcpy(text, with->text, strlen(with->text));
}

/* "c000:0201". The last byte stays, so that addresses in one subnet stay different. */
static void replace_ipv4(struct aliases *aliases, char *address)
{
	unsigned subnet = number_of(aliases, ALIAS_SUBNET, address, strlen("c000:02"));
	struct phrase alias;

	if (text_after(address, IPV4_LINK_LOCAL))
		text_format(alias.text, sizeof(alias.text), IPV4_LINK_LOCAL ":%02x", subnet & 0xff);
	else
		text_format(alias.text, sizeof(alias.text), "%04x:%02x", IPV4_STAND_IN + (subnet >> 8),
			    subnet & 0xff);
	overwrite(address, &alias);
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
		overwrite(gid, &prefix);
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

void aliases_replace_all(struct aliases *aliases, char *text, size_t length)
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
