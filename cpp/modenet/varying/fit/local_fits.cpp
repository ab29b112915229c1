#include "modenet/varying/fit/local_fits.h"

#include <algorithm>
#include <utility>

#include "modenet/kernels/elementwise.h"
#include "modenet/varying/stacking.h"

namespace modenet {

LocalFits::LocalFits(const Problem& problem, std::vector<Sites> sitesOfNodes, Tensor starts,
                     const SiteFit::Settings& settings, ThreadPool& pool)
    : problem_(&problem),
      sitesOfNodes_(std::move(sitesOfNodes)),
      settings_(settings),
      pool_(&pool),
      starts_(std::move(starts)),
      moves_(Tensor::zeros(starts_.shape())) {
  for (Index node = 0; node < pool.threads(); ++node) workers_.push_back({node, nullptr});
}

void LocalFits::resume(Deadline deadline) {
  pool_->forEach(std::ssize(workers_), [&](Index index, int) { work(workers_[index], deadline); });
}

void LocalFits::work(Worker& worker, Deadline deadline) {
  for (; worker.node < starts_.rows(); worker.node += std::ssize(workers_)) {
    const Sites& sites = sitesOfNodes_[worker.node];
    if (sites.empty()) continue;
    const double* start = starts_.row(worker.node);
    if (!worker.fit)
      worker.fit = SiteFit::create(*problem_, sites, {start, start + starts_.cols()}, settings_, inline_);
    while (!worker.fit->finished()) {
      worker.fit->step();
      if (deadline.passed()) return;
    }
    addScaled(moves_.row(worker.node), worker.fit->theta().data(), -1.0, start, starts_.cols());
    worker.fit.reset();
  }
}

double LocalFits::fraction() const {
  return static_cast<double>(std::ranges::min_element(workers_, {}, &Worker::node)->node) /
         static_cast<double>(starts_.rows());
}

Tensor LocalFits::weights(const Shape& sizes) const {
  std::vector<bool> known;
  known.reserve(sitesOfNodes_.size());
  for (const Sites& sites : sitesOfNodes_) known.push_back(!sites.empty());
  Tensor all = moves_;
  fillHoles(all, known, sizes);
  addScaled(all.data(), all.data(), 1.0, starts_.data(), all.size());
  return all;
}

}  // namespace modenet
