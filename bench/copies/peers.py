"""The peers of bench/copies. Reads a function's arguments as JSON, and prints its result as JSON."""
import json
import sys
import time

import cv2
import numpy as np

cv2.setNumThreads(1)

PHASH_RADIUS = 10
STORED_PIXELS, QUERY_PIXELS = 45_000, 100_000
STORED_DETAILS, QUERY_DETAILS = 500, 1000
ALIGNED = 5


def phash(stored: list[str], queries: list[str], reposts: int) -> list[list[str]]:
    """The stored photos whose hash is within the usual radius of each query's."""
    def bits(path: str) -> np.ndarray:
        small = cv2.resize(cv2.imread(path, cv2.IMREAD_GRAYSCALE), (32, 32), interpolation=cv2.INTER_AREA)
        lowest = cv2.dct(np.float32(small))[:8, :8].ravel()
        return lowest > np.median(lowest)
    hashes = np.array([bits(path) for path in stored])
    return [[stored[i] for i in np.flatnonzero((hashes != bits(path)).sum(1) <= PHASH_RADIUS)] for path in queries]


def details(path: str, pixels: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """A picture's SIFT positions and rooted descriptors."""
    grey = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    zoom = (pixels / grey.size) ** 0.5
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    points, descriptors = cv2.SIFT_create(most).detectAndCompute(grey, None)
    if not points:
        return np.zeros((0, 2), "f4"), np.zeros((0, 128), "f4")
    return np.float32([p.pt for p in points]), np.sqrt(descriptors / descriptors.sum(1, keepdims=True))


def sift(stored: list[str], queries: list[str], reposts: int) -> list[list[str]]:
    """SIFT, FLANN and RANSAC, at the lowest threshold that no query after the reposts reaches."""
    positions, descriptors = zip(*(details(path, STORED_PIXELS, STORED_DETAILS) for path in stored))
    owners = np.repeat(np.arange(len(stored)), [len(p) for p in positions])
    positions, descriptors = np.concatenate(positions), np.concatenate(descriptors)
    index = cv2.flann_Index(descriptors, {"algorithm": 1, "trees": 4})

    def inliers(path: str) -> dict[str, int]:
        places, described = details(path, QUERY_PIXELS, QUERY_DETAILS)
        if len(places) == 0:
            return {}
        nearest = index.knnSearch(described, 1, params={"checks": 64})[0][:, 0]
        nearest, first = np.unique(nearest, return_index=True)
        found = {}
        for owner in np.argsort(-np.bincount(owners[nearest]))[:ALIGNED]:
            own = owners[nearest] == owner
            if own.sum() >= 4:
                _, agree = cv2.estimateAffine2D(places[first[own]], positions[nearest[own]], ransacReprojThreshold=4)
                found[stored[owner]] = int(agree.sum())
        return found

    scores = [inliers(path) for path in queries]
    threshold = max(max(found.values(), default=0) for found in scores[reposts:])
    return [[path for path, score in found.items() if score > threshold] for found in scores]


def sift_seconds(paths: list[str], width: int, height: int) -> float:
    """The processor time of SIFT's default extraction, for each picture at one size."""
    pictures = [cv2.resize(cv2.imread(path), (width, height), interpolation=cv2.INTER_LINEAR) for path in paths]
    extractor, began = cv2.SIFT_create(), time.process_time()
    for picture in pictures:
        extractor.detectAndCompute(picture, None)
    return (time.process_time() - began) / len(paths)


if __name__ == "__main__":
    function = {"phash": phash, "sift": sift, "sift_seconds": sift_seconds}[sys.argv[1]]
    json.dump(function(**json.load(sys.stdin)), sys.stdout)
