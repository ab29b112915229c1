#include "modenet/dynamic/fit/network_search.h"

#include <algorithm>
#include <cmath>

namespace modenet::identification {
namespace {

// A linear model spends states on what a network's units would explain. So networks start from the lowest order whose
// score is within this factor of the best.
constexpr double scoreAtKnee = 1.5;
// The first round of all the starts takes about this share of the iterations. The better half get a second.
constexpr double shareOfStarts = 0.3;
constexpr double leastPairsOfStarts = 2;
constexpr double mostPairsOfStarts = 4;
constexpr Index iterationsOfRound = 24;
constexpr double roundTolerance = 0.03;
// A change is kept if it lowers the score by the first factor. With the second, all others are worth trying again.
constexpr double leastGrowthGain = 0.97;
constexpr double fruitfulGain = 0.95;
// The spread of a score's logarithm, times the root of the number of independent errors behind it.
constexpr double luckOfScore = 1.5;
// If a linear model is a fifth of the outputs' spread off, its curvature in the parameters is mostly that misfit.
constexpr double lossOfPoorModel = 0.04;
// A linear model's errors are alike because it is wrong, which says little of the noise.
constexpr double mostInheritedRedundancy = 10;
// Runs this short have few false minima, and suit a system that is chaotic or has several equilibria.
constexpr Index shortHorizon = 10;
// A slow state is first tried with a time constant of this part of a run, and no less than the second.
constexpr double timeConstantsInNetworkRun = 32;
constexpr double leastSlowTimeConstant = 10;
constexpr double decayStep = 10;

// The changes that are tried on the best network, in turn.
enum class Growth : std::uint8_t { Units, QuickState, Taps, Looser, SlowState, Tighter, Terms, UnitTerms, Count };

Index firstUnitsFor(Index samples) { return samples < 200 ? 2 : samples < 1500 ? 4 : samples < 4000 ? 6 : 8; }

class NetworkSearch {
 public:
  NetworkSearch(Workshop& workshop, const std::vector<Member>& ladder)
      : workshop_(workshop), options_(workshop.options), ladder_(ladder) {
    const double least = score(ladder[bestOf(ladder, workshop.signals)]);
    while (score(ladder[knee_]) > scoreAtKnee * least) ++knee_;
  }

  [[nodiscard]] double iterationWork() { return workOfIteration(start(0).structure, workshop_.signals); }

  Task run(double iterations, std::vector<Member>& found) {
    const double end = workshop_.work + iterations * iterationWork();
    const auto pairs = static_cast<Index>(
        std::clamp(iterations * shareOfStarts / (2 * iterationsOfRound), leastPairsOfStarts, mostPairsOfStarts));
    for (Index k = 0; k < 2 * pairs; ++k) found.push_back(start(k));
    co_await playRound(found);
    keepBest(found, workshop_.signals, pairs, HUGE_VAL);
    co_await playRound(found);

    constexpr auto growths = static_cast<Index>(Growth::Count);
    Member& best = found[0];
    for (Index next = 0, fruitless = 0; workshop_.work < end && fruitless < growths;) {
      std::vector<Member> tried;
      if (!best.hasConverged) tried.push_back(best);
      for (; tried.size() < 2 && fruitless < growths; ++fruitless)
        grow(best, static_cast<Growth>(next++ % growths), tried);
      if (tried.empty()) break;
      co_await playRound(tried);
      const double gain = score(tried[0]) / score(best);
      if (gain < fruitfulGain) fruitless = 0;
      best.hasConverged = true;
      if (gain < std::min(leastGrowthGain, gainBeyondLuck(best))) best = std::move(tried[0]);
    }
  }

 private:
  [[nodiscard]] double score(const Member& member) const { return scoreOf(member, workshop_.signals); }

  // Few independent errors favour a change by luck. On clean records they are misfit, and any gain is real.
  [[nodiscard]] double gainBeyondLuck(const Member& member) const {
    if (member.heldOutLoss < lossOfCleanRecords) return 1;
    return std::exp(-luckOfScore *
                    std::sqrt(member.redundancy / static_cast<double>(workshop_.signals.outputs.size())));
  }

