/* Synthetic PDF files, as PDFrate's 135 features. A benign one is a document with pages, fonts and metadata.
 * A malicious one is a few objects around a script. */
#include "io/csv.h"
#include "train/synthetic/synthetic.h"

#include <math.h>

typedef struct {
    DvRandom random;
    bool malicious;
    GString *heading, *cells;
} Row;

static double put(Row *row, const char *name, const char *suffix, double value)
{
    g_string_append_printf(row->heading, "%s%s,", name, suffix);
    dv_csv_add_number(row->cells, round(value * 1e4) / 1e4);
    return value;
}

static double draw(Row *row, int least, int most)
{
    return least + dv_random_below(&row->random, most - least + 1);
}

/* As likely within each factor of two as within any other. */
static double draw_size(Row *row, float least, float most)
{
    return floor(exp2((double)dv_random_between(&row->random, log2f(least), log2f(most))));
}

static bool happens(Row *row, double if_benign, double if_malicious)
{
    return dv_random_chance(&row->random, row->malicious ? if_malicious : if_benign);
}

/* A piece of metadata, counted by kinds of letter. An identifier is 32 hexadecimal digits. */
static void put_text(Row *row, const char *name, bool present)
{
    const bool is_id = g_str_has_prefix(name, "pdfid");
    const bool is_tool = g_str_equal(name, "creator") || g_str_equal(name, "producer");
    const double digits =
        put(row, name, "_num", present * (is_id ? draw(row, 16, 24) : draw(row, 0, 4) * is_tool));
    const double upper = put(row, name, "_uc", present * (is_id ? 32 - digits : draw(row, 1, 5)));
    const double lower = put(row, name, "_lc", present * !is_id * draw(row, 6, 22));
    const double dots = put(row, name, "_dot", present * is_tool * draw(row, 0, 2));
    const double other = put(row, name, "_oth", dots + present * !is_id * draw(row, 1, 6));
    put(row, name, "_len", digits + upper + lower + other);
    put(row, name, "_mismatch", present * draw(row, 0, 1));
}

static void put_metadata(Row *row)
{
    static const struct {
        const char *name;
        double share;
    } texts[] = {{"author", 0.5},   {"creator", 0.8},  {"keywords", 0.05},
                 {"producer", 0.9}, {"subject", 0.08}, {"title", 0.6}};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        put_text(row, texts[i].name, happens(row, texts[i].share, texts[i].share / 8));
    const bool has_id = happens(row, 0.85, 0.1);
    put_text(row, "pdfid0", has_id);
    put_text(row, "pdfid1", has_id);
    put(row, "pdfid_mismatch", "", has_id && happens(row, 0.6, 0.2));
    put(row, "company_mismatch", "", happens(row, 0.05, 0.1));

    /* Seconds since 1970. What is missing is −1. */
    const double version = put(row, "version", "", draw(row, 3, 6));
    const bool dated = happens(row, 0.85, 0.15);
    const double zone = 3600 * draw(row, -8, 2);
    const double created = draw(row, 1050000000, 1330000000);
    const double modified = created + happens(row, 0.5, 0.2) * draw_size(row, 1, 3e7F);
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "moddate" : "createdate";
        put(row, name, "_ts", !dated ? -1 : i ? modified : created);
        put(row, name, "_tz", dated ? zone : -1);
        put(row, name, "_version_ratio", dated ? created / 86400 / (version + 1) : -1);
        put(row, name, "_mismatch", dated);
        put(row, name, "_dot", 0);
    }
    put(row, "delta_ts", "", dated * (modified - created));
    put(row, "delta_tz", "", 0);
}

/* Where in the file things of one kind stand, from 0 to 1. */
static void put_places(Row *row, const char *name, double count, float early, float late)
{
    const double first = dv_random_between(&row->random, 0, early);
    const double last = count > 1 ? dv_random_between(&row->random, early, late) : first;
    put(row, name, "_min", count > 0 ? first : -1);
    put(row, name, "_max", count > 0 ? last : -1);
    put(row, name, "_avg", count > 0 ? (first + last) / 2 : -1);
}

/* None is obfuscated. */
static double put_count(Row *row, const char *name, double count)
{
    put(row, name, "_obs", 0);
    return put(row, name, "", count);
}

