#include "ui/pages/policy/form.hpp"

#include <QApplication>
#include <QCheckBox>

#include <fmt/format.h>

#include "base/number.hpp"
#include "policy/toml_text.hpp"
#include "ui/pages/policy/sections.hpp"
#include "ui/widgets/combo_box.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

using FieldKind = FieldSpec::Kind;

constexpr int kFormNameWidth = 132;
constexpr int kFormInputWidth = 160;

QString writtenText(const boost::json::value* value) {
  if (!value) return {};
  return value->is_string() ? qs(value->get_string()) : qs(toInlineToml(*value));
}

boost::json::value typedValue(const FieldSpec& spec, const QString& typed) {
  const std::string text = typed.trimmed().toStdString();
  if (text.empty()) return nullptr;
  if (spec.kind == FieldKind::Number) {
    if (const auto whole = parseNumber<std::int64_t>(text)) return *whole;
    // What a number would not keep, such as the zeros of 20.000, is for the validator to see.
    if (const auto real = parseNumber<double>(text); real && fmt::to_string(*real) == text)
      return *real;
  }
  return boost::json::string(text);
}

/// Both patches as one. mergePatch would carry the removals out, where these must be kept.
void addToPatch(Tree& patch, const Tree& more) {
  for (const auto& [key, value] : more) {
    boost::json::value& place = patch[key];
    if (place.is_object() && value.is_object()) {
      addToPatch(place.get_object(), value.get_object());
    } else {
      place = value;
    }
  }
}

}  // namespace

Form::Form(Draft& draft, Width width) : draft_(draft), width_(width) {
  setLayout(column({}, 8));
}

void Form::present(const Path& table, std::vector<FieldSpec> specs) {
  // Leaving a field commits it, which has to happen while its row is still here.
  QWidget* focused = QApplication::focusWidget();
  if (table != table_ && isAncestorOf(focused)) focused->clearFocus();

  if (holds(table, specs)) {
    for (std::size_t i = 0; i < specs.size(); ++i) rows_[i].spec = std::move(specs[i]);
  } else {
    table_ = table;
    build(std::move(specs));
  }
  for (const Row& each : rows_) showValue(each);
}

bool Form::holds(const Path& table, const std::vector<FieldSpec>& specs) const {
  const auto same = [](const Row& have, const FieldSpec& want) {
    return std::tie(have.spec.label, have.spec.key, have.spec.options) ==
           std::tie(want.label, want.key, want.options);
  };
  return table == table_ && std::ranges::equal(rows_, specs, same);
}

void Form::build(std::vector<FieldSpec> specs) {
  for (const Row& old : std::exchange(rows_, {})) {
    if (old.input) old.input->disconnect(this);
  }
  clearLayout(layout());
  auto* lines = static_cast<QBoxLayout*>(layout());
  const bool wide = width_ == Width::Wide;
  QString group;
  for (FieldSpec& spec : specs) {
    Row made{.spec = std::move(spec)};
    if (made.spec.kind == FieldKind::Heading) {
      group = made.spec.label + ": ";
      if (!rows_.empty()) lines->addSpacing(6);
      lines->addWidget(new Label(strong(made.spec.label) + note("   " + made.spec.help)));
    } else {
      made.input = makeInput(made.spec, rows_.size());
      made.input->setAccessibleName(group + made.spec.label);
      made.name = new Label(made.spec.label);
      made.name->setToolTip(plainTip(made.spec.help));
      made.name->setFixedWidth(scaled(wide ? kFormNameWidth : kFormNameWidth - 24));
      made.problem = (new Label({}, Type::Small, Tone::No))->wrapped();
      made.input->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
      QHBoxLayout* line = row({made.name, {made.input, 1}}, 12);
      line->addStrut(scaled(28));
      if (wide) {
        made.input->setFixedWidth(scaled(kFormInputWidth));
        line->addWidget(footnote(made.spec.help), 1);
      }
      lines->addLayout(column({line, made.problem}, 4));
      made.problem->hide();
    }
    rows_.push_back(std::move(made));
  }
}

