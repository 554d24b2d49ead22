#include "draw/matrix.h"

/* Room for an axis's title and its labels, in ems. */
#define MARGIN 2.7

/* The length of a label that stands at right angles to its axis, in ems. */
#define LABEL_ROOM 4.2

DvPair dv_matrix_get_pair(const DvMatrix *matrix, int row, int column)
{
    const int heading = matrix->classes[row];
    return matrix->of_tags
               ? (DvPair){dv_tag_get_answer(heading, column == 0), dv_tag_get_answer(heading, column == 1)}
               : (DvPair){heading, matrix->classes[column]};
}

static int step_heading(const DvMatrix *matrix, int heading, int by)
{
    int place = matrix->side - 1;
    while (place >= 0 && matrix->classes[place] != heading)
        place--;
    place = MIN(place + by, matrix->side - 1);
    return place < 0 ? DV_UNSET : matrix->classes[place];
}

DvPair dv_matrix_step(const DvMatrix *matrix, DvPair pair, int down, int right)
{
    const int says = pair.dissenter_says;
    if (!matrix->of_tags)
        return (DvPair){step_heading(matrix, pair.others_say, down), step_heading(matrix, says, right)};
    const int tag = step_heading(matrix, says == DV_UNSET ? DV_UNSET : dv_answer_get_tag(says), down);
    const bool gives = right == 0 ? dv_answer_gives_tag(says) : right > 0;
    return tag == DV_UNSET ? (DvPair){DV_UNSET, DV_UNSET}
                           : (DvPair){dv_tag_get_answer(tag, !gives), dv_tag_get_answer(tag, gives)};
}

const char *dv_matrix_name_row(const DvMatrix *matrix, const char *const *class_names, int row)
{
    return class_names[matrix->of_tags ? dv_tag_get_answer(matrix->classes[row], true)
                                       : matrix->classes[row]];
}

const char *dv_matrix_name_column(const DvMatrix *matrix, const char *const *class_names, int column)
{
    return !matrix->of_tags ? class_names[matrix->classes[column]]
           : column == 0    ? _("denies it")
                            : _("gives it");
}

/* Whether the names are too long to stand side by side. */
static bool is_crowded(const DvMatrix *matrix, const char *const *class_names)
{
    for (int i = 0; matrix->side > 3 && i < matrix->side; i++)
        if (g_utf8_strlen(class_names[matrix->classes[i]], -1) > 2)
            return true;
    return false;
}

static DvBox find_cells(const DvMatrix *matrix, const char *const *class_names, DvBox box, double em)
{
    const int side = MAX(matrix->side, 1);
    if (matrix->of_tags) {
        const double width = 2 * CLAMP(floor(0.28 * box.width), 1, floor(8 * em));
        const double top = round(MARGIN * em);
        return (DvBox){box.x + MIN(floor(box.width - width), round(14 * em)), box.y + top, width,
                       side * CLAMP(floor((box.height - top) / side), 1, floor(3 * em))};
    }
    const double margin = round((MARGIN + (is_crowded(matrix, class_names) ? LABEL_ROOM - 1.1 : 0)) * em);
    const double length = side * CLAMP(floor((MIN(box.width, box.height) - margin) / side), 1, floor(5 * em));
    return (DvBox){box.x + margin, box.y + margin, length, length};
}

DvPair dv_matrix_find(const DvMatrix *matrix, const char *const *class_names, DvBox box, double em, double x,
                      double y)
{
    const DvBox cells = find_cells(matrix, class_names, box, em);
    const double column = floor((x - cells.x) / cells.width * dv_matrix_count_columns(matrix));
    const double row = floor((y - cells.y) / cells.height * matrix->side);
    if (row >= matrix->side || column >= dv_matrix_count_columns(matrix) || matrix->side == 0)
        return (DvPair){DV_UNSET, DV_UNSET};
    if (matrix->of_tags)
        return row < 0 || column < 0 ? (DvPair){DV_UNSET, DV_UNSET}
                                     : dv_matrix_get_pair(matrix, (int)row, (int)column);
    return (DvPair){row >= 0 ? matrix->classes[(int)row] : DV_UNSET,
                    column >= 0 ? matrix->classes[(int)column] : DV_UNSET};
}

static bool holds(const DvMatrix *matrix, DvPair pair, int row, int column)
{
    const DvPair own = dv_matrix_get_pair(matrix, row, column);
    return (pair.others_say == DV_UNSET || pair.others_say == own.others_say) &&
           (pair.dissenter_says == DV_UNSET || pair.dissenter_says == own.dissenter_says);
}

int dv_matrix_count(const DvMatrix *matrix, DvPair pair)
{
    int count = 0;
    for (int row = 0; row < matrix->side; row++)
        for (int column = 0; column < dv_matrix_count_columns(matrix); column++)
            count += holds(matrix, pair, row, column) ? matrix->counts[row][column] : 0;
    return count;
}

