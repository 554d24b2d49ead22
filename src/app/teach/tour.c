#include "app/teach/tour.h"

#include "app/documents.h"
#include "app/teach/facts.h"

/* Between the actions that set a scene, and between those that a person is to watch. */
#define SETUP_MILLISECONDS 5
#define SHOW_MILLISECONDS 450

static const DvLesson *get_lesson(const DvTour *self)
{
    return self->lessons->pdata[self->lesson];
}

const DvScene *dv_tour_get_scene(const DvTour *self)
{
    return self->status > DV_TOUR_OFFERED ? get_lesson(self)->scenes->pdata[self->scene] : NULL;
}

bool dv_tour_is_at_end(const DvTour *self)
{
    return self->lesson + 1 == (int)self->lessons->len &&
           self->scene + 1 == (int)get_lesson(self)->scenes->len;
}

static bool has_suite(const DvTour *self)
{
    const DvState *state = dv_session_get_state(self->session);
    const char *wanted = get_lesson(self)->suite;
    g_autofree char *path = wanted ? dv_suite_locate(wanted, NULL, NULL) : NULL;
    return state->suite && !state->loading &&
           (!wanted || (g_strcmp0(path, state->suite->path) == 0 &&
                        g_strcmp0(dv_seeds_get_source(state->seeds)->path, state->suite->seeds.path) == 0));
}

/* ---- Playing a scene ---- */

static void judge(DvTour *self)
{
    const DvScene *scene = dv_tour_get_scene(self);
    cJSON_Delete(self->facts);
    self->facts = dv_facts_gather(self->session);
    if (self->before)
        cJSON_AddItemReferenceToObject(self->facts, "before", self->before);
    if (self->status >= DV_TOUR_ASKING && dv_condition_holds(scene->until, self->facts)) {
        self->status = DV_TOUR_DONE;
        g_free(self->reply);
        self->reply = dv_scene_reply(scene, self->facts);
    }
    self->changed(self->bar);
}

/* Each action waits for the one before to have had its effect. */
static gboolean take_action(gpointer data)
{
    DvTour *self = data;
    if (!dv_session_is_still(self->session))
        return G_SOURCE_CONTINUE;
    g_autofree char *action = g_queue_pop_head(&self->actions);
    g_autofree char *name = NULL;
    g_autoptr(GVariant) parameter = NULL;
    if (action && g_action_parse_detailed_name(action, &name, &parameter, NULL))
        g_action_group_activate_action(G_ACTION_GROUP(self->window), name, parameter);
    if (action)
        return G_SOURCE_CONTINUE;

    self->timer = 0;
    if (self->status == DV_TOUR_SETTING_UP) {
        self->status = DV_TOUR_ASKING;
        self->before = dv_facts_gather(self->session);
    }
    judge(self);
    return G_SOURCE_REMOVE;
}

static void forget_actions(DvTour *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_queue_clear_full(&self->actions, g_free);
}

static void queue(DvTour *self, const GPtrArray *actions, guint milliseconds)
{
    gboolean animates = TRUE;
    g_object_get(gtk_settings_get_default(), "gtk-enable-animations", &animates, NULL);
    for (guint i = 0; i < actions->len; i++)
        g_queue_push_tail(&self->actions, g_strdup(actions->pdata[i]));
    self->timer = g_timeout_add(animates ? milliseconds : SETUP_MILLISECONDS, take_action, self);
}

static void set_status(DvTour *self, DvTourStatus status)
{
    forget_actions(self);
    g_clear_pointer(&self->facts, cJSON_Delete);
    g_clear_pointer(&self->before, cJSON_Delete);
    g_clear_pointer(&self->reply, g_free);
    self->status = status;
}

/* Every scene starts from the suite's own settings, so none depends on what was done in another. */
static void set_up(DvTour *self)
{
    const DvState *state = dv_session_get_state(self->session);
    if (!self->suite) {
        self->suite = g_strdup(state->suite->path);
        self->choices = state->choices;
    }
    set_status(self, DV_TOUR_SETTING_UP);
    g_queue_push_tail(&self->actions, g_strdup("page::explore"));
    g_queue_push_tail(&self->actions, g_strdup("lens::overview"));
    g_queue_push_tail(&self->actions, g_strdup("reset-settings"));
    queue(self, dv_tour_get_scene(self)->setup, SETUP_MILLISECONDS);
    dv_session_pause(self->session);
}

static void on_changed(DvSession *session, DvChanges changes, DvTour *self)
{
    if (self->status <= DV_TOUR_OFFERED)
        return;
    if (changes & DV_CHANGED_SUITE) {
        const bool fits = has_suite(self);
        if (fits && self->status == DV_TOUR_NEEDS_SUITE)
            set_up(self);
        else if (!fits)
            set_status(self, DV_TOUR_NEEDS_SUITE);
    }
    judge(self);
}

static void go_to(DvTour *self, int lesson, int scene)
{
    self->lesson = lesson;
    self->scene = scene;
    set_status(self, DV_TOUR_NEEDS_SUITE);
    if (has_suite(self))
        set_up(self);
    else if (get_lesson(self)->suite || !dv_session_get_state(self->session)->loading)
        dv_documents_open(self->window, get_lesson(self)->suite ? get_lesson(self)->suite : "digits", NULL);
    judge(self);
}

static void end(DvTour *self)
{
    const DvState *state = dv_session_get_state(self->session);
    g_autofree char *suite = g_steal_pointer(&self->suite);
    set_status(self, DV_TOUR_OFF);
    if (suite && g_str_equal(suite, state->suite->path))
        dv_session_set_choices(self->session, &self->choices);
    if (suite)
        dv_session_set_lens(self->session, DV_LENS_OVERVIEW);
    self->changed(self->bar);
}

