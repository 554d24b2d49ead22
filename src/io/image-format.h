/* The formats of pictures: how each is recognised, what its header says, and who decodes it. */
#pragma once

#include "io/raster.h"
#include "io/span.h"

/* This many bytes tell a file's format. */
#define DV_IMAGE_HEAD 18

typedef struct {
    gsize width, height; /* As the decoder gives it */
    int orientation;     /* The turn that it needs after that, as EXIF counts them; or 0 */
    bool is_premultiplied, has_more_frames;
    const char *obstacle; /* A sentence on why a sound file is not read, or NULL */
} DvImageHeader;

typedef struct {
    const char *name;
    const char *const *endings;
    bool (*recognise)(DvSpan head);
    /* It allocates nothing that the file asks for. Fails if the file is cut short or damaged. */
    bool (*read_header)(DvSpan file, DvImageHeader *header);
    /* Fills in a raster that has the header's size. NULL where a loader of gdk-pixbuf does that. */
    bool (*decode)(DvSpan file, DvRaster *raster);
    const char *type, *package; /* That loader's MIME type, and the Debian package that has it */
} DvImageFormat;

/* These give NULL for any other file. */
const DvImageFormat *dv_image_format_recognise(GBytes *head);
const DvImageFormat *dv_image_format_for_ending(const char *path);

/* Refuses a format whose loader is not installed. */
bool dv_image_format_check_loader(const DvImageFormat *format, const char *path, GError **error);
