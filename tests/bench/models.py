"""Checks imported models against their own libraries: python models.py BUILD [WORD...]

Each of torchvision's families, and some transformers of timm's and Hugging Face's, are exported by both of PyTorch's exporters, and compared with PyTorch in its output and
its gradient. So are a quantised model and those in DIVERGE_TEST_DATA/foreign with ONNX Runtime, and, if it is installed,
Keras's with Keras. Each is also saved again by Diverge, and that file run in ONNX Runtime. Words choose among the names.

Needs torch, torchvision, timm, transformers, onnx, onnxscript and onnxruntime. Ends with status 1 if anything differs.
"""
import contextlib
import io
import logging
import os
import pathlib
import subprocess
import sys
import tempfile
import warnings

import numpy as np
import onnxruntime
import timm
import torch
import torchvision
import transformers
from onnxruntime import quantization

BUILD = pathlib.Path(sys.argv[1])
DATA = pathlib.Path(os.environ.get("DIVERGE_TEST_DATA", pathlib.Path(__file__).resolve().parents[3] / "shared/data"))
FAMILIES = """alexnet vgg11_bn resnet18 resnext50_32x4d densenet121 googlenet inception_v3 mobilenet_v2 mobilenet_v3_small
mnasnet0_5 efficientnet_b0 efficientnet_v2_s shufflenet_v2_x0_5 regnet_y_400mf squeezenet1_0 convnext_tiny""".split()
TRANSFORMERS = """vit_tiny_patch16_224 deit_tiny_distilled_patch16_224 swin_tiny_patch4_window7_224 maxvit_pico_rw_256
mobilevit_xxs efficientformer_l1 pit_ti_224 xcit_nano_12_p16_224 pvt_v2_b0 levit_128s cait_xxs24_224 eva02_tiny_patch14_224
swinv2_tiny_window8_256 mobilevitv2_050""".split()
HUB_FAMILIES = "ViT Swin".split()


def is_chosen(name):
    return len(sys.argv) == 2 or any(word in name for word in sys.argv[2:])


def run_runtime(path, image):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(str(path), options)
    port = session.get_inputs()[0]
    batch = image[None] if port.shape[-1] == image.shape[-1] else image.transpose(2, 0, 1)[None]
    return session.run(None, {port.name: batch.astype(np.float16 if "16" in port.type else np.float32)})[0].ravel()


def compare(name, path, cases):
    """Each case is an image, an output, and a gradient or None. Every output must match.

    Rounding can flip a ReLU or a pooling's choice, which moves the gradient at that one image, in PyTorch too. A fault
    would move it at all of them. So the median error counts, over an image's values and then over the images.
    """
    size = "x".join(map(str, np.array(cases[0][0].shape)[[1, 0, 2]]))
    outputs, gradients = [], []
    for image, output, gradient in cases:
        done = subprocess.run([BUILD / "tests/bench_gradient", path, size], input=image.tobytes(), capture_output=True)
        if done.returncode:
            print(f"{name}: {done.stderr.decode().strip()}")
            return False
        ours = np.frombuffer(done.stdout, np.float32)
        outputs.append(np.abs(ours[:output.size] - output).max() / np.abs(output).max())
        if gradient is not None:
            gradients.append(np.median(np.abs(ours[output.size:] - gradient.ravel())) / np.abs(gradient).max())
    again = WORK / "again.onnx"
    subprocess.run([BUILD / "diverge-cli", "twin", path, "--kind", "none", "--size", size, "--out", again, "--replace"],
                   check=True, capture_output=True)
    errors = [np.max(outputs), np.abs(run_runtime(again, image) - output).max() / np.abs(output).max()]
    text = f"{name}: output {errors[0]:.1e}, saved again {errors[1]:.1e}"
    if gradients:
        errors.append(np.median(gradients))
        text += f", gradient {errors[2]:.1e} (from {min(gradients):.1e} to {max(gradients):.1e})"
    passed = all(error <= 1e-3 for error in errors)
    print(text + ("" if passed else " DIFFERS"), flush=True)
    return passed


