#include "io/fetch-failure.h"

#include "base/error.h"

enum {
    MOST_OFFLINE_TRIES = 2,
    LONGEST_WAIT = 300, /* Seconds. The hub counts requests over five minutes */
};

static long get_info(CURL *curl, CURLINFO which)
{
    long value = 0;
    curl_easy_getinfo(curl, which, &value);
    return value;
}

/* The hub sends `RateLimit: "resolvers";r=0;t=55`, where r requests are left for the next t seconds. */
static long get_wait(CURL *curl, long status)
{
    curl_off_t seconds = 0;
    struct curl_header *limit = NULL;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    if (status == 429 && curl_easy_header(curl, "RateLimit", 0, CURLH_HEADER, -1, &limit) == CURLHE_OK) {
        g_auto(GStrv) parts = g_strsplit_set(limit->value, "; ,", -1);
        for (char **part = parts; *part; part++)
            if (g_str_has_prefix(*part, "t="))
                seconds = MAX(seconds, g_ascii_strtoll(*part + 2, NULL, 10));
    }
    return (long)seconds;
}

static char *describe_status(long status, bool on_hub)
{
    if (status == 429)
        return g_strdup(on_hub ? _("The server gets too many requests (HTTP 429). It allows more with an "
                                   "access token in HF_TOKEN.")
                               : _("The server gets too many requests (HTTP 429)."));
    if (on_hub && (status == 401 || status == 403))
        return g_strdup_printf(_("The server refuses the file (HTTP %ld). If the model is private or gated, "
                                 "HF_TOKEN must hold a valid token with access to it."),
                               status);
    return g_strdup_printf(status == 404 || status == 410 ? _("The server has no such file (HTTP %ld).")
                           : status < 500                 ? _("The server refuses the file (HTTP %ld).")
                                                          : _("The server is in trouble (HTTP %ld)."),
                           status);
}

static DvFetchFailure explain_status(CURL *curl, long status, bool on_hub)
{
    const bool may_pass = status == 408 || status == 416 || status == 429 || status >= 500;
    const long seconds = may_pass ? get_wait(curl, status) : 0;
    g_autofree char *cause = describe_status(status, on_hub);
    if (seconds > LONGEST_WAIT)
        return (DvFetchFailure){
            g_strdup_printf(_("%s It asks for a wait of %ld minutes."), cause, (seconds - 1) / 60 + 1), 1, 0};
    return (DvFetchFailure){g_steal_pointer(&cause), may_pass ? DV_FETCH_MOST_TRIES : 1, seconds};
}

DvFetchFailure dv_fetch_failure_explain(CURL *curl, CURLcode code, const char *details, bool on_hub)
{
    const long status = get_info(curl, CURLINFO_RESPONSE_CODE);
    const long tunnel = get_info(curl, CURLINFO_HTTP_CONNECTCODE);
    g_autofree char *why = g_utf8_make_valid(
        *details ? details : curl_easy_strerror(code == CURLE_OK ? CURLE_PARTIAL_FILE : code), -1);
    if (status == 407 || tunnel == 407)
        return (DvFetchFailure){
            g_strdup(_("The proxy wants a valid name and password (HTTP 407). Give them in "
                       "https_proxy, as http://NAME:PASSWORD@HOST:PORT.")),
            1, 0};
    if (tunnel >= 400)
        return (DvFetchFailure){
            g_strdup_printf(_("The proxy makes no connection to the server (HTTP %ld)."), tunnel),
            MOST_OFFLINE_TRIES, 0};
    if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY ||
        code == CURLE_COULDNT_CONNECT ||
        (code == CURLE_OPERATION_TIMEDOUT && get_info(curl, CURLINFO_REQUEST_SIZE) == 0))
        return (DvFetchFailure){g_strdup_printf(_("The network cannot be reached (%s). This computer may be "
                                                  "offline, or https_proxy may be missing or wrong."),
                                                why),
                                MOST_OFFLINE_TRIES, 0};
    if (status >= 400)
        return explain_status(curl, status, on_hub);
    const bool is_final = code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_UNSUPPORTED_PROTOCOL ||
                          code == CURLE_URL_MALFORMAT || code == CURLE_PEER_FAILED_VERIFICATION;
    return (DvFetchFailure){g_strdup_printf(_("The download broke off (%s)."), why),
                            is_final ? 1 : DV_FETCH_MOST_TRIES, 0};
}
