/* The kinds of source. Each is a row of the table in kinds.c, which opens and reads seeds through it. */
#pragma once

#include "seeds/seeds-private.h"

/* What a source is, before anything is known of its contents. */
typedef enum {
    DV_SEEDS_OF_FEATURES, /* Any source for models that take no images */
    DV_SEEDS_IN_FOLDER,
    DV_SEEDS_IN_FILE, /* The seeds' `blob` is then open, and `head` is its start */
} DvSeedPlace;

struct DvSeedKind {
    DvSeedPlace place;
    /* Sets the seeds' count. False without an error means that the source is of another kind. */
    bool (*open)(DvSeeds *seeds, GBytes *head, GError **error);
    /* It may set `remark` to a sentence for the user, which need not be freed. */
    bool (*read)(const DvSeeds *seeds, int index, float *values, const char **remark, GError **error);
};

/* pictures.c */
bool dv_seeds_open_picture(DvSeeds *seeds, GBytes *head, GError **error);
bool dv_seeds_open_picture_folder(DvSeeds *seeds, GBytes *head, GError **error);
bool dv_seeds_read_picture(const DvSeeds *seeds, int index, float *values, const char **remark,
                           GError **error);

/* arrays.c */
bool dv_seeds_open_array(DvSeeds *seeds, GBytes *head, GError **error);
bool dv_seeds_open_pixel_table(DvSeeds *seeds, GBytes *head, GError **error);
bool dv_seeds_read_array(const DvSeeds *seeds, int index, float *values, const char **remark, GError **error);
bool dv_seeds_open_array_folder(DvSeeds *seeds, GBytes *head, GError **error);
bool dv_seeds_read_array_file(const DvSeeds *seeds, int index, float *values, const char **remark,
                              GError **error);
/* Gives an array of such images, or of one, the axes N, H, W, C. False if it holds no such images. */
bool dv_seeds_arrange(DvArray *array, DvShape shape);
/* Makes the images in the seeds' `array` and `blob` the seeds. */
bool dv_seeds_take_array(DvSeeds *seeds, GError **error);

/* npz.c */
bool dv_seeds_open_npz(DvSeeds *seeds, GBytes *head, GError **error);

/* folder.c */
bool dv_seeds_is_run(const char *folder);
/* Makes `files` the list of the source's folder, in place of any that another kind made. */
bool dv_seeds_list_source(DvSeeds *seeds, bool (*accepts)(const char *path), GError **error);
