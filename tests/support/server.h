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
 *   git         as `good`, with git's SHA-1 of the file as its ETag
 *   git-wrong   as `wrong`, with that ETag
 *   away        with a redirect to `good` on the server `elsewhere`
 *   limited     with 429 and a RateLimit header until a second has passed, and then as `good`
 *   spent       with 429 and a RateLimit header that asks for an hour
 *   folder      with the file at the rest of the path in `folder`, or with 404. Only HEAD gives its SHA-256
 *   NUMBER      with that status
 *
 * As a proxy, it answers CONNECT with 407. */
typedef struct {
    const char *address; /* "http://127.0.0.1:PORT" */
    const char *dead;    /* The same for a port of its own on which nothing listens */
    GBytes *file;
    const char *sha256;
    const char *git_sha1, *elsewhere, *folder; /* The test sets these */
    int requests, ranges, tokens,
        sent; /* Atomic: how many came, had a range or a token; and bytes of the file */
    gint64 first_request;
} DvTestServer;

/* With NULL, the file is noise. It clears the proxies of the environment. */
DvTestServer *dv_test_server_start(GBytes *file);
