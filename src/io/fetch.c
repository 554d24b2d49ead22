#include "io/fetch.h"

#include "base/file.h"
#include "config.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MOST_TRIES = 5, /* In a row that get no further */
    MOST_OFFLINE_TRIES = 2,
    MOST_REDIRECTS = 10,
    LONGEST_WAIT = 60, /* This and the next two are seconds */
    CONNECT_TIMEOUT = 15,
    STALL_TIMEOUT = 30,
    DIGEST_LENGTH = 64,
};

typedef struct {
    CURL *curl; /* One for all files, so that they share connections */
    DvFetchOptions options;
    goffset earlier; /* The bytes of the files before this one */
    const DvRemoteFile *file;
    char *partial;
    int fd;
    goffset length; /* Of the partial file */
    char announced[DIGEST_LENGTH + 1];

    /* The request in hand. */
    int responses;
    goffset range_start; /* Of the last response, or -1 */
    bool has_body, resumed, is_wrong;
    int write_failure; /* An errno */
} Transfer;

/* ---- One request ---- */

static void note_digest(Transfer *transfer, const char *value)
{
    const char *digits = value + strspn(value, " w/\"");
    if (strspn(digits, G_CSET_DIGITS "abcdef") == DIGEST_LENGTH)
        g_strlcpy(transfer->announced, digits, sizeof transfer->announced);
}

/* The hub gives a file's SHA-256 with its redirect, or as the ETag where it serves the file itself. */
static size_t on_header(char *data, size_t size, size_t count, void *own)
{
    Transfer *transfer = own;
    g_autofree char *raw = g_strndup(data, size * count);
    g_autofree char *line = g_ascii_strdown(raw, -1);
    if (g_str_has_prefix(line, "http/")) {
        transfer->responses++;
        transfer->range_start = -1;
    } else if (g_str_has_prefix(line, "content-range:") && strpbrk(line, G_CSET_DIGITS)) {
        transfer->range_start = g_ascii_strtoll(strpbrk(line, G_CSET_DIGITS), NULL, 10);
    } else if (g_str_has_prefix(line, "x-linked-etag:") ||
               (g_str_has_prefix(line, "etag:") && transfer->responses == 1 && !*transfer->announced)) {
        note_digest(transfer, strchr(line, ':') + 1);
    }
    return size * count;
}

static long get_status(const Transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static void start_over(Transfer *transfer)
{
    transfer->length = 0;
    transfer->resumed = false;
    if (ftruncate(transfer->fd, 0) != 0)
        transfer->write_failure = errno;
}

static size_t on_body(char *data, size_t size, size_t count, void *own)
{
    Transfer *transfer = own;
    const long status = get_status(transfer);
    if (status != 200 && status != 206)
        return 0;

    /* A server that knows no ranges sends the whole file again. */
    if (!transfer->has_body && status == 200)
        start_over(transfer);
    transfer->is_wrong =
        (!transfer->has_body && status == 206 && transfer->range_start != transfer->length) ||
        transfer->length + (goffset)(size * count) > transfer->file->bytes * (transfer->file->sha256 ? 1 : 2);
    transfer->has_body = true;
    if (transfer->is_wrong || transfer->write_failure)
        return 0;
    if (!dv_file_write_all(transfer->fd, data, size * count)) {
        transfer->write_failure = errno;
        return 0;
    }
    transfer->length += (goffset)(size * count);
    return size * count;
}

static int on_progress(void *own, curl_off_t down_total, curl_off_t down, curl_off_t up_total, curl_off_t up)
{
    const Transfer *transfer = own;
    if (transfer->options.func)
        transfer->options.func(transfer->earlier + transfer->length, transfer->options.data);
    return g_cancellable_is_cancelled(transfer->options.cancellable);
}

static CURLcode request(Transfer *transfer)
{
    CURL *curl = transfer->curl;
    g_autofree char *range =
        transfer->length > 0 ? g_strdup_printf("%" G_GOFFSET_FORMAT "-", transfer->length) : NULL;
    transfer->responses = 0;
    transfer->has_body = transfer->is_wrong = false;
    transfer->resumed = range != NULL;
    curl_easy_setopt(curl, CURLOPT_URL, transfer->file->url);
    curl_easy_setopt(curl, CURLOPT_RANGE, range);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    return curl_easy_perform(curl);
}

/* ---- One file ---- */

static bool has_digest(const char *path, const char *digest)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *own =
        bytes && g_bytes_get_size(bytes) > 0 ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
    return own && g_ascii_strcasecmp(own, digest) == 0;
}

