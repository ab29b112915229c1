#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modenet/core/deadline.h"
#include "modenet/varying/fit/site_fit.h"

namespace modenet {

// One network for each node of the grid, fitted to the sites nearest to it, with the nodes shared among the threads.
class LocalFits {
 public:
  // `starts` is [nodes, weights].
  LocalFits(const Problem& problem, std::vector<Sites> sitesOfNodes, Tensor starts, const SiteFit::Settings& settings,
            ThreadPool& pool);

  void resume(Deadline deadline);
  [[nodiscard]] double fraction() const;

  // [nodes, weights]. A node without sites moves as its neighbours did.
  [[nodiscard]] Tensor weights(const Shape& sizes) const;

 private:
  struct alignas(cacheLineBytes) Worker {
    Index node;
    std::unique_ptr<SiteFit> fit;
  };

  void work(Worker& worker, Deadline deadline);

  const Problem* problem_;
  std::vector<Sites> sitesOfNodes_;
  SiteFit::Settings settings_;
  ThreadPool* pool_;
  ThreadPool inline_;  // for the fits, each of which has one thread
  std::vector<Worker> workers_;
  Tensor starts_;
  Tensor moves_;
};

}  // namespace modenet
