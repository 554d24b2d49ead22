#include "app/assistant/assistant-actions.h"

#include "app/assistant/assistant.h"
#include "app/chooser.h"
#include "app/download-dialog.h"
#include "base/text.h"

/* The main window holds the open assistant under this key, and its model and `accept_drops` under the next.
 */
#define KEY "dv-assistant"
#define MODEL "dv-assistant-model"
#define ACCEPT_DROPS "dv-assistant-drops"

DvAssistantModel *dv_assistant_get_model(GtkWindow *window)
{
    return g_object_get_data(G_OBJECT(window), MODEL);
}

bool dv_assistant_is_open(GtkWindow *window)
{
    return g_object_get_data(G_OBJECT(window), KEY) != NULL;
}

gboolean dv_assistant_close(GtkWindow *window)
{
    g_object_set_data(G_OBJECT(window), KEY, NULL);
    dv_assistant_model_reset(dv_assistant_get_model(window));
    return TRUE;
}

/* It holds the main window through that one's actions. */
static void dismiss(gpointer assistant)
{
    gtk_widget_insert_action_group(assistant, "win", NULL);
    gtk_window_destroy(assistant);
}

static GtkWindow *show(GtkWindow *window)
{
    GtkWindow *assistant = g_object_get_data(G_OBJECT(window), KEY);
    if (!assistant) {
        assistant = dv_assistant_new(window, dv_assistant_get_model(window));
        g_object_set_data_full(G_OBJECT(window), KEY, assistant, dismiss);
        g_signal_connect_swapped(assistant, "close-request", G_CALLBACK(dv_assistant_close), window);
        ((DvDropsFunc)g_object_get_data(G_OBJECT(window), ACCEPT_DROPS))(GTK_WIDGET(assistant), window);
    }
    gtk_window_present(assistant);
    return assistant;
}

void dv_assistant_take(GtkWindow *window, const char *path)
{
    show(window);
    dv_assistant_model_add(dv_assistant_get_model(window), dv_draft_part_guess(path), path);
}

static void on_new(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    show(window);
}

static void on_add(GSimpleAction *action, GVariant *path, gpointer window)
{
    dv_assistant_take(window, g_variant_get_string(path, NULL));
}

static void offer(gpointer window, DvDownloadManifest *manifest)
{
    dv_download_model_offer(dv_download_get_model(window), manifest);
}

static void on_add_from_hub(GSimpleAction *action, GVariant *name, gpointer window)
{
    show(window);
    dv_assistant_model_add_from_hub(dv_assistant_get_model(window), g_variant_get_string(name, NULL), offer);
}

/* In the order of DvDraftPart. The last two are folders, of seeds and of a model. */
static const char *const pieces[] = {"model",   "recipe", "seeds",        "labels",
                                     "classes", "folder", "model-folder", NULL};

static void take_piece(GtkWindow *assistant, const char *path, const char *piece)
{
    dv_assistant_model_add(dv_assistant_get_model(gtk_window_get_transient_for(assistant)),
                           g_str_equal(piece, "folder")         ? DV_DRAFT_PART_SEEDS
                           : g_str_equal(piece, "model-folder") ? DV_DRAFT_PART_MODEL
                                                                : (DvDraftPart)dv_text_index(pieces, piece),
                           path);
}

static void on_choose(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    static const char *const titles[] = {N_("Add a Model"),
                                         N_("Choose a Recipe"),
                                         N_("Choose a File of Seeds"),
                                         N_("Choose the Labels"),
                                         N_("Choose the Classes' Names"),
                                         N_("Choose a Folder of Seeds"),
                                         N_("Choose a Model's Folder")};
    const char *piece = g_variant_get_string(parameter, NULL);
    const int index = dv_text_index(pieces, piece);
    if (index >= 0)
        dv_chooser_show(show(window),
                        (DvChooser){_(titles[index]), _("_Choose"),
                                    g_str_has_suffix(piece, "folder") ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                                      : GTK_FILE_CHOOSER_ACTION_OPEN,
                                    .detail = piece},
                        take_piece);
}

static void on_preprocessing(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    int model = 0;
    const char *text = NULL;
    g_variant_get(parameter, "(i&s)", &model, &text);
    dv_assistant_model_set_preprocessing(dv_assistant_get_model(window), model, text);
}

