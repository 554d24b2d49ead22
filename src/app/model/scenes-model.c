#include "app/model/scenes-model.h"

#include "suite/download-manifest.h"

/* In pixels. A larger picture is shrunk to this as it is read. */
#define WIDEST_PICTURE 640

struct _DvScenesModel {
    DvViewModel parent;
    DvVocabulary vocabulary;
    GArray *cards;
};

typedef struct {
    DvScenesModel *model;
    const DvVocabulary *vocabulary;
    GArray *cards;
} Job;

static void card_clear(gpointer data)
{
    DvSceneCard *card = data;
    dv_lesson_free(card->scene);
    g_clear_object(&card->picture);
}

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    const Job *job = data;
    g_auto(GStrv) paths = dv_lessons_list(true);
    for (int i = 0; paths[i]; i++) {
        DvLesson *scene = dv_lesson_load(paths[i], job->vocabulary, *error ? NULL : error);
        if (!scene)
            continue;
        g_autoptr(DvDownloadManifest) needed =
            scene->suite ? dv_download_manifest_find_needed(scene->suite) : NULL;
        g_autoptr(GdkPixbuf) pixels =
            scene->picture ? gdk_pixbuf_new_from_file_at_size(scene->picture, WIDEST_PICTURE, WIDEST_PICTURE,
                                                              *error ? NULL : error)
                           : NULL;
        const DvSceneCard card = {scene, pixels ? gdk_texture_new_for_pixbuf(pixels) : NULL,
                                  needed ? dv_download_manifest_count_missing(needed) : 0};
        g_array_append_val(job->cards, card);
    }
    return !*error;
}

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    g_clear_pointer(&job->model->cards, g_array_unref);
    job->model->cards = g_array_ref(job->cards);
    dv_view_model_check(&job->model->parent, error);
    dv_view_model_changed(&job->model->parent);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_array_unref(job->cards);
}

void dv_scenes_model_read(DvScenesModel *self)
{
    const Job job = {self, &self->vocabulary, g_array_new(false, false, sizeof(DvSceneCard))};
    g_array_set_clear_func(job.cards, card_clear);
    dv_view_model_run(&self->parent, NULL, work, finish, DV_COPY(job), job_free);
}

DvScenesModel *dv_scenes_model_new(DvVocabulary vocabulary)
{
    DvScenesModel *self = g_object_new(dv_scenes_model_get_type(), NULL);
    self->vocabulary = vocabulary;
    return self;
}

GArray *dv_scenes_model_get_cards(DvScenesModel *self)
{
    return self->cards;
}

static void clear(DvScenesModel *self)
{
    g_clear_pointer(&self->cards, g_array_unref);
    dv_vocabulary_clear(&self->vocabulary);
}

DV_DEFINE_VIEW_MODEL(DvScenesModel, dv_scenes_model, NULL, NULL, clear)