QWidget* Form::makeInput(const FieldSpec& spec, std::size_t index) {
  if (spec.kind == FieldKind::Flag) {
    auto* box = new QCheckBox;
    connect(box, &QCheckBox::clicked, this, [this, index](bool on) {
      showProblem(index,
                  commit(patchAt(rows_[index].spec.key, on ? boost::json::value(true) : nullptr)));
    });
    return box;
  }
  if (spec.kind == FieldKind::Choice) {
    auto* box = new ComboBox(spec.label);
    for (const FieldSpec::Option& option : spec.options) box->addItem(option.label, option.value);
    connect(box, &QComboBox::activated, this,
            [this, index, box] { commitChosen(index, box->currentData().toString()); });
    return box;
  }
  auto* field = new Field(spec.label);
  connect(field, &Field::committed, this, [this, index] { commitTyped(index); });
  return field;
}

void Form::showValue(const Row& shown) const {
  if (!shown.input) return;
  const Path path = below(table_, shown.spec.key);
  const QString written = writtenText(valueAt(draft_.tree(), path));
  const bool changed = draft_.touches(path);
  shown.name->setTone(changed ? Tone::Ok : Tone::Text);
  if (auto* field = qobject_cast<Field*>(shown.input)) {
    field->setPlaceholderText(shown.spec.fallback);
    field->setValue(written, changed);
    if (!field->hasFocus()) field->setCursorPosition(0);
    if (field->state() != Field::State::Invalid) shown.problem->hide();
  } else if (auto* choice = qobject_cast<QComboBox*>(shown.input)) {
    const QString value = written.isEmpty() ? shown.spec.fallback : written;
    const int exact = choice->findData(value);
    choice->setCurrentIndex(exact >= 0 ? exact : choice->findData(value.toLower()));
  } else {
    static_cast<QCheckBox*>(shown.input)->setChecked(written == "true");
  }
}

void Form::commitTyped(std::size_t index) {
  const auto typedPatch = [](const Row& typed) {
    return patchAt(typed.spec.key,
                   typedValue(typed.spec, static_cast<Field*>(typed.input)->text()));
  };
  // Some values are valid only together, as a boost's factor and its end are.
  const Tree alone = typedPatch(rows_[index]);
  Tree together;
  std::vector<QPointer<Field>> waiting;
  for (const Row& other : rows_) {
    auto* field = qobject_cast<Field*>(other.input);
    const bool isWaiting = field && field->state() == Field::State::Invalid;
    if (isWaiting || &other == &rows_[index]) addToPatch(together, typedPatch(other));
    if (isWaiting) waiting.emplace_back(field);
  }
  if (waiting.empty() || !commit(together).isEmpty()) return showProblem(index, commit(alone));
  for (Field* field : waiting) {
    if (field) field->setValid();
  }
  for (const Row& each : rows_) showValue(each);
}

void Form::commitChosen(std::size_t index, const QString& value) {
  const FieldSpec& spec = rows_[index].spec;
  const bool isInForce = value == spec.fallback && !valueAt(current(), spec.key);
  if (isInForce) return;
  showProblem(index, commit(spec.rewrite ? spec.rewrite(current(), value.toStdString())
                                         : patchAt(spec.key, typedValue(spec, value))));
}

QString Form::commit(const Tree& patch) {
  const Tree before = current();
  Tree after = mergePatch(before, patch);
  // A group such as a price goes with its last field.
  for (const auto& [key, value] : patch) {
    const boost::json::value* left = after.if_contains(key);
    if (left && left->is_object() && left->get_object().empty()) after.stable_erase(key);
  }
  const Tree change = diff(before, after);
  return change.empty() ? QString() : draft_.set(table_, change);
}

void Form::showProblem(std::size_t index, const QString& problem) {
  // An edit that was taken may have brought other rows.
  if (index >= rows_.size() || !rows_[index].input) return;
  const Row& failed = rows_[index];
  failed.problem->setText(problem.left(1).toUpper() + problem.mid(1));
  failed.problem->setVisible(!problem.isEmpty());
  auto* field = qobject_cast<Field*>(failed.input);
  if (field && !problem.isEmpty()) field->setInvalid(problem);
  showValue(failed);
}

Tree Form::current() const {
  return tableAt(draft_.tree(), table_);
}

}  // namespace sluice::ui
