"""Writes one zip of small models with the Keras that runs it: python make.py

It was run under Keras 3.16 and 3.6 on PyTorch, Keras 2.15 on TensorFlow, Keras 2.2.4 on Theano, and Keras 1.2.2 on both of those.
Each zip has expected.json, with Keras's output for each model on an image of 5×4×3 whose values are sin(0), sin(1) and so on.
"""
import json
import os
import tempfile
import zipfile

import keras
import numpy as np
from keras import backend, layers
from keras.models import Model, Sequential

MAJOR, MINOR = (int(part) for part in keras.__version__.split(".")[:2])
IMAGE = np.sin(np.arange(60)).astype(np.float32).reshape(1, 5, 4, 3)
CHANNELS = np.array([0.5, -1.5, 2], np.float32)


def constants(x):
    maximum, minimum = (keras.ops.maximum, keras.ops.minimum) if MAJOR == 3 else (tf.maximum, tf.minimum)
    x = minimum(0.8, maximum((1 - x * CHANNELS) / 3, CHANNELS / 10))
    x = layers.Conv2D(3, 2, name="stem")(x / CHANNELS)
    x = layers.Multiply()([x, layers.ReLU(6)(x + 3) * (1 / 6)])  # As MobileNetV3 writes hard swish
    return 2 / (abs(x) + 1) - x ** 2


def operations(x):
    ops = keras.ops
    x = ops.stack([x[..., 2], x[..., 1], x[..., 0]], axis=-1)[:, 1:, ::2] + CHANNELS
    x = ops.concatenate([x - ops.mean(x, axis=(1, 2), keepdims=True), ops.clip(x, 0, 1)], axis=-1)
    return layers.LayerNormalization(axis=[1, 2])(ops.transpose(ops.gelu(x), (0, 2, 1, 3)))


def tensorflow_operations(x):
    x = keras.applications.resnet.preprocess_input(100 * x) / 100
    return tf.concat([x - tf.reduce_mean(x, (1, 2), keepdims=True), tf.clip_by_value(x, 0, 1)], -1)


def activations(x):
    x = layers.Conv2D(2, 2, activation=layers.LeakyReLU(0.15))(layers.RandomFlip()(x))
    x = layers.Dense(2, "hard_sigmoid")(layers.Dropout(0.5)(x)) * 8 - 4
    return layers.Dense(2, layers.PReLU())(layers.Activation(keras.ops.gelu)(x)) if (MAJOR, MINOR) >= (3, 16) else x


def reused(x):
    conv, start = layers.Conv2D(3, 2, padding="same", activation="tanh", name="shared"), layers.Input((5, 4, 3))
    conv(start)  # A call that is no part of the model
    inner = Model(start, Sequential([layers.BatchNormalization(), layers.Dense(3)])(conv(start) if MAJOR == 3 else start))
    return layers.Subtract()([inner(conv(layers.Add()([conv(x), x]))), inner(x)])


def attention(x):
    x = layers.Reshape((20, 3))(layers.MultiHeadAttention(2, 2)(x, x))
    inner = layers.Input((20, 3))
    x = Model(inner, layers.MultiHeadAttention(2, 3, 2, use_bias=False)(query=inner, value=inner * 2, key=inner + 1, use_causal_mask=True))(x)
    x = layers.EinsumDense("abc,cd->abd", (20, 4), "gelu", bias_axes="d")(layers.RMSNormalization()(x))
    x = layers.Attention(use_scale=True)([x, x * x]) + x
    return keras.ops.einsum("bij,bkj->bik", keras.ops.matmul(x, layers.Dot((1, 1))([x, x])), x[:, :2]) / 100


def grown(x):
    x = layers.Conv2DTranspose(4, 3, 2, "same")(layers.UpSampling2D((1, 2), interpolation="bilinear")(x))
    x = layers.Conv2DTranspose(2, (2, 1), 2)(layers.Resizing(3, 4)(layers.GroupNormalization(2)(x)))
    return layers.UpSampling2D((2, 1))(x)


