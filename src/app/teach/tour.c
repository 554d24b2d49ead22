#include "app/teach/tour.h"

#include "app/documents.h"
#include "app/teach/facts.h"
#include "base/text.h"

/* Between the actions that set a scene, and between those that a person is to watch. */
#define SETUP_MILLISECONDS 5
#define SHOW_MILLISECONDS 450

struct _DvTourModel {
    DvViewModel parent;
    DvTour tour;
    GtkWindow *window;
    GQueue actions; /* That are still to be taken */
    guint timer;
    cJSON *before;
    DvSetupModel *borrowed; /* The setup that the lessons change, or NULL */
    DvChoices choices;      /* The person's own in it, which they get back */
};

static const DvLesson *get_lesson(const DvTour *tour)
{
    return tour->lessons->pdata[tour->lesson];
}

const DvScene *dv_tour_get_scene(const DvTour *tour)
{
    return tour->status > DV_TOUR_OFFERED ? get_lesson(tour)->scenes->pdata[tour->scene] : NULL;
}

bool dv_tour_is_at_end(const DvTour *tour)
{
    return tour->lesson + 1 == (int)tour->lessons->len &&
           tour->scene + 1 == (int)get_lesson(tour)->scenes->len;
}

static bool is_opening(const DvTourModel *self)
{
    return dv_view_model_is_busy(DV_VIEW_MODEL(dv_shell_get_workspaces(self->window)));
}

static bool has_suite(const DvTourModel *self)
{
    DvWorkspace *shown = dv_workspace_list_get_shown(dv_shell_get_workspaces(self->window));
    const char *wanted = get_lesson(&self->tour)->suite;
    return dv_workspace_get_setup(shown)->suite && !is_opening(self) &&
           (!wanted || dv_workspace_holds(shown, wanted, &(DvSource){0}));
}

/* ---- Playing a scene ---- */

static void judge(DvTourModel *self)
{
    const DvScene *scene = dv_tour_get_scene(&self->tour);
    cJSON_Delete(self->tour.facts);
    self->tour.facts = dv_facts_gather(dv_shell_get_parts(self->window)->explore);
    if (self->before)
        cJSON_AddItemReferenceToObject(self->tour.facts, "before", self->before);
    else /* The scene is still being set */
        cJSON_AddItemToObject(self->tour.facts, "before", cJSON_Duplicate(self->tour.facts, true));
    const bool plays = get_lesson(&self->tour)->plays;
    if (self->tour.status >= DV_TOUR_ASKING && !(plays && self->timer) &&
        dv_condition_holds(plays ? "ended" : scene->until, self->tour.facts)) {
        self->tour.status = DV_TOUR_DONE;
        g_free(self->tour.reply);
        self->tour.reply = dv_scene_reply(scene, self->tour.facts);
    }
}

static void queue(DvTourModel *self, const GPtrArray *actions, guint milliseconds);

/* Each action waits for the one before to have had its effect. */
static gboolean take_action(gpointer data)
{
    DvTourModel *self = data;
    if (is_opening(self) ||
        !dv_view_model_is_settled(DV_VIEW_MODEL(dv_shell_get_parts(self->window)->explore)))
        return G_SOURCE_CONTINUE;
    g_autofree char *action = g_queue_pop_head(&self->actions);
    g_autofree char *name = NULL;
    g_autoptr(GVariant) parameter = NULL;
    if (action && g_action_parse_detailed_name(action, &name, &parameter, NULL))
        g_action_group_activate_action(G_ACTION_GROUP(self->window), name, parameter);
    if (action)
        return G_SOURCE_CONTINUE;

    self->timer = 0;
    if (self->tour.status == DV_TOUR_SETTING_UP) {
        self->tour.status = DV_TOUR_ASKING;
        self->before = dv_facts_gather(dv_shell_get_parts(self->window)->explore);
        if (get_lesson(&self->tour)->plays)
            queue(self, dv_tour_get_scene(&self->tour)->shown, SHOW_MILLISECONDS);
    }
    judge(self);
    dv_view_model_set_busy(&self->parent, self->timer != 0);
    return G_SOURCE_REMOVE;
}

static void forget_actions(DvTourModel *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_queue_clear_full(&self->actions, g_free);
}

static void queue(DvTourModel *self, const GPtrArray *actions, guint milliseconds)
{
    gboolean animates = TRUE;
    g_object_get(gtk_settings_get_default(), "gtk-enable-animations", &animates, NULL);
    for (guint i = 0; i < actions->len; i++)
        g_queue_push_tail(&self->actions, g_strdup(actions->pdata[i]));
    self->timer = g_timeout_add(animates ? milliseconds : SETUP_MILLISECONDS, take_action, self);
    dv_view_model_set_busy(&self->parent, true);
}

