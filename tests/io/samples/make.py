"""Writes these samples with the libraries that people use: python make.py

Needs numpy, pillow, torch, onnx, onnxruntime, safetensors, keras and h5py. The tests need only the files.
damaged.jpg comes from libFuzzer.
"""
import json
import os
import pathlib
import warnings

os.environ["KERAS_BACKEND"] = "torch"
import h5py
import keras
import numpy as np
import onnx
import onnxruntime
import safetensors.torch
import torch
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from torch import nn

os.chdir(pathlib.Path(__file__).parent)
warnings.simplefilter("ignore")
RANDOM = np.random.default_rng(0)


def make_pictures():
    """Six flat blocks of 8×8, which JPEG keeps."""
    os.makedirs("pictures", exist_ok=True)
    grey = Image.fromarray(np.kron([[10, 60, 110], [160, 210, 250]], np.ones((8, 8))).astype(np.uint8))
    for mode in "L", "LA", "RGB", "RGBA":
        grey.convert(mode).save(f"pictures/{mode.lower()}.png")
    grey.convert("RGB").quantize(6).save("pictures/palette.png")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save("pictures/sixteen-bit.png")
    grey.convert("RGB").save("pictures/rgb.bmp")
    grey.save("pictures/palette.bmp")
    grey.convert("RGB").save("pictures/progressive.jpg", quality=100, progressive=True)
    grey.convert("CMYK").save("pictures/cmyk.jpg", quality=100)
    turns = "FLIP_LEFT_RIGHT ROTATE_180 FLIP_TOP_BOTTOM TRANSPOSE ROTATE_90 TRANSVERSE ROTATE_270".split()
    for orientation, turn in enumerate(turns, 2):
        exif = Image.Exif()
        exif[0x0112] = orientation
        exif.endian = "<>"[orientation % 2]
        ending = "png" if orientation == 8 else "jpg"
        grey.transpose(Image.Transpose[turn]).save(f"pictures/exif-{orientation}.{ending}", quality=100, exif=exif)

    ramp = [[[8 * x, 8 * y, 99] for x in range(30)] for y in range(20)]
    Image.fromarray(np.array(ramp, np.uint8)).save("ramp.jpg", quality=100, subsampling=0)

    noise = Image.fromarray(RANDOM.integers(0, 256, (12, 20, 3), np.uint8))
    noise.save("noise.png")
    noise.resize((7, 5), Image.BILINEAR).save("noise-shrunk.png")
    noise.resize((25, 13), Image.BILINEAR).save("noise-enlarged.png")
    noise.crop((4, 0, 16, 12)).save("noise-cropped.png")


def make_arrays():
    """Two images of 4×2 in colour, whose values count up in fives."""
    os.makedirs("arrays", exist_ok=True)
    values = 5 * np.arange(48).reshape(2, 2, 4, 3)
    planes = np.ascontiguousarray(values.transpose(0, 3, 1, 2))
    for name, array in {"uint8": values.astype(np.uint8), "int64": values, "big-endian": values.astype(">i2"),
                        "float16": values.astype(np.float16), "unit-nchw": (planes / 255).astype(np.float32),
                        "fortran": np.asfortranarray(values, np.float64), "fortran-nchw": np.asfortranarray(planes)}.items():
        np.save(f"arrays/{name}.npy", array)
    pathlib.Path("images.idx").write_bytes(b"\0\0\x08\4" + np.array(values.shape, ">i4").tobytes() + values.astype(np.uint8).tobytes())
    np.save("labels.npy", [2, 0])
    np.save("one-hot.npy", np.eye(3, dtype=np.float32)[[2, 0]])
    np.save("standardised.npy", (values / 100 - 1).astype(np.float32))


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 4, 3, 2, 1, bias=False)
        self.norm = nn.BatchNorm2d(4)
        self.grouped = nn.Conv2d(4, 4, 3, 1, 1, groups=2)
        self.head = nn.Linear(4, 3)
        for values in self.norm.weight, self.norm.bias, self.norm.running_mean, self.norm.running_var:
            values.data.uniform_(0.2, 0.8)

    def forward(self, x):
        x = self.norm(self.stem(x)).relu()
        return self.head((self.grouped(x) + x).relu().mean((2, 3)))


