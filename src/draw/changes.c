#include "draw/changes.h"

#include "draw/signal.h"
#include "suite/words.h"

/* In ems. */
#define ROW 1.62
#define NUMBER 7.2

#define BRIEF_ROWS 3
/* The share of the height that a signal's curves take. */
#define CURVES 0.62

char *dv_feature_format(const DvFeatures *features, double value)
{
    if (features->listed)
        return g_strdup(value != 0 ? _("on") : _("off"));
    return g_strdup_printf(value == floor(value) && fabs(value) < 1e15 ? "%s%.0f" : "%s%.6g",
                           value < 0 ? "−" : "", fabs(value));
}

const char *dv_changes_get_caveat(const char *note)
{
    return note ? dv_suite_translate(note)
                : _("Changed features are not a working file: nothing real need have them.");
}

static GArray *list_rows(DvInput seed, DvInput input, bool *changed)
{
    g_autoptr(GArray) changes = dv_vector_list_changes(seed.features, seed.vector, input.vector);
    *changed = changes->len > 0;
    if (*changed)
        return g_steal_pointer(&changes);
    g_autoptr(GArray) none = dv_vector_begin(NULL);
    g_autoptr(DvVector) zeros = dv_vector_new(none, NULL);
    return dv_vector_list_changes(seed.features, zeros, seed.vector);
}

/* Where the columns end. */
typedef struct {
    double name, before, after, bar;
} Columns;

static Columns find_columns(DvBox box, double em, bool listed)
{
    const double number = (listed ? 0.55 : 1) * MIN(NUMBER * em, box.width / 3.6);
    const double bar = listed || box.width < 36 * em ? 0 : 0.22 * box.width;
    const double right = box.x + box.width - 0.4 * em;
    return (Columns){right - bar - 2 * number, right - bar - number, right - bar, right};
}

static void draw_size(const DvCanvas *canvas, DvBox room, double size, double largest)
{
    g_autofree char *text =
        g_strdup_printf(fabs(size) < 0.005 ? "%s%.0e" : "%s%.2f", size < 0 ? "−" : "+", fabs(size));
    const double length = (room.width - 4 * canvas->em) * fabs(size) / largest;
    dv_canvas_fill_box(
        canvas,
        (DvBox){room.x, round(room.y + 0.27 * room.height), MAX(length, 2), round(0.46 * room.height)}, 2,
        dv_palette_ramp(canvas->dark, DV_RAMP_CHANGE, copysign(0.7, size)));
    dv_canvas_label(canvas, room, (DvTextStyle){.align = 1, .strength = 0.65}, text);
}

static void draw_row(const DvCanvas *canvas, DvBox row, Columns columns, const DvFeatures *features,
                     const DvChange *change, bool changed)
{
    const double y = row.y + row.height / 2;
    const double room = columns.after - columns.before - 0.4 * canvas->em;
    const double left = row.x + 0.4 * canvas->em;
    const DvTextStyle name = {.room = columns.name - left, .keeps_end = true, .strength = changed ? 1 : 0.65};
    g_autofree char *before = dv_feature_format(features, changed ? change->before : change->after);
    g_autofree char *after = dv_feature_format(features, change->after);
    dv_canvas_text(canvas, left, y, name, features->all[change->index].name);
    dv_canvas_text(canvas, columns.before, y, (DvTextStyle){.align = 1, .strength = 0.65, .room = room},
                   before);
    if (changed)
        dv_canvas_text(canvas, columns.after, y, (DvTextStyle){.align = 1, .bold = true, .room = room},
                       after);
}

static void draw_heading(const DvCanvas *canvas, DvBox row, Columns columns, const char *title)
{
    const DvTextStyle style = {.align = 1, .bold = true};
    const double y = row.y + row.height / 2;
    const double left = row.x + 0.4 * canvas->em;
    dv_canvas_text(canvas, left, y, (DvTextStyle){.bold = true, .room = columns.name - left},
                   title ? title : _("Feature"));
    dv_canvas_text(canvas, columns.before, y, style, _("Before"));
    dv_canvas_text(canvas, columns.after, y, style, _("After"));
    if (columns.bar > columns.after)
        dv_canvas_text(canvas, columns.bar, y, style, _("In deviations"));
    dv_canvas_line(canvas, row.x, row.y + row.height - 1, row.x + row.width, row.y + row.height - 1,
                   dv_palette_ink(canvas->dark, 0.2));
}

static char *describe_count(int first, int shown, int count, bool changed)
{
    if (!changed)
        return g_strdup(_("No change yet"));
    return shown < count ? g_strdup_printf(_("%d–%d of %d changed"), first + 1, first + shown, count)
                         : g_strdup_printf(ngettext("%d changed", "%d changed", count), count);
}

