#include "modenet/varying/evaluation.h"

#include "support.h"

namespace modenet {
namespace {

TEST(ErrorSums, MeasureEachOutputAgainstItsOwnSpreadWhateverItsOffset) {
  // The first output has a standard deviation of 1, and the second is constant.
  const std::vector measured{1e9 - 1, 4.0, 1e9 + 1, 4.0};
  const std::vector predicted{1e9 - 0.5, 5.0, 1e9 + 0.5, 4.0};
  ErrorSums sums(2);
  expectError(ErrorKind::Shape, "no samples", [&] { static_cast<void>(sums.errors()); });
  sums.add(predicted.data(), measured.data());
  sums.add(&predicted[2], &measured[2]);
  const Errors errors = sums.errors();
  EXPECT_DOUBLE_EQ(errors.rmse, std::sqrt((0.25 + 0.5) / 2));
  EXPECT_DOUBLE_EQ(errors.relativeError, std::sqrt((0.25 + 0.5 / 16) / 2));
  EXPECT_EQ(errors.maxError, 1);
}

TEST(ErrorSums, SkipMissingValuesAndCountAWeightAsSoManyRows) {
  const std::vector<double> predicted{1, 5};
  const std::vector<std::vector<double>> measured{{2, NAN}, {4, 3}, {-1, 9}};
  ErrorSums weighted(2);
  ErrorSums repeated(2);
  for (int row = 0; row < 3; ++row) {
    weighted.add(predicted.data(), measured[row].data(), row + 1);
    for (int copy = 0; copy <= row; ++copy) repeated.add(predicted.data(), measured[row].data());
  }
  EXPECT_DOUBLE_EQ(weighted.meanSquaredError(1), (2 * 4 + 3 * 16) / 5.0);
  EXPECT_DOUBLE_EQ(weighted.errors().relativeError, repeated.errors().relativeError);
}

}  // namespace
}  // namespace modenet
