#include "draw/plate.h"

#include "draw/changes.h"
#include "draw/picture.h"
#include "draw/steering.h"
#include "suite/words.h"

/* The end of the ramp, in grey levels. It follows from the largest change on the whole timeline, so that the
 * colours hold still while scrubbing. */
static double find_reach(const DvPlate *plate)
{
    double reach = 0;
    for (guint step = 0; step < plate->frames->len; step++)
        reach = fmax(reach, ((const DvFrame *)plate->frames->pdata[step])->distances.linf);
    return ceil(round(255 * reach) / plate->viewing.gain);
}

/* "no. 3, drawn, labelled 7" */
static char *name_seed(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("no. %d"), ascent->seed_index);
    if (frame->seed_mark)
        g_string_append_printf(text, ", %s", dv_suite_translate(frame->seed_mark));
    if (ascent->label != DV_NO_LABEL)
        g_string_append_printf(text, _(", labelled %s"), frame->suite->classes[ascent->label]);
    return g_string_free(text, FALSE);
}

/* The ramp between its ends. Where those do not fit, the figure says which ways the change goes. */
static void draw_key(const DvCanvas *canvas, double right, double y, DvTextStyle style, double reach,
                     const DvAscent *ascent)
{
    bool rises = false;
    bool falls = false;
    for (int i = 0; i < dv_shape_size(ascent->seed.shape); i++) {
        rises |= ascent->input.pixels[i] > ascent->seed.pixels[i];
        falls |= ascent->input.pixels[i] < ascent->seed.pixels[i];
    }
    g_autofree char *high = g_strdup_printf("+%.0f", reach);
    g_autofree char *low = g_strdup_printf("−%.0f", reach);
    g_autofree char *both = g_strdup_printf("±%.0f", reach);
    const bool has_ends = style.room - 2 * dv_canvas_measure(canvas, style, high) - 14 > 2 * canvas->em;
    if (!has_ends) {
        dv_canvas_text(canvas, right, y, style, rises == falls ? both : rises ? high : low);
        return;
    }
    const double taken = dv_canvas_text(canvas, right, y, style, high);
    const double ramp = MIN(style.room - 2 * taken - 14, 7 * canvas->em);
    dv_picture_draw_ramp(canvas, (DvBox){round(right - taken - 4 - ramp), round(y - 4), round(ramp), 8},
                         DV_RAMP_CHANGE);
    dv_canvas_text(canvas, right - taken - 8 - ramp, y, style, low);
}

static void draw_caption(const DvCanvas *canvas, DvBox picture, DvPictureKind kind, const DvFrame *frame,
                         double reach)
{
    static const char *const titles[] = {N_("Seed"), N_("Now"), N_("Change"), N_("Pinned")};
    const double y = picture.y + picture.height + DV_PICTURE_MARGIN + DV_CAPTION_HEIGHT(canvas->em) / 2.0;
    const double right = picture.x + picture.width;
    const double used =
        dv_canvas_text(canvas, picture.x, y, (DvTextStyle){.bold = true, .size = 1.1, .room = picture.width},
                       _(titles[kind]));
    const DvTextStyle style = {.align = 1, .strength = 0.65, .room = picture.width - used - 6};
    if (reach > 0) {
        draw_key(canvas, right, y, style, reach, frame->ascent);
        return;
    }
    g_autofree char *text = kind == DV_PICTURE_SEED ? name_seed(frame)
                            : kind == DV_PICTURE_CHANGE
                                ? g_strdup(_("none yet"))
                                : g_strdup_printf(_("L2 distance %.2f"), frame->distances.l2);
    g_autofree char *brief = kind == DV_PICTURE_SEED ? g_strdup_printf(_("no. %d"), frame->ascent->seed_index)
                             : kind == DV_PICTURE_CHANGE ? g_strdup("0")
                                                         : g_strdup_printf("L2 %.2f", frame->distances.l2);
    dv_canvas_text_that_fits(canvas, right, y, style, (const char *const[]){text, brief, "", NULL});
}

DvBox dv_plate_fit(DvShape shape, DvBox box, double em)
{
    DvBox room = dv_box_inset(box, DV_PICTURE_MARGIN);
    room.height -= DV_CAPTION_HEIGHT(em);
    return dv_picture_fit(shape, room);
}

/* The input with its change `gain` times as strong. */
static uint32_t *dup_amplified(const DvAscent *ascent, int gain)
{
    const DvShape shape = ascent->suite->input;
    const float *seed = ascent->seed.pixels;
    const float *input = ascent->input.pixels;
    g_autofree float *values = gain > 1 ? g_new(float, dv_shape_size(shape)) : NULL;
    for (int i = 0; values && i < dv_shape_size(shape); i++)
        values[i] = seed[i] + (float)gain * (input[i] - seed[i]);
    return dv_picture_dup_pixels(shape, values ? values : input);
}

