#include "draw/portrait.h"

#include "draw/changes.h"
#include "draw/picture.h"
#include "draw/signal.h"

#define GAP 8
#define LARGE_SHARE 0.684 /* Of the width, so that a photo has its own size in the sidebar */

/* In ems. */
#define CAPTION 1.4
#define ROW 1.45
#define LEAST_ROWS 5

/* A field is shown with this many times its size around it, and at least so many pixels. */
#define FIELDS_SHOWN 3
#define LEAST_SHOWN 40
#define VEIL 0.78F /* How much darker the pixels are that count for nothing */

typedef enum {
    SYNTHESIS,
    KERNEL,
    FIELD,
    N_PANELS,
} Panel;

static const DvTextStyle quiet = {.strength = 0.7, .size = 0.92};

/* ---- Places ---- */

static double get_large_side(double width)
{
    return round(LARGE_SHARE * width);
}

double dv_portrait_get_height(const DvSuite *suite, double width, double em)
{
    if (suite->features)
        return ceil(N_PANELS * (DV_PANEL_TITLE + LEAST_ROWS * ROW) * em + (N_PANELS - 1) * GAP);
    return ceil(get_large_side(width) + (DV_PANEL_TITLE + CAPTION) * em);
}

/* Lists stand under one another, and a kernel that there is not takes only a few lines. */
static DvBox place(const DvPortraitPlot *plot, DvBox box, double em, Panel panel)
{
    if (plot->suite->features) {
        const double room = box.height - 2 * GAP;
        const double kernel = plot->kernel.lack ? ceil((DV_PANEL_TITLE + 3) * em) : floor(room / 3);
        const double other = floor((room - kernel) / 2);
        const double top = panel == SYNTHESIS ? 0 : panel == KERNEL ? other + GAP : other + kernel + 2 * GAP;
        return (DvBox){box.x, box.y + top, box.width, panel == KERNEL ? kernel : other};
    }
    const double large = get_large_side(box.width);
    const double half = floor(box.height / 2);
    if (panel == SYNTHESIS)
        return (DvBox){box.x, box.y, large, box.height};
    return (DvBox){box.x + large + GAP, box.y + (panel == FIELD) * (box.height - half),
                   box.width - large - GAP, half};
}

DvBox dv_panel_draw_title(const DvCanvas *canvas, DvBox panel, const char *title)
{
    const double height = round(DV_PANEL_TITLE * canvas->em);
    dv_canvas_text(canvas, panel.x, panel.y + 0.65 * canvas->em,
                   (DvTextStyle){.bold = true, .room = panel.width}, title);
    return (DvBox){panel.x, panel.y + height, panel.width, panel.height - height};
}

void dv_panel_draw_lack(const DvCanvas *canvas, DvBox box, const char *text)
{
    dv_canvas_fill_box(canvas, box, 6, dv_palette_ink(canvas->dark, 0.05));
    dv_canvas_paragraph(canvas, dv_box_inset(box, 6), quiet, text);
}

/* ---- Pictures ---- */

static float *dup_part(DvShape shape, const float *values, DvRect part)
{
    const gsize row = (gsize)part.width * shape.channels;
    float *copy = g_new(float, row *part.height);
    for (int y = 0; y < part.height; y++)
        memcpy(copy + y * row, values + ((gsize)(part.y + y) * shape.width + part.x) * shape.channels,
               sizeof(float) * row);
    return copy;
}

static DvShape get_part_shape(DvShape shape, DvRect part)
{
    return (DvShape){part.height, part.width, shape.channels};
}

/* At the top left of the room. */
static DvBox fit(DvShape shape, DvBox room)
{
    const DvBox picture = dv_picture_fit(shape, room);
    return (DvBox){room.x, room.y, picture.width, picture.height};
}

static double draw_caption(const DvCanvas *canvas, DvBox room, DvBox picture, const char *text)
{
    DvTextStyle style = quiet;
    style.room = room.width;
    return dv_canvas_text(canvas, room.x, picture.y + picture.height + 0.75 * canvas->em, style, text);
}

static void draw_synthesis(const DvPortraitPlot *plot, const DvCanvas *canvas, DvBox room)
{
    const DvPattern *made = plot->synthesis.pattern;
    const DvShape shape = get_part_shape(made->shape, made->area);
    g_autofree float *pixels = dup_part(made->shape, made->values, made->area);
    g_autofree char *part = dv_shape_equal(shape, made->shape)
                                ? g_strdup("")
                                : g_strdup_printf(_("Its middle %d×%d pixels"), shape.width, shape.height);
    dv_picture_draw(canvas, fit(shape, room), shape, pixels);
    draw_caption(canvas, room, fit(shape, room), part);
}