def make_image(height, width, channels=3, seed=0):
    return np.random.default_rng(seed).normal(0, 1, (height, width, channels)).astype(np.float32)


def differentiate(run, shape):
    for seed in range(5):
        image = make_image(*shape, seed)
        x = torch.from_numpy(image)[None].requires_grad_()
        output = run(x)[0]
        output.max().backward()
        yield image, output.detach().numpy(), x.grad[0].numpy()


def make_family(name, batch):
    """With its norms fitted to some inputs and no scale near 0, so that every branch shows in the output."""
    torch.manual_seed(0)
    extra = {"aux_logits": False, "init_weights": False} if name in ("googlenet", "inception_v3") else {}
    model = torchvision.models.get_model(name, **extra)
    for key, parameter in model.named_parameters():
        if "layer_scale" in key:
            parameter.data.fill_(0.5)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
            module.weight.data.uniform_(0.3, 0.7)
            module.bias.data.uniform_(0, 0.5)
    with torch.no_grad():
        model(torch.cat([batch, torch.randn(3, *batch.shape[1:])]))
    return model.eval()


def check_family(name):
    image = make_image(*[299 if name == "inception_v3" else 224] * 2)
    batch = torch.from_numpy(image).permute(2, 0, 1)[None].contiguous()
    model = make_family(name, batch)
    cases = list(differentiate(lambda x: model(x.permute(0, 3, 1, 2).contiguous()), image.shape))
    for label, options in (("opset 11, batch 2", {"dynamo": False, "opset_version": 14 if "v3_s" in name else 11}),
                           ("current exporter", {"dynamo": True, "dynamic_shapes": ({0: "n"},), "verbose": False})):
        with contextlib.redirect_stdout(io.StringIO()):
            torch.onnx.export(model, (batch.repeat(2, 1, 1, 1),), WORK / "model.onnx", **options)
        yield compare(f"{name} ({label})", WORK / "model.onnx", cases)


def make_transformer(name):
    """Fresh weights give every token the same attention, and have tables of zeros. These do not."""
    torch.manual_seed(0)
    if name in HUB_FAMILIES:
        sizes = {"num_hidden_layers": 3, "hidden_size": 192, "num_attention_heads": 3} if name == "ViT" else {"depths": [2, 2, 2, 2]}
        model = getattr(transformers, f"{name}ForImageClassification")(getattr(transformers, f"{name}Config")(num_labels=10, **sizes))
        model.register_forward_hook(lambda module, inputs, output: output[0])
        shape = (224, 224, 3)
    else:
        model = timm.create_model(name, num_classes=1000)
        shape = (*model.pretrained_cfg["input_size"][1:], 3)
    for key, parameter in model.named_parameters():
        if parameter.std() == 0 or parameter.abs().max() < 1e-3:
            parameter.data.normal_(0.5 if parameter.ndim == 1 and "bias" not in key else 0, 0.1)
        elif parameter.ndim == 2 and any(word in key for word in ("qkv", "query", "key", ".q.", ".kv.")):
            parameter.data.normal_(0, 2 / parameter.shape[1] ** 0.5)
    for module in model.modules():
        if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
            # Fitted to noise, LeViT's norms amplify rounding until PyTorch's float32 and float64 disagree.
            module.momentum = 0 if name.startswith("levit") else 1
    with torch.no_grad():
        model(torch.randn(4, 3, *shape[:2]))
    return model.eval().requires_grad_(False), shape


