/* A thread that does jobs in order, and hands each back to the main loop. Nothing is dropped on the way. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct {
    bool (*work)(void *job, GError **error); /* On the worker's thread */
    void (*finish)(void *job,
                   const GError *error); /* On the main thread, unless the worker was freed first */
    void (*free)(void *job);
} DvJobKind;

typedef struct DvWorker DvWorker;

DvWorker *dv_worker_new(void);
/* Its thread gives way to the others, so that it can fill every core and leave the window fluid. */
DvWorker *dv_worker_new_for_long_work(void);

/* Waits for the jobs that are left, so cancel the long ones first. */
void dv_worker_free(DvWorker *worker);

/* Takes the job. `finish` may be NULL. */
void dv_worker_push(DvWorker *worker, const DvJobKind *kind, gpointer job);

/* For a job at work: hands news to the main loop ahead of the job itself. `kind` has no `work`. */
void dv_worker_post(DvWorker *worker, const DvJobKind *kind, gpointer news);
/* Whether every job has been handed back. */
bool dv_worker_is_idle(const DvWorker *worker);
