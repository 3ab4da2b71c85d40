/** @file
 * Whole files and folders. A function that fails leaves the reason in `errno`.
 */
#ifndef SYNCLAB_UTIL_FILE_H
#define SYNCLAB_UTIL_FILE_H

#include <stdbool.h>

#include "util/text.h"

/** Appends a file to `text`, which is terminated afterwards even if the file is empty. Fails with
 * EFBIG once more than `limit` bytes have come. */
bool file_read(const char *path, size_t limit, Text *text);
/** The same, from a descriptor to its end. */
bool file_read_fd(int fd, size_t limit, Text *text);
/** Whether the file can be read, and is exactly `bytes`. */
bool file_holds(const char *path, const Text *bytes);
bool file_write(const char *path, const void *bytes, size_t size);
/** Writes a draft beside `path` and renames it, so a reader or a kill sees the old file or the new
 * one, never a part. Ctrl-C leaves no draft. */
bool file_replace(const char *path, const void *bytes, size_t size);
/** The part of `path` after its last slash. */
const char *path_base(const char *path);

/** Makes a folder and those above it. */
bool folder_make(const char *path);
/** Makes a private folder under TMPDIR. Returns its real path to free, or NULL. */
char *folder_make_temporary(void);
/** Removes a folder with all that it holds, following no links. */
void folder_remove(const char *path);

#endif
