#include "app/explore/stage.h"

#include "app/explore/chart-view.h"
#include "app/explore/comparison-card.h"
#include "app/explore/heatmap-view.h"
#include "app/explore/inspector.h"
#include "app/explore/network/network-view.h"
#include "app/explore/pictures-card.h"
#include "app/explore/rival-chooser.h"
#include "app/explore/why-view.h"
#include "app/model/lenses/network-lens.h"
#include "app/model/lenses/why-lens.h"
#include "app/teach/hand-view.h"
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
    INSPECTOR_WIDTH = DV_INSPECTOR_CONTENT_WIDTH + 24,
    WIDTH_FOR_INSPECTOR = 1380,
    HEIGHT_FOR_INSPECTOR = 740,
    WIDTH_FOR_VERDICTS = 270,
    WIDTH_FOR_HEATMAPS = 520,
    HEIGHT_FOR_ROW = 100,
    HEIGHT_FOR_TWO_ROWS = 250,
    HEIGHT_FOR_PRESENTED_ROW = 150,
};

struct _DvStage {
    GtkWidget parent;
    GtkWidget *words, *pictures, *comparison, *verdicts_card, *heatmaps, *confidence_card, *gains_card,
        *coverage_card, *inspector, *slowly, *map_card, *pad, *toy, *draw, *hand, *posed_card, *posed,
        *handles;
    DvRivalChooser *rival;
    DvMapView *map;
    DvNetworkView *network;
    DvWhyView *why;
    GtkLabel *headline, *detail;
    GtkWidget *verdicts;
    DvChartView *confidence, *gains, *coverage;
    DvExploreModel *model;
    const DvTimeline *timeline;
    GHashTable *lenses;     /* A DvLensKind → the child that fills the stage under it, if there is one */
    const DvLensKind *lens; /* These are what it is laid out for */
    bool presenting, enlarged, compares;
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

/* Cuts a child's place off the right or the top of a room. */
static Place cut_column(Place *room, GtkWidget *child, int width)
{
    room->width -= width + GAP;
    return (Place){child, room->x + room->width + GAP, room->y, width, room->height};
}

static Place cut_row(Place *room, GtkWidget *child, int height)
{
    const Place row = {child, room->x, room->y, room->width, height};
    room->y += height + GAP;
    room->height -= height + GAP;
    return row;
}

/* The size of the pictures or the table, in about `share` of the room's height. */
static GtkRequisition size_inputs(DvStage *self, Place room, double share)
{
    DvPicturesCard *card = DV_PICTURES_CARD(self->pictures);
    if (self->timeline->setup->suite->features)
        return (GtkRequisition){self->compares ? room.width : room.width * 3 / 5,
                                (int)((share + 0.03) * room.height)};

    /* A whole number of screen pixels for each of the picture's keeps them all the same size. A picture gets
     * its own size as long as that leaves a row for the rest. */
    const double usual = dv_pictures_card_find_zoom(card, 0.68 * room.width, share * room.height);
    const double most = dv_pictures_card_find_zoom(card, room.width, room.height - HEIGHT_FOR_ROW - GAP);
    return dv_pictures_card_get_size(card, usual >= 4 ? (int)(usual + 0.15) : MAX(usual, MIN(most, 1)));
}

static void lay_out_charts(DvStage *self, GArray *places, Place row)
{
    const int columns = row.width >= WIDTH_FOR_THREE_CHARTS ? 3 : 2;
    const int width = (row.width + GAP) / columns - GAP;
    if (columns == 3 || !self->seeks_neurons)
        put(places, cut_column(&row, self->coverage_card, width));
    if (self->seeks_neurons)
        put(places, cut_column(&row, self->gains_card, width));
    row.child = self->confidence_card;
    put(places, row);
}

static void lay_out_comparison(DvStage *self, GArray *places, Place *room)
{
    if (self->compares)
        put(places, cut_column(room, self->comparison,
                               dv_widget_measure_least(self->comparison, GTK_ORIENTATION_HORIZONTAL)));
}

/* The verdicts stand beside the pictures, or else in the row of the heatmaps, which give way if they must. */
static void lay_out_overview(DvStage *self, GArray *places, Place room)
{
    const bool wants_charts = room.y + room.height >= HEIGHT_FOR_CHARTS;
    if (self->roomy)
        put(places, cut_column(&room, self->inspector, INSPECTOR_WIDTH));
    Place shared = room;
    shared.height -= wants_charts ? 2 * GAP : GAP;
    const GtkRequisition size = size_inputs(self, shared, !wants_charts ? 0.56 : self->compares ? 0.4 : 0.37);
    Place first = cut_row(&room, self->pictures, MAX(size.height, shared.height / 4));
    const bool verdicts_fit = first.width - size.width - GAP >= WIDTH_FOR_VERDICTS;
    if (verdicts_fit)
        put(places, cut_column(&first, self->verdicts_card, first.width - size.width - GAP));
    put(places, first);
    lay_out_comparison(self, places, &room);

    const bool has_two_rows = wants_charts && room.height >= HEIGHT_FOR_TWO_ROWS;
    const int third = (room.height - GAP) * (self->compares ? 5 : 4) / 10;
    Place second = cut_row(&room, self->heatmaps, has_two_rows ? room.height - GAP - third : room.height);
    if (has_two_rows)
        lay_out_charts(self, places, room);
    if (!verdicts_fit && second.width * 3 / 5 >= WIDTH_FOR_HEATMAPS)
        put(places, cut_column(&second, self->verdicts_card, second.width * 2 / 5));
    else if (!verdicts_fit)
        second.child = self->verdicts_card;
    else if (self->compares && !has_two_rows)
        second.child = self->confidence_card;
    put(places, second);
}

/* Whatever height the pictures cannot use goes to the verdicts and the first chart. */
static void lay_out_enlarged(DvStage *self, GArray *places, Place room)
{
    DvPicturesCard *card = DV_PICTURES_CARD(self->pictures);
    const int height =
        self->timeline->setup->suite->features
            ? room.height * 3 / 4
            : dv_pictures_card_get_size(card, dv_pictures_card_find_zoom(card, room.width, room.height))
                  .height;
    const bool has_row = room.height - height - GAP >= HEIGHT_FOR_ROW;
    put(places, cut_row(&room, self->pictures, has_row ? height : room.height));
    if (!has_row)
        return;
    lay_out_comparison(self, places, &room);
    put(places, cut_column(&room, self->confidence_card, room.width * 2 / 5));
    room.child = self->verdicts_card;
    put(places, room);
}

/* The pictures get all but one row. Where they leave room at their side, that goes to the verdicts, and the
 * row to the charts. */
static void lay_out_presented(DvStage *self, GArray *places, Place room)
{
    DvPicturesCard *card = DV_PICTURES_CARD(self->pictures);
    const int most = room.height - GAP - MAX(HEIGHT_FOR_PRESENTED_ROW, room.height * 3 / 10);
    const GtkRequisition size =
        self->timeline->setup->suite->features
            ? (GtkRequisition){self->compares ? room.width : room.width * 3 / 5, most}
            : dv_pictures_card_get_size(card, dv_pictures_card_find_zoom(card, room.width, most));
    Place first = cut_row(&room, self->pictures, size.height);
    const bool verdicts_fit = first.width - size.width - GAP >= 0.28 * first.width;
    if (verdicts_fit)
        put(places, cut_column(&first, self->verdicts_card, first.width - size.width - GAP));
    put(places, first);
    if (self->seeks_neurons && (verdicts_fit || self->compares))
        put(places, cut_column(&room, self->gains_card, room.width / (verdicts_fit ? 2 : 3)));
    if (!verdicts_fit)
        put(places, cut_column(&room, self->confidence_card, room.width * (self->compares ? 9 : 7) / 20));
    room.child = verdicts_fit ? self->confidence_card : self->verdicts_card;
    put(places, room);
}

static void lay_out_hand(DvStage *self, GArray *places, Place room)
{
    room.height -= GAP;
    const int least = dv_widget_measure_least(self->handles, GTK_ORIENTATION_HORIZONTAL);
    Place side = cut_column(&room, self->handles, MAX(least, MAX(room.width / 2, room.width - room.height)));
    const int sliders = dv_widget_measure_least(self->handles, GTK_ORIENTATION_VERTICAL);
    put(places, cut_row(&side, self->verdicts_card, side.height - GAP - MAX(sliders, side.height * 2 / 5)));
    put(places, side);
    room.child = self->posed_card;
    put(places, room);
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
    if (self->enlarged)
        lay_out_enlarged(self, places, room);
    else if (self->lens == &dv_overview_lens_kind)
        (self->presenting ? lay_out_presented : lay_out_overview)(self, places, room);
    else if (self->lens == &dv_hand_lens_kind)
        lay_out_hand(self, places, room);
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
    const bool enlarged = dv_explore_model_get(self->model)->enlarged;
    const bool compares = self->timeline->pinned != NULL;
    if (lens != self->lens || enlarged != self->enlarged || compares != self->compares ||
        self->timeline->playback->presenting != self->presenting || seeks_neurons != self->seeks_neurons)
        gtk_widget_queue_allocate(GTK_WIDGET(self));
    self->seeks_neurons = seeks_neurons;
    self->lens = lens;
    self->enlarged = enlarged;
    self->compares = compares;
    self->presenting = self->timeline->playback->presenting;
    g_auto(DvNarration) narration = dv_explore_model_narrate(self->model);
    gtk_widget_set_child_visible(GTK_WIDGET(self->rival), !lens->leaves_timeline);
    dv_widget_set_class(GTK_WIDGET(self), "stale", dv_explore_model_is_stale(self->model));
    dv_headline_print(self->headline, narration.headline);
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
    dv_pictures_card_bind(DV_PICTURES_CARD(self->pictures), explore);
    dv_comparison_card_bind(DV_COMPARISON_CARD(self->comparison), timeline);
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
    add_lens(self, &dv_network_lens_kind, GTK_WIDGET(self->network));
    dv_network_view_bind(self->network, model);
    dv_hand_view_bind(DV_HAND_VIEW(self->handles), add_lens(self, &dv_hand_lens_kind, self->handles),
                      self->posed);
    dv_rival_chooser_bind(self->rival, timeline);
    gtk_widget_set_visible(self->hand, !self->timeline->setup->suite->features);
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
                     (words, headline, detail, pictures, comparison, verdicts_card, verdicts, heatmaps,
                      confidence_card, confidence, gains_card, gains, coverage_card, coverage, inspector,
                      slowly, map_card, map, pad, toy, draw, why, network, hand, posed_card, posed, handles,
                      rival),
                     (),
                     (dv_chart_view, dv_comparison_card, dv_heatmap_view, dv_inspector, dv_pictures_card,
                      dv_map_view, dv_sketch_pad, dv_slow_view, dv_toy_view, dv_why_view, dv_network_view,
                      dv_hand_view, dv_rival_chooser));
}

static void dv_stage_init(DvStage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
