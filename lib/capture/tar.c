#include "capture/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/macros.h"
#include "util/text.h"

#define BLOCK_SIZE 10240
#define OPEN_FOLDERS 16

static const struct {
	const char *pattern;
	int filter;
} compressions[] = {
	{ "*.gz", ARCHIVE_FILTER_GZIP },   { "*.tgz", ARCHIVE_FILTER_GZIP }, { "*.xz", ARCHIVE_FILTER_XZ },
	{ "*.bz2", ARCHIVE_FILTER_BZIP2 }, { "*.zst", ARCHIVE_FILTER_ZSTD },
};

static const char *cause_of(struct archive *archive)
{
	return archive && archive_error_string(archive) ? archive_error_string(archive) : "out of memory";
}

static int compression_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressions); i++)
		if (fnmatch(compressions[i].pattern, name, FNM_CASEFOLD) == 0)
			return compressions[i].filter;
	return ARCHIVE_FILTER_NONE;
}

static bool write_entry(struct archive *archive, struct archive_entry *header, const struct entry *entry,
			time_t now)
{
	bool is_file = entry->kind == ENTRY_FILE || entry->kind == ENTRY_MARK;
	size_t size = is_file ? entry->length : 0;

	archive_entry_clear(header);
	archive_entry_set_pathname(header, entry->path);
	archive_entry_set_filetype(header, is_file ? AE_IFREG : entry->kind == ENTRY_LINK ? AE_IFLNK : AE_IFDIR);
	archive_entry_set_perm(header, is_file ? 0644 : 0755);
	archive_entry_set_mtime(header, now, 0);
	archive_entry_set_size(header, (la_int64_t)size);
	if (entry->kind == ENTRY_LINK)
		archive_entry_set_symlink(header, entry->bytes);
	return archive_write_header(archive, header) >= ARCHIVE_WARN &&
	       archive_write_data(archive, entry->bytes, size) == (la_ssize_t)size;
}

/* The stream keeps its error for later, since libarchive loses the cause of a failed write, and leaks after one. */
static la_ssize_t write_block(struct archive *archive, void *out, const void *bytes, size_t size)
{
	fwrite(bytes, 1, size, out);
	return (la_ssize_t)size;
}

/* GNU's format takes long paths, and names that are in no character set. */
int tar_write(const struct tree *tree, const char *name, FILE *out, struct error *error)
{
	struct archive *archive = archive_write_new();
	struct archive_entry *header = archive_entry_new();
	time_t now = time(NULL);
	bool good = archive && header && archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
		    archive_write_add_filter(archive, compression_of(name)) >= ARCHIVE_WARN &&
		    archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
		    archive_write_open(archive, out, NULL, write_block, NULL) == ARCHIVE_OK;

	for (size_t i = 0; good && i < tree->count; i++)
		good = write_entry(archive, header, &tree->entries[i], now);
	good = good && archive_write_close(archive) == ARCHIVE_OK;
	if (!good)
		error_set(error, "cannot write \"%s\": %s", name, cause_of(archive));
	else if (fflush(out) != 0 || ferror(out))
		good = error_system(error, "write", name) == 0;
	archive_entry_free(header);
	archive_write_free(archive);
	return good ? 0 : -1;
}

static bool is_harmless(struct archive_entry *header)
{
	const char *path = archive_entry_pathname(header), *target = archive_entry_symlink(header);
	mode_t type = archive_entry_filetype(header);

	if (!path || path[0] == '/' || archive_entry_hardlink(header))
		return false;
	return target ? tree_link_stays_inside(path, target) : type == AE_IFREG || type == AE_IFDIR;
}

static int extract(struct archive *archive, struct archive_entry *header, const char *folder, struct error *cause)
{
	const char *path = archive_entry_pathname(header);

	if (!is_harmless(header))
		return error_set(cause, "\"%s\" is not a file, a folder or a link within it", path ? path : "");
	archive_entry_set_pathname(header, file_path(folder, path).text);
	archive_entry_set_perm(header, 0700);
	if (archive_read_extract(archive, header,
				 ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT) != ARCHIVE_OK)
		return error_set(cause, "%s", cause_of(archive));
	return 0;
}

static int extract_all(struct archive *archive, const char *folder, struct error *cause)
{
	int64_t entries_left = CAPTURE_MAX_ENTRIES, bytes_left = (int64_t)CAPTURE_MAX_MIB << 20;
	struct archive_entry *header;
	int status;

	while ((status = archive_read_next_header(archive, &header)) == ARCHIVE_OK) {
		if (--entries_left < 0 || (bytes_left -= MAX(archive_entry_size(header), 0)) < 0)
			return error_set(cause, "it is larger than the limit of %d files or %d MiB",
					 CAPTURE_MAX_ENTRIES, CAPTURE_MAX_MIB);
		if (extract(archive, header, folder, cause) < 0)
			return -1;
	}
	return status == ARCHIVE_EOF ? 0 : error_set(cause, "%s", cause_of(archive));
}

static int unpack_into(const char *file, const char *folder, struct error *cause)
{
	struct archive *archive = archive_read_new();
	bool good = archive && archive_read_support_format_tar(archive) == ARCHIVE_OK;

	for (size_t i = 0; good && i < ARRAY_SIZE(compressions); i++)
		archive_read_support_filter_by_code(archive, compressions[i].filter);
	good = good && archive_read_open_filename(archive, file, BLOCK_SIZE) == ARCHIVE_OK;
	int result = good ? extract_all(archive, folder, cause) : error_set(cause, "%s", cause_of(archive));

	archive_read_free(archive);
	return result;
}

int tar_unpack(const char *file, struct path *folder, struct error *error)
{
	const char *given = getenv("TMPDIR"), *temporary = given && given[0] ? given : P_tmpdir;
	struct error cause;

	/* libarchive is told to write through no link, so the folder's own path must have none. */
	if (!realpath(temporary, folder->text) ||
	    !text_append(folder->text, sizeof(folder->text), "/ib-check.XXXXXX") || !mkdtemp(folder->text))
		return error_system(error, "make a folder in", temporary);
	if (unpack_into(file, folder->text, &cause) == 0)
		return 0;
	tar_remove_unpacked(folder);
	return error_set(error, "cannot unpack \"%s\" as a capture: %s", file, cause.text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

void tar_remove_unpacked(const struct path *folder)
{
	nftw(folder->text, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
