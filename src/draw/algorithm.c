#include "draw/algorithm.h"

#include "search/strategy/strategy.h"

typedef struct {
    int number, indent; /* As the paper numbers its lines */
    DvPhase phase;
    const char *text;
} Line;

static const Line lines[] = {
    {5, 0, DV_PHASE_FORWARD, N_("c ← what all the models say about x")},
    {6, 0, DV_PHASE_FORWARD, N_("d ← the model to push")},
    {7, 0, DV_PHASE_FORWARD, N_("repeat, with every model run on x:")},
    {8, 1, DV_PHASE_OBJECTIVE, N_("obj1 ← others' scores − λ1 × d's score")},
    {9, 1, DV_PHASE_OBJECTIVE, N_("obj2 ← sum of uncovered neurons")},
    {10, 1, DV_PHASE_OBJECTIVE, "obj ← obj1 + λ2 × obj2"},
    {11, 1, DV_PHASE_GRADIENT, "grad ← ∂obj / ∂x"},
    {13, 1, DV_PHASE_CONSTRAINT, N_("grad ← what the constraint allows")},
    {14, 1, DV_PHASE_UPDATE, "x ← x + s × grad"},
    {15, 1, DV_PHASE_VERDICT, N_("if the models disagree on x:")},
    {17, 2, DV_PHASE_VERDICT, N_("keep x, count its neurons, and stop")},
};

static bool is_lit(const Line *line, const DvAnatomy *anatomy, DvPhase phase)
{
    return line->phase == phase && (line->number >= 7 || anatomy->from->ascent->step == 0) &&
           (line->number < 17 || anatomy->to->ascent->state == DV_ASCENT_FOUND);
}

void dv_algorithm_draw(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, DvPhase phase)
{
    const int count = G_N_ELEMENTS(lines);
    const double pitch = MIN(box.height / (count + 1.2), 2.6 * canvas->em);
    const double size = CLAMP(MIN(pitch / 1.25, box.width / 25) / canvas->em, 0.8, 1.4);
    const double em = size * canvas->em;
    const DvColor accent = dv_palette_accent(canvas->dark);
    dv_canvas_title(canvas, box, pitch / 2, _("Algorithm 1 of the paper"));
    for (int i = 0; i < count; i++) {
        const bool lit = is_lit(&lines[i], anatomy, phase);
        const DvBox row = {box.x, round(box.y + (i + 1.2) * pitch), box.width, round(pitch)};
        const double x = row.x + (2.4 + 1.1 * lines[i].indent) * em;
        g_autofree char *number = g_strdup_printf("%d", lines[i].number);
        if (lit) {
            dv_canvas_fill_box(canvas, row, 4, dv_color_fade(accent, 0.18));
            dv_canvas_fill_box(canvas, (DvBox){row.x, row.y, 3, row.height}, 1, accent);
        }
        dv_canvas_text(canvas, row.x + 1.8 * em, row.y + row.height / 2,
                       (DvTextStyle){.align = 1, .size = 0.85 * size, .strength = 0.6}, number);
        const DvTextStyle style = {
            .size = size, .bold = lit, .strength = lit ? 1 : 0.7, .room = row.x + row.width - x};
        dv_canvas_text(canvas, x, row.y + row.height / 2, style, _(lines[i].text));
    }
}

char *dv_algorithm_describe(const DvAnatomy *anatomy, DvPhase phase)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++)
        if (is_lit(&lines[i], anatomy, phase))
            g_string_append_printf(text, "%s%d: %s", text->len ? "; " : "", lines[i].number,
                                   _(lines[i].text));
    return g_string_free(text, FALSE);
}

/* ---- The objective ---- */

/* A sign or a number of a sum, over what it stands for. */
typedef struct {
    char *text, *caption;
    int model; /* Whose marker it has, or DV_UNSET */
} Token;

static void token_clear(gpointer data)
{
    const Token *token = data;
    g_free(token->text);
    g_free(token->caption);
}

static void add_sign(GArray *sum, const char *sign)
{
    g_array_append_vals(sum, &(Token){g_strdup(sign), NULL, DV_UNSET}, 1);
}

static void add_number(GArray *sum, double value, const char *caption, int model)
{
    const bool follows_sign = !strchr(g_array_index(sum, Token, sum->len - 1).text, '=');
    char *text = g_strdup_printf(value >= 0 ? "%.3g" : follows_sign ? "(−%.3g)" : "−%.3g", fabs(value));
    g_array_append_vals(sum, &(Token){text, g_strdup(caption), model}, 1);
}

static void add_scores(GArray *sum, const DvAnatomy *anatomy)
{
    const DvSuite *suite = anatomy->from->suite;
    for (int pushed = 0; pushed < 2; pushed++) {
        for (int k = 0; k < suite->n_models; k++) {
            const DvShare share = anatomy->shares[k];
            if (share.pushed != pushed)
                continue;
            if (pushed || sum->len > 1)
                add_sign(sum, pushed ? "−" : "+");
            if (pushed) {
                add_number(sum, anatomy->params.settings.lambda1, "λ1", DV_UNSET);
                add_sign(sum, "×");
            }
            add_number(sum, pushed ? -share.score : share.score, suite->models[k].name, k);
        }
    }
}

