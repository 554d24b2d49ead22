#include "app/findings/gallery.h"

#include "app/findings/finding-list.h"
#include "draw/tile.h"

enum {
    MOST_COLUMNS = 16,
    LOT = 48, /* Thumbnails for one job. The next lot is chosen afresh, so scrolling leaves no backlog */
    MOST_THUMBNAILS = 1500, /* 42 MB at a scale of 1 */
};

/* GTK keeps several screens of tiles alive, and would have them all drawn. */
typedef struct {
    DvGallery *gallery;
    GPtrArray *tiles;  /* The list that it is in */
    GtkListItem *item; /* Weak */
    GtkWidget *area;
    bool in_sight;
    /* What it was last asked to draw. */
    DvHit hit;
    bool has_thumbnail;
    guint marks;
} Tile;

struct _DvGallery {
    AdwBin parent;
    GtkWidget *scroller, *grid;

    DvReviewModel *model;
    const DvReview *review;
    const DvSelection *selection; /* These two are as last seen, and only to compare with */
    const DvMarks *marked;
    GCancellable *reading; /* NULL unless thumbnails are being read */
    GPtrArray *tiles;
    GHashTable *thumbnails; /* A finding's index → its image */
    guint source, edition, marks;
    int place;
    bool wants_focus;
};

static guint get_place(const Tile *tile)
{
    return tile->item ? gtk_list_item_get_position(tile->item) : GTK_INVALID_LIST_POSITION;
}

static DvHit get_hit(const Tile *tile)
{
    const DvReview *review = tile->gallery->review;
    const guint place = get_place(tile);
    return place < dv_review_count(review) ? g_array_index(review->selection->hits, DvHit, place)
                                           : (DvHit){0};
}

static cairo_surface_t *get_thumbnail(const DvGallery *self, const DvFinding *finding)
{
    return g_hash_table_lookup(self->thumbnails, GINT_TO_POINTER(finding->index));
}

static void draw_tile(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const Tile *tile = data;
    const DvReview *review = tile->gallery->review;
    const DvHit hit = get_hit(tile);
    if (!tile->in_sight || !hit.finding)
        return;
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    dv_tile_draw(&canvas, (width - DV_TILE_SIDE) >> 1, dv_review_get_run(review), hit,
                 dv_marks_get(review->marks, hit.finding->id), &review->query,
                 get_thumbnail(tile->gallery, hit.finding));
}

/* ---- Thumbnails ---- */

typedef struct {
    DvGallery *gallery;
    DvCatalog *catalog;
    guint source;
    int scale, count;
    const DvFinding *findings[LOT];
    cairo_surface_t *images[LOT];
} Job;

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    for (int i = 0; i < job->count; i++)
        job->images[i] = dv_tile_load_thumbnail(job->catalog->run, job->findings[i], job->scale);
    return true;
}

static void ask_for_survey(DvGallery *self)
{
    if (gtk_widget_get_realized(GTK_WIDGET(self)))
        gdk_frame_clock_request_phase(gtk_widget_get_frame_clock(GTK_WIDGET(self)),
                                      GDK_FRAME_CLOCK_PHASE_LAYOUT);
}

static gboolean is_far(gpointer index, gpointer image, gpointer data)
{
    const DvGallery *self = data;
    for (guint i = 0; i < self->tiles->len; i++) {
        const Tile *tile = self->tiles->pdata[i];
        const DvFinding *finding = tile->in_sight ? get_hit(tile).finding : NULL;
        if (finding && finding->index == GPOINTER_TO_INT(index))
            return FALSE;
    }
    return TRUE;
}

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvGallery *self = job->gallery;
    g_clear_object(&self->reading);
    if (g_hash_table_size(self->thumbnails) > MOST_THUMBNAILS)
        g_hash_table_foreach_remove(self->thumbnails, is_far, self);
    for (int i = 0; job->source == self->source && i < job->count; i++)
        g_hash_table_insert(self->thumbnails, GINT_TO_POINTER(job->findings[i]->index),
                            g_steal_pointer(&job->images[i]));
    ask_for_survey(self);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    for (int i = 0; i < job->count; i++)
        g_clear_pointer(&job->images[i], cairo_surface_destroy);
    dv_catalog_unref(job->catalog);
}

/* ---- Keeping the tiles up to date ---- */

static void update_tile(DvGallery *self, Tile *tile)
{
    graphene_rect_t bounds;
    tile->in_sight = gtk_widget_get_mapped(tile->area) &&
                     gtk_widget_compute_bounds(tile->area, self->scroller, &bounds) &&
                     bounds.origin.y + bounds.size.height > 0 &&
                     bounds.origin.y < (float)gtk_widget_get_height(self->scroller);
    const DvHit hit = tile->in_sight ? get_hit(tile) : (DvHit){0};
    const bool has_thumbnail = hit.finding && get_thumbnail(self, hit.finding);
    if (hit.finding != tile->hit.finding || hit.alike != tile->hit.alike ||
        has_thumbnail != tile->has_thumbnail || (hit.finding && tile->marks != self->marks))
        gtk_widget_queue_draw(tile->area);
    if (hit.finding && hit.finding != tile->hit.finding) {
        g_autofree char *name = dv_finding_narrate(dv_review_get_run(self->review), hit.finding);
        dv_widget_set_name_for_readers(gtk_widget_get_parent(tile->area), name);
    }
    tile->hit = hit;
    tile->has_thumbnail = has_thumbnail;
    tile->marks = self->marks;
    if (self->wants_focus && hit.finding && (int)get_place(tile) == self->review->place)
        self->wants_focus = !gtk_widget_grab_focus(gtk_widget_get_parent(tile->area));
}

