#include "draw/network-layout.h"

#include "draw/network-grid.h"

/* In ems. */
#define TITLE_HEIGHT 2.0
#define MARGIN 1.0 /* On either side, for the wires that lead to the next row */
#define LEAST_WIDTH 6.3
#define MOST_WIDTH 13.0
#define LETTER_WIDTH 0.6
#define COLUMN_GAP 1.5
#define TRACK_GAP 0.7
#define FRAME_PAD 0.42
#define BYPASS 0.55 /* Below a box, for the sign of a skip connection inside it */
#define LANE_GAP 0.5
#define ROW_GAP 1.0
#define MODEL_GAP 0.6
#define MOST_BOX_HEIGHT 9.2

/* Wires that pass by boxes run in lanes below them. Beyond these they share the last. */
#define MOST_LANES 6
/* Of the usual type. */
#define SMALL_SCALE 0.85
#define LARGEST_SCALE 1.4
#define STEP 0.96
/* Type shrinks to this share of what fits, if that saves a row. */
#define LEAST_SHARE 0.84

typedef struct {
    double x, width;
    int row;
    guint lanes; /* A bit for each that is taken below it */
} Column;

typedef struct {
    int first, last; /* Columns */
    int depth;
    double top;    /* Of its boxes */
    double height; /* From there down to below its boxes and lanes */
} Row;

/* One model while it is laid out. */
typedef struct {
    DvNetworkLayout *layout;
    int model;
    DvNetworkFit fit;
    DvNetworkGrid grid;
    Column *columns;
    Row *rows;
    int n_rows;
} Placing;

static const DvGridColumn *get_column(const Placing *self, int column)
{
    return dv_network_grid_get_column(&self->grid, column);
}

static double measure_column(const Placing *self, int column)
{
    return get_column(self, column)->n_tracks * (self->fit.box_height + TRACK_GAP) - TRACK_GAP;
}

/* Places columns from `first` on, and returns the first that begins the next row. A row ends where the graph
 * is one wire wide, unless that leaves most of it empty. */
static int fill_row(Placing *self, int first)
{
    const int count = (int)self->grid.columns->len;
    double x = MARGIN + FRAME_PAD * get_column(self, first)->depth;
    int cut = first;
    for (int c = first; c < count; c++) {
        const DvGridColumn *column = get_column(self, c);
        x += c > first ? COLUMN_GAP + FRAME_PAD * (get_column(self, c - 1)->closes + column->opens) : 0;
        const double width = CLAMP(LETTER_WIDTH * column->letters + 1, LEAST_WIDTH, MOST_WIDTH);
        cut = !column->is_passed && x > 0.3 * self->fit.width ? c : cut;
        if (c > first && x + width + FRAME_PAD * column->depth + MARGIN > self->fit.width)
            return cut > first ? cut : c;
        self->columns[c] = (Column){x, width, .row = self->n_rows};
        x += width;
    }
    return count;
}

static void break_rows(Placing *self)
{
    for (int first = 0, end = 0; first < (int)self->grid.columns->len; first = end) {
        end = fill_row(self, first);
        Row row = {first, .last = end - 1};
        for (int c = first; c < end; c++) {
            row.height = MAX(row.height, measure_column(self, c) + BYPASS);
            row.depth = MAX(row.depth, get_column(self, c)->depth);
        }
        self->rows[self->n_rows++] = row;
    }
}

/* How far below the top of its target's row a link passes the boxes there, in the first lane that is free; or
 * 0 if it needs none. Links come by their targets, so an inner one comes before the one around it. */
