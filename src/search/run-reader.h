/* Opens a run's folder, with the suite that it was made with. */
#pragma once

#include "search/run.h"

typedef struct {
    char *folder;
    DvSuite *suite;
    DvChoices choices; /* The run's settings */
    DvSource seeds;    /* Where the seeds were; they need not be there still */
    bool complete;
    int found; /* As the totals of a complete run say */
    GDataInputStream *lines;
    int line_number;
} DvRunReader;

/* `suite` says where the suite is if it has moved, or is NULL. Its model files must be the ones recorded. */
DvRunReader *dv_run_reader_open(const char *folder, const char *suite, GError **error);
void dv_run_reader_free(DvRunReader *reader);

/* Sets `line` to the next line of findings.jsonl, or to NULL after the last. Free it. */
bool dv_run_reader_next(DvRunReader *reader, char **line, GError **error);

/* The settings under which a finding took `step`; G_MAXINT for its last. */
bool dv_run_reader_get_settings(const DvRunReader *reader, const cJSON *finding, int step,
                                DvSettings *settings, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRunReader, dv_run_reader_free)
