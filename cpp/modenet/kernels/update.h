#pragma once

#include "modenet/core/shape.h"

// One optimizer step on a run of weights. Each returns whether they are all still finite.
namespace modenet {

struct UpdateArrays {
  float* weights;
  const float* gradient;
  float* mean;      // of the gradient; SGD's velocity
  float* variance;  // Adam only
  Index size;
};

struct UpdateRates {
  float gradientScale;  // turns a sum over the batch into a mean
  float rate;
  float retained;  // 1 − rate·decay: weight decay apart from the gradient, as in AdamW
  float meanDecay;
};

// The factor on Adam's rate that makes up for averages which started at zero `steps` ago.
double adamCorrection(double meanDecay, double steps);

bool adamUpdate(UpdateArrays arrays, UpdateRates rates);
bool momentumUpdate(UpdateArrays arrays, UpdateRates rates);

}  // namespace modenet
