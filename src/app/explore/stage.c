#include "app/explore/stage.h"

#include "app/drawing.h"
#include "app/explore/changes-view.h"
#include "app/explore/chart-view.h"
#include "app/explore/heatmap-view.h"
#include "app/explore/inspector.h"
#include "app/explore/picture-view.h"
#include "app/teach/map-view.h"
#include "app/teach/sketch-pad.h"
#include "app/teach/slow-view.h"
#include "app/teach/toy-view.h"
#include "draw/narration-phases.h"
#include "draw/plots.h"
#include "draw/predictions.h"

enum {
    GAP = 10,
    LEAST_WIDTH = 700,
    LEAST_HEIGHT = 420,
    HEIGHT_FOR_CHARTS = 470,
    INSPECTOR_WIDTH = 290,
    WIDTH_FOR_INSPECTOR = 1380,
    HEIGHT_FOR_INSPECTOR = 740,
    PICTURE_PADDING = 6, /* Of the card, as in the style sheet */
};

struct _DvStage {
    GtkWidget parent;
    GtkWidget *words, *pictures, *changes_card, *verdicts_card, *heatmaps, *confidence_card, *coverage_card,
        *inspector, *slowly, *map_card, *pad, *toy, *draw;
    DvMapView *map;
    GtkLabel *headline, *detail;
    DvPictureView *seed, *now, *change;
    DvChangesView *changes;
    DvDrawing *verdicts;
    DvChartView *confidence, *coverage;
    DvSession *session;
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
    const DvSuite *suite = dv_session_get_state(self->session)->suite;
    const DvShape shape = suite ? suite->input : (DvShape){1, 1, 1};
    const int frame =
        2 * (DV_PICTURE_MARGIN + PICTURE_PADDING) + DV_CAPTION_HEIGHT(dv_widget_get_em(GTK_WIDGET(self)));
    const double most = MIN((share * room.height - frame) / shape.height, 0.21 * room.width / shape.width);
    const double zoom = most >= 4 ? (int)(most + 0.15) : most;
    const bool has_table = suite && suite->features;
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
    const bool presenting = dv_session_get_state(self->session)->presenting;
    const bool has_charts = !presenting && room.y + room.height >= HEIGHT_FOR_CHARTS;
    if (self->roomy && !presenting) {
        room.width -= INSPECTOR_WIDTH + GAP;
        put(places, (Place){self->inspector, room.width + GAP, room.y, INSPECTOR_WIDTH, room.height});
    }
    const int bottom = room.y + room.height;
    room.height -= has_charts ? 2 * GAP : GAP;
    const int first = lay_out_inputs(self, places, room, has_charts ? 0.37 : 0.56);
    const int third = has_charts ? (room.height - first) * 2 / 5 : 0;
    const int half = (room.width - GAP) / 2;
    put(places, (Place){self->heatmaps, 0, room.y + first + GAP, room.width, room.height - first - third});
    if (has_charts) {
        put(places, (Place){self->confidence_card, 0, bottom - third, half, third});
        put(places, (Place){self->coverage_card, half + GAP, bottom - third, room.width - half - GAP, third});
    }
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
    const DvLens lens = dv_session_get_state(self->session)->lens;
    const int top = dv_widget_measure_least(self->words, GTK_ORIENTATION_VERTICAL) + GAP;
    Place room = {lens == DV_LENS_SLOWLY ? self->slowly
                  : lens == DV_LENS_MAP  ? self->map_card
                                         : self->toy,
                  0, top, width, height - top};
    self->roomy = width >= WIDTH_FOR_INSPECTOR && height >= HEIGHT_FOR_INSPECTOR;
    if (self->roomy != gtk_widget_has_css_class(widget, "roomy") && !self->restyle)
        self->restyle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, restyle, self, NULL);

    g_autoptr(GArray) places = g_array_new(false, false, sizeof(Place));
    put(places, (Place){self->words, 0, 0, width, 0});
    if (lens == DV_LENS_OVERVIEW)
        lay_out_overview(self, places, room);
    else if (lens == DV_LENS_DRAW)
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

static char *draw_verdicts(DvSession *session, const DvCanvas *canvas, DvBox box)
{
    const DvState *state = dv_session_get_state(session);
    const DvFrame *frame = dv_state_get_watched(state);
    dv_predictions_draw(canvas, box, frame,
                        state->sketched ? DV_UNSET : dv_session_get_targeted_frame(session)->ascent->target);
    return dv_predictions_describe(frame);
}

static DvNarration narrate(const DvState *state)
{
    if (state->profiled >= 0)
        return (DvNarration){g_strdup_printf(_("Profiling the training data: %.0f%%"), 100 * state->profiled),
                             g_strdup(_("Each neuron's range is found once, and then kept. Another objective "
                                        "or criterion stops this."))};
    if (state->lens == DV_LENS_TOY)
        return (DvNarration){
            g_strdup(_("Lines of code, and neurons")),
            g_strdup(_("What the present input uses is lit. A dot marks what any input so far has used."))};
    if (state->anatomy)
        return dv_narrate_phase(state->anatomy, state->phase);
    if (state->sketched)
        return dv_narrate_drawing(state->sketched);
    return dv_narrate(dv_state_get_shown(state),
                      state->position > 0 ? dv_state_get_frame(state, state->position - 1) : NULL);
}

