#include "support/server.h"

#include "support/support.h"

#define CUT 9000

typedef struct {
    DvTestServer server;
    GSocket *listening, *silent;
    GCancellable *stop;
    GThread *thread;
} Server;

static void send_all(GOutputStream *out, const char *data, gsize size)
{
    g_output_stream_write_all(out, data, size, NULL, NULL, NULL); /* The client may have gone */
}

static void send_file(DvTestServer *server, GOutputStream *out, const char *way, gsize from)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(server->file, &size);
    g_autoptr(GString) body = g_string_new_len(data + MIN(from, size), (gssize)(size - MIN(from, size)));
    if (g_str_has_suffix(way, "wrong"))
        body->str[body->len - 1] ^= 1;
    if (g_str_equal(way, "long"))
        g_string_append(body, "and more");
    g_autofree char *range =
        g_strdup_printf("206 Partial\r\nContent-Range: bytes %zu-%zu/%zu", from, size - 1, size);
    g_autofree char *head = g_strdup_printf(
        "HTTP/1.1 %s\r\nETag: \"%s\"\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n",
        from > 0 ? range : "200 OK", g_str_has_prefix(way, "git") ? server->git_sha1 : "1", body->len);
    const bool cuts = g_str_equal(way, "cut") ||
                      (g_str_equal(way, "no-ranges") && g_atomic_int_get(&server->requests) == 1);
    g_atomic_int_add(&server->sent, (int)(cuts ? MIN(body->len, CUT) : body->len));
    send_all(out, head, strlen(head));
    send_all(out, body->str, cuts ? MIN(body->len, CUT) : body->len);
}

static void respond(DvTestServer *server, GOutputStream *out, const char *way, gsize from)
{
    const int number = g_atomic_int_add(&server->requests, 1) + 1;
    server->first_request = number == 1 ? g_get_monotonic_time() : server->first_request;
    const bool is_away = g_str_equal(way, "away");
    const bool redirects = g_str_equal(way, "redirect") || g_str_equal(way, "loop") || is_away;
    const bool is_limited =
        g_str_equal(way, "limited") && g_get_monotonic_time() - server->first_request < G_USEC_PER_SEC;
    const bool is_spent = g_str_equal(way, "spent");
    const char *status = redirects                                                             ? "302"
                         : (g_str_equal(way, "busy") && number <= 2) || is_limited || is_spent ? "429"
                         : g_ascii_isdigit(*way)                                               ? way
                         : from >= g_bytes_get_size(server->file)                              ? "416"
                                                                                               : NULL;
    g_atomic_int_add(&server->ranges, from > 0);
    if (!status) {
        send_file(server, out, way,
                  g_str_equal(way, "no-ranges")   ? 0
                  : g_str_equal(way, "bad-range") ? from / 2
                                                  : from);
        return;
    }
    g_autofree char *text =
        g_strdup_printf("HTTP/1.1 %s No\r\nLocation: %s/%s/file\r\nX-Linked-ETag: \"%s\"\r\nRateLimit: "
                        "\"resolvers\";r=0;t=%d\r\n"
                        "Content-Length: 5\r\nConnection: close\r\n\r\nSorry",
                        status, is_away ? server->elsewhere : "", g_str_equal(way, "loop") ? "loop" : "good",
                        server->sha256, is_spent ? 3600 : is_limited);
    send_all(out, text, strlen(text));
}

/* `request` is such as "GET /folder/a/b HTTP/1.1". */
static void send_from_folder(DvTestServer *server, GOutputStream *out, const char *request)
{
    g_auto(GStrv) words = g_strsplit(request, " ", -1);
    g_autofree char *path = g_build_filename(server->folder, words[1] + strlen("/folder"), NULL);
    g_autofree char *data = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &data, &size, NULL)) {
        respond(server, out, "404", 0);
        return;
    }
    const bool is_head = g_str_equal(words[0], "HEAD");
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)data, size);
    g_autofree char *head =
        g_strdup_printf("HTTP/1.1 200 OK\r\nETag: \"%s\"\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n",
                        is_head ? sum : "", size);
    send_all(out, head, strlen(head));
    send_all(out, data, is_head ? 0 : size);
}

static void serve(DvTestServer *server, GSocket *socket)
{
    g_autoptr(GSocketConnection) connection = g_socket_connection_factory_create_connection(socket);
    g_autoptr(GDataInputStream) in =
        g_data_input_stream_new(g_io_stream_get_input_stream(G_IO_STREAM(connection)));
    g_autofree char *first = g_data_input_stream_read_line(in, NULL, NULL, NULL);
    gsize from = 0;
    for (bool more = first != NULL; more;) {
        g_autofree char *line = g_data_input_stream_read_line(in, NULL, NULL, NULL);
        more = line && strlen(line) > 1;
        g_atomic_int_add(&server->tokens, more && g_str_equal(line, "Authorization: Bearer hf_test\r"));
        if (more && g_str_has_prefix(line, "Range: bytes="))
            from = g_ascii_strtoull(line + strlen("Range: bytes="), NULL, 10);
    }

    /* A proxy is sent the whole address. */
    g_auto(GStrv) parts = g_strsplit(first ? first : "", "/", -1);
    GOutputStream *out = g_io_stream_get_output_stream(G_IO_STREAM(connection));
    if (first && g_str_has_prefix(first, "CONNECT"))
        respond(server, out, "407", 0);
    else if (first && strstr(first, " /folder/"))
        send_from_folder(server, out, first);
    else if (g_strv_length(parts) > 3)
        respond(server, out, parts[g_str_equal(parts[0], "GET http:") ? 3 : 1], from);
}

static gpointer listen_on(gpointer data)
{
    Server *server = data;
    for (GSocket *socket = NULL; (socket = g_socket_accept(server->listening, server->stop, NULL));
         g_object_unref(socket))
        serve(&server->server, socket);
    return NULL;
}

static const char *bind_port(GSocket **socket)
{
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    *socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    g_assert_true(g_socket_bind(*socket, any, FALSE, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(*socket, NULL);
    return dv_test_format("http://127.0.0.1:%d",
                          g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));
}

static void stop(gpointer data)
{
    Server *server = data;
    g_cancellable_cancel(server->stop);
    g_thread_join(server->thread);
    g_object_unref(server->stop);
    g_object_unref(server->listening);
    g_object_unref(server->silent);
    g_bytes_unref(server->server.file);
    g_free(server);
}

DvTestServer *dv_test_server_start(GBytes *file)
{
    for (const char *const *name =
             (const char *const[]){"http_proxy", "https_proxy", "HTTPS_PROXY", "HF_TOKEN", "all_proxy",
                                   "ALL_PROXY", "no_proxy", "NO_PROXY", NULL};
         *name; name++)
        g_unsetenv(*name);
    Server *server = g_new0(Server, 1);
    server->server.file = file
                              ? g_bytes_ref(file)
                              : g_bytes_new(dv_test_random_floats(DV_TEST_FILE_SIZE / sizeof(float), 0, 1, 0),
                                            DV_TEST_FILE_SIZE);
    g_autofree char *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, server->server.file);
    server->server.sha256 = dv_test_format("%s", sha256);
    server->server.address = bind_port(&server->listening);
    server->server.dead = bind_port(&server->silent);
    g_assert_true(g_socket_listen(server->listening, NULL));
    server->stop = g_cancellable_new();
    server->thread = g_thread_new("server", listen_on, server);
    g_test_queue_destroy(stop, server);
    return &server->server;
}
