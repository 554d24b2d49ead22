#include "app/model/export-model.h"

#include "export/animation.h"

#define CLIPBOARD_SCALE 2
#define PREVIEW_WIDTH 1300.0

const char *const dv_scope_names[] = {"explored", "all", "shown", "selected", "current", NULL};

struct _DvExportModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvExplorerQueue *queue;
    DvOutcomesModel *outcomes;
    const DvReview *review;
    GCancellable *cancellable; /* The jobs' own, since one that was cancelled still has to say so */
    int pending;
    DvPreview preview;
    GCancellable *previewing;
};

DvExportModel *dv_export_model_new(DvSetupModel *setup, DvExplorerQueue *queue, DvOutcomesModel *outcomes,
                                   DvReviewModel *review)
{
    DvExportModel *self = g_object_new(dv_export_model_get_type(), NULL);
    self->setup = dv_setup_model_get(setup);
    self->queue = queue;
    self->outcomes = outcomes;
    self->review = dv_review_model_get(review);
    self->cancellable = g_cancellable_new();
    dv_view_model_hold(DV_VIEW_MODEL(review), self); /* It holds the other three */
    return self;
}

void dv_export_model_cancel(DvExportModel *self)
{
    dv_cancellable_renew(&self->cancellable);
}

/* It writes a figure, else frames, else findings. */
typedef struct {
    DvExportModel *model; /* Held, so that the folder of Explore's findings is */
    GCancellable *cancellable;
    char *path;
    DvFigure *figure;
    GPtrArray *frames;

    DvExport export;
    char *folder, *beside, *suite, *seeds;
    DvSelection *selection; /* NULL for all that the folder holds */
    DvMarks *marks;
    bool takes_one, previews;
    guint place; /* Of that one */

    guint count;
    GdkTexture *texture;
} Job;

static bool put_figure(Job *job, GError **error)
{
    if (job->path) {
        g_autoptr(GBytes) bytes =
            dv_figure_encode(job->figure, (DvFigureFormat)(job->export.format - DV_EXPORT_PNG));
        return dv_export_write_file(job->path, bytes, true, error);
    }
    const double width = job->previews ? PREVIEW_WIDTH : job->export.width.pixels;
    g_autoptr(DvFigure) image =
        dv_figure_render(job->figure, width > 0 ? width / dv_figure_get_width(job->figure) : CLIPBOARD_SCALE);
    const int height = cairo_image_surface_get_height(image);
    const gsize stride = cairo_image_surface_get_stride(image);
    g_autoptr(GBytes) pixels = g_bytes_new(cairo_image_surface_get_data(image), stride * height);
    job->texture = gdk_memory_texture_new(cairo_image_surface_get_width(image), height, GDK_MEMORY_DEFAULT,
                                          pixels, stride);
    return true;
}

/* The review's catalog is its own thread's, and may be out of date, so the folder is read again. */
static bool put_findings(Job *job, GError **error)
{
    g_autoptr(DvCatalog) catalog = dv_catalog_open(job->folder, job->cancellable, error);
    g_autoptr(DvCatalog) beside =
        catalog && job->beside ? dv_catalog_open(job->beside, job->cancellable, error) : NULL;
    if (!catalog || (job->beside && !beside))
        return false;
    DvQuery all = DV_QUERY_ALL;
    all.sort = job->export.format == DV_EXPORT_HTML ? DV_SORT_DISTANCE : DV_SORT_ORDER;
    g_autoptr(DvSelection) selection = job->selection
                                           ? dv_selection_move(job->selection, catalog, job->marks, error)
                                           : dv_query_run(&all, catalog, job->marks);
    if (!selection)
        return false;
    g_autoptr(DvSelection) one = job->takes_one && job->place < selection->hits->len
                                     ? dv_selection_pick(selection, &job->place, 1)
                                     : NULL;
    DvExport export = job->export;
    export.selection = one ? one : selection;
    export.path = job->path;
    export.replace = true;
    export.beside = beside;
    export.cancellable = job->cancellable;
    export.suite = job->suite;
    export.seeds = job->seeds;
    job->count = export.subject < DV_SUBJECT_GRID ? export.selection->hits->len : 0;
    if (job->path)
        return dv_export(&export, error);
    job->figure = dv_export_draw(&export, error);
    return job->figure && put_figure(job, error);
}

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    if (!job->frames)
        return job->figure ? put_figure(job, error) : put_findings(job, error);
    g_autoptr(GBytes) bytes = dv_animation_encode(job->frames, job->cancellable, error);
    return bytes && dv_export_write_file(job->path, bytes, true, error);
}

