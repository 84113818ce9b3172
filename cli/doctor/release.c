#include "cli/doctor/doctor.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "cli/common/allocated.h"
#include "util/child.h"
#include "util/clock.h"
#include "util/file.h"

#define PLUGIN_LIMIT (64 << 20)
#define VERSION_SYMBOL "plugin_version"

unsigned release_parse(const char *text)
{
	char *dot;

	if (!text)
		return 0;
	unsigned long year = strtoul(text + strcspn(text, "0123456789"), &dot, 10);
	unsigned long month = *dot == '.' ? strtoul(dot + 1, NULL, 10) : 0;

	return year < 256 && month > 0 && month < 256 ? (unsigned)(year << 8 | month) : 0;
}

struct phrase release_text(unsigned release)
{
	return text_phrase("%u.%02u", release >> 8, release & 0xff);
}

/* Not srun, which loads the very plugin that is in question. */
static void ask_programs(void *release)
{
	FILE *answer = popen("sinfo -V || slurmd -V", "r");
	char line[128];

	if (!answer)
		return;
	*(unsigned *)release = release_parse(fgets(line, sizeof(line), answer));
	pclose(answer);
}

unsigned release_installed(void)
{
	unsigned *shared = allocated(child_share(sizeof(*shared))), release = 0;

	if (child_run_silent(ask_programs, shared, clock_uptime() + 10 * SECOND))
		release = *shared;
	child_unshare(shared, sizeof(*shared));
	return release;
}

/* A shared object's bytes. It is read, since dlopen() would want the symbols that only Slurm's programs have. */
struct image {
	char *bytes;
	size_t size;
};

static bool take(const struct image *image, size_t offset, void *to, size_t size)
{
	if (offset > image->size || size > image->size - offset)
		return false;
	memcpy(to, image->bytes + offset, size);
	return true;
}

static bool take_section(const struct image *image, size_t index, ElfW(Shdr) * section)
{
	ElfW(Ehdr) header;

	return take(image, 0, &header, sizeof(header)) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
	       index < header.e_shnum &&
	       take(image, header.e_shoff + index * sizeof(*section), section, sizeof(*section));
}

static bool find_version(const struct image *image, const ElfW(Shdr) * symbols, uint32_t *version)
{
	char name[sizeof(VERSION_SYMBOL)];
	ElfW(Shdr) names, home;
	ElfW(Sym) symbol;

	if (!take_section(image, symbols->sh_link, &names))
		return false;
	for (size_t at = 0; at < symbols->sh_size && take(image, symbols->sh_offset + at, &symbol, sizeof(symbol));
	     at += sizeof(symbol))
		if (take(image, names.sh_offset + symbol.st_name, name, sizeof(name)) &&
		    memcmp(name, VERSION_SYMBOL, sizeof(name)) == 0)
			return take_section(image, symbol.st_shndx, &home) &&
			       take(image, home.sh_offset + symbol.st_value - home.sh_addr, version,
				    sizeof(*version));
	return false;
}

unsigned release_of_plugin(const char *path, struct error *error)
{
	struct image image;
	uint32_t version = 0;
	ElfW(Shdr) section;

	image.bytes = file_read(path, PLUGIN_LIMIT, &image.size, error);
	if (!image.bytes)
		return 0;
	for (size_t i = 0; take_section(&image, i, &section); i++)
		if (section.sh_type == SHT_DYNSYM && find_version(&image, &section, &version))
			break;
	free(image.bytes);
	if (version >> 8 == 0)
		error_set(error, "\"%s\" is not a Slurm plugin", path);
	return version >> 8;
}
