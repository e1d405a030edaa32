#pragma once

#include <QComboBox>

namespace sluice::ui {

/// It does not answer the scroll wheel, which only ever scrolls.
class ComboBox : public QComboBox {
  Q_OBJECT

public:
  explicit ComboBox(const QString& name, const QStringList& options = {});

protected:
  void wheelEvent(QWheelEvent* event) override;
};

}  // namespace sluice::ui