static bool work_in_turn(gpointer data, DvExplorer *explorer, GError **error)
{
    return work(data, NULL, error);
}

static void finish(gpointer data, const GError *error)
{
    const Job *job = data;
    DvViewModel *model = &job->model->parent;
    g_autofree char *name = job->path ? g_filename_display_basename(job->path) : NULL;
    if (error && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        dv_view_model_notify(model, _("The export was cancelled, and left nothing behind."));
    } else if (error) {
        dv_view_model_notify(model, "%s", error->message);
    } else if (job->texture) {
        gdk_clipboard_set_texture(gdk_display_get_clipboard(gdk_display_get_default()), job->texture);
        dv_view_model_notify(model, _("The figure is on the clipboard"));
    } else if (job->count > 0) {
        dv_view_model_notify(
            model, ngettext("Exported %d finding to “%s”", "Exported %d findings to “%s”", job->count),
            (int)job->count, name);
    } else {
        dv_view_model_notify(model, _("Exported “%s”"), name);
    }
    if (!error && job->path)
        dv_view_model_offer_file(model, job->path);
    dv_view_model_set_busy(model, --job->model->pending > 0);
}

static void finish_preview(gpointer data, const GError *error)
{
    Job *job = data;
    DvExportModel *self = job->model;
    if (g_cancellable_is_cancelled(job->cancellable))
        return;
    dv_export_model_preview(self, NULL);
    self->preview = (DvPreview){g_steal_pointer(&job->texture),
                                .failure = error ? g_utf8_make_valid(error->message, -1) : NULL};
    dv_view_model_changed(&self->parent);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_object_unref(job->model);
    g_object_unref(job->cancellable);
    g_clear_object(&job->texture);
    g_clear_pointer(&job->figure, dv_figure_free);
    g_clear_pointer(&job->frames, g_ptr_array_unref);
    g_clear_pointer(&job->selection, dv_selection_unref);
    g_clear_pointer(&job->marks, dv_marks_unref);
    g_free(job->path);
    g_free(job->folder);
    g_free(job->beside);
    g_free(job->suite);
    g_free(job->seeds);
}

/* `explored` puts it behind whatever is still being written to the folder of Explore's findings. */
static void push(DvExportModel *self, Job job, const char *path, bool explored)
{
    job.model = g_object_ref(self);
    job.export.device = self->setup->device;
    job.cancellable =
        g_object_ref(job.previews ? dv_cancellable_renew(&self->previewing) : self->cancellable);
    job.path = g_strdup(path);
    const DvDoneFunc done = job.previews ? finish_preview : finish;
    GCancellable *dropped = job.previews ? job.cancellable : NULL;
    if (explored)
        dv_explorer_queue_push(self->queue, dropped, NULL, work_in_turn, done, DV_COPY(job), job_free);
    else
        dv_view_model_run(&self->parent, dropped, work, done, DV_COPY(job), job_free);
    self->pending += !job.previews;
    dv_view_model_set_busy(&self->parent, self->pending > 0);
}

