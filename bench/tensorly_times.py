"""Times TensorLy's Tucker on a .npy file: tensorly_times.py FILE RANK SVD [HOLED SWEEPS].

Prints seconds and the relative error. HOLED is the same tensor with NaN in it, and the error is then that at those holes.
"""

import json
import sys
import time

import numpy as np
import tensorly
from tensorly.decomposition import tucker

x = np.load(sys.argv[1])
ranks = [min(int(sys.argv[2]), size) for size in x.shape]
given, scored, options = x, Ellipsis, {"n_iter_max": 0}
if len(sys.argv) > 4:
    scored = np.isnan(np.load(sys.argv[4]))
    given = np.where(scored, x[~scored].mean(), x)
    options = {"mask": (~scored).astype(float), "n_iter_max": int(sys.argv[5]), "tol": 0}
times = []
while sum(times) < (0.4 if len(times) >= 3 else 2):
    start = time.perf_counter()
    result = tucker(given, ranks, svd=sys.argv[3], random_state=0, **options)
    times.append(time.perf_counter() - start)
error = np.linalg.norm((x - tensorly.tucker_to_tensor(result))[scored]) / np.linalg.norm(x[scored])
print(json.dumps({"seconds": float(np.median(times)), "error": error}))
