#include "varying_data.h"

#include "network_options.h"

namespace modenet::embind {
namespace {

Index numberIn(const val& object, const char* name) { return static_cast<Index>(object[name].as<double>()); }
Address addressIn(const val& object, const char* name) { return static_cast<Address>(object[name].as<double>()); }

}  // namespace

Index axesIn(const val& data) { return numberIn(data, "axes"); }

const double* weightsIn(const val& data) { return at<double>(addressIn(data, "weights")); }

Measurements measurementsIn(const val& data) {
  if (data.isUndefined()) return {};
  return {{numberIn(data, "count"), valuesAt(addressIn(data, "inputs"), static_cast<int>(numberIn(data, "inputType"))),
           at<double>(addressIn(data, "outputs"))},
          at<double>(addressIn(data, "parameters")),
          axesIn(data),
          weightsIn(data)};
}

std::vector<Record> recordsIn(const val& data, bool clamp) {
  std::vector<Record> records;
  if (data.isUndefined()) return records;
  for (const Option& item : Option(data["records"], "records").items()) {
    const val& record = item.value();
    records.push_back({numberIn(record, "count"),
                       {at<double>(addressIn(record, "parameters")), record["shared"].isTrue(), clamp},
                       at<double>(addressIn(record, "inputs")),
                       at<double>(addressIn(record, "outputs"))});
  }
  return records;
}

}  // namespace modenet::embind
