#include <csignal>
#include <iostream>

#include <CLI/CLI.hpp>

#include "common/host_options.hpp"
#include "policy/problem.hpp"
#include "sim/command.hpp"
#include "sluiced/local_commands.hpp"
#include "sluiced/remote_commands.hpp"

namespace sluice::app {

namespace {

/// Options for `command`, which last as long as it does, and are given to `run` if it is chosen.
template <class Options, class Run>
Options& bind(CLI::App& command, Run run) {
  const auto options = std::make_shared<Options>();
  command.callback([=] { run(*options); });
  return *options;
}

void addServe(CLI::App& program) {
  auto& command = *program.add_subcommand(
      "serve", "Run the gateway; with no --config or --upstream, play the demo");
  addHostOptions(command, bind<host::Options>(command, serve));
}

void addCheck(CLI::App& program) {
  auto& command = *program.add_subcommand("check", "Check a config or scenario file");
  command.add_option("FILE", bind<std::filesystem::path>(command, check))->required();
}

void addMock(CLI::App& program) {
  auto& command = *program.add_subcommand("mock", "Run the mock backend alone");
  auto& options = bind<MockOptions>(command, mock);
  command.add_option("--listen", options.listen, "Where it listens (127.0.0.1:8000)")
      ->type_name("HOST:PORT");
  auto* config = command.add_option("--config", options.config, "Take this file's [mock] table");
  config->type_name("FILE");
  command.add_flag("--instant", options.instant, "Answer at once")->excludes(config);
}

void addCount(CLI::App& program) {
  struct Options {
    std::string tokenizer = "o200k_base";
    std::filesystem::path file;
  };
  auto& command = *program.add_subcommand("count", "Print the number of tokens in a file");
  auto& options = bind<Options>(command, [](const Options& given) {
    count(fromName<TokenizerKind>(given.tokenizer).value_or(TokenizerKind::O200kBase), given.file);
  });
  command.add_option("--tokenizer", options.tokenizer, "The vocabulary (o200k_base)")
      ->check(CLI::IsMember({"o200k_base", "cl100k_base"}));
  command.add_option("FILE", options.file, "Or - for standard input")->required();
}

void addSimulate(CLI::App& program) {
  auto& command = *program.add_subcommand("simulate", "Run a scenario or a trace on virtual time");
  auto& options = bind<sim::SimulateOptions>(
      command, [](const auto& given) { sim::simulateCommand(given, std::cout, std::cerr); });
  command.add_option("SCENARIO", options.scenario, "A shipped scenario's name, or a file");
  command.add_option("--config", options.config, "Use this file's policy")->type_name("FILE");
  command.add_option("--trace", options.traces, "Replay a trace as a tenant's traffic; repeatable")
      ->type_name("TENANT=FILE")
      ->allow_extra_args(false);
  command.add_option("--variant", options.variant, "Such as no-limits or requests-only")
      ->type_name("NAME");
  command.add_option("--seed", options.seed, "The same seed gives the same run")->type_name("N");
  command.add_flag("--json", options.json, "Print JSON");
}

/// A command that calls the admin API. Its subcommands take these options too.
CLI::App& addRemote(CLI::App& program, const char* name, const char* help, Remote& remote) {
  auto& command = *program.add_subcommand(name, help);
  command.add_option("--admin", remote.url, "The gateway's admin API (http://127.0.0.1:8081)")
      ->type_name("URL");
  command.add_option("--token-file", remote.tokenFile, "In place of SLUICE_ADMIN_TOKEN")
      ->type_name("FILE");
  command.add_option("--ca-file", remote.caFile, "Trust these certificates")->type_name("FILE");
  command.add_flag("--allow-http", remote.allowHttp, "Send the token in clear beyond loopback");
  return command;
}

CLI::App& addAction(CLI::App& parent, const char* name, const char* help) {
  parent.require_subcommand(1);
  auto& command = *parent.add_subcommand(name, help)->fallthrough();
  command.footer("It also takes the options of `sluiced " + parent.get_name() +
                 "`, such as --admin.");
  return command;
}

CLI::App& addChange(CLI::App& parent, const char* name, const char* help, Remote& remote) {
  auto& command = addAction(parent, name, help);
  command.add_option("--note", remote.note, "Why, for the history");
  return command;
}

void addKey(CLI::App& program, Remote& remote) {
  auto& key = addRemote(program, "key", "Make and revoke tenants' keys", remote);
  const auto add = [&](const char* name, const char* help, auto run) {
    auto& command = addChange(key, name, help, remote);
    auto& options = bind<KeyOptions>(command, std::bind_front(run, std::cref(remote)));
    command.add_option("TENANT", options.tenant)->required();
    command.add_option("NAME", options.name, "The key's name")->required();
    return std::pair(&command, &options);
  };
  const auto [make, options] = add("new", "Make a key, and print it once", makeKey);
  make->add_option("--priority", options->priority, "In place of the tenant's")
      ->check(CLI::IsMember({"interactive", "standard", "batch"}));
  add("revoke", "Revoke a key for good", revokeKey);
}

void addPolicy(CLI::App& program, Remote& remote) {
  auto& policy = addRemote(program, "policy", "Read and change a running gateway's policy", remote);
  const auto on = [&](auto run) { return std::bind_front(run, std::cref(remote)); };

  auto& get = addAction(policy, "get", "Print the policy in force, as TOML");
  get.add_flag("--json", bind<bool>(get, on(getPolicy)), "Print JSON");

  struct Apply {
    std::filesystem::path file;
    bool dryRun = false;
  };
  auto& apply = addChange(policy, "apply", "Replace the policy, but keep keys made live", remote);
  auto& applied =
      bind<Apply>(apply, [&](const Apply& it) { applyPolicy(remote, it.file, it.dryRun); });
  apply.add_option("FILE", applied.file, "A config or a policy, in TOML or JSON")->required();
  apply.add_flag("--dry-run", applied.dryRun, "Only replay recent traffic under it, and compare");

  auto& history = addAction(policy, "history", "List revisions, the newest first");
  history.add_option("--limit", bind<std::size_t>(history, on(showHistory)) = 20, "How many (20)")
      ->check(CLI::Range(1, 1000));

  auto& undo = addChange(policy, "undo", "Take a revision back, and keep later edits", remote);
  undo.add_option("REVISION", bind<std::int64_t>(undo, on(undoRevision)), "Left out: the latest")
      ->check(CLI::PositiveNumber);
}

void addReports(CLI::App& program, Remote& remote) {
  auto& status = addRemote(program, "status", "Show who is throttled, and by what", remote);
  status.add_flag("--json", bind<bool>(status, std::bind_front(showStatus, std::cref(remote))),
                  "Print JSON");

  auto& usage = addRemote(program, "usage", "Show usage and spend by tenant", remote);
  auto& options = bind<UsageOptions>(usage, std::bind_front(showUsage, std::cref(remote)));
  usage.add_flag("--csv", options.csv, "Print CSV");
  usage.add_option("--by", options.by, "A row for each (day)")
      ->check(CLI::IsMember({"hour", "day", "month"}));
  usage.add_option("--from", options.from, "In UTC, such as 2027-03-01")->type_name("DATE");
  usage.add_option("--to", options.to, "Up to, but without")->type_name("DATE");
  usage.add_option("--tenant", options.tenant, "Only this tenant")->type_name("NAME");
  usage.add_flag("--per-model", options.perModel, "A row for each model too");
}

int run(int argc, char** argv) {
  CLI::App program("Sluice's gateway and command line: limits, queues and meters LLM traffic.",
                   "sluiced");
  program.set_version_flag("--version", "sluiced " SLUICE_VERSION);
  program.require_subcommand(0, 1);
  program.footer(
      "Examples:\n"
      "  sluiced serve                                    the demo, on 127.0.0.1:8080\n"
      "  sluiced serve --upstream http://127.0.0.1:8000   watch a real server; refuse nothing\n"
      "  sluiced simulate deadline-day");
  Remote remote;
  addServe(program);
  addCheck(program);
  addMock(program);
  addCount(program);
  addSimulate(program);
  addKey(program, remote);
  addPolicy(program, remote);
  addReports(program, remote);

  constexpr int kBadUsage = 2;
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : kBadUsage;
  }
  if (!program.get_subcommands().empty()) return 0;
  std::cerr << program.help();
  return kBadUsage;
}

}  // namespace

}  // namespace sluice::app

int main(int argc, char** argv) {
  // A write past a file size limit should fail as on a full disk, not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = sluice::app::run(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    std::perror("sluiced: cannot write the output");
  } catch (const sluice::Invalid& invalid) {
    std::cerr << invalid.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "sluiced: " << error.what() << '\n';
  }
  return 1;
}
