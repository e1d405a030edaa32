#include "base/file.hpp"

#include <array>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace sluice {

std::string readFile(const std::filesystem::path& path, std::size_t maxBytes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65'536> block;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > maxBytes) {
      throw Error(fmt::format("{} is over the limit of {} MiB", path.string(), maxBytes >> 20));
    }
  }
  if (!file.eof()) throw fileError("read", path);
  return text;
}

void replaceFile(const std::filesystem::path& path, std::string_view bytes) {
  const std::filesystem::path draft = path.string() + ".new";
  const Descriptor folder(absolute(path).parent_path(), O_RDONLY | O_DIRECTORY);
  const Descriptor out(draft, O_WRONLY | O_CREAT | O_TRUNC);
  if (write(out.get(), bytes.data(), bytes.size()) != std::ssize(bytes) || fsync(out.get()) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0 || fsync(folder.get()) != 0) {
    throw fileError("write", path);
  }
}

Error fileError(std::string_view verb, const std::filesystem::path& path, int cause) {
  return Error(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(cause)));
}

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
  if (number_ < 0) throw fileError("open", path);
}

Descriptor::~Descriptor() {
  close(number_);
}

}  // namespace sluice
