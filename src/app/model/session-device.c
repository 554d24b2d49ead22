/* The device that was asked for, and the one that Explore is on. */
#include "app/model/session-private.h"

void dv_session_tell_place(DvSession *self, DvPlace before, DvPlace now)
{
    if (now.fell_back && !before.fell_back)
        dv_session_notify(self, _("%s Going on with the CPU."), now.reason);
}

void dv_session_take_place(DvSession *self, DvPlace place)
{
    const DvPlace before = self->state.place;
    self->state.place = place;
    dv_session_tell_place(self, before, place);
    if (place.backend != before.backend || place.reason != before.reason)
        dv_session_emit(self, DV_CHANGED_DEVICE);
}

typedef struct {
    DvSession *session;
    DvExplorer *explorer; /* NULL if no suite is open */
    DvDevice device;
    DvPlace place;
} Job;

static bool work(void *data, GError **error)
{
    Job *job = data;
    if (!job->explorer || !dv_explorer_move(job->explorer, job->device, error))
        return !job->explorer;
    job->place = dv_explorer_get_place(job->explorer);
    return true;
}

static void finish(void *data, const GError *error)
{
    const Job *job = data;
    DvSession *self = job->session;
    if (job->explorer != self->explorer) { /* Another suite has opened meanwhile */
        dv_session_set_device(self, self->wished);
    } else if (error) {
        self->wished = self->wished == job->device ? self->state.device : self->wished;
        dv_session_notify(self, "%s", error->message);
    } else {
        self->state.device = job->device;
        self->state.place = job->place;
        dv_session_emit(self, DV_CHANGED_DEVICE);
    }
}

void dv_session_set_device(DvSession *self, DvDevice device)
{
    static const DvJobKind kind = {work, finish, g_free};
    const Job job = {self, self->explorer, .device = device};
    self->wished = device;
    self->visiting = false;
    if (!self->explorer && !self->opening)
        finish((Job[]){job}, NULL);
    else
        dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
}