static void forget_scene(DvTourModel *self)
{
    g_clear_pointer(&self->tour.facts, cJSON_Delete);
    g_clear_pointer(&self->before, cJSON_Delete);
    g_clear_pointer(&self->tour.reply, g_free);
}

/* So that presentation mode can show a setting that it otherwise hides. */
static void point(DvTourModel *self)
{
    const DvScene *scene = dv_tour_get_scene(&self->tour);
    const char *name = g_intern_string(scene ? scene->point : NULL);
    if (name != dv_playback_model_get(dv_shell_get_playback(self->window))->pointed)
        DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(self->window), pointed, name);
}

static void set_status(DvTourModel *self, DvTourStatus status)
{
    forget_actions(self);
    forget_scene(self);
    self->tour.status = status;
    dv_view_model_set_busy(&self->parent, false);
}

static void give_back(DvTourModel *self)
{
    g_autoptr(DvSetupModel) setup = g_steal_pointer(&self->borrowed);
    if (setup)
        dv_setup_model_set_choices(setup, &self->choices);
}

/* Every scene starts from the suite's own settings and preset, so none depends on what was done in another,
 * or on what the window starts on. They are set at once, which stops any profiling that the last one began.
 */
static void set_up(DvTourModel *self)
{
    const DvWorkspaceParts *parts = dv_shell_get_parts(self->window);
    if (self->borrowed != parts->setup) {
        give_back(self);
        self->borrowed = g_object_ref(parts->setup);
        self->choices = dv_setup_model_get(parts->setup)->choices;
    }
    set_status(self, DV_TOUR_SETTING_UP);
    dv_shell_turn(self->window, "explore");
    dv_explore_model_set_lens(parts->explore, &dv_overview_lens_kind);
    dv_timeline_model_pin(parts->timeline, NULL);
    for (int k = 0; k < DV_MAX_MODELS; k++)
        dv_setup_model_pin(parts->setup, k, DV_NO_NEURON);
    dv_setup_model_set_choices(parts->setup, &(DvChoices){0});
    g_queue_push_tail(&self->actions, g_strdup("amplify(1)"));
    queue(self, dv_tour_get_scene(&self->tour)->setup, SETUP_MILLISECONDS);
    dv_timeline_model_pause(parts->timeline);
    dv_explore_model_enlarge(parts->explore, false);
}

static void update(DvTourModel *self)
{
    if (self->tour.status <= DV_TOUR_OFFERED)
        return;
    const bool waits = self->tour.status == DV_TOUR_NEEDS_SUITE;
    if (!has_suite(self) && !waits)
        set_status(self, DV_TOUR_NEEDS_SUITE);
    else if (has_suite(self) && (waits || self->borrowed != dv_shell_get_parts(self->window)->setup))
        set_up(self);
    judge(self);
    point(self);
}

static void on_changed(DvTourModel *self, DvViewModel *model)
{
    if (model != &self->parent && self->tour.status > DV_TOUR_OFFERED)
        dv_view_model_queue_update(&self->parent);
}

static void go_to(DvTourModel *self, int lesson, int scene)
{
    self->tour.lesson = lesson;
    self->tour.scene = scene;
    set_status(self, DV_TOUR_NEEDS_SUITE);
    if (!has_suite(self) && (get_lesson(&self->tour)->suite || !is_opening(self)))
        dv_documents_open(self->window,
                          get_lesson(&self->tour)->suite ? get_lesson(&self->tour)->suite : "digits", NULL);
    dv_view_model_queue_update(&self->parent);
    dv_view_model_flush(&self->parent);
}

static void end(DvTourModel *self)
{
    set_status(self, DV_TOUR_OFF);
    point(self);
    const DvWorkspaceParts *parts = dv_shell_get_parts(self->window);
    if (self->borrowed)
        dv_explore_model_set_lens(parts->explore, &dv_overview_lens_kind);
    if (self->borrowed == parts->setup)
        dv_timeline_model_pin(parts->timeline, NULL);
    give_back(self);
}

/* ---- Reading the lessons. That is done at each start, so a teacher sees what they have just written. ----
 */

typedef struct {
    DvTourModel *model;
    DvVocabulary vocabulary;
    char *wanted; /* A lesson's id or path, or "" */
    bool of_scenes;
    GPtrArray *lessons;
    int found;
} Job;

/* A lesson that cannot be read is left out, and the first such is reported. */
static bool read_lessons(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    const bool is_path = dv_lesson_has_known_name(job->wanted);
    g_auto(GStrv) paths =
        is_path ? g_strdupv((char *[]){job->wanted, NULL}) : dv_lessons_list(job->of_scenes);
    for (int i = 0; paths[i]; i++) {
        DvLesson *lesson = dv_lesson_load(paths[i], &job->vocabulary, *error ? NULL : error);
        if (lesson && job->found < 0 && (is_path || !*job->wanted || g_str_equal(lesson->id, job->wanted)))
            job->found = (int)job->lessons->len;
        if (lesson)
            g_ptr_array_add(job->lessons, lesson);
    }
    return !*error &&
           (job->found >= 0 ||
            dv_refuse(error, job->of_scenes ? _("There is no scene “%s”.") : _("There is no lesson “%s”."),
                      job->wanted));
}

