/* A campaign that writes to a run's folder, and can stop and go on. Both programs run campaigns through it.
 */
#pragma once

#include "findings/run.h"

typedef struct {
    DvTotals totals;
    double done;             /* From 0 to 1, or negative if there is no telling */
    double steps_per_second; /* Since it last started */
    double seconds_left;     /* Negative if there is no telling */
    DvPlace place;
} DvHeadway;

typedef void (*DvHeadwayFunc)(const DvHeadway *headway, void *data);

typedef struct {
    DvSuite *suite;
    DvSeeds *seeds;
    DvRunner *runner;
    DvCampaignPool *pool;
    DvCampaign *campaign;
    DvRun *run;
    char *folder;
    bool other_kernels; /* It resumed on another instruction set, so it may end unlike an unbroken run */
} DvRecorder;

/* The folder is made last, so that bad input leaves nothing behind. */
DvRecorder *dv_recorder_start(const char *folder, DvSuite *suite, DvSeeds *seeds, const DvSettings *settings,
                              DvRunContext context, GError **error);

/* Picks up after the last attempt that is on record whole. `suite` and `seeds` say where they are if they
 * have moved. */
DvRecorder *dv_recorder_resume(const char *folder, const char *suite, const DvSource *seeds,
                               DvRunContext context, GError **error);
void dv_recorder_free(DvRecorder *recorder);

/* Runs until the campaign ends or is cancelled; then it may be run again. After a failure, only the folder
 * can resume. */
bool dv_recorder_run(DvRecorder *recorder, DvHeadwayFunc func, void *data, GError **error);

/* "1,234 seeds, 1,200 found, 9,000 steps/s, 0:42 left". Free the result. */
char *dv_headway_describe(const DvHeadway *headway);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRecorder, dv_recorder_free)
