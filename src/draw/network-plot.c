#include "draw/network-plot.h"

#include "draw/picture.h"

/* At smaller scales there is no text, and at scales between these two a box has only its name. */
#define LEAST_FOR_NAMES 6
#define LEAST_FOR_SHAPES 8.5

/* In ems. */
#define RADIUS 0.55
#define PAD 0.45
#define LINE 1.15

#define MOST_THUMBNAIL 64 /* pixels */

/* ---- Words ---- */

char *dv_block_name_shape(const DvSuite *suite, DvBlockId id)
{
    const int node = dv_suite_get_vertex(suite, id)->node;
    const DvGrid *grid = dv_places_get_grid(dv_suite_get_places(suite, id.model), node);
    DvShape shape = suite->models[id.model].graph->nodes[node].shape;
    if (dv_grid_count(grid) == dv_shape_positions(shape))
        shape = (DvShape){grid->rows, grid->columns, shape.channels};
    return shape.height > 1  ? g_strdup_printf("%d×%d×%d", shape.height, shape.width, shape.channels)
           : shape.width > 1 ? g_strdup_printf("%d×%d", shape.width, shape.channels)
                             : g_strdup_printf("%d", shape.channels);
}

char *dv_block_name_kind(const DvSuite *suite, DvBlockId id)
{
    const int count = dv_suite_get_block(suite, id)->n_layers;
    return dv_suite_has_leaf(suite, id)
               ? dv_vertex_describe(dv_suite_get_vertex(suite, id), suite->models[id.model].graph)
               : g_strdup_printf(ngettext("%d layer", "%d layers", count), count);
}

char *dv_block_describe(const DvSuite *suite, DvBlockId id)
{
    const DvLayerBlock *block = dv_suite_get_block(suite, id);
    const DvVertex *vertices = dv_suite_get_blocks(suite, id.model)->vertices + block->first_vertex;
    double weights = 0;
    for (int v = 0; v < block->n_vertices; v++) {
        const DvNode *node = &suite->models[id.model].graph->nodes[vertices[v].operator_node];
        weights += dv_op_is_trainable(node->op) ? (double)node->n_weights + node->n_bias : 0;
    }
    g_autofree char *kind = dv_block_name_kind(suite, id);
    g_autofree char *shape = dv_block_name_shape(suite, id);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s · %s", kind, shape);
    if (block->n_neurons > 0)
        g_string_append_printf(g_string_append(text, " · "), _("%d neurons"), block->n_neurons);
    if (weights > 0)
        g_string_append_printf(g_string_append(text, " · "), _("%.0f weights"), weights);
    return g_string_free(text, FALSE);
}

/* ---- Drawing ---- */

typedef struct {
    const DvNetworkPlot *plot;
    const DvSuite *suite;
    DvCanvas canvas; /* With the plot's scale for its em */
    DvBox view;
    double reach;
    float *thumbnail; /* Of the input, once it is needed */
    DvShape thumbnail_shape;
} Painting;

static DvBox to_pixels(const Painting *self, DvBox box)
{
    const DvNetworkPlot *plot = self->plot;
    return (DvBox){round(plot->x + box.x * plot->scale), round(plot->y + box.y * plot->scale),
                   round(box.width * plot->scale), round(box.height * plot->scale)};
}

static bool shows(const Painting *self, DvBox box)
{
    const DvBox view = dv_box_inset(self->view, -self->plot->scale);
    return box.x < view.x + view.width && box.x + box.width > view.x && box.y < view.y + view.height &&
           box.y + box.height > view.y;
}

static DvColor get_tint(const Painting *self, int model, double strength)
{
    const bool dark = self->canvas.dark;
    return dv_color_mix(dv_palette_paper(dark), dv_palette_model(dark, model), strength);
}

/* A small triangle that points along (dx, dy), with its tip at (x, y). */
static void draw_tip(const DvCanvas *canvas, DvCorner tip, double dx, double dy, double size, DvColor color)
{
    cairo_move_to(canvas->cr, tip.x, tip.y);
    cairo_line_to(canvas->cr, tip.x - size * (dx + 0.6 * dy), tip.y - size * (dy + 0.6 * dx));
    cairo_line_to(canvas->cr, tip.x - size * (dx - 0.6 * dy), tip.y - size * (dy - 0.6 * dx));
    dv_canvas_fill(canvas, color);
}

