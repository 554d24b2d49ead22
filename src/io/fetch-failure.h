/* Why a request for a download failed, and whether to try again. */
#pragma once

#include <curl/curl.h>
#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *cause;    /* A sentence. Free it */
    int most_tries; /* In a row that get no further */
    long seconds;   /* That the server asks us to wait, or 0 */
} DvFetchFailure;

#define DV_FETCH_MOST_TRIES 5

/* For the request that `curl` has just made. `details` is its error buffer. */
DvFetchFailure dv_fetch_failure_explain(CURL *curl, CURLcode code, const char *details, bool on_hub);
