"""Regenerate the files in data/, which data/README.md describes.

    pip install rdata
    apt-get download r-cran-mlbench && dpkg-deb -x r-cran-mlbench_*.deb mlbench
    python scripts/make_data.py mlbench/usr/lib/R/site-library/mlbench/data/Soybean.rda

Without an argument, the soybean files are skipped.
"""

import sys
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

DATA_DIRECTORY = Path(__file__).parent.parent / "data"

# In the course's order, which breaks ties. A letter prefix makes the names sort in that order.
DISEASES = (
    "diaporthe-stem-canker charcoal-rot rhizoctonia-root-rot phytophthora-rot brown-stem-rot "
    "powdery-mildew downy-mildew brown-spot bacterial-blight bacterial-pustule purple-seed-stain "
    "anthracnose phyllosticta-leaf-spot alternarialeaf-spot frog-eye-leaf-spot"
).split()
LAST_TRAINING_ROW = 307
ROWS_OMITTED_BY_COURSE = [56, 63, 66, 69]


def make_soybean_tables(rda_path: Path) -> dict[str, pd.DataFrame]:
    """Return the course's training and test tables, from mlbench's Soybean.rda at `rda_path`."""
    import rdata

    source = rdata.read_rda(rda_path, default_encoding="ascii")["Soybean"]
    source.index = range(1, len(source) + 1)
    source = source.drop(ROWS_OMITTED_BY_COURSE).dropna()
    names = {
        name: f"{letter} {name}" for letter, name in zip(ascii_lowercase, DISEASES, strict=False)
    }
    table = source.drop(columns="Class").astype(str).astype(int)
    table["disease"] = source["Class"].astype(str).map(names)
    return {
        "soybean_train": table.loc[:LAST_TRAINING_ROW],
        "soybean_test": table.loc[LAST_TRAINING_ROW + 1 :],
    }


def make_tumor_tables() -> dict[str, pd.DataFrame]:
    """Return small stratified training and test samples of the breast cancer dataset."""
    source = load_breast_cancer(as_frame=True)
    table = source.data[["mean radius", "mean texture"]]
    table = table.assign(diagnosis=source.target_names[source.target])
    train, test = train_test_split(
        table, train_size=38, test_size=34, stratify=source.target, random_state=0
    )
    return {"tumours_train": train, "tumours_test": test}


def make_plane_table() -> dict[str, pd.DataFrame]:
    """Return 2-D Gaussian points whose decision boundary is a parabola plus a sine wave."""
    rng = np.random.RandomState(3)
    u, v = rng.randn(2, 1200)
    probability = expit(2.2 * (v - 0.7 * u**2 + 0.6 * np.sin(2.5 * u) + 0.5))
    columns = {
        "x1": (3 + 1.5 * u).round(4),
        "x2": (-1 + 0.6 * v).round(4),
        "split": np.repeat(["train", "validation", "test"], 400),
        "class": (rng.rand(1200) < probability).astype(int),
    }
    return {"plane": pd.DataFrame(columns)}


if __name__ == "__main__":
    tables = (
        make_tumor_tables()
        | make_plane_table()
        | (make_soybean_tables(Path(sys.argv[1])) if sys.argv[1:] else {})
    )
    for name, table in tables.items():
        table.to_csv(DATA_DIRECTORY / f"{name}.csv", index=False, lineterminator="\n")
