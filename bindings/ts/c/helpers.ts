// The C functions that a header may need, each with the end of its name.

export const multiply = [
  "multiply",
  `/* y = a b, for row-major matrices of rows by depth and depth by cols. */
static inline void NAME(float* y, const float* a, const float* b, int rows, int depth, int cols) {
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) {
      float sum = 0.0f;
      for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * cols + col];
      y[row * cols + col] = sum;
    }
  }
}`,
] as const;

const windowFields = `/* A window is its channels, and then for its rows and its columns: the input's length, the output's, the window's size,
   its stride, its dilation and the padding before. */`;

const overPositions = (channels: string, statements: string) => `  const int* down = window + 1;
  const int* across = window + 7;
  for (int k = 0; k < ${channels}; ++k) {
    for (int row = 0; row < down[1]; ++row) {
      for (int col = 0; col < across[1]; ++col) {
${statements}
      }
    }
  }`;

const overTaps = (statements: string) => `        for (int i = 0; i < down[2]; ++i) {
          const int r = row * down[3] + i * down[4] - down[5];
          for (int j = 0; j < across[2] && r >= 0 && r < down[0]; ++j) {
            const int c = col * across[3] + j * across[4] - across[5];
            if (c < 0 || c >= across[0]) continue;
${statements}
          }
        }`;

export const convolve = [
  "convolve",
  `${windowFields}
static inline void NAME(float* y, const float* x, const float* weights, int channels, const int* window) {
${overPositions(
  "channels",
  `        float sum = 0.0f;
${overTaps(`            for (int m = 0; m < window[0]; ++m)
              sum += weights[((k * down[2] + i) * window[0] + m) * across[2] + j] * x[(m * down[0] + r) * across[0] + c];`)}
        *y++ = sum;`,
)}
}`,
] as const;

export const pool = [
  "pool",
  `${windowFields}
static inline void NAME(float* y, const float* x, int takes_most, const int* window) {
${overPositions(
  "window[0]",
  `        float sum = 0.0f, count = 0.0f, most = -HUGE_VALF;
${overTaps(`            const float value = x[(k * down[0] + r) * across[0] + c];
            sum += value;
            count += 1.0f;
            most = value > most ? value : most;`)}
        *y++ = takes_most ? most : sum / count;`,
)}
}`,
] as const;

export const shareAbove = [
  "share_above",
  `static inline float NAME(const float* x, int size, float threshold) {
  int count = 0;
  for (int i = 0; i < size; ++i) count += x[i] > threshold;
  return (float)count / (float)size;
}`,
] as const;

export const clamp = [
  "clamp",
  `/* NaN stays NaN. */
static inline float NAME(float x, float low, float high) { return x < low ? low : x > high ? high : x; }`,
] as const;

export const treatTail = [
  "treat_tail",
  `/* Of a scaled input that lies far out, kind 1 keeps a logarithm, and kind 2 nothing. */
static inline float NAME(float x, int kind, float bound) {
  if (kind == 2 && fabsf(x) > 0.5f * bound) return 0.0f;
  return kind == 1 && fabsf(x) > bound ? copysignf(bound + log1pf(fabsf(x) - bound), x) : x;
}`,
] as const;

export const logTerm = [
  "log_term",
  `/* What is added to a scaled input that spans decades. */
static inline float NAME(float raw, float knee, float factor, float offset) {
  return copysignf(logf(knee + fabsf(raw)) - logf(knee), raw) * factor - offset;
}`,
] as const;

export const softmax = [
  "softmax",
  `static inline void NAME(float* y, const float* x, int count) {
  float largest = x[0];
  float total = 0.0f;
  for (int i = 1; i < count; ++i) largest = x[i] > largest ? x[i] : largest;
  for (int i = 0; i < count; ++i) total += y[i] = expf(x[i] - largest);
  for (int i = 0; i < count; ++i) y[i] /= total;
}`,
] as const;

export const locate = [
  "locate",
  `/* The interval that x lies in, and in *t its place there, from 0 to 1. */
static inline int NAME(float x, const float* starts, const float* widths, int count, float* t) {
  int i = 0;
  while (i + 1 < count && x > starts[i + 1]) ++i;
  *t = (x - starts[i]) / widths[i];
  return i;
}`,
] as const;

export const weigh = [
  "weigh",
  `/* Multiplies each of count terms by each of rank weighting functions, in place. A function is a cubic in t. */
static inline void NAME(float* terms, int count, const float* cubics, int rank, float t) {
  for (int i = count - 1; i >= 0; --i) {
    for (int k = rank - 1; k >= 0; --k) {
      const float* c = cubics + 4 * k;
      terms[i * rank + k] = terms[i] * (c[0] + t * (c[1] + t * (c[2] + t * c[3])));
    }
  }
}`,
] as const;
