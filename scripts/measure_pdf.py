"""Typesets one text with four programs, and counts the sentences that each PDF reader gives back whole.

    measure_pdf.py HOPSCOPE FOLDER

It needs pdflatex, soffice, chromium, gs and pdftotext, and also measures the pdf_oxide crate if its wheel is installed.
The PDFs stay in FOLDER.
"""

import json
import random
import re
import subprocess
import sys
import textwrap
import unicodedata
from collections.abc import Callable
from pathlib import Path

HEAD = "Harbour Office Report"
NAMES = ["Ann Crane", "Pierre Lefèvre", "Bo Lindqvist", "Mara Okafor", "Tim Duffield", "Eva Müller"]
OPENINGS = ["The court found no evidence that", "It was never confirmed that", "Officials finally established that"]
DEEDS = ["financed the international ferry", "misappropriated the staff pension", "rebuilt the northern lighthouse"]
PARAGRAPHS, SENTENCES_EACH = 24, 6


def paragraphs() -> list[list[str]]:
    pick = random.Random(1).choice
    years = iter(range(1801, 2100))

    def sentence() -> str:
        return f"{pick(OPENINGS)} {pick(NAMES)} {pick(DEEDS)} in {next(years)}."

    return [[sentence() for _ in range(SENTENCES_EACH)] for _ in range(PARAGRAPHS)]


def run(*command: str, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def latex(path: Path, texts: list[str], columns: int) -> None:
    body = "\n\n".join(text + r"\footnote{See the ledger.}" * (index % 5 == 0) for index, text in enumerate(texts))
    options = "twocolumn" if columns == 2 else ""
    preamble = rf"\documentclass[{options}]{{article}}\pagestyle{{myheadings}}\markright{{{HEAD}}}"
    path.with_suffix(".tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    run("pdflatex", "-interaction=batchmode", path.stem, folder=path.parent)


def libreoffice(path: Path, texts: list[str], columns: int) -> None:
    parts = {"office": "office", "style": "style", "text": "text", "fo": "xsl-fo-compatible"}
    spaces = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in parts.items())
    body = "".join(f"<text:p>{text}</text:p>" for text in texts)
    path.with_suffix(".fodt").write_text(f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {spaces} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles/><office:automatic-styles><style:page-layout style:name="page">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm">
<style:columns fo:column-count="{columns}" fo:column-gap="0.6cm"/></style:page-layout-properties>
<style:header-style><style:header-footer-properties fo:margin-bottom="0.5cm"/></style:header-style>
<style:footer-style><style:header-footer-properties fo:margin-top="0.5cm"/></style:footer-style>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p>{HEAD}</text:p></style:header>
<style:footer><text:p>Page <text:page-number>1</text:page-number></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>""")
    run("soffice", "--headless", "--convert-to", "pdf", path.stem + ".fodt", folder=path.parent)


def chromium(path: Path, texts: list[str], columns: int) -> None:
    page, body = path.with_suffix(".html"), "".join(f"<p>{text}" for text in texts)
    page.write_text(f"<!doctype html><meta charset=utf-8><div style='columns:{columns};text-align:justify'>{body}")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    run("chromium", "--headless", "--no-sandbox", *offline, f"--print-to-pdf={path}", str(page))


def ghostscript(path: Path, texts: list[str], columns: int) -> None:
    """Its columns are drawn across the page, a line of each in turn."""
    lines, rows = [line for text in texts for line in textwrap.wrap(text, 84 // columns)], 44
    program = ["%!\n/Times-Roman findfont dup length dict copy dup /Encoding ISOLatin1Encoding put"]
    program.append("/Latin exch definefont 12 scalefont setfont")
    for number, start in enumerate(range(0, len(lines), rows * columns), 1):
        page = lines[start : start + rows * columns]
        program.append(f"72 750 moveto ({HEAD}) show 300 40 moveto ({number}) show")
        for index in sorted(range(len(page)), key=lambda index: index % rows):
            program.append(f"{72 + 250 * (index // rows)} {700 - 14 * (index % rows)} moveto ({page[index]}) show")
        program.append("showpage")
    path.with_suffix(".ps").write_text("\n".join(program), encoding="latin-1")
    run("gs", "-q", "-sDEVICE=pdfwrite", "-o", str(path), str(path.with_suffix(".ps")))


def readers(hopscope: str) -> dict[str, Callable[[Path], str]]:
    def ours(path: Path) -> str:
        lines = run(hopscope, "check", "--file", str(path), "--dry-run", "--json").splitlines()
        return " | ".join(json.loads(line)["sentence"] for line in lines)

    def oxide(path: Path) -> str:
        document = pdf_oxide.PdfDocument(str(path))
        return "\n".join(document.extract_text(page) for page in range(document.page_count()))

    found: dict[str, Callable[[Path], str]] = {
        "hopscope": ours,
        "pdftotext": lambda path: run("pdftotext", str(path), "-"),
    }
    try:
        import pdf_oxide
    except ImportError:
        return found
    return found | {"pdf_oxide": oxide}


def flowing(text: str) -> str:
    """Line breaks, and the hyphens at them, are held against no reader."""
    return " ".join(re.sub(r"-\s*\n\s*", "", unicodedata.normalize("NFKC", text)).split())


def main() -> None:
    hopscope, folder = sys.argv[1], Path(sys.argv[2]).resolve()
    folder.mkdir(exist_ok=True)
    source, reading = paragraphs(), readers(hopscope)
    print(f"Whole sentences, of {PARAGRAPHS * SENTENCES_EACH}:", *reading, sep="\t")
    for typeset in (latex, libreoffice, chromium, ghostscript):
        for columns in (1, 2):
            path = folder / f"{typeset.__name__}-{columns}.pdf"
            if not path.exists():
                typeset(path, [" ".join(sentences) for sentences in source], columns)
            texts = [flowing(read(path)) for read in reading.values()]
            print(path.stem, *(sum(each in text for part in source for each in part) for text in texts), sep="\t")


if __name__ == "__main__":
    main()
