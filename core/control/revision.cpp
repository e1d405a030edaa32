#include "control/revision.hpp"

namespace sluice::control {

bool Revision::touches(const Path& path) const {
  return valueAt(patch, path) != nullptr || valueAt(inverse, path) != nullptr;
}

}  // namespace sluice::control
