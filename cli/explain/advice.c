#include "cli/explain/advice.h"

#include <ctype.h>

#define WIDTH 78

bool advice_is_plain(const char *name)
{
	for (const char *letter = name; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && !strchr("_.:-", *letter))
			return false;
	return isalnum((unsigned char)name[0]);
}

/* The commands get pasted into root's shell, so a name that a shell would act on is kept out of them. */
struct advice_target advice_target(const char *subject, const char *pci)
{
	const char *colon = strchr(subject, ':');
	struct advice_target target = { 0 };

	if (!advice_is_plain(subject) || strcmp(subject, "node") == 0)
		return target;
	if (colon != strrchr(subject, ':')) {
		pci = subject;
	} else {
		text_format(target.device, NAME_SIZE, "%.*s", (int)strcspn(subject, ":"), subject);
		text_copy(target.port, NAME_SIZE, colon ? colon + 1 : "");
	}
	if (pci && advice_is_plain(pci))
		text_copy(target.address, PCI_SIZE, pci);
	return target;
}

struct advice_target advice_target_of(const struct finding *finding)
{
	struct advice_target target =
		advice_target(finding->subject, finding->adapter ? finding->adapter->pci : NULL);

	if (!finding->port || !finding->adapter)
		return target;
	if (finding->adapter->family == FAMILY_OMNI_PATH)
		target.fabric = "Omni-Path";
	else if (finding->port->layer == LAYER_INFINIBAND || finding->port->layer == LAYER_ETHERNET)
		target.fabric = link_layer_names[finding->port->layer];
	if (advice_is_plain(finding->port->netdev))
		text_copy(target.netdev, sizeof(target.netdev), finding->port->netdev);
	return target;
}

/* A command for one kind of fabric has a comment that starts "on Ethernet", or the like. */
static bool is_for_other_fabric(const char *command, const struct advice_target *target)
{
	static const char *const fabrics[] = { "InfiniBand", "Ethernet", "Omni-Path" };
	const char *comment = strstr(command, " # on ");

	for (size_t i = 0; comment && target->fabric && i < ARRAY_SIZE(fabrics); i++)
		if (text_after(comment + strlen(" # on "), fabrics[i]))
			return strcmp(fabrics[i], target->fabric) != 0;
	return false;
}

static void fill_in(char *buffer, size_t size, const char *text, const struct advice_target *target)
{
	const char *const blanks[][2] = {
		{ "DEVICE", target->device },
		{ "PORT", target->port },
		{ "ADDRESS", target->address },
		{ "NETDEV", target->netdev },
	};

	for (buffer[0] = '\0'; *text;) {
		size_t i = 0;

		while (i < ARRAY_SIZE(blanks) && !(blanks[i][1][0] && text_after(text, blanks[i][0])))
			i++;
		if (i == ARRAY_SIZE(blanks)) {
			text_append(buffer, size, "%c", *text++);
		} else {
			text_append(buffer, size, "%s", blanks[i][1]);
			text += strlen(blanks[i][0]);
		}
	}
}

/* A word, or a quoted command, which must stay on one line to be pasted. */
static int word_length(const char *text)
{
	const char *quote = *text == '"' ? strchr(text + 1, '"') : NULL, *from = quote ? quote : text;

	return (int)(from - text) + (int)strcspn(from, " ");
}

static void print_wrapped(const char *lead, const char *text, FILE *out)
{
	int indent = fprintf(out, "%s", lead), column = indent;

	for (int length; *(text += strspn(text, " ")); text += length) {
		length = word_length(text);
		if (column > indent && column + 1 + length > WIDTH)
			column = fprintf(out, "\n%*s", indent, "") - 1;
		column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
	}
	fputc('\n', out);
}

/* With no `lead`, the lines are commands, and are not wrapped. */
static void print_section(const char *title, const char *lead, const char *text, const struct advice_target *target,
			  FILE *out)
{
	char filled[2048];

	fputc('\n', out);
	paint_bold(out, title);
	fputc('\n', out);
	fill_in(filled, sizeof(filled), text, target);
	for (char *rest = filled; rest && *rest;) {
		const char *line = strsep(&rest, "\n");

		if (lead)
			print_wrapped(lead, line, out);
		else if (!is_for_other_fabric(line, target))
			fprintf(out, "  %s\n", line);
	}
}

void advice_print(enum code code, const struct advice_target *target, FILE *out)
{
	const struct code_info *info = &code_table[code];

	paint_bold(out, info->name);
	fprintf(out, ": %s\n", info->meaning);
	print_section("Likely causes", "  - ", info->causes, target, out);
	print_section("Run next", NULL, info->next, target, out);
	print_section("Cure", "  ", info->cure, target, out);
}

void advice_print_codes(FILE *out)
{
	for (const struct code_info *info = code_table; info < code_table + CODE_COUNT; info++) {
		fprintf(out, "  %-12s", info->name);
		paint_severity(out, info->severity, text_phrase("%-8s", code_severity_names[info->severity]).text);
		fprintf(out, "%s\n", info->meaning);
	}
}
