#include "support/files.hpp"

#include <cstdlib>
#include <fstream>

#include "base/error.hpp"

namespace sluice::test {

namespace fs = std::filesystem;

fs::path sourcePath(std::string_view relative) {
  return fs::path(SLUICE_SOURCE_DIR) / relative;
}

fs::path programPath(std::string_view name) {
  return fs::read_symlink("/proc/self/exe").parent_path() / name;
}

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "sluice-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error("cannot make " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::write(std::string_view name, std::string_view text) const {
  fs::path file = path_ / name;
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

}  // namespace sluice::test