static double take_lane(Placing *self, DvLink link)
{
    const int from = dv_network_grid_get_slot(&self->grid, link.from).column;
    const int to = dv_network_grid_get_slot(&self->grid, link.to).column;
    Row *row = &self->rows[self->columns[to].row];
    if (from < row->first ? to == row->first : dv_network_grid_is_clear(&self->grid, link))
        return 0;
    guint taken = 0;
    double height = 0;
    for (int c = MAX(from + 1, row->first); c <= to; c++) {
        taken |= self->columns[c].lanes;
        height = MAX(height, measure_column(self, c));
    }
    const int lane = MIN(g_bit_nth_lsf(~taken, -1), MOST_LANES - 1);
    for (int c = MAX(from + 1, row->first); c <= to; c++)
        self->columns[c].lanes |= 1U << lane;
    height += BYPASS + LANE_GAP * (lane + 0.8);
    row->height = MAX(row->height, height);
    return height;
}

/* Below its lanes, and below so many frames. */
static double get_foot(const Row *row, int frames)
{
    return row->top + row->height + FRAME_PAD * frames;
}

static void stack_rows(Placing *self)
{
    DvNetworkLayout *layout = self->layout;
    double y = layout->height + (self->model > 0 ? MODEL_GAP : 0);
    layout->titles[self->model] = (DvBox){MARGIN, y, self->fit.width - 2 * MARGIN, TITLE_HEIGHT - 0.3};
    y += TITLE_HEIGHT;
    for (Row *row = self->rows; row < self->rows + self->n_rows; row++) {
        const Column *last = &self->columns[row->last];
        row->top = y + DV_FRAME_HEADER * row->depth;
        layout->height = get_foot(row, row->depth) + 0.3;
        layout->width = MAX(layout->width,
                            last->x + last->width + FRAME_PAD * get_column(self, row->last)->depth + MARGIN);
        y = get_foot(row, row->depth) + ROW_GAP;
    }
    layout->n_rows += self->n_rows;
}

static DvBox place_slot(const Placing *self, DvSlot slot)
{
    const Column *column = &self->columns[slot.column];
    return (DvBox){column->x, self->rows[column->row].top + slot.track * (self->fit.box_height + TRACK_GAP),
                   column->width, self->fit.box_height};
}

/* A frame has a piece in each of its rows, which leaves room for the frames inside it. */
static void add_frame(const Placing *self, DvColumnSpan span)
{
    const DvBlockId id = {self->model, span.block};
    const int outer = dv_suite_get_block(self->layout->folds->suite, id)->depth - 1;
    for (int r = self->columns[span.first].row; r <= self->columns[span.last].row; r++) {
        const Row *row = &self->rows[r];
        const int first = MAX(span.first, row->first);
        const int last = MIN(span.last, row->last);
        int levels = 0;
        for (int c = first; c <= last; c++)
            levels = MAX(levels, get_column(self, c)->depth - outer);
        const double left = self->columns[first].x - FRAME_PAD * (get_column(self, first)->depth - outer);
        const double right = self->columns[last].x + self->columns[last].width +
                             FRAME_PAD * (get_column(self, last)->depth - outer);
        const double top = row->top - DV_FRAME_HEADER * levels;
        const DvNetworkShape frame = {
            id, {left, top, right - left, get_foot(row, levels) - top}, last<span.last, first> span.first};
        g_array_append_val(self->layout->frames, frame);
    }
}

static void turn(DvWire *wire, double x, double y)
{
    wire->corners[wire->n_corners++] = (DvCorner){x, y};
}

/* The middle of the gap after (+1) or before (-1) a column, outside the frames that end or begin there. */
static double find_gap(const Placing *self, int index, int side)
{
    const Column *column = &self->columns[index];
    const DvGridColumn *own = get_column(self, index);
    const Row *row = &self->rows[column->row];
    const int frames = side > 0 ? (index == row->last ? own->depth : own->closes) : own->opens;
    return column->x + (side > 0 ? column->width : 0) +
           side * (FRAME_PAD * frames + COLUMN_GAP * (side > 0 ? 0.4 : 0.6));
}

