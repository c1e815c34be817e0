import numpy as np
import pytest
import tifffile
from PIL import Image

from recogstat import InputError, froc
from recogstat.froc.readers import pictures
from recogstat.froc.readers.pictures import crops, find_picture, load_picture, picture_size

RAMP = np.tile(np.arange(1, 65)[None, :, None], (48, 1, 4))


def test_pictures_come_from_their_folder_only(tmp_path):
    folder = tmp_path / "pictures"
    folder.mkdir()
    for path in (folder / "in.PNG", tmp_path / "secret.png"):
        Image.new("L", (4, 3)).save(path)
    (folder / "link.png").symlink_to(tmp_path / "secret.png")
    ids = ["in", "../secret", str(tmp_path / "secret"), "link", "x" * 5000]
    spot = {"image": ["in"], "x": [0], "y": [0]}
    matches = froc.match(spot | {"score": [1]}, spot, ids, radius=1)
    assert [find_picture(folder, matches, each) for each in ids] == [folder / "in.PNG", None, None, None, None]


def test_a_deep_picture_with_bands_first_becomes_rgb(tmp_path):
    tifffile.imwrite(tmp_path / "tile.tif", np.arange(5 * 20 * 30, dtype=np.uint16).reshape(5, 20, 30))
    pixels, size = load_picture(tmp_path / "tile.tif")
    assert (pixels.shape, pixels.dtype, size) == ((20, 30, 3), np.uint8, (30, 20))


@pytest.mark.parametrize(("bands", "kind", "gain"), [(4, np.uint8, 3), (3, np.uint16, 31), (4, np.float32, 0.01)])
def test_a_compressed_satellite_tiff_with_overviews(tmp_path, monkeypatch, bands, kind, gain):
    scene = (RAMP[..., :bands] * gain).astype(kind)
    layout = {"compression": "lzw", "tile": (16, 16), "photometric": "minisblack", "planarconfig": "contig"}
    with tifffile.TiffWriter(tmp_path / "cog.tif") as file:
        file.write(scene, metadata=None, **layout)
        file.write(scene[::2, ::2], metadata=None, subfiletype=1, **layout)
    pixels, size = load_picture(tmp_path / "cog.tif")
    assert (pixels.shape, size, picture_size(tmp_path / "cog.tif")) == ((48, 64, 3), (64, 48), (64, 48))
    assert pixels[0, 0, 0] < 10 and pixels[0, -1, 0] > 190

    monkeypatch.setattr(pictures, "MOST_DECODED_BYTES", 1000)
    with pytest.raises(InputError, match="uncompressed TIFF"):
        load_picture(tmp_path / "cog.tif")
    tifffile.imwrite(tmp_path / "plain.tif", scene, photometric="minisblack", planarconfig="contig")
    assert np.array_equal(load_picture(tmp_path / "plain.tif")[0], pixels)

    monkeypatch.setattr(pictures, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="pip install"):
        load_picture(tmp_path / "cog.tif")


def test_an_everyday_compressed_tiff_needs_no_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "find_spec", lambda _: None)
    tifffile.imwrite(tmp_path / "photo.tif", RAMP[..., :3].astype(np.uint8), compression="lzw")
    assert np.array_equal(load_picture(tmp_path / "photo.tif")[0], RAMP[..., :3])


def test_a_margin_of_no_data_does_not_flatten_the_rest(tmp_path):
    scene = RAMP[..., 0].astype(np.int16)
    scene[:10] = -9999
    tifffile.imwrite(tmp_path / "scene.tif", scene)
    assert load_picture(tmp_path / "scene.tif")[0][-1, 31] == pytest.approx(128, abs=6)


def test_crops_keep_every_pixel_and_pad_the_edges(tmp_path):
    scene = np.random.default_rng(0).integers(1, 256, (20, 3000), np.uint8)
    Image.fromarray(scene).save(tmp_path / "wide.png")
    inside, corner, outside = crops(tmp_path / "wide.png", [(2000, 5, 2010, 9), (-2, 18, 3, 22), (4000, -9, 4004, -5)])
    assert np.array_equal(inside, scene[5:9, 2000:2010])
    assert np.array_equal(corner, np.pad(scene[18:, :3], [(0, 2), (2, 0)]))
    assert np.array_equal(outside, np.zeros((4, 4)))


def test_a_photo_on_its_side_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[pictures.EXIF_ORIENTATION] = 6
    Image.new("RGB", (40, 30)).save(tmp_path / "photo.jpg", exif=exif)
    assert picture_size(tmp_path / "photo.jpg") == load_picture(tmp_path / "photo.jpg")[1] == (30, 40)
