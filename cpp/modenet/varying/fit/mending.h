#pragma once

#include <vector>

#include "modenet/varying/varying_model.h"

namespace modenet {

// Networks that were trained apart often have no matching hidden units, and the model that joins them is then right at
// the nodes and wrong between them. If `joined` is, this gives a model of the same structure that was fitted to the
// networks' answers; and otherwise `joined` itself.
//
// It asks the networks at inputs that are typical of their scalings. So it leaves alone networks whose scalings were
// not learned, or not from the same inputs; and also classifiers and large networks, whose fit would take seconds.
VaryingModel mended(VaryingModel joined, const std::vector<const Model*>& networks, const Reduction& reduction);

}  // namespace modenet
