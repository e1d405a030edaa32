#pragma once

#include <QColor>
#include <QFont>
#include <QObject>
#include <functional>

namespace sluice::ui {

/// What a colour means: Ok is admitted, Wait is queued or near a limit, No is refused.
enum class Tone { Text, Muted, Ok, Wait, No };

/// Sizes of type: 11, 12, 13, 15, 16, 17 and 24 pixels, and 12 in a fixed pitch.
enum class Type { Tiny, Small, Body, Lead, Heading, Caption, Big, Code };

struct Colors {
  QColor window, panel, raised;
  QColor line, edge;  ///< borders at rest, and under the pointer or round a pop-up
  QColor text, muted;
  QColor ok, wait, no;
  QColor onAccent;  ///< text on a fill of `ok`
};

/// The application's look. Widgets ask for colours as they paint, so a switch needs no more of
/// them.
class Theme : public QObject {
  Q_OBJECT

public:
  enum class Choice { System, Light, Dark };

  /// Needs a QApplication, and styles it on the first call.
  static Theme& instance();

  Choice choice() const { return choice_; }
  void choose(Choice choice);
  /// Call when the desktop's own theme has changed.
  void followSystem();
  bool isDark() const { return dark_; }

  /// For a projector.
  bool hasLargeType() const { return largeType_; }
  void setLargeType(bool large);

Q_SIGNALS:
  void changed();

private:
  using QObject::QObject;
  void apply();

  Choice choice_ = Choice::System;
  bool dark_ = false;
  bool largeType_ = false;
};

/// Runs `style` now, and after each change of the theme for as long as `owner` lives.
void followTheme(QObject* owner, const std::function<void()>& style);

const Colors& colors();
QColor colorOf(Tone tone);
/// The faint fill behind a pill or a banner.
QColor tintOf(Tone tone);
/// For telling tenants apart, also without full colour vision. It repeats after seven.
QColor categoryColor(std::size_t index);

/// Headings and big numbers are always strong.
QFont typeface(Type type = Type::Body, bool strong = false);
/// A length that holds text, grown along with large type.
int scaled(int pixels);

}  // namespace sluice::ui