/* A colour kernel is shown as the colours that it likes, around grey. */
static void draw_kernel(const DvPortraitPlot *plot, const DvCanvas *canvas, DvBox room)
{
    const DvPattern *kernel = plot->kernel.pattern;
    const DvShape shape = get_part_shape(kernel->shape, kernel->area);
    const DvBox picture = fit(shape, room);
    g_autofree float *weights = dup_part(kernel->shape, kernel->values, kernel->area);
    if (shape.channels != 1) {
        g_autofree char *text = g_strdup_printf(_("%d×%d; grey is 0"), shape.width, shape.height);
        for (int i = 0; i < dv_shape_size(shape); i++)
            weights[i] = 127.5F * (1 + weights[i] / kernel->reach);
        dv_picture_draw(canvas, picture, shape, weights);
        draw_caption(canvas, room, picture, text);
        return;
    }
    g_autofree char *text = g_strdup_printf("%d×%d  −", shape.width, shape.height);
    const double left = room.x + draw_caption(canvas, room, picture, text) + 3;
    const double right = room.x + room.width - canvas->em;
    const double y = picture.y + picture.height + 0.75 * canvas->em;
    dv_picture_draw_map(canvas, picture, shape, weights, DV_RAMP_CHANGE, kernel->reach);
    dv_picture_draw_ramp(canvas, (DvBox){round(left), round(y - 3), round(right - left), 7}, DV_RAMP_CHANGE);
    dv_canvas_text(canvas, right + 3, y, quiet, "+");
}

/* The input is lit where it counts. The light is warm, so that it shows on black too. */
static float *dup_lit(const DvPattern *field, DvInput input)
{
    static const float light[3] = {255, 190, 70};
    float *lit = g_new(float, 3 * (gsize)dv_shape_positions(input.shape));
    for (int p = 0; p < dv_shape_positions(input.shape); p++) {
        const float weight = MIN(1, 1.4F * field->values[p]);
        for (int c = 0; c < 3; c++) {
            const float own = input.pixels[p * input.shape.channels + (input.shape.channels == 3 ? c : 0)];
            const float veiled = own * (1 - VEIL * (1 - weight));
            lit[3 * p + c] = veiled + 0.55F * weight * weight * (light[c] - veiled);
        }
    }
    return lit;
}

static void draw_field(const DvPortraitPlot *plot, const DvCanvas *canvas, DvBox room)
{
    const DvPattern *field = plot->field.pattern;
    const DvShape whole = {field->shape.height, field->shape.width, 3};
    const DvRect bound = field->area;
    const DvRect part = dv_rect_surround(bound, FIELDS_SHOWN, LEAST_SHOWN, whole);
    const DvShape shape = get_part_shape(whole, part);
    const DvBox picture = fit(shape, room);
    g_autofree float *lit = dup_lit(field, plot->input);
    g_autofree float *pixels = dup_part(whole, lit, part);
    dv_picture_draw(canvas, picture, shape, pixels);

    const bool is_whole = bound.width == whole.width && bound.height == whole.height;
    const DvRect within = {bound.x - part.x, bound.y - part.y, bound.width, bound.height};
    if (!is_whole) {
        dv_canvas_round_box(canvas, dv_picture_place(shape, picture, within), 1);
        dv_canvas_stroke(canvas, 1.5, dv_palette_accent(true));
    }
    g_autofree char *size = g_strdup_printf(_("%d×%d pixels"), bound.width, bound.height);
    draw_caption(canvas, room, picture, is_whole ? _("The whole picture") : size);
}

/* ---- Features ---- */

static DvInput make_signal(DvFeatures *features, const float *values)
{
    g_autoptr(GArray) entries = dv_vector_begin(NULL);
    for (int i = 0; values && i < features->count; i++)
        g_array_append_vals(entries, &(DvEntry){i, values[i]}, 1);
    return (DvInput){dv_shape_flat(features->count), dv_features_ref(features),
                     .vector = dv_vector_new(entries, NULL)};
}

static char *describe_leader(const DvFeatures *features, const DvChange *leader, Panel panel)
{
    if (panel != SYNTHESIS)
        return g_strdup_printf("%s%.2g", leader->after < 0 ? "−" : "+", fabs(leader->after));
    return features->all[leader->index].type == DV_FEATURE_REAL
               ? g_strdup_printf("%s%.3g", leader->after < 0 ? "−" : "", fabs(leader->after))
               : dv_feature_format(features, leader->after);
}

