#include <fstream>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "llm/bpe/generator/generator.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv + 1, argv + argc);
  std::string table;
  if (args.size() == 2 && args[1] == "classes") {
    table = sluice::llm::bpe::characterClassTable();
  } else if (args.size() == 3 && args[1] == "vocabulary") {
    table = sluice::llm::bpe::vocabularyTable(args[2]);
  } else {
    throw std::runtime_error("usage: OUT classes | OUT vocabulary FILE.tiktoken.gz");
  }
  std::ofstream out(args[0], std::ios::binary);
  if (!(out << table << std::flush)) throw std::runtime_error("cannot write " + args[0]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "generate_bpe_table: " << error.what() << '\n';
  return 1;
}
