#include <stdio.h>

#include "cli/command.h"

/* A command that is handed a manual lists its options there, in place of parsing them. */
static DvManual *describe(const DvCommand *command)
{
    DvInvocation call = {command, .flags = dv_flags_new(),
                         .manual = dv_manual_new(command->name, _(command->arguments), _(command->summary))};
    g_autoptr(GError) error = NULL;
    command->run(&call, &error);
    if (strstr(command->arguments, "SUITE") == command->arguments)
        call.manual->words = dv_suite_list_bundled();
    dv_invocation_clear(&call);
    return call.manual;
}

static bool run(DvInvocation *call, GError **error)
{
    int format = 0;
    if (!dv_invocation_parse(call, NULL, error) ||
        !dv_parse_choice(call->command->name, call->arguments[0], dv_manual_format_names, &format, error))
        return false;

    g_autoptr(DvManual) manual = dv_manual_new("diverge-cli", _("COMMAND [OPTION…]"),
                                               _("Find inputs on which neural networks disagree"));
    dv_manual_add_options(
        manual,
        (const GOptionEntry[]){{"version", .description = N_("Print the version.")}, G_OPTION_ENTRY_NULL},
        false);
    for (const DvCommand *const *command = dv_commands; *command; command++)
        g_ptr_array_add(manual->commands, describe(*command));
    g_autofree char *text = dv_manual_write(manual, format);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "text", text);
    if (call->json)
        dv_print_json(call, json);
    else
        fputs(text, stdout);
    return true;
}

const DvCommand dv_manual_command = {
    .name = "manual",
    .arguments = "man|bash|zsh|fish",
    .summary = N_("Print the man page, or the completion for a shell."),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
