#include <cstdlib>

#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

int main(int argc, char** argv) {
  // Properties run on one seed unless the caller names another.
  setenv("RC_PARAMS", "seed=1", /*replace=*/0);
  return Catch::Session().run(argc, argv);
}
