#include "modenet/dynamic/lags.h"

#include "modenet/core/error.h"

namespace modenet {

void Lags::validate() const {
  requireValue(inputLags >= 0 && inputLags <= 64, "inputLags", static_cast<double>(inputLags), "from 0 to 64");
  requireValue(outputLags >= 1 && outputLags <= 64, "outputLags", static_cast<double>(outputLags), "from 1 to 64");
  requireValue(inputs >= 1 && inputs <= 1024, "The number of inputs", static_cast<double>(inputs), "from 1 to 1024");
  requireValue(outputs >= 1 && outputs <= 1024, "The number of outputs", static_cast<double>(outputs),
               "from 1 to 1024");
}

void Lags::requireMatch(const NetworkSpec& network) const {
  if (network.input != Shape{regressors()} || network.output != Shape{outputs})
    fail(ErrorKind::Shape, {"The lags do not match the local network."});
}

void Lags::writeRegressors(const double* u, const double* y, Index step, double* to) const {
  const auto back = [step](const double* series, Index width, Index lag) {
    return series + std::max<Index>(step - lag, 0) * width;
  };
  for (Index lag = 1; lag <= outputLags; ++lag) {
    for (Index j = 0; j < outputs; ++j)
      *to++ = lag == 1 ? back(y, outputs, 1)[j] : back(y, outputs, lag - 1)[j] - back(y, outputs, lag)[j];
  }
  for (Index lag = 0; lag <= inputLags; ++lag) {
    for (Index j = 0; j < inputs; ++j) *to++ = back(u, inputs, lag)[j];
  }
}

}  // namespace modenet
