"""Fits scikit-learn's Gaussian process, with an ARD Matérn 5/2 kernel and white noise.

Reads {x, y, asked} as JSON, and prints the predictions at `asked`, and the seconds of the fit and of one prediction.
"""

import json
import sys
import time
import timeit

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.preprocessing import StandardScaler

rows = json.load(sys.stdin)
scaler = StandardScaler().fit(rows["x"])
x, asked = scaler.transform(rows["x"]), scaler.transform(rows["asked"])
kernel = ConstantKernel() * Matern(np.ones(x.shape[1]), nu=2.5) + WhiteKernel(1e-2, (1e-8, 1))
process = GaussianProcessRegressor(kernel, normalize_y=True)
start = time.perf_counter()
process.fit(x, rows["y"])
seconds = time.perf_counter() - start
calls = 200
result = {
    "predicted": process.predict(asked).reshape(len(asked), -1).tolist(),
    "seconds": seconds,
    "predictionSeconds": min(timeit.repeat(lambda: process.predict(asked[:1]), number=calls, repeat=3)) / calls,
}
print(json.dumps(result))
