#pragma once

#include <QWidget>

#include "ui/link/draft.hpp"

namespace sluice::ui {

class Label;

/// One value in a table of the policy.
struct FieldSpec {
  /// A Number may also be a text such as `20k`; the validator has the last word on all of them.
  enum class Kind { Heading, Text, Number, Flag, Choice };

  struct Option {
    QString value;  ///< empty leaves the field out
    QString label;

    bool operator==(const Option&) const = default;
  };

  Kind kind = Kind::Text;
  QString label;
  Path key;          ///< from the form's table
  QString fallback;  ///< what applies while it is left out: a placeholder, or an option's value
  QString help;
  std::vector<Option> options;
  /// For a choice that other fields depend on: the patch to the form's table, given that table.
  Tree (*rewrite)(const Tree& table, const std::string& chosen) = nullptr;
};

/// Edits one table of the draft. What the validator turns down stays in its field, with the cause.
class Form : public QWidget {
public:
  /// Wide puts each field's help beside it; Narrow makes it a tooltip.
  enum class Width { Wide, Narrow };

  Form(Draft& draft, Width width);

  /// The inputs stay, with what is being typed, for as long as the table and its fields do.
  void present(const Path& table, std::vector<FieldSpec> specs);

private:
  struct Row {
    FieldSpec spec;
    QWidget* input = nullptr;
    Label* name = nullptr;
    Label* problem = nullptr;
  };

  bool holds(const Path& table, const std::vector<FieldSpec>& specs) const;
  void build(std::vector<FieldSpec> specs);
  QWidget* makeInput(const FieldSpec& spec, std::size_t index);
  void showValue(const Row& row) const;
  void commitTyped(std::size_t index);
  void commitChosen(std::size_t index, const QString& value);
  /// Gives the validator's objection, if any.
  QString commit(const Tree& patch);
  void showProblem(std::size_t index, const QString& problem);
  Tree current() const;

  Draft& draft_;
  Width width_;
  Path table_;
  std::vector<Row> rows_;
};

}  // namespace sluice::ui