static void take_lessons(gpointer data, const GError *error)
{
    Job *job = data;
    DvTourModel *self = job->model;
    dv_view_model_check(&self->parent, error);
    if (job->found < 0)
        return;
    g_ptr_array_unref(self->tour.lessons);
    self->tour.lessons = g_ptr_array_ref(job->lessons);
    go_to(self, job->found, 0);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_vocabulary_clear(&job->vocabulary);
    g_ptr_array_unref(job->lessons);
    g_free(job->wanted);
}

/* ---- Actions ---- */

static void on_lesson(GSimpleAction *action, GVariant *wanted, gpointer data)
{
    DvTourModel *self = data;
    Job *job = g_new(Job, 1);
    *job = (Job){self,
                 .vocabulary = dv_vocabulary_make(G_ACTION_GROUP(self->window)),
                 .wanted = dv_text_to_bytes(wanted ? g_variant_get_string(wanted, NULL) : ""),
                 .of_scenes = g_str_equal(g_action_get_name(G_ACTION(action)), "scene"),
                 .lessons = g_ptr_array_new_with_free_func((GDestroyNotify)dv_lesson_free),
                 .found = -1};
    dv_view_model_run(&self->parent, NULL, read_lessons, take_lessons, job, job_free);
}

static void on_offer(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTourModel *self = data;
    self->tour.status = MAX(self->tour.status, DV_TOUR_OFFERED);
    dv_view_model_changed(&self->parent);
}

static void on_go_to(GSimpleAction *action, GVariant *index, gpointer data)
{
    DvTourModel *self = data;
    if ((guint)g_variant_get_int32(index) < self->tour.lessons->len)
        go_to(self, g_variant_get_int32(index), 0);
}

static void on_next(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTourModel *self = data;
    if (!dv_tour_get_scene(&self->tour))
        return;
    if (dv_tour_is_at_end(&self->tour))
        end(self);
    else if (self->tour.scene + 1 < (int)get_lesson(&self->tour)->scenes->len)
        go_to(self, self->tour.lesson, self->tour.scene + 1);
    else
        go_to(self, self->tour.lesson + 1, 0);
}

static void on_back(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTourModel *self = data;
    if (!dv_tour_get_scene(&self->tour))
        return;
    const int lesson = MAX(self->tour.lesson - (self->tour.scene == 0), 0);
    const int last = (int)((const DvLesson *)self->tour.lessons->pdata[lesson])->scenes->len - 1;
    go_to(self, lesson, lesson < self->tour.lesson ? last : MAX(self->tour.scene - 1, 0));
}

static void on_show(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTourModel *self = data;
    if (self->tour.status == DV_TOUR_NEEDS_SUITE ||
        (dv_tour_get_scene(&self->tour) && get_lesson(&self->tour)->plays)) {
        go_to(self, self->tour.lesson, self->tour.scene);
    } else if (self->tour.status >= DV_TOUR_ASKING && !self->timer) {
        queue(self, dv_tour_get_scene(&self->tour)->shown, SHOW_MILLISECONDS);
    }
}

static void on_end(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    end(self);
}

static const GActionEntry entries[] = {
    {.name = "tour", .activate = on_lesson},
    {.name = "lesson", .activate = on_lesson, .parameter_type = "s"},
    {.name = "scene", .activate = on_lesson, .parameter_type = "s"},
    {.name = "offer-tour", .activate = on_offer},
    {.name = "tour-go-to", .activate = on_go_to, .parameter_type = "i"},
    {.name = "tour-next", .activate = on_next},
    {.name = "tour-back", .activate = on_back},
    {.name = "tour-show", .activate = on_show},
    {.name = "end-tour", .activate = on_end},
};

DvTourModel *dv_tour_model_new(GtkWindow *window)
{
    DvViewModel *owner = DV_VIEW_MODEL(dv_shell_get_workspaces(window));
    DvTourModel *self = dv_view_model_add_part(owner, g_object_new(dv_tour_model_get_type(), NULL));
    self->tour.lessons = g_ptr_array_new();
    self->window = window;
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), self);
    g_signal_connect_object(owner, "part-changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    return self;
}

const DvTour *dv_tour_model_get(DvTourModel *self)
{
    return &self->tour;
}

static void clear(DvTourModel *self)
{
    forget_scene(self);
    g_clear_object(&self->borrowed);
    g_ptr_array_unref(self->tour.lessons);
}

DV_DEFINE_VIEW_MODEL(DvTourModel, dv_tour_model, update, forget_actions, clear)
