"""The columns of a detection study, and the headings that they usually have."""

from recogstat.tables import Spellings

UNITS = ("px", "pix", "pixel", "pixels", "m", "km", "cm", "mm", "um", "µm", "nm", "ft")


def with_units(*headings: str) -> str:
    """Each heading alone and with each unit after it, as in `x_mm`."""
    measured = [f"{heading}_{unit}" for heading in headings for unit in UNITS]
    return " ".join([*headings, *measured])


def with_id(*headings: str) -> str:
    """Each heading alone and as in `video_id`, which wins over `video_name`, which wins over `video_index`."""
    tiers = [("", "_id", "_uid"), ("_name",), ("_index", "_idx", "_number", "_no")]
    return " | ".join(" ".join(heading + ending for heading in headings for ending in tier) for tier in tiers)


def centre(axis: str) -> str:
    forms = ("coord_{}", "{}_coord", "center_{}", "centre_{}", "{}_center", "{}_centre", "c{}", "{}c", "centroid_{}")
    return with_units(axis, *(form.format(axis) for form in forms))


def edge(axis: str, end: str, *others: str) -> str:
    return with_units(f"{axis}_{end}", f"{end}_{axis}", *others)


# The columns that can tell images apart. The first that a table has is its image, and the others may join it.
IMAGE_KEYS = {
    "image": with_id("image", "img", "photo", "sop_instance"),
    "file": "file_name | image_path img_path file_path image_file img_file image_filename im_name picture | path",
    "frame": with_id("frame"),
    "tile": with_id("tile", "chip", "patch"),
    "scan": with_id("scan", "series", "series_instance", "slide", "volume"),
    "case": with_id("case"),
    "scene": with_id("scene"),
    "study": with_id("study", "study_instance", "exam"),
    "sequence": with_id("sequence", "seq"),
    "video": with_id("video", "clip", "recording"),
    "patient": with_id("patient") + " mrn | " + with_id("subject", "participant"),
    "camera": with_id("camera", "cam"),
    "side": "laterality image_laterality breast breast_side left_or_right_breast eye",
    "view": with_id("view") + " view_position image_view projection",
    "slice": with_id("slice"),
}
CLASS_COLUMNS = {
    "class_name": "category_name label_name cls_name",
    "class": "cls classes category label labels classification | pred_class predicted_class pred_label true_class",
    "class_id": "category_id cls_id label_id class_index class_idx",
}
POSITION_COLUMNS = {
    "x": centre("x") + " easting",
    "y": centre("y") + " northing",
    "z": centre("z"),
    "longitude": "lon lng long",
    "latitude": "lat",
    "x_min": edge("x", "min", "left", "bbox_x", "bb_left"),
    "y_min": edge("y", "min", "top", "bbox_y", "bb_top"),
    "z_min": edge("z", "min"),
    "x_max": edge("x", "max", "right"),
    "y_max": edge("y", "max", "bottom"),
    "z_max": edge("z", "max"),
    **{f"{axis}{corner}": "" for corner in range(5) for axis in "xyz"},
    "outline": "wkt geometry geom polygon polygon_wkt polygon_wkt_pix | polygon_wkt_geo",
}
SIZE_COLUMNS = {
    "width": with_units("width", "w", "bbox_width", "bbox_w", "bb_width", "box_width"),
    "height": with_units("height", "h", "bbox_height", "bbox_h", "bb_height", "box_height"),
    "depth": with_units("depth", "bbox_depth"),
    "radius": with_units("radius"),
    "diameter": with_units("diameter"),
}
ANGLE_COLUMNS = {
    "angle": "theta rotation rot yaw",
    "angle_degrees": "angle_deg theta_deg theta_degrees rotation_deg rotation_degrees yaw_deg",
    "angle_radians": "angle_rad theta_rad theta_radians rotation_rad rotation_radians yaw_rad",
}
# What a format with fixed keys for images, classes and positions may still say of a row.
ATTRIBUTE_COLUMNS = {
    **ANGLE_COLUMNS,
    "ignore": "ignored is_ignored",
    "iscrowd": "",
    "difficult": "",
    "occlusion": "",
    "visibility": "vis_ratio visible_fraction",
    "weight": "lesion_weight",
    "reader": with_id("reader", "observer"),
    "modality": with_id("modality", "treatment"),
}
SPELLINGS: Spellings = {
    **IMAGE_KEYS,
    **CLASS_COLUMNS,
    **POSITION_COLUMNS,
    **SIZE_COLUMNS,
    **ATTRIBUTE_COLUMNS,
    "score": "scores probability prob confidence conf confidence_score detection_score detection_probability | rating",
    "model": "model_name detector algorithm",
    "hit": "is_hit tp is_tp true_positive matched",
    "lesion": "lesion_id",
    "area_km2": "",
    "gsd_m": "gsd",
    "targets": "n_targets num_targets target_count",
    "picture": "",
}

BOX = ("x_min", "y_min", "x_max", "y_max")
CORNERS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