int dv_changes_draw(const DvCanvas *canvas, DvBox box, const DvChangeTable *table)
{
    const DvFeatures *features = table->seed.features;
    if (features->signal[0] > 0) {
        const double taken = round(CURVES * box.height);
        const double key = round(1.3 * canvas->em);
        dv_signal_draw_key(canvas, (DvBox){box.x, box.y, box.width - 0.4 * canvas->em, key});
        dv_signal_draw(canvas, (DvBox){box.x, box.y + key, box.width, taken - key}, table->seed,
                       table->input);
        box = (DvBox){box.x, box.y + taken, box.width, box.height - taken};
    }
    bool changed = false;
    g_autoptr(GArray) rows = list_rows(table->seed, table->input, &changed);
    const double height = round(ROW * canvas->em);
    const int shown = CLAMP((int)(box.height / height) - 2, 0, (int)rows->len);
    const int first = CLAMP(table->first, 0, (int)rows->len - shown);
    const Columns columns = find_columns(box, canvas->em, features->listed);
    draw_heading(canvas, (DvBox){box.x, box.y, box.width, height}, columns, table->title);

    for (int i = 0; i < shown; i++) {
        const DvChange *change = &g_array_index(rows, DvChange, first + i);
        const DvBox row = {box.x, box.y + (i + 1) * height, box.width, height};
        dv_canvas_fill_box(canvas, row, 4, dv_palette_ink(canvas->dark, (first + i) % 2 * 0.045));
        draw_row(canvas, row, columns, features, change, changed);
        if (changed && columns.bar > columns.after)
            draw_size(canvas,
                      (DvBox){columns.after + 1.2 * canvas->em, row.y,
                              columns.bar - columns.after - 1.2 * canvas->em, height},
                      change->size, fabs(g_array_index(rows, DvChange, 0).size));
    }

    g_autofree char *count = describe_count(first, shown, (int)rows->len, changed);
    const double y = box.y + box.height - height / 2;
    const double used =
        dv_canvas_text(canvas, columns.bar, y, (DvTextStyle){.align = 1, .strength = 0.65}, count);
    if (table->note)
        dv_canvas_text(canvas, box.x + 0.4 * canvas->em, y,
                       (DvTextStyle){.strength = 0.65, .room = box.width - used - 2 * canvas->em},
                       table->note);
    return (int)rows->len - shown;
}

static char *describe_change(const DvFeatures *features, const DvChange *change)
{
    g_autofree char *before = dv_feature_format(features, change->before);
    g_autofree char *after = dv_feature_format(features, change->after);
    return g_strdup_printf("%s → %s", before, after);
}

void dv_changes_draw_brief(const DvCanvas *canvas, DvBox box, DvInput seed, DvInput input)
{
    if (seed.features->signal[0] > 0) {
        dv_signal_draw(canvas, box, seed, input);
        return;
    }
    g_autoptr(GArray) changes = dv_vector_list_changes(seed.features, seed.vector, input.vector);
    const double height = box.height / BRIEF_ROWS;
    for (guint i = 0; i < MIN(changes->len, BRIEF_ROWS); i++) {
        const DvChange *change = &g_array_index(changes, DvChange, i);
        const char *name = seed.features->all[change->index].name;
        const char *kind_ends = seed.features->listed ? strstr(name, "::") : NULL;
        g_autofree char *above =
            kind_ends ? g_strdup_printf("+ %.*s", (int)(kind_ends - name), name) : g_strdup(name);
        g_autofree char *below =
            kind_ends ? g_strdup(strrchr(name, '.') > kind_ends ? strrchr(name, '.') + 1 : kind_ends + 2)
                      : describe_change(seed.features, change);
        dv_canvas_text(canvas, box.x, box.y + (i + 0.27) * height,
                       (DvTextStyle){.strength = 0.7, .room = box.width}, above);
        dv_canvas_text(canvas, box.x, box.y + (i + 0.69) * height,
                       (DvTextStyle){.bold = true, .room = box.width}, below);
    }
}

char *dv_changes_describe(DvInput seed, DvInput input)
{
    g_autoptr(GArray) changes = dv_vector_list_changes(seed.features, seed.vector, input.vector);
    GString *text = g_string_new(NULL);
    g_string_printf(text, ngettext("%u feature has changed.", "%u features have changed.", changes->len),
                    changes->len);
    for (guint i = 0; i < MIN(changes->len, BRIEF_ROWS); i++) {
        const DvChange *change = &g_array_index(changes, DvChange, i);
        g_autofree char *way = describe_change(seed.features, change);
        g_string_append_printf(text, " %s: %s.", seed.features->all[change->index].name, way);
    }
    return g_string_free(text, FALSE);
}
