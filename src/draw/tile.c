#include "draw/tile.h"

#include "draw/changes.h"
#include "draw/narration.h"
#include "draw/picture.h"
#include "draw/steering.h"

#define CARD_GAP 6

/* The letters of two classes that a tile has room for. With more, it names only the dissenter's. */
#define MOST_PAIRED 6

static const DvColor badge_color = {0.15, 0.15, 0.17, 0.9};

/* Over the picture, which may be of any colour. `align` is as for text. */
static void draw_badge(const DvCanvas *canvas, double x, double y, double align, const char *text)
{
    DvCanvas on_badge = *canvas;
    on_badge.dark = true;
    const DvTextStyle style = {.align = 0.5, .bold = true, .size = 0.9, .room = DV_TILE_SIDE - 14};
    const double width = ceil(dv_canvas_measure(canvas, style, text)) + 8;
    dv_canvas_fill_box(canvas, (DvBox){x - align * width, y, width, 16}, 5, badge_color);
    dv_canvas_text(&on_badge, x + (0.5 - align) * width, y + 8, style, text);
}

static char *describe_offset(const DvFinding *finding, const DvTask *task)
{
    const double offset = finding->values[finding->blamed] -
                          (finding->blamed == finding->dissenter ? finding->others_value : finding->truth);
    return task->steering ? g_strdup(offset > 0 ? _("left") : _("right")) : g_strdup_printf("%+.2g", offset);
}

/* What a tile has room for, such as "4→9" or "+cat". */
static char *describe_briefly(const DvFinding *finding, const DvDescription *run)
{
    const int says = finding->dissenter_says;
    if (dv_finding_is_boundary_case(finding))
        return g_strdup(finding->pushed.layer);
    if (finding->tags)
        return g_strconcat(dv_answer_gives_tag(says) ? "+" : "−",
                           run->classes[dv_tag_get_answer(dv_answer_get_tag(says), true)], NULL);
    if (finding->values)
        return describe_offset(finding, &run->task);
    const char *from = run->classes[finding->others_say];
    return g_utf8_strlen(from, -1) + g_utf8_strlen(run->classes[says], -1) > MOST_PAIRED
               ? g_strdup(run->classes[says])
               : g_strdup_printf("%s→%s", from, run->classes[says]);
}

static char *format_sureness(const DvFinding *finding)
{
    return isnan(finding->sureness) ? g_strdup("–")
           : finding->values        ? g_strdup_printf("%.2g", finding->sureness)
                                    : g_strdup_printf("%.0f%%", floor(100 * finding->sureness));
}

void dv_tile_draw(const DvCanvas *canvas, double x, const DvDescription *run, DvHit hit, DvMark mark,
                  const DvQuery *query, cairo_surface_t *thumbnail)
{
    const DvFinding *finding = hit.finding;
    const double right = x + DV_TILE_SIDE;
    if (thumbnail)
        cairo_set_source_surface(canvas->cr, thumbnail, x, 0);
    else
        dv_canvas_set_color(canvas, dv_palette_ink(canvas->dark, 0.08));
    cairo_rectangle(canvas->cr, x, 0, DV_TILE_SIDE, DV_TILE_SIDE);
    cairo_fill(canvas->cr);

    const double y = DV_TILE_SIDE + 13;
    const bool grouped = query->grouped && query->group == DV_UNSET;
    g_autofree char *distance = query->sort == DV_SORT_SURENESS
                                    ? format_sureness(finding)
                                    : g_strdup_printf("%.2f", finding->distances.l2);
    g_autofree char *pair = describe_briefly(finding, run);
    const double used =
        dv_canvas_text(canvas, right, y, (DvTextStyle){.align = 1, .strength = 0.65}, distance);
    dv_canvas_marker(canvas, x + 5, y, 4, finding->blamed);
    dv_canvas_text(canvas, x + 13, y,
                   (DvTextStyle){.bold = true, .room = DV_TILE_SIDE - 15 - used, .among = run->classes},
                   pair);

    if (mark.star) {
        dv_canvas_star(canvas, right - 11, 11, 10.5, badge_color);
        dv_canvas_star(canvas, right - 11, 11, 8, (DvColor){0.98, 0.78, 0.15, 1});
    }
    g_autofree char *count = grouped && hit.alike > 1 ? g_strdup_printf("×%d", hit.alike) : NULL;
    g_autofree char *verdict =
        mark.verdict >= 0 ? g_strdup_printf(finding->tags ? "%s" : _("is %s"), run->classes[mark.verdict])
                          : NULL;
    if (count)
        draw_badge(canvas, x + 3, 3, 0, count);
    if (mark.verdict != DV_NO_VERDICT)
        draw_badge(canvas, x + 3, DV_TILE_SIDE - 19, 0, verdict ? verdict : _("not fair"));
    if (*mark.note)
        draw_badge(canvas, right - 3, DV_TILE_SIDE - 19, 1, "…");
}

