#pragma once

#include "llm/json_document.hpp"
#include "llm/request.hpp"

namespace sluice::llm {

/// Where a value is in a body. The links live on the stack, and only a fault spells them out.
struct FieldPath {
  const FieldPath* parent = nullptr;
  std::string_view key;
  std::optional<std::size_t> index;  ///< in place of a key, for an array's element

  FieldPath member(std::string_view name) const { return {this, name}; }
  FieldPath element(std::size_t position) const { return {this, {}, position}; }
};

/// Reads metered fields, and keeps the first fault. Null reads as if the field were left out.
class FieldChecker {
public:
  /// `problem` follows the field's name: "is repeated".
  void refuse(const FieldPath& path, std::string_view problem);

  /// `expected` follows "must be": "a string".
  template <class T>
  std::optional<T> read(Json value, const FieldPath& path, std::string_view expected) {
    const std::optional<T> result = as<T>(value);
    if (!result && !value.is_null()) refuse(path, "must be " + std::string(expected));
    return result;
  }

  std::optional<std::int64_t> readCount(Json value, const FieldPath& path, std::int64_t least);

  /// The member of `object` that `path` ends in. Servers differ on which of several they take.
  std::optional<Json> onlyMember(JsonObject object, const FieldPath& path);

  const std::optional<BadRequest>& fault() const { return fault_; }

private:
  std::optional<BadRequest> fault_;
};

}  // namespace sluice::llm
