#pragma once

// Each function gives the bytes of one of the tables in "llm/bpe/tables.hpp".

#include <string>

namespace sluice::llm::bpe {

std::string characterClassTable();

/// `path` is a gzipped vocabulary in tiktoken's format.
std::string vocabularyTable(const std::string& path);

}  // namespace sluice::llm::bpe
