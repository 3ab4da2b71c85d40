/** @file
 * Commands that are scripts in setup/, so that they work before anything is built.
 */
#ifndef SYNCLAB_CLI_SCRIPT_H
#define SYNCLAB_CLI_SCRIPT_H

#include "cli/cli.h"

/** Becomes the script that has the command's name. */
_Noreturn int run_script(const Command *command, char **argv);

#endif
