#include "experiment/result.h"

#include <math.h>

static void row_free(gpointer data)
{
    DvRow *row = data;
    g_free(row->key);
    g_free(row->label);
    g_free(row->tick);
    g_free(row);
}

DvResult *dv_result_new(void)
{
    DvResult *result = g_new(DvResult, 1);
    *result = (DvResult){.rows = g_ptr_array_new_with_free_func(row_free), .remarks = g_string_new(NULL)};
    dv_result_add_column(result, "published", _("Published"));
    return result;
}

void dv_result_free(DvResult *result)
{
    g_ptr_array_unref(result->rows);
    g_string_free(result->remarks, TRUE);
    g_clear_pointer(&result->chart, dv_chart_free);
    g_free(result);
}

int dv_result_add_column(DvResult *result, const char *key, const char *label)
{
    g_assert(result->n_columns < DV_MOST_RESULT_COLUMNS);
    result->keys[result->n_columns] = key;
    result->labels[result->n_columns] = label;
    return result->n_columns++;
}

DvRow *dv_result_add_row(DvResult *result, DvFigureKind kind, char *key, char *label, const char *tick)
{
    DvRow *row = g_new(DvRow, 1);
    row->key = key;
    row->label = label;
    row->tick = g_strdup(tick);
    row->kind = kind;
    for (int column = 0; column < DV_MOST_RESULT_COLUMNS; column++)
        row->values[column] = NAN;
    g_ptr_array_add(result->rows, row);
    return row;
}

void dv_result_remark(DvResult *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(result->remarks, format, arguments);
    va_end(arguments);
    g_string_append_c(result->remarks, '\n');
}

void dv_result_plot(DvResult *result, const char *title)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GStrvBuilder) ticks = g_strv_builder_new();
    for (guint i = 0; i < result->rows->len; i++) {
        DvRow *row = result->rows->pdata[i];
        if (row->tick) {
            g_ptr_array_add(rows, row);
            g_strv_builder_add(ticks, row->tick);
        }
    }
    result->chart = dv_chart_new_over(title, "", g_strv_builder_end(ticks));
    for (int column = 0; column < result->n_columns; column++) {
        DvSeries *series = NULL;
        for (guint i = 0; i < rows->len; i++) {
            const DvRow *row = rows->pdata[i];
            result->chart->y.percent = row->kind == DV_FIGURE_SHARE;
            if (!series && !isnan(row->values[column]))
                series = dv_chart_add_series(result->chart, result->labels[column], column);
            if (series)
                dv_series_add(series, i, row->values[column]);
        }
    }
    dv_chart_fit(result->chart, true);
}

static char *format_cell(const DvResult *result, int place, int column)
{
    const DvRow *row = place < 0 ? NULL : result->rows->pdata[place];
    if (!row)
        return g_strdup(column < 0 ? "" : result->labels[column]);
    if (column < 0)
        return g_strdup(row->label);
    const double value = row->values[column];
    if (isnan(value))
        return g_strdup("–");
    if (row->kind == DV_FIGURE_SHARE && fabs(value) < 0.01)
        return g_strdup_printf("%.2g%%", fabs(value) < 1e-6 ? 0 : 100 * value);
    if (row->kind == DV_FIGURE_SHARE)
        return g_strdup_printf("%.*f%%", fabs(value) < 0.1 || (value > 0.95 && value < 1) ? 2 : 1,
                               100 * value);
    if (row->kind == DV_FIGURE_SECONDS)
        return value < 1 ? g_strdup_printf("%.3g ms", 1000 * value) : g_strdup_printf("%.1f s", value);
    return g_strdup_printf("%.*f", row->kind == DV_FIGURE_COUNT ? 0 : fabs(value) < 1 ? 3 : 1, value);
}

/* It is Markdown too. */
char *dv_result_format(const DvResult *result)
{
    int widths[DV_MOST_RESULT_COLUMNS + 1] = {0};
    GString *text = g_string_new(NULL);
    for (int prints = 0; prints < 2; prints++) {
        for (int place = -1; place < (int)result->rows->len; place++) {
            for (int column = -1; column < result->n_columns; column++) {
                g_autofree char *cell = format_cell(result, place, column);
                const int length = (int)g_utf8_strlen(cell, -1);
                widths[column + 1] = MAX(widths[column + 1], length);
                if (prints)
                    g_string_append_printf(text, "| %s%*s ", cell, widths[column + 1] - length, "");
            }
            g_string_append(text, prints ? "|\n" : "");
            for (int column = 0; prints && place < 0 && column <= result->n_columns; column++) {
                g_autofree char *rule = g_strnfill(widths[column] + 2, '-');
                g_string_append_printf(text, "|%s%s", rule, column == result->n_columns ? "|\n" : "");
            }
        }
    }
    g_string_append_printf(text, "\n%s", result->remarks->str);
    return g_string_free(text, FALSE);
}

cJSON *dv_result_to_json(const DvResult *result)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *rows = cJSON_AddObjectToObject(json, "rows");
    for (guint i = 0; i < result->rows->len; i++) {
        const DvRow *row = result->rows->pdata[i];
        cJSON *entry = cJSON_AddObjectToObject(rows, row->key);
        for (int column = 0; column < result->n_columns; column++)
            cJSON_AddNumberToObject(entry, result->keys[column], row->values[column]);
    }
    cJSON_AddStringToObject(json, "remarks", result->remarks->str);
    return json;
}
