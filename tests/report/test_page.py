"""Findings and notebooks as HTML."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from recogstat.estimate import Estimate
from recogstat.report.findings.blocks import Link, UserHeading
from recogstat.report.findings.finding import Finding
from recogstat.report.page import tables
from recogstat.report.page.document import render
from recogstat.report.running.inputs import ROOT

MEASURE = """
function measure(page) {
    const all = query => [...page.querySelectorAll(query)], height = each => each.getBoundingClientRect().height;
    const stretches = mo => mo.textContent == '(' && mo.getAttribute('stretchy') != 'false';
    return {
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        cut: all('.table .scroll').filter(each => each.scrollWidth > each.clientWidth).map(each => each.parentNode.id),
        shrinking: Math.min(...all('img').map(image => image.width / image.naturalWidth)),
        brackets: all('mo:has(~ mfrac)').filter(stretches).map(mo => height(mo) / height(mo.parentNode)),
        broken: all('a[href^="#"]').filter(link => !page.getElementById(decodeURI(link.hash.slice(1)))).length,
    };
}
onload = () => {
    const frames = [...document.querySelectorAll('iframe')];
    document.title = JSON.stringify(frames.map(frame => measure(frame.contentDocument)));
};
"""


def shows(text, part=None):
    output = new_output("display_data", {"text/html": f"<p>{text}</p>"}, metadata={"recogstat": {"part": part}})
    return new_code_cell("pass", outputs=[output])


def test_a_report_is_in_its_readers_order_and_has_no_empty_section(tmp_path):
    cells = [
        new_markdown_cell("# For the notebook", metadata={"tags": ["notebook-only"]}),
        new_markdown_cell("## Asked"),
        new_markdown_cell("Its formula.", metadata={"tags": ["method"]}),
        shows("Found."),
        shows("Shown in place.", "warnings"),
        new_markdown_cell("## Not asked"),
        new_markdown_cell("Another formula.", metadata={"tags": ["method"]}),
        new_code_cell("pass"),
        new_markdown_cell("## Conclusion"),
        shows("The answer.", "answer"),
        shows("Hashes.", "provenance"),
    ]
    page = render(nbformat.v4.new_notebook(cells=cells), tmp_path, ["Careful."])
    main = re.sub(r"(?s)<nav.*</nav>|<details>.*?</details>", "", page.partition("<main>")[2])
    pieces = [piece for piece in map(str.strip, re.split("<[^>]*>", main)) if piece]
    assert pieces == ["The answer.", "Careful.", "Asked", "Found.", "Method", "Its formula.", "Provenance", "Hashes."]


def test_users_text_stays_text_in_every_block():
    finding, text = Finding(), '"><script>$x$'
    finding.lead(text, "Kind", [text])
    finding.heading(text)
    finding.say(text, Link(text, "#here"))
    finding.bullets([text])
    finding.table("t", text, [{UserHeading(text + str(column)): text for column in range(9)}])
    finding.warn(text)
    markup = finding._repr_html_()
    assert "<script" not in markup
    assert "$x$" not in re.sub(r'data-label="[^"]*"', "", markup)  # JupyterLab would typeset it


def test_a_users_name_overwrites_no_column():
    rows = [{"Marks": "=hits", UserHeading("Marks"): 3, UserHeading("data"): Estimate(0.5, 0.25, 0.75)}]
    written = tables.for_spreadsheets(tables.as_frame(rows), simulated=True).collect().write_csv()
    assert written == "Marks,Marks-2,data,data low,data high,data-2\n'=hits,3,0.5,0.25,0.75,simulated\n"


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_bundled_reports_hide_nothing_on_a_phone(tmp_path):
    pages = sorted(ROOT.glob("reports/*/report.html"))
    frames = "".join(f'<iframe src="{page.as_uri()}" width="405"></iframe>' for page in pages)  # with a scroll bar
    (tmp_path / "frames.html").write_text(f"<script>{MEASURE}</script>{frames}")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", "--allow-file-access-from-files", "--dump-dom"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "frames.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=90).stdout
    seen = json.loads(unescape(re.search("<title>(.*)</title>", dom)[1]))
    assert len(seen) >= 4
    for page in seen:
        assert (page["overflow"], page["cut"], page["broken"]) == (0, [], 0)
        assert page["shrinking"] * 11 * 96 / 72 > 10  # a figure's 11 pt text, in pixels
    assert min(ratio for page in seen for ratio in page["brackets"]) > 0.8
