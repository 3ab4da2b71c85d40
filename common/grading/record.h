/** @file
 * One student's points, stage by stage: what every output is written from.
 */
#ifndef SYNCLAB_GRADING_RECORD_H
#define SYNCLAB_GRADING_RECORD_H

#include "grading/outputs.h"
#include "grading/overrides.h"

typedef enum { STAGE_PASSED, STAGE_FAILED, STAGE_UNDECIDED } StageState;

typedef struct {
    const Settings *settings;
    const Overrides *overrides;
    const Student *student;
    const Outcome *outcomes; ///< for each chosen lab; not read where no file was taken
} Record;

/** What the checker said. `stage` counts from 0. */
StageState record_state(const Record *record, unsigned lab, unsigned stage);
/** With the overrides. The lab may be ALL_LABS, and the stage ALL_STAGES. */
Score record_score(const Record *record, int lab, int stage);
/** Whether any lab file was handed in, or may have been. */
bool student_has_work(const Student *student, const Settings *settings);

#endif
