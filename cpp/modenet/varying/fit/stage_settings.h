#pragma once

#include "modenet/varying/fit/candidate.h"
#include "modenet/varying/fit/options.h"
#include "modenet/varying/fit/site_fit.h"

// How much effort, on how much of the data, each stage of a fit gets.
namespace modenet {

// Those of the training sites that the search for a size and a smoothness can afford, and those that the final fit can.
Sites sitesForSearch(const Sites& training, const Architecture& architecture);
Sites sitesForFinalFit(const Sites& sites, const Architecture& architecture);
// Those of the held-out sites that can be scored without a pause.
Sites sitesToScore(const Sites& heldOut, const Architecture& architecture);
// Those of the search's sites that the common network needs.
Sites sitesForCommonFit(const Sites& sites, const Architecture& architecture);

SiteFit::Settings commonFitSettings(const VaryingOptions& options, const Architecture& architecture);
SiteFit::Settings localFitSettings(const VaryingOptions& options, const Architecture& architecture, bool isFirstSize);
SiteFit::Settings sizeTrialSettings(const VaryingOptions& options, const Candidate& candidate);
SiteFit::Settings smoothnessTrialSettings(const VaryingOptions& options, const Candidate& candidate);
SiteFit::Settings finalFitSettings(const VaryingOptions& options, const Candidate& candidate, const Sites& sites,
                                   bool isTaught = false);

}  // namespace modenet