void dv_finding_draw_paths(const DvCanvas *canvas, DvBox picture, const DvDescription *run,
                           const DvFinding *finding, const DvInput *seed, const DvInput *input)
{
    if (!run->task.steering || run->features)
        return;
    DvSteering steering = {run->n_models, .truth = finding->truth, .blamed = finding->blamed, .seed = seed,
                           .input = input};
    memcpy(steering.angles, finding->values, sizeof(double) * run->n_models);
    dv_steering_draw(canvas, picture, &steering);
}

cairo_surface_t *dv_tile_load_thumbnail(const DvDescription *run, const DvFinding *finding, int scale)
{
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, DV_TILE_SIDE * scale, DV_TILE_SIDE * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    cairo_t *cr = cairo_create(image);
    g_auto(DvCanvas) canvas = run->features ? dv_canvas_begin(cr, "Cantarell, Sans", 9.5, true)
                                            : (DvCanvas){.cr = cairo_reference(cr)};
    const DvBox box = {0, 0, DV_TILE_SIDE, DV_TILE_SIDE};
    g_auto(DvInput) seed = {0};
    g_auto(DvInput) input = run->features ? (DvInput){0} : dv_input_make(run->input, NULL);
    if (run->features && dv_finding_load_pair(finding, run, &seed, &input, NULL)) {
        dv_canvas_fill_box(&canvas, box, 6, (DvColor){0.2, 0.22, 0.27, 1});
        dv_changes_draw_brief(&canvas, dv_box_inset(box, 4), seed, input);
    } else if (!run->features && dv_finding_load_input(finding->file, run, &input, NULL)) {
        dv_picture_draw(&canvas, dv_picture_fit(run->input, box), run->input, input.pixels);
        seed = run->task.steering ? dv_input_make(run->input, NULL) : seed;
        if (run->task.steering && dv_finding_load_input(finding->seed_file, run, &seed, NULL))
            dv_finding_draw_paths(&canvas, dv_picture_fit(run->input, box), run, finding, &seed, &input);
    } else {
        const DvColor grey = {0.5, 0.5, 0.5, 1};
        dv_canvas_line(&canvas, 20, 20, DV_TILE_SIDE - 20, DV_TILE_SIDE - 20, grey);
        dv_canvas_line(&canvas, 20, DV_TILE_SIDE - 20, DV_TILE_SIDE - 20, 20, grey);
    }
    cairo_destroy(cr);
    return image;
}

static double get_side(double width)
{
    return floor((width - 2 * CARD_GAP) / 3);
}

/* Of the pictures with their captions, or of the table. */
static double get_top_height(double width, double em, const DvDescription *run)
{
    return run->features ? 13.5 * em : get_side(width) + 2 * em;
}

double dv_card_get_height(double width, double em, const DvDescription *run)
{
    return get_top_height(width, em, run) + em * (0.4 + 1.9 * run->n_models);
}

static void draw_pictures(const DvCanvas *canvas, double side, const DvDescription *run,
                          const DvFinding *finding, const DvInput *seed, const DvInput *input)
{
    static const char *const titles[] = {N_("Seed"), N_("Finding"), N_("Change")};
    for (int i = 0; i < 3; i++) {
        const DvBox box = dv_picture_fit(run->input, (DvBox){i * (side + CARD_GAP), 0, side, side});
        if (seed && i < 2)
            dv_picture_draw(canvas, box, run->input, i == 0 ? seed->pixels : input->pixels);
        else if (seed)
            dv_picture_draw_change(canvas, box, run->input, seed->pixels, input->pixels,
                                   255 * finding->distances.linf);
        if (seed && i == 1)
            dv_finding_draw_paths(canvas, box, run, finding, seed, input);
        dv_canvas_text(canvas, box.x + box.width / 2, side + canvas->em,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .room = side}, _(titles[i]));
    }
}

