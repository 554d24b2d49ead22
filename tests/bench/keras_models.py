"""Checks the Keras reader against Keras itself: python keras_models.py BUILD random|applications [--count N] [--seed S] [--only NAME]

`random` builds small models of random layers, and `applications` one member of each family in keras.applications. Each gets random
weights and is saved as .h5 and as .keras. Diverge must give Keras's output for a random image. It may refuse only a model into which
something unsupported was put on purpose, and then its message must name that. Ends with status 1 otherwise.

It runs under Keras 3 with any back end, and under TensorFlow's Keras 2.
"""
import argparse
import collections
import logging
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import warnings

os.environ.setdefault("KERAS_BACKEND", "torch")
import keras
import numpy as np
from keras import layers

TOLERANCE = 1e-4  # as a share of the largest output
VERSION = tuple(int(part) for part in keras.__version__.split(".")[:2])
NEW = VERSION >= (3, 0)
if NEW:
    ops = keras.ops
else:
    import tensorflow as tf
    import types
    ops = types.SimpleNamespace(
        maximum=tf.maximum, minimum=tf.minimum, abs=tf.abs, square=tf.square, tanh=tf.tanh, sigmoid=tf.sigmoid, relu=tf.nn.relu,
        relu6=tf.nn.relu6, silu=tf.nn.silu, arctan=tf.atan, exp=tf.exp, log=tf.math.log, sqrt=tf.sqrt, clip=tf.clip_by_value,
        mean=tf.reduce_mean, sum=tf.reduce_sum, max=tf.reduce_max, min=tf.reduce_min, reshape=tf.reshape, transpose=tf.transpose,
        concatenate=tf.concat, stack=tf.stack, expand_dims=tf.expand_dims, squeeze=tf.squeeze, cast=tf.cast, softmax=tf.nn.softmax,
        cos=tf.cos)

pick = random.choice
NAMES = "linear relu relu6 tanh sigmoid hard_sigmoid elu selu softplus softsign swish gelu mish leaky_relu softmax log_softmax".split()
NAMES += "hard_swish celu hard_tanh log_sigmoid".split() if VERSION >= (3, 7) else []


# ---- Pieces. Each takes a map with its channels last, and gives one. ----

def activation():
    objects = [lambda: layers.LeakyReLU(0.15), lambda: layers.ReLU(0.7), lambda: layers.ELU(0.6), lambda: layers.ReLU(0.5, 0.2),
               lambda: layers.Softmax(), lambda: layers.Activation("tanh")]
    objects += [lambda: ops.gelu, lambda: ops.silu, lambda: layers.PReLU()] if VERSION >= (3, 16) else []
    return pick(NAMES) if random.random() < 0.7 else pick(objects)()


def window(x, dilates=True):
    size = [random.randint(1, min(4, side)) for side in x.shape[1:3]]
    options = {"padding": pick(["same", "valid"]), "strides": pick([1, 1, 2]) if min(x.shape[1:3]) > 3 else 1}
    if dilates and options["strides"] == 1 and options["padding"] == "same":
        options["dilation_rate"] = pick([1, 2])
    return size, options


def convolution(x):
    size, options = window(x)
    options.update(activation=activation(), use_bias=random.random() < 0.7)
    groups = pick([g for g in (1, 2, 3) if x.shape[-1] % g == 0])
    return pick([lambda: layers.Conv2D(groups * random.randint(1, 3), size, groups=groups, **options),
                 lambda: layers.DepthwiseConv2D(size, depth_multiplier=pick([1, 2]), **options),
                 lambda: layers.SeparableConv2D(3, size, depth_multiplier=pick([1, 2]), **options)])()(x)


def pooling(x):
    size, options = window(x, False)
    return pick([layers.MaxPooling2D, layers.AveragePooling2D])(size, **options)(x)


def planes(x):
    """TensorFlow cannot do this on a CPU."""
    if keras.backend.backend() == "tensorflow":
        return x
    first = {"data_format": "channels_first"}
    x = layers.ZeroPadding2D(((1, 0), (2, 1)), **first)(layers.Permute((3, 1, 2))(x))
    x = layers.BatchNormalization(axis=1)(layers.Conv2D(3, 2, padding="same", activation=activation(), **first)(x))
    return layers.Permute((2, 3, 1))(layers.MaxPooling2D(**first)(x))