static bool fail(const Transfer *transfer, const char *cause, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(transfer->file->url, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *shown =
        uri ? g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO) : g_utf8_make_valid(transfer->file->url, -1);
    g_autofree char *name = g_filename_display_name(transfer->file->path);
    return dv_fail(error, _("%s Try again later, or fetch %s by hand and save it as %s."), cause, shown,
                   name);
}

static bool is_offline(CURLcode code)
{
    return code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY ||
           code == CURLE_COULDNT_CONNECT;
}

static char *describe_failure(CURLcode code, long status)
{
    if (is_offline(code))
        return g_strdup_printf(
            _("The server cannot be reached (%s), so this computer may be offline, or need https_proxy."),
            curl_easy_strerror(code));
    if (status == 429)
        return g_strdup(_("The server gets too many requests (HTTP 429)."));
    if (status >= 400)
        return g_strdup_printf(status == 404 || status == 410 ? _("The server has no such file (HTTP %ld).")
                               : status < 500                 ? _("The server refuses the file (HTTP %ld).")
                                                              : _("The server is in trouble (HTTP %ld)."),
                               status);
    return g_strdup_printf(_("The download broke off (%s)."),
                           curl_easy_strerror(code == CURLE_OK ? CURLE_PARTIAL_FILE : code));
}

static bool may_pass(CURLcode code, long status)
{
    if (status >= 400)
        return status == 408 || status == 416 || status == 429 || status >= 500;
    return code != CURLE_TOO_MANY_REDIRECTS && code != CURLE_UNSUPPORTED_PROTOCOL &&
           code != CURLE_URL_MALFORMAT && code != CURLE_PEER_FAILED_VERIFICATION;
}

static void wait_to_retry(const Transfer *transfer, int tries)
{
    curl_off_t asked = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &asked);
    const double seconds = MAX(transfer->options.patience * (1 << tries) / 2, (double)asked);
    const gint64 until = g_get_monotonic_time() + (gint64)(MIN(seconds, LONGEST_WAIT) * G_USEC_PER_SEC);
    while (g_get_monotonic_time() < until && !g_cancellable_is_cancelled(transfer->options.cancellable))
        g_usleep(G_USEC_PER_SEC / 100);
}

typedef enum {
    GOT_IT,
    GOT_ANOTHER, /* Whole, and not the file */
    GOT_PART,
} Outcome;

static Outcome judge(const Transfer *transfer, CURLcode code)
{
    const char *digest = transfer->file->sha256 ? transfer->file->sha256 : transfer->announced;
    const bool is_whole = transfer->file->sha256 ? transfer->length >= transfer->file->bytes
                                                 : code == CURLE_OK && transfer->has_body;
    curl_off_t promised = -1;
    curl_easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &promised);
    if (transfer->is_wrong || (!is_whole && code == CURLE_OK && promised >= 0 && get_status(transfer) == 200))
        return GOT_ANOTHER;
    return !is_whole ? GOT_PART : has_digest(transfer->partial, digest) ? GOT_IT : GOT_ANOTHER;
}

