/* A lesson of the tour: scenes that each set something up, ask for one action and reply to what happened.
 * A scene may also have a file of its own, and is then read as a lesson of one scene that plays by itself.
 * docs/teaching.md describes both files. A lesson does not change once read, so threads may share it.
 *
 * Lessons speak of *facts*: a JSON object of numbers and texts, which the window keeps up to date. Those of
 * the scene before are named "before.NAME". */
#pragma once

#include "base/json.h"

#define DV_LESSON_FORMAT 1
#define DV_LESSON_SUFFIX ".lesson"
#define DV_SCENE_SUFFIX ".scene"

typedef struct {
    char *when; /* A condition, or NULL */
    char *text;
} DvReply;

typedef struct {
    char *point;     /* The name of the control to point at, or NULL */
    char *say, *ask; /* Untranslated. `ask` is NULL if the scene asks for nothing */
    char *until;     /* The condition that ends the wait */
    GPtrArray *setup,
        *shown; /* Actions, as "lambda1(2.0)": those that set the scene, and those that do what it asks */
    GPtrArray *replies; /* DvReply. The first that holds is given */
} DvScene;

typedef struct {
    char *id; /* Its file's name, without the ending */
    char *title;
    char *suite; /* A bundled one's name or a path; or NULL for whichever is open */
    GPtrArray *scenes;
    bool plays;    /* It is a scene's own file */
    char *picture; /* Of such a one: a path, or NULL */
} DvLesson;

/* What the window offers to lessons. Each list ends with NULL. */
typedef struct {
    const char *const *facts, *const *controls;
    const char *const *actions, *const *types; /* Each action's parameter type, or "" */
} DvVocabulary;

/* For one whose lists are on the heap. */
void dv_vocabulary_clear(DvVocabulary *vocabulary);

/* Refuses, by its line, whatever the vocabulary lacks. */
DvLesson *dv_lesson_load(const char *path, const DvVocabulary *vocabulary, GError **error);
void dv_lesson_free(DvLesson *lesson);

/* The files of the bundled lessons or scenes, and then of the user's own, each in name order. */
GStrv dv_lessons_list(bool scenes);
/* Whether a path has the ending of either. */
bool dv_lesson_has_known_name(const char *path);

/* A condition is tests with spaces between them, all of which must hold: `found`, `!found`, `step>=3`,
 * `constraint=dirt`, `l2<before.l2`. */
bool dv_condition_holds(const char *condition, const cJSON *facts);
bool dv_condition_check(const char *condition, const char *const *facts, GError **error);

/* Translates a text, and puts the facts in place of each "{name}". Free the result. */
char *dv_lesson_fill(const char *text, const cJSON *facts);
bool dv_lesson_check_text(const char *text, const char *const *facts, GError **error);

/* Filled in, or NULL if none holds. Free the result. */
char *dv_scene_reply(const DvScene *scene, const cJSON *facts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvLesson, dv_lesson_free)
