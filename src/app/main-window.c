#include "app/main-window.h"

#include "app/actions.h"
#include "app/assistant/assistant-actions.h"
#include "app/compare/compare-page.h"
#include "app/coverage/coverage-page.h"
#include "app/documents.h"
#include "app/download-dialog.h"
#include "app/explore/explore-page.h"
#include "app/findings/findings-page.h"
#include "app/improve/improve-page.h"
#include "app/intake.h"
#include "app/teach/facts.h"
#include "app/teach/scenes-page.h"
#include "app/teach/tour-bar.h"
#include "app/toasts.h"
#include "app/tune/tune-page.h"
#include "suite/words.h"

/* The window holds its DvScenesModel under this key. */
#define SCENES "dv-scenes"

/* ---- The pages. Each is made when it is first wanted, and again for each workspace that is shown. ---- */

static GtkWidget *make_scenes(const DvWorkspaceParts *parts, GtkWindow *window)
{
    return dv_scenes_page_new(g_object_get_data(G_OBJECT(window), SCENES));
}

static GtkWidget *make_explore(const DvWorkspaceParts *parts, GtkWindow *window)
{
    return dv_explore_page_new(parts->explore);
}

static GtkWidget *make_tune(const DvWorkspaceParts *parts, GtkWindow *window)
{
    return dv_tune_page_new(parts->sweep, parts->setup);
}

static GtkWidget *make_findings(const DvWorkspaceParts *parts, GtkWindow *window)
{
    return dv_findings_page_new(parts->review, parts->survival, parts->campaign, parts->setup);
}

static GtkWidget *make_coverage(const DvWorkspaceParts *parts, GtkWindow *window)
{
    return dv_coverage_page_new(parts->survey, parts->setup);
}

static GtkWidget *make_improve(const DvWorkspaceParts *parts, GtkWindow *window)
{
    return dv_improve_page_new(parts->improve);
}

static GtkWidget *make_compare(const DvWorkspaceParts *parts, GtkWindow *window)
{
    return dv_compare_page_new(dv_workspace_list_get(dv_shell_get_workspaces(window))->compare, parts->setup);
}

static const struct {
    const char *name, *title; /* Its icon is NAME-symbolic */
    GtkWidget *(*make)(const DvWorkspaceParts *parts, GtkWindow *window);
    void (*add_actions)(GtkWindow *window);
    bool needs_suite;
} pages[] = {
    {"scenes", N_("Scenes"), make_scenes, NULL, false},
    {"explore", N_("Explore"), make_explore, dv_explore_actions_add, true},
    {"tune", N_("Tune"), make_tune, dv_tune_actions_add, true},
    {"findings", N_("Findings"), make_findings, dv_findings_actions_add, false},
    {"coverage", N_("Coverage"), make_coverage, dv_coverage_actions_add, true},
    {"improve", N_("Improve"), make_improve, dv_improve_actions_add, true},
    {"compare", N_("Compare"), make_compare, dv_compare_actions_add, false},
};

struct _DvMainWindow {
    AdwApplicationWindow parent;
    AdwToastOverlay *toasts;
    GtkStack *stack; /* It shows the pages, or what stands in for them */
    AdwViewStack *views;
    AdwStatusPage *empty;
    GtkPicture *preview;
    DvTourBar *tour;
    GtkMenuButton *device;
    GtkLabel *suite_name, *device_heading, *device_reason;
    GtkWidget *content, *header, *opening, *exporting, *device_status;
    GMenu *bundled, *recent, *others, *figures;

    AdwBin *bins[G_N_ELEMENTS(pages)];
    const DvWorkspaceParts *parts; /* With the suite, what the pages were made for */
    const DvSuite *suite;
    guint replays;
};

G_DEFINE_FINAL_TYPE(DvMainWindow, dv_main_window, ADW_TYPE_APPLICATION_WINDOW)

GtkWindow *dv_main_window_new(GtkApplication *application)
{
    return g_object_new(dv_main_window_get_type(), "application", application, NULL);
}

bool dv_main_window_is_touring(DvMainWindow *self)
{
    return dv_tour_get_scene(dv_tour_bar_get_tour(self->tour)) != NULL;
}

static void show_page(DvMainWindow *self)
{
    const bool is_opening = dv_view_model_is_busy(DV_VIEW_MODEL(dv_shell_get_workspaces(GTK_WINDOW(self))));
    int page = 0;
    while (GTK_WIDGET(self->bins[page]) != adw_view_stack_get_visible_child(self->views))
        page++;
    const bool can_show = self->suite || !pages[page].needs_suite;
    if (can_show && !adw_bin_get_child(self->bins[page]))
        adw_bin_set_child(self->bins[page], pages[page].make(self->parts, GTK_WINDOW(self)));
    GdkTexture *preview = dv_workspace_list_get(dv_shell_get_workspaces(GTK_WINDOW(self)))->preview;
    gtk_picture_set_paintable(self->preview, GDK_PAINTABLE(preview));
    gtk_widget_set_visible(GTK_WIDGET(self->preview), preview != NULL);
    gtk_stack_set_visible_child_name(self->stack, can_show ? "pages" : is_opening ? "loading" : "empty");
}

