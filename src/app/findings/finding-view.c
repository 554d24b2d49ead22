#include "app/findings/finding-view.h"

#include "draw/changes.h"
#include "draw/tile.h"
#include "findings/survival.h"
#include "settings/relevance.h"
#include "suite/words.h"
#include <math.h>

/* The list of verdicts has "none" and "not fair" before the classes. */
#define FIRST_CLASS 2

#define MOST_TAGS 8

struct _DvFindingView {
    GtkBox parent;
    GtkLabel *headline, *facts, *survives, *keys;
    GtkDrawingArea *card;
    GtkButton *star, *alike;
    GtkDropDown *verdict;
    GtkEditable *note;

    DvReviewModel *model;
    DvSurvivalModel *survival;
    const DvReview *review;
    guint source;
    int first_verdict;   /* The class that the list of verdicts begins with, or -1 until it is filled */
    int index;           /* Of the finding that the next two are for, or -1 */
    DvInput seed, input; /* Unless there is a failure */
    char *settings;      /* That it was found with */
    char *failure;
    GCancellable *loading; /* NULL unless they are being read */
    bool syncing, typing;
};

typedef struct {
    DvFindingView *view;
    DvCatalog *catalog;
    const DvFinding *finding;
    guint source;
    DvInput seed, input;
    char *settings;
} Job;

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    const DvDescription *run = job->catalog->run;
    DvChoices choices;
    g_autoptr(cJSON) record = dv_finding_load_record(job->finding, run, NULL);
    if (record && dv_description_get_choices(run, record, G_MAXINT, &choices, NULL)) {
        g_autofree char *constraint =
            dv_setting_describe(dv_setting_find("constraint"), choices.values.constraint);
        g_autofree char *rest = dv_settings_summarise(&choices.values, &run->task, run->features);
        job->settings = g_strconcat(constraint, " · ", rest, NULL);
    }
    return dv_finding_load_pair(job->finding, run, &job->seed, &job->input, error);
}

static void forget_inputs(DvFindingView *self)
{
    dv_input_clear(&self->seed);
    dv_input_clear(&self->input);
    g_clear_pointer(&self->settings, g_free);
    g_clear_pointer(&self->failure, g_free);
}

static void show(DvFindingView *self);

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvFindingView *self = job->view;
    g_clear_object(&self->loading);
    if (job->source == self->source) {
        forget_inputs(self);
        self->index = job->finding->index;
        self->seed = job->seed;
        self->input = job->input;
        job->seed = job->input = (DvInput){0};
        self->settings = g_steal_pointer(&job->settings);
        self->failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    }
    show(self);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_catalog_unref(job->catalog);
    dv_input_clear(&job->seed);
    dv_input_clear(&job->input);
    g_free(job->settings);
}

static void load_inputs(DvFindingView *self, const DvFinding *finding)
{
    const Job job = {self, dv_catalog_ref(self->review->selection->catalog), finding, .source = self->source};
    dv_view_model_run(DV_VIEW_MODEL(self->model), dv_cancellable_renew(&self->loading), work, finish,
                      DV_COPY(job), job_free);
}

static void draw(DvFindingView *self, const DvCanvas *canvas, DvBox box)
{
    const DvFinding *finding = dv_review_get_current(self->review);
    const DvDescription *run = dv_review_get_run(self->review);
    const bool loaded = finding && finding->index == self->index && !self->failure;
    if (finding)
        dv_card_draw(canvas, box.width, run, finding, loaded ? &self->seed : NULL, &self->input);
}

static void show_facts(DvFindingView *self, const DvFinding *finding, const DvDescription *run)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, _("Finding %s, from seed %d"), finding->id, finding->seed);
    if (finding->seed_name)
        g_string_append_printf(text, " (%s)", finding->seed_name);
    g_autofree char *truth = dv_task_format(&run->task, finding->truth);
    if (dv_json_peek_string(run->json, "seeds_are", NULL))
        g_string_append_printf(text, ", %s",
                               dv_suite_translate(dv_json_peek_string(run->json, "seeds_are", NULL)));
    if (!isnan(finding->truth))
        g_string_append_printf(text, _(", truly %s"), truth);
    if (finding->label != DV_NO_LABEL)
        g_string_append_printf(text, _(", labelled %s"), run->classes[finding->label]);
    for (int k = DV_SEED_TAGS; finding->tags && k < run->n_models; k++) {
        g_autofree char *tags = dv_tag_sets_describe(finding->tags, k, run->classes, MOST_TAGS);
        g_string_append_printf(text, "\n%s: %s", k == DV_SEED_TAGS ? _("Seed") : run->model_names[k], tags);
    }
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("Steps: %d. Newly covered neurons: %d"), finding->steps,
                           finding->new_neurons);
    g_string_append_printf(text, "\nL2 %.2f · L1 %.1f · L∞ %.2f · L0 %d", finding->distances.l2,
                           finding->distances.l1, finding->distances.linf, finding->distances.l0);
    if (self->settings)
        g_string_append_printf(text, "\n%s", self->settings);
    if (run->features)
        g_string_append_printf(text, "\n%s",
                               dv_changes_get_caveat(dv_json_peek_string(run->json, "note", NULL)));
    if (self->failure && self->index == finding->index)
        g_string_append_printf(text, "\n%s", self->failure);
    dv_label_print(self->facts, "%s", text->str);
}

