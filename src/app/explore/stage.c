#include "app/explore/stage.h"

#include "app/explore/changes-view.h"
#include "app/explore/chart-view.h"
#include "app/explore/heatmap-view.h"
#include "app/explore/inspector.h"
#include "app/explore/picture-view.h"
#include "app/explore/why-view.h"
#include "app/model/lenses/why-lens.h"
#include "app/teach/map-view.h"
#include "app/teach/sketch-pad.h"
#include "app/teach/slow-view.h"
#include "app/teach/toy-view.h"
#include "draw/predictions.h"
#include "search/strategy/strategy.h"

enum {
    GAP = 10,
    LEAST_WIDTH = 700,
    LEAST_HEIGHT = 420,
    HEIGHT_FOR_CHARTS = 470,
    WIDTH_FOR_THREE_CHARTS = 900,
    INSPECTOR_WIDTH = 290,
    WIDTH_FOR_INSPECTOR = 1380,
    HEIGHT_FOR_INSPECTOR = 740,
    PICTURE_PADDING = 6, /* Of the card, as in the style sheet */
};

struct _DvStage {
    GtkWidget parent;
    GtkWidget *words, *pictures, *changes_card, *verdicts_card, *heatmaps, *confidence_card, *gains_card,
        *coverage_card, *inspector, *slowly, *map_card, *pad, *toy, *draw;
    DvMapView *map;
    DvWhyView *why;
    GtkLabel *headline, *detail;
    DvPictureView *seed, *now, *change;
    DvChangesView *changes;
    GtkWidget *verdicts;
    DvChartView *confidence, *gains, *coverage;
    DvExploreModel *model;
    const DvTimeline *timeline;
    GHashTable *lenses;     /* A DvLensKind → the child that fills the stage under it, if there is one */
    const DvLensKind *lens; /* These two are what it is laid out for */
    bool presenting;
    bool seeks_neurons; /* Whether the search does, so that their chart is worth its room */
    bool roomy;
    guint restyle;
};

G_DEFINE_FINAL_TYPE(DvStage, dv_stage, GTK_TYPE_WIDGET)

static void dv_stage_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *least,
                             int *natural, int *least_baseline, int *natural_baseline)
{
    *least = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? LEAST_WIDTH : LEAST_HEIGHT;
}

/* A large window gets larger type. A style cannot change during a layout, so this follows one. */
static gboolean restyle(gpointer data)
{
    DvStage *self = data;
    self->restyle = 0;
    dv_widget_set_class(data, "roomy", self->roomy);
    return G_SOURCE_REMOVE;
}

/* Where a layout puts each child. Those that it leaves out are hidden. */
typedef struct {
    GtkWidget *child;
    int x, y, width, height;
} Place;

static void put(GArray *places, Place place)
{
    g_array_append_val(places, place);
}

/* The pictures or the table, beside the verdicts, in about `share` of the room's height. Returns their own.
 */
static int lay_out_inputs(DvStage *self, GArray *places, Place room, double share)
{
    /* A whole number of screen pixels for each of the picture's keeps them all the same size. */
    const DvSuite *suite = self->timeline->setup->suite;
    const DvShape shape = suite->input;
    const int frame =
        2 * (DV_PICTURE_MARGIN + PICTURE_PADDING) + DV_CAPTION_HEIGHT(dv_widget_get_em(GTK_WIDGET(self)));
    const double most = MIN((share * room.height - frame) / shape.height, 0.21 * room.width / shape.width);
    const double zoom = most >= 4 ? (int)(most + 0.15) : most;
    const bool has_table = suite->features != NULL;
    const int width = has_table
                          ? room.width * 11 / 20
                          : 3 * ((int)(zoom * shape.width) + 2 * DV_PICTURE_MARGIN) + 2 * PICTURE_PADDING;
    const int height = has_table ? (int)((share + 0.03) * room.height)
                                 : MAX((int)(zoom * shape.height) + frame, room.height / 4);
    put(places, (Place){has_table ? self->changes_card : self->pictures, 0, room.y, width, height});
    put(places, (Place){self->verdicts_card, width + GAP, room.y, room.width - width - GAP, height});
    return height;
}