static void on_changed(DvStage *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    if (changes & (DV_CHANGED_SUITE | DV_CHANGED_LENS | DV_CHANGED_SHOW))
        gtk_widget_queue_allocate(GTK_WIDGET(self));
    if (!state->suite || !(changes & (DV_CHANGED_TIMELINE | DV_CHANGED_PROGRESS | DV_CHANGED_LENS)))
        return;
    g_auto(DvNarration) narration = narrate(state);
    dv_label_print(self->headline, "%s", narration.headline);
    dv_label_print(self->detail, "%s", narration.detail);
    gtk_widget_set_visible(self->draw, !state->suite->features);
}

static DvChart *plot_confidence(const DvState *state)
{
    return dv_plot_confidence(state->frames, state->position);
}

static DvChart *plot_coverage(const DvState *state)
{
    return dv_plot_coverage(state->outcomes, dv_state_get_shown(state), &state->params.settings);
}

void dv_stage_bind(DvStage *self, DvSession *session)
{
    self->session = g_object_ref(session);
    dv_picture_view_bind(self->seed, session, DV_PICTURE_SEED);
    dv_picture_view_bind(self->now, session, DV_PICTURE_NOW);
    dv_picture_view_bind(self->change, session, DV_PICTURE_CHANGE);
    dv_changes_view_bind(self->changes, session);
    dv_heatmap_view_bind(DV_HEATMAP_VIEW(self->heatmaps), session, self->inspector);
    dv_inspector_bind(DV_INSPECTOR(self->inspector), session, true);
    dv_chart_view_bind(self->confidence, session, plot_confidence, DV_CHANGED_TIMELINE, true);
    dv_chart_view_bind(self->coverage, session, plot_coverage,
                       DV_CHANGED_OUTCOMES | DV_CHANGED_PARAMS | DV_CHANGED_TIMELINE, false);
    dv_drawing_bind(self->verdicts, session, draw_verdicts, DV_CHANGED_TIMELINE | DV_CHANGED_LENS);
    dv_slow_view_bind(DV_SLOW_VIEW(self->slowly), session);
    dv_map_view_bind(self->map, session);
    dv_sketch_pad_bind(DV_SKETCH_PAD(self->pad), session);
    dv_toy_view_bind(DV_TOY_VIEW(self->toy), session);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_stage_dispose(GObject *object)
{
    g_clear_handle_id(&DV_STAGE(object)->restyle, g_source_remove);
    dv_widget_unparent_children(GTK_WIDGET(object));
    g_clear_object(&DV_STAGE(object)->session);
    G_OBJECT_CLASS(dv_stage_parent_class)->dispose(object);
}

static void dv_stage_class_init(DvStageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dv_stage_dispose;
    widget_class->measure = dv_stage_measure;
    widget_class->size_allocate = dv_stage_size_allocate;
    g_type_ensure(DV_TYPE_CHANGES_VIEW);
    g_type_ensure(DV_TYPE_CHART_VIEW);
    g_type_ensure(DV_TYPE_HEATMAP_VIEW);
    g_type_ensure(DV_TYPE_INSPECTOR);
    g_type_ensure(DV_TYPE_PICTURE_VIEW);
    g_type_ensure(DV_TYPE_DRAWING);
    g_type_ensure(DV_TYPE_MAP_VIEW);
    g_type_ensure(DV_TYPE_SKETCH_PAD);
    g_type_ensure(DV_TYPE_SLOW_VIEW);
    g_type_ensure(DV_TYPE_TOY_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("stage"));
    gtk_widget_class_bind_template_child(widget_class, DvStage, words);
    gtk_widget_class_bind_template_child(widget_class, DvStage, headline);
    gtk_widget_class_bind_template_child(widget_class, DvStage, detail);
    gtk_widget_class_bind_template_child(widget_class, DvStage, pictures);
    gtk_widget_class_bind_template_child(widget_class, DvStage, seed);
    gtk_widget_class_bind_template_child(widget_class, DvStage, now);
    gtk_widget_class_bind_template_child(widget_class, DvStage, change);
    gtk_widget_class_bind_template_child(widget_class, DvStage, changes_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, changes);
    gtk_widget_class_bind_template_child(widget_class, DvStage, verdicts_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, verdicts);
    gtk_widget_class_bind_template_child(widget_class, DvStage, heatmaps);
    gtk_widget_class_bind_template_child(widget_class, DvStage, confidence_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, confidence);
    gtk_widget_class_bind_template_child(widget_class, DvStage, coverage_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, coverage);
    gtk_widget_class_bind_template_child(widget_class, DvStage, inspector);
    gtk_widget_class_bind_template_child(widget_class, DvStage, slowly);
    gtk_widget_class_bind_template_child(widget_class, DvStage, map_card);
    gtk_widget_class_bind_template_child(widget_class, DvStage, map);
    gtk_widget_class_bind_template_child(widget_class, DvStage, pad);
    gtk_widget_class_bind_template_child(widget_class, DvStage, toy);
    gtk_widget_class_bind_template_child(widget_class, DvStage, draw);
}

static void dv_stage_init(DvStage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
