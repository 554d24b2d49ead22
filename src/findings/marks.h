/* What a person has said about a run's findings: stars, notes and verdicts. Marks never change once made, so
 * threads may share them; a change gives new marks. */
#pragma once

#include "findings/description.h"

#define DV_MARKS_FILE "marks.json"

/* A verdict is the right class, or one of these. */
#define DV_NO_VERDICT (-1)
#define DV_NOT_FAIR (-2)

typedef struct {
    bool star;
    int verdict;
    const char *note; /* Never NULL */
} DvMark;

typedef struct DvMarks DvMarks;

DvMarks *dv_marks_new(void);

/* A run without the file has none. */
DvMarks *dv_marks_load(const DvDescription *run, GError **error);
bool dv_marks_save(const DvMarks *marks, const char *folder, GError **error);
/* The same under the key "marks" of any object. */
bool dv_marks_read_json(DvMarks *marks, const cJSON *json, int n_classes, GError **error);
void dv_marks_add_to_json(const DvMarks *marks, cJSON *json);
DvMarks *dv_marks_ref(DvMarks *marks);
void dv_marks_unref(DvMarks *marks);

/* The note is borrowed from the marks. */
DvMark dv_marks_get(const DvMarks *marks, const char *id);
int dv_marks_count(const DvMarks *marks);

/* Only for marks that nobody shares yet, such as a copy. */
DvMarks *dv_marks_copy(const DvMarks *marks);
void dv_marks_set(DvMarks *marks, const char *id, DvMark mark);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvMarks, dv_marks_unref)
