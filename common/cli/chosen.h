/** @file
 * The settings that a command's options choose.
 */
#ifndef SYNCLAB_CLI_CHOSEN_H
#define SYNCLAB_CLI_CHOSEN_H

#include "cli/cli.h"
#include "harness/settings.h"

/** Refuses with `fault`, unless it is NULL. */
void require(char *fault);
/** The settings that `--settings` and `--labs` give. Either may be NULL. */
const Settings *chosen_settings(const char *path, const char *labs);

#endif
