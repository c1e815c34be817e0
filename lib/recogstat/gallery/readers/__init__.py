"""Files of scores. `formats.read` picks a reader, which turns a file into `contents` for `scoring`.

Readers
    `arrays` and `candidate_arrays` (over `containers` and `array_names`), `bee`, `csu`, and `tabular`, which hands a
    table to `pair_tables`, `candidate_tables`, `embedding_tables` or `grids`. `bare` finds ids among numbers.
Files beside the scores
    `protocol` and `candidate_truth` apply `lists` (with `srt` and `signature_sets`) and `mask_files`.
    `subjects` reads the groups.
"""
