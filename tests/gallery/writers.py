"""Small files in the formats that the readers take."""

import numpy as np


def bee(path, values, header="S2", order="<"):
    kind, data = ("MB", values) if values.dtype == np.uint8 else ("MF", values.astype(order + "f4"))
    mark = np.array(0x12345678, order + "u4").tobytes()
    path.write_bytes(
        f"{header}\ng.xml\np.xml\n{kind} {len(data)} {data.shape[1]} ".encode() + mark + b"\n" + data.tobytes()
    )
    return path


def lines(path, rows, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def signatures(path, subjects, names):
    entries = (
        f'<biometric-signature name="{s}"><presentation file-name="{n}"/></biometric-signature>'
        for s, n in zip(subjects, names)
    )
    path.write_text(f'<biometric-signature-set xmlns="urn:bee">{"".join(entries)}</biometric-signature-set>')
    return path
