#include "support/process.hpp"

#include <algorithm>
#include <csignal>
#include <regex>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.hpp"
#include "support/http.hpp"

namespace sluice::test {

Process::Process(const std::vector<std::string>& command,
                 const std::vector<std::string>& environment) {
  std::vector<std::string> words = {"env"};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const std::filesystem::path log = folder_.write("output", "");

  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot start " + command.front());
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int output = open(log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  execvp(arguments[0], arguments.data());
  _exit(127);
}

Process::~Process() {
  if (!isRunning()) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) {
  if (isRunning()) kill(id_, number);
}

bool Process::isRunning() {
  int status = 0;
  if (!status_ && waitpid(id_, &status, WNOHANG) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

int Process::wait() {
  if (eventually([this] { return !isRunning(); })) return *status_;
  throw std::runtime_error("the process did not end; it wrote:\n" + output());
}

std::string Process::output() const {
  return readFile(folder_.path() / "output");
}

std::string Process::await(const std::string& pattern) {
  const std::regex expression(pattern);
  std::string text;
  std::smatch match;
  const bool over = eventually([&] {
    const bool ended = !isRunning();
    text = output();
    return std::regex_search(text, match, expression) || ended;
  });
  if (!over || match.empty()) throw std::runtime_error("no \"" + pattern + "\" in:\n" + text);
  return match[match.size() - 1];
}

}  // namespace sluice::test