static void on_output(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    int model = 0;
    const char *name = NULL;
    g_variant_get(parameter, "(i&s)", &model, &name);
    dv_assistant_model_set_output(dv_assistant_get_model(window), model, name);
}

static void on_rule(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *words[3] = {NULL};
    g_variant_get(parameter, "(&s&s&s)", &words[0], &words[1], &words[2]);
    dv_assistant_model_set_rule(dv_assistant_get_model(window), words[0], words[1], words[2]);
}

static void on_rival(GSimpleAction *action, GVariant *text, gpointer window)
{
    dv_assistant_model_set_rival(dv_assistant_get_model(window), g_variant_get_string(text, NULL));
}

static void on_label_column(GSimpleAction *action, GVariant *name, gpointer window)
{
    dv_assistant_model_set_label_column(dv_assistant_get_model(window), g_variant_get_string(name, NULL));
}

static void on_label_order(GSimpleAction *action, GVariant *text, gpointer window)
{
    dv_assistant_model_set_label_order(dv_assistant_get_model(window), g_variant_get_string(text, NULL));
}

/* The chooser has asked before it names a file that exists. */
static void save_chosen(GtkWindow *assistant, const char *path, const char *twin)
{
    (twin ? dv_assistant_model_save_twin : dv_assistant_model_save)(
        dv_assistant_get_model(gtk_window_get_transient_for(assistant)), path, true);
}

static void on_save(GSimpleAction *action, GVariant *path, gpointer window)
{
    const bool is_twin = strstr(g_action_get_name(G_ACTION(action)), "twin") != NULL;
    const DvDraft *draft = dv_assistant_model_get(dv_assistant_get_model(window))->draft;
    g_autofree char *folder = draft->n_models > 0 ? g_path_get_dirname(draft->models[0].path) : NULL;
    if (path)
        (is_twin ? dv_assistant_model_save_twin : dv_assistant_model_save)(
            dv_assistant_get_model(window), g_variant_get_string(path, NULL), false);
    else
        dv_chooser_show(show(window),
                        (DvChooser){is_twin ? _("Save the Twin as ONNX") : _("Save the Suite"), _("_Save"),
                                    GTK_FILE_CHOOSER_ACTION_SAVE, is_twin ? "twin.onnx" : "suite.json",
                                    .detail = is_twin ? "twin" : NULL, .folder = folder},
                        save_chosen);
}

void dv_assistant_actions_add(GtkWindow *window, DvSavedFunc open, DvDropsFunc accept_drops)
{
    static const GActionEntry entries[] = {
        {.name = "new-suite", .activate = on_new},
        {.name = "add-to-suite", .activate = on_add, .parameter_type = "s"},
        {.name = "add-from-hub", .activate = on_add_from_hub, .parameter_type = "s"},
        {.name = "choose-for-suite", .activate = on_choose, .parameter_type = "s"},
        {.name = "preprocessing", .activate = on_preprocessing, .parameter_type = "(is)"},
        {.name = "output-name", .activate = on_output, .parameter_type = "(is)"},
        {.name = "feature-rule", .activate = on_rule, .parameter_type = "(sss)"},
        {.name = "compare-with", .activate = on_rival, .parameter_type = "s"},
        {.name = "label-column", .activate = on_label_column, .parameter_type = "s"},
        {.name = "label-order", .activate = on_label_order, .parameter_type = "s"},
        {.name = "save-suite", .activate = on_save},
        {.name = "save-suite-to", .activate = on_save, .parameter_type = "s"},
        {.name = "save-twin", .activate = on_save},
        {.name = "save-twin-to", .activate = on_save, .parameter_type = "s"},
    };
    dv_shell_add_actions(window, entries);
    g_signal_connect(window, "unrealize", G_CALLBACK(dv_assistant_close), NULL);
    DvViewModel *owner = DV_VIEW_MODEL(dv_shell_get_workspaces(window));
    g_object_set_data(G_OBJECT(window), MODEL,
                      dv_view_model_add_part(owner, dv_assistant_model_new(open, window)));
    g_object_set_data(G_OBJECT(window), ACCEPT_DROPS, accept_drops);
}