/* The outline of what the keyboard is on, what is open, or what the search has found. */
static void draw_ring(const Painting *self, DvBlockId id, DvBox box)
{
    const DvNetworkPlot *plot = self->plot;
    const DvCanvas *canvas = &self->canvas;
    const DvFolds *folds = plot->layout->folds;
    const bool is_frame = folds->unfolded[id.model][id.block];
    const bool is_open =
        plot->opened.model >= 0 && dv_block_ids_equal(dv_folds_get_shown(folds, plot->opened), id);
    if (is_open || (is_frame ? folds->found[id.model][id.block] : dv_folds_holds_found(folds, id))) {
        dv_canvas_round_box(canvas, box, RADIUS * canvas->em);
        dv_canvas_stroke(canvas, is_open ? 3 : 2,
                         is_open ? dv_palette_accent(canvas->dark) : dv_palette_ink(canvas->dark, 0.8));
    }
    if (dv_block_ids_equal(plot->cursor, id)) {
        dv_canvas_round_box(canvas, dv_box_inset(box, -3.5), RADIUS * canvas->em + 3);
        cairo_set_dash(canvas->cr, (const double[]){5, 3}, 2, 0);
        dv_canvas_stroke(canvas, 2, dv_palette_accent(canvas->dark));
        cairo_set_dash(canvas->cr, NULL, 0, 0);
    }
}

static void draw_frame(const Painting *self, const DvNetworkShape *frame, DvBox box)
{
    const DvCanvas *canvas = &self->canvas;
    const DvLayerBlock *block = dv_suite_get_block(self->suite, frame->id);
    const double em = canvas->em;
    const bool is_hovered = dv_block_ids_equal(self->plot->hovered, frame->id);
    dv_canvas_fill_box(
        canvas, box, 1.4 * RADIUS * em,
        get_tint(self, frame->id.model, 0.02 + 0.065 * MIN(block->depth, 4) + 0.05 * is_hovered));
    draw_ring(self, frame->id, box);
    if (em < LEAST_FOR_NAMES)
        return;
    const double y = box.y + 0.5 * DV_FRAME_HEADER * em;
    g_autofree char *label =
        g_strconcat(frame->comes_on ? "… " : "", block->label, frame->goes_on ? " …" : "", NULL);
    draw_tip(canvas, (DvCorner){box.x + 0.95 * em, y + 0.25 * em}, 0, 1, 0.45 * em,
             dv_palette_ink(canvas->dark, 0.65));
    dv_canvas_text(
        canvas, box.x + 1.55 * em, y,
        (DvTextStyle){
            .size = 0.92, .bold = true, .strength = 0.72, .room = box.width - 1.8 * em, .keeps_end = true},
        label);
}

/* Rounds each corner of a line, as far as its neighbours allow. */
static void trace(cairo_t *cr, const DvCorner *corners, int count, double radius)
{
    cairo_move_to(cr, corners[0].x, corners[0].y);
    for (int i = 1; i < count - 1; i++) {
        const DvCorner at = corners[i];
        const double before = hypot(at.x - corners[i - 1].x, at.y - corners[i - 1].y);
        const double after = hypot(at.x - corners[i + 1].x, at.y - corners[i + 1].y);
        const double reach = MIN(radius, MIN(before, after) / 2);
        if (reach <= 0)
            continue;
        cairo_line_to(cr, at.x + (corners[i - 1].x - at.x) * reach / before,
                      at.y + (corners[i - 1].y - at.y) * reach / before);
        cairo_curve_to(cr, at.x, at.y, at.x, at.y, at.x + (corners[i + 1].x - at.x) * reach / after,
                       at.y + (corners[i + 1].y - at.y) * reach / after);
    }
    cairo_line_to(cr, corners[count - 1].x, corners[count - 1].y);
}

