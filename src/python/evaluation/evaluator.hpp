// Goes through a file as Python would, with what is known of each value, and writes down the steps.
//
// A condition that is known, such as a test of `sys.platform`, picks its branch. Under any other, both
// branches are taken as possible, and their values are merged. A call of the tree's own function is followed,
// and a loop over known items is unrolled. Both use up fuel, of which a file gets as much as it has bytes, so
// the time grows in step with the source.
//
// To know a name of another module means evaluating that module too, and so on through the whole package. So
// such a name stays a `member` until its value could decide an import or a library.
#pragma once

#include "python/evaluation/workspace.hpp"

namespace wheelaudit::python {

class Evaluator {
 public:
  Evaluator(Workspace& workspace, Scope& globals)
      : workspace_(workspace), own_file_(globals.file), frame_{.scope = &globals} {}

  // Throws Malformed.
  ScriptSteps run_file(const Script& source, Aim aim);
  bool has_met_unparsed() const { return has_met_unparsed_; }

  static constexpr int deepest = 400;

 private:
  using Block = std::span<const Statement>;

  // How a block ends.
  struct Flow {
    enum Exit : std::uint8_t { goes_on = 0, continues = 1, breaks = 2, returns = 4, raises = 8 };

    bool keeps_names() const { return exit != returns && exit != raises; }

    Exit exit = goes_on;
    unsigned possible_exits = 0;
  };

  struct Frame {
    Scope* scope;
    std::optional<Value> result;
    std::shared_ptr<Items> yielded;
    std::set<std::string, std::less<>> global_names;
    const Function* function = nullptr;
    Scope* self = nullptr;
    size_t call = 0;  // the same for calls with the same strings as arguments
    int doubts_at_start = 0;
    bool is_in_handler = false;
  };

  struct Arguments {
    // By its place or its keyword. Null if it is not given.
    const Value* find(size_t place, std::string_view keyword) const;
    // Whether they could be names, paths and flags, and none is the user's data.
    bool are_plain() const;
    size_t mixed_into(size_t hash) const;

    Values positional;
    std::map<std::string_view, Value> keywords;
    bool has_more = false;  // some are unpacked from what is not known
  };

  // One way through a statement: what it does, and the names that it binds.
  using Name = std::pair<Scope*, std::string>;
  using Bindings = std::map<Name, std::optional<Value>>;
  struct Path {
    Steps steps;
    Flow flow;
    Bindings bindings;
  };
  using Merge = std::function<Value(const Value&, const Value&)>;
  using Action = std::function<Flow()>;

  // Counts the depth of recursion while it lives.
  class Descent {
   public:
    explicit Descent(Evaluator& evaluator) : depth_(++evaluator.workspace_.depth) {}
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --depth_; }
    bool is_too_deep() const { return depth_ > deepest; }

   private:
    int& depth_;
  };

  // evaluator.cpp
  void run_functions(std::vector<FunctionSteps>& out);
  SourceLine at(int line) const { return {frame_.scope->file, line}; }
  SourceLine attempt_at(int line) const { return {frame_.scope->file, line, frame_.call}; }
  void emit(Step step);
  void emit_around(Step step, Steps body);
  Steps steps_of(const std::function<void()>& action);
  Scope& new_scope(Scope* outer, bool is_class = false);
  void bind(Scope& scope, std::string_view name, Value value);
  void bind(std::string_view name, Value value);
  Path explore(const Action& action);
  Path explore_in_doubt(const Action& action);
  void adopt(const Path& path);
  void merge(const Path& first, const Path& second, const Merge& combine);
  Flow join_possible(Path first, Path second, int line);
  Flow possibly(const Action& action);

  // statements.cpp
  Flow run(Block statements, bool is_in_doubt = false);
  Flow run(const Statement& statement);
  Flow leave(Flow::Exit exit, int line);
  void add_result(const Value& value);
  void assign(const Expression& target, const Value& value);
  void run_assignment(std::span<const Expression> targets, const Expression& source);
  void augment(const Statement& statement);
  void define_function(const Statement& statement);
  void note_decorator(const Statement& statement);
  void evaluate_annotations(Block statements);
  void note_change_of(const Value& receiver, const Expression& target);

  // control_flow.cpp
  Flow run_if(const Statement& clause, Block later_clauses);
  Flow choose(const Value& truth, const Action& if_true, const Action& if_false, int line);
  Flow run_loop(const Statement& loop);
  Flow run_loop_over(const Statement& loop, Value over);
  Flow run_iterations(const Statement& loop, std::span<const Value> items, bool is_in_doubt);
  Flow run_with(const Statement& statement);

  // exceptions.cpp
  Flow run_try(Block body, Block clauses, int line);
  void forget_names_bound_early(Block body, const Steps& tried);
  Flow run_with_handlers(Block body, Block clauses, int line);
  bool imports_only_what_is_there(Block body, int outside_imports_before) const;
  Flow run_handlers_in_doubt(Path body, Block clauses, int line);
  Flow run_raise(const Statement& statement);
  bool is_raise_counted() const;
  Flow raise_error(Errors errors, int line);
  void doubt_unmatched_errors(Steps& tried, Block body, Errors caught, bool may_catch_any) const;
  Errors errors_caught_by(const Value& classes) const;
  Errors errors_raised_as(const Value& exception, int depth = 0);

  // classes.cpp
  void define_class(const Statement& statement);
  Value instantiate(Scope& type, const Arguments& arguments, int line);
  Value attribute_in(Scope& self, Scope& type, std::string_view name, bool only_inherited, int depth = 0);
  Value call_super(std::string_view method, const Arguments& arguments, int line);

