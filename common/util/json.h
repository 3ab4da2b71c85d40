/** @file
 * Writes JSON. It is ours, since what a student runs may need no library. A `key` is NULL in an
 * array.
 */
#ifndef SYNCLAB_UTIL_JSON_H
#define SYNCLAB_UTIL_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include "util/text.h"

/** Starts as all zeroes. */
typedef struct {
    Text text;
    unsigned depth;
    bool empty; ///< the innermost object or array has no member yet
} Json;

/** Opens an object with '{', or an array with '['. */
void json_begin(Json *json, const char *key, char bracket);
void json_end(Json *json, char bracket);
/** NULL leaves the member out. */
void json_put_string(Json *json, const char *key, const char *value);
/** Stops at 2^63 - 1, since many readers take no larger integer. */
void json_put_number(Json *json, const char *key, uint64_t value);
void json_put_bool(Json *json, const char *key, bool value);
/** With six digits. What is not finite is left out. */
void json_put_real(Json *json, const char *key, double value);
/** The document, to free. */
char *json_take(Json *json);

#endif
