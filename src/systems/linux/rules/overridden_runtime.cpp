// A library that is opened with RTLD_GLOBAL comes before the libraries of whatever is opened later
// (ld.so(8)). If it exports a piece of the libstdc++ that was linked into it, a later binary gets some
// members of a class from there, and the rest from the system's libstdc++. The two need not agree on what the
// object holds, as those of std::random_device do not.
#include "systems/linux/rules/shared_rules.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Subject, Subject, Text> runtime_overridden{
    .name = "override",
    .message =
        "{0} may crash after {1} has opened {3} globally: it then takes a part of {2} from there, and the "
        "rest from libstdc++",
    .help = "link {3} with -Wl,--exclude-libs,ALL, or open it without RTLD_GLOBAL",
    .remedy = "import {0} before {1}, or use another release of {1}"};

// `13random_device` for std::random_device::_M_init. Such members work on an object's private state. Empty
// for any other symbol, and for a template, which each binary has for itself.
std::string_view class_of_inner_member(std::string_view symbol) {
  if (!symbol.starts_with("_ZNSt") && !symbol.starts_with("_ZNKSt")) return {};
  symbol.remove_prefix(symbol.find("St") + 2);
  const std::string_view digits = symbol.substr(0, symbol.find_first_not_of("0123456789"));
  const std::string_view name = symbol.substr(0, digits.size() + parse_number(digits).value_or(0));
  const std::string_view member = symbol.substr(name.size());
  const size_t start = member.find_first_not_of("0123456789");
  return start > 0 && start < member.size() && member.substr(start).starts_with("_M_") ? name
                                                                                       : std::string_view();
}

struct Mixture {
  const File* overrider = nullptr;
  Strings overridden;
  bool has_rest = false;
};

// By class.
std::map<std::string_view, Mixture> mixtures_of(const formats::ElfFacts& user, const analysis::Load& global) {
  std::map<std::string_view, Mixture> mixtures;
  for (const formats::Import& import : user.imports) {
    const formats::VersionNeed* need = user.need_of(import);
    const std::string_view name = class_of_inner_member(import.name);
    if (name.empty() || need == nullptr || !need->library.starts_with("libstdc++")) continue;
    const formats::SymbolRequest request(import.name, need->version);
    const auto scope = std::span(global.scope).subspan(global.first_in_scope);
    const auto first = std::ranges::find_if(scope, [&](int index) {
      return global.at(index).file->name().starts_with("libstdc++") ||
             formats::exports_symbol(*global.at(index).file, request);
    });
    const File* definer = first != scope.end() ? global.at(*first).file : nullptr;
    Mixture& mixture = mixtures[name];
    if (definer == nullptr || !definer->is_from_inputs() || definer->name().starts_with("libstdc++")) {
      mixture.has_rest = true;
    } else {
      mixture.overrider = definer;
      mixture.overridden.push_back(demangle(import.name));
    }
  }
  std::erase_if(mixtures,
                [](const auto& each) { return each.second.overrider == nullptr || !each.second.has_rest; });
  return mixtures;
}

}  // namespace

void check_overridden_runtime(const LinuxContext& context, Findings& out) {
  const analysis::Loads globals = context.reach.global_loads();
  if (globals.empty()) return;
  std::set<std::pair<const File*, const File*>> told;
  for_each_loaded(context.graph, [&](const LinuxLoad& load, const analysis::LoadedObject& user) {
    const Package* owner = user.file->package;
    for (const analysis::Load* global : globals) {
      const Package* other = global->entry().package;
      if (load.role == analysis::Role::program || owner == nullptr || other == nullptr || owner == other ||
          contains(global->opened(), user.file, &analysis::LoadedObject::file))
        continue;
      for (const auto& [name, mixture] : mixtures_of(*formats::elf_of(*user.file), *global)) {
        const analysis::Reachability::Order& order = context.reach.order_of(global->entry(), *user.file);
        if ((order.is_reversed && !order.as_given) || !told.emplace(user.file, mixture.overrider).second)
          continue;
        const std::string type = "std::" + std::string(name.substr(name.find_first_not_of("0123456789")));
        out.push_back({.cause = runtime_overridden(owner->name.project, other->name.project, type,
                                                   mixture.overrider->name()),
                       .member = user.file->member,
                       .severity = order.as_given ? Severity::error : Severity::warning,
                       .impact = Impact::use,
                       .evidence = {fmt::format("{} defines {}", mixture.overrider->member,
                                                listed(mixture.overridden, 3))},
                       .details = {{"other", other->name.project},
                                   {"used", mixture.overrider->member},
                                   {"symbols", mixture.overridden}},
                       .breaks = order.as_given ? order.as_given->breaks : Strings(),
                       .stops = order.as_given ? order.as_given->stops : std::set<std::string>()});
      }
    }
  });
}

}  // namespace wheelaudit::systems
