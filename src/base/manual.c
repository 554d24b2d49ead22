#include "base/manual.h"

#include "base/error.h"
#include "config.h"

const char *const dv_manual_format_names[] = {"man", "bash", "zsh", "fish", NULL};

DvManual *dv_manual_new(const char *name, const char *arguments, const char *summary)
{
    DvManual *manual = g_new(DvManual, 1);
    *manual = (DvManual){name, arguments, summary, g_array_new(false, false, sizeof(DvManualOption)),
                         .commands = g_ptr_array_new_with_free_func((GDestroyNotify)dv_manual_free)};
    dv_manual_add_options(
        manual, (const GOptionEntry[]){{"help", .description = N_("List the options.")}, G_OPTION_ENTRY_NULL},
        false);
    return manual;
}

void dv_manual_free(DvManual *manual)
{
    g_array_unref(manual->options);
    g_ptr_array_unref(manual->commands);
    g_strfreev(manual->words);
    g_free(manual);
}

void dv_manual_add_options(DvManual *manual, const GOptionEntry *entries, bool are_settings)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (!*entry->long_name || (entry->flags & G_OPTION_FLAG_HIDDEN))
            continue;
        const DvManualOption option = {
            g_intern_string(entry->long_name), g_intern_string(_(entry->description)),
            entry->arg_description ? g_intern_string(_(entry->arg_description)) : NULL,
            entry->arg == G_OPTION_ARG_FILENAME || entry->arg == G_OPTION_ARG_FILENAME_ARRAY, are_settings};
        g_array_append_val(manual->options, option);
    }
}

static const DvManualOption *get_option(const DvManual *manual, guint index)
{
    return &g_array_index(manual->options, DvManualOption, index);
}

/* ---- The man page. Its own sentences are in English. ---- */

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
        if (!get_option(manual, i)->is_setting)
            append_option(text, get_option(manual, i));
    for (guint i = 0; i < manual->options->len; i++) {
        if (!get_option(manual, i)->is_setting)
            continue;
        append_line(text, has_settings ? ",\n\\-\\-" : ".PP\nOf the SETTINGS below, it takes\n\\-\\-",
                    get_option(manual, i)->name, "");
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
            if (get_option(command, i)->is_setting &&
                g_hash_table_add(seen, (char *)get_option(command, i)->name))
                append_option(text, get_option(command, i));
    }
}

static void write_man(GString *text, const DvManual *manual)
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

/* ---- Completion ---- */

/* The words among "auto|cpu" or "N|random", with spaces between them. A placeholder has no small letter. */
static char *list_choices(const DvManualOption *option)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit(option->value ? option->value : "", "|", -1);
    for (int i = 0; words[i] && words[1]; i++)
        if (strspn(words[i], "abcdefghijklmnopqrstuvwxyz0123456789-.") == strlen(words[i]))
            g_string_append_printf(text, "%s%s", text->len ? " " : "", words[i]);
    return g_string_free(text, FALSE);
}

static char *list_words(const DvManual *manual)
{
    return manual->words ? g_strjoinv(" ", manual->words) : g_strdup("");
}

static char *name_function(const DvManual *manual)
{
    return g_strdelimit(g_strconcat("_", manual->name, NULL), "-", '_');
}

/* ---- bash ---- */

static void append_bash_case(GString *text, const DvManual *manual, const char *pattern)
{
    g_autofree char *words = list_words(manual);
    g_string_append_printf(text, "    %s)\n        words='%s' flags='", pattern, words);
    for (guint i = 0; i < manual->options->len; i++)
        g_string_append_printf(text, "%s--%s", i ? " " : "", get_option(manual, i)->name);
    g_string_append(text, "'\n        case $previous in\n");
    for (guint i = 0; i < manual->options->len; i++) {
        const DvManualOption *option = get_option(manual, i);
        g_autofree char *choices = list_choices(option);
        if (option->value)
            g_string_append_printf(text, "        --%s) words='%s' files=%s ;;\n", option->name, choices,
                                   *choices ? "" : "yes");
    }
    g_string_append(text, "        esac\n        ;;\n");
}

static void write_bash(GString *text, const DvManual *manual)
{
    g_autofree char *function = name_function(manual);
    g_string_append_printf(text,
                           "%s() {\n    local word=$2 previous=$3 words flags files=yes\n"
                           "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                           "    case $COMP_CWORD:${COMP_WORDS[1]} in\n",
                           function);
    if (manual->commands->len > 0) {
        g_string_append(text, "    1:*)\n        files='' flags='--help --version' words='");
        for (guint c = 0; c < manual->commands->len; c++)
            g_string_append_printf(text, "%s%s", c ? " " : "",
                                   ((const DvManual *)manual->commands->pdata[c])->name);
        g_string_append(text, "'\n        ;;\n");
    }
    for (guint c = 0; c < manual->commands->len; c++) {
        g_autofree char *pattern =
            g_strconcat("*:", ((const DvManual *)manual->commands->pdata[c])->name, NULL);
        append_bash_case(text, manual->commands->pdata[c], pattern);
    }
    append_bash_case(text, manual, "*");
    g_string_append_printf(text,
                           "    esac\n    [[ $word == -* ]] && words=$flags files=''\n"
                           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" ${files:+-f} -- \"$word\")\n"
                           "}\ncomplete -o filenames -F %s %s\n",
                           function, manual->name);
}

