/* What the actions and dialogs of a window need of it: its workspaces, its notices and its pages. An action
 * always works on the workspace that is shown. */
#pragma once

#include <gtk/gtk.h>

#include "app/model/workspace-list.h"

/* Gives the window its workspaces. They are closed when it is. */
void dv_shell_attach(GtkWindow *window);
DvWorkspaceList *dv_shell_get_workspaces(GtkWindow *window);
DvPlaybackModel *dv_shell_get_playback(GtkWindow *window);
const DvWorkspaceParts *dv_shell_get_parts(GtkWindow *window);
const DvSetup *dv_shell_get_setup(GtkWindow *window);

/* Calls `changed` (window, model) now, and when any model of the window changes. The first call, and the one
 * when another workspace is shown, get the list. */
void dv_shell_watch(GtkWindow *window, GCallback changed);
#define dv_shell_notify(window, ...)                                                                         \
    dv_view_model_notify(DV_VIEW_MODEL(dv_shell_get_workspaces(window)), __VA_ARGS__)
void dv_shell_turn(GtkWindow *window, const char *page);
bool dv_shell_is_on(GtkWindow *window, const char *page);
/* Opens a file or a folder in the program that the desktop has for it. */
void dv_shell_launch(GtkWindow *window, const char *path);
/* Puts a command line on the clipboard, and says so. */
void dv_shell_copy_command(GtkWindow *window, const char *command);

/* An action that is one call of a model's function. The function gets the model, and then the action's int,
 * bool or string; or `argument`, if the action has none. */
typedef struct {
    const char *name;
    glong part; /* DV_PART() of the model */
    GCallback call;
    const char *type, *state; /* As in GActionEntry */
    int argument;
} DvModelAction;

#define DV_PART(name) G_STRUCT_OFFSET(DvWorkspaceParts, name)

/* Both arrays are static. The handlers of `entries` get the window. */
#define dv_shell_add_actions(window, entries)                                                                \
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window)
void dv_shell_add_model_actions(GtkWindow *window, const DvModelAction *actions, gsize count);
/* An action for each option, named PREFIX-NAME, which takes a value as a command line gives it. */
void dv_shell_add_option_actions(GtkWindow *window, const char *prefix,
                                 DvOptionsModel *(*find)(GtkWindow *window));
/* Without calling the action's handler. */
void dv_shell_set_state(GtkWindow *window, const char *action, GVariant *state);
/* The index of an action's parameter among `names`, or -1 after a notice. */
int dv_shell_choose(GtkWindow *window, GSimpleAction *action, const char *const *names, GVariant *name);

const char *dv_setting_get_action(const DvSetting *setting);