static void add_wire(const Placing *self, DvLink link, double lane)
{
    const DvSlot from = dv_network_grid_get_slot(&self->grid, link.from);
    const DvSlot to = dv_network_grid_get_slot(&self->grid, link.to);
    const Row *start = &self->rows[self->columns[from.column].row];
    const Row *end = &self->rows[self->columns[to.column].row];
    const DvBox source = place_slot(self, from);
    const DvBox target = place_slot(self, to);
    const double level = target.y + target.height / 2;
    DvWire wire = {{self->model, from.block},
                   {self->model, to.block},
                   .skips = to.column > from.column + 1 && !dv_network_grid_is_clear(&self->grid, link)};
    turn(&wire, source.x + source.width, source.y + source.height / 2);

    double x = start == end && lane == 0 ? find_gap(self, to.column, -1) : find_gap(self, from.column, 1);
    turn(&wire, x, wire.corners[0].y);
    if (start != end) {
        const double y = get_foot(start, start->depth) + ROW_GAP * (wire.skips ? 0.75 : 0.5);
        turn(&wire, x, y);
        x = MARGIN * (wire.skips ? 0.05 : 0.25);
        turn(&wire, x, y);
    }
    const bool comes_from_below = lane > 0 && to.track == get_column(self, to.column)->n_tracks - 1;
    if (lane > 0) {
        turn(&wire, x, end->top + lane);
        x = comes_from_below ? target.x + target.width / 2 : find_gap(self, to.column, -1);
        turn(&wire, x, end->top + lane);
    }
    turn(&wire, x, comes_from_below ? target.y + target.height : level);
    if (!comes_from_below)
        turn(&wire, target.x, level);
    g_array_append_val(self->layout->wires, wire);
}

static void add_model(DvNetworkLayout *layout, int model, DvNetworkFit fit)
{
    g_auto(DvNetworkGrid) grid = dv_network_grid_make(layout->folds, model);
    g_autofree Column *columns = g_new0(Column, grid.columns->len);
    g_autofree Row *rows = g_new0(Row, grid.columns->len);
    g_autofree double *lanes = g_new0(double, grid.links->len);
    Placing self = {layout, model, fit, grid, columns, .rows = rows};
    break_rows(&self);
    for (guint i = 0; i < grid.links->len; i++)
        lanes[i] = take_lane(&self, g_array_index(grid.links, DvLink, i));
    stack_rows(&self);
    for (int i = 0; i < (int)grid.slots->len; i++) {
        const DvSlot slot = dv_network_grid_get_slot(&grid, i);
        const DvNetworkShape box = {{model, slot.block}, .box = place_slot(&self, slot)};
        g_array_append_val(layout->boxes, box);
    }
    for (guint i = 0; i < grid.spans->len; i++)
        add_frame(&self, g_array_index(grid.spans, DvColumnSpan, i));
    for (guint i = 0; i < grid.links->len; i++)
        add_wire(&self, g_array_index(grid.links, DvLink, i), lanes[i]);
}

DvNetworkLayout *dv_network_layout_new(const DvFolds *folds, DvNetworkFit fit)
{
    DvNetworkLayout *layout = g_new0(DvNetworkLayout, 1);
    layout->folds = folds;
    layout->boxes = g_array_new(false, false, sizeof(DvNetworkShape));
    layout->frames = g_array_new(false, false, sizeof(DvNetworkShape));
    layout->wires = g_array_new(false, false, sizeof(DvWire));
    for (int k = 0; k < folds->suite->n_models; k++)
        add_model(layout, k, fit);
    return layout;
}

void dv_network_layout_free(DvNetworkLayout *layout)
{
    g_array_unref(layout->boxes);
    g_array_unref(layout->frames);
    g_array_unref(layout->wires);
    g_free(layout);
}

/* Its rows, or G_MAXINT if it is higher than `height` pixels. */
static int count_rows(const DvFolds *folds, DvNetworkFit fit, double height)
{
    g_autoptr(DvNetworkLayout) layout = dv_network_layout_new(folds, fit);
    return layout->height * fit.scale <= height ? layout->n_rows : G_MAXINT;
}