/* ---- zsh ---- */

/* For the inside of single quotes, where _arguments gives these signs a meaning. */
static void append_zsh_text(GString *text, const char *words)
{
    for (const char *at = words; *at; at++) {
        if (*at == '\'')
            g_string_append(text, "'\\''");
        else
            g_string_append_printf(text, "%s%c", strchr("[]:\\", *at) ? "\\" : "", *at);
    }
}

static void append_zsh_arguments(GString *text, const DvManual *manual)
{
    g_autofree char *words = list_words(manual);
    g_string_append(text, "  _arguments");
    for (guint i = 0; i < manual->options->len; i++) {
        const DvManualOption *option = get_option(manual, i);
        g_autofree char *choices = list_choices(option);
        g_string_append_printf(text, " \\\n    '*--%s%s[", option->name, option->value ? "=" : "");
        append_zsh_text(text, option->help);
        g_string_append(text, option->value ? "]:" : "]");
        append_zsh_text(text, option->value ? option->value : "");
        if (option->value)
            g_string_append_printf(text, *choices ? ":(%s)" : ":%s",
                                   *choices          ? choices
                                   : option->is_path ? "_files"
                                                     : " ");
        g_string_append_c(text, '\'');
    }
    g_string_append_printf(text, " \\\n    '*:argument:{compadd -- %s; _files}'\n", words);
}

static void write_zsh(GString *text, const DvManual *manual)
{
    g_string_append_printf(text, "#compdef %s\n", manual->name);
    if (manual->commands->len == 0) {
        append_zsh_arguments(text, manual);
        return;
    }
    g_string_append(text, "local -a subcommands=(\n");
    for (guint c = 0; c < manual->commands->len; c++) {
        const DvManual *command = manual->commands->pdata[c];
        g_string_append_printf(text, "  '%s:", command->name);
        append_zsh_text(text, command->summary);
        g_string_append(text, "'\n");
    }
    g_string_append(text, ")\nif ((CURRENT == 2)); then\n  _describe command subcommands\n  return\nfi\n"
                          "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (guint c = 0; c < manual->commands->len; c++) {
        g_string_append_printf(text, "%s)\n", ((const DvManual *)manual->commands->pdata[c])->name);
        append_zsh_arguments(text, manual->commands->pdata[c]);
        g_string_append(text, "  ;;\n");
    }
    g_string_append(text, "esac\n");
}

/* ---- fish ---- */

static void append_fish_description(GString *text, const char *words)
{
    g_autoptr(GString) quoted = g_string_new(words);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    g_string_append_printf(text, " -d '%s'\n", quoted->str);
}

/* `start` begins each line. */
static void append_fish_options(GString *text, const DvManual *manual, const char *start)
{
    g_autofree char *words = list_words(manual);
    if (*words)
        g_string_append_printf(text, "%s -a '%s'\n", start, words);
    for (guint i = 0; i < manual->options->len; i++) {
        const DvManualOption *option = get_option(manual, i);
        g_autofree char *choices = list_choices(option);
        g_string_append_printf(text, "%s -l %s%s", start, option->name,
                               !option->value ? ""
                               : *choices     ? " -x"
                                              : " -r");
        if (*choices)
            g_string_append_printf(text, " -a '%s'", choices);
        append_fish_description(text, option->help);
    }
}

static void write_fish(GString *text, const DvManual *manual)
{
    g_autofree char *own = g_strconcat("complete -c ", manual->name,
                                       manual->commands->len > 0 ? " -n __fish_use_subcommand" : "", NULL);
    append_fish_options(text, manual, own);
    for (guint c = 0; c < manual->commands->len; c++) {
        const DvManual *command = manual->commands->pdata[c];
        g_autofree char *start = g_strdup_printf("complete -c %s -n '__fish_seen_subcommand_from %s'",
                                                 manual->name, command->name);
        g_string_append_printf(text, "%s -f -a %s", own, command->name);
        append_fish_description(text, command->summary);
        append_fish_options(text, command, start);
    }
}

char *dv_manual_write(const DvManual *manual, DvManualFormat format)
{
    static void (*const writers[])(GString *, const DvManual *) = {write_man, write_bash, write_zsh,
                                                                   write_fish};
    GString *text = g_string_new(NULL);
    writers[format](text, manual);
    return g_string_free(text, FALSE);
}
