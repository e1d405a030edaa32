#include "ui/theme/theme.hpp"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QPointer>
#include <array>

namespace sluice::ui {
namespace {

constexpr Colors kLightColors{.window = QColor(0xF4, 0xF5, 0xF7),
                              .panel = QColor(0xFF, 0xFF, 0xFF),
                              .raised = QColor(0xEC, 0xEE, 0xF2),
                              .line = QColor(0xDD, 0xE1, 0xE6),
                              .edge = QColor(0xBD, 0xC4, 0xCD),
                              .text = QColor(0x1B, 0x1F, 0x24),
                              .muted = QColor(0x57, 0x60, 0x6A),
                              .ok = QColor(0x00, 0x72, 0xB2),
                              .wait = QColor(0xBA, 0x80, 0x00),
                              .no = QColor(0x9E, 0x2A, 0x00),
                              .onAccent = QColor(0xFF, 0xFF, 0xFF)};

constexpr Colors kDarkColors{.window = QColor(0x14, 0x17, 0x1C),
                             .panel = QColor(0x1C, 0x20, 0x26),
                             .raised = QColor(0x26, 0x2B, 0x33),
                             .line = QColor(0x2D, 0x33, 0x3C),
                             .edge = QColor(0x47, 0x50, 0x5C),
                             .text = QColor(0xE6, 0xE9, 0xED),
                             .muted = QColor(0x9D, 0xA7, 0xB3),
                             .ok = QColor(0x56, 0xB4, 0xE9),
                             .wait = QColor(0xF2, 0xD0, 0x24),
                             .no = QColor(0xF0, 0x70, 0x2A),
                             .onAccent = QColor(0x0B, 0x16, 0x20)};

QPalette paletteOf(const Colors& c) {
  QPalette palette(c.text, c.raised, c.edge, c.line, c.line, c.text, c.text, c.panel, c.window);
  palette.setColor(QPalette::AlternateBase, c.window);
  palette.setColor(QPalette::Highlight, c.ok);
  palette.setColor(QPalette::HighlightedText, c.onAccent);
  palette.setColor(QPalette::PlaceholderText, c.muted);
  palette.setColor(QPalette::Link, c.ok);
  return palette;
}

QString styleSheetOf(const Colors& c) {
  QFile file(":/theme/console.qss");
  QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
  const std::initializer_list<std::pair<const char*, QColor>> names = {
      {"@window", c.window}, {"@panel", c.panel},      {"@raised", c.raised}, {"@line", c.line},
      {"@edge", c.edge},     {"@text", c.text},        {"@muted", c.muted},   {"@ok", c.ok},
      {"@no", c.no},         {"@onAccent", c.onAccent}};
  for (const auto& [name, color] : names) sheet.replace(name, color.name());
  return sheet;
}

/// An empty palette gives the application the desktop's again, which is then there to be read.
bool desktopIsDark() {
  QApplication::setPalette(QPalette());
  const QPalette desktop = QApplication::palette();
  return desktop.window().color().lightness() < desktop.windowText().color().lightness();
}

}  // namespace

Theme& Theme::instance() {
  static QPointer<Theme> theme;
  if (!theme) {
    theme = new Theme(QApplication::instance());
    QApplication::setStyle("Fusion");
    theme->apply();
  }
  return *theme;
}

void Theme::choose(Choice choice) {
  if (std::exchange(choice_, choice) != choice) apply();
}

void Theme::followSystem() {
  if (choice_ == Choice::System) apply();
}

void Theme::setLargeType(bool large) {
  if (std::exchange(largeType_, large) != large) apply();
}

void Theme::apply() {
  dark_ = choice_ == Choice::System ? desktopIsDark() : choice_ == Choice::Dark;
  QApplication::setPalette(paletteOf(colors()));
  QApplication::setFont(typeface());
  qApp->setStyleSheet(styleSheetOf(colors()));
  Q_EMIT changed();
}

void followTheme(QObject* owner, const std::function<void()>& style) {
  style();
  QObject::connect(&Theme::instance(), &Theme::changed, owner, style);
}

const Colors& colors() {
  return Theme::instance().isDark() ? kDarkColors : kLightColors;
}

QColor colorOf(Tone tone) {
  const Colors& c = colors();
  return std::array{c.text, c.muted, c.ok, c.wait, c.no}[static_cast<std::size_t>(tone)];
}

QColor tintOf(Tone tone) {
  QColor tint = colorOf(tone);
  tint.setAlphaF(Theme::instance().isDark() ? 0.13F : 0.11F);
  return tint;
}

QColor categoryColor(std::size_t index) {
  constexpr std::array<QRgb, 7> light = {0x0072B2, 0x009E73, 0xB8588F, 0xBA8000,
                                         0x6A5ACD, 0x3E9BD1, 0x6E7781};
  constexpr std::array<QRgb, 7> dark = {0x56B4E9, 0x2FC49A, 0xE08FBC, 0xE6A93A,
                                        0xA49BF0, 0xB5DFF7, 0x8C96A3};
  return {(Theme::instance().isDark() ? dark : light)[index % light.size()]};
}

QFont typeface(Type type, bool strong) {
  constexpr std::array pixels = {11, 12, 13, 15, 16, 17, 24, 12};
  // Roboto's digits are all one width, so live numbers do not jitter.
  static const QStringList proportional = {"Roboto", "Noto Sans", "DejaVu Sans"};
  static const QStringList fixed = {"Roboto Mono", "DejaVu Sans Mono", "monospace"};
  QFont font(type == Type::Code ? fixed : proportional);
  font.setPixelSize(scaled(pixels[static_cast<std::size_t>(type)]));
  font.setHintingPreference(QFont::PreferVerticalHinting);
  if (strong || type == Type::Heading || type == Type::Big) font.setWeight(QFont::Medium);
  return font;
}

int scaled(int pixels) {
  return Theme::instance().hasLargeType() ? (pixels * 5 + 2) / 4 : pixels;
}

}  // namespace sluice::ui
