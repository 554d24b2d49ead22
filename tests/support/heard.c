#include "support/heard.h"

#include "support/support.h"

static void hear(const char *domain, GLogLevelFlags level, const char *message, gpointer heard)
{
    g_string_append_printf(heard, "%s\n", message);
}

static void stop_listening(gpointer handler)
{
    g_log_remove_handler(G_LOG_DOMAIN, GPOINTER_TO_UINT(handler));
}

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

GString *dv_test_listen(void)
{
    GString *heard = g_string_new(NULL);
    g_test_queue_destroy(free_text, heard);
    g_test_queue_destroy(stop_listening,
                         GUINT_TO_POINTER(g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, hear, heard)));
    return heard;
}

void dv_test_assert_heard(GString *heard, const char *part)
{
    if (part)
        dv_test_assert_contains(heard->str, part);
    g_assert_cmpstr(part ? strchr(heard->str, '\n') + 1 : heard->str, ==, "");
    g_string_truncate(heard, 0);
}
