"""From what an input holds to where each mate stands. Start at `scores`, which is all that the statistics see.

What is given
    `sources` (a matrix or embeddings), `samples` (ids, names and cameras), `enrolment` (labelled embeddings, split
    into gallery and probes) and `candidate_input` (lists).
Which pairs count
    `identities` (who is who), `id_rules` (junk and distractors), `masks` (subjects implied by a mask) and `pairs`
    (mate, non-mate or skipped).
Putting it together
    `assembly` makes `all_pairs`, and `listing` makes `candidate_lists`. A `Scores` holds one or the other.
Ranking
    `ranking` counts within a block of rows, `standings` is the result, and `mate_ranks` ranks every mate for mAP.
What would give a wrong number
    `edges` (ids or totals in a matrix), `gaps` and `padding` (unscored pairs), `copies` (repeated samples),
    `random_trials` (lists that are not the best) and `repairs` (reversed, shifted or transposed scores).
"""
