/** @file
 * The student's work that SyncLab keeps, as plain files in the course's state folder:
 *
 *     saved/v1/00_first_barrier/passed-2.cu    the latest version seen to pass 2 stages
 *     saved/v1/00_first_barrier/backup-1.cu    the first file that `reset` or `restore` replaced
 *
 * Each holds the file's own bytes. The names are the whole index and a file appears at one stroke,
 * so commands need no lock, and none can displace a version with one that passed fewer stages.
 * A function that fails leaves the reason in `errno`.
 */
#ifndef SYNCLAB_CLI_SAVED_H
#define SYNCLAB_CLI_SAVED_H

#include "harness/lab.h"

typedef enum {
    SAVED_PASSED, ///< numbered by the stages that it passed
    SAVED_BACKUP, ///< numbered from 1, in the order that they were made
} SavedKind;

/** Where such a file is, or would be. To free. */
char *saved_path(const Lab *lab, SavedKind kind, unsigned number);
/** The highest number of that kind, or 0 if there is none. With SAVED_PASSED it is the best
 * version's count of stages. */
unsigned saved_highest(const Lab *lab, SavedKind kind);

/** Keeps `bytes` as the latest version that passed `stages` stages. */
bool saved_keep(const Lab *lab, unsigned stages, const Text *bytes);
/** Keeps `bytes` as a new backup. Returns its number, or 0. */
unsigned saved_back_up(const Lab *lab, const Text *bytes);

#endif