static void draw_wire(const Painting *self, const DvWire *wire)
{
    const DvNetworkPlot *plot = self->plot;
    const DvCanvas *canvas = &self->canvas;
    DvCorner corners[DV_MOST_CORNERS] = {0};
    DvCorner low = {INFINITY, INFINITY};
    DvCorner high = {-INFINITY, -INFINITY};
    for (int i = 0; i < wire->n_corners; i++) {
        corners[i] = (DvCorner){floor(plot->x + wire->corners[i].x * plot->scale) + 0.5,
                                floor(plot->y + wire->corners[i].y * plot->scale) + 0.5};
        low = (DvCorner){MIN(low.x, corners[i].x), MIN(low.y, corners[i].y)};
        high = (DvCorner){MAX(high.x, corners[i].x), MAX(high.y, corners[i].y)};
    }
    if (wire->n_corners < 2 || !shows(self, (DvBox){low.x, low.y, high.x - low.x, high.y - low.y}))
        return;

    const bool is_lit =
        dv_block_ids_equal(plot->hovered, wire->from) || dv_block_ids_equal(plot->hovered, wire->to);
    const DvColor color = wire->skips && !is_lit
                              ? dv_palette_model(canvas->dark, wire->to.model)
                              : dv_color_mix(dv_palette_paper(canvas->dark), dv_palette_ink(canvas->dark, 1),
                                             is_lit || canvas->high_contrast ? 0.9 : 0.45);
    DvCorner *last = &corners[wire->n_corners - 1];
    const double up = last->x == last[-1].x;
    const double size = 0.42 * canvas->em;
    draw_tip(canvas, *last, 1 - up, -up, size, color);
    *last = (DvCorner){last->x - (1 - up) * size / 2, last->y + up * size / 2};
    trace(canvas->cr, corners, wire->n_corners, 0.6 * canvas->em);
    dv_canvas_stroke(canvas, MAX(1, canvas->em / (wire->skips ? 8 : 10)), color);
}

static void draw_input(Painting *self, DvBox room)
{
    const DvShape shape = self->suite->input;
    if (!self->thumbnail) {
        const int step = (MAX(shape.width, shape.height) + MOST_THUMBNAIL - 1) / MOST_THUMBNAIL;
        const int stride = room.height > MOST_THUMBNAIL ? MAX(step / 2, 1) : step;
        const DvShape small = {(shape.height + stride - 1) / stride, (shape.width + stride - 1) / stride,
                               shape.channels};
        self->thumbnail_shape = small;
        self->thumbnail = g_new0(float, dv_shape_size(small));
        for (int p = 0; p < dv_shape_positions(small); p++)
            memcpy(self->thumbnail + (gsize)p * shape.channels,
                   self->plot->frame->ascent->input.pixels +
                       (gsize)(p / small.width * shape.width + p % small.width) * stride * shape.channels,
                   sizeof(float) * shape.channels);
    }
    dv_picture_draw(&self->canvas, MIN(shape.width, shape.height) > 1 ? dv_picture_fit(shape, room) : room,
                    self->thumbnail_shape, self->thumbnail);
}

/* The neurons of a block, or what stands in for them. */
static void draw_contents(Painting *self, DvBlockId id, DvBox room)
{
    const DvCanvas *canvas = &self->canvas;
    const DvLayerBlock *block = dv_suite_get_block(self->suite, id);
    if (block->n_neurons > 0) {
        const DvHeatStrip strip = dv_heat_strip_fit(room, block->first_neuron, block->n_neurons,
                                                    block->n_layers > 1, MAX(3, canvas->em / 4));
        dv_heatmap_draw_strip(&self->plot->heatmap, canvas, id.model, &strip, self->reach);
        dv_heatmap_mark_strip(&self->plot->heatmap, canvas, id.model, &strip);
        return;
    }
    const DvVertex *vertex = dv_suite_get_vertex(self->suite, id);
    dv_canvas_fill_box(canvas, room, 0.3 * canvas->em,
                       dv_vertex_is_attention(vertex) ? get_tint(self, id.model, 0.25)
                                                      : dv_palette_ink(canvas->dark, 0.05));
    if (canvas->em >= LEAST_FOR_SHAPES)
        dv_canvas_label(canvas, room,
                        (DvTextStyle){.align = 0.5, .size = 0.85, .strength = 0.75, .room = room.width},
                        dv_vertex_is_attention(vertex) ? _("its heads")
                        : block->first_vertex > 0      ? _("no neurons")
                                                       : _("features"));
}

