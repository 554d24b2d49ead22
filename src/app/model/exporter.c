#include "app/model/exporter.h"

#include <gdk/gdk.h>

#include "app/model/review.h"
#include "export/animation.h"
#include "export/replays.h"

#define CLIPBOARD_SCALE 2

const char *const dv_scope_names[] = {"explored", "all", "shown", "selected", "current", NULL};

DvExporter *dv_exporter_new(DvSession *session)
{
    DvExporter *self = g_new(DvExporter, 1);
    *self = (DvExporter){0, session, dv_worker_new(), g_cancellable_new()};
    return self;
}

void dv_exporter_free(DvExporter *self)
{
    dv_worker_free(self->worker);
    g_object_unref(self->cancellable);
    g_free(self);
}

void dv_exporter_cancel(DvExporter *self)
{
    g_cancellable_cancel(self->cancellable);
    g_object_unref(self->cancellable);
    self->cancellable = g_cancellable_new();
}

/* It writes a figure, else frames, else findings. */
typedef struct {
    DvExporter *exporter;
    GCancellable *cancellable;
    char *path;
    DvFigure *figure;
    GPtrArray *frames;

    DvExport export;
    char *folder, *beside, *suite, *seeds;
    DvSelection *selection; /* NULL for all that the folder holds */
    DvMarks *marks;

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
    g_autoptr(DvFigure) image = dv_figure_render(job->figure, CLIPBOARD_SCALE);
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
    const DvExport export = {selection,  job->export.format, job->path,           true,
                             beside,     job->cancellable,   job->export.subject, job->suite,
                             job->seeds, job->export.device};
    if (!selection)
        return false;
    job->count = export.subject < DV_SUBJECT_BY_MODEL ? selection->hits->len : 0;
    if (job->path)
        return dv_export(&export, error);
    job->figure = dv_replays_draw(&export, error);
    return job->figure && put_figure(job, error);
}

static bool work(void *data, GError **error)
{
    Job *job = data;
    if (!job->frames)
        return job->figure ? put_figure(job, error) : put_findings(job, error);
    g_autoptr(GBytes) bytes = dv_animation_encode(job->frames, job->cancellable, error);
    return bytes && dv_export_write_file(job->path, bytes, true, error);
}

static void finish(void *data, const GError *error)
{
    const Job *job = data;
    DvSession *session = job->exporter->session;
    g_autofree char *name = job->path ? g_filename_display_basename(job->path) : NULL;
    job->exporter->pending--;
    if (error && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        dv_session_notify(session, _("The export was cancelled, and left nothing behind."));
    } else if (error) {
        dv_session_notify(session, "%s", error->message);
    } else if (job->texture) {
        gdk_clipboard_set_texture(gdk_display_get_clipboard(gdk_display_get_default()), job->texture);
        dv_session_notify(session, _("The figure is on the clipboard"));
    } else if (job->count > 0) {
        dv_session_notify(session,
                          ngettext("Exported %d finding to “%s”", "Exported %d findings to “%s”", job->count),
                          (int)job->count, name);
    } else {
        dv_session_notify(session, _("Exported “%s”"), name);
    }
    dv_session_emit(session, DV_CHANGED_EXPORTS);
}

static void job_free(void *data)
{
    Job *job = data;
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
    g_free(job);
}

/* `explored` puts it behind whatever the session is still writing to its scratch folder. */
static void push(DvExporter *self, Job job, const char *path, bool explored)
{
    static const DvJobKind kind = {work, finish, job_free};
    job.exporter = self;
    job.export.device = dv_session_get_state(self->session)->device;
    job.cancellable = g_object_ref(self->cancellable);
    job.path = g_strdup(path);
    if (explored)
        dv_session_queue(self->session, &kind, g_memdup2(&job, sizeof job));
    else
        dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
    self->pending++;
    dv_session_emit(self->session, DV_CHANGED_EXPORTS);
}

guint dv_exporter_count(const DvExporter *self, DvScope scope)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvReview *review = state->review;
    switch (scope) {
    case DV_SCOPE_EXPLORED:
        return state->scratch ? state->outcomes->found : 0;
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

void dv_exporter_write(DvExporter *self, DvScope scope, DvExport export, const char *beside)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvReview *review = state->review;
    if (dv_exporter_count(self, scope) == 0) {
        dv_session_notify(
            self->session,
            _("There is nothing to export yet. Play until the models disagree, or run a campaign."));
        return;
    }
    const bool explored = scope == DV_SCOPE_EXPLORED || !review->folder;
    if (explored && scope <= DV_SCOPE_ALL && export.format == DV_EXPORT_RUN) {
        dv_session_export(self->session, export.path);
        return;
    }
    const bool fits = explored || dv_session_fits(self->session, dv_review_get_run(review));
    push(self,
         (Job){.export = export,
               .folder = g_strdup(explored ? state->scratch : review->folder),
               .beside = g_strdup(beside),
               .suite = fits ? g_strdup(dv_suite_get_address(state->suite)) : NULL,
               .seeds = fits ? g_strdup(dv_seeds_get_source(state->seeds)->path) : NULL,
               .selection = dup_selection(review, scope),
               .marks = dv_marks_ref(explored ? state->marks : review->marks)},
         export.path, explored);
}

void dv_exporter_write_figure(DvExporter *self, DvFigure *figure, const char *path)
{
    const DvExportFormat format = path ? (DvExportFormat)dv_export_guess_format(path) : DV_EXPORT_PNG;
    push(self, (Job){.figure = figure, .export.format = format}, path, false);
}

void dv_exporter_write_animation(DvExporter *self, const char *path)
{
    push(self, (Job){.frames = dv_state_dup_frames(dv_session_get_state(self->session))}, path, false);
}
