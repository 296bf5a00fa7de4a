"""Compares the counts and estimates of `passlight profile` with those of an NVIDIA GPU.

The script runs in a kit that bench/make-gpu-kit has written. Counts come from Nsight Compute, and
times from passlight-run. Each cell of the table has Passlight's figure and then the GPU's.
"""

import csv
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

KIT = Path(__file__).resolve().parent
SECTOR_BYTES = 32
# Nsight Compute runs a kernel several times, which takes too long for a slow one.
LONGEST_PROFILED_NS = 500e6
METRICS = {
    "load sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "store sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "load passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "store passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
    "occupancy": "sm__maximum_warps_per_active_cycle_pct",
    "sectors past L1": "lts__t_sectors_srcunit_tex.sum",
    "bytes past L2": "dram__bytes.sum",
}


def predict(kernel: dict[str, Any]) -> dict[str, float]:
    def total(space: str, kind: str) -> float:
        accesses = [each for each in kernel["accesses"] if each["space"] == space]
        return float(sum(each["transactions"] for each in accesses if each["kind"] == kind))

    return {
        "load sectors": total("global", "load"),
        "store sectors": total("global", "store"),
        "load passes": total("workgroup", "load"),
        "store passes": total("workgroup", "store"),
        "occupancy": 100 * kernel["occupancy"]["share"],
        "sectors past L1": kernel["traffic"]["past_l1_bytes"] / SECTOR_BYTES,
        "bytes past L2": kernel["traffic"]["past_l2_bytes"],
    }


def command_for(case: Path, repeats: int) -> list[str]:
    return [str(KIT / "passlight-run"), str(case / "cuda"), "--repeat", str(repeats)]


def measure_times(case: Path, repeats: int) -> list[float]:
    with tempfile.NamedTemporaryFile(suffix=".json") as report:
        command = [*command_for(case, repeats), "--report", report.name]
        subprocess.run(command, check=True, capture_output=True)
        events = json.loads(Path(report.name).read_text())["report"]["events"]
    return [event["time"]["medianNs"] for event in events if event["site"]["kind"] == "kernel"]


def measure_counts(case: Path) -> list[dict[str, float]]:
    """Returns the counters of each launch, or nothing after printing why there are none."""
    options = ["--csv", "--page", "raw", "--print-units", "base", "--clock-control", "none"]
    options += ["--kernel-name", "regex:passlight_kernel"]
    command = ["ncu", *options, "--metrics", ",".join(METRICS.values()), *command_for(case, 0)]
    try:
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"{case.name} has no counters: {getattr(error, 'stdout', error)}", file=sys.stderr)
        return []
    rows = list(csv.DictReader(line for line in output.splitlines() if line.startswith('"')))
    # The first row has the units.
    return [
        {name: float(row[metric].replace(",", "")) for name, metric in METRICS.items()}
        for row in rows[1:]
    ]


def is_far_apart(fast: tuple[float, float], slow: tuple[float, float]) -> bool:
    return slow[0] >= 1.5 * fast[0]


def main() -> None:
    print("| kernel | ms | " + " | ".join(METRICS) + " |")
    times: list[tuple[float, float]] = []
    for case in sorted((KIT / "profiles").iterdir()):
        kernels = json.loads((case / "profile.json").read_text())["kernels"]
        lines = (case / "input.mlir").read_text().splitlines()
        is_slow = any(kernel["estimate"]["ns"] > LONGEST_PROFILED_NS for kernel in kernels)
        counts = [] if is_slow else measure_counts(case)
        measured = measure_times(case, 0 if is_slow else 5)
        for kernel, time, counted in itertools.zip_longest(kernels, measured, counts):
            estimate = kernel["estimate"]["ns"]
            times.append((time, estimate))
            title = lines[kernel["source_line"] - 1].rpartition("// ")[2]
            cells = [title, f"{estimate / 1e6:.3g}, {time / 1e6:.3g}"]
            for name, value in predict(kernel).items():
                cells.append(f"{value:.4g}, " + (f"{counted[name]:.4g}" if counted else "none"))
            print("| " + " | ".join(cells) + " |", flush=True)
    pairs = [pair for pair in itertools.combinations(sorted(times), 2) if is_far_apart(*pair)]
    ordered = sum(fast[1] < slow[1] for fast, slow in pairs)
    print(f"\nThe estimates order {ordered} of the {len(pairs)} pairs that differ by 1.5 times.")


main()
