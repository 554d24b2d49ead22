#include "suite/task.h"

#include "base/limits.h"

#include <math.h>

enum {
    CLASSIFY,
    REGRESS,
    TAGS,
};

static const char *const tasks[] = {"classify", "regress", "tags", NULL};

static void keep_text(char *to, gsize size, const char *text)
{
    const char *end = NULL;
    g_strlcpy(to, text, size);
    g_utf8_validate(to, -1, &end);
    to[end - to] = '\0';
}

bool dv_task_read(const cJSON *json, DvTask *task, GError **error)
{
    static const char *const keys[] = {"index", "name", "unit", "steering", NULL};
    const cJSON *output = NULL;
    const char *name = "";
    const char *unit = NULL;
    int kind = CLASSIFY;
    *task = (DvTask){0};
    if (!dv_json_get_choice(json, "task", DV_OPTIONAL, tasks, &kind, error) ||
        (kind == REGRESS && !dv_json_get_object(json, "output", DV_OPTIONAL, &output, error)))
        return false;
    if (output && (!dv_json_check_keys(output, keys, error) ||
                   !dv_json_get_int(output, "index", DV_OPTIONAL, 0, DV_MAX_CLASSES, &task->index, error) ||
                   !dv_json_get_bool(output, "steering", DV_OPTIONAL, &task->steering, error) ||
                   !dv_json_get_string(output, "name", DV_OPTIONAL, &name, error) ||
                   !dv_json_get_string(output, "unit", DV_OPTIONAL, &unit, error)))
        return dv_refuse_at(error, "output: ");
    task->regress = kind == REGRESS;
    task->tags = kind == TAGS;
    keep_text(task->name, sizeof task->name, name);
    keep_text(task->unit, sizeof task->unit, unit ? unit : task->steering ? "rad" : "");
    return true;
}

void dv_task_add_to_json(const DvTask *task, cJSON *json)
{
    cJSON_AddStringToObject(json, "task", tasks[task->regress ? REGRESS : task->tags ? TAGS : CLASSIFY]);
    if (!task->regress)
        return;
    cJSON *output = cJSON_AddObjectToObject(json, "output");
    cJSON_AddNumberToObject(output, "index", task->index);
    if (*task->name)
        cJSON_AddStringToObject(output, "name", task->name);
    if (*task->unit)
        cJSON_AddStringToObject(output, "unit", task->unit);
    cJSON_AddBoolToObject(output, "steering", task->steering);
}

GStrv dv_tags_name_answers(const char *const *tags)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *const *tag = tags; *tag; tag++) {
        /* TRANSLATORS: a model does not give this tag, as in "no cat". */
        g_autofree char *denial = g_strdup_printf(_("no %s"), *tag);
        g_strv_builder_add_many(names, denial, *tag, NULL);
    }
    return g_strv_builder_end(names);
}

bool dv_tasks_match(const DvTask *task, const DvTask *other)
{
    return task->regress == other->regress && task->tags == other->tags && task->index == other->index;
}

const char *dv_task_get_name(const DvTask *task)
{
    return *task->name ? task->name : task->steering ? _("Steering angle") : _("Value");
}

double dv_task_get_scale(const DvTask *task)
{
    return task->steering ? 180 / G_PI : 1;
}

const char *dv_task_get_shown_unit(const DvTask *task)
{
    return task->steering ? "°" : task->unit;
}

static char *format_number(const DvTask *task, double value)
{
    const double size = fabs(value);
    const int decimals = size < 10 ? 3 : size < 100 ? 2 : size < 1000 ? 1 : 0;
    return g_strdup_printf(size >= 1e9 || (size < 0.01 && size > 0 && !task->steering) ? "%s%.*g" : "%s%.*f",
                           value < 0 ? "−" : "", size >= 1e9 ? 5 : decimals, size);
}

char *dv_task_format_bare(const DvTask *task, double value)
{
    const double degrees = value * dv_task_get_scale(task);
    return task->steering ? g_strdup_printf(fabs(degrees) < 1e9 ? "%s%.1f°" : "%s%.5g°",
                                            degrees <= -0.05 ? "−" : "", fabs(degrees))
                          : format_number(task, value);
}

char *dv_task_format_raw(const DvTask *task, double value)
{
    g_autofree char *number = format_number(task, value);
    return g_strconcat(number, *task->unit ? " " : "", task->unit, NULL);
}

char *dv_task_format(const DvTask *task, double value)
{
    return (task->steering ? dv_task_format_bare : dv_task_format_raw)(task, value);
}