  Task playRound(std::vector<Member>& members) {
    co_await workshop_.trainAll(members, iterationsOfRound, roundTolerance);
    sortByScore(members, workshop_.signals);
  }

  // The starts differ in their order, in whether the outputs are states, and in the length of their first runs.
  Member start(Index number) {
    const Index otherOrder = std::min(std::ssize(ladder_) - 1, knee_ >= 2 ? 1 : knee_ + 1);
    const Member& linear = ladder_[(number + 1) / 2 % 2 == 0 ? knee_ : otherOrder];
    const Member base = number % 2 == 0 && !options_.outputLags ? linear.readingOut() : linear;
    Structure structure = base.structure;
    structure.units = options_.hidden.value_or(firstUnitsFor(std::ssize(workshop_.signals.outputs)));
    // A sigmoid is a tanh with other weights.
    structure.activation = options_.activation == Activation::Sigmoid ? Activation::Tanh : options_.activation;
    structure.unitTerms = workshop_.schedule.termsUpTo(1);
    if (linear.loss > lossOfPoorModel) structure.terms = structure.unitTerms;
    structure.unitParameters = options_.unitsVary ? structure.unitTerms - 1 : 0;
    Member member = base.reshaped(structure, workshop_.random);
    member.redundancy = std::min(member.redundancy, mostInheritedRedundancy);
    // Given lags leave the starts nothing else to differ in.
    const bool isOther = options_.outputLags ? number % 2 == 1 : number >= 4;
    if (isOther != (workshop_.signals.channels.inputs == 0)) member.firstHorizon = shortHorizon;
    return member;
  }

  // Adds nothing if the options forbid that growth.
  void grow(const Member& member, Growth growth, std::vector<Member>& grown) {
    Structure structure = member.structure;
    switch (growth) {
      case Growth::QuickState:
      case Growth::SlowState: {
        if (options_.order || options_.outputLags) return;
        const double slow = static_cast<double>(workshop_.horizon) / timeConstantsInNetworkRun + leastSlowTimeConstant;
        grown.push_back(member.withState(growth == Growth::SlowState ? slow : quickTimeConstant, workshop_.random));
        return;
      }
      case Growth::Looser:
      case Growth::Tighter:
        grown.push_back(member);
        grown.back().decay *= growth == Growth::Looser ? 1 / decayStep : decayStep;
        return;
      case Growth::Units:
        if (!options_.hidden) structure.units += std::max<Index>(structure.units / 4 * 2, 2);
        break;
      case Growth::Taps:
        if (options_.inputLags || options_.outputLags) return;
        for (const auto [input, lag] : member.structure.taps) {
          const Tap later{input, lag + 1};
          if (lag < Lags::mostLag && std::ranges::count(structure.taps, later) == 0) structure.taps.push_back(later);
        }
        break;
      case Growth::Terms:
        structure.terms = workshop_.schedule.termsUpTo(workshop_.schedule.degreeOf(structure.terms - 1) + 1);
        break;
      default:
        structure.unitTerms = std::min(structure.terms, workshop_.schedule.termsUpTo(2));
    }
    if (structure.weightCount() > member.structure.weightCount())
      grown.push_back(member.reshaped(structure, workshop_.random));
  }

  Workshop& workshop_;
  const DynamicOptions& options_;
  const std::vector<Member>& ladder_;
  Index knee_ = 0;
};

}  // namespace

double workOfNetworkIteration(Workshop& workshop, const std::vector<Member>& ladder) {
  return NetworkSearch(workshop, ladder).iterationWork();
}

Task searchNetworks(Workshop& workshop, const std::vector<Member>& ladder, double iterations,
                    std::vector<Member>& found) {
  NetworkSearch search(workshop, ladder);
  co_await search.run(iterations, found);
}

}  // namespace modenet::identification
