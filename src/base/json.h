/* Checked access to JSON. Getters name the key and what it should hold; callers add the file and the place.
 * A missing or null key that is DV_OPTIONAL leaves the result as it was. Results are borrowed from the tree.
 */
#pragma once

#include <cJSON.h>

#include "base/error.h"

typedef enum {
    DV_OPTIONAL,
    DV_REQUIRED,
} DvNeed;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses text that must be one object. */
cJSON *dv_json_parse(const char *text, gsize size, GError **error);

/* Reads a stored file, and refuses it if its "format" is missing or above `newest_format`. */
cJSON *dv_json_load(const char *path, int newest_format, GError **error);

/* Text that ends in a newline and is the same in every locale. Free the result. */
char *dv_json_print(const cJSON *json, bool indented);
/* The same, indented, as the contents of a file. */
GBytes *dv_json_encode(const cJSON *json);
bool dv_json_save(const cJSON *json, const char *path, GError **error);

/* Refuses a key that is given twice, or that looks like a slip for one of `known`. Other keys are let be. */
bool dv_json_check_keys(const cJSON *object, const char *const *known, GError **error);

/* The same, where a key that went unnoticed would be a danger: any other is refused. */
bool dv_json_check_all_keys(const cJSON *object, const char *const *known, GError **error);

bool dv_json_get_string(const cJSON *object, const char *key, DvNeed need, const char **value,
                        GError **error);
bool dv_json_get_bool(const cJSON *object, const char *key, DvNeed need, bool *value, GError **error);
bool dv_json_get_object(const cJSON *object, const char *key, DvNeed need, const cJSON **value,
                        GError **error);
bool dv_json_get_array(const cJSON *object, const char *key, DvNeed need, const cJSON **value,
                       GError **error);
bool dv_json_get_int(const cJSON *object, const char *key, DvNeed need, int low, int high, int *value,
                     GError **error);
bool dv_json_get_number(const cJSON *object, const char *key, DvNeed need, double low, double high,
                        double *value, GError **error);

/* The index in `names` of the string under `key`. */
bool dv_json_get_choice(const cJSON *object, const char *key, DvNeed need, const char *const *names,
                        int *value, GError **error);

/* Exactly `count` whole numbers, none negative. */
bool dv_json_to_ints(const cJSON *array, int count, int *values);
bool dv_json_get_ints(const cJSON *object, const char *key, int count, int *values, GError **error);

/* `count` numbers, or a single one that stands for all. */
bool dv_json_get_floats(const cJSON *object, const char *key, DvNeed need, int count, float *values,
                        GError **error);

/* A list of strings, which stays NULL if the key is left out. Free it even after a failure. */
bool dv_json_get_names(const cJSON *json, const char *key, GStrv *names, GError **error);

/* The string or number under a key, or `fallback`, for what may be missing or wrong without harm. */
const char *dv_json_peek_string(const cJSON *object, const char *key, const char *fallback);
double dv_json_peek_number(const cJSON *object, const char *key, double fallback);

/* Sets a key, in its old place if it had one. Takes `item`. */
void dv_json_set(cJSON *object, const char *key, cJSON *item);

/* Appends an empty object to an array, and returns it. */
cJSON *dv_json_append_object(cJSON *array);

/* Adds a number with the fewest digits that give the same float back; null if it is not finite. */
void dv_json_append_float(cJSON *array, float value);