def norm(x):
    parts = {"center": random.random() < 0.7, "scale": random.random() < 0.7, "epsilon": pick([1e-3, 0.1])}
    channels = x.shape[-1]
    return pick([lambda: layers.BatchNormalization(axis=pick([-1, 1]), trainable=pick([True, False]), **parts),
                 lambda: layers.LayerNormalization(axis=pick([-1, [1, 2], [1, 2, 3]]), **dict(parts, epsilon=0.1)),
                 lambda: layers.Normalization(axis=pick([-1, None, (1, 2)]), invert=pick([True, False])),
                 lambda: layers.Normalization(mean=numbers(channels).tolist(), variance=numbers(channels).tolist()),
                 lambda: layers.Rescaling(pick([0.5, numbers(channels).tolist()]), offset=-0.2),
                 lambda: layers.PReLU(shared_axes=pick([None, [1, 2]]))])()(x)


def numbers(*shape):
    return np.random.uniform(0.3, 1.5, shape).astype(np.float32)


def constant(x):
    c = pick([0.4, 2, numbers(x.shape[-1]), numbers(1, 1, 1, x.shape[-1]), numbers(x.shape[2], 1)])
    sums = [lambda: x * c, lambda: x + c, lambda: x - c, lambda: x / c, lambda: ops.maximum(x, c), lambda: ops.minimum(c, x),
            lambda: 1 - x, lambda: 0.3 * x, lambda: 2 / (ops.abs(x) + c), lambda: (ops.abs(x) + 0.1) ** 0.7, lambda: -x]
    return pick(sums)()


def operation(x):
    axes = pick([1, -1, (1, 2), (2, 3)])
    return pick([lambda: pick([ops.tanh, ops.sigmoid, ops.relu, ops.relu6, ops.silu, ops.abs, ops.arctan])(x),
                 lambda: ops.exp(ops.tanh(x)), lambda: ops.log(ops.sqrt(ops.square(x) + 1.5)), lambda: ops.clip(x, -0.5, 0.8),
                 lambda: x - 0.5 * ops.tanh(pick([ops.mean, ops.sum, ops.max, ops.min])(x, axis=axes, keepdims=True)),
                 lambda: ops.softmax(x, axis=pick([1, -1])), lambda: ops.cast(x, "float32"), lambda: layers.Activation(activation())(x),
                 lambda: layers.Dense(3, activation())(x)])()


