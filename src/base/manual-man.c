/* The man page. Its own sentences are in English. */
#include "base/manual-private.h"
#include "config.h"

/* Text as roff reads it in any locale. */
static void append(GString *text, const char *words)
{
    for (const char *at = words; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (letter > 127)
            g_string_append_printf(text, "\\[u%04X]", letter);
        else if (letter == '-' || letter == '\\')
            g_string_append(text, letter == '-' ? "\\-" : "\\e");
        else
            g_string_append_printf(text, "%s%c", at == words && strchr(".'", *at) ? "\\&" : "", *at);
    }
}

static void append_line(GString *text, const char *before, const char *words, const char *after)
{
    g_string_append(text, before);
    append(text, words);
    g_string_append(text, after);
}

static void append_option(GString *text, const DvManualOption *option)
{
    append_line(text, ".TP\n\\fB\\-\\-", option->name, "\\fR");
    g_auto(GStrv) values = g_strsplit(option->value ? option->value : "", "|", -1);
    for (int i = 0; values[i]; i++)
        append_line(text, i == 0 ? " \\fI" : " | \\fI", values[i], "\\fR");
    append_line(text, "\n", option->help, "\n");
}

static void append_options(GString *text, const DvManual *manual)
{
    bool has_settings = false;
    for (guint i = 0; i < manual->options->len; i++)
        if (!dv_manual_get_option(manual, i)->is_setting)
            append_option(text, dv_manual_get_option(manual, i));
    for (guint i = 0; i < manual->options->len; i++) {
        if (!dv_manual_get_option(manual, i)->is_setting)
            continue;
        append_line(text, has_settings ? ",\n\\-\\-" : ".PP\nOf the SETTINGS below, it takes\n\\-\\-",
                    dv_manual_get_option(manual, i)->name, "");
        has_settings = true;
    }
    g_string_append(text, has_settings ? ".\n" : "");
}

static void append_settings(GString *text, const DvManual *manual)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_string_append(text, ".SH SETTINGS\n");
    for (guint c = 0; c < manual->commands->len; c++) {
        const DvManual *command = manual->commands->pdata[c];
        for (guint i = 0; i < command->options->len; i++)
            if (dv_manual_get_option(command, i)->is_setting &&
                g_hash_table_add(seen, dv_manual_get_option(command, i)->name))
                append_option(text, dv_manual_get_option(command, i));
    }
}

void dv_manual_write_man(GString *text, const DvManual *manual)
{
    g_autofree char *title = g_ascii_strup(manual->name, -1);
    append_line(text, ".TH ", title, " 1 " DV_RELEASE_DATE " \"Diverge " DV_VERSION "\"\n.nh\n.ad l\n");
    append_line(text, ".SH NAME\n", manual->name, " \\- ");
    append_line(text, "", manual->summary, "\n.SH SYNOPSIS\n");
    append_line(text, "\\fB", manual->name, "\\fR ");
    append_line(text, "", manual->arguments, "\n.SH OPTIONS\n");
    append_options(text, manual);

    if (manual->commands->len > 0) {
        g_string_append(text, ".SH COMMANDS\n");
        for (guint c = 0; c < manual->commands->len; c++) {
            const DvManual *command = manual->commands->pdata[c];
            append_line(text, ".SS \"", command->name, " ");
            append_line(text, "", command->arguments, "\"\n");
            append_line(text, "", command->summary, "\n");
            append_options(text, command);
        }
        append_settings(text, manual);
        g_string_append(text, ".SH EXIT STATUS\n0 if done, 1 if a check failed or the work could not "
                              "finish,\n2 for bad usage or bad input.\n");
    }
    g_string_append_printf(text,
                           ".SH SEE ALSO\n.BR %s (1).\nThe whole manual is in share/doc/diverge, under the "
                           "prefix that Diverge was\ninstalled to.\n",
                           manual->commands->len > 0 ? "diverge" : "diverge\\-cli");
}
