#pragma once

#include <cerrno>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace sluice {

/// Throws an Error that names the file and the cause, also if it has more than `maxBytes`.
std::string readFile(const std::filesystem::path& path,
                     std::size_t maxBytes = std::numeric_limits<std::size_t>::max());

/// Makes the file anew, for its owner only. A crash leaves the old one or the new one, whole.
/// Throws an Error.
void replaceFile(const std::filesystem::path& path, std::string_view bytes);

/// "cannot VERB PATH: CAUSE".
Error fileError(std::string_view verb, const std::filesystem::path& path, int cause = errno);

/// An open file or folder.
class Descriptor {
public:
  /// `flags` are those of `open`, and a file that they make has mode 600. Throws an Error.
  Descriptor(const std::filesystem::path& path, int flags);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }

private:
  int number_;
};

}  // namespace sluice
