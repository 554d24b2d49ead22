/* Long work of which one piece counts at a time, on threads of its own. Views read the fields. */
#pragma once

#include "app/model/session.h"

typedef struct {
    GCancellable *running; /* NULL unless it runs */
    const char *stage;     /* Or NULL */
    double done;
    char *failure;

    DvSession *session;
    DvChanges changes; /* That it emits */
    DvWorker *worker;
} DvChore;

typedef struct {
    bool (*work)(void *job, const DvRunContext *context, GError **error);
    void (*finish)(void *job); /* On the main thread, if it has succeeded and still counts */
    void (*free)(void *job);
} DvChoreKind;

DvChore dv_chore_make(DvSession *session, DvChanges changes);
void dv_chore_clear(DvChore *chore);

/* Takes the job, and stops the one before. */
void dv_chore_start(DvChore *chore, const DvChoreKind *kind, gpointer job);
void dv_chore_stop(DvChore *chore);

/* For a job at work: hands news ahead of it. `context_data` is its run context's, and `kind` has no `work`.
 */
void dv_chore_post(gpointer context_data, const DvChoreKind *kind, gpointer news);
