/* An HTTP server on loopback, with one file and many ways to fail. It lasts until the test ends. */
#pragma once

#include <glib.h>

#define DV_TEST_FILE_SIZE 60000

/* The first part of a path says how it answers:
 *
 *   good        with the file, and ranges
 *   cut         the same, but it hangs up after 9,000 bytes
 *   no-ranges   always from the start; the first answer is cut off
 *   bad-range   from the wrong place when it is asked for a range
 *   wrong       with another file of the same size
 *   long        with more than the file
 *   redirect    with a redirect to `good` that announces the checksum
 *   loop        with a redirect to itself
 *   busy        with 429 twice, and then as `good`
 *   NUMBER      with that status */
typedef struct {
    const char *address; /* "http://127.0.0.1:PORT" */
    const char *dead;    /* The same for a port of its own on which nothing listens */
    GBytes *file;
    const char *sha256;
    int requests, ranges; /* Atomic */
} DvTestServer;

/* With NULL, the file is noise. It clears the proxies of the environment. */
DvTestServer *dv_test_server_start(GBytes *file);
