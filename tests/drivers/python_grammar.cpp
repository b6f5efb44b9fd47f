// Lists the syntax faults of Python source, so that a test can compare them with what real CPythons refuse.
// Standard input has each source after a line with its size. Each gives one line of output, with a tab after
// each fault.
#include <iostream>

#include "wheelaudit/python/syntax/grammar.hpp"

int main() {  // NOLINT(bugprone-exception-escape): a test that gets no answer fails
  for (std::string size; std::getline(std::cin, size);) {
    // Without a null byte after it, so that a sanitizer sees a read past the end.
    std::vector<char> source(std::stoul(size));
    std::cin.read(source.data(), std::ssize(source));
    for (const auto& fault : wheelaudit::python::find_syntax_faults({source.data(), source.size()}))
      std::cout << fault.minors << ' ' << fault.line << ' ' << fault.reason << '\t';
    std::cout << '\n';
  }
}
