/* Every reader of a user's file behind one signature, for libFuzzer and for the mutation test. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;
    /* Reads the bytes, and uses what they held. `folder` is a copy of tests/io/samples, to write in. */
    bool (*read)(GBytes *bytes, const char *folder, GError **error);
    const char *const *samples; /* In that folder */
} DvReader;

/* Ends with one that has no name. */
extern const DvReader dv_readers[];

/* Makes that folder, and silences the readers' warnings. Free the path. */
char *dv_readers_make_folder(void);
