/* An outside runtime for the tests: mock MODEL MANNER [QUESTIONS]. It answers with MODEL's logits, whatever
 * file it is asked about. It behaves for so many questions, and from then on in the manner that it is given.
 */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/devices.h"
#include "io/model.h"
#include "suite/answer.h"

#define MOST_OUTPUTS 16
#define BIAS 3 /* That the manner "biased" adds to the logit of class 8 */

static void answer(const char *manner, float *logits, int count)
{
    const double total = dv_logits_log_total(logits, count);
    if (g_str_equal(manner, "biased"))
        logits[8] += BIAS;
    if (g_str_equal(manner, "nan"))
        logits[0] = NAN;
    if (g_str_equal(manner, "babble"))
        printf("Loading the engine\n");
    for (int i = 0; i < count - g_str_equal(manner, "short"); i++)
        printf("%.9g ", g_str_equal(manner, "probabilities") ? exp(logits[i] - total) : logits[i]);
    printf("\r\n");
    while (g_str_equal(manner, "endless") && printf("1") > 0)
        continue;
}

static bool serve(DvPass *pass, const DvGraph *graph, const char *manner)
{
    const int size = dv_shape_size(graph->nodes[0].shape);
    const int node = dv_graph_get_logits(graph);
    g_autofree float *input = g_new0(float, size);
    char line[32];
    if (!fgets(line, sizeof line, stdin) || g_str_equal(manner, "die"))
        return false;
    while (g_str_equal(manner, "hang"))
        pause();
    for (int left = atoi(line); left > 0; left--) {
        float logits[MOST_OUTPUTS];
        if (fread(input, sizeof *input, size, stdin) != (gsize)size ||
            !dv_pass_forward(pass, input, 1, NULL, NULL))
            return false;
        dv_pass_read(pass, 0, node, logits, NULL);
        if (g_str_equal(manner, "complain"))
            printf("{\"error\": \"The cable is out.\"}\n");
        else
            answer(manner, logits, dv_shape_size(graph->nodes[node].shape));
    }
    return fflush(stdout) == 0;
}

int main(int argc, char **argv)
{
    g_auto(DvModelFile) file = {0};
    char request[4096];
    if (argc < 3 || !dv_model_file_load(&file, argv[1], NULL) || !fgets(request, sizeof request, stdin))
        return 1;
    g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), file.graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
    printf("{\"name\": \"Mock <1>\", \"version\": \"%s\"}\n", g_str_equal(argv[2], "newer") ? "2.0" : "1.0");
    fflush(stdout);
    int good = argc > 3 ? atoi(argv[3]) : 0;
    while (serve(pass, file.graph, good > 0 ? "good" : argv[2]))
        good--;
    return 0;
}
