#include "modenet/teach/strokes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace modenet {
namespace {

struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
  [[nodiscard]] double length() const { return std::sqrt(x * x + y * y); }
};
using Line = std::vector<Point>;

double lengthOf(const Line& line) {
  double length = 0;
  for (std::size_t i = 1; i < line.size(); ++i) length += (line[i] - line[i - 1]).length();
  return length;
}

// The ends of so many pieces of equal length.
Line evenlyAlong(const Line& line, Index pieces) {
  const double spacing = lengthOf(line) / static_cast<double>(pieces);
  Line even{line.front()};
  double ahead = spacing;
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Point step = line[i] - line[i - 1];
    while (ahead < step.length() && std::ssize(even) < pieces) {
      even.push_back(line[i - 1] + step * (ahead / step.length()));
      ahead += spacing;
    }
    ahead -= step.length();
  }
  even.resize(pieces + 1, line.back());
  return even;
}

// A slow hand trembles, which would lengthen its line and turn its heading. So a point counts only once it is some way
// from the last.
std::vector<Line> steadyStrokes(const Sample& sample) {
  constexpr double leastStep = 0.04;  // of the figure's diagonal
  const auto at = [&](Index i) {
    return Point{sample.values[3 * i] - sample.values[0], sample.values[3 * i + 1] - sample.values[1]};
  };
  const Index count = sample.extent.rows;
  Point low;
  Point high;
  for (Index i = 0; i < count; ++i) {
    low = {std::min(low.x, at(i).x), std::min(low.y, at(i).y)};
    high = {std::max(high.x, at(i).x), std::max(high.y, at(i).y)};
  }
  const double step = leastStep * (high - low).length();
  const auto starts = [&](Index i) {
    return i == 0 || i == count || sample.values[3 * i + 2] != sample.values[3 * i - 1];
  };
  std::vector<Line> strokes;
  for (Index i = 0; i < count; ++i) {
    if (starts(i)) strokes.emplace_back();
    if (starts(i) || starts(i + 1) || (at(i) - strokes.back().back()).length() > step) strokes.back().push_back(at(i));
  }
  return strokes;
}

struct Dash {
  Point middle;
  Point heading;  // zero for a dot
};

Dash dashBetween(Point from, Point to) {
  const double length = (to - from).length();
  return {(from + to) * 0.5, length > 0 ? (to - from) * (1 / length) : Point()};
}

// Of about equal length. The shortest stroke has one, so that a dot counts.
std::vector<Dash> dashesOf(const std::vector<Line>& strokes) {
  constexpr double dashesInAll = 40;
  double total = 0;
  for (const Line& stroke : strokes) total += lengthOf(stroke);
  std::vector<Dash> dashes;
  for (const Line& stroke : strokes) {
    const Line even =
        evenlyAlong(stroke, 1 + static_cast<Index>(total > 0 ? dashesInAll * lengthOf(stroke) / total : 0));
    for (std::size_t i = 1; i < even.size(); ++i) dashes.push_back(dashBetween(even[i - 1], even[i]));
  }
  return dashes;
}

// `middle` is in units of the figure's RMS radius, from its centre.
void addInk(double* ink, Point middle, Point heading, double amount) {
  constexpr double cellWidth = 0.5;
  constexpr double blur = 0.35;
  constexpr double diagonal = 0.70710678;
  constexpr std::array<Point, inkOrientations> orientations{
      {{1, 0}, {diagonal, diagonal}, {0, 1}, {-diagonal, diagonal}}};
  for (Index cell = 0; cell < inkSide * inkSide; ++cell) {
    const auto along = [](Index index) { return cellWidth * (static_cast<double>(index) - (inkSide - 1) / 2.0); };
    const double distance = (middle - Point{along(cell % inkSide), along(cell / inkSide)}).length() / blur;
    const double near = amount * std::exp(static_cast<float>(-distance * distance / 2));
    for (Index k = 0; k < inkOrientations; ++k) {
      const double sine = heading.x * orientations[k].y - heading.y * orientations[k].x;
      const double agreement = 1 - sine * sine;
      ink[cell * inkOrientations + k] += near * agreement * agreement * agreement;
    }
  }
}

}  // namespace

void describeStrokes(double* to, const Sample& sample) {
  const std::vector<Line> strokes = steadyStrokes(sample);
  const std::vector<Dash> dashes = dashesOf(strokes);
  const double each = 1 / static_cast<double>(dashes.size());
  Point centre;
  for (const Dash& dash : dashes) centre = centre + dash.middle * each;
  double variance = 0;
  for (const Dash& dash : dashes) variance += each * (dash.middle - centre).length() * (dash.middle - centre).length();
  const double unit = variance > 0 ? 1 / std::sqrt(variance) : 0;

  Line way;
  for (const Line& stroke : strokes) way.insert(way.end(), stroke.begin(), stroke.end());
  way = evenlyAlong(way, pathPoints);
  // Headings show corners, but vary more between two drawings than positions do.
  constexpr double headingWeight = 0.6;
  for (Index i = 0; i < pathPoints; ++i) {
    const auto [middle, heading] = dashBetween(way[i], way[i + 1]);
    for (const Point part : {(middle - centre) * unit, heading * headingWeight}) {
      *to++ = part.x;
      *to++ = part.y;
    }
  }
  for (const Dash& dash : dashes) addInk(to, (dash.middle - centre) * unit, dash.heading, each);
  for (Index i = 0; i < inkValues; ++i) to[i] = std::sqrt(std::max(to[i], 0.0));
}

}  // namespace modenet
