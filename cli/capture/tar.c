#include "cli/capture/capture.h"

#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>
#include <time.h>

#include "cli/common/allocated.h"
#include "util/file.h"

#define BLOCK_SIZE 10240

static const struct {
	const char *pattern;
	int filter;
} compressions[] = {
	{ "*.gz", ARCHIVE_FILTER_GZIP },   { "*.tgz", ARCHIVE_FILTER_GZIP }, { "*.xz", ARCHIVE_FILTER_XZ },
	{ "*.bz2", ARCHIVE_FILTER_BZIP2 }, { "*.zst", ARCHIVE_FILTER_ZSTD },
};

static const char *cause_of(struct archive *archive)
{
	return archive_error_string(archive) ? archive_error_string(archive) : "out of memory";
}

static int compression_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressions); i++)
		if (fnmatch(compressions[i].pattern, name, FNM_CASEFOLD) == 0)
			return compressions[i].filter;
	return ARCHIVE_FILTER_NONE;
}

static bool write_entry(struct archive *archive, const struct entry *entry, const char *path, time_t now)
{
	struct archive_entry *header = allocated(archive_entry_new());
	bool is_file = entry->kind == ENTRY_FILE || entry->kind == ENTRY_MARK;
	size_t size = is_file ? entry->length : 0;

	archive_entry_set_pathname(header, path);
	archive_entry_set_filetype(header, is_file ? AE_IFREG : entry->kind == ENTRY_LINK ? AE_IFLNK : AE_IFDIR);
	archive_entry_set_perm(header, is_file ? 0644 : 0755);
	archive_entry_set_mtime(header, now, 0);
	archive_entry_set_size(header, (la_int64_t)size);
	if (entry->kind == ENTRY_LINK)
		archive_entry_set_symlink(header, entry->bytes);
	bool good = archive_write_header(archive, header) >= ARCHIVE_WARN &&
		    archive_write_data(archive, entry->bytes, size) == (la_ssize_t)size;

	archive_entry_free(header);
	return good;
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
	struct archive *archive = allocated(archive_write_new());
	time_t now = time(NULL);
	bool good = archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
		    archive_write_add_filter(archive, compression_of(name)) >= ARCHIVE_WARN &&
		    archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
		    archive_write_open(archive, out, NULL, write_block, NULL) == ARCHIVE_OK;

	for_each_in(entry, tree->entries, tree->count)
		good = good && write_entry(archive, entry, entry->path, now);
	good = good && archive_write_close(archive) == ARCHIVE_OK;
	if (!good)
		error_set(error, "cannot write \"%s\": %s", name, cause_of(archive));
	else if (fflush(out) != 0 || ferror(out))
		good = error_system(error, "write", name) == 0;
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

/* What is left of a capture's limits while an archive is read. */
struct allowance {
	int64_t entries, bytes;
};

static int64_t count_slashes(const char *path)
{
	int64_t count = 0;

	for (; *path; path++)
		count += *path == '/' && path[1];
	return count;
}

/* The folders above a file count too, as they need no entry to be made, but not those of the entry before. */
static int charge(struct allowance *left, const struct tree *tree, const char *path, int64_t size,
		  struct error *cause)
{
	const char *before = tree->count > 0 ? tree->entries[tree->count - 1].path : "";
	size_t shared = 0;

	if (count_slashes(path) >= CAPTURE_MAX_DEPTH)
		return error_set(cause, "\"%.40s...\" is deeper than the limit of %d folders", path,
				 CAPTURE_MAX_DEPTH);
	while (path[shared] && path[shared] == before[shared])
		shared++;
	left->entries -= 1 + count_slashes(path + shared);
	left->bytes -= (int64_t)strlen(path);
	if (left->entries < 0 || size > left->bytes)
		return error_set(cause, "it is larger than the limit of %d files or %d MiB", CAPTURE_MAX_ENTRIES,
				 CAPTURE_MAX_MIB);
	left->bytes -= size;
	return 0;
}

static int read_entry(struct archive *archive, struct archive_entry *header, struct allowance *left,
		      struct tree *tree, struct error *cause)
{
	const char *path = archive_entry_pathname(header), *target = archive_entry_symlink(header);
	int64_t size = target ? (int64_t)strlen(target) : MAX(archive_entry_size(header), 0);

	if (!is_harmless(header))
		return error_set(cause, "\"%s\" is not a file, a folder or a link within it", path ? path : "");
	if (charge(left, tree, path, size, cause) < 0)
		return -1;
	if (target) {
		tree_add(tree, ENTRY_LINK, path, target, (size_t)size);
		return 0;
	}
	char *bytes = allocated(calloc((size_t)size + 1, 1));
	bool good = archive_read_data(archive, bytes, (size_t)size) >= 0;

	if (good)
		tree_add(tree, archive_entry_filetype(header) == AE_IFDIR ? ENTRY_FOLDER : ENTRY_FILE, path, bytes,
			 (size_t)size);
	free(bytes);
	return good ? 0 : error_set(cause, "%s", cause_of(archive));
}

static int read_entries(struct archive *archive, const char *file, struct tree *tree, struct error *cause)
{
	struct allowance left = { CAPTURE_MAX_ENTRIES, (int64_t)CAPTURE_MAX_MIB << 20 };
	struct archive_entry *header;
	int status;

	archive_read_support_format_tar(archive);
	for_each_in(compression, compressions, ARRAY_SIZE(compressions))
		archive_read_support_filter_by_code(archive, compression->filter);
	if (archive_read_open_filename(archive, file, BLOCK_SIZE) != ARCHIVE_OK)
		return error_set(cause, "%s", cause_of(archive));
	while ((status = archive_read_next_header(archive, &header)) == ARCHIVE_OK)
		if (read_entry(archive, header, &left, tree, cause) < 0)
			return -1;
	if (status != ARCHIVE_EOF)
		return error_set(cause, "%s", cause_of(archive));

	/* A whole archive ends in a block of zeros. libarchive also accepts one that just stops. */
	if (archive_filter_bytes(archive, 0) == archive_read_header_position(archive))
		return error_set(cause, "it is cut short");
	return 0;
}

static int refuse(const char *file, const char *cause, struct error *error)
{
	char clean[sizeof(error->text)];

	text_clean(clean, sizeof(clean), cause);
	return error_set(error, "cannot unpack \"%s\" as a capture: %s", file, clean);
}

int tar_read(const char *file, struct tree *tree, struct error *error)
{
	struct archive *archive = allocated(archive_read_new());
	struct error cause;
	int result = read_entries(archive, file, tree, &cause);

	archive_read_free(archive);
	return result < 0 ? refuse(file, cause.text, error) : 0;
}

int tar_unpack(const struct tree *tree, const char *file, const char *folder, struct error *error)
{
	struct archive *disk = allocated(archive_write_disk_new());
	bool good = archive_write_disk_set_options(disk, ARCHIVE_EXTRACT_SECURE_SYMLINKS |
								 ARCHIVE_EXTRACT_SECURE_NODOTDOT) == ARCHIVE_OK;

	for_each_in(entry, tree->entries, tree->count)
		good = good && write_entry(disk, entry, file_path(folder, entry->path).text, 0);
	int result = good && archive_write_close(disk) == ARCHIVE_OK ? 0 : refuse(file, cause_of(disk), error);

	archive_write_free(disk);
	return result;
}
