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
  sums.add(predicted.data(), measured.data(), 1);
  sums.add(&predicted[2], &measured[2], 1);
  const Errors errors = sums.errors();
  EXPECT_DOUBLE_EQ(errors.rmse, std::sqrt((0.25 + 0.5) / 2));
  EXPECT_DOUBLE_EQ(errors.relativeError, std::sqrt((0.25 + 0.5 / 16) / 2));
  EXPECT_EQ(errors.maxError, 1);
  const std::vector<double> holed{1, NAN};
  expectError(ErrorKind::Value, "outputs[0, 1] is NaN", [&] { sums.add(predicted.data(), holed.data(), 1); });
}

}  // namespace
}  // namespace modenet
