"""Checks the reading of old files against the Keras that writes them: python keras_old.py BUILD [COUNT]

Runs under Keras 1.2 or 2.2, with KERAS_BACKEND=theano or tensorflow, in Python 3.6. It builds small random models with either order of
axes, and Diverge must give Keras's output for each. Ends with status 1 otherwise.
"""
import os
import random
import subprocess
import sys
import tempfile
import warnings

warnings.simplefilter("ignore")
import keras
import numpy as np
from keras import backend, layers
from keras.models import Model, Sequential

if backend.backend() == "theano":
    import theano.ifelse  # Keras 1 expects Theano to have done this

TOLERANCE = 1e-4  # as a share of the largest output
IS_FIRST = keras.__version__ < "2"
pick = random.choice


def merge(inputs, mode, axis):
    if IS_FIRST:
        return layers.merge(inputs, mode=mode, concat_axis=axis)
    kinds = {"sum": layers.Add(), "mul": layers.Multiply(), "ave": layers.Average(), "max": layers.Maximum(), "concat": layers.Concatenate(axis)}
    return kinds[mode](inputs)


def add_piece(x, axis):
    shape = list(backend.int_shape(x))
    channels = shape.pop(axis)
    size = [random.randint(1, min(5, side)) for side in shape[1:]]
    stride = pick([(1, 1), (2, 2)]) if min(shape[1:]) > 4 else (1, 1)
    mode = pick(["same", "valid"])
    activation = pick("linear relu tanh sigmoid hard_sigmoid softplus softsign".split())
    keeping = layers.Convolution2D(channels, 3, 3, border_mode="same", activation=activation)
    inner = Sequential([layers.Convolution2D(channels, 1, 1, input_shape=backend.int_shape(x)[1:]), layers.BatchNormalization(axis=axis)])
    convolve = lambda: layers.Convolution2D(3, *size, subsample=stride, border_mode=mode, activation=activation, bias=pick([True, False]))(x)
    return pick([convolve, convolve, convolve,
                 lambda: layers.AtrousConvolution2D(2, *size, atrous_rate=(2, 2), border_mode="same")(x),
                 lambda: pick([layers.MaxPooling2D, layers.AveragePooling2D])(size, strides=stride, border_mode=mode)(x),
                 lambda: pick([layers.MaxPooling2D, layers.AveragePooling2D])(size, strides=stride, border_mode="same")(x),
                 lambda: layers.BatchNormalization(axis=axis)(x), lambda: layers.Dropout(0.5)(x),
                 lambda: layers.ZeroPadding2D(pick([(1, 2), (1, 0, 0, 2), {"top_pad": 1, "right_pad": 2}]) if IS_FIRST else (1, 2))(x),
                 lambda: pick([layers.PReLU(), layers.LeakyReLU(0.2), layers.ELU(0.5)])(x),
                 lambda: merge([keeping(x), x], pick(["sum", "mul", "ave", "max", "concat"]), axis),
                 lambda: keeping(keeping(x)), lambda: inner(x)])()


def build():
    ordering = pick(["th", "tf"])
    backend.set_image_dim_ordering(ordering)
    height, width = random.randint(6, 9), random.randint(6, 9)
    start = x = layers.Input((3, height, width) if ordering == "th" else (height, width, 3))
    x = layers.Convolution2D(2, 2, 1)(x)
    for _ in range(random.randint(2, 4)):
        x = add_piece(x, 1 if ordering == "th" else 3)
    model = Model(start, layers.Dense(4)(pick([layers.Flatten, layers.Flatten, layers.GlobalAveragePooling2D])()(x)))
    model.set_weights([np.random.uniform(0.1 if w.ndim == 1 else -0.5, 0.5, w.shape) for w in model.get_weights()])
    return model, np.random.rand(height, width, 3).astype(np.float32), ordering


def check(seed, path):
    random.seed(seed)
    np.random.seed(seed)
    model, image, ordering = build()
    expected = model.predict((image.transpose(2, 0, 1) if ordering == "th" else image)[None])[0]
    model.save(path)
    call = subprocess.run([os.path.join(sys.argv[1], "tests/bench_gradient"), path, "1x1"], input=image.tobytes(),
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    answer = np.frombuffer(call.stdout, np.float32)[:4] if call.returncode == 0 else np.full(4, np.inf)
    error = np.abs(answer - expected).max() / np.abs(expected).max()
    if not error <= TOLERANCE:
        print(f"{seed}: Keras gives {expected}, and Diverge {answer} {call.stderr.decode()}", flush=True)
    return error


with tempfile.TemporaryDirectory() as folder:
    errors = np.array([check(seed, os.path.join(folder, "model.h5")) for seed in range(int(sys.argv[2]) if sys.argv[2:] else 50)])
print(f"Keras {keras.__version__} on {backend.backend()}: {(errors <= TOLERANCE).sum()} of {errors.size} give the same output; "
      f"the largest difference is {errors.max():.1e} of the largest output")
sys.exit(not (errors <= TOLERANCE).all())
