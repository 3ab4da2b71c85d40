/** @file
 * Words in a command that a shell will read.
 */
#ifndef SYNCLAB_UTIL_SHELL_H
#define SYNCLAB_UTIL_SHELL_H

#include "util/text.h"

/** Appends `word`, in quotes unless a shell would leave it alone. */
void shell_append(Text *text, const char *word);

#endif
