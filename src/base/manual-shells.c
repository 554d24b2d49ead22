/* Completion for bash, zsh and fish. */
#include "base/manual-private.h"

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
        g_string_append_printf(text, "%s--%s", i ? " " : "", dv_manual_get_option(manual, i)->name);
    g_string_append(text, "'\n        case $previous in\n");
    for (guint i = 0; i < manual->options->len; i++) {
        const DvManualOption *option = dv_manual_get_option(manual, i);
        g_autofree char *choices = list_choices(option);
        if (option->value)
            g_string_append_printf(text, "        --%s) words='%s' files=%s ;;\n", option->name, choices,
                                   *choices ? "" : "yes");
    }
    g_string_append(text, "        esac\n        ;;\n");
}

void dv_manual_write_bash(GString *text, const DvManual *manual)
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
        const DvManualOption *option = dv_manual_get_option(manual, i);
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

void dv_manual_write_zsh(GString *text, const DvManual *manual)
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
        const DvManualOption *option = dv_manual_get_option(manual, i);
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

void dv_manual_write_fish(GString *text, const DvManual *manual)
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
