/* Settings that are saved under a name. */
#include "app/model/session-private.h"
#include "settings/saved.h"

typedef struct {
    DvSession *session;
    DvSavedVerb verb;
    char *name;
    DvChoices choices;
    GStrv names;
} Job;

static bool work(void *data, GError **error)
{
    Job *job = data;
    const bool done = job->verb == DV_SAVED_SAVE     ? dv_saved_settings_save(job->name, &job->choices, error)
                      : job->verb == DV_SAVED_LOAD   ? dv_saved_settings_load(job->name, &job->choices, error)
                      : job->verb == DV_SAVED_REMOVE ? dv_saved_settings_remove(job->name, error)
                                                     : true;
    job->names = dv_saved_settings_list();
    return done;
}

static void finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    g_strfreev(self->state.saved_settings);
    self->state.saved_settings = g_steal_pointer(&job->names);
    if (error)
        dv_session_notify(self, "%s", error->message);
    else if (job->verb == DV_SAVED_SAVE)
        dv_session_notify(self, _("Saved the settings as “%s”"), job->name);
    else if (job->verb == DV_SAVED_LOAD && dv_session_set_choices(self, &job->choices))
        dv_session_notify(self, _("Explore now has the settings “%s”"), job->name);
    dv_session_emit(self, DV_CHANGED_SAVED);
}

static void job_free(void *data)
{
    Job *job = data;
    g_strfreev(job->names);
    g_free(job->name);
    g_free(job);
}

void dv_session_use_saved(DvSession *self, DvSavedVerb verb, const char *name)
{
    static const DvJobKind kind = {work, finish, job_free};
    Job *job = g_new(Job, 1);
    *job = (Job){self, verb, .name = g_strdup(name)};
    if (verb == DV_SAVED_SAVE)
        job->choices = self->state.choices;
    dv_worker_push(self->worker, &kind, job);
}
