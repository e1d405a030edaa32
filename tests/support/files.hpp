#pragma once

#include <filesystem>
#include <string_view>

namespace sluice::test {

/// A path in the checkout, such as "resources/scenarios".
std::filesystem::path sourcePath(std::string_view relative);

/// One of the built programs, such as "sluiced".
std::filesystem::path programPath(std::string_view name);

/// A new folder that is removed with its contents.
class TempDir {
public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(std::string_view name, std::string_view text) const;

private:
  std::filesystem::path path_;
};

}  // namespace sluice::test
