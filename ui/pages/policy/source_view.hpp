#pragma once

#include <QPlainTextEdit>

#include "ui/pages/policy/sections.hpp"

namespace sluice::ui {

/// A section as an export would have it.
class SourceView : public QPlainTextEdit {
public:
  SourceView();

  void present(const Tree& policy, const Section& section);
};

}  // namespace sluice::ui