static void on_turned(DvMainWindow *self)
{
    GtkWindow *window = GTK_WINDOW(self);
    const char *name = adw_view_stack_get_visible_child_name(self->views);
    if (!name)
        return;
    show_page(self);
    if (g_str_equal(name, "explore"))
        gtk_window_set_focus(window, NULL); /* The keys belong to the timeline */
    else
        DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(window), presenting, false);
    dv_shell_set_state(window, "page", g_variant_new_string(name));
    dv_figures_list(self->figures, name);
}

static void on_page(GSimpleAction *action, GVariant *name, gpointer window)
{
    AdwViewStack *views = DV_MAIN_WINDOW(window)->views;
    if (adw_view_stack_get_child_by_name(views, g_variant_get_string(name, NULL)))
        adw_view_stack_set_visible_child_name(views, g_variant_get_string(name, NULL));
    else
        dv_shell_notify(window, _("There is no page “%s”."), g_variant_get_string(name, NULL));
}

/* ---- The header ---- */

static char *shorten(const char *name)
{
    return g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 40));
}

static void list_suites(DvMainWindow *self, const DvWorkspaces *workspaces)
{
    g_menu_remove_all(self->recent);
    for (const cJSON *suite = workspaces->recent ? workspaces->recent->child : NULL; suite;
         suite = suite->next) {
        g_autofree char *label = shorten(dv_json_peek_string(suite, "name", ""));
        dv_menu_append(self->recent, label, "win.open-path", dv_json_peek_string(suite, "path", ""));
    }
    g_menu_remove_all(self->others);
    for (guint i = 1; i < workspaces->all->len; i++) {
        g_autofree char *title = dv_workspace_dup_title(workspaces->all->pdata[i]);
        g_autofree char *label = shorten(title);
        dv_menu_append_variant(self->others, label, "win.switch-to", g_variant_new_int32((int)i));
    }
}

static void show_device(DvMainWindow *self)
{
    const DvPlace place = dv_explorer_queue_get_place(self->parts->queue);
    const bool replays =
        dv_setup_model_get(self->parts->setup)->device == DV_DEVICE_AUTO && place.backend && !place.gpu;
    const char *reason = place.reason ? place.reason
                         : replays    ? _("What is replayed here was made on the CPU.")
                                      : NULL;
    gtk_menu_button_set_label(self->device, place.gpu ? _("GPU") : place.backend ? _("CPU") : _("Device"));
    if (place.gpu)
        dv_label_print(self->device_heading, _("Exploring on %s"), place.gpu);
    else
        gtk_label_set_text(self->device_heading,
                           place.backend ? _("Exploring on the CPU") : _("No Suite Is Open"));
    dv_label_show(self->device_reason, reason);
}

static void show_workspace(DvMainWindow *self, DvWorkspaceList *list)
{
    GtkWindow *window = GTK_WINDOW(self);
    const DvWorkspaces *workspaces = dv_workspace_list_get(list);
    const DvSuite *suite = dv_shell_get_setup(window)->suite;
    /* The start page stays while the first suite opens behind it. Any later one is what somebody wants to
     * see. */
    const bool leaves_start = self->suite && self->suite != suite && dv_shell_is_on(window, "scenes");
    if (self->parts != dv_shell_get_parts(window) || self->suite != suite) {
        self->parts = dv_shell_get_parts(window);
        self->suite = suite;
        gtk_window_set_focus(window,
                             NULL); /* An entry that is being typed in gives its text to its own model */
        for (gsize i = 0; i < G_N_ELEMENTS(pages); i++)
            adw_bin_set_child(self->bins[i], NULL);
    }
    if (self->replays != workspaces->replays || leaves_start)
        dv_shell_turn(window, "explore");
    self->replays = workspaces->replays;
    show_page(self);

    g_autofree char *reason = g_markup_escape_text(
        workspaces->failure ? workspaces->failure : _("A suite is a set of models that do the same task."),
        -1);
    const char *name = suite ? dv_suite_translate(suite->name) : _("Open");
    g_autofree char *title = suite ? g_strdup_printf(_("%s – Diverge"), name) : g_strdup("Diverge");
    adw_status_page_set_title(self->empty,
                              workspaces->failure ? _("The Suite Cannot Be Opened") : _("No Suite Is Open"));
    adw_status_page_set_description(self->empty, reason);
    gtk_widget_set_visible(self->opening, suite && dv_view_model_is_busy(DV_VIEW_MODEL(list)));
    dv_label_print(self->suite_name, "%s", name);
    gtk_window_set_title(window, title);
    list_suites(self, workspaces);
}

