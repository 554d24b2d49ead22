#include "app/explore/explore-page.h"

#include "app/explore/inspector.h"
#include "app/explore/seed-picker.h"
#include "app/explore/stage.h"
#include "app/explore/transport.h"
#include "app/model/lenses/toy-lens.h"
#include "app/setting-row.h"

struct _DvExplorePage {
    GtkBox parent;
    GtkWidget *side, *settings, *neuron_tab;
    DvInspector *inspector;
    GtkBox *first, *advanced, *strip;
    const DvSetting *extra; /* Of the strip's last row, if that is there for a lesson */
    DvSeedPicker *seeds;
    DvStage *stage;
    DvTransport *transport;
    const DvExplore *explore;
};

static DvSetupModel *get_setup(const DvExplorePage *self)
{
    return dv_timeline_model_get(self->explore->timeline)->setup_model;
}

static void add_row(DvExplorePage *self, GtkBox *box, const DvSetting *setting)
{
    gtk_box_append(box, dv_setting_row_new_for_sidebar(get_setup(self), self->explore->live, setting,
                                                       box == self->first));
}

/* The rows that a strategy calls for follow the constraint. */
static void add_first_rows(DvExplorePage *self)
{
    const DvSetting *end = dv_setting_table + DV_N_SETTINGS;
    for (const DvSetting *setting = dv_setting_table; setting < end; setting++) {
        if (setting->place != DV_SHOWN_FIRST)
            continue;
        add_row(self, self->first, setting);
        for (const DvSetting *other = dv_setting_table;
             setting->pieces == dv_constraint_pieces && other < end; other++)
            if (other->first_if)
                add_row(self, self->first, other);
    }
}

/* A group's heading shows only while one of its rows does. */
static void show_headings(DvExplorePage *self)
{
    bool has_rows = false;
    for (GtkWidget *child = gtk_widget_get_last_child(GTK_WIDGET(self->advanced)); child;
         child = gtk_widget_get_prev_sibling(child)) {
        if (GTK_IS_LABEL(child))
            gtk_widget_set_visible(child, has_rows);
        has_rows = !GTK_IS_LABEL(child) && (has_rows || gtk_widget_get_visible(child));
    }
}

/* The advanced rows are made when they are first wanted, which keeps them out of the start. */
static void on_expanded(DvExplorePage *self)
{
    if (gtk_widget_get_first_child(GTK_WIDGET(self->advanced)))
        return;
    for (DvSettingGroup group = 0; group < DV_N_GROUPS; group++) {
        gtk_box_append(self->advanced,
                       g_object_new(GTK_TYPE_LABEL, "label", _(dv_setting_group_labels[group]), "xalign",
                                    0.0F, "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                                    DV_NAMES("heading", "group"), NULL));
        for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS;
             setting++)
            if (setting->place == DV_SHOWN_ADVANCED && setting->group == group)
                add_row(self, self->advanced, setting);
    }
    dv_view_model_watch(DV_VIEW_MODEL(get_setup(self)), G_CALLBACK(show_headings), self);
}

/* While presenting, a strip has the constraint and the four sliders. Whichever other first setting a lesson
 * points at joins them. */
static void show_strip(DvExplorePage *self, bool shown)
{
    const char *const *always = DV_NAMES("constraint", "lambda1", "lambda2", "step", "threshold");
    const char *pointed = dv_playback_model_get(self->explore->playback)->pointed;
    const DvSetting *extra =
        shown && pointed && !g_strv_contains(always, pointed) ? dv_setting_find(pointed) : NULL;
    if (shown && !gtk_widget_get_first_child(GTK_WIDGET(self->strip)))
        for (const char *const *name = always; *name; name++)
            gtk_box_append(self->strip, dv_setting_row_new_for_strip(get_setup(self), self->explore->live,
                                                                     dv_setting_find(*name)));
    if (self->extra && self->extra != extra)
        gtk_box_remove(self->strip, gtk_widget_get_last_child(GTK_WIDGET(self->strip)));
    if (extra && self->extra != extra)
        gtk_box_append(self->strip,
                       dv_setting_row_new_for_strip(get_setup(self), self->explore->live, extra));
    self->extra = extra;
    gtk_widget_set_visible(GTK_WIDGET(self->strip), shown);
}

/* The timeline has no part in a drawing, or in the toy. */
static void on_changed(DvExplorePage *self)
{
    const DvLensKind *lens = self->explore->lens;
    const DvInspection *inspection = dv_inspector_model_get(self->explore->inspector);
    const bool inspects = dv_inspection_is_in_sidebar(inspection);
    gtk_widget_set_visible(self->side,
                           inspects || (!dv_playback_model_get(self->explore->playback)->presenting &&
                                        lens != &dv_toy_lens_kind && !self->explore->enlarged));
    gtk_widget_set_visible(self->settings, !inspects);
    gtk_widget_set_visible(GTK_WIDGET(self->inspector), inspects);
    gtk_widget_set_visible(self->neuron_tab, !inspection->is_docked);
    gtk_widget_set_visible(GTK_WIDGET(self->transport), !lens->leaves_timeline);
    show_strip(self, dv_playback_model_get(self->explore->playback)->presenting && !lens->leaves_timeline &&
                         !self->explore->enlarged);
}

GtkWidget *dv_explore_page_new(DvExploreModel *model)
{
    DvExplorePage *self = g_object_new(dv_explore_page_get_type(), NULL);
    self->explore = dv_explore_model_get(model);
    add_first_rows(self);
    dv_seed_picker_bind(self->seeds, self->explore->timeline);
    dv_stage_bind(self->stage, model);
    dv_transport_bind(self->transport, self->explore);
    dv_inspector_bind(self->inspector, self->explore->inspector, self->explore->timeline, false);
    dv_view_model_watch(DV_VIEW_MODEL(self->explore->inspector), G_CALLBACK(on_changed), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvExplorePage, dv_explore_page, GTK_TYPE_BOX, "explore-page", NULL,
               (side, settings, neuron_tab, inspector, first, advanced, strip, seeds, stage, transport),
               (on_expanded), (dv_inspector, dv_seed_picker, dv_stage, dv_transport))