/* ---- Reading the lessons. That is done at each start, so a teacher sees what they have just written. ----
 */

typedef struct {
    DvTour *tour;
    GWeakRef bar;
    DvVocabulary vocabulary;
    char *wanted; /* A lesson's id or path, or "" */
    GPtrArray *lessons;
    int found;
} Job;

/* A lesson that cannot be read is left out, and the first such is reported. */
static bool read_work(void *data, GError **error)
{
    Job *job = data;
    const bool is_path = g_str_has_suffix(job->wanted, DV_LESSON_SUFFIX);
    g_auto(GStrv) paths = is_path ? g_strdupv((char *[]){job->wanted, NULL}) : dv_lessons_list();
    for (int i = 0; paths[i]; i++) {
        DvLesson *lesson = dv_lesson_load(paths[i], &job->vocabulary, *error ? NULL : error);
        if (lesson && job->found < 0 && (is_path || !*job->wanted || g_str_equal(lesson->id, job->wanted)))
            job->found = (int)job->lessons->len;
        if (lesson)
            g_ptr_array_add(job->lessons, lesson);
    }
    return !*error && (job->found >= 0 || dv_refuse(error, _("There is no lesson “%s”."), job->wanted));
}

static void read_finish(void *data, const GError *error)
{
    Job *job = data;
    g_autoptr(GtkWidget) bar = g_weak_ref_get(&job->bar);
    if (!bar || !gtk_widget_get_root(bar))
        return;
    DvTour *self = job->tour;
    if (error)
        dv_session_notify(self->session, "%s", error->message);
    if (job->found < 0)
        return;
    g_ptr_array_unref(self->lessons);
    self->lessons = g_ptr_array_ref(job->lessons);
    go_to(self, job->found, 0);
}

static void job_free(void *data)
{
    Job *job = data;
    g_weak_ref_clear(&job->bar);
    dv_vocabulary_clear(&job->vocabulary);
    g_ptr_array_unref(job->lessons);
    g_free(job->wanted);
    g_free(job);
}

/* ---- Actions ---- */

static void on_lesson(GSimpleAction *action, GVariant *wanted, gpointer data)
{
    static const DvJobKind kind = {read_work, read_finish, job_free};
    DvTour *self = data;
    Job *job = g_new(Job, 1);
    *job = (Job){self, .vocabulary = dv_vocabulary_make(G_ACTION_GROUP(self->window)),
                 .wanted = g_strdup(wanted ? g_variant_get_string(wanted, NULL) : ""),
                 .lessons = g_ptr_array_new_with_free_func((GDestroyNotify)dv_lesson_free), .found = -1};
    g_weak_ref_init(&job->bar, self->bar);
    dv_session_queue(self->session, &kind, job);
}

static void on_offer(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTour *self = data;
    self->status = MAX(self->status, DV_TOUR_OFFERED);
    self->changed(self->bar);
}

static void on_go_to(GSimpleAction *action, GVariant *index, gpointer data)
{
    DvTour *self = data;
    if ((guint)g_variant_get_int32(index) < self->lessons->len)
        go_to(self, g_variant_get_int32(index), 0);
}

static void on_next(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTour *self = data;
    if (!dv_tour_get_scene(self))
        return;
    if (dv_tour_is_at_end(self))
        end(self);
    else if (self->scene + 1 < (int)get_lesson(self)->scenes->len)
        go_to(self, self->lesson, self->scene + 1);
    else
        go_to(self, self->lesson + 1, 0);
}

static void on_back(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTour *self = data;
    if (!dv_tour_get_scene(self))
        return;
    const int lesson = MAX(self->lesson - (self->scene == 0), 0);
    const int last = (int)((const DvLesson *)self->lessons->pdata[lesson])->scenes->len - 1;
    go_to(self, lesson, lesson < self->lesson ? last : MAX(self->scene - 1, 0));
}

static void on_show(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvTour *self = data;
    if (self->status == DV_TOUR_NEEDS_SUITE) {
        go_to(self, self->lesson, self->scene);
    } else if (self->status >= DV_TOUR_ASKING && !self->timer) {
        queue(self, dv_tour_get_scene(self)->shown, SHOW_MILLISECONDS);
    }
}

static void on_end(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    end(self);
}

static const GActionEntry entries[] = {
    {.name = "tour", .activate = on_lesson},
    {.name = "lesson", .activate = on_lesson, .parameter_type = "s"},
    {.name = "offer-tour", .activate = on_offer},
    {.name = "tour-go-to", .activate = on_go_to, .parameter_type = "i"},
    {.name = "tour-next", .activate = on_next},
    {.name = "tour-back", .activate = on_back},
    {.name = "tour-show", .activate = on_show},
    {.name = "end-tour", .activate = on_end},
};

DvTour *dv_tour_new(DvMainWindow *window, GCallback changed, gpointer bar)
{
    DvTour *self = g_new(DvTour, 1);
    *self = (DvTour){.lessons = g_ptr_array_new(),
                     .window = window,
                     .session = g_object_ref(dv_main_window_get_session(window)),
                     .changed = (void (*)(gpointer))changed,
                     .bar = bar};
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), self);
    g_signal_connect(self->session, "changed", G_CALLBACK(on_changed), self);
    return self;
}

void dv_tour_free(DvTour *self)
{
    set_status(self, DV_TOUR_OFF);
    g_signal_handlers_disconnect_by_data(self->session, self);
    g_object_unref(self->session);
    g_ptr_array_unref(self->lessons);
    g_free(self->suite);
    g_free(self);
}
