#include "app/main-window.h"

#include "app/actions.h"
#include "app/assistant/assistant-actions.h"
#include "app/coverage/coverage-page.h"
#include "app/device-button.h"
#include "app/documents.h"
#include "app/download-dialog.h"
#include "app/explore/explore-page.h"
#include "app/explore/keys.h"
#include "app/explore/mask-painter.h"
#include "app/export-dialog.h"
#include "app/figures.h"
#include "app/findings/findings-page.h"
#include "app/improve/improve-actions.h"
#include "app/improve/improve-page.h"
#include "app/intake.h"
#include "app/model/exporter.h"
#include "app/model/review.h"
#include "app/teach/tour-bar.h"
#include "app/tune/tune-page.h"
#include "suite/words.h"

struct _DvMainWindow {
    AdwApplicationWindow parent;
    AdwToastOverlay *toasts;
    GtkStack *stack;
    AdwViewStack *pages;
    AdwStatusPage *empty;
    DvExplorePage *explore;
    DvDeviceButton *device;
    DvTourBar *tour;
    AdwBin *tune, *findings, *coverage, *improve;
    AdwViewStackPage *findings_tab;
    GtkLabel *suite_name;
    GtkWidget *content, *header, *opening, *exporting;
    GMenu *bundled, *recent, *figures;

    AdwToast *toast; /* The latest */
    DvSession *session;
};

G_DEFINE_FINAL_TYPE(DvMainWindow, dv_main_window, ADW_TYPE_APPLICATION_WINDOW)

DvMainWindow *dv_main_window_new(GtkApplication *application)
{
    return g_object_new(DV_TYPE_MAIN_WINDOW, "application", application, NULL);
}

DvSession *dv_main_window_get_session(DvMainWindow *self)
{
    return self->session;
}

bool dv_main_window_is_touring(DvMainWindow *self)
{
    return dv_tour_get_scene(dv_tour_bar_get_tour(self->tour)) != NULL;
}

static void on_notice(DvMainWindow *self, const char *text)
{
    /* A toast's own title is one line of markup. A message names a file and a mend, and must be read whole.
     */
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "name", "notice", "wrap", TRUE, "wrap-mode",
                     PANGO_WRAP_WORD_CHAR, "max-width-chars", 80, "xalign", 0.0F, NULL);
    if (self->toast)
        adw_toast_dismiss(self->toast);
    g_clear_object(&self->toast);
    self->toast = g_object_new(ADW_TYPE_TOAST, "custom-title", label, "timeout",
                               (guint)(4 + g_utf8_strlen(text, -1) / 12), NULL);
    adw_toast_overlay_add_toast(self->toasts, g_object_ref(self->toast));
}

static void list_recent(DvMainWindow *self, const cJSON *suites)
{
    g_menu_remove_all(self->recent);
    for (const cJSON *suite = suites ? suites->child : NULL; suite; suite = suite->next) {
        const char *name = dv_json_peek_string(suite, "name", "");
        g_autofree char *label = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 40));
        dv_menu_append(self->recent, label, "win.open-path", dv_json_peek_string(suite, "path", ""));
    }
}

static void present(DvMainWindow *self, bool presenting)
{
    if (presenting == !gtk_widget_get_visible(self->header))
        return;
    gtk_widget_set_visible(self->header, !presenting);
    dv_widget_set_class(self->content, "presenting", presenting);
    (presenting ? gtk_window_fullscreen : gtk_window_unfullscreen)(GTK_WINDOW(self));
}

static void on_changed(DvMainWindow *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    if (changes & DV_CHANGED_REVIEW) {
        const int found = state->review->selection ? state->review->selection->total : 0;
        g_autofree char *tab = g_strdup_printf(_("Findings (%d)"), found);
        adw_view_stack_page_set_title(self->findings_tab, found > 0 ? tab : _("Findings"));
    }
    present(self, state->presenting);
    gtk_widget_set_visible(self->exporting, state->exporter->pending > 0);
    if (!(changes & DV_CHANGED_SUITE))
        return;

    g_autofree char *reason = g_markup_escape_text(
        state->failure ? state->failure : _("A suite is a set of models that do the same task."), -1);
    const char *name = state->suite ? dv_suite_translate(state->suite->name) : _("Open");
    g_autofree char *title = state->suite ? g_strdup_printf(_("%s – Diverge"), name) : g_strdup("Diverge");
    adw_status_page_set_title(self->empty,
                              state->failure ? _("The Suite Cannot Be Opened") : _("No Suite Is Open"));
    adw_status_page_set_description(self->empty, reason);
    gtk_stack_set_visible_child_name(self->stack, state->suite     ? "explore"
                                                  : state->loading ? "loading"
                                                                   : "empty");
    gtk_widget_set_visible(self->opening, state->suite && state->loading);
    dv_label_print(self->suite_name, "%s", name);
    list_recent(self, state->recent);
    gtk_window_set_title(GTK_WINDOW(self), title);
}