/* A folded block is a stack of cards. */
static void draw_card(const Painting *self, DvBlockId id, DvBox box)
{
    const DvCanvas *canvas = &self->canvas;
    const double em = canvas->em;
    const bool is_folded = !dv_suite_has_leaf(self->suite, id);
    const double strength = dv_block_ids_equal(self->plot->hovered, id) || canvas->high_contrast ? 0.6 : 0.2;
    const DvColor paper = dv_color_mix(dv_palette_paper(canvas->dark), dv_palette_ink(canvas->dark, 1),
                                       canvas->dark ? 0.05 : 0);
    for (int card = is_folded; card >= 0; card--) {
        const double shift = card * MAX(round(0.25 * em), 1);
        const DvBox own = {box.x + shift, box.y + shift, box.width, box.height};
        dv_canvas_fill_box(canvas, own, RADIUS * em,
                           dv_color_mix(paper, dv_palette_ink(canvas->dark, 1), strength));
        dv_canvas_fill_box(canvas, dv_box_inset(own, 1), RADIUS * em - 1, paper);
    }
}

static void draw_words(const Painting *self, DvBlockId id, DvBox *room)
{
    const DvCanvas *canvas = &self->canvas;
    const double em = canvas->em;
    const DvLayerBlock *block = dv_suite_get_block(self->suite, id);
    const bool is_folded = block->n_vertices > 1;
    const int lines = em < LEAST_FOR_SHAPES ? 1
                      : block->first_vertex > 0 && room->height + 2 * PAD * em >= DV_BOX_HEIGHT_FOR_KIND * em
                          ? 3
                          : 2;
    const DvTextStyle faint = {.size = 0.85, .strength = 0.65, .room = room->width + PAD * em / 2};
    const double y = room->y + 0.45 * em;
    if (is_folded)
        draw_tip(canvas, (DvCorner){room->x + room->width, y}, 1, 0, 0.45 * em,
                 dv_palette_ink(canvas->dark, 0.65));
    dv_canvas_text(
        canvas, room->x, y,
        (DvTextStyle){.bold = true, .room = room->width - (is_folded ? 0.55 * em : 0), .keeps_end = true},
        block->label);
    for (int line = 1; line < lines; line++) {
        g_autofree char *text =
            line == lines - 1 ? dv_block_name_shape(self->suite, id) : dv_block_name_kind(self->suite, id);
        dv_canvas_text(canvas, room->x, y + line * LINE * em, faint, text);
    }
    const double used = round((lines * LINE + 0.05) * em);
    *room = (DvBox){room->x, room->y + used, room->width, room->height - used};
}

/* The wire that passes by a folded block, as a hint of the one inside. */
static void draw_skip(const Painting *self, DvBlockId id, DvBox box)
{
    const DvCanvas *canvas = &self->canvas;
    const double em = canvas->em;
    const double left = round(box.x - 0.62 * em) + 0.5;
    const double right = round(box.x + box.width + 0.58 * em) + 0.5;
    const double middle = box.y + box.height / 2;
    const double below = round(box.y + box.height + 0.52 * em) + 0.5;
    trace(canvas->cr, (const DvCorner[]){{left, middle}, {left, below}, {right, below}, {right, middle}}, 4,
          0.9 * em);
    dv_canvas_stroke(canvas, MAX(1, floor(em / 12)), dv_palette_model(canvas->dark, id.model));
}

static void draw_box(Painting *self, DvBlockId id, DvBox box)
{
    const DvCanvas *canvas = &self->canvas;
    const DvFolds *folds = self->plot->layout->folds;
    const DvLayerBlock *block = dv_suite_get_block(self->suite, id);
    DvBox room = dv_box_inset(box, MAX(round(PAD * canvas->em), 1));
    if (block->has_skip && block->n_vertices > 1)
        draw_skip(self, id, box);
    draw_card(self, id, box);
    if (block->first_vertex == 0 && !self->suite->features) {
        if (canvas->em >= LEAST_FOR_SHAPES && room.height >= room.width + 1.5 * canvas->em)
            draw_words(self, id, &room);
        draw_input(self, room);
    } else {
        if (canvas->em >= LEAST_FOR_NAMES)
            draw_words(self, id, &room);
        draw_contents(self, id, room);
    }
    if (folds->is_searching && !dv_folds_holds_found(folds, id))
        dv_canvas_fill_box(canvas, dv_box_inset(box, 1), RADIUS * canvas->em,
                           dv_color_fade(dv_palette_paper(canvas->dark), 0.7));
    draw_ring(self, id, box);
}

