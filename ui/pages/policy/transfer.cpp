#include "ui/pages/policy/transfer.hpp"

#include <QFileInfo>
#include <set>

#include "policy/changes.hpp"
#include "policy/toml_text.hpp"
#include "sim/scenario/scenario.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/files.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr qsizetype kProblemsListed = 8;

/// Copies into the file's tree the keys of its tenants that it lacks, and counts them.
std::int64_t keepMissingKeys(Config& file, const Draft& draft) {
  std::set<std::string_view> inFile;
  for (const auto& [name, tenant] : file.policy->tenants) {
    for (const auto& [keyName, key] : tenant.keys) inFile.insert(key.sha256);
  }
  std::int64_t kept = 0;
  for (const auto& [name, tenant] : draft.policy()->tenants) {
    const Tenant* imported = file.policy->tenant(name);
    if (!imported) continue;
    for (const auto& [keyName, key] : tenant.keys) {
      const boost::json::value* written = valueAt(draft.tree(), {"tenants", name, "keys", keyName});
      if (!written || inFile.contains(key.sha256) || imported->keys.contains(keyName)) continue;
      Tree& owner = file.tree.at("tenants").at(name).as_object();
      owner.emplace("keys", Tree()).first->value().as_object()[keyName] = *written;
      ++kept;
    }
  }
  return kept;
}

void showImportProblems(QWidget* parent, const QString& name, const QString& causes) {
  const QStringList lines = causes.split('\n', Qt::SkipEmptyParts);
  QVBoxLayout* body = column({new Label("Nothing was imported.")}, 8);
  for (const QString& line : lines.mid(0, kProblemsListed)) {
    body->addWidget((new Label(line, Type::Code, Tone::No))->wrapped());
  }
  if (lines.size() > kProblemsListed) {
    body->addWidget(footnote("And " + countText(lines.size() - kProblemsListed) + " more."));
  }
  (new Dialog(parent, name + " cannot be used", body, "Close"))->open();
}

Text importNews(const Draft& draft, const QString& name, std::size_t changes,
                std::int64_t keptKeys) {
  Text news = changes == 0 ? strong(name) + " changes nothing."
                           : "Imported " + strong(name) + ": " +
                                 countText(static_cast<std::int64_t>(changes), "change") +
                                 (draft.actsAtOnce() ? "." : ", waiting for Apply.");
  if (keptKeys > 0) news += " Kept " + countText(keptKeys, "key") + " that the file lacks.";
  return news;
}

void importFile(Console& console, QWidget* parent, const QFileInfo& file) {
  const QString name = file.fileName();
  Draft& draft = console.draft();
  try {
    Config config = sim::loadConfig(file.filesystemFilePath());
    // It always has a version.
    if (config.tree.size() == 1) throw Error("It holds no policy: no limits, plans or tenants.");
    const std::int64_t keptKeys = keepMissingKeys(config, draft);
    const std::size_t changes = changesBetween(draft.tree(), config.tree).size();
    const QString problem = draft.replace(std::move(config.tree));
    if (!problem.isEmpty()) throw Error(problem.toStdString());
    console.notify(Tone::Ok, importNews(draft, name, changes, keptKeys));
  } catch (const Error& error) {
    showImportProblems(parent, name, qs(error.what()).replace(file.filePath(), name));
  }
}

}  // namespace

void importPolicy(Console& console, QWidget* parent) {
  askFileToOpen(parent, "Import a policy", kTomlFiles, [&console, parent](const QString& path) {
    importFile(console, parent, QFileInfo(path));
  });
}

void exportPolicy(Console& console, QWidget* parent) {
  askFileToSave(parent, "policy.toml", kTomlFiles, [&console](const QString& path) {
    saveFile(console, path, toToml(console.draft().tree()));
  });
}

}  // namespace sluice::ui
