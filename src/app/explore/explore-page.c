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
    GtkBox *first, *advanced;
    DvSeedPicker *seeds;
    DvStage *stage;
    DvTransport *transport;
    const DvExplore *explore;
};

static void add_row(DvExplorePage *self, const DvSetting *setting, bool is_first)
{
    DvSetupModel *setup = dv_timeline_model_get(self->explore->timeline)->setup_model;
    gtk_box_append(is_first ? self->first : self->advanced,
                   dv_setting_row_new_for_sidebar(setup, self->explore->live, setting, is_first));
}

/* The rows that a strategy calls for follow the constraint. */
static void add_rows(DvExplorePage *self, DvSettingPlace place)
{
    const DvSetting *end = dv_setting_table + DV_N_SETTINGS;
    for (const DvSetting *setting = dv_setting_table; setting < end; setting++) {
        if (setting->place != place)
            continue;
        add_row(self, setting, place == DV_SHOWN_FIRST);
        for (const DvSetting *other = dv_setting_table;
             setting->pieces == dv_constraint_pieces && other < end; other++)
            if (other->first_if)
                add_row(self, other, true);
    }
}

/* The advanced rows are made when they are first wanted, which keeps them out of the start. */
static void on_expanded(DvExplorePage *self)
{
    if (!gtk_widget_get_first_child(GTK_WIDGET(self->advanced)))
        add_rows(self, DV_SHOWN_ADVANCED);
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
}

GtkWidget *dv_explore_page_new(DvExploreModel *model)
{
    DvExplorePage *self = g_object_new(dv_explore_page_get_type(), NULL);
    self->explore = dv_explore_model_get(model);
    add_rows(self, DV_SHOWN_FIRST);
    dv_seed_picker_bind(self->seeds, self->explore->timeline);
    dv_stage_bind(self->stage, model);
    dv_transport_bind(self->transport, self->explore);
    dv_inspector_bind(self->inspector, self->explore->inspector, self->explore->timeline, false);
    dv_view_model_watch(DV_VIEW_MODEL(self->explore->inspector), G_CALLBACK(on_changed), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvExplorePage, dv_explore_page, GTK_TYPE_BOX, "explore-page", NULL,
               (side, settings, neuron_tab, inspector, first, advanced, seeds, stage, transport),
               (on_expanded), (dv_inspector, dv_seed_picker, dv_stage, dv_transport))
