"""Checks Diverge against ONNX Runtime: python crosscheck.py DIVERGE-CLI

Needs numpy, pillow, onnx and onnxruntime. Ends with status 1 if anything differs.
"""
import gzip
import json
import pathlib
import subprocess
import sys
import tempfile

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from PIL import Image

ROOT = pathlib.Path(__file__).resolve().parents[2]
DIGITS = ROOT / "data/mnist/t10k-images-idx3-ubyte.gz"
MODELS = [ROOT / f"models/digits/lenet{n}.onnx" for n in (1, 4, 5)]


def cli(*arguments):
    words = [sys.argv[1], *map(str, arguments), "--json"]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)


def run(path, batch):
    session = onnxruntime.InferenceSession(str(path))
    return session.run(None, {session.get_inputs()[0].name: batch.astype(np.float32)})[0]


def check_bundled():
    images = np.frombuffer(gzip.open(DIGITS).read(), np.uint8, offset=16).reshape(-1, 1, 28, 28)
    results = cli("predict", "digits", DIGITS)["results"]
    worst = 0
    for k, path in enumerate(MODELS):
        onnx.checker.check_model(str(path), full_check=True)
        ours = np.array([result["models"][k]["output"] for result in results])
        worst = max(worst, np.abs(ours - run(path, images / 255)).max())
    print(f"Bundled models, {len(images)} digits: probabilities differ by at most {worst:.1e}")
    return worst <= 1e-5


def check_findings(folder, constraint):
    out = folder / constraint
    cli("run", "digits", "--first", 1000, "--constraint", constraint, "--out", out)
    findings = [json.loads(line) for line in (out / "findings.jsonl").read_text().splitlines()]
    images = np.array([np.array(Image.open(out / finding["file"])) for finding in findings])[:, None]
    classes = np.array([run(path, images / 255).argmax(1) for path in MODELS]).T
    same = sum(list(row) == finding["classes"] and len(set(row)) > 1 for row, finding in zip(classes, findings))
    print(f"{constraint}: {same} of {len(findings)} findings split the models as recorded")
    cli("export", out, "--format", "npy", "--out", out / "arrays")
    inputs, labels = (np.load(out / f"arrays/{name}.npy") for name in ("inputs", "labels"))
    loads = np.array_equal(inputs.transpose(0, 3, 1, 2), images) and list(labels) == [f["label"] for f in findings]
    print(f"{constraint}: NumPy loads arrays of {inputs.shape} that {'match' if loads else 'do not match'}")
    return 0 < same == len(findings) and loads


def list_forms():
    """Small models, for a 6×8 colour image, in the forms that exporters write."""
    node = helper.make_node
    conv = node("Conv", ["x", "w"], ["c"], strides=[2, 1], auto_pad="SAME_LOWER")
    yield "NCHW, bias apart, MatMul", "nchw", {"w": (4, 3, 2, 3), "b": (4, 1, 1), "m": (96, 5)}, [
        conv, node("Add", ["c", "b"], ["a"]), node("Tanh", ["a"], ["t"]),
        node("Reshape", ["t", "flat"], ["f"]), node("MatMul", ["f", "m"], ["y"])]
    yield "NHWC, Transpose, Gemm", "nhwc", {"w": (4, 3, 3, 3), "m": (5, 24), "b": (5,)}, [
        node("Transpose", ["x"], ["p"], perm=[0, 3, 1, 2]),
        node("Conv", ["p", "w"], ["c"], dilations=[1, 2], pads=[0, 1, 1, 1]),
        node("AveragePool", ["c"], ["a"], kernel_shape=[2, 2], strides=[2, 2]),
        node("Transpose", ["a"], ["q"], perm=[0, 2, 3, 1]), node("Flatten", ["q"], ["f"]),
        node("Gemm", ["f", "m", "b"], ["g"], transB=1, alpha=0.5, beta=2.0), node("Softmax", ["g"], ["y"])]
    yield "Branches, padded pools", "nchw", {"w": (3, 3, 1, 1), "m": (144, 5)}, [
        node("Conv", ["x", "w"], ["c"]), node("MaxPool", ["c"], ["p"], kernel_shape=[3, 3], pads=[1] * 4),
        node("AveragePool", ["x"], ["q"], kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1),
        node("Add", ["p", "q"], ["a"]), node("Sigmoid", ["a"], ["s"]), node("Dropout", ["s"], ["d"]),
        node("Flatten", ["d"], ["f"]), node("Gemm", ["f", "m"], ["y"])]
    yield "Flat", "flat", {"m": (144, 5)}, [node("MatMul", ["x", "m"], ["g"]), node("Relu", ["g"], ["y"])]


def check_form(folder, name, layout, shapes, nodes):
    random = np.random.default_rng(0)
    image = random.integers(0, 256, (6, 8, 3), np.uint8)
    planes = image.transpose(2, 0, 1)
    batch = {"nhwc": image, "nchw": planes, "flat": planes.reshape(-1)}[layout][None] / 255
    constants = [numpy_helper.from_array(random.normal(0, 0.3, shape).astype(np.float32), key)
                 for key, shape in shapes.items()]
    if any("flat" in node.input for node in nodes):
        constants.append(numpy_helper.from_array(np.array([0, -1], np.int64), "flat"))
    graph = helper.make_graph(nodes, name, [helper.make_tensor_value_info("x", 1, batch.shape)],
                              [helper.make_tensor_value_info("y", 1, [1, 5])], constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), folder / "m.onnx")
    Image.fromarray(image).save(folder / "image.png")
    (folder / "suite.json").write_text(json.dumps({
        "format": 1, "input": {"type": "image", "width": 8, "height": 6, "channels": 3},
        "models": [{"file": "m.onnx", "std": 255, "flat_order": "chw"}]}))

    ours = cli("predict", folder / "suite.json", folder / "image.png")["results"][0]["models"][0]["output"]
    worst = np.abs(ours - run(folder / "m.onnx", batch)).max()
    print(f"{name}: outputs differ by at most {worst:.1e}")
    return worst <= 1e-5


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        passed = [check_bundled()]
        passed += [check_findings(folder, constraint) for constraint in ("light", "occlusion", "dirt", "free")]
        passed += [check_form(folder, *form) for form in list_forms()]
    return 0 if all(passed) else 1


sys.exit(main())
