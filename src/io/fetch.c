#include "io/fetch.h"

#include "base/file.h"
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

bool dv_remote_file_is_there(const DvRemoteFile *file)
{
    GStatBuf status;
    const goffset leeway = file->sha256 ? 0 : file->bytes / 10;
    return g_stat(file->path, &status) == 0 && ABS(status.st_size - file->bytes) <= leeway;
}

#ifndef DV_HAVE_CURL

bool dv_fetch(const DvRemoteFile *files, guint count, DvFetchOptions options, GError **error)
{
    return dv_fail(error, _("This copy of Diverge was built without libcurl, so it cannot download. Install "
                            "that and build again."));
}

GBytes *dv_fetch_from_hub(const char *url, gsize most_bytes, GCancellable *cancellable, GError **error)
{
    dv_fetch(NULL, 0, (DvFetchOptions){0}, error);
    return NULL;
}

bool dv_fetch_size_from_hub(const char *url, goffset *bytes, GCancellable *cancellable, GError **error)
{
    return dv_fetch(NULL, 0, (DvFetchOptions){0}, error);
}

#else

#include "io/fetch-failure.h"

enum {
    MOST_REDIRECTS = 10,
    CONNECT_TIMEOUT = 15, /* This and the next are seconds */
    STALL_TIMEOUT = 30,
    SHA256_DIGITS = 64,
    SHA1_DIGITS = 40,
};

typedef struct {
    CURL *curl; /* One for all files, so that they share connections */
    DvFetchOptions options;
    goffset earlier; /* The bytes of the files before this one */
    const DvRemoteFile *file;
    char *partial;
    int fd;
    goffset length; /* Of the partial file */
    char announced[SHA256_DIGITS + 1];

    /* The request in hand. */
    int responses;
    goffset from;        /* The first byte that it asks for */
    goffset range_start; /* Of the last response, or -1 */
    bool has_body, resumed, is_wrong;
    int write_failure; /* An errno */
    char details[CURL_ERROR_SIZE];
} Transfer;

/* ---- One request ---- */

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
    return curl;
}

static void note_digest(Transfer *transfer, const char *line, size_t length)
{
    const char *value = strchr(line, ':') + 1;
    const char *digits = value + strspn(value, " w/\"");
    if (strspn(digits, G_CSET_DIGITS "abcdef") == length)
        g_strlcpy(transfer->announced, digits, length + 1);
}

/* The hub gives a file's checksum with its redirect, or as the ETag where it serves the file itself. That is
 * a SHA-256, or for a small file git's SHA-1. The long ETag of a server that it redirects to is neither. */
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
    } else if (g_str_has_prefix(line, "x-linked-etag:")) {
        note_digest(transfer, line, SHA256_DIGITS);
        note_digest(transfer, line, SHA1_DIGITS);
    } else if (g_str_has_prefix(line, "etag:") && !*transfer->announced) {
        if (transfer->responses == 1)
            note_digest(transfer, line, SHA256_DIGITS);
        note_digest(transfer, line, SHA1_DIGITS);
    }
    return size * count;
}

static long get_status(const Transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static void cut_back(Transfer *transfer, goffset length)
{
    transfer->length = length;
    transfer->resumed = length > 0;
    if (ftruncate(transfer->fd, length) != 0)
        transfer->write_failure = errno;
}

static size_t on_body(char *data, size_t size, size_t count, void *own)
{
    Transfer *transfer = own;
    const long status = get_status(transfer);
    if (status != 200 && status != 206)
        return 0;

    /* A server that knows no ranges sends the whole file again. */
    if (!transfer->has_body)
        cut_back(transfer, status == 200 ? 0 : transfer->from);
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

/* curl keeps the token from any other server that the hub redirects to. */
static void set_address(CURL *curl, const char *url, bool on_hub)
{
    const char *given = on_hub ? g_getenv("HF_TOKEN") : NULL;
    g_autofree char *token = g_strstrip(g_strdup(given ? given : ""));
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, *token ? CURLAUTH_BEARER : CURLAUTH_BASIC);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, *token ? token : NULL);
}

/* The hub's own client takes the checksum from a HEAD request, so some mirrors give it only there. */
static void ask_for_digest(Transfer *transfer)
{
    CURL *curl = make_handle();
    transfer->responses = 0;
    set_address(curl, transfer->file->url, transfer->file->on_hub);
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_perform(curl);
    curl_easy_cleanup(curl);
}

/* Only the server can tell whether a partial file of unknown size is whole. It would refuse an empty range,
 * so the last byte is asked for again. */
static CURLcode request(Transfer *transfer)
{
    CURL *curl = transfer->curl;
    transfer->from = MAX(transfer->length - !transfer->file->sha256, 0);
    g_autofree char *range =
        transfer->from > 0 ? g_strdup_printf("%" G_GOFFSET_FORMAT "-", transfer->from) : NULL;
    transfer->responses = 0;
    transfer->has_body = transfer->is_wrong = false;
    transfer->resumed = range != NULL;
    set_address(curl, transfer->file->url, transfer->file->on_hub);
    curl_easy_setopt(curl, CURLOPT_RANGE, range);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->details);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    const CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    if (code == CURLE_OK && transfer->has_body && !transfer->file->sha256 && !*transfer->announced)
        ask_for_digest(transfer);
    return code;
}

