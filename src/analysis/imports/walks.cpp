// One walk from the top answers most questions. The other modules of a distribution are walked only if one of
// its binaries is not settled by that. A question about a single file goes again through the modules that
// lead to it.
#include "wheelaudit/analysis/imports/reachability.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"

namespace wheelaudit::analysis {

namespace {

class OrderObserver final : public ReplayObserver {
 public:
  OrderObserver(const File& first, const File& second, Reachability::Order& order)
      : first_(first), second_(second), order_(order) {}

  void saw_certain(const Request& request, const Breakage& breakage, const ProcessState& state) override {
    const auto has = [&](const File& file) {
      const ProcessState::Mapped* mapped = state.libraries.find(file.path);
      return mapped != nullptr && mapped->by->is_sure();
    };
    if (request.involves(&second_) && has(first_) && !has(second_)) merge_into(order_.as_given, breakage);
    if (request.involves(&first_) && has(second_) && !has(first_)) order_.is_reversed = true;
  }

 private:
  const File& first_;
  const File& second_;
  Reachability::Order& order_;
};

}  // namespace

// To search an extension module means inflating it again, which a sound distribution among many is spared.
Replay::Setting Reachability::setting_for(ReplayObserver& observer, ImportMemo& memo,
                                          const Watch& watch) const {
  return {code_,
          &*dlopen_model_,
          observer,
          memo,
          steps_left_,
          watch.files,
          watch.are_lost,
          [this](const Package* owner) {
            const ImportGraph* graph = find_in(imports_, owner);
            return graph != nullptr ? graph->follows_extensions()
                                    : !tree_.is_complete() || followed_.contains(owner);
          }};
}

const TopRoots& Reachability::walk_tops() const {
  if (tops_) return *tops_;
  read_top_roots(code_, tops_.emplace(find_top_roots(code_, installation_.asked())), failing_);
  code_.search_reached_extensions(followed_);
  dlopen_model_->expect_openings_of(code_);
  walk_top_roots(setting_for(requests_, memo_, {}), *tops_);
  return *tops_;
}

void Reachability::follow_extensions_of(const Package* owner) const {
  if (!tree_.is_complete() || !followed_.insert(owner).second) return;
  const std::vector<const python::Module*> extensions = memo_.extensions_of(owner);
  code_.search_extensions(extensions);
  const ImportMemo::Importers leading = memo_.leading_to({extensions.begin(), extensions.end()});
  memo_.forget(leading);
  walk_top_roots(setting_for(requests_, memo_, {}), *tops_, &leading);
}

bool Reachability::is_needed_on_import(const File& binary) const {
  return std::ranges::any_of(requests_.involving(binary), [](const Requests::Asked* asked) {
    return asked->breakage && asked->breakage->reach == Reach::import;
  });
}

void Reachability::read_for_every_binary() const {
  if (!tree_.is_complete()) return;
  walk_tops();
  std::vector<const Package*> owners;
  for (const File* binary : tree_.binaries)
    if (binary->is_native() && !binary->native()->is_program() && !is_needed_on_import(*binary))
      owners.push_back(binary->package);
  code_.read_whole(owners);
}

const ImportGraph& Reachability::walk_others(const Package* owner) const {
  if (const ImportGraph* known = find_in(imports_, owner)) return *known;
  const TopRoots& tops = walk_tops();
  follow_extensions_of(owner);
  const ImportGraph& graph =
      imports_.try_emplace(owner, code_, owner, tops, troubled_.contains(owner)).first->second;
  dlopen_model_->expect_openings_of(code_);
  std::vector<const File*> unsettled = graph.binaries();
  std::erase_if(unsettled, [&](const File* binary) { return is_needed_on_import(*binary); });
  ImportMemo memo(memo_, [&](const python::Module& module) { return module.owner() == owner; });
  walk_other_roots(setting_for(requests_, memo, {}), tops, graph, graph.leading_to(unsettled));
  return graph;
}

// What Python asks for, and so loads one of the files.
std::vector<const File*> Reachability::entries_with(const std::vector<const File*>& files) const {
  std::vector<const File*> entries;
  for (const File* file : files)
    for (const Requests::Asked* asked : requests_.involving(*file)) entries.push_back(asked->file);
  return entries;
}

void Reachability::walk_tops_again(ReplayObserver& observer, const Watch& watch) const {
  const std::vector<const File*> entries = entries_with(watch.files);
  const ImportMemo::Importers leading = memo_.leading_to({entries.begin(), entries.end()});
  steps_left_ -= std::min(steps_left_, leading.size());
  ImportMemo memo(memo_, [&](const python::Module& module) { return leading.contains(&module); });
  walk_top_roots(setting_for(observer, memo, watch), *tops_, &leading);
}

void Reachability::walk_others_again(ReplayObserver& observer, const Watch& watch,
                                     const Package* owner) const {
  const ImportGraph& graph = walk_others(owner);
  const std::vector<const File*> entries = entries_with(watch.files);
  const ImportMemo::Importers leading = memo_.leading_to({entries.begin(), entries.end()});
  const ImportGraph::Modules own = graph.leading_to(entries);
  if (own.empty()) return;
  steps_left_ -= std::min(steps_left_, leading.size() + own.size());
  ImportMemo memo(memo_, [&](const python::Module& module) {
    return own.contains(&module) || leading.contains(&module);
  });
  walk_other_roots(setting_for(observer, memo, watch), *tops_, graph, own);
}

const Reachability::Order& Reachability::order_of(const File& first, const File& second) const {
  const auto [known, is_new] = orders_.try_emplace({&first, &second});
  if (is_new) {
    walk_tops();
    OrderObserver observer(first, second, known->second);
    walk_tops_again(observer, {{&first, &second}});
  }
  return known->second;
}

}  // namespace wheelaudit::analysis