static void lay_out_overview(DvStage *self, GArray *places, Place room)
{
    const bool presenting = self->presenting;
    const bool has_charts = !presenting && room.y + room.height >= HEIGHT_FOR_CHARTS;
    if (self->roomy && !presenting) {
        room.width -= INSPECTOR_WIDTH + GAP;
        put(places, (Place){self->inspector, room.width + GAP, room.y, INSPECTOR_WIDTH, room.height});
    }
    const int bottom = room.y + room.height;
    room.height -= has_charts ? 2 * GAP : GAP;
    const int first = lay_out_inputs(self, places, room, has_charts ? 0.37 : 0.56);
    const int third = has_charts ? (room.height - first) * 2 / 5 : 0;
    put(places, (Place){self->heatmaps, 0, room.y + first + GAP, room.width, room.height - first - third});
    const int columns = room.width >= WIDTH_FOR_THREE_CHARTS ? 3 : 2;
    const int width = (room.width + GAP) / columns - GAP;
    const int top = bottom - third;
    if (has_charts && self->seeks_neurons)
        put(places, (Place){self->gains_card, width + GAP, top, width, third});
    if (has_charts && (columns == 3 || !self->seeks_neurons))
        put(places, (Place){self->coverage_card, room.width - width, top, width, third});
    if (has_charts)
        put(places, (Place){self->confidence_card, 0, top,
                            self->seeks_neurons ? width : room.width - width - GAP, third});
}

static void lay_out_drawing(DvStage *self, GArray *places, Place room)
{
    const int height = room.height - GAP;
    const int width = MAX(MIN(height - 40, room.width * 9 / 20),
                          dv_widget_measure_least(self->pad, GTK_ORIENTATION_HORIZONTAL));
    const int first = height * 2 / 5;
    put(places, (Place){self->pad, 0, room.y, width, height});
    put(places, (Place){self->verdicts_card, width + GAP, room.y, room.width - width - GAP, first});
    put(places, (Place){self->heatmaps, width + GAP, room.y + first + GAP, room.width - width - GAP,
                        height - first - GAP});
}

static void dv_stage_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    DvStage *self = DV_STAGE(widget);
    const int top = dv_widget_measure_least(self->words, GTK_ORIENTATION_VERTICAL) + GAP / 2;
    const Place room = {g_hash_table_lookup(self->lenses, self->lens), 0, top, width, height - top};
    self->roomy = width >= WIDTH_FOR_INSPECTOR && height >= HEIGHT_FOR_INSPECTOR;
    if (self->roomy != gtk_widget_has_css_class(widget, "roomy") && !self->restyle)
        self->restyle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, restyle, self, NULL);

    g_autoptr(GArray) places = g_array_new(false, false, sizeof(Place));
    put(places, (Place){self->words, 0, 0, width, 0});
    if (self->lens == &dv_overview_lens_kind)
        lay_out_overview(self, places, room);
    else if (self->lens == &dv_sketch_lens_kind)
        lay_out_drawing(self, places, room);
    else
        put(places, room);

    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child)) {
        const Place *place = NULL;
        for (guint i = 0; i < places->len; i++)
            place = g_array_index(places, Place, i).child == child ? &g_array_index(places, Place, i) : place;
        gtk_widget_set_child_visible(child, place != NULL);
        if (place)
            dv_widget_place(child, place->x, place->y, place->width, place->height);
    }
}

static void draw_verdicts(DvExploreModel *model, const DvCanvas *canvas, DvBox box)
{
    const DvTimeline *timeline = dv_timeline_model_get(dv_explore_model_get(model)->timeline);
    const DvFrame *frame = dv_explore_model_get_watched(model);
    dv_predictions_draw(canvas, box, frame,
                        frame == dv_timeline_get_shown(timeline)
                            ? dv_timeline_get_targeted(timeline)->ascent->target
                            : DV_UNSET);
    dv_canvas_summarise(canvas, dv_predictions_describe(frame));
}