static void on_changed(DvMainWindow *self, DvViewModel *model)
{
    const bool presenting = dv_playback_model_get(dv_shell_get_playback(GTK_WINDOW(self)))->presenting;
    if (DV_IS_WORKSPACE_LIST(model))
        show_workspace(self, DV_WORKSPACE_LIST(model));
    if (DV_IS_WORKSPACE_LIST(model) || DV_IS_EXPLORER_QUEUE(model))
        show_device(self);
    if (presenting == gtk_widget_get_visible(self->header)) {
        gtk_widget_set_visible(self->header, !presenting);
        dv_widget_set_class(self->content, "presenting", presenting);
        (presenting ? gtk_window_fullscreen : gtk_window_unfullscreen)(GTK_WINDOW(self));
    }
    const DvSelection *findings = dv_review_model_get(self->parts->review)->selection;
    g_autofree char *tab =
        findings && findings->total > 0 ? g_strdup_printf(_("Findings (%d)"), findings->total) : NULL;
    adw_view_stack_page_set_title(
        adw_view_stack_get_page(self->views, adw_view_stack_get_child_by_name(self->views, "findings")),
        tab ? tab : _("Findings"));
    gtk_widget_set_visible(self->exporting, dv_view_model_is_busy(DV_VIEW_MODEL(self->parts->exports)));
}

/* ---- The object ---- */

static void list_bundled(DvMainWindow *self)
{
    g_auto(GStrv) names = dv_suite_list_bundled();
    for (int i = 0; names[i]; i++) {
        g_autofree char *path = dv_suite_locate(names[i], NULL, NULL);
        g_autoptr(cJSON) suite = path ? dv_json_load(path, DV_SUITE_FORMAT, NULL) : NULL;
        dv_menu_append(self->bundled, dv_suite_translate(dv_json_peek_string(suite, "name", names[i])),
                       "win.open-path", names[i]);
    }
}

static void open_made_suite(gpointer window, const char *path)
{
    dv_assistant_close(window);
    dv_shell_turn(window, "explore");
    dv_documents_open(window, path, NULL);
}

static void open_fetched(gpointer window, const DvDownloadManifest *manifest)
{
    dv_documents_open_with(window, manifest->suite, &manifest->seeds);
}

static void dv_main_window_class_init(DvMainWindowClass *class)
{
    DV_BIND_TEMPLATE(DvMainWindow, "main-window",
                     (toasts, stack, views, empty, preview, tour, device, suite_name, device_heading,
                      device_reason, content, header, opening, exporting, device_status, bundled, recent,
                      others, figures),
                     (), (dv_tour_bar));
}

static void dv_main_window_init(DvMainWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "page", .parameter_type = "s", .state = "'explore'", .change_state = on_page},
    };
    GtkWindow *window = GTK_WINDOW(self);
    dv_shell_attach(window);
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_popover_menu_add_child(GTK_POPOVER_MENU(gtk_menu_button_get_popover(self->device)),
                               self->device_status, "status");
    for (gsize i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_autofree char *icon = g_strconcat(pages[i].name, "-symbolic", NULL);
        self->bins[i] = ADW_BIN(adw_bin_new());
        adw_view_stack_add_titled_with_icon(self->views, GTK_WIDGET(self->bins[i]), pages[i].name,
                                            _(pages[i].title), icon);
        if (pages[i].add_actions)
            pages[i].add_actions(window);
    }
    GtkWidget *explore = adw_view_stack_get_child_by_name(self->views, "explore");
    adw_view_stack_set_visible_child(self->views, explore);
    dv_shell_add_actions(window, entries);
    dv_documents_add(window);
    dv_assistant_actions_add(window, open_made_suite, dv_intake_accept_drops);
    dv_download_actions_add(window, open_fetched);
    dv_intake_add(window);
    dv_export_actions_add(window);
    dv_figures_add(window, self->content);
    dv_keys_add(window, explore);
    dv_tour_bar_bind(self->tour, window, explore);
    g_object_set_data(
        G_OBJECT(window), SCENES,
        dv_view_model_add_part(DV_VIEW_MODEL(dv_shell_get_workspaces(window)),
                               dv_scenes_model_new(dv_vocabulary_make(G_ACTION_GROUP(window)))));
    dv_toasts_attach(window, self->toasts);
    g_signal_connect_object(self->views, "notify::visible-child-name", G_CALLBACK(on_turned), self,
                            G_CONNECT_SWAPPED);
    dv_shell_watch(window, G_CALLBACK(on_changed));
    on_turned(self);
    list_bundled(self);

    /* The pages have a use for all of a screen up to full HD. */
    const GdkRectangle screen = dv_widget_get_screen(GTK_WIDGET(self));
    gtk_window_set_default_size(window, MIN(screen.width, 1920), MIN(screen.height, 1080));
}