def signal(x):
    x = layers.Conv1D(4, 3, padding="causal", dilation_rate=2)(layers.Reshape((20, 3))(x))
    x = layers.SeparableConv1D(3, 2, 2, "same")(layers.ZeroPadding1D((2, 1))(layers.MaxPooling1D(3, 1)(x)))
    x = layers.Cropping1D((1, 0))(layers.Conv1DTranspose(2, 3, 2)(layers.AveragePooling1D(2)(layers.UpSampling1D(3)(x))))
    return layers.Concatenate()([layers.GlobalMaxPooling1D()(x), layers.Flatten()(layers.Conv1D(2, 2, data_format="channels_first")(x))])


def old(x, axis):
    shared = layers.Convolution2D(2, 3, 3, border_mode="same", activation="hard_sigmoid")
    x = layers.ZeroPadding2D((1, 0, 0, 2) if MAJOR == 1 else ((1, 0), (0, 2)))(x)
    x = layers.Convolution2D(2, 2, 3, subsample=(2, 1), border_mode="same", bias=False)(x)
    x = Sequential([layers.BatchNormalization(axis=axis, input_shape=backend.int_shape(x)[1:]), layers.Convolution2D(2, 1, 2)])(x)
    both = [shared(shared(x)), x]
    x = layers.merge(both, mode="concat", concat_axis=axis) if MAJOR == 1 else layers.concatenate(both, axis)
    return layers.AveragePooling2D(border_mode="same")(x)


def add(name, body, endings=("h5",), planes=False):
    start = layers.Input((3, 5, 4) if planes else (5, 4, 3))
    model = Model(start, layers.Dense(3)(layers.Flatten()(body(start))))
    image = IMAGE.transpose(0, 3, 1, 2) if planes else IMAGE
    model.predict(image)  # An activation that is a layer gets its weights only now
    model.set_weights([np.random.uniform(0.1 if w.ndim == 1 else -0.5, 0.5, w.shape) for w in model.get_weights()])
    for ending in endings:
        file = name + "." + ending
        (model.save_weights if "weights" in ending else model.save)(file)
        archive.write(file)
        if "weights" in ending:
            archive.writestr(name + ".json", model.to_json())
        expected[file] = model.predict(image)[0].tolist()


np.random.seed(0)
expected = {}
path = os.path.join(os.path.dirname(os.path.abspath(__file__)), "{}.{}-{}.zip".format(MAJOR, MINOR, backend.backend()))
with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    if backend.backend() == "theano":
        import theano.ifelse  # Keras 1 expects Theano to have done this
    if (MAJOR, MINOR) < (2, 3):
        for ordering in "th", "tf":
            backend.set_image_dim_ordering(ordering)
            add(ordering, lambda x: old(x, 1 if ordering == "th" else 3), planes=ordering == "th")
        add("plain", lambda x: layers.Convolution2D(2, 3, 3)(x), ["weights.h5"])
    else:
        if MAJOR == 2:
            import tensorflow as tf
        for body in constants, activations, reused, operations if MAJOR == 3 else tensorflow_operations:
            add(body.__name__, body, ["h5"] if body is tensorflow_operations else ["keras"] if (MAJOR, MINOR) == (3, 6) else ["keras", "h5"])
    if (MAJOR, MINOR) >= (3, 16):
        add("attention", attention, ["keras", "h5"])
        add("grown", grown)
        add("signal", signal)
        add("plain", lambda x: layers.Conv2D(2, 3)(x), ["weights.h5"])
        add("normed", lambda x: layers.Conv2D(2, 1)(layers.BatchNormalization()(layers.Conv2D(2, 1, use_bias=False)(x))), ["weights.h5"])
        add("nested", lambda x: Sequential([layers.Conv2D(2, 1)])(layers.Conv2D(2, 1)(x)), ["weights.h5"])
    archive.writestr("expected.json", json.dumps(expected))