guint dv_export_model_count(DvExportModel *self, DvScope scope)
{
    const DvExplored *explored = dv_outcomes_model_get(self->outcomes);
    const DvReview *review = self->review;
    switch (scope) {
    case DV_SCOPE_EXPLORED:
        return explored->folder ? explored->outcomes->found : 0;
    case DV_SCOPE_ALL:
        return review->selection ? review->selection->total : 0;
    case DV_SCOPE_SHOWN:
        return dv_review_count(review);
    case DV_SCOPE_PICKED:
        return dv_review_count_picked(review);
    default:
        return review->place >= 0;
    }
}

static DvSelection *dup_selection(const DvReview *review, DvScope scope)
{
    return scope == DV_SCOPE_SHOWN     ? dv_selection_ref(review->selection)
           : scope == DV_SCOPE_PICKED  ? dv_review_dup_picked(review)
           : scope == DV_SCOPE_CURRENT ? dv_selection_pick(review->selection, &(guint){review->place}, 1)
                                       : NULL;
}

/* Fills in where the findings are. */
static void push_findings(DvExportModel *self, DvScope scope, Job job, const char *beside)
{
    const DvExport export = job.export;
    const DvExplored *own = dv_outcomes_model_get(self->outcomes);
    const DvReview *review = self->review;
    if (dv_export_model_count(self, scope) == 0) {
        dv_view_model_notify(
            &self->parent,
            _("There is nothing to export yet. Play until the models disagree, or run a campaign."));
        return;
    }
    const bool explored = scope == DV_SCOPE_EXPLORED || !review->folder;
    if (explored && scope <= DV_SCOPE_ALL && export.format == DV_EXPORT_RUN) {
        dv_outcomes_model_export(self->outcomes, export.path);
        return;
    }
    const bool fits = explored || dv_setup_fits(self->setup, dv_review_get_run(review));
    job.folder = g_strdup(explored ? own->folder : review->folder);
    job.beside = g_strdup(beside);
    job.suite = fits ? g_strdup(dv_suite_get_address(self->setup->suite)) : NULL;
    job.seeds = fits ? g_strdup(dv_seeds_get_source(self->setup->seeds)->path) : NULL;
    job.selection = dup_selection(review, scope);
    job.marks = dv_marks_ref(explored ? own->marks : review->marks);
    push(self, job, export.path, explored);
}

void dv_export_model_write(DvExportModel *self, DvScope scope, DvExport export, const char *beside)
{
    push_findings(self, scope, (Job){.export = export}, beside);
}

static void push_request(DvExportModel *self, const DvFigureRequest *request, bool previews)
{
    push_findings(self, request->scope,
                  (Job){.export = request->export,
                        .takes_one = request->export.subject < DV_SUBJECT_GRID,
                        .previews = previews,
                        .place = request->place},
                  NULL);
}

void dv_export_model_write_request(DvExportModel *self, DvFigureRequest request)
{
    push_request(self, &request, false);
}

void dv_export_model_preview(DvExportModel *self, const DvFigureRequest *request)
{
    self->preview.is_stale = request != NULL;
    if (request) {
        push_request(self, request, true);
        dv_view_model_changed(&self->parent);
        return;
    }
    dv_cancellable_clear(&self->previewing);
    g_clear_object(&self->preview.texture);
    g_clear_pointer(&self->preview.failure, g_free);
}

const DvPreview *dv_export_model_get_preview(DvExportModel *self)
{
    return &self->preview;
}

void dv_export_model_write_figure(DvExportModel *self, DvFigure *figure, const char *path)
{
    const DvExportFormat format = path ? (DvExportFormat)dv_export_guess_format(path) : DV_EXPORT_PNG;
    push(self, (Job){.figure = figure, .export.format = format}, path, false);
}

void dv_export_model_write_animation(DvExportModel *self, GPtrArray *frames, const char *path)
{
    push(self, (Job){.frames = frames}, path, false);
}

static void clear(DvExportModel *self)
{
    dv_export_model_preview(self, NULL);
    g_object_unref(self->cancellable);
}

DV_DEFINE_VIEW_MODEL(DvExportModel, dv_export_model, NULL, NULL, clear)
