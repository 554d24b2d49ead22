#include "app/findings/findings-page.h"

#include "app/findings/campaign-bar.h"
#include "app/findings/filter-view.h"
#include "app/findings/finding-view.h"
#include "app/findings/gallery.h"
#include "app/findings/split-seeds-view.h"
#include "base/text.h"

#define MOST_RECENT_RUNS 10

struct _DvFindingsPage {
    GtkBox parent;
    DvFilterView *filters;
    DvSplitSeedsView *splits;
    DvGallery *gallery;
    DvFindingView *finding;
    DvCampaignBar *campaign;
    GtkMenuButton *source;
    GtkLabel *source_name, *count, *damage;
    GtkDropDown *sort;
    GtkStack *stack;
    GtkWidget *right;
    AdwStatusPage *nothing;
    GtkEventController *keys; /* The window has it while the page is on screen */

    DvReviewModel *model;
    const DvReview *review;
};

static int compare_newest_first(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)b, *(const char *const *)a);
}

static void list_sources(GtkMenuButton *button, gpointer data)
{
    g_autofree char *home = dv_campaigns_dup_home();
    g_autoptr(GDir) folder = g_dir_open(home, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = folder ? g_dir_read_name(folder) : NULL; name; name = g_dir_read_name(folder))
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_newest_first);

    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GMenu) recent = g_menu_new();
    for (guint i = 0; i < MIN(names->len, MOST_RECENT_RUNS); i++) {
        g_autofree char *path = g_build_filename(home, names->pdata[i], NULL);
        g_autofree char *name = g_filename_display_name(names->pdata[i]);
        g_autofree char *target = dv_text_from_bytes(path);
        dv_menu_append(recent, name, "win.open-path", target);
    }
    g_menu_append(menu, _("Found in _Explore"), "win.review-explored");
    g_menu_append(menu, _("Open a _Run's Folder…"), "win.open-run");
    if (names->len > 0)
        g_menu_append_section(menu, _("Recent Campaigns"), G_MENU_MODEL(recent));
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static void show_count(DvFindingsPage *self)
{
    const DvSelection *selection = self->review->selection;
    const int total = selection ? selection->total : 0;
    const int shown = (int)dv_review_count(self->review);
    const int picked = (int)dv_review_count_picked(self->review);
    g_autoptr(GString) text = g_string_new(NULL);
    if (selection && selection->passed < total)
        g_string_printf(text, ngettext("%d of %d finding", "%d of %d findings", total), selection->passed,
                        total);
    else if (selection)
        g_string_printf(text, ngettext("%d finding", "%d findings", total), total);
    if (selection && shown < selection->passed)
        g_string_append_printf(text, ngettext(" in %d group", " in %d groups", shown), shown);
    if (picked > 1)
        g_string_append_printf(text, ngettext(", %d selected", ", %d selected", picked), picked);
    dv_label_print(self->count, "%s", text->str);
}

static void show_nothing(DvFindingsPage *self, bool opening)
{
    const DvReview *review = self->review;
    const bool filtered = review->selection && review->selection->total > 0;
    adw_status_page_set_title(self->nothing, opening    ? _("Reading the Findings")
                                             : filtered ? _("None Passes the Filters")
                                                        : _("No Findings Yet"));
    adw_status_page_set_description(
        self->nothing,
        opening || filtered
            ? NULL
            : _("Play in Explore until the models disagree, or start a campaign below to try many seeds."));
}

static void on_changed(DvFindingsPage *self)
{
    const DvReview *review = self->review;
    const bool opening = dv_view_model_is_busy(DV_VIEW_MODEL(self->model));
    show_count(self);
    g_autofree char *name =
        review->folder ? g_filename_display_basename(review->folder) : g_strdup(_("Found in Explore"));
    g_autofree char *place = review->folder ? g_filename_display_name(review->folder) : NULL;
    g_autofree char *trouble =
        g_strstrip(g_strjoin("\n", review->damage ? review->damage : "", review->marks_failure, NULL));
    dv_label_print(self->source_name, "%s", opening ? _("Opening…") : name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->source), place);
    dv_label_show(self->damage, trouble);
    gtk_drop_down_set_selected(self->sort, review->query.sort);
    show_nothing(self, opening);

    const bool any = dv_review_count(review) > 0;
    gtk_stack_set_visible_child(self->stack, any ? GTK_WIDGET(self->gallery) : GTK_WIDGET(self->nothing));
    gtk_widget_set_visible(GTK_WIDGET(self->finding), any);
    gtk_widget_set_visible(self->right, review->selection != NULL);
}

