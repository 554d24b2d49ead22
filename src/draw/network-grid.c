#include "draw/network-grid.h"

#define TRACK_BITS 64
#define ANSWER_LETTERS 11

typedef struct {
    DvNetworkGrid grid;
    const DvBlockTree *tree;
    const bool *unfolded;
    int *holders; /* The slot of each vertex so far */
    int floor;    /* The first column that is not behind a frame's edge */
} Filling;

static guint64 get_bit(int track)
{
    return G_GUINT64_CONSTANT(1) << MIN(track, TRACK_BITS - 1);
}

/* Its links are those from `first_link` on. A box with one keeps to the track of its source. */
static void add_slot(Filling *self, int block, guint first_link, int depth, int letters)
{
    DvNetworkGrid *grid = &self->grid;
    DvSlot slot = {block, .column = self->floor};
    for (guint i = first_link; i < grid->links->len; i++) {
        const DvSlot source = dv_network_grid_get_slot(grid, g_array_index(grid->links, DvLink, i).from);
        slot.column = MAX(slot.column, source.column + 1);
        slot.track =
            grid->links->len == first_link + 1 && slot.column == source.column + 1 ? source.track : 0;
    }
    g_array_set_size(grid->columns, MAX((int)grid->columns->len, slot.column + 1));
    DvGridColumn *column = dv_network_grid_get_column(grid, slot.column);
    slot.track = MAX(slot.track, column->n_tracks);
    column->n_tracks = slot.track + 1;
    column->taken |= get_bit(slot.track);
    column->depth = depth;
    column->letters = MAX(column->letters, letters);
    g_array_append_val(grid->slots, slot);
}

static void add_link(DvNetworkGrid *grid, guint first_link, DvLink link)
{
    for (guint i = first_link; i < grid->links->len; i++)
        if (g_array_index(grid->links, DvLink, i).from == link.from)
            return;
    g_array_append_val(grid->links, link);
}

static void add_box(Filling *self, int index)
{
    const DvLayerBlock *block = &self->tree->blocks[index];
    const guint first_link = self->grid.links->len;
    const int slot = (int)self->grid.slots->len;
    for (int v = block->first_vertex; v < block->first_vertex + block->n_vertices; v++) {
        const DvVertex *vertex = &self->tree->vertices[v];
        self->holders[v] = slot;
        for (int k = 0; k < vertex->n_inputs; k++)
            if (vertex->inputs[k] < block->first_vertex)
                add_link(&self->grid, first_link, (DvLink){self->holders[vertex->inputs[k]], slot});
    }
    add_slot(self, index, first_link, block->depth - 1,
             (int)g_utf8_strlen(block->label, -1) + (block->n_vertices > 1));
}

static void add_children(Filling *self, int parent)
{
    DvNetworkGrid *grid = &self->grid;
    for (int b = parent + 1; b < self->tree->blocks[parent].end; b = self->tree->blocks[b].end) {
        if (!self->unfolded[b]) {
            add_box(self, b);
            continue;
        }
        const guint index = grid->spans->len;
        const int first = self->floor = (int)grid->columns->len;
        g_array_append_vals(grid->spans, &(DvColumnSpan){b, .first = first}, 1);
        add_children(self, b);
        self->floor = (int)grid->columns->len;
        g_array_index(grid->spans, DvColumnSpan, index).last = self->floor - 1;
        dv_network_grid_get_column(grid, first)->opens++;
        dv_network_grid_get_column(grid, self->floor - 1)->closes++;
    }
}

DvNetworkGrid dv_network_grid_make(const DvFolds *folds, int model)
{
    const DvBlockTree *tree = dv_suite_get_blocks(folds->suite, model);
    g_autofree int *holders = g_new0(int, tree->n_vertices);
    Filling self = {{g_array_new(false, false, sizeof(DvSlot)), g_array_new(false, false, sizeof(DvLink)),
                     g_array_new(false, false, sizeof(DvColumnSpan)),
                     g_array_new(false, true, sizeof(DvGridColumn))},
                    tree,
                    folds->unfolded[model],
                    .holders = holders};
    DvNetworkGrid *grid = &self.grid;
    add_children(&self, 0);

    const int answer = (int)grid->slots->len;
    self.floor = (int)grid->columns->len;
    add_link(grid, grid->links->len, (DvLink){answer - 1, answer});
    add_slot(&self, 0, grid->links->len - 1, 0, ANSWER_LETTERS);

    for (guint i = 0; i < grid->links->len; i++) {
        const DvLink link = g_array_index(grid->links, DvLink, i);
        const DvSlot from = dv_network_grid_get_slot(grid, link.from);
        for (int c = from.column + 1; c <= dv_network_grid_get_slot(grid, link.to).column; c++)
            dv_network_grid_get_column(grid, c)->is_passed |= c > from.column + 1 || from.track > 0;
    }
    return self.grid;
}

void dv_network_grid_clear(DvNetworkGrid *grid)
{
    g_array_unref(grid->slots);
    g_array_unref(grid->links);
    g_array_unref(grid->spans);
    g_array_unref(grid->columns);
}

bool dv_network_grid_is_clear(const DvNetworkGrid *grid, DvLink link)
{
    const DvSlot from = dv_network_grid_get_slot(grid, link.from);
    for (int c = from.column + 1; c < dv_network_grid_get_slot(grid, link.to).column; c++)
        if (dv_network_grid_get_column(grid, c)->taken & get_bit(from.track))
            return false;
    return true;
}
