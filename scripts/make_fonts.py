"""Generate the fonts that the HTML embeds: Latin and Greek subsets of matplotlib's STIXGeneral.

Browsers use their fallback fonts for all other characters.
"""

import shutil
from pathlib import Path

import matplotlib
from fontTools import subset

SOURCE_DIRECTORY = Path(matplotlib.get_data_path(), "fonts", "ttf")
OUTPUT_DIRECTORY = Path(__file__).parent.parent / "report" / "theme" / "fonts"
UNICODE_RANGES = (
    "20-17F,391-3C9,2010-2044,20AC,2122,2190-2194,2212,221E,2248,2260,2264,2265,FB00-FB04"
)

for face in ("", "Italic", "Bol", "BolIta"):
    name = f"STIXGeneral{face}"
    options = [f"--unicodes={UNICODE_RANGES}", "--flavor=woff2", "--no-hinting"]
    subset.main(
        [
            f"{SOURCE_DIRECTORY / name}.ttf",
            f"--output-file={OUTPUT_DIRECTORY / name}.woff2",
            *options,
        ]
    )
shutil.copy(SOURCE_DIRECTORY / "LICENSE_STIX", OUTPUT_DIRECTORY)