def differentiate(run, image):
    x = torch.from_numpy(image)[None].requires_grad_()
    output = run(x)[0]
    output[0].backward()
    return {"output": output.tolist(), "gradient": x.grad.ravel().tolist()}


def make_models():
    torch.manual_seed(0)
    keras.utils.set_random_seed(0)
    image = np.sin(np.arange(108)).astype(np.float32).reshape(6, 6, 3)
    model = Residual().eval()
    safetensors.torch.save_file(model.state_dict(), "residual.safetensors")
    torch.onnx.export(model, (torch.zeros(2, 3, 6, 6),), "residual.onnx", dynamo=False, opset_version=13, do_constant_folding=False)
    pathlib.Path("external.data").unlink(missing_ok=True)
    onnx.save(onnx.load("residual.onnx"), "external.onnx", save_as_external_data=True, location="external.data", size_threshold=64)

    layers = keras.layers
    start = keras.Input((6, 6, 3))
    x = layers.ReLU(6)(layers.BatchNormalization(name="norm")(layers.Conv2D(4, 2, 2, "same", name="stem")(start)))
    x = layers.Concatenate()([layers.Add()([x, layers.DepthwiseConv2D(3, padding="same", activation="swish")(x)]), x])
    functional = keras.Model(start, layers.Dense(3, "softmax")(layers.Flatten()(layers.MaxPooling2D(padding="same")(x))))
    functional.set_weights([RANDOM.uniform(0.2 if w.ndim == 1 else -0.5, 0.5, w.shape) for w in functional.get_weights()])
    functional.save("functional.h5")
    with h5py.File("functional.h5") as saved:
        pathlib.Path("configuration.json").write_text(saved.attrs["model_config"] + "\n")

    constants = {"scale": np.float32(0.02), "zero": np.int8(3), "w": RANDOM.integers(-127, 128, (108, 3), np.int8)}
    save_graph("quantised", [("Flatten", "x", "f"), ("QuantizeLinear", "f scale zero", "q"), ("DequantizeLinear", "q scale zero", "d"),
                             ("DequantizeLinear", "w scale", "m"), ("MatMul", "d m", "y")], constants)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    output = onnxruntime.InferenceSession("quantised.onnx", options).run(None, {"x": image.transpose(2, 0, 1)[None]})[0]
    straight_through = (constants["w"][:, 0] * 0.02).reshape(3, 6, 6).transpose(1, 2, 0)
    expected = {"residual": differentiate(lambda x: model(x.permute(0, 3, 1, 2)), image), "functional": differentiate(functional, image),
                "quantised": {"output": output.ravel().tolist(), "gradient": straight_through.ravel().tolist()}}
    rounded = json.loads(json.dumps(expected), parse_float=lambda text: float(f"{float(text):.7g}"))
    pathlib.Path("expected.json").write_text(json.dumps(rounded) + "\n")


def save_graph(name, nodes, constants={}, shape=(1, 3, 6, 6)):
    graph = helper.make_graph([helper.make_node(op, inputs.split(), [output], f"to_{output}") for op, inputs, output in nodes], name,
                              [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
                              [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
                              [numpy_helper.from_array(np.asarray(value), key) for key, value in constants.items()])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), f"{name}.onnx")


def make_bad_models():
    save_graph("unsupported", [("Relu", "x", "a"), ("Tan", "a", "b"), ("Tan", "b", "c"), ("Hardmax", "c", "y")])
    save_graph("cycle", [("Add", "x y", "a"), ("Relu", "a", "y")])
    save_graph("absurd-input", [("Flatten", "x", "y")], shape=(1, 3, 2**31, 2**31))
    save_graph("absurd-expansion", [("Expand", "x shape", "a"), ("Flatten", "a", "y")], {"shape": np.array([2**20, 2**20, 3, 6, 6])})
    outside = onnx.load("external.onnx", load_external_data=False)
    for tensor in outside.graph.initializer:
        for entry in tensor.external_data:
            entry.value = "../external.data" if entry.key == "location" else entry.value
    pathlib.Path("outside.onnx").write_bytes(outside.SerializeToString())


make_pictures()
make_arrays()
make_models()
make_bad_models()
