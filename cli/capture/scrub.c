#include "cli/capture/scrub.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/capture/aliases.h"
#include "probe/values.h"
#include "util/file.h"
#include "util/macros.h"

#define VPD_READ_ONLY_DATA 0x90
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
	add_vpd_field(fields, sizeof(fields), "SN", aliases_serial(aliases, serial).text);
	add_vpd_field(fields, sizeof(fields), "VA", values_vpd_manages_nvlink(vpd, length) ? NVLINK_MARK : "");
	fprintf(out, "%c%c%c%s%c", VPD_READ_ONLY_DATA, (int)strlen(fields), 0, fields, VPD_END);
}

/* A function's configuration can hold its serial number. So it too is made anew, of its ACS control alone. */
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
		fputs(aliases_switch(aliases, field).text, out);
	else if (strcmp(name, "serial") == 0)
		fputs(aliases_serial(aliases, field).text, out);
	else
		scrub_text(aliases, field, strlen(field), out);
}

/* A text that store/format.h has just rendered, so each line is ended, and each field has its name. */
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

static struct path scrub_path(struct aliases *aliases, const char *original)
{
	struct path path;

	text_copy(path.text, sizeof(path.text), original);
	aliases_replace_all(aliases, path.text, strlen(path.text));
	return path;
}

static void scrub_entry(struct aliases *aliases, const struct entry *entry, struct tree *clean)
{
	char *bytes = NULL;
	size_t length;
	FILE *out = open_memstream(&bytes, &length);

	if (out)
		scrubber_for(entry)(aliases, entry->bytes, entry->length, out);
	if (out && fclose(out) == 0)
		tree_add(clean, entry->kind, scrub_path(aliases, entry->path).text, bytes, length);
	else
		clean->lacks_memory = true;
	free(bytes);
}

void scrub_tree(struct tree *tree, struct tree *clean)
{
	struct aliases aliases = { 0 };

	/* Numbering the adapters first keeps them in their order, where they are named by their GUIDs. */
	for (size_t i = 0; i < tree->count; i++)
		if (text_after(tree->entries[i].path, "sys/class/infiniband/"))
			scrub_path(&aliases, tree->entries[i].path);
	for (size_t i = 0; i < tree->count; i++)
		scrub_entry(&aliases, &tree->entries[i], clean);
	clean->lacks_memory |= tree->lacks_memory || aliases.lacks_memory;
	aliases_free(&aliases);
}