static char *name_answer(const DvSuite *suite, DvAnswer answer)
{
    return !dv_answer_is_finite(answer) ? g_strdup(_("no answer"))
           : suite->task.regress        ? dv_task_format(&suite->task, answer.value)
           : suite->task.tags           ? dv_tags_name_summary(answer, (const char *const *)suite->classes)
                                        : g_strdup(suite->classes[answer.class]);
}

static void draw_answer(const Painting *self, int model, DvBox box)
{
    const DvCanvas *canvas = &self->canvas;
    const DvAscent *ascent = self->plot->frame->ascent;
    const DvAnswer answer = ascent->answers[model];
    const double em = canvas->em;
    const DvBox pill = {box.x, round(box.y + box.height / 2 - 2.1 * em), box.width, round(4.2 * em)};
    dv_canvas_fill_box(canvas, pill, 1.6 * RADIUS * em, get_tint(self, model, 0.2));
    if (em < LEAST_FOR_NAMES)
        return;
    const bool has_share =
        dv_answer_is_finite(answer) && !self->suite->task.regress && !self->suite->task.tags;
    const bool dissents = ascent->is_finding && ascent->blamed == model;
    const DvTextStyle faint = {.align = 0.5, .size = 0.85, .strength = 0.75, .room = pill.width - PAD * em};
    const double x = pill.x + pill.width / 2;
    g_autofree char *name = name_answer(self->suite, answer);
    g_autofree char *share = g_strdup_printf("%.0f%%", 100 * answer.confidence);
    dv_canvas_text(canvas, x, pill.y + (has_share ? 0.85 : 1.35) * em, faint,
                   dissents ? _("differs, and says") : _("says"));
    dv_canvas_text(canvas, x, pill.y + (has_share ? 2.1 : 2.65) * em,
                   (DvTextStyle){.align = 0.5,
                                 .bold = true,
                                 .size = g_utf8_strlen(name, -1) > 8 ? 1 : 1.3,
                                 .room = faint.room,
                                 .among = (const char *const *)self->suite->classes},
                   name);
    if (has_share)
        dv_canvas_text(canvas, x, pill.y + 3.4 * em, faint, share);
    if (dissents) {
        dv_canvas_round_box(canvas, pill, 1.6 * RADIUS * em);
        dv_canvas_stroke(canvas, 2, dv_palette_ink(canvas->dark, 0.9));
    }
}

void dv_network_plot_draw(const DvNetworkPlot *plot, const DvCanvas *canvas, DvBox view)
{
    const DvNetworkLayout *layout = plot->layout;
    Painting self = {plot, layout->folds->suite, *canvas, view,
                     .reach = dv_heatmap_find_reach(&plot->heatmap)};
    self.canvas.em = plot->scale;
    for (guint i = 0; i < layout->frames->len; i++) {
        const DvNetworkShape *frame = &g_array_index(layout->frames, DvNetworkShape, i);
        if (shows(&self, to_pixels(&self, frame->box)))
            draw_frame(&self, frame, to_pixels(&self, frame->box));
    }
    for (guint i = 0; i < layout->wires->len; i++)
        draw_wire(&self, &g_array_index(layout->wires, DvWire, i));
    for (guint i = 0; i < layout->boxes->len; i++) {
        const DvNetworkShape *shape = &g_array_index(layout->boxes, DvNetworkShape, i);
        const DvBox box = to_pixels(&self, shape->box);
        if (shows(&self, box) && shape->id.block == 0)
            draw_answer(&self, shape->id.model, box);
        else if (shows(&self, box))
            draw_box(&self, shape->id, box);
    }

    /* Titles stay legible, and in view. */
    self.canvas.em = CLAMP(plot->scale, 0.75 * canvas->em, 1.25 * canvas->em);
    for (int k = 0; k < self.suite->n_models; k++) {
        DvBox box = to_pixels(&self, layout->titles[k]);
        box.x = MAX(box.x, view.x + 4);
        box.width = MAX(box.width, view.width / 2);
        if (shows(&self, box))
            dv_heatmap_draw_title(&plot->heatmap, &self.canvas, box, k, NULL);
    }
    g_free(self.thumbnail);
}
