"""Times the peers for bench/speed: `peers.py FUNCTION`, with its arguments and result as JSON."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np


def each(do: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The seconds that one call takes: the median of five passes over the inputs."""
    passes = []
    for _ in range(5):
        began = time.perf_counter()
        for value in inputs:
            do(value)
        passes.append((time.perf_counter() - began) / len(inputs))
    return statistics.median(passes)


def arrays(signature: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    return np.reshape(signature["Points"], (-1, signature["Dims"])), np.array(signature["Weights"], float)


def opencv() -> Any:
    import cv2

    cv2.setNumThreads(1)
    return cv2


def sqfd(signatures: list[dict[str, Any]], kernels: list[dict[str, Any]]) -> list[dict[str, float]]:
    x = opencv().xfeatures2d
    rows = [np.column_stack(arrays(s)[::-1]).astype(np.float32) for s in signatures]
    grounds = {"l2sq": x.PCTSIGNATURES_L2SQUARED, "l2": x.PCTSIGNATURES_L2, "l1": x.PCTSIGNATURES_L1}
    results = []
    for k in kernels:
        similarity, parameter = {
            "gaussian": (x.PCTSIGNATURES_GAUSSIAN, 1 / (2 * k["Sigma"] ** 2)),
            "inverse": (x.PCTSIGNATURES_HEURISTIC, k["Alpha"]),
            "minus": (x.PCTSIGNATURES_MINUS, 1),
        }[k["Kind"]]
        # OpenCV's Gaussian squares its distance.
        ground = "l2" if (k["Kind"], k["Ground"]) == ("gaussian", "l2sq") else k["Ground"]
        distance = x.PCTSignaturesSQFD_create(grounds[ground], similarity, parameter).computeQuadraticFormDistance
        seconds = each(lambda row: distance(rows[0], row), rows[1:])
        results.append({"Seconds": seconds, "Distance": distance(rows[0], rows[1])})
    return results


def emd(signatures: list[dict[str, Any]], ground: str) -> dict[str, Any]:
    import ot
    from ot.lp.emd_wrap import emd_c

    problems = []
    for (a, u), (b, v) in zip(map(arrays, signatures[::2]), map(arrays, signatures[1::2])):
        metric = {"l2": "euclidean", "l2sq": "sqeuclidean", "l1": "cityblock"}[ground]
        costs = ot.dist(a.astype(float), b.astype(float), metric)
        problems.append((u / u.sum(), v / v.sum(), np.ascontiguousarray(costs), 10**9, 1))
    return {"Seconds": each(lambda p: emd_c(*p), problems), "Distances": [emd_c(*p)[1] for p in problems]}


def extract(photos: list[str], folder: str, width: int, height: int, count: int) -> dict[str, Any]:
    """Tiles photos into files of one size, so that they hold real detail, and times OpenCV on them."""
    cv2, random, files = opencv(), np.random.default_rng(1), []
    for number in range(count):
        picture = np.zeros((height, width, 3), np.uint8)
        for y in range(0, height, 128):
            for x in range(0, width, 192):
                tile = picture[y : y + 128, x : x + 192]
                tile[:] = cv2.resize(cv2.imread(photos[random.integers(len(photos))]), tile.shape[1::-1])
        files.append(str(Path(folder) / f"{width}-{number}.jpg"))
        cv2.imwrite(files[-1], picture, [cv2.IMWRITE_JPEG_QUALITY, 90])
    signature = cv2.xfeatures2d.PCTSignatures_create().computeSignature
    from_pixels = each(signature, [cv2.imread(f) for f in files])
    from_file = each(lambda f: signature(cv2.imread(f)), files)
    return {"Files": files, "Pixels": from_pixels, "File": from_file}


def flat(count: int) -> float:
    import faiss

    faiss.omp_set_num_threads(1)
    random, index = np.random.default_rng(1), faiss.IndexFlatL2(128)
    index.add(random.random((count, 128), np.float32))
    return each(lambda query: index.search(query, 10), list(random.random((20, 1, 128), np.float32)))


def hnsw(path: str, queries: list[list[float]], count: int, breadths: list[int]) -> dict[str, Any]:
    """Builds a graph of the float32 vectors in a file, and finds each query's nearest at several breadths."""
    import faiss

    vectors = np.memmap(path, np.float32, "r").reshape(-1, len(queries[0]))
    faiss.omp_set_num_threads(os.cpu_count())
    index = faiss.IndexHNSWFlat(vectors.shape[1], 16)
    began = time.process_time()
    index.add(vectors)
    building = time.process_time() - began
    faiss.omp_set_num_threads(1)
    runs = []
    for breadth in breadths:
        index.hnsw.efSearch = breadth
        seconds, found = [], []
        for query in np.array(queries, np.float32):
            began = time.perf_counter()
            nearest = index.search(query[None], count)[1][0]
            seconds.append(time.perf_counter() - began)
            found.append(nearest[nearest >= 0].tolist())
        runs.append({"Seconds": seconds, "Found": found})
    return {"Building": building, "Bytes": vectors.nbytes + 4 * index.hnsw.neighbors.size(), "Runs": runs}


def plot(path: str, axis: str, sizes: list[int], series: dict[str, list[float]]) -> None:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "semblance"})
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, seconds in sorted(series.items(), key=lambda s: (s[0] != "Semblance", s[0])):
        axes.loglog(sizes[: len(seconds)], seconds, marker="o", label=name)
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(EngFormatter(unit="s"))
    axes.set_xlabel(axis)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    function = {f.__name__: f for f in (sqfd, emd, extract, flat, hnsw, plot)}[sys.argv[1]]
    json.dump(function(**json.load(sys.stdin)), sys.stdout)