static void add_neurons(GArray *sum, const DvAnatomy *anatomy)
{
    const DvSuite *suite = anatomy->from->suite;
    for (int k = 0; k < suite->n_models; k++) {
        const int neuron = anatomy->moved->neuron_targets[k].neuron;
        const DvLayer *layer =
            neuron != DV_NO_NEURON ? dv_layers_locate(suite->models[k].layers, neuron) : NULL;
        g_autofree char *name =
            layer ? g_strdup_printf("%s[%d]", layer->name, neuron - layer->first_neuron) : NULL;
        if (k > 0)
            add_sign(sum, "+");
        add_number(sum, anatomy->shares[k].neuron, name ? name : suite->models[k].name, k);
    }
}

/* Row 0 is obj1, 1 is obj2, and 2 the whole. */
static GArray *write_sum(const DvAnatomy *anatomy, int row)
{
    static const char *const names[] = {"obj1 =", "obj2 =", "obj ="};
    const double results[] = {anatomy->scores, anatomy->neurons, anatomy->moved->objective};
    GArray *sum = g_array_new(false, false, sizeof(Token));
    g_array_set_clear_func(sum, token_clear);
    add_sign(sum, names[row]);
    if (row < 2) {
        (row == 0 ? add_scores : add_neurons)(sum, anatomy);
    } else if (anatomy->is_weighed) {
        add_number(sum, results[0], "obj1", DV_UNSET);
        add_sign(sum, "+");
        add_number(sum, anatomy->params.settings.lambda2, "λ2", DV_UNSET);
        add_sign(sum, "×");
        add_number(sum, results[1], "obj2", DV_UNSET);
    }
    if (sum->len > 1)
        add_sign(sum, "=");
    add_number(sum, results[row], NULL, DV_UNSET);
    return sum;
}

/* Returns the sum's width. It draws only if `at` is given. */
static double set_sum(const DvCanvas *canvas, const GArray *sum, double scale, const DvBox *at)
{
    const double em = scale * canvas->em;
    double x = 0;
    for (guint i = 0; i < sum->len; i++) {
        const Token *token = &g_array_index(sum, Token, i);
        const DvTextStyle large = {.size = 1.45 * scale, .align = 0.5, .bold = i == 0 || i == sum->len - 1};
        const DvTextStyle small = {.size = 0.95 * scale, .strength = 0.7, .room = 8 * em, .keeps_end = true};
        const double marker = token->model != DV_UNSET ? em : 0;
        const double caption = token->caption ? marker + dv_canvas_measure(canvas, small, token->caption) : 0;
        const double width = MAX(i == 0 ? 4.6 * em : dv_canvas_measure(canvas, large, token->text), caption);
        if (at) {
            const double middle = at->x + x + width / 2;
            const double y = at->y + at->height / 2;
            dv_canvas_text(canvas, middle, y - 0.6 * em, large, token->text);
            if (marker > 0)
                dv_canvas_marker(canvas, middle - caption / 2 + 0.35 * em, y + 0.9 * em, 0.32 * em,
                                 token->model);
            if (token->caption)
                dv_canvas_text(canvas, middle - caption / 2 + marker, y + 0.9 * em, small, token->caption);
        }
        x += width + 0.6 * em;
    }
    return x;
}

static const char *explain(const DvAnatomy *anatomy)
{
    const DvSettings *settings = &anatomy->params.settings;
    const char *own = dv_strategy_get(settings).objective_sentence;
    return own ? _(own) : dv_task_get_piece(anatomy->from->suite)->explain_score(settings);
}

void dv_objective_draw(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, DvPhase phase)
{
    const double em = canvas->em;
    dv_canvas_title(canvas, box, 0.8 * em, _("The objective, in this step's numbers"));
    const double top =
        1.8 * em + dv_canvas_paragraph(canvas, (DvBox){box.x, box.y + 1.7 * em, box.width, 3 * em},
                                       (DvTextStyle){.strength = 0.65}, explain(anatomy));
    const double pitch = (box.height - top) / 3;
    GArray *sums[3];
    double scale = CLAMP(pitch / em / 3.4, 0.6, 1.6);
    for (int row = 0; row < 3; row++) {
        sums[row] = write_sum(anatomy, row);
        scale = fmin(scale, box.width / set_sum(canvas, sums[row], 1, NULL));
    }

    cairo_push_group(canvas->cr);
    for (int row = anatomy->is_weighed ? 0 : 2, place = 0; row < 3; row++)
        set_sum(canvas, sums[row], MAX(scale, 0.3),
                &(DvBox){box.x, box.y + top + pitch * place++, box.width, pitch});
    cairo_pop_group_to_source(canvas->cr);
    cairo_paint_with_alpha(canvas->cr, phase >= DV_PHASE_OBJECTIVE ? 1 : 0.18);
    for (int row = 0; row < 3; row++)
        g_array_unref(sums[row]);
}

char *dv_objective_describe(const DvAnatomy *anatomy)
{
    GString *text = g_string_new(explain(anatomy));
    for (int row = anatomy->is_weighed ? 0 : 2; row < 3; row++) {
        g_autoptr(GArray) sum = write_sum(anatomy, row);
        for (guint i = 0; i < sum->len; i++)
            g_string_append_printf(text, "%c%s", i == 0 ? '\n' : ' ', g_array_index(sum, Token, i).text);
    }
    return g_string_free(text, FALSE);
}
