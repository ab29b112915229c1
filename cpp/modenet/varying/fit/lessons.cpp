#include "modenet/varying/fit/lessons.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/varying/grid.h"
#include "modenet/varying/uncertainty.h"

namespace modenet {
namespace {

constexpr Index mostAnchors = 2048;
constexpr Index valuesInAnchors = 1 << 19;

// A site costs a solver far more than a row does. These are several for each function that a model has of the
// parameters, and of the inputs.
constexpr Index lessonsPerAxis = 100;
constexpr Index mostLessons = 600;
constexpr Index rowsPerLesson = 20;
constexpr Index lessonsPerExamSite = 3;

// Along one or two parameters, measurements are spread over the ranges. Among more, nearly all of that space is far
// from any, and there a model need only be sane.
constexpr Index mostAxesOfFullSpace = 2;
constexpr double weightOfFarLesson = 0.1;
constexpr Index lessonsPerFarLesson = 3;

// A value between two others may pass either by this share of their distance, so that the ends of a range get their
// part.
constexpr double overshoot = 0.2;

// The nearest of so many random anchors is a neighbour; of fewer, one further off.
constexpr Index drawsForNeighbour = 32;
constexpr Index drawsForInputs = 8;

}  // namespace

Lessons::Lessons(Tensor anchors, const Grid& grid, Table& table, std::uint64_t seed)
    : anchors_(std::move(anchors)), frame_(frameOf(anchors_)), grid_(&grid), table_(&table), random_(seed, 3) {}

Tensor Lessons::anchorsIn(const Table& table) {
  const Index axes = table.layout.axes;
  const Index inputs = table.layout.inputs;
  const Selection rows{0, std::ssize(table.sources)};
  Tensor anchors({std::min({rows.count, mostAnchors, divideRoundingUp(valuesInAnchors, inputs)}), axes + inputs});
  auto site = table.sites.begin();
  for (Index k = 0; k < anchors.rows(); ++k) {
    const Index row = rows.pick(k, anchors.rows());
    while (site->first + site->count <= row) ++site;
    std::copy_n(&table.inputs[row * inputs], inputs, std::copy_n(table.point(site->point), axes, anchors.row(k)));
  }
  return anchors;
}

Index Lessons::sitesInCourse() const { return std::min(mostLessons, lessonsPerAxis * table_->layout.axes); }

// Of up to so many random anchors, the nearest to `values` in `count` columns from `first` on. With `differs`, one that
// equals them there is the last choice.
const double* Lessons::anchorNear(const double* values, Index first, Index count, Index draws, bool differs) {
  const double* best = nullptr;
  double least = HUGE_VAL;
  for (Index left = random_.below(draws); left >= 0; --left) {
    const double* anchor = anchors_.row(random_.below(anchors_.rows()));
    double distance = 0;
    for (Index j = first; j < first + count; ++j) distance += std::abs(anchor[j] - values[j]) / frame_.row(1)[j];
    if (differs && distance == 0) distance = HUGE_VAL;
    if (distance <= least) best = anchor;
    least = std::min(least, distance);
  }
  return best;
}

void Lessons::addBetweenAnchors(Sites& sites) {
  const Index axes = table_->layout.axes;
  const double* from = anchors_.row(random_.below(anchors_.rows()));
  const double* to = anchorNear(from, 0, axes, drawsForNeighbour, true);
  std::vector<double> point(axes);
  for (Index axis = 0; axis < axes; ++axis) {
    point[axis] = std::clamp(std::lerp(from[axis], to[axis], random_.uniform(-overshoot, 1 + overshoot)),
                             (*grid_)[axis].front(), (*grid_)[axis].back());
  }
  addSite(point.data(), 1, sites);
}

// Its inputs lie between those of an anchor near the point and those of another.
void Lessons::addSite(const double* point, double weight, Sites& sites) {
  const Index axes = table_->layout.axes;
  const Index inputs = table_->layout.inputs;
  const Site& site = sites.emplace_back(table_->addRows(table_->addPoint(point), rowsPerLesson, weight));
  float* written = &table_->inputs[site.first * inputs];
  for (Index row = 0; row < site.count; ++row) {
    const double* from = anchorNear(point, 0, axes, drawsForInputs, false);
    const double* to = anchorNear(from, axes, inputs, drawsForInputs, true);
    const double share = random_.uniform(-overshoot, 1 - overshoot);
    for (Index j = axes; j < axes + inputs; ++j) {
      const double reach = from[j] == to[j] ? HUGE_VAL : frame_.row(1)[j];
      *written++ = static_cast<float>(
          std::clamp(std::lerp(from[j], to[j], share), frame_.row(0)[j] - reach, frame_.row(0)[j] + reach));
    }
  }
}

void Lessons::addCourse(Sites& sites) {
  const Index axes = table_->layout.axes;
  const bool isFull = axes <= mostAxesOfFullSpace;
  std::vector<double> point(axes);
  for (Index lesson = 0; lesson < sitesInCourse(); ++lesson) {
    if ((lesson % lessonsPerFarLesson == 0) == isFull) {
      addBetweenAnchors(sites);
      continue;
    }
    // Each interval between two knots gets as many, and each end half as many.
    for (Index axis = 0; axis < axes; ++axis) {
      const std::vector<double>& knots = (*grid_)[axis];
      const auto last = static_cast<double>(knots.size() - 1);
      const double place = std::clamp(random_.uniform(-0.5, last + 0.5), 0.0, last);
      point[axis] = std::lerp(knots[static_cast<Index>(place)], knots[static_cast<Index>(std::ceil(place))],
                              place - std::floor(place));
    }
    addSite(point.data(), isFull ? 1 : weightOfFarLesson, sites);
  }
}

void Lessons::addExam(Sites& sites) {
  for (Index lesson = 0; lesson < sitesInCourse() / lessonsPerExamSite; ++lesson) addBetweenAnchors(sites);
}

void Lessons::addNodes(Sites& sites) {
  const Index nodes = checkedSize(sizesOf(*grid_), 1, "The grid");
  // Few nodes are each taken several times, to give as many rows.
  const Index count = nodes > mostLessons ? mostLessons : nodes * divideRoundingUp(sitesInCourse(), nodes);
  for (Index lesson = 0; lesson < count; ++lesson)
    addSite(pointOfNode(*grid_, nodes > mostLessons ? random_.below(nodes) : lesson % nodes).data(), 1, sites);
}

}  // namespace modenet
