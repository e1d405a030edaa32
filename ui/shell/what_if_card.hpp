#pragma once

#include "ui/pages/console.hpp"

class QVBoxLayout;

namespace sluice::ui {

class Label;

/// What the draft would have done to recent traffic, as the gateway replays it.
class WhatIfCard : public QWidget {
  Q_OBJECT

public:
  WhatIfCard(Console& console, QWidget* parent);

private:
  void onDraftChanged();
  void ask();
  void showPreview(const sim::Preview& preview);
  void showMessage(const QString& message);

  Console& console_;
  Label* window_;
  QVBoxLayout* lines_;
  Label* caveat_;
  Tree previewed_;
  QTimer settling_;
  std::unique_ptr<QObject> ticket_;  ///< the open call's context: dropping it drops the answer
};

}  // namespace sluice::ui
