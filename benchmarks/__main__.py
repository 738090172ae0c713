"""Run the benchmarks: `python -m benchmarks [JOB …]`."""

import sys
import tempfile
from pathlib import Path

from . import each, growth, preview, steps, writeup

BENCHMARKS = {
    "rebuilds": writeup.benchmark_rebuilds,
    "preview": preview.benchmark_preview,
    "digits": writeup.benchmark_digits,
    "tables": growth.benchmark_tables,
    "pages": growth.benchmark_pages,
    "features": growth.benchmark_features,
    "steps": steps.benchmark_steps,
    "each": each.benchmark_each,
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"Unknown benchmark: {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n{name}", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        for label, measurement in BENCHMARKS[name](Path(directory)):
            print(f"  {label:<58}{measurement}", flush=True)