/* Each leader's bar lies behind its name. */
static void draw_features(const DvCanvas *canvas, DvBox room, DvFeatures *features, const DvPattern *pattern,
                          Panel panel)
{
    if (features->signal[0] > 0) {
        g_auto(DvInput) zero = make_signal(features, NULL);
        g_auto(DvInput) curve = make_signal(features, pattern->values);
        dv_signal_draw(canvas, room, zero, curve);
        return;
    }
    const double height = floor(ROW * canvas->em);
    for (int i = 0; i < pattern->n_leaders && (i + 1) * height <= room.height + 2; i++) {
        const DvChange *leader = &pattern->leaders[i];
        const double share = fabs(leader->size / pattern->leaders[0].size);
        const DvBox row = {room.x, room.y + i * height, room.width - 4.6 * canvas->em, height - 2};
        g_autofree char *value = describe_leader(features, leader, panel);
        dv_canvas_fill_box(
            canvas, (DvBox){row.x, row.y, MAX(share * row.width, 3), row.height}, 3,
            dv_color_fade(dv_palette_ramp(canvas->dark, DV_RAMP_CHANGE, copysign(0.7, leader->size)), 0.45));
        dv_canvas_text(canvas, row.x + 4, row.y + row.height / 2,
                       (DvTextStyle){.room = row.width - 6, .keeps_end = true},
                       features->all[leader->index].name);
        dv_canvas_text(canvas, room.x + room.width, row.y + row.height / 2,
                       (DvTextStyle){.align = 1, .room = 4.4 * canvas->em}, value);
    }
}

/* ---- Panels ---- */

static const struct {
    const char *title, *blank; /* The second is for a pattern that holds nothing */
    const char *of_pictures, *of_features;
    void (*draw)(const DvPortraitPlot *plot, const DvCanvas *canvas, DvBox room);
} panels[N_PANELS] = {
    {N_("Synthesised to excite it"), N_("No feature was found that raises it."),
     N_("A picture that began grey, and was changed to raise the neuron's raw value."),
     N_("An input that began as the mean seed, or as an empty list, and was changed to raise the neuron's "
        "raw "
        "value. Orange features lie above their mean, and blue ones below."),
     draw_synthesis},
    {N_("Kernel"), N_("All its weights are 0."),
     N_("The neuron's weights, as they act on the picture's pixels."),
     N_("The neuron's largest weights, for one deviation of each feature."), draw_kernel},
    {N_("Receptive field"), N_("No small change of this input moves it."),
     N_("The frame holds all that the neuron's strongest element can see. The brighter a pixel, the more it "
        "counts on this input."),
     N_("How far one deviation of each feature would move the neuron on this input, before its activation."),
     draw_field},
};

static DvPortraitPanel get_panel(const DvPortraitPlot *plot, Panel panel)
{
    return panel == SYNTHESIS ? plot->synthesis : panel == KERNEL ? plot->kernel : plot->field;
}

/* What the numbers of a panel are, at the right of its title. */
static char *dup_note(const DvPortraitPlot *plot, Panel panel)
{
    const DvPattern *pattern = get_panel(plot, panel).pattern;
    const DvFeatures *features = plot->suite->features;
    if (panel == SYNTHESIS)
        return isnan(pattern->raw) ? g_strdup(_("coarse")) : g_strdup_printf(_("raw %.3g"), pattern->raw);
    return g_strdup(!features ? "" : features->listed ? _("for each name") : _("for each deviation"));
}

static void draw_panel(const DvPortraitPlot *plot, const DvCanvas *canvas, DvBox box, Panel panel)
{
    const DvPortraitPanel own = get_panel(plot, panel);
    DvFeatures *features = plot->suite->features;
    DvBox room = dv_panel_draw_title(canvas, box, _(panels[panel].title));
    room.height -= features ? 0 : round(CAPTION * canvas->em);
    /* On a picture, a field's frame is worth showing even if nothing in it counts. */
    const bool is_blank =
        own.pattern && (features ? own.pattern->n_leaders == 0 : panel == KERNEL && own.pattern->reach == 0);
    if (!own.pattern || is_blank) {
        dv_panel_draw_lack(canvas, room,
                           is_blank   ? _(panels[panel].blank)
                           : own.lack ? own.lack
                                      : _("Working…"));
        return;
    }
    g_autofree char *note = dup_note(plot, panel);
    dv_canvas_text(canvas, box.x + box.width, box.y + 0.65 * canvas->em,
                   (DvTextStyle){.align = 1, .strength = quiet.strength, .size = quiet.size}, note);
    if (features)
        draw_features(canvas, room, features, own.pattern, panel);
    else
        panels[panel].draw(plot, canvas, room);
    if (panel == FIELD && plot->is_field_stale)
        dv_canvas_fill_box(canvas, room, 6, dv_color_fade(dv_palette_paper(canvas->dark), 0.6));
}

void dv_portrait_draw(const DvPortraitPlot *plot, const DvCanvas *canvas, DvBox box)
{
    for (Panel panel = 0; panel < N_PANELS; panel++)
        draw_panel(plot, canvas, place(plot, box, canvas->em, panel), panel);
}

const char *dv_portrait_explain(const DvPortraitPlot *plot, DvBox box, double em, double x, double y)
{
    for (Panel panel = 0; panel < N_PANELS; panel++)
        if (dv_box_contains(place(plot, box, em, panel), x, y))
            return get_panel(plot, panel).lack ? get_panel(plot, panel).lack
                   : plot->suite->features     ? _(panels[panel].of_features)
                                               : _(panels[panel].of_pictures);
    return NULL;
}
