"""Times TensorLy's Tucker on a .npy file: tensorly_times.py FILE RANK SVD. Prints seconds and the relative error."""

import json
import sys
import time

import numpy as np
import tensorly
from tensorly.decomposition import tucker

x = np.load(sys.argv[1])
ranks = [min(int(sys.argv[2]), size) for size in x.shape]
times = []
while sum(times) < (1 if len(times) >= 5 else 10) and len(times) < 200:
    start = time.perf_counter()
    result = tucker(x, ranks, n_iter_max=0, svd=sys.argv[3], random_state=0)
    times.append(time.perf_counter() - start)
error = np.linalg.norm(x - tensorly.tucker_to_tensor(result)) / np.linalg.norm(x)
print(json.dumps({"seconds": float(np.median(times)), "error": error}))
