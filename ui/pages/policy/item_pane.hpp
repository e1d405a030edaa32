#pragma once

#include "ui/pages/console.hpp"
#include "ui/pages/policy/sections.hpp"

namespace sluice::ui {

class Button;
class Form;
class Label;
class SourceView;

/// The Policy page's right column: every field of the chosen limit or key, or else the section as
/// the file would have it.
class ItemPane : public QWidget {
  Q_OBJECT

public:
  explicit ItemPane(Console& console);

  /// `item` is the path of a limit or a key, or empty.
  void present(const Section& section, const Path& item);

Q_SIGNALS:
  /// The section now has its own copy of an inherited limit.
  void overridden(const sluice::Path& path);

private:
  void showLimit(const Limit& limit);
  void showSource();
  void overrideHere();
  void remove();

  Console& console_;
  Section section_;
  Path item_;
  Label* title_;
  Label* place_;
  Form* form_;
  QWidget* editor_;
  SourceView* source_;
  Button* override_;
  Button* remove_;
};

}  // namespace sluice::ui
