#include "wheelaudit/packaging/marker.hpp"

#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::packaging {

namespace {

constexpr int deepest_marker = 200;  // as in `packaging`
constexpr std::array version_variables{"python_version", "python_full_version", "implementation_version",
                                       "platform_release"};
constexpr std::array text_variables{"os_name",
                                    "sys_platform",
                                    "platform_system",
                                    "platform_version",
                                    "platform_machine",
                                    "platform_python_implementation",
                                    "implementation_name",
                                    "extra"};

Answer both(Answer a, Answer b) {
  if (a == Answer::no || b == Answer::no) return Answer::no;
  return a == b ? a : Answer::unknown;
}

Answer either(Answer a, Answer b) {
  if (a == Answer::yes || b == Answer::yes) return Answer::yes;
  return a == b ? a : Answer::unknown;
}

// Older metadata spells some variables in other ways.
std::string current_name(std::string_view variable) {
  constexpr std::array dotted{"os.name", "sys.platform", "platform.version", "platform.machine",
                              "platform.python_implementation"};
  if (variable == "python_implementation") return "platform_python_implementation";
  return contains(dotted, variable) ? replace_all(variable, ".", "_") : std::string(variable);
}

bool compare(const std::string& left, std::string_view comparison, const std::string& right,
             bool as_versions) {
  if (comparison == "in" || comparison == "not in") return mentions(right, left) == (comparison == "in");
  if (const auto clause = as_versions ? VersionClause::parse(std::string(comparison) + right) : std::nullopt)
    return clause->admits(left);
  if (comparison == "~=" || comparison == "===")
    throw Malformed(fmt::format("{} compares only versions", comparison));
  // Texts have no order.
  return comparison == "!=" ? left != right : comparison.ends_with('=') && left == right;
}

// Evaluates as it parses, and never cuts short, so that a fault shows wherever it is.
class MarkerReader {
 public:
  MarkerReader(std::string_view marker, const MarkerValues& values, const MarkerSets& sets)
      : cursor_(marker), values_(values), sets_(sets) {}

  Answer read_whole() {
    const Answer answer = read_alternatives(0);
    if (!cursor_.at_end()) throw expected("`and`, `or` or the end");
    return answer;
  }

 private:
  struct Operand {
    std::string text;
    bool is_variable;
  };

  static bool is_word_character(char c) { return is_alphanumeric(c) || c == '_' || c == '.'; }

  Malformed expected(std::string_view what) const {
    return Malformed{cursor_.at_end() ? fmt::format("the marker ends where {} should come", what)
                                      : fmt::format("{} should come at '{}'", what, cursor_.rest())};
  }

  bool take_word(std::string_view word) {
    cursor_.skip_blanks();
    Cursor ahead = cursor_;
    return ahead.take_while(is_word_character) == word && cursor_.take(word);
  }

  Answer read_alternatives(int depth) {
    Answer any = Answer::no;
    for (bool more = true; more; more = take_word("or")) {
      Answer all = read_condition(depth);
      while (take_word("and")) all = both(all, read_condition(depth));
      any = either(any, all);
    }
    return any;
  }

  Answer read_condition(int depth) {
    cursor_.skip_blanks();
    if (!cursor_.take("(")) return read_comparison();
    if (depth == deepest_marker) throw Malformed("the marker is nested too deeply");
    const Answer inner = read_alternatives(depth + 1);
    if (!cursor_.take(")")) throw expected("a closing bracket");
    return inner;
  }

  Operand read_operand() {
    cursor_.skip_blanks();
    if (const std::string_view quote = cursor_.take_any({"'", "\""}); !quote.empty()) {
      const std::string_view text = cursor_.take_until(quote);
      if (!cursor_.take(quote)) throw expected("a closing quote");
      return {std::string(text), false};
    }
    Cursor ahead = cursor_;
    const std::string name = current_name(ahead.take_while(is_word_character));
    if (!contains(version_variables, name) && !contains(text_variables, name) && !sets_.contains(name))
      throw expected("a known variable or a text in quotes");
    cursor_ = ahead;
    return {name, true};
  }

  std::string_view read_operator() {
    if (take_word("in")) return "in";
    if (take_word("not")) return take_word("in") ? "not in" : throw expected("`in`");
    const std::string_view comparison = cursor_.take_any({"===", "==", "!=", "~=", "<=", ">=", "<", ">"});
    return !comparison.empty() ? comparison : throw expected("a comparison");
  }

  // Of two variables, pip takes the second for a text.
  Answer read_comparison() {
    const Operand left = read_operand();
    const std::string_view comparison = read_operator();
    const Operand right = read_operand();
    if (!left.is_variable && !right.is_variable) throw Malformed("a comparison names no variable");
    const std::string& variable = left.is_variable ? left.text : right.text;
    if (const auto* set = find_in(sets_, variable)) {
      const bool is_member = set->contains(normal_project_name(left.is_variable ? right.text : left.text));
      return answer_of(is_member == (comparison == "in" || comparison == "=="));
    }
    const auto known = values_.find(variable);
    // Any version serves to show whether the comparison is defined.
    std::string value = known != values_.end() ? known->second : "1.0";
    std::string text = left.is_variable ? right.text : left.text;
    if (variable == "extra") value = normal_project_name(value);
    if (variable == "extra" && left.is_variable != right.is_variable) text = normal_project_name(text);
    const bool as_versions = contains(version_variables, variable);
    const bool holds = left.is_variable ? compare(value, comparison, text, as_versions)
                                        : compare(text, comparison, value, as_versions);
    return known == values_.end() ? Answer::unknown : answer_of(holds);
  }

  Cursor cursor_;
  const MarkerValues& values_;
  const MarkerSets& sets_;
};

}  // namespace

std::string both_markers(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? a + b : fmt::format("({}) and ({})", a, b);
}

Answer evaluate_marker(std::string_view marker, const MarkerValues& values, const MarkerSets& sets) {
  return MarkerReader(marker, values, sets).read_whole();
}

}  // namespace wheelaudit::packaging
