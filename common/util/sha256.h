/** @file
 * SHA-256, as FIPS 180-4 defines it, for hashes that are stored or that `sha256sum` should confirm.
 */
#ifndef SYNCLAB_UTIL_SHA256_H
#define SYNCLAB_UTIL_SHA256_H

#include <stddef.h>

typedef struct {
    char hex[65]; ///< in lower case, terminated
} Sha256;

Sha256 sha256(const void *bytes, size_t size);

#endif