def movement(x):
    _, height, width, channels = x.shape
    back = 1 if keras.backend.backend() == "torch" else -1  # PyTorch has no negative steps
    return pick([lambda: layers.Permute((2, 1, 3))(x), lambda: ops.transpose(x, (0, 2, 1, 3)), lambda: x[..., ::back],
                 lambda: x[:, height // 3:, ::2], lambda: x[:, -2::2 * back, :, :9], lambda: x[:, :, :, -1, None],
                 lambda: layers.Reshape((width, -1, channels))(x), lambda: ops.reshape(x, (-1, width, height, channels)),
                 lambda: ops.stack([x[..., -1], x[..., 0] * 0.5], axis=-1), lambda: ops.concatenate([x, ops.tanh(x)], axis=pick([1, -1])),
                 lambda: ops.squeeze(ops.expand_dims(x, axis=2), axis=2), lambda: layers.ZeroPadding2D(pick([1, (0, 2), ((1, 0), (0, 2))]))(x),
                 lambda: layers.Cropping2D(((height // 3, 0), (0, width // 3)))(x)])()


def keeping(x):
    """A layer or a model that keeps the shape."""
    channels = x.shape[-1]
    conv = layers.Conv2D(channels, 3, padding="same", activation=activation())
    if random.random() < 0.4:
        return conv
    if random.random() < 0.5:
        return keras.Sequential([keras.Input(x.shape[1:])] * pick([0, 1]) + [conv, layers.BatchNormalization(), layers.Dense(channels)])
    start = keras.Input(x.shape[1:])
    return keras.Model(start, keeping(start)(conv(start)) * 0.5 + start)


def merge(x):
    kinds = [layers.Add, layers.Subtract, layers.Multiply, layers.Average, layers.Maximum, layers.Minimum, layers.Concatenate]
    gate = layers.Dense(x.shape[-1], "sigmoid")(layers.GlobalAveragePooling2D(keepdims=pick([True, False]))(x))
    return pick([lambda: pick(kinds)()([keeping(x)(x), x]), lambda: layers.Multiply()([x, gate]),
                 lambda: x / (ops.abs(keeping(x)(x)) + 1)])()


def reuse(x):
    shared = keeping(x)
    start, other = keras.Input(x.shape[1:]), keras.Input(x.shape[1:])
    if random.random() < 0.5:
        shared(other)  # A call that is no part of the model
    if random.random() < 0.25:
        first, second = keras.Model([start, other], [shared(start) - other, shared(other)])([x, ops.tanh(x)])
        return first * second
    return pick([lambda: shared(shared(x)), lambda: shared(x) - shared(ops.tanh(x)), lambda: shared(ops.tanh(shared(x)) + x),
                 # Keras 2 saves a layer that two models share with the calls of only one.
                 lambda: keras.Model(start, ops.tanh(shared(start)))(shared(x) if NEW else x)])()


def idle(x):
    return pick([lambda: layers.Dropout(0.5)(x, training=False), lambda: layers.SpatialDropout2D(0.3)(x), lambda: layers.GaussianNoise(0.5)(x),
                 lambda: layers.RandomFlip()(x), lambda: layers.RandomRotation(0.2)(x), lambda: layers.RandomZoom(0.2)(x),
                 lambda: layers.RandomTranslation(0.2, 0.2)(x), lambda: layers.RandomContrast(0.3)(x),
                 lambda: layers.RandomBrightness(0.3)(x), lambda: layers.ActivityRegularization(0.1)(x)])()


PIECES = [convolution, convolution, pooling, planes, norm, constant, constant, operation, movement, merge, reuse, reuse, idle]

# What a refusal must name, and the piece that earns it.
UNSUPPORTED = {
    "training": lambda x: layers.BatchNormalization()(x, training=True),
    "threshold": lambda x: layers.ReLU(threshold=0.3)(x),
    "Lambda": lambda x: layers.Lambda(lambda value: value * 2, output_shape=x.shape[1:])(x),
    "UpSampling2D": lambda x: layers.UpSampling2D()(x),
    "Cos" if NEW else "cos": ops.cos,
    "axis": lambda x: x - ops.mean(x, axis=0, keepdims=True),
    "int32": lambda x: ops.cast(ops.cast(x, "int32"), "float32"),
}


def build_random():
    start = x = keras.Input((random.randint(5, 9), random.randint(5, 9), pick([1, 3])))
    fault = pick(list(UNSUPPORTED)) if random.random() < 0.1 else None
    for piece in random.sample(PIECES, random.randint(2, 5)) + ([UNSUPPORTED[fault]] if fault else []):
        x = piece(x)
    x = pick([layers.Flatten(), layers.Flatten(), layers.Flatten("channels_first"), layers.GlobalAveragePooling2D(), layers.GlobalMaxPooling2D()])(x)
    model = keras.Model(start, layers.Dense(4)(x))
    return keras.Sequential([keras.Input(start.shape[1:]), model, layers.Dense(3)]) if random.random() < 0.2 else model, fault


# ---- keras.applications, with the smallest image that each takes ----

FAMILIES = {"ConvNeXtTiny": 32, "DenseNet121": 32, "EfficientNetB0": 32, "EfficientNetV2B0": 32, "InceptionResNetV2": 75, "InceptionV3": 75,
            "MobileNet": 32, "MobileNetV2": 32, "MobileNetV3Large": 32, "MobileNetV3Small": 32, "NASNetMobile": 32, "ResNet50": 32,
            "ResNet50V2": 32, "VGG16": 32, "VGG19": 32, "Xception": 71}


def build_application(name):
    side = FAMILIES[name] + 32 * name.startswith(("Efficient", "Mobile"))
    return getattr(keras.applications, name)(weights=None, input_shape=(side, side, 3), classes=10, classifier_activation=None), None


# ---- The comparison ----

def randomise(model):
    """Fresh weights are too alike to show a mix-up."""
    for weight in model.weights:
        shape = tuple(weight.shape)
        name = getattr(weight, "path", weight.name)
        if "count" in name:
            continue
        if "kernel" in name:
            fan = np.prod(shape[:2] if "depthwise" in name or "dwconv" in name else shape[:-1])
            values = np.random.normal(0, 1.2 / np.sqrt(fan), shape)
        else:
            values = np.random.uniform(*((0.6, 1.4) if "variance" in name or "gamma" in name else (-0.2, 0.2)), shape)
        weight.assign(np.asarray(values, np.float32))
    for layer in (model.layers[0] if isinstance(model, keras.Sequential) else model).layers:
        if isinstance(layer, layers.Normalization):
            layer.finalize_state()


def calibrate(model, white):
    """Gives each batch norm the statistics of what reaches it, as training would, so that the signal lasts."""
    for layer in model.layers:
        layer.momentum = 0.0
    model(draw_images(model, 16, white), training=True)


def draw_images(model, count, white):
    tints = np.random.rand(count, 1, 1, model.input_shape[-1])
    return (white * tints * np.random.rand(count, *model.input_shape[1:])).astype(np.float32)


def ask(path, image, count):
    """Diverge's output, or its message."""
    call = subprocess.run([PROGRAM, path, "{1}x{0}x{2}".format(*image.shape)], input=image.tobytes(), capture_output=True)
    assert call.returncode in (0, 1), f"{path} ended with status {call.returncode}"
    return np.frombuffer(call.stdout, np.float32)[:count] if call.returncode == 0 else call.stderr.decode().strip()


def compare(name, model, fault, folder):
    white = 255 if name.startswith(("ConvNeXt", "Efficient", "MobileNetV3")) else 1
    model(draw_images(model, 1, white), training=False)  # An activation that is a layer gets its weights only now
    randomise(model)
    if name in FAMILIES:
        calibrate(model, white)
    images = draw_images(model, 2, white)
    expected, other = model.predict(images, batch_size=1, verbose=0)
    largest = np.abs(expected).max()
    # A model that ignores its input would prove nothing.
    telling = np.abs(expected - other).max() > 10 * TOLERANCE * largest
    for ending in "h5", "keras":
        path = str(folder / f"{name}.{ending}")
        try:
            model.save(path)
        except Exception:  # The old format cannot hold every model
            yield ending, "not saved by Keras", 0
            continue
        answer = ask(path, images[0], expected.size)
        if isinstance(answer, str):
            outcome, error = "refused by name" if fault and fault in answer else "FAILED", 0
        else:
            error = np.abs(answer - expected).max() / largest
            outcome = "FAILED" if fault or not error <= TOLERANCE else "same output" if telling else "same, but nearly constant"
        if outcome == "FAILED":
            print(f"{name}.{ending}: Keras gives {expected}, and Diverge {answer}", flush=True)
        if not options.keep:
            os.remove(path)
        yield ending, outcome, error


parser = argparse.ArgumentParser()
parser.add_argument("build", type=pathlib.Path)
parser.add_argument("kind", choices=["random", "applications"])
parser.add_argument("--count", type=int, default=300)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--only", nargs="+", help="the numbers of random models, or the names of families")
parser.add_argument("--keep", type=pathlib.Path, help="a folder in which to keep the files")
options = parser.parse_args()
PROGRAM = options.build.resolve() / "tests/bench_gradient"
warnings.simplefilter("ignore")
logging.disable(logging.WARNING)

counts, worst = collections.Counter(), 0
is_random = options.kind == "random"
with tempfile.TemporaryDirectory() as temporary:
    for name in options.only or (map(str, range(options.seed, options.seed + options.count)) if is_random else FAMILIES):
        keras.backend.clear_session()
        keras.utils.set_random_seed(int(name) if is_random else options.seed)
        model, fault = build_random() if is_random else build_application(name)
        for ending, outcome, error in compare(name, model, fault, options.keep or pathlib.Path(temporary)):
            counts[ending, outcome] += 1
            worst = max(worst, error)
            if not is_random:
                print(f"{name}.{ending}: {outcome}, off by {error:.1e}", flush=True)
print(f"Keras {keras.__version__} on {keras.backend.backend()}; the largest difference is {worst:.1e} of the largest output")
for (ending, outcome), count in sorted(counts.items()):
    print(f"{count:5} .{ending}: {outcome}")
sys.exit(any(outcome == "FAILED" for _, outcome in counts))
