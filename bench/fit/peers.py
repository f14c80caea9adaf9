"""Prints a table row of each peer's mean average precision, on the sets that are its arguments."""

import sys
from pathlib import Path

import cv2
import numpy as np


def histogram_distances(pictures: list[np.ndarray]) -> np.ndarray:
    hsv = (cv2.cvtColor(picture, cv2.COLOR_BGR2HSV) for picture in pictures)
    counts = np.array([cv2.calcHist([p], [0, 1, 2], None, [8, 8, 8], [0, 180, 0, 256, 0, 256]).ravel() for p in hsv])
    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    return 1 - roots @ roots.T


def pct_distances(pictures: list[np.ndarray]) -> np.ndarray:
    extractor, sqfd = cv2.xfeatures2d.PCTSignatures_create(), cv2.xfeatures2d.PCTSignaturesSQFD_create()
    signatures = [extractor.computeSignature(picture) for picture in pictures]
    distances = np.zeros((len(pictures), len(pictures)))
    for i, j in zip(*np.triu_indices(len(pictures), 1)):
        distances[i, j] = distances[j, i] = sqfd.computeQuadraticFormDistance(signatures[i], signatures[j])
    return distances


def mean_average_precision(distances: np.ndarray, groups: np.ndarray) -> float:
    precisions = []
    for query, row in enumerate(distances):
        order = np.argsort(row)
        ranks = 1 + np.flatnonzero(groups[order[order != query]] == groups[query])
        if len(ranks):
            precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(precisions))


for name, measure in (
    ("8×8×8 HSV histogram, Hellinger", histogram_distances),
    ("OpenCV `PCTSignatures`, its defaults", pct_distances),
):
    cells = [name]
    for folder in sys.argv[1:]:
        paths = sorted(Path(folder).glob("*/*"))
        scores = measure([cv2.imread(str(path)) for path in paths])
        cells.append(f"{mean_average_precision(scores, np.array([path.parent.name for path in paths])):.3f}")
    print("|", " | ".join(cells), "|")
