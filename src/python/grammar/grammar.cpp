#include "wheelaudit/python/syntax/grammar.hpp"

#include "python/grammar/recogniser.hpp"

namespace wheelaudit::python {

std::vector<SyntaxFault> find_syntax_faults(std::string_view source) {
  grammar::Faults faults;
  try {
    if (const auto encoding = grammar::check_encoding(source, faults))
      grammar::Recogniser(source, *encoding, faults).module();
  } catch (const LexicalFault& fault) {
    faults.add(grammar::every_python, fault.line, fault.reason);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): what was found so far holds
  }
  return faults.take();
}

}  // namespace wheelaudit::python