/* Type is not made larger if that makes a model wrap, and room that is left goes to the boxes. */
DvNetworkFit dv_network_fit(const DvFolds *folds, double width, double height, double em, double least)
{
    const int n = folds->suite->n_models;
    const DvNetworkFit small = {SMALL_SCALE * em, width / (SMALL_SCALE * em), DV_LEAST_BOX_HEIGHT};
    const int most_rows = count_rows(folds, small, height) == n ? n : G_MAXINT - 1;
    DvNetworkFit fit = {LARGEST_SCALE * em, width / (LARGEST_SCALE * em), DV_LEAST_BOX_HEIGHT};
    for (;;) {
        fit.box_height = fit.scale > em ? DV_BOX_HEIGHT_FOR_KIND + 0.8 : DV_LEAST_BOX_HEIGHT;
        if (fit.scale <= least || count_rows(folds, fit, height) <= most_rows)
            break;
        fit.scale = MAX(least, fit.scale * STEP);
        fit.width = width / fit.scale;
    }
    for (double scale = fit.scale, end = MAX(least, LEAST_SHARE * fit.scale); (scale *= STEP) >= end;) {
        const DvNetworkFit smaller = {scale, width / scale, DV_LEAST_BOX_HEIGHT};
        fit = count_rows(folds, smaller, height) < count_rows(folds, fit, height) ? smaller : fit;
    }
    for (DvNetworkFit taller = fit;
         taller.box_height <= MOST_BOX_HEIGHT && count_rows(folds, taller, height) < G_MAXINT;
         taller.box_height += 0.3)
        fit = taller;
    return fit;
}

/* ---- Finding things ---- */

static const DvNetworkShape *get_shape(const GArray *shapes, guint index)
{
    return &g_array_index(shapes, DvNetworkShape, index);
}

static DvBox get_header(const DvNetworkShape *frame)
{
    return (DvBox){frame->box.x, frame->box.y, frame->box.width, DV_FRAME_HEADER};
}

DvBlockId dv_network_layout_find(const DvNetworkLayout *layout, double x, double y)
{
    for (guint i = 0; i < layout->boxes->len; i++)
        if (get_shape(layout->boxes, i)->id.block > 0 &&
            dv_box_contains(get_shape(layout->boxes, i)->box, x, y))
            return get_shape(layout->boxes, i)->id;
    for (guint i = 0; i < layout->frames->len; i++)
        if (dv_box_contains(get_header(get_shape(layout->frames, i)), x, y))
            return get_shape(layout->frames, i)->id;
    return DV_NO_BLOCK_ID;
}

/* The index of the box that holds a block, or of the first box in it. */
static guint find_box(const DvNetworkLayout *layout, DvBlockId id)
{
    id = dv_folds_get_shown(layout->folds, id);
    guint index = 0;
    while (get_shape(layout->boxes, index)->id.model != id.model ||
           get_shape(layout->boxes, index)->id.block < id.block)
        index++;
    return index;
}

DvBox dv_network_layout_locate(const DvNetworkLayout *layout, DvBlockId id)
{
    for (guint i = 0; i < layout->frames->len; i++)
        if (dv_block_ids_equal(get_shape(layout->frames, i)->id, id))
            return get_header(get_shape(layout->frames, i));
    return get_shape(layout->boxes, find_box(layout, id))->box;
}

DvBlockId dv_network_layout_step(const DvNetworkLayout *layout, DvBlockId from, int dx, int dy)
{
    const int index = (int)find_box(layout, from);
    const DvBox here = get_shape(layout->boxes, index)->box;
    DvBlockId best = from;
    double least = INFINITY;
    for (int i = 0; i < (int)layout->boxes->len; i++) {
        const DvNetworkShape *other = get_shape(layout->boxes, i);
        const double ahead = dx != 0 ? (i - index) * dx : (other->box.y - here.y) * dy;
        const double distance = dx != 0 ? ahead : 20 * ahead + fabs(other->box.x - here.x);
        if (other->id.block > 0 && ahead > 0 && distance < least) {
            least = distance;
            best = other->id;
        }
    }
    return best;
}
