/** @file
 * Notices when a lab's file is saved.
 *
 * It reads the files by name, several times a second. That needs no inotify, which is silent on
 * WSL's Windows drives and on network file systems, and is not misled when an editor renames a new
 * file over the old. A save counts once the file has stopped changing, so a check does not start on
 * a file that an editor has emptied or half written.
 */
#ifndef SYNCLAB_CLI_SAVES_H
#define SYNCLAB_CLI_SAVES_H

#include "harness/lab.h"

enum { SAVES_LOOK_MS = 100 }; ///< how often to call saves_look()

typedef struct {
    const Lab *lab;
    uint64_t reported, latest; ///< signatures of the file
    uint64_t latest_since_ms;
} WatchedFile;

typedef LIST(WatchedFile) WatchedFiles;

/** Takes the files of the course's labs as they are now. End with `free(files.items)`. */
WatchedFiles saves_start(void);
/** A lab whose file has been saved since the last call, or NULL. Of several, it is `favourite`. */
const Lab *saves_look(WatchedFiles *files, const Lab *favourite);

#endif
