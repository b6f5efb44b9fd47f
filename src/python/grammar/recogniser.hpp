// Reads the union of the grammars of CPython 3.8 to 3.15 (the Language Reference, "Full Grammar
// specification"), and notes which releases lack each form that it meets. It builds no tree and never goes
// back. So a target is read as an expression, and its `Shape` then tells whether it can be one.
#pragma once

#include "python/grammar/token_stream.hpp"

namespace wheelaudit::python::grammar {

// What the code around an expression must know of it.
struct Shape {
  bool is_name : 1 = false;  // without brackets
  bool is_bracketed_name : 1 = false;
  bool is_dotted : 1 = false;      // `a.b.c`
  bool is_decorator : 1 = false;   // for Python 3.8: `a.b` or `a.b(c)`
  bool is_one_target : 1 = false;  // a name, an attribute or an item
  bool is_target : 1 = false;
  bool has_star : 1 = false;  // itself, or an item at any depth
  bool is_starred : 1 = false;
  bool is_starred_tuple : 1 = false;  // without brackets
  bool is_loose : 1 = false;          // it has an operator that binds less tightly than `|`
  bool is_walrus : 1 = false;         // without brackets
  bool is_text : 1 = false;           // it could be a docstring
};

class Recogniser : TokenStream {
 public:
  Recogniser(std::string_view source, Encoding encoding, Faults& faults)
      : TokenStream(source, encoding, faults) {}

  // Throws Stop, and what the tokenizer throws.
  void module();

 private:
  // Lines with what only some scopes allow, or zero. An expression may turn out to be the start of a
  // comprehension, which is a scope, so these are judged when their scope ends.
  struct Suspensions {
    void add(const Suspensions& later);

    int await = 0;
    int async_comprehension = 0;
    int yield = 0;
    int yield_from = 0;
  };

  // Where a statement stands.
  struct Place {
    enum class Scope : std::uint8_t { module, class_body, function, async_function };

    bool is_function() const { return scope == Scope::function || scope == Scope::async_function; }

    Scope scope = Scope::module;
    int functions = 0;  // around it, at any depth
    bool is_in_loop = false;
    bool is_in_try = false;
    bool is_in_except_star = false;
    bool is_loop_outside_except_star = false;
  };

  struct FormattedString {
    std::string_view rest;  // of its body
    std::string_view quotes;
    int line = 0;  // of the rest
    bool is_raw = false;
  };

  // Gives a member another value until the end of the block.
  template <class Value>
  class Override {
   public:
    Override(Value& member, std::type_identity_t<Value> value)
        : member_(member), old_(std::exchange(member, value)) {}
    Override(const Override&) = delete;
    ~Override() { member_ = old_; }

   private:
    Value& member_;
    Value old_;
  };

  // Bounds the recursion.
  [[nodiscard]] Override<int> descend() {
    constexpr int deepest = 200;
    if (depth_ == deepest) throw Stop();
    return {depth_, depth_ + 1};
  }

  // blocks.cpp
  void lines(Indent indent, void (Recogniser::*read)());
  void indented(void (Recogniser::*read)());
  void block();
  bool accept_clause(Word word, Indent indent);
  void statement();
  void if_statement();
  void loop();
  void try_statement();
  void except_clause(bool is_star);
  void with_statement();
  bool has_bracketed_items() const;
  void decorator();
  void definition(Place::Scope scope);
  void end_scope(Place::Scope scope);

  // statements.cpp
  void simple_statements();
  void simple_statement();
  bool starts_alias() const;
  void assignment();
  Shape assigned_value();
  void require_target(Shape shape);
  void jump();
  void declaration();
  void dotted_name();
  void import_statement();
  void from_import(bool is_lazy);
  void future_feature();

  // patterns.cpp
  bool starts_match() const;
  void match_statement();
  void case_clause();
  bool pattern();
  bool closed_pattern();
  bool sequence_pattern(bool is_list);
  void capture();
  void mapping_pattern();
  void class_pattern();
  void literal_pattern();

  // expressions.cpp
  bool at_expression() const;
  Shape expression();
  Shape named_expression();
  Shape disjunction();
  Shape arithmetic();
  Shape primary();
  Shape atom();
  void number();
  void subscript();
  void yield_expression();
  void annotation(bool may_be_starred = false);
  void refuse_if_compiled(int line, std::string_view reason);

  // displays.cpp
  Shape starred_or(Shape (Recogniser::*read)());
  Shape more_items(Shape first, Shape (Recogniser::*read)());
  Shape list_of(Shape (Recogniser::*read)());
  Shape values();
  Shape parentheses();
  Shape brackets();
  void braces();
  void more_entries();
  bool comprehension(Suspensions outer, Shape item, bool is_generator);

  // signatures.cpp
  void arguments(bool is_class);
  void parameters(bool is_lambda);
  void type_parameters();
  Shape lambda();
  void require_unique(size_t first, std::string_view reason);

  // strings.cpp
  Shape strings();
  void check_text(std::string_view text, bool is_raw, bool is_bytes);
  void formatted_text(FormattedString& string, int nesting);
  void field(FormattedString& string, int nesting);
  void field_expression();

  Place place_;
  Suspensions suspensions_;
  int depth_ = 0;
  int returned_value_ = 0;    // the line of the function's first `return` with a value
  int irrefutable_case_ = 0;  // the line of the `case` before, if it takes everything
  bool is_in_annotation_ = false;
  bool may_have_docstring_ = true;
  bool may_import_future_ = true;
  std::vector<Token> names_;  // a stack of the parameters or keywords of the lists that are open
};

}  // namespace wheelaudit::python::grammar