static void draw_cell(const DvCanvas *canvas, DvBox face, int count, int most, bool chosen)
{
    const DvColor fill = dv_palette_ramp(canvas->dark, DV_RAMP_VALUE, sqrt((double)count / MAX(most, 1)));
    dv_canvas_fill_box(canvas, face, 2, dv_color_fade(fill, chosen ? 1 : 0.3));
    if (count == 0)
        return;

    g_autofree char *text =
        count < 1000 ? g_strdup_printf("%d", count) : g_strdup_printf(_("%dk"), (count + 500) / 1000);
    DvCanvas on_fill = *canvas;
    on_fill.dark = chosen ? dv_color_contrast(fill).red > 0.5 : canvas->dark;
    const double size = MIN(1, face.width / canvas->em / 2.1);
    dv_canvas_label(&on_fill, face, (DvTextStyle){.align = 0.5, .size = size, .strength = chosen ? 1 : 0.5},
                    text);
}

static void draw_tags(const DvMatrix *matrix, const char *const *class_names, DvPair chosen,
                      const DvCanvas *canvas, DvBox box)
{
    const double em = canvas->em;
    const DvBox cells = find_cells(matrix, class_names, box, em);
    const double width = cells.width / 2;
    const double height = cells.height / MAX(matrix->side, 1);
    dv_canvas_text(canvas, cells.x + width, box.y + 0.6 * em,
                   (DvTextStyle){.align = 0.5, .strength = 0.65, .room = cells.width}, _("The dissenter"));
    for (int column = 0; column < 2; column++)
        dv_canvas_text(canvas, cells.x + (column + 0.5) * width, cells.y - 0.7 * em,
                       (DvTextStyle){.align = 0.5, .bold = true, .size = 0.92, .room = width},
                       dv_matrix_name_column(matrix, class_names, column));
    for (int row = 0; row < matrix->side; row++) {
        const double y = cells.y + row * height;
        dv_canvas_text(canvas, cells.x - 0.5 * em, round(y + height / 2),
                       (DvTextStyle){.align = 1,
                                     .bold = true,
                                     .size = 0.92,
                                     .room = cells.x - box.x - 0.5 * em,
                                     .keeps_end = true},
                       dv_matrix_name_row(matrix, class_names, row));
        for (int column = 0; column < 2; column++)
            draw_cell(canvas, (DvBox){cells.x + column * width, y, width - 1, height - 1},
                      matrix->counts[row][column], matrix->most, holds(matrix, chosen, row, column));
    }
}

void dv_matrix_draw(const DvMatrix *matrix, const char *const *class_names, DvPair chosen,
                    const DvCanvas *canvas, DvBox box)
{
    if (matrix->of_tags) {
        draw_tags(matrix, class_names, chosen, canvas, box);
        return;
    }
    const double em = canvas->em;
    const DvBox cells = find_cells(matrix, class_names, box, em);
    const double cell = cells.width / MAX(matrix->side, 1);
    const bool crowded = is_crowded(matrix, class_names);
    const double gap = (crowded ? 0.3 : 0.7) * em;
    const DvTextStyle quiet = {.align = 0.5, .strength = 0.65};
    DvTextStyle style = {
        .bold = !crowded, .size = 0.92, .room = crowded ? LABEL_ROOM * em : cell, .among = class_names};

    /* The rows' labels are the columns', turned a quarter. Short ones stay upright. */
    dv_canvas_turned_text(canvas, box.x + 0.6 * em, cells.y + cells.height / 2, -G_PI_2, quiet,
                          _("The others say"));
    style.align = crowded ? 1 : 0.5;
    for (int i = 0; i < matrix->side; i++) {
        const char *name = class_names[matrix->classes[i]];
        dv_canvas_turned_text(canvas, round(cells.x - gap), round(cells.y + (i + 0.5) * cell),
                              !crowded && g_utf8_strlen(name, -1) > 2 ? -G_PI_2 : 0, style, name);
    }
    dv_canvas_turned_text(canvas, cells.x + cells.width / 2, box.y + 0.6 * em, 0, quiet,
                          _("The dissenter says"));
    style.align = crowded ? 0 : 0.5;
    for (int i = 0; i < matrix->side; i++)
        dv_canvas_turned_text(canvas, round(cells.x + (i + 0.5) * cell), round(cells.y - gap),
                              crowded ? -G_PI_2 : 0, style, class_names[matrix->classes[i]]);

    for (int row = 0; row < matrix->side; row++)
        for (int column = 0; column < matrix->side; column++)
            if (row != column)
                draw_cell(canvas, (DvBox){cells.x + column * cell, cells.y + row * cell, cell - 1, cell - 1},
                          matrix->counts[row][column], matrix->most, holds(matrix, chosen, row, column));
}
