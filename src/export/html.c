#include "export/html.h"

static const char style[] =
    "body{font:15px/1.45 Cantarell,system-ui,sans-serif;color:#1c1b22;background:#fff;max-width:1100px;"
    "margin:2.5em auto;padding:0 1.5em;print-color-adjust:exact;-webkit-print-color-adjust:exact;"
    "overflow-wrap:break-word}h1{font-size:2em;margin:0}"
    "h2{font-size:1.3em;margin:1.8em 0 .3em;break-after:avoid}p{margin:.3em 0 .8em;max-width:52em}"
    "h2+p{break-after:avoid}.quiet,footer,caption{color:#5e5c64}footer{margin-top:3em;font-size:.85em}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;break-inside:avoid}"
    "th,td{padding:.22em .9em .22em 0;text-align:left;font-weight:normal}"
    ".figures tr,.settings div{border-bottom:1px solid #e4e3e8}"
    ".figures td,.figures thead th{text-align:right;padding:.22em 0 .22em 2.5em}"
    "thead th,.matrix th,.differs{font-weight:bold}"
    ".lead{display:flex;flex-wrap:wrap;gap:1em 3em;align-items:center;justify-content:space-between}"
    ".lead img{flex:1 1 320px;max-width:560px;min-width:0}"
    ".charts{display:grid;grid-template-columns:1fr 1fr;gap:.5em 1em}"
    ".charts img{width:100%;break-inside:avoid}"
    ".matrix td,.matrix th{text-align:center;min-width:2.6em;padding:.3em .2em;border:2px solid #fff}"
    ".why{margin-bottom:1em;padding:.6em;border:1px solid #e4e3e8;border-radius:10px;break-inside:avoid}"
    ".why img{display:block;width:100%}"
    ".matrix caption{padding:.3em}"
    ".cases{display:grid;grid-template-columns:repeat(auto-fill,minmax(205px,1fr));gap:.8em}"
    ".large{grid-template-columns:repeat(2,1fr)}.large figure{font-size:1em}.conclusion{font-size:1.25em}"
    ".chart img{width:100%;max-width:720px;break-inside:avoid}.figures caption{text-align:left}"
    "header{border-left:.6em solid #9a9996;background:#f6f5f4;border-radius:10px;padding:1em 1.4em}"
    "header.pass{border-color:#26a269;background:#eef8f2}header.fail{border-color:#c01c28;background:#fcf0f0}"
    "header ul{margin:.6em 0 0;padding-left:1.2em;font-size:1.08em}"
    "figure{margin:0;padding:.6em;border:1px solid #e4e3e8;border-radius:10px;break-inside:avoid;"
    "font-size:.85em;min-width:0}"
    "figure div{display:grid;grid-template-columns:repeat(3,1fr);gap:4px;margin-bottom:.4em}"
    "figure img{width:100%;image-rendering:pixelated;border-radius:4px}figcaption>*{display:block}"
    "q{font-style:italic}.changes{width:100%;margin-bottom:.4em;overflow-wrap:anywhere}"
    ".changes th{color:#5e5c64}"
    ".changes *+td,.changes *+th{text-align:right;padding:.2em 0 .2em .6em;white-space:nowrap}"
    ".settings{columns:17em;column-gap:2.5em;font-size:.9em}"
    ".settings div{display:flex;justify-content:space-between;gap:1em;padding:.15em 0;break-inside:avoid}"
    "@page{margin:14mm}@media print{body{margin:0;padding:0;font-size:12px}"
    ".cases:not(.large){grid-template-columns:repeat(4,1fr)}}"
    "@media screen and (max-width:700px){.charts,.large{grid-template-columns:1fr}}";

GString *dv_html_begin(const char *title)
{
    GString *page = g_string_new("<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\">\n"
                                 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                                 "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                                 "img-src data:; style-src 'unsafe-inline'\">\n");
    dv_html_add(page, "<title>%s</title>\n", title);
    g_string_append_printf(page, "<style>%s</style></head><body>\n", style);
    return page;
}

GBytes *dv_html_end(GString *page)
{
    g_string_append(page, "</body></html>\n");
    return g_string_free_to_bytes(page);
}

void dv_html_add(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, text);
}

void dv_html_add_image(GString *page, const char *type, GBytes *taken, const char *description)
{
    g_autoptr(GBytes) bytes = taken;
    g_autofree char *data = g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    dv_html_add(page, "<img alt=\"%s\" src=\"data:%s;base64,%s\">", description, type, data);
}

void dv_html_add_chart(GString *page, DvChart *chart)
{
    g_autoptr(DvFigure) figure = dv_figure_of_chart(chart);
    dv_html_add_image(page, "image/svg+xml", dv_figure_encode(figure, DV_FIGURE_SVG), chart->title);
    dv_chart_free(chart);
}
