#include "ui/pages/policy/source_view.hpp"

#include "policy/toml_text.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

SourceView::SourceView() {
  setReadOnly(true);
  setFont(typeface(Type::Code));
  setAccessibleName("As TOML");
}

void SourceView::present(const Tree& policy, const Section& section) {
  const Path scope = section.scope();
  const QString toml = qs(toToml(patchAt(scope, tableAt(policy, scope)))).trimmed();
  if (toPlainText() != toml) setPlainText(toml);
}

}  // namespace sluice::ui