static void on_sorted(DvFindingsPage *self)
{
    DvQuery query = self->review->query;
    query.sort = (DvSort)gtk_drop_down_get_selected(self->sort);
    if (query.sort != self->review->query.sort)
        dv_review_model_set_query(self->model, &query);
}

/* A verdict moves on to the next finding, so that a hundred take a hundred keys. */
static gboolean on_key(DvFindingsPage *self, guint pressed, guint code, GdkModifierType modifiers)
{
    const DvReview *review = self->review;
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    if (review->place < 0 || dv_key_is_taken(focus, modifiers))
        return GDK_EVENT_PROPAGATE;
    const guint key = gdk_keyval_to_lower(pressed);
    const int digit = g_unichar_digit_value(gdk_keyval_to_unicode(key));
    if (digit >= 0 && !dv_finding_view_takes_digits(dv_review_get_run(review))) {
        dv_view_model_notify(
            DV_VIEW_MODEL(self->model),
            _("The digit keys serve only for ten classes at most. Press O or D, or choose from the list."));
        return GDK_EVENT_STOP;
    }
    if (digit >= 0 || key == GDK_KEY_o || key == GDK_KEY_d || key == GDK_KEY_x) {
        if (dv_review_model_set_verdict(self->model, digit >= 0         ? digit
                                                     : key == GDK_KEY_o ? DV_OTHERS_ARE_RIGHT
                                                     : key == GDK_KEY_d ? DV_DISSENTER_IS_RIGHT
                                                                        : DV_NOT_FAIR) &&
            dv_review_count_picked(review) == 1)
            dv_review_model_go_to(self->model, review->place + 1);
    } else if (key == GDK_KEY_BackSpace || key == GDK_KEY_Delete) {
        dv_review_model_set_verdict(self->model, DV_NO_VERDICT);
    } else if (key == GDK_KEY_s || key == GDK_KEY_w) {
        gtk_widget_activate_action(GTK_WIDGET(self), key == GDK_KEY_s ? "win.star" : "win.explain", NULL);
    } else if (key == GDK_KEY_n) {
        gtk_entry_grab_focus_without_selecting(dv_finding_view_get_note(self->finding));
        gtk_editable_set_position(GTK_EDITABLE(dv_finding_view_get_note(self->finding)), -1);
    } else if (key == GDK_KEY_v) {
        dv_finding_view_list_verdicts(self->finding);
    } else {
        return GDK_EVENT_PROPAGATE;
    }
    return GDK_EVENT_STOP;
}

static void on_map(DvFindingsPage *self)
{
    self->keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(self->keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self))), self->keys);
    dv_gallery_focus(self->gallery);
}

static void on_unmap(DvFindingsPage *self)
{
    gtk_widget_remove_controller(gtk_event_controller_get_widget(self->keys), self->keys);
}

GtkWidget *dv_findings_page_new(DvReviewModel *model, DvSurvivalModel *survival, DvCampaignModel *campaign,
                                DvSetupModel *setup)
{
    DvFindingsPage *self = g_object_new(dv_findings_page_get_type(), NULL);
    self->model = model;
    self->review = dv_review_model_get(model);
    dv_filter_view_bind(self->filters, model);
    dv_split_seeds_view_bind(self->splits, model, setup);
    dv_gallery_bind(self->gallery, model);
    dv_finding_view_bind(self->finding, model, survival);
    g_signal_connect_object(dv_finding_view_get_note(self->finding), "activate", G_CALLBACK(dv_gallery_focus),
                            self->gallery, G_CONNECT_SWAPPED);
    dv_campaign_bar_bind(self->campaign, model, campaign, setup);
    gtk_menu_button_set_create_popup_func(self->source, list_sources, NULL, NULL);
    g_signal_connect(self, "unmap", G_CALLBACK(on_unmap), NULL);
    g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvFindingsPage, dv_findings_page, GTK_TYPE_BOX, "findings-page", NULL,
               (filters, splits, gallery, finding, campaign, source, source_name, count, damage, sort, stack,
                right, nothing),
               (on_sorted),
               (dv_campaign_bar, dv_filter_view, dv_finding_view, dv_gallery, dv_split_seeds_view))