static void on_changed(DvStage *self)
{
    const DvLensKind *lens = dv_explore_model_get(self->model)->lens;
    const DvStrategy strategy = dv_strategy_get(&self->timeline->setup->params.settings);
    const bool seeks_neurons = strategy.add_coverage != NULL;
    if (lens != self->lens || self->timeline->playback->presenting != self->presenting ||
        seeks_neurons != self->seeks_neurons)
        gtk_widget_queue_allocate(GTK_WIDGET(self));
    self->seeks_neurons = seeks_neurons;
    self->lens = lens;
    self->presenting = self->timeline->playback->presenting;
    g_auto(DvNarration) narration = dv_explore_model_narrate(self->model);
    dv_label_print(self->headline, "%s", narration.headline);
    dv_label_print(self->detail, "%s", narration.detail);
}

/* Notes the child that shows a lens, and returns the lens's model. */
static gpointer add_lens(DvStage *self, const DvLensKind *kind, GtkWidget *child)
{
    g_hash_table_insert(self->lenses, (gpointer)kind, child);
    return dv_explore_model_get_lens(self->model, kind);
}

void dv_stage_bind(DvStage *self, DvExploreModel *model)
{
    const DvExplore *explore = dv_explore_model_get(model);
    DvTimelineModel *timeline = explore->timeline;
    self->model = model;
    self->timeline = dv_timeline_model_get(timeline);
    self->lenses = g_hash_table_new(NULL, NULL);
    dv_picture_view_bind(self->seed, timeline, DV_PICTURE_SEED);
    dv_picture_view_bind(self->now, timeline, DV_PICTURE_NOW);
    dv_picture_view_bind(self->change, timeline, DV_PICTURE_CHANGE);
    dv_changes_view_bind(self->changes, timeline);
    dv_heatmap_view_bind(DV_HEATMAP_VIEW(self->heatmaps), model, self->inspector);
    dv_inspector_bind(DV_INSPECTOR(self->inspector), explore->inspector, timeline, true);
    dv_chart_view_bind(self->confidence, DV_VIEW_MODEL(timeline), dv_chart_of_confidence, timeline);
    dv_chart_view_bind(self->gains, DV_VIEW_MODEL(timeline), dv_chart_of_gains, timeline);
    dv_chart_view_bind(self->coverage, DV_VIEW_MODEL(timeline), dv_chart_of_coverage, NULL);
    dv_widget_draw_model(self->verdicts, G_CALLBACK(draw_verdicts), model, DV_VIEW_MODEL(model));

    dv_why_view_bind(self->why,
                     dv_why_lens_get_model(add_lens(self, &dv_why_lens_kind, GTK_WIDGET(self->why))), true);
    dv_slow_view_bind(DV_SLOW_VIEW(self->slowly), add_lens(self, &dv_slowly_lens_kind, self->slowly));
    dv_map_view_bind(self->map, add_lens(self, &dv_map_lens_kind, self->map_card));
    dv_sketch_pad_bind(DV_SKETCH_PAD(self->pad), add_lens(self, &dv_sketch_lens_kind, self->pad));
    dv_toy_view_bind(DV_TOY_VIEW(self->toy), add_lens(self, &dv_toy_lens_kind, self->toy));
    gtk_widget_set_visible(self->draw, !self->timeline->setup->suite->features);
    g_signal_connect_object(self->timeline->queue, "notify::progress", G_CALLBACK(on_changed), self,
                            G_CONNECT_SWAPPED);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void dv_stage_dispose(GObject *object)
{
    g_clear_handle_id(&DV_STAGE(object)->restyle, g_source_remove);
    g_clear_pointer(&DV_STAGE(object)->lenses, g_hash_table_unref);
    dv_widget_unparent_children(GTK_WIDGET(object));
    G_OBJECT_CLASS(dv_stage_parent_class)->dispose(object);
}

static void dv_stage_class_init(DvStageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dv_stage_dispose;
    widget_class->measure = dv_stage_measure;
    widget_class->size_allocate = dv_stage_size_allocate;
    DV_BIND_TEMPLATE(DvStage, "stage",
                     (words, headline, detail, pictures, seed, now, change, changes_card, changes,
                      verdicts_card, verdicts, heatmaps, confidence_card, confidence, gains_card, gains,
                      coverage_card, coverage, inspector, slowly, map_card, map, pad, toy, draw, why),
                     (),
                     (dv_changes_view, dv_chart_view, dv_heatmap_view, dv_inspector, dv_picture_view,
                      dv_map_view, dv_sketch_pad, dv_slow_view, dv_toy_view, dv_why_view));
}

static void dv_stage_init(DvStage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