/* The seed over Now, up to the wipe's place, which a blink puts at either end. */
static void draw_comparison(const DvCanvas *canvas, DvBox picture, const DvAscent *ascent,
                            const DvViewing *viewing)
{
    g_autofree uint32_t *seed = dv_picture_dup_pixels(ascent->suite->input, ascent->seed.pixels);
    DvBox left = picture;
    left.width = dv_viewing_place_wipe(viewing, picture) - picture.x;
    dv_canvas_clip(canvas, left, 0);
    dv_picture_draw_part(canvas, picture, dv_viewport_place(viewing->viewport, picture), seed,
                         ascent->suite->input);
    cairo_restore(canvas->cr);
    if (viewing->comparing == DV_COMPARE_BY_WIPE)
        dv_viewing_draw_wipe(viewing, canvas, picture);
}

/* Whatever is not as the models see it says so. */
static void draw_badges(const DvCanvas *canvas, DvBox picture, DvPictureKind kind, const DvViewing *viewing)
{
    const bool compares = kind == DV_PICTURE_NOW && viewing->comparing != DV_COMPARE_NOT;
    g_autofree char *amplified = g_strdup_printf(_("Amplified ×%d"), viewing->gain);
    if (compares && viewing->wipe > 0)
        dv_viewing_draw_badge(canvas, picture, 0, _("Seed"));
    if (kind == DV_PICTURE_SEED)
        dv_viewing_draw_locator(viewing, canvas, picture);
    else if (compares ? viewing->wipe < 1 : viewing->gain > 1)
        dv_viewing_draw_badge(canvas, picture, 1, viewing->gain > 1 ? amplified : _("Now"));
}

static const DvAscent *get_ascent(const DvPlate *plate)
{
    return dv_frames_get_ascent(plate->frames, plate->kind == DV_PICTURE_SEED ? 0 : plate->position);
}

void dv_plate_draw_picture(const DvPlate *plate, const DvCanvas *canvas)
{
    const DvViewing *viewing = &plate->viewing;
    const DvAscent *ascent = get_ascent(plate);
    const DvShape shape = ascent->suite->input;
    const bool is_change = plate->kind == DV_PICTURE_CHANGE;
    g_autofree uint32_t *pixels = is_change ? dv_picture_dup_change(canvas->dark, shape, ascent->seed.pixels,
                                                                    ascent->input.pixels, find_reach(plate))
                                  : plate->kind == DV_PICTURE_SEED
                                      ? dv_picture_dup_pixels(shape, ascent->seed.pixels)
                                      : dup_amplified(ascent, viewing->gain);
    dv_picture_draw_part(canvas, plate->frame, dv_viewport_place(viewing->viewport, plate->frame), pixels,
                         shape);

    /* Paths would hide the detail that somebody compares, or has come close for. */
    const DvSteering steering = dv_steering_of_ascent(ascent);
    if (plate->kind == DV_PICTURE_NOW && viewing->comparing != DV_COMPARE_NOT)
        draw_comparison(canvas, plate->frame, ascent, viewing);
    else if (ascent->suite->task.steering && !is_change && viewing->viewport.zoom == 1)
        dv_steering_draw(canvas, plate->frame, &steering);
}

void dv_plate_draw_words(const DvPlate *plate, const DvCanvas *canvas)
{
    const DvAscent *ascent = get_ascent(plate);
    const DvPictureKind kind = plate->kind;
    const bool is_change = kind == DV_PICTURE_CHANGE;
    draw_caption(canvas, plate->frame, kind, plate->frames->pdata[plate->position],
                 is_change ? find_reach(plate) : 0);
    draw_badges(canvas, plate->frame, kind, &plate->viewing);
    if (plate->viewing.reads)
        dv_viewing_draw_pixel(&plate->viewing, canvas, plate->frame, ascent->suite->input,
                              kind == DV_PICTURE_SEED ? ascent->seed.pixels : ascent->input.pixels,
                              is_change ? ascent->seed.pixels : NULL, kind == DV_PICTURE_NOW);
}

void dv_plate_draw(const DvCanvas *canvas, DvBox picture, DvPictureKind kind, const GPtrArray *frames,
                   int position)
{
    const DvPlate plate = {kind, frames, position, DV_PLAIN_VIEWING, picture};
    dv_plate_draw_picture(&plate, canvas);
    dv_plate_draw_words(&plate, canvas);
}

static int draw_table(const DvCanvas *canvas, DvBox box, const DvFrame *frame, const char *title, int first)
{
    const DvChangeTable table = {frame->ascent->seed, frame->ascent->input, title,
                                 dv_changes_get_caveat(frame->suite->note), first};
    return dv_changes_draw(canvas, box, &table);
}

int dv_plate_draw_features(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int first)
{
    g_autofree char *seed = name_seed(frame);
    g_autofree char *title = g_strdup_printf(_("Seed %s"), seed);
    return draw_table(canvas, box, frame, title, first);
}

int dv_plate_draw_pinned_features(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int first)
{
    return draw_table(canvas, box, frame, _("Pinned"), first);
}