/* After each layout, when the tiles have their places. */
static void survey(DvGallery *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    Job job = {self, .source = self->source, .scale = gtk_widget_get_scale_factor(GTK_WIDGET(self))};
    for (guint i = 0; i < self->tiles->len; i++) {
        Tile *tile = self->tiles->pdata[i];
        update_tile(self, tile);
        if (tile->hit.finding && !tile->has_thumbnail && job.count < LOT)
            job.findings[job.count++] = tile->hit.finding;
    }
    if (job.count > 0 && !self->reading) {
        job.catalog = dv_catalog_ref(self->review->selection->catalog);
        dv_view_model_run(DV_VIEW_MODEL(self->model), dv_cancellable_renew(&self->reading), work, finish,
                          DV_COPY(job), job_free);
    }
}

bool dv_gallery_is_complete(DvGallery *self)
{
    bool any = false;
    for (guint i = 0; i < self->tiles->len; i++) {
        const Tile *tile = self->tiles->pdata[i];
        if (tile->hit.finding && !tile->has_thumbnail)
            return false;
        any |= tile->has_thumbnail;
    }
    return any;
}

void dv_gallery_focus(DvGallery *self)
{
    self->wants_focus = true;
    if (self->review->place >= 0)
        gtk_widget_activate_action(self->grid, "list.scroll-to-item", "u", self->review->place);
    ask_for_survey(self);
}

static void on_changed(DvGallery *self)
{
    const DvReview *review = self->review;
    const bool is_new = self->selection != review->selection;
    if (self->source != review->source)
        g_hash_table_remove_all(self->thumbnails);

    /* The view follows the current finding, unless a running campaign has only moved it along. */
    GtkWidget *focus = gtk_widget_get_focus_child(self->grid);
    const bool moved =
        self->edition != review->edition || (self->place != review->place && (focus || !is_new));
    if (moved && review->place >= 0)
        gtk_widget_activate_action(self->grid, "list.scroll-to-item", "u", review->place);
    self->wants_focus |= moved && focus && dv_review_count_picked(review) == 1;
    self->marks += is_new || self->marked != review->marks;
    self->selection = review->selection;
    self->marked = review->marks;
    self->source = review->source;
    self->edition = review->edition;
    self->place = review->place;
    ask_for_survey(self);
}

static void tile_free(gpointer data)
{
    Tile *tile = data;
    g_ptr_array_remove(tile->tiles, tile);
    g_ptr_array_unref(tile->tiles);
    g_clear_weak_pointer(&tile->item);
    g_free(tile);
}

static void on_set_up(DvGallery *self, GtkListItem *item)
{
    Tile *tile = g_new(Tile, 1);
    *tile = (Tile){self, g_ptr_array_ref(self->tiles),
                   .area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", DV_TILE_SIDE,
                                        "content-height", DV_TILE_HEIGHT, NULL)};
    g_set_weak_pointer(&tile->item, item);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(tile->area), draw_tile, tile, tile_free);
    gtk_list_item_set_child(item, tile->area);
    g_ptr_array_add(self->tiles, tile);
}

static void on_activated(DvGallery *self, guint place)
{
    dv_review_model_go_to(self->model, place);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.replay", NULL);
}

static void on_realize(GtkWidget *self)
{
    g_signal_connect_object(gtk_widget_get_frame_clock(self), "layout", G_CALLBACK(survey), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

void dv_gallery_bind(DvGallery *self, DvReviewModel *model)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    self->tiles = g_ptr_array_new();
    self->thumbnails = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)cairo_surface_destroy);
    self->model = model;
    self->review = dv_review_model_get(model);
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_set_up), self);

    self->grid = gtk_grid_view_new(dv_finding_list_new(model), factory);
    gtk_grid_view_set_max_columns(GTK_GRID_VIEW(self->grid), MOST_COLUMNS);
    gtk_widget_add_css_class(self->grid, "gallery");
    dv_widget_set_name_for_readers(self->grid, _("Findings"));
    g_signal_connect_swapped(self->grid, "activate", G_CALLBACK(on_activated), self);
    self->scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->grid, "hscrollbar-policy",
                                  GTK_POLICY_NEVER, NULL);
    adw_bin_set_child(ADW_BIN(self), self->scroller);
    g_signal_connect_after(self, "realize", G_CALLBACK(on_realize), NULL);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void clear(DvGallery *self)
{
    dv_cancellable_clear(&self->reading);
    g_clear_pointer(&self->tiles, g_ptr_array_unref);
    g_clear_pointer(&self->thumbnails, g_hash_table_unref);
}

DV_DEFINE_WIDGET(DvGallery, dv_gallery, ADW_TYPE_BIN, clear, , )