  // expressions.cpp
  Value evaluate(const Expression& expression);
  Value evaluate(const Expression& expression, bool follows_members);
  Value evaluate_condition(const Expression& expression);
  Value evaluate_truth(const Expression& expression);
  Value evaluate_items(const Expression& expression);
  Value within_budget(Value made);
  Value&& noting_default(Value&& value);
  Value look_up(std::string_view name, int line);
  Value evaluate_yield(const Expression& expression);
  Value attribute_of(const Value& receiver, std::string_view name);
  Value evaluate_sequence(const Expression& expression);
  Value evaluate_comprehension(const Expression& expression);
  Value item_or_key_error(const Value& container, const Value& index, int line);
  Value evaluate_binary(const Expression& expression);
  Value evaluate_choice(const Value& condition, const std::function<Value()>& if_true,
                        const std::function<Value()>& if_false, int line);

  // calls.cpp
  Value evaluate_call(const Expression& call);
  Value call_with(const Expression& call, Arguments& arguments);
  Value call_any_of(const Value& callee, const std::function<Value(const Value&)>& call);
  Value evaluate_callee(const Expression& function, const Arguments& arguments);
  bool deals_in_libraries() const;
  Arguments evaluate_arguments(const Expression& call);
  Value call_value(const Value& callee, const Arguments& arguments, int line);
  Value call_outside(const std::string& name, const Arguments& arguments, int line);
  void extend_path(const Value& folder);
  bool note_in_handler(const Expression& function, const Value& list, const Arguments& arguments);
  void change_items(const Value& container, std::string_view method, const Arguments& arguments) const;

  // imports.cpp
  void run_import(const Statement& statement);
  void run_import_from(const Statement& statement);
  Value import_outside(std::string_view name, int line);
  bool lacks_submodules(const Module& module);
  Value import_module(std::string_view name, const Module* importer, int line, std::string taken = "");
  Value import_by_call(std::string_view function, const Arguments& arguments, int line);
  Value follow(const Value& value);
  bool may_look_into(const Module& module) const;
  std::optional<Value> member_of(const Module& module, std::string_view name);
  std::optional<Value> global_in(const Scope& globals, std::string_view name);

  // failed_imports.cpp
  void run_assert(const Statement& statement);
  void raise_after_failure(const SourceLine& attempt, std::string_view error, int line);
  bool is_sure_to_be_unbound(std::string_view name);
  void use_unbound_name(const Scope& globals, std::string_view name, int line);
  Value use_name(const Value& value, std::string_view name, int line);
  void use_object(const Value& value, int line, std::string_view error = "AttributeError");

  // lazy_imports.cpp
  bool is_put_off(const Statement& statement, std::string_view module) const;
  void run_any_import(const Statement& statement);
  Value finish_lazy_import(const Value& lazy, std::string_view name);

  // functions.cpp
  Value call_function(Function& function, Scope* self, const Arguments& arguments);
  void forget_effects_of(const Function& function, Scope* self);
  Value run_function(Function& function, Scope* self, const Arguments& arguments);

  // string_literals.cpp
  Value evaluate_string(std::string_view token);

  // names.cpp
  bool checks_names() const;
  void import_name(const Value& origin, std::string_view name, const Statement& statement);
  void use_attribute(const Value& receiver, const Expression& attribute);
  Value module_behind(const Value& value);
  void take_name(const Value& module, std::string_view name, Errors errors, const Namespaces::Asker& asker,
                 int line);
  void ask_module_for(const Module& module, std::string_view name, Errors errors, int line);
  void note_setting(const Value& receiver, std::string_view name, int line);
  void note_file_written(const Value& path, int line);
  void note_modules_passed(const Expression& call, const Arguments& arguments);

  bool is_in_generator() const { return frame_.function != nullptr && frame_.function->text.yields; }

  // libraries.cpp
  void note_call(std::string_view function);
  void add_library_folder(std::string_view adder, const Arguments& arguments, int line);
  void open_library(std::string_view dlopen_model, const Arguments& arguments, int line);
  void need_operator(const Value& name, int line);
  Value outcome_of(Step search, const Value& if_found, const Value& otherwise);
  Value is_mapped(const std::string& part_of_path, bool is_asked_as_in, int line);
  std::vector<const File*> libraries_matching(const std::string& path);

  Workspace& workspace_;
  const File* own_file_;
  Frame frame_;
  Steps* out_ = nullptr;
  Bindings* overwritten_ = nullptr;  // on the path that is being explored
  std::vector<Function*> defined_;
  Values decorators_;              // of the next definition, where they may lead to a library
  std::set<SourceLine> followed_;  // the functions that this file has called or tried
  std::vector<std::pair<const Scope*, std::string>> looking_up_;  // names that lead to other names
  std::int64_t fuel_ = 0;
  int call_depth_ = 0;
  int doubts_ = 0;             // unknown conditions around the statement
  int doubts_at_handler_ = 0;  // those of them around the nearest `except`
  bool may_have_made_files_ = false;
  bool may_have_fetched_ = false;
  int outside_imports_ = 0;  // so far, of modules that may not be installed
  int defaults_read_ = 0;    // so far; see Value::is_default
  int tries_ = 0;            // around the statement
  bool is_trying_functions_ = false;
  bool is_in_command_ = false;
  bool is_asking_getattr_ = false;
  bool is_next_wrapped_ = false;
  bool has_met_unparsed_ = false;
  bool follows_every_call_ = true;
  bool follows_members_ = true;
  bool crosses_projects_ = false;
  bool is_whole_ = true;
};

// For code that may not run, or whose errors may be caught, in a way that is not followed.
void doubt_failures(std::span<Step> steps);

}  // namespace wheelaudit::python