/* A page is made when it is first wanted, which keeps it out of the start. */
static void on_turned(DvMainWindow *self)
{
    GtkWidget *page = adw_view_stack_get_visible_child(self->pages);
    const char *name = adw_view_stack_get_visible_child_name(self->pages);
    if (!name || !g_action_map_lookup_action(G_ACTION_MAP(self), "page"))
        return;
    if (page == GTK_WIDGET(self->tune) && !adw_bin_get_child(self->tune))
        adw_bin_set_child(self->tune, dv_tune_page_new(self->session));
    if (page == GTK_WIDGET(self->findings) && !adw_bin_get_child(self->findings))
        adw_bin_set_child(self->findings, dv_findings_page_new(GTK_WINDOW(self), self->session));
    if (page == GTK_WIDGET(self->coverage) && !adw_bin_get_child(self->coverage))
        adw_bin_set_child(self->coverage, dv_coverage_page_new(self->session));
    if (page == GTK_WIDGET(self->improve) && !adw_bin_get_child(self->improve))
        adw_bin_set_child(self->improve, dv_improve_page_new(self->session));
    if (page == GTK_WIDGET(self->stack))
        gtk_window_set_focus(GTK_WINDOW(self), NULL); /* The keys belong to the timeline */
    else if (dv_session_get_state(self->session)->presenting)
        dv_session_present(self->session, false);
    dv_actions_set_state(G_ACTION_MAP(self), "page", g_variant_new_string(name));
    dv_figures_list(self->figures, name);
}

static void on_page(GSimpleAction *action, GVariant *name, gpointer data)
{
    DvMainWindow *self = data;
    if (adw_view_stack_get_child_by_name(self->pages, g_variant_get_string(name, NULL)))
        adw_view_stack_set_visible_child_name(self->pages, g_variant_get_string(name, NULL));
    else
        dv_session_notify(self->session, _("There is no page “%s”."), g_variant_get_string(name, NULL));
}

/* ---- The object ---- */

/* The page has a use for all of a screen up to full HD. */
static void choose_size(DvMainWindow *self)
{
    const GdkRectangle screen = dv_widget_get_screen(GTK_WIDGET(self));
    gtk_window_set_default_size(GTK_WINDOW(self), MIN(screen.width, 1920), MIN(screen.height, 1080));
}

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

static void dv_main_window_finalize(GObject *object)
{
    DvMainWindow *self = DV_MAIN_WINDOW(object);
    g_clear_object(&self->toast);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(dv_main_window_parent_class)->finalize(object);
}

static void dv_main_window_class_init(DvMainWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_main_window_finalize;
    g_type_ensure(DV_TYPE_DEVICE_BUTTON);
    g_type_ensure(DV_TYPE_EXPLORE_PAGE);
    g_type_ensure(DV_TYPE_TOUR_BAR);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("main-window"));
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, header);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, tour);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, device);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, empty);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, explore);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, suite_name);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, tune);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, findings);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, coverage);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, improve);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, findings_tab);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, content);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, exporting);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, figures);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, opening);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, bundled);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, recent);
    gtk_widget_class_bind_template_callback(widget_class, on_turned);
}

static void dv_main_window_init(DvMainWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "page", .parameter_type = "s", .state = "'explore'", .change_state = on_page},
    };
    self->session = dv_session_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    dv_actions_add(G_ACTION_MAP(self), self->session);
    dv_actions_add_tuning(G_ACTION_MAP(self), self->session);
    dv_actions_add_findings(G_ACTION_MAP(self), self->session);
    dv_actions_add_coverage(G_ACTION_MAP(self), self->session);
    dv_actions_add_teaching(G_ACTION_MAP(self), self->session);
    dv_improve_actions_add(self);
    dv_mask_actions_add(G_ACTION_MAP(self));
    dv_documents_add(self);
    dv_assistant_actions_add(self);
    dv_download_actions_add(self);
    dv_intake_add(self);
    dv_export_actions_add(self);
    dv_figures_add(self, self->content);
    dv_device_button_bind(self->device, G_ACTION_MAP(self), self->session);
    dv_explore_page_bind(self->explore, self->session);
    dv_tour_bar_bind(self->tour, self, GTK_WIDGET(self->explore));
    g_signal_connect_object(self->session, "notice", G_CALLBACK(on_notice), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->session, "turn", G_CALLBACK(adw_view_stack_set_visible_child_name),
                            self->pages, G_CONNECT_SWAPPED);
    dv_session_watch(self->session, G_CALLBACK(on_changed), self);
    dv_keys_add(self, GTK_WIDGET(self->explore));
    on_turned(self);
    list_bundled(self);
    choose_size(self);
}