/* With tags, the list has only the two answers to the finding's own. */
static void show_verdict(DvFindingView *self, const DvFinding *finding, const DvDescription *run, int verdict)
{
    const int first = finding->tags ? dv_tag_get_answer(dv_answer_get_tag(finding->seed_class), false) : 0;
    if (first != self->first_verdict)
        dv_drop_down_set_names(self->verdict,
                               (const char *const[]){_("No verdict"), _("Not a fair input"), NULL},
                               run->classes + first, finding->tags ? 2 : run->n_classes);
    self->first_verdict = first;
    dv_label_print(self->keys, "%s",
                   finding->tags
                       ? _("Keys: O says that the others are right about this tag, and D that the dissenter "
                           "is. X is “not a fair input”, and Backspace takes a verdict back. Enter replays.")
                   : !dv_finding_view_takes_digits(run)
                       ? _("Keys: O says that the others are right, and D that the dissenter is. X is “not a "
                           "fair input”, and Backspace takes a verdict back. Enter replays.")
                       : _("Keys: 0 to 9 give the right class, O the others' and D the dissenter's. X is "
                           "“not a fair input”, and Backspace takes a verdict back. Enter replays."));
    gtk_drop_down_set_selected(self->verdict,
                               verdict >= 0 ? FIRST_CLASS + verdict - first : verdict == DV_NOT_FAIR);
}

static void show(DvFindingView *self)
{
    const DvReview *review = self->review;
    const DvFinding *finding = dv_review_get_current(review);
    const DvDescription *run = dv_review_get_run(review);
    if (!finding)
        return;
    if (finding->index != self->index && !self->loading)
        load_inputs(self, finding);

    const DvMark mark = dv_marks_get(review->marks, finding->id);
    g_autofree char *headline = dv_finding_narrate(run, finding);
    dv_label_print(self->headline, "%s", headline);
    show_facts(self, finding, run);
    gtk_button_set_icon_name(self->star, mark.star ? "starred-symbolic" : "non-starred-symbolic");
    gtk_drawing_area_set_content_height(
        self->card, (int)dv_card_get_height(292, dv_widget_get_em(GTK_WIDGET(self->card)), run));
    gtk_widget_queue_draw(GTK_WIDGET(self->card));

    const int alike = g_array_index(review->selection->hits, DvHit, review->place).alike;
    g_autofree char *label =
        g_strdup_printf(ngettext("Show the %d Alike", "Show the %d Alike", alike), alike);
    gtk_button_set_label(self->alike, review->query.group == DV_UNSET ? label : _("Leave This Group"));
    gtk_widget_set_visible(GTK_WIDGET(self->alike), alike > 1 || review->query.group != DV_UNSET);

    self->syncing = true;
    show_verdict(self, finding, run, mark.verdict);
    if (!self->typing && !g_str_equal(gtk_editable_get_text(self->note), mark.note))
        gtk_editable_set_text(self->note, mark.note);
    self->syncing = false;
}

static void on_changed(DvFindingView *self)
{
    const DvDescription *run = dv_review_get_run(self->review);
    if (run && self->source != self->review->source) {
        self->source = self->review->source;
        self->index = self->first_verdict = -1;
    }
    show(self);
}

/* It keeps its three lines while a test is under way, so that nothing below it jumps. */
static void on_survival(DvFindingView *self)
{
    const DvFinding *finding = dv_review_get_current(self->review);
    const char *text = dv_survival_model_get_text(self->survival);
    gtk_widget_set_visible(GTK_WIDGET(self->survives),
                           finding && dv_survival_applies(dv_review_get_run(self->review), finding));
    dv_label_print(self->survives, text ? "%s" : "%s\n\n", text ? text : _("Testing whether it survives…"));
}

static void on_verdict(DvFindingView *self)
{
    const int place = (int)gtk_drop_down_get_selected(self->verdict);
    if (!self->syncing && place >= 0)
        dv_review_model_set_verdict(self->model, place >= FIRST_CLASS
                                                     ? self->first_verdict + place - FIRST_CLASS
                                                 : place ? DV_NOT_FAIR
                                                         : DV_NO_VERDICT);
}

/* Each key is stored at once, so there is nothing to lose. */
static void on_note(DvFindingView *self)
{
    if (self->syncing)
        return;
    self->typing = true;
    dv_review_model_set_note(self->model, gtk_editable_get_text(self->note));
    self->typing = false;
}

static void on_alike(DvFindingView *self)
{
    DvQuery query = self->review->query;
    query.group = query.group == DV_UNSET ? dv_review_get_current(self->review)->group : DV_UNSET;
    dv_review_model_set_query(self->model, &query);
}

GtkEntry *dv_finding_view_get_note(DvFindingView *self)
{
    return GTK_ENTRY(self->note);
}

void dv_finding_view_list_verdicts(DvFindingView *self)
{
    gtk_widget_activate(GTK_WIDGET(self->verdict));
}

void dv_finding_view_bind(DvFindingView *self, DvReviewModel *model, DvSurvivalModel *survival)
{
    self->model = model;
    self->review = dv_review_model_get(model);
    dv_widget_set_drawing(self->card, G_CALLBACK(draw), self);
    dv_drop_down_shorten(self->verdict);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    self->survival = survival;
    dv_widget_activate_model(GTK_WIDGET(self), DV_VIEW_MODEL(survival));
    dv_view_model_watch(DV_VIEW_MODEL(survival), G_CALLBACK(on_survival), self);
}

static void clear(DvFindingView *self)
{
    dv_cancellable_clear(&self->loading);
    forget_inputs(self);
}

DV_DEFINE_VIEW(DvFindingView, dv_finding_view, GTK_TYPE_BOX, "finding-view", clear,
               (headline, facts, survives, keys, card, star, alike, verdict, note),
               (on_alike, on_note, on_verdict), ())
