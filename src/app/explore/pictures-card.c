#include "app/explore/pictures-card.h"

#include "app/explore/changes-view.h"
#include "app/explore/picture-view.h"

/* Of the card, as in the style sheet. */
#define PADDING 6

struct _DvPicturesCard {
    GtkBox parent;
    GtkWidget *plates, *tables, *tools, *looking, *amplify;
    DvPictureView *seed, *pinned, *now, *change;
    DvChangesView *pinned_changes, *changes;
    const DvTimeline *timeline;
    const DvViewing *viewing;
};

static int count_plates(const DvPicturesCard *self)
{
    return self->timeline->pinned ? 4 : 3;
}

/* Its size, less the pictures themselves. */
static GtkRequisition measure_frame(DvPicturesCard *self)
{
    return (GtkRequisition){2 * (PADDING + count_plates(self) * DV_PICTURE_MARGIN) +
                                dv_widget_measure_least(self->tools, GTK_ORIENTATION_HORIZONTAL),
                            2 * (PADDING + DV_PICTURE_MARGIN) +
                                DV_CAPTION_HEIGHT(dv_widget_get_em(GTK_WIDGET(self)))};
}

double dv_pictures_card_find_zoom(DvPicturesCard *self, double width, double height)
{
    const GtkRequisition frame = measure_frame(self);
    const DvShape shape = self->timeline->setup->suite->input;
    return MAX(0, MIN((width - frame.width) / count_plates(self) / shape.width,
                      (height - frame.height) / shape.height));
}

GtkRequisition dv_pictures_card_get_size(DvPicturesCard *self, double zoom)
{
    const GtkRequisition frame = measure_frame(self);
    const DvShape shape = self->timeline->setup->suite->input;
    return (GtkRequisition){frame.width + count_plates(self) * (int)(zoom * shape.width),
                            MAX(frame.height + (int)(zoom * shape.height),
                                dv_widget_measure_least(GTK_WIDGET(self), GTK_ORIENTATION_VERTICAL))};
}

static void on_changed(DvPicturesCard *self)
{
    gtk_widget_set_visible(GTK_WIDGET(self->pinned), self->timeline->pinned != NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->pinned_changes), self->timeline->pinned != NULL);
}

static void on_viewed(DvPicturesCard *self)
{
    g_autofree char *gain = g_strdup_printf("×%d", self->viewing->gain);
    if (g_strcmp0(gain, gtk_button_get_label(GTK_BUTTON(self->amplify))) != 0)
        gtk_button_set_label(GTK_BUTTON(self->amplify), gain);
    dv_widget_set_class(self->amplify, "amplifying", self->viewing->gain > 1);
}

void dv_pictures_card_bind(DvPicturesCard *self, const DvExplore *explore)
{
    self->timeline = dv_timeline_model_get(explore->timeline);
    self->viewing = dv_viewer_model_get(explore->viewer);
    const bool has_table = self->timeline->setup->suite->features != NULL;
    gtk_widget_set_visible(self->tables, has_table);
    gtk_widget_set_visible(self->plates, !has_table);
    gtk_widget_set_visible(self->looking, !has_table);
    dv_picture_view_bind(self->seed, explore->timeline, explore->viewer, DV_PICTURE_SEED);
    dv_picture_view_bind(self->pinned, explore->timeline, explore->viewer, DV_PICTURE_PINNED);
    dv_picture_view_bind(self->now, explore->timeline, explore->viewer, DV_PICTURE_NOW);
    dv_picture_view_bind(self->change, explore->timeline, explore->viewer, DV_PICTURE_CHANGE);
    dv_changes_view_bind(self->pinned_changes, explore->timeline, true);
    dv_changes_view_bind(self->changes, explore->timeline, false);
    dv_view_model_watch(DV_VIEW_MODEL(explore->timeline), G_CALLBACK(on_changed), self);
    dv_view_model_watch(DV_VIEW_MODEL(explore->viewer), G_CALLBACK(on_viewed), self);
}

DV_DEFINE_VIEW(DvPicturesCard, dv_pictures_card, GTK_TYPE_BOX, "pictures-card", NULL,
               (plates, tables, tools, looking, amplify, seed, pinned, now, change, pinned_changes, changes),
               (), (dv_changes_view, dv_picture_view))
