#include "app/explore/explore-page.h"

#include "app/explore/seed-picker.h"
#include "app/explore/stage.h"
#include "app/explore/transport.h"
#include "app/setting-row.h"

struct _DvExplorePage {
    GtkBox parent;
    GtkWidget *side;
    GtkBox *first, *advanced;
    DvSeedPicker *seeds;
    DvStage *stage;
    DvTransport *transport;
    DvSession *session;
};

G_DEFINE_FINAL_TYPE(DvExplorePage, dv_explore_page, GTK_TYPE_BOX)

static void add_rows(DvExplorePage *self, GtkBox *box, DvSettingPlace place)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (setting->place == place)
            gtk_box_append(box, dv_setting_row_new(self->session, setting));
}

/* The advanced rows are made when they are first wanted, which keeps them out of the start. */
static void on_expanded(DvExplorePage *self)
{
    if (!gtk_widget_get_first_child(GTK_WIDGET(self->advanced)))
        add_rows(self, self->advanced, DV_SHOWN_ADVANCED);
}

/* The timeline has no part in a drawing, or in the toy. */
static void on_changed(DvExplorePage *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    gtk_widget_set_visible(self->side, !state->presenting && state->lens != DV_LENS_TOY);
    gtk_widget_set_visible(GTK_WIDGET(self->transport), state->lens < DV_LENS_DRAW);
}

void dv_explore_page_bind(DvExplorePage *self, DvSession *session)
{
    self->session = g_object_ref(session);
    add_rows(self, self->first, DV_SHOWN_FIRST);
    dv_seed_picker_bind(self->seeds, session);
    dv_stage_bind(self->stage, session);
    dv_transport_bind(self->transport, session);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_explore_page_finalize(GObject *object)
{
    g_clear_object(&DV_EXPLORE_PAGE(object)->session);
    G_OBJECT_CLASS(dv_explore_page_parent_class)->finalize(object);
}

static void dv_explore_page_class_init(DvExplorePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_explore_page_finalize;
    g_type_ensure(DV_TYPE_SEED_PICKER);
    g_type_ensure(DV_TYPE_STAGE);
    g_type_ensure(DV_TYPE_TRANSPORT);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("explore-page"));
    gtk_widget_class_bind_template_child(widget_class, DvExplorePage, side);
    gtk_widget_class_bind_template_child(widget_class, DvExplorePage, first);
    gtk_widget_class_bind_template_child(widget_class, DvExplorePage, advanced);
    gtk_widget_class_bind_template_child(widget_class, DvExplorePage, seeds);
    gtk_widget_class_bind_template_child(widget_class, DvExplorePage, stage);
    gtk_widget_class_bind_template_child(widget_class, DvExplorePage, transport);
    gtk_widget_class_bind_template_callback(widget_class, on_expanded);
}

static void dv_explore_page_init(DvExplorePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
