#include "app/teach/scenes-page.h"

struct _DvScenesPage {
    AdwBin parent;
    GtkFlowBox *cards;
    DvScenesModel *model;
    GArray *shown;
};

static GtkWidget *make_card(const DvSceneCard *card)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(DV_UI("scene-card"));
    GtkWidget *button = GTK_WIDGET(gtk_builder_get_object(builder, "card"));
    g_autofree char *name = g_strconcat("scene-", card->scene->id, NULL);
    g_autofree char *about = dv_lesson_fill(((const DvScene *)card->scene->scenes->pdata[0])->say, NULL);
    g_autofree char *size = g_format_size(card->missing_bytes);
    g_autofree char *badge =
        card->missing_bytes > 0 ? g_strdup_printf(_("Needs a download of %s"), size) : NULL;
    gtk_picture_set_paintable(GTK_PICTURE(gtk_builder_get_object(builder, "picture")),
                              GDK_PAINTABLE(card->picture));
    gtk_label_set_text(GTK_LABEL(gtk_builder_get_object(builder, "title")), _(card->scene->title));
    gtk_label_set_text(GTK_LABEL(gtk_builder_get_object(builder, "about")), about);
    dv_label_show(GTK_LABEL(gtk_builder_get_object(builder, "badge")), badge);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", card->scene->id);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.scene");
    gtk_widget_set_name(button, name);
    dv_widget_set_name_for_readers(button, _(card->scene->title));
    return g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", button, "focusable", FALSE, NULL);
}

static void on_changed(DvScenesPage *self)
{
    GArray *cards = dv_scenes_model_get_cards(self->model);
    if (cards == self->shown)
        return;
    g_clear_pointer(&self->shown, g_array_unref);
    self->shown = g_array_ref(cards);
    while (gtk_widget_get_first_child(GTK_WIDGET(self->cards)))
        gtk_flow_box_remove(self->cards, gtk_widget_get_first_child(GTK_WIDGET(self->cards)));
    for (guint i = 0; i < cards->len; i++)
        gtk_flow_box_append(self->cards, make_card(&g_array_index(cards, DvSceneCard, i)));
}

GtkWidget *dv_scenes_page_new(DvScenesModel *model)
{
    DvScenesPage *self = g_object_new(dv_scenes_page_get_type(), NULL);
    self->model = model;
    g_signal_connect_swapped(self, "map", G_CALLBACK(dv_scenes_model_read), model);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

static void clear(DvScenesPage *self)
{
    g_clear_pointer(&self->shown, g_array_unref);
}

DV_DEFINE_VIEW(DvScenesPage, dv_scenes_page, ADW_TYPE_BIN, "scenes-page", clear, (cards), (), ())
