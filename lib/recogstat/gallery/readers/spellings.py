"""The usual headings of a table of scores or embeddings. Those after a `|` give way to those before it."""

import re

LABEL = "labels subject subject_id identity person person_id pid class class_id speaker speaker_id | id name y target"
SAMPLE = "sample_id file filename file_name path file_path image image_id image_path"
DISTANCE = "distance distances dist cosine_distance euclidean_distance l2_distance"
CAMERA = "cam camid camera_id"

TABLE_SPELLINGS = {
    # One pair a row
    "probe_subject": "probe_subject_id query_subject query_subject_id search_subject probe_identity probe_label "
    "query_identity query_label probe_pid query_pid real_id true_id true_subject true_label mate_id mate_subject",
    "gallery_subject": "gallery_subject_id bio_ref_subject_id reference_subject reference_subject_id target_subject "
    "gallery_identity gallery_label gallery_pid claimed_id candidate_subject candidate_subject_id candidate_identity "
    "candidate_label",
    "probe": "probe_id probe_key probe_template_id probe_sample probe_image query query_id query_image "
    "search search_id",
    "template": "template_id gallery gallery_id bio_ref_template_id bio_ref_key gallery_sample gallery_image reference "
    "reference_id candidate candidate_id neighbor neighbor_id neighbour neighbour_id",
    "score": f"scores similarity similarities similarity_score match_score cosine_similarity {DISTANCE}",
    "probe_camera": "probe_cam probe_camid probe_camera_id query_camera query_cam query_camid query_camera_id",
    "gallery_camera": "gallery_cam gallery_camid gallery_camera_id template_camera reference_camera candidate_camera",
    "is_mate": "genuine is_genuine same is_same same_subject relevant true_match",
    # Candidate lists; searchRetCode and isAssigned are from NIST's 1:N harness
    "rank": "candidate_rank",
    "mated": "is_mated has_mate mate in_gallery enrolled is_enrolled",
    "return_code": "search_ret_code",
    "is_assigned": "",
    # One embedding a row
    "label": LABEL,
    "embedding": "embeddings vector vectors feature features descriptor encoding emb",
    "sample": SAMPLE,
    "camera": CAMERA,
    "split": "role set is_probe is_query",
}

WHICH_PAIRS_COUNT = r"[qg]?cam(era)?s?(ids?)?|junk|skip|ignore"
MASK_OF_PAIRS = {"mask", "pair", "pairs", "valid", "keep", "good", "eval", "match", "score", "gt"}  # not one of faces


def bears_on_result(name: str) -> bool:
    """Whether a column or array cannot be passed over: a word of its name is for cameras, or pairs to leave out."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    is_mask = "mask" in words and words <= MASK_OF_PAIRS
    return is_mask or any(re.fullmatch(WHICH_PAIRS_COUNT, word) for word in words)
