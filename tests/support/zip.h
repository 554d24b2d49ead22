/* Writes zip files by hand, so that they can lie. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    GBytes *data;
    int zero_mebibytes; /* That many MiB of zeros follow the data, at a thousandth of their size */
    guint32 declared;   /* The size to declare, or 0 for the true one */
} DvTestMember;

/* `members` ends with one that has no name. Returns the path, in the test's folder. */
const char *dv_test_write_zip(const char *name, const DvTestMember *members);