def check_transformer(name):
    model, shape = make_transformer(name)
    # In a batch of one, PyTorch's gradient for EfficientFormer and XCiT does not match its own finite differences.
    cases = list(differentiate(lambda x: model(torch.cat([x, x.detach()]).permute(0, 3, 1, 2).contiguous()), shape))
    forms = [("TorchScript exporter", {"dynamo": False, "opset_version": 17}), ("current exporter", {"dynamo": True, "verbose": False})]
    # PyTorch cannot export EVA with the first, nor Hugging Face's Swin with the second.
    forms = forms[1:] if name.startswith("eva") else forms[:1] if name == "Swin" else forms
    for label, options in forms + [("opset 23", {"dynamo": True, "verbose": False, "opset_version": 23})] * name.startswith(("vit", "swin_")):
        with contextlib.redirect_stdout(io.StringIO()), torch.no_grad():
            torch.onnx.export(model, (torch.randn(1, 3, *shape[:2]),), WORK / "model.onnx", **options)
        yield compare(f"{name} ({label})", WORK / "model.onnx", cases)


def check_quantised():
    images = iter([{"modelInput": make_image(32, 32).transpose(2, 0, 1)[None] * scale} for scale in (1, -1)])
    reader = type("Reader", (quantization.CalibrationDataReader,), {"get_next": lambda self: next(images, None)})()
    quantization.quantize_static(DATA / "foreign/cifar_winml_pytorch.onnx", WORK / "quantised.onnx", reader)
    image = make_image(32, 32)
    return compare("quantised", WORK / "quantised.onnx", [(image, run_runtime(WORK / "quantised.onnx", image), None)])


def check_keras():
    os.environ["KERAS_BACKEND"] = "torch"
    import keras
    keras.utils.set_random_seed(0)

    def nested():
        base = keras.applications.MobileNet((64, 64, 3), alpha=0.25, weights=None, include_top=False)
        layers = keras.layers
        return keras.Sequential([keras.Input((64, 64, 3)), layers.Rescaling(0.5, 1), base, layers.Flatten(), layers.Dense(9, "selu"),
                                 layers.PReLU(), layers.Dropout(0.2), layers.Dense(5)])

    def application(name):
        return lambda: getattr(keras.applications, name)(input_shape=(96, 96, 3), weights=None, classifier_activation=None)

    names = "MobileNetV2 EfficientNetB0 Xception DenseNet121 ResNet50V2 InceptionV3".split()
    for name, make in [("nested", nested)] + [(name, application(name)) for name in names]:
        model = make()
        image = make_image(*model.input_shape[1:])
        for layer in model._flatten_layers():
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = 0
                layer.gamma is None or layer.gamma.assign(np.full(layer.gamma.shape, 0.5))
                layer.beta.assign(np.full(layer.beta.shape, 0.3))
        with torch.no_grad():
            model(np.concatenate([image[None], np.random.default_rng(1).normal(0, 1, (15, *image.shape))]), training=True)
        model.save(WORK / "model.h5")
        yield compare(f"Keras {name}", WORK / "model.h5", list(differentiate(model, image.shape)))


def check_all():
    sizes = {"cifar": (32, 32), "dronet": (200, 200, 1), "ppocr": (48, 192), "squeezenet": (224, 224), "zoo": (28, 28, 1)}
    for path in sorted(DATA.glob("foreign/*.onnx")) if is_chosen("foreign") else []:
        image = make_image(*sizes[path.name.split("_")[0]])
        yield compare(path.name, path, [(image, run_runtime(path, image), None)])
    if is_chosen("quantised"):
        yield check_quantised()
    for name in filter(is_chosen, FAMILIES):
        yield from check_family(name)
    for name in filter(is_chosen, TRANSFORMERS + HUB_FAMILIES):
        yield from check_transformer(name)
    try:
        yield from check_keras() if is_chosen("keras") else []
    except ImportError:
        print("Keras is not installed, so its files were not checked")


warnings.simplefilter("ignore")
logging.disable(logging.WARNING)
with tempfile.TemporaryDirectory() as folder:
    WORK = pathlib.Path(folder)
    results = list(check_all())
print(f"{sum(results)} of {len(results)} match")
sys.exit(not results or not all(results))
