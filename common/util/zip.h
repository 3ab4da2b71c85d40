/** @file
 * Writes a small zip, with nothing compressed, for students' machines that have no library for it.
 */
#ifndef SYNCLAB_UTIL_ZIP_H
#define SYNCLAB_UTIL_ZIP_H

#include <time.h>

#include "util/text.h"

/** Starts as all zeroes. It holds fewer than 65,536 files, and less than 4 GB. */
typedef struct {
    Text files, directory;
    unsigned count;
} Zip;

void zip_add(Zip *zip, const char *name, const Text *content, time_t date);
/** Returns the archive's bytes, whose `chars` need `free`, and leaves `zip` empty. */
Text zip_finish(Zip *zip);

#endif