/* ---- One file ---- */

static bool has_digest(const char *path, const char *digest)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const gsize size = file ? g_mapped_file_get_length(file) : 0;
    const bool is_git = strlen(digest) == SHA1_DIGITS;
    if (size == 0)
        return false;
    g_autoptr(GChecksum) sum = g_checksum_new(is_git ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    g_autofree char *header = g_strdup_printf("blob %zu", size);
    if (is_git)
        g_checksum_update(sum, (const guchar *)header, (gssize)strlen(header) + 1);
    g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(file), (gssize)size);
    return g_ascii_strcasecmp(g_checksum_get_string(sum), digest) == 0;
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

/* Waits before another try, or gives up. */
static bool wait_to_retry(const Transfer *transfer, CURLcode code, int tries, GError **error)
{
    const DvFetchFailure failure =
        dv_fetch_failure_explain(transfer->curl, code, transfer->details, transfer->file->on_hub);
    g_autofree char *cause = failure.cause;
    if (tries >= failure.most_tries)
        return fail(transfer, cause, error);
    if (failure.seconds > 0)
        dv_warn(_("%s Waiting for %ld s, as it asks."), cause, failure.seconds);
    const double seconds = MAX(transfer->options.patience * (1 << tries) / 2, (double)failure.seconds);
    const gint64 until = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    while (g_get_monotonic_time() < until && !g_cancellable_is_cancelled(transfer->options.cancellable))
        g_usleep(G_USEC_PER_SEC / 100);
    return true;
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
            cut_back(transfer, 0);
        tries = transfer->length > farthest ? 1 : tries;
        farthest = MAX(farthest, transfer->length);
        if (came_whole || (outcome == GOT_ANOTHER && tries >= DV_FETCH_MOST_TRIES))
            return fail(transfer,
                        strlen(transfer->announced) == SHA1_DIGITS && !transfer->file->sha256
                            ? _("What arrived has the wrong SHA-1 checksum, and was thrown away.")
                        : transfer->file->sha256 || *transfer->announced
                            ? _("What arrived has the wrong SHA-256 checksum, and was thrown away.")
                            : _("The server announces no SHA-256 checksum, so what arrived was thrown away."),
                        error);
        if (outcome == GOT_PART && !wait_to_retry(transfer, code, tries, error))
            return false;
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

bool dv_fetch(const DvRemoteFile *files, guint count, DvFetchOptions options, GError **error)
{
    CURL *curl = make_handle();
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    goffset earlier = 0;
    bool ok = true;
    for (guint i = 0; ok && i < count; i++) {
        const goffset missing = dv_remote_file_is_there(&files[i]) ? 0 : files[i].bytes;
        g_autoptr(GError) trouble = NULL;
        ok = (!g_cancellable_set_error_if_cancelled(options.cancellable, &trouble) &&
              fetch_one((Transfer){curl, options, earlier, &files[i], .fd = -1}, &trouble)) ||
             (files[i].is_optional && !g_cancellable_is_cancelled(options.cancellable));
        if (!ok)
            g_propagate_error(error, g_steal_pointer(&trouble));
        else if (trouble)
            dv_warn("%s", trouble->message);
        earlier += missing;
    }
    curl_easy_cleanup(curl);
    return ok;
}

/* ---- Questions to the hub ---- */

typedef struct {
    GString *body; /* NULL to ask for the size alone */
    gsize most_bytes;
    GCancellable *cancellable;
    curl_off_t size;
} Question;

static size_t on_answer(char *data, size_t size, size_t count, void *own)
{
    const Question *question = own;
    g_string_append_len(question->body, data, (gssize)(size * count));
    return question->body->len > question->most_bytes ? 0 : size * count;
}

static int on_waiting(void *own, curl_off_t down_total, curl_off_t down, curl_off_t up_total, curl_off_t up)
{
    return g_cancellable_is_cancelled(((const Question *)own)->cancellable);
}

static bool ask_hub(const char *url, Question *question, GError **error)
{
    CURL *curl = make_handle();
    char details[CURL_ERROR_SIZE] = "";
    long status = 0;
    set_address(curl, url, true);
    curl_easy_setopt(curl, CURLOPT_NOBODY, question->body ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, details);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_answer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, question);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_waiting);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, question);
    const CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &question->size);
    g_autofree char *cause =
        code == CURLE_OK && status == 200 ? NULL : dv_fetch_failure_explain(curl, code, details, true).cause;
    curl_easy_cleanup(curl);
    return !g_cancellable_set_error_if_cancelled(question->cancellable, error) &&
           (!cause || dv_fail(error, "%s", cause));
}

GBytes *dv_fetch_from_hub(const char *url, gsize most_bytes, GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    return ask_hub(url, &(Question){body, most_bytes, .cancellable = cancellable}, error)
               ? g_string_free_to_bytes(g_steal_pointer(&body))
               : NULL;
}

bool dv_fetch_size_from_hub(const char *url, goffset *bytes, GCancellable *cancellable, GError **error)
{
    Question question = {.cancellable = cancellable};
    if (!ask_hub(url, &question, error))
        return false;
    *bytes = question.size;
    return *bytes > 0 || dv_fail(error, _("The server does not tell the size of a file."));
}

#endif
