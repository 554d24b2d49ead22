#include "draw/plate.h"

#include "draw/changes.h"
#include "draw/picture.h"
#include "suite/words.h"

/* The largest change on the whole timeline, so that the colours hold still while scrubbing. */
static double find_reach(const GPtrArray *frames)
{
    double reach = 0;
    for (guint step = 0; step < frames->len; step++)
        reach = fmax(reach, ((const DvFrame *)frames->pdata[step])->distances.linf);
    return round(255 * reach);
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

static void draw_caption(const DvCanvas *canvas, DvBox picture, DvPictureKind kind, const DvFrame *frame,
                         double reach)
{
    static const char *const titles[] = {N_("Seed"), N_("Now"), N_("Change")};
    const double y = picture.y + picture.height + DV_PICTURE_MARGIN + DV_CAPTION_HEIGHT(canvas->em) / 2.0;
    const double right = picture.x + picture.width;
    const double used =
        dv_canvas_text(canvas, picture.x, y, (DvTextStyle){.bold = true, .size = 1.1, .room = picture.width},
                       _(titles[kind]));
    const DvTextStyle style = {.align = 1, .strength = 0.65, .room = picture.width - used - 6};

    g_autofree char *text = NULL;
    if (kind == DV_PICTURE_SEED)
        text = name_seed(frame);
    else if (kind == DV_PICTURE_NOW)
        text = g_strdup_printf(_("L2 distance %.2f"), frame->distances.l2);
    else
        text = reach > 0 ? g_strdup_printf("+%.0f", reach) : g_strdup(_("none yet"));
    const double taken = dv_canvas_text(canvas, right, y, style, text);

    const double ramp = MIN(style.room - 2 * taken - 14, 7 * canvas->em);
    if (kind == DV_PICTURE_CHANGE && reach > 0 && ramp > canvas->em) {
        g_autofree char *low = g_strdup_printf("−%.0f", reach);
        dv_picture_draw_ramp(canvas, (DvBox){round(right - taken - 4 - ramp), round(y - 4), round(ramp), 8},
                             DV_RAMP_CHANGE);
        dv_canvas_text(canvas, right - taken - 8 - ramp, y, style, low);
    }
}

DvBox dv_plate_fit(DvShape shape, DvBox box, double em)
{
    DvBox room = dv_box_inset(box, DV_PICTURE_MARGIN);
    room.height -= DV_CAPTION_HEIGHT(em);
    return dv_picture_fit(shape, room);
}

void dv_plate_draw(const DvCanvas *canvas, DvBox picture, DvPictureKind kind, const GPtrArray *frames,
                   int position)
{
    const DvFrame *frame = frames->pdata[position];
    const DvAscent *ascent = frame->ascent;
    const double reach = kind == DV_PICTURE_CHANGE ? find_reach(frames) : 0;
    if (kind == DV_PICTURE_CHANGE)
        dv_picture_draw_change(canvas, picture, frame->suite->input, ascent->seed.pixels,
                               ascent->input.pixels, reach);
    else
        dv_picture_draw(canvas, picture, frame->suite->input,
                        kind == DV_PICTURE_SEED ? ascent->seed.pixels : ascent->input.pixels);
    const DvAscent *shown = dv_frames_get_ascent(frames, kind == DV_PICTURE_SEED ? 0 : position);
    double angles[DV_MAX_MODELS] = {0};
    for (int k = 0; k < frame->suite->n_models; k++)
        angles[k] = shown->answers[k].value;
    if (frame->suite->task.steering && kind != DV_PICTURE_CHANGE)
        dv_steering_draw(canvas, picture, angles, frame->suite->n_models, ascent->truth);
    draw_caption(canvas, picture, kind, frame, reach);
}

int dv_plate_draw_features(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int first)
{
    g_autofree char *seed = name_seed(frame);
    g_autofree char *title = g_strdup_printf(_("Seed %s"), seed);
    const DvChangeTable table = {frame->ascent->seed, frame->ascent->input, title,
                                 dv_changes_get_caveat(frame->suite->note), first};
    return dv_changes_draw(canvas, box, &table);
}
