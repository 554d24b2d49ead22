"""Answers Diverge's questions about one ONNX file, with ONNX Runtime and its default options.

The manual's page "Outside runtimes" describes the protocol. Copy this file to use other options or another provider.
"""
import json
import os
import sys

# Whatever a library prints must not pass for an answer.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
questions = sys.stdin.buffer


def say(line):
    print(line, file=answers, flush=True)


def arrange(values, port):
    """From height × width × channels to the type and shape that the file takes, as a batch of one."""
    kinds = {"tensor(float)": "float32", "tensor(float16)": "float16", "tensor(double)": "float64"}
    if port.type not in kinds:
        raise ValueError(f"The model takes {port.type}, and Diverge sends floats.")
    if len(port.shape) == 4:
        is_nchw = port.shape[1] == values.shape[2] or (port.shape[3] != values.shape[2] and values.shape[2] != 1)
        shape = (values.shape[2], *values.shape[:2]) if is_nchw else values.shape
        values = values.transpose(2, 0, 1) if is_nchw else values
    else:
        shape = [size if isinstance(size, int) else -1 for size in port.shape[1:]]
    return values.reshape(1, *shape).astype(kinds[port.type])


def choose_output(session, request, example):
    """The one that is named, or else the only one with a float for each class."""
    names = [port.name for port in session.get_outputs()]
    fitting = [name for name, value in zip(names, session.run(None, example))
               if name == request.get("output_name", name) and getattr(value, "size", 0) == request["outputs"]
               and value.dtype.kind == "f"]
    if len(fitting) != 1:
        raise ValueError(f"Exactly one of its outputs ({', '.join(names)}) must hold {request['outputs']} scores. "
                         "If several do, choose one with --output-name.")
    return fitting


def serve():
    request = json.loads(questions.readline())
    try:
        import numpy
        import onnxruntime
    except ImportError as missing:
        raise ValueError(f"{sys.executable} has no {missing.name}. Install it there, or set DIVERGE_PYTHON.") from None
    session = onnxruntime.InferenceSession(request["model"], providers=["CPUExecutionProvider"])
    port = session.get_inputs()[0]
    blank = numpy.zeros(request["shape"], "float32")
    output = choose_output(session, request, {port.name: arrange(blank, port)})
    say(json.dumps({"name": "ONNX Runtime", "version": onnxruntime.__version__}))

    for count in map(int, questions):
        batch = numpy.frombuffer(questions.read(count * blank.nbytes), "<f4").reshape(count, *blank.shape)
        # Each goes by itself, because dynamic quantisation would take its ranges from the whole batch.
        scores = [session.run(output, {port.name: arrange(values, port)})[0] for values in batch]
        say("\n".join(" ".join(f"{score:.9g}" for score in row.ravel().tolist()) for row in scores))


try:
    serve()
except BrokenPipeError:
    os._exit(0)
except Exception as trouble:
    say(json.dumps({"error": str(trouble)}))
