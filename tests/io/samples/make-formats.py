"""Writes the samples of further formats of seeds: python make-formats.py

Needs numpy, pillow with AVIF, pillow-heif and tifffile. The tests need only the files.
"""
import os
import pathlib

import numpy as np
import pillow_heif
import tifffile
from PIL import Image

os.chdir(pathlib.Path(__file__).parent)
pillow_heif.register_heif_opener()
for folder in "loaded", "frames", "optional", "refused", "npz":
    os.makedirs(folder, exist_ok=True)

# The six flat blocks of make.py's pictures.
LEVELS = np.kron([[10, 60, 110], [160, 210, 250]], np.ones((8, 8))).astype(np.uint8)
GREY = Image.fromarray(LEVELS)
DEEP = LEVELS.astype(np.uint16) * 257
# White, whose opacity gives those blocks over black.
VEIL = Image.fromarray(np.dstack([np.full((16, 24, 3), 255, np.uint8), LEVELS]))
OPTIONS = {"webp": {"lossless": True}, "tiff": {"compression": "tiff_lzw"}, "gif": {}, "png": {},
           "avif": {"quality": 100}, "heic": {"quality": -1}}
TURNS = "FLIP_LEFT_RIGHT ROTATE_180 FLIP_TOP_BOTTOM TRANSPOSE ROTATE_90 TRANSVERSE ROTATE_270".split()


def save(image, path, orientation=1, **more):
    exif = Image.Exif()
    exif[0x0112] = orientation
    if orientation > 1:
        image, more["exif"] = image.transpose(Image.Transpose[TURNS[orientation - 2]]), exif.tobytes()
    image.save(path, **OPTIONS.get(path.split(".")[-1], {}), **more)


def make_pictures():
    save(GREY, "loaded/grey.gif")
    save(GREY.convert("RGB"), "loaded/rgb.ppm")
    save(GREY.convert("CMYK"), "loaded/cmyk.tiff")
    save(VEIL, "loaded/veil.webp")
    save(VEIL, "loaded/veil.tiff")
    save(VEIL.convert("LA"), "loaded/grey-veil.tiff")
    save(GREY, "loaded/exif-6.webp", 6)
    for orientation in 3, 6, 7:
        save(GREY, f"loaded/exif-{orientation}.tiff", orientation)
    tifffile.imwrite("loaded/sixteen-bit.tif", DEEP, byteorder=">", compression="zlib")
    tifffile.imwrite("loaded/big.tif", LEVELS, bigtiff=True, compression="zlib")
    pathlib.Path("loaded/sixteen-bit.pgm").write_bytes(b"P5 24 16 65535\n" + DEEP.astype(">u2").tobytes())
    pathlib.Path("loaded/text.pgm").write_text("P2\n# 2 rows\n24 16\n255\n" + " ".join(map(str, LEVELS.ravel())))

    for ending in "webp", "tiff", "gif", "png":
        path = "refused/animation.webp" if ending == "webp" else f"frames/two.{ending}"
        save(GREY, path, save_all=True, append_images=[Image.fromarray(255 - LEVELS)])
    for ending in "avif", "heic":
        save(GREY.convert("RGB"), f"optional/exif-6.{ending}", 6)

    tifffile.imwrite("refused/float.tif", LEVELS.astype(np.float32), compression="zlib")
    tifffile.imwrite("refused/signed.tif", LEVELS.astype(np.int16), compression="zlib")
    tifffile.imwrite("refused/bands.tif", np.dstack([LEVELS] * 3), photometric="minisblack", planarconfig="contig",
                     compression="zlib")
    tifffile.imwrite("refused/deep-tiles.tif", DEEP, tile=(16, 16), compression="zlib")
    tifffile.imwrite("refused/deep-veil.tif", np.dstack([DEEP, DEEP]), photometric="minisblack",
                     extrasamples=["unassalpha"], compression="zlib")
    tifffile.imwrite("refused/preview.tif", LEVELS, subfiletype=1, compression="zlib")


def make_npz():
    """In each, the seeds are make.py's two images of 4×2 in colour, and their labels are 2 and 0."""
    x = (5 * np.arange(48).reshape(2, 2, 4, 3)).astype(np.uint8)
    y = np.array([2, 0])
    np.savez("npz/unnamed.npz", x, y)
    np.savez_compressed("npz/keras.npz", x_train=x[::-1], y_train=y[::-1], x_test=x, y_test=y)
    np.savez_compressed("npz/medmnist.npz", train_images=x[::-1], train_labels=y[::-1, None], val_images=x,
                        val_labels=y[:, None])
    np.savez("npz/extras.npz", mean=x[0], ids=[1, 1], label_names=["a", "b", "c"], version=1,
             data=x.transpose(0, 3, 1, 2) / 255, Y=np.eye(3)[y])
    np.savez("npz/two-labels.npz", images=x, coarse_labels=[1, 1], fine_labels=y)


make_pictures()
make_npz()