static double put_images(Row *row, double size)
{
    static const char *const classes[] = {"_xsmall", "_small", "_med", "_large", "_xlarge"};
    const bool any = happens(row, 0.55, 0.02);
    double count = 0;
    double pixels = 0;
    for (int i = 0; i < (int)G_N_ELEMENTS(classes); i++) {
        const double these = put(row, "count_image", classes[i], any * (i < 4) * draw(row, 0, 3));
        count += these;
        pixels += these * 1500 * exp2(3 * i);
    }
    put(row, "count_image_total", "", count);
    put(row, "image_totalpx", "", pixels);
    put(row, "image_mismatch", "", 0);
    put(row, "ratio_imagepx_size", "", pixels / size);
    put_places(row, "pos_image", count, 0.2F, 0.95F);
    return count;
}

static void put_lengths(Row *row, const char *name, double count, double size)
{
    put(row, name, "_avg", size * 0.95 / count);
    put(row, name, "_max", floor(size * (row->malicious ? 0.9 : 0.9 / sqrt(count))));
    put(row, name, "_min", draw(row, 8, 50));
}

static void put_structure(Row *row)
{
    const double pages = put_count(row, "count_page", row->malicious ? 1 : draw_size(row, 1, 40));
    const double size =
        put(row, "size", "",
            row->malicious ? draw_size(row, 3e3F, 1e5F) : floor(sqrt(pages) * draw_size(row, 2e4F, 3e5F)));
    const double fonts =
        put_count(row, "count_font", row->malicious ? draw(row, 0, 1) : draw_size(row, 3, 40));
    const double scripts = put_count(row, "count_js", happens(row, 0.01, 0.9) * draw(row, 1, 2));
    put_count(row, "count_javascript", scripts + (scripts > 0) * draw(row, 0, 1));
    put_count(row, "count_action", happens(row, 0.1, 0.3));
    put_count(row, "count_objstm", happens(row, 0.25, 0.02) * draw(row, 1, 8));
    put_places(row, "pos_acroform", put_count(row, "count_acroform", happens(row, 0.08, 0.4)), 0.05F, 1);

    const double streams = put(row, "count_stream", "", put_images(row, size) + pages + ceil(fonts / 2) + 1);
    const double objects = put(row, "count_obj", "", streams + pages + 2 * fonts + scripts + draw(row, 3, 8));
    put(row, "count_endstream", "", streams);
    put(row, "count_endobj", "", objects);
    put(row, "count_stream_diff", "", 0);
    put_lengths(row, "len_obj", objects, size);
    put_lengths(row, "len_stream", streams, size);
    put(row, "ratio_size_obj", "", size / objects);
    put(row, "ratio_size_page", "", size / pages);
    put(row, "ratio_size_stream", "", size / streams);

    const double letter = put(row, "count_box_letter", "", pages * happens(row, 0.4, 0.3));
    const double a4 = put(row, "count_box_a4", "", letter > 0 ? 0 : pages * happens(row, 0.1, 0.1));
    put(row, "count_box_other", "", pages * (row->malicious ? 1 : draw(row, 1, 3)));
    put(row, "count_box_legal", "", 0);
    put(row, "count_box_overlap", "", 0);
    put(row, "box_nonother_types", "", letter + a4);
    put(row, "box_other_only", "", letter + a4 == 0);
    put_places(row, "pos_box", row->malicious ? 1 : 2, 0.08F, 1);
    put_places(row, "pos_page", pages, 0.08F, 1);

    /* A file that is laid out for the web has a second ending near its start. */
    const double endings = put(row, "count_eof", "", 1 + happens(row, 0.65, 0.05));
    put(row, "count_startxref", "", endings);
    put(row, "count_trailer", "", endings);
    put(row, "count_xref", "", endings);
    const double first = put(row, "pos_eof_min", "", endings > 1 ? 800 / size : 1);
    put(row, "pos_eof_max", "", 1);
    put(row, "pos_eof_avg", "", (first + 1) / 2);
}

bool dv_synthesize_pdf(const DvSynthesis *synthesis, const char *folder, GError **error)
{
    GString *csv = g_string_new(NULL);
    for (int i = 0; i < synthesis->count; i++) {
        g_autoptr(GString) heading = g_string_new("class,filename,");
        g_autoptr(GString) cells = g_string_new(NULL);
        Row row = {dv_random_stream(synthesis->rng_seed, i), false, heading, cells};
        row.malicious = dv_random_chance(&row.random, synthesis->malware);
        g_string_printf(cells, "%s,synthetic-%d,", row.malicious ? "TRUE" : "FALSE", i);
        put_structure(&row);
        put_metadata(&row);
        if (i == 0)
            g_string_append_printf(csv, "%.*s\n", (int)heading->len - 1, heading->str);
        g_string_append_printf(csv, "%.*s\n", (int)cells->len - 1, cells->str);
    }
    return dv_synthetic_write(folder, "synthetic.csv", g_string_free_to_bytes(csv), error);
}
