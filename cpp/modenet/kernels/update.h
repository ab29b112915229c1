#pragma once

#include "modenet/core/shape.h"

// One optimizer step on a run of weights. Each returns whether they are all still finite.
namespace modenet {

template <typename T>
struct UpdateArrays {
  T* weights;
  const T* gradient;
  T* mean;      // of the gradient; SGD's velocity
  T* variance;  // Adam only
  Index size;
};

template <typename T>
struct UpdateRates {
  T gradientScale;  // turns a sum over the batch into a mean
  T rate;
  T retained;  // 1 − rate·decay: weight decay apart from the gradient, as in AdamW
  T meanDecay;
};

// The factor on Adam's rate that makes up for averages which started at zero `steps` ago.
double adamCorrection(double meanDecay, double steps);

template <typename T>
bool adamUpdate(UpdateArrays<T> arrays, UpdateRates<T> rates);
template <typename T>
bool momentumUpdate(UpdateArrays<T> arrays, UpdateRates<T> rates);

}  // namespace modenet
