// Fits a simulated motor's torque against slip, at 5 voltages × 5 rotor resistances, and asks between those points.
#include <modenet/varying/fit/varying_fit.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <vector>

namespace {

double torque(double volts, double ohms, double slip) {
  return volts * volts * (ohms / slip) / (157 * (std::pow(0.4 + ohms / slip, 2) + 1.7));
}

void fitMotor() {
  std::vector<double> parameters;
  std::vector<double> slips;
  std::vector<double> torques;
  for (const double volts : {200, 260, 320, 380, 440}) {
    for (const double ohms : {0.4, 0.5, 0.65, 0.8, 1.0}) {
      for (int step = 1; step < 50; ++step) {
        parameters.insert(parameters.end(), {volts, ohms});
        slips.push_back(0.02 * step);
        torques.push_back(torque(volts, ohms, slips.back()));
      }
    }
  }

  modenet::ThreadPool pool(2);
  const modenet::Measurements rows{{std::ssize(slips), slips.data(), torques.data()}, parameters.data(), 2};
  const modenet::NetworkSpec local{.input = {1}, .layers = {{{9}, modenet::Activation::Tanh}}, .output = {1}};
  modenet::VaryingFit fit(rows, {.local = local, .names = {"volts", "ohms"}}, pool);
  while (!fit.finished()) fit.resume(modenet::Deadline(0.1));

  modenet::VaryingModel model = fit.model();
  const std::array point{300.0, 0.7};
  const double slip = 0.3;
  double predicted = 0;
  model.predict({point.data()}, &slip, 1, &predicted);
  std::printf("predicted %.2f, true %.2f\n", predicted, torque(point[0], point[1], slip));
}

}  // namespace

int main() {
  try {
    fitMotor();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