static bool complete(Transfer *transfer, GError **error)
{
    goffset farthest = transfer->length;
    for (int tries = 1;; tries++) {
        const bool is_there = transfer->file->sha256 && transfer->length >= transfer->file->bytes;
        transfer->resumed = true;
        const CURLcode code = is_there ? CURLE_OK : request(transfer);
        const long status = is_there ? 0 : get_status(transfer);
        if (g_cancellable_set_error_if_cancelled(transfer->options.cancellable, error))
            return false;
        if (transfer->write_failure)
            return dv_file_write_failed(transfer->partial, transfer->write_failure, error);

        const Outcome outcome = judge(transfer, code);
        if (outcome == GOT_IT)
            return true;

        /* What an earlier try left may be at fault, so only a file that came in one piece is given up on. */
        const bool came_whole = outcome == GOT_ANOTHER && !transfer->resumed;
        if (outcome == GOT_ANOTHER || status == 416)
            start_over(transfer);
        tries = transfer->length > farthest ? 1 : tries;
        farthest = MAX(farthest, transfer->length);
        if (came_whole || (outcome == GOT_ANOTHER && tries >= MOST_TRIES))
            return fail(transfer,
                        transfer->file->sha256 || *transfer->announced
                            ? _("What arrived has the wrong SHA-256 checksum, and was thrown away.")
                            : _("The server announces no SHA-256 checksum, so what arrived was thrown away."),
                        error);
        if (outcome == GOT_PART &&
            (!may_pass(code, status) || tries >= (is_offline(code) ? MOST_OFFLINE_TRIES : MOST_TRIES))) {
            g_autofree char *cause = describe_failure(code, status);
            return fail(transfer, cause, error);
        }
        if (outcome == GOT_PART)
            wait_to_retry(transfer, tries);
    }
}

/* The lock counts only while the name still leads to the file: its last holder has renamed or removed it. */
static bool open_partial(Transfer *transfer, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(transfer->partial);
    struct stat opened;
    struct stat named;
    if (g_mkdir_with_parents(folder, 0777) == 0)
        transfer->fd = open(transfer->partial, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (transfer->fd < 0)
        return dv_file_write_failed(transfer->partial, errno, error);
    if ((flock(transfer->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
        fstat(transfer->fd, &opened) != 0 || stat(transfer->partial, &named) != 0 ||
        opened.st_ino != named.st_ino)
        return dv_fail(error, _("%s: Another process is downloading this file. Wait for it to end."),
                       transfer->file->path);
    transfer->length = opened.st_size;
    return true;
}

bool dv_remote_file_is_there(const DvRemoteFile *file)
{
    GStatBuf status;
    const goffset leeway = file->sha256 ? 0 : file->bytes / 10;
    return g_stat(file->path, &status) == 0 && ABS(status.st_size - file->bytes) <= leeway;
}

static bool fetch_one(Transfer transfer, GError **error)
{
    const DvRemoteFile *file = transfer.file;
    if (dv_remote_file_is_there(file) && (!file->sha256 || has_digest(file->path, file->sha256)))
        return true;
    g_autofree char *partial = g_strconcat(file->path, ".part", NULL);
    transfer.partial = partial;
    const bool opened = open_partial(&transfer, error);
    const bool ok = opened && complete(&transfer, error) &&
                    ((fsync(transfer.fd) == 0 && g_rename(partial, file->path) == 0) ||
                     dv_file_write_failed(file->path, errno, error));
    if (opened && !ok && transfer.length == 0)
        g_unlink(partial);
    if (transfer.fd >= 0)
        close(transfer.fd);
    return ok;
}

static CURL *make_handle(void)
{
    CURL *curl = curl_easy_init();
    const char *certificates =
        g_getenv("CURL_CA_BUNDLE") ? g_getenv("CURL_CA_BUNDLE") : g_getenv("SSL_CERT_FILE");
    if (certificates && *certificates)
        curl_easy_setopt(curl, CURLOPT_CAINFO, certificates);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Diverge/" DV_VERSION);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_TIMEOUT);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    return curl;
}

bool dv_fetch(const DvRemoteFile *files, guint count, DvFetchOptions options, GError **error)
{
    CURL *curl = make_handle();
    goffset earlier = 0;
    bool ok = true;
    for (guint i = 0; ok && i < count; i++) {
        const goffset missing = dv_remote_file_is_there(&files[i]) ? 0 : files[i].bytes;
        ok = !g_cancellable_set_error_if_cancelled(options.cancellable, error) &&
             fetch_one((Transfer){curl, options, earlier, &files[i], .fd = -1}, error);
        earlier += missing;
    }
    curl_easy_cleanup(curl);
    return ok;
}