void dv_card_draw(const DvCanvas *canvas, double width, const DvDescription *run, const DvFinding *finding,
                  const DvInput *seed, const DvInput *input)
{
    const double side = get_side(width);
    const double em = canvas->em;
    const double top = get_top_height(width, em, run);
    if (!run->features)
        draw_pictures(canvas, side, run, finding, seed, input);
    else if (seed)
        dv_changes_draw(canvas, (DvBox){0, 0, width, top}, &(DvChangeTable){*seed, .input = *input});
    g_autofree char *sureness = format_sureness(finding);
    g_autofree char *role = dv_finding_is_boundary_case(finding) ? g_strdup(_("was pushed"))
                            : finding->values || isnan(finding->sureness)
                                ? g_strdup(_("dissents"))
                                : g_strdup_printf(_("%s sure"), sureness);
    for (int k = 0; k < run->n_models; k++) {
        const double y = top + em * (1.3 + 1.9 * k);
        g_autofree char *value = finding->values ? dv_task_format(&run->task, finding->values[k]) : NULL;
        const char *answer = value ? value : run->classes[finding->classes[k]];
        DvTextStyle style = {.size = 1.15, .bold = k == finding->blamed, .keeps_end = true};
        style.room = MAX(side, 1.5 * side - dv_canvas_measure(canvas, style, answer) / 2) - 1.4 * em;
        dv_canvas_marker(canvas, 0.5 * em, y, 0.4 * em, k);
        dv_canvas_text(canvas, 1.4 * em, y, style, run->model_names[k]);
        dv_canvas_text(
            canvas, 1.5 * side + CARD_GAP, y,
            (DvTextStyle){
                .align = 0.5, .size = 1.15, .bold = style.bold, .room = side, .among = run->classes},
            answer);
        if (k == finding->dissenter || k == finding->blamed)
            dv_canvas_text(canvas, 2.5 * side + 2 * CARD_GAP, y,
                           (DvTextStyle){.align = 0.5, .strength = 0.65, .room = side},
                           k == finding->dissenter ? role : _("farthest off"));
    }
}

char *dv_finding_narrate(const DvDescription *run, const DvFinding *finding)
{
    if (dv_finding_is_boundary_case(finding) && !(finding->pushed.value > finding->pushed.high))
        return g_strdup_printf(_("A boundary case: %s of %s has elements above their training range"),
                               finding->pushed.layer, run->model_names[finding->dissenter]);
    if (dv_finding_is_boundary_case(finding))
        return g_strdup_printf(_("A boundary case: %s of %s reaches %.3g, against %.3g in training"),
                               finding->pushed.layer, run->model_names[finding->dissenter],
                               finding->pushed.value, finding->pushed.high);
    if (finding->values && finding->oracle == DV_ORACLE_DISAGREEMENT && !isnan(finding->truth))
        return dv_narrate_offset(&run->task, run->model_names[finding->blamed],
                                 finding->values[finding->blamed] - finding->truth,
                                 dv_narrate_reference(&run->task, DV_ORACLE_LABEL));
    if (finding->values) {
        /* Against the others, what counts is the gap to the farthest of them. */
        const double own = finding->values[finding->dissenter];
        int far = finding->dissenter;
        for (int k = 0; k < run->n_models; k++)
            far = fabs(finding->values[k] - own) > fabs(finding->values[far] - own) ? k : far;
        const bool by_oracle = finding->oracle != DV_ORACLE_DISAGREEMENT;
        return dv_narrate_offset(&run->task, run->model_names[finding->dissenter],
                                 own - (by_oracle ? finding->others_value : finding->values[far]),
                                 by_oracle ? dv_narrate_reference(&run->task, finding->oracle)
                                           : run->model_names[far]);
    }
    if (finding->tags)
        return dv_narrate_tag(run->classes, finding->classes, run->n_models,
                              run->model_names[finding->dissenter], finding->dissenter, finding->oracle);
    int others = 0;
    for (int k = 0; k < run->n_models; k++)
        others += finding->classes[k] == finding->others_say;
    const char *name = run->model_names[finding->dissenter];
    const char *says = run->classes[finding->dissenter_says];
    if (finding->oracle != DV_ORACLE_DISAGREEMENT)
        return g_strdup_printf(finding->oracle == DV_ORACLE_LABEL ? _("%s says %s, against the label %s")
                                                                  : _("%s says %s, where it first said %s"),
                               name, says, run->classes[finding->others_say]);
    if (others < run->n_models - 1)
        return g_strdup_printf(_("%s says %s, and the others are divided"), name, says);
    return g_strdup_printf(ngettext("%s says %s; the other says %s", "%s says %s; the others say %s", others),
                           name, says, run->classes[finding->others_say]);
}
