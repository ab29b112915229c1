"""Fits aeon's MiniRocket on one thread: minirocket_times.py FOLDER...

Each folder holds {train,test}_{x,y}.npy. Prints a list with the seconds and the test accuracy of each.
"""

import json
import sys
import time

import numpy as np
from aeon.classification.convolution_based import RocketClassifier

results = []
for folder in sys.argv[1:]:
    x, y, test_x, test_y = (np.load(f"{folder}/{part}_{name}.npy") for part in ("train", "test") for name in "xy")
    times = []
    # The first fit compiles.
    for _ in range(4):
        start = time.perf_counter()
        model = RocketClassifier(rocket_transform="minirocket", random_state=0, n_jobs=1).fit(x.astype(float), y)
        times.append(time.perf_counter() - start)
    results.append({"seconds": min(times), "accuracy": model.score(test_x.astype(float), test_y)})
print(json.dumps(results))
